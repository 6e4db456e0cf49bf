"""This lint finds a check in a function that no exception may leave, where a failure ends the process.

Found:
    struct A { ~A() { PADDLE_THROW(error); } };
    struct B { ~B(); }; B::~B() { if (count) { PADDLE_THROW(error); } }
    void C() noexcept { PADDLE_ENFORCE_GT(count, 0, error); }
    struct D { int Get() const noexcept(true) { PADDLE_THROW(error); } };
    struct L { ~L() { REQUIRE_POSITIVE(count); } };

Fine:
    struct M { ~M() { LOG_IF_NEGATIVE(count); } };
    struct E { ~E() noexcept(false) { PADDLE_THROW(error); } };
    struct F { ~F() PADDLE_MAY_THROW { PADDLE_THROW(error); } };
    struct G : E { ~G() { PADDLE_THROW(error); } };
    struct H { F member; ~H(); }; H::~H() { PADDLE_THROW(error); }
    struct I { ~I() { try { PADDLE_THROW(error); } catch (...) {} } };
    template <class T> void J() noexcept(sizeof(T) > 4) { PADDLE_THROW(error); }
    auto K() noexcept { return [] { PADDLE_THROW(error); }; }
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Mistake
from macromigrate.cpp.semantic.inference import enclosing_class
from macromigrate.cpp.semantic.lifetimes import destructor_may_throw, is_declared_to_throw
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.scopes import Scope

if TYPE_CHECKING:
    from tree_sitter import Node

_SIGNS = ("~", "noexcept", "throw")  # A function whose head has none of these need not be parsed.


def find(call: TargetCall) -> Iterator[Mistake]:
    throws = call.wraps or call.name in call.reader.target_names.throwing
    function = call.function if throws else None
    if not (function and any(sign in function.head for sign in _SIGNS)) or call.is_in_device_code:
        return
    if not _may_be_caught(call, function) and (cause := _why_nothing_may_leave(call, function)):
        yield Mistake(f"{cause}, and the macro holds a {call.wraps}" if call.wraps else cause)


def _why_nothing_may_leave(call: TargetCall, function: Scope) -> str:
    place = call.context.place
    if function.kind == "lambda":
        lambdas = (
            node for node in place.body.function.around(call.start) if node.type == "lambda_expression"
        )
        return "the function is noexcept" if _is_noexcept(next(lambdas, None)) else ""
    symbol = place.view.table.body(call.site.scopes, function).owner
    if "noexcept" in symbol.declaration.traits:
        return "the function is noexcept"
    if not symbol.declaration.name.startswith("~") or is_declared_to_throw(symbol.declaration, function.head):
        return ""
    return "" if destructor_may_throw(enclosing_class(place), place) else "it is in a destructor"


def _is_noexcept(lambda_: "Node | None") -> bool:
    declarator = lambda_ and lambda_.child_by_field_name("declarator")
    specifiers = [node for node in declarator.children if node.type == "noexcept"] if declarator else []
    return any([part.type for part in node.named_children] in ([], ["true"]) for node in specifiers)


def _may_be_caught(call: TargetCall, function: Scope) -> bool:
    """Says whether it is in a `try`, in a macro's argument, or after a macro that may open a `try`.

    This asks the scopes, since a statement such as `EAGER_TRY PADDLE_THROW(error);` does not parse.
    """
    scope: Scope | None = call.site.scope
    while scope and scope is not function.parent:
        if scope.outline.endswith("try"):
            return True
        scope = scope.parent
    before = call.site.code[function.opening : call.start]
    opens_try = any(word.isupper() and ("TRY" in word or "BEGIN" in word) for word in WORD.findall(before))
    return opens_try or before.count("(") > before.count(")")
