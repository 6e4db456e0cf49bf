"""What evaluating an expression may read and change. It decides what can be reordered, or evaluated again."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from macromigrate.cpp.semantic.calls import arguments_of, callees
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import declarations_of, infer, returned_expression
from macromigrate.cpp.semantic.lookup import inside
from macromigrate.cpp.semantic.place import Found, Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.expressions import calls, mutates, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.type_names import TypeName
from macromigrate.expr import Expr

# Storage goes by the name of a local, or is one of these.
_GLOBALS, _ANYTHING = frozenset({"::"}), frozenset({"*"})
# A member is read as its name and `_IN_THIS`. So two members are apart, but each is part of `*this`.
_IN_THIS, _SOME_MEMBER = frozenset({"->"}), frozenset({"."})
_THIS = frozenset({"this"}) | _SOME_MEMBER
_NOTHING: frozenset[str] = frozenset()
_CHANGE = re.compile(
    r"""  (?:\+\+|--)[\s*(]*(?P<prefixed>\w+)                                     # ++calls
        | (?<![\w.])(?<!->)(?P<assigned>\w+)(?:(?:\.|->)\w+|\[[^\[\]]*\])*\s*     # stats.hits[i] += 1
          (?: [-+*/|&^]?=(?!=) | \+\+ | --
            | (?:\.|->)(?:push|pop|emplace|insert|erase|clear|fetch|reset|resize)\w*\( )
        | \b(?:f?printf|f?puts|putchar|cout|cerr|static(?!\s+const)|thread_local)\b
    """,
    re.X,
)
_LOCAL = re.compile(r"\b(?!return\b|else\b)\w+(?:<[^;]*?>)?[\s*]+(?P<name>\w+)\s*[=;{(:]")  # `int total = 0;`
_MOVES = ("std::move", "std::forward", "move")  # Whoever is given the result may empty the argument.
_MOST_COMPARED = 64


class Effects(NamedTuple):
    """`writes` is what it may change. `acts` says that a change is in plain view, and not just possible."""

    reads: frozenset[str] = _NOTHING
    writes: frozenset[str] = _NOTHING
    is_repeatable: bool = True
    acts: bool = False


_NONE = Effects()
_ANY = Effects(_ANYTHING, _ANYTHING, False)


def effects_of(expr: Expr, place: Place) -> Effects:
    try:
        return _effects(expr, place)
    except TooDeep:
        return _ANY


def is_harmless(expr: Expr, place: Place) -> bool:
    """Whether evaluating it once more changes nothing, and gives the same value."""
    return effects_of(expr, place).is_repeatable


def order_matters(expressions: list[Expr], place: Place) -> bool:
    """Whether two of them have side effects, or one changes what another reads."""
    if not any(
        calls(expr.text) or mutates(expr.text) or "[" in expr.text or place.parameters for expr in expressions
    ):
        return False
    varying = [expr for expr in expressions if not expr.is_literal]
    if not 2 <= len(varying) <= _MOST_COMPARED:
        return len(varying) > _MOST_COMPARED
    effects = [effects_of(expr, place) for expr in varying]
    writers = [each for each in effects if each.writes]
    if len(writers) != 1:
        return bool(writers)
    written = writers[0].writes
    read = _NOTHING.union(*(each.reads for each in effects if each is not writers[0]))
    return bool(read) and not (written.isdisjoint(read) and _ANYTHING.isdisjoint(written | read))


def _together(parts: Iterable[Effects]) -> Effects:
    total = _NONE
    for part in parts:
        if total is _NONE:
            total = part
        elif part is not _NONE:
            repeatable = total.is_repeatable and part.is_repeatable
            total = Effects(
                total.reads | part.reads, total.writes | part.writes, repeatable, total.acts or part.acts
            )
    return total


def _changing(effects: Effects, storage: frozenset[str], acts: bool = False) -> Effects:
    """`storage` is what it may change, named as that is read."""
    if "this" in storage:
        storage |= _IN_THIS
    elif storage >= _IN_THIS:
        storage = storage - _IN_THIS | _SOME_MEMBER
    return Effects(effects.reads, effects.writes | storage, False, effects.acts or acts)


def _effects(expr: Expr, place: Place) -> Effects:
    if expr.is_literal or expr.op == "sizeof_expression":
        return _NONE
    if expr.kind == "name":
        return _name(expr, place)
    if expr.kind == "other" and not expr.args:
        storage = frozenset(WORD.findall(mask(expr.text))) | _THIS | _GLOBALS
        is_active = mutates(expr.text) or calls(expr.text) or expr.op == "co_await_expression"
        return Effects(storage, storage if is_active else _NOTHING, False, mutates(expr.text))
    parts = _together([_effects(part, place) for part in expr.args])
    if expr.kind in ("call", "method") or (expr.kind == "index" and infer(expr.args[0], place).is_class):
        return _call(expr, parts, place)
    if expr.op == "update_expression":
        return _changing(parts, parts.reads, acts=True)
    if expr.op in ("<<", ">>") and not infer(expr.args[0], place).is_scalar:  # `in >> count`
        return _changing(parts, parts.reads)
    return parts._replace(is_repeatable=False) if infer(expr, place).is_volatile else parts


def _name(expr: Expr, place: Place) -> Effects:
    own = frozenset({expr.text})
    if expr.text == "this":
        return Effects(_THIS)
    if expr.text in place.parameters:
        return Effects(own, own, False)
    if defines := place.view.defines(expr.text):
        is_active = any(
            calls(define.body) or mutates(define.body) for define in defines if define.parameters is None
        )
        return _ANY if is_active else _NONE if infer(expr, place).is_known else Effects(_ANYTHING)
    type_, reads = infer(expr, place), _NOTHING
    for found in declarations_of(expr, place) or [Found(None)]:
        reads |= (
            _storage(found.symbol, type_.is_reference or type_.kind == "pointer")
            if found.symbol
            else own | _IN_THIS
        )
    return Effects(reads, is_repeatable=not type_.is_volatile)


def _storage(symbol: Symbol, is_indirect: bool) -> frozenset[str]:
    declaration = symbol.declaration
    if declaration.kind != "variable" or (declaration.type.is_const and not declaration.type.layers):
        return _NOTHING
    own = frozenset({declaration.name})
    if symbol.home.context != "block":
        return (
            own | _IN_THIS
            if symbol.home.context == "class" and "static" not in declaration.traits
            else _GLOBALS
        )
    # `auto& queue = queues_[i];` is another name for something of those.
    return (
        own | frozenset(WORD.findall(declaration.value)) | _IN_THIS
        if is_indirect and declaration.value
        else own
    )


def _call(call: Expr, parts: Effects, place: Place) -> Effects:
    if call.kind == "call" and not call.op.endswith(">") and not place.is_macro(call.op):
        named = declarations_of(call, place)
        if not named or named[0].kind == "variable" or call.op.endswith((")", "]")):
            parts = _together([parts, _effects(parse(call.op), place)] if named else [parts])
        if named and (variable := named[0].symbol) and named[0].kind == "variable":
            called = infer(parse(call.op), place)
            if called.kind in ("callable", "pointer") or variable.declaration.value.startswith("["):
                return _changing(parts, _ANYTHING)  # A lambda may have captured anything.
    if call.op.partition("<")[0] in _MOVES and len(call.args) == 1:
        return _changing(parts, parts.reads)
    found = callees(call, place)
    functions = [each for each in found if each.symbol and each.kind == "function"]
    if any(each.kind == "variable" for each in found):  # `hooks.next()`, where `next` is a std::function.
        return _changing(parts, _ANYTHING)
    if not functions or len(functions) < len(found):
        made = infer(call, place)
        # `int(x)`, `std::string(text)`
        if made.is_scalar or made.kind in ("string", "view") or call.op == "typeid":
            return parts
        beyond = _NOTHING if call.kind != "call" else _GLOBALS | _THIS
        return _changing(parts._replace(reads=parts.reads | beyond), parts.reads | beyond)
    # Of a pair of overloads, the const one shows that neither changes anything.
    functions = [each for each in functions if "const-method" in _traits(each)] or functions
    return _together([parts, *(_function(call, each, parts, place) for each in functions)])


def _traits(found: Found) -> frozenset[str]:
    return found.symbol.declaration.traits if found.symbol else _NOTHING


def _function(call: Expr, found: Found, parts: Effects, place: Place) -> Effects:
    """What the function itself does, beyond its arguments."""
    symbol = found.symbol
    assert symbol  # The caller kept only functions.
    function, traits = symbol.declaration, symbol.declaration.traits
    is_method = symbol.home.context == "class" and "static" not in traits
    if not is_method:
        receiver = _NOTHING if "constexpr" in traits else _GLOBALS
    elif call.kind != "call":
        receiver = _effects(call.args[0], place).reads
    else:
        receiver = parts.reads if function.name == "operator()" else _THIS
    outputs = _NOTHING.union(*(
        _effects(argument, place).reads
        for parameter, argument in zip(function.parameters, arguments_of(call), strict=False)
        if _lets_change(parameter.type, place.of(symbol, found.bindings))
    ))  # fmt: skip
    own, body = Effects(receiver), _what_the_body_does(found, place)
    if body == "changes":
        return _changing(own, receiver | outputs | _GLOBALS, acts=True)
    if any(calls(omitted.value) for omitted in function.parameters[len(arguments_of(call)) :]):
        return _changing(own, _GLOBALS)  # `int size(int n = Next()) const`
    if body == "nothing" and not _may_be_overridden(symbol, place):
        return own
    if outputs:
        return _changing(own, outputs)
    if "const-method" in traits or "constexpr" in traits:
        return own
    if function.name == "operator[]":  # A map's adds the key, but only the first time.
        return _changing(own, receiver)._replace(is_repeatable=True)
    # A function of its arguments alone has no order to keep, but nothing proves that it can run again.
    return _changing(own, receiver if is_method or not function.parameters else _NOTHING)


def _may_be_overridden(function: Symbol, place: Place) -> bool:
    """A method is virtual without saying so if a base's is, and a base that is out of view may have any."""
    declaration = function.declaration
    if function.home.context != "class" or "static" in declaration.traits:
        return False
    there, home = place.of(function.home.owner), function.home
    words = WORD.findall(home.code, home.statement_start(function.at), function.at)
    by_macro = any("virtual" in define.body for word in words for define in there.view.defines(word))
    if "virtual" in declaration.traits or by_macro:
        return True
    with place.view.project.depth:
        return any(
            inherited.symbol is None or _may_be_overridden(inherited.symbol, there)
            for base in function.home.owner.declaration.bases
            for inherited in inside(resolve(base, there), declaration.name, there)
        )


def _lets_change(parameter: TypeName, place: Place) -> bool:
    """Whether a function can change something through a parameter of this type."""
    if parameter.layers and (not parameter.is_const or len(parameter.layers) > 1):  # `const char*& cursor`
        return True
    named = resolve(parameter._replace(layers=""), place)
    return named.may_be_null and not named.is_c_string


def _what_the_body_does(found: Found, place: Place) -> str:
    """`changes` or `nothing`, where the function's definition is in view and shows which."""
    symbol = found.symbol and _definition(found.symbol, place)
    if not (symbol and symbol.braces):
        return "unknown"
    key = ("body", symbol)
    if key not in place.view.answers:
        # If it calls itself, the worst is assumed, which gives one verdict wherever the circle is entered.
        place.view.answers[key] = "changes"
        place.view.answers[key] = _judge_body(symbol, place.of(symbol))
    verdict: str = place.view.answers[key]
    return verdict


def _judge_body(symbol: Symbol, place: Place) -> str:
    code = symbol.home.code[symbol.braces.opening + 1 : symbol.braces.end] if symbol.braces else ""
    if changed := {change["prefixed"] or change["assigned"] for change in _CHANGE.finditer(code)}:
        by_value = (each.name for each in symbol.declaration.parameters if not each.type.layers)
        if changed - {*_LOCAL.findall(code), *by_value}:
            return "changes"
    returned = returned_expression(symbol, place) if code.count(";") == 1 else None
    if returned is None:
        return "unknown"
    with place.view.project.depth:
        effects = _effects(*returned)
    return (
        "changes"
        if effects.acts
        else "nothing"
        if effects.is_repeatable and not effects.writes
        else "unknown"
    )


def _definition(symbol: Symbol, place: Place) -> Symbol | None:
    """The symbol itself, or a definition such as `int Reader::Next() {` outside its class."""
    if symbol.braces or symbol.is_from_library or symbol.home.context != "class":
        return symbol
    name, count = symbol.qualified_name, len(symbol.declaration.parameters)
    for other in place.view.symbols(symbol.declaration.name):
        is_outside = other.braces and other.declaration.qualifier and name.endswith(other.qualified_name)
        if is_outside and len(other.declaration.parameters) == count:
            return other
    return None
