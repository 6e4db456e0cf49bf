"""The `try` blocks of a file, with those that macros open, close or put around their arguments."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from macromigrate.cpp.guards.handlers import Handler, handlers_after
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import (
    find_word,
)
from macromigrate.cpp.syntax.file import CppFile, Define
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.model import Edit
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.source import Span, splice

_KEYWORD = r"\b(?:try|catch)\b"
_CAPITALS = r"[A-Z_][A-Z\d_]++\b"
# From `try` to its brace, past a constructor's initializers: `try : a_(1), b_{2} {`.
_TO_BRACE = r"(?x) \s* (?: : (?: [^{};] | (?<=\w) \{ [^{};]* \} )*+ )? \{"
_LONGEST_EXPANSION = 20_000
_DEEPEST_EXPANSION = 16


class Try(NamedTuple):
    body: Span
    handlers: list[Handler]


def written_tries(scopes: Scopes) -> Iterator[Try]:
    """Those whose keyword stands in the code itself."""
    for keyword in find_word(scopes.code, "try", scopes.root.start, scopes.root.end):
        if head := re.compile(_TO_BRACE).match(scopes.code, keyword + len("try"), scopes.root.end):
            end = scopes.closing.get(head.end() - 1, scopes.root.end)
            yield Try((keyword, end), handlers_after(scopes, end))


def all_tries(around: Surroundings) -> Iterator[Try]:
    file, macros = around.file, _TryMacros(around)
    yield from _expanded_tries(file.scopes, macros, file)
    for define in around.own.defines:
        if macros.has_try(define.body):
            yield from _expanded_tries(file.scopes_of(define), macros)


def _expanded_tries(scopes: Scopes, macros: "_TryMacros", file: CppFile | None = None) -> Iterator[Try]:
    """Writes out the macros that matter, reads the result, and gives its offsets as they were before."""
    start, end = scopes.root.start, scopes.root.end
    insertions = macros.insertions(scopes.code, start, end)
    if not insertions:
        yield from written_tries(scopes)
        return
    offsets = [edit.start for edit in insertions]
    grown = [0, *accumulate(edit.start - edit.end + len(edit.text) for edit in insertions)]
    moved = [at + growth - start for at, growth in zip(offsets, grown, strict=False)]
    code = splice(scopes.code, insertions, start, end)
    conditionals = [
        (each.start + grown[bisect_left(offsets, each.start)], each.keyword)
        for each in (file.directives if file else ())
        if each.is_conditional
    ]

    def original(at: int) -> int:
        passed = bisect_right(moved, at)
        return max(at + start - grown[passed], offsets[passed - 1] if passed else start)

    for (first, last), handlers in written_tries(Scopes(code, 0, len(code), conditionals)):
        yield Try((original(first), original(last)), handlers)


def _macros_with_keyword(file: ProjectFile) -> list[str]:
    return [
        name
        for name, text in file.definitions
        if ("try" in text or "catch" in text) and re.search(_KEYWORD, mask(text))
    ]


class _TryMacros:
    """The macros that hold `try` or `catch`, themselves or through other macros."""

    def __init__(self, around: Surroundings) -> None:
        self._around = around
        self._direct = {name for names in around.ask(_macros_with_keyword) for name in names}
        self._expansions: dict[str, tuple[str, str]] = {}
        self._chosen: dict[str, Define | None] = {}

    def has_try(self, code: str, depth: int = 0) -> bool:
        return bool(self._direct) and (
            bool(re.search(_KEYWORD, code)) or any(self._named(word, depth) for word in WORD.findall(code))
        )

    def _named(self, name: str, depth: int) -> Define | None:
        """Where an #if gives a choice, a definition with a `try` is the one to reckon with."""
        if name not in self._chosen and depth < _DEEPEST_EXPANSION:
            self._chosen[name] = None  # A macro does not expand inside itself.
            candidates = self._around.definitions(name)
            self._chosen[name] = next(
                (each for each in candidates if self.has_try(each.body, depth + 1)), None
            )
        return self._chosen.get(name)

    def insertions(self, code: str, start: int, end: int, depth: int = 0) -> list[Edit]:
        """Edits that expand those macros, and leave the arguments of each where they are."""
        if not self._direct or depth > _DEEPEST_EXPANSION:
            return []
        names = {*re.findall(_CAPITALS, code[start:end]), *self._direct, *self._around.file.defines}
        edits = []
        for define in filter(
            None, (self._named(name, 0) for name in sorted(names) if not depth or name in code)
        ):
            uses = list(find_word(code, define.name, start, end))
            if uses and define.name not in self._expansions:
                self._expansions[define.name] = ("", "")  # A macro does not expand inside itself.
                self._expansions[define.name] = self._halves(define, depth)
            before, after = self._expansions.get(define.name, ("", ""))
            for at in uses:
                name_end = at + len(define.name)
                if define.parameters is None:
                    edits.append(Edit(at, name_end, f" {before}{after} "))
                elif code[name_end : name_end + 80].lstrip().startswith("("):
                    closing = min(closing_parenthesis(code, name_end), end - 1)
                    edits += (
                        Edit(at, code.index("(", at) + 1, f" {before} "),
                        Edit(closing, closing + 1, f" {after} "),
                    )
        return sorted(set(edits))

    def _halves(self, define: Define, depth: int) -> tuple[str, str]:
        """The expansion, cut at the first parameter that stands inside a `try`."""
        body = define.body
        body = splice(body, self.insertions(body, 0, len(body), depth + 1))[:_LONGEST_EXPANSION]
        for (start, end), _ in written_tries(Scopes(body, 0, len(body))):
            for word in WORD.finditer(body, start, end):
                if word[0] in (define.parameters or ()):
                    return body[: word.start()], body[word.end() :]
        return "", body
