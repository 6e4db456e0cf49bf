"""Scans one C++ file into its masked code, its directives, its macros and its scopes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.syntax.lexing import WORD, find_word, mask
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.model import Edit
from macromigrate.text.search import find_pattern
from macromigrate.text.source import splice

_AFTER_HASH = r"[ \t]*(?P<keyword>\w*)[^\n]*"
_DEFINE = re.compile(
    r"""\#\s*define\s+(?P<name>\w+)       # #define MAX
        (?:\((?P<parameters>[^()]*)\))?   # (a, b)
    """,
    re.X,
)
_PASTE = re.compile(r"\s*##\s*")
_STRINGIZED = re.compile(r"(?<!#)#(?!#)\s*\w+")
_HEADER = re.compile(r'"[^"]*"|<[^>]*>')
_CONDITIONALS = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"})
_DEPTH_CHANGES = {"if": 1, "ifdef": 1, "ifndef": 1, "endif": -1}


class Directive:
    """Holds one preprocessor line. `depth_change` is 1 for an #if, -1 for an #endif, and otherwise 0."""

    __slots__ = ("depth_change", "end", "keyword", "masked", "start")

    def __init__(self, start: int, masked: str, keyword: str) -> None:
        self.start = start
        self.end = start + len(masked)
        self.masked = masked
        self.keyword = keyword
        self.depth_change = _DEPTH_CHANGES.get(keyword, 0)

    @property
    def is_conditional(self) -> bool:
        return self.keyword in _CONDITIONALS


class Branch:
    """Marks one branch of an #if. It has an alternative if the #if has an #else or an #elif."""

    def __init__(self, start: int, end: int, has_alternative: bool) -> None:
        self.start = start
        self.end = end
        self.has_alternative = has_alternative


class Define(NamedTuple):
    """Holds one #define. `body` is masked, and `parameters` is None if the name has no parentheses."""

    name: str
    parameters: tuple[str, ...] | None
    body_start: int
    end: int
    body: str


def read_define(code: str, start: int, end: int) -> Define | None:
    head = _DEFINE.match(code, start, end)
    if not head:
        return None
    parameters = None
    if head["parameters"] is not None:
        parameters = tuple(name.strip(" \t.") or "__VA_ARGS__" for name in head["parameters"].split(","))
    return Define(head["name"], parameters, head.end(), end, code[head.end() : end])


def substituted(define: Define, arguments: Sequence[str]) -> str:
    """Returns a macro's body with these arguments in it. One that is only quoted becomes a masked literal."""
    given = dict(zip(define.parameters or (), arguments, strict=False))
    body = _STRINGIZED.sub('"_"', define.body)
    return _PASTE.sub("", WORD.sub(lambda word: given.get(word[0], word[0]), body))


class CppFile:
    """Holds a file as three strings of the same length, so that an offset is valid in all of them.

    `text` is the source. `masked` has the comments and the insides of literals blanked. `code` has the
    directives blanked too.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        masked = mask(text)
        self.directives: list[Directive] = []
        pieces, end = list[str](), 0
        for directive in find_pattern(masked, "#", _AFTER_HASH):
            copied, (start, end) = end, directive.span()
            self.directives.append(Directive(start, directive[0], directive["keyword"]))
            pieces += (masked[copied:start], " " * (end - start))
        self.code = "".join([*pieces, masked[end:]])
        self._directive_starts = [directive.start for directive in self.directives]
        self._define_scopes: dict[int, Scopes] = {}

    @cached_property
    def masked(self) -> str:
        """This is made on demand, since most headers never need a third copy of their text."""
        return splice(self.code, (Edit(each.start, each.end, each.masked) for each in self.directives))

    @cached_property
    def scopes(self) -> Scopes:
        conditionals = [(each.start, each.keyword) for each in self.directives if each.is_conditional]
        return Scopes(self.code, 0, len(self.code), conditionals)

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def uses_of_macro(self, name: str) -> Iterator[int]:
        """Yields where the macro may be expanded, and not where a directive defines or tests it."""
        for at in find_word(self.masked, name):
            if self.code[at] != " " or ((outer := self.define_at(at)) and at >= outer.body_start):
                yield at

    def scopes_of(self, define: Define) -> Scopes:
        if define.end not in self._define_scopes:
            self._define_scopes[define.end] = Scopes(self.masked, define.body_start, define.end)
        return self._define_scopes[define.end]

    @cached_property
    def _defines_by_start(self) -> dict[int, Define]:
        return {
            each.start: define
            for each in self.directives
            if each.keyword == "define" and (define := read_define(self.masked, each.start, each.end))
        }

    @cached_property
    def defines(self) -> dict[str, Define]:
        """This maps each macro's name to its last definition."""
        return {define.name: define for define in self._defines_by_start.values()}

    @cached_property
    def all_defines(self) -> dict[str, list[Define]]:
        """This maps each macro's name to all its definitions, in every branch of an #if."""
        found: dict[str, list[Define]] = {}
        for define in self._defines_by_start.values():
            found.setdefault(define.name, []).append(define)
        return found

    @cached_property
    def _branches(self) -> list[Branch | None]:
        """This lists the innermost branch that is open after each directive."""
        open_branches: list[Branch] = []
        after: list[Branch | None] = []
        for directive in self.directives:
            if directive.is_conditional:
                is_alternative = directive.depth_change == 0
                if directive.depth_change <= 0 and open_branches:
                    ended = open_branches.pop()
                    ended.end = directive.start
                    ended.has_alternative |= is_alternative
                if directive.depth_change >= 0:
                    open_branches.append(Branch(directive.start, len(self.text), is_alternative))
            after.append(open_branches[-1] if open_branches else None)
        return after

    def branch_at(self, at: int) -> Branch | None:
        index = bisect_right(self._directive_starts, at)
        return self._branches[index - 1] if index else None

    @cached_property
    def includes(self) -> list[tuple[Directive, str]]:
        """This lists each #include with its header as written, in quotes or angle brackets."""
        return [
            (each, header[0])
            for each in self.directives
            if each.keyword in ("include", "import")
            and (header := _HEADER.search(self.text, each.start, each.end))
        ]

    @cached_property
    def first_code(self) -> int:
        """This is the offset of the first thing that is neither a comment nor a directive."""
        return len(self.code) - len(self.code.lstrip())

    def directive_before(self, at: int) -> Directive | None:
        """Returns the last directive that starts at or before `at`."""
        index = bisect_right(self._directive_starts, at)
        return self.directives[index - 1] if index else None

    def define_at(self, at: int) -> Define | None:
        directive = self.directive_before(at)
        return self._defines_by_start.get(directive.start) if directive and at < directive.end else None

    def directives_between(self, start: int, end: int) -> list[Directive]:
        starts = self._directive_starts
        return self.directives[bisect_left(starts, start) : bisect_left(starts, end)]

    def has_alternatives(self, start: int, end: int) -> bool:
        """Says whether a stretch has a directive, such as #if or #include, that changes what is compiled."""
        inside = self.directives_between(start, end)
        return bool(inside) and any(each.keyword not in ("define", "undef", "pragma") for each in inside)

    def has_directive(self, start: int, end: int) -> bool:
        return bisect_left(self._directive_starts, start) < bisect_left(self._directive_starts, end)
