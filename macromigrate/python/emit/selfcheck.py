"""Checks that a rewrite kept the syntax trees of the condition and the message."""

import ast

from macromigrate.model import Leave
from macromigrate.python.emit.negation import asks_for_some
from macromigrate.python.syntax.parsing import ParsedText

_PAIRS = (
    (ast.Is, ast.IsNot), (ast.In, ast.NotIn), (ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE),
    (ast.And, ast.Or),
)  # fmt: skip


def _are_opposite(first: ast.AST, second: ast.AST) -> bool:
    return (type(first), type(second)) in _PAIRS or (type(second), type(first)) in _PAIRS


def _same(first: object, second: object) -> bool:
    if type(first) is not type(second):
        return False
    if isinstance(first, ast.AST):
        for field in first._fields:
            one, other = getattr(first, field), getattr(second, field)
            if one is not other and not _same(one, other):
                return False
        return True
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    return first == second


def _negates(new: ast.expr, old: ast.expr) -> bool:
    for outer, inner in ((new, old), (old, new)):
        if isinstance(outer, ast.UnaryOp) and isinstance(outer.op, ast.Not) and _same(outer.operand, inner):
            return True
    match new, old:
        case ast.Compare(ops=[operator]), ast.Compare(left, [old_operator], right):
            is_opposite = _are_opposite(operator, old_operator) or (
                asks_for_some(old) and isinstance(operator, ast.Eq)
            )
            return is_opposite and _same(new, ast.Compare(left, [operator], right))
        case ast.BoolOp(logic, terms), ast.BoolOp(old_logic, old_terms) if len(terms) == len(old_terms):
            return _are_opposite(logic, old_logic) and all(map(_negates, terms, old_terms))
    return False


def _is_equivalent(old: ast.Assert, new: ast.stmt, adds_words: bool) -> bool:
    match new:
        case ast.Assert(test=test, msg=message):
            same_test = _same(test, old.test)
        case ast.If(test=test, body=[ast.Raise(exc=ast.Call(args=[message], keywords=[]))], orelse=[]):
            same_test = _negates(test, old.test)
        case ast.Raise(exc=ast.Call(args=[message], keywords=[])):
            same_test = isinstance(old.test, ast.Constant) and not old.test.value
        case _:
            return False
    if old.msg is None or message is None:
        return same_test and message is not None
    return same_test and (_begins_with(message, old.msg) if adds_words else _same(message, old.msg))


def _begins_with(new: ast.expr, old: ast.expr) -> bool:
    beginning = _letters_and_fields(old)
    return _same(_letters_and_fields(new)[: len(beginning)], beginning)


def _letters_and_fields(literal: ast.expr) -> list[object]:
    pieces: list[object] = []
    for part in literal.values if isinstance(literal, ast.JoinedStr) else [literal]:
        pieces += part.value if isinstance(part, ast.Constant) and isinstance(part.value, str) else [part]
    return pieces


def check_replacement(old: ast.Assert, replacement: str, adds_words: bool) -> None:
    """Leaves the assert unless its replacement, which starts at the margin, means the same."""
    try:
        statements = ParsedText(replacement).tree.body
    except Leave:
        statements = []
    if len(statements) != 1 or not _is_equivalent(old, statements[0], adds_words):
        raise Leave("self-check")
