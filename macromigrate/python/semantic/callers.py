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

    Functions are matched by name, so a namesake counts too. It then only keeps the exception that it had.
    """

    def __init__(self, project: PythonProject, exception: str) -> None:
        self._project = project
        self._exception = exception
        self._root_of = lru_cache(None)(root_of)
        self._called_under = lru_cache(None)(self._search)
        self._reached_in = lru_cache(1)(self._reached)

    def expect_it_of(self, function: PythonScope) -> bool:
        reached = self._reached_in(function.file)
        return any(_known_as(scope) in reached for scope in function.outward() if scope.kind == "def")

    def _reached(self, file: PythonFile) -> set[str]:
        """Return the names that such callers use, and those that this file's functions call in turn."""
        folder = os.path.dirname(file.path)
        root = self._root_of(folder)
        if not is_marked_root(root):  # It may be a home folder, which is too large to search.
            root = self._project.package_of(folder) or folder
        reached = set(self._called_under(root))
        pending = list(reached)
        while pending:
            for scope in file.scopes_named(pending.pop()):
                for function in scope.definitions("__init__") if scope.kind == "class" else [scope]:
                    new = _names_used([function.node]) - reached
                    reached |= new
                    pending += new
        return reached

    def _search(self, root: str) -> set[str]:
        is_project = is_marked_root(root) or self._project.package_of(root) is not None

        def enter(folder: os.DirEntry[str]) -> bool:
            is_foreign = folder.name.startswith(".") or folder.name in _FOREIGN_FOLDERS
            return is_project and not (is_foreign or is_virtual_environment(folder.path))

        return {name for file in files_with(self._exception, root, enter) for name in self._called_in(file)}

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


def _known_as(function: PythonScope) -> str:
    """A caller reaches `__init__` and the other special methods through the name of their class."""
    is_special = function.name.startswith("__") and function.name.endswith("__")
    return function.parent.name if is_special and function.parent and function.parent.name else function.name


def _names_used(code: Iterable[ast.AST]) -> set[str]:
    """Return the functions that some code calls, and the attributes that it uses, which may be properties."""
    names = set()
    for node in (node for each in code for node in ast.walk(each)):
        if isinstance(node, ast.Attribute):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            names.add(node.func.id)
    return names


def doctests_expecting(file: PythonFile, exception: str, only_bare: bool) -> Iterator[int]:
    """Yield the offset of each line that ends a traceback in a docstring with this exception."""
    rest = r":?[ \t]*(?:\n|\"\"\"|''')" if only_bare else r"\b"
    for found in find_pattern(file.text, exception, rest):
        at = found.start()
        paragraph = re.split(r"\n[ \t]*\n", file.text[max(at - _LONGEST_TRACEBACK, 0) : at])[-1]
        if file.code[at] == "_" and "Traceback (" in paragraph and paragraph.rstrip(" \t").endswith("\n"):
            yield at
