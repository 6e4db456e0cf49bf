"""Works out what an expression may read and change, which decides whether two can be reordered.

In `CHECK_EQ(Pop(queue), queue.size())` the order matters, since one side changes what the other reads.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.semantic import calls, lookup, operators
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import declarations_of, infer
from macromigrate.cpp.semantic.place import TYPE_KINDS, UNSEEN, Found, Place
from macromigrate.cpp.semantic.rereading import MOVES, is_accessor, may_read_again
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.declarations import CONVERSION, Declaration
from macromigrate.cpp.syntax.expressions import callee_of, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.parser import descendants
from macromigrate.expr import Expr

if TYPE_CHECKING:
    from tree_sitter import Node

# A local variable is identified by its name. These two stand for all the globals, and for everything.
_GLOBALS, _ANYTHING = frozenset({"::"}), frozenset({"*"})
# Reading a member reads its name and `_IN_THIS`, and changing it writes its name and `_SOME_MEMBER`.
# So two different members never conflict, but each conflicts with a use of the whole `*this`.
_IN_THIS, _SOME_MEMBER = frozenset({"->"}), frozenset({"."})
_THIS = frozenset({"this"}) | _SOME_MEMBER
_NOTHING: frozenset[str] = frozenset()
_CHANGES = ("update_expression", "assignment_expression")
_DROPPING = ("expression_statement", "comma_expression")  # `Log();` and `return Log(), n;` drop a result.
_MOST_COMPARED = 64
_LONGEST_BODY = 4000


class Effects(NamedTuple):
    """Holds the names of the storage that an expression may read, and of the storage that it may change."""

    reads: frozenset[str] = _NOTHING
    writes: frozenset[str] = _NOTHING


_NONE = Effects()
_ANY = Effects(_ANYTHING, _ANYTHING)


class _Bodies:
    """Caches, for each function whose body a file can see, whether it changes anything outside itself."""

    def __init__(self, view: View) -> None:
        self.changes: dict[Symbol, bool] = {}


def effects_of(expr: Expr, place: Place) -> Effects:
    try:
        return _effects(expr, place)
    except TooDeep:
        return _ANY


def order_matters(expressions: list[Expr], place: Place) -> bool:
    """Says whether two of the expressions have side effects, or one changes what another reads."""
    varying = [expr for expr in expressions if not expr.is_literal]
    if not 2 <= len(varying) <= _MOST_COMPARED:
        return len(varying) > _MOST_COMPARED
    if all(may_read_again(expr, place) and not _may_add_a_key(expr, place) for expr in varying):
        return False
    effects = [effects_of(expr, place) for expr in varying]
    writers = [each for each in effects if each.writes]
    if len(writers) != 1:
        return bool(writers)
    written = writers[0].writes
    read = _NOTHING.union(*(each.reads for each in effects if each is not writers[0]))
    return bool(read) and not (written.isdisjoint(read) and _ANYTHING.isdisjoint(written | read))


def assigns_to_any(values: Iterable[Expr], operands: Iterable[Expr], place: Place) -> bool:
    """Says whether a value has a `++`, an assignment or an output argument that may change an operand."""
    parts = [part for value in values for part in value.walk()]
    for operand in operands:
        if any(part.op in _CHANGES and order_matters([part, operand], place) for part in parts):
            return True
        outputs = (
            each for part in parts if part.kind in ("call", "method") for each in _outputs(part, place)
        )
        if any(each.text == part.text for each in outputs for part in operand.walk()):
            return True
    return False


def _outputs(call: Expr, place: Place) -> Iterator[Expr]:
    """Yields the `n` of `Reset(&n)`, and of `Reset(n)` if that function takes an `int&`."""
    arguments = calls.arguments_of(call)
    yield from (each.args[0] for each in arguments if (each.kind, each.op) == ("unary", "&"))
    with suppress(TooDeep):
        for function in (each.symbol for each in calls.callees(call, place) if each.symbol):
            for parameter, argument in zip(function.declaration.parameters, arguments, strict=False):
                if parameter.type.layers == "&" and not (
                    parameter.type.is_const or "rvalue" in parameter.traits
                ):
                    yield argument


def _may_add_a_key(expr: Expr, place: Place) -> bool:
    """Says whether the expression has a subscript on a map, since `counts[key]` inserts a missing key."""
    subscripts = (part for part in expr.walk() if part.kind == "index") if "[" in expr.text else ()
    return any(infer(part.args[0], place).name.endswith("map") for part in subscripts)


def _together(parts: Iterable[Effects]) -> Effects:
    total = _NONE
    for part in parts:
        if total is _NONE:
            total = part
        elif part is not _NONE:
            total = Effects(total.reads | part.reads, total.writes | part.writes)
    return total


def _changing(effects: Effects, storage: frozenset[str]) -> Effects:
    """Adds to the effects a change of `storage`, which is given by the names that reading it would have."""
    if "this" in storage:
        storage |= _IN_THIS
    elif storage >= _IN_THIS:
        storage = storage - _IN_THIS | _SOME_MEMBER
    return Effects(effects.reads, effects.writes | storage)


def _effects(expr: Expr, place: Place) -> Effects:
    if expr.is_literal or expr.op == "sizeof_expression":
        return _NONE
    if expr.kind == "name":
        return _name(expr, place)
    if expr.kind == "other" and not expr.args:
        return _opaque(expr)
    each_part = [_effects(part, place) for part in expr.args]
    parts = _together(each_part)
    # What stands before a comma is dropped, so it is there for its effect.
    drops = expr.op == "comma_expression" and not may_read_again(expr.args[0], place)
    if drops or any(_changes_something(each, place) for each in _called_implicitly(expr, place)):
        return _changing(parts, parts.reads | _GLOBALS)
    if expr.kind in ("call", "method") or (expr.kind == "index" and infer(expr.args[0], place).is_class):
        return _call(expr, parts, place)
    if (expr.kind == "index" or expr.by_arrow) and not infer(expr.args[0], place).is_known:
        # It may run an operator that is out of view, and `counts[key]` may insert the key.
        changed = each_part[0].reads if expr.kind == "index" else _NOTHING
        return _changing(parts._replace(reads=parts.reads | _GLOBALS), changed)
    if expr.op in _CHANGES:
        return _changing(parts, parts.reads)
    if expr.op in ("<<", ">>") and not infer(expr.args[0], place).is_scalar:  # `in >> count` changes both.
        return _changing(parts, parts.reads)
    if expr.kind in ("unary", "binary", "cast") and expr.op not in ("and", "or"):
        # An operand of unknown type may have an overloaded operator or a conversion that changes it.
        pairs = zip(expr.args, each_part, strict=True)
        unknown = _together(effects for part, effects in pairs if not infer(part, place).is_known)
        return _changing(parts, unknown.reads)
    return parts


def _opaque(expr: Expr) -> Effects:
    """Returns the effects of an expression whose form we do not follow.

    It may read all that it names, `*this` and the globals. It may also change them, unless its tree has no
    call and no assignment.
    """
    storage = frozenset(WORD.findall(mask(expr.text))) | _THIS | _GLOBALS
    if expr.node is None:
        return Effects(storage, storage)
    inside = {node.type for node in descendants(expr.node)} if expr.op != "lambda_expression" else set()
    may_act = not inside.isdisjoint((*_CHANGES, "call_expression", "co_await_expression", "new_expression"))
    return Effects(storage, storage if may_act else _NOTHING)


def _called_implicitly(expr: Expr, place: Place) -> list[Found]:
    """Returns the overloaded operators and the conversions that the expression may run on its own parts."""
    types, found = [infer(part, place) for part in expr.args], list[Found]()
    if not any(type_.kind in ("class", "enum") for type_ in types):
        return found
    if expr.kind in ("unary", "binary"):
        found += operators.overloads(expr.op, types, place)
    elif expr.by_arrow and types[0].kind == "class":
        found += lookup.inside(types[0], "operator->", place)
    for type_ in types[expr.kind in ("member", "method", "index") :]:
        for conversion in (CONVERSION, "operatorbool") if type_.kind == "class" else ():
            found += lookup.inside(type_, conversion, place)
    return found


def _name(expr: Expr, place: Place) -> Effects:
    own = frozenset({expr.text})
    if expr.text == "this":
        return Effects(_THIS)
    if expr.text in place.parameters:
        return Effects(own, own)
    if defines := [define for define in place.view.defines(expr.text) if define.parameters is None]:
        with place.view.project.depth:
            return _together([_effects(parse(define.body.strip()), place) for define in defines])
    type_, reads = infer(expr, place), _NOTHING
    for found in declarations_of(expr, place) or [UNSEEN]:
        is_indirect = type_.is_reference or type_.kind == "pointer"
        reads |= _storage(found.symbol, is_indirect) if found.symbol else own | _IN_THIS
    return Effects(reads)


def _storage(symbol: Symbol, is_indirect: bool) -> frozenset[str]:
    """Returns the names of the storage that is read through a variable. A constant has none."""
    declaration = symbol.declaration
    if declaration.kind != "variable" or (declaration.type.is_const and not declaration.type.layers):
        return _NOTHING
    own = frozenset({declaration.name})
    if symbol.home.context == "class" and "static" not in declaration.traits:
        return own | _IN_THIS
    if symbol.home.context != "block":
        return _GLOBALS
    if is_indirect and declaration.value:  # After `auto& queue = queues_[i];`, `queue` reads `queues_`.
        return own | frozenset(WORD.findall(declaration.value)) | _IN_THIS
    return own


def _call(call: Expr, parts: Effects, place: Place) -> Effects:
    """Returns the effects of a call. `parts` are the effects of its arguments and of its object."""
    if call.kind == "call" and not call.op.endswith(">") and not place.is_macro(call.op):
        named = declarations_of(call, place)
        if call.op.endswith((")", "]")) or (named and named[0].kind == "variable"):
            parts = _together([parts, _effects(callee_of(call), place)])
        if named and (variable := named[0].symbol) and named[0].kind == "variable":
            called = infer(callee_of(call), place)
            if called.kind in ("callable", "pointer") or variable.declaration.value.startswith("["):
                return _changing(parts, _ANYTHING)  # A lambda may have captured anything.
    if call.op.partition("<")[0] in MOVES and len(call.args) == 1:
        return _changing(parts, parts.reads)
    found = calls.callees(call, place)
    functions = [each for each in found if each.symbol and each.kind == "function"]
    if any(each.kind == "variable" for each in found):  # In `hooks.next()`, `next` may be a std::function.
        return _changing(parts, _ANYTHING)
    if not functions or len(functions) < len(found) or _may_be_unseen_overload(call, functions, place):
        made = infer(call, place)
        is_conversion = calls.names_built_in_type(call, place) or any(
            each.kind in TYPE_KINDS for each in found
        )
        if call.op == "typeid" or (is_conversion and (made.is_scalar or made.kind in ("string", "view"))):
            return parts
        beyond = _GLOBALS if call.kind != "call" else _GLOBALS | _THIS
        return _changing(parts._replace(reads=parts.reads | beyond), parts.reads | beyond)
    # If a method such as `begin()` has a const overload, we take it that neither overload changes anything,
    # unless one of their bodies is seen to.
    constant = [
        each for each in functions if each.symbol and "const-method" in each.symbol.declaration.traits
    ]
    if constant and not any(_changes_something(each, place) for each in functions):
        functions = constant
    return _together([parts, *(_function(call, each, parts, place) for each in functions)])


def _may_be_unseen_overload(call: Expr, functions: list[Found], place: Place) -> bool:
    """Says whether it is like `abs(x)` on an unknown type, whose namespace may have an `abs` of its own."""
    is_of_library = all(each.symbol and each.symbol.is_from_library for each in functions)
    is_unqualified = call.kind == "call" and "::" not in call.op
    return is_of_library and is_unqualified and not all(infer(each, place).is_known for each in call.args)


def _function(call: Expr, found: Found, parts: Effects, place: Place) -> Effects:
    """Returns the effects of running one function, without those of evaluating its arguments."""
    symbol = found.symbol
    assert symbol  # The caller kept only functions.
    function, traits, arguments = symbol.declaration, symbol.declaration.traits, calls.arguments_of(call)
    is_method = symbol.home.context == "class" and traits.isdisjoint(("static", "friend"))
    if not is_method:
        receiver = _NOTHING if "constexpr" in traits else _GLOBALS
    elif call.kind != "call":
        receiver = _effects(call.args[0], place).reads
    else:
        receiver = parts.reads if function.name == "operator()" else _THIS
    passed = list(zip(function.parameters, calls.parameter_types(found, place), arguments, strict=False))
    outputs = _NOTHING.union(
        *(
            _effects(argument, place).reads
            for parameter, type_, argument in passed
            if _lets_change(parameter, type_)
        )
    )
    own, there = Effects(receiver), place.of(symbol, found.bindings)
    if _changes_something(found, place):
        return _changing(own, receiver | outputs | _GLOBALS)
    defaults = (each.initializer for each in function.parameters[len(arguments) :])
    # A default argument may have an effect, as in `int size(int n = Next()) const`.
    if any(each and not may_read_again(each, there) for each in defaults):
        return _changing(own, _GLOBALS)
    # So may the constructor that turns a number into the class of a parameter.
    if any(type_.kind == "class" and infer(argument, place).is_scalar for _, type_, argument in passed):
        return _changing(own, _GLOBALS | outputs)
    if not symbol.is_from_library and is_accessor(found, place):
        return own
    if outputs:
        return _changing(own, outputs)
    if "const-method" in traits or "constexpr" in traits:
        return own
    # A free function that cannot change its arguments is harmless if its body is in view and changes nothing.
    is_seen = symbol.is_from_library or bool(calls.definitions_of(found, place))
    return _changing(own, _NOTHING if is_seen and function.parameters and not is_method else receiver)


def _lets_change(parameter: Declaration, type_: Type) -> bool:
    """Says whether a function can change something through a parameter."""
    layers = parameter.type.layers
    if layers and (not parameter.type.is_const or len(layers) > 1):  # `const char*& cursor` can be moved.
        return True
    named = type_.element if layers == "*" else type_
    return named.may_be_null and not named.is_c_string


def _changes_something(function: Found, place: Place) -> bool:
    """Says whether a function's body is visible, and is seen to change something outside the function."""
    symbol = function.symbol
    if symbol is None or symbol.is_from_library or function.kind != "function":
        return False
    known = place.view.analysis(_Bodies).changes
    if symbol not in known:
        # A recursive call counts as a change, so the answer is the same wherever the cycle is entered.
        known[symbol] = True
        bodies = (
            (each.symbol, each.symbol.body) for each in calls.definitions_of(function, place) if each.symbol
        )
        with place.view.project.depth:
            known[symbol] = not is_accessor(function, place) and any(
                body and _body_changes(body, place.of(each)) for each, body in bodies
            )
    return known[symbol]


