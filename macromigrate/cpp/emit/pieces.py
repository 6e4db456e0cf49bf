"""Finds the pieces that a line of C++ can be broken into, one level at a time."""

import re
from functools import lru_cache
from typing import NamedTuple

from macromigrate.cpp.syntax.lexing import mask


class Text(NamedTuple):
    """Holds a string literal, which may be split. Its first piece must hold `shortest_first` characters."""

    flat: str
    shortest_first: int = 0


class Bracketed(NamedTuple):
    """Holds a list of items. `opening` and `closing` are all around them, such as `m.at(` and `).size()`."""

    flat: str
    opening: str
    items: "list[Piece]"
    closing: str


class Chain(NamedTuple):
    """Holds operands with operators of one precedence between them, such as ` && ` or `->`."""

    flat: str
    operands: list[str]
    operators: list[str]
    precedence: int


Piece = str | Text | Bracketed  # A plain string is code that has not been looked into.

ADJACENT, MEMBER = 15, 150
# These are clang-format's numbers, which are also its penalties for a break at that operator.
_LEVELS = {
    2: "=", 3: "? :", 4: "||", 5: "&&", 6: "|", 7: "^", 8: "&", 9: "== !=", 10: "< <= > >=", 12: "<< >>",
    13: "+ -", 14: "* / %", MEMBER: ". ->",
}  # fmt: skip
PRECEDENCE = {operator: level for level, operators in _LEVELS.items() for operator in operators.split()}
_OPERATOR = re.compile(
    r"""[ ] (?: \|\| | && | [=!<>]= | << | >> | [-<>+*/%|&^?:=] ) [ ]    # a + b
      | (?<=") [ ] (?=")                                                 # "adjacent" "literals"
      | (?<=[\w)\]]) (?: \. | -> ) (?=[^\W\d])                           # a.b, a->b
    """,
    re.X,
)
_KEPT_WHOLE = re.compile(
    r"""(?<=\w) < [\w\s:,*&]* >    # The innermost arguments of a template: pair<int, const T*>
      | \b \d [\w']* \.            # The point of a number: 10.f
    """,
    re.X,
)
_BRACKET = re.compile(r"[(\[{}\])]")
DIRECTIVES = ("#if", "#endif")  # These stand around a debug check that is nested in this one.
_MOST_BRACKETS_TRIED = 3
_DEEPEST_TEMPLATE = 6


def flat(piece: Piece) -> str:
    """Returns the piece as it is written on one line."""
    return piece if isinstance(piece, str) else piece.flat


def call(opening: str, items: list[Piece], closing: str = ")") -> Bracketed:
    return Bracketed(opening + ", ".join(map(flat, items)) + closing, opening, items, closing)


@lru_cache(maxsize=256)
def ways_to_break(code: str) -> list[Bracketed | Chain]:
    """Returns the ways to break code: at its loosest operators, inside a bracket, or before its members."""
    outline, brackets = _outline(code)
    # The author's own line breaks stay, and are safe from us only inside braces.
    if "\n" in code and "\n" in _outline(code, hidden="{")[0]:
        return []
    operators = [(PRECEDENCE.get(found[0].strip(), ADJACENT), found) for found in _OPERATOR.finditer(outline)]
    loosest = min((level for level, _ in operators), default=MEMBER)
    ways: list[Bracketed | Chain] = []
    if loosest == MEMBER:
        # What follows a call whose arguments are broken starts a line, so that is the chain's business.
        last_member = operators[-1][1].start() if operators else 0
        for start, end in brackets[-_MOST_BRACKETS_TRIED:]:
            inside = _outline(code[start:end])[0]
            in_template = code.startswith(")>", end)  # It is in `cast<decltype(x)>(y)`.
            if start > last_member and not in_template and inside.strip() and ";" not in inside:
                items = _between(code[start:end], list(re.finditer(",", inside)))
                ways.append(Bracketed(code, code[:start], [*items], code[end:]))
    if joints := [found for level, found in operators if level == loosest]:
        joints = [found for found in joints if _is_preferred(code, found)] or joints
        ways.append(Chain(code, _between(code, joints), [found[0] for found in joints], loosest))
    return ways


def _is_preferred(code: str, joint: re.Match[str]) -> bool:
    """Says whether to break at this operator. `a.b()` breaks after calls, and `"size: " << n` not at all."""
    if joint[0] in (".", "->"):
        return code[joint.start() - 1] == ")"
    if joint[0] != " << " or not code.endswith((':"', ': "', '="', '= "'), 0, joint.start()):
        return True
    outline = joint.string  # The last of several literals is no label.
    return outline.endswith('" ', 0, outline.rfind('"', 0, joint.start() - 1))


def has_adjacent(code: str) -> bool:
    """Says whether one literal follows another, which clang-format never leaves on one line."""
    return '" "' in code and '" "' in mask(code)


def opens_block(line: str) -> bool:
    """Says whether the line ends in `{`, as the first line of a lambda does."""
    return "{" in line and mask(line).rstrip().endswith("{")


def ends_in_block(items: list[Piece]) -> bool:
    """Says whether only the last item has several lines, as the lambda of `f(a, [&] {` does."""
    *others, last = map(flat, items)
    return opens_block(last.partition("\n")[0]) and not any("\n" in other for other in others)


def with_body_indented(lines: list[str], step: int) -> list[str]:
    """Indents the lines between a block's `{` and its `}` by at least `step`."""
    body = lines[:-1] if lines[-1].startswith("}") else lines
    code = [line for line in body if line and not line.startswith(DIRECTIVES)]
    missing = " " * (step - min((len(line) - len(line.lstrip()) for line in code), default=step))
    return [line if line.startswith(DIRECTIVES) else missing + line for line in body] + lines[len(body) :]


def is_operation(code: str) -> bool:
    """Says whether the code's outermost part is an operator, as in `a + b` but not in `f(a + b).c`."""
    return any(isinstance(way, Chain) and way.precedence != MEMBER for way in ways_to_break(code))


def _between(code: str, separators: list[re.Match[str]]) -> list[str]:
    starts = [0, *(found.start() + len(found[0].rstrip()) for found in separators)]
    ends = [*(found.end() - len(found[0].lstrip()) for found in separators), len(code)]
    return [code[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _outline(code: str, hidden: str = "([{") -> tuple[str, list[tuple[int, int]]]:
    """Returns the code with underscores for what its brackets hold, and the spans that it hid."""
    outline = mask(code)
    for _ in range(min(outline.count("<") + 1, _DEEPEST_TEMPLATE)):
        outline = _KEPT_WHOLE.sub(lambda found: "_" * len(found[0]), outline)
    spans, pieces = [], list[str]()
    copied = depth = start = 0
    for bracket in _BRACKET.finditer(outline):
        if bracket[0] in "([{":
            if depth or bracket[0] in hidden:
                start = start if depth else bracket.end()
                depth += 1
        elif depth:
            depth -= 1
            if not depth:
                spans.append((start, bracket.start()))
                pieces += (outline[copied:start], "_" * (bracket.start() - start))
                copied = bracket.start()
    return "".join(pieces) + outline[copied:], spans


def open_bracket(line: str) -> int:
    """Returns the offset just inside the innermost bracket that `line` leaves open, or 0."""
    offsets = [0]
    for bracket in _BRACKET.finditer(mask(line)):
        if bracket[0] in "([{":
            offsets.append(bracket.end())
        elif len(offsets) > 1:
            offsets.pop()
    return offsets[-1]
