"""Gives a file with rewritten checks its includes, or leaves the checks if the header would do harm."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.includes import Includes, Position, as_written
from macromigrate.cpp.emit.style import Styles
from macromigrate.cpp.semantic.index import View
from macromigrate.model import Choices, Finding, Obstacle, Outcome, Repair
from macromigrate.ruleset.tables import Target
from macromigrate.text.source import Source

if TYPE_CHECKING:
    from macromigrate.cpp.include.gate import IncludeGate, IncludeRequest


class HeaderAdder:
    """Adds the includes to the files of one run."""

    def __init__(self, target: Target, settings: Settings, styles: Styles) -> None:
        self._target = target
        self._settings = settings
        self._styles = styles
        self._gate: IncludeGate | None = None

    def _request(self, view: View, choices: Choices) -> "IncludeRequest":
        if self._gate is None:  # A hook on a file that has the header already never loads the gate.
            from macromigrate.cpp.include import gate

            self._gate = gate.IncludeGate(
                self._target, self._settings, lambda path: self._styles.of(path).width
            )
        return self._gate.request(view, choices)

    def add_to(
        self,
        outcome: Outcome,
        source: Source,
        view: View,
        uses: list[int],
        others: Iterable[str],
        choices: Choices,
    ) -> Outcome:
        """Adds the includes to an outcome, or leaves its checks if something keeps the header out.

        `uses` are the sorted offsets of the rewritten checks, and `others` the includes of their forms.
        """
        includes = Includes(source, view.table.file, view.table.path, uses)
        wanted, placed = list({as_written(each) for each in others if not includes.has(each)}), {}
        if header := includes.missing_header(self._target):
            request = self._request(view, choices)
            position, spared = _position(includes, header, request, choices)
            needs, obstacles = request.judge(position.at)
            outcome = outcome._replace(obstacles=obstacles) if choices.ignores_obstacles else outcome
            if obstacles and not choices.ignores_obstacles:
                return outcome._replace(findings=_all_left(outcome.findings, obstacles.first()))
            outcome = outcome._replace(needs=needs, spared=spared, remarks=request.remarks)
            wanted.append(header)
            placed = {header: position} if spared or position != includes.position(header) else {}
        style = self._styles.of(view.table.path)
        return outcome._replace(support=tuple(includes.edits(wanted, style, placed)))


def _position(
    includes: Includes, header: str, request: "IncludeRequest", choices: Choices
) -> tuple[Position, tuple[Repair, ...]]:
    """Returns the header's sorted position, or a later one with the repairs that this spares."""
    position, repairs = includes.position(header), {}
    for definer in request.definers(position.at):
        file, at, _, edit = definer.clash
        repair = edit and Repair(file.path, file.line(at), edit)
        if definer.directive.start >= position.at and repair not in choices.made_anyway:
            repairs[definer] = repair
    if repairs:
        last = list(repairs)[-1]
        if later := includes.position_below(
            last.directive, f"This must follow the definition of {last.clash.word}."
        ):
            return later, tuple(filter(None, repairs.values()))
    return position, ()


def _all_left(findings: Iterable[Finding], obstacle: Obstacle) -> tuple[Finding, ...]:
    """Turns each rewrite into a check that is left because of the obstacle."""

    def left(rewrite: Finding) -> Finding:
        where = (rewrite.macro, rewrite.line, rewrite.column, rewrite.start, rewrite.end)
        return Finding(*where, reason=obstacle.reason, detail=obstacle.detail, flags=obstacle.flags)

    return tuple(left(each) if each.edit else each for each in findings)
