"""The name of the class to raise: where a file gives it another meaning, and where to import it."""

import ast
import os
import re
from collections.abc import Iterator
from functools import cached_property

from macromigrate.model import Edit
from macromigrate.python.semantic.scopes import SourceFile
from macromigrate.python.syntax.lexing import logical_lines
from macromigrate.python.syntax.trees import syntax_tree
from macromigrate.text.source import Ranges, Source, Span

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
DOCSTRING = r'(?x) [(\s]* (?: [a-zA-Z]{0,2} "_*" \s* )+ [)\s;]*  # Masked, as in ("___" r"__");'
_FUTURE = re.compile(r"\bfrom\s+__future__\b")


class ClassName:
    """`module` is empty for a built-in class."""

    def __init__(self, source: Source, file: SourceFile, module: str, name: str) -> None:
        self.imports = file.imports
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
        return self.source.line(at) in self._shadowed_lines

    @cached_property
    def _shadowed_lines(self) -> Ranges:
        name = self.name
        mentions = re.finditer(rf"{name}\b(?<![\w.]{name})", self.code)
        lines = (self.code[self.source.line_start(found.start()) : found.start()] for found in mentions)
        if all(
            line.lstrip().startswith(("raise ", "except ")) and not line.endswith(" as ") for line in lines
        ):
            return Ranges(())
        whole_file = (0, len(self.code) + 2)
        if tree := syntax_tree(self.source.text):
            return Ranges(self._bindings(tree, whole_file))
        is_bound = re.search(rf"\b(?:as|def|class|for|import) +{name}\b|\b{name} *:?=(?!=)", self.code)
        return Ranges([whole_file] if is_bound else [])

    def _bindings(self, tree: ast.AST, whole_file: Span) -> Iterator[Span]:
        pending = [(tree, whole_file)]
        while pending:
            node, scope = pending.pop()
            match node:
                case ast.Name(id=self.name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=self.name):
                    yield scope
                case ast.Global() if self.name in node.names:
                    yield whole_file
                case ast.Import() | ast.ImportFrom():
                    for alias in (alias for alias in node.names if (alias.asname or alias.name) == self.name):
                        is_ours = isinstance(node, ast.ImportFrom) and self._is_home(
                            node.level, node.module or ""
                        )
                        if not (is_ours and alias.name == self.name):
                            yield scope
                        elif scope != whole_file:  # The name is local, and unbound until here.
                            yield scope[0], node.lineno + 1
                    continue
                case ast.ClassDef() if self._is_defined_here and scope == whole_file:
                    pass
                case _ if getattr(node, "name", None) == self.name:
                    yield scope
            inner = (node.lineno, (node.end_lineno or 0) + 1) if isinstance(node, _SCOPES) else scope
            pending += ((child, inner) for child in ast.iter_child_nodes(node))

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
            start < first_use
            and start == self.source.line_start(start)
            and imported.name == self.name == imported.origin.rpartition(".")[2]
            and self._is_home(imported.level, imported.origin.rpartition(".")[0])
            for start, imported in self.imports.mentioning(self.name)
        )
