"""Python's own parser, which answers questions about meaning without the cost of importing libcst."""

import ast
import warnings
from functools import lru_cache

from macromigrate.python.syntax.lexing import F_PREFIX, hidden_spans


def syntax_tree(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # The parser would remark on "\d" and on `1if`.
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=512)
def statements_in(text: str) -> tuple[ast.stmt, ...]:
    """Empty if the text is invalid. F-strings that are too new for this interpreter read as `f"{___}"`."""
    tree = syntax_tree(text) or syntax_tree(_with_plain_fields(text))
    return tuple(tree.body) if tree else ()


def expression_in(text: str) -> ast.expr | None:
    """Columns on the first line count from a parenthesis that is put before the text."""
    match statements_in(f"({text}\n)"):
        case [ast.Expr(value)]:
            return value
    return None


def _with_plain_fields(text: str) -> str:
    """Every offset stays as it is."""
    for start, end in hidden_spans(text, strict=False):
        if text[start] in "\"'" and (prefix := F_PREFIX.search(text, max(0, start - 2), start)):
            room = end - prefix.start() - len('f"{}"')
            if room > 0:
                text = text[: prefix.start()] + 'f"{' + "_" * room + '}"' + text[end:]
    return text


def dotted_name(node: ast.AST | None) -> str:
    """`a.b.c` for such a chain of names, and else the empty string."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute) and (owner := dotted_name(node.value)):
        return f"{owner}.{node.attr}"
    return ""
