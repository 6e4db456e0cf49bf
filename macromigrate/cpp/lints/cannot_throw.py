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

import re
from collections.abc import Iterator

from macromigrate.cpp.guards.throwing import reasons_in_outline
from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Mistake
from macromigrate.cpp.semantic.inference import enclosing_class
from macromigrate.cpp.semantic.lifetimes import destructor_may_throw
from macromigrate.cpp.syntax.extents import callable_around
from macromigrate.cpp.syntax.scopes import Scope

# These read a head. `noexcept(sizeof(T) > 4)` proves nothing, nor does a macro after a destructor's name.
_NOEXCEPT = r"""(?x) \) [\w\s&]*? \b
    (?: noexcept \b \s*+ (?: \( \s* true \s* \) | (?! \( ) ) | throw \s* \( \s* \) )"""
_PLAIN_DESTRUCTOR = r"(?x) ~ \s* \w+ \s* \( \s* (?: void \s* )? \) \s* (?: (?: override | final ) \s* )* \Z"


def find(call: TargetCall) -> Iterator[Mistake]:
    throws = call.wraps or call.name in call.reader.target_names.throwing
    function = callable_around(call.site.scope) if throws else None
    reasons = reasons_in_outline(function.outline, function.kind) if function else []
    if not (function and reasons) or "in-device-code" in reasons or _may_be_caught(call, function):
        return
    holds = f", and the macro holds a {call.wraps}" if call.wraps else ""
    if "in-noexcept" in reasons and re.search(_NOEXCEPT, function.head):
        yield Mistake(f"the function is noexcept{holds}")
    elif "in-destructor" in reasons and re.search(_PLAIN_DESTRUCTOR, function.head):
        place = call.operands.place
        if not destructor_may_throw(enclosing_class(place), place):
            yield Mistake(f"it is in a destructor{holds}")


def _may_be_caught(call: TargetCall, function: Scope) -> bool:
    """By a `try` of the function's own, or by one that a macro opens or wraps around the check."""
    scope: Scope | None = call.site.scope
    while scope and scope is not function.parent:
        if scope.outline.endswith("try") or (scope is not function and scope.kind == "argument"):
            return True
        scope = scope.parent
    before = call.site.code[function.opening : call.start]
    return before.count("(") > before.count(")") or bool(
        re.search(r"\b[A-Z_]*(?:TRY|BEGIN)[A-Z_]*\b", before)
    )
