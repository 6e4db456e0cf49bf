"""Knows the global names, such as `pause`, that the target's header brings from the system's headers."""

import re
import sys
from typing import Literal, NamedTuple

from macromigrate.config.schema import build, parse_toml
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.ruleset.rulebook import built_in_names, built_in_text
from macromigrate.ruleset.tables import Target

SystemKind = Literal["function", "value", "type", "macro"]


class _NameGroup(NamedTuple):
    """Holds one group from rules/system-names/. Each field is a list of words with spaces between them."""

    had_with: str
    functions: str = ""
    values: str = ""
    types: str = ""
    macros: str = ""


class _LibraryHeaders(NamedTuple):
    """Lists another library's headers, with the system's headers that every version of them includes."""

    headers: tuple[str, ...]
    include: tuple[str, ...]


class SystemName(NamedTuple):
    """Holds one meaning of a word. `group` is a single bit, which stands for the names that come together."""

    kind: SystemKind
    group: int
    spelling: str  # It is `read/3` for a function, and `FD_SET()` for a macro with parameters.

    @property
    def argument_counts(self) -> range:
        """Returns the numbers of arguments with which this function can be called."""
        count = self.spelling.partition("/")[2]
        return range(int(count[:-1]), sys.maxsize) if "+" in count else range(int(count), int(count) + 1)


def file_name_for(target: Target) -> str:
    """Returns the name of a target's file of system names: `c10-util-Exception` for c10/util/Exception.h.

    It is made from the header, so that a user's target with the same header gets that file too.
    """
    return target.headers[0].rpartition(".")[0].replace("/", "-")


def _tables(name: str) -> object:
    return parse_toml(built_in_text(f"system-names/{name}"), name)


class SystemNames:
    """Knows which names one target's header brings, and which of them a unit has without it."""

    def __init__(self, target: Target) -> None:
        name = file_name_for(target)
        self._groups: tuple[_NameGroup, ...] = ()
        if name in built_in_names("system-names"):
            self._groups = build(dict[str, tuple[_NameGroup, ...]], _tables(name), name)["group"]
        self._by_header: dict[str, int] = {}
        self._group_of_word: dict[str, int] = {}
        for number, group in enumerate(self._groups):
            for header in group.had_with.split():
                self._by_header[header] = self._by_header.get(header, 0) | 1 << number
            for word in re.sub(r"/\S+|\(\)", "", " ".join(group[1:])).split():
                self._group_of_word[word] = self._group_of_word.get(word, 0) | 1 << number
        self._by_library: dict[str, int] = {}
        for library in build(dict[str, _LibraryHeaders], _tables("libraries"), "libraries").values():
            groups = 0
            for header in library.include:
                groups |= self._by_header.get(header, 0)
            self._by_library.update(dict.fromkeys(library.headers, groups))
        self._by_include: dict[str, int] = {}
        self._meanings: dict[str, list[SystemName]] = {}
        self.words = self._group_of_word.keys()

    def groups_included_by(self, file: ProjectFile) -> int:
        """Returns the groups that the file's own `#include` lines bring, as bits."""
        groups = 0
        for include in file.includes:
            if include not in self._by_include:
                library = which_header(include, self._by_library)
                self._by_include[include] = (
                    self._by_library[library] if library else self._by_header.get(include[1:-1], 0)
                )
            groups |= self._by_include[include]
        return groups

    def is_new(self, word: str, had: int) -> bool:
        """Says whether the header gives the word a meaning that the groups in `had` do not."""
        return bool(self._group_of_word.get(word, 0) & ~had)

    def new_meanings(self, word: str, had: int) -> list[SystemName]:
        """Returns the meanings that the header gives a word, and that the unit does not have already.

        `had` has a bit for each group of names, such as those of <unistd.h>, that the unit already includes.
        """
        if word not in self._meanings:
            self._meanings[word] = self._all_meanings(word)
        return [meaning for meaning in self._meanings[word] if not meaning.group & had]

    def _all_meanings(self, word: str) -> list[SystemName]:
        kinds: tuple[SystemKind, ...] = ("function", "value", "type", "macro")
        return [
            SystemName(kind, 1 << number, spelling)
            for number, group in enumerate(self._groups)
            if self._group_of_word.get(word, 0) >> number & 1
            for kind, listed in zip(kinds, group[1:], strict=True)
            for spelling in listed.split()
            if spelling.partition("/")[0].removesuffix("()") == word
        ]
