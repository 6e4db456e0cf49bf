"""What the other macros of a file, and of the headers that it reaches, may hide."""

import re
from collections.abc import Callable

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.text.brackets import closing_parenthesis, without_parentheses

_DEEPEST_EXPANSION = 4
# Finds `MAX_SIZE` but not `MaxSize`: a quick test for a word that may be a macro.
_ENDS_IN_CAPITALS = re.compile(r"(?x) [A-Z] [A-Z\d_]*+ (?! [a-z] )")


def _passes_arguments_on(define: Define) -> bool:
    """Whether it hands a parameter to another macro, as `#define RUN(f) AGAIN(f)` does."""
    body, parameters = define.body, set(define.parameters or ())
    calls = re.finditer(r"\b[A-Z_][A-Z\d_]+\s*\(", body)
    passed = (body[call.end() : closing_parenthesis(body, call.end() - 1)] for call in calls)
    return "__VA_ARGS__" not in body and any(parameters.intersection(WORD.findall(text)) for text in passed)


class Macros:
    def __init__(self, view: View) -> None:
        self._view = view
        self._file = file = view.table.file
        self._all_in_capitals = all(map(str.isupper, file.defines))
        self._answers: dict[tuple[str, str, int], bool] = {}

    def hides(self, pattern: str, text: str, depth: int = 0) -> bool:
        """Whether a macro in `text` expands to `pattern`, with no parentheses around either."""
        if self._all_in_capitals and text.isascii() and not _ENDS_IN_CAPITALS.search(text):
            return False
        names = [word for word in WORD.findall(text) if word.isupper() or word in self._file.defines]
        if not names or depth > _DEEPEST_EXPANSION:
            return False
        bare = WORD.findall(without_parentheses(mask(text)))
        return any(self._expands_to(pattern, name, depth) for name in names if name in bare)

    def passes_arguments_on(self, name: str) -> bool:
        return self._any_definition(name, _passes_arguments_on)

    def _expands_to(self, pattern: str, name: str, depth: int) -> bool:
        def matches(define: Define) -> bool:
            found = re.search(pattern, without_parentheses(define.body))
            return bool(found) or self.hides(pattern, define.body, depth + 1)

        if (pattern, name, depth) not in self._answers:
            self._answers[pattern, name, depth] = self._any_definition(name, matches)
        return self._answers[pattern, name, depth]

    def _any_definition(self, name: str, wanted: Callable[[Define], bool]) -> bool:
        return any(map(wanted, self._view.defines(name)))
