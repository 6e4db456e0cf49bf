"""What a file imports, and under which names."""

import ast
import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from macromigrate.python.syntax.trees import syntax_tree
from macromigrate.text.search import find_pattern, holds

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
        self._by_word: dict[str, list[tuple[int, Import]]] = {}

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

    def mentioning(self, word: str) -> list[tuple[int, Import]]:
        """What the statements that hold `word` import, each with its statement's offset."""
        if word not in self._by_word:
            self._by_word[word] = [
                (start, imported)
                for start, statement in self._statements
                if word in statement
                for imported in _parsed(statement)
            ]
        return self._by_word[word]

    def binding(self, name: str) -> list[tuple[int, Import]]:
        """The imports that bind a name, each with its offset. `import a.b` binds `a`."""
        return [
            (start, each if each.name == name else Import(name, name, 0))
            for start, each in self.mentioning(name)
            if each.name.partition(".")[0] == name
        ]

    def through_stars(self, name: str) -> list[Import]:
        """Where a name may come from, by `from a import *`."""
        stars = (each for _, each in self.mentioning("*"))
        return [Import(name, each.origin.removesuffix("*") + name, each.level) for each in stars]

    def has(self, module: str) -> bool:
        """Whether the file imports a module, or anything from it."""
        return holds(self._code, module) and any(
            not imported.level and f"{imported.origin}.".startswith(f"{module}.")
            for _, imported in self.mentioning(module.partition(".")[0])
        )

    def full_name(self, dotted: str) -> str:
        """`nb.njit` is `numba.njit` after `import numba as nb`."""
        first, dot, rest = dotted.partition(".")
        found = self.binding(first)
        return found[-1][1].origin + dot + rest if found else dotted

    def spellings(self, name: str) -> list[str]:
        """A name, and whatever it is imported as."""
        if not any(find_pattern(self._code, name, r"\s+as\b")):
            return [name]
        aliases = (each.name for _, each in self.mentioning(name) if each.origin.rpartition(".")[2] == name)
        return list(dict.fromkeys([name, *aliases]))
