"""Which branches of which `#if`s hold an offset."""

from bisect import bisect_right
from typing import NamedTuple

from macromigrate.cpp.syntax.file import CppFile


class Branch(NamedTuple):
    """`conditions` are the lines, without spaces, that lead into it and into the branches around it."""

    start: int
    conditions: frozenset[str]
    own: str = ""


class Branches:
    """Two `#if`s with the same text are taken to agree."""

    def __init__(self, file: CppFile) -> None:
        stack = [Branch(-1, frozenset())]
        self._changes, self._innermost = [-1], stack[:]
        for directive in file.directives:
            if directive.is_conditional:
                closed = stack.pop().own if directive.depth_change <= 0 and len(stack) > 1 else ""
                if directive.keyword != "endif":
                    own = closed + "".join(directive.masked.split())
                    stack.append(Branch(directive.start, stack[-1].conditions | {own}, own))
                self._changes.append(directive.start)
                self._innermost.append(stack[-1])

    def at(self, at: int) -> Branch:
        """An `#if` line is in the branch that it opens, and an `#endif` in the one around."""
        return self._innermost[bisect_right(self._changes, at) - 1]
