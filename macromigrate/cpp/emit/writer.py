"""Spells one Check in the target: form, sentence, message and error kind."""

from functools import cache
from typing import NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.cpp.emit.facts import CppFacts
from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.emit.message import authored, compose, generated, leading_length
from macromigrate.cpp.emit.values import NAMES_OF_THE_FUNCTION, Values, bindings_in
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.lexing import WORD, mask, split_arguments
from macromigrate.cpp.syntax.literals import escape
from macromigrate.model import Check, Decision, Leave, Part
from macromigrate.ruleset.tables import FIELD, Target, Wording, fill
from macromigrate.wording.sentences import Describer, Sentence, error_kind


class Written(NamedTuple):
    call: Call
    includes: tuple[str, ...]
    printed: list[Part]  # The values that go to the formatter, and not through a stream.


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
            target.message.by_reference,
            "c_str std size_t",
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
        facts = CppFacts(operands, self.wording["lookups"], {expr.text: source for expr, source in form.owed})
        # Where the macro prints both operands itself, one of two would only be noise.
        describer = Describer(self.wording, facts, shows_part=not form.copied)
        lead: list[Part] = []
        shape = ""
        if needs_lead or self.settings.error_kind == "auto":
            parts, shape = self._sentence(check, arguments, entry, describer)
            lead = self._lead(generated(parts), author) if needs_lead else []
        tail = (
            generated(self._owed_values(form, lead + author, describer)) if decision.message is None else []
        )
        kind = macro.kind or error_kind(
            self.wording, shape, self.settings.error_kind, self.target.default_kind
        )
        call = self._call(form, kind, compose(lead, author, tail, values, streams), operands)
        includes = macro.includes + form.includes + (rules.stream_includes if values.uses_stream else ())
        return Written(call, includes, [] if streams else given)

    def _owed_values(self, form: Form, message: list[Part], describer: Describer) -> list[Part]:
        """` (a is %s, b is %s)`, for what the old check printed and nothing else shows."""
        shown, parts = {part.text for part in message if part.is_value}, list[Part]()
        for expr, source in form.owed:
            if source not in shown:
                parts += [Part(f"{', ' if parts else ' ('}{describer.term(expr)} is "), Part(source, True)]
        return [*parts, Part(")")] if parts else []

    def _call(self, form: Form, kind: str, message: list[Part], operands: Operands) -> Call:
        name, templates, wrapper, spelled_kind = self._spelling(form.key, kind)
        fields = {**form.fields, "kind": spelled_kind}
        listed, bound = [fill(template, fields) for template in templates], form.bound
        if bound:
            values = " ".join(part.text for part in message if part.is_value)
            if any(name in values for name in NAMES_OF_THE_FUNCTION):
                raise Leave("no-exact-form", "its message names the function, which a lambda would change")
            ours = {name for name, _ in bound}
            bound += tuple((name, name) for name in bindings_in(values, operands) if name not in ours)
        return Call(name, listed, wrapper, message, self.target.message.minimum_length, bound)

    def _spell(self, key: str, kind: str) -> tuple[str, list[str], str, str]:
        """A form's macro, its arguments before the message, the call around the message, and the kind."""
        target, form = self.target, self.target.forms[key]
        if kind not in target.kinds:
            kind = target.default_kind
        fields, opening = {"kind": target.kind_spellings.get(kind, kind)}, form.index("(")
        spans, _ = split_arguments(mask(form), opening, len(form))
        templates = [form[start:end] for start, end in spans[:-1]]
        return fill(form[:opening], fields), templates, fill(target.message.call, fields), fields["kind"]

    def _sentence(self, check: Check, arguments: list[str], entry: Entry, describer: Describer) -> Sentence:
        if entry.macro.test == "fail":
            return [Part(self.wording["sentences"]["fatal"])], ""
        if not entry.macro.says:
            return describer.describe(check.condition, check.holds)
        expressions = [parse(argument) for argument in arguments]
        terms = {str(number): describer.term(expr) for number, expr in enumerate(expressions, 1)}
        received = [
            (describer.term(expr), describer.facts.shown(expr, None))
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
