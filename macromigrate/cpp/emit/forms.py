"""Picks the target's form for a check, by what is proven of its operands. docs/cpp.md has the tables.

The direct form is `PADDLE_ENFORCE_EQ(a, b, ...)`. It copies both operands, and appends their values to the
message by itself. That appended text is called the hint.
"""

from typing import NamedTuple

from macromigrate.cpp.emit.binding import Binding, as_locals, as_parameters
from macromigrate.cpp.emit.comparisons import Comparisons, Operand, is_quiet
from macromigrate.cpp.emit.conversions import negative_that_fails, spelled_out
from macromigrate.cpp.emit.local_names import LocalNames
from macromigrate.cpp.emit.own_printing import OwnPrinting
from macromigrate.cpp.semantic.effects import order_matters
from macromigrate.cpp.semantic.printers import has_own_printer, prints_as_address
from macromigrate.cpp.semantic.truth_values import (
    depends_on_const,
    gives_bool,
    may_compare_by_itself,
    may_negate_by_itself,
    may_test_null_by_itself,
)
from macromigrate.cpp.semantic.types import CHAR, NULL, Type, pointer_to
from macromigrate.cpp.syntax.building import (
    FALSE,
    NULLPTR,
    binary,
    filled,
    method,
    or_null_text,
    parenthesized,
    prefixed,
    static_cast,
)
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import is_parenthesized
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.expr import COMPARISONS, Check, Expr, values_in
from macromigrate.model import Caution, Leave
from macromigrate.ruleset.tables import Case, Target

_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_OWN_COMPARISON = "the project has its own comparison for this type, and a rewrite may call another"


class Form(NamedTuple):
    """Holds a key of the target's `forms`, and what goes in its fields.

    `copied` are the operands that the form copies, and shows in its hint. `bound` are the operands that have
    been given names. `to_show` pairs each operand that the old check printed, and the hint does not, with
    the expression that shows it.
    """

    key: str
    fields: dict[str, Expr]
    copied: tuple[Expr, ...] = ()
    bound: tuple[Binding, ...] = ()
    to_show: tuple[tuple[Expr, Expr], ...] = ()
    includes: tuple[str, ...] = ()


