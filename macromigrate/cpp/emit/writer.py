"""Spells one Check in the target: form, sentence, message and error kind."""

from functools import cache

from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.emit.message import authored, compose, generated, leading_length
from macromigrate.cpp.emit.values import Values
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments
from macromigrate.cpp.syntax.literals import escape
from macromigrate.model import Check, Decision, Part
from macromigrate.ruleset.tables import FIELD, Target, Wording, fill
from macromigrate.wording.sentences import Describer, Sentence, error_kind

# The call, the includes that it needs, and the values that it copies.
Written = tuple[Call, tuple[str, ...], tuple[str, ...]]


class Writer:
    def __init__(self, target: Target, wording: Wording, settings: Settings) -> None:
        self.target = target
        self.wording = wording
        self.settings = settings
        self._spelling = cache(self._spell)
        templates = (
            *target.forms.values(),
            target.message.call,
            target.message.stream,
            *target.kinds,
            "c_str",
        )
        self.own_words = set(WORD.findall(FIELD.sub(" ", " ".join(templates))))

    def write(
        self,
        check: Check,
        form: Form,
        arguments: list[str],
        entry: Entry,
        operands: Operands,
        decision: Decision,
    ) -> Written:
        rules, macro = self.target.message, entry.macro
        values = Values(rules, operands, entry.style)
        author = authored(check.message if decision.message is None else [Part(escape(decision.message))])
        given = [part for part in author if part.is_value]
        streams = bool(given) and ("stream" in decision.cautions or values.need_stream(given))
        only_appended = bool(macro.append) and len(check.message) == len(macro.append)
        needs_lead = not author or only_appended or leading_length(author, not streams) < rules.minimum_length
        # The source printed the operands, and this form will not.
        hides_operands = len(arguments) > 1 and not form.copied and decision.message is None
        lead: list[Part] = []
        shape = ""
        if needs_lead or hides_operands or self.settings.error_kind == "auto":
            parts, shape = self._sentence(check, arguments, entry, operands, bool(form.copied))
            if needs_lead or (hides_operands and len(parts) > 1):
                lead = self._lead(generated(parts), author)
        kind = macro.kind or error_kind(
            self.wording, shape, self.settings.error_kind, self.target.default_kind
        )
        call = self._call(form, kind, compose(lead, author, values, streams))
        if streams:
            return call, macro.includes + rules.stream_includes, ()
        return call, macro.includes, tuple([part.text for part in given]) if rules.copies_values else ()

    def _call(self, form: Form, kind: str, message: list[Part]) -> Call:
        name, templates, wrapper, spelled_kind = self._spelling(form.key, kind)
        fields = {**form.fields, "kind": spelled_kind}
        operands = [fill(template, fields) for template in templates]
        return Call(name, operands, wrapper, message, self.target.message.minimum_length)

    def _spell(self, key: str, kind: str) -> tuple[str, list[str], str, str]:
        """A form's macro, its arguments before the message, the call around the message, and the kind."""
        target, form = self.target, self.target.forms[key]
        if kind not in target.kinds:
            kind = target.default_kind
        fields, opening = {"kind": target.kind_spellings.get(kind, kind)}, form.index("(")
        spans, _ = split_arguments(mask(form), opening, len(form))
        templates = [form[start:end] for start, end in spans[:-1]]
        return fill(form[:opening], fields), templates, fill(target.message.call, fields), fields["kind"]

    def _sentence(
        self, check: Check, arguments: list[str], entry: Entry, operands: Operands, has_hint: bool
    ) -> Sentence:
        # Where the macro prints both operands itself, one of two would only be noise.
        describer = Describer(self.wording, operands, shows_part=not has_hint)
        if entry.macro.test == "fail":
            return [Part(self.wording["sentences"]["fatal"])], ""
        if not entry.macro.says:
            return describer.describe(check.condition, check.holds)
        expressions = [parse(argument) for argument in arguments]
        terms = {str(number): describer.term(expr) for number, expr in enumerate(expressions, 1)}
        received = [
            (describer.term(expr), operands.shown(expr, None))
            for expr in expressions[:2]
            if not expr.is_literal
        ]
        return describer.sentence(fill(entry.macro.says, terms), "", tuple(received))

    def _lead(self, sentence: list[Part], author: list[Part]) -> list[Part]:
        """The generated sentence, ready to go before the author's message."""
        if leading_length(sentence) < self.target.message.minimum_length:
            sentence.insert(0, Part(escape(self.wording["sentences"]["lead-in"]) + " "))
        if not author:
            return sentence
        stem = Part(sentence[-1].text.removesuffix("."))
        if author[0].text.startswith(":"):
            return [*sentence[:-1], stem]
        if author[0].is_value or author[0].text[:1].islower():
            return [*sentence[:-1], stem, Part(": ")]
        return [*sentence, Part("" if author[0].text.startswith(" ") else " ")]
