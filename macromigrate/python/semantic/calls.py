"""What the functions of Python, and of the frameworks in the rule file, return."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from macromigrate.python.semantic.types import (
    BOOL,
    CONTAINERS,
    INT,
    NUMBERS,
    STR,
    TENSOR,
    UNKNOWN,
    Tracing,
    Type,
    of_kind,
)
from macromigrate.ruleset.python import Framework

# Where the tracing is UNKNOWN, the arguments decide it. So they do the kind, where that is unknown.
BUILT_IN_RESULTS: dict[str, Type] = {
    **dict.fromkeys(("isinstance", "issubclass", "hasattr", "callable"), BOOL),
    **dict.fromkeys(("str", "repr", "chr"), STR),
    **dict.fromkeys(("id", "ord", "hash"), INT),
    **dict.fromkeys(("abs", "min", "max", "sum"), UNKNOWN),
    **{name: of_kind(name) for name in ("type", "set", "frozenset", "dict", "bytes")},
    **{name: of_kind(name, Tracing.UNKNOWN) for name in ("int", "float", "bool")},
    **{name: of_kind(name, Tracing.SIZE) for name in ("list", "tuple")},
    **dict.fromkeys(("all", "any"), of_kind("bool", Tracing.UNKNOWN)),
    "len": of_kind("int", Tracing.SIZE),
    "sorted": of_kind("list", Tracing.SIZE),
    "range": of_kind("range")._replace(item=INT),
}
# Methods of strings, sets, dictionaries and paths, which no tensor has.
_PLAIN_METHODS = frozenset(
    """startswith endswith isdigit isalpha isalnum isidentifier islower isupper isspace isascii isnumeric
    lower upper strip lstrip rstrip find count keys issubset issuperset isdisjoint
    exists is_file is_dir is_absolute""".split()
)
_PLAIN_MODULES = ("os.", "re.", "inspect.", "dataclasses.is_", "shutil.", "importlib.")


class Vocabulary(NamedTuple):
    """The lists of all frameworks, pooled."""

    tensor_types: frozenset[str]
    reductions: frozenset[str]
    scalars: frozenset[str]
    selections: frozenset[str]
    sizes: frozenset[str]
    plain: frozenset[str]
    data_reader: re.Pattern[str]  # Finds a call such as `.sum(` or `.item(`.


def pooled(frameworks: Sequence[Framework]) -> Vocabulary:
    def names(key: str) -> frozenset[str]:
        return frozenset(name for framework in frameworks for name in getattr(framework, key))

    reductions, scalars, selections = names("reductions"), names("scalars"), names("selections")
    readers = "|".join(map(re.escape, reductions | scalars | selections))
    reader = re.compile(rf"\.(?:{readers})\(")
    return Vocabulary(
        names("tensor_types"), reductions, scalars, selections, names("sizes"), names("plain"), reader
    )


def size_of(value: Type) -> Tracing:
    """How a size of this value is traced."""
    return Tracing.SCALAR if value.tracing == Tracing.SELECTION else Tracing.SIZE


def built_in_result(name: str, given: Type) -> Type:
    """`given` is the type of the arguments or, for `all` and the like, that of their items."""
    result = BUILT_IN_RESULTS[name]
    if name == "len":
        may_be_tensor = given.tracing >= Tracing.UNKNOWN and not given.is_only(CONTAINERS | {"shape"})
        return INT.traced_as(size_of(given)) if may_be_tensor else INT
    if result.kinds == UNKNOWN.kinds:
        return given if given.is_only(NUMBERS) else UNKNOWN.traced_as(given.tracing)
    if result.is_only(CONTAINERS):  # It is no tensor itself, but may hold sizes.
        return result._replace(tracing=min(given.tracing, Tracing.SIZE), item=given.item)
    return result._replace(tracing=given.tracing)


def library_result(name: str, full_name: str, receiver: Type, vocabulary: Vocabulary) -> Type:
    """For a call such as `x.size()` or `torch.sum(x)`, of which only the name is known."""
    if name in vocabulary.plain or name in _PLAIN_METHODS or full_name.startswith(_PLAIN_MODULES):
        return of_kind("unknown")
    if name in vocabulary.sizes:
        size = of_kind("unknown", size_of(receiver))
        return size._replace(item=size)
    if name in vocabulary.scalars:
        return of_kind("unknown", Tracing.SCALAR)
    if name in vocabulary.selections:
        return of_kind("unknown", Tracing.SELECTION)
    return TENSOR if name in vocabulary.reductions else UNKNOWN.traced_as(receiver.tracing)
