"""Picks the target's form for a check, by what is proven of its operands. docs/cpp.md has the tables."""

from typing import NamedTuple

from macromigrate.cpp.emit.comparisons import FUNCTOR_HEADER, Comparisons, Operand
from macromigrate.cpp.emit.conversions import spelled_out
from macromigrate.cpp.emit.values import OR_NULL
from macromigrate.cpp.semantic.effects import effects_of, order_matters
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.semantic.printers import has_own_printer
from macromigrate.cpp.semantic.types import CHAR, pointer_to
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import is_parenthesized, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.expr import COMPARISONS, Check, Expr
from macromigrate.model import Caution, Leave
from macromigrate.ruleset.tables import Target, fill

_BOUND_NAMES = {1: ("value",), 2: ("lhs", "rhs")}


class Form(NamedTuple):
    """A key of the target's `forms`, and what goes in its fields.

    `copied` are the operands that the form copies, and shows in its hint. `bound` pairs the parameters of a
    lambda around the call with their operands. `owed` pairs each operand that the old check printed, and the
    hint does not, with the source that shows it.
    """

    key: str
    fields: dict[str, str]
    copied: tuple[Expr, ...] = ()
    bound: tuple[tuple[str, str], ...] = ()
    owed: tuple[tuple[Expr, str], ...] = ()

    @property
    def includes(self) -> tuple[str, ...]:
        return (FUNCTOR_HEADER,) if "<>()(" in self.fields.get("condition", "") else ()


