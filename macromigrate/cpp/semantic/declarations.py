"""Reads the declarations of a file. Only the scopes that are asked about are read."""

import re
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.semantic.hiding import declarators
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import NOT_A_TYPE, WORD, without_templates, word_before
from macromigrate.cpp.syntax.scopes import Scope, Scopes
from macromigrate.text.brackets import closing_parenthesis, opening_parenthesis
from macromigrate.text.search import find_pattern, holds, offsets

_ANGLES = r"<(?:[^<>;{}]++|<(?:[^<>;{}]++|<(?:[^<>;{}]++|<[^<>;{}]*+>)*+>)*+>)*+>"
_DECLARATION = re.compile(
    rf"\s*+(?:\[\[[^\]]*+\]\]\s*+|case\s[^;:]*+:\s*+)?{NOT_A_TYPE}"
    rf"((?:(?:decltype\([^;]*?\)|[\w:]++)(?: ?{_ANGLES}[\w:]*+)?[\s*&]*+){{1,12}}?)"
    r"(?:(\w++)\s*+(?=[;,({\[)]|=(?!=)|:(?!:)|\Z)|(?<=[\s&])\[([\w\s,]++)\](?=\s*[=:]))"
)
_PUNCTUATION = re.compile(r"[(),;{}]")
_INIT_CAPTURE = r"[\[,]\s*&?(\w+)\s*=(?!=)"
_NEXT_DECLARATOR = re.compile(
    r"(?:[^;,(){}<]++|<[^;(){}<>]*+>|<|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)|\{[^{};]*+\})*+"
    r",([\s*&]*+)(\w++)\s*+(?=([;,({\[=:]))"
)
_CLASS_HEAD = r"\s([^;{}()]*+)\{"
_DECLARED_NAME = r"\w*+\s*+(?:<[^;{}()]*>)?\s*+(\w++)\s*[;={A-Z]"
_INITIALIZERS = re.compile(r"\)[\w\s]*+:(?!:)")
_FUNCTION_BODY = re.compile(r"\)[\w\s]*+\{")
_MOST_OVERLOADS = 8
# Longer text is indexed once instead of searched for each name, which keeps the time linear.
_LONG_SCOPE, _LONG_FILE = 20_000, 50_000
_LONGEST_SEARCH = 200_000  # For a name's odd declarations, which no index holds.


# The type as written, the offset of what follows the name, and the first character of that.
Declaration = tuple[str, int, str]
Table = dict[str, list[Declaration]]


class Function(NamedTuple):
    parameters: str
    body: str


