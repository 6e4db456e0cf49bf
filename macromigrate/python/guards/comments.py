"""The comments of other tools that ask for an assert to stay, read as ruff and bandit read them."""

import re
from functools import cached_property

from macromigrate.python.syntax.directives import switched_off, whole_line_comments
from macromigrate.python.syntax.lexing import block_end, comments_in
from macromigrate.python.syntax.statements import Line
from macromigrate.text.source import Ranges

_CODES = r"(?: [ ]*:[ ]* (?P<codes> (?: [A-Z]+[0-9]+ [, ]* )* ) | (?=\s|\#|$) )"  # ": E501, S101", or nothing
_NOQA = rf"(?x) \# [ ]* (?i:noqa) {_CODES}"
_FILE_NOQA = rf"(?x) \# [ ]* (?:ruff|flake8) [ ]*:[ ]* (?i:noqa) {_CODES}"
_NOSEC = r"(?x) \# [ ]* nosec\b :? (?P<rest>[^\#]*)"
_BANDIT_TEST = r"(?x) \b (?: B\d{3} | [a-z]+ (?:_[a-z0-9]+)+ ) \b"  # B602, or its name with underscores


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


class IgnoreComments:
    """`markers` are the rule file's `ignore-comments`."""

    def __init__(self, text: str, code: str, markers: tuple[str, ...]) -> None:
        self._text = text
        self._code = code
        self._markers = markers

    def _codes_of(self, tool: str) -> list[str]:
        return [marker.partition(":")[2].strip() for marker in self._markers if marker.startswith(f"{tool}:")]

    def cover(self, line: Line, at: int) -> bool:
        """Whether one of them covers the assert at `at`."""
        if at in self._ignored_ranges:
            return True
        written = self._text[line.start : line.end]
        if "#" not in written:
            return False
        # A bare noqa counts only on the line of the keyword, where ruff would report it.
        first_break = self._code.find("\n", at, line.end)
        beside = comments_in(self._text[at : first_break if first_break >= 0 else line.end])
        return any(self._asks(comment, comment in beside) for comment in comments_in(written))

    def _asks(self, comment: str, is_beside_keyword: bool) -> bool:
        if any(self._silences(found, is_beside_keyword) for found in re.finditer(_NOQA, comment)):
            return True
        if re.search(self._ruff_directive("ignore"), comment):
            return True
        if (ours := self._codes_of("nosec")) and (found := re.search(_NOSEC, comment)):
            tests = re.findall(_BANDIT_TEST, found["rest"])
            if not tests or any(test in ours for test in tests):
                return True
        others = (marker for marker in self._markers if not marker.startswith(("noqa:", "nosec:")))
        return any(_words(marker) <= _words(comment) for marker in others)

    def _silences(self, noqa: re.Match[str], may_be_bare: bool) -> bool:
        ours = self._codes_of("noqa")
        if noqa["codes"] is None:
            return may_be_bare and bool(ours)
        return any(code in ours for code in re.findall(r"[A-Z]+[0-9]+", noqa["codes"]))

    def _ruff_directive(self, verb: str) -> str:
        """A pattern for `# ruff: verb[E501, S101]`."""
        codes = "|".join(map(re.escape, self._codes_of("noqa"))) or "(?!)"
        return rf"# *ruff: *(?:{verb}) *\[[^\]]*\b(?:{codes})\b"

    @cached_property
    def _ignored_ranges(self) -> Ranges:
        text, code = self._text, self._code
        for _, comment in whole_line_comments(text, code, "noqa"):
            if (found := re.match(_FILE_NOQA, comment)) and self._silences(found, may_be_bare=True):
                return Ranges([(0, len(text))])
        if "ruff:" not in text:
            return Ranges(())
        spans = list(switched_off(text, code, "ruff:", self._ruff_directive("(?P<off>disable)|enable")))
        for start, comment in whole_line_comments(text, code, "ruff:"):
            if re.match(self._ruff_directive("file-ignore"), comment):
                spans.append((0, len(text)))
            elif re.match(self._ruff_directive("ignore"), comment):  # It covers the next statement.
                following = len(code) - len(code[start:].lstrip())
                spans.append((following, block_end(code, code.rfind("\n", 0, following) + 1)))
        return Ranges(spans)
