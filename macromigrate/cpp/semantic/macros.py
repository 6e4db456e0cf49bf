"""Tells what the other macros of a file, and of the headers that it reaches, may hide in an operand."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import substituted
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments
from macromigrate.expr import Expr
from macromigrate.model import Leave
from macromigrate.text.brackets import without_parentheses

_DEEPEST_EXPANSION = 4
_MACRO_CALL = r"\b([A-Z_][A-Z\d_]+)\s*\("
_ANY_CALL = r"\b(\w+)\s*\("


class _MacroCall(NamedTuple):
    name: str
    arguments: list[str]
    start: int
    end: int


def _calls_in(code: str, pattern: str) -> Iterator[_MacroCall]:
    for call in re.finditer(pattern, code):
        with suppress(Leave):
            spans, end = split_arguments(code, call.end() - 1, len(code))
            yield _MacroCall(call[1], [code[slice(*span)] for span in spans], call.start(), end)


class Macros:
    def __init__(self, view: View) -> None:
        self._view = view
        self._hidden: dict[tuple[str, str, int], bool] = {}

    def words_used_by(self, expressions: Iterable[Expr]) -> set[str]:
        """Returns the words in the expressions, and in all that their macros may expand to."""
        words = {word for expr in expressions for word in WORD.findall(expr.text)}
        pending = list(words)
        for word in pending:
            for define in self._view.defines(word):
                fresh = set(WORD.findall(define.body)).difference(words, define.parameters or ())
                words |= fresh
                pending += fresh
        return words

    def hides(self, pattern: str, text: str, depth: int = 0) -> bool:
        """Says whether a macro in `text` expands to `pattern`, with no parentheses around either."""
        names = [word for word in WORD.findall(text) if self._view.defines(word)]
        if not names or depth > _DEEPEST_EXPANSION:
            return False
        code = mask(text)
        bare = set(WORD.findall(without_parentheses(code))).intersection(names)
        if any(self._expands_to(pattern, name, depth) for name in bare):
            return True
        # With `#define SAME(x) x`, the call `SAME(a | b)` brings an operator of its argument's.
        calls = (call for call in _calls_in(code, _ANY_CALL) if call.name in bare)
        return any(
            re.search(pattern, without_parentheses(expanded)) or self.hides(pattern, expanded, depth + 1)
            for call in calls
            for expanded in self.expansions(call.name, call.arguments)
        )

    def _expands_to(self, pattern: str, name: str, depth: int) -> bool:
        if (pattern, name, depth) not in self._hidden:
            self._hidden[pattern, name, depth] = any(
                re.search(pattern, without_parentheses(define.body))
                or self.hides(pattern, define.body, depth + 1)
                for define in self._view.defines(name)
            )
        return self._hidden[pattern, name, depth]

    def expansions(self, name: str, arguments: Sequence[str], depth: int = 0) -> Iterator[str]:
        """Yields what each definition of a macro makes of these arguments, less what it only quotes.

        The helper macros that a definition calls are expanded too, but other checks are not.
        """
        for define in self._view.defines(name):
            if define.parameters and len(define.parameters) == len(arguments):
                yield self._expanded(substituted(define, arguments), depth)

    def _expanded(self, code: str, depth: int) -> str:
        pieces, copied = list[str](), 0
        for call in _calls_in(code, _MACRO_CALL) if depth < _DEEPEST_EXPANSION else ():
            if call.start < copied or call.name in self._view.project.checks:
                continue
            if inner := list(self.expansions(call.name, call.arguments, depth + 1)):
                pieces += (code[copied : call.start], " ; ".join(inner))
                copied = call.end
        return "".join([*pieces, code[copied:]])
