"""Follows includes through a project, to see who defines the macros that a file uses."""

from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from macromigrate.config import project
from macromigrate.cpp.semantic.include_graph import IncludeGraph, Totals
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.project_tree import ProjectTree
from macromigrate.cpp.semantic.protos import PROTO_SUFFIX, generated_header, proto_behind
from macromigrate.cpp.syntax.file import Define, read_define
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.text import reading
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Source

# This is the rest of `void CHECK(`.
_AFTER_VOID = r"(?x: [ ] (?P<name> [A-Z][A-Z_]*+ ) [ ]? \( )"
_NEIGHBOURS_READ = 1500


class Landmark(NamedTuple):
    """A landmark is something that a file reaches and that bears on what a check macro means.

    It is a header of the project that defines `macro` or, with no macro, a header that a rule file names.
    """

    header: str
    macro: str = ""


class _Lead(NamedTuple):
    """An include leads to headers that are read next, and to named ones, at which the search stops."""

    paths: list[str]
    landmarks: list[Landmark]


def which_header(include: str, headers: Iterable[str]) -> str | None:
    """Returns the first of a rule file's headers or folders that an include or a path stands for."""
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


def _union(sets: list[frozenset[Landmark]]) -> frozenset[Landmark]:
    """Returns the largest set itself if it holds the others, so that most headers share one."""
    largest = max(sets, key=len)
    return largest if all(each is largest or each <= largest for each in sets) else largest.union(*sets)


