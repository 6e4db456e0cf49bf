"""This module runs the selected lints over one file, and gathers their fixes."""

from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter

from macromigrate.config.schema import unknown
from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.style import Styles
from macromigrate.cpp.lints import (
    cannot_throw,
    format_mismatch,
    indirect_message,
    never_fails,
    not_a_bool,
    not_thrown,
    short_message,
    sign_mismatch,
    unsafe_copy,
    untyped_message,
)
from macromigrate.cpp.lints.calls import CallReader, TargetCall, TargetNames
from macromigrate.cpp.lints.fixes import CallFixer
from macromigrate.cpp.lints.mistakes import Mistake
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.markers import check_filter
from macromigrate.model import Choices, Edit, Finding, Note, UsageError
from macromigrate.text.source import Source, Span
from macromigrate.text.suppressions import CheckFilter

# Each yields what it can prove of one call, and rules/reasons/ describes it. Fixes are made in this order.
LINTS: dict[str, Callable[[TargetCall], Iterator[Mistake]]] = {
    "format-mismatch": format_mismatch.find,
    "short-message": short_message.find,
    "untyped-message": untyped_message.find,
    "indirect-message": indirect_message.find,
    "never-fails": never_fails.find,
    "not-thrown": not_thrown.find,
    "not-a-bool": not_a_bool.find,
    "sign-mismatch": sign_mismatch.find,
    "unsafe-copy": unsafe_copy.find,
    "cannot-throw": cannot_throw.find,
}
_ONLY_IF_SELECTED = ("indirect-message",)
_ALL = "ALL"


@cache
def chosen_lints(select: tuple[str, ...], ignore: tuple[str, ...]) -> list[str]:
    """Returns the lints to run. A lint's own name outranks `ALL`, and else `ignore` outranks `select`."""
    for name in (*select, *ignore):
        if name != _ALL and name not in LINTS:
            raise UsageError(unknown("lint", name, (*LINTS, _ALL)))

    def is_on_unless_named(name: str) -> bool:
        return _ALL not in ignore and (_ALL in select if select else name not in _ONLY_IF_SELECTED)

    return [name for name in LINTS if name not in ignore and (name in select or is_on_unless_named(name))]


class FileLinter:
    def __init__(
        self,
        target_names: TargetNames,
        source: Source,
        view: View,
        choices: Choices,
        settings: Settings,
        styles: Styles,
    ) -> None:
        self.source = source
        self.view = view
        self.choices = choices
        self.settings = settings
        self.styles = styles
        self.lints = chosen_lints(settings.select, settings.ignore)
        self.calls = CallReader(target_names, source, view).calls()
        self._edits: list[Edit] = []

    def findings(self) -> list[Finding]:
        wanted = self._filter([(call.start, call.end) for call in self.calls])
        found: list[Finding] = []
        # A call inside another is mended first, since the other's fix holds it.
        for call in sorted(self.calls, key=attrgetter("end")):
            if wanted.includes(call.start, call.end) and not wanted.reason_to_leave(call.start):
                found += self._findings_in(call)
        return sorted(found, key=attrgetter("start"))

    def idle_comments(self) -> set[Note]:
        """Returns the ignore comments that hide no mistake, whichever lints are selected."""
        lints = list({*self.lints, *chosen_lints((), ())})
        spans = [(call.start, call.end) for call in self.calls if self._mistakes_in(call, lints)]
        return set(self._filter(spans).unused_comments())

    def _filter(self, spans: list[Span]) -> CheckFilter:
        return check_filter(self.source, self.view.table.file, self.choices, spans)

    def _mistakes_in(self, call: TargetCall, lints: list[str]) -> list[tuple[str, Mistake]]:
        found = [(name, mistake) for name in lints for mistake in LINTS[name](call)]
        return found if found and not self._is_namesake(call) else []

    def _findings_in(self, call: TargetCall) -> Iterator[Finding]:
        found = self._mistakes_in(call, self.lints)
        if not found:
            return
        allowed = [mistake for _, mistake in found if self.settings.unsafe_fixes or not mistake.is_unsafe]
        fixer = CallFixer(call, self.styles.of(self.view.table.path), self._edits)
        if edit := fixer.edit(allowed):
            self._edits.append(edit)
        source, start = self.source, call.start
        where = (call.name, source.line(start), source.column(start), start, call.end)
        for name, mistake in found:
            flags = "--unsafe-fixes" if mistake.fix and mistake not in allowed else ""
            own_edit = edit if mistake in fixer.mended else None
            yield Finding(*where, own_edit, name, mistake.detail, flags, is_lint=True)

    def _is_namesake(self, call: TargetCall) -> bool:
        """Says whether the project has a macro of its own by that name, of which we know nothing."""
        view, name, target = self.view, call.wraps or call.name, call.target
        reached = view.reached  # This reads the headers, so it comes before `definitions`.
        definers = [path for path, _ in view.project.headers.definitions(name) if path in reached]
        if name in view.table.file.defines:
            definers.append(view.table.path)
        root, library = view.project.headers.root, (*target.headers, *target.header.library_folders)
        return any(
            not (which_header(path, target.headers) or which_header(path.removeprefix(root), library))
            for path in definers
        )
