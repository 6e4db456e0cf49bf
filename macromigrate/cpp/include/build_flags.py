"""Finds the compiler flags, in a project's build files, with which the target's header does not compile."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from macromigrate.config import portable, project
from macromigrate.config.schema import build, parse_toml
from macromigrate.ruleset.rulebook import built_in_text
from macromigrate.text import reading
from macromigrate.text.search import as_ascii, holds

_DATABASE = "compile_commands.json"
_COMMENT = r"(?: ^ | \s ) (?: \# | // | dnl \s | -- \s | <!-- )"
# This finds the `flags.rsp` of `@flags.rsp` or `@"my flags.rsp"`.
_RESPONSE_FILE = r"""(?x) (?<! [^\s"'] ) @ (?: " ([^"\n]+) " | ([^\s"']+) )"""
_DEEPEST_BUILD_FOLDER = 2
_DEEPEST_RESPONSE_FILE = 4
_LONGEST_QUOTE = 120
_MOST_WARNINGS = 30


class _BuildRules(NamedTuple):
    """Says where build files are, and how they spell flags. rules/build-flags.toml describes the keys."""

    files: tuple[str, ...]
    folders: tuple[str, ...]
    not_passed_after: tuple[str, ...]
    spellings: dict[str, tuple[str, ...]]
    older_standards: dict[str, tuple[str, ...]]


class RefusedFlag(NamedTuple):
    """This is one place where the build passes a flag that the header refuses."""

    path: str
    line: int
    flag: str  # It is spelled as the target's rule file has it.
    quote: str


@cache
def _rules() -> _BuildRules:
    return build(_BuildRules, parse_toml(built_in_text("build-flags"), "build-flags"), "build-flags")


class _NamePatterns:
    """Matches names with patterns that have at most one `*`. Compiling an expression would cost more."""

    def __init__(self, patterns: tuple[str, ...]) -> None:
        self._whole = {pattern for pattern in patterns if "*" not in pattern}
        self._endings = tuple(pattern[1:] for pattern in patterns if pattern.startswith("*"))
        self._others = [pattern.split("*") for pattern in patterns if "*" in pattern[1:]]

    def match(self, name: str) -> bool:
        if name in self._whole or name.endswith(self._endings):
            return True
        return any(name.startswith(start) and name.endswith(end) for start, end in self._others)


_name_pattern = cache(_NamePatterns)


def _build_files(folder: str, depth: int = 0) -> Iterator[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if project.suffix_of(name) in project.CPP_SUFFIXES:
            continue
        if name == _DATABASE or _name_pattern(_rules().files).match(name):
            yield f"{folder}/{name}"
        # Below `cmake/` any folder counts, but a build tree holds other projects' files.
        elif depth < _DEEPEST_BUILD_FOLDER and (
            _name_pattern(_rules().folders).match(name.lower())
            or (depth and folder.lower().endswith("/cmake"))
        ):
            yield from _build_files(f"{folder}/{name}", depth + 1)


def _is_passed(before: str) -> bool:
    """Says whether a flag is really passed, given the text before it on its line, such as a `#`."""
    words = (re.escape(word).replace(r"\*", r"\w*") for word in _rules().not_passed_after)
    return not re.search("|".join([_COMMENT, *words]), before, re.X | re.I)


def _text_of(path: str) -> str:
    """Returns a file's ASCII. Dropping the zero bytes reads UTF-16 too, which Windows tools write."""
    return (
        reading.read_or_nothing(path, follow_symlink=True).replace(b"\0", b"").decode("utf-8-sig", "replace")
    )


class BuildFlags:
    """Finds the refused flags that the build passes to each unit.

    A build file counts for its folder and all below it, and an entry of a database for its own unit.
    """

    def __init__(self, refused: Iterable[str], needs: str, database: str | None) -> None:
        """`needs` is the target's sentence about the build, which may name a standard such as C++17."""
        self._flag_of = {
            spelling: flag for flag in refused for spelling in (flag, *_rules().spellings.get(flag, ()))
        }
        for standard, older in _rules().older_standards.items():
            self._flag_of.update(dict.fromkeys(older if standard in needs else (), standard))
        self._by_folder: dict[str, list[RefusedFlag]] = {}
        self._by_unit: dict[str, list[RefusedFlag]] = {}
        self._response_files: dict[str, str] = {}
        self.warnings: dict[tuple[str, int, str], str] = {}  # A key is a path, a line and a flag.
        self._everywhere: list[RefusedFlag] = []
        if database and self._flag_of:
            self._everywhere = self._in_database(
                f"{database}/{_DATABASE}" if os.path.isdir(database) else database
            )

    def passed_to(self, unit: str, root: str) -> list[RefusedFlag]:
        """Returns the refused flags that the build may pass when it compiles this unit."""
        found = list(self._everywhere)
        for folder in project.ancestors(project.folder_of(unit)) if self._flag_of else ():
            if folder not in self._by_folder:
                self._by_folder[folder] = [
                    flag
                    for path in _build_files(folder)
                    for flag in (self._in_database(path) if path.endswith(_DATABASE) else self._in_file(path))
                ]
            found += self._by_folder[folder]
            if len(folder) <= len(root):
                break
        found += self._by_unit.get(unit, [])
        # The build has to change for the header anyway, so an older standard is no reason to leave a check.
        for each in found:
            if each.flag in _rules().older_standards and len(self.warnings) < _MOST_WARNINGS:
                self.warnings.setdefault(each[:3], f"The header needs {each.flag}, but {each.quote}.")
        return [each for each in found if each.flag not in _rules().older_standards]

    def _search(self, text: str, spellings: Iterable[str]) -> Iterator[tuple[str, re.Match[str]]]:
        """Yields the flag and the match for each of these spellings in a text."""
        plain = as_ascii(text)
        for spelling in spellings:
            first, *rest = spelling.split("=")
            if holds(plain, first) and all(holds(plain, word) for word in rest):
                words = r"""[\s"'=:>(]+""".join(map(re.escape, (first, *rest)))
                for match in re.finditer(rf"{words}(?![\w-])", text):
                    # A macro's name may follow `-D` at once.
                    if re.search(r"(?:\A|[^\w-]|[-/]D)\Z", text[max(match.start() - 2, 0) : match.start()]):
                        yield self._flag_of[spelling], match

    def _in_file(self, path: str) -> list[RefusedFlag]:
        """Returns the lines that pass such a flag."""
        text, found = _text_of(path), dict[tuple[str, int], RefusedFlag]()
        for flag, match in sorted(self._search(text, self._flag_of), key=lambda pair: pair[1].start()):
            before = text[max(match.start() - _LONGEST_QUOTE * 10, 0) : match.start()].rpartition("\n")[2]
            if _is_passed(before):
                rest = text[match.start() : match.end() + _LONGEST_QUOTE].partition("\n")[0]
                number, quote = (
                    text.count("\n", 0, match.start()) + 1,
                    (before[-_LONGEST_QUOTE:] + rest).strip(),
                )
                found[flag, number] = RefusedFlag(
                    path, number, flag, f"{portable.relpath(path)}:{number} has `{quote}`"
                )
        return list(found.values())

    def _in_database(self, path: str) -> list[RefusedFlag]:
        """Notes the flags of each unit. If the database is broken, returns its flags for all units."""
        import json

        try:
            entries = json.loads(reading.read_or_nothing(path, follow_symlink=True) or b"[]")
            if not isinstance(entries, list):
                raise ValueError("it is no list")
        except (ValueError, RecursionError) as error:
            self.warnings[path, 0, ""] = (
                f"{portable.relpath(path)} is not a valid compilation database ({error}), "
                "so any flag in it was taken to hold for every file."
            )
            return self._in_file(path)
        # A database may have thousands of entries, and mostly holds none of the spellings.
        text = _text_of(path)
        spellings = [each for each in self._flag_of if any(self._search(text, [each]))]
        for entry in entries if spellings or "@" in text else ():
            match entry:
                case {"directory": str(directory), "file": str(file)} if "\0" not in directory + file:
                    words = entry.get("arguments") or entry.get("command")
                    command = " ".join(map(str, words)) if isinstance(words, list) else str(words)
                    directory = portable.join(os.path.dirname(path), directory)
                    whole = self._expanded(command, directory, _DEEPEST_RESPONSE_FILE)
                    found = self._search(whole, spellings if whole == command else self._flag_of)
                    self._note_unit(path, portable.join(directory, file), found)
        return []

    def _note_unit(self, database: str, file: str, found: Iterable[tuple[str, re.Match[str]]]) -> None:
        for flag, match in found:
            # A later `-fexceptions` undoes `-fno-exceptions`.
            if "no-" not in match[0] or match[0].replace("no-", "") not in match.string[match.end() :]:
                unit = portable.realpath(file)
                quote = f"{portable.relpath(database)} passes {match[0]} for {portable.relpath(unit)}"
                self._by_unit.setdefault(unit, []).append(RefusedFlag(database, 0, flag, quote))

    def _expanded(self, command: str, directory: str, depth: int) -> str:
        """Puts the contents of each response file in the place of its `@name`."""

        def contents(named: re.Match[str]) -> str:
            path = portable.join(directory, named[1] or named[2])
            if path not in self._response_files:
                self._response_files[path] = "" if "\0" in path else _text_of(path)
            return self._expanded(self._response_files[path], directory, depth - 1)

        return re.sub(_RESPONSE_FILE, contents, command) if depth and "@" in command else command
