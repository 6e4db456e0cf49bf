"""Gives names to the operands that may be evaluated only once: as locals, or as a lambda's parameters."""

from typing import Literal, NamedTuple

from macromigrate.cpp.emit.comparisons import Operand
from macromigrate.cpp.emit.local_names import LocalNames
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.copying import copy_of, holds_temporary, is_made_in_place, makes_no_temporary
from macromigrate.expr import Check, Expr, values_in

Kept = Literal["parameter", "copy", "reference"]
_PARAMETER_NAMES = {1: ("value",), 2: ("lhs", "rhs")}


class Binding(NamedTuple):
    """Gives an operand a name. A local `needs_block` if its destructor must run right after the check."""

    name: str
    operand: Expr
    kept_as: Kept
    needs_block: bool = False

    def declaration(self, reference: str) -> str:
        """Returns the local's declaration. `reference` is how the project spaces an ampersand, as `"& "`."""
        return f"const auto{reference if self.kept_as == 'reference' else ' '}{self.name} = {self.operand};"


Bound = tuple[list[Operand], tuple[Binding, ...]]


def _bound(sides: list[Operand], bindings: dict[Operand, Binding], context: CheckContext) -> Bound:
    for side, binding in bindings.items():
        is_volatile = context.may_be_volatile(side.expr)
        context.place.types[binding.name] = side.type._replace(is_bit_field=False, is_volatile=is_volatile)
    named = [side.bound_to(bindings[side].name) if side in bindings else side for side in sides]
    return named, tuple(bindings.values())


def as_parameters(sides: list[Operand], check: Check, context: CheckContext) -> Bound:
    """Binds as the old macro did, in `[&](const auto& lhs, const auto& rhs) { ... }(a, b)`."""
    varying = [side for side in sides if not side.expr.is_literal]
    wanted = _PARAMETER_NAMES.get(len(varying)) or [f"value{number + 1}" for number in range(len(varying))]
    bindings = {
        side: Binding(
            context.fresh_name(name, values_in(check.message)),
            context.protected(context.referable(side.expr)),
            "parameter",
        )
        for side, name in zip(varying, wanted, strict=True)
    }
    return _bound(sides, bindings, context)


def as_locals(
    sides: list[Operand], wanted: list[Operand], check: Check, names: LocalNames, role: str = ""
) -> Bound | None:
    """Declares a local for each wanted operand, or returns None if one might outlive what it refers to.

    The caller has made sure that the order of the operands does not matter.
    """
    context = names.context
    is_alone = sum(not side.expr.is_literal for side in sides) == 1
    ways = [_way_to_keep(side, is_alone, bool(role), context) for side in wanted]
    if not (names.are_allowed and all(ways)):
        return None
    bindings, beside = {}, [*check.operands, *values_in(check.message)]
    for side, way in zip(wanted, filter(None, ways), strict=True):
        type_ = side.type
        is_inert = type_.is_reference or side.expr.kind == "member" or _is_inert(side, context)
        operand = context.protected(context.referable(side.expr) if way == "reference" else side.expr)
        bindings[side] = Binding(names.pick(side.expr, role, beside), operand, way, not is_inert)
    return _bound(sides, bindings, context)


def _is_inert(side: Operand, context: CheckContext) -> bool:
    """Says whether it is a value that nobody misses if it lives until the end of the block."""
    type_ = side.type
    may_hold_objects = type_.is_class and bool(type_.arguments)
    return not may_hold_objects and copy_of(type_, context.place) != "differs"


def _way_to_keep(side: Operand, is_alone: bool, is_status: bool, context: CheckContext) -> Kept | None:
    """Returns how a local may hold the operand, as a copy or by reference, or None if neither is safe."""
    expr, type_, place = side.expr, side.type, context.place
    if ";" in expr.text or "co_await" in expr.text:
        return None
    # The temporaries end sooner than they did, which only another operand could notice.
    if is_alone or not holds_temporary(expr, place):
        is_number = type_.is_number or type_.kind == "enum"
        is_own_value = is_status or (type_.is_class and copy_of(type_, place) == "same")
        if is_number or (is_own_value and is_made_in_place(expr, place)):
            return "copy"
    if not makes_no_temporary(expr, place):
        return None
    return "copy" if type_.kind == "pointer" else "reference"
