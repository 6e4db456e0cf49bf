"""Takes one C++ file from its text to its findings."""

from functools import cached_property
from typing import TYPE_CHECKING

from macromigrate.config.project import FRAGMENT_SUFFIXES, suffix_of
from macromigrate.config.settings import Settings
from macromigrate.cpp.checks import place_of
from macromigrate.cpp.emit import hoisting
from macromigrate.cpp.emit.debug_switches import with_shared_switches
from macromigrate.cpp.emit.header import HeaderAdder
from macromigrate.cpp.emit.rewriter import CheckRewriter
from macromigrate.cpp.emit.style import Styles
from macromigrate.cpp.emit.writer import CallWriter
from macromigrate.cpp.guards import variants
from macromigrate.cpp.guards.open_defines import require_closed, require_plain_ending
from macromigrate.cpp.guards.ownership import Ownership
from macromigrate.cpp.guards.reserved import require_free_names
from macromigrate.cpp.places.guards.macro_argument import is_in_macro_call
from macromigrate.cpp.places.registry import PlaceGuards
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import Project, View
from macromigrate.cpp.syntax.catalog import Catalog, Entry
from macromigrate.cpp.syntax.encodings import refuse_ambiguous_backslashes
from macromigrate.cpp.syntax.markers import check_filter
from macromigrate.cpp.syntax.statements import (
    RunsInto,
    Site,
    Statement,
    declares_function,
    is_outside_functions,
    locate,
    read_statement,
)
from macromigrate.model import (
    NO_DECISION,
    Choices,
    Decision,
    Finding,
    Leave,
    Note,
    Outcome,
)
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.text.source import Source
from macromigrate.text.suppressions import CheckFilter

if TYPE_CHECKING:
    from macromigrate.cpp.emit.respelling import Respelling
    from macromigrate.cpp.lints.calls import TargetNames
    from macromigrate.cpp.lints.linter import FileLinter


class CppMigrator:
    """Holds what all files of one run and one set of settings share."""

    def __init__(self, settings: Settings, rulebook: Rulebook, catalog: Catalog) -> None:
        self.settings = settings
        self.rulebook = rulebook
        self.catalog = catalog
        self.target = rulebook.target(settings.to)
        self.writer = CallWriter(self.target, rulebook.wording, settings)
        self.styles = Styles(settings.line_length)
        self.header_adder = HeaderAdder(self.target, settings, self.styles)
        debug_only = {name for name, entries in catalog.entries.items() if entries[0].debug_only}
        self.places = PlaceGuards(settings, rulebook, debug_only)
        self._projects: dict[tuple[str, tuple[str, ...]], Project] = {}

    def project(self, root: str, include_folders: tuple[str, ...] = ()) -> Project:
        if (root, include_folders) not in self._projects:
            named = [
                name for dialect in self.catalog.dialects for name in dialect.headers + dialect.lookalikes
            ]
            headers = Headers(root, self.catalog.entries, named, include_folders)
            self._projects[root, include_folders] = Project(
                headers, self.rulebook.libraries, self.catalog.entries
            )
        return self._projects[root, include_folders]

    @cached_property
    def target_names(self) -> "TargetNames":
        from macromigrate.cpp.lints.calls import TargetNames

        return TargetNames(self.target)

    def linter(self, source: Source, view: View, choices: Choices) -> "FileLinter":
        from macromigrate.cpp.lints.linter import FileLinter

        return FileLinter(self.target_names, source, view, choices, self.settings, self.styles)

    def _view(self, source: Source, path: str, root: str, choices: Choices) -> View:
        return self.project(root, choices.include_folders).view_of(path, source.text)

    def lint(self, source: Source, path: str, root: str, choices: Choices) -> Outcome:
        refuse_ambiguous_backslashes(source)
        return Outcome(
            tuple(self.linter(source, self._view(source, path, root, choices), choices).findings())
        )

    def migrate(self, source: Source, path: str, root: str, choices: Choices) -> Outcome:
        view = self._view(source, path, root, choices)
        outcome = _FileMigration(self, source, view, choices).run()
        repairs = {*choices.repairs, *(repair.edit for repair in outcome.needs.in_file(path))}
        if len(repairs) == len(choices.repairs):
            return outcome
        # It runs again, since a repair may lie inside a check.
        return _FileMigration(self, source, view, choices._replace(repairs=tuple(sorted(repairs)))).run()


