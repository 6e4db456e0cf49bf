"""What an operator makes of the types of its operands."""

import ast
from collections.abc import Sequence

from macromigrate.python.semantic.declared import last_name
from macromigrate.python.semantic.types import (
    BOOL,
    CONTAINERS,
    FLOAT,
    INT,
    INTEGERS,
    NUMBERS,
    STR,
    TEXTS,
    UNKNOWN,
    Tracing,
    Type,
    either,
    of_kind,
)

# A tensor that is compared with one of these gives a plain bool, or an error.
_NOT_NUMERIC = TEXTS | {"None", "enum", "dtype", "type", "set", "frozenset", "dict"}


def compared(operator: ast.cmpop, sides: Sequence[ast.expr], types: Sequence[Type]) -> Type:
    if any(each.is_only(_NOT_NUMERIC) for each in types):
        return BOOL
    tracing = max(each.tracing for each in types)
    if isinstance(operator, (ast.In, ast.NotIn)):
        return BOOL.traced_as(tracing) if tracing >= Tracing.TENSOR else BOOL
    is_equality = isinstance(operator, (ast.Eq, ast.NotEq))
    if tracing == Tracing.UNKNOWN and is_equality and any(map(_is_enum_like, sides, types)):
        return BOOL
    return of_kind("bool" if tracing <= Tracing.SIZE else "unknown", tracing)


def _is_enum_like(node: ast.expr, known: Type) -> bool:
    """`Color.RED`, where another project defines `Color`."""
    return (
        known.kinds == {"constant"}
        and isinstance(node, ast.Attribute)
        and last_name(node.value)[:1].isupper()
    )


def item_of(whole: Type) -> Type:
    return STR if whole.kinds == STR.kinds else whole.item or UNKNOWN.traced_as(whole.tracing)


def arithmetic(operator: ast.operator, left: Type, right: Type) -> Type:
    both = either([left, right])
    if both.is_only(NUMBERS):
        stays_whole = both.is_only(INTEGERS) and not isinstance(operator, (ast.Div, ast.Pow))
        return (INT if stays_whole else FLOAT).traced_as(both.tracing)
    if left.is_only(TEXTS) and isinstance(operator, (ast.Add, ast.Mod)):
        return left
    return both if len(both.kinds) == 1 and both.is_only(CONTAINERS) else of_kind("unknown", both.tracing)


def tested_class(operator: ast.boolop, term: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """The `a` and `B` of `isinstance(a, B) and ...` or of `not isinstance(a, B) or ...`."""
    if isinstance(operator, ast.Or):
        if not (isinstance(term, ast.UnaryOp) and isinstance(term.op, ast.Not)):
            return None
        term = term.operand
    match term:
        case ast.Call(ast.Name("isinstance"), [value, classes]):
            return value, classes
    return None
