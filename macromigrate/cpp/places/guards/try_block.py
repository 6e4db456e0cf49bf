"""A handler would catch the new exception, where today the check stops the process or meets another handler.

Left as in-try:
    void f() { try { CHECK(k); } catch (...) {} }
    using Error = std::exception; void f() { try { CHECK(k); } catch (const Error&) {} }
    template <class E> void f() { try { CHECK(k); } catch (const E&) {} }
    #define BEGIN try {
        #define END } catch (...) {}
        void f() { BEGIN CHECK(k); END }

Left as called-in-try:
    void Load() { CHECK(k); } void f() { try { Load(); } catch (...) {} }
    void Load() { CHECK(k); } void f() { void (*step)() = Load; try { step(); } catch (...) {} }
    void Load() { CHECK(k); } void f() { steps.at(0) = Load; try { steps[0](); } catch (...) {} }
    struct Row { int operator[](int k) { CHECK(k); } }; void f(Row r) { try { r[0]; } catch (...) {} }
    struct A { A(int k) { CHECK(k); } }; void f(std::list<A>& v) { try { v.emplace_back(1); } catch (...) {} }

Rewritten:
    void f() { try { CHECK(k); } catch (const std::bad_alloc&) {} }
    void Load() { CHECK(k); } void f() { try { Load(); } catch (std::exception& e) { throw e; } }
    struct A { void Go() { CHECK(k); } }; struct B { void Go(); };
        void f(B b) { try { b.Go(); } catch (...) {} }
"""

from collections.abc import Iterable, Iterator

from macromigrate.cpp.places.handlers import (
    ANYTHING,
    UNREAD_HANDLER,
    Handler,
    catches,
    changed_handler,
    read_handler,
)
from macromigrate.cpp.places.spot import GuardedFile, Region, Spot
from macromigrate.cpp.semantic import lookup
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.cpp.syntax.type_names import Path
from macromigrate.model import Leave

REASONS = ("in-try", "called-in-try", "handler-changes")
_MOST_ALIASES = 8


def concerns(guarded: GuardedFile) -> bool:
    """Says whether any `try` in the file treats the old and the new exception differently."""
    return any(spot.regions(_around_a_check) for spot in _one_try_of_each_function(guarded))


def may_swallow(guarded: GuardedFile) -> bool:
    """Says whether a function of the file may lose an exception from something that it calls."""
    spots = (spot for spot in _one_try_of_each_function(guarded) if not guarded.file.define_at(spot.at))
    return any(spot.regions(_around_a_call) for spot in spots)


def _one_try_of_each_function(guarded: GuardedFile) -> Iterable[Spot]:
    code = guarded.file.masked
    openers = ["try", *(define.name for define in guarded.try_macros.used_in(code))]
    spots = (guarded.spot(at) for word in openers for at in find_word(code, word))
    return {spot.function: spot for spot in spots if spot.function}.values()


def find(spot: Spot) -> Leave | None:
    return spot.inside(_around_a_check if spot.is_check else _around_a_call)


def _around_a_check(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the `try` blocks in which a check must be left, because a handler would act differently."""
    reason = "handler-changes" if spot.change.old else "in-try"
    for start, end, handler in _tries(spot, function):
        yield Region(start, end, Leave(reason, f"catch ({handler.caught})"))


def _around_a_call(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the `try` blocks in which a call must not throw the new exception.

    For a check that aborts today, a handler that throws again or ends the process does no harm.
    """
    reason = "handler-changes" if spot.change.old else "called-in-try"
    for start, end, handler in _tries(spot, function):
        if spot.change.old or handler.swallows:
            yield Region(start, end, Leave(reason, f"catch ({handler.caught})"))


def _tries(spot: Spot, function: Function) -> Iterator[tuple[int, int, Handler]]:
    """Yields each `try` that treats the new exception differently, with the handler that does."""
    function, braces = spot.guarded.try_macros.expanded(function), None
    for index in find_word(function.code, "try"):
        start, statement = function.offset(index), function.token(index)
        statement = statement and statement.parent
        if statement and (body := statement.child_by_field_name("body")):
            clauses = (each for each in statement.named_children if each.type == "catch_clause")
            place, end = spot.guarded.spot(start).place, function.span(body)[1]
            handlers = [_as_meant(read_handler(each, function, spot.names), spot, place) for each in clauses]
        else:
            braces = braces or Scopes(function.code, 0, len(function.code))
            end = function.offset(braces.closing.get(function.code.find("{", index), len(function.code)))
            handlers = [UNREAD_HANDLER]
        if handler := changed_handler(handlers, *spot.change):
            yield start, end, handler


def _as_meant(handler: Handler, spot: Spot, place: Place) -> Handler:
    """Returns the handler with its caught type resolved through any aliases."""
    if catches(handler.caught, spot.change.old + spot.change.new):
        return handler
    try:
        return handler._replace(caught=_meaning(handler.path, place, _MOST_ALIASES))
    except TooDeep:
        return handler._replace(caught=ANYTHING)


def _meaning(path: Path, place: Place, aliases_left: int) -> str:
    """Returns the class behind any aliases. A template's or a macro's parameter may stand for any class."""
    if not path or not aliases_left or path[0].name in place.parameters:
        return ANYTHING
    for found in lookup.find(path[:1], place, types_only=True):
        if found.kind == "type-parameter":
            return ANYTHING
    for found in lookup.find(path, place, types_only=True):
        if found.symbol and found.kind == "alias":
            return _meaning(found.symbol.declaration.type.path, place.of(found.symbol), aliases_left - 1)
    return "::".join(step.name for step in path).lstrip(":")
