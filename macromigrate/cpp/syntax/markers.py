"""Reads the comments that speak to a tool: `NOLINT`, `clang-format off` and `macromigrate: ignore`."""

import re
from functools import lru_cache
from typing import NamedTuple

from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import tokens_hiding_code
from macromigrate.model import Choices
from macromigrate.text.source import Ranges, Source, Span
from macromigrate.text.suppressions import CheckFilter

_NOLINT = re.compile(
    r"""\b NOLINT (?P<next_line>NEXTLINE)? \b    # Not NOLINTBEGIN, whose region needs no help.
        (?: \( (?P<categories>[^()\n]*) \) )?    # NOLINT(runtime/int)
    """,
    re.X,
)
_FORMATTING_SWITCH = re.compile(
    r"""/[/*] [ ]* clang-format [ ] (?P<state>off|on) \b    # // clang-format off
    """,
    re.X,
)
_OLD_STYLE_CAST = re.compile(
    r"""(?<![\w>)\]]) \(                                     # Not `sizeof(int)`.
        (?: int | float | double | bool | char | size_t      # (int)n
          | u?int\d+(?:_t)? | \w+(?:[ ]\w+)?[ ]?\*+          # (uint8_t)n, (const char*)p
        ) \) [ ]? [\w(*&"]
    """,
    re.X,
)
LOOK_AROUND = 1000  # We look this far along a line, which may be a whole file long.


class Nolint(NamedTuple):
    categories: str  # It is empty for all of them.
    covers: Span  # This is one line.
    comment: Span


def check_filter(source: Source, file: CppFile, choices: Choices, spans: list[Span]) -> CheckFilter:
    return CheckFilter(source, choices, spans, file.first_code, lambda at: file.masked[at] == " ")


def nolints(source: Source, start: int, end: int) -> list[Nolint]:
    """Returns the markers that cover a line of the statement between these offsets."""
    text = source.text
    floor, ceiling = max(start - LOOK_AROUND, 0), end + LOOK_AROUND
    if text.find("NOLINT", floor, ceiling) < 0:
        return []
    first = text.rfind("\n", floor, start) + 1 or floor
    above = text.rfind("\n", floor, max(first - 1, 0)) + 1 or floor
    found = []
    for comment in tokens_hiding_code(text, above, min(source.line_end(end), ceiling)):
        if comment[0].startswith("/") and (marker := _NOLINT.search(text, *comment.span())):
            at = source.line_end(marker.start()) + 1 if marker["next_line"] else marker.start()
            line = source.line_start(at), source.line_end(at)
            if line[0] < end and line[1] > start:
                found.append(Nolint(marker["categories"] or "", line, comment.span()))
    return found


def would_upset_linter(source: Source, start: int, end: int, code: str) -> bool:
    """Says whether a second copy of `code`, from the statement between these offsets, would be flagged.

    It would if a NOLINT covers it, or if it has a C-style cast, which cpplint excuses only in a macro's
    own arguments. A bare name is always harmless.
    """
    if "(" not in code and "[" not in code:
        return False
    return bool(_OLD_STYLE_CAST.search(code) or nolints(source, start, end))


@lru_cache(maxsize=1)
def unformatted(text: str) -> Ranges:
    """Returns the stretches from each `// clang-format off` to the next `// clang-format on`."""
    spans, start = [], None
    for switch in _FORMATTING_SWITCH.finditer(text) if "clang-format o" in text else ():
        if switch["state"] == "off":
            start = switch.start() if start is None else start
        elif start is not None:
            spans.append((start, switch.start()))
            start = None
    return Ranges(spans if start is None else [*spans, (start, len(text))])
