"""Finds Python's comments, which `ast` drops, and its strings, in which no line may be broken."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from macromigrate.model import MAX_NESTING
from macromigrate.text.search import token_spans
from macromigrate.text.source import Span

# Docstrings are much of a file, and `[^"]*` runs through one several times faster than `[^"\\]*`.
_NOT_CODE = re.compile(
    r'''\#[^\n]*+                                                   # A comment.
      | """ (?:[^"]*+(?<!\\))?+                                     # A docstring.
            (?: [^"\\]++ | \\. | "(?!"") (?:[^"]*+(?<!\\))?+ )*+
            (?: """ | \\?\Z )
      | \'\'\' [^'\\]*+ (?: (?:\\.|'(?!\'\')) [^'\\]*+ )*+          # The same in single quotes.
            (?: \'\'\' | \\?\Z )
      | " [^"\\\n]*+ (?:\\.[^"\\\n]*+)*+ "?                         # "a\"b"
      | ' [^'\\\n]*+ (?:\\.[^'\\\n]*+)*+ '?                         # 'a\'b'
      | \\\n                                                        # A line continuation.
    ''',
    re.S | re.X,
)
_OPENERS = "#\"'\\"
_F_PREFIX = re.compile(r"(?<!\w) (?: [ftFT][rR]? | [rR][ftFT] ) \Z  # The rf of rf'{a}'.", re.X)
_SIMPLE_FIELDS = re.compile(
    r"""(?: [^{}]++ | \{\{ | \}\}     # Text.
          | \{ [^{}'"\#]*+ \}         # {a.b:>4}, with no string, comment or field inside.
        )*+""",
    re.X,
)
_IN_LITERAL = re.compile(
    r"""\\N\{[\w -]*\} | \\[^{}] | \{\{     # Text to step over: \N{DASH}, \" and {{.
      | [{}"'\n]                            # What may start a field, or end the string.
    """,
    re.S | re.X,
)
_IN_FIELD = re.compile(r"""[][(){}:"'#]""")


class _EndlessString(Exception):
    """An f-string does not end. The parser will refuse the text, so any end will do for it."""


def _string_end(text: str, token: re.Match[str], depth: int) -> int:
    start = token.start()
    if (
        "{" in token[0]
        and _F_PREFIX.search(text, max(0, start - 2), start)
        and not _SIMPLE_FIELDS.fullmatch(token[0])
    ):
        quote = token[0][:3] if token[0][:3] in ('"""', "'''") else token[0][0]
        return _literal_end(text, start + len(quote), quote, depth + 1)
    return token.end()


def _literal_end(text: str, at: int, quote: str, depth: int, in_format: bool = False) -> int:
    """Returns the end of an f-string. Since Python 3.12 its fields may reuse its quotes."""
    while depth <= MAX_NESTING and (token := _IN_LITERAL.search(text, at)):
        at = token.end()
        if token[0] == "{" or (in_format and token[0] == "{{"):
            at = _field_end(text, token.start() + 1, quote, depth + 1)
        elif in_format and token[0] == "}":
            return at
        elif text.startswith(quote, token.start()):
            return token.start() + len(quote)
        elif token[0] == "\n" and len(quote) == 1 and not in_format:
            break
    raise _EndlessString


def _field_end(text: str, at: int, quote: str, depth: int) -> int:
    """Returns the offset after the brace that closes an f-string's field."""
    brackets = 0
    while token := _IN_FIELD.search(text, at):
        character, at = token[0], token.end()
        if character in "\"'#" and (inner := _NOT_CODE.match(text, token.start())):
            at = inner.end() if character == "#" else _string_end(text, inner, depth)
        elif not brackets and character in ":}":
            return at if character == "}" else _literal_end(text, at, quote, depth + 1, in_format=True)
        elif character in "([{":
            brackets += 1
        elif character in ")]}":
            brackets -= 1
    raise _EndlessString


def hidden_spans(text: str) -> Iterator[Span]:
    """Finds the comments, the strings (without their prefixes) and the line continuations."""

    def end_of(token: re.Match[str]) -> int:
        start = token.start()
        if text[start] in "\"'" and text[start - 1] in "fFtTrR":
            with suppress(_EndlessString):
                return _string_end(text, token, 0)
        return token.end()

    return token_spans(text, _OPENERS, _NOT_CODE, end_of)


def comments_in(text: str) -> list[str]:
    spans = hidden_spans(text) if "#" in text else ()
    return [text[start:end].rstrip() for start, end in spans if text[start] == "#"]


def mask(text: str) -> str:
    """Turns comments and continuations into spaces, and each string into `"___"`. No offset changes."""
    pieces: list[str] = []
    at = 0
    for start, end in hidden_spans(text):
        pieces += (text[at:start], _blank(end - start, text[start] in "#\\"))
        at = end
    pieces.append(text[at:])
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _blank(length: int, as_spaces: bool) -> str:
    return " " * length if as_spaces else f'"{"_" * (length - 2)}"'[:length]


def indentation(code: str, line_start: int) -> str:
    """Returns a line's leading white space. Python starts counting again after a form feed."""
    line = code[line_start : line_start + 1000]
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]
