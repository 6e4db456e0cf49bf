"""Defines the place from which a name is looked up, and what a lookup finds."""

from typing import NamedTuple

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Bindings, Type, template_parameter

TYPE_KINDS = ("class", "enum", "alias", "type-parameter")
# A name with more declarations than this is unknown, so that n calls of n overloads take linear time.
MOST_OVERLOADS = 32


class Found(NamedTuple):
    """Holds one result of a lookup: a symbol, and what its class's template parameters stand for.

    A namespace or a bound template parameter has a `type` and no symbol. A result that is not `certain` may
    be compiled out or declared too late, so the lookup goes on past it.
    """

    symbol: Symbol | None
    bindings: Bindings = ()
    certain: bool = True
    type: Type | None = None

    @property
    def kind(self) -> str:
        return self.symbol.declaration.kind if self.symbol else "alias" if self.type else "opaque"


# This result means that something we cannot see, such as a base in a system header, may declare the name.
UNSEEN = Found(None)


class Place:
    """Marks an offset in some file, as seen by `view`. `parameters` are those of the #define around it."""

    __slots__ = ("at", "bindings", "body", "callees", "parameters", "types", "view")

    def __init__(
        self, view: View, body: Body, at: int, bindings: Bindings = (), parameters: tuple[str, ...] = ()
    ) -> None:
        self.view = view
        self.body = body
        self.at = at
        self.bindings = bindings
        self.parameters = parameters
        # These cache the answers for each expression, by its text.
        self.types: dict[str, Type] = {}
        self.callees: dict[str, list[Found]] = {}

    def is_macro(self, name: str) -> bool:
        """Says whether the name is a #define or a parameter of one, and so may expand to anything."""
        return name in self.parameters or bool(self.view.defines(name))

    def of(self, symbol: Symbol, bindings: Bindings = ()) -> "Place":
        """Returns the place of a declaration that was found from here."""
        table, view = symbol.home.table, self.view
        # A template keeps the view of the file that uses it, which may have specialized what it names.
        if table is not view.table and not (bindings and table.path):
            view = view.project.view_from(table)
        bound = dict(bindings)
        for parameter in symbol.declaration.template:
            if parameter.name not in bound:
                bindings += ((parameter.name, template_parameter(parameter.name)),)
        is_in_same_macro = symbol.home.scopes is self.body.scopes
        return Place(view, symbol.home, symbol.at, bindings, self.parameters if is_in_same_macro else ())

    def inside(self, body: Body, at: int) -> "Place":
        return Place(self.view, body, at, self.bindings, self.parameters)


def found_in(body: Body, symbol: Symbol, place: Place) -> Found:
    """Wraps a symbol as a result. It is not certain if an #if in its scope covers it but not the place."""
    branch = symbol.home.table.file.branch_at(symbol.at)
    is_always_there = (
        branch is None
        or branch.start < body.scope.opening
        or (symbol.home.table is place.body.table and branch.start < place.at < branch.end)
    )
    return Found(symbol, place.bindings, is_always_there)
