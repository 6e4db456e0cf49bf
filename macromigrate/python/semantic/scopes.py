"""A file's functions and classes, and what binds a name in each.

Parsing whole functions would double the time of a run. So a name's mentions are searched for, and only the
statements that may bind it are parsed.
"""

import ast
import re
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from macromigrate.python.semantic.bindings import Binding, bindings_on_line, mentions, parameters_of
from macromigrate.python.semantic.imports import Imports
from macromigrate.python.syntax.lexing import block_end, indentation, logical_end, separators
from macromigrate.python.syntax.trees import statements_in
from macromigrate.text.brackets import balance
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Span

_WORD = re.compile(r"\w+")
_AFTER_KEYWORD = r" *(?P<name>\w+)"
_NO_MERE_USE = r"""(?x: (?<![\w.]NAME) (?![\w.(\[\]])      # Not int(a) or list[int],
    (?<!:[ ]NAME) (?<!>[ ]NAME) (?<![|][ ]NAME)           # nor a: int, -> int or None | int.
)"""
_COMPOUND = re.compile(r"\s*(?:if|elif|else|for|while|try|except|finally|with)\b")


class Scope:
    """A module, a class or a function. `start` is that of the line with its `def` or `class`."""

    def __init__(
        self, file: "SourceFile", kind: Literal["module", "class", "def"], name: str, start: int
    ) -> None:
        self.file = file
        self.kind = kind
        self.name = name
        self.start = start
        self.margin = -1 if kind == "module" else len(indentation(file.code, start))
        self.outdented: Scope | None = None  # The nearest one above that is indented less.
        self._bindings: dict[str, list[Binding]] = {}

    @cached_property
    def end(self) -> int:
        return len(self.file.code) + 1 if self.kind == "module" else block_end(self.file.code, self.start)

    @cached_property
    def parent(self) -> "Scope | None":
        return self.outdented.around(self.start) if self.outdented else None

    def around(self, at: int) -> "Scope":
        """This scope if it has not ended by `at`, or else the nearest outer one that has not."""
        return self.outdented.around(at) if self.outdented and self.end <= at else self

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def header(self) -> ast.stmt | None:
        """The `def` or `class` statement, without its body."""
        if self.kind == "module":
            return None
        written = self.file.text[self.start : self._header_end].lstrip()
        return next(iter(statements_in(f"{written}: pass")), None)

    @cached_property
    def parameters(self) -> dict[str, Binding]:
        """In their order. Empty for a class or a module."""
        if self.kind == "def" and isinstance(self.header, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return parameters_of(self.header, self.start)
        return {}

    @cached_property
    def decorators(self) -> list[ast.expr]:
        code, start = self.file.code, self.start
        found: list[ast.expr] = []
        while self.kind != "module" and (end := _last_code_before(code, start)):
            # Only a decorator's own line, or a closing bracket, can end one.
            if code[end - 1] != ")" and not code[code.rfind("\n", 0, end) + 1 : end].lstrip().startswith("@"):
                break
            start = self.file.statement_start(end - 1)
            if not code[start:end].lstrip().startswith("@"):
                break
            written = self.file.text[start:end].lstrip()[1:].lstrip()
            found += (each.value for each in statements_in(written) if isinstance(each, ast.Expr))
        return found

    def bindings(self, name: str) -> list[Binding]:
        """All that binds a name here, in the file's order. In a class, `self.size` is a name too."""
        if name not in self._bindings:
            self._bindings[name] = sorted(self._find_bindings(name), key=lambda binding: binding.at)
        return self._bindings[name]

    def lookup(self, name: str) -> "Scope | None":
        """The scope whose variable a name means here. None for a built-in or unknown one."""
        visible = (scope for scope in self.outward() if scope is self or scope.kind != "class")
        return next((scope for scope in visible if name in scope.parameters or scope.bindings(name)), None)

    def sees_built_in(self, name: str) -> bool:
        return not self.file.may_rebind(name) or self.lookup(name) is None

    def last_assignment(self, name: str, at: int) -> ast.expr | None:
        """The value, if a name's last binding before `at` is a plain assignment in a block around `at`."""
        earlier = [binding for binding in self.bindings(name) if binding.at < at]
        if not earlier or earlier[-1].how != "assignment":
            return None
        code, last = self.file.code, earlier[-1]
        margin = len(indentation(code, last.at))
        is_open = not margin or block_end(code, last.at, margin - 1) > at
        return last.value if is_open and not _COMPOUND.match(code, last.at) else None

    def _find_bindings(self, name: str) -> Iterator[Binding]:
        file = self.file
        if name in self.parameters:
            yield self.parameters[name]
        for scope in file.scopes_named(name):
            if scope.parent is self:
                yield Binding("definition", scope.start)
        for start, _ in file.imports.binding(name):
            if file.scope_at(start) is self:
                yield Binding("import", start)
        for at in file.shared_names.get(name, ()):
            if self.start <= at < self.end:
                yield Binding("other", at)
        end = 0
        for span in self._spans_with(name):
            for at in mentions(file.code, name, *span):
                if at >= end:
                    start = file.statement_start(at)
                    end = logical_end(file.code, start)
                    yield from bindings_on_line(file.text, file.code, (start, end), name, at)

    @cached_property
    def _header_end(self) -> int:
        return next(at for token, at in separators(self.file.code, self.start) if token in ":\n")

    def _spans_with(self, name: str) -> list[Span]:
        if "." in name:
            return [(self.start, self.end)]
        return self._spans_by_word.get(name, []) if self.kind == "module" else self._own_code

    @cached_property
    def _spans_by_word(self) -> dict[str, list[Span]]:
        """A module is asked about many names, and its own code is in as many pieces as it has functions."""
        found: dict[str, list[Span]] = {}
        for span in self._own_code:
            for word in set(_WORD.findall(self.file.code, *span)):
                found.setdefault(word, []).append(span)
        return found

    @cached_property
    def _own_code(self) -> list[Span]:
        """The body, less the functions and classes in it."""
        spans, at = [], 0 if self.kind == "module" else self._header_end
        while (inner := self.file.next_scope(at)) and inner.start < self.end:
            spans.append((at, inner.start))
            at = inner.end
        return [span for span in (*spans, (at, self.end)) if span[0] < span[1]]


def _last_code_before(code: str, at: int) -> int:
    while at and code[at - 1].isspace():
        at -= 1
    return at


class SourceFile:
    """One Python file. `code` is the masked `text`, and `path` is absolute."""

    def __init__(self, path: str, text: str, code: str) -> None:
        self.path = path
        self.text = text
        self.code = code
        self.imports = Imports(code)
        self._rebound: dict[str, bool] = {}
        self.module = Scope(self, "module", "", 0)

    @cached_property
    def scopes(self) -> list[Scope]:
        """In the file's order, with the module first."""
        code, found = self.code, []
        for kind in ("class", "def"):
            for header in find_pattern(code, f"{kind} ", _AFTER_KEYWORD):
                start = code.rfind("\n", 0, header.start()) + 1
                if code[start : header.start()].strip() in ("", "async"):
                    found.append(Scope(self, kind, header["name"], start))
        found.sort(key=lambda scope: scope.start)
        above = self.module
        for scope in found:
            while above.outdented and above.margin >= scope.margin:
                above = above.outdented
            scope.outdented, above = above, scope
        return [self.module, *found]

    @cached_property
    def _scope_starts(self) -> list[int]:
        return [scope.start for scope in self.scopes]

    @cached_property
    def _by_name(self) -> dict[str, list[Scope]]:
        named: dict[str, list[Scope]] = {}
        for scope in self.scopes:
            named.setdefault(scope.name, []).append(scope)
        return named

    @cached_property
    def _statement_starts(self) -> list[int]:
        """Those known so far, from which brackets can be counted."""
        return list(self._scope_starts)

    @cached_property
    def shared_names(self) -> dict[str, list[int]]:
        """Those of `global` and `nonlocal` statements, which another function may bind."""
        found: dict[str, list[int]] = {}
        for keyword in ("global ", "nonlocal "):
            for statement in find_pattern(self.code, keyword, r"(?P<names>[\w, ]+)"):
                for name in re.findall(r"\w+", statement["names"]):
                    found.setdefault(name, []).append(statement.start())
        return found

    def may_rebind(self, built_in: str) -> bool:
        """False for a name that the file only calls or annotates with, so that no scope need be searched."""
        if built_in not in self._rebound:
            mentions = find_pattern(self.code, built_in, _NO_MERE_USE.replace("NAME", built_in))
            self._rebound[built_in] = any(mentions) or bool(self.scopes_named(built_in))
        return self._rebound[built_in]

    def scopes_named(self, name: str) -> list[Scope]:
        return self._by_name.get(name, [])

    def next_scope(self, at: int) -> Scope | None:
        place = bisect_left(self._scope_starts, at, 1)
        return self.scopes[place] if place < len(self.scopes) else None

    def close(self) -> None:
        """Scopes and their file refer to each other, which would keep its text alive until a collection."""
        for scope in vars(self).get("scopes", [self.module]):
            del scope.file

    def scope_at(self, at: int) -> Scope:
        return self.scopes[bisect_right(self._scope_starts, at) - 1].around(at)

    def statement_start(self, at: int) -> int:
        """The start of the logical line that holds `at`."""
        code, known = self.code, self._statement_starts
        floor = known[bisect_right(known, at) - 1]
        start = code.rfind("\n", 0, at) + 1
        depth = balance(code, floor, start)
        while depth > 0 and start > floor:
            end, start = start, code.rfind("\n", 0, start - 1) + 1
            depth -= balance(code, start, end)
        if start > floor:
            insort(known, start)
        return start
