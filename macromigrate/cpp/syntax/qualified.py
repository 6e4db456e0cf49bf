"""Finds qualified names, such as `::phi::errors::NotFound`, in masked code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.cpp.syntax.lexing import code_before, word_before
from macromigrate.text.search import find_pattern

_AFTER_NAMESPACE = r"(?x: \s* :: \s* (?P<last> \w+ ) )"  # ::NotFound
_OPENING = re.compile(r"\s*\(")


class QualifiedName(NamedTuple):
    """`outer` is `phi` in `::phi::errors::NotFound`. `opening` is the parenthesis of its call, or -1."""

    start: int
    outer: tuple[str, ...]
    last: str
    end: int
    opening: int


def qualifiers_before(code: str, at: int) -> tuple[int, tuple[str, ...]]:
    """For the `c` of `a::b::c` at `at`, returns the offset of `a`, and the words `a` and `b`."""
    words: list[str] = []
    while code.endswith("::", 0, colons_end := code_before(code, at)):
        word = word_before(code, colons_end - len("::"))
        at = colons_end - len("::") - len(word)
        if not word:
            break
        words.append(word)
    return at, tuple(reversed(words))


def opening_after(code: str, at: int) -> int:
    """Returns the offset of the parenthesis that comes next, or -1 if something else does."""
    opening = _OPENING.match(code, at)
    return opening.end() - 1 if opening else -1


def names_in(namespace: str, code: str) -> Iterator[QualifiedName]:
    """Yields each use of a name that is qualified by this namespace."""
    for match in find_pattern(code, namespace, _AFTER_NAMESPACE):
        if not word_before(code, match.start()):
            start, outer = qualifiers_before(code, match.start())
            yield QualifiedName(start, outer, match["last"], match.end(), opening_after(code, match.end()))
