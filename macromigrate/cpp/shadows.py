"""Finds what may declare a name, however oddly, and so hide the declaration that a lookup has read.

A template's parameter, an enumerator and `int (&n)[2]` are such. A false find costs only a plainer form.
"""

import re

from macromigrate.cpp.lex import NOT_A_TYPE, closing_parenthesis, word_before
from macromigrate.cpp.scopes import Scopes
from macromigrate.cpp.types import PLAIN_KINDS, read_type
from macromigrate.search import offsets

_AFTER_NAME = re.compile(r"\s*+(=(?!=)|:(?!:)|[;,(){}\[>]|__attribute__)")
# A type, spaced as no product, shift or comparison is. Or what ends a pack or the body of a class.
_TYPE_AT_END = rf"(?:\b{NOT_A_TYPE}\w++|[^\s>-]>++)(?:\s++[*&]*+|[*&]++\s*+)\Z|(?:\.\.\.|}}[ *&])\s*+\Z"
_NEARBY = 200


def declarators(scopes: Scopes, name: str, start: int, end: int) -> list[int]:
    """The offsets at which the name may be declared."""
    code = scopes.code
    return [
        at
        for at in offsets(scopes.searchable, name, start, end)
        if (after := _AFTER_NAME.match(code, at + len(name)))
        and not (code[at - 1].isalnum() or code[at - 1] == "_")
        and _is_declarator(code, at, after[1])
    ]


def _is_declarator(code: str, at: int, follower: str) -> bool:
    before = code[max(at - _NEARBY, 0) : at].rpartition(";")[2]
    last = before.rstrip()[-1:]
    if last == ":":
        return "using " in before
    if last in ("{", ",") and ("enum" in before or (last == "," and follower in ";=")):
        return True
    if last in ("(", ",") or before.endswith(("(*", "(&")):
        callee, _, earlier = before.rpartition("(")
        if callee.endswith(" "):  # `int (&n)[2]`
            return last != "," and _is_plain_type(word_before(callee, len(callee) - 1))
        if not callee[-1:].isupper():
            return False
        ahead = "(" + code[at : at + _NEARBY]  # `FOR_EACH(n, all) {` and `DECLARE(int, n)`
        has_body = ahead[closing_parenthesis(ahead, 0) + 1 :].lstrip().startswith("{")
        return has_body or _is_plain_type(earlier.rstrip(", "))
    return (last.isalnum() or last in "_>*&.}") and bool(re.search(_TYPE_AT_END, before[-40:]))


def _is_plain_type(word: str) -> bool:
    return word == "void" or read_type(word).kind in PLAIN_KINDS
