"""A C library cannot clean up after an exception from a callback, and nor can some C++ libraries.

Left as in-c-callback:
    int Compare(const void* a, const void* b) { CHECK(k); return 0; } void f() { qsort(v, 2, 4, Compare); }
    void f() { sqlite3_exec(db, sql, [](void*, int, char**, char**) { CHECK(k); return 0; }, 0, 0); }
    extern "C" void each(void (*visit)(int)); void Visit(int k) { CHECK(k); } void f() { each(&Visit); }
    void OnSignal(int k) { CHECK(k); } void f() { action.sa_handler = OnSignal; }

Left as in-library-callback:
    void f() { absl::call_once(once, [] { CHECK(k); }); }

Rewritten:
    bool Less(int a, int k) { CHECK(k); return a < k; } void f() { std::sort(v.begin(), v.end(), Less); }
    void f() { std::call_once(once, [] { CHECK(k); }); }
"""

from collections.abc import Iterator

from macromigrate.cpp.places.flow.handover import Handover
from macromigrate.cpp.places.guards.extern_c import has_c_linkage
from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import GuardedFile
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.model import Leave
from macromigrate.text.search import holds


def concerns(guarded: GuardedFile) -> bool:
    names = guarded.names
    return guarded.mentions_any(names.c_functions + names.fragile_functions) or bool(
        guarded.view.survey(_takes_c_callbacks)
    )


def _takes_c_callbacks(file: ProjectFile) -> bool:
    return holds(file.text, '"C"') and holds(file.text, "(*")


def find(handover: Handover) -> Iterator[Leave]:
    name, spot = handover.name, handover.spot
    if any(is_listed(each, spot.names.fragile_functions) for each in (name, *handover.type_words)):
        yield Leave("in-library-callback", f"it is handed to {name}")
    elif not handover.is_method and _is_c_function(name.rpartition(":")[2], handover):
        yield Leave("in-c-callback", f"it is handed to {name}")


def _is_c_function(name: str, handover: Handover) -> bool:
    """Says whether the callee is a C function. If its body is visible, it is followed as C++ instead."""
    view = handover.spot.view
    if not (
        is_listed(name, handover.spot.names.c_functions) or (handover.is_call and has_c_linkage(name, view))
    ):
        return False
    return not any(symbol.braces and not symbol.is_from_library for symbol in view.symbols(name))
