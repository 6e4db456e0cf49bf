"""Finds the compiler flags, in a project's build files, with which the target's header does not compile."""

import os
import re
from collections.abc import Iterator

from macromigrate.config import portable, project
from macromigrate.model import Leave
from macromigrate.text import reading

_DATABASE = "compile_commands.json"
_BUILD_FILE = r"""(?x) CMakeLists\.txt | CMake\w*Presets\.json | (?: GNU )? [Mm]akefile .* | meson\.build
    | BUILD | \.bazelrc | configure\.ac | SCons(?: truct | cript ) | setup\.py | compile_flags\.txt
    | premake\d\.lua | xmake\.lua | Android\.bp
    | .* \. (?: cmake | mk | mak | bazel | bzl | gni? | gypi? | pr[oi] )"""
# A folder whose build files serve the folder above it: `cmake/`, `build-release/` or `toolchains/`.
_BUILD_FOLDER = r"(?xi) \.? cmake .* | build .* | out | make | mk | bazel | gn | config | toolchains?"
# A comment, or a line that probes for a flag or takes it out.
_NOT_PASSED = (
    r"(?xi) (?: ^ | \s ) (?: \# | // | dnl \s ) | check_\w*flag | replace | remove | filter-out | -="
)
_DEEPEST_BUILD_FOLDER = 2
_LONGEST_QUOTE = 120


def _build_files(folder: str, depth: int = 0) -> Iterator[str]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return
    for name in names:
        if name == _DATABASE or re.fullmatch(_BUILD_FILE, name):
            yield f"{folder}/{name}"
        # Below `cmake/` any folder counts, but a build tree holds other projects' files.
        elif depth < _DEEPEST_BUILD_FOLDER and (
            re.fullmatch(_BUILD_FOLDER, name) or (depth and folder.lower().endswith("/cmake"))
        ):
            yield from _build_files(f"{folder}/{name}", depth + 1)


class BuildFlags:
    """A build file counts for its folder and all below, and an entry of a database for its own unit."""

    def __init__(self, refused: tuple[str, ...], database: str | None) -> None:
        self._refused = refused
        self._pattern = "|".join(rf"(?<![\w-]){re.escape(flag)}(?![\w-])" for flag in refused)
        self._by_folder: dict[str, str] = {}
        self._by_unit: dict[str, str] = {}
        if database and refused:
            self._read(f"{database}/{_DATABASE}" if os.path.isdir(database) else database, is_database=True)

    def require_none(self, unit: str, root: str) -> None:
        if not self._refused:
            return
        for folder in project.ancestors(project.folder_of(unit)):
            if folder not in self._by_folder:
                quotes = [self._read(path, path.endswith(_DATABASE)) for path in _build_files(folder)]
                self._by_folder[folder] = next(filter(None, quotes), "")
            if quote := self._by_unit.get(unit) or self._by_folder[folder]:
                raise Leave("no-exceptions", quote, "--assume-exceptions")
            if len(folder) <= len(root):
                return

    def _read(self, path: str, is_database: bool) -> str:
        """The line that passes such a flag to every unit, if there is one."""
        text = reading.read_or_nothing(path, follow_symlink=True).decode(errors="replace")
        if not any(flag in text for flag in self._refused):
            return ""
        if is_database:
            self._read_database(path, text)
            return ""
        for number, line in enumerate(text.splitlines(), 1):
            if (flag := re.search(self._pattern, line)) and not re.search(_NOT_PASSED, line[: flag.start()]):
                quote = line[max(flag.end() - _LONGEST_QUOTE, 0) : flag.end() + _LONGEST_QUOTE].strip()
                return f"{portable.relpath(path)}:{number} has `{quote}`"
        return ""

    def _read_database(self, path: str, text: str) -> None:
        """One that cannot be read says nothing here. `--verify` is what reports it."""
        import json

        try:
            entries = json.loads(text)
        except (ValueError, RecursionError):
            return
        for entry in entries if isinstance(entries, list) else ():
            match entry:
                case {"directory": str(directory), "file": str(file)} if "\0" not in directory + file:
                    command = str(entry.get("arguments") or entry.get("command"))
                    for flag in re.finditer(self._pattern, command):
                        # A later `-fexceptions` undoes `-fno-exceptions`.
                        if "no-" not in flag[0] or flag[0].replace("no-", "") not in command[flag.end() :]:
                            unit = portable.realpath(portable.join(os.path.dirname(path), directory, file))
                            self._by_unit[unit] = (
                                f"{portable.relpath(path)} passes {flag[0]} for {portable.relpath(unit)}"
                            )
