"""Makes a function parse, by blanking the statements that the grammar cannot read.

The grammar knows C++ only after preprocessing, so a macro can spoil a statement. The blocks inside such a
statement are still read, and every offset stays as it is:

    FOR_EACH(Row& row, rows) { Use(row); }      becomes      { Use(row); }
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from macromigrate.cpp.syntax.decorations import readings
from macromigrate.cpp.syntax.parser import syntax_tree
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.model import Edit
from macromigrate.text.source import Span, splice, trim

if TYPE_CHECKING:
    from tree_sitter import Node

_MARK = re.compile(r"[;{()]")
_NEXT_TOKEN = re.compile(r"\s*+(\w++|.?)")
_STRETCH_OF_CODE = re.compile(r"\S(?:.*\S)?", re.S)
_LONGEST_STATEMENT = 20_000
_DEEPEST = 64


def blanked(code: str, spans: list[Span]) -> str:
    """Returns the code with spaces in place of the spans, which must be in order."""
    return splice(code, (Edit(start, end, " " * (end - start)) for start, end in spans))


def unreadable_spans(code: str, attempt: "Node") -> list[Span]:
    """Returns the sorted spans to blank so that the code parses. `attempt` is the tree that had errors."""
    scopes, unread = Scopes(code, 0, len(code)), list[Span]()
    pending = [(0, len(code), 0)]
    while pending:
        block_start, block_end, depth = pending.pop()
        for start, end, inner in _statements(scopes, block_start, block_end):
            node = attempt.descendant_for_byte_range(start, end)
            if node and (node.start_byte, node.end_byte) == (start, end) and _is_whole_statement(node):
                continue
            # The braces of an enum hold no statements, so they are read with what stands around them.
            inner = [each for each in inner if depth < _DEEPEST and not _is_enum(scopes, each[0])]
            unread += _unreadable_around(scopes, start, end, inner)
            pending += ((opening + 1, closing, depth + 1) for opening, closing in inner)
    return sorted(unread)


def statement_end(scopes: Scopes, at: int) -> int:
    """Returns the end of the statement that starts at an offset, with its unbraced bodies and its `else`."""
    limit = scopes.at(at).end
    return next((end for _, end, _ in _statements(scopes, at, limit)), limit)


def _is_enum(scopes: Scopes, opening: int) -> bool:
    return "enum" in scopes.at(opening).outline.split()[:2]


def _is_whole_statement(node: "Node") -> bool:
    return not node.has_error and node.type.endswith(("statement", "declaration", "loop"))


def _statements(scopes: Scopes, start: int, limit: int) -> Iterator[tuple[int, int, list[Span]]]:
    """Yields each statement of a block, with the offsets of the braces that stand directly in it."""
    code = scopes.code
    while (first := _NEXT_TOKEN.match(code, start, limit)) and first[1]:
        start, inner, depth = first.start(1), list[Span](), 0
        at = start
        while mark := _MARK.search(code, at, limit):
            at = mark.end()
            if mark[0] == "{" and (closing := scopes.closing.get(mark.start(), limit)) < limit:
                inner.append((mark.start(), closing))
                at = closing + 1
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth <= 0 and mark[0] in ";{" and _ends_at(scopes, at, limit, first[1]):
                break
        else:
            at = limit
        yield start, at, inner
        start = at


def _ends_at(scopes: Scopes, at: int, limit: int, first_word: str) -> bool:
    """Says whether a statement ends with the semicolon or the closing brace before `at`."""
    token = _NEXT_TOKEN.match(scopes.code, at, limit)
    following = token[1] if token else ""
    if following in ("else", "catch") or (following, first_word) == ("while", "do"):
        return False
    if scopes.code[at - 1] != "}":
        return True
    return (following[:1].isalpha() or following[:1] in "_") and scopes.at(at - 2).kind != "class"


def _unreadable_around(scopes: Scopes, start: int, end: int, inner: list[Span]) -> list[Span]:
    """Returns the parts of one statement that do not parse, leaving out what its braces hold."""
    code = scopes.code
    edges = [start, *(edge for opening, closing in inner for edge in (opening, closing + 1)), end]
    around = [trim(code, *span) for span in zip(edges[::2], edges[1::2], strict=True)]
    around = [(first, last) for first, last in around if first < last]
    if sum(last - first for first, last in around) > _LONGEST_STATEMENT:
        return around
    skeleton = blanked(code[start:end], [(first + 1 - start, last - start) for first, last in inner])
    # The last resort is to blank everything between a lambda's captures and its body, where macros may stand.
    lambdas = (opening for opening, _ in inner if scopes.at(opening).kind == "lambda")
    heads = [(_end_of_captures(skeleton, opening - start), opening - start) for opening in lambdas]
    for reading in chain(readings(skeleton), [blanked(skeleton, heads)] if heads else ()):
        if syntax_tree(f"{{{reading}}}"):
            return [(start + first, start + last) for first, last in _differences(skeleton, reading)]
    return around


def _end_of_captures(code: str, opening: int) -> int:
    """Returns the offset after the `]` that ends the captures of the lambda whose brace is at `opening`."""
    depth = 0
    for at in range(opening - 1, -1, -1):
        if code[at] == "]" and not depth and "]" not in (code[at - 1], code[at + 1]):
            return at + 1
        depth += (code[at] == ")") - (code[at] == "(")
        if code[at] in ";{}":
            break
    return opening


def _differences(code: str, with_blanks: str) -> Iterator[Span]:
    """Yields the stretches of code that were blanked."""
    for gap in re.finditer(" +", with_blanks) if code != with_blanks else ():
        if lost := _STRETCH_OF_CODE.search(code, *gap.span()):
            yield lost.span()
