"""Decides what generated words a C++ message gets, before or after its author's."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.emit.facts import CppFacts
from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.emit.message import (
    generated,
    in_format,
    leading_length,
    starts_safely,
    with_hidden_quotes,
)
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.syntax.literals import escape
from macromigrate.expr import Check, Expr, Part, values_in
from macromigrate.ruleset.tables import Macro, Target
from macromigrate.wording.claims import ShownValue
from macromigrate.wording.sentences import Describer, Sentence
from macromigrate.wording.vocabulary import Vocabulary, words_of

_LETTER = re.compile(r"(?<!\\)[^\W\d_]")  # The n of \n is no letter.
_LONGEST_REPEATED = 16
_FORMS_WITH_NO_HINT = frozenset({"truth", "fail"})


class PlannedMessage(NamedTuple):
    """Holds the author's message, with the generated words that go before it and after it."""

    lead: list[Part]
    author: list[Part]
    tail: list[Part]

    def without_repeated_value(self) -> "PlannedMessage":
        """Drops the `: %s` for `<< path`, if that is the author's whole message and the sentence shows it."""
        lead, author, tail = self
        if not (len(lead) > 1 and lead[-1].text == ": " and len(author) == 1) or tail or author[0].conversion:
            return self
        is_shown = author[0].is_value and any(part.is_value and part.text == author[0].text for part in lead)
        return PlannedMessage([*lead[:-1], Part(".")], [], []) if is_shown else self


def _without_full_stop(sentence: list[Part]) -> list[Part]:
    return [*sentence[:-1], Part(sentence[-1].text.removesuffix("."), is_generated=True)]


def _gap_after(author: list[Part], gap: str) -> list[Part]:
    last = author[-1]
    if not last.is_value and last.text.endswith((" ", "\\n")):
        return []
    return [Part(" " if not last.is_value and last.text.endswith((".", "!", "?", ":", ",")) else gap)]


