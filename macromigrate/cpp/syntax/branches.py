"""Says which branches of which `#if`s hold an offset."""

from bisect import bisect_right
from typing import NamedTuple

from macromigrate.cpp.syntax.file import CppFile


class IfBranch(NamedTuple):
    """Marks one branch. `conditions` are the #if lines, without spaces, of it and of those around it."""

    start: int
    conditions: frozenset[str]
    own: str = ""


class Branches:
    """Knows the branch at each offset of one file. Two `#if`s with the same text are taken to agree."""

    def __init__(self, file: CppFile) -> None:
        self._file = file
        stack = [IfBranch(-1, frozenset())]
        self._changes, self._innermost = [-1], stack[:]
        for directive in file.directives:
            if directive.is_conditional:
                closed = stack.pop().own if directive.depth_change <= 0 and len(stack) > 1 else ""
                if directive.keyword != "endif":
                    own = closed + "".join(directive.masked.split())
                    stack.append(IfBranch(directive.start, stack[-1].conditions | {own}, own))
                self._changes.append(directive.start)
                self._innermost.append(stack[-1])

    def at(self, at: int) -> IfBranch:
        """Returns the branch at an offset. An `#if` is in the one it opens, and an `#endif` is not."""
        return self._innermost[bisect_right(self._changes, at) - 1]

    def include_guard(self) -> IfBranch | None:
        """Returns the branch of `#ifndef POOL_H`, if the file starts with that and with `#define POOL_H`."""
        file = self._file
        first, second, *_ = [*(each for each in file.directives if each.keyword != "pragma"), None, None]
        if first and second and first.start < file.first_code:
            guard, define = self.at(first.start), file.define_at(second.start)
            if define and define.name in guard.own and ("ifndef" in guard.own or "!" in guard.own):
                return guard
        return None
