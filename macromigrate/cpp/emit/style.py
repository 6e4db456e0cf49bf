"""How new C++ lines are laid out."""

from typing import NamedTuple

_DEFAULT_WIDTH = 80


class Style(NamedTuple):
    width: int


class Styles:
    def __init__(self, line_length: int | None) -> None:
        self._style = Style(line_length or _DEFAULT_WIDTH)

    def of(self, path: str) -> Style:
        return self._style