class MessagePlanner:
    """Plans one check's message. `upsets_linter` says whether a linter would flag some code if repeated."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        target: Target,
        check: Check,
        form: Form,
        macro: Macro,
        context: CheckContext,
        upsets_linter: Callable[[str], bool],
    ) -> None:
        self.vocabulary = vocabulary
        self.target = target
        self.check = check
        self.form = form
        self.macro = macro
        self.context = context
        self.upsets_linter = upsets_linter
        self.minimum = target.message.minimum_length
        self.condition = check.condition
        self.to_show = [
            ShownValue(operand, shown.source, context.type_of(operand).kind == "string")
            for operand, shown in form.to_show
        ]

    @cached_property
    def facts(self) -> CppFacts:
        def may_repeat(source: str) -> bool:
            is_in_lambda = any(each.kept_as == "parameter" for each in self.form.bound)
            return not (is_in_lambda or source in left_to_hint or self.upsets_linter(source))

        # The hint prints these, and writing such code twice would read badly.
        left_to_hint = {
            each.text
            for each in self.form.copied
            if each.kind == "binary" and len(each.text) > _LONGEST_REPEATED
        }

        sources = {each.expr: each.source for each in self.to_show}
        return CppFacts(self.context, self.condition, sources, may_repeat)

    @cached_property
    def _values(self) -> dict[str, Expr]:
        """Lists what a sentence about this check may show, by its source."""
        parts = (part for operand in self.check.operands for part in operand.walk())
        values = {part.text: part.written_as(part.text) for part in parts}
        return values | {shown.source: shown for _, shown in self.form.to_show}

    def _generated(self, sentence: list[Part]) -> list[Part]:
        return generated(sentence, self._values if any(part.is_value for part in sentence) else {})

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.vocabulary, self.facts)

    def shapes(self) -> tuple[str, ...]:
        """Lists the shapes for `--error-kind auto`. A macro that appends errno is for system calls."""
        shapes = self._sentence(self.describer, wants_kind=True).shapes
        return ("system-call", *shapes) if self.macro.append else shapes

    def around(self, author: list[Part], streams: bool) -> PlannedMessage:
        """Returns the author's message with the words and values that it needs before or after it."""
        if not any(map(self._has_words, author)):
            lead = self._before(author)
            tail = self._aside(author, self._unshown(self.to_show, lead + author))
            if tail and not author:  # It belongs inside the sentence.
                lead, tail = _without_full_stop(lead), [*tail, Part(".")]
            return PlannedMessage(lead, author, tail)
        author = author if streams else with_hidden_quotes(author, self.minimum)
        readings = self._unshown(self.to_show or self._offending(author), author)
        unmet = self._unmet(author)
        start = in_format(author, streams, self.minimum)
        for is_placed in (False, True):
            tail = self._aside(author, readings, is_placed, unmet)
            if leading_length(start) >= self.minimum or starts_safely(start + tail, self.minimum):
                return PlannedMessage([], author, tail)
        tail = _gap_after(author, ". ")
        tail += self._long_sentence(start + tail, {value.text for value in values_in(author)})
        return PlannedMessage(
            [], author, tail + self._aside(tail, self._unshown(self.to_show, author + tail))
        )

    def _has_words(self, part: Part) -> bool:
        """Says whether a part has words, as text does and values like `msg` do, but `path` does not."""
        expr = part.expr
        if expr is None:
            return bool(_LETTER.search(part.text))
        if part.text in self.macro.append or self.context.type_of(expr).is_number:
            return False
        if part.text.startswith('"') or (expr.kind == "call" and not expr.args):
            return True
        return not self.vocabulary.lists["messages"].isdisjoint(words_of(part.text))

    def _sentence(
        self, describer: Describer, wants_kind: bool = False, shown: Collection[str] = ()
    ) -> Sentence:
        if self.macro.test == "fail":
            return describer.fixed("fatal")
        if self.macro.says:
            return describer.custom(self.macro.says, self.check.operands, shown)
        return describer.describe(self.condition, self.check.holds, wants_kind, shown)

    def _long_sentence(self, start: list[Part], shown: Collection[str] = ()) -> list[Part]:
        """Returns a sentence that makes the first literal long enough, wherever a formatter breaks it."""
        for opening in ("usual", "wordy", "bare"):
            describer = (
                self.describer if opening == "usual" else Describer(self.vocabulary, self.facts, opening)
            )
            sentence = self._generated(self._sentence(describer, shown=shown).parts)
            if starts_safely(start + sentence, self.minimum):
                return sentence
        lead_in = Part(escape(self.vocabulary.sentences["lead-in"]) + " ")
        return [lead_in, *self._generated(self._sentence(self.describer, shown=shown).parts)]

    def _before(self, author: list[Part]) -> list[Part]:
        """Returns the sentence that goes before a message with no words, such as `<< path`."""
        sentence = self._long_sentence([])
        if not author:
            return sentence
        stem = _without_full_stop(sentence)
        return stem if author[0].text.startswith(":") else [*stem, Part(": ")]

    def _unshown(self, readings: list[ShownValue], message: list[Part]) -> list[ShownValue]:
        """Returns the readings that the message lacks, or that `std::setprecision` may have rounded."""
        shown = {part.text for part in message if part.is_value}
        if readings and any(self.context.type_of(each).kind == "manipulator" for each in values_in(message)):
            shown = {part.text for part in message if part.is_value and part.is_generated}
        return [reading for reading in readings if reading.source not in shown]

    def _offending(self, author: list[Part]) -> list[ShownValue]:
        """Returns the values worth adding to a message. An author who shows any value gets none added."""
        if self.condition is None or any(part.is_value for part in author):
            return []
        if self.check.written_as == "comparison":
            return self.describer.sought(self.condition, self.check.holds)
        if self.check.written_as != "condition":
            return []
        hinted = {expr.text for expr in self.form.copied}
        readings = self.describer.offending(self.condition, self.check.holds)
        return [reading for reading in readings if reading.expr.text not in hinted]

    def _unmet(self, author: list[Part]) -> tuple[Expr, bool] | None:
        """Returns the comparison, if the old check printed its literal and the new one would not."""
        if not (self.condition and self.check.written_as == "comparison" and self.to_show):
            return None
        literals = [
            side.text.rstrip("uUlL") if side.kind == "number" else side.text.strip("\"'")
            for side in self.check.operands
            if side.is_literal
        ]
        if not literals or self.target.forms.keys() - _FORMS_WITH_NO_HINT:
            return None
        text = " ".join(part.text for part in author if not part.is_value)
        return (
            None
            if re.search(rf"(?<![\w.]){re.escape(literals[0])}(?!\w|\.\d)", text)
            else (self.condition, True)
        )

    def _aside(
        self,
        before: list[Part],
        readings: list[ShownValue],
        is_placed: bool = False,
        unmet: tuple[Expr, bool] | None = None,
    ) -> list[Part]:
        """Returns words such as ` (n is 3)` to follow `before`, or nothing if there is nothing to add."""
        aside = self.describer.aside(readings, is_placed, unmet) if readings or is_placed or unmet else []
        return (
            [*(_gap_after(before, " ") if before else [Part(" ")]), *self._generated(aside)] if aside else []
        )
