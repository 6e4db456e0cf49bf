"""Reads the comments that switch a tool off for a stretch of lines, such as `# fmt: off`."""

import re
from collections.abc import Iterator

from macromigrate.python.semantic.scopes import PythonFile
from macromigrate.python.syntax.lexing import indentation
from macromigrate.text.search import offsets
from macromigrate.text.source import Span

FORMATTER_SWITCH = r"# *(?:fmt|yapf): *(?:(?P<off>off|disable)|on|enable)\b"
FORMATTER_SKIP = re.compile(r"# *fmt: *skip")
_CODE = re.compile(r"\S|\Z")


def whole_line_comments(file: PythonFile, word: str) -> Iterator[tuple[int, str]]:
    """Yields the comments that hold `word` and have a line to themselves, each with that line's start."""
    text, code = file.text, file.code
    for at in offsets(text, word, 0, len(text)):
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        if code[at] == " " and not code[start:at].strip():
            yield start, text[start : end if end >= 0 else None].strip()


def ends_after(file: PythonFile, comment: int) -> Span:
    """Returns where the statement after a comment ends, and where the comment's block does."""
    following = next(_CODE.finditer(file.code, comment)).start()
    scope = file.scope_at(following - 1)
    if placed := scope.clause_from(following):
        clause, suite = placed
        line_start = file.code.rfind("\n", 0, scope.start_of(clause)) + 1
        if len(indentation(file.code, line_start)) >= len(indentation(file.text, comment)):
            return scope.end_of(clause), scope.end_of(suite.clauses[-1])
    return following, following


def switched_off(file: PythonFile, word: str, switch: str) -> Iterator[Span]:
    """Yields a span from each `switch` that matches with its group `off`, to the next or the block's end."""
    start = None
    for at, comment in (*whole_line_comments(file, word), (len(file.text), "")):
        found = re.match(switch, comment)
        if start is not None and (found or not comment):
            yield start, min(at, ends_after(file, start)[1]) if indentation(file.text, start) else at
            start = None
        if found and found["off"]:
            start = at
