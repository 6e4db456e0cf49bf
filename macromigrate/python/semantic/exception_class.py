"""Says what the name of the class to raise means in a file, and where its import would go."""

import ast
import os
from collections.abc import Iterator

from macromigrate.model import Edit
from macromigrate.python.semantic.asserts import LogicalLine, logical_line
from macromigrate.python.semantic.bindings import NameBinding
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.syntax.parsing import is_docstring


class ExceptionClass:
    """This is the class `name` as one file sees it. Its `module` is empty if it is built in."""

    def __init__(self, file: PythonFile, module: str, name: str) -> None:
        self._file = file
        self._module = module
        self._name = name

    def _is_home(self, level: int, module: str) -> bool:
        """Says whether an import with `level` leading dots names the class's own module."""
        if not level:
            return module == (self._module or "builtins")
        package = os.path.splitext(self._file.path)[0].split("/")[:-level]
        return ".".join(filter(None, [*package, module])).endswith(f".{self._module}")

    def _is_defined_here(self) -> bool:
        stem = os.path.splitext(os.path.basename(self._file.path))[0]
        return bool(self._module) and self._is_home(1, stem.removesuffix("__init__"))

    def _is_bound_by(self, binding: NameBinding) -> bool:
        if binding.imported is None:
            return binding.how == "definition" and self._is_defined_here()
        module, _, name = binding.imported.origin.rpartition(".")
        return name == self._name and self._is_home(binding.imported.level, module)

    def is_shadowed(self, scope: PythonScope, at: int) -> bool:
        owner = scope.lookup(self._name) if self._file.mentions(self._name) else None
        if owner is None:
            return False
        bindings = owner.bindings(self._name)
        if owner.kind == "module":
            return not all(map(self._is_bound_by, bindings))
        # The name is local, and unbound until its import has run.
        return not all(each.imported and self._is_bound_by(each) for each in bindings) or bindings[0].at > at

    def can_be_imported_before(self, at: int) -> bool:
        """Says whether an import fits before an offset. None may precede a docstring or a future import."""
        for line, first in self._opening_lines() if self._module else ():
            if not (
                is_docstring(first) or (isinstance(first, ast.ImportFrom) and first.module == "__future__")
            ):
                break
            if at < line.end:
                return False
        return True

    def _opening_lines(self) -> Iterator[tuple[LogicalLine, ast.stmt]]:
        """Yields the lines of the file's docstring and opening imports, each with its statement."""
        module, line = self._file.module, None
        for place, statement in enumerate(module.node.body):
            if line and module.start_of(statement) < line.end:
                yield line, statement
            elif isinstance(statement, (ast.Import, ast.ImportFrom)) or (
                is_docstring(statement) and not place
            ):
                line = logical_line(module, module.suites[0], place)
                yield line, statement
            else:
                return

    def import_edits(self, first_use: int) -> list[Edit]:
        """Puts the import after those that open the file, or else after its docstring or opening comments."""
        if not self._module or self._is_defined_here() or self._is_imported(first_use):
            return []
        text, code = self._file.text, self._file.code
        earlier = [(line, statement) for line, statement in self._opening_lines() if line.end < first_use]
        imported = f"from {self._module} import {self._name}\n"
        if earlier:
            at = earlier[-1][0].end + 1
            if not is_docstring(earlier[-1][1]):
                return [Edit(at, at, imported)]
        else:
            # Comments that touch the first statement are its own, unless they open the file.
            start = code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1
            blank = text.rfind("\n\n", 0, start)
            at = blank + 1 if blank >= 0 and "coding" not in text[blank:start] else start
        blank_lines = len(text[at : at + 3]) - len(text[at : at + 3].lstrip("\n"))
        wanted = 2 if code[at:].lstrip().startswith(("def ", "class ", "async ", "@")) else 1
        return [Edit(at, at, ("\n" if at else "") + imported + "\n" * (wanted - blank_lines))]

    def _is_imported(self, first_use: int) -> bool:
        module = self._file.module
        bindings = module.bindings(self._name)
        return any(self._is_bound_by(each) and module.always_precedes(each, first_use) for each in bindings)
