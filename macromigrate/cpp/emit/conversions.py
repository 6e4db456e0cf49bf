"""Finds the conversions that make a comparison mean something else than it seems to.

`lint` reports them. A rewrite must keep them, and so spells them out.
"""

from macromigrate.cpp.emit.comparisons import Comparisons, Operand
from macromigrate.cpp.semantic.inference import type_of
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import Type, arithmetic_result, integer_value
from macromigrate.cpp.syntax.building import static_cast
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.expr import Expr

_SHORT_SPELLINGS = {"unsigned int": "unsigned", "unsigned long": "size_t", "unsigned long long": "uint64_t"}


def integer_taken_for_bool(
    operator: str, left: Operand, right: Operand, comparisons: Comparisons
) -> Operand | None:
    """Finds the `flags` in `flags == true`, which fails for 2."""
    number, other = (right, left) if left.expr.text == "true" else (left, right)
    if operator not in ("==", "!=") or other.expr.text != "true":
        return None
    is_integer = number.type.is_integral and number.type.kind != "bool" and not number.type.is_bit_field
    return number if is_integer and not _is_zero_or_one(number.expr, comparisons) else None


def negative_that_passes(
    operator: str, left: Operand, right: Operand, comparisons: Comparisons
) -> Operand | None:
    """Finds the `count` in `count >= 1UL`, where -1 becomes huge. In `index < size` that rightly fails."""
    greater, lesser = (left, right) if operator.startswith(">") else (right, left)
    if operator in ("==", "!=") or not (_is_signed(greater.type) and lesser.type.is_unsigned):
        return None
    turns_unsigned = arithmetic_result(greater.type, lesser.type).is_unsigned
    return greater if turns_unsigned and _may_be_negative(greater.expr, comparisons) else None


def negative_that_fails(
    operator: str, left: Operand, right: Operand, comparisons: Comparisons
) -> Operand | None:
    """Finds the `count` in `count >= mask`, whose cast would hide a negative value from the hint.

    A negative value fails only against a huge one, which no size and no small number is.
    """
    signed = negative_that_passes(operator, left, right, comparisons)
    other = (right if signed is left else left).expr
    is_small = other.op == "size" or (
        other.kind == "number" and 0 <= (integer_value(other.text) or 0) < 2**31
    )
    return None if is_small else signed


def spelled_out(operator: str, left: Operand, right: Operand, comparisons: Comparisons) -> list[Operand]:
    """Returns the operands with `1` for such a `true`, or with such a conversion as a cast."""
    sides = [left, right]
    if number := integer_taken_for_bool(operator, left, right, comparisons):
        return [side if side is number else comparisons.operand(Expr("number", "1")) for side in sides]
    signed = negative_that_passes(operator, left, right, comparisons)
    if not signed or not all(_is_declared(side, comparisons.place) for side in sides):
        return sides
    unsigned = right if signed is left else left
    common = _SHORT_SPELLINGS[arithmetic_result(left.type, right.type).name]
    if "long" in signed.type.name and unsigned.expr.op != "size":
        # On Windows a `1UL` has 32 bits, and so leaves an `int64_t` signed.
        common = f"decltype({' + '.join(comparisons.context.tight(side.spelled).source for side in sides)})"
    cast = comparisons.operand(static_cast(common, signed.spelled))
    return [cast if side is signed else side for side in sides]


def _is_declared(operand: Operand, place: Place) -> bool:
    """Says whether declarations give its type. `--verify` learns an integer's sign, but not its width."""
    untold = Place(place.view, place.body, place.at, place.bindings, place.parameters)
    return type_of(operand.expr, untold).is_known


def _is_signed(type_: Type) -> bool:
    return type_.kind in ("integer", "byte") and not type_.is_unsigned


def _passed_on(expr: Expr) -> tuple[Expr, ...]:
    """Returns the operand of a cast, or the branches of `?:`."""
    return expr.args if expr.kind == "cast" else expr.args[1:] if expr.op == "?" else ()


def _is_constant(expr: Expr, comparisons: Comparisons) -> bool:
    """Says whether its author knows its value, as with `kMaxRank` or `numeric_limits<int>::max()`."""
    if expr.is_literal or (expr.kind == "name" and comparisons.place.is_macro(expr.text)):
        return True
    if expr.kind == "call" and expr.args:
        return False
    return any(map(_is_fixed, comparisons.context.symbols_of(expr)))


def _is_fixed(symbol: Symbol) -> bool:
    """Says whether a name has the same value in every run, as a template's parameter has.

    A local const or a const member may differ each time.
    """
    declaration, home = symbol.declaration, symbol.home
    template = home.owner.declaration.template if home.scope.kind in ("class", "function") else ()
    if any(parameter.name == declaration.name for parameter in template):
        return True
    if declaration.kind != "variable" or not declaration.type.is_const:
        return "constexpr" in declaration.traits
    is_static = home.context == "namespace" or not declaration.traits.isdisjoint(("static", "constexpr"))
    return is_static or (bool(declaration.value) and not any(map(str.isalpha, declaration.value)))


def _is_zero_or_one(expr: Expr, comparisons: Comparisons) -> bool:
    if expr.kind == "number":
        return integer_value(expr.text) in (0, 1)
    if comparisons.is_boolean(expr):
        return True
    if expr.kind == "method" and expr.op == "count" and len(expr.args) == 2:  # It counts one key.
        return "multi" not in comparisons.context.type_of(expr.args[0]).name
    if expr.kind == "binary":
        left, right = (_is_zero_or_one(side, comparisons) for side in expr.args)
        if expr.op == "%":
            return expr.args[1].text == "2"
        return (left or right) if expr.op == "&" else (left and right and expr.op in ("|", "^", "*"))
    if parts := _passed_on(expr):
        return all(_is_zero_or_one(each, comparisons) for each in parts)
    return _is_constant(expr, comparisons)


def _may_be_negative(expr: Expr, comparisons: Comparisons) -> bool:
    type_ = comparisons.context.type_of(expr)
    if type_.is_unsigned or type_.kind == "bool" or standard_name(expr) == "abs":
        return False
    if expr.kind == "binary" and expr.op == "-":
        return not all(_is_constant(side, comparisons) for side in expr.args)
    if standard_name(expr) == "max" and expr.args:
        return all(_may_be_negative(each, comparisons) for each in expr.args)
    if parts := expr.args if expr.kind == "binary" else _passed_on(expr):
        return any(_may_be_negative(each, comparisons) for each in parts)
    return not _is_constant(expr, comparisons)
