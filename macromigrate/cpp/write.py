"""Spells one Check in the target: form, sentence, message and error kind."""

from functools import cache
from typing import NamedTuple

from macromigrate.cpp.catalog import Entry
from macromigrate.cpp.choose import Chooser, Form
from macromigrate.cpp.expressions import parse
from macromigrate.cpp.layout import Call
from macromigrate.cpp.lex import WORD, mask, split_arguments
from macromigrate.cpp.literals import escape
from macromigrate.cpp.message import authored, compose, generated, leading_length
from macromigrate.cpp.operands import Operands
from macromigrate.cpp.values import Values
from macromigrate.messages import Describer, Sentence, error_kind
from macromigrate.model import Check, Decision, Part
from macromigrate.ruletypes import FIELD, Target, Wording, fill
from macromigrate.settings import Settings


class Written(NamedTuple):
    call: Call
    includes: tuple[str, ...]
    copied_operands: tuple[str, ...]
    copied_values: tuple[str, ...]


@cache
def _template(form: str) -> tuple[str, list[str]]:
    """A form's macro, and its arguments before the message."""
    opening = form.index("(")
    spans, _ = split_arguments(mask(form), opening, len(form))
    return form[:opening], [form[start:end] for start, end in spans[:-1]]


class Writer:
    def __init__(self, target: Target, wording: Wording, settings: Settings) -> None:
        self.target = target
        self.wording = wording
        self.settings = settings
        templates = (
            *target.forms.values(),
            target.message.call,
            target.message.stream,
            *target.kinds,
            "c_str",
        )
        self.own_words = set(WORD.findall(FIELD.sub(" ", " ".join(templates))))

    def write(
        self, check: Check, arguments: list[str], entry: Entry, operands: Operands, decision: Decision
    ) -> Written:
        target, rules, macro = self.target, self.target.message, entry.macro
        form = Chooser(target, operands, decision.cautions, self.settings.unsafe_fixes).choose(check)
        values = Values(rules, operands, macro.message or entry.dialect.message)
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
        call = self._call(form, macro.kind, shape, compose(lead, author, values, streams))
        copied = tuple([part.text for part in given]) if rules.copies_values and not streams else ()
        return Written(call, macro.includes + (rules.stream_includes if streams else ()), form.copied, copied)

    def _call(self, form: Form, own_kind: str, shape: str, message: list[Part]) -> Call:
        target, rules = self.target, self.target.message
        kind = own_kind or error_kind(self.wording, shape, self.settings.error_kind, target.default_kind)
        if kind not in target.kinds:
            kind = target.default_kind
        fields = {**form.fields, "kind": target.kind_spellings.get(kind, kind)}
        name, templates = _template(target.forms[form.key])
        operands = [fill(template, fields) for template in templates]
        return Call(fill(name, fields), operands, fill(rules.call, fields), message, rules.minimum_length)

    def _sentence(
        self, check: Check, arguments: list[str], entry: Entry, operands: Operands, has_hint: bool
    ) -> Sentence:
        # Where the macro prints both operands itself, one of two would only be noise.
        describer = Describer(self.wording, operands, shows_part=not has_hint)
        if entry.macro.test == "fail":
            return Sentence([Part(self.wording["sentences"]["fatal"])], "")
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
