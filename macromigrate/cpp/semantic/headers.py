"""Follows includes through a project, to see who defines the macros that a file uses."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from macromigrate.config import project
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.project_tree import ProjectTree
from macromigrate.cpp.syntax.file import Define, read_define
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.text import reading
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Source

T = TypeVar("T")

# The rest of `void CHECK(`.
_AFTER_VOID = r"(?x: [ ] (?P<name> [A-Z][A-Z_]*+ ) [ ]? \( )"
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

    def __init__(
        self,
        root: str,
        macros: Collection[str],
        named_headers: Iterable[str],
        include_folders: tuple[str, ...] = (),
    ) -> None:
        self.root = root
        self.tree = ProjectTree(root, include_folders)
        self.resolve = self.tree.resolve
        self._macros = macros
        self._defines: dict[str, list[tuple[str, str]]] = {}  # By name: the path, and the whole #define.
        self._read: dict[str, ProjectFile] = {}
        self._steps: dict[str, Step] = {}
        self._leads: dict[str, dict[str, Step]] = {}  # By folder, then by include.
        self._reached: dict[str, frozenset[Landmark]] = {}
        self.named = lru_cache(maxsize=None)(partial(which_header, headers=tuple(named_headers)))
        self._includers: dict[str, dict[str, int]] = {}
        self._copies: dict[str, list[str]] = {}
        self._nearby: dict[str, set[Landmark]] = {}
        self._answers: dict[Hashable, tuple[set[str], dict[str, Any]]] = {}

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
            found.update(*map(self._reached_from, self._nearest_includers(path)))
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
        fresh, seen = set(self._follow(project.folder_of(path), includes)[0]), set[str]()
        while fresh:
            seen |= fresh
            fresh = set[str]().union(*[self._step(header)[0] for header in fresh]) - seen
        return seen

    def ask(self, paths: set[str], question: Callable[..., T], *arguments: Hashable) -> dict[str, T]:
        """Those files' answers to `question(file, *arguments)` that are not empty, which few are."""
        asked, answers = self._answers.setdefault((question, arguments), (set(), {}))
        for path in paths - asked:
            if answer := question(self.read(path), *arguments):
                answers[path] = answer
            asked.add(path)
        return {path: answers[path] for path in sorted(answers.keys() & paths)}

    def includers(self, path: str) -> dict[str, int]:
        """The files that include this one directly, each with the offset of its #include."""
        if path not in self._includers:
            name = os.path.basename(path).lower()
            self._includers[path] = {
                other: at
                for other in self.tree.may_include(path)
                for include, at in self.read(other).includes.items()
                if name in include.lower() and other != path and path in self.leads_to(other, include)
            }
        return self._includers[path]

    def copies_of(self, header: str) -> list[str]:
        """The project's files for a header that a rule file names."""
        if header not in self._copies:
            self._copies[header] = self.resolve(self.root, f'"{header}"')
        return self._copies[header]

    def leads_to(self, path: str, include: str) -> list[str]:
        """The project's headers that one include of that file may mean."""
        return self._follow(project.folder_of(path), (include,))[0]

    def _nearest_includers(self, header: str) -> list[str]:
        """Those in the nearest folder that has any."""
        for folder in project.ancestors(project.folder_of(header)):
            if found := [path for path in self.includers(header) if project.is_inside(path, folder)]:
                return found
        return []

    def landmarks_near(self, folder: str) -> set[Landmark]:
        """What the nearest files reach that reach anything: in the folder, below it, and so on upwards."""
        if folder not in self._nearby:
            found: set[Landmark] = set()
            for listing in (self.tree.code_in, self.tree.code_below):
                neighbours = [] if found else listing(folder)[:_NEIGHBOURS_READ]
                found.update(*(self._reached_from(path) for path in neighbours if not self.named(path)))
            if not found and folder != self.root and project.is_inside(folder, self.root):
                found = self.landmarks_near(project.folder_of(folder))
            self._nearby[folder] = found
        return self._nearby[folder]

    def definitions(self, name: str) -> list[tuple[str, Define]]:
        """The macros of this name in the headers read so far."""
        found = []
        for path, definition in self._defines.get(name, ()):
            code = mask(definition)
            if define := read_define(code, 0, len(code)):
                found.append((path, define))
        return found
