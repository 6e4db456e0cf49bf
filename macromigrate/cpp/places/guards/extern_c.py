"""A C caller cannot catch an exception, and its frames cannot be unwound safely.

Left as in-extern-c:
    extern "C" void f() { CHECK(k); }
    extern "C" { void f() { CHECK(k); } }
    extern "C" void f(); void f() { CHECK(k); }
    #define EXPORT extern "C"
        EXPORT void f() { CHECK(k); }

Rewritten:
    extern "C++" { void f() { CHECK(k); } }
    extern "C" int run(int k); struct Job { int run(int k) { CHECK(k); return k; } };
"""

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.heads import Head, Heads
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.inference import enclosing_function
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.model import Leave
from macromigrate.text.search import holds

_C = '"_"'  # This is `"C"` once it is masked.


def find(spot: Spot) -> Leave | None:
    if spot.change.old:  # A check that throws today crosses the boundary already.
        return None
    function = enclosing_function(spot.place)
    is_inside = any(map(_says_c, spot.heads)) or (function and _is_declared_for_c(function, spot.view))
    return Leave("in-extern-c") if is_inside else None


def _says_c(head: Head) -> bool:
    return head.has("extern", _C)


def _is_in_c_block(scope: Scope) -> bool:
    return scope.kind == "linkage" and scope.outline.endswith(_C)


def _is_declared_for_c(function: Body, view: View) -> bool:
    outer, names = function.scope.parent, function.scope.name_parts
    if outer is None or outer.kind == "class" or len(names) > 1:
        return False
    return _is_in_c_block(outer) or (outer.kind != "linkage" and has_c_linkage(names[0], view))


def _mentions_c(file: ProjectFile) -> bool:
    return holds(file.text, '"C"')


def has_c_linkage(name: str, view: View) -> bool:
    """Says whether a declaration in view gives a function of that name C linkage."""
    for symbol in view.symbols(name) if view.survey(_mentions_c) else ():
        home = symbol.home
        if symbol.declaration.kind in ("function", "opaque") and not symbol.is_from_library:
            words = view.analysis(Heads).words(home.code[home.statement_start(symbol.at) : symbol.at])
            if _is_in_c_block(home.scope) or _says_c(Head(home.scope, words)):
                return True
    return False
