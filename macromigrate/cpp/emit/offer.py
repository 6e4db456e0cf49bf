"""Offers a C++ check's message for rewording, and turns a checked answer into the parts of a message."""

import re
from collections.abc import Callable, Iterable

from macromigrate.cpp.emit.facts import CppFacts
from macromigrate.cpp.emit.message import generated, in_format, leading_length, with_hidden_quotes
from macromigrate.cpp.emit.message_plan import MessagePlanner, PlannedMessage
from macromigrate.cpp.emit.safe_values import SafeValues
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.rereading import may_read_again
from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.syntax.statements import Site
from macromigrate.expr import Check, Part, value_part
from macromigrate.text.source import trim
from macromigrate.wording.answers import (
    LONGEST_MESSAGE,
    SHORTEST_MESSAGE,
    AnswerSheet,
    TemplatePiece,
    as_template,
    gap_between,
    value_name,
)
from macromigrate.wording.sentences import Describer
from macromigrate.words import Host, Offer, WordsRequest

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_UNESCAPED = {spelled: text for text, spelled in _ESCAPES.items()} | {"\\042": '"', "\\'": "'"}
_ESCAPE = re.compile(r"\\(?:042|.)")
_UNUSUAL = re.compile(
    r"""[^ !#-\[\]-~] | (?<=\?) \? (?=[-=/'()!<>])  # The second is a trigraph, as ??/ is.""", re.X
)
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def _host_of(site: Site, table: SymbolTable) -> Host:
    """Returns the function or #define around a check, whose name goes into the check's id."""
    if site.define:
        start = table.file.text.rfind("#", 0, site.define.body_start)
        return Host(site.define.name, start, site.define.body_start)
    function = site.scope
    while function.kind != "function" and function.parent:
        function = function.parent
    if function.kind != "function":
        return Host()
    start, end = trim(site.code, function.start, function.opening + 1)
    names, outer = function.name_parts, function.parent
    if names[-1].isupper() or "operator" in function.outline:  # In `TEST(Suite, Name)` the name tells little.
        names = [" ".join(function.head.split())]
    while outer and outer.kind == "class":
        names, outer = [table.body(site.scopes, outer).owner.declaration.name, *names], outer.parent
    return Host("::".join(names), start, end)


class CppAnswers:
    """This applies one file's answers. `checks` has the site of each check, and the offset of its end."""

    def __init__(self, request: WordsRequest, table: SymbolTable, checks: Iterable[tuple[Site, int]]) -> None:
        text = table.file.text
        self.sheet = AnswerSheet(
            request,
            ((site.use.start, _host_of(site, table), text[site.use.start : end]) for site, end in checks),
        )
        self._is_utf_8 = text.isascii() or not _UNDECODED_BYTE.search(text)

    def needs_operands(self, start: int, check: Check, context: CheckContext) -> bool:
        """Says whether the answer shows an operand that the direct form would leave to the target's hint.

        With a compiler's types, `CHECK_EQ(Next(), n)` gets that form, whose message cannot show `Next()`.
        """
        facts = CppFacts(context, check.condition, {}, lambda code: True)
        operands = check.operands if check.written_as == "comparison" else ()
        return any(self.sheet.shows(start, each.text) and not facts.shown(each, None) for each in operands)

    def reworded(
        self,
        start: int,
        keeps_error: bool,
        planner: MessagePlanner,
        message: PlannedMessage,
        kind: str,
        streams: bool,
    ) -> tuple[PlannedMessage, str]:
        """Returns the message and the error kind to use for the check at `start`."""
        if keeps_error:
            self.sheet.keep_as_it_is(start, _template(planner.check.message, {}))
            return message, kind
        draft = _GeneratedMessage(planner, message, streams)
        answer = self.sheet.answer(start, lambda is_wanted: draft.offer(kind, is_wanted))
        if answer is None or answer.pieces is None:
            return message, answer.kind if answer else kind
        return draft.with_words(answer.pieces, self._spelled), answer.kind

    def _spelled(self, text: str) -> str:
        """Spells any text for a string literal. An octal escape, unlike `\\x`, cannot run on into a digit."""

        def escaped(found: re.Match[str]) -> str:
            character = found[0]
            if character == "?" or character in _ESCAPES:
                return _ESCAPES.get(character, "\\?")
            if self._is_utf_8 and character.isprintable():
                return character
            return "".join(f"\\{byte:03o}" for byte in character.encode())

        return _UNUSUAL.sub(escaped, text)


def _template(parts: Iterable[Part], names: dict[str, str]) -> str:
    """Turns parts into a template such as `n is {n}`. `names` renames a value, by its source."""
    return as_template(
        TemplatePiece(names.get(part.text) or value_name(part.text), True)
        if part.is_value
        else TemplatePiece(_ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], escape[0]), part.text))
        for part in parts
    )


