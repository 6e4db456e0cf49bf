"""Tells how two operands may be compared: by a macro that copies them, in place, or bound by reference."""

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.copying import (
    copy_of,
    holds_temporary,
    is_made_in_place,
    is_moved,
    is_spoiled_by_copy,
)
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import declarations_of
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.truth_values import gives_bool, may_give_an_object, may_take_zero_for_null
from macromigrate.cpp.semantic.types import BOOL, Type, arithmetic_result, integer_value
from macromigrate.cpp.syntax.building import binary, call, prefixed, static_cast
from macromigrate.expr import COMPARISONS, Expr

_FUNCTOR_HEADER = "<functional>"
_FUNCTORS = {
    "==": "equal_to",
    "!=": "not_equal_to",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}


class Operand:
    """Holds one side of a comparison. `spelled` is the expression, or our name for it once it is bound."""

    def __init__(self, expr: Expr, type_: Type) -> None:
        self.expr = self.spelled = expr
        self.type = type_
        self.value = integer_value(expr.text) if expr.kind == "number" else None

    @property
    def text(self) -> str:
        return self.spelled.source

    @property
    def is_bound(self) -> bool:
        return self.spelled is not self.expr

    def bound_to(self, name: str) -> "Operand":
        bound = Operand(self.expr, self.type._replace(is_bit_field=False))
        bound.spelled = Expr("name", name)
        return bound


