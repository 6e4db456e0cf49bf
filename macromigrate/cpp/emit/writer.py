"""Spells one Check in the target: form, sentence, message and error kind."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.emit.message import ERRNO_INCLUDES, ERRNO_TEXT, authored, compose
from macromigrate.cpp.emit.message_plan import MessagePlanner, PlannedMessage
from macromigrate.cpp.emit.values import ValueSpeller, bindings_in, names_the_function
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments
from macromigrate.expr import Check, Expr, Part, values_in
from macromigrate.model import Decision, Leave
from macromigrate.ruleset.tables import FIELD, Target, Wording, fill
from macromigrate.wording.sentences import error_kind
from macromigrate.wording.vocabulary import Vocabulary


class WrittenCall(NamedTuple):
    call: Call
    includes: tuple[str, ...]
    printed: list[Expr]  # These values go to the formatter, and not through a stream.
    is_lengthened: bool  # Some value needed more than a place in the format.
    uses_stream: bool


def _printed_operands(check: Check, entry: Entry) -> set[str]:
    is_printed = check.written_as == "comparison" and entry.dialect.prints_operands
    return {operand.text for operand in check.operands} if is_printed else set()


class CallWriter:
    """Writes the calls of one target. All the files of a run share one."""

    def __init__(self, target: Target, wording: Wording, settings: Settings) -> None:
        self.target = target
        self.vocabulary = Vocabulary(wording)
        self.settings = settings
        self._spelling = cache(self._spell)
        templates = (
            *target.forms.values(),
            target.message.call,
            target.message.stream,
            *target.kinds,
            target.message.by_reference,
            target.message.formatter,
            "c_str std size_t",
        )
        self.own_words = set(WORD.findall(FIELD.sub(" ", " ".join(templates))))

    def write(
        self,
        check: Check,
        form: Form,
        entry: Entry,
        context: CheckContext,
        decision: Decision,
        upsets_linter: Callable[[str], bool],
        reword: Callable[[MessagePlanner, PlannedMessage, str, bool], tuple[PlannedMessage, str]] | None,
    ) -> WrittenCall:
        """Returns the call for a check in its chosen form, with the planned message and the error kind.

        `upsets_linter` says whether some code may not be repeated in the message. `reword`, if given,
        replaces the message and the kind with somebody's answer.
        """
        rules, macro = self.target.message, entry.macro
        copied = {each.text for each in form.copied}
        values = ValueSpeller(rules, context, entry, _printed_operands(check, entry), copied)
        must_stream = "stream" in decision.cautions
        author = authored(check.message if must_stream else values.with_bases_in_format(check.message))
        given = [part for part in author if part.is_value]
        streams = bool(given) and (must_stream or values.need_stream(given))
        planner = MessagePlanner(self.vocabulary, self.target, check, form, macro, context, upsets_linter)
        message = planner.around(author, streams)
        setting = self.settings.error_kind
        shapes = planner.shapes() if setting == "auto" else ()
        kind = macro.kind or error_kind(self.vocabulary, shapes, setting, self.target.default_kind)
        if reword:
            message, kind = reword(planner, message, kind, streams)
        message = message if streams else message.without_repeated_value()
        call = self._call(form, kind, compose(*message, values, streams), context)
        if values.uses_formatter:
            call = call._replace(formatter=rules.formatter)
        includes = macro.includes + form.includes + (rules.stream_includes if values.uses_stream else ())
        if any(part.is_generated and part.text == ERRNO_TEXT for part in message.lead + message.tail):
            includes += ERRNO_INCLUDES
        printed = [] if streams else values_in(given)
        return WrittenCall(call, includes, printed, values.is_lengthened, values.uses_stream)

    def _call(self, form: Form, kind: str, message: list[Part], context: CheckContext) -> Call:
        name, templates, wrapper, spelled_kind = self._spelling(form.key, kind)
        fields = {name: expr.source for name, expr in form.fields.items()} | {"kind": spelled_kind}
        listed = [fill(template, fields) for template in templates]
        bound = tuple((each.name, each.operand.source) for each in form.bound if each.kept_as == "parameter")
        if bound:
            values = values_in(message)
            if names_the_function(values):
                raise Leave("no-exact-form", "its message names the function, which a lambda would change")
            ours = {name for name, _ in bound}
            bound += tuple((name, name) for name in bindings_in(values, context) if name not in ours)
        return Call(name, listed, wrapper, message, self.target.message.minimum_length, bound)

    def _spell(self, key: str, kind: str) -> tuple[str, list[str], str, str]:
        """Returns a form's macro, its arguments before the message, the call around that, and the kind."""
        target, form = self.target, self.target.forms[key]
        if kind not in target.kinds:
            kind = target.default_kind
        fields, opening = {"kind": target.kind_spellings.get(kind, kind)}, form.index("(")
        spans, _ = split_arguments(mask(form), opening, len(form))
        templates = [form[start:end] for start, end in spans[:-1]]
        return fill(form[:opening], fields), templates, fill(target.message.call, fields), fields["kind"]
