"""Turns each check of one file that may be rewritten into its edit."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.checks import place_of, read_check
from macromigrate.cpp.emit import hoisting
from macromigrate.cpp.emit.doubts import doubts_about, place_with_told_types
from macromigrate.cpp.emit.forms import Form, FormChooser
from macromigrate.cpp.emit.local_names import LocalNames
from macromigrate.cpp.emit.own_printing import OwnPrinting
from macromigrate.cpp.emit.placement import Placement, needs_braces
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Style, reference_in
from macromigrate.cpp.emit.writer import CallWriter
from macromigrate.cpp.guards import variants
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.markers import would_upset_linter
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.expr import Check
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


class _Shape(NamedTuple):
    """Holds a form, the statements around it, and whether they all need a block of their own."""

    form: Form
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    needs_block: bool = False


class CheckRewriter:
    """Takes the checks from the last to the first, so that a nested one is done before the one around it."""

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
        self.last_unguarded = len(source.text)  # Here is the nearest check that is left as `cannot-guard`.
        self.debug_guards: dict[int, str] = {}  # A neighbouring check may share one of these.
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
        guard: str,
        previous_end: int,
    ) -> Rewritten:
        """Reads the check, chooses its form, writes the call, lays it out, and reads it back."""
        start = site.use.start
        context = CheckContext(place_with_told_types(place_of(site, self.view), decision), self.macros)
        entry, statement = variants.in_this_statement(entry, statement, self.source.text, context)
        nested = self._edits_before(statement.end)
        inner = outermost([*nested, *self._small_edits_in(site, statement)])
        check = read_check(self.source, statement, entry, context, inner)
        check = variants.as_defined(site.use.name, entry, check, context)
        printing = self._own_printing(entry.dialect, context)
        if printing:
            check.message = printing.message(check.message)
        if self.answers and self.wants_doubts and self.answers.needs_operands(start, check, context):
            decision = decision._replace(cautions=decision.cautions | {"in-place"})
        names = LocalNames(context, self._local_names, previous_end)
        chooser = FormChooser(self.target, entry, names, decision.cautions, printing)
        form, before, after, needs_block = self._shape(site, statement, check, chooser, inner)
        # Binding would move a nested check out of the macro's arguments, where a second run could guard it.
        if form.bound and self.last_unguarded < statement.end:
            raise Leave("cannot-guard", "a check inside it cannot be guarded")
        keeps_error, kept = entry.style == "error", None
        if self.respelling and keeps_error:
            entry, kept = self.respelling.kept_error(site, statement, entry, check, inner)
        upsets_linter = partial(would_upset_linter, self.source, start, statement.end)
        reword = partial(self.answers.reworded, start, keeps_error) if self.answers else None
        call, includes, printed, is_long = self.writer.write(
            check, form, entry, context, decision, upsets_linter, reword
        )
        if kept:
            call, includes = call._replace(message=kept, formatter=""), form.includes
        if before or after:
            call = call._replace(before=before, after=after)
        braces = needs_block or needs_braces(site, statement, bool(guard), self.target.expands_to_if)
        if statement.is_open and not (braces or decision.around[0]):
            call = call._replace(is_open=True)
        placement = Placement(self.source, site, statement, self.style, previous_end)
        edit, laid_out = placement.edit(call, guard, braces, decision.around)
        check_replacement(laid_out, call, self.target.message.style != "concat" and not keeps_error)

        self.edits[len(self.edits) - len(nested) :] = [edit]  # It holds the nested edits now.
        self.includes.update(includes)
        self.needs_header |= not keeps_error  # A check that builds the target's error has it already.
        is_in_trial = bool(decision.around[0])
        if guard.startswith("#") and not is_in_trial and placement.is_only_guarded(edit):
            self.debug_guards[start] = guard
        is_long = is_long or self._is_long(form)
        doubts = doubts_about(check, form, printed, context) if is_long or self.wants_doubts else Doubts()
        return Rewritten(edit, doubts if self.wants_doubts else Doubts(), is_long and bool(doubts.operands))

    def _shape(
        self, site: Site, statement: Statement, check: Check, chooser: FormChooser, inner: Sequence[Edit]
    ) -> _Shape:
        names, start = chooser.names, statement.start(site)
        if statement.host:
            is_fatal = not chooser.entry.dialect.throws
            moved = hoisting.hoisted(self.source, site, statement, check.operands[0], names, inner, is_fatal)
            needs_block = names.need_block(start) or statement.unbraced
            if needs_block and moved.is_declaration:
                raise Leave("used-as-expression")
            return _Shape(chooser.not_null(moved.tested), moved.before, moved.after, needs_block)
        form = chooser.choose(check)
        declared = [each for each in form.bound if each.kept_as != "parameter"]
        if not declared:
            return _Shape(form)
        is_short_lived = statement.unbraced or any(each.needs_block for each in declared)
        reference = reference_in(self.source, self.style)
        before = tuple(each.declaration(reference) for each in declared)
        return _Shape(form, before, (), names.need_block(start) or is_short_lived)

    def _is_long(self, form: Form) -> bool:
        """Tells whether the form has a cast, a name or a function object that known types might spare it."""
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
        """Drops the line breaks among them, since the check is laid out anew."""
        edits = starting_in(self._small_edits, statement.start(site), statement.end)
        return [edit for edit in edits if not edit.text.isspace()]
