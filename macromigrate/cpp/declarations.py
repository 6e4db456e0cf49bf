"""Finds what a name was declared as, by C++'s own order of scopes. Only the scopes asked about are read."""

import re
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.file import CppFile
from macromigrate.cpp.lex import WORD, closing_parenthesis
from macromigrate.cpp.scopes import Scope, Scopes

_ANGLES = r"<(?:[^<>;{}]++|<(?:[^<>;{}]++|<(?:[^<>;{}]++|<[^<>;{}]*+>)*+>)*+>)*+>"
_NOT_A_TYPE = r"(?!(?:return|else|delete|throw|goto|case|new|do|namespace|not|co_return)\b)"
_TYPE_AND_NAME = (
    rf"\s*+(?:\[\[[^\]]*+\]\]\s*+|case\s[^;:]*+:\s*+)?{_NOT_A_TYPE}"
    rf"((?:(?:decltype\([^;]*?\)|[\w:]++)(?: ?{_ANGLES}[\w:]*+)?[\s*&]*+){{1,12}}?)"
    r"(?:(\w++)\s*+(?=([;,({\[)]|=(?!=)|:(?!:)))|(?<=[\s&])\[([\w\s,]++)\](?=\s*[=:]))"
)
# One pattern for statements and parameters: compiling it is a noticeable part of start-up.
_DECLARATION = re.compile(r"[;{}(,]" + _TYPE_AND_NAME)
_NEXT_DECLARATOR = re.compile(
    r"(?:[^;,(){}<]++|<[^;(){}<>]*+>|<|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)|\{[^{};]*+\})*+"
    r",([\s*&]*+)(\w++)\s*+(?=([;,({\[=:]))"
)
_CLASSES = [re.compile(keyword + r"\s([^;{}()]*+)\{") for keyword in ("class", "struct", "enum")]
_INITIALIZERS = re.compile(r"\)[\w\s]*+:(?!:)")
_LONG_SCOPE = 20_000


class Declaration(NamedTuple):
    """`after` is the offset of what follows the name, whose first character is `follower`."""

    written: str
    after: int
    follower: str


Table = dict[str, list[Declaration]]


class Declarations:
    def __init__(self, file: CppFile) -> None:
        self.file = file
        self._bodies: dict[Scope, Table] = {}
        self._heads: dict[Scope, Table] = {}

    def may_declare(self, scopes: Scopes, scope: Scope, name: str, at: int) -> bool:
        """A quick test that spares reading most scopes. A long one is read once instead of searched often."""
        return at - scope.opening > _LONG_SCOPE or scopes.code.find(name, scope.opening, at) >= 0

    def in_body(self, scopes: Scopes, scope: Scope) -> Table:
        """What the statements directly inside a scope declare."""
        table = self._bodies.get(scope)
        if table is None:
            table = self._bodies[scope] = {}
            code, holds_functions = scopes.code, scope.holds_functions
            for start, end in scopes.own_stretches(scope):
                at, depth, text = (
                    0,
                    0,
                    ";" + code[start + (scope.parent is not None or start > scope.start) : end],
                )
                base = end - len(text)
                for statement in text[1:].split(";"):
                    # Semicolons inside parentheses are a loop's, and its variables are not the scope's.
                    if depth <= 0 and (match := _DECLARATION.match(text, at)):
                        _add(table, match, code, base, not (holds_functions and match[3] == "("))
                    depth = max(depth, 0) + statement.count("(") - statement.count(")")
                    at += len(statement) + 1
        return table

    def in_head(self, code: str, scope: Scope) -> Table:
        """A function's parameters, a lambda's captures, or what a loop or condition declares."""
        table = self._heads.get(scope)
        if table is None:
            table = self._heads[scope] = self.in_parentheses(code, scope.start, scope.opening, scope.kind)
        return table

    @staticmethod
    def in_parentheses(code: str, start: int, end: int, kind: str) -> Table:
        table: Table = {}
        if kind == "function" and (initializers := _INITIALIZERS.search(code, start, end)):
            end = initializers.start() + 1
        elif kind == "lambda":
            for captured in re.compile(r"[\[,]\s*&?(\w+)\s*=(?!=)").finditer(code, start, end):
                table[captured[1]] = [Declaration("", captured.end(), "")]
        # `if (a * b)` declares nothing.
        takes_parameters = kind in ("function", "lambda") or "catch" in code[start:end]
        for match in _DECLARATION.finditer(code, start, end):
            if takes_parameters or match[3] in ("=", ":", "{", None):
                _add(table, match, code, 0, not takes_parameters)
        return table

    @cached_property
    def _class_openings(self) -> dict[str, list[int]]:
        openings: dict[str, list[int]] = {}
        for pattern in _CLASSES:
            for match in pattern.finditer(self.file.code):
                head = re.split(r"(?<!:):(?!:)|<", re.split(r"\b(?:class|struct)\s", match[1])[-1])[0]
                if names := [word for word in WORD.findall(head) if word != "final"]:
                    found = openings.setdefault(names[-1], [])
                    found += [match.end() - 1] * (match.end() - 1 not in found[-1:])
        return openings

    def classes(self, name: str) -> list[Scope]:
        """The bodies of the classes and enums of this name."""
        return [self.file.scopes.at(opening) for opening in self._class_openings.get(name, ())]

    @cached_property
    def aliases(self) -> set[str]:
        code = self.file.code
        return {*re.findall(r"using\s+(\w+)\s*=", code), *re.findall(r"typedef\s[^;{}]*\b(\w+)\s*;", code)}

    @cached_property
    def fixed_members(self) -> set[str]:
        """Names declared anywhere in the file with a type that cannot be copied."""
        names: set[str] = set()
        for word in ("atomic", "unique_ptr"):
            if word in self.file.code:
                names.update(
                    re.findall(rf"{word}\w*+\s*+(?:<[^;{{}}()]*>)?\s*+(\w++)\s*[;={{A-Z]", self.file.code)
                )
        return names

    @cached_property
    def printed_types(self) -> list[tuple[str, Scope]]:
        """For each `operator<<` on a stream: the type that it prints, and the scope that declares it."""
        code, found = self.file.code, []
        for match in re.finditer(r"operator\s*<<\s*(\()[^,()]*stream[^,()]*,", code):
            parameter = code[match.end() : closing_parenthesis(code, match.start(1))].strip()
            found.append((re.sub(r"(?<=[\s&*>])\w+$", "", parameter), self.file.scopes.at(match.start())))
        return found


def _add(table: Table, match: re.Match[str], code: str, base: int, may_list_more: bool) -> None:
    written, name, follower, bindings = match.groups()
    at = base + match.end()
    if bindings:
        for name in WORD.findall(bindings) if "auto" in written else ():
            table.setdefault(name, []).append(Declaration(written, at, "]"))
        return
    table.setdefault(name, []).append(Declaration(written, at, follower))
    if name.isupper() and len(words := written.rsplit(None, 1)) == 2:  # `int size GUARDED_BY(lock);`
        table.setdefault(words[1], []).append(Declaration(words[0], at, ";"))
    while may_list_more and follower != ";" and (more := _NEXT_DECLARATOR.match(code, at)):
        at, follower = more.end(), more[3]
        table.setdefault(more[2], []).append(Declaration(written.rstrip("*& \n") + more[1], at, follower))
