"""An exception that leaves an OpenMP region ends the process.

Left as in-openmp:
    void f() {
        #pragma omp parallel for
        for (int i = 0; i < n; ++i) CHECK(k); }
    void f() { _Pragma("omp parallel for") for (;;) if (x) g(); else CHECK(k); }
    #define LOOP _Pragma("omp parallel for")
        void f() { LOOP for (;;) { CHECK(k); } }

Rewritten:
    void f() {
        #pragma omp parallel for
        for (;;) g(); CHECK(k); }
    void f() {
        #pragma omp barrier
        CHECK(k); }
"""

import re
from collections.abc import Iterator

from macromigrate.cpp.places.spot import Spot
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.recovery import statement_end
from macromigrate.model import Leave
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Ranges, Span

# Every directive but these few governs the statement after it, as `omp parallel for` does.
_OPENS_REGION = r"""(?x: omp \s+
    (?! barrier | flush | taskwait | taskyield | declare | threadprivate | cancel | requires | end\b ))"""
# This is the rest of `_Pragma("omp parallel")`.
_AFTER_PRAGMA_OPERATOR = rf"""(?x: \s* \( \s* " {_OPENS_REGION} [^"]* " \s* \) )"""


def find(spot: Spot) -> Leave | None:
    return Leave("in-openmp") if spot.at in spot.view.analysis(_regions) else None


def _regions(view: View) -> Ranges:
    file, spans = view.table.file, list[Span]()
    for start in sorted(_region_starts(file)):
        if not spans or start >= spans[-1][1]:
            define = file.define_at(start - 1)
            spans.append((start, statement_end(file.scopes_of(define) if define else file.scopes, start)))
    return Ranges(spans)


def _region_starts(file: CppFile) -> Iterator[int]:
    """Yields the offset after each `#pragma omp` or `_Pragma` that opens a region, also through a macro."""
    for each in file.directives:
        if each.keyword == "pragma" and re.match(r"#\s*pragma\s+" + _OPENS_REGION, each.masked):
            yield each.end
    for pragma in find_pattern(file.text, "_Pragma", _AFTER_PRAGMA_OPERATOR):
        if file.masked[pragma.start()] == "_":
            yield pragma.end()
            if define := file.define_at(pragma.start()):
                for at in find_word(file.code, define.name):
                    yield (
                        closing_parenthesis(file.code, at) + 1 if define.parameters else at + len(define.name)
                    )
