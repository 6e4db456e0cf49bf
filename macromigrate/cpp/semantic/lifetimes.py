"""Proves that a copy of an operand is sliced or dangles, and says whether a destructor may throw."""

from collections.abc import Iterator

from macromigrate.cpp.semantic.calls import arguments_of
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import returned_expression
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import declared_type, definitions, resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.expr import Expr

_OWNERS = ("string", "container")
_POINTING = ("pointer", "view", "iterator")
_MAY_MAKE_A_VALUE = ("call", "method", "binary", "cast")
_MOST_CLASSES = 64
_DEEPEST = 8


def _classes_in(type_: Type, place: Place, with_members: bool) -> Iterator[Body]:
    """Yields the bodies of a class and of its bases and, if asked, of the members that they hold by value."""
    pending, seen = [type_], set[str]()
    while pending and len(seen) < _MOST_CLASSES:
        type_ = pending.pop()
        if type_.kind != "class" or type_.spelling in seen:
            continue
        seen.add(type_.spelling)
        try:
            for symbol, bindings in definitions(type_, place):
                if not (body := symbol.body):
                    continue
                yield body
                pending += (resolve(base, place.of(symbol, bindings)) for base in symbol.declaration.bases)
                members = body.members if with_members else []
                pending += (declared_type(each, bindings, place) for each in members if _is_held(each))
        except TooDeep:
            return


def _is_held(member: Symbol) -> bool:
    declaration = member.declaration
    return (
        declaration.kind == "variable" and "static" not in declaration.traits and not declaration.type.layers
    )


def is_declared_to_throw(destructor: Declaration, source: str) -> bool:
    """Says whether it has a `noexcept(...)` that may be false, or a macro that may stand for one."""
    after_parameters = source.partition("~")[2].partition(")")[2].partition("{")[0].partition(";")[0]
    return "may-throw" in destructor.traits or any(map(str.isupper, WORD.findall(after_parameters)))


def destructor_may_throw(class_: Type, place: Place) -> bool:
    """Says whether the class's destructor may throw.

    A destructor that says nothing may throw if that of a base or a member may.
    """
    return any(
        each.declaration.kind == "opaque"
        or is_declared_to_throw(each.declaration, body.code[body.statement_start(each.at) : body.scope.end])
        for body in _classes_in(class_, place, True)
        for each in body.symbols(f"~{body.owner.declaration.name}")
    )


def _has_virtual_method(body: Body) -> bool:
    """Says whether the class declares a virtual method. A virtual destructor alone changes no comparison."""
    declarations = (member.declaration for member in body.members)
    return any("virtual" in each.traits and not each.name.startswith("~") for each in declarations)


def is_sliced(expr: Expr, context: CheckContext) -> bool:
    """Says whether it is an object with virtual methods, whose own class may be a derived one."""
    if expr.kind not in ("name", "member", "call", "method", "unary"):
        return False
    type_ = context.type_of(expr)
    if type_.kind != "class" or not type_.is_reference or not _may_be_derived(expr, context):
        return False
    bodies = list(_classes_in(type_, context.place, False))
    is_final = bool(bodies) and "final" in WORD.findall(bodies[0].scope.head)
    # Reading all the members of a class is slow, and most classes do not have the word.
    likely = (body for body in bodies if body.code.find("virtual", body.scope.opening, body.scope.end) >= 0)
    return not is_final and any(map(_has_virtual_method, likely))


def _may_be_derived(expr: Expr, context: CheckContext) -> bool:
    """Says whether the object may be of a derived class.

    A container holds its elements by value, and `auto&` may stand for one of those.
    """
    if expr.kind == "unary":
        return context.type_of(expr.args[0]).may_be_null
    symbols = context.symbols_of(expr)
    return bool(symbols) and all(
        each.home.table.path and not each.declaration.type.is_auto for each in symbols
    )


def temporary_behind(expr: Expr, context: CheckContext) -> Expr | None:
    """Returns the temporary string or container that a pointer, a view or an iterator points into."""
    parts = expr.walk()[1:] if expr.kind in _MAY_MAKE_A_VALUE else []
    makes_a_value = any(part.kind in _MAY_MAKE_A_VALUE for part in parts)
    if not makes_a_value or context.type_of(expr).kind not in _POINTING:
        return None
    owner = _pointed_into(expr, context, _DEEPEST)
    type_ = context.type_of(owner)
    is_made_here = owner.kind in _MAY_MAKE_A_VALUE and not type_.is_reference
    return owner if is_made_here and type_.kind in _OWNERS else None


def _pointed_into(expr: Expr, context: CheckContext, depth: int) -> Expr:
    """Returns `text` for `text.c_str()` or `std::string_view(text).substr(1)`, or where the trail ends."""
    while context.type_of(expr).kind in _POINTING and (source := _source_of(expr, context, depth)):
        expr = source
    return expr


def _source_of(expr: Expr, context: CheckContext, depth: int) -> Expr | None:
    """Returns the expression that a pointer or a view is made from: the `text` of `text.c_str()`."""
    type_ = context.type_of(expr)
    if expr.kind == "cast" or (expr.kind == "binary" and expr.op in ("+", "-")):
        return expr.args[0]
    if expr.kind == "method" and context.type_of(expr.args[0]).kind in {*_OWNERS, "view"}:
        # What `pointers.front()` gives is an element, which points elsewhere.
        return None if type_.is_reference or expr.by_arrow else expr.args[0]
    symbols = context.symbols_of(expr) if expr.kind in ("call", "method") else []
    if len(symbols) != 1 or not (arguments := arguments_of(expr)):
        return None
    if symbols[0].declaration.kind == "class":  # This is a call such as `std::string_view(text)`.
        return arguments[0] if type_.kind == "view" else None
    return _argument_returned(symbols[0], arguments, context, depth - 1) if depth else None


def _argument_returned(
    function: Symbol, arguments: tuple[Expr, ...], context: CheckContext, depth: int
) -> Expr | None:
    """Returns the argument that the function's result is seen to point into."""
    returned = returned_expression(function, context.place.of(function))
    if returned is None:
        return None
    expr, place = returned
    owner = _pointed_into(expr, CheckContext(place, context.macros), depth)
    pairs = zip(function.declaration.parameters, arguments, strict=False)
    return next((argument for parameter, argument in pairs if parameter.name == owner.text), None)
