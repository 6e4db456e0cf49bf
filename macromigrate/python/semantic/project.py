"""The other files of a project: what an imported name stands for, and what its package imports."""

import ast
import os
from collections.abc import Iterator
from functools import lru_cache

from macromigrate.config import portable
from macromigrate.config.project import ancestors, is_python, walk
from macromigrate.model import FileError
from macromigrate.python.semantic.imports import Import, Imports
from macromigrate.python.semantic.scopes import Scope, SourceFile
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.trees import dotted_name
from macromigrate.text.reading import read_or_nothing
from macromigrate.text.source import Source, declared_encoding

_MOST_STEPS = 6  # Of re-exports and aliases, which may form a circle.
_FILES_KEPT = 256

Member = tuple[Scope, str]  # A scope, and a name that it binds.


def _text_of(path: str) -> str:
    data = read_or_nothing(path, follow_symlink=True)
    try:
        return Source(data, declared_encoding(data)).text
    except (FileError, UnicodeError, LookupError):
        return ""


def _is_package(folder: str) -> bool:
    return os.path.isfile(f"{folder}/__init__.py")


class Project:
    """Remembers what it has read, for the length of one run."""

    def __init__(self) -> None:
        self._file = lru_cache(_FILES_KEPT)(self._read)
        self.package_of = lru_cache(None)(self._package_of)
        self._imports_anywhere = lru_cache(None)(self._search_for_import)

    def _package_of(self, folder: str) -> str | None:
        """The folder of the outermost package around a folder. One level may lack its `__init__.py`."""
        package, gaps = None, 0
        for above in ancestors(folder):
            if _is_package(above):
                package = above
            elif package or (gaps := gaps + 1) > 1:
                break
        return package

    def package_imports(self, path: str, module: str) -> bool:
        """Whether any file of a file's package, or else of its folder, imports a module."""
        folder = os.path.dirname(path)
        return self._imports_anywhere(self.package_of(folder) or folder, module)

    @staticmethod
    def _search_for_import(folder: str, module: str) -> bool:
        is_package = _is_package(folder)
        texts = (
            _text_of(entry.path) for entry in walk(folder, lambda _: is_package) if is_python(entry.name)
        )
        return any(module in text and Imports(mask(text, strict=False)).has(module) for text in texts)

    @staticmethod
    def _read(stem: str) -> SourceFile | None:
        """`stem` is a module's path without `.py`."""
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if os.path.isfile(path):
                text = _text_of(path)
                return SourceFile(path, text, mask(text, strict=False))
        return None

    def _imported(self, file: SourceFile, imported: Import, rest: str) -> tuple[SourceFile, str] | None:
        """The project's file that an import leads to, and the dotted name that is wanted of it."""
        folder = os.path.dirname(file.path)
        if imported.level:
            root = portable.normpath(folder + "/.." * (imported.level - 1))
        else:
            package = self.package_of(folder)
            root = os.path.dirname(package) if package else folder
        names = f"{imported.origin}{rest}".split(".")
        for count in range(len(names) - 1, -1 if imported.level else 0, -1):
            if found := self._file("/".join([root, *names[:count]])):
                return found, ".".join(names[count:])
        return None

    def _trail(self, scope: Scope, dotted: str, steps: int = _MOST_STEPS) -> Iterator[str | Member]:
        """The full names that imports give to a name and, in the end, the project's own definition of it."""
        first, dot, rest = dotted.partition(".")
        file, owner = scope.file, scope.lookup(first)
        if owner and any(binding.how != "import" for binding in owner.bindings(first)):
            yield owner, dotted
        imports = [
            imported for start, imported in file.imports.binding(first) if file.scope_at(start) is owner
        ]
        for imported in dict.fromkeys(imports) if owner else file.imports.through_stars(first):
            yield imported.origin + dot + rest
            if steps and (found := self._imported(file, imported, dot + rest)):
                yield from self._trail(found[0].module, found[1], steps - 1)

    def definition(self, scope: Scope, dotted: str) -> Member | None:
        """Where the project binds a name other than by an import. The name there may still be dotted."""
        return next((step for step in self._trail(scope, dotted) if not isinstance(step, str)), None)

    def full_names(self, scope: Scope, dotted: str, steps: int = _MOST_STEPS) -> Iterator[str]:
        """All that a name is called on its way here, through imports and `fast = njit(cache=True)`."""
        yield dotted
        for step in self._trail(scope, dotted):
            if isinstance(step, str):
                yield step
            elif steps:
                owner, (first, dot, rest) = step[0], step[1].partition(".")
                for binding in owner.bindings(first):
                    if binding.how == "assignment" and (alias := applied_name(binding.value)):
                        yield from self.full_names(owner, alias + dot + rest, steps - 1)


def applied_name(decorator: ast.expr | None) -> str:
    """`jit` for `jit`, `jit(cache=True)` and `partial(jit, cache=True)`."""
    if not isinstance(decorator, ast.Call):
        return dotted_name(decorator)
    is_partial = dotted_name(decorator.func).endswith("partial") and decorator.args
    return applied_name(decorator.args[0] if is_partial else decorator.func)
