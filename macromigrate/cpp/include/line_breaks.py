"""Breaks a line that qualified names would push past the column limit."""

import re
from collections.abc import Sequence

from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import code_before
from macromigrate.cpp.syntax.markers import unformatted
from macromigrate.model import Edit
from macromigrate.text.brackets import balance
from macromigrate.text.source import splice
from macromigrate.text.suppressions import MARKER

_GAP = re.compile(
    r"""(?: (?P<comma> , )                     # f(a, b)
          | [ ] [-+*/%=<>!&|?:]{1,2} (?= [ ] )  # n = a + b
          | \( )                               # f(a)
        (?P<gap> [ ]*+ ) (?= [^\s)] )
    """,
    re.X,
)
_CONTINUATION = 4


def line_break(file: CppFile, edits: Sequence[Edit], width: int) -> Edit | None:
    """Returns the break for the line of these sorted edits. It replaces only spaces, so it overlaps none."""
    text = file.text
    start, end = text.rfind("\n", 0, edits[0].start) + 1, text.find("\n", edits[0].start)
    end = len(text) if end < 0 else end
    line = text[start:end]
    # A directive must stay one line, and a comment may speak of the whole line.
    if file.code[edits[0].start] == " " or "//" in line or "/*" in line:
        return None
    length = len(splice(text, edits, start, end))
    if not len(line) <= width < length or _is_marked(file, start):
        return None
    margin = line[: len(line) - len(line.lstrip())]
    # The outermost gap is the best, then one after a comma, then the last one.
    gaps = sorted(
        _GAP.finditer(file.code, start, end),
        key=lambda gap: (balance(file.code, start, gap.end()), not gap["comma"], -gap.start()),
    )
    for gap_start, gap_end in (gap.span("gap") for gap in gaps):
        head = splice(file.code, [edit for edit in edits if edit.start < gap_start], start, gap_start)
        rest = length - len(head) - (gap_end - gap_start)
        for column in _columns(head, len(margin)):
            if max(len(head), column + rest) <= width:
                return Edit(gap_start, gap_end, "\n" + margin.ljust(column))
    return None


def _is_marked(file: CppFile, line_start: int) -> bool:
    """Says whether a comment above speaks of this very line, or has turned the formatter off."""
    above = file.text[code_before(file.masked, line_start) : line_start]
    return MARKER in above or "NOLINTNEXTLINE" in above or line_start in unformatted(file.text)


def _columns(head: str, margin: int) -> list[int]:
    """Returns the columns at which the rest of the line may start, with the best first."""
    hanging = margin + _CONTINUATION
    if ";" in head or head.count("<") > head.count(">"):  # What it would align with may move, or is no list.
        return [hanging]
    for at in reversed(range(len(head))):
        if balance(head, at) > 0:
            return [at + 1, hanging]
    return [margin] if head.endswith(",") else [hanging]
