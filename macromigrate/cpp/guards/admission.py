"""Decides whether a file may gain the target's header, by what that does to each unit that it reaches."""

import os
import re
from collections.abc import Callable, Container, Iterator
from itertools import groupby

from macromigrate.config import portable, project
from macromigrate.config.settings import Settings
from macromigrate.cpp.guards.build_flags import BuildFlags
from macromigrate.cpp.guards.line_breaks import line_break
from macromigrate.cpp.guards.macro_clashes import macro_clashes
from macromigrate.cpp.guards.name_clashes import name_clashes
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.guards.units import Clash, Unit
from macromigrate.cpp.semantic.headers import Headers, which_header
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.project_tree import _C_SUFFIX as C_SUFFIX
from macromigrate.cpp.syntax.markers import check_filter
from macromigrate.model import NO_CHOICES, Finding, Leave, Outcome, Repair, SharedSet
from macromigrate.ruleset.tables import Target
from macromigrate.text.search import holds
from macromigrate.text.source import Source


def _require_no_fragment(path: str, headers: Headers) -> None:
    """A file that is included between braces cannot take the header."""
    for includer, at in headers.includers(path).items():
        file = headers.read(includer)
        if file.text.find("{", 0, at) >= 0 and file.scanned.scopes.opening_at(at) >= 0:
            raise Leave("fragment", f"see {file.place(at)}")


def _is_only_cpp(file: ProjectFile) -> bool:
    opens_namespace = re.search(r"\bnamespace\s+[\w:]+\s*\{", file.scanned.code)
    return bool(opens_namespace) and not holds(file.text, "__cplusplus")


def _is_off_limits(file: ProjectFile) -> bool:
    """Whether the file is generated or asks to be ignored, or is a symlink, which a run never follows."""
    source = Source(file.text.encode(errors="surrogateescape"))
    return check_filter(source, file.scanned, NO_CHOICES, []).leaves_whole_file or os.path.islink(file.path)


class Admission:
    def __init__(self, target: Target, settings: Settings, width_of: Callable[[str], int]) -> None:
        """`width_of` gives a file's column limit."""
        self._target = target
        self._width_of = width_of
        refused = () if settings.assume_exceptions else target.header.refused_flags
        self._flags = BuildFlags(refused, settings.verify)
        self._clashes: dict[str, list[Clash]] = {}  # By the path of each unit.
        self._standing_alone: set[str] = set()  # The files that are known to be no fragments.

    def judge(self, outcome: Outcome, around: Surroundings, at: int, editable: Container[str]) -> Outcome:
        """The outcome with what an include at `at` needs, or with all its checks left."""
        try:
            needs = sorted(set(self._repairs(around, at, editable)))
        except Leave as left:
            findings = (
                Finding(*each[:5], None, left.reason, left.detail, left.flags) if each.edit else each
                for each in outcome.findings
            )
            return outcome._replace(findings=tuple(findings))
        build_needs = "" if self._home(around.headers) else self._target.header.needs
        needs += self._line_breaks(needs, around)
        return outcome._replace(needs=SharedSet(needs), remarks=(build_needs,) if build_needs else ())

    def _line_breaks(self, repairs: list[Repair], around: Surroundings) -> list[Repair]:
        breaks = []
        for (path, line), on_line in groupby(repairs, key=lambda repair: (repair.path, repair.line)):
            edits = [repair.edit for repair in on_line]
            if edit := line_break(around.file_at(path).scanned, edits, self._width_of(path)):
                breaks.append(Repair(path, line, edit))
        return breaks

    def _home(self, headers: Headers) -> str | None:
        """The folder of the library that the header belongs to, if the project holds it."""
        name = self._target.headers[0]
        copies = headers.copies_of(name)
        return re.sub(r"/(?:include|src)\Z", "", copies[0][: -len(name) - 1]) if copies else None

    def _repairs(self, around: Surroundings, at: int, editable: Container[str]) -> Iterator[Repair]:
        home = self._home(around.headers)
        for path in self._units(around):
            if home and project.is_inside(path, home):
                continue
            for clash in self._clashes_in(around, path):
                if not clash.ordered_in:
                    yield self._repair(clash, around, editable)
                elif clash.ordered_in.position(clash.file, clash.at) < clash.ordered_in.position(
                    around.own, at
                ):
                    raise Leave("name-clash", clash.describe())

    def _units(self, around: Surroundings) -> list[str]:
        """The files that reach this one and that nothing includes, and the source files among the others."""
        headers, units = around.headers, []
        pending, seen = [around.path], {around.path}
        while pending:
            path = pending.pop()
            includers = set(headers.includers(path))
            if path not in self._standing_alone:
                _require_no_fragment(path, headers)
                self._standing_alone.add(path)
            c_files = {each for each in includers if each.endswith(C_SUFFIX)}
            if len(c_files) > 0 and headers.read(path).ask(_is_only_cpp):
                includers -= c_files  # Their include was taken for the wrong header of that name.
            if project.suffix_of(path) == C_SUFFIX:
                if not holds(around.file.masked, "__cplusplus"):
                    raise Leave("no-exceptions", f"it is compiled as C in {portable.relpath(path)}")
            elif not (includers and path.lower().endswith(project.HEADER_SUFFIXES)):
                units.append(path)
            pending += includers - seen
            seen.update(includers)
        return sorted(units) or [around.path]

    def _clashes_in(self, around: Surroundings, path: str) -> list[Clash]:
        """There are none in a unit that has the header already."""
        if path not in self._clashes:
            unit, rules = Unit(around, path), self._target.header
            if any(unit.ask(self._brings_header)):
                self._clashes[path] = []
            else:
                self._flags.require_none(path, around.headers.root)
                self._clashes[path] = [*macro_clashes(unit, rules), *name_clashes(unit, rules)]
        return self._clashes[path]

    def _brings_header(self, file: ProjectFile) -> bool:
        return any(which_header(include, self._target.headers) for include in file.includes)

    def _repair(self, clash: Clash, around: Surroundings, editable: Container[str]) -> Repair:
        path = clash.file.path
        if not clash.repair:
            raise Leave("name-clash", clash.describe())
        if path != around.path and (path not in editable or clash.file.ask(_is_off_limits)):
            raise Leave("name-clash", f"{clash.describe()}, which this run may not edit")
        return Repair(path, clash.file.line(clash.at), clash.repair)
