"""Wraps a call to the line length. Columns count from the start of the line, in spaces."""

import re
from typing import NamedTuple

from macromigrate.cpp.syntax.lexing import mask
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.model import Part

HANG = 4
STEP = 2
_NARROWEST = 24
_NEVER_FITS = 1 << 20
_BREAK_TOKEN = re.compile(
    r"""[(\[{] | [)\]}] | ,[ ]
      | (?<=")(?=[ ]")                                            # "adjacent" "literals"
      | [ ](?:\|\||&&|[=!<>]=|<<|[-<>+*/%|&?:=])[ ]               # a + b
      | (?<=[\w)])(?:\.|->)(?=[^\W\d])                            # a.b, a->b
    """,
    re.X,
)
# The loosest operator is the best place to break.
_RANKS = {",": 0, "?": 0, ":": 0, "=": 0, "||": 1, "&&": 2, "|": 3, "&": 3, "<<": 5, "": 6, ".": 18, "->": 18}
_RANKS.update(
    {**dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 4), "+": 6, "-": 6, "*": 7, "/": 7, "%": 7}
)
_AFTER_OPENING, _PER_LEVEL = 7, 10


class Call(NamedTuple):
    """`name(operands..., wrapper(message...))`. The wrapper may be empty.

    `bound` pairs a parameter with an operand. The call then stands in a lambda that is called at once:
    `[&](const auto& lhs, const auto& rhs) { call; }(left, right);`
    """

    name: str
    operands: list[str]
    wrapper: str
    message: list[Part]
    shortest_first_literal: int
    bound: tuple[tuple[str, str], ...] = ()


class _Break(NamedTuple):
    end: int  # Of the line before the break.
    resume: int
    cost: int
    opening: int  # The innermost open bracket, or -1.
    hangs: bool


def _breaks(code: str) -> list[_Break]:
    breaks, open_brackets = [], [-1]
    for match in _BREAK_TOKEN.finditer(code):
        token, (start, end) = match[0].strip(), match.span()
        if token in ("(", "[", "{"):
            open_brackets.append(start)
            is_call = token == "(" and (
                code[start - 1 : start].isalnum() or code[start - 1 : start] in ("_", ">")
            )
            if is_call and code[end : end + 1] != ")":
                breaks.append(_Break(end, end, len(open_brackets) * _PER_LEVEL + _AFTER_OPENING, start, True))
        elif token in (")", "]", "}"):
            del open_brackets[max(len(open_brackets) - 1, 1) :]
        else:
            rank = _RANKS[token]
            cost, opening = len(open_brackets) * _PER_LEVEL + rank, open_brackets[-1]
            if token in ("?", ":", "<<", "", ".", "->"):
                breaks.append(_Break(start, start + (token not in (".", "->")), cost, opening, True))
            else:
                breaks.append(_Break(end - 1, end, cost, opening, rank == 4))
    return breaks


def wrap_code(text: str, column: int, tail: int, width: int) -> list[str]:
    """Break an expression at its loosest operators. `tail` characters will follow its last line."""
    if "\n" in text:
        *lines, last = text.split("\n")
        return [wrapped for line in lines for wrapped in _wrap_line(line, column, 0, width)] + _wrap_line(
            last, column, tail, width
        )
    return _wrap_line(text, column, tail, width)


def _wrap_line(line: str, column: int, tail: int, width: int) -> list[str]:
    text = line.lstrip()
    if not text or (line.startswith("#") and _is_directive(line)):
        return [text]
    first = column = column + len(line) - len(text)
    if column + len(text) + tail <= width or "\r" in text or "//" in text or "/*" in text:
        return [" " * column + text]
    breaks, lines = _breaks(mask(text)), []
    start = index = 0
    columns = {-1: (first, first)}  # For each bracket: the column of its contents, and of its line.
    while column + len(text) - start + tail > width and index < len(breaks):
        fitting = index + 1
        while fitting < len(breaks) and column + breaks[fitting].end - start <= width:
            fitting += 1
        best = min(range(fitting - 1, index - 1, -1), key=lambda at: breaks[at].cost)
        for passed in breaks[index : best + 1]:
            if passed.opening >= start:
                columns[passed.opening] = (column + passed.opening + 1 - start, column)
        chosen = breaks[best]
        lines.append(" " * column + text[start : chosen.end])
        aligned, line_column = columns.get(chosen.opening, (column, column))
        if chosen.opening == chosen.end - 1 or aligned > width - _NARROWEST:
            columns[chosen.opening] = (line_column + HANG, line_column)
            column = line_column + HANG
        elif chosen.opening < 0 and text.startswith("<<", chosen.resume):
            column = first + min(text.find("<<"), _NARROWEST)
        else:
            column = aligned + HANG if chosen.hangs else aligned
        column = min(column, max(first, width - _NARROWEST))
        start, index = chosen.resume, best + 1
    return [*lines, " " * column + text[start:]]


