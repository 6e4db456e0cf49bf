"""Follows an imported name into the other files of its project."""

import ast
import os
from collections.abc import Callable, Iterator
from functools import lru_cache

from macromigrate.config import portable
from macromigrate.config.project import ancestors, is_marked_root, is_python, walk
from macromigrate.model import FileError
from macromigrate.python.semantic.bindings import ImportedName
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.syntax.parsing import dotted_name
from macromigrate.text.reading import read_or_nothing
from macromigrate.text.search import bytes_hold
from macromigrate.text.source import Source, declared_encoding

_MOST_STEPS = 6  # Re-exports and aliases may form a circle.
_FILES_KEPT = 128

BoundName = tuple[PythonScope, str]  # This is a scope, and a name that it binds.


def _decoded(data: bytes) -> str:
    try:
        return Source(data, declared_encoding(data)).text
    except (FileError, UnicodeError, LookupError):
        return ""


def files_with(word: str, folder: str, enter: Callable[[os.DirEntry[str]], bool]) -> Iterator[PythonFile]:
    """Yields the Python files below a folder that hold a word. Each is closed when the next is asked for."""
    for entry in walk(folder, enter):
        data = read_or_nothing(entry.path, follow_symlink=True) if is_python(entry.name) else b""
        if bytes_hold(data, word.encode()):
            file = PythonFile(entry.path, _decoded(data))
            yield file
            file.close()


def _is_package(folder: str) -> bool:
    return os.path.isfile(f"{folder}/__init__.py")


class PythonProject:
    """This remembers what it has read, for the length of one run."""

    def __init__(self) -> None:
        self._files: dict[str, PythonFile | None] = {}  # The one that was used last comes last.
        self.package_of = lru_cache(None)(self._package_of)
        self._imports_anywhere = lru_cache(None)(self._search_for_import)

    def _package_of(self, folder: str) -> str | None:
        """Returns the outermost package around a folder. Folders in between may lack their `__init__.py`."""
        package = None
        for above in ancestors(folder):
            name = os.path.basename(above)
            # Paddle's repository has a `python/__init__.py`, which is not part of any module's name.
            if package and (name == "python" and not _is_package(os.path.dirname(above))):
                break
            if _is_package(above) and not (package and is_marked_root(above)):
                package = above
            if not name.isidentifier() or is_marked_root(above):
                break
        return package

    def package_imports(self, path: str, module: str) -> bool:
        """Says whether any file of a file's package, or else of its folder, imports a module."""
        folder = os.path.dirname(path)
        return self._imports_anywhere(self.package_of(folder) or folder, module)

    @staticmethod
    def _search_for_import(folder: str, module: str) -> bool:
        is_package = _is_package(folder)
        return any(file.imports(module) for file in files_with(module, folder, lambda _: is_package))

    def _file(self, stem: str) -> PythonFile | None:
        """Returns the module whose path, without `.py`, is `stem`."""
        if stem in self._files:
            file = self._files.pop(stem)
        else:
            path = next(filter(os.path.isfile, (f"{stem}/__init__.py", f"{stem}.py")), None)
            file = PythonFile(path, _decoded(read_or_nothing(path, follow_symlink=True))) if path else None
        self._files[stem] = file
        return file

    def forget_old_files(self) -> None:
        """Drops old files. It is called between two files, so that memory does not grow with the project."""
        for stem in list(self._files)[:-_FILES_KEPT]:
            if file := self._files.pop(stem):
                file.close()

    def _imported(self, file: PythonFile, imported: ImportedName, rest: str) -> tuple[PythonFile, str] | None:
        """Returns the project's file that an import leads to, and the dotted name that is wanted of it."""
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

    def _trail(self, scope: PythonScope, dotted: str, steps: int = _MOST_STEPS) -> Iterator[str | BoundName]:
        """Yields the full names that imports give to a name, and then the project's own definition of it."""
        first, dot, rest = dotted.partition(".")
        file, owner = scope.file, scope.lookup(first)
        if owner and any(binding.how != "import" for binding in owner.bindings(first)):
            yield owner, dotted
        if owner:
            imports = scope.imports_of(first)
        else:  # The name may come from `from a import *`.
            stars = file.module.imports_of("*")
            imports = [each._replace(origin=each.origin.removesuffix("*") + first) for each in stars]
        for imported in dict.fromkeys(imports):
            yield imported.origin + dot + rest
            if steps and (found := self._imported(file, imported, dot + rest)):
                # Without an import of all its names, a file that lacks the word need not be parsed.
                other, wanted = found
                if other.mentions(wanted.partition(".")[0]) or other.mentions("import *"):
                    yield from self._trail(other.module, wanted, steps - 1)

    def definition(self, scope: PythonScope, dotted: str) -> BoundName | None:
        """Says where the project binds a name other than by an import. The name there may still be dotted."""
        return next((step for step in self._trail(scope, dotted) if not isinstance(step, str)), None)

    def full_names(self, scope: PythonScope, dotted: str, steps: int = _MOST_STEPS) -> Iterator[str]:
        """Yields all that a name is called on its way here, through imports and `fast = njit(cache=True)`."""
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
    """Returns `jit` for `jit`, `jit(cache=True)` and `partial(jit, cache=True)`."""
    if not isinstance(decorator, ast.Call):
        return dotted_name(decorator)
    is_partial = dotted_name(decorator.func).endswith("partial") and decorator.args
    return applied_name(decorator.args[0] if is_partial else decorator.func)
