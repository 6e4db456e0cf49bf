"""Says whether a copy of a value is as good as the value. A check that binds by reference never had to ask.

A class counts as a plain value only if every member of it is read, and none bears on copying it.
"""

from functools import cached_property
from typing import Literal

from macromigrate.cpp.semantic.calls import arguments_of, callees, parameter_types
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import type_of
from macromigrate.cpp.semantic.place import TYPE_KINDS, Place
from macromigrate.cpp.semantic.resolution import declared_type, definitions, resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol, SymbolTable
from macromigrate.cpp.semantic.types import Bindings, Type
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.cpp.syntax.lexing import WORD, code_before, find_word, word_before
from macromigrate.expr import Expr

# A copy that `points` is the same as the value, but only while what it points into is alive.
Copy = Literal["same", "points", "differs"]
_WORST_FIRST: tuple[Copy, ...] = ("differs", "points", "same")

_COMPARISON_NAMES = tuple(f"operator{symbol}" for symbol in ("==", "!=", "<", "<=", ">", ">=", "<=>"))
_BEARS_ON_COPYING = frozenset({"virtual", "override", "final", "delete", "operator", "private", "protected"})
_AROUND_HARMLESS_THIS = ("field_expression", "pointer_expression", "lambda_capture_specifier")
_ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^")
_AFTER_PARAMETERS = ("const", "noexcept")  # A statement with a macro in it seems to declare these too.
_BEFORE_BASE = ("public", "protected", "private", "virtual")


class _Copies:
    """Keeps what has been learnt about copying the classes that one file can see."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.verdicts: dict[str, Copy] = {}  # The key is a type's spelling.
        self.has_derived: dict[str, bool] = {}  # The key is a class's own name.

    @cached_property
    def free_comparisons(self) -> dict[str, list[Symbol]]:
        """Lists the comparison operators outside any class, by the names of their parameters' types."""
        found: dict[str, list[Symbol]] = {}
        for operator in (each for name in _COMPARISON_NAMES for each in self.view.symbols(name)):
            for name in {step.name for each in operator.declaration.parameters for step in each.type.path}:
                found.setdefault(name, []).append(operator)
        return found


def copy_of(type_: Type, place: Place) -> Copy:
    """Says whether a copy of this type is the `same` as the value, `points` into something, or `differs`."""
    if type_.is_number or type_.kind in ("enum", "null", "string", "constant", "smart"):
        return "same"
    if type_.kind in ("pointer", "view", "iterator"):
        return "points"
    if not type_.is_known:
        return "differs"
    verdicts = place.view.analysis(_Copies).verdicts
    if type_.spelling not in verdicts:
        verdicts[type_.spelling] = "differs"  # A class that holds itself, as in a vector, is not followed.
        try:
            with place.view.project.depth:
                parts = _parts(type_, place)
        except TooDeep:
            return "differs"
        verdicts[type_.spelling] = min(parts, key=_WORST_FIRST.index, default="same")
    return verdicts[type_.spelling]


def _parts(type_: Type, place: Place) -> list[Copy]:
    if type_.kind == "array":
        return [copy_of(type_.element, place)]
    if type_.kind in ("container", "optional", "value"):
        template = type_.symbols[0].declaration.template
        sizes = {index for index, parameter in enumerate(template) if parameter.kind == "variable"}
        held = [argument for index, argument in enumerate(type_.arguments) if index not in sizes]
        return ["differs" if each.is_reference else copy_of(each, place) for each in held]
    found = definitions(type_, place) if type_.kind == "class" else []
    if type_.kind != "mixin" and not (found and _is_compared_by_value(type_, place.view)):
        return ["differs"]
    return [verdict for symbol, bindings in found for verdict in _class_parts(symbol, bindings, place)]


def _class_parts(symbol: Symbol, bindings: Bindings, place: Place) -> list[Copy]:
    body, there = symbol.body, place.of(symbol, bindings)
    if body is None or symbol.is_from_library or not _is_plain_class(symbol.declaration.name, body, there):
        return ["differs"]
    verdicts = [copy_of(resolve(base, there), place) for base in symbol.declaration.bases]
    for member in body.members:
        if member.declaration.kind == "variable" and "static" not in member.declaration.traits:
            held = declared_type(member, bindings, place)
            verdicts.append("points" if held.is_reference else copy_of(held, place))
    return verdicts


