"""Works out what the units that reach a file demand before that file may gain the target's header."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from macromigrate.config import project
from macromigrate.cpp.include.build_flags import BuildFlags
from macromigrate.cpp.include.line_breaks import line_break
from macromigrate.cpp.include.macro_clashes import MacroClashes
from macromigrate.cpp.include.name_clashes import NameClashes
from macromigrate.cpp.include.system_names import SystemNames
from macromigrate.cpp.include.units import Clash, Clashes, TranslationUnit
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.semantic.include_graph import FileBits, Survey, Totals
from macromigrate.cpp.semantic.index import Project
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.project_tree import is_c_file
from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.syntax.markers import check_filter
from macromigrate.model import NO_CHOICES, NO_OBSTACLES, NO_REPAIRS, Obstacle, Repair, SharedSet
from macromigrate.ruleset.tables import Target
from macromigrate.text.search import holds
from macromigrate.text.source import Source

# Of several obstacles, the one whose reason comes first here is reported.
_REASONS = ("fragment", "other-api", "no-exceptions", "name-clash", "needs-repair")


def obstacle(reason: str, path: str, line: int, detail: str, flags: str = "") -> Obstacle:
    return Obstacle(_REASONS.index(reason), path, line, reason, detail, flags)


def name_clash(clash: Clash, ending: str = "") -> Obstacle:
    return obstacle("name-clash", clash.file.path, clash.file.line(clash.at), clash.describe() + ending)


class Demands(NamedTuple):
    """These are the demands of some units on a file that they all reach."""

    repairs: SharedSet[Repair] = NO_REPAIRS
    obstacles: SharedSet[Obstacle] = NO_OBSTACLES
    # These definitions clash unless the file includes them before the header.
    definitions: frozenset[Clash] = frozenset()
    # This maps each `using namespace` line to the later headers, where the new include would clash with it.
    directives: dict[Clash, FileBits] = {}  # noqa: RUF012
    c_unit: str = ""  # One of the units is this C file.
    has_unit: bool = False


_NO_DEMANDS, _CONTENT_UNIT = Demands(), Demands(has_unit=True)


def _joined(demands: list[Demands]) -> Demands:
    distinct = list({id(each): each for each in demands if each is not _NO_DEMANDS}.values())
    if len(distinct) < 2:
        return distinct[0] if distinct else _NO_DEMANDS
    directives: dict[Clash, FileBits] = {}
    for each in distinct:
        for clash, later in each.directives.items():
            directives[clash] = directives.get(clash, 0) | later
    return Demands(
        NO_REPAIRS.union(each.repairs for each in distinct),
        NO_OBSTACLES.union(each.obstacles for each in distinct),
        frozenset[Clash]().union(*(each.definitions for each in distinct)),
        directives,
        min((each.c_unit for each in distinct if each.c_unit), default=""),
        any(each.has_unit for each in distinct),
    )


def _is_only_cpp(file: ProjectFile) -> bool:
    """Says whether a header cannot be meant for C, since it opens a namespace without testing for C++."""
    return not holds(file.text, "__cplusplus") and bool(
        re.search(r"\bnamespace\s+[\w:]+\s*\{", file.scanned.code)
    )


def _is_off_limits(file: ProjectFile) -> bool:
    """Says whether the file may not be edited, since it is generated, asks to be ignored, or is a symlink."""
    source = Source(file.text.encode(errors="surrogateescape"))
    return check_filter(source, file.scanned, NO_CHOICES, []).leaves_whole_file or os.path.islink(file.path)


class Permissions(NamedTuple):
    """This run may repair the `editable` files, and `macromigrate init` the `repairable` ones."""

    editable: Container[str]
    repairable: Container[str]
    own_path: str = ""  # This file is being migrated from a text, and is none of the others.


class ProjectDemands:
    """Examines each unit of one project once, and sums the results up along the includes."""

    def __init__(
        self,
        cpp_project: Project,
        target: Target,
        system: SystemNames,
        flags: BuildFlags,
        permissions: Permissions,
        width_of: Callable[[str], int],
    ) -> None:
        """`width_of` gives a file's column limit."""
        self._headers = headers = cpp_project.headers
        self.graph = graph = headers.graph
        self._target = target
        self._flags = flags
        self._permissions = permissions
        self._width_of = width_of
        self.macros = MacroClashes(headers, target.header)
        self._names = NameClashes(cpp_project, target.header, system)
        self._bringing_header = Survey(graph, lambda file: _offsets_of(file, target.headers))
        self._using_other_api = Survey(graph, self._other_api_in)
        folders = target.header.library_folders
        self._using_library = Survey(
            graph, lambda file: any(each[1:].startswith(folders) for each in file.includes)
        )
        self._off_limits: dict[str, bool] = {}
        self._totals = Totals(self._includers, self._own_demands, _joined)
        copies = headers.copies_of(target.headers[0])
        # This is the folder of the library that the header belongs to, if the project holds it.
        self.home = (
            re.sub(r"/(?:include|src)\Z", "", copies[0][: -len(target.headers[0]) - 1]) if copies else ""
        )

    def on(self, file: ProjectFile, table: SymbolTable) -> Demands:
        """Returns the demands on the file under migration, whose symbols are in `table`."""
        self._names.own_table = table
        demands = self._totals.of(file.path) if self._includers(file.path) else _NO_DEMANDS
        return (
            demands if demands.has_unit or demands.c_unit else _joined([demands, self._of_unit(file, True)])
        )

    def _includers(self, path: str) -> list[str]:
        includers = list(self._headers.includers(path))
        if any(map(is_c_file, includers)) and _is_only_cpp(self._headers.read(path)):
            # Their include was taken for the wrong header of that name.
            return [each for each in includers if not is_c_file(each)]
        return includers

    def _own_demands(self, path: str) -> Demands:
        """Returns what one file on the way adds: it may be a unit, or be included between braces."""
        if is_c_file(path):
            return Demands(c_unit=path)
        demands = _NO_DEMANDS
        if not (self._includers(path) and path.lower().endswith(project.HEADER_SUFFIXES)):
            demands = self._of_unit(self._headers.read(path), bool(self._includers(path)))
        fragments = []
        for includer, last in self._headers.includers(path).items():
            file = self._headers.read(includer)
            if at := _included_between_braces(file, last):
                fragments.append(obstacle("fragment", includer, file.line(at), f"see {file.place(at)}"))
        return _joined([demands, Demands(obstacles=SharedSet(fragments))]) if fragments else demands

    def _of_unit(self, top: ProjectFile, may_gain_header: bool) -> Demands:
        """Returns one unit's demands. Without `may_gain_header`, the include goes only into its headers."""
        if self.home and project.is_inside(top.path, self.home):
            return _CONTENT_UNIT
        unit, clashes, obstacles = TranslationUnit(top, self.graph), Clashes([], [], []), list[Obstacle]()
        if unit.has(self._bringing_header):
            # Nothing is new in this unit, but the header may now come earlier than it did.
            definitions = self.macros.default_definitions(unit)
            clashes.if_header_is_earlier.extend(
                each for each in definitions if not self._follows_header(unit, each)
            )
        else:
            obstacles += unit.collect(self._using_other_api)
            obstacles += self._refused_flags(top.path)
            has_library = unit.has(self._using_library)
            self.macros.add(unit, clashes, has_library)
            self._names.add(unit, clashes, has_library)
        # Only those clashes stay open for which the place of the new include can make a difference.
        definitions, directives = [], {}
        for clash in clashes.if_header_is_earlier:
            if clash.file is not top or may_gain_header:
                definitions.append(clash)
            elif self.graph.reached_by(top, clash.at):
                clashes.anywhere.append(clash)
        for clash in clashes.if_header_is_later:
            if (later := unit.headers_after(clash)) or clash.file is not top or may_gain_header:
                directives[clash] = later
        repairs, unrepaired = self.resolve(each for each in clashes.anywhere if not self._is_in_library(each))
        obstacles += unrepaired
        if not (repairs or obstacles or definitions or directives):
            return _CONTENT_UNIT
        return Demands(
            SharedSet(repairs), SharedSet(obstacles), frozenset(definitions), directives, has_unit=True
        )

    def _is_in_library(self, clash: Clash) -> bool:
        """Says whether the clash lies in a header of the target's own library.

        The `#define UNUSED` in the project's copy of paddle/common/macros.h is the header's own.
        """
        if clash.repair or not (self.home and project.is_inside(clash.file.path, self.home)):
            return False
        return bool(which_header(clash.file.path[len(self.home) :], self._target.header.library_folders))

    def _follows_header(self, unit: TranslationUnit, clash: Clash) -> bool:
        """Says whether the unit has included the header by the time that it comes to the clash."""
        survey = self._bringing_header
        is_direct = any(at < end for file, end in unit.way_to(clash) for at in survey.question(file))
        return is_direct or bool(survey.holders(unit.headers_before(clash)))

    def _other_api_in(self, file: ProjectFile) -> list[Obstacle]:
        return [
            obstacle("other-api", file.path, file.line(at), f"{file.place(at)} includes {include}")
            for include, at in file.includes.items()
            if which_header(include, self._target.header.refused_includes)
        ][:1]

    def _refused_flags(self, unit: str) -> Iterator[Obstacle]:
        for path, line, flag, quote in self._flags.passed_to(unit, self._headers.root):
            # A name in capitals is a macro that picks another API, as `-DTORCH_STABLE_ONLY` does.
            if flag.isidentifier() and flag.isupper():
                yield obstacle("other-api", path, line, quote)
            else:
                yield obstacle("no-exceptions", path, line, quote, "--assume-exceptions")

    def resolve(self, clashes: Iterable[Clash]) -> tuple[list[Repair], list[Obstacle]]:
        """Sorts clashes into the repairs that this run can make, and the obstacles that remain."""
        editable, repairable, own_path = self._permissions
        repaired, obstacles = [], []
        for clash in dict.fromkeys(clashes):
            path = clash.file.path
            if not clash.repair:
                obstacles.append(name_clash(clash))
            elif path == own_path or (path in editable and not self._is_off_limits(clash.file)):
                repaired.append((Repair(path, clash.file.line(clash.at), clash.repair), clash.file))
            elif path in repairable and not self._is_off_limits(clash.file):
                obstacles.append(obstacle("needs-repair", path, clash.file.line(clash.at), clash.describe()))
            else:
                obstacles.append(name_clash(clash, ", which this run may not edit"))
        repaired.sort(key=lambda pair: pair[0])
        repairs = [repair for repair, _ in repaired]
        for (file, line), on_line in groupby(repaired, key=lambda pair: (pair[1], pair[0].line)):
            edits = [repair.edit for repair, _ in on_line]
            if edit := line_break(file.scanned, edits, self._width_of(file.path)):
                repairs.append(Repair(file.path, line, edit))
        return repairs, obstacles

    def _is_off_limits(self, file: ProjectFile) -> bool:
        if file.path not in self._off_limits:
            self._off_limits[file.path] = _is_off_limits(file)
        return self._off_limits[file.path]


def _included_between_braces(file: ProjectFile, last: int) -> int | None:
    """Returns where a header is included between braces, given the last line that looks like its include.

    That line may be a comment, or stand in a code generator's raw string.
    """
    if file.text.find("{", 0, last) < 0:
        return None
    written = next(include for include, at in file.includes.items() if at == last)
    offsets = (each.start for each, include in file.scanned.includes if include == written)
    return next((at for at in offsets if file.scanned.scopes.opening_at(at) >= 0), None)


def _offsets_of(file: ProjectFile, headers: tuple[str, ...]) -> list[int]:
    """Returns the offsets at which the file includes one of these headers."""
    return [at for include, at in file.includes.items() if which_header(include, headers)]
