"""Reads and splits string literals. Message text is kept as it would stand between double quotes."""

import re

from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code
from macromigrate.expr import Expr
from macromigrate.text.source import columns

_NUMERIC_ESCAPE = re.compile(
    r"""(?<!\\) (?:\\\\)*   # Backslashes in pairs escape only each other.
        \\[0-7xuUoN]        # \045, \x25, \u0025
    """,
    re.X,
)
_CHARACTER = re.compile(
    r"""' (?: [^\\']          # 'a'
            | \\[^0-7xuU]     # '\n', but no numeric escape
        ) '""",
    re.X,
)
_UNBREAKABLE = re.compile(
    r"""(?: \\[xuUoN0-7] (?:\{[^}]*\})? [0-9a-fA-F]*    # \x1b
          | \\.                                        # \n
          | %[-+\#0-9.*lhzjt]*[a-zA-Z%]                # %5.2f
          | [\udc80-\udcff]+ .?                        # Characters in an unknown encoding.
          | .
        )""",
    re.X | re.S,
)
_PLAIN = re.compile(r'"[^"\\]*"')

NAMES_OF_THE_FUNCTION = frozenset({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__"})


def is_plain_text(value: Expr) -> bool:
    """Says whether it is `#parameter`, `__func__`, or a literal that a macro continues: `"is " QUOTA`."""
    text = value.text
    return text in NAMES_OF_THE_FUNCTION or text == "__FILE__" or (text[0] in '#"' and not value.args)


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\n")


def literal_text(source: str, keep_numeric_escapes: bool = False) -> str | None:
    """Returns the text of adjacent string literals or of a character, or None for anything else.

    A numeric escape gives None too: it may spell `%`, or run on into the text joined after it.
    """
    if _PLAIN.fullmatch(source):
        return source[1:-1]
    if _CHARACTER.fullmatch(source):
        return '\\"' if source == "'\"'" else source[1:-1].replace("\\'", "'")
    if not source.endswith('"') or not STRING_LITERALS.fullmatch(mask(source)):
        return None
    text = ""
    for token in tokens_hiding_code(source):
        if token[1] is not None:
            text += escape(token[0][len(token[1]) + 2 : -len(token[1]) - 2])
        elif token[0].startswith('"'):
            if "\\" in token[0] and _NUMERIC_ESCAPE.search(token[0]) and not keep_numeric_escapes:
                return None
            text += token[0][1:-1]
    return text


def without_trailing_newline(text: str) -> str:
    stem = text.removesuffix("\\n")
    return stem if (len(stem) - len(stem.rstrip("\\"))) % 2 == 0 else text


def split_at_spaces(text: str, room: int, last_room: int, shortest_first: int = 0) -> list[str]:
    """Cuts text into pieces of at most `room` columns: after a `\\n` or a space, or in a long word.

    The first holds at least `shortest_first` characters, even if it is then too wide.
    """
    pieces: list[str] = []
    start, shortest = 0, shortest_first + text.count("\\", 0, shortest_first * 2)
    measure = len if text.isascii() else columns
    while measure(text[start : start + room + 1]) > last_room:
        latest = min(start + room, len(text) - 1)
        while measure(text[start:latest]) > room:
            latest -= 1
        end = _end_of_piece(text, start, start + max(shortest, 2), latest)
        if not end:
            break
        pieces.append(text[start:end])
        start, shortest = end, 0
    return [*pieces, text[start:]]


def _end_of_piece(text: str, start: int, earliest: int, latest: int) -> int:
    """Returns the best offset from `earliest` to `latest`, or the first possible one after them, or 0."""
    line_end = text.find("\\n", earliest - 1, latest)
    if line_end >= 0 and text[line_end - 1] != "\\":
        return line_end + len("\\n")
    if after_space := text.rfind(" ", earliest - 1, latest) + 1:
        return after_space
    best = (False, 0)
    for unit in _UNBREAKABLE.finditer(text, start):
        if unit.end() == len(text) or (unit.end() > latest and best[1]):
            break
        if unit.end() >= earliest:
            best = max(best, (unit[0] in "_.,:/>([", unit.end()))
    return best[1]
