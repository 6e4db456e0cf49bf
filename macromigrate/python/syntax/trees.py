"""Python's own parser, for what it can read."""

import ast
import warnings


def syntax_tree(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # The compiler would remark on the user's escapes.
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
