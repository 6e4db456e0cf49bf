"""Decides which functions a name may mean. Any function of that name may, unless the lookup rules it out."""

from collections.abc import Iterable

from macromigrate.cpp.semantic import members
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import declarations_of, enclosing_class
from macromigrate.cpp.semantic.place import TYPE_KINDS, Found, Place
from macromigrate.cpp.semantic.resolution import class_type
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.expr import Expr

_MOST_NAMESAKES = 32


def functions_named(name: str, paths: Iterable[str], view: View) -> list[Symbol]:
    """Returns the functions and methods of that name in the view's own file and in these headers."""
    tables = (view.table_of(path) for path in sorted({view.table.path, *paths}))
    return [each for table in tables for each in table.functions_named(name)][:_MOST_NAMESAKES]


def class_of(function: Symbol, place: Place) -> Type | None:
    """Returns the class of a method, which may be unknown. A free function has none."""
    home, body = function.home, function.body
    if "friend" in function.declaration.traits:
        return None
    if home.context == "class":
        return class_type(home.owner, (), None, place)
    if not (function.declaration.qualifier and body):
        return None
    there = place.of(function).inside(body, body.scope.opening + 1)
    return enclosing_class(there)


def may_mean(use: Expr, function: Symbol, place: Place) -> bool:
    """Says whether a call, or a name that is used as a value, may refer to this function."""
    try:
        owner = class_of(function, place)
        if use.kind in ("method", "member") and owner is None:
            return False
        found = declarations_of(use, place) if use.kind != "other" else []
        return not found or any(_may_be(each, owner, place) for each in found)
    except TooDeep:
        return True


def _may_be(found: Found, owner: Type | None, place: Place) -> bool:
    """Says whether a lookup's result may lead to a method of `owner`, or to a free function if None."""
    symbol = found.symbol
    if symbol is None or found.kind not in ("function", "variable"):
        return True
    if found.kind == "variable" or (owner is not None and not owner.is_known):
        return found.kind != "variable"
    if owner is None or symbol.home.context != "class":
        # Argument-dependent lookup may find any other free function of that name.
        return owner is None and symbol.home.context != "class"
    declaring = symbol.home.qualified_name
    if declaring == owner.name:
        return True
    bases = members.bases_of(owner, place)
    is_derived = any(not base.is_known or base.name == declaring for base in bases)
    return is_derived and members.may_be_overridden(symbol, place)


def names_a_type(call: Expr, place: Place) -> bool:
    try:
        return (
            any(each.kind in TYPE_KINDS for each in declarations_of(call, place))
            if call.kind == "call"
            else False
        )
    except TooDeep:
        return False