class _Found:
    """Holds a check, with its statement or the reason that it has none."""

    def __init__(self, source: Source, site: Site, statement: Statement | Leave) -> None:
        self.site = site
        self.statement = statement
        self.start = start = site.use.start
        self.end = start if isinstance(statement, Leave) else statement.end
        self.line = source.line(start)
        self.finding = Finding(site.use.name, self.line, source.column(start), start, self.end)


class _FileMigration:
    """Migrates the checks of one file. `run` is the whole path, and `_finding` that of one check."""

    def __init__(self, shared: CppMigrator, source: Source, view: View, choices: Choices) -> None:
        self.shared = shared
        self.settings = shared.settings
        self.source = source
        self.view = view
        self.path = view.table.path
        self.headers = view.project.headers
        self.choices = choices
        self.file = view.table.file
        self.may_be_fragment = suffix_of(self.path) in FRAGMENT_SUFFIXES
        style = shared.styles.of(self.path)
        self.respelling: Respelling | None = None
        if shared.catalog.old_namespaces:
            from macromigrate.cpp.emit import respelling

            self.respelling = respelling.Respelling(source, self.file, shared.catalog, shared.target, style)
        self.rewriter = CheckRewriter(shared.writer, source, view, style, choices, self.respelling)

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.file, self.path, self.headers, self.settings.trust, self.shared.rulebook)

    def run(self) -> Outcome:
        """Finds the checks, reads their statements, rewrites or leaves each, and adds the includes.

        `respelling` is set only for a dialect with old error names, and `answers` only if somebody supplies
        messages.
        """
        file, source = self.file, self.source
        refuse_ambiguous_backslashes(source)
        uses = self.shared.catalog.uses(file.masked)
        uses = self.respelling.told_apart(uses) if self.respelling else uses
        sites = [site for use in uses if (site := locate(file, use))]
        if functions := {site.use.name for site in sites if declares_function(site)}:
            self.ownership.functions = functions
        found = self._read(sites)
        if self.choices.words:
            from macromigrate.cpp.emit.offer import CppAnswers

            self.rewriter.answers = CppAnswers(
                self.choices.words, self.view.table, ((c.site, c.end) for c in found)
            )
        spans = [(check.start, check.end) for check in found]
        spans += self.respelling.spans if self.respelling else ()
        wanted = check_filter(source, file, self.choices, spans)
        findings = []
        # It goes backwards, so that a nested check is rewritten before the one that holds it.
        while found:
            check = found.pop()
            if wanted.includes(check.start, check.end):
                previous_end = found[-1].end if found else 0
                findings.append(self._finding(check, wanted, previous_end))
        notes = self._unused_comments(wanted)
        outcome = self._with_includes(Outcome(tuple(reversed(findings)), (), notes, self.choices.repairs))
        if self.rewriter.debug_switches:
            outcome = outcome._replace(
                findings=with_shared_switches(outcome.findings, self.rewriter.debug_switches, file)
            )
        return self.respelling.added_to(outcome, wanted, self.choices) if self.respelling else outcome

    def _unused_comments(self, wanted: CheckFilter) -> tuple[Note, ...]:
        """Lists the ignore comments that hide nothing, neither a check nor a mistake that `lint` finds."""
        unused = wanted.unused_comments()
        idle = self.shared.linter(self.source, self.view, self.choices).idle_comments() if unused else set()
        return tuple(note for note in unused if note in idle)

    def _finding(self, found: _Found, wanted: CheckFilter, previous_end: int) -> Finding:
        """Asks the guards about one check, and rewrites it. Any step may raise Leave, which leaves it."""
        if reason := wanted.reason_to_leave(found.start):
            return found.finding._replace(reason=reason)
        try:
            entry = self._entry_for(found.site)
            if isinstance(found.statement, Leave):
                raise Leave(*found.statement.args)
            decision = self.choices.decisions.get(found.start, NO_DECISION)
            self._require_rewritable(found.site, found.statement, entry, decision)
            switch = self._debug_switch(found.site, found.statement, entry)
            made = self.rewriter.rewrite(found.site, found.statement, entry, decision, switch, previous_end)
        except Leave as left:
            if left.reason == "cannot-guard":
                self.rewriter.last_without_switch = found.start
            return found.finding._replace(reason=left.reason, detail=left.detail, flags=left.flags)
        words = self.rewriter.answers.sheet.result(found.start) if self.rewriter.answers else None
        return found.finding._replace(
            edit=made.edit, doubts=made.doubts, words=words, is_lengthened=made.is_lengthened
        )

    def _read(self, sites: list[Site]) -> list[_Found]:
        calls, found, run_into = {site.use.opening for site in sites}, [], set()
        for site in sites:
            statement: Statement | Leave
            try:
                statement = read_statement(self.file, site, site.use.entries[0], calls)
            except Leave as left:
                statement = left.with_traceback(None)
                if left.reason == "used-as-expression" and site.use.entries[0].macro.test == "not-null":
                    statement = hoisting.statement_around(site, place_of(site, self.view).body) or statement
                if isinstance(left, RunsInto):
                    run_into.add(left.opening)
            if site.use.opening in run_into:  # Were it rewritten, the one before it would read as whole.
                statement = Leave("unfinished", "the check before it runs into it")
            found.append(_Found(self.source, site, statement))
        return found

    def _entry_for(self, site: Site) -> Entry:
        """Returns what a rule file says of the macro, or leaves a check that may be somebody else's."""
        if site.define and site.define.name in self.shared.catalog.entries:
            raise Leave("macro-definition")
        entry = self.ownership.entry_for(site.use)
        if entry.debug_only and self.settings.debug_checks == "leave":
            raise Leave("debug-only")
        return variants.in_this_project(entry, self.shared.target, self.headers)

    def _require_rewritable(self, site: Site, statement: Statement, entry: Entry, decision: Decision) -> None:
        self.shared.places.require_throwable(self.view, site, entry)
        if self.may_be_fragment and not site.define and is_outside_functions(site):
            raise Leave("fragment")
        if decision.leave:
            raise Leave(decision.leave, decision.detail)
        if site.define and statement.is_open:
            require_plain_ending(site, statement)
            require_closed(site.define, self.view, entry.dialect.expands_to_if)
        require_free_names(site, statement, self.shared.target, self.shared.writer.own_words)

    def _debug_switch(self, site: Site, statement: Statement, entry: Entry) -> str:
        """Returns the switch that keeps a debug-only check to debug builds."""
        if not entry.debug_only or self.settings.debug_checks != "guard":
            return ""
        switch = entry.macro.debug_guard or entry.dialect.debug_guard
        if statement.host:  # A release build runs the rest of the statement too.
            raise Leave("cannot-guard")
        if not switch or (switch.startswith("#") and (site.define or is_in_macro_call(site.scope))):
            raise Leave("cannot-guard")
        return switch

    def _with_includes(self, outcome: Outcome) -> Outcome:
        """Adds the includes. If the target's header would do harm here, all the checks are left after all."""
        if not self.rewriter.needs_header:
            return outcome
        uses = [edit.start for edit in reversed(self.rewriter.edits)]
        return self.shared.header_adder.add_to(
            outcome, self.source, self.view, uses, self.rewriter.includes, self.choices
        )
