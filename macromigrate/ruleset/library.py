"""What a rule file can say about a C++ library whose headers are outside the project."""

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
    """These names tell the guards where a throw is no failure. rules/libraries/places.toml explains each."""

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
    """`declarations` is C++. `kinds` says how its classes behave, by their qualified names."""

    name: str
    declarations: str = ""
    summary: str = ""
    kinds: dict[LibraryKind, tuple[str, ...]] = {}  # noqa: RUF012
    declaring_macros: dict[str, str] = {}  # noqa: RUF012
    places: Places = Places()
