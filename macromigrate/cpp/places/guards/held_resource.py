"""Between an acquire and its release, an exception would skip the release, and the next caller would hang.

Left as while-held:
    void f() { mutex.lock(); CHECK(k); mutex.unlock(); }
    void f() { mtx_lock(&m); if (done) { mtx_unlock(&m); return; } CHECK(k); mtx_unlock(&m); }
    void f() { Py_BEGIN_ALLOW_THREADS CHECK(k); Py_END_ALLOW_THREADS }
    void Load() { CHECK(k); } void f() { ncclGroupStart(); Load(); ncclGroupEnd(); }
    void Enter() { m.lock(); } void Quit() { m.unlock(); } void f() { Enter(); CHECK(k); Quit(); }
    void Quit() { m.unlock(); } void f() { m.lock(); CHECK(k); Quit(); }

Rewritten:
    void f() { mutex.lock(); mutex.unlock(); CHECK(k); mutex.lock(); mutex.unlock(); }
    void f() { mutex.lock(); if (bad) { mutex.unlock(); CHECK(k); } mutex.unlock(); }
    void f() { std::unique_lock<std::mutex> g(m, std::defer_lock); g.lock(); CHECK(k); g.unlock(); }
    void f(std::weak_ptr<A> weak) { auto a = weak.lock(); CHECK(k); other.unlock(); }
    void Step() { m.lock(); m.unlock(); } void f() { Step(); CHECK(k); Step(); }
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.cpp.places.names import is_listed, last_word
from macromigrate.cpp.places.spot import GuardedFile, Region, Spot
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.spellings import declared_words
from macromigrate.cpp.syntax.functions import Function, is_in_block
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.nodes import call_of, callee_name
from macromigrate.model import Leave


class _Call(NamedTuple):
    """Marks a call that acquires or releases. `resource` is the `m` of `m.lock()`, or `&m` for `lock(&m)`."""

    at: int
    resource: str


# This maps a function's name to the resources that it handles.
_Resources = dict[str, set[str]]


def concerns(guarded: GuardedFile) -> bool:
    return bool(guarded.pairs)


def find(spot: Spot) -> Leave | None:
    leave = spot.inside(_held)
    if leave and not spot.is_check:
        return Leave(leave.reason, f"{leave.detail}, and line {spot.guarded.file.line(spot.at)} leads here")
    return leave


def _held(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the regions of a function between each acquire and its releases."""
    for acquire, names in spot.guarded.pairs.items():
        takers, givers = spot.view.analysis(_Wrappers).of(acquire, spot.guarded)
        releases = _calls_through(names, givers, spot, function)
        acquires = _calls_through((acquire,), takers, spot, function) if releases else []
        for number, (at, resource) in enumerate(acquires):
            around = function.callable_at(at)
            # A release matters only up to the next acquire, where a region of its own starts.
            following = next(
                (each.at for each in acquires[number + 1 : number + 9] if each.resource == resource), 0
            )
            later = releases[bisect_right(releases, (at,)) :][:64]
            own = [
                each.at
                for each in later
                if resource in ("", each.resource) and function.callable_at(each.at) is around
            ]
            leave = Leave("while-held", f"{last_word(acquire)} is on line {spot.guarded.file.line(at)}")
            for start, end in _less_what_is_released(at, own, following, function):
                yield Region(start, end, leave)


class _Wrappers:
    """Finds the functions of a file that only take a resource, and those that only give it back."""

    def __init__(self, view: View) -> None:
        self._found: dict[str, tuple[_Resources, _Resources]] = {}

    def of(self, acquire: str, guarded: GuardedFile) -> tuple[_Resources, _Resources]:
        if acquire not in self._found:
            taken, given = _by_function((acquire,), guarded), _by_function(guarded.pairs[acquire], guarded)
            self._found[acquire] = (
                {name: left for name, each in taken.items() if (left := each - given.get(name, set()))},
                {name: left for name, each in given.items() if (left := each - taken.get(name, set()))},
            )
        return self._found[acquire]


def _by_function(names: tuple[str, ...], guarded: GuardedFile) -> _Resources:
    """Returns the resources that each function of the file passes to one of these calls."""
    found: _Resources = {}
    for name in names:
        spots = map(guarded.spot, find_word(guarded.file.code, last_word(name)))
        for function, spot in {spot.function: spot for spot in spots if spot.function}.items():
            for at, resource in _calls(name, spot, function):
                if function.braces and function.callable_at(at) is function.braces:
                    found.setdefault(function.braces.name_parts[-1], set()).add(resource)
    return found


def _calls_through(
    names: tuple[str, ...], wrappers: _Resources, spot: Spot, function: Function
) -> list[_Call]:
    """Returns the calls of these names in order, with those of the functions that wrap them."""
    found = [call for name in names for call in _calls(name, spot, function)]
    for wrapper, resources in wrappers.items():
        mentions = function.mentions(wrapper) if wrapper else ()
        found += (_Call(at, each) for at, token in mentions if token and call_of(token) for each in resources)
    return sorted(found)


def _less_what_is_released(
    start: int, releases: list[int], following: int, function: Function
) -> Iterator[tuple[int, int]]:
    """Yields the spans in which the resource may be held, from `start` to the releases.

    After a release that is a statement of its own, nothing is held in the rest of that block. `following` is
    the offset of the next acquire, or 0.
    """
    for at in releases:
        if at > start:
            yield start, at
            statement = function.statement_at(at)
            is_sure = statement is None or (
                is_in_block(statement) and statement.type == "expression_statement"
            )
            start = function.scopes.at(at).end if is_sure else at
        if following and at > following:
            break


def _calls(name: str, spot: Spot, function: Function) -> list[_Call]:
    """Returns the calls of a name. A macro such as `Py_BEGIN_ALLOW_THREADS` counts without parentheses."""
    found = []
    for at, token in function.mentions(last_word(name)):
        call = token and call_of(token)
        if call is None:
            found += [_Call(at, "")] if token is None or name.isupper() or name[0].isupper() else []
        elif is_listed(callee_name(call), (name,)):
            operands = function.expr(call).args
            is_method = name.startswith(".")
            words = (
                declared_words(operands[0], spot.guarded.spot(at).place) if is_method and operands else set()
            )
            if words.isdisjoint(spot.names.lock_guards):
                resources = operands if name == "lock" else operands[:1]  # `std::lock(a, b)` takes several.
                found += [_Call(at, each.text) for each in resources] or [_Call(at, "")]
    return found
