"""This module finds the uses of a project's macros that hold a check, where no exception may leave.

Such a file need not name any of the target's macros, so every file gets a quick look at its raw bytes.
"""

import re
from collections.abc import Container, Iterator

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import Define
from macromigrate.text.search import bytes_hold

_DEEPEST_BRACES = 8
_BRACES = rb"\{[^{}]*+(?:" * _DEEPEST_BRACES + rb"\{.*" + rb"[^{}]*+)*+\}?" * _DEEPEST_BRACES
# Each pattern starts with its word, so that the search for it is quick.
_BODIES = {
    word: re.compile(word + head + rb"[^;{}]*+(?P<body>" + _BRACES + rb")", re.S)
    for word, head in ((b"~", rb"\s*\w+\s*\(\s*(?:void\s*)?\)"), (b"noexcept", b""))
}
_MACRO_USE = re.compile(rb"[;{})\s]([A-Z][A-Z\d_]++)\s*+[(;]")
_STATEMENT_MACRO = re.compile(r"(?:^|[;{}):]|\belse\b)\s*+([A-Z_][A-Z\d_]++)\s*+(?=[(;]|$)")
# A `try` in a macro may catch the exception, and a lambda or a class may put it off until later.
_MAY_CONTAIN_THROW = re.compile(r"\b(?:try|struct|class)\b|TRY|\]\s*(?:\([^()]*\)[^;{}()]*)?\{")


def macros_in_unthrowing_bodies(code: bytes) -> Iterator[tuple[int, str]]:
    """Yields the offset and name of what may be a macro in a destructor or a `noexcept` function."""
    for word, pattern in _BODIES.items():
        for function in pattern.finditer(code) if bytes_hold(code, word) else ():
            for use in _MACRO_USE.finditer(code, *function.span("body")):
                yield use.start(1), use[1].decode()


class Wrappers:
    """This knows which of the macros that one file sees expand to one of the `checks`.

    It reads the file's headers nearest first, and only until it has met the macro that it looks for.
    """

    def __init__(self, view: View, checks: Container[str]) -> None:
        self._headers = view.project.headers
        self._checks = checks
        self._defines = view.table.file.all_defines
        self._seen = {view.table.path}
        self._includes = [(view.table.path, include) for _, include in view.table.file.includes]
        self._defining: dict[str, list[str]] = {}  # These are the headers that define each name.

    def check_in(self, name: str) -> str:
        """Returns the name of a check that the macro expands to, also through other macros, if any."""
        pending, seen = [name], {name}
        while pending:
            for define in self._definitions(pending.pop()):
                for word in _macros_run_by(define):
                    if word in self._checks:
                        return word
                    if word not in seen:
                        seen.add(word)
                        pending.append(word)
        return ""

    def _definitions(self, name: str) -> list[Define]:
        if name in self._defines:
            return self._defines[name]
        while self._includes and name not in self._defining:
            self._read_next_headers()
        files = (self._headers.read(path).scanned for path in self._defining.get(name, ()))
        return [define for file in files for define in file.all_defines.get(name, ())]

    def _read_next_headers(self) -> None:
        paths = {path for pair in self._includes for path in self._headers.leads_to(*pair)} - self._seen
        self._seen |= paths
        self._includes = []
        for header in map(self._headers.read, sorted(paths)):
            self._includes += ((header.path, include) for include in header.includes)
            for name, _ in header.definitions:
                self._defining.setdefault(name, []).append(header.path)


def _macros_run_by(define: Define) -> list[str]:
    """Returns the macros that start a statement of its body, as a check does."""
    words = [] if _MAY_CONTAIN_THROW.search(define.body) else _STATEMENT_MACRO.findall(define.body)
    return [word for word in words if word not in (define.parameters or ())]