class _Body:
    """What the statements directly inside a scope declare, as far as they have been read."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.table: Table = {}
        self.read_to = scope.opening + bool(scope.parent)

    def read(self, scopes: Scopes, last: int) -> None:
        """Go on through the statement that holds the offset `last`."""
        code, scope, at = scopes.code, self.scope, self.read_to
        stop = code.find(";", last, scope.end)
        stop = stop if stop >= 0 else scope.end
        while at <= stop:
            inner = code.find("{", at, stop)
            for statement in code[at : inner if inner >= 0 else stop].split(";"):
                if match := _DECLARATION.match(statement):
                    after = at + match.end()
                    is_function = scope.holds_functions and code[after : after + 1] == "("
                    _add(self.table, match, code, after, not is_function)
                at += len(statement) + 1
            if inner >= 0:
                at = scopes.closing.get(inner, inner) + 1
        self.read_to = at


class Declarations:
    """The file is scanned only if a question gets past a look at its raw text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._bodies: dict[Scope, _Body] = {}
        self._heads: dict[Scope, Table] = {}
        # By name and start: how far it was sought, and the first find.
        self._declarators: dict[tuple[str, int], tuple[int, int | None]] = {}
        self._namespaces: dict[str, list[Scope]] = {}

    @cached_property
    def file(self) -> CppFile:
        return CppFile(self.text)

    def may_mention(self, word: str) -> bool:
        return len(self.text) > _LONG_FILE or holds(self.text, word)

    def in_body(self, scopes: Scopes, scope: Scope, name: str, before: int) -> list[Declaration]:
        """What the statements directly in a scope declare a name as. They are read up to its last mention."""
        last = (
            before if before - scope.opening > _LONG_SCOPE else scopes.code.rfind(name, scope.opening, before)
        )
        if last < 0:
            return []
        body = self._bodies.get(scope)
        if body is None:
            body = self._bodies[scope] = _Body(scope)
        if body.read_to <= last:
            body.read(scopes, last)
        return body.table.get(name, [])

    def in_head(self, code: str, scope: Scope) -> Table:
        """A function's parameters, a lambda's captures, or what a loop or condition declares."""
        table = self._heads.get(scope)
        if table is None:
            table = self._heads[scope] = _read_head(code, scope)
        return table

    def may_declare(self, code: str, name: str, start: int, end: int) -> bool:
        """Whether a stretch of the file may declare a name, in a way that is read or not."""
        if end - start > _LONGEST_SEARCH:
            return True
        sought_to, first = self._declarators.get((name, start), (start, None))
        if first is None and sought_to < end:
            first = next(declarators(code, name, sought_to, end), None)
            self._declarators[name, start] = (end, first)
        return first is not None and first < end

    def namespaces_declaring(self, name: str) -> list[Scope]:
        """The namespace bodies whose own statements may declare a name."""
        if name not in self._namespaces:
            found = declarators(self.file.code, name, 0, _LONGEST_SEARCH)
            scopes = dict.fromkeys(map(self.file.scopes.at, found))
            self._namespaces[name] = [scope for scope in scopes if scope.kind == "namespace"]
        return self._namespaces[name]

    @cached_property
    def _class_openings(self) -> dict[str, list[int]]:
        openings: dict[str, list[int]] = {}
        for keyword in ("class", "struct", "enum"):
            for match in find_pattern(self.file.code, keyword, _CLASS_HEAD):
                head = without_templates(match[1].replace("::", " ")).partition(":")[0]
                if names := [word for word in head.split() if word != "final"]:
                    found = openings.setdefault(names[-1], [])
                    if match.end() - 1 not in found[-1:]:
                        found.append(match.end() - 1)
        return openings

    def classes(self, name: str) -> list[Scope]:
        """The bodies of the classes and enums of this name."""
        if not self.may_mention(name):
            return []
        return [self.file.scopes.at(opening) for opening in self._class_openings.get(name, ())]

    def may_declare_method(self, name: str) -> bool:
        """Whether the name stands before a parenthesis other than in a call on an object."""
        if len(self.text) > _LONG_FILE:
            return True
        for at in offsets(self.text, name + "(", 0, len(self.text)):
            before = self.text[at - 1]
            if not (before in "._>" or before.isalnum()):
                return True
        return False

    @cached_property
    def _function_heads(self) -> dict[str, list[tuple[int, int]]]:
        """For each name before `(...) {`: the offsets of that parenthesis and that brace."""
        code, heads = self.file.code, dict[str, list[tuple[int, int]]]()
        for head in _FUNCTION_BODY.finditer(code):
            opening = opening_parenthesis(code, head.start(), head.start() - 1000)
            heads.setdefault(word_before(code, max(opening, 0)), []).append((opening, head.end() - 1))
        return heads

    def functions(self, name: str) -> list[Function]:
        if "::" in name or not self.may_mention(name + "("):
            return []
        code, closing = self.file.code, self.file.scopes.closing
        return [
            Function(code[opening + 1 : brace], code[brace + 1 : closing.get(brace, brace)])
            for opening, brace in self._function_heads.get(name, [])[:_MOST_OVERLOADS]
        ]

    @cached_property
    def aliases(self) -> dict[str, str]:
        code = self.file.code
        typedefs = {each[2]: each[1] for each in find_pattern(code, "typedef", r"\s([^;{}]*)\b(\w+)\s*;")}
        return typedefs | {each[1]: each[2] for each in find_pattern(code, "using", r"\s+(\w+)\s*=([^;]*)")}

    @cached_property
    def fixed_members(self) -> set[str]:
        """Names declared anywhere in the file with a type that cannot be copied."""
        return {
            declared[1]
            for word in ("atomic", "unique_ptr")
            if holds(self.text, word)
            for declared in find_pattern(self.file.code, word, _DECLARED_NAME)
        }

    @cached_property
    def printed_types(self) -> list[tuple[str, Scope]]:
        """For each `operator<<` on a stream: the type that it prints, and the scope that declares it."""
        if not (holds(self.text, "operator") and holds(self.text, "stream")):
            return []
        code, found = self.file.code, []
        for match in find_pattern(code, "operator", r"\s*<<\s*(\()[^,()]*stream[^,()]*,"):
            parameter = code[match.end() : closing_parenthesis(code, match.start(1))].strip()
            found.append((re.sub(r"(?<=[\s&*>])\w+$", "", parameter), self.file.scopes.at(match.start())))
        return found


