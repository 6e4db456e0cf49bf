"""One C++ file, from its text to its findings."""

import re
from functools import partial
from operator import attrgetter
from os.path import commonprefix

from macromigrate.cpp.catalog import Catalog, Entry
from macromigrate.cpp.choose import Chooser
from macromigrate.cpp.declarations import Declarations
from macromigrate.cpp.definitions import Definitions
from macromigrate.cpp.evidence import Evidence
from macromigrate.cpp.headers import Headers
from macromigrate.cpp.includes import Includes
from macromigrate.cpp.lex import WORD, tokens_hiding_code
from macromigrate.cpp.macros import Macros
from macromigrate.cpp.operands import Operands
from macromigrate.cpp.ownership import Ownership
from macromigrate.cpp.placement import Placement
from macromigrate.cpp.places import Places
from macromigrate.cpp.read import read_check
from macromigrate.cpp.selfcheck import check_replacement
from macromigrate.cpp.statement import (
    RunsInto,
    Site,
    Statement,
    declares_function,
    is_outside_functions,
    locate,
    read_statement,
)
from macromigrate.cpp.write import Writer
from macromigrate.lazy import lazy
from macromigrate.model import NO_DECISION, Choices, Decision, Edit, FileError, Finding, Leave, Outcome
from macromigrate.project import suffix_of
from macromigrate.rulebook import Rulebook
from macromigrate.settings import Settings
from macromigrate.source import Source
from macromigrate.steps import Batch, Steps
from macromigrate.suppressions import Suppressions, is_generated

DEFAULT_LINE_LENGTH = 80


class CppMigrator:
    """What all files of one run and one set of settings share."""

    def __init__(self, settings: Settings, rulebook: Rulebook, catalog: Catalog) -> None:
        self.settings = settings
        self.rulebook = rulebook
        self.catalog = catalog
        self.target = rulebook.target(settings.to)
        self.writer = Writer(self.target, rulebook.wording, settings)
        self.reserved_prefix = commonprefix(self.target.reserved_names)
        self._headers: dict[str, Headers] = {}

    def headers(self, root: str) -> Headers:
        if root not in self._headers:
            named = [
                name for dialect in self.catalog.dialects for name in dialect.headers + dialect.lookalikes
            ]
            self._headers[root] = Headers(root, self.catalog.entries, named)
        return self._headers[root]

    def migration(self, source: Source, path: str, root: str, choices: Choices) -> Steps[Outcome]:
        headers = self.headers(root)
        headers.in_progress[path] = own = Declarations(source.text)
        try:
            return (yield from _FileMigration(self, source, own, path, headers, choices).steps())
        finally:
            del headers.in_progress[path]


class _Found:
    """A check, with its statement or the reason that it has none."""

    def __init__(self, source: Source, site: Site, statement: Statement | Leave) -> None:
        self.site = site
        self.statement = statement
        self.start = start = site.use.start
        self.end = start if isinstance(statement, Leave) else statement.end
        self.line = source.line(start)
        self.where = (site.use.name, self.line, source.column(start), start, self.end)


def _refuse_ambiguous_backslashes(source: Source) -> None:
    """In GBK and Shift-JIS a character can end in the byte of a backslash, and so hide a closing quote."""
    for suspect in () if source.text.isascii() else re.finditer(r'\\(?<=[\udc80-\udcff].)"', source.text):
        line = source.text[source.line_start(suspect.start()) : source.line_end(suspect.start())]
        if any(
            token[0][0] == '"' and token.end() == len(line) and line[-1] != '"'
            for token in tokens_hiding_code(line)
        ):
            raise FileError(
                f"on line {source.line(suspect.start())} the last byte of a character reads as a backslash; "
                "save the file as UTF-8"
            )