class Headers:
    """Reads each of a project's headers once, and only when some check depends on it."""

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
        self.named = lru_cache(maxsize=None)(partial(which_header, headers=tuple(named_headers)))
        self._macros = macros
        self._defines: dict[str, list[tuple[str, str]]] = {}  # Each name has its paths and whole #defines.
        # By name, these are the definitions that have been parsed, and how many texts they came from.
        self._definitions: dict[str, tuple[list[tuple[str, Define]], int]] = {}
        self._read: dict[str, ProjectFile] = {}
        self._leads: dict[str, dict[str, _Lead]] = {}  # The keys are a folder, and then an include.
        self._copies: dict[str, list[str]] = {}
        self._nearby: dict[str, set[Landmark]] = {}
        self._includers: dict[str, dict[str, dict[str, int]]] = {}  # The keys are a name, and then a path.
        self.graph = IncludeGraph(self.read, self.leads_to)
        self._landmarks = Totals(self.graph.included_by, self._own_landmarks, _union)

    def read(self, path: str) -> ProjectFile:
        if path not in self._read:
            text = Source(reading.read_or_nothing(path, follow_symlink=True)).text
            text = generated_header(text) if path.endswith(PROTO_SUFFIX) else text
            file = self._read[path] = ProjectFile(path, text)
            for name, definition in file.definitions:
                self._defines.setdefault(name, []).append((path, definition))
        return self._read[path]

    def adopt(self, file: ProjectFile) -> None:
        """Lets the file's includers see this text, which differs from the disk's if it is standard input."""
        if self.read(file.path).text != file.text:
            self._read[file.path] = file
            self.graph = IncludeGraph(self.read, self.leads_to)

    def _own_landmarks(self, path: str) -> frozenset[Landmark]:
        """Returns the named headers that a file includes, and the check macros that it defines."""
        file = self.read(path)
        names = {*(name for name, _ in file.definitions), *_functions_in_capitals(file.text)}
        defined = (
            Landmark(path, name)
            for name in names
            # The definition may stand in a comment.
            if name in self._macros
            and (name in file.scanned.defines or name in _functions_in_capitals(file.scanned.code))
        )
        return frozenset([*defined, *self._follow(path, file.includes).landmarks])

    def _follow(self, path: str, includes: Iterable[str]) -> _Lead:
        leads = [self._lead(path, include) for include in includes]
        return _Lead(
            [header for lead in leads for header in lead.paths],
            [landmark for lead in leads for landmark in lead.landmarks],
        )

    def _lead(self, path: str, include: str) -> _Lead:
        folder = project.folder_of(path)
        known = self._leads.setdefault(folder, {})
        lead = known.get(include)
        if lead is None:
            lead = known[include] = _Lead([], [])
            headers = [include] if self.named(include) else self.resolve(folder, include)
            if not headers and (proto := proto_behind(include)):  # The build has not generated it yet.
                headers = self.resolve(folder, proto)
            for header in headers:
                if named := self.named(header):
                    lead.landmarks.append(Landmark(named))
                else:
                    lead.paths.append(header)
        return lead

    def landmarks(self, path: str, includes: Iterable[str]) -> set[Landmark]:
        """Returns the landmarks that a file reaches. A header that reaches none gets its includers'."""
        paths, named = self._follow(path, includes)
        found = set(named).union(*map(self._landmarks.of, paths))
        if not found and path.lower().endswith(project.HEADER_SUFFIXES):
            found.update(*map(self._landmarks.of, self._nearest_includers(path)))
        return found

    def closure(self, path: str, includes: Iterable[str]) -> set[str]:
        """Returns the paths of all the project's headers that these includes of a file reach."""
        fresh, seen = set(self._follow(path, includes).paths), set[str]()
        while fresh:
            seen |= fresh
            fresh = set[str]().union(*map(self.graph.included_by, fresh)) - seen
        return seen

    def includers(self, path: str) -> dict[str, int]:
        """Returns the files that include this one directly, each with the offset of its #include."""
        name = path.rpartition("/")[2].lower()
        # A source file is looked for in its own folder only, so its answer holds for no namesake.
        key = name if name.endswith(project.HEADER_SUFFIXES) else path
        if key not in self._includers:
            by_header = self._includers[key] = {}
            for other in self.tree.may_include(path):
                for include, at in self.read(other).includes_by_name.get(name, ()):
                    for header in self.leads_to(other, include):
                        if header != other:
                            by_header.setdefault(header, {})[other] = at
        return self._includers[key].get(path, {})

    def copies_of(self, header: str) -> list[str]:
        """Returns the project's files for a header that a rule file names."""
        if header not in self._copies:
            self._copies[header] = self.resolve(self.root, f'"{header}"')
        return self._copies[header]

    def leads_to(self, path: str, include: str) -> list[str]:
        """Returns the project's headers that one include of that file may mean."""
        return self._lead(path, include).paths

    def _nearest_includers(self, header: str) -> list[str]:
        """Returns the header's includers in the nearest folder that has any."""
        for folder in project.ancestors(project.folder_of(header)):
            if found := [path for path in self.includers(header) if project.is_inside(path, folder)]:
                return found
        return []

    def landmarks_near(self, folder: str) -> set[Landmark]:
        """Returns the landmarks of the nearest files that have any: in the folder, below it, then upwards.

        A macro that a source file defines for itself says nothing about its neighbours.
        """
        if folder not in self._nearby:
            found: set[Landmark] = set()
            for listing in (self.tree.code_in, self.tree.code_below):
                neighbours = [] if found else listing(folder)[:_NEIGHBOURS_READ]
                found.update(*(self._landmarks.of(path) for path in neighbours if not self.named(path)))
                found = {
                    each
                    for each in found
                    if not each.macro or each.header.lower().endswith(project.HEADER_SUFFIXES)
                }
            if not found and folder != self.root and project.is_inside(folder, self.root):
                found = self.landmarks_near(project.folder_of(folder))
            self._nearby[folder] = found
        return self._nearby[folder]

    def definers(self, name: str) -> list[str]:
        """Returns the paths of the headers read so far that define a macro."""
        return [path for path, _ in self._defines.get(name, ())]

    def definitions(self, name: str) -> list[tuple[str, Define]]:
        """Returns the macros of this name in the headers read so far."""
        texts = self._defines.get(name, [])
        found, done = self._definitions.get(name, ([], 0))
        if done < len(texts):
            for path, definition in texts[done:]:
                code = mask(definition)
                if define := read_define(code, 0, len(code)):
                    found.append((path, define))
            self._definitions[name] = found, len(texts)
        return found
