"""A task's exception waits in its future, and is lost unless someone calls `get()`.

Left as in-task:
    void f() { std::async(std::launch::async, [] { CHECK(k); }).wait(); }
    std::future<void> Post(Job job); void f() { Post([] { CHECK(k); }); }
    void f() { std::packaged_task<void()> task([] { CHECK(k); }); task(); }

Rewritten:
    void f() { std::async(std::launch::async, [] { CHECK(k); }).get(); }
    void f() { all.push_back(std::async([] { CHECK(k); })); for (auto& each : all) each.get(); }
"""

from collections.abc import Iterator

from macromigrate.cpp.places.flow.futures import FutureReads
from macromigrate.cpp.places.flow.handover import Handover
from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import GuardedFile, Spot
from macromigrate.cpp.semantic.spellings import declared_words, type_words
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.nodes import variable_given
from macromigrate.model import Leave

_MAKING_A_FUTURE = ("async", "get_future", "getFuture")


def concerns(guarded: GuardedFile) -> bool:
    return guarded.mentions_any(guarded.names.launchers + guarded.names.futures)


def find(handover: Handover) -> Iterator[Leave | int]:
    """Yields the offsets at which the future is read, since the exception is thrown again there."""
    if starts_task(handover):
        spot = handover.spot
        reads = spot.view.analysis(FutureReads).of(handover.holder, spot)
        yield from sorted(reads)
        if not reads:
            yield Leave(
                "in-task",
                f"it is started on line {spot.guarded.file.line(spot.offset_of(handover.receiver))}",
            )


def starts_task(handover: Handover) -> bool:
    """Says whether the callable is handed to something that runs it and keeps its result in a future."""
    spot, name = handover.spot, handover.name.lstrip(".").rpartition(":")[2]
    if not handover.type_words.isdisjoint(spot.names.futures):
        return "packaged_task" in handover.type_words
    if not handover.is_call:
        return False
    if declared := handover.declarations:
        return any(_returns_future(each, spot) for each in declared)
    variable = variable_given(handover.receiver)
    words = declared_words(handover.function.expr(handover.receiver), spot.place)
    words |= (
        declared_words(handover.function.expr(variable), spot.place_after(variable)) if variable else set()
    )
    return is_listed(name, spot.names.launchers) or not words.isdisjoint(spot.names.futures)


def _returns_future(function: Symbol, spot: Spot) -> bool:
    returned, body = function.declaration.type, function.body
    if not type_words(returned, spot.place.of(function)).isdisjoint(spot.names.futures):
        return True
    if not (body and returned.is_auto):
        return False
    made = (*_MAKING_A_FUTURE, *spot.names.futures)
    return any(body.function.mentions_between(word, body.scope.opening, body.scope.end) for word in made)
