"""The code of a file from which a new exception would not get out, or would meet another handler."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from macromigrate.cpp.guards import forks, tasks
from macromigrate.cpp.guards.flow import Flow, Piece
from macromigrate.cpp.guards.handlers import Handler, catches, caught_type, changed_handler
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.guards.tries import Try, all_tries, written_tries
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.model import Leave
from macromigrate.text.search import find_pattern, holds

Loss = tuple[Piece, Leave]
Types = tuple[str, ...]  # An exception and its bases. There are none for a check that ends the process.
# `task();`, `(*task)();` or `queue_.front()();`
_RUNS_VARIABLE = r"(?x) (?: [;{] \s* [a-z]\w* | [)\]] ) \(\) \s* ;"


class _Regions:
    """Finds the outermost of some pieces of code around an offset."""

    def __init__(self, losses: Iterable[Loss]) -> None:
        self._losses: list[Loss] = []
        for loss in sorted(losses, key=lambda loss: (loss[0].start, -loss[0].end)):
            if not loss[0].is_value and (not self._losses or loss[0].end > self._losses[-1][0].end):
                self._losses.append(loss)

    def at(self, at: int) -> Leave | None:
        index = bisect_right(self._losses, at, key=lambda loss: loss[0].start)
        return self._losses[index - 1][1] if index and at < self._losses[index - 1][0].end else None


def _aliased(file: ProjectFile, name: str) -> str:
    """What `using Error = std::exception;` or a typedef makes the name mean."""
    pattern = rf"""(?x) \b using \s+ {name} \s* = (?P<using> [^;]* )
        | \b typedef \b (?P<typedef> [^;]* ) \b {name} \s* ;"""
    alias = holds(file.text, name) and re.search(pattern, file.text)
    return caught_type(alias["using"] or alias["typedef"] or "") if alias else ""


def _runners(header: ProjectFile, old: Types, new: Types) -> dict[str, Leave]:
    """The functions that run a callable which they are given, and lose its exception."""
    has_handlers = any(find_pattern(header.text, "catch", r"\s*\("))
    has_tasks = not old and header.ask(tasks.mentions_futures)
    if not (has_handlers or has_tasks):
        return {}
    flow = Flow(header)
    found = list(_from_callees(written_tries(header.scanned.scopes), old, new))
    # A pool's worker runs `task();`, which came through a queue from another function's parameter.
    pending = [loss for loss in found if re.search(_RUNS_VARIABLE, flow.code[loss[0].start : loss[0].end])]
    while pending:
        piece, leave = pending.pop()
        held = [(each, leave) for each in flow.following(piece) if each.is_value]
        found += held
        pending += held
    for span, reads in tasks.tasks(flow, tasks.launchers_in(header)) if has_tasks else ():
        if not reads:
            found.append((Piece(*span, is_value=True), Leave("in-task")))
    return {flow.runner_of(piece): leave for piece, leave in found}


def _from_callees(tries: Iterable[Try], old: Types, new: Types) -> Iterator[Loss]:
    for body, handlers in tries:
        if (handler := changed_handler(handlers, old, new)) and (old or handler.swallows):
            yield (
                Piece(*body),
                Leave("handler-changes" if old else "called-in-try", f"catch ({handler.caught})"),
            )


class Losses:
    """For the checks that throw `old` today, and would throw `new`."""

    def __init__(self, around: Surroundings, old: Types, new: Types) -> None:
        self._around = around
        self._old = old
        self._new = new
        self._flow = Flow(around.own)
        self._found: dict[Piece, Leave] = {}
        tries = [Try(body, list(map(self._without_alias, handlers))) for body, handlers in all_tries(around)]
        self._enclosing = _Regions(
            (Piece(*body), Leave("handler-changes" if old else "in-try", f"catch ({handler.caught})"))
            for body, handlers in tries
            if (handler := changed_handler(handlers, old, new))
        )
        self._spread(self._outermost(_from_callees(tries, old, new)))
        self._spread(self._given_to_runners())
        if not old:  # A check that throws today is lost in these places already.
            self._spread(self._in_coroutines())
            self._spread((Piece(*span), Leave("in-forked-child")) for span in forks.children(self._flow))
            self._spread_from_tasks()
        self._elsewhere = _Regions(self._found.items())

    def at(self, at: int) -> Leave | None:
        return self._enclosing.at(at) or self._elsewhere.at(at)

    def _outermost(self, losses: Iterable[Loss]) -> Iterator[Loss]:
        """Drops a piece that lies inside the one before, in the same function."""
        outer = Piece(0, 0)
        for piece, leave in losses:
            is_inside = outer.start <= piece.start and piece.end <= outer.end
            if not (is_inside and self._flow.callable_at(piece.start) is self._flow.callable_at(outer.start)):
                outer = piece
                yield piece, leave

    def _without_alias(self, handler: Handler) -> Handler:
        name = handler.caught.rpartition(":")[2]
        if not name.isidentifier() or catches(handler.caught, self._old + self._new):
            return handler
        return handler._replace(caught=next(self._around.ask(_aliased, name), handler.caught))

    @cached_property
    def _launchers(self) -> set[str]:
        return tasks.launchers(self._around)

    def _spread(self, losses: Iterable[Loss]) -> None:
        """Add the pieces, and all that runs from them."""
        flow, pending, runners = self._flow, list(losses), {""}
        while pending:
            piece, leave = pending.pop()
            if piece not in self._found:
                self._found[piece] = leave
                pending += ((following, leave) for following in flow.following(piece))
                if (runner := flow.runner_of(piece)) not in runners:
                    runners.add(runner)
                    pending += self._given_to(runner, leave)

    def _given_to(self, runner: str, leave: Leave) -> list[Loss]:
        if not runner or runner in self._launchers:  # A launcher's callers may yet read the future.
            return []
        return [(Piece(*span, is_value=True), leave) for span in self._flow.calls(runner)]

    def _given_to_runners(self) -> Iterator[Loss]:
        around = self._around
        for runners in around.headers.ask(around.reached, _runners, self._old, self._new).values():
            for runner, leave in runners.items():
                yield from self._given_to(runner, leave)

    def _in_coroutines(self) -> Iterator[Loss]:
        for keyword in find_pattern(self._flow.code, "co_", r"(?<!\w...)(?:await|yield|return)\b"):
            if coroutine := self._flow.callable_at(keyword.start()):
                yield Piece(coroutine.opening, coroutine.end), Leave("in-coroutine")

    def _spread_from_tasks(self) -> None:
        """A task is lost if its future is not read, or is read where the exception would be lost."""
        pending = list(tasks.tasks(self._flow, self._launchers))
        while pending:
            regions, lost, safe = _Regions(self._found.items()), [], []
            for span, reads in pending:
                leave = next(filter(None, map(regions.at, sorted(reads))), None)
                if not reads:
                    leave = Leave("in-task", f"it is started on line {self._around.own.line(span[0])}")
                if leave:
                    lost.append((Piece(*span, is_value=True), leave))
                else:
                    safe.append((span, reads))
            self._spread(lost)
            pending = safe if lost else []
