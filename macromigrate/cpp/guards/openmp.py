"""The OpenMP regions of a file."""

import re
from collections.abc import Iterator

from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.text.brackets import closing_parenthesis
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Ranges, Span

# `omp parallel for`. Every directive but these few governs the statement after it.
_OPENS_REGION = r"""(?x: omp \s+
    (?! barrier | flush | taskwait | taskyield | declare | threadprivate | cancel | requires | end\b ))"""
# The rest of `_Pragma("omp parallel")`.
_AFTER_PRAGMA_OPERATOR = rf"""(?x: \s* \( \s* " {_OPENS_REGION} [^"]* " \s* \) )"""
# `for (`, `if constexpr (`, `do` or `{`. It is empty before a plain statement.
_STATEMENT_HEAD = r"""(?x) \s*+ (?:
    (?: for | while | switch | (?P<if> if ) (?: \s+ constexpr )? ) \s* (?P<parenthesis> \( )
    | (?: do | try ) \b
    | (?P<brace> \{ )
)?"""


def regions(file: CppFile) -> Ranges:
    spans: list[Span] = []
    for start in sorted(_region_starts(file)):
        if not spans or start >= spans[-1][1]:
            define = file.define_at(start - 1)
            spans.append((start, _statement_end(file.scopes_of(define) if define else file.scopes, start)))
    return Ranges(spans)


def _region_starts(file: CppFile) -> Iterator[int]:
    for each in file.directives:
        if each.keyword == "pragma" and re.match(
            r"#\s*pragma\s+" + _OPENS_REGION, file.masked[each.start : each.end]
        ):
            yield each.end
    for pragma in find_pattern(file.text, "_Pragma", _AFTER_PRAGMA_OPERATOR):
        if file.masked[pragma.start()] == "_":
            yield pragma.end()
            if define := file.define_at(pragma.start()):
                for use in re.finditer(rf"\b{define.name}\b", file.code):
                    yield closing_parenthesis(file.code, use.end()) + 1 if define.parameters else use.end()


def _statement_end(scopes: Scopes, at: int) -> int:
    """The end of the statement that starts at `at`, with its unbraced bodies and its `else`."""
    code, limit, open_ifs = scopes.code, scopes.root.end, 0
    while at < limit and (head := re.compile(_STATEMENT_HEAD).match(code, at, limit)):
        if head["parenthesis"]:
            if head["if"]:
                open_ifs += 1
            at = closing_parenthesis(code, head.start("parenthesis")) + 1
            continue
        if not head["brace"] and head[0].strip():
            at = head.end()
            continue
        at = head.start("brace") if head["brace"] else at
        while token := re.compile(r"[;{]").search(code, at, limit):
            at = scopes.closing.get(token.start(), limit if token[0] == "{" else token.start()) + 1
            if token[0] == ";" or head["brace"]:
                break
        else:
            return limit
        following = re.compile(r"\s*else\b").match(code, at, limit) if open_ifs else None
        if not following:
            break
        open_ifs, at = open_ifs - 1, following.end()
    return min(at, limit)
