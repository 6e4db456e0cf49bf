"""Describes the place where a callable is handed to a function, a constructor or a variable."""

from functools import cached_property
from typing import TYPE_CHECKING

from macromigrate.cpp.places.flow.namesakes import functions_named, may_mean, names_a_type
from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.spellings import declared_words, type_words
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.nodes import callee_name, root_variable, variable_given
from macromigrate.cpp.syntax.parser import text_of
from macromigrate.cpp.syntax.type_names import unwrap, written_type

if TYPE_CHECKING:
    from tree_sitter import Node


class Handover:
    """Describes one handover, such as that of `Load` in `steps.push_back(Load)`.

    `receiver` is the call or the declarator that gets the callable, which is at `position` among its
    `arguments`. `variable` is the name that holds the callable afterwards, which here is `steps`.
    """

    def __init__(self, spot: Spot, function: Function, value: "Node", listed: "Node | None") -> None:
        self.spot = spot
        self.function = function
        self.arguments = listed.named_children if listed else [value]
        self.position = self.arguments.index(value)
        self.receiver = (listed or value).parent or value
        self.is_call = self.receiver.type == "call_expression"
        self.variable = variable_given(listed or value)
        # The grammar reads `Step step(Load);` as a function's declaration.
        if self.receiver.type == "function_declarator":
            self.variable = self.receiver.named_children[0]
        self.name = callee_name(self.receiver) if self.is_call else text_of(self.variable)
        self.is_method = self.name.startswith(".")
        if self.is_call and is_listed(self.name, spot.names.stores):
            self.variable = root_variable(self.receiver.children[0].children[0])

    @property
    def holder(self) -> "Node":
        """This is the variable, or else the call or the new object, through which the callable is reached."""
        return self.variable or self.receiver

    @cached_property
    def type_words(self) -> set[str]:
        """These are the words, such as `shared_ptr`, in the type of the object that gets the callable."""
        if self.variable:
            return declared_words(self.function.expr(self.variable), self.spot.place_after(self.variable))
        made = self.receiver.children[0] if self.is_call else self.receiver.child_by_field_name("type")
        return type_words(written_type(made), self.spot.place) if made else set()

    @cached_property
    def declarations(self) -> list[Symbol]:
        """These are the functions that the call may mean, in the files that can lose an exception."""
        name, spot = self.name.lstrip(".").rpartition(":")[2], self.spot
        paths = spot.view.reached if name in spot.names.launchers else spot.guarded.risky_headers
        named = functions_named(name, paths, spot.view) if self.is_call else []
        return [each for each in named if may_mean(self.function.expr(self.receiver), each, spot.place)]

    @property
    def lambda_parameter(self) -> "Node | None":
        """This parameter takes the callable, if what is called is a lambda in a local variable."""
        variables = self.spot.body.variables_at(self.spot.at)
        for local in variables.visible(self.name, self.spot.at)[:1] if variables and self.is_call else ():
            value = local.declaration.value_node
            head = value and value.type == "lambda_expression" and value.child_by_field_name("declarator")
            if head and (parameters := head.named_children[0].named_children):
                parameter = parameters[min(self.position, len(parameters) - 1)]
                return unwrap(parameter.child_by_field_name("declarator"))[1]
        return None

    @property
    def starts_thread(self) -> bool:
        threads = self.spot.names.threads
        return self.spot.guarded.mentions_any(threads) and not self.type_words.isdisjoint(threads)

    @property
    def makes_object(self) -> bool:
        """Says whether the call is a constructor's, as in `Step(Load)`."""
        return not self.is_method and names_a_type(self.function.expr(self.receiver), self.spot.place)
