"""Which code of a file can run from which: through calls, and through variables that hold a callable.

It goes by names, so it finds too much rather than too little.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import (
    after_template_arguments,
    callable_around,
    expression_end,
    find_word,
)
from macromigrate.cpp.syntax.lexing import WORD, code_before, word_before
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.text.brackets import opening_parenthesis
from macromigrate.text.source import Span

# A variable that is given a value, up to where the value starts.
_STORE = r"""(?x) \b (?P<name> [^\W\d]\w*+ ) (?:
    (?: \) \( [^()]* \) )? \s*+ (?: \[ [^\[\]]* \] \s*+ )?
    (?P<assigned> = ) (?!=)                                                 # step = ..., void (*step)() = ...
    | (?: \. | -> ) (?: push | emplace | insert ) \w*+ \s*+ \(              # steps.push_back(...)
    | \]? \s*+ (?P<range> : ) (?!:)                                         # for (auto& step : ...)
    | \s*+ (?P<constructed> [({] )                                          # Step step(...)
)"""
# A value that may be, or hold, a callable: `[&] {...}`, `std::bind(Load, k)`, `&Load` or `steps[0]`.
_MAY_BE_CALLABLE = r"""(?x) \s*+ (?:
    [\[{&*] | (?: std:: | boost:: | absl:: )? (?: bind\w* | move | c?ref | function | mem_fn | make_\w+ ) \b
    | [\w:.>-]++ \s*+ (?! [(<] ) | [\w.>-]+ \b (?: front | back | top | at | begin | find ) \(
)"""
_CALLED = r"\s*+\)?\s*+\("
_NOT_TYPES = frozenset({"return", "co_return", "else", "do", "new", "throw", "case", "delete", "co_await"})
_STORES_LOOKED_AT = 16
_LONGEST_DECLARATION = 200


class Piece(NamedTuple):
    """Code that runs or, if `is_value`, an expression such as `Load, [&] {...}` whose callables will."""

    start: int
    end: int
    is_value: bool = False


class Store(NamedTuple):
    value_start: int
    name: str
    at: int
    replaces: bool  # By `=`, and not by adding to a container.
    is_list: bool  # Its value is all that stands in the brackets.


class Flow:
    def __init__(self, file: ProjectFile) -> None:
        self.file = file.scanned
        self.code = file.scanned.code
        self._defines = file.defines
        self._locals: dict[tuple[str, int], bool] = {}
        self._mentions: dict[tuple[str, Span], list[int]] = {}
        self._followed: set[tuple[str, Span]] = set()

    def callable_at(self, at: int) -> Scope | None:
        return callable_around(self.file.scopes.at(at))

    @cached_property
    def _callables(self) -> list[Scope]:
        scopes = map(self.file.scopes.at, sorted(self.file.scopes.closing))
        return [scope for scope in scopes if scope.kind in ("function", "lambda")]

    @cached_property
    def bodies(self) -> dict[str, list[Span]]:
        """Of functions and macros, by name. An `operator()` goes by the name of its class."""
        bodies: dict[str, list[Span]] = {}
        for scope in self._callables:
            if scope.kind == "function":
                bodies.setdefault(name_of(scope), []).append((scope.opening, scope.end))
        for define in self._defines:
            bodies.setdefault(define.name, []).append((define.body_start, define.end))
        return bodies

    @cached_property
    def _stores(self) -> list[Store]:
        return [
            Store(found.end(), found["name"], found.start(), bool(found["assigned"]), found[0][-1] in "({")
            for found in re.finditer(_STORE, self.code)
            if self._is_store(found)
        ]

    def _is_store(self, found: re.Match[str]) -> bool:
        """And not a label, a call, or the head of a class."""
        if found["range"]:
            opening = opening_parenthesis(self.code, found.start(), found.start() - _LONGEST_DECLARATION)
            return opening >= 0 and word_before(self.code, code_before(self.code, opening)) == "for"
        if found["constructed"] == "{" and self.file.scopes.at(found.end()).kind != "block":
            return False
        return not found["constructed"] or bool(self.type_before(found.start()))

    @cached_property
    def _stores_by_name(self) -> dict[str, list[Store]]:
        by_name: dict[str, list[Store]] = {}
        for store in self._stores:
            by_name.setdefault(store.name, []).append(store)
        return by_name

    def type_before(self, at: int) -> str:
        """The last word of the type, or `>`, if a declaration's name starts at `at`."""
        end = code_before(self.code, at)
        if self.code[end - 1 : end] in ("&", "*") and not self.code.endswith(" && ", 0, at):
            end = code_before(self.code, end - (2 if self.code.endswith("&&", 0, end) else 1))
        if self.code[end - 1 : end] == ">" and self.code[end - 2] != "-":
            return ">"
        word = word_before(self.code, end)
        return "" if word in _NOT_TYPES else word

    def extent(self, name: str, at: int) -> Span:
        """Where the variable lives: in the function that declares it, or else in the whole file."""
        function = self.callable_at(at)
        while function and (outer := callable_around(function.parent)):
            function = outer
        if function and (name, function.opening) not in self._locals:
            mentions = find_word(self.code, name, function.start, function.end)
            self._locals[name, function.opening] = any(map(self.type_before, mentions))
        if function and self._locals[name, function.opening]:
            return function.start, function.end
        return 0, len(self.code)

    def mentions(self, name: str, at: int) -> list[int]:
        """Of the variable that the name means at `at`."""
        extent = self.extent(name, at)
        if (name, extent) not in self._mentions:
            found = find_word(self.code, name, *extent)
            self._mentions[name, extent] = [each for each in found if self.extent(name, each) == extent]
        return self._mentions[name, extent]

    def stores_into(self, name: str, at: int) -> list[Store]:
        stores, extent = self._stores_by_name.get(name, []), self.extent(name, at)
        first, last = (bisect_left(stores, (edge,)) for edge in extent)
        return [store for store in stores[first:last] if self.extent(name, store.at) == extent]

    def value_of(self, store: Store) -> Span:
        return store.value_start, expression_end(self.file.scopes, store.value_start, store.is_list)

    def store_of(self, at: int) -> Store | None:
        """Where the expression at `at` is put, if anywhere."""
        last, function = bisect_right(self._stores, (at + 1,)), self.callable_at(at)
        for store in reversed(self._stores[max(last - _STORES_LOOKED_AT, 0) : last]):
            if self.callable_at(store.at) is function and at < self.value_of(store)[1]:
                return store
        return None

    def calls(self, name: str) -> Iterator[Span]:
        """The arguments of each call of the name."""
        for at in find_word(self.code, name):
            opening = after_template_arguments(self.code, at + len(name))
            if self.code.startswith("(", opening) and not self._is_declaration(at):
                yield opening + 1, expression_end(self.file.scopes, opening + 1, is_list=True)

    def _is_declaration(self, at: int) -> bool:
        if not self.file.scopes.at(at).holds_functions:
            return False
        return "=" not in self.code[self.file.scopes.statement_start(at) : at].rpartition(">")[2]

    def runner_of(self, piece: Piece) -> str:
        """The function around the piece, if the piece runs one of its parameters: `try { step(); }`."""
        function = self.callable_at(piece.start + 1)
        while function:
            parameters = set(re.findall(r"(\w+)\s*[,)=]", function.head))
            for word in WORD.finditer(self.code, piece.start, piece.end):
                if word[0] in parameters and (piece.is_value or self._is_run(word)):
                    return self.name_given_to(function)
            function = callable_around(function.parent)
        return ""

    def name_given_to(self, function: Scope) -> str:
        """A function's name, or the `step` of `auto step = [&] {...}`."""
        if function.kind == "function":
            return name_of(function)
        store = self.store_of(function.opening - 1)
        is_whole_value = store and self.code[store.value_start : function.opening].lstrip().startswith("[")
        return store.name if store and is_whole_value else ""

    def _is_run(self, word: re.Match[str]) -> bool:
        """`step(`, `std::forward<F>(step)(` or `std::invoke(step`."""
        return bool(re.compile(_CALLED).match(self.code, word.end())) or self.code.endswith(
            ("invoke(", "apply("), 0, word.start()
        )

    def following(self, piece: Piece) -> Iterator[Piece]:
        """What the piece calls or holds. Each function and variable is given only the first time."""
        masked = self.file.masked
        if piece.is_value:
            first = bisect_left(self._callables, piece.start, key=lambda scope: scope.opening)
            last = bisect_left(self._callables, piece.end, key=lambda scope: scope.opening)
            yield from (Piece(scope.opening, scope.end) for scope in self._callables[first:last])
        for word in WORD.finditer(masked, piece.start, piece.end):
            name, after = word[0], masked[word.end() : word.end() + 2]
            # In `Load(k)` as a value, Load has run already. `Step(k)` may make a function object.
            is_result = piece.is_value and after.startswith("(") and name not in self._function_objects
            if after == "::" or is_result or masked.endswith("std::", 0, word.start()):
                continue
            if name in self.bodies and self._is_new(name, (0, 0)):
                yield from (Piece(*body) for body in self.bodies[name])
            if piece.is_value or name in self._stores_by_name or self._is_run(word):
                yield from self._held_by(name, word.start())

    def _held_by(self, name: str, at: int) -> Iterator[Piece]:
        if not self._is_new(name, self.extent(name, at)):
            return
        for store in self.stores_into(name, at):
            start, end = self.value_of(store)
            maker = self.code[start:end].partition("(")[0].strip()
            if maker in self._function_objects or re.compile(_MAY_BE_CALLABLE).match(self.code, start):
                yield Piece(start, end, is_value=True)
        for mention in self.mentions(name, at) if self._function_objects else ():
            if (declared := self.type_before(mention)) in self._function_objects:
                yield from (Piece(*body) for body in self.bodies.get(declared, ()))

    @cached_property
    def _function_objects(self) -> set[str]:
        return {name_of(scope) for scope in self._callables if is_call_operator(scope)}

    def _is_new(self, name: str, extent: Span) -> bool:
        is_new = (name, extent) not in self._followed
        self._followed.add((name, extent))
        return is_new


def is_call_operator(function: Scope) -> bool:
    return "operator@" in function.outline or "operator @" in function.outline


def name_of(function: Scope) -> str:
    """Its own name, without its classes. An `operator()` has that of its class."""
    if not is_call_operator(function):
        return function.qualified_name[-1]
    if function.owner or not function.parent:
        return function.owner
    declared = re.search(
        r"\b(?:class|struct) (?:\w+::)*(?P<name>\w+)(?!.*\b(?:class|struct) )", function.parent.outline
    )
    return declared["name"] if declared else ""
