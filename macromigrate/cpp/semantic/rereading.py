"""Proves that an expression can be evaluated a second time, as a message does when it shows a value.

Only these are allowed: variables, fields, literals, built-in operators on known scalars, the accessors that a
library's rule file lists, and non-virtual functions whose whole body returns such an expression.
"""

from macromigrate.cpp.semantic import calls, lookup, operators
from macromigrate.cpp.semantic.copying import copy_of
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import infer
from macromigrate.cpp.semantic.members import may_be_overridden
from macromigrate.cpp.semantic.place import TYPE_KINDS, Found, Place
from macromigrate.cpp.semantic.resolution import declared_type
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import BindingsKey, Type, key_of
from macromigrate.cpp.syntax.expressions import callee_of, parse
from macromigrate.expr import Expr

# Comparing, testing or passing one of these runs no code of the project's.
_PLAIN_KINDS = ("array", "function", "string", "view", "iterator", "smart", "owner", "atomic", "constant")
# These are allowed as the operand of `!`, `&&` and `||`, which only ask whether they are empty.
_TESTABLE_KINDS = ("optional", "callable")
_LOGIC = ("not", "and", "or")
# After `Use(std::move(name))` the variable may be empty, so a call of one of these counts as a change.
MOVES = ("std::move", "std::forward", "move")


class _Accessors:
    """Caches, for each function that one file calls, whether it only reads."""

    def __init__(self, view: View) -> None:
        self.proved: dict[tuple[Symbol, BindingsKey], bool] = {}


def may_read_again(expr: Expr, place: Place) -> bool:
    """Says whether evaluating the expression again is proved to change nothing and to give the same value."""
    try:
        return _only_reads(expr, place)
    except TooDeep:
        return False


def _only_reads(expr: Expr, place: Place) -> bool:
    if expr.is_literal or expr.op in ("sizeof_expression", "alignof_expression"):
        return True
    if expr.kind == "name":
        return _is_plain_name(expr, place)
    if expr.kind == "other" and expr.op != "?":
        return False
    if not all(_only_reads(part, place) for part in expr.args) or infer(expr, place).is_volatile:
        return False
    if expr.kind == "call":
        return _is_plain_call(expr, place)
    first = infer(expr.args[0], place)
    if expr.by_arrow and not _is_built_in_or_accessor(first, "operator->", place):
        return False
    match expr.kind:
        case "member":
            return not place.is_macro(expr.op)
        case "method":
            return _calls_accessor(expr, place)
        case "index" if first.is_class:
            return _calls_accessor(expr, place)
        case "unary" if expr.op == "*":
            return _is_built_in_or_accessor(first, "operator*", place)
        case "unary" if expr.op == "&":
            return infer(expr, place).kind == "pointer"
        case "cast":
            return _is_plain(expr.args[0], place) and _is_plain(expr, place)
    return _is_plain_operation(expr, place)


def _is_plain_name(name: Expr, place: Place) -> bool:
    if name.text in place.parameters:
        return False
    defines = [define for define in place.view.defines(name.text) if define.parameters is None]
    if not defines:
        return not infer(name, place).is_volatile
    with place.view.project.depth:
        return all(_only_reads(parse(define.body.strip()), place) for define in defines)


def _is_plain(expr: Expr, place: Place) -> bool:
    """Says whether comparing, testing or passing the value runs none of the project's code."""
    type_ = infer(expr, place)
    return expr.is_literal or type_.is_scalar or type_.kind in _PLAIN_KINDS


def _is_plain_operation(expr: Expr, place: Place) -> bool:
    """Says whether an operator is built in or the library's, or else has only overloads that just read."""
    types = [infer(part, place) for part in expr.args]
    if expr.kind in ("unary", "binary") and (overloads := operators.overloads(expr.op, types, place)):
        rivals = overloads + operators.for_any_type(expr.op, place)
        is_sure = all(operators.surely_takes(each, types, place) for each in overloads)
        return is_sure and all(is_accessor(each, place) for each in rivals)
    return all(
        _is_plain(part, place) or (expr.op in _LOGIC and type_.kind in _TESTABLE_KINDS)
        for part, type_ in zip(expr.args, types, strict=True)
    )


