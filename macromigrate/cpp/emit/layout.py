"""The statement that replaces a check, as lines. Columns count from the start of the line, in spaces."""

from typing import NamedTuple

from macromigrate.cpp.emit import pieces
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.emit.wrapping import Spot, Wrapper
from macromigrate.expr import Part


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


def without_spaces(text: str) -> str:
    """For comparing code before and after it is laid out."""
    return "".join(text.split())


def lay_out(call: Call, style: Style, indent: int, tail: int = 0) -> str:
    """The statement from its first character on, with room for `tail` more characters after it."""
    wrapper = Wrapper(style)
    if not call.bound:
        return wrapper.place(_as_piece(call), Spot(indent, indent, indent, tail))[1]
    parameters = ", ".join(f"const auto{style.reference or '& '}{name}" for name, _ in call.bound)
    inner = indent + style.block_indent
    _, body = wrapper.place(_as_piece(call), Spot(inner, inner, inner))
    operands = pieces.call("}(", [operand for _, operand in call.bound], ");")
    _, closing = wrapper.place(operands, Spot(indent, indent, indent, tail))
    return f"[&]({parameters}) {{\n{' ' * inner}{body}\n{' ' * indent}{closing}"


def _as_piece(call: Call) -> pieces.Bracketed:
    message: list[pieces.Piece] = [
        part.text
        if part.is_value
        else pieces.Text(f'"{part.text}"', 0 if index else call.shortest_first_literal)
        for index, part in enumerate(call.message)
    ]
    if call.wrapper:
        message = [pieces.call(f"{call.wrapper}(", message)]
    return pieces.call(f"{call.name}(", [*call.operands, *message], ");")
