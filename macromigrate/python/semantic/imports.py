"""What a file imports, and under which names."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from macromigrate.python.syntax.trees import syntax_tree
from macromigrate.text.search import find_pattern

# Only the statement's extent is matched. Python's parser reads it.
_AFTER_KEYWORD = r"""(?x: \b (?<!\wimport)
    (?: [ ]* \( [^()]* \)     # import (a, b as c)
      | [^\n;]*               # import a.b, c
    ))"""
_FROM = re.compile(r"\bfrom\b[\w. \t]+\Z")
_LONGEST_MODULE = 400


class Import(NamedTuple):
    """`from ..a import b as c` has the `name` "c", the `origin` "a.b" and the `level` 2."""

    name: str
    origin: str
    level: int


@lru_cache(maxsize=4096)  # Most of a project's import statements occur in many of its files.
def _parsed(statement: str) -> tuple[Import, ...]:
    match syntax_tree(statement):
        case ast.Module(body=[ast.Import(names=aliases)]):
            prefix, level = "", 0
        case ast.Module(body=[ast.ImportFrom(module=module, names=aliases, level=level)]):
            prefix = f"{module}." if module else ""
        case _:
            return ()
    return tuple(Import(alias.asname or alias.name, prefix + alias.name, level) for alias in aliases)


class Imports:
    """`code` is masked. Imports count wherever they stand, and are parsed when a question needs them."""

    def __init__(self, code: str) -> None:
        self._code = code

    @cached_property
    def _statements(self) -> list[tuple[int, str]]:
        code, statements = self._code, []
        for found in find_pattern(code, "import", _AFTER_KEYWORD):
            start = found.start()
            line_start = code.rfind("\n", max(start - _LONGEST_MODULE, 0), start) + 1
            if line_start < start and (opening := _FROM.search(code, line_start, start)):
                start = opening.start()
            statements.append((start, code[start : found.end()]))
        return statements

    def mentioning(self, word: str) -> Iterator[tuple[int, Import]]:
        """What the statements that hold `word` import, each with its statement's offset."""
        for start, statement in self._statements:
            if word in statement:
                for imported in _parsed(statement):
                    yield start, imported

    def has(self, module: str) -> bool:
        """Whether the file imports a module, or anything from it."""
        return module in self._code and any(
            not imported.level and f"{imported.origin}.".startswith(f"{module}.")
            for _, imported in self.mentioning(module.partition(".")[0])
        )

    def full_name(self, dotted: str) -> str:
        """`nb.njit` is `numba.njit` after `import numba as nb`."""
        first, dot, rest = dotted.partition(".")
        origins = [imported.origin for _, imported in self.mentioning(first) if imported.name == first]
        return origins[-1] + dot + rest if origins else dotted

    def spellings(self, name: str) -> list[str]:
        """A name, and whatever it is imported as."""
        aliases = (each.name for _, each in self.mentioning(name) if each.origin.rpartition(".")[2] == name)
        return list(dict.fromkeys([name, *aliases]))