class Comparisons:
    """Decides how one check's operands may be compared. `includes` gathers the headers that this needs."""

    def __init__(self, context: CheckContext) -> None:
        self.context = context
        self.place = context.place
        self.includes: tuple[str, ...] = ()

    def operand(self, expr: Expr) -> Operand:
        type_ = self.context.type_of(expr)
        is_unsure = expr.kind in ("unary", "binary") and not type_.is_known
        is_bool = self.is_boolean(expr) and not (is_unsure and may_give_an_object(expr, self.place))
        return Operand(expr, BOOL if is_bool else type_)

    def is_boolean(self, expr: Expr) -> bool:
        """Says whether it is a `bool` by its type or, as `a < b` and `!a` are, by its operator."""
        if expr.kind in ("unary", "binary"):
            # `!SUM` is a number if that macro is `a + b`.
            if self.context.hides_operator(expr.text, beyond_arithmetic=expr.op != "not"):
                return False
            if expr.op in COMPARISONS or expr.op in ("and", "or", "not"):
                return gives_bool(expr, self.place)
        return self.context.type_of(expr).kind == "bool" or self._is_bit(expr)

    def _is_bit(self, expr: Expr) -> bool:
        """Says whether it is an element of a `vector<bool>` or a `bitset`, which acts as a `bool`."""
        if expr.kind != "index":
            return False
        holder = self.context.type_of(expr.args[0])
        is_packed = holder.name == "std::bitset" or (
            holder.name == "std::vector" and holder.element.kind == "bool"
        )
        return is_packed and not holds_temporary(expr, self.place)

    def are_cheap(self, left: Operand, right: Operand) -> bool:
        """Says whether both are known to be cheap and safe to copy, and compare as their copies do."""
        families = {self._family(left), self._family(right)}
        if families == {"pointer", "null"}:
            return True
        return len(families) == 1 and not families & {"", "null"}

    def _family(self, operand: Operand) -> str:
        """Returns the operand's family of cheap values, such as `number` or `text`, or "" if it has none."""
        expr, type_ = operand.spelled, operand.type
        if type_.is_number or type_.kind == "enum":
            return "number"
        if type_.kind == "null":
            return "null"
        if type_.kind == "string" or expr.kind == "string":
            return "text" if type_.is_known and not is_moved(expr) else ""
        if type_.name == "std::string_view":
            # Even an argument that is converted, as in `Trim("a")`, may be a temporary.
            takes_arguments = any(
                part.kind == "call" or len(part.args) > 1 for part in expr.walk() if part.kind != "index"
            )
            return "" if takes_arguments or holds_temporary(expr, self.place) else "text"
        is_pointer = type_.kind in ("pointer", "array") and type_.element.is_known and not type_.is_c_string
        if (is_pointer or type_.kind == "iterator") and not holds_temporary(expr, self.place):
            return "pointer" if is_pointer else "iterator"
        return ""

    def may_be_copied(self, left: Operand, right: Operand) -> bool:
        """Says whether both are proved to be as good as their copies, cheap or not."""
        for number, other in ((left, right), (right, left)):
            if self._family(number) == "number" and other.text.isupper() and self.is_system_constant(other):
                return True  # It is like `SHA256_DIGEST_LENGTH`, which is taken for a constant of C's.
        return self.are_cheap(left, right) or all(
            self._family(side) not in ("", "null", "pointer") or self._is_plain_object(side)
            for side in (left, right)
        )

    def _is_plain_object(self, operand: Operand) -> bool:
        """Says whether it is a container, a class that is only a value, or a new value of unknown type."""
        expr, type_ = operand.spelled, operand.type
        if self.context.is_unseen_constant(expr):
            return True
        if not type_.is_known:
            is_new = is_made_in_place(expr, self.place) and not holds_temporary(expr, self.place)
            return is_new and not self.context.hides_operator(expr.text, beyond_arithmetic=True)
        is_plain = type_.is_class and copy_of(type_, self.place) == "same"
        return is_plain and not is_spoiled_by_copy(expr, type_, self.place)

    def system_call(self, left: Operand, right: Operand) -> Operand | None:
        """Finds the call in `munmap(data, size) == 0` or `graphGetSize(graph, &size) == GRAPH_SUCCESS`.

        No file of the project declares the function or the constant, so both are taken for C's.
        """
        for made, other in ((left, right), (right, left)):
            expr = made.expr
            name = expr.op.removeprefix("::")
            is_named_as_in_c = expr.kind == "call" and (name[:1].islower() or "_" in name)
            if not is_named_as_in_c or made.type.is_known or not self._is_from_the_system(name):
                continue
            objects = (part for part in expr.args if self.context.type_of(part).is_class)
            if (self.is_system_constant(other) or self._family(other) == "number") and not any(objects):
                return made
        return None

    def is_system_constant(self, operand: Operand) -> bool:
        """Says whether it is like `GRAPH_SUCCESS` or `cudaSuccess`, and not like `errno` or `FLAGS_size`."""
        name = operand.expr.text
        is_named_so = name.isupper() or not (name.islower() or "_" in name)
        return operand.expr.kind == "name" and is_named_so and self._is_from_the_system(name)

    def _is_from_the_system(self, name: str) -> bool:
        """Says whether no visible file declares the name, and no unseen base class may, so it is a global."""
        if not name.isidentifier() or self.place.is_macro(name) or self.place.view.symbols(name):
            return False
        try:
            return not declarations_of(Expr("name", name), self.place)
        except TooDeep:
            return False

    def for_hint(self, operand: Operand, other: Operand) -> Expr:
        """Spells an operand of the direct form. A byte is cast, or the hint would print a character."""
        is_plain = any(side.expr.kind == "char" and side.text != "'\\0'" for side in (operand, other))
        if operand.type.kind == "byte" or (operand.type.kind == "char" and not is_plain):
            return static_cast("int", operand.spelled)
        return self.context.protected(operand.spelled)

    def in_place(self, operator: str, left: Operand, right: Operand) -> Expr | None:
        """Spells the comparison so as to give no new warning, or returns None if it must be bound first.

        The old macro compared inside a system header, where `count < items.size()` draws no warning. The
        direct form does not come here: it converts both numbers to one type by itself.
        """
        context = self.context
        first, second = (
            self._as_number(operator, side, other) for side, other in ((left, right), (right, left))
        )
        if is_quiet(operator, left, right) or any(
            context.is_unseen_constant(side.spelled) for side in (left, right)
        ):
            return binary(first, operator, second)
        if _is_size(right) and _is_signed(left):
            return binary(static_cast("size_t", left.spelled), operator, second)
        if _is_size(left) and _is_signed(right):
            return binary(first, operator, static_cast("size_t", right.spelled))
        if any(map(self.may_refuse_reference, (left, right))):
            return None
        self.includes = (_FUNCTOR_HEADER,)
        listed = (context.protected(context.referable(side.spelled)) for side in (left, right))
        return call(f"std::{_FUNCTORS[operator]}<>()", *listed)

    def _as_number(self, operator: str, side: Operand, other: Operand) -> Expr:
        """Spells one side of a comparison. Unlike `0`, `+0` is no null pointer."""
        if side.value == 0 and may_take_zero_for_null(operator, other.type, self.place):
            return prefixed("+", side.spelled)
        return self.context.compared(side.spelled)

    def may_refuse_reference(self, operand: Operand) -> bool:
        """Says whether it may be a bit-field or a packed field, which only a const reference can take."""
        if operand.is_bound or operand.type.is_bit_field:
            return operand.type.is_bit_field
        if symbols := self.context.symbols_of(operand.expr):
            return any("bit-field" in symbol.declaration.traits or _is_packed(symbol) for symbol in symbols)
        return operand.expr.kind == "member" and not operand.type.is_known


