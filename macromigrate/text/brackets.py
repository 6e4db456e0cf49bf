"""Matches brackets in code whose comments and literals are masked."""

import re

from macromigrate.model import MAX_NESTING

_PARENTHESIS = re.compile(r"[()]")
_INNERMOST = re.compile(r"\([^()]*\)")
_LOOK_BACK = 20_000


def balance(code: str, start: int = 0, end: int | None = None) -> int:
    """Returns the number of opening brackets of any kind, minus the number of closing ones."""
    piece = code[start:end]
    return sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))


def closing_parenthesis(code: str, opening: int) -> int:
    """Returns the offset of the `)` that matches the `(` at `opening`, or the code's length if none does."""
    depth = 0
    for token in _PARENTHESIS.finditer(code, opening):
        depth += 1 if token[0] == "(" else -1
        if not depth:
            return token.start()
    return len(code)


def opening_parenthesis(code: str, at: int, floor: int = 0) -> int:
    """Returns the offset of the innermost parenthesis that is still open at `at`, or -1."""
    floor, depth = max(floor, at - _LOOK_BACK, 0), 1
    while depth:
        opening = code.rfind("(", floor, at)
        if opening < 0:
            return -1
        depth += code.count(")", opening, at) - 1
        at = opening
    return at


def without_parentheses(code: str) -> str:
    """Replaces each pair of parentheses and its contents with `@`, so `f(a, g(b)) + 1` gives `f@ + 1`."""
    for _ in range(MAX_NESTING):
        if "(" not in code:
            break
        code, count = _INNERMOST.subn("@", code)
        if not count:
            break
    return code
