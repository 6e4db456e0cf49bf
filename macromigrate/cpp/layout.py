"""Wraps a call to the line length. Columns count from the start of the line, in spaces."""

import re
from typing import NamedTuple

from macromigrate.cpp.lex import mask
from macromigrate.cpp.literals import split_at_spaces
from macromigrate.model import Part

HANG = 4
_NARROWEST = 24
_BREAK_TOKEN = (
    r'[(\[{]|[)\]}]|, |(?<=")(?= ")| (?:\|\||&&|[=!<>]=|<<|[-<>+*/%|&?:=]) |(?<=[\w)])(?:\.|->)(?=[^\W\d])'
)
# The loosest operator is the best place to break.
_RANKS = {",": 0, "?": 0, ":": 0, "=": 0, "||": 1, "&&": 2, "|": 3, "&": 3, "<<": 5, "": 6, ".": 18, "->": 18}
_RANKS.update(
    {**dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 4), "+": 6, "-": 6, "*": 7, "/": 7, "%": 7}
)
_AFTER_OPENING, _PER_LEVEL = 7, 10


class Call(NamedTuple):
    """`name(operands..., wrapper(message...))`. The wrapper may be empty."""

    name: str
    operands: list[str]
    wrapper: str
    message: list[Part]
    shortest_first_literal: int = 0


class _Break(NamedTuple):
    end: int  # Of the line before the break.
    resume: int
    cost: int
    opening: int  # The innermost open bracket, or -1.
    hangs: bool


def _breaks(code: str) -> list[_Break]:
    breaks, open_brackets = [], [-1]
    for match in re.finditer(_BREAK_TOKEN, code):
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
            column = aligned + HANG * chosen.hangs
        column = min(column, max(first, width - _NARROWEST))
        start, index = chosen.resume, best + 1
    return [*lines, " " * column + text[start:]]


def _is_directive(line: str) -> bool:
    return bool(re.match(r"#(?:if|ifdef|ifndef|endif)\b", line))


def _flat(parts: list[Part]) -> str:
    return ", ".join([part.text if part.is_value else f'"{part.text}"' for part in parts])


class Layout:
    def __init__(self, call: Call, width: int) -> None:
        self.call = call
        self.width = width
        self.flat_message = _flat(call.message)

    def lines(self, column: int, indent: int) -> list[str]:
        """The call and its semicolon, starting at `column` on a line indented by `indent`."""
        call = self.call
        message = f"{call.wrapper}({self.flat_message})" if call.wrapper else self.flat_message
        arguments = ", ".join([*call.operands, message]) + ");"
        if self._fits(arguments, column + len(call.name) + 1, 0):
            return [f"{call.name}({arguments}"]
        hang = indent + HANG
        if (
            call.wrapper
            and not call.operands
            and column + len(call.name) + len(call.wrapper) + 2 <= self.width
        ):
            return [f"{call.name}({call.wrapper}(", *self._message(hang, "));")]
        aligned = self._arguments(column + len(call.name) + 1)
        overflow = self._overflow(aligned)
        cramped = not self._operands_fit(column)
        fits_hanging = self._fits(arguments, hang, 0)
        # Hanging costs a line, so it is tried only where it could win.
        if overflow or cramped or fits_hanging or len(aligned) > len(call.operands) + len(call.message) + 2:
            hanging = [" " * hang + arguments] if fits_hanging else self._arguments(hang)
            if (self._overflow(hanging), len(hanging) + 1 - cramped) < (overflow, len(aligned)):
                return [f"{call.name}(", *hanging]
        return [f"{call.name}({aligned[0].lstrip()}", *aligned[1:]]

    def _operands_fit(self, column: int) -> bool:
        return all(self._fits(operand, column + len(self.call.name) + 1, 1) for operand in self.call.operands)

    def _fits(self, text: str, column: int, tail: int) -> bool:
        return column + len(text) + tail <= self.width and "\n" not in text

    def _overflow(self, lines: list[str]) -> int:
        return sum([len(line) - self.width for line in lines if len(line) > self.width])

    def _code(self, text: str, column: int, tail: str) -> list[str]:
        if self._fits(text, column, len(tail)):
            return [" " * column + text + tail]
        lines = wrap_code(text, column, len(tail), self.width)
        lines[-1] += tail
        return lines

    def _arguments(self, column: int) -> list[str]:
        call = self.call
        lines = [line for operand in call.operands for line in self._code(operand, column, ",")]
        if not call.wrapper:
            return lines + self._message(column, ");")
        if self._fits(self.flat_message, column + len(call.wrapper) + 1, 3):
            return [*lines, f"{' ' * column}{call.wrapper}({self.flat_message}));"]
        return [*lines, f"{' ' * column}{call.wrapper}(", *self._message(column + HANG, "));")]

    def _message(self, column: int, closing: str) -> list[str]:
        if self._fits(self.flat_message, column, len(closing)):
            return [" " * column + self.flat_message + closing]
        lines: list[str] = []
        parts = self.call.message
        # Text and values that alternate read as a sentence, so they share lines. A format's values do not.
        fills = any(not part.is_value for part in parts[1:])
        for index, part in enumerate(parts):
            tail = closing if index == len(parts) - 1 else ","
            if fills and lines and self._fits(_flat([part]), len(lines[-1]) + 1, len(tail)):
                lines[-1] += f" {_flat([part])}{tail}"
            elif part.is_value:
                lines += self._code(part.text, column, tail)
            else:
                room = max(self.width - column - 2, _NARROWEST)
                shortest = 0 if index else self.call.shortest_first_literal
                shortest += part.text.count("\\", 0, shortest * 2)
                lines += [
                    f'{" " * column}"{piece}"'
                    for piece in split_at_spaces(part.text, room, room - len(tail), shortest - 1)
                ]
                lines[-1] += tail
        return lines
