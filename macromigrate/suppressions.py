"""`macromigrate: ignore` comments, and the comments that mark a file as generated."""

import re
from collections.abc import Callable, Iterable

from macromigrate.model import Note
from macromigrate.search import find_pattern
from macromigrate.source import Source

MARKER = "macromigrate:"
_IGNORE = r"[ \t]*ignore(-file)?(?![\w-])"
_GENERATED = (
    r"@generated|\b(?:file|code) (?:is |was |has been )?(?:auto(?:matically)?[- ]?)?generated\b"
    r"|^\W*auto(?:matically)?[- ]?generated\b|\bdo not (?:edit|modify|change)\b"
)


def is_generated(leading_comments: str) -> bool:
    lowered = leading_comments.lower()
    return "DO NOT EDIT" in leading_comments or (
        "generated" in lowered and bool(re.search(_GENERATED, lowered, re.M))
    )


class Suppressions:
    """A comment covers the checks on its own line or, if there are none, on the next."""

    def __init__(
        self, source: Source, in_comment: Callable[[int], bool], spans: Iterable[tuple[int, int]]
    ) -> None:
        self._file_line = 0
        self._ignored: set[int] = set()
        self._unused: list[int] = []
        lines = set()
        for comment in find_pattern(source.text, MARKER, _IGNORE):
            if in_comment(comment.start()):
                if comment[1]:
                    self._file_line = source.line(comment.start())
                else:
                    lines.add(source.line(comment.start()))
        if lines or self._file_line:
            self._match(lines, [(start, source.line(start), source.line(end)) for start, end in spans])

    def _match(self, lines: set[int], checks: list[tuple[int, int, int]]) -> None:
        used: set[int] = set()
        for start, first, last in checks:
            if own := lines.intersection(range(first, last + 1)):
                used |= own
                self._ignored.add(start)
        above = lines - used
        for start, first, _ in checks:
            if first - 1 in above:
                used.add(first - 1)
                self._ignored.add(start)
        self._unused = sorted(lines - used)
        if self._file_line and not checks:
            self._unused.append(self._file_line)

    def ignores(self, start: int) -> bool:
        return bool(self._file_line) or start in self._ignored

    def unused(self) -> list[Note]:
        return [Note("unused-ignore", line) for line in self._unused]
