"""Adds the import of a user's exception class."""

import re

from macromigrate.model import Edit
from macromigrate.python.lex import logical_lines
from macromigrate.source import Source

_DOCSTRING = r'[a-zA-Z]{0,2}"_*"\s*'


def import_edits(source: Source, code: str, module: str, name: str, first_use: int) -> list[Edit]:
    """After the imports that open the file, or else after its docstring and opening comments."""
    at, follows_import = None, False
    for start, end in logical_lines(code, 0):
        line = code[start:end]
        is_import = line.startswith(("import ", "from "))
        if end > first_use or not (is_import or (at is None and re.fullmatch(_DOCSTRING, line))):
            break
        imported = re.match(rf"from\s+(\.*)([\w.]*)\s+import\b.*\b{name}\b(?!\s+as\b)", line, re.S)
        if imported and (imported[2] == module or (imported[1] and f".{module}".endswith(f".{imported[2]}"))):
            return []
        at, follows_import = end + 1, is_import
    if at is None:
        at = re.compile(r"(?:#[^\n]*\n)*").match(source.text).end()  # type: ignore[union-attr]
    before = "\n" * (at > 0 and not follows_import)
    after = "\n" * (not follows_import and source.text[at : at + 1] != "\n")
    return [Edit(at, at, f"{before}from {module} import {name}\n{after}")]
