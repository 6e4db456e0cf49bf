"""An exception that leaves a coroutine goes to its promise, which may drop it.

Left as in-coroutine:
    Task f() { CHECK(k); co_return; }
    void Load() { CHECK(k); } Task f() { Load(); co_await g(); }

Rewritten:
    void f() { CHECK(k); auto g = []() -> Task { co_return; }; }
"""

from collections.abc import Iterator

from macromigrate.cpp.places.spot import GuardedFile, Region, Spot
from macromigrate.cpp.syntax.functions import Function
from macromigrate.model import Leave

_KEYWORDS = ("co_await", "co_yield", "co_return")


def concerns(guarded: GuardedFile) -> bool:
    return guarded.mentions_any(_KEYWORDS)


def find(spot: Spot) -> Leave | None:
    return spot.inside(_coroutines)


def _coroutines(spot: Spot, function: Function) -> Iterator[Region]:
    for mention in (each for keyword in _KEYWORDS for each in function.mentions(keyword)):
        if coroutine := function.callable_at(mention.at):
            yield Region(coroutine.opening, coroutine.end, Leave("in-coroutine"))
