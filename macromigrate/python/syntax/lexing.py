"""Masks Python's strings and comments, and finds where logical lines and blocks end."""

import re
from collections.abc import Iterator
from functools import lru_cache

from macromigrate.model import MAX_NESTING
from macromigrate.text.brackets import balance
from macromigrate.text.search import token_spans
from macromigrate.text.source import Span

# A group matches only if its string does not end. Docstrings are much of a file, and `[^"]*` runs through
# one several times faster than `[^"\\]*`.
_NOT_CODE = re.compile(
    r'''\#[^\n]*+                                                   # A comment.
      | """ (?:[^"]*+(?<!\\))?+                                     # A docstring.
            (?: [^"\\]++ | \\. | "(?!"") (?:[^"]*+(?<!\\))?+ )*+
            (?: """ | (?P<open_docstring>\\?\Z) )
      | \'\'\' [^'\\]*+ (?: (?:\\.|'(?!\'\')) [^'\\]*+ )*+          # The same in single quotes.
            (?: \'\'\' | (?P<open_triple>\\?\Z) )
      | " [^"\\\n]*+ (?:\\.[^"\\\n]*+)*+ (?: " | (?P<open_double>) )    # "a\"b"
      | ' [^'\\\n]*+ (?:\\.[^'\\\n]*+)*+ (?: ' | (?P<open_single>) )    # 'a\'b'
      | \\\n                                                        # A line continuation.
    ''',
    re.S | re.X,
)
_OPENERS = "#\"'\\"
F_PREFIX = re.compile(r"(?<!\w) (?: [ftFT][rR]? | [rR][ftFT] ) \Z  # The rf of rf'{a}'.", re.X)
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
_STRUCTURE = re.compile(r"[][(){}\n;,:]")


class Unreadable(Exception):
    """A string does not end, so nothing after its start can be trusted."""


def _string_end(text: str, token: re.Match[str], depth: int) -> int:
    start = token.start()
    if (
        "{" in token[0]
        and F_PREFIX.search(text, max(0, start - 2), start)
        and not _SIMPLE_FIELDS.fullmatch(token[0])
    ):
        quote = token[0][:3] if token[0][:3] in ('"""', "'''") else token[0][0]
        return _literal_end(text, start + len(quote), quote, depth + 1)
    if token.lastindex:
        raise Unreadable
    return token.end()


def _literal_end(text: str, at: int, quote: str, depth: int, in_format: bool = False) -> int:
    """Since Python 3.12 an f-string's fields may reuse its quotes, so they are followed one by one."""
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
    raise Unreadable


def _field_end(text: str, at: int, quote: str, depth: int) -> int:
    """The offset after the brace that closes an f-string's field."""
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
    raise Unreadable


def hidden_spans(text: str, strict: bool = True) -> Iterator[Span]:
    """The comments, strings (without their prefixes) and line continuations."""

    def end_of(token: re.Match[str]) -> int:
        start = token.start()
        if text[start] in "\"'" and (token.lastindex or text[start - 1] in "fFtTrR"):
            try:
                return _string_end(text, token, 0)
            except Unreadable:
                if strict:
                    raise
        return token.end()

    return token_spans(text, _OPENERS, _NOT_CODE, end_of)


def comments_in(text: str) -> list[str]:
    spans = hidden_spans(text, strict=False) if "#" in text else ()
    return [text[start:end].rstrip() for start, end in spans if text[start] == "#"]


def mask(text: str, strict: bool = True) -> str:
    """`text` with comments and continuations as spaces, and each string as `"___"`."""
    pieces: list[str] = []
    at = 0
    for start, end in hidden_spans(text, strict):
        pieces += (text[at:start], _blank(end - start, text[start] in "#\\"))
        at = end
    pieces.append(text[at:])
    return "".join(pieces)


@lru_cache(maxsize=1024)
def _blank(length: int, as_spaces: bool) -> str:
    return " " * length if as_spaces else f'"{"_" * (length - 2)}"'[:length]


def separators(code: str, start: int) -> Iterator[tuple[str, int]]:
    """The commas, colons and semicolons outside brackets, up to and with the end of the logical line."""
    depth = 0
    for token in _STRUCTURE.finditer(code, start):
        character = token[0]
        if character in "([{":
            depth += 1
            if depth > MAX_NESTING:
                raise RecursionError("brackets nest deeper than any parser would follow")
        elif character in ")]}":
            depth -= 1
        elif depth <= 0:
            yield character, token.start()
            if character == "\n":
                return
    yield "\n", len(code)


def indentation(code: str, line_start: int) -> str:
    """A line's leading white space. Python starts counting again after a form feed."""
    line = code[line_start : line_start + 1000]
    return line[: len(line) - len(line.lstrip(" \t\f"))].rpartition("\f")[2]


def logical_end(code: str, start: int) -> int:
    """The end of the logical line that starts at `start`."""
    end, depth = start - 1, 0
    while end < start or (depth > 0 and end < len(code)):
        line_start, newline = end + 1, code.find("\n", end + 1)
        end = newline if newline >= 0 else len(code)
        depth += balance(code, line_start, end)
    return end


def logical_lines(code: str, start: int) -> Iterator[Span]:
    """The logical lines from a line's start on, less the blank ones."""
    while start < len(code):
        end = logical_end(code, start)
        if code[start:end].strip():
            yield start, end
        start = end + 1


def block_end(code: str, header: int, margin: int | None = None) -> int:
    """The start of the next logical line that is indented by `margin` or less: by default, the header's."""
    margin = len(indentation(code, header)) if margin is None else margin
    at, depth = header, 0
    for line in _outdented_line(margin).finditer(code, header):
        if code.startswith(("def ", "class "), line.end() - 1):  # No bracket can be open here.
            return line.start() + 1
        depth += balance(code, at, line.start())
        at = line.start()
        if depth <= 0:
            return at + 1
    return len(code)


@lru_cache(maxsize=64)
def _outdented_line(width: int) -> re.Pattern[str]:
    """Finds a line that is indented by `width` or less, and starts with no closing bracket."""
    return re.compile(rf"\n\f*+[ \t]{{0,{width}}}+[^\s)\]}}]")


def lines_starting(code: str, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
    """The matches that begin a line, with its start. An anchored pattern would be far slower."""
    for match in re.finditer(pattern, code):
        start = code.rfind("\n", 0, match.start()) + 1
        if match.start() - start < 1000 and code[start : match.start()].strip() in ("", "async"):
            yield start, match