def _body_changes(body: Body, place: Place) -> bool:
    """Says whether a body is seen to change anything but its own locals. A very long one is not read."""
    node = body.node if body.scope.end - body.scope.opening < _LONGEST_BODY else None
    for inner in descendants(node) if node else ():
        if inner.type in (*_CHANGES, *_DROPPING, "call_expression", "pointer_expression"):
            at = body.function.span(inner)[0]
            if _node_changes(inner, body, place.inside(body.body_at(at), at)):
                return True
    return False


def _node_changes(node: "Node", body: Body, place: Place) -> bool:
    if not node.named_children:
        return False
    expr = body.function.expr(node.named_children[0] if node.type in _DROPPING else node)
    if node.type in _DROPPING:
        # An expression whose result is dropped is there for its effect, unless it is a check.
        while expr.kind == "binary":
            expr = expr.args[0]
        if expr.kind == "call":
            return not (
                expr.op.isupper() or expr.op == "assert" or expr.op.partition("<")[0] == "static_assert"
            )
        return expr.kind in ("method", "name") and not _is_own_value(expr, place)
    if node.type in _CHANGES:
        return not (expr.args and _is_own_value(expr.args[0], place))
    called = calls.callees(expr, place) if expr.kind in ("call", "method") else []
    if expr.kind == "method" and not expr.by_arrow and _is_own_value(expr, place):
        return False
    return any(_changes_something(each, place) for each in called + _called_implicitly(expr, place))


def _is_own_value(expr: Expr, place: Place) -> bool:
    """Says whether the expression is a local variable that ends with the function, or a part of one."""
    while expr.kind in ("member", "method", "index") and not expr.by_arrow:
        if expr.kind == "index" and infer(expr.args[0], place).kind not in ("array", "container", "string"):
            return False
        expr = expr.args[0]
    found = declarations_of(expr, place) if expr.kind == "name" else []
    return bool(found) and all(
        each.symbol is not None
        and each.symbol.home.context == "block"
        and "&" not in each.symbol.declaration.type.layers
        and each.symbol.declaration.traits.isdisjoint(("static", "thread_local", "extern"))
        for each in found
    )
