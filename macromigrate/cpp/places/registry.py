"""Lists the guards, and asks them about each check. A new one gets a file in guards/ and a line here."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from macromigrate.config import portable
from macromigrate.config.settings import Settings
from macromigrate.cpp.places.flow.handover import Handover
from macromigrate.cpp.places.flow.losses import Losses
from macromigrate.cpp.places.flow.steps import Held, Step, Steps, Thrown
from macromigrate.cpp.places.flow.variables import Variable
from macromigrate.cpp.places.guards import (
    c_callback,
    constexpr,
    coroutine,
    deleter,
    destructor,
    device_code,
    extern_c,
    forked_child,
    held_resource,
    library_override,
    macro_argument,
    noexcept,
    openmp,
    task,
    try_block,
    unjoined_thread,
)
from macromigrate.cpp.places.macro_uses import uses_of_macro
from macromigrate.cpp.places.names import merged
from macromigrate.cpp.places.spot import Change, GuardedFile, Spot
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import Symbol, SymbolTable
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.statements import Site
from macromigrate.model import Leave
from macromigrate.ruleset.rulebook import Rulebook, reasons
from macromigrate.text.search import find_pattern

Guard = Callable[[Spot], Leave | None]
HandoverGuard = Callable[[Handover], Iterator[Leave | int]]
Concerns = Callable[[GuardedFile], bool]

# These judge only the place where the check itself is written, so a check in a function that is called from
# there is rewritten. A guard belongs here if the new code would not compile there, or if an exception that
# gets there ends the process, much as the old check did. --unsafe-fixes overrides a reason marked `unsafe`.
WHERE_IT_STANDS: tuple[Guard, ...] = (
    macro_argument.find,
    device_code.find,
    constexpr.find,
    destructor.find,
    noexcept.find,
    extern_c.find,
    openmp.find,
    deleter.find,
)
# These also judge each call in the file that leads to the check. A guard belongs here if the program would go
# on in a wrong state after the exception. Each comes with a quick test of whether it concerns the file.
ON_ITS_WAY: tuple[tuple[Concerns, Guard], ...] = (
    (try_block.concerns, try_block.find),
    (coroutine.concerns, coroutine.find),
    (forked_child.concerns, forked_child.find),
    (held_resource.concerns, held_resource.find),
    (unjoined_thread.concerns, unjoined_thread.find),
    (library_override.concerns, library_override.find),
)
# These judge the code that is handed the check's function or lambda, as `std::async` is. Instead of a reason
# to leave the check, one may yield an offset at which the exception is thrown again, such as a `get()`.
WHEN_HANDED_OVER: tuple[tuple[Concerns, HandoverGuard], ...] = (
    (task.concerns, task.find),
    (c_callback.concerns, c_callback.find),
)
# A check whose message is a typed error already is left only for these reasons, where it would not compile.
_FOR_KEPT_ERRORS = ("in-macro-argument", "in-device-code")
_DEEPEST_MACRO = 8


class PlaceGuards:
    """Asks the guards about each check. All the files of a run that have the same settings share one."""

    def __init__(self, settings: Settings, rulebook: Rulebook, debug_only: Collection[str]) -> None:
        self._new = rulebook.target(settings.to).throws
        self._rewrites_unsafe = settings.unsafe_fixes
        self._kept = debug_only if settings.debug_checks == "leave" else ()
        self._names = merged(rulebook.libraries)

    def require_throwable(self, view: View, site: Site, entry: Entry) -> None:
        """Raises Leave if the check stands where a throw would not do what it does today."""
        flow = self.flow_in(view, entry.macro.throws or entry.dialect.throws)
        for leave in self._objections(flow, site.use.start, _DEEPEST_MACRO):
            if entry.style != "error" or leave.reason in _FOR_KEPT_ERRORS:
                raise Leave(*leave.args)
        if (
            site.define
            and entry.dialect.works_on_device
            and device_code.DEVICE_WORD.search(flow.guarded.file.masked)
        ):
            raise Leave("in-device-code")

    def flow_in(self, view: View, old: tuple[str, ...]) -> "FileFlow":
        """Returns a file's one FileFlow for checks that throw `old` today, which is empty if they abort."""
        flows = view.analysis(_flows)
        if (self, old) not in flows:
            flows[self, old] = FileFlow(
                self, GuardedFile(view, self._names, Change(old, self._new), self._kept)
            )
        return flows[self, old]

    def _objections(self, flow: "FileFlow", at: int, depth: int) -> Iterator[Leave]:
        """Yields each reason to leave the check at an offset. `depth` limits how far macros are followed."""
        spot = flow.guarded.spot(at, is_check=True)
        for find in WHERE_IT_STANDS:
            if (leave := find(spot)) and not (self._rewrites_unsafe and reasons()[leave.reason].unsafe):
                yield leave
        if not self._rewrites_unsafe and (leave := flow.loss_after(Thrown(at, is_own=True))):
            yield leave
        if depth and (define := flow.guarded.file.define_at(at)):
            if define not in flow.macro_objections:
                flow.macro_objections[define] = []  # A macro does not expand inside itself.
                flow.macro_objections[define] = self._objections_to_uses(flow, define, depth - 1)
            yield from flow.macro_objections[define]

    def _objections_to_uses(self, flow: "FileFlow", define: Define, depth: int) -> list[Leave]:
        """A check in a #define is left if any file uses that macro where a check would be left."""
        found: dict[str, Leave] = {}
        for view, at in uses_of_macro(define, flow.guarded.view):
            there = self.flow_in(view, flow.guarded.change.old)
            for leave in self._objections(there, at, depth):
                if leave.reason not in found:
                    found[leave.reason] = Leave(
                        leave.reason,
                        f"see its use at {portable.relpath(view.table.path)}:{there.guarded.file.line(at)}",
                    )
        return list(found.values())


