"""Turns each check of one file that may be rewritten into its edit."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.checks import place_of, read_check
from macromigrate.cpp.emit import hoisting
from macromigrate.cpp.emit.doubts import doubts_about, place_with_told_types
from macromigrate.cpp.emit.forms import Form, FormChooser
from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.emit.local_names import LocalNames
from macromigrate.cpp.emit.macro_arguments import require_usable_lambda
from macromigrate.cpp.emit.own_printing import OwnPrinting
from macromigrate.cpp.emit.placement import Placement, needs_braces
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Style, reference_in
from macromigrate.cpp.emit.writer import CallWriter, WrittenCall
from macromigrate.cpp.guards import variants
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.effects import assigns_to_any
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.markers import would_upset_linter
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.expr import Check, values_in
from macromigrate.model import Choices, Decision, Doubts, Edit, Leave, starting_in
from macromigrate.ruleset.tables import Dialect, Printing
from macromigrate.text.source import Source, outermost

if TYPE_CHECKING:
    from macromigrate.cpp.emit.offer import CppAnswers
    from macromigrate.cpp.emit.respelling import Respelling


class Rewritten(NamedTuple):
    edit: Edit
    doubts: Doubts
    is_lengthened: bool  # An unknown type gave it a longer form.


class _CheckInputs(NamedTuple):
    """Holds what every step needs of one check. `inner` are the edits that lie inside it."""

    site: Site
    statement: Statement
    entry: Entry
    decision: Decision
    context: CheckContext
    inner: Sequence[Edit]
    previous_end: int


class _ChosenForm(NamedTuple):
    """Holds a form, the statements around it, and whether they all need a block of their own."""

    form: Form
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    needs_block: bool = False


class CheckRewriter:
    """Rewrites the checks from the last to the first, so that a nested one is done before its host."""

    def __init__(
        self,
        writer: CallWriter,
        source: Source,
        view: View,
        style: Style,
        choices: Choices,
        respelling: "Respelling | None",
    ) -> None:
        self.writer = writer
        self.target = writer.target
        self.source = source
        self.view = view
        self.style = style
        self.wants_doubts = choices.wants_doubts
        self.respelling = respelling
        self.macros = Macros(view)
        self.answers: CppAnswers | None = None
        self.edits: list[Edit] = []  # The latest offset comes first, and none is inside another.
        self.includes: set[str] = set()
        self.needs_header = False
        # This is the offset of the nearest later check that is left as `cannot-guard`.
        self.last_without_switch = len(source.text)
        self.debug_switches: dict[int, str] = {}  # A neighbouring check may share one of these.
        self._local_names: set[tuple[int, str]] = set()  # Each goes with the offset of its function.
        self._printings: dict[str, Printing | None] = {}  # The key is the name of a dialect.
        # These go into any check that is rewritten around them.
        self._small_edits = sorted([*choices.repairs, *(respelling.renamings if respelling else ())])

    def rewrite(
        self,
        site: Site,
        statement: Statement,
        entry: Entry,
        decision: Decision,
        switch: str,
        previous_end: int,
    ) -> Rewritten:
        """Returns the edit for one check. `switch` is the `#if` or `if` that a debug check goes under."""
        context = CheckContext(place_with_told_types(place_of(site, self.view), decision), self.macros)
        entry, statement = variants.in_this_statement(entry, statement, self.source.text, context)
        nested = self._edits_before(statement.end)
        inner = outermost([*nested, *self._small_edits_in(site, statement)])
        inputs = _CheckInputs(site, statement, entry, decision, context, inner, previous_end)

        check = variants.as_defined(
            site.use.name, entry, read_check(self.source, statement, entry, context, inner), context
        )
        chosen = self._choose_form(inputs, check)
        written = self._write(inputs, check, chosen.form)
        if site.define:
            referred = [each.operand for each in chosen.form.bound]
            captured = values_in(check.message) if referred or written.uses_stream else []
            if referred or captured:
                require_usable_lambda(site.define, self.view, referred, captured)
        edit = self._place(inputs, written.call, chosen, switch)

        self.edits[len(self.edits) - len(nested) :] = [edit]  # It holds the nested edits now.
        self.includes.update(written.includes)
        self.needs_header |= entry.style != "error"  # A check that builds the target's error has it already.
        is_long = written.is_lengthened or self._is_long(chosen.form)
        is_asked = is_long or self.wants_doubts
        doubts = doubts_about(check, chosen.form, written.printed, context) if is_asked else Doubts()
        return Rewritten(edit, doubts if self.wants_doubts else Doubts(), is_long and bool(doubts.operands))

    def _start_choosing(self, inputs: _CheckInputs, check: Check) -> FormChooser:
        """Returns the form's chooser. Under Abseil it also changes how `check.message` prints."""
        printing, cautions = (
            self._own_printing(inputs.entry.dialect, inputs.context),
            inputs.decision.cautions,
        )
        if printing:
            check.message = printing.message(check.message)
        answers = self.answers if self.wants_doubts else None
        if answers and answers.needs_operands(inputs.site.use.start, check, inputs.context):
            cautions |= {"in-place"}
        names = LocalNames(inputs.context, self._local_names, inputs.previous_end)
        return FormChooser(self.target, inputs.entry, names, cautions, printing)

    def _write(self, inputs: _CheckInputs, check: Check, form: Form) -> WrittenCall:
        """Spells the call with its message. A check that already builds an error keeps that as written."""
        site, statement, entry = inputs.site, inputs.statement, inputs.entry
        # Binding would move a nested check out of the macro's arguments, where a second run could reach it.
        if form.bound and self.last_without_switch < statement.end:
            raise Leave("cannot-guard", "a check inside it cannot be guarded")
        shown = (operand for operand, _ in form.to_show)
        if assigns_to_any(values_in(check.message), shown, inputs.context.place):
            raise Leave("no-exact-form", "its message changes an operand that has yet to be printed")
        keeps_error, kept = entry.style == "error", None
        if self.respelling and keeps_error:
            entry, kept = self.respelling.kept_error(site, statement, entry, check, inputs.inner)
        upsets_linter = partial(would_upset_linter, self.source, site.use.start, statement.end)
        reword = partial(self.answers.reworded, site.use.start, keeps_error) if self.answers else None
        written = self.writer.write(
            check, form, entry, inputs.context, inputs.decision, upsets_linter, reword
        )
        if not kept:
            return written
        return written._replace(
            call=written.call._replace(message=kept, formatter=""), includes=form.includes
        )

    def _place(self, inputs: _CheckInputs, call: Call, chosen: _ChosenForm, switch: str) -> Edit:
        """Lays the call out where the check stood, and reads it back."""
        site, statement, around = inputs.site, inputs.statement, inputs.decision.around
        is_in_trial = bool(around[0])
        braces = chosen.needs_block or needs_braces(site, statement, bool(switch), self.target.expands_to_if)
        is_open = statement.is_open and not (braces or is_in_trial)
        call = call._replace(before=chosen.before, after=chosen.after, is_open=is_open)
        placement = Placement(self.source, site, statement, self.style, inputs.previous_end)
        edit, laid_out = placement.edit(call, switch, braces, around)
        check_replacement(
            laid_out, call, self.target.message.style != "concat" and inputs.entry.style != "error"
        )
        if switch.startswith("#") and not is_in_trial and placement.is_only_under_switch(edit):
            self.debug_switches[site.use.start] = switch
        return edit

    def _choose_form(self, inputs: _CheckInputs, check: Check) -> _ChosenForm:
        """Chooses the form, with any locals or statements that go around it."""
        site, statement, inner, chooser = (
            inputs.site,
            inputs.statement,
            inputs.inner,
            self._start_choosing(inputs, check),
        )
        names, start = chooser.names, statement.start(site)
        if statement.host:
            is_fatal = not chooser.entry.dialect.throws
            moved = hoisting.hoisted(self.source, site, statement, check.operands[0], names, inner, is_fatal)
            needs_block = names.need_block(start) or statement.unbraced
            if needs_block and moved.is_declaration:
                raise Leave("used-as-expression")
            return _ChosenForm(chooser.not_null(moved.tested), moved.before, moved.after, needs_block)
        form = chooser.choose(check)
        declared = [each for each in form.bound if each.kept_as != "parameter"]
        if not declared:
            return _ChosenForm(form)
        is_short_lived = statement.unbraced or any(each.needs_block for each in declared)
        reference = reference_in(self.source, self.style)
        before = tuple(each.declaration(reference) for each in declared)
        return _ChosenForm(form, before, (), names.need_block(start) or is_short_lived)

    def _is_long(self, form: Form) -> bool:
        """Says whether the form has a cast, a name or a function object that known types might spare it."""
        return bool(form.bound or form.includes) or (
            form.key in ("truth", "falsity") and "boolean" in self.target.forms
        )

    def _own_printing(self, dialect: Dialect, context: CheckContext) -> OwnPrinting | None:
        if dialect.name not in self._printings:
            self._printings[dialect.name] = variants.own_printing(dialect, self.view)
        rules = self._printings[dialect.name]
        return OwnPrinting(rules, context) if rules else None

    def _edits_before(self, end: int) -> list[Edit]:
        """Returns the edits of the checks that are nested in the statement which ends there, in order."""
        first = len(self.edits)
        while first and self.edits[first - 1].start < end:
            first -= 1
        return self.edits[first:][::-1]

    def _small_edits_in(self, site: Site, statement: Statement) -> list[Edit]:
        """Returns the repairs and renamings inside a statement, without those that only break a line."""
        edits = starting_in(self._small_edits, statement.start(site), statement.end)
        return [edit for edit in edits if not edit.text.isspace()]
