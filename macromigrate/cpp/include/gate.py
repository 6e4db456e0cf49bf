"""Decides whether one file may gain the target's header at some place, and with which repairs. Start here."""

from collections.abc import Callable
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.config.settings import Settings
from macromigrate.cpp.include.build_flags import BuildFlags
from macromigrate.cpp.include.demands import Demands, Permissions, ProjectDemands, name_clash, obstacle
from macromigrate.cpp.include.system_names import SystemNames
from macromigrate.cpp.include.units import Clash
from macromigrate.cpp.semantic.include_graph import IncludeGraph, Totals, any_bits
from macromigrate.cpp.semantic.index import Project, View
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.branches import Branches
from macromigrate.cpp.syntax.file import Directive
from macromigrate.model import Choices, Obstacle, Repair, SharedSet
from macromigrate.ruleset.tables import Target
from macromigrate.text.search import holds


class Definer(NamedTuple):
    """This #include of the file under migration brings a #define that should come before the header."""

    directive: Directive
    clash: Clash


class IncludeGate:
    """Decides for each file of a run whether it may gain the target's header.

    That depends on every translation unit that includes the file, so the gate keeps what it finds in those.
    """

    def __init__(self, target: Target, settings: Settings, width_of: Callable[[str], int]) -> None:
        """`width_of` gives a file's column limit."""
        self._target = target
        self._width_of = width_of
        self._system = SystemNames(target)
        refused = () if settings.assume_exceptions else target.header.refused_flags
        self._flags = BuildFlags(refused, target.header.needs, settings.verify)
        self._demands: dict[tuple[Project, Permissions], ProjectDemands] = {}
        self._sure_reach: dict[IncludeGraph, Totals[int]] = {}

    def request(self, view: View, choices: Choices) -> "IncludeRequest":
        """Examines the units that reach the file of this view."""
        path, headers = view.table.path, view.project.headers
        file = ProjectFile(path, view.table.file.text, view.table.file)
        if headers.includers(path):
            headers.adopt(file)
            file = headers.read(path)
        permissions = Permissions(
            choices.editable, choices.repairable, "" if path in choices.editable else path
        )
        key, graph = (view.project, permissions), headers.graph
        if key not in self._demands or self._demands[key].graph is not graph:
            self._demands[key] = ProjectDemands(
                view.project, self._target, self._system, self._flags, permissions, self._width_of
            )
        if graph not in self._sure_reach:
            self._sure_reach[graph] = Totals(lambda path: _always_included(graph, path), graph.bit, any_bits)
        demands = self._demands[key]
        on_file = demands.on(file, view.table)
        remarks = (*([] if demands.home else [self._target.header.needs]), *self._flags.warnings.values())
        return IncludeRequest(file, demands, on_file, self._sure_reach[graph], tuple(filter(None, remarks)))


def _always_included(graph: IncludeGraph, path: str) -> list[str]:
    """Returns the headers that a file includes under no `#if` but its include guard."""
    file = graph.read(path)
    branches = Branches(file.scanned)
    guard = branches.include_guard() or branches.at(-1)
    leads = (
        graph.leads_to(path, include)
        for directive, include in file.scanned.includes
        if branches.at(directive.start).conditions <= guard.conditions
    )
    return [headers[0] for headers in leads if len(headers) == 1]


class IncludeRequest:
    """Judges the places at which one file might gain the header. `remarks` are for the summary."""

    def __init__(
        self,
        file: ProjectFile,
        project: ProjectDemands,
        demands: Demands,
        sure_reach: Totals[int],
        remarks: tuple[str, ...],
    ) -> None:
        self._file = file
        self._project = project
        self._graph = project.graph
        self._demands = demands
        self._sure_reach = sure_reach
        self.remarks = remarks

    def definers(self, at: int) -> list[Definer]:
        """Returns the file's includes that bring a clashing #define whenever the code at `at` is built."""
        if not self._demands.definitions:
            return []
        graph, file = self._graph, self._file
        branches = Branches(file.scanned)
        found: dict[Clash, Definer] = {}
        for directive, include in file.scanned.includes:
            headers = graph.leads_to(file.path, include)
            if (
                len(headers) != 1
                or not branches.at(directive.start).conditions <= branches.at(at - 1).conditions
            ):
                continue
            reach = graph.reach(headers[0])
            # If the header includes this file in turn, it may be open and not have come to its #define.
            for clash in () if graph.holds(reach, file.path) else self._demands.definitions:
                path = clash.file.path
                if graph.holds(reach, path) and graph.holds(self._sure_reach.of(headers[0]), path):
                    found.setdefault(clash, Definer(directive, clash))
        return sorted(
            found.values(), key=lambda each: (each.directive.start, each.clash.file.path, each.clash.at)
        )

    def judge(self, at: int) -> tuple[SharedSet[Repair], SharedSet[Obstacle]]:
        """Returns the repairs that an include at this offset needs, and all that stands in its way."""
        demands, file, graph = self._demands, self._file, self._graph
        settled = {each.clash for each in self.definers(at) if each.directive.start < at}
        repairs, obstacles = self._project.resolve(
            clash
            for clash in demands.definitions
            if clash not in settled and not (clash.file is file and clash.at < at)
        )
        for clash, later in demands.directives.items():
            is_own_and_earlier = clash.file is file and clash.at < at
            is_included_earlier = graph.holds(graph.reached_by(file, at), clash.file.path)
            if graph.holds(later, file.path) or is_own_and_earlier or is_included_earlier:
                obstacles.append(name_clash(clash))
        if demands.c_unit and not holds(file.scanned.masked, "__cplusplus"):
            detail = f"it is compiled as C in {portable.relpath(demands.c_unit)}"
            obstacles.append(obstacle("no-exceptions", demands.c_unit, 0, detail))
        return demands.repairs.union([SharedSet(repairs)]), demands.obstacles.union([SharedSet(obstacles)])
