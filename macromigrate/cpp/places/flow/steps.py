"""Lists the steps by which an exception, or a callable that may throw one, moves through a file.

With `void Load() { CHECK(k); }`, the exception is Thrown at the check, Escapes from `Load`, and is Thrown
again at each call of `Load`. After `auto step = Load;`, the function is Held in `step`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.places.flow.handover import Handover
from macromigrate.cpp.places.flow.implicit import Involved, involved_in
from macromigrate.cpp.places.flow.namesakes import may_mean
from macromigrate.cpp.places.flow.variables import Variable, calls_of, uses_of, variable_at
from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import GuardedFile, Spot
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.nodes import call_of, variable_given, whole_name
from macromigrate.cpp.syntax.parser import text_of
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.cpp.syntax.type_names import unwrap
from macromigrate.model import Leave

if TYPE_CHECKING:
    from tree_sitter import Node

# The value of one of these may be, or may hold, a callable that stands directly inside it.
_HOLDING = frozenset(
    "parenthesized_expression pointer_expression unary_expression cast_expression conditional_expression "
    "subscript_expression parameter_pack_expansion comma_expression type_descriptor template_argument_list "
    "template_function template_type qualified_identifier initializer_pair new_expression".split()
)
_END_OF_STATEMENT = re.compile(r"[;{]")
_LISTS = ("argument_list", "initializer_list", "parameter_list")


class Thrown(NamedTuple):
    """An exception is thrown at an offset. With `is_own`, the check itself stands there."""

    at: int
    is_own: bool = False


class Escapes(NamedTuple):
    """An exception leaves a function, a lambda or a #define. With `is_own`, the check is written in it."""

    body: Body
    is_own: bool = False


class Held(NamedTuple):
    """A variable holds a callable that may throw. With `is_own`, the check is written in that callable."""

    variable: Variable
    is_own: bool = False


Step = Thrown | Escapes | Held


class Onward(NamedTuple):
    """Leads on to a step or to a loss. `is_possible` is costly, so it is asked only if a loss lies ahead."""

    to: Step | Leave
    is_possible: Callable[[], bool] | None = None


