"""This module finds the uses of a project's macros that hold a check, where no exception may leave.

Such a file need not name any of the target's macros, so every file gets a quick look at its raw bytes.
"""

import re
from collections.abc import Container, Iterator

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.text.search import bytes_hold

_DEEPEST_BRACES = 8
_BRACES = rb"\{[^{}]*+(?:" * _DEEPEST_BRACES + rb"\{.*" + rb"[^{}]*+)*+\}?" * _DEEPEST_BRACES
# Each pattern starts with its word, so that the search for it is quick.
_BODIES = {
    word: re.compile(word + head + rb"[^;{}]*+(?P<body>" + _BRACES + rb")", re.S)
    for word, head in ((b"~", rb"\s*\w+\s*\(\s*(?:void\s*)?\)"), (b"noexcept", b""))
}
_MACRO_USE = re.compile(rb"[;{})\s]([A-Z][A-Z\d_]++)\s*+[(;]")
# A body that holds a `try` may catch its own exception, and one that holds a lambda or a class may put it off.
_MAY_CONTAIN_THROW = re.compile(r"\b(?:try|struct|class)\b|TRY|\]\s*(?:\([^()]*\)[^;{}()]*)?\{")


def macros_in_unthrowing_bodies(code: bytes) -> Iterator[tuple[int, str]]:
    """Yield the offset and name of what may be a macro in a destructor or a `noexcept` function."""
    for word, pattern in _BODIES.items():
        for function in pattern.finditer(code) if bytes_hold(code, word) else ():
            for use in _MACRO_USE.finditer(code, *function.span("body")):
                yield use.start(1), use[1].decode()


class Wrappers:
    """This knows which of the macros that one file sees expand to one of the `checks`."""

    def __init__(self, view: View, checks: Container[str]) -> None:
        self._view = view
        self._checks = checks

    def check_in(self, name: str) -> str:
        """Return the check that some definition of the macro holds, also through other macros, if any."""
        pending, seen = [name], {name}
        while pending:
            for define in self._view.defines(pending.pop()):
                for word in _macros_run_by(define):
                    if word in self._checks:
                        return word
                    if word not in seen:
                        seen.add(word)
                        pending.append(word)
        return ""


def _macros_run_by(define: Define) -> list[str]:
    if _MAY_CONTAIN_THROW.search(define.body):
        return []
    return [word for word in WORD.findall(define.body) if word.isupper() and word not in (define.parameters or ())]
