"""Follows includes through a project, to see who defines the macros that a file uses."""

import os
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from macromigrate.config import project
from macromigrate.cpp.semantic.declarations import Declarations
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.file import CppFile, Define, read_define
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.text import reading
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Source

# The rest of `void CHECK(`.
_AFTER_VOID = r"(?x: [ ] (?P<name> [A-Z][A-Z_]*+ ) [ ]? \( )"
# A project's `util/math.h` is not what `<math.h>` means.
_SYSTEM_HEADERS = frozenset(
    f"<{name}.h>"
    for name in (
        "assert ctype errno fcntl float inttypes io limits locale malloc math memory omp pthread "
        "signal stdarg stddef stdint stdio stdlib string strings time unistd windows"
    ).split()
)
_INCLUDE_FOLDERS = ("", "include/", "src/")
# A folder that is likely on the include path: at most two deep, as `/lib/gpu`, or like `/a/b/c/include`.
_ON_INCLUDE_PATH = r"(?x) (?: /[^/]* ){0,2} | .* / (?: include | inc | src )"
_NEIGHBOURS_READ = 1500


class Landmark(NamedTuple):
    """Something reached that bears on what a check macro means.

    Either a project header that defines `macro`, or, with no macro, a header that a rule file names.
    """

    header: str
    macro: str = ""


Step = tuple[list[str], list[Landmark]]  # Includes or headers to follow, and what was found on the way.


def which_header(include: str, headers: Iterable[str]) -> str | None:
    """The first of a rule file's headers or folders that an include as written, or a path, stands for."""
    for header in headers:
        if header not in include:
            continue
        path = "/" + include.strip('"<>')
        if include == header or (
            f"/{header}" in path if header.endswith("/") else path.endswith(f"/{header}")
        ):
            return header
    return None


def _functions_in_capitals(text: str) -> list[str]:
    return [function["name"] for function in find_pattern(text, "void", _AFTER_VOID)]


def _read(path: str) -> str:
    return Source(reading.read_or_nothing(path, follow_symlink=True)).text


