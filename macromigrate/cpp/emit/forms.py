"""Picks the target's form for a check, by what is proven of its operands. docs/cpp.md has the tables."""

from typing import NamedTuple

from macromigrate.cpp.emit.comparisons import Comparisons, Operand
from macromigrate.cpp.emit.conversions import spelled_out
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.effects import effects_of, order_matters
from macromigrate.cpp.semantic.printers import has_own_printer
from macromigrate.cpp.semantic.types import CHAR, pointer_to
from macromigrate.cpp.syntax.building import (
    FALSE,
    NULLPTR,
    binary,
    conditional,
    filled,
    parenthesized,
    prefixed,
)
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import is_parenthesized
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.expr import COMPARISONS, Check, Expr, values_in
from macromigrate.model import Caution, Leave
from macromigrate.ruleset.tables import Target

_BOUND_NAMES = {1: ("value",), 2: ("lhs", "rhs")}


class Form(NamedTuple):
    """Holds a key of the target's `forms`, and what goes in its fields.

    `copied` are the operands that the form copies, and shows in its hint. `bound` pairs the parameters of a
    lambda around the call with their operands. `to_show` pairs each operand that the old check printed, and
    the hint does not, with the expression that shows it.
    """

    key: str
    fields: dict[str, Expr]
    copied: tuple[Expr, ...] = ()
    bound: tuple[tuple[str, Expr], ...] = ()
    to_show: tuple[tuple[Expr, Expr], ...] = ()
    includes: tuple[str, ...] = ()


