"""A smart pointer's deleter runs inside the pointer's destructor, where an exception ends the process.

Left as in-deleter:
    void f() { std::shared_ptr<int> p(q, [](int* k) { CHECK(k); }); }
    void Drop(int* k) { CHECK(k); } void f() { p.reset(q, &Drop); }
    struct Put { void operator()(int* k) const { CHECK(k); } }; std::unique_ptr<int, Put> p;
    struct Done { void operator()(FILE* k) const { CHECK(k); fclose(k); } };

Rewritten:
    struct Visitor { void operator()(Expr* k) { CHECK(k); } }; std::unique_ptr<Visitor> p;
    struct Find { std::list<A> operator()(A* k) { CHECK(k); } }; std::shared_ptr<A> f(int n, std::list<A> v);
    void Close(int* k) { CHECK(k); } void f() { std::shared_ptr<int> p(q, [](int* k) { Close(k); }); }
"""

from collections.abc import Iterator

from macromigrate.cpp.places.flow.handover import Handover
from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.inference import enclosing_function
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.lexing import find_word, template_argument_of
from macromigrate.cpp.syntax.nodes import callee_name
from macromigrate.cpp.syntax.parser import text_of
from macromigrate.model import Leave
from macromigrate.text.search import holds

_RELEASING = ("free", "close", "destroy", "release")


def find_handed(handover: Handover) -> Iterator[Leave]:
    """Objects if the callable is the second argument of a smart pointer's constructor or `reset`."""
    if handover.spot.is_check and handover.position == 1:
        is_pointer = not handover.type_words.isdisjoint(handover.spot.names.smart_pointers)
        takes_new = not handover.is_call and handover.arguments[0].type == "new_expression"
        if handover.name == ".reset" or takes_new or (is_pointer and not handover.is_method):
            yield Leave("in-deleter")


def find(spot: Spot) -> Leave | None:
    """Objects if the spot is in the `operator()` of a deleter, whose smart pointer may be in another file."""
    function = None if spot.change.old else enclosing_function(spot.place)
    if not (function and function.scope.name_parts[-1] == "operator"):
        return None
    declaration = function.owner.declaration
    if declaration.name != "operator()" or len(declaration.parameters) != 1:
        return None
    takes_pointer, name = "*" in declaration.parameters[0].type.layers, function.class_name
    is_deleter = (
        "delete" in name.lower() or (takes_pointer and _releases(function)) or _is_named_as_one(name, spot)
    )
    return Leave("in-deleter") if is_deleter else None


def _releases(operator: Body) -> bool:
    """Says whether it deletes its parameter, or hands it to a function such as `fclose` or `cudaFree`."""
    parameter, scope = operator.owner.declaration.parameters[0].name, operator.scope
    for mention in (
        operator.function.mentions_between(parameter, scope.opening, scope.end) if parameter else ()
    ):
        user = mention.node and mention.node.parent
        call = user and user.type in ("argument_list", "field_expression") and user.parent
        name = callee_name(call).lower() if call and call.type == "call_expression" else ""
        if (user and text_of(user).startswith("delete")) or any(word in name for word in _RELEASING):
            return True
    return False


def _is_named_as_one(name: str, spot: Spot) -> bool:
    """Says whether the class is a smart pointer's second argument, as in `std::unique_ptr<int, Put>`."""
    files = (file for file in spot.view.files if name and holds(file.text, name))
    uses = (template_argument_of(file.code, at) for file in files for at in find_word(file.code, name))
    return any(template in spot.names.smart_pointers and position == 1 for template, position in uses)
