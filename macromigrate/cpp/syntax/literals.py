"""String literals. Message text is kept as it would stand between double quotes."""

import re

from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code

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
_PLAIN = re.compile(r'"[^"\\]*"')


def escape(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\n")


def literal_text(source: str, keep_numeric_escapes: bool = False) -> str | None:
    """The text of adjacent string literals or of a character, or None for anything else.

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
    """Pieces of at most `room` characters where the spaces allow it, and each line of the text apart."""
    pieces: list[str] = []
    start = 0
    while len(text) - start > last_room:
        earliest = start + (1 if pieces else max(shortest_first, 1))
        latest = min(start + room, len(text) - 1)
        last = text.find("\\n", earliest, latest) + 1
        if not last or text[last - 2] == "\\":
            last = text.rfind(" ", earliest, latest)
        if last < 0:
            last = text.find(" ", earliest, len(text) - 1)
        if last < 0:
            break
        pieces.append(text[start : last + 1])
        start = last + 1
    return [*pieces, text[start:]]
