"""Lays out the statement that replaces a check. Columns count from the start of the line, in spaces."""

from typing import NamedTuple

from macromigrate.cpp.emit import pieces
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.emit.wrapping import LayoutSpot, Wrapper
from macromigrate.expr import Part


class Call(NamedTuple):
    """Stands for `name(operands..., wrapper(formatter(message...)));`. Either inner call may be missing.

    `bound` pairs a parameter with an operand. The call then stands in a lambda that is called at once:
    `[&](const auto& lhs, const auto& rhs) { call; }(left, right);`

    The statements `before` and `after` stand around it. One that `is_open` has no semicolon.
    """

    name: str
    operands: list[str]
    wrapper: str
    message: list[Part]
    shortest_first_literal: int
    bound: tuple[tuple[str, str], ...] = ()
    formatter: str = ""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    is_open: bool = False

    @property
    def ending(self) -> str:
        return ")" if self.is_open else ");"


def without_spaces(text: str) -> str:
    """Drops all white space, so that code can be compared before and after it is laid out."""
    return "".join(text.split())


def lay_out(call: Call, style: Style, indent: int, tail: int = 0) -> str:
    """Returns the statement from its first character on, with room for `tail` more characters after it."""
    wrapper = Wrapper(style)
    if not call.bound:
        return wrapper.place(_as_piece(call, call.ending), LayoutSpot(indent, indent, indent, tail))[1]
    parameters = ", ".join(f"const auto{style.reference or '& '}{name}" for name, _ in call.bound)
    inner = indent + style.block_indent
    _, body = wrapper.place(_as_piece(call, ");"), LayoutSpot(inner, inner, inner))
    operands = pieces.call("}(", [operand for _, operand in call.bound], call.ending)
    _, closing = wrapper.place(operands, LayoutSpot(indent, indent, indent, tail))
    return f"[&]({parameters}) {{\n{' ' * inner}{body}\n{' ' * indent}{closing}"


def lay_out_beside(statement: str, style: Style, indent: int) -> str:
    """Lays out a statement that stands before or after the call, with its indentation."""
    return " " * indent + Wrapper(style).place(statement, LayoutSpot(indent, indent, indent))[1]


def _as_piece(call: Call, ending: str) -> pieces.Bracketed:
    message: list[pieces.Piece] = [
        part.text
        if part.is_value
        else pieces.Text(f'"{part.text}"', 0 if index else call.shortest_first_literal)
        for index, part in enumerate(call.message)
    ]
    for callee in filter(None, (call.formatter, call.wrapper)):
        message = [pieces.call(f"{callee}(", message)]
    return pieces.call(f"{call.name}(", [*call.operands, *message], ending)
