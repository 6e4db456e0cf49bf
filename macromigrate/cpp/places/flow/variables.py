"""Finds the other places where a variable is used, or where a function's result is."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.places.spot import GuardedFile, Spot
from macromigrate.cpp.semantic.inference import enclosing_function
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.nodes import call_of, variable_given
from macromigrate.cpp.syntax.parser import text_of
from macromigrate.cpp.syntax.scopes import Scope

if TYPE_CHECKING:
    from tree_sitter import Node


class Variable(NamedTuple):
    """Identifies a variable by its name and the offsets of its scope. A member or a global has `start` 0."""

    name: str
    start: int
    end: int


def variable_at(name: str, spot: Spot) -> Variable:
    """Returns the variable that a name declares or means at a spot."""
    variables = spot.body.variables_at(spot.at)
    for local in variables.declared_or_visible(name, spot.at) if variables else ():
        if "if-type" not in local.declaration.traits:
            return Variable(name, local.at, local.end)
    function = enclosing_function(spot.place) or (spot.callable and spot.body.body_at(spot.callable.opening))
    if function and any(each.declaration.name == name for each in function.parameters):
        return Variable(name, function.scope.start, function.scope.end)
    return Variable(name, 0, len(spot.body.code))


def uses_of(variable: Variable, guarded: GuardedFile) -> Iterator[tuple[Spot, "Node | None"]]:
    """Yields each mention of the variable in a function's code. One that does not parse has no node."""
    for at in find_word(guarded.file.masked, *variable):
        spot = guarded.spot(at)
        if spot.function:
            token = spot.function.node_at(at)
            is_field = token is not None and token.type == "field_identifier"
            if variable.start == 0 if is_field else variable_at(variable.name, spot) == variable:
                yield spot, token


def calls_of(callable_: Scope, spot: Spot) -> list[tuple[Spot, "Node"]]:
    """Returns the calls in this file of a function, or of the variable that a lambda is given to."""
    function, variable = spot.function, Variable(callable_.name_parts[-1], 0, len(spot.body.code))
    if callable_.kind == "lambda":
        brace = function and function.node_at(callable_.opening)
        name = brace and brace.parent and brace.parent.parent and variable_given(brace.parent.parent)
        if not (function and name):
            return []
        variable = variable_at(text_of(name), spot.guarded.spot(function.span(name)[0]))
    uses = uses_of(variable, spot.guarded) if variable.name else ()
    return [(there, call) for there, token in uses if token and (call := call_of(token))]
