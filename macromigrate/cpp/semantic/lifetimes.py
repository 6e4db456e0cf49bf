"""Proof that a copy is wrong, where `copying.py` only says that it may be; and what destructors allow."""

import re
from collections.abc import Iterator

from macromigrate.cpp.semantic.calls import arguments_of
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import returned_expression
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import declared_type, definitions, resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.expr import Expr

_VIRTUAL_METHOD = r"(?x) \b virtual \b (?! [^;{(]* ~ )"  # A destructor alone changes no comparison.
# `~Pool() noexcept(false)`, or with a macro that may stand for that.
_THROWING_DESTRUCTOR = r"(?x) ~ \s* \w+ \s* \( [^()]* \) \s* (?: noexcept \s* \( (?! \s* true ) | [A-Z] )"
_OWNERS = ("string", "container")
_POINTING = ("pointer", "view", "iterator")
_MAY_MAKE_A_VALUE = ("call", "method", "binary", "cast")
_MOST_CLASSES = 64
_DEEPEST = 8


def _classes_in(type_: Type, place: Place, with_members: bool) -> Iterator[Body]:
    """The bodies of a class and of its bases and, if asked, of the members that they hold by value."""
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
                members = (each for name in body.candidates if with_members for each in body.symbols(name))
                pending += (declared_type(each, bindings, place) for each in members if _is_held(each))
        except TooDeep:
            return


def _is_held(member: Symbol) -> bool:
    declaration = member.declaration
    return (
        declaration.kind == "variable" and "static" not in declaration.traits and not declaration.type.layers
    )


def _declares(body: Body, pattern: str) -> bool:
    return any(re.search(pattern, body.code[start:end]) for start, end in body.stretches)


def destructor_may_throw(class_: Type, place: Place) -> bool:
    """One that says nothing may throw if that of a base or a member may."""
    return any(_declares(body, _THROWING_DESTRUCTOR) for body in _classes_in(class_, place, True))


def is_sliced(expr: Expr, operands: Operands) -> bool:
    """Whether it is an object with virtual methods, whose own class may be a derived one."""
    if expr.kind not in ("name", "member", "call", "method", "unary"):
        return False
    type_ = operands.type_of(expr)
    if type_.kind != "class" or not type_.is_reference or not _may_be_derived(expr, operands):
        return False
    bodies = list(_classes_in(type_, operands.place, False))
    is_final = bool(bodies) and bool(re.search(r"\bfinal\b", bodies[0].scope.head))
    return not is_final and any(_declares(body, _VIRTUAL_METHOD) for body in bodies)


def _may_be_derived(expr: Expr, operands: Operands) -> bool:
    """A container holds its elements by value, and `auto&` may stand for one of those."""
    if expr.kind == "unary":
        return operands.type_of(expr.args[0]).may_be_null
    symbols = operands.symbols_of(expr)
    return bool(symbols) and all(
        each.home.table.path and not each.declaration.type.is_auto for each in symbols
    )


def temporary_behind(expr: Expr, operands: Operands) -> Expr | None:
    """The temporary string or container that a pointer, a view or an iterator points into."""
    parts = expr.walk()[1:] if expr.kind in _MAY_MAKE_A_VALUE else []
    makes_a_value = any(part.kind in _MAY_MAKE_A_VALUE for part in parts)
    if not makes_a_value or operands.type_of(expr).kind not in _POINTING:
        return None
    owner = _pointed_into(expr, operands, _DEEPEST)
    type_ = operands.type_of(owner)
    is_made_here = owner.kind in _MAY_MAKE_A_VALUE and not type_.is_reference
    return owner if is_made_here and type_.kind in _OWNERS else None


def _pointed_into(expr: Expr, operands: Operands, depth: int) -> Expr:
    """`text` for `text.c_str()` and `std::string_view(text).substr(1)`. Where the trail ends, itself."""
    while operands.type_of(expr).kind in _POINTING and (source := _source_of(expr, operands, depth)):
        expr = source
    return expr


def _source_of(expr: Expr, operands: Operands, depth: int) -> Expr | None:
    type_ = operands.type_of(expr)
    if expr.kind == "cast" or (expr.kind == "binary" and expr.op in ("+", "-")):
        return expr.args[0]
    if expr.kind == "method" and operands.type_of(expr.args[0]).kind in {*_OWNERS, "view"}:
        # What `pointers.front()` gives is an element, which points elsewhere.
        return None if type_.is_reference or expr.by_arrow else expr.args[0]
    symbols = operands.symbols_of(expr) if expr.kind in ("call", "method") else []
    if len(symbols) != 1 or not (arguments := arguments_of(expr)):
        return None
    if symbols[0].declaration.kind == "class":  # `std::string_view(text)`
        return arguments[0] if type_.kind == "view" else None
    return _argument_returned(symbols[0], arguments, operands, depth - 1) if depth else None


def _argument_returned(
    function: Symbol, arguments: tuple[Expr, ...], operands: Operands, depth: int
) -> Expr | None:
    """The argument that the function's result is seen to point into."""
    returned = returned_expression(function, operands.place.of(function))
    if returned is None:
        return None
    expr, place = returned
    owner = _pointed_into(expr, Operands(place, operands.macros), depth)
    pairs = zip(function.declaration.parameters, arguments, strict=False)
    return next((argument for parameter, argument in pairs if parameter.name == owner.text), None)
