"""How two operands may be compared: handed to a macro that copies them, in place, or bound by reference."""

from macromigrate.cpp.semantic.copying import (
    copy_of,
    holds_temporary,
    is_moved,
    is_spoiled_by_copy,
    may_be_atomic,
)
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import BOOL, Type, arithmetic_result, integer_value
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.expr import COMPARISONS, Expr

FUNCTOR_HEADER = "<functional>"
_FUNCTORS = {
    "==": "equal_to",
    "!=": "not_equal_to",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}
_ELEMENT_ACCESS = ("*", "?", "at", "front", "back", "top", "get", "value", "operator[]")


class Operand:
    """One side of a comparison. `text` is its source, or the name that it has been bound to."""

    def __init__(self, expr: Expr, text: str, type_: Type) -> None:
        self.expr = expr
        self.text = text
        self.type = type_
        self.is_bound = False
        self.value = integer_value(expr.text) if expr.kind == "number" else None

    def bound_to(self, name: str) -> "Operand":
        bound = Operand(self.expr, name, self.type._replace(is_bit_field=False))
        bound.is_bound = True
        return bound


class Comparisons:
    def __init__(self, operands: Operands) -> None:
        self.operands = operands
        self.place = operands.place

    def operand(self, text: str) -> Operand:
        expr = parse(text)
        return Operand(expr, text, BOOL if self.is_boolean(expr) else self.operands.type_of(expr))

    def is_boolean(self, expr: Expr) -> bool:
        """By its type or, as in `a < b` and `!a`, by its operator."""
        is_logical = expr.kind in ("unary", "binary") and (
            expr.op in COMPARISONS or expr.op in ("and", "or", "not")
        )
        # `!SUM` is a number if that macro is `a + b`.
        if expr.kind in ("unary", "binary") and self.operands.hides_operator(
            expr.text, beyond_arithmetic=expr.op != "not"
        ):
            return False
        if is_logical:
            return not self._has_odd_operator(expr)
        return self.operands.type_of(expr).kind == "bool"

    def _has_odd_operator(self, expr: Expr) -> bool:
        """A class of the project's may give `==` any result, as one that builds expressions does."""
        if all(self.operands.type_of(side).kind != "class" for side in expr.args):
            return False
        name = "operator" + {"and": "&&", "or": "||", "not": "!"}.get(expr.op, expr.op)
        declared = self.operands.symbols_of(
            Expr("member", "", name, expr.args[:1])
        ) + self.place.view.symbols(name)
        classes = {
            symbol.declaration.name for side in expr.args for symbol in self.operands.type_of(side).symbols
        }
        for symbol in declared:
            function = symbol.declaration
            takes = {step.name for parameter in function.parameters for step in parameter.type.path}
            returns = function.type.path[-1].name if function.type.path else ""
            if returns not in ("bool", "auto") and (symbol.home.context == "class" or takes & classes):
                return True
        return False

    def are_cheap(self, left: Operand, right: Operand) -> bool:
        """Whether both are known to be cheap and safe to copy, and compare as their copies do."""
        families = {self._family(left), self._family(right)}
        if families == {"pointer", "null"}:
            return True
        return len(families) == 1 and not families & {"", "null"}

    def _family(self, operand: Operand) -> str:
        expr, type_ = operand.expr, operand.type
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

    def are_plain_values(self, left: Operand, right: Operand) -> bool:
        """Such as containers, or classes with no virtual method, no view and no comparison by address."""
        return all(
            self._family(side) not in ("", "null", "pointer") or self._is_plain_object(side)
            for side in (left, right)
        )

    def _is_plain_object(self, operand: Operand) -> bool:
        is_plain = operand.type.is_class and copy_of(operand.type, self.place) == "same"
        return is_plain and not is_spoiled_by_copy(operand.expr, operand.type, self.place)

    def is_number_and_unknown(self, left: Operand, right: Operand) -> bool:
        """What is compared with a number is taken for one, unless it may be a proxy into a temporary."""
        number, other = (left, right) if left.type.is_number else (right, left)
        expr = other.expr
        if not number.type.is_number or other.type.is_known or other.type.may_not_copy or expr.kind == "null":
            return False
        if is_moved(expr) or may_be_atomic(expr, self.place):
            return False
        is_element = expr.kind == "index" or (expr.kind != "binary" and expr.op in _ELEMENT_ACCESS)
        return not (is_element and holds_temporary(expr, self.place))

    def for_hint(self, operand: Operand, other: Operand) -> str:
        """The hint prints a byte as a character, and a zero one would end the message."""
        is_plain_char = other.expr.kind == "char" and other.text != "'\\0'" and operand.type.kind == "char"
        needs_cast = operand.type.kind == "byte" or (operand.type.kind == "char" and not is_plain_char)
        if needs_cast and (
            operand.expr.kind != "char" or operand.text == "'\\0'" or other.type.kind != "char"
        ):
            return f"static_cast<int>({operand.text})"
        return self.operands.protected(operand.text)

    def in_place(self, operator: str, left: Operand, right: Operand) -> str | None:
        """The comparison, spelled so as to give no new warning. None if the operands must be bound first.

        The old macro compared inside a system header, where `count < items.size()` draws no warning.
        """
        first, second = (self.operands.compared(side.text) for side in (left, right))
        if _is_quiet(operator, left, right) and _is_quiet(_mirrored(operator), right, left):
            return f"{first} {operator} {second}"
        if _is_size(right) and _is_signed(left):
            return f"static_cast<size_t>({left.text}) {operator} {second}"
        if _is_size(left) and _is_signed(right):
            return f"{first} {operator} static_cast<size_t>({right.text})"
        if any(map(self._may_refuse_reference, (left, right))):
            return None
        listed = ", ".join(
            self.operands.protected(self.operands.referable(side.text)) for side in (left, right)
        )
        return f"std::{_FUNCTORS[operator]}<>()({listed})"

    def _may_refuse_reference(self, operand: Operand) -> bool:
        """A bit-field, or a field of a packed struct, binds only to a const one."""
        if operand.is_bound or operand.type.is_bit_field:
            return operand.type.is_bit_field
        if symbols := self.operands.symbols_of(operand.expr):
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


def _is_quiet(operator: str, own: Operand, other: Operand) -> bool:
    """Whether `own` gives no cause for a warning about signs, limits or addresses, and no promotion."""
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
