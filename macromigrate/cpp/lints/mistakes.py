"""This module holds what a lint reports, and the draft of a call that its fix changes."""

import re
from collections.abc import Callable
from typing import NamedTuple

from macromigrate.cpp.lints.calls import Message
from macromigrate.cpp.printf import format_text
from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import mask

# A literal that ends in `\x1` or `\4` would mean something else with more digits joined to it.
_OPEN_ESCAPE = r'\\(?:x[\da-fA-F]*|[0-7]{1,2})"'


def editable_text(source: str) -> str | None:
    """Returns the text of adjacent string literals, if one plain literal can stand for them."""
    if not STRING_LITERALS.fullmatch(mask(source)) or source.startswith("u8"):
        return None
    return None if re.search(_OPEN_ESCAPE, source) else format_text(source)


class Draft:
    """This is one message, with the operands of its check, while fixes change it. All of it is source."""

    def __init__(self, operands: list[str], arguments: list[str]) -> None:
        self.operands = operands
        self.arguments = arguments
        self.needs_kind = False  # The arguments are to go into an error constructor.
        self.needs_throw = False  # The error is to go into the macro that throws it.

    @property
    def text(self) -> str | None:
        """Returns the text of the format, if a fix may change it."""
        return editable_text(self.arguments[0]) if self.arguments else ""

    def set_text(self, text: str) -> None:
        self.arguments[:1] = [f'"{text}"']


class Mistake(NamedTuple):
    """Describes one mistake that a lint has found.

    `fix` mends the draft of `message`, or of the call's own message, and says whether it could. A fix
    `is_unsafe` if it changes which inputs pass.
    """

    detail: str
    fix: Callable[[Draft], bool] | None = None
    message: Message | None = None
    is_unsafe: bool = False