class FormChooser:
    def __init__(
        self, target: Target, entry: Entry, context: CheckContext, cautions: frozenset[Caution]
    ) -> None:
        self.forms = target.forms
        self.target = target
        self.entry = entry
        self.context = context
        self.comparisons = Comparisons(context)
        self.may_copy = "in-place" not in cautions
        self.double_not = "double-not" in cautions

    def choose(self, check: Check) -> Form:
        form, includes = self._choose(check), self.comparisons.includes
        return form._replace(includes=includes) if includes else form

    def _choose(self, check: Check) -> Form:
        condition = check.condition
        if condition is None:
            return Form("fail", {}) if "fail" in self.forms else self._boolean(FALSE)
        if check.written_as == "comparison":
            return self._comparison_macro(check, condition.op)
        if check.written_as == "custom":
            return self._custom(check)
        if check.written_as == "null-test":
            return self._not_null(check.operands[0])
        return self._truth(condition) if check.holds else self._falsity(condition)

    def _form(self, key: str, condition: Expr) -> Form:
        # Inside a call of the form's own, a comma is protected already.
        enclosed = self.forms[key].partition("{condition}")[0].count("(") > 1
        source = condition.source
        if enclosed and is_parenthesized(source) and condition.kind != "other":
            condition = condition.written_as(source[1:-1].strip())
        elif not (self.may_copy or enclosed or is_parenthesized(source)):
            may_hold_macro = any(word.isupper() for word in WORD.findall(mask(source)))
            condition = parenthesized(condition) if may_hold_macro else condition
        return Form(key, {"condition": condition if enclosed else self.context.protected(condition)})

    def _boolean(self, condition: Expr) -> Form:
        if self.double_not:
            condition = condition if is_parenthesized(condition.source) else parenthesized(condition)
            condition = prefixed("not", prefixed("not", condition))
        return self._form("boolean" if "boolean" in self.forms else "truth", condition)

    def _truth(self, condition: Expr) -> Form:
        """Chooses for `CHECK(x)`."""
        if self.double_not:
            return self._boolean(condition)
        if self.comparisons.is_boolean(condition):
            if condition.op == "not" and (better := self._negation(condition.args[0])):
                return better
            return self._bare_comparison(condition) or self._boolean(condition)
        operand = self.comparisons.operand(condition)
        if operand.type.may_be_null and "not-null" in self.forms and self.may_copy:
            return self._not_null(condition)
        if operand.type.is_unsigned and operand.type.kind == "integer":
            return self._against_zero(">", operand) or self._form("truth", condition)
        if operand.type.kind == "class" and self._has_only_operator_not(condition):
            return self._boolean(prefixed("not", prefixed("not", self.context.tight(condition))))
        return self._against_zero("!=", operand) or self._form("truth", condition)

    def _has_only_operator_not(self, condition: Expr) -> bool:
        members_of = self.context.members_of
        return bool(members_of(condition, "operator!")) and not members_of(condition, "operator bool")

    def _falsity(self, condition: Expr) -> Form:
        """Chooses for `LOG_IF(FATAL, x)`."""
        if not self.double_not:
            if better := self._negation(condition):
                return better
            if "falsity" in self.forms:
                return self._form("falsity", condition)
        return self._boolean(prefixed("not", self.context.tight(condition)))

    def _negation(self, negated: Expr) -> Form | None:
        """Chooses for `CHECK(!x)`, where the type of `x` has a form of its own."""
        is_operation = negated.kind in ("unary", "binary")
        if not is_operation and self.context.hides_operator(negated.source, beyond_arithmetic=False):
            return None
        if self.comparisons.is_boolean(negated):
            return self._form("boolean-falsity", negated) if "boolean-falsity" in self.forms else None
        operand = self.comparisons.operand(negated)
        if operand.type.may_be_null and "boolean" in self.forms:
            return self._boolean(binary(self.context.compared(negated), "==", NULLPTR))
        return self._against_zero("==", operand)

    def _against_zero(self, operator: str, operand: Operand) -> Form | None:
        if not (operand.type.is_integral and operator in self.forms and self.may_copy):
            return None
        is_unsigned = operand.type.is_unsigned and operand.type.kind == "integer"
        zero = Expr("number", "0U" if is_unsigned else "0")
        return self._direct(operator, operand, self.comparisons.operand(zero))

    def _bare_comparison(self, comparison: Expr) -> Form | None:
        """Chooses the specific macro for `CHECK(a < b)`, when it is sure to be the same."""
        if not (comparison.op in COMPARISONS and self.may_copy and self.comparisons.is_boolean(comparison)):
            return None
        left, right = (self.comparisons.operand(side.written_as(side.text)) for side in comparison.args)
        if pointer := _tested_for_null(comparison.op, left, right):
            is_plain = pointer.type.may_be_null and "not-null" in self.forms
            return self._not_null(pointer.expr) if is_plain else None
        if comparison.op not in self.forms or not self.comparisons.are_cheap(left, right):
            return None
        # In a plain comparison a narrow bit-field becomes an int, and its copy does not.
        if any(side.type.is_bit_field or side.type.kind == "null" for side in (left, right)):
            return None
        return None if self._order_matters(left, right) else self._direct(comparison.op, left, right)

    def _order_matters(self, left: Operand, right: Operand) -> bool:
        return order_matters([left.expr, right.expr], self.context.place)

    def _not_null(self, pointer: Expr) -> Form:
        source = pointer.source
        pasted = self.target.pastes_null_operand and ("%" in source or self.context.has_parameter(source))
        if "not-null" in self.forms and not pasted and self.may_copy:
            return self._form("not-null", pointer)
        return self._boolean(binary(self.context.compared(pointer), "!=", NULLPTR))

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
                return self._not_null(pointer.expr)
            null = right if pointer is left else left
            return self._boolean(binary(self.context.compared(pointer.expr), "!=", null.expr))
        if operator == "==" and right.text == "true" and (better := self._bare_comparison(left.expr)):
            return better
        if not self._order_matters(left, right) and (
            form := self._by_copy(operator, left, right) or self._in_place(operator, left, right)
        ):
            return form
        return self._by_reference(operator, left, right, check)

    def _by_copy(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """Tries the direct form, `PADDLE_ENFORCE_EQ(a, b, ...)`."""
        if not (operator in self.forms and self.may_copy and self._may_be_copied(left, right)):
            return None
        # The hint prints an enum as a number, so the message must show its name.
        place = self.context.place
        named = [
            side for side in (left, right) if side.type.kind == "enum" and has_own_printer(side.type, place)
        ]
        if not all(self.context.is_harmless(side.expr) for side in named):
            return None
        return self._direct(operator, left, right)._replace(to_show=self._to_show(named))

    def _in_place(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """Tries `PADDLE_ENFORCE_EQ(a == b, true, ...)`, whose message evaluates the operands again."""
        shown = [side for side in (left, right) if not side.expr.is_literal]
        # A bool that fails against a literal has only one value.
        is_told = len(shown) == 1 and left.type.kind == right.type.kind == "bool"
        if is_told or not self.entry.dialect.prints_operands:
            shown = []
        if not all(self.context.is_harmless(side.expr) for side in shown):
            return None
        condition = self.comparisons.in_place(operator, left, right)
        return self._boolean(condition)._replace(to_show=self._to_show(shown)) if condition else None

    def _by_reference(self, operator: str, left: Operand, right: Operand, check: Check) -> Form:
        """Gives the bound form, `[&](const auto& lhs, const auto& rhs) { ... }(a, b)`."""
        (left, right), bound = self._bind([left, right], check)
        condition = self.comparisons.in_place(operator, left, right)
        assert condition  # Only an operand that is not bound refuses a reference.
        return self._boolean(condition)._replace(bound=bound, to_show=self._to_show([left, right]))

    def _may_be_copied(self, left: Operand, right: Operand) -> bool:
        comparisons = self.comparisons
        return (
            comparisons.are_cheap(left, right)
            or comparisons.is_number_and_unknown(left, right)
            or comparisons.are_plain_values(left, right)
        )

    def _bind(self, sides: list[Operand], check: Check) -> tuple[list[Operand], tuple[tuple[str, Expr], ...]]:
        """Gives each operand that is no literal a lambda's parameter to stand for it."""
        context, varying = self.context, [side for side in sides if not side.expr.is_literal]
        wanted = _BOUND_NAMES.get(len(varying)) or [f"value{number}" for number in range(1, len(varying) + 1)]
        names = {
            side: context.fresh_name(name, values_in(check.message))
            for side, name in zip(varying, wanted, strict=True)
        }
        pairs = tuple((name, context.protected(context.referable(side.expr))) for side, name in names.items())
        context.place.types.update(
            {name: side.type._replace(is_bit_field=False) for side, name in names.items()}
        )
        return [side.bound_to(names[side]) if side in names else side for side in sides], pairs

    def _to_show(self, sides: list[Operand]) -> tuple[tuple[Expr, Expr], ...]:
        pairs = []
        for side in sides if self.entry.dialect.prints_operands else ():
            is_text = side.type.kind == "pointer" and side.type.element.kind == "char"
            if is_text and not self.context.is_never_null(side.expr) and not side.expr.is_literal:
                text = self.context.tight(side.spelled)
                pairs.append((side.expr, conditional(text, text, Expr("string", '"(null)"'))))
            elif not side.expr.is_literal:
                pairs.append((side.expr, side.spelled))
        return tuple(pairs)

    def _custom(self, check: Check) -> Form:
        """Chooses for `CHECK_STREQ(a, b)`, or another macro whose condition a rule file spells out."""
        context, macro = self.context, self.entry.macro
        sides = list(map(self.comparisons.operand, check.operands))
        not_null = {number for number, side in enumerate(sides, 1) if context.is_never_null(side.expr)}
        case = next((case for case in macro.case if not_null.issuperset(case.not_null)), None)
        if case is None:
            raise Leave("no-exact-form")
        if any(each.not_null for each in macro.case):  # It takes C strings.
            for side in (side for side in sides if not side.type.is_known):
                side.type = context.place.types[side.expr.text] = pointer_to(CHAR)
        bound: tuple[tuple[str, Expr], ...] = ()
        effects = [effects_of(side.expr, context.place) for side in sides]
        if macro.repeats_arguments:
            if acting := [side for side, each in zip(sides, effects, strict=True) if each.acts]:
                raise Leave("no-exact-form", f"{acting[0].text} would be evaluated another number of times")
        elif not all(each.is_repeatable for each in effects):
            sides, bound = self._bind(sides, check)
        condition = filled(case.condition, [context.tight(side.spelled) for side in sides])
        is_boolean = condition.op == "?" or self.comparisons.is_boolean(condition)
        if macro.repeats_arguments and not any(side.type.kind == "real" for side in sides):
            condition = self._without_warnings(condition) or condition
        form = self._boolean(condition) if is_boolean else self._form("truth", condition)
        return form._replace(bound=bound, to_show=self._to_show(sides[:2]))

    def _without_warnings(self, condition: Expr) -> Expr | None:
        """Respells what a macro builds from comparison macros, such as `a <= b + m && a >= b - m`."""
        if condition.kind == "binary" and condition.op in COMPARISONS:
            sides = (self.comparisons.operand(side.written_as(side.text)) for side in condition.args)
            return self.comparisons.in_place(condition.op, *sides)
        if condition.kind != "binary" or condition.op != "and":
            return None
        first, second = map(self._without_warnings, condition.args)
        return binary(first, "and", second) if first and second else None


def _tested_for_null(operator: str, left: Operand, right: Operand) -> Operand | None:
    """Finds the `p` in `p != nullptr`. When that fails it is null, so there is no value to show."""
    if operator != "!=":
        return None
    return left if right.expr.kind == "null" else right if left.expr.kind == "null" else None
