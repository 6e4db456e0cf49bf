"""One C++ file, from its text to its findings."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from macromigrate.config.project import FRAGMENT_SUFFIXES, suffix_of
from macromigrate.config.settings import Settings
from macromigrate.cpp.checks import place_of, read_check
from macromigrate.cpp.emit.doubts import doubts_about
from macromigrate.cpp.emit.forms import FormChooser
from macromigrate.cpp.emit.header import HeaderAdder
from macromigrate.cpp.emit.placement import Placement, needs_braces
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Styles
from macromigrate.cpp.emit.writer import CallWriter
from macromigrate.cpp.guards import variants
from macromigrate.cpp.guards.ownership import Ownership
from macromigrate.cpp.guards.reserved import require_free_names
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.guards.throwing import ThrowGuard
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import Project, View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.syntax.catalog import Catalog, Entry
from macromigrate.cpp.syntax.encodings import refuse_ambiguous_backslashes
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.markers import check_filter, would_upset_linter
from macromigrate.cpp.syntax.statements import (
    RunsInto,
    Site,
    Statement,
    declares_function,
    is_outside_functions,
    locate,
    read_statement,
)
from macromigrate.cpp.syntax.type_names import read_type_name
from macromigrate.model import (
    NO_DECISION,
    Choices,
    Decision,
    Edit,
    Finding,
    Leave,
    Note,
    Outcome,
    starting_in,
)
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.text.source import Source, outermost
from macromigrate.text.suppressions import CheckFilter

if TYPE_CHECKING:
    from macromigrate.cpp.emit.offer import CppAnswers
    from macromigrate.cpp.emit.respelling import Respelling
    from macromigrate.cpp.lints.calls import TargetNames
    from macromigrate.cpp.lints.linter import FileLinter


class CppMigrator:
    """What all files of one run and one set of settings share."""

    def __init__(self, settings: Settings, rulebook: Rulebook, catalog: Catalog) -> None:
        self.settings = settings
        self.rulebook = rulebook
        self.catalog = catalog
        self.target = rulebook.target(settings.to)
        self.writer = CallWriter(self.target, rulebook.wording, settings)
        self.styles = Styles(settings.line_length)
        self.header_adder = HeaderAdder(self.target, settings, self.styles)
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
        # Again, since a repair may lie inside a check.
        return _FileMigration(self, source, view, choices._replace(repairs=tuple(sorted(repairs)))).run()


class _Found:
    """A check, with its statement or the reason that it has none."""

    def __init__(self, source: Source, site: Site, statement: Statement | Leave) -> None:
        self.site = site
        self.statement = statement
        self.start = start = site.use.start
        self.end = start if isinstance(statement, Leave) else statement.end
        self.line = source.line(start)
        self.where = (site.use.name, self.line, source.column(start), start, self.end)


class _FileMigration:
    def __init__(self, shared: CppMigrator, source: Source, view: View, choices: Choices) -> None:
        self.shared = shared
        self.settings = shared.settings
        self.source = source
        self.view = view
        self.path = view.table.path
        self.headers = view.project.headers
        self.choices = choices
        self.file = view.table.file
        self.macros = Macros(view)
        self.around = Surroundings(view)
        self.throw_guard = ThrowGuard(
            self.around, shared.target, self.settings, self.macros, shared.catalog.entries
        )
        self.edits: list[Edit] = []  # Latest offset first, and none inside another.
        self.style = shared.styles.of(self.path)
        self.may_be_fragment = suffix_of(self.path) in FRAGMENT_SUFFIXES
        self.includes: set[str] = set()
        self.needs_header = False
        self.last_unguarded = len(source.text)  # The offset of the nearest check left as `cannot-guard`.
        self.answers: CppAnswers | None = None
        self.respelling: Respelling | None = None
        if shared.catalog.old_namespaces:
            from macromigrate.cpp.emit import respelling

            self.respelling = respelling.Respelling(
                source, self.file, shared.catalog, shared.target, self.style
            )
        # These go into any check that is rewritten around them.
        self.small_edits = sorted([*choices.repairs, *(self.respelling.renamings if self.respelling else ())])

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.file, self.path, self.headers, self.settings.trust, self.shared.rulebook)

    def run(self) -> Outcome:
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

            self.answers = CppAnswers(self.choices.words, self.view.table, ((c.site, c.end) for c in found))
        spans = [(check.start, check.end) for check in found]
        spans += self.respelling.spans if self.respelling else ()
        wanted = check_filter(source, file, self.choices, spans)
        findings = []
        # Backwards, so that a nested check is rewritten before the one that holds it.
        while found:
            check = found.pop()
            if wanted.includes(check.start, check.end):
                findings.append(self._finding(check, wanted, found[-1].end if found else 0))
        notes = self._unused_comments(wanted)
        outcome = self._with_includes(Outcome(tuple(reversed(findings)), (), notes, self.choices.repairs))
        return self.respelling.added_to(outcome, wanted, self.choices) if self.respelling else outcome

    def _unused_comments(self, wanted: CheckFilter) -> tuple[Note, ...]:
        """One that hides a mistake from `lint` is in use."""
        unused = wanted.unused_comments()
        idle = self.shared.linter(self.source, self.view, self.choices).idle_comments() if unused else set()
        return tuple(note for note in unused if note in idle)

    def _finding(self, found: _Found, wanted: CheckFilter, previous_end: int) -> Finding:
        if reason := wanted.reason_to_leave(found.start):
            return Finding(*found.where, reason=reason)
        try:
            entry = self._meaning(found.site)
            if isinstance(found.statement, Leave):
                raise Leave(*found.statement.args)
            decision = self.choices.decisions.get(found.start, NO_DECISION)
            self._require_rewritable(found.site, found.statement, entry, decision)
            return self._rewrite(found, found.statement, entry, decision, previous_end)
        except Leave as left:
            if left.reason == "cannot-guard":
                self.last_unguarded = found.start
            return Finding(*found.where, None, left.reason, left.detail, left.flags)

    def _read(self, sites: list[Site]) -> list[_Found]:
        calls, found, run_into = {site.use.opening for site in sites}, [], set()
        for site in sites:
            statement: Statement | Leave
            try:
                statement = read_statement(self.file, site, site.use.entries[0], calls)
            except Leave as left:
                statement = left.with_traceback(None)
                if isinstance(left, RunsInto):
                    run_into.add(left.opening)
            if site.use.opening in run_into:  # Were it rewritten, the one before it would read as whole.
                statement = Leave("unfinished", "the check before it runs into it")
            found.append(_Found(self.source, site, statement))
        return found

    def _rewrite(
        self, found: _Found, statement: Statement, entry: Entry, decision: Decision, previous_end: int
    ) -> Finding:
        """Reads the check, chooses its form, writes the call, lays it out, and reads it back."""
        shared, site = self.shared, found.site
        context = CheckContext(self._place(site, decision), self.macros)
        entry, statement = variants.in_this_statement(entry, statement, self.source.text, context)
        nested = self._edits_before(statement.end)
        inner = outermost([*nested, *self._small_edits_in(site, statement)])
        check = read_check(self.source, statement, entry, context, inner)
        check = variants.as_defined(site.use.name, entry, check, context)
        form = FormChooser(shared.target, entry, context, decision.cautions).choose(check)
        # Binding would move a nested check out of the macro's arguments, where a second run could guard it.
        if form.bound and self.last_unguarded < statement.end:
            raise Leave("cannot-guard", "a check inside it cannot be guarded")
        keeps_error, kept = entry.style == "error", None
        if self.respelling and keeps_error:
            entry, kept = self.respelling.kept_error(site, statement, entry, check, inner)
        upsets_linter = partial(would_upset_linter, self.source, found.start, statement.end)
        reword = partial(self.answers.reworded, found.start, keeps_error) if self.answers else None
        call, includes, printed = shared.writer.write(
            check, form, entry, context, decision, upsets_linter, reword
        )
        if kept:
            call, includes = call._replace(message=kept), form.includes
        guard = self._debug_guard(site, entry)
        braces = needs_braces(site, statement, bool(guard), shared.target.expands_to_if)
        placement = Placement(self.source, site, statement, self.style, previous_end)
        edit, laid_out = placement.edit(call, guard, braces, decision.around)
        check_replacement(laid_out, call, shared.target.message.style != "concat" and not keeps_error)
        self.edits[len(self.edits) - len(nested) :] = [edit]  # It holds the nested edits now.
        self.includes.update(includes)
        self.needs_header |= not keeps_error  # A check that builds the target's error has it already.
        words = self.answers.sheet.result(found.start) if self.answers else None
        if not self.choices.wants_doubts:
            return Finding(*found.where, edit, words=words)
        return Finding(*found.where, edit, doubts=doubts_about(check, form, printed, context), words=words)

    def _place(self, site: Site, decision: Decision) -> Place:
        place = place_of(site, self.view)
        for expression, type_name in decision.types.items():
            told = resolve(read_type_name(type_name), place)
            # The compiler was asked through a reference, which hides whether it is a bit-field.
            is_field = told.is_integral and parse(expression).kind in ("name", "member")
            place.types[expression] = told._replace(is_bit_field=is_field)
        return place

    def _edits_before(self, end: int) -> list[Edit]:
        """Those of the checks nested in the statement that ends there, in order."""
        first = len(self.edits)
        while first and self.edits[first - 1].start < end:
            first -= 1
        return self.edits[first:][::-1]

    def _small_edits_in(self, site: Site, statement: Statement) -> list[Edit]:
        """Less the line breaks among them, since the check is laid out anew."""
        edits = starting_in(self.small_edits, site.use.start, statement.end)
        return [edit for edit in edits if not edit.text.isspace()]

    def _meaning(self, site: Site) -> Entry:
        if site.define and site.define.name in self.shared.catalog.entries:
            raise Leave("macro-definition")
        entry = self.ownership.entry_for(site.use)
        if entry.debug_only and self.settings.debug_checks == "leave":
            raise Leave("debug-only")
        return variants.in_this_project(entry, self.shared.target, self.headers)

    def _require_rewritable(self, site: Site, statement: Statement, entry: Entry, decision: Decision) -> None:
        self.throw_guard.require_throwable(site, entry)
        if self.may_be_fragment and not site.define and is_outside_functions(site):
            raise Leave("fragment")
        if decision.leave:
            raise Leave(decision.leave, decision.detail)
        require_free_names(site, statement, self.shared.target, self.shared.writer.own_words)

    def _debug_guard(self, site: Site, entry: Entry) -> str:
        """The switch that keeps a debug-only check to debug builds."""
        if not entry.debug_only or self.settings.debug_checks != "guard":
            return ""
        guard = entry.macro.debug_guard or entry.dialect.debug_guard
        if not guard or (guard.startswith("#") and (site.define or self.throw_guard.in_macro_call(site))):
            raise Leave("cannot-guard")
        return guard

    def _with_includes(self, outcome: Outcome) -> Outcome:
        """If the target's header would do harm here, all the checks are left after all."""
        if not self.needs_header:
            return outcome
        uses = [edit.start for edit in reversed(self.edits)]
        return self.shared.header_adder.add_to(
            outcome, self.source, self.view, uses, self.includes, self.choices
        )
