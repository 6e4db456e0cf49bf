"""Tells what the other macros of a file, and of the headers that it reaches, may hide in an operand."""

import re
from collections.abc import Iterable, Iterator, Sequence

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import substituted
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments
from macromigrate.expr import Expr
from macromigrate.model import Leave
from macromigrate.text.brackets import without_parentheses

_DEEPEST_EXPANSION = 4
_MACRO_CALL = r"\b([A-Z_][A-Z\d_]+)\s*\("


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
        bare = WORD.findall(without_parentheses(mask(text)))
        return any(self._expands_to(pattern, name, depth) for name in names if name in bare)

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
        for call in re.finditer(_MACRO_CALL, code) if depth < _DEEPEST_EXPANSION else ():
            if call.start() < copied or call[1] in self._view.project.checks:
                continue
            try:
                spans, end = split_arguments(code, call.end() - 1, len(code))
            except Leave:
                continue
            if inner := list(self.expansions(call[1], [code[slice(*span)] for span in spans], depth + 1)):
                pieces += (code[copied : call.start()], " ; ".join(inner))
                copied = end
        return "".join([*pieces, code[copied:]])