class _FileMigration:
    def __init__(
        self,
        shared: CppMigrator,
        source: Source,
        own: Declarations,
        path: str,
        headers: Headers,
        choices: Choices,
    ) -> None:
        self.shared = shared
        self.settings = shared.settings
        self.source = source
        self.path = path
        self.headers = headers
        self.choices = choices
        self.file = own.file
        self.macros = Macros(self.file, path, headers)
        self.known = Definitions(own, partial(headers.paired, path, self.file))
        self.places = Places(
            self.file,
            shared.target,
            self.settings,
            self.macros,
            self.known,
            shared.catalog.entries,
        )
        self.edits: list[Edit] = []  # Latest offset first, and none inside another.
        self.findings: list[Finding] = []
        self.width = self.settings.line_length or DEFAULT_LINE_LENGTH
        self.is_inl = suffix_of(path) == ".inl"
        self.includes: set[str] = set()

    @lazy
    def ownership(self) -> Ownership:
        return Ownership(self.file, self.path, self.headers, self.settings.trust, self.shared.rulebook)

    def steps(self) -> Steps[Outcome]:
        file, source = self.file, self.source
        _refuse_ambiguous_backslashes(source)
        yield None
        uses = self.shared.catalog.uses(file.masked)
        yield None
        sites = [site for use in uses if (site := locate(file, use))]
        yield None
        if functions := {site.use.name for site in sites if declares_function(site)}:
            self.ownership.functions = functions
        found = self._read(sites)
        yield None
        spans = [(check.start, check.end) for check in found]
        suppressions = Suppressions(source, lambda at: file.masked[at] == " ", spans)
        generated = bool(sites) and is_generated(source.text[: min(file.first_code, 10_000)])
        # Backwards, so that a nested check is rewritten before the one that holds it.
        batch, batch_start = Batch(), len(source.text)
        while found:
            check = found.pop()
            if self.choices.lines is not None and not self.choices.covers(check.line, source.line(check.end)):
                continue
            if generated or suppressions.ignores(check.start):
                self.findings.append(
                    Finding(*check.where, reason="generated-file" if generated else "ignored")
                )
                continue
            if check.end > batch_start:  # It needs the edits of those inside it, so it opens a new batch.
                batch.finish()
            batch.add(self._rewrite(check, found[-1].end if found else 0))
            batch_start = check.start
        yield from batch.remaining_steps()
        yield None
        findings = tuple(sorted(self.findings, key=attrgetter("start")))
        return Outcome(findings, tuple(self._support()), tuple(suppressions.unused()))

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

    def _rewrite(self, found: _Found, previous_end: int) -> Steps[None]:
        shared, site, statement, start = self.shared, found.site, found.statement, found.start
        try:
            entry = self._meaning(site)
            if isinstance(statement, Leave):
                raise Leave(*statement.args)
            yield None
            decision = self.choices.decisions.get(start, NO_DECISION)
            self._require_rewritable(site, statement, entry, decision)
            yield None
            parameters = (site.define.parameters or ()) if site.define else ()
            evidence = Evidence(self.known, self.known.own, site.scopes, start, parameters)
            operands = Operands(evidence, self.macros, parameters, shared.rulebook.wording["lookups"])
            nested = self._edits_before(statement.end)
            check, arguments = read_check(self.source, statement, entry, operands, nested)
            yield None
            chooser = Chooser(shared.target, operands, decision.cautions, self.settings.unsafe_fixes)
            form = chooser.choose(check)
            yield None
            call, includes, copied_values = yield from shared.writer.write(
                check, form, arguments, entry, operands, decision
            )
            yield None
            guard = self._guard(site, entry)
            placement = Placement(self.source, site, statement, self.width, previous_end)
            edit, laid_out = placement.edit(
                call, guard, self._needs_braces(site, statement, guard), decision.around
            )
            yield None
            check_replacement(laid_out, call, shared.target.message.style != "concat")
        except Leave as left:
            self.findings.append(Finding(*found.where, None, left.reason, left.detail, left.flags))
            return
        # The nested edits are still the last, since a check that has any is the first of its batch.
        self.edits[len(self.edits) - len(nested) :] = [edit]
        self.includes.update(includes)
        self.findings.append(
            Finding(*found.where, edit, copied_operands=form.copied, copied_values=copied_values)
        )

    def _edits_before(self, end: int) -> list[Edit]:
        """Those of the checks nested in the statement that ends there, in order."""
        first = len(self.edits)
        while first and self.edits[first - 1].start < end:
            first -= 1
        return self.edits[first:][::-1]

    def _meaning(self, site: Site) -> Entry:
        if site.define and site.define.name in self.shared.catalog.entries:
            raise Leave("macro-definition")
        entry = self.ownership.entry_for(site.use)
        if entry.debug_only and self.settings.debug_checks == "leave":
            raise Leave("debug-only")
        return entry

    def _require_rewritable(self, site: Site, statement: Statement, entry: Entry, decision: Decision) -> None:
        self.places.require_throwable(site, entry)
        if self.is_inl and not site.define and is_outside_functions(site):
            raise Leave("fragment")
        if decision.leave:
            raise Leave(decision.leave, decision.detail)
        self._require_free_names(site, statement)

    def _require_free_names(self, site: Site, statement: Statement) -> None:
        # A #define's parameter would replace that word in what we write, too.
        if site.define and (
            captured := self.shared.writer.own_words.intersection(site.define.parameters or ())
        ):
            raise Leave("reserved-name", min(captured))
        start, reserved = site.use.start, self.shared.target.reserved_names
        if reserved and self.source.text.find(self.shared.reserved_prefix, start, statement.end) >= 0:
            for word in WORD.findall(site.code, start, statement.end):
                if word in reserved:
                    raise Leave("reserved-name", word)

    def _guard(self, site: Site, entry: Entry) -> str:
        if not entry.debug_only or self.settings.debug_checks != "guard":
            return ""
        guard = entry.dialect.debug_guard
        if not guard or (guard.startswith("#") and (site.define or self.places.in_macro_call(site))):
            raise Leave("cannot-guard")
        return guard

    def _needs_braces(self, site: Site, statement: Statement, guard: str) -> bool:
        """Whether, without braces, a guard or the target's own `if` could take or lose an `else`."""
        if not (guard or self.shared.target.expands_to_if):
            return False
        following = re.compile(r"\s*(?:(else|while)\b|(\Z))?").match(
            site.code, statement.end, site.scopes.root.end
        )
        ends_define = bool(site.define and following and following[2] is not None)
        return ends_define or (statement.unbraced and bool(guard or (following and following[1])))

    def _support(self) -> list[Edit]:
        if not self.edits:
            return []
        target = self.shared.target
        wanted: dict[str, tuple[str, ...]] = dict.fromkeys(sorted(self.includes), ())
        if target.include:
            spelled = target.include if target.include.startswith("<") else f'"{target.include}"'
            wanted[spelled] = target.provided_by
        includes = Includes(self.source, self.file, self.path, self.edits[-1].start, self.edits[0].start)
        return includes.edits(wanted.items())
