"""Finds what may declare a name, however oddly, and so hide the declaration that a lookup has read.

A template's parameter, an enumerator and `int (&n)[2]` are such. A false find costs only some evidence.
"""

import re
from collections.abc import Iterator

from macromigrate.cpp.semantic.types import PLAIN_KINDS, read_type
from macromigrate.cpp.syntax.lexing import NOT_A_TYPE, word_before
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.search import offsets

_FOLLOWER = re.compile(r"\s*+(=(?!=)|:(?!:)|[;,(){}\[\]>]|__attribute__)")
# `T n`, `T* n` and `T *n`, which is not how products are spaced. Or what ends a pack or a class's body.
_TYPE_AT_END = (
    rf"(?:\b{NOT_A_TYPE}[^\W\d]\w*+|[^\s>-]>++)(?:\s++[*&]*+|[*&]++\s++)\Z|(?:\.\.\.|}}[ *&])\s*+\Z"
)
_NEARBY = 200
_LONGEST_TYPE_WORD = 60


def declarators(code: str, name: str, start: int, end: int) -> Iterator[int]:
    """The offsets at which the name may be declared."""
    return (
        at
        for at in offsets(code, name, start, end)
        if (follower := _FOLLOWER.match(code, at + len(name)))
        and not word_before(code, at)
        and _is_declarator(code, at, follower[1])
    )


def _is_declarator(code: str, at: int, follower: str) -> bool:
    before = code[max(at - _NEARBY, 0) : at].rpartition(";")[2]
    last = before.rstrip()[-1:]
    if last == ":":  # `using space::n;`
        return "using " in before
    if last in ("{", ",") and "enum" in before and re.search(r"\benum\b", before):
        return True
    if last in ("[", ",") and "auto" in before and re.search(r"auto[\s&]*\[[\w\s,]*\Z", before):
        return True
    if last == "," and follower in (";", "="):  # `int a[] = {1}, n;`
        return "for" not in before
    if last in ("(", ",") or before.endswith(("(*", "(&")):
        return _is_declared_in_parentheses(before, code[at : at + _NEARBY])
    if last in ("*", "&") and follower in ("=", ":") and before.endswith((" * ", " & ")):  # `T & n = m`
        return True
    is_after_type = last.isalnum() or last in ("_", ">", "*", "&", ".", "}")
    return is_after_type and bool(re.search(_TYPE_AT_END, before[-_LONGEST_TYPE_WORD:]))


def _is_declared_in_parentheses(before: str, ahead: str) -> bool:
    callee, _, earlier = before.rpartition("(")
    if callee.endswith(" "):  # `int (&n)[2]`
        return "," not in earlier and _is_plain_type(word_before(callee, len(callee) - 1))
    if not callee[-1:].isupper():
        return False
    if earlier:  # `DECLARE(int, n)`
        return _is_plain_type(earlier.rstrip(", "))
    return ahead[closing_parenthesis("(" + ahead, 0) :].lstrip().startswith("{")  # `FOR_EACH(n, all) {`


def _is_plain_type(word: str) -> bool:
    return word == "void" or read_type(word).kind in PLAIN_KINDS
