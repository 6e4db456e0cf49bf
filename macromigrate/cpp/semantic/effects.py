"""Evidence that the order of evaluation matters, since a rewrite does not keep it."""

import re

from macromigrate.cpp.semantic.inference import Evidence
from macromigrate.cpp.syntax.expressions import calls, mutates
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.model import Expr

_WRITE = r"[;{)>.]\s*NAME\s*(?:[-+*|]?=(?!=)|\+\+|--)|(?:\+\+|--)NAME\b"
_MOST_VALUES_COMPARED = 64


def _share_a_name(first: str, second: str) -> bool:
    return not set(WORD.findall(mask(first))).isdisjoint(WORD.findall(mask(second)))


def _arguments(call: Expr) -> tuple[Expr, ...]:
    return call.args[1:] if call.kind == "method" else call.args


def operands_interfere(left: Expr, right: Expr, evidence: Evidence) -> bool:
    for changing, other in ((left.text, right.text), (right.text, left.text)):
        if mutates(changing) and (calls(other) or _share_a_name(changing, other)):
            return True
    if left.kind not in ("name", "member", "index") or "(" not in right.text:
        return False
    # A reference to the left operand sees what a call on the right writes to it, and a copy does not.
    return any(_may_write(call, left, evidence) for call in right.walk() if call.kind in ("call", "method"))


def _may_write(call: Expr, variable: Expr, evidence: Evidence) -> bool:
    if any(argument.op == "&" and argument.args[-1].text == variable.text for argument in call.args):
        return True
    name = variable.op or variable.text
    is_passed = any(argument.text == variable.text for argument in _arguments(call))
    for parameters, body in evidence.definitions_of(call):
        if is_passed and any("&" in each and "const" not in each for each in parameters.split(",")):
            return True
        is_outer_name = name in body and name not in WORD.findall(parameters)
        if is_outer_name and re.search(_WRITE.replace("NAME", re.escape(name)), ";" + body):
            return True
    return False


def values_interfere(values: list[Expr], evidence: Evidence) -> bool:
    """Whether one streamed value changes something that another may read. With very many, assume so."""
    if not 2 <= len(values) <= _MOST_VALUES_COMPARED:
        return len(values) > _MOST_VALUES_COMPARED
    calling = [_calls_unknown_code(value, evidence) for value in values]
    for index, value in enumerate(values):
        effect = value.text if mutates(value.text) else ""
        if calling[index]:
            if sum(other.text == value.text for other in values) > 1 and not _arguments(value):
                return True  # `Next() << Next()`
            effect += evidence.effect_of(value)
        others = (other for other in range(len(values)) if other != index)
        if effect and any(calling[other] or _share_a_name(effect, values[other].text) for other in others):
            return True
    return False


def _calls_unknown_code(value: Expr, evidence: Evidence) -> bool:
    parts = value.walk() if "(" in value.text else ()
    return any(part.kind in ("call", "method") and not evidence.is_pure(part) for part in parts)
