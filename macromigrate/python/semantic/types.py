"""Describes what is known of a Python value."""

import ast
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from macromigrate.python.semantic.scopes import PythonScope


class Tracing(IntEnum):
    """This is what a value is while a framework traces the code. Of several, the highest one wins."""

    PLAIN = 0
    SIZE = 1  # len(x), x.shape[0]
    UNKNOWN = 2
    TENSOR = 3  # x.sum()
    SELECTION = 4  # x[x > 0], whose size depends on data
    SCALAR = 5  # x.item()


class PythonType(NamedTuple):
    """This is the inferred type of a value. `kinds` holds all that the value may be.

    A kind is the name of a built-in class, or "None", "shape", "dtype", "enum", "instance" (of another
    class), "constant" (by its spelling, as `LIMIT` and `Color.RED` are) or "unknown". `classes` are those of
    an instance that the project defines, and `item` is what a sequence holds.
    """

    kinds: frozenset[str]
    tracing: Tracing = Tracing.PLAIN
    classes: tuple[PythonScope, ...] = ()
    item: "PythonType | None" = None

    def is_only(self, kinds: frozenset[str]) -> bool:
        return bool(self.kinds) and self.kinds <= kinds

    def traced_as(self, *others: Tracing) -> "PythonType":
        return self._replace(tracing=max(self.tracing, *others)) if others else self


def of_kind(kind: str, tracing: Tracing = Tracing.PLAIN) -> PythonType:
    return PythonType(frozenset([kind]), tracing)


def either(types: Iterable[PythonType]) -> PythonType:
    known = [each for each in types if each.kinds]
    if len(known) <= 1:
        return known[0] if known else NOTHING
    items = [each.item or UNKNOWN for each in known if each.kinds != NONE.kinds]
    return PythonType(
        frozenset().union(*(each.kinds for each in known)),
        max(each.tracing for each in known),
        tuple(dict.fromkeys(scope for each in known for scope in each.classes)),
        either(items) if any(each.item for each in known) else None,
    )


NOTHING = PythonType(frozenset())  # This is what a variable adds to its own type, as in `n = n + 1`.
UNKNOWN = of_kind("unknown", Tracing.UNKNOWN)
TENSOR = of_kind("unknown", Tracing.TENSOR)
NONE, BOOL, INT, FLOAT, STR = map(of_kind, ("None", "bool", "int", "float", "str"))

INTEGERS = frozenset({"int", "bool"})
NUMBERS = INTEGERS | {"float", "complex"}
TEXTS = frozenset({"str", "bytes"})
CONTAINERS = frozenset({"list", "tuple", "set", "frozenset", "dict", "range", "bytearray"})
BUILT_INS = NUMBERS | TEXTS | CONTAINERS | {"None", "type"}
DISPLAYS: dict[type[ast.expr], str] = {
    ast.List: "list", ast.ListComp: "list", ast.Tuple: "tuple", ast.Set: "set", ast.SetComp: "set",
    ast.Dict: "dict", ast.DictComp: "dict",
}  # fmt: skip
