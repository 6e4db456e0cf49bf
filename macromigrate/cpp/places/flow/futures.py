"""Follows a future through variables, containers and returns, to the places where `get()` is called on it."""

from typing import TYPE_CHECKING

from macromigrate.cpp.places.flow.variables import calls_of, uses_of, variable_at
from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.nodes import (
    LOOPS,
    call_of,
    callee_name,
    root_variable,
    variable_given,
    whole_name,
)
from macromigrate.cpp.syntax.parser import ancestors, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_SAME_FUTURE = ("parenthesized_expression", "pointer_expression", "subscript_expression", "initializer_list")
# These lead from a future, a task or a container to the future itself.
_ACCESSORS = ("share", "get_future", "getFuture", "front", "back", "top", "value", "at", "second", "first")
_LONGEST_CHAIN = 8


class FutureReads:
    """Finds where each future of one file is read, and caches the answers."""

    def __init__(self, view: View) -> None:
        self._known: dict[tuple[int, int], set[int]] = {}

    def of(self, future: "Node", spot: Spot, depth: int = 0) -> set[int]:
        """Returns the offsets of the `get()` calls on a future. If there are none, its exception is lost.

        `future` is an expression, or the name of the variable that has just been given the future.
        """
        key = spot.function.span(future) if spot.function else (0, 0)
        if key not in self._known and depth < _LONGEST_CHAIN:
            self._known[key] = set()  # A variable may be given its own value.
            is_stored = depth == 0 and future.type in ("identifier", "field_identifier")
            follow = self._of_variable if is_stored else self._of_value
            self._known[key] = follow(future, spot, depth + 1)
        return self._known.get(key, set())

    def _of_value(self, node: "Node", spot: Spot, depth: int) -> set[int]:
        """Follows an expression outwards to a `get()`, or into a variable, a container or a caller."""
        while parent := node.parent:
            call = parent.parent if parent.parent and parent.parent.type == "call_expression" else None
            if name := variable_given(node):
                return self._of_variable(name, spot, depth)
            if parent.type == "return_statement":
                return self._of_result(spot, depth)
            if parent.type == "field_expression":
                member = text_of(parent.children[-1])
                if member not in _ACCESSORS:
                    return {spot.offset_of(parent.children[-1])} if member == "get" and call else set()
                node = call or parent
            elif parent.type == "argument_list" and call and is_listed(callee_name(call), spot.names.stores):
                container = root_variable(call.children[0].children[0])
                return self._of_variable(container, spot, depth) if container else set()
            elif parent.type == "argument_list":
                if call and not is_listed(callee_name(call), spot.names.wrappers):
                    break
                node = call or parent
            elif parent.type in _SAME_FUTURE:
                node = parent
            else:
                break
        return set()

    def _of_result(self, spot: Spot, depth: int) -> set[int]:
        """Returns the reads of a future that a function returns, or none unless every call leads to one."""
        calls = calls_of(spot.callable, spot) if spot.callable else []
        each_call = [self.of(call, there, depth) for there, call in calls]
        return set().union(*each_call) if all(each_call) else set()

    def _of_variable(self, name: "Node", spot: Spot, depth: int) -> set[int]:
        """Returns the reads of the future that is stored under this name, before another replaces it."""
        stored_at = spot.offset_of(name)
        variable = variable_at(text_of(name), spot.guarded.spot(stored_at))
        uses = [
            (there, token)
            for there, token in uses_of(variable, spot.guarded)
            if token and there.at != stored_at
        ]
        is_one_of_many = _is_added(name, spot) and not _is_only_element(name, uses, spot)
        if variable.start:  # A member may be read in a function further up, but a local only from here on.
            uses = [use for use in uses if use[0].at > stored_at]
        for there, token in uses:
            if there.at > stored_at and there.callable is spot.callable and _is_replaced(token):
                uses = [use for use in uses if use[0].at < there.at] if not _is_added(name, spot) else uses
                break
        if is_one_of_many and not any(_method_on(token).startswith("pop") for _, token in uses):
            uses = [use for use in uses if not _takes_one_element(use[1])]
        return set().union(*(self.of(whole_name(token), there, depth) for there, token in uses))


def _method_on(name: "Node") -> str:
    access = whole_name(name).parent
    return text_of(access.children[-1]) if access and access.type == "field_expression" else ""


def _is_added(name: "Node", spot: Spot) -> bool:
    """Says whether something is put into a container here, as in `name.push_back(f)` or `name[i] = f`."""
    parent = whole_name(name).parent
    if parent and parent.type == "subscript_expression":
        return _is_replaced(parent)
    return is_listed(f".{_method_on(name)}", spot.names.stores)


def _is_replaced(target: "Node") -> bool:
    """Says whether the name or subscript is the left side of an assignment."""
    target = whole_name(target)
    parent = target.parent
    return parent is not None and parent.type == "assignment_expression" and parent.children[0] == target


def _is_only_element(name: "Node", uses: list[tuple[Spot, "Node"]], spot: Spot) -> bool:
    """Says whether this is the only future that is ever put into the container."""
    is_in_loop = any(node.type in LOOPS for node in ancestors(name))
    return not is_in_loop and not any(_is_added(token, spot) for _, token in uses)


def _takes_one_element(name: "Node") -> bool:
    """Says whether a use is like `all[0]`, `all.at(1)` or `all.back()`, which skip the other futures."""
    parent, method = whole_name(name).parent, _method_on(name)
    if parent and method == "at":
        parent = call_of(parent.children[-1])
    elif not (parent and parent.type == "subscript_expression"):
        return method in ("front", "back")
    return parent is not None and text_of(parent.children[-1]).strip("[]()").isdigit()