class _GeneratedMessage:
    """This is one check's generated message, with the values that an answer may use in its place.

    If the author wrote only values, as in `<< path`, an answer supplies the words and the values stay.
    """

    def __init__(self, planner: MessagePlanner, message: PlannedMessage, streams: bool) -> None:
        self._planner = planner
        self._message = message
        self._streams = streams
        self._has_author = bool(message.author) and not message.lead
        self._values: dict[str, Part] = {}  # The keys are the names that an answer uses.
        self._names: dict[str, str] = {}  # The keys are the sources of those values.

    def _add(self, name: str, value: Part) -> str:
        """Offers a value under a name that no other value has, and returns that name."""
        if value.text not in self._names:
            name = value_name(name)
            while name in self._values:  # In `Next() < Next()` each side has a value of its own.
                name += " again"
            self._values[name], self._names[value.text] = value, name
        return self._names[value.text]

    @property
    def _start_by_author(self) -> list[Part]:
        """These are the author's parts that go into the format, and so count towards its minimum length."""
        return in_format(self._message.author, self._streams, self._planner.minimum)

    def _is_repeatable(self, value: Part) -> bool:
        """Says whether an answer may show one of the author's values again.

        A value that the author formats, as with `%x`, would print so in the answer's words too.
        """
        is_plain = not self._streams and value.conversion in ("", "%s", "%d")
        return bool(value.expr and is_plain and may_read_again(value.expr, self._planner.context.place))

    def offer(self, kind: str, is_wanted: Callable[[str], bool]) -> Offer:
        """Returns the offer for this message. Only the values that `is_wanted` names are searched for."""
        planner, (lead, author, tail) = self._planner, self._message
        ours = {part.text: part for part in lead + tail if part.is_value}
        required = [
            self._add(operand.text, ours[shown.source])
            for operand, shown in planner.form.to_show
            if shown.source in ours
        ]
        for value in ours.values():
            self._add(value.text, value)
        theirs = [part for part in author if part.is_value]
        repeatable = [self._add(value.text, value) for value in theirs if self._is_repeatable(value)]
        for expr in SafeValues(planner, is_wanted).find():
            if value_name(expr.text) not in self._values:
                self._add(expr.text, value_part(expr, is_generated=True))
        if self._has_author:
            text, shortest = (
                _template(tail, self._names),
                planner.minimum - leading_length(self._start_by_author),
            )
        else:
            is_whole = len(repeatable) == len(theirs)
            text = _template(lead + author + tail if is_whole else lead, self._names).removesuffix(": ")
            shortest = max(planner.minimum, SHORTEST_MESSAGE)
            required += repeatable if is_whole else ()
        target = planner.target
        return Offer(
            _template(author, {}) if self._has_author else None,
            text.strip(" "),
            tuple(self._values),
            tuple(dict.fromkeys(required)),
            kind if kind in target.kinds else target.default_kind,
            target.kinds,
            max(shortest, 0),
            LONGEST_MESSAGE,
        )

    def with_words(self, pieces: list[TemplatePiece], spelled: Callable[[str], str]) -> PlannedMessage:
        """Returns the message with the answer's words, and with all that the old check printed."""
        author, minimum = self._message.author, self._planner.minimum
        words = [
            self._values[text] if is_value else Part(spelled(text), is_generated=True)
            for text, is_value in pieces
        ]
        shown = {part.text for part in words if part.is_value}
        if self._has_author:
            words.insert(0, Part(gap_between(_template(author[-1:], {}), pieces), is_generated=True))
            if leading_length(self._start_by_author + words) < minimum:
                words = with_hidden_quotes(words, LONGEST_MESSAGE * 100)
            return PlannedMessage([], author, words + self._omitted(shown))
        words = with_hidden_quotes(words, minimum)
        if all(part.text in shown and self._is_repeatable(part) for part in author if part.is_value):
            return PlannedMessage(words, [], self._omitted(shown))
        gap = " " if not words[-1].is_value and words[-1].text.endswith((".", ":", "!", "?")) else ": "
        return PlannedMessage([*words, Part(gap, is_generated=True)], author, self._omitted(shown))

    def _omitted(self, shown: set[str]) -> list[Part]:
        """Returns ` (n is 3)` for the values that the old check printed, and the answer does not."""
        planner, (lead, _, tail) = self._planner, self._message
        ours = {part.text: part.expr for part in lead + tail if part.expr}
        omitted = [each for each in planner.to_show if each.source in ours and each.source not in shown]
        if not omitted:
            return []
        aside = Describer(planner.vocabulary, planner.facts).aside(omitted)
        return [Part(" ", is_generated=True), *generated(aside, ours)]
