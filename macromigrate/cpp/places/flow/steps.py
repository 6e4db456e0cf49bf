"""The steps by which an exception, or a callable that may throw one, gets from one place in a file to the next."""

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
from macromigrate.cpp.semantic.symbols import Body, Symbol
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
    """An exception is thrown at an offset. `is_check` says that the check itself stands there."""

    at: int
    is_check: bool = False


class Escapes(NamedTuple):
    """An exception leaves a function, a lambda or a #define. `is_own` says that the check is written in it."""

    body: Body
    is_own: bool = False


class Held(NamedTuple):
    """A variable holds a callable that may throw."""

    variable: Variable
    is_own: bool = False


Step = Thrown | Escapes | Held


class Onward(NamedTuple):
    """A way on to a step or to a loss. `is_possible` is costly, and is asked only if a loss lies that way."""

    to: Step | Leave
    is_possible: Callable[[], bool] | None = None


class Steps:
    """`at_spot` and `at_handover` ask the guards. `has_regions` says that `at_spot` may find a loss at all."""

    def __init__(
        self,
        guarded: GuardedFile,
        at_spot: Callable[[Spot], Leave | None],
        at_handover: Callable[[Handover], Iterator[Step | Leave]],
        has_regions: bool,
    ) -> None:
        self.guarded = guarded
        self._at_spot = at_spot
        self._at_handover = at_handover
        self._has_regions = has_regions
        self._returning: set[Scope] = set()
        self._involved: dict[int, Involved] = {}

    def after(self, step: Step) -> Iterator[Onward]:
        if isinstance(step, Thrown):
            return self._after_throw(self.guarded.spot(*step))
        return self._after_escape(*step) if isinstance(step, Escapes) else self._after_store(*step)

    def _after_throw(self, spot: Spot) -> Iterator[Onward]:
        if leave := self._at_spot(spot):
            yield Onward(leave)
            return
        if spot.callable:
            yield Onward(Escapes(spot.body.body_at(spot.callable.opening), spot.is_check))
        if self.guarded.file.define_at(spot.at):
            yield Onward(Escapes(spot.body.table.body(spot.body.scopes, spot.body.scopes.root)))

    def _after_escape(self, body: Body, is_own: bool) -> Iterator[Onward]:
        scope = body.scope
        if scope.parent is None:
            define = self.guarded.file.define_at(scope.end - 1)
            for at in find_word(self.guarded.file.masked, define.name) if define else ():
                yield Onward(Thrown(at))
        elif scope.kind == "lambda":
            # A lambda counts as running where it is written, and also wherever it is passed.
            spot, node = self.guarded.spot(scope.opening - 1, is_own), body.node
            if not spot.callable or spot.callable.opening != scope.opening:
                yield from (each for each in self._after_throw(spot) if not isinstance(each.to, Leave))
            if node and node.parent:
                yield from map(Onward, self._value(node.parent, spot))
        else:
            yield from self._callers(body, is_own)

    def _callers(self, body: Body, is_own: bool) -> Iterator[Onward]:
        function, name = body.owner, body.scope.qualified_name[-1]
        declaration, code = function.declaration, self.guarded.file.masked
        is_operator = (
            "operator" in body.scope.outline and not name.isidentifier()
        ) or declaration.name.startswith("operator")
        if is_operator or (name and name == body.class_name):
            yield from self._implicit_callers(body, is_operator)
            if is_operator and declaration.name != "operator()":
                return
            name = body.class_name
        for at in find_word(code, name):
            spot = self.guarded.spot(at, is_own)
            if not spot.function:
                continue
            is_meant = None if name == body.class_name else partial(self._is_meant, spot, function)
            if code.startswith("(", at + len(name)) and not is_operator:
                yield Onward(Thrown(at), is_meant)  # This much needs no parse.
            elif (token := spot.function.node_at(at)) is None or (call_of(token) and not is_operator):
                yield Onward(Thrown(at), is_meant)
            elif not code.startswith("::", at + len(name)) and (is_operator or is_meant):
                steps = self._value(call_of(token) or whole_name(token), spot)
                yield from (Onward(step, is_meant) for step in steps)

    def _is_meant(self, spot: Spot, function: Symbol) -> bool:
        token = spot.function and spot.function.node_at(spot.at)
        if not (spot.function and token):
            return True
        return may_mean(spot.function.expr(call_of(token) or whole_name(token)), function, spot.place)

    def _implicit_callers(self, body: Body, is_operator: bool) -> Iterator[Onward]:
        """Any statement of the file may be one. Its types are looked at only if its exception would be lost."""
        declaration, own = body.owner.declaration, body.class_name
        taken = {each.type.path[-1].name for each in declaration.parameters if each.type.path}
        classes = {own} if own and "friend" not in declaration.traits else taken
        is_copy = not is_operator and taken == {own}
        for at in self._statements if self._has_regions else ():
            yield Onward(Thrown(at), partial(self._involves, at, classes, is_operator or is_copy))

    @cached_property
    def _statements(self) -> list[int]:
        """These are the offsets of the marks that end the statements and the heads in the file's functions."""
        table = self.guarded.view.table
        marks = (mark.start() - (mark[0] == "{") for mark in _END_OF_STATEMENT.finditer(table.file.code))
        return [at for at in marks if table.body_at(at).context == "block"]

    def _involves(self, at: int, classes: set[str], needs_only_an_object: bool) -> bool:
        if at not in self._involved:
            self._involved[at] = involved_in(self.guarded.spot(at))
        made, operated = self._involved[at]
        return not classes.isdisjoint(operated if needs_only_an_object else made)

    def _after_store(self, variable: Variable, is_own: bool) -> Iterator[Onward]:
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
                yield from self._at_handover(handover)
                if handover.is_call:
                    yield Thrown(spot.offset_of(handover.receiver.children[1]))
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
            elif parent.type in (
                "declaration",
                "parameter_declaration",
            ):  # `Step step;` is a function object.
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
        """`std::bind(Load, 1)` holds its argument, and so does an object such as `Step(Load)`."""
        return is_listed(handover.name, handover.spot.names.wrappers) or handover.makes_object

    def _held(self, name: "Node", spot: Spot) -> Held:
        return Held(variable_at(text_of(name), self.guarded.spot(spot.offset_of(name))), spot.is_check)

    def _returned(self, spot: Spot) -> Iterator[Step | Leave]:
        """The result of a function is followed as a variable of its name would be, from each call on."""
        if spot.callable and spot.callable not in self._returning:
            self._returning.add(spot.callable)
            for there, call in calls_of(spot.callable, spot):
                yield from self._value(call, there)
            self._returning.discard(spot.callable)
