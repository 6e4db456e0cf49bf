"""The name of the class to raise: where a file gives it another meaning, and where to import it."""

import os
import re
from functools import cached_property

from macromigrate.model import Edit
from macromigrate.python.semantic.bindings import Binding
from macromigrate.python.semantic.imports import Import
from macromigrate.python.semantic.scopes import SourceFile
from macromigrate.python.syntax.lexing import logical_lines
from macromigrate.text.search import holds
from macromigrate.text.source import Source

DOCSTRING = r'(?x) [(\s]* (?: [a-zA-Z]{0,2} "_*" \s* )+ [)\s;]*  # Masked, as in ("___" r"__");'
_FUTURE = re.compile(r"\bfrom\s+__future__\b")


class ClassName:
    """`module` is empty for a built-in class."""

    def __init__(self, source: Source, file: SourceFile, module: str, name: str) -> None:
        self.file = file
        self.source = source
        self.code = file.code
        self.module = module
        self.name = name
        self._own_module = os.path.splitext(file.path)[0].split("/")
        self._is_defined_here = bool(module) and self._is_home(
            1, self._own_module[-1].removesuffix("__init__")
        )

    def _is_home(self, level: int, module: str) -> bool:
        """Whether an import with `level` leading dots names the class's own module."""
        if not level:
            return module == (self.module or "builtins")
        return ".".join(filter(None, [*self._own_module[:-level], module])).endswith(f".{self.module}")

    def is_shadowed(self, at: int) -> bool:
        if not self._is_mentioned:
            return False
        owner = self.file.scope_at(at).lookup(self.name)
        if owner is None:
            return False
        bindings = owner.bindings(self.name)
        if owner.kind == "module":
            return not all(map(self._binds_the_class, bindings))
        # The name is local, and unbound until its import has run.
        return (
            not all(each.how == "import" and self._binds_the_class(each) for each in bindings)
            or bindings[0].at > at
        )

    @cached_property
    def _is_mentioned(self) -> bool:
        return holds(self.code, self.name)

    def _binds_the_class(self, binding: Binding) -> bool:
        if binding.how != "import":
            return binding.how == "definition" and self._is_defined_here
        return all(
            self._is_the_class(each)
            for start, each in self.file.imports.binding(self.name)
            if start == binding.at
        )

    def _is_the_class(self, imported: Import) -> bool:
        module, _, name = imported.origin.rpartition(".")
        return name == self.name and self._is_home(imported.level, module)

    def can_be_imported_before(self, at: int) -> bool:
        """Nothing may come before the docstring or a future import, which may share a line with an assert."""
        if not self.module:
            return True
        start = self.code.rfind("\n", 0, at) + 1
        follows_docstring = re.match(DOCSTRING, self.code[start:at]) and not self.code[:start].strip()
        return not follows_docstring and not _FUTURE.search(self.code, start, at)

    def import_edits(self, first_use: int) -> list[Edit]:
        """After the imports that open the file, or else after its docstring or opening comments."""
        if not self.module or self._is_defined_here or self._is_imported(first_use):
            return []
        text, code, at, follows_import = self.source.text, self.code, None, False
        for start, end in logical_lines(code, 0):
            line = code[start:end]
            is_import = line.startswith(("import ", "from ")) or bool(_FUTURE.search(line))
            is_docstring = at is None and re.fullmatch(DOCSTRING, line.partition(";")[0])
            if end > first_use or not (is_import or is_docstring):
                # Comments that touch the first statement are its own, unless they open the file.
                blank = text.rfind("\n\n", 0, start)
                at = at or (blank + 1 if blank >= 0 and "coding" not in text[blank:start] else start)
                break
            at, follows_import = end + 1, is_import
        at = at or 0
        blank_lines = len(text[at : at + 3]) - len(text[at : at + 3].lstrip("\n"))
        wanted = 2 if code[at:].lstrip().startswith(("def ", "class ", "async ", "@")) else 1
        before, after = "", ""
        if not follows_import:
            before, after = "\n" if at else "", "\n" * (wanted - blank_lines)
        return [Edit(at, at, f"{before}from {self.module} import {self.name}\n{after}")]

    def _is_imported(self, first_use: int) -> bool:
        """Whether the class is imported at module level, before its first use."""
        return any(
            start < first_use and start == self.source.line_start(start) and self._is_the_class(imported)
            for start, imported in self.file.imports.binding(self.name)
        )
