"""Writes out the macros that open or close a `try`, as `API_BEGIN()` does, or put one around an argument."""

import re

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.functions import Extent, Function
from macromigrate.cpp.syntax.lexing import WORD, find_word, mask
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.model import Edit
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.search import holds
from macromigrate.text.source import outermost, splice

_KEYWORD = re.compile(r"\b(?:try|catch)\b")
_CAPITALS = re.compile(r"[A-Z_][A-Z\d_]++\b")
_LONGEST_EXPANSION = 20_000
_DEEPEST_EXPANSION = 16


def _macros_with_keyword(file: ProjectFile) -> list[str]:
    likely = ((name, text) for name, text in file.definitions if "try" in text or "catch" in text)
    return [name for name, text in likely if _KEYWORD.search(mask(text))]


class TryMacros:
    """Finds and expands the macros that hold `try` or `catch`, themselves or through other macros.

    `direct` names those that hold the keyword themselves.
    """

    def __init__(self, view: View) -> None:
        self._view = view
        self.direct = {name for names in view.survey(_macros_with_keyword).values() for name in names}
        self._halves: dict[str, tuple[str, str]] = {}
        self._chosen: dict[str, Define | None] = {}
        self._expanded: dict[Function, Function] = {}

    def expanded(self, function: Function) -> Function:
        """Returns the function itself, or a second reading of it in which such macros are written out."""
        if function not in self._expanded:
            start, end, scopes = function.start, function.end, function.scopes
            edits = self._edits(scopes.code, start, end, 0)
            extent = Extent(start, end, function.braces)
            self._expanded[function] = Function(function.file, scopes, extent, edits) if edits else function
        return self._expanded[function]

    def used_in(self, code: str) -> list[Define]:
        """Returns the definitions of the macros with a `try` or a `catch` that the code uses."""
        if not self.direct:
            return []
        others = (name for name in (*self.direct, *self._view.table.file.defines) if holds(code, name))
        return [
            define for name in sorted({*_CAPITALS.findall(code), *others}) if (define := self._named(name, 0))
        ]

    def _named(self, name: str, depth: int) -> Define | None:
        """Returns a macro's definition if it has a `try` or a `catch`, in any branch of an #if."""
        if name not in self._chosen and depth < _DEEPEST_EXPANSION:
            self._chosen[name] = None  # A macro does not expand inside itself.
            candidates = self._view.defines(name)
            self._chosen[name] = next((each for each in candidates if self._has_try(each, depth + 1)), None)
        return self._chosen.get(name)

    def _has_try(self, define: Define, depth: int) -> bool:
        words = WORD.findall(define.body)
        return "try" in words or "catch" in words or any(self._named(word, depth) for word in words)

    def _edits(self, code: str, start: int, end: int, depth: int) -> list[Edit]:
        """Returns the edits that expand those macros, and leave the arguments of each where they are."""
        edits = set()
        for define in self.used_in(code[start:end]) if depth <= _DEEPEST_EXPANSION else ():
            if define.name not in self._halves:
                self._halves[define.name] = ("", "")  # A macro does not expand inside itself.
                self._halves[define.name] = self._cut_in_two(define, depth)
            before, after = self._halves[define.name]
            for at in find_word(code, define.name, start, end):
                name_end = at + len(define.name)
                if define.parameters is None:
                    edits.add(Edit(at, name_end, f" {before}{after} "))
                elif code[name_end : name_end + 80].lstrip().startswith("("):
                    closing = min(closing_parenthesis(code, name_end), end - 1)
                    if before:
                        edits.add(Edit(at, code.index("(", at) + 1, f" {before} "))
                        edits.add(Edit(closing, closing + 1, f" {after} "))
                    else:  # Its arguments are in no `try`.
                        edits.add(Edit(at, closing + 1, f" {after} "))
        return outermost(edits)

    def _cut_in_two(self, define: Define, depth: int) -> tuple[str, str]:
        """Returns a macro's expansion as the text before and the text after one of its parameters.

        `#define SAFE(x) try { x; } catch (...) {}` gives `try { ` and `; } catch (...) {}`. The cut is at the
        first parameter inside a `try`, or else at one that a `catch` takes. With neither, the first part is
        empty.
        """
        body = splice(define.body, self._edits(define.body, 0, len(define.body), depth + 1))[
            :_LONGEST_EXPANSION
        ]
        scopes = Scopes(body, 0, len(body))
        tried = [(at, scopes.closing.get(body.find("{", at), len(body))) for at in find_word(body, "try")]
        caught = [(at, closing_parenthesis(body, at)) for at in find_word(body, "catch")]
        for start, end in tried + caught:
            for word in WORD.finditer(body, start, end):
                if word[0] in (define.parameters or ()):
                    return body[: word.start()], body[word.end() :]
        return "", body