def _is_packed(field: Symbol) -> bool:
    home = field.home
    if home.context != "class" or field.declaration.kind != "variable":
        return False
    return "packed" in home.code[home.scope.start : home.code.find(";", home.scope.end)].lower()


def _mirrored(operator: str) -> str:
    return operator.translate(str.maketrans("<>", "><"))


def _is_size(operand: Operand) -> bool:
    """Says whether it is a call of `size()` or `length()` that gives a `size_t`."""
    return (
        operand.expr.kind == "method"
        and operand.expr.op in ("size", "length")
        and operand.type.name == "unsigned long"
    )


def _is_signed(operand: Operand) -> bool:
    return (
        operand.type.name in ("int", "short", "long") and operand.value != 0 and not operand.type.is_bit_field
    )


def _number_in(type_: Type) -> Type:
    return type_.element if type_.kind == "atomic" else type_


def is_quiet(operator: str, left: Operand, right: Operand) -> bool:
    """Says whether the plain comparison surely draws no warning."""
    return _is_quiet(operator, left, right) and _is_quiet(_mirrored(operator), right, left)


def _is_quiet(operator: str, own: Operand, other: Operand) -> bool:
    """Says whether `own` gives no cause for a warning about signs, limits or addresses."""
    mine, theirs = _number_in(own.type), _number_in(other.type)
    if own.expr.kind == "null" or other.expr.kind == "null":
        return mine.kind != "array"
    if "c_str" in (own.expr.op, other.expr.op) and "string" not in (own.expr.kind, other.expr.kind):
        return True
    if mine.kind == "array":  # `name == "x"` compares addresses, unless `name` is an object.
        return not (theirs.kind == "array" or (theirs.kind == "pointer" and own.expr.kind == "string"))
    if mine.is_known and not mine.is_integral:
        return mine.kind != "enum" or theirs.kind != "enum" or mine.name == theirs.name
    if "bool" in (mine.kind, theirs.kind) or (theirs.is_known and not theirs.is_integral):
        return True
    if own.value is not None and own.value >= 0:
        return True
    may_be_unsigned = mine.is_unsigned or not mine.is_known
    if other.value is not None and other.value >= 0:
        # A compiler keeps quiet about a template's parameter, for which the test may make sense.
        may_be_unsigned = may_be_unsigned and (mine.is_known or not mine.spelling)
        is_always_so = may_be_unsigned and other.value == 0 and operator in (">=", "<")
        return not is_always_so and (mine.is_unsigned or not theirs.is_unsigned)
    if mine.is_bit_field:
        return False
    if not (mine.is_known and theirs.is_known):
        same_member = own.expr.kind == other.expr.kind == "member" and own.expr.op == other.expr.op
        return mine.is_known == theirs.is_known and (
            same_member or (bool(mine.spelling) and mine.spelling == theirs.spelling)
        )
    return mine.is_unsigned or not arithmetic_result(mine, theirs.as_value()).is_unsigned