class Headers:
    """Each header is read once a run, and only when some check depends on it."""

    def __init__(self, root: str, macros: Collection[str], named_headers: Iterable[str]) -> None:
        self.root = root
        # The files being migrated. A header among them need not be scanned again for its source file.
        self.in_progress: dict[str, Declarations] = {}
        self._macros = macros
        self._defines: dict[str, list[tuple[str, str]]] = {}  # By name: the path, and the whole #define.
        self._read: dict[str, ProjectFile] = {}
        self._steps: dict[str, Step] = {}
        self._leads: dict[str, dict[str, Step]] = {}  # By folder, then by include.
        self._reached: dict[str, frozenset[Landmark]] = {}
        self.named = lru_cache(maxsize=None)(partial(which_header, headers=tuple(named_headers)))
        self._candidates = lru_cache(maxsize=None)(self._with_suffix)

    @cached_property
    def _files(self) -> list[str]:
        entries = project.walk(self.root, lambda entry: not project.is_virtual_environment(entry.path))
        return sorted(entry.path for entry in entries if entry.is_file())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._files:
            by_name.setdefault(path[path.rfind(os.sep) + 1 :].lower(), []).append(path)
        return by_name

    def _with_suffix(self, name: str) -> list[str]:
        """Letter case is ignored, as it is where a project that gets it wrong builds."""
        suffix = os.sep + os.path.normpath(name).lstrip("./").lower()
        return [
            path
            for path in self._by_name.get(suffix.rpartition(os.sep)[2], ())
            if path.lower().endswith(suffix)
        ]

    def resolve(self, folder: str, include: str) -> list[str]:
        """The project files that an include may mean. We have no include path, so the nearest win."""
        name = include[1:-1].replace("\\", "/")
        if "." not in name or "\0" in name or include in _SYSTEM_HEADERS:
            return []
        if include[0] == '"' and os.access(beside := f"{folder}/{name}", os.F_OK):
            return [os.path.normpath(beside)]
        candidates = self._candidates(name)
        if len(candidates) > 1:
            shared = {
                path: len(os.path.commonprefix([folder + os.sep, path]).rpartition(os.sep)[0])
                for path in candidates
            }
            nearest = max(shared.values())
            candidates = [path for path in candidates if shared[path] == nearest]
            if include[0] == "<" and "/" not in name:
                # `<cuda.h>` is not every header of that name, deep inside some other library.
                return [
                    path
                    for path in candidates
                    if re.fullmatch(_ON_INCLUDE_PATH, os.path.dirname(path)[nearest:])
                ]
        return candidates or self._above_root(name)

    def _above_root(self, name: str) -> list[str]:
        """Without a repository or a build file, the root that we found may be too low."""
        paths = (f"{folder}/{inner}{name}" for folder in self._folders_above for inner in _INCLUDE_FOLDERS)
        return [os.path.normpath(path) for path in paths if os.path.isfile(path)][:1]

    @cached_property
    def _folders_above(self) -> list[str]:
        return [] if project.is_marked_root(self.root) else list(project.ancestors(self.root))[1:-1][:3]

    def read(self, path: str) -> ProjectFile:
        if path not in self._read:
            file = self._read[path] = ProjectFile(path, _read(path))
            for name, definition in file.definitions:
                self._defines.setdefault(name, []).append((path, definition))
        return self._read[path]

    def _own_landmarks(self, file: ProjectFile) -> list[Landmark]:
        """The check macros that a file defines."""
        names = {*(name for name, _ in file.definitions), *_functions_in_capitals(file.text)}
        return [
            Landmark(file.path, name)
            for name in names
            # It may stand in a comment.
            if name in self._macros
            and (name in file.scanned.defines or name in _functions_in_capitals(file.scanned.code))
        ]

    def _follow(self, folder: str, includes: Iterable[str]) -> Step:
        """The headers to read next, and the named ones, at which the search stops."""
        paths: list[str] = []
        landmarks: list[Landmark] = []
        known = self._leads.setdefault(folder, {})
        for include in includes:
            lead = known.get(include)
            if lead is None:
                lead = known[include] = self._lead(folder, include)
            paths += lead[0]
            landmarks += lead[1]
        return paths, landmarks

    def _lead(self, folder: str, include: str) -> Step:
        if named := self.named(include):
            return [], [Landmark(named)]
        paths, landmarks = [], []
        for path in self.resolve(folder, include):
            if named := self.named(path):
                landmarks.append(Landmark(named))
            else:
                paths.append(path)
        return paths, landmarks

    def _step(self, path: str) -> Step:
        if path not in self._steps:
            file = self.read(path)
            paths, landmarks = self._follow(project.folder_of(path), file.includes)
            self._steps[path] = (paths, landmarks + self._own_landmarks(file))
        return self._steps[path]

    def landmarks(self, path: str, includes: Iterable[str]) -> set[Landmark]:
        """What a file reaches. A header that reaches nothing means what its includers make it mean."""
        paths, named = self._follow(project.folder_of(path), includes)
        found = set(named).union(*map(self._reached_from, paths))
        if not found and path.lower().endswith(project.HEADER_SUFFIXES):
            found.update(*map(self._reached_from, self._includers(path)))
        return found

    def _reached_from(self, start: str) -> frozenset[Landmark]:
        """Reads the headers not seen before, then carries their landmarks back to whatever includes them."""
        reached = self._reached
        if start in reached:
            return reached[start]
        includers: dict[str, list[str]] = {}
        reached[start], unread, grown = frozenset(), [start], []
        while unread:
            path = unread.pop()
            headers, landmarks = self._step(path)
            if landmarks:
                reached[path] = frozenset(landmarks)
                grown.append(path)
            for header in headers:
                includers.setdefault(header, []).append(path)
                if header not in reached:
                    reached[header] = frozenset()
                    unread.append(header)
                elif reached[header]:
                    grown.append(header)
        while grown:
            header = grown.pop()
            for path in includers.get(header, ()):
                if not reached[header] <= reached[path]:
                    reached[path] |= reached[header]
                    grown.append(path)
        return reached[start]

    def closure(self, path: str, includes: Iterable[str]) -> set[str]:
        pending = self._follow(project.folder_of(path), includes)[0]
        seen = set(pending)
        while pending:
            fresh = [header for header in self._step(pending.pop())[0] if header not in seen]
            seen.update(fresh)
            pending += fresh
        return seen

    def _includers(self, header: str) -> Iterator[str]:
        """The files that include a header, from the nearest folder that has any."""
        endings = tuple(os.path.basename(header) + quote for quote in '">')
        for folder in project.ancestors(os.path.dirname(header)):
            first = bisect_left(self._files, folder + os.sep)
            last = bisect_left(self._files, folder + chr(ord(os.sep) + 1))
            found = [
                path
                for path in self._files[first : min(last, first + _NEIGHBOURS_READ)]
                if project.suffix_of(path) in project.CPP_SUFFIXES
                for include in self.read(path).includes
                if include.endswith(endings) and header in self.resolve(os.path.dirname(path), include)
            ]
            if found or folder == self.root or last - first > _NEIGHBOURS_READ:
                yield from found
                return

    def definitions(self, name: str) -> list[tuple[str, Define]]:
        """The macros of this name in the headers read so far."""
        found = []
        for path, definition in self._defines.get(name, ()):
            code = mask(definition)
            if define := read_define(code, 0, len(code)):
                found.append((path, define))
        return found

    def paired(self, path: str, file: CppFile) -> Declarations | None:
        """The header of the same name as a source file."""
        folder, name = os.path.split(path)
        stem = os.path.splitext(name)[0]
        for _, include in file.includes:
            if stem in include and os.path.splitext(os.path.basename(include[1:-1]))[0] == stem:
                for header in self.resolve(folder, include):
                    if header != path:
                        return self.in_progress.get(header) or Declarations(_read(header))
        return None
