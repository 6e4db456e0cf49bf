"""The OpenMP regions of a file."""

import re
from collections.abc import Iterator

from macromigrate.cpp.syntax.extents import statement_end
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Ranges, Span

# `omp parallel for`. Every directive but these few governs the statement after it.
_OPENS_REGION = r"""(?x: omp \s+
    (?! barrier | flush | taskwait | taskyield | declare | threadprivate | cancel | requires | end\b ))"""
# The rest of `_Pragma("omp parallel")`.
_AFTER_PRAGMA_OPERATOR = rf"""(?x: \s* \( \s* " {_OPENS_REGION} [^"]* " \s* \) )"""


def regions(file: CppFile) -> Ranges:
    spans: list[Span] = []
    for start in sorted(_region_starts(file)):
        if not spans or start >= spans[-1][1]:
            define = file.define_at(start - 1)
            spans.append((start, statement_end(file.scopes_of(define) if define else file.scopes, start)))
    return Ranges(spans)


def _region_starts(file: CppFile) -> Iterator[int]:
    for each in file.directives:
        if each.keyword == "pragma" and re.match(r"#\s*pragma\s+" + _OPENS_REGION, each.masked):
            yield each.end
    for pragma in find_pattern(file.text, "_Pragma", _AFTER_PRAGMA_OPERATOR):
        if file.masked[pragma.start()] == "_":
            yield pragma.end()
            if define := file.define_at(pragma.start()):
                for use in re.finditer(rf"\b{define.name}\b", file.code):
                    yield closing_parenthesis(file.code, use.end()) + 1 if define.parameters else use.end()
