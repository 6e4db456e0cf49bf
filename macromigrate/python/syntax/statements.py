"""Finds each assert, and the logical line that it stands on."""

import re
from typing import NamedTuple

from macromigrate.python.syntax.lexing import separators
from macromigrate.text.brackets import balance
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Span, trim

_WHOLE_WORD = r"\b(?<!\wassert)"
_ASSERT = re.compile("assert" + _WHOLE_WORD)
_COMPOUND = re.compile(
    r"""\s* (?: (?:if|elif|else|for|while|try|except|finally|with|def|class|async) \b
              | case \b (?! [\[:=.;] | \s*[:=;] )       # `case 1:`, but not the variable in `case = 1`
            )""",
    re.X,
)
_INNERMOST_BRACKETS = re.compile(r"[(\[{] [^()\[\]{}]* [)\]}]  # The [1] of f(a[1]).", re.X)


class Line(NamedTuple):
    """A logical line with an assert on it. `colon` ends the header of a one-line suite, or is -1."""

    start: int
    end: int
    colon: int
    statements: list[Span]
    asserts: dict[int, list[int]]  # The commas of each assert, by its offset.
    problem: str = ""


def may_hold_assert(text: str) -> bool:
    return any(find_pattern(text, "assert", _WHOLE_WORD))


def lines_with_asserts(code: str, readable: bool) -> list[Line]:
    """`code` is masked. If it is not `readable`, each assert is only noted."""
    lines: list[Line] = []
    end = -1
    for keyword in find_pattern(code, "assert", _WHOLE_WORD):
        at = keyword.start()
        if at < end and at in lines[-1].asserts:
            continue
        line = None
        if readable and at >= end:
            try:
                line = _read_line(code, _logical_start(code, at, end + 1))
            except RecursionError:
                line = Line(at, keyword.end(), -1, [], {at: []}, "too-deep")
        # An `assert` that begins no statement spoils its whole line.
        if (
            line is None
            or at not in line.asserts
            or (len(line.asserts) < len(_ASSERT.findall(code, line.start, line.end)))
        ):
            end = max(end, line.end if line else at)
            line = Line(at, keyword.end(), -1, [], {at: []}, "invalid-python")
        lines.append(line)
        end = max(end, line.end)
    return lines


def _logical_start(code: str, at: int, floor: int) -> int:
    """Go back over the lines whose brackets close before `at`, as in `b): assert x`."""
    start = code.rfind("\n", 0, at) + 1
    depth = balance(code, start, at) if code[start:at].strip() else 0
    while depth < 0 and start > floor:
        end, start = start, code.rfind("\n", 0, start - 1) + 1
        depth += balance(code, start, end)
    return start


def _read_line(code: str, start: int) -> Line:
    awaits_colon, colon, colons = bool(_COMPOUND.match(code, start)), -1, 0
    statements, asserts, commas = [], {}, list[int]()
    begin = at = start
    for separator, at in separators(code, start):
        if separator == ",":
            commas.append(at)
        elif separator == ":":
            if not code.startswith(":=", at):
                colons += 1
            # Each `lambda` in a header takes one colon before the header's own.
            if awaits_colon and colons > len(re.findall(r"\blambda\b", _outside_brackets(code[start:at]))):
                awaits_colon, colon, begin, commas = False, at, at + 1, []
        else:
            first, last = trim(code, begin, at)
            if first < last:
                statements.append((first, last))
                if _ASSERT.match(code, first):
                    asserts[first] = commas
            awaits_colon, begin, commas = False, at + 1, []
    return Line(start, at, colon, statements, asserts)


def _outside_brackets(code: str) -> str:
    while "lambda" in code and (shorter := _INNERMOST_BRACKETS.sub("", code)) != code:
        code = shorter
    return code