def _is_built_in_or_accessor(holder: Type, operator: str, place: Place) -> bool:
    """Says whether `*holder` or `holder->` only reads, as it does for a pointer or an iterator."""
    if holder.kind in ("pointer", "array"):
        return True
    found = lookup.inside(holder, operator, place) if holder.is_class else []
    if not (found and all(is_accessor(each, place) for each in found)):
        return False
    # If `operator->` returns a class, C++ goes on to call that class's `operator->`, which is not proved.
    return operator == "operator*" or calls.result_of_method(holder, operator, (), place).kind == "pointer"


def _is_plain_call(call: Expr, place: Place) -> bool:
    if call.op == "typeid":
        return True
    if call.op.partition("<")[0] in MOVES:
        return False
    found = calls.callees(call, place)
    is_conversion = call.op.startswith("dynamic_cast<") or calls.names_built_in_type(call, place)
    # A call of a type, such as `std::string(text)`, is a conversion too.
    if is_conversion or (found and all(each.kind in TYPE_KINDS for each in found)):
        return _is_plain(call, place) and all(_is_plain(part, place) for part in call.args)
    is_of_object = call.op.endswith((")", "]"))  # An example is `(*matrix)(0, 1)`.
    return _calls_accessor(call, place) and (not is_of_object or _only_reads(callee_of(call), place))


def _calls_accessor(call: Expr, place: Place) -> bool:
    found, arguments = calls.callees(call, place), calls.arguments_of(call)
    return bool(found) and all(
        is_accessor(each, place) and _passes_plainly(each, arguments, place) for each in found
    )


def _passes_plainly(function: Found, arguments: tuple[Expr, ...], place: Place) -> bool:
    """Says whether no project code copies or converts an argument, and no default has an effect."""
    symbol = function.symbol
    if symbol is None or symbol.is_from_library:
        return all(_is_plain(argument, place) for argument in arguments)
    parameters, there = symbol.declaration.parameters, place.of(symbol, function.bindings)
    defaults = (each.initializer for each in parameters[len(arguments) :])
    if len(arguments) > len(parameters) or not all(each and _only_reads(each, there) for each in defaults):
        return False
    return all(
        _converts_plainly(argument, taken, place)
        for argument, taken in zip(arguments, calls.parameter_types(function, place), strict=False)
    )


def _converts_plainly(expr: Expr, wanted: Type, place: Place) -> bool:
    """Says whether the value becomes the wanted type without a conversion or a copy that has an effect."""
    given = infer(expr, place)
    if _is_plain(expr, place) and (wanted.is_scalar or wanted.kind in _PLAIN_KINDS):
        return True
    if not given.spelling or given.spelling != wanted.spelling:
        return False
    return wanted.is_reference or copy_of(given, place) != "differs"


def is_accessor(function: Found, place: Place) -> bool:
    """Says whether a function is proved only to read. The effects of its arguments are not considered."""
    symbol = function.symbol
    if symbol is None or function.kind != "function":
        return False
    declaration = symbol.declaration
    if symbol.is_from_library:
        # A map's `operator[]` adds the key, but only the first time.
        is_listed = not declaration.traits.isdisjoint(("const-method", "constexpr"))
        return is_listed or declaration.name == "operator[]"
    proved, key = place.view.analysis(_Accessors).proved, (symbol, key_of(function.bindings))
    if key not in proved:
        proved[key] = False  # A function that calls itself is not proved.
        defined = calls.definitions_of(function, place)
        with place.view.project.depth:
            is_proved = bool(defined) and all(_returns_a_reading(each, place) for each in defined)
        proved[key] = is_proved and not may_be_overridden(symbol, place)
    return proved[key]


def _returns_a_reading(function: Found, place: Place) -> bool:
    """Says whether the function's whole body is one `return`, of an expression that only reads."""
    symbol = function.symbol
    body = symbol and symbol.body
    if not (symbol and body) or body.code.count(";", body.scope.opening, body.scope.end) != 1:
        return False
    statements = body.statements
    if len(statements) != 1 or statements[0].type != "return_statement" or not statements[0].named_children:
        return False
    if not body.function.is_whole or body.table.file.has_directive(body.scope.opening, body.scope.end):
        return False
    returned = body.function.expr(statements[0].named_children[0])
    there = place.of(symbol, function.bindings).inside(body, body.scope.opening + 1)
    if not _only_reads(returned, there):
        return False
    result = declared_type(symbol, function.bindings, place)
    return result.is_reference or _converts_plainly(returned, result, there)