class FormChooser:
    """Chooses the form for one check. `printing` is None if the old check printed through a std::ostream."""

    def __init__(
        self,
        target: Target,
        entry: Entry,
        names: LocalNames,
        cautions: frozenset[Caution],
        printing: OwnPrinting | None,
    ) -> None:
        self.forms = target.forms
        self.target = target
        self.entry = entry
        self.names = names
        self.context = names.context
        self.printing = printing
        self.comparisons = Comparisons(self.context)
        self.may_copy = "in-place" not in cautions
        self.double_not = "double-not" in cautions

    def choose(self, check: Check) -> Form:
        form = self._choose(check)
        includes = self.comparisons.includes + (self.printing.includes if self.printing else ())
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
            if may_test_null_by_itself(self.context.type_of(check.operands[0]), self.context.place):
                raise Leave("no-exact-form", _OWN_COMPARISON)
            return self.not_null(check.operands[0])
        return self._truth(condition) if check.holds else self._falsity(condition)

    def _form(self, key: str, condition: Expr) -> Form:
        """Returns the form `key` around a condition, with the parentheses that it needs and no others."""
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
        """Returns the form for a condition that is known to be a `bool`."""
        if self.double_not:
            condition = condition if is_parenthesized(condition.source) else parenthesized(condition)
            condition = prefixed("not", prefixed("not", condition))
        return self._form("boolean" if "boolean" in self.forms else "truth", condition)

    def _as_bool(self, condition: Expr) -> Expr:
        """Casts a condition that may be an object, so that a `!` before it runs no `operator!` of its own."""
        return condition if self.comparisons.is_boolean(condition) else static_cast("bool", condition)

    def _is_plain_pointer(self, type_: Type) -> bool:
        """Says whether it may be null, and every way to test that gives the same answer."""
        return type_.may_be_null and not may_test_null_by_itself(type_, self.context.place)

    def _truth(self, condition: Expr) -> Form:
        """Chooses for `CHECK(x)`."""
        if self.double_not:
            return self._boolean(condition)
        if self.comparisons.is_boolean(condition):
            if condition.op == "not" and (better := self._negation(condition.args[0])):
                return better
            return self._bare_comparison(condition) or self._boolean(condition)
        operand = self.comparisons.operand(condition)
        # The old macro evaluated `!x`, which a class may define by itself.
        if may_negate_by_itself(operand.type, self.context.place):
            negated = prefixed("not", self.context.tight(condition))
            if self.comparisons.is_boolean(negated) or "falsity" not in self.forms:
                return self._boolean(prefixed("not", self._as_bool(negated)))
            return self._form("falsity", negated)
        may_be_null = operand.type.may_be_null or operand.type.name == "std::function"
        is_plain = may_be_null and not may_test_null_by_itself(operand.type, self.context.place)
        if is_plain and "not-null" in self.forms and self.may_copy:
            return self.not_null(condition)
        if better := self._by_state(operand, holds=True):
            return better
        if operand.type.is_unsigned and operand.type.kind == "integer":
            return self._against_zero(">", operand) or self._form("truth", condition)
        return self._against_zero("!=", operand) or self._form("truth", condition)

    def _falsity(self, condition: Expr) -> Form:
        """Chooses for `LOG_IF(FATAL, x)`."""
        if may_negate_by_itself(self.comparisons.operand(condition).type, self.context.place):
            return self._boolean(self._as_bool(prefixed("not", self.context.tight(condition))))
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
            if opposite := self._opposite(negated):
                return opposite
            return self._form("boolean-falsity", negated) if "boolean-falsity" in self.forms else None
        operand = self.comparisons.operand(negated)
        if operand.type.is_class and may_negate_by_itself(operand.type, self.context.place):
            return None
        if self._is_plain_pointer(operand.type) and "boolean" in self.forms:
            return self._boolean(binary(self.context.compared(negated), "==", NULLPTR))
        return self._against_zero("==", operand) or self._by_state(operand, holds=False)

    def _opposite(self, denied: Expr) -> Form | None:
        """Tests `p` where `!p` must be false, and `n >= 0` where `n < 0` must, if that is exact."""
        if (denied.kind, denied.op) == ("unary", "not"):
            tested = self.comparisons.operand(denied.args[0])
            is_plain = (
                tested.type.is_integral or tested.type.may_be_null or self.comparisons.is_boolean(tested.expr)
            )
            return self._truth(tested.expr) if is_plain or self._by_state(tested, holds=True) else None
        if denied.kind != "binary" or denied.op not in _OPPOSITES:
            return None
        # A real number may be NaN, and a class or an enum may have operators that disagree.
        types = [NULL if side.kind == "null" else self.context.type_of(side) for side in denied.args]
        if not all(each.is_integral or each.may_be_null or each.kind == "null" for each in types):
            return None
        if any(may_compare_by_itself(each, types, self.context.place) for each in COMPARISONS):
            return None
        return self._bare_comparison(binary(denied.args[0], _OPPOSITES[denied.op], denied.args[1]))

    def _by_state(self, operand: Operand, holds: bool) -> Form | None:
        """Asks a standard stream or optional what its conversion to `bool` would, as `file.fail()` does."""
        type_ = operand.type
        is_stream = type_.name.startswith("std::") and type_.name.endswith("stream")
        if not (is_stream or type_.name == "std::optional") or "boolean-falsity" not in self.forms:
            return None
        state = method(self.context.before_dot(operand.expr), "fail" if is_stream else "has_value")
        return self._form("boolean" if holds != is_stream else "boolean-falsity", state)

    def _against_zero(self, operator: str, operand: Operand) -> Form | None:
        """Tries the form that compares an integer with 0, as `PADDLE_ENFORCE_NE(n, 0, ...)` does."""
        if not (operand.type.is_integral and operator in self.forms and self.may_copy):
            return None
        if operand.type.kind == "byte":  # The hint would print it as a character, unless it were cast.
            return self._boolean(binary(self.context.compared(operand.expr), operator, Expr("number", "0")))
        is_unsigned = operand.type.is_unsigned and operand.type.kind == "integer"
        zero = Expr("number", "0U" if is_unsigned else "0")
        return self._direct(operator, operand, self.comparisons.operand(zero))

    def _bare_comparison(self, comparison: Expr) -> Form | None:
        """Chooses the specific macro for `CHECK(a < b)`, when it is sure to be the same."""
        if not (comparison.op in COMPARISONS and self.may_copy and self.comparisons.is_boolean(comparison)):
            return None
        left, right = (self.comparisons.operand(side.written_as(side.text)) for side in comparison.args)
        if pointer := _tested_for_null(comparison.op, left, right):
            is_plain = self._is_plain_pointer(pointer.type) and "not-null" in self.forms
            return self.not_null(pointer.expr) if is_plain else None
        if comparison.op not in self.forms or not self.comparisons.are_cheap(left, right):
            return None
        # In a plain comparison a narrow bit-field becomes an int, and its copy does not.
        if any(side.type.is_bit_field or side.type.kind == "null" for side in (left, right)):
            return None
        # The hint prints both, which the old check did not.
        pointers = (side.type for side in (left, right) if side.type.kind in ("pointer", "array"))
        if not all(each.is_c_string or prints_as_address(each, self.context.place) for each in pointers):
            return None
        return None if self._order_matters(left, right) else self._direct(comparison.op, left, right)

    def _order_matters(self, left: Operand, right: Operand) -> bool:
        if not order_matters([left.expr, right.expr], self.context.place):
            return False
        return not any(
            self.comparisons.is_system_constant(side) or self.context.is_unseen_constant(side.expr)
            for side in (left, right)
        )

    def not_null(self, pointer: Expr) -> Form:
        source = pointer.source
        pasted = self.target.pastes_null_operand and ("%" in source or self.context.has_parameter(source))
        if "not-null" in self.forms and not pasted and self.may_copy:
            return self._form("not-null", pointer)
        return self._boolean(binary(self.context.compared(pointer), "!=", NULLPTR))

    def _direct(self, operator: str, left: Operand, right: Operand) -> Form:
        """Returns the form `PADDLE_ENFORCE_EQ(a, b, ...)`, which copies both operands and prints them."""
        first, second = spelled_out(operator, left, right, self.comparisons)
        fields = {
            "left": self.comparisons.for_hint(first, second),
            "right": self.comparisons.for_hint(second, first),
        }
        return Form(operator, fields, (left.expr, right.expr))

    def _comparison_macro(self, check: Check, operator: str) -> Form:
        """Chooses for `CHECK_EQ(a, b)` the first form that is sure to behave the same."""
        left, right = map(self.comparisons.operand, check.operands)
        # The old macro compared inside its own namespace, where such an operator may be out of sight.
        if may_compare_by_itself(operator, [left.type, right.type], self.context.place):
            raise Leave("no-exact-form", _OWN_COMPARISON)
        if pointer := _tested_for_null(operator, left, right):
            if self._is_plain_pointer(pointer.type):
                return self.not_null(pointer.expr)
            null = right if pointer is left else left
            return self._boolean(binary(self.context.compared(pointer.expr), "!=", null.expr))
        if operator == "==" and right.text == "true" and (better := self._bare_comparison(left.expr)):
            return better
        if form := self._of_system_call(operator, left, right, check):
            return form
        if not self._order_matters(left, right) and (
            form := self._by_copy(operator, left, right)
            or self._in_place(operator, left, right)
            or self._with_locals(operator, left, right, check)
        ):
            return form
        (left, right), bound = as_parameters([left, right], check, self.context)
        form = self._by_copy(operator, left, right) or self._in_place(operator, left, right)
        assert form  # An operand that is bound can be read again, and takes a reference.
        return form._replace(bound=bound)

    def _by_copy(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """Tries the direct form, `PADDLE_ENFORCE_EQ(a, b, ...)`."""
        if not (operator in self.forms and self.may_copy and self.comparisons.may_be_copied(left, right)):
            return None
        # The macro stores the result in a `bool`. It converts numbers first, so their signs draw no warning.
        if not gives_bool(binary(left.spelled, operator, right.spelled), self.context.place):
            return None
        # Whatever the old check printed must still be printed. If the hint prints it in the same way, the
        # message need not. What remains goes into the message, which evaluates it again.
        shown = self._to_show([left, right])
        hint_prints_all = len(shown) == sum(not side.expr.is_literal for side in (left, right)) and all(
            each is side.spelled for side, each in shown
        )
        if hint_prints_all:
            recast = negative_that_fails(operator, left, right, self.comparisons)
            hidden = (pair for pair in shown if pair[0] is recast or self._is_hidden_by_hint(pair[0].type))
            shown = [(side, each) for side, each in hidden if not self._is_enumerator(side.expr)]
        if not all(self._may_read_again(side) for side, _ in shown):
            return None
        return self._direct(operator, left, right)._replace(to_show=_by_expr(shown))

    def _is_enumerator(self, expr: Expr) -> bool:
        """Says whether it is like `Mode::kFast`, whose name the hint gives as it is written."""
        symbols = self.context.symbols_of(expr)
        return bool(symbols) and all(each.declaration.kind == "enumerator" for each in symbols)

    def _is_hidden_by_hint(self, type_: Type) -> bool:
        """Says whether the hint would lose an enum's name, or print nothing since no stream takes it."""
        if type_.kind != "enum":
            return False
        is_scoped = any("scoped" in symbol.declaration.traits for symbol in type_.symbols)
        return (
            not type_.symbols
            or has_own_printer(type_, self.context.place)
            or bool(self.printing and is_scoped)
        )

    def _of_system_call(self, operator: str, left: Operand, right: Operand, check: Check) -> Form | None:
        """Tries the direct form for a C function's result, which is named first if it is a status."""
        made = self.comparisons.system_call(left, right)
        if made is None or self.printing or not (operator in self.forms and self.may_copy):
            return None
        other = right if made is left else left
        if other.type.is_known and self._order_matters(left, right):
            return None
        if other.type.is_number:
            return self._direct(operator, left, right)
        if not (other.expr.kind == "name" and self.names.are_allowed):
            return None
        name = self.names.pick(made.expr, "status", [*check.operands, *values_in(check.message)])
        status = made.bound_to(name)
        self.context.place.types[name] = made.type
        form = self._direct(operator, *(status if side is made else side for side in (left, right)))
        return form._replace(
            copied=(*form.copied, status.spelled),
            bound=(Binding(name, made.expr, "copy"),),
            to_show=_by_expr(
                self._to_show([status, other] if self._is_hidden_by_hint(other.type) else [status])
            ),
        )

    def _in_place(self, operator: str, left: Operand, right: Operand) -> Form | None:
        """Tries `PADDLE_ENFORCE_EQ(a == b, true, ...)`, whose message evaluates the operands again."""
        shown = self._to_show([left, right])
        if len(shown) == 1 and left.type.kind == right.type.kind == "bool":
            shown = []  # A bool that fails against a literal has only one value.
        if not all(self._may_read_again(side) for side, _ in shown):
            return None
        objects = (side for side in (left, right) if side.type.kind in ("class", "unknown"))
        if any(not (side.is_bound or side.expr.is_literal) for side in objects) and depends_on_const(
            operator, self.context.place
        ):
            return None
        condition = self.comparisons.in_place(operator, left, right)
        if condition is None:
            return None
        is_boolean = gives_bool(binary(left.spelled, operator, right.spelled), self.context.place)
        form = self._boolean(condition) if is_boolean else self._form("truth", condition)
        return form._replace(to_show=_by_expr(shown))

    def _with_locals(self, operator: str, left: Operand, right: Operand, check: Check) -> Form | None:
        """Tries the direct and the in-place form again, with the unrepeatable operands stored in locals."""
        wanted = [
            side
            for side in (left, right)
            if not self._may_read_again(side) or self.comparisons.may_refuse_reference(side)
        ]
        unreadable = [side for side in wanted if not self._may_read_again(side)]
        # Only a functor minds a bit-field, and the comparison needs none if it is quiet.
        if unreadable and is_quiet(operator, left, right):
            wanted = unreadable
        named = as_locals([left, right], wanted, check, self.names)
        if named is None:
            return None
        (left, right), bound = named
        form = self._by_copy(operator, left, right) or self._in_place(operator, left, right)
        return form and form._replace(bound=bound)

    def _may_read_again(self, side: Operand) -> bool:
        return side.is_bound or self.context.is_harmless(side.expr)

    def _to_show(self, sides: list[Operand]) -> list[tuple[Operand, Expr]]:
        """Pairs each operand that the old check printed, but for literals, with what prints it."""
        pairs = []
        for side in sides if self.entry.dialect.prints_operands else ():
            shown = None if side.expr.is_literal else side.spelled
            if shown and self.printing and self.entry.macro.test != "custom":
                other = sides[-1] if side is sides[0] else sides[0]
                shown = self.printing.operand(side.expr, shown, side.type, other.type)
            is_text = side.type.kind == "pointer" and side.type.element.kind == "char"
            if shown is side.spelled and is_text and not self.context.is_never_null(side.expr):
                shown = or_null_text(self.context.tight(side.spelled))
            if shown:
                pairs.append((side, shown))
        return pairs

    def _custom(self, check: Check) -> Form:
        """Chooses for `CHECK_STREQ(a, b)`, or another macro whose condition a rule file spells out."""
        context, macro = self.context, self.entry.macro
        sides = list(map(self.comparisons.operand, check.operands))
        case = self._case_for(sides)
        # This is asked before any type is assumed, since an unknown `&text` may run an `operator&`.
        wanted = [side for side in sides if not self._may_read_again(side)]
        if any(each.not_null for each in macro.case):  # It takes C strings.
            for side in (side for side in sides if not side.type.is_known):
                side.type = context.place.types[side.expr.text] = pointer_to(CHAR)
        bound: tuple[Binding, ...] = ()
        if wanted and macro.repeats_arguments:
            raise Leave("no-exact-form", f"{wanted[0].text} would be evaluated another number of times")
        if wanted:
            is_in_order = order_matters(check.operands, context.place)
            named = (
                None
                if is_in_order
                else as_locals(sides, wanted, check, self.names, "status" if case.type else "")
            )
            sides, bound = named or as_parameters(sides, check, context)
        spell = context.before_dot if case.type else context.tight
        operands = [spell(side.spelled) for side in sides]
        condition = filled(case.condition, operands)
        is_boolean = condition.op == "?" or self.comparisons.is_boolean(condition)
        if macro.repeats_arguments and not any(side.type.kind == "real" for side in sides):
            condition = self._without_warnings(condition) or condition
        form = self._boolean(condition) if is_boolean else self._form("truth", condition)
        shown = [(sides[0], filled(case.shows, operands))] if case.shows else self._to_show(sides[:2])
        return form._replace(bound=bound, to_show=_by_expr(shown))

    def _case_for(self, sides: list[Operand]) -> Case:
        """Returns the first of a custom macro's cases that fits these operands, or leaves the check."""
        cases = self.entry.macro.case
        not_null = {number for number, side in enumerate(sides, 1) if self.context.is_never_null(side.expr)}
        for case in cases:
            if not_null.issuperset(case.not_null) and case.type in ("", sides[0].type.name):
                return case
        types = " or ".join(case.type for case in cases if case.type)
        raise Leave("no-exact-form", types and f"{sides[0].expr.text} is not known to be of type {types}")

    def _without_warnings(self, condition: Expr) -> Expr | None:
        """Respells what a macro builds from comparison macros, such as `a <= b + m && a >= b - m`."""
        if condition.kind == "binary" and condition.op in COMPARISONS:
            sides = (self.comparisons.operand(side.written_as(side.text)) for side in condition.args)
            return self.comparisons.in_place(condition.op, *sides)
        if condition.kind != "binary" or condition.op != "and":
            return None
        first, second = map(self._without_warnings, condition.args)
        return binary(first, "and", second) if first and second else None


def _by_expr(shown: list[tuple[Operand, Expr]]) -> tuple[tuple[Expr, Expr], ...]:
    return tuple([(side.expr, each) for side, each in shown])


def _tested_for_null(operator: str, left: Operand, right: Operand) -> Operand | None:
    """Finds the `p` in `p != nullptr`. When that fails it is null, so there is no value to show."""
    if operator != "!=":
        return None
    return left if right.expr.kind == "null" else right if left.expr.kind == "null" else None
