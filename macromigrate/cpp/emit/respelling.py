"""Gives the error constructors that are written with an older namespace the target's own."""

import re
from collections.abc import Iterator, Sequence

from macromigrate.cpp.emit.relayout import as_written, enclosing_call, in_trial, laid_out_again, realigned
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.catalog import Catalog, Entry, Use
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.qualified import QualifiedName, names_in
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.cpp.syntax.typed_errors import meanings_by_message, typed_error
from macromigrate.expr import Check, Part
from macromigrate.model import NO_DECISION, Choices, Edit, Finding, Leave, Outcome, starting_in
from macromigrate.ruleset.tables import Target, fill
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Ranges, Source
from macromigrate.text.suppressions import CheckFilter

# This is the rest of `namespace plat = ::paddle::platform;`.
_ALIAS = r"(?x: \s+ (?P<alias> \w+ ) \s* = \s* (?: :: )? (?P<meant> [\w:]+ ) \s* ; )"


class _OldSpelling:
    """Marks one use of an old name. `renaming` replaces the name alone, and `span` is its statement."""

    def __init__(self, source: Source, site: Site, end: int, renaming: Edit | Leave) -> None:
        self.site = site
        self.start = site.use.start
        self.end = end
        self.renaming = renaming
        self.call = enclosing_call(source, site)
        self.span = (self.call.start, self.call.end) if self.call else (self.start, end)


class Respelling:
    """Holds the old spellings of one file."""

    def __init__(self, source: Source, file: CppFile, catalog: Catalog, target: Target, style: Style) -> None:
        self.source = source
        self.file = file
        self.target = target
        self.style = style
        self.spellings = sorted(self._find(catalog.old_namespaces), key=lambda spelling: spelling.start)
        self.renamings = [each.renaming for each in self.spellings if isinstance(each.renaming, Edit)]
        self.spans = [spelling.span for spelling in self.spellings]

    def _find(self, namespaces: set[str]) -> Iterator[_OldSpelling]:
        file = self.file
        aliases = {each["alias"]: each["meant"] for each in find_pattern(file.masked, "namespace", _ALIAS)}
        for innermost in {namespace.rpartition(":")[2] for namespace in namespaces}:
            for name in names_in(innermost, file.masked):
                first, *rest = (*name.outer, innermost)
                if not rest or "::".join((aliases.get(first, first), *rest)) not in namespaces:
                    continue
                define = file.define_at(name.start)
                use = Use("::".join((first, *rest, name.last)), name.start, name.opening, [])
                site = Site(use, file.scopes_of(define) if define else file.scopes, define)
                renaming = self._renaming(name, site)
                if isinstance(renaming, Leave) or renaming.text != file.text[name.start : name.end]:
                    yield _OldSpelling(self.source, site, name.end, renaming)

    def _renaming(self, name: QualifiedName, site: Site) -> Edit | Leave:
        rules, parameters = self.target.message, (site.define and site.define.parameters) or ()
        if re.search("/[/*]", self.file.text[name.start : name.end]):
            return Leave("no-exact-form", "a comment stands inside the name")
        if rules.namespace and name.last in parameters:  # The kind is a #define's parameter.
            return Edit(name.start, name.end, f"{rules.namespace}::{name.last}")
        kind = self.target.kind_spellings.get(name.last, name.last)
        return self._lacks(name.last) or Edit(name.start, name.end, fill(rules.call, {"kind": kind}))

    def _lacks(self, kind: str) -> Leave | None:
        """Returns the reason to leave an error of this kind, if the target has none like it."""
        if self.target.message.namespace and kind in self.target.kinds:
            return None
        return Leave("no-exact-form", f"the target has no error like {kind}")

    def told_apart(self, uses: list[Use]) -> list[Use]:
        """Returns the uses that are a selected dialect's, given whether their message is an error."""
        for use in uses:
            use.entries = meanings_by_message(use, self.file.masked)
        return [use for use in uses if use.entries]

    def kept_error(
        self, site: Site, statement: Statement, entry: Entry, check: Check, nested: Sequence[Edit]
    ) -> tuple[Entry, list[Part]]:
        """Returns the entry with the kind of the check's own error, and that error's arguments."""
        error = typed_error(site.code, statement.arguments, entry)
        if error is None or not error.arguments or check.message:
            raise Leave("no-exact-form", "its error does not hold all its message")
        if left := self._lacks(error.last_word):
            raise left
        of_its_kind = Entry(entry.dialect, entry.macro._replace(kind=error.last_word), entry.debug_only)
        return of_its_kind, as_written([argument_text(self.source, span, nested) for span in error.arguments])

    def added_to(self, outcome: Outcome, wanted: CheckFilter, choices: Choices) -> Outcome:
        """Adds a finding for each old spelling that no rewritten check has taken along."""
        rewrites = [finding.edit for finding in outcome.findings if finding.edit]
        taken = Ranges(edit[:2] for edit in rewrites)
        found = {
            spelling: self._finding(spelling, wanted, choices)
            for spelling in self.spellings
            if spelling.start not in taken and wanted.includes(*spelling.span)
        }
        renamings = (finding.edit for finding in found.values() if finding.edit)
        edits = sorted([*rewrites, *outcome.repairs, *renamings])
        # The first in a statement lays it out for the others too.
        firsts = {spelling.span: spelling for spelling in reversed(found) if found[spelling].edit}
        for spelling in firsts.values():
            finding, around = found[spelling], choices.decisions.get(spelling.start, NO_DECISION).around
            assert finding.edit
            trial = (
                around[0]
                and spelling.call
                and in_trial(self.source, spelling.site, spelling.call, edits, around)
            )
            found[spelling] = finding._replace(edit=trial or self._with_layout(spelling, finding.edit, edits))
        findings = sorted([*outcome.findings, *found.values()], key=lambda finding: finding.start)
        return outcome._replace(findings=tuple(findings))

    def _finding(self, spelling: _OldSpelling, wanted: CheckFilter, choices: Choices) -> Finding:
        source, start, renaming = self.source, spelling.start, spelling.renaming
        where = (spelling.site.use.name, source.line(start), source.column(start), start, spelling.end)
        decision = choices.decisions.get(start, NO_DECISION)
        if reason := wanted.reason_to_leave(spelling.span[0]):
            return Finding(*where, reason=reason)
        if isinstance(renaming, Leave):
            return Finding(*where, reason=renaming.reason, detail=renaming.detail)
        return (
            Finding(*where, reason=decision.leave, detail=decision.detail)
            if decision.leave
            else Finding(*where, edit=renaming)
        )

    def _with_layout(self, spelling: _OldSpelling, edit: Edit, edits: list[Edit]) -> Edit:
        """Widens the edit to what must move with it. `edits` are all the file's."""
        source, site, (start, end) = self.source, spelling.site, spelling.span
        inside = starting_in(edits, start, end)
        if all(len(each.text) == each.end - each.start for each in inside):
            return edit
        moved, fits = realigned(source, site, edit, self.style)
        on_its_lines = starting_in(edits, source.line_start(start), source.line_end(max(moved.end, end)))
        can_move = on_its_lines == [edit] and not re.search(r";\s*\S", site.code[edit.start : moved.end])
        # With a shorter name, a formatter may join lines.
        may_join = len(edit.text) < edit.end - edit.start and "\n" in source.text[start:end]
        whole = None
        if spelling.call and on_its_lines == inside and (may_join or not (fits and can_move)):
            whole = laid_out_again(source, site, spelling.call, inside, self.style)
        return whole or (moved if can_move else edit)
