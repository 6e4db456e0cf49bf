"""What a rule file can say about a C++ library whose headers are outside the project."""

from typing import Literal, NamedTuple

LibraryKind = Literal[
    "string", "view", "iterator", "smart", "owner", "container", "optional", "value", "callable",
    "atomic", "fixed", "manipulator", "mixin",
]  # fmt: skip


class Library(NamedTuple):
    """`declarations` is C++. `kinds` says how its classes behave, by their qualified names."""

    name: str
    declarations: str
    summary: str = ""
    kinds: dict[LibraryKind, tuple[str, ...]] = {}  # noqa: RUF012
