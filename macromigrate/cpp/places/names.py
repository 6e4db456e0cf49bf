"""Matches names in the code against the lists, such as that of threads, that rule files give the guards."""

from collections.abc import Iterable
from functools import cache

from macromigrate.ruleset.library import Library, Places


def merged(libraries: Iterable[Library]) -> Places:
    """Returns the lists of all the libraries as one."""
    tables = [library.places for library in libraries]
    pairs: dict[str, tuple[str, ...]] = {}
    for acquire, releases in (pair for table in tables for pair in table.pairs.items()):
        pairs[acquire] = pairs.get(acquire, ()) + releases
    lists = (field for field in Places._fields if field != "pairs")
    return Places(
        pairs=pairs, **{field: sum((getattr(each, field) for each in tables), ()) for field in lists}
    )


@cache
def _prepared(listed: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    prefixes = tuple(name[:-1] for name in listed if name.endswith("*"))
    return frozenset(listed), prefixes


def is_listed(name: str, listed: tuple[str, ...]) -> bool:
    """Says whether a list has the name. `absl::call_once` also matches `call_once` and `call_*`.

    A method's name starts with a dot, as `.lock` does.
    """
    whole, prefixes = _prepared(listed)
    spellings = ["::".join(name.split("::")[-2:]), name.rpartition(":")[2]]
    return any(each in whole or each.startswith(prefixes) for each in spellings)


def last_word(name: str) -> str:
    """Returns the word to search for: the `call_once` of `absl::call_once`, or the `push` of `.push*`."""
    return name.rpartition(":")[2].strip(".*")
