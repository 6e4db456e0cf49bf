"""Finds the code that counts on an assert's own exception: its callers, their tests, and doctests."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from macromigrate.config.project import is_marked_root, is_virtual_environment, root_of
from macromigrate.python.semantic.handlers import handled_suites
from macromigrate.python.semantic.project import PythonProject, files_with
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.syntax.parsing import last_name
from macromigrate.text.search import find_pattern

_LONGEST_TRACEBACK = 2000
_FOREIGN_FOLDERS = ("node_modules", "site-packages")


class ExpectingCallers:
    """This knows the functions whose callers, anywhere in the project, catch `exception` by its name.

    Calls are matched by name, so a namesake may count too.
    """

    def __init__(self, project: PythonProject, exception: str) -> None:
        self._project = project
        self._exception = exception
        self._root_of = lru_cache(None)(root_of)
        self._catchers_under = lru_cache(None)(self._search)
        self._reached_in = lru_cache(1)(self._reached)

    def expect_it_of(self, function: PythonScope) -> bool:
        return not self._reached_in(function.file).isdisjoint(function.outward())

    def _reached(self, file: PythonFile) -> set[PythonScope]:
        """Return the functions of a file that such callers use, and those that these call in turn."""
        folder, name = os.path.split(os.path.splitext(file.path)[0])
        module = os.path.basename(folder) if name == "__init__" else name
        root = self._root_of(folder)
        if not is_marked_root(root):  # It may be a home folder, which is too large to search.
            root = self._project.package_of(folder) or folder
        catchers, pending = self._catchers_under(root), []
        for scope in file.outer_scopes():
            # Many classes have a `read`, so a method counts only if the caller names its class or module.
            owner = scope.parent.name if scope.parent else ""
            for name in (scope.name, owner) if scope.name.startswith("__") else (scope.name,):
                if any(not owner or {owner, module} & words for words in catchers.get(name, ())):
                    pending.append(scope)
        reached = set()
        while pending:
            if (scope := pending.pop()).kind == "def" and scope not in reached:
                reached.add(scope)
                pending += _callees(scope)
        return reached

    def _search(self, root: str) -> dict[str, list[set[str]]]:
        """Map each name that is called under such a handler to the words of the files that call it."""
        is_project = is_marked_root(root) or self._project.package_of(root) is not None

        def enter(folder: os.DirEntry[str]) -> bool:
            is_foreign = folder.name.startswith(".") or folder.name in _FOREIGN_FOLDERS
            return is_project and not (is_foreign or is_virtual_environment(folder.path))

        found: dict[str, list[set[str]]] = {}
        for file in files_with(self._exception, root, enter):
            if called := set(self._called_in(file)):
                words = set(re.findall(r"\w+", file.code))
                for name in called:
                    found.setdefault(name, []).append(words)
        return found

    def _called_in(self, file: PythonFile) -> Iterator[str]:
        if not any(find_pattern(file.code, self._exception, rf"(?<!raise {self._exception})")):
            return
        for suite, handler in handled_suites(file, self._project):
            if self._exception in handler.classes:
                yield from _names_used(suite.clauses)
        for scope in file.scopes_with(self._exception, " *,"):
            for _, node in scope.expressions():
                match node:  # This is `assertRaises(AssertionError, f, 1)`.
                    case ast.Call(_, [ast.Name(name), callee, *_]) if name == self._exception:
                        yield from (last_name(callee), *_names_used([callee]))


def _callees(function: PythonScope) -> Iterator[PythonScope]:
    """Yield what a function calls in its own file, as `helper()`, `Box()` or `self.helper()`."""
    for node in ast.walk(function.node):
        match node:
            case ast.Call(ast.Name(name)):
                for callee in function.file.module.definitions(name):
                    yield from callee.definitions("__init__") if callee.kind == "class" else [callee]
            case ast.Call(ast.Attribute(ast.Name("self" | "cls"), name)):
                yield from function.parent.definitions(name) if function.parent else ()


def _names_used(code: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the functions that some code calls, and the attributes that it uses, which may be properties."""
    for node in (node for each in code for node in ast.walk(each)):
        match node:
            case ast.Attribute(_, name) | ast.Call(ast.Name(name)):
                yield name


def doctests_expecting(file: PythonFile, exception: str, only_bare: bool) -> Iterator[int]:
    """Yield the offset of each line that ends a traceback in a docstring with this exception."""
    rest = r":?[ \t]*(?:\n|\"\"\"|''')" if only_bare else r"\b"
    for found in find_pattern(file.text, exception, rest):
        at = found.start()
        paragraph = re.split(r"\n[ \t]*\n", file.text[max(at - _LONGEST_TRACEBACK, 0) : at])[-1]
        if file.code[at] == "_" and "Traceback (" in paragraph and paragraph.rstrip(" \t").endswith("\n"):
            yield at
