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
from macromigrate.python.syntax.parsing import dotted_name, last_name
from macromigrate.text.search import find_pattern

_LONGEST_TRACEBACK = 2000
_FOREIGN_FOLDERS = ("node_modules", "site-packages")
_DEFINED = re.compile(r"(?:def|class) (\w+)")
_MOST_CALLS = 3  # A test of a failure is seldom further than this from the assert that it is about.

FunctionLabel = tuple[str, str, str]  # This is a function's path, its class or "", and its name.


class ExpectingCallers:
    """This knows the functions whose callers, anywhere in the project, catch `exception` by its name.

    Calls are matched by name, so a namesake may count too.
    """

    def __init__(self, project: PythonProject, exception: str) -> None:
        self._project = project
        self._exception = exception
        self._root_of = lru_cache(None)(self._find_root)
        self._catchers_under = lru_cache(None)(self._find_catchers)
        self._reached_under = lru_cache(None)(self._find_reached)
        self._reached_from = lru_cache(1)(self._follow_calls)

    def expect_it_of(self, function: PythonScope) -> bool:
        # The file at hand is asked by itself, since its text may come from a pipe and not from the disk.
        file = function.file
        root = self._root_of(os.path.dirname(file.path))
        reached = (self._reached_from(file, root), self._reached_under(root))
        return any(_label(scope) in each for scope in function.outward() for each in reached)

    def _find_root(self, folder: str) -> str:
        """Returns the folder to search. One with no build file may be a whole home folder."""
        root = root_of(folder)
        return root if is_marked_root(root) else self._project.package_of(folder) or folder

    def _files_with(self, word: str, root: str) -> Iterator[PythonFile]:
        is_project = is_marked_root(root) or self._project.package_of(root) is not None

        def enter(folder: os.DirEntry[str]) -> bool:
            is_foreign = folder.name.startswith(".") or folder.name in _FOREIGN_FOLDERS
            return is_project and not (is_foreign or is_virtual_environment(folder.path))

        return files_with(word, root, enter)

    def _find_catchers(self, root: str) -> dict[str, list[set[str]]]:
        """Maps each name that is called under such a handler to the words of the files that call it."""
        found: dict[str, list[set[str]]] = {}
        for file in self._files_with(self._exception, root):
            if called := set(self._called_in(file)):
                words = set(re.findall(r"\w+", file.code))
                for name in called:
                    found.setdefault(name, []).append(words)
        return found

    def _find_reached(self, root: str) -> set[FunctionLabel]:
        files = self._files_with("def ", root) if self._catchers_under(root) else ()
        return {label for file in files for label in self._follow_calls(file, root)}

    def _follow_calls(self, file: PythonFile, root: str) -> set[FunctionLabel]:
        """Returns the functions of a file that such callers use, and those that these call in turn."""
        catchers = self._catchers_under(root)
        if catchers.keys().isdisjoint(_DEFINED.findall(file.code)):
            return set()
        folder, name = os.path.split(os.path.splitext(file.path)[0])
        module = os.path.basename(folder) if name == "__init__" else name
        functions = set()
        for scope in file.outer_scopes():
            # Many classes have a `read`, so a method counts only if the caller names its class or module.
            owner = scope.parent.name if scope.parent else ""
            names = (scope.name, owner) if scope.name.startswith("__") else (scope.name,)
            users = (words for name in names for words in catchers.get(name, ()))
            if scope.kind == "def" and any(not owner or {owner, module} & words for words in users):
                functions.add(scope)
        reached = set(functions)
        for _ in range(_MOST_CALLS):
            functions = {callee for function in functions for callee in self._callees(function)} - reached
            reached |= functions
        return set(map(_label, reached))

    def _callees(self, function: PythonScope) -> Iterator[PythonScope]:
        """Yields the project's functions that one calls as `f()`, `util.f()`, `Box()` or `self.f()`."""
        calls = (node for node in ast.walk(function.node) if isinstance(node, ast.Call))
        for dotted in {dotted_name(call.func) for call in calls} - {""}:
            owner, _, name = dotted.partition(".")
            if owner in ("self", "cls"):
                yield from function.parent.definitions(name) if function.parent else ()
            elif found := self._project.definition(function, dotted):
                for callee in found[0].definitions(found[1]):
                    yield from callee.definitions("__init__") if callee.kind == "class" else [callee]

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


def _label(scope: PythonScope) -> FunctionLabel:
    return scope.file.path, scope.parent.name if scope.parent else "", scope.name


def _names_used(code: Iterable[ast.AST]) -> Iterator[str]:
    """Yields the functions that some code calls, and the attributes that it uses, which may be properties."""
    for node in (node for each in code for node in ast.walk(each)):
        match node:
            case ast.Attribute(_, name) | ast.Call(ast.Name(name)):
                yield name


def doctests_expecting(file: PythonFile, exception: str, only_bare: bool) -> Iterator[int]:
    """Yields the offset of each line that ends a traceback in a docstring with this exception."""
    rest = r":?[ \t]*(?:\n|\"\"\"|''')" if only_bare else r"\b"
    for found in find_pattern(file.text, exception, rest):
        at = found.start()
        paragraph = re.split(r"\n[ \t]*\n", file.text[max(at - _LONGEST_TRACEBACK, 0) : at])[-1]
        if file.code[at] == "_" and "Traceback (" in paragraph and paragraph.rstrip(" \t").endswith("\n"):
            yield at
