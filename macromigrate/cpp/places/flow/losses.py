"""Finds out whether any chain of steps from a check ends where its exception would be lost."""

from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from macromigrate.cpp.places.flow.steps import Onward, Step, Steps
from macromigrate.model import Leave


class _Loss(NamedTuple):
    """Describes a place where an exception is lost, `distance` steps away.

    The nearest loss is reported, so that the answer does not depend on which check asks first.
    """

    distance: int
    reason: str
    detail: str


class Losses:
    """Searches the steps of one file for losses. Each step is visited once, however many checks reach it."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._known: dict[Step, _Loss | None] = {}

    def after(self, start: Step) -> Leave | None:
        """Returns the reason for the nearest loss that can be reached from a step, or None."""
        if start not in self._known:
            self._solve(start)
        loss = self._known[start]
        return loss and Leave(loss.reason, loss.detail)

    def _solve(self, start: Step) -> None:
        """Walks forward to all the unvisited steps, and then carries each loss back along the ways to it."""
        known, order, fresh = self._known, count(), [start]
        ways_to: dict[Step, list[tuple[Step, Onward]]] = {start: []}
        candidates: list[tuple[_Loss, int, Step, Onward]] = []
        for step in fresh:
            for way in self._steps.after(step):
                if isinstance(way.to, Leave):
                    heappush(candidates, (_Loss(0, way.to.reason, way.to.detail), next(order), step, way))
                elif way.to not in known:
                    fresh += [] if way.to in ways_to else [way.to]
                    ways_to.setdefault(way.to, []).append((step, way))
                elif loss := known[way.to]:
                    heappush(candidates, (loss._replace(distance=loss.distance + 1), next(order), step, way))
        known.update(dict.fromkeys(fresh))
        while candidates:
            loss, _, step, way = heappop(candidates)
            if known[step] is None and (way.is_possible is None or way.is_possible()):
                known[step] = loss
                for earlier, way in ways_to[step]:
                    heappush(
                        candidates, (loss._replace(distance=loss.distance + 1), next(order), earlier, way)
                    )
