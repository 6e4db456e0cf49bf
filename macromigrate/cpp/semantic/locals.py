"""Looks up a name inside a function, among its locals, its parameters, and what its macros declare."""

from collections.abc import Iterator

from macromigrate.cpp.semantic import lookup, namespaces
from macromigrate.cpp.semantic.expansion import macro_may_declare
from macromigrate.cpp.semantic.place import TYPE_KINDS, UNSEEN, Found, Place, found_in
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import BUILT_IN
from macromigrate.cpp.syntax.candidates import stands_as_declared
from macromigrate.cpp.syntax.declarations import USING_NAMESPACE, Declaration
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.variables import Local


def in_blocks(name: str, innermost: Body, at: int, place: Place, types_only: bool) -> Iterator[list[Found]]:
    """Yields what each block around an offset declares, from the inside out to the function's braces."""
    variables, body = innermost.variables, innermost
    visible = variables.visible(name, at) if variables.may_declare_types or not types_only else []
    directives = variables.visible(USING_NAMESPACE, at) if variables.may_declare_types else []
    while True:
        while visible and visible[0].at > body.scope.opening:
            if symbol := _symbol_of(visible.pop(0), innermost, place):
                yield [found_in(body, symbol, place)]
        if macro_may_declare(name, body, at, place.view):
            yield [UNSEEN]
        while directives and directives[0].at > body.scope.opening:
            yield namespaces.brought_by(innermost.symbol_of(directives.pop(0)), name, place)
        outer = body.parent
        if body.scope.kind == "function" or not body.has_sure_head:
            return
        if outer is None or outer.context != "block":
            break
        body = outer
    # These are the parameters of a lambda that stands outside functions.
    yield [Found(innermost.symbol_of(each), place.bindings) for each in visible if each.at > body.scope.start]


def _symbol_of(local: Local, body: Body, place: Place) -> Symbol | None:
    """Returns a local's symbol, or None if `Use(x);` only looked like the declaration `Type (x);`."""
    symbol = body.symbol_of(local)
    if "if-type" not in local.declaration.traits:
        return symbol
    path = local.declaration.type.path
    if path[-1].name in BUILT_IN or path[-1].name.endswith("_t"):  # `wchar_t` is declared nowhere.
        return symbol
    if local.is_type is None:
        local.is_type = False  # This ends the recursion if the type has the same name as the local.
        found = lookup.find(path, place.inside(symbol.home, local.at))
        local.is_type = any(each.kind in TYPE_KINDS for each in found)
    return symbol if local.is_type else None


def in_function_head(name: str, body: Body, place: Place) -> list[Found]:
    """Returns the function's parameter of that name, or its template's."""
    if name not in body.scope.head:
        return []
    function = body.owner.declaration
    is_unnamed_function = any("(" in each.type.layers and not each.name for each in function.parameters)
    if is_unnamed_function and f"({name})" in body.scope.head:
        return [UNSEEN]  # The grammar reads `void f(int (n))` as taking a function.
    if _is_made_by_macro(function):
        mentions = find_word(body.code, name, body.scope.start, body.scope.opening)
        if any(stands_as_declared(body.code, at, name) for at in mentions):
            return [UNSEEN]
    return [Found(each, place.bindings) for each in body.parameters if each.declaration.name == name]


def _is_made_by_macro(function: Declaration) -> bool:
    """Says whether a function's head is unreadable or a macro, like `TEST(Suite, name)`, and so unknown."""
    return function.kind == "opaque" or (function.kind == "constructor" and function.name.isupper())