def _flows(view: View) -> dict[tuple[PlaceGuards, tuple[str, ...]], "FileFlow"]:
    return {}


class FileFlow:
    """Follows exceptions through one file, and asks the guards at each step."""

    def __init__(self, guards: PlaceGuards, guarded: GuardedFile) -> None:
        self._guards = guards
        self.guarded = guarded
        self.macro_objections: dict[Define, list[Leave]] = {}
        self._is_busy = False

    @cached_property
    def _on_its_way(self) -> list[Guard]:
        """These are the guards of ON_ITS_WAY that concern this file.

        For a check that throws today, only a `try` can treat the new exception differently.
        """
        listed = ((try_block.concerns, try_block.find),) if self.guarded.change.old else ON_ITS_WAY
        return [find for concerns, find in listed if concerns(self.guarded)]

    @cached_property
    def _takers(self) -> list[HandoverGuard]:
        """These are the guards of WHEN_HANDED_OVER that concern the file's own text."""
        listed = () if self.guarded.change.old else WHEN_HANDED_OVER
        return [find for concerns, find in listed if concerns(self.guarded)]

    @cached_property
    def is_risky(self) -> bool:
        """Says whether the file's own code may lose the exception of a callable that it is handed."""
        return try_block.may_swallow(self.guarded) or task.find in self._takers

    @cached_property
    def _risky_headers(self) -> list["FileFlow"]:
        view = self.guarded.view
        paths = (path for path in view.survey(_has_handlers_or_tasks) if path != view.table.path)
        return [flow for path in paths if (flow := self._of_header(view.table_of(path))).is_risky]

    @cached_property
    def _when_handed_over(self) -> list[HandoverGuard]:
        """A header may declare the function that returns a future, so its guards concern this file too."""
        wanted = {find for flow in (self, *self._risky_headers) for find in flow._takers}
        return [find for _, find in WHEN_HANDED_OVER if find in wanted]

    @cached_property
    def _losses(self) -> Losses:
        guarded = self.guarded
        guarded.risky_headers = [flow.guarded.view.table.path for flow in self._risky_headers]
        follows_calls = bool(self._on_its_way or self._risky_headers or self._when_handed_over)
        return Losses(Steps(guarded, self._at_spot, self._at_handover, follows_calls, bool(self._on_its_way)))

    def _of_header(self, table: SymbolTable) -> "FileFlow":
        return self._guards.flow_in(self.guarded.view.project.view_from(table), self.guarded.change.old)

    def loss_after(self, step: Step) -> Leave | None:
        """Returns the reason why an exception may be lost at or after this step, or None."""
        if self._is_busy:  # Headers that include each other have led back here.
            return None
        self._is_busy = True
        try:
            return self._losses.after(step)
        finally:
            self._is_busy = False

    def _at_spot(self, spot: Spot) -> Leave | None:
        for find in self._on_its_way:
            if leave := find(spot):
                return leave
        return None

    def _at_handover(self, handover: Handover) -> Iterator[Step | Leave]:
        finders = [deleter.find_handed, *self._when_handed_over]
        for find in () if self.guarded.change.old else finders:
            if found := list(find(handover)):
                yield from (Thrown(each) if isinstance(each, int) else each for each in found)
                return
        for function in handover.declarations:
            yield from self._into(function, handover)

    def _into(self, function: Symbol, handover: Handover) -> Iterator[Step | Leave]:
        """Follows the callable into the parameter of a function whose body is visible."""
        body, parameters = function.body, function.declaration.parameters
        if not (body and parameters):
            return
        name = parameters[min(handover.position, len(parameters) - 1)].name
        held, view = Held(Variable(name, body.scope.start, body.scope.end)), self.guarded.view
        if body.table is view.table:
            yield held
        elif leave := self._of_header(body.table).loss_after(held):
            is_in_handler = leave.reason in try_block.REASONS
            yield (
                leave
                if is_in_handler
                else Leave(leave.reason, f"it is handed to {handover.name.lstrip('.')}")
            )


def _has_handlers_or_tasks(file: ProjectFile) -> bool:
    return any(
        any(find_pattern(file.text, word, r"\s*[<(]")) for word in ("catch", "uture", "_task", "async")
    )
