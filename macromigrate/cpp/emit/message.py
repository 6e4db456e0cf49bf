"""Turns a check's message parts into the arguments that the target takes."""

import re
from collections.abc import Iterable, Mapping

from macromigrate.cpp.emit.facts import PARAMETER_MARK
from macromigrate.cpp.emit.values import ValueSpeller
from macromigrate.cpp.syntax.building import parenthesized, read_argument
from macromigrate.cpp.syntax.expressions import has_bare_comma
from macromigrate.cpp.syntax.literals import escape, without_trailing_newline
from macromigrate.expr import Expr, Part, value_part

ERRNO_TEXT, ERRNO_INCLUDES = "std::strerror(errno)", ("<cerrno>", "<cstring>")
_NEEDS_SPELLING = re.compile(rf'[\\"\n\r{PARAMETER_MARK}]')
_NARROWEST_LINE = 46  # A formatter leaves this much for a literal that is deep in a statement.


def joined(parts: Iterable[Part]) -> list[Part]:
    """Joins neighbouring texts, and drops empty ones."""
    merged: list[Part] = []
    for part in parts:
        if merged and not part.is_value and not merged[-1].is_value:
            merged[-1] = Part(merged[-1].text + part.text)
        elif part.text:
            merged.append(part)
    return merged


def authored(parts: Iterable[Part]) -> list[Part]:
    """Returns the author's message with neighbouring texts joined, and without a final line break."""
    merged = joined(parts)
    if merged and not merged[-1].is_value and merged[-1].text.endswith("\\n"):
        return joined([*merged[:-1], Part(without_trailing_newline(merged[-1].text))])
    return merged


def generated(sentence: Iterable[Part], known: Mapping[str, Expr]) -> list[Part]:
    """Turns a sentence into C++, where a #define's parameter is spelled by the preprocessor.

    A sentence names its values by their source. `known` has those that are part of the check.
    """
    parts = []
    for part in sentence:
        if part.is_value:
            parts.append(value_part(known.get(part.text) or read_argument(part.text), is_generated=True))
        elif not _NEEDS_SPELLING.search(part.text):
            parts.append(Part(part.text, is_generated=True))
        else:
            for index, piece in enumerate(part.text.split(PARAMETER_MARK)):
                quoted = value_part(Expr("other", "#" + piece), is_generated=True)
                parts.append(quoted if index % 2 else Part(escape(piece), is_generated=True))
    return parts


def _first_literal(parts: Iterable[Part]) -> str:
    """Returns the first literal as Paddle's CI reads it: up to the next quote, even an escaped one."""
    return "".join("%s" if part.is_value else part.text for part in parts).partition('"')[0].replace("\\", "")


def leading_length(parts: list[Part]) -> int:
    return len(_first_literal(parts))


def in_format(author: list[Part], streams: bool, minimum: int) -> list[Part]:
    """Returns the author's message as the rule for the first literal sees it.

    A stream counts as one value. It may start with a literal that is long enough by itself.
    """
    if not streams:
        return author
    return [*_long_opening(author, minimum), Part("stream", is_value=True)]


def _long_opening(author: list[Part], minimum: int) -> list[Part]:
    return author[:1] if minimum and not author[0].is_value and leading_length(author[:1]) >= minimum else []


def starts_safely(parts: list[Part], minimum: int) -> bool:
    """Says whether the first literal has that length, even once it is broken before a long name."""
    text = _first_literal(parts)
    if not minimum or len(text) < minimum:
        return len(text) >= minimum
    word_start = text.rfind(" ", 0, minimum) + 1
    word_end = word_start + len(text[word_start:].partition(" ")[0])
    return word_start in (0, minimum) or word_end <= _NARROWEST_LINE


def with_hidden_quotes(author: list[Part], minimum: int) -> list[Part]:
    """Writes each `\\"` as `\\042`, if a quote would make Paddle's CI find the first literal too short."""
    if leading_length(author) >= minimum:
        return author
    return [part if part.is_value else Part(part.text.replace('\\"', "\\042")) for part in author]


def compose(
    lead: list[Part], author: list[Part], tail: list[Part], values: ValueSpeller, streams: bool
) -> list[Part]:
    """Returns the literals and values of the call. A stream takes the author's sentence whole."""
    if not streams:
        parts = values.spelled(lead + author + tail)
    else:
        opening = [] if lead else _long_opening(author, values.rules.minimum_length)
        if opening and values.rules.formatter and not (tail and values.may_steer):
            return [_as_argument(values.streamed(joined(author + tail)))]  # A lone string is no format.
        around = values.spelled([*lead, *opening, *tail])
        middle = len(lead) + len(opening)
        parts = [*around[:middle], values.streamed(author[len(opening) :]), *around[middle:]]
    parts = list(map(_as_argument, joined(parts)))
    return parts if values.rules.style == "concat" else _as_format(parts)


def _as_format(parts: list[Part]) -> list[Part]:
    pieces, values = [], []
    for part in parts:
        pieces.append(part.conversion if part.is_value else part.text.replace("%", "%%"))
        if part.is_value:
            values.append(part)
    return [Part("".join(pieces)), *values]


def _as_argument(part: Part) -> Part:
    if part.expr and has_bare_comma(part.text):
        return value_part(parenthesized(part.expr), part.conversion)
    return part