def without_spaces(text: str) -> str:
    """For comparing code before and after it is laid out."""
    return "".join(text.split())


def _is_directive(line: str) -> bool:
    return bool(re.match(r"#(?:if|ifdef|ifndef|endif)\b", line))


def _length(text: str) -> int:
    return _NEVER_FITS if "\n" in text else len(text)


def _overflow(lines: list[str], width: int) -> int:
    return sum(max(len(line) - width, 0) for line in lines) if max(map(len, lines)) > width else 0


class Layout:
    def __init__(self, call: Call, width: int) -> None:
        self.call = call
        self.width = width
        self.pieces = [part.text if part.is_value else f'"{part.text}"' for part in call.message]
        self.flat_message = ", ".join(self.pieces)
        self.message_length = _length(self.flat_message)

    def lines(self, column: int, indent: int) -> list[str]:
        """The statement, starting at `column` on a line indented by `indent`."""
        if not self.call.bound:
            return self._call(column, indent)
        parameters = ", ".join(f"const auto& {name}" for name, _ in self.call.bound)
        first, *rest = self._call(indent + STEP, indent + STEP)
        operands = ", ".join(operand for _, operand in self.call.bound)
        closing = self._wrapped(operands, indent + len("}("), ");")
        closing[0] = " " * indent + "}(" + closing[0].lstrip()
        return [f"[&]({parameters}) {{", " " * (indent + STEP) + first, *rest, *closing]

    def _call(self, column: int, indent: int) -> list[str]:
        call, width = self.call, self.width
        name, operands, wrapper = call.name, call.operands, call.wrapper
        message = f"{wrapper}({self.flat_message}));" if wrapper else f"{self.flat_message});"
        arguments = ", ".join([*operands, message])
        length, inside, hang = _length(arguments), column + len(name) + 1, indent + HANG
        if inside + length <= width:
            return [f"{name}({arguments}"]
        if wrapper and not operands and inside + len(wrapper) < width:
            return [f"{name}({wrapper}(", *self._message(hang, "));")]
        aligned, cramped = self._arguments(inside)
        overflow = _overflow(aligned, width)
        fits_hanging = hang + length <= width
        # Hanging costs a line, so it is tried only where it could win.
        if overflow or cramped or fits_hanging or len(aligned) > len(operands) + len(call.message) + 2:
            hanging = [" " * hang + arguments] if fits_hanging else self._arguments(hang)[0]
            if (_overflow(hanging, width), len(hanging) + 1 - cramped) < (overflow, len(aligned)):
                return [f"{name}(", *hanging]
        aligned[0] = f"{name}({aligned[0].lstrip()}"
        return aligned

    def _wrapped(self, code: str, column: int, tail: str) -> list[str]:
        lines = wrap_code(code, column, len(tail), self.width)
        lines[-1] += tail
        return lines

    def _arguments(self, column: int) -> tuple[list[str], bool]:
        """One under another. Also says whether an operand is too long for its line."""
        wrapper, margin, room = self.call.wrapper, " " * column, self.width - column
        lines, cramped = [], False
        for operand in self.call.operands:
            if _length(operand) < room:
                lines.append(f"{margin}{operand},")
            else:
                lines += self._wrapped(operand, column, ",")
                cramped = True
        if not wrapper:
            lines += self._message(column, ");")
        elif len(wrapper) + self.message_length + len("());") <= room:
            lines.append(f"{margin}{wrapper}({self.flat_message}));")
        else:
            lines += [f"{margin}{wrapper}(", *self._message(column + HANG, "));")]
        return lines, cramped

    def _message(self, column: int, closing: str) -> list[str]:
        parts, margin, room = self.call.message, " " * column, self.width - column
        if self.message_length + len(closing) <= room:
            return [f"{margin}{self.flat_message}{closing}"]
        lines: list[str] = []
        # Text and values that alternate read as a sentence, so they share lines. A format's values do not.
        fills = any(not part.is_value for part in parts[1:])
        last = len(parts) - 1
        for index, piece in enumerate(self.pieces):
            tail = closing if index == last else ","
            length = _length(piece) + len(tail)
            if fills and lines and len(lines[-1]) + length < self.width:
                lines[-1] += f" {piece}{tail}"
            elif length <= room:
                lines.append(f"{margin}{piece}{tail}")
            elif parts[index].is_value:
                lines += self._wrapped(piece, column, tail)
            else:
                text, longest = parts[index].text, max(room - 2, _NARROWEST)
                shortest = 0 if index else self.call.shortest_first_literal
                shortest += text.count("\\", 0, shortest * 2)
                for line in split_at_spaces(text, longest, longest - len(tail), shortest - 1):
                    lines.append(f'{margin}"{line}"')
                lines[-1] += tail
        return lines
