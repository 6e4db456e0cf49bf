"""The little lexing that the scan needs. Everything here keeps offsets as they are."""

import re

from macromigrate.model import MAX_NESTING, Leave
from macromigrate.search import as_ascii, find_any
from macromigrate.source import Span

_NOT_CODE = re.compile(
    r"""//(?:(?<=\n//)[^\n\\]*+(?:\n//[^\n\\]*+)*+)?(?:[^\n\\]++|\\[ \t]*\n|\\)*+
      | /\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?
      | "(?<=R")(?:(?<!\w..)|(?<=\b[LuU]..)|(?<=\bu8..))([^()\s\\"]{0,16})\(.*?(?:\)\1"|\Z)
      | "[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?
      | '(?:\\.[^'\n]{0,9}|[^'\\\n]|(?<!\w')[^'\\\n]{2,8})'
      | \\[ \t]*\n
    """,
    re.S | re.X,
)
_OPENERS = "/\"'\\"
_PARENTHESIS = re.compile(r"[()]")
# It passes over groups that hold neither braces nor semicolons, two deep.
_ARGUMENT_TOKEN = re.compile(r"\s*+((?:[^(),{};]++|\((?:[^(){};]++|\([^(){};]*+\))*+\))*+)(.?)")
_INNERMOST = re.compile(r"\([^()]*\)")
_LOOK_BACK = 20_000

UNCLOSED = "`"  # Masks a literal that does not end.
NOT_A_TYPE = r"(?!(?:return|else|delete|throw|goto|case|new|do|namespace|co_return|not|and|or|bitand)\b)"
WORD = re.compile(r"[^\W\d]\w*")


def mask(text: str) -> str:
    """`text` with comments and line continuations as spaces, and the inside of literals as underscores."""
    plain, length = as_ascii(text), len(text)
    pieces: list[str] = []
    copied = at = 0
    while (start := find_any(plain, _OPENERS, at, length)) >= 0:
        token = _NOT_CODE.match(text, start)
        if token is None:
            at = start + 1
            continue
        first, at = text[start], token.end()
        if first in "/\\":
            blank = " " * (at - start)
        elif at == start + 1 or text[at - 1] != first:
            blank = UNCLOSED * (at - start)
        else:
            blank = first.ljust(at - start - 1, "_") + first
        pieces.append(text[copied:start] + blank)
        copied = at
    return "".join([*pieces, text[copied:]])


def tokens_hiding_code(text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    """The comments, literals and line continuations of a stretch that begins in code."""
    return list(_NOT_CODE.finditer(text, start, len(text) if end is None else end))


def code_before(code: str, at: int, floor: int = 0) -> int:
    """The offset just past the last code character before `at`, or `floor`."""
    while at > floor:
        start = max(floor, at - 120)
        if length := len(code[start:at].rstrip()):
            return start + length
        at = start
    return floor


def word_before(code: str, at: int) -> str:
    """The identifier that ends at `at`, if any."""
    start = at
    while start and (code[start - 1].isalnum() or code[start - 1] == "_"):
        start -= 1
    return code[start:at]


def closing_parenthesis(code: str, opening: int) -> int:
    """The offset of the match, or the length of `code`."""
    depth = 0
    for token in _PARENTHESIS.finditer(code, opening):
        depth += 1 if token[0] == "(" else -1
        if not depth:
            return token.start()
    return len(code)


def opening_parenthesis(code: str, at: int, floor: int = 0) -> int:
    """The offset of the innermost parenthesis that is still open at `at`, or -1."""
    floor, depth = max(floor, at - _LOOK_BACK, 0), 1
    while depth:
        opening = code.rfind("(", floor, at)
        if opening < 0:
            return -1
        depth += code.count(")", opening, at) - 1
        at = opening
    return at


def without_parentheses(code: str) -> str:
    """`code` with each balanced pair of parentheses, and all inside it, as one `@`."""
    for _ in range(MAX_NESTING):
        if "(" not in code:
            break
        code, count = _INNERMOST.subn("@", code)
        if not count:
            break
    return code


def without_templates(outline: str) -> str:
    while "<" in outline and (shorter := re.sub(r"<[^<>]*>", "", outline)) != outline:
        outline = shorter
    return outline


def split_arguments(code: str, opening: int, limit: int) -> tuple[list[Span], int]:
    """Split as the preprocessor does, where only parentheses protect a comma. Also gives the call's end."""
    spans: list[Span] = []
    at, start, depth, braces = opening + 1, -1, 1, 0
    while token := _ARGUMENT_TOKEN.match(code, at, limit):
        character, at = token[2], token.end()
        if start < 0:
            start = token.start(1)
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
