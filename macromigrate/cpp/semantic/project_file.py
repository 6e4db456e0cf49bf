"""Reads one file of the project, as little as each question about it allows."""

from functools import cached_property
from itertools import chain

from macromigrate.config import portable
from macromigrate.cpp.syntax.file import CppFile, Define
from macromigrate.text.search import find_pattern

# This is the rest of `#include "a.h"`, or of `#define NAME body` with its continued lines.
_AFTER_HASH = r"""(?x: [ \t]*+ (?:
    (?: include | import ) [ \t]*+ (?P<include> "[^"\n]*+" | <[^>\n]*+> )
    | define [ \t]++ (?P<macro> \w++ ) [^\n\\]*+ (?: \\ [\s\S] [^\n\\]*+ )*+
))"""
_DEEPEST_INDENT = 200


def _starts_line(text: str, at: int) -> bool:
    return not text[max(at - _DEEPEST_INDENT, 0) : at].rpartition("\n")[2].strip(" \t")


class ProjectFile:
    """Holds one file's text, and scans it only when a question needs that.

    `includes` and `definitions` come from a quick look, which also finds those in a block comment.
    """

    def __init__(self, path: str, text: str, scanned: CppFile | None = None) -> None:
        self.path = path
        self.text = text
        self.includes: dict[str, int] = {}  # Each is as it is written, with its offset.
        self.definitions: list[tuple[str, str]] = []  # Each has its name, and its whole #define.
        self.resolved_includes: list[tuple[int, str]] | None = None  # The include graph keeps them here.
        if scanned:
            self.scanned = scanned
        for directive in find_pattern(text, "#", _AFTER_HASH):
            at, (include, name) = directive.start(), directive.groups()
            if text[at - 1 : at] == "\n" or _starts_line(text, at):
                if include:
                    self.includes[include] = at
                else:
                    self.definitions.append((name, directive[0]))

    @cached_property
    def scanned(self) -> CppFile:
        return CppFile(self.text)

    @property
    def is_scanned(self) -> bool:
        return "scanned" in vars(self)

    @cached_property
    def includes_by_name(self) -> dict[str, list[tuple[str, int]]]:
        """Groups the includes and their offsets by the name of the included file, in lower case."""
        grouped: dict[str, list[tuple[str, int]]] = {}
        for include, at in self.includes.items():
            name = include[1:-1].replace("\\", "/").rpartition("/")[2].lower()
            grouped.setdefault(name, []).append((include, at))
        return grouped

    @cached_property
    def defines(self) -> list[Define]:
        """Returns every #define, also where the branches of an #if define one name twice."""
        return sorted(chain(*self.scanned.all_defines.values()), key=lambda define: define.body_start)

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def place(self, at: int) -> str:
        return f"{portable.relpath(self.path)}:{self.line(at)}"
