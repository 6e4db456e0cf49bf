"""Whether a copy of a value is as good as the value. A check that binds by reference never had to ask."""

import re
from typing import Literal

from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import type_of
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import declared_type, definitions, resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Bindings, Type
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.expr import Expr
from macromigrate.text.search import find_pattern

# `points`: a copy is the same, but only while what it points into is alive.
Copy = Literal["same", "points", "differs"]
_WORST_FIRST: tuple[Copy, ...] = ("differs", "points", "same")

_ADDRESS_COMPARED = r"&\s*\w+\s*(?:[=!]=|<=?|>=?)\s*&|\baddressof\b"
_NOT_A_PLAIN_VALUE = rf"""(?x)
      \b(?:virtual|override|final)\b | =\s*delete | ~\s*\w+\s*\(
    | (?<![*\w])this\b(?!\s*->)                              # this == &other, or out << this
    | {_ADDRESS_COMPARED}
    | \b(?P<own>\w+)\s*\(\s*(?:const\s+)?(?P=own)\b[^(),]*&[^(),]*\)   # Pool(const Pool& other)
      (?![\w\s]*=\s*default)
    | \boperator\s*=\s*\([^()]*\)(?![\w\s&]*=\s*default)     # Copying it would draw -Wdeprecated-copy.
    | \boperator\s*(?:[=!]=|[<>]=?)\s*\([^()]*\)[\w\s]*;    # A comparison that we cannot see.
    | \A(?![\s\S]*\(\s*const\b[^(),]*&\s*\w*\s*\)[\w\s]*=\s*default)   # With no defaulted copy, Pool(Pool&&)
      [\s\S]*?\b(?P<moved>\w+)(?:\s*|\s*&\s*operator\s*=\s*)\(\s*(?P=moved)\b[^(),]*&&
    | \b[A-Z_]*COPY\w* | [;{{}}:]\s*[A-Z][A-Z_]+\s*\([^;{{}}]*\)\s*[;}}]   # DISALLOW_COPY(Pool);
"""
_DEFAULTED_COPY = r"(?P<explicit>\bexplicit\s+)?\b\w+\s*\(\s*const\b[^(),]*&\s*\w*\s*\)[\w\s]*=\s*default"
_ACCESS = r"\b(public|protected|private)\s*:(?!:)"
_BEFORE_BASE = r"\b(?:class|struct)\s[^;{}()]*(?<!:):(?!:)[^;{}()]*\Z"  # class Circle : public
_COMPARISON_NAMES = ("operator==", "operator!=", "operator<", "operator<=>")
_MOVES = re.compile(r"\b(?:move|forward)\s*[(<]|&&\s*>")
_AFTER_ATOMIC = r"\w*+\s*+(?:<[^;{}()]*>)?\s*+(?P<name>\w++)\s*[;={A-Z]"  # <int> pending;


def copy_of(type_: Type, place: Place) -> Copy:
    if type_.is_number or type_.kind in ("enum", "null", "string", "constant", "smart"):
        return "same"
    if type_.kind in ("pointer", "view", "iterator"):
        return "points"
    key = ("copy", type_.spelling)
    if key not in place.view.answers:
        place.view.answers[key] = "differs"  # A class that holds itself, as in a vector, is not followed.
        try:
            with place.view.project.depth:
                place.view.answers[key] = _worst(_parts(type_, place))
        except TooDeep:
            return "differs"
    verdict: Copy = place.view.answers[key]
    return verdict


def _worst(verdicts: list[Copy]) -> Copy:
    return min(verdicts, key=_WORST_FIRST.index, default="same")


def _parts(type_: Type, place: Place) -> list[Copy]:
    if type_.kind == "array":
        return [copy_of(type_.element, place)]
    if type_.kind in ("container", "optional", "value"):
        template = type_.symbols[0].declaration.template
        sizes = {index for index, parameter in enumerate(template) if parameter.kind == "variable"}
        held = [argument for index, argument in enumerate(type_.arguments) if index not in sizes]
        return ["differs" if each.is_reference else copy_of(each, place) for each in held]
    found = definitions(type_, place) if type_.kind == "class" else []
    if type_.kind != "mixin" and (not found or _is_compared_by_address(type_, place)):
        return ["differs"]
    return [verdict for symbol, bindings in found for verdict in _class_parts(symbol, bindings, place)]


