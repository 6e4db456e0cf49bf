"""This module proves that a condition always holds, as `x == x` and `ready || "text"` do."""

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.rereading import may_read_again
from macromigrate.cpp.semantic.types import Type, integer_value
from macromigrate.expr import Expr

_EQUAL_TO_THEMSELVES = ("enum", "pointer", "string", "view", "iterator", "smart", "owner")


def why_always_true(condition: Expr, context: CheckContext) -> str:
    """Returns a few words on why the condition holds for every input, or nothing if that is not proved."""
    if condition.kind == "string":
        return "a string literal is always true"
    if condition.kind != "binary":
        return ""
    left, right = condition.args
    if condition.op == "or":
        found = why_always_true(left, context) or why_always_true(right, context)
        return found or _why_one_differs(left, right, context)
    return why_comparison_holds(condition.op, left, right, context)


def why_comparison_holds(operator: str, left: Expr, right: Expr, context: CheckContext) -> str:
    """Returns a few words on why `left operator right` always holds, or nothing if that is not proved."""
    if operator == "!=" and {left.kind, right.kind} == {"string", "null"}:
        return "a string literal is never null"
    for condition, value in ((left, right), (right, left)):
        if (operator, value.text) in (("==", "true"), ("!=", "false")):
            is_cast = (condition.kind, condition.op) == ("cast", "bool")
            return why_always_true(condition.args[0] if is_cast else condition, context)
    if operator in ("==", "<=", ">=") and _is_same_value(left, right, context):
        return f"it compares {left.text} with itself"
    return ""


def _why_one_differs(left: Expr, right: Expr, context: CheckContext) -> str:
    """Returns why one of two `!=` always holds, if that is proved.

    `rank != 1 || rank != 2` was meant with `&&`.
    """
    if not (left.kind == right.kind == "binary" and left.op == right.op == "!="):
        return ""
    numbers = {integer_value(side.args[1].text) for side in (left, right)}
    if None in numbers or len(numbers) < 2 or any(number and number < 0 for number in numbers):
        return ""
    value = left.args[0]
    is_proved = _is_same_value(value, right.args[0], context) and context.type_of(value).is_integral
    return f"{value.text} always differs from one of the two numbers" if is_proved else ""


def _is_same_value(left: Expr, right: Expr, context: CheckContext) -> bool:
    if left.text.split() != right.text.split() or left.is_literal or context.has_parameter(left.text):
        return False
    type_ = context.type_of(left)
    return _equals_itself(type_) and not type_.is_volatile and may_read_again(left, context.place)


def _equals_itself(type_: Type) -> bool:
    """Says whether every value of the type equals itself.

    A NaN does not, and `x == x` is the usual test for one. A class may hold a NaN.
    """
    if type_.kind in ("container", "optional"):
        return _equals_itself(type_.element) and len(type_.arguments) == 1
    return type_.is_integral or type_.kind in _EQUAL_TO_THEMSELVES
