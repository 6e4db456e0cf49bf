"""Masks comments and literals, and searches the masked code. Masking never moves an offset."""

import re
from collections.abc import Iterator

from macromigrate.model import MAX_NESTING, Leave
from macromigrate.text.search import offsets, token_spans
from macromigrate.text.source import Span

_NOT_CODE = re.compile(
    r"""  //                                            # A line comment,
          (?:(?<=\n//)[^\n\\]*+(?:\n//[^\n\\]*+)*+)?    # with the rest of its block, such as a licence,
          (?:[^\n\\]++|\\[ \t]*\n|\\)*+                 # and any lines that a backslash joins to it.
        | /\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?          # /* a comment, closed or not */
        | "(?<=R")                                      # A raw string, from its quote:
          (?:(?<!\w..)|(?<=\b[LuU]..)|(?<=\bu8..))      # R"x(text)x" or u8R"(text)", but not CHAR"text".
          (?P<delimiter>[^()\s\\"]{0,16})
          \(.*?(?:\)(?P=delimiter)"|\Z)
        | "[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?              # "a string, closed or not"
        | '(?:\\.[^'\n]{0,9}                            # '\n'
            | [^'\\\n]                                  # 'a'
            | (?<!\w')[^'\\\n]{2,8})'                   # 'RIFF', but not the digits of 1'000'000
        | \\[ \t]*\n                                    # A line continuation.
    """,
    re.S | re.X,
)
_OPENERS = "/\"'\\"
_ARGUMENT_TOKEN = re.compile(
    r"""\s*+
        (?P<text>(?:                                # Up to the next mark: `f(g(a), b) + 1`.
            [^(),{};]++
          | \((?:[^(){};]++|\([^(){};]*+\))*+\)     # Plain parentheses, two deep, are passed in one step.
        )*+)
        (?P<mark>.?)
    """,
    re.X,
)

_LONGEST_TYPE = 400

UNCLOSED = "`"  # A literal that does not end is masked with this character.
WORD = re.compile(r"[^\W\d]\w*")


def mask(text: str) -> str:
    """Replaces comments and line continuations with spaces, and the inside of literals with underscores.

    `f("a,b") /* c */` becomes `f("___")` and eight spaces.
    """
    pieces: list[str] = []
    copied = 0
    for start, end in token_spans(text, _OPENERS, _NOT_CODE):
        first = text[start]
        if first in "/\\":
            blank = " " * (end - start)
        elif end == start + 1 or text[end - 1] != first:
            blank = UNCLOSED * (end - start)
        else:
            blank = first.ljust(end - start - 1, "_") + first
        pieces.append(text[copied:start] + blank)
        copied = end
    return "".join([*pieces, text[copied:]])


def tokens_hiding_code(text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    """Returns the comments, literals and line continuations of a stretch that begins in code."""
    return list(_NOT_CODE.finditer(text, start, len(text) if end is None else end))


def find_word(code: str, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Yields the offsets at which `word` stands as a whole word."""
    for at in offsets(code, word, start, len(code) if end is None else end) if word else ():
        beside = code[max(at - 1, 0) : at] + code[at + len(word) : at + len(word) + 1]
        if not any(character.isalnum() or character == "_" for character in beside):
            yield at


def code_before(code: str, at: int, floor: int = 0) -> int:
    """Returns the offset just past the last character before `at` that is not white space, or `floor`."""
    while at > floor:
        start = max(floor, at - 120)
        if length := len(code[start:at].rstrip()):
            return start + length
        at = start
    return floor


def word_before(code: str, at: int) -> str:
    """Returns the identifier that ends at `at`, or "" if there is none."""
    start = at
    while start and (code[start - 1].isalnum() or code[start - 1] == "_"):
        start -= 1
    return code[start:at]


def template_argument_of(code: str, at: int) -> tuple[str, int]:
    """For the `B` of `Box<A, B>` it returns `Box` and 1. Outside a template's arguments the name is empty."""
    depth = position = 0
    for index in range(at - 1, max(at - _LONGEST_TYPE, -1), -1):
        mark = code[index]
        if mark in ";{}":
            break
        if mark == "<" and not depth:
            return word_before(code, code_before(code, index)), position
        depth += (mark in ">)") - (mark in "<(")
        position += mark == "," and not depth
    return "", 0


def without_templates(outline: str) -> str:
    """Removes all template arguments, so that `Box<Pair<A, B>>::Get` becomes `Box::Get`."""
    while "<" in outline and (shorter := re.sub(r"<[^<>]*>", "", outline)) != outline:
        outline = shorter
    return outline


def split_arguments(code: str, opening: int, limit: int) -> tuple[list[Span], int]:
    """Returns the spans of a macro's arguments, and the offset after the call.

    As in the preprocessor, only parentheses protect a comma. It raises Leave if the call does not end, or is
    nested too deeply.
    """
    spans: list[Span] = []
    at, start, depth, braces = opening + 1, -1, 1, 0
    while token := _ARGUMENT_TOKEN.match(code, at, limit):
        character, at = token["mark"], token.end()
        if start < 0:
            start = token.start("text")
        if character == "," or character == ")":
            if depth > 1:
                depth -= character == ")"
                continue
            end = at - 1
            if code[end - 1].isspace():
                end = code_before(code, end, start)
            if character == "," or spans or start < end:
                spans.append((start, end))
            if character == ",":
                start = -1
                continue
            if braces:
                break
            return spans, at
        if character == "(":
            depth += 1
        elif character == "{":
            braces += 1
        elif not (braces and character):
            break
        elif character == "}":
            braces -= 1
        if depth + braces > MAX_NESTING:
            raise Leave("too-deep")
    raise Leave("unfinished")