def _is_plain_class(name: str, body: Body, place: Place) -> bool:
    """Says whether anyone may copy the class member by member, and nothing in it could notice."""
    if not all(_only_decorates(body, at, place.view) for at in body.macro_calls):
        return False
    has_defaulted_copy = needs_defaulted_copy = False
    for member in body.members:
        declaration, traits = member.declaration, member.declaration.traits
        is_unread = declaration.kind == "opaque" and declaration.name not in _AFTER_PARAMETERS
        if is_unread or not traits.isdisjoint(("virtual", "override", "final")):
            return False
        is_defaulted = "defaulted" in traits and ("friend" in traits or body.access_at(member.at) == "public")
        role = _role(declaration, name)
        if role == "copy":
            if not is_defaulted or "explicit" in traits:
                return False
            has_defaulted_copy = True
        elif role == "move":  # It takes away the copy constructor that the compiler would declare.
            needs_defaulted_copy = True
        elif role == "destructor" and not is_defaulted:
            return False
        elif declaration.kind == "function" and member.body:
            if _may_use_address(member.body):
                return False
        elif declaration.name in _COMPARISON_NAMES and not is_defaulted:
            return False
    return has_defaulted_copy or not needs_defaulted_copy


def _role(member: Declaration, owner: str) -> Literal["copy", "move", "destructor", "other"]:
    """Tells which special member a function is. An assignment that is not the usual one counts as a move."""
    if member.name.startswith("~"):
        return "destructor"
    if member.name not in (owner, "operator=") or not member.parameters:
        return "other"
    first, *others = member.parameters
    is_rvalue = "rvalue" in first.traits
    if not all(each.value or "pack" in each.traits for each in others):
        return "other"
    if "template" in member.traits:  # A forwarding constructor is chosen for a value that is not const.
        return "copy" if is_rvalue and member.name == owner else "other"
    if not first.type.path or first.type.path[-1].name != owner or "*" in first.type.layers:
        return "other"
    if member.name == owner:
        return "move" if is_rvalue else "copy"
    return "other" if "defaulted" in member.traits and not is_rvalue else "move"


def _only_decorates(body: Body, at: int, view: View) -> bool:
    """Says whether a word in capitals is a type, or a macro such as `#define INLINE __forceinline`.

    Any other may be like `DISALLOW_COPY(Pool)`.
    """
    names = [word[0]] if (word := WORD.match(body.code, at)) and not body.code.endswith("::", 0, at) else []
    if names and not (view.defines(names[0]) or names[0].startswith("__")):
        templated = (each.name for each in body.owner.declaration.template)
        return names[0] in templated or any(
            each.declaration.kind in TYPE_KINDS for each in view.symbols(names[0])
        )
    for name in names:
        for define in view.defines(name):
            words = WORD.findall(define.body)
            if not _BEARS_ON_COPYING.isdisjoint(words) or ";" in define.body or "{" in define.body:
                return False
            names += [each for each in dict.fromkeys(words) if each not in names]
    return True


def _may_use_address(body: Body) -> bool:
    """Says whether a function uses where an object is, as `this == &other` and `&a < &b` do."""
    code = body.code[body.scope.opening : body.scope.end]
    if "this" not in code and "&" not in code.replace("&&", "") and "addressof" not in code:
        return False
    function = body.function
    if not function.is_whole or function.mentions("addressof"):
        return True
    for node in function.nodes("this", "pointer_expression"):
        around = node.parent.type if node.parent else ""
        if node.type == "this" and around not in _AROUND_HARMLESS_THIS:
            return True
        if node.type != "this" and node.children[0].type == "&" and around == "binary_expression":
            return True
    return False


def _is_compared_by_value(type_: Type, view: View) -> bool:
    """Says whether each free comparison of the class has a body in view that uses no address."""
    operators = view.analysis(_Copies).free_comparisons.get(type_.symbols[0].declaration.name, ())
    return all(each.body and not _may_use_address(each.body) for each in operators)