def _class_parts(symbol: Symbol, bindings: Bindings, place: Place) -> list[Copy]:
    body = symbol.body
    if body is None or not body.table.path or re.search(_NOT_A_PLAIN_VALUE, _text_of(body)):
        return ["differs"]
    if _hides_its_copy(body):
        return ["differs"]
    there = place.of(symbol, bindings)
    verdicts = [copy_of(resolve(base, there), place) for base in symbol.declaration.bases]
    for member in (each for name in body.candidates for each in body.symbols(name)):
        declaration = member.declaration
        if declaration.kind == "opaque":
            return ["differs"]
        if declaration.kind == "variable" and "static" not in declaration.traits:
            held = declared_type(member, bindings, place)
            verdicts.append("points" if held.is_reference else copy_of(held, place))
    return verdicts


def _text_of(body: Body) -> str:
    return body.code[body.scope.opening : body.scope.end + 1]


def _hides_its_copy(body: Body) -> bool:
    text, at_first = _text_of(body), "public" if "struct" in body.scope.head else "private"
    return any(
        copy["explicit"] or [at_first, *re.findall(_ACCESS, text[: copy.start()])][-1] != "public"
        for copy in (re.finditer(_DEFAULTED_COPY, text) if "default" in text else ())
    )


def _is_compared_by_address(type_: Type, place: Place) -> bool:
    """By an operator outside the class, or by one whose body we cannot see."""
    name = type_.symbols[0].declaration.name
    for operator in (each for comparison in _COMPARISON_NAMES for each in place.view.symbols(comparison)):
        taken = {step.name for each in operator.declaration.parameters for step in each.type.path}
        if name in taken and (operator.body is None or re.search(_ADDRESS_COMPARED, _text_of(operator.body))):
            return True
    return False


def is_spoiled_by_copy(expr: Expr, type_: Type, place: Place) -> bool:
    """Whatever `copy_of` says of its type."""
    return is_moved(expr) or (
        type_.kind == "class" and type_.is_reference and _may_be_a_base(expr, type_, place)
    )


def _may_be_a_base(expr: Expr, type_: Type, place: Place) -> bool:
    """With a tag and a cast in place of virtual methods, its printer may read the rest of the object."""
    if expr.op == "*":
        return True
    key = ("derived from", type_.name)
    if key not in place.view.answers:
        name = type_.symbols[0].declaration.name
        place.view.answers[key] = any(
            re.search(_BEFORE_BASE, file.code[max(use.start() - 200, 0) : use.start()])
            for file in place.view.files
            for use in find_pattern(file.code, name, r"\s*(?:<[^;{}]*>\s*)?(?:\{|,\s*p)")
        )
    return bool(place.view.answers[key])


def is_moved(expr: Expr) -> bool:
    """`auto copy = std::move(name);` empties `name`, which binding a reference did not."""
    return "(" in expr.text and bool(_MOVES.search(mask(expr.text)))


def holds_temporary(expr: Expr, place: Place) -> bool:
    """Whether an object is made inside the expression, which the result may point into."""
    for part in expr.walk()[1:]:
        if part.kind in ("call", "method", "binary", "cast", "other"):
            made = type_of(part, place)
            if not (made.is_scalar or made.is_reference or made.kind in ("iterator", "view")):
                return True
    return expr.kind == "other" and not expr.args


def may_be_atomic(expr: Expr, place: Place) -> bool:
    """For a name whose declaration is unknown: whether an atomic of that name is in view."""
    if expr.kind not in ("name", "member"):
        return False
    if "atomics" not in place.view.answers:
        declared = (
            each for file in place.view.files for each in find_pattern(file.text, "atomic", _AFTER_ATOMIC)
        )
        place.view.answers["atomics"] = {each["name"] for each in declared}
    return (expr.op or expr.text) in place.view.answers["atomics"]
