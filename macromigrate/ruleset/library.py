"""Defines what a rule file can say about a C++ library whose headers are outside the project."""

from typing import Literal, NamedTuple

LibraryKind = Literal[
    "string", "view", "iterator", "smart", "owner", "container", "optional", "value", "callable",
    "atomic", "fixed", "manipulator", "mixin",
]  # fmt: skip


class Override(NamedTuple):
    """A library calls these methods of a class that has one of these bases."""

    bases: tuple[str, ...]
    methods: tuple[str, ...]


class Places(NamedTuple):
    """Lists the names, such as `std::thread`, by which the guards find places where a throw would do harm.

    rules/libraries/places.toml explains each field.
    """

    launchers: tuple[str, ...] = ()
    futures: tuple[str, ...] = ()
    threads: tuple[str, ...] = ()
    forks: tuple[str, ...] = ()
    smart_pointers: tuple[str, ...] = ()
    lock_guards: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    stores: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()
    exits: tuple[str, ...] = ()
    c_functions: tuple[str, ...] = ()
    fragile_functions: tuple[str, ...] = ()
    overrides: tuple[Override, ...] = ()
    pairs: dict[str, tuple[str, ...]] = {}  # noqa: RUF012


class Library(NamedTuple):
    """Describes one library. `declarations` is C++, and `kinds` groups its classes by how they behave."""

    name: str
    declarations: str = ""
    summary: str = ""
    kinds: dict[LibraryKind, tuple[str, ...]] = {}  # noqa: RUF012
    declaring_macros: dict[str, str] = {}  # noqa: RUF012
    places: Places = Places()