def is_spoiled_by_copy(expr: Expr, type_: Type, place: Place) -> bool:
    """Says whether copying this very expression does harm, whatever `copy_of` says of its type."""
    return is_moved(expr) or (
        type_.kind == "class" and type_.is_reference and _may_be_a_base(expr, type_, place.view)
    )


def _may_be_a_base(expr: Expr, type_: Type, view: View) -> bool:
    """Says whether a reference may be to part of a derived object, which a copy would cut off.

    Even a class without virtual methods may read the rest of that object, through a tag and a cast.
    """
    if expr.op == "*":
        return True
    name, has_derived = type_.symbols[0].declaration.name, view.analysis(_Copies).has_derived
    if name not in has_derived:
        view.project.load(view.reached)
        tables = [view.table, *(view.project.tables[path] for path in view.reached)]
        has_derived[name] = any(_derives_from(name, table) for table in tables)
    return has_derived[name]


def _derives_from(name: str, table: SymbolTable) -> bool:
    """Says whether some class of the file names that base. Only the likely heads are parsed."""
    code = table.file.code
    for at in find_word(code, name):
        before = code_before(code, at)
        if code[before - 1] not in ":," and word_before(code, before) not in _BEFORE_BASE:
            continue
        opening = code.find("{", at)
        if opening < 0 or code.find(";", at, opening) >= 0:
            continue
        scope = table.file.scopes.at(opening)
        if scope.kind == "class":
            owner = table.body(table.file.scopes, scope).owner.declaration
            if owner.kind == "opaque" or any(base.path[-1].name == name for base in owner.bases):
                return True
    return False


def is_moved(expr: Expr) -> bool:
    """Says whether a copy may empty a variable, as `auto copy = std::move(name);` does."""
    return "(" in expr.text and any(map(_may_move, expr.walk()))


def _may_move(part: Expr) -> bool:
    if part.kind == "other" and not part.args:
        return not {"move", "forward"}.isdisjoint(WORD.findall(part.text))
    if part.kind == "cast":
        return part.op.endswith("&&")
    return part.kind == "call" and standard_name(part).rpartition(":")[2] in ("move", "forward")


def holds_temporary(expr: Expr, place: Place) -> bool:
    """Says whether an object is made inside the expression, which the result may point into."""
    for part in expr.walk()[1:]:
        if part.kind in ("call", "method", "binary", "cast", "other"):
            made = type_of(part, place)
            if not (made.is_scalar or made.is_reference or made.kind in ("iterator", "view")):
                return True
    return expr.kind == "other" and not expr.args


def is_made_in_place(expr: Expr, place: Place) -> bool:
    """Says whether the expression makes a new value, which can be stored whatever its type.

    Arithmetic and casts do, and so does a function that is declared to return no reference.
    """
    type_ = type_of(expr, place)
    if type_.is_reference:
        return False
    if expr.kind in ("call", "method"):
        return bool(type_.spelling)
    if expr.kind == "cast":
        return not expr.op.endswith("&")
    if expr.kind == "binary":
        return expr.op in _ARITHMETIC
    return expr.op in ("-", "+", "~", "compound_literal_expression")


def makes_no_temporary(expr: Expr, place: Place) -> bool:
    """Says whether a reference to the result stays valid after the statement that evaluates it.

    It may not if an argument is converted for a reference parameter, as in `std::max(size, 1)`.
    """
    if holds_temporary(expr, place):
        return False
    for part in expr.walk():
        if part.kind in ("call", "method") and arguments_of(part) and not _takes_only_scalars(part, place):
            return False
    return True


def _takes_only_scalars(call: Expr, place: Place) -> bool:
    try:
        found = callees(call, place)
        return bool(found) and all(
            each.symbol
            and each.kind == "function"
            and not each.symbol.is_from_library  # A rule file does not give the real parameters.
            and all(taken.is_scalar and not taken.is_reference for taken in parameter_types(each, place))
            for each in found
        )
    except TooDeep:
        return False