class Chooser:
    def __init__(
        self, target: Target, entry: Entry, operands: Operands, cautions: frozenset[Caution]
    ) -> None:
        self.forms = target.forms
        self.target = target
        self.entry = entry
        self.operands = operands
        self.comparisons = Comparisons(operands)
        self.may_copy = "in-place" not in cautions
        self.double_not = "double-not" in cautions

    def choose(self, check: Check) -> Form:
        condition = check.condition
        if condition is None:
            return Form("fail", {}) if "fail" in self.forms else self._boolean("false")
        if check.written_as == "comparison":
            return self._comparison_macro(check, condition.op)
        if check.written_as == "custom":
            return self._custom(check)
        if check.written_as == "null-test":
            return self._not_null(*check.operands)
        choose = self._truth if check.holds else self._falsity
        return choose(condition, *check.operands)

    def _form(self, key: str, text: str) -> Form:
        # Inside a call of the form's own, a comma is protected already.
        enclosed = self.forms[key].partition("{condition}")[0].count("(") > 1
        if enclosed and is_parenthesized(text) and parse(text).kind != "other":
            text = text[1:-1].strip()
        elif not (self.may_copy or enclosed or is_parenthesized(text)):
            text = f"({text})" if any(word.isupper() for word in WORD.findall(mask(text))) else text
        return Form(key, {"condition": text if enclosed else self.operands.protected(text)})

    def _boolean(self, text: str) -> Form:
        if self.double_not:
            text = "!!" + (text if is_parenthesized(text) else f"({text})")
        return self._form("boolean" if "boolean" in self.forms else "truth", text)

    def _truth(self, condition: Expr, text: str) -> Form:
        """`CHECK(x)`"""
        if self.double_not:
            return self._boolean(text)
        if self.comparisons.is_boolean(condition):
            if condition.op == "not" and (
                better := self._negation(condition.args[0], condition.args[0].text)
            ):
                return better
            return self._bare_comparison(condition) or self._boolean(text)
        operand = self.comparisons.operand(text)
        if operand.type.may_be_null and "not-null" in self.forms and self.may_copy:
            return self._not_null(text)
        if operand.type.is_unsigned and operand.type.kind == "integer":
            return self._against_zero(">", operand) or self._form("truth", text)
        if operand.type.kind == "class" and self._has_only_operator_not(condition):
            return self._boolean("!!" + self.operands.tight(text))
        return self._against_zero("!=", operand) or self._form("truth", text)

    def _has_only_operator_not(self, condition: Expr) -> bool:
        negates, converts = (
            self.operands.symbols_of(Expr("member", "", name, (condition,)))
            for name in ("operator!", "operator bool")
        )
        return bool(negates) and not converts

    def _falsity(self, condition: Expr, text: str) -> Form:
        """`LOG_IF(FATAL, x)`"""
        if not self.double_not:
            if better := self._negation(condition, text):
                return better
            if "falsity" in self.forms:
                return self._form("falsity", text)
        return self._boolean("!" + self.operands.tight(text))

    def _negation(self, negated: Expr, text: str) -> Form | None:
        """`CHECK(!x)`, where the type of x has a form of its own."""
        if self.operands.hides_operator(text, beyond_arithmetic=False) and negated.kind not in (
            "unary",
            "binary",
        ):
            return None
        if self.comparisons.is_boolean(negated):
            return self._form("boolean-falsity", text) if "boolean-falsity" in self.forms else None
        operand = self.comparisons.operand(text)
        if operand.type.may_be_null and "boolean" in self.forms:
            return self._boolean(f"{self.operands.compared(text)} == nullptr")
        return self._against_zero("==", operand)

    def _against_zero(self, operator: str, operand: Operand) -> Form | None:
        if not (operand.type.is_integral and operator in self.forms and self.may_copy):
            return None
        is_unsigned = operand.type.is_unsigned and operand.type.kind == "integer"
        return self._direct(operator, operand, self.comparisons.operand("0U" if is_unsigned else "0"))

    def _bare_comparison(self, comparison: Expr) -> Form | None:
        """The specific macro for `CHECK(a < b)`, when it is sure to be the same."""
        if (
            comparison.op not in COMPARISONS
            or not self.may_copy
            or not self.comparisons.is_boolean(comparison)
        ):
            return None
        left, right = (self.comparisons.operand(side.text) for side in comparison.args)
        if pointer := _tested_for_null(comparison.op, left, right):
            return (
                self._not_null(pointer.text)
                if pointer.type.may_be_null and "not-null" in self.forms
                else None
            )
        if comparison.op not in self.forms or not self.comparisons.are_cheap(left, right):
            return None
        # In a plain comparison a narrow bit-field becomes an int, and its copy does not.
        if any(side.type.is_bit_field or side.type.kind == "null" for side in (left, right)):
            return None
        return None if self._order_matters(left, right) else self._direct(comparison.op, left, right)

    def _order_matters(self, left: Operand, right: Operand) -> bool:
        return order_matters([left.expr, right.expr], self.operands.place)

    def _not_null(self, text: str) -> Form:
        pasted = self.target.pastes_null_operand and ("%" in text or self.operands.has_parameter(text))
        if "not-null" in self.forms and not pasted and self.may_copy:
            return self._form("not-null", text)
        return self._boolean(f"{self.operands.compared(text)} != nullptr")

    def _direct(self, operator: str, left: Operand, right: Operand) -> Form:
        first, second = spelled_out(operator, left, right, self.comparisons)
        fields = {
            "left": self.comparisons.for_hint(first, second),
            "right": self.comparisons.for_hint(second, first),
        }
        return Form(operator, fields, (left.expr, right.expr))

    def _comparison_macro(self, check: Check, operator: str) -> Form:
        """`CHECK_EQ(a, b)` takes the first form that is sure to behave the same."""
        left, right = map(self.comparisons.operand, check.operands)
        if pointer := _tested_for_null(operator, left, right):
            if pointer.type.may_be_null:
                return self._not_null(pointer.text)
            return self._boolean(
                f"{self.operands.compared(pointer.text)} != {(right if pointer is left else left).text}"
            )
        if operator == "==" and right.text == "true" and (better := self._bare_comparison(left.expr)):
            return better
        if not self._order_matters(left, right) and (
            form := self._by_copy(operator, left, right) or self._in_place(operator, left, right)
        ):
            return form
        return self._by_reference(operator, left, right, check)

    def _by_copy(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """The direct form: `PADDLE_ENFORCE_EQ(a, b, ...)`"""
        if not (operator in self.forms and self.may_copy and self._may_be_copied(left, right)):
            return None
        # The hint prints an enum as a number, so the message must show its name.
        place = self.operands.place
        named = [
            side for side in (left, right) if side.type.kind == "enum" and has_own_printer(side.type, place)
        ]
        if not all(self.operands.is_harmless(side.expr) for side in named):
            return None
        return self._direct(operator, left, right)._replace(owed=self._owed(named))

    def _in_place(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """`PADDLE_ENFORCE_EQ(a == b, true, ...)`, whose message evaluates the operands again."""
        shown = [side for side in (left, right) if not side.expr.is_literal]
        # A bool that fails against a literal has only one value.
        is_told = len(shown) == 1 and left.type.kind == right.type.kind == "bool"
        if is_told or not self.entry.dialect.prints_operands:
            shown = []
        if not all(self.operands.is_harmless(side.expr) for side in shown):
            return None
        condition = self.comparisons.in_place(operator, left, right)
        return self._boolean(condition)._replace(owed=self._owed(shown)) if condition else None

    def _by_reference(self, operator: str, left: Operand, right: Operand, check: Check) -> Form:
        """The bound form: `[&](const auto& lhs, const auto& rhs) { ... }(a, b)`"""
        (left, right), bound = self._bind([left, right], check)
        form = self._boolean(self.comparisons.in_place(operator, left, right) or "")
        return form._replace(bound=bound, owed=self._owed([left, right]))

    def _may_be_copied(self, left: Operand, right: Operand) -> bool:
        comparisons = self.comparisons
        return (
            comparisons.are_cheap(left, right)
            or comparisons.is_number_and_unknown(left, right)
            or comparisons.are_plain_values(left, right)
        )

    def _bind(self, sides: list[Operand], check: Check) -> tuple[list[Operand], tuple[tuple[str, str], ...]]:
        """Gives each operand that is no literal a lambda's parameter to stand for it."""
        varying = [side for side in sides if not side.expr.is_literal]
        wanted = _BOUND_NAMES.get(len(varying)) or [f"value{number}" for number in range(1, len(varying) + 1)]
        message = " ".join(part.text for part in check.message if part.is_value)
        names = {
            side: self.operands.fresh_name(name, message) for side, name in zip(varying, wanted, strict=True)
        }
        pairs = tuple(
            (name, self.operands.protected(self.operands.referable(side.text)))
            for side, name in names.items()
        )
        self.operands.place.types.update(
            {name: side.type._replace(is_bit_field=False) for side, name in names.items()}
        )
        return [side.bound_to(names[side]) if side in names else side for side in sides], pairs

    def _owed(self, sides: list[Operand]) -> tuple[tuple[Expr, str], ...]:
        owed = []
        for side in sides if self.entry.dialect.prints_operands else ():
            is_text = side.type.kind == "pointer" and side.type.element.kind == "char"
            if is_text and not self.operands.is_never_null(side.expr) and not side.expr.is_literal:
                text = self.operands.tight(side.text)
                owed.append((side.expr, f"{text} ? {text}{OR_NULL}"))
            elif not side.expr.is_literal:
                owed.append((side.expr, side.text))
        return tuple(owed)

    def _custom(self, check: Check) -> Form:
        """`CHECK_STREQ(a, b)`, or another macro whose condition a rule file spells out."""
        macro, sides = self.entry.macro, [self.comparisons.operand(text) for text in check.operands]
        not_null = {number for number, side in enumerate(sides, 1) if self.operands.is_never_null(side.expr)}
        case = next((case for case in macro.case if not_null.issuperset(case.not_null)), None)
        if case is None:
            raise Leave("no-exact-form")
        if any(each.not_null for each in macro.case):  # It takes C strings.
            for side in (side for side in sides if not side.type.is_known):
                side.type = self.operands.place.types[side.expr.text] = pointer_to(CHAR)
        bound: tuple[tuple[str, str], ...] = ()
        effects = [effects_of(side.expr, self.operands.place) for side in sides]
        if macro.repeats_arguments:
            if acting := [side for side, each in zip(sides, effects, strict=True) if each.acts]:
                raise Leave("no-exact-form", f"{acting[0].text} would be evaluated another number of times")
        elif not all(each.is_repeatable for each in effects):
            sides, bound = self._bind(sides, check)
        text = fill(
            case.condition,
            {str(number): self.operands.tight(side.text) for number, side in enumerate(sides, 1)},
        )
        if macro.repeats_arguments and not any(side.type.kind == "real" for side in sides):
            text = self._without_warnings(parse(text)) or text
        form = (
            self._boolean(text)
            if self.comparisons.is_boolean(parse(text)) or "?" in case.condition
            else self._form("truth", text)
        )
        return form._replace(bound=bound, owed=self._owed(sides[:2]))

    def _without_warnings(self, condition: Expr) -> str | None:
        """For a macro that is made of comparison macros: `a <= b + m && a >= b - m`."""
        if condition.kind == "binary" and condition.op in COMPARISONS:
            return self.comparisons.in_place(
                condition.op, *(self.comparisons.operand(side.text) for side in condition.args)
            )
        if condition.kind != "binary" or condition.op != "and":
            return None
        first, second = map(self._without_warnings, condition.args)
        return f"{first} && {second}" if first and second else None


def _tested_for_null(operator: str, left: Operand, right: Operand) -> Operand | None:
    """`p` in `p != nullptr`. When that fails it is null, so there is no value to show."""
    if operator != "!=":
        return None
    return left if right.expr.kind == "null" else right if left.expr.kind == "null" else None