def _read_head(code: str, scope: Scope) -> Table:
    start, end = scope.start, scope.opening
    if scope.kind == "function":
        initializers = _INITIALIZERS.search(code, start, end)
        return in_parentheses(code, start, initializers.start() + 1 if initializers else end, True)
    if scope.kind != "lambda":
        return in_parentheses(code, start, end, "catch" in scope.head)
    # What stands before the lambda are no parameters of it: `Run(n * size, [&] {`.
    introducer = _introducer(code, start, end)
    captures = re.compile(_INIT_CAPTURE).finditer(code, introducer, end)
    return {
        **in_parentheses(code, start, introducer, False),
        **{captured[1]: [("", captured.end(), "")] for captured in captures},
        **in_parentheses(code, introducer, end, True),
    }


def _introducer(code: str, start: int, end: int) -> int:
    """The offset of the bracket that opens the lambda whose head ends at `end`."""
    depth = 0
    for at in range(end - 1, start - 1, -1):
        depth += (code[at] in ")]") - (code[at] in "([")
        if not depth and code[at] == "[" and code[at + 1] != "[":
            return at
    return start


def in_parentheses(code: str, start: int, end: int, are_parameters: bool) -> Table:
    """What a head declares. Unless they are parameters, only with a value: `if (a * b)` declares nothing."""
    table: Table = {}
    at, parentheses, braces = start, 0, 0
    while mark := _PUNCTUATION.search(code, at, end):
        at = mark.end()
        parentheses += (mark[0] == "(") - (mark[0] == ")")
        braces += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] not in "(,;" or braces or (are_parameters and parentheses > 1):
            continue
        if match := _DECLARATION.match(code, at, end + 1):
            at = match.end()
            if are_parameters or match[3] or code[at : at + 1] in "=:{":
                _add(table, match, code, at, not are_parameters)
    return table


def _add(table: Table, match: re.Match[str], code: str, at: int, may_list_more: bool) -> None:
    written, name, bindings = match.groups()
    if bindings:
        for name in WORD.findall(bindings) if "auto" in written else ():
            table.setdefault(name, []).append((written, at, "]"))
        return
    follower = code[at : at + 1]
    table.setdefault(name, []).append((written, at, follower))
    if name.isupper() and len(words := written.rsplit(None, 1)) == 2:  # `int size GUARDED_BY(lock);`
        table.setdefault(words[1], []).append((words[0], at, ";"))
    while may_list_more and follower != ";" and (more := _NEXT_DECLARATOR.match(code, at)):
        at, follower = more.end(), more[3]
        table.setdefault(more[2], []).append((written.rstrip("*& \n") + more[1], at, follower))
