"""Runs every lint over one file."""

from collections.abc import Callable, Iterator

from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.style import Styles
from macromigrate.cpp.lints import (
    cannot_throw,
    format_mismatch,
    not_a_bool,
    short_message,
    sign_mismatch,
    unsafe_copy,
)
from macromigrate.cpp.lints.calls import CallReader, TargetCall, TargetNames
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.markers import check_filter
from macromigrate.model import Choices, Finding, Note
from macromigrate.text.source import Source, Span
from macromigrate.text.suppressions import CheckFilter

# Each yields what it can prove of one call. rules/reasons/ has its summary and advice.
LINTS: dict[str, Callable[[TargetCall], Iterator[str]]] = {
    "format-mismatch": format_mismatch.find,
    "short-message": short_message.find,
    "not-a-bool": not_a_bool.find,
    "sign-mismatch": sign_mismatch.find,
    "unsafe-copy": unsafe_copy.find,
    "cannot-throw": cannot_throw.find,
}

_DEFAULTS = Settings()


class FileLinter:
    def __init__(
        self,
        target_names: TargetNames,
        source: Source,
        view: View,
        choices: Choices,
        settings: Settings = _DEFAULTS,
        styles: Styles | None = None,
    ) -> None:
        self.settings = settings
        self.styles = styles or Styles(settings.line_length)
        self.source = source
        self.view = view
        self.calls = CallReader(target_names, source, view).calls()
        self.choices = choices

    def findings(self) -> Iterator[Finding]:
        wanted = self._filter([(call.start, call.end) for call in self.calls])
        for call in self.calls:
            if wanted.includes(call.start, call.end) and not wanted.reason_to_leave(call.start):
                yield from self._findings_in(call)

    def idle_comments(self) -> set[Note]:
        """The ignore comments that hide no finding."""
        spans = [(call.start, call.end) for call in self.calls if self._findings_in(call)]
        return set(self._filter(spans).unused_comments())

    def _filter(self, spans: list[Span]) -> CheckFilter:
        return check_filter(self.source, self.view.table.file, self.choices, spans)

    def _findings_in(self, call: TargetCall) -> list[Finding]:
        found = [(name, detail) for name, find in LINTS.items() for detail in find(call)]
        if not found or self._is_namesake(call):
            return []
        source, start = self.source, call.start
        where = (call.site.use.name, source.line(start), source.column(start), start, call.end)
        return [Finding(*where, None, name, detail, is_lint=True) for name, detail in found]

    def _is_namesake(self, call: TargetCall) -> bool:
        """Whether the project has a macro of its own by that name, of which we know nothing."""
        view, name, target = self.view, call.site.use.name, call.target
        reached = view.reached  # This reads the headers, so it comes before `definitions`.
        definers = [path for path, _ in view.project.headers.definitions(name) if path in reached]
        if name in view.table.file.defines:
            definers.append(view.table.path)
        root, library = view.project.headers.root, (*target.headers, *target.header.library_folders)
        return any(
            not (which_header(path, target.headers) or which_header(path.removeprefix(root), library))
            for path in definers
        )
