"""What the rest of a condition may do to a value, between its test and the message that would show it."""

import ast
from typing import TypeGuard

from macromigrate.python.semantic.declared import last_name
from macromigrate.python.syntax.conditions import Condition

_READERS = frozenset(
    "len type callable all any abs min max sum int float bool str isinstance issubclass hasattr "
    "keys values items count index startswith endswith dim size numel".split()
)
_QUESTIONS = ("is_", "has_")


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def may_change_later(condition: Condition, value: ast.expr, written: str) -> bool:
    """As in `stack[-1] == 1 and stack.pop() == 2`. `written` is the value's text in the condition."""
    after = condition.text.find(written) + len(written)
    if "(" not in condition.text[after:]:
        return False
    changes = (node for node in ast.walk(condition.node) if _may_change(node, value))
    return any(condition.span(node)[1] > after for node in changes)


def _may_change(node: ast.AST, value: ast.expr) -> TypeGuard[ast.expr]:
    if isinstance(node, ast.NamedExpr):
        return node.target.id in _names_in(value)
    if not isinstance(node, ast.Call) or isinstance(value, ast.Name):  # A call cannot rebind a local.
        return False
    name = last_name(node.func)
    return not (
        name in _READERS or name.startswith(_QUESTIONS) or _names_in(value).isdisjoint(_names_in(node))
    )
