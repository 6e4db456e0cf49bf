"""Finds the classes whose constructors, operators and conversions a statement may call without naming them.

`doors.emplace_back(1)` constructs a `Door`, and `row[0]` calls an operator of `Row`.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic import calls, members, resolution
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import infer
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.nodes import call_of, whole_name
from macromigrate.cpp.syntax.type_names import written_type

if TYPE_CHECKING:
    from tree_sitter import Node

_NAMES = ("identifier", "field_identifier", "type_identifier", "this")
_MOST_CLASSES = 256


class Involved(NamedTuple):
    """Holds the names of the classes that may be constructed (`made`) or have an operator called."""

    made: set[str]
    operated: set[str]


def involved_in(spot: Spot) -> Involved:
    """Returns the classes involved in the statement that ends at a spot, without the blocks inside it."""
    involved, function = Involved(set(), set()), spot.function
    statement = function and function.statement_at(spot.at)
    pending = [statement] if statement else []
    for node in pending:
        pending += (child for child in node.named_children if child.type != "compound_statement")
        if function and node.type in _NAMES:
            with suppress(TooDeep):
                _add_name(node, function, spot.place_after(node), involved)
    return involved


def _add_name(token: "Node", function: Function, place: Place, involved: Involved) -> None:
    """Adds the classes that one name in a statement involves, also by converting a call's arguments."""
    name, call = whole_name(token), call_of(token)
    parent = (call or name).parent
    if not parent or parent.type in ("qualified_identifier", "sizeof_expression"):
        return None
    if token.type == "type_identifier":
        declarator = parent.child_by_field_name("declarator")
        is_object = not (declarator and (declarator.text or b"").startswith((b"*", b"&")))
        return _add_type(resolution.resolve(written_type(name), place), is_object, place, involved)
    expr = function.expr(call or name)
    type_ = infer(expr, place)
    # Through `object.member`, only the member is used, unless the object is a container of others.
    if parent.type == "field_expression" and parent.children[1].type == "." and not type_.arguments:
        return _add_type(type_, True, place, involved) if call and not type_.is_reference else None
    _add_type(type_, call is not None and not type_.is_reference, place, involved)
    for callee in calls.callees(expr, place) if expr.kind in ("call", "method") else ():
        for taken, argument in zip(
            calls.parameter_types(callee, place), calls.arguments_of(expr), strict=False
        ):
            if taken.spelling != infer(argument, place).spelling:
                _add_type(taken, True, place, involved)
    return None


def _add_type(type_: Type, is_made: bool, place: Place, involved: Involved) -> None:
    """Adds a class and its bases. Making it also makes its fields, and a container may make its elements."""
    pending, seen = [(type_, is_made)], set[tuple[str, bool]]()
    for each, is_made in pending:
        if (each.spelling, is_made) in seen or len(seen) > _MOST_CLASSES:
            continue
        seen.add((each.spelling, is_made))
        holds_values = each.kind not in ("pointer", "iterator", "view", "smart", "owner")
        pending += (
            (argument, holds_values or (is_made and each.kind != "pointer")) for argument in each.arguments
        )
        for class_ in members.bases_of(each, place) if each.symbols else ():
            name = class_.name.rpartition(":")[2]
            involved.operated.add(name)
            if is_made:
                involved.made.add(name)
                pending += ((field, True) for field in members.field_types(class_, place))