class Steps:
    """Works out what follows each step. `at_spot` and `at_handover` ask the guards.

    Two flags save work. If `follows_calls` is False, the file can lose an exception only in a deleter, so
    calls are not followed. If `has_regions` is False, `at_spot` never objects, so implicit calls are not
    looked for.
    """

    def __init__(
        self,
        guarded: GuardedFile,
        at_spot: Callable[[Spot], Leave | None],
        at_handover: Callable[[Handover], Iterator[Step | Leave]],
        follows_calls: bool,
        has_regions: bool,
    ) -> None:
        self.guarded = guarded
        self._at_spot = at_spot
        self._at_handover = at_handover
        self._follows_calls = follows_calls
        self._has_regions = has_regions
        self._returning: set[Scope] = set()
        self._involved: dict[int, Involved] = {}

    def after(self, step: Step) -> Iterator[Onward]:
        if not (self._follows_calls or (step.is_own and not self.guarded.change.old)):
            return iter(())
        if isinstance(step, Thrown):
            return self._after_throw(self.guarded.spot(*step))
        return self._after_escape(*step) if isinstance(step, Escapes) else self._after_store(*step)

    def _after_throw(self, spot: Spot) -> Iterator[Onward]:
        leave = self._at_spot(spot)
        return iter([Onward(leave)]) if leave else self._outwards(spot)

    def _outwards(self, spot: Spot) -> Iterator[Onward]:
        """Yields the steps by which an exception leaves the function, lambda or #define around a spot."""
        if spot.callable:
            yield Onward(Escapes(spot.body.body_at(spot.callable.opening), spot.is_check))
        if self.guarded.file.define_at(spot.at):
            yield Onward(Escapes(spot.body.table.body(spot.body.scopes, spot.body.scopes.root)))

    def _after_escape(self, body: Body, is_own: bool) -> Iterator[Onward]:
        """Yields the places that an exception reaches once it has left a #define, a lambda or a function."""
        scope = body.scope
        if scope.parent is None:
            define = self.guarded.file.define_at(scope.end - 1)
            for at in find_word(self.guarded.file.masked, define.name) if define else ():
                yield Onward(Thrown(at))
        elif scope.kind == "lambda":
            # A lambda counts as running where it is written, and also wherever it is passed.
            spot, node = self.guarded.spot(scope.opening - 1, is_own), body.node
            yield from self._outwards(spot)
            if node and node.parent:
                yield from map(Onward, self._value(node.parent, spot))
        else:
            yield from self._callers(body, is_own)

    def _callers(self, body: Body, is_own: bool) -> Iterator[Onward]:
        """Yields a step for each place in the file that calls the function, or uses it as a value."""
        name = body.scope.name_parts[-1]
        is_operator = name == "operator"
        if is_operator or (name and name == body.class_name):
            yield from self._implicit_callers(body, is_operator)
            if not is_operator or body.owner.declaration.name == "operator()":
                yield from map(Onward, self._objects_of(body.class_name, is_operator, is_own))
            return
        for spot in self._mentions(name, is_own):
            is_meant = partial(self._is_meant, spot, body)
            # A plain call, which is by far the commonest mention, needs no parse.
            token = None if spot.body.code.startswith("(", spot.at + len(name)) else spot.token
            steps = (
                self._value(whole_name(token), spot) if token and not call_of(token) else [Thrown(spot.at)]
            )
            yield from (Onward(step, is_meant) for step in steps)

    def _mentions(self, name: str, is_own: bool) -> Iterator[Spot]:
        code = self.guarded.file.masked
        passed_over = ("::",) if self._follows_calls else ("::", "(")
        offsets = (at for at in find_word(code, name) if not code.startswith(passed_over, at + len(name)))
        spots = (self.guarded.spot(at, is_own) for at in offsets)
        return (spot for spot in spots if spot.function)

    def _objects_of(self, class_name: str, is_callable: bool, is_own: bool) -> Iterator[Step | Leave]:
        """Yields a step for each mention of a class that may run a constructor or make a function object."""
        for spot in self._mentions(class_name, is_own):
            if is_callable and (token := spot.token):
                yield from self._value(call_of(token) or whole_name(token), spot)
            elif (
                not spot.body.code[spot.at + len(class_name) : spot.at + len(class_name) + 2]
                .strip()
                .startswith(("*", "&"))
            ):
                yield Thrown(spot.at)

    def _is_meant(self, spot: Spot, function: Body) -> bool:
        """Says whether the name at a spot may refer to this function, and not only to another of its name."""
        token = spot.token
        if not (spot.function and token):
            return True
        return may_mean(spot.function.expr(call_of(token) or whole_name(token)), function.owner, spot.place)

    def _implicit_callers(self, body: Body, is_operator: bool) -> Iterator[Onward]:
        """Yields every statement, since any may call a constructor or an operator without naming it.

        A statement's types are looked at only if an exception from it would be lost.
        """
        declaration, own = body.owner.declaration, body.class_name
        taken = {each.type.path[-1].name for each in declaration.parameters if each.type.path}
        classes = {own} if own and "friend" not in declaration.traits else taken
        is_copy = not is_operator and taken == {own}
        for at in self._statements if self._has_regions else ():
            yield Onward(Thrown(at), partial(self._involves, at, classes, is_operator or is_copy))

    @cached_property
    def _statements(self) -> list[int]:
        """These offsets end the statements, and the heads of blocks, in the file's functions."""
        table = self.guarded.view.table
        marks = (mark.start() - (mark[0] == "{") for mark in _END_OF_STATEMENT.finditer(table.file.code))
        return [at for at in marks if table.body_at(at).context == "block"]

    def _involves(self, at: int, classes: set[str], needs_only_an_object: bool) -> bool:
        """Says whether a statement may construct one of the classes, or use one in an operator or a copy."""
        if at not in self._involved:
            self._involved[at] = involved_in(self.guarded.spot(at))
        made, operated = self._involved[at]
        return not classes.isdisjoint(operated if needs_only_an_object else made)

    def _after_store(self, variable: Variable, is_own: bool) -> Iterator[Onward]:
        """Follows a callable from its variable to each use of that variable."""
        for spot, token in uses_of(variable, self.guarded):
            spot.is_check = is_own
            yield from map(Onward, self._value(whole_name(token), spot) if token else [Thrown(spot.at)])

    def _value(self, node: "Node", spot: Spot) -> Iterator[Step | Leave]:
        """Yields where a callable goes from the expression that is, or holds, it."""
        function = spot.function
        while function and (parent := node.parent):
            if (
                parent.type == "parameter_declaration"
                and parent.parent
                and not unwrap(parent.child_by_field_name("declarator"))[1]
            ):
                node, parent = parent, parent.parent
            if parent.type in _LISTS or variable_given(node):
                handover = Handover(spot, function, node, parent if parent.type in _LISTS else None)
                if handover.starts_thread:  # An exception there ends the process with its message.
                    return
                yield from self._at_handover(handover)
                if handover.is_call:
                    yield Thrown(spot.offset_of(handover.receiver.children[1]))
                if parameter := handover.lambda_parameter:
                    yield self._held(parameter, spot)
                if handover.variable:
                    yield self._held(handover.variable, spot)
                    return
                if handover.is_call and not self._wraps(handover):
                    return
                node = handover.receiver if handover.receiver.type.endswith("expression") else parent
            elif parent.type == "call_expression":
                yield Thrown(spot.offset_of(parent.children[1]))
                if node.type not in ("field_expression", "qualified_identifier", "template_function"):
                    return
                node = parent  # `steps.front()` and `std::make_unique<Step>()` give a callable in turn.
            elif parent.type in ("declaration", "parameter_declaration"):  # `Step step;` makes a callable.
                names = (unwrap(each)[1] for each in parent.children_by_field_name("declarator"))
                yield from (self._held(name, spot) for name in names if name and node.type != "identifier")
                return
            elif parent.type == "return_statement":
                yield from self._returned(spot)
                return
            elif parent.type in _HOLDING or parent.type in (
                "field_expression",
                "compound_literal_expression",
            ):
                node = parent
            else:
                return

    def _wraps(self, handover: Handover) -> bool:
        """Says whether a call's result holds the callable, as `std::bind(Load, 1)` and `Step(Load)` do."""
        return is_listed(handover.name, handover.spot.names.wrappers) or handover.makes_object

    def _held(self, name: "Node", spot: Spot) -> Held:
        return Held(variable_at(text_of(name), self.guarded.spot(spot.offset_of(name))), spot.is_check)

    def _returned(self, spot: Spot) -> Iterator[Step | Leave]:
        """Follows a callable that a function returns, from each call of that function."""
        if spot.callable and spot.callable not in self._returning:
            self._returning.add(spot.callable)
            for there, call in calls_of(spot.callable, spot):
                yield from self._value(call, there)
            self._returning.discard(spot.callable)
