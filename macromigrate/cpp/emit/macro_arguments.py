"""Leaves a check in a #define if its lambda could not take what some use of the macro gives it.

#define REQUIRE(a, b) CHECK_EQ(a, b)
REQUIRE(Grid::rank, 2);    // No reference binds to a `static const` member that has no definition.
"""

from collections.abc import Iterator, Sequence

from macromigrate.config import portable
from macromigrate.cpp.emit.values import bindings_in
from macromigrate.cpp.places.macro_uses import uses_of_macro
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.lexing import split_arguments
from macromigrate.expr import Expr
from macromigrate.model import Leave

_DEEPEST = 4


def require_usable_lambda(
    define: Define, view: View, referred: Sequence[Expr], captured: Sequence[Expr], depth: int = 0
) -> None:
    """Raises Leave unless, at every use, a lambda can refer to the first values and capture the others."""
    for user, at in uses_of_macro(define, view):
        file = user.table.file
        outer, given = file.define_at(at), _arguments(define, user, at)
        there = [given.get(each.text, each) for each in referred], list(_names_in(captured, given))
        if outer:
            if depth >= _DEEPEST:
                raise Leave(
                    "no-exact-form", "it needs a lambda, and its macro is used through too many others"
                )
            if outer.name != define.name:
                require_usable_lambda(outer, user, *there, depth + 1)
            continue
        context = CheckContext(Place(user, user.table.body_at(at), at), Macros(user))
        refused = [
            each.text
            for each in there[0]
            if context.referable(each) is not each or context.type_of(each).is_volatile
        ]
        for name in refused + bindings_in(there[1], context):
            use = f"{portable.relpath(user.table.path)}:{file.line(at)}"
            raise Leave("no-exact-form", f"it needs a lambda, which cannot take {name} at {use}")


def _arguments(define: Define, user: View, at: int) -> dict[str, Expr]:
    """Returns what the use at an offset passes for each of the macro's parameters."""
    file = user.table.file
    opening = file.masked.find("(", at)
    if not define.parameters or opening < 0 or file.masked[at:opening].rstrip() != define.name:
        return {}
    try:
        spans = split_arguments(file.masked, opening, len(file.masked))[0]
    except Leave:
        return {}
    return dict(zip(define.parameters, (parse(file.text[start:end]) for start, end in spans), strict=False))


def _names_in(values: Sequence[Expr], given: dict[str, Expr]) -> Iterator[Expr]:
    """Yields the values, and the arguments that stand for the parameters in them."""
    for value in values:
        yield value
        yield from (given[part.text] for part in value.walk() if part.text in given)
