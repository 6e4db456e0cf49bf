"""Comments that switch a tool off for a stretch of lines, such as `# fmt: off`."""

import re
from collections.abc import Iterator

from macromigrate.python.syntax.lexing import block_end, indentation
from macromigrate.text.search import offsets
from macromigrate.text.source import Span

FORMATTER_SWITCH = r"# *(?:fmt|yapf): *(?:(?P<off>off|disable)|on|enable)\b"
FORMATTER_SKIP = re.compile(r"# *fmt: *skip")


def whole_line_comments(text: str, code: str, word: str) -> Iterator[tuple[int, str]]:
    """The comments that hold `word` and have a line to themselves, each with that line's start."""
    for at in offsets(text, word, 0, len(text)):
        start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
        if code[at] == " " and not code[start:at].strip():
            yield start, text[start : end if end >= 0 else None].strip()


def switched_off(text: str, code: str, word: str, switch: str) -> Iterator[Span]:
    """From each match of `switch` with its group `off`, to the next without it or else to the block's end."""
    start = None
    for at, comment in (*whole_line_comments(text, code, word), (len(text), "")):
        found = re.match(switch, comment)
        if start is not None and (found or not comment):
            margin = len(indentation(text, start))
            yield start, min(at, block_end(code, start, margin - 1)) if margin else at
            start = None
        if found and found["off"]:
            start = at
