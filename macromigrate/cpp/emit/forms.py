"""Picks the target's form for a check, by the evidence. docs/cpp.md has the tables."""

from macromigrate.cpp.semantic.effects import operands_interfere
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.syntax.expressions import is_parenthesized, mutates, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.model import COMPARISONS, Caution, Check, Expr, Leave
from macromigrate.ruleset.tables import Target


class Form:
    """A key of the target's `forms`, what goes in its fields, and the operands that it copies."""

    def __init__(self, key: str, fields: dict[str, str], copied: tuple[str, ...] = ()) -> None:
        self.key = key
        self.fields = fields
        self.copied = copied


class Chooser:
    def __init__(
        self, target: Target, operands: Operands, cautions: frozenset[Caution], unsafe: bool
    ) -> None:
        self.forms = target.forms
        self.target = target
        self.operands = operands
        self.type_of = operands.evidence.type_of
        self.in_place = "in-place" in cautions
        self.double_not = "double-not" in cautions
        self.unsafe = unsafe

    def choose(self, check: Check) -> Form:
        condition = check.condition
        if condition is None:
            return Form("fail", {}) if "fail" in self.forms else self._boolean("false")
        if check.written_as == "comparison":
            return self._comparison(condition, *check.operands)
        if check.written_as == "null-test":
            return self._not_null(*check.operands)
        choose = self._truth if check.holds else self._falsity
        return choose(condition, *check.operands)

    def _form(self, key: str, text: str) -> Form:
        # Inside a call of the form's own, a comma is protected already.
        enclosed = self.forms[key].partition("{condition}")[0].count("(") > 1
        if enclosed and is_parenthesized(text) and parse(text).kind != "other":
            text = text[1:-1].strip()
        elif self.in_place and not enclosed and not is_parenthesized(text):
            text = f"({text})" if any(word.isupper() for word in WORD.findall(mask(text))) else text
        return Form(key, {"condition": text if enclosed else self.operands.protected(text)})

    def _boolean(self, text: str) -> Form:
        if self.double_not:
            text = "!!" + (text if is_parenthesized(text) else f"({text})")
        return self._form("boolean" if "boolean" in self.forms else "truth", text)

    def _is_boolean(self, condition: Expr) -> bool:
        logical = condition.op in COMPARISONS or condition.op in ("and", "or", "not")
        if not logical or condition.kind not in ("unary", "binary"):
            return False
        # `!SUM` is a number if that macro is `a + b`.
        return not self.operands.hides_operator(condition.text, beyond_arithmetic=condition.op != "not")

    def _truth(self, condition: Expr, text: str) -> Form:
        if self._is_boolean(condition):
            if condition.op in COMPARISONS and (better := self._specific(condition)):
                return better
            return self._boolean(text)
        if self.double_not:
            return self._boolean(text)
        type_ = self.type_of(condition)
        if type_.kind == "class" and self.operands.evidence.known.only_negates(type_.name):
            return self._boolean("!!" + self.operands.tight(text))
        if "not-null" in self.forms and self.operands.is_known_pointer(condition) and not self.in_place:
            return self._not_null(text)
        return self._form("truth", text)

    def _specific(self, comparison: Expr) -> Form | None:
        """The specific macro for a comparison inside a bare check, when it is sure to be the same."""
        left, right = comparison.args
        if self.in_place or mutates(comparison.text):
            return None
        if "not-null" in self.forms and (pointer := self._tested_for_null(comparison)):
            return self._not_null(pointer.text)
        types = (self.type_of(side) for side in (left, right))
        if comparison.op not in self.forms or not all(
            type_.is_number and not type_.bit_field for type_ in types
        ):
            return None
        if operands_interfere(left, right, self.operands.evidence):
            return None
        return self._direct(comparison.op, left.text, right.text)

    def _tested_for_null(self, comparison: Expr) -> Expr | None:
        left, right = comparison.args
        pointer = left if right.kind == "null" else right if left.kind == "null" else None
        return (
            pointer if comparison.op == "!=" and pointer and self.operands.is_known_pointer(pointer) else None
        )

    def _falsity(self, condition: Expr, text: str) -> Form:
        if not self.double_not:
            for key in ("boolean-falsity", "falsity") if self._is_boolean(condition) else ("falsity",):
                if key in self.forms:
                    return self._form(key, text)
        return self._boolean("!" + self.operands.tight(text))

    def _not_null(self, text: str) -> Form:
        pasted = self.target.pastes_null_operand and ("%" in text or self.operands.has_parameter(text))
        if "not-null" in self.forms and not pasted and not self.in_place:
            return self._form("not-null", text)
        return self._boolean(f"{self.operands.compared(text)} != nullptr")

    def _direct(self, operator: str, left: str, right: str) -> Form:
        fields = {"left": self.operands.protected(left), "right": self.operands.protected(right)}
        return Form(operator, fields, (left, right))

    def _comparison(self, comparison: Expr, left: str, right: str) -> Form:
        operands, (first, second) = self.operands, comparison.args
        if not self.unsafe and operands_interfere(first, second, operands.evidence):
            raise Leave("evaluation-order")
        if pointer := self._tested_for_null(comparison):
            return self._not_null(pointer.text)
        if comparison.op in self.forms and not (
            self.in_place
            or operands.must_not_be_copied(first, second)
            or operands.must_not_be_copied(second, first)
        ):
            return self._direct(comparison.op, left, right)
        for field, other in ((first, second), (second, first)):
            if self.type_of(field).bit_field and not other.text[:1].isdigit():
                raise Leave("bit-field")
        return self._boolean(f"{operands.compared(left)} {comparison.op} {operands.compared(right)}")
