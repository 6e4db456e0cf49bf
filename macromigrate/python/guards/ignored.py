"""An assert stays if a comment tells ruff or bandit to allow it. Each is read as that tool reads it.

Left:
    assert x  # noqa: E501, S101

    assert x  # nosec

    # ruff: disable[S101]
    assert x
    # ruff: enable[S101]

Rewritten:
    assert x  # noqa: E501

    assert x  # nosec B602
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.directives import ends_after, switched_off, whole_line_comments
from macromigrate.python.semantic.scopes import PythonFile
from macromigrate.python.syntax.lexing import comments_in
from macromigrate.text.source import Ranges

_CODES = r"(?: [ ]*:[ ]* (?P<codes> (?: [A-Z]+[0-9]+ [, ]* )* ) | (?=\s|\#|$) )"  # ": E501, S101", or nothing
_NOQA = rf"(?x) \# [ ]* (?i:noqa) {_CODES}"
_FILE_NOQA = rf"(?x) \# [ ]* (?:ruff|flake8) [ ]*:[ ]* (?i:noqa) {_CODES}"
_NOSEC = r"(?x) \# [ ]* nosec\b :? (?P<rest>[^\#]*)"
_BANDIT_TEST = r"(?x) \b (?: B\d{3} | [a-z]+ (?:_[a-z0-9]+)+ ) \b"  # B602, or its name with underscores

Markers = tuple[str, ...]  # These are the `ignore-comments` of the rule file, such as "noqa: S101".


def find(site: AssertSite) -> Iterator[str]:
    markers, text, line = site.model.run.dialect.ignore_comments, site.file.text, site.line
    if site.start in _ignored_ranges(site.file, markers):
        yield ""
    elif text.find("#", line.start, line.end) >= 0:
        # A bare noqa counts only on the line of the keyword, where ruff would report it.
        first_break = site.file.code.find("\n", site.start, line.end)
        beside = comments_in(text[site.start : first_break if first_break >= 0 else line.end])
        if any(_asks(each, each in beside, markers) for each in comments_in(text[line.start : line.end])):
            yield ""


def _codes_of(tool: str, markers: Markers) -> list[str]:
    return [marker.partition(":")[2].strip() for marker in markers if marker.startswith(f"{tool}:")]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _asks(comment: str, is_beside_keyword: bool, markers: Markers) -> bool:
    if any(_silences(found, is_beside_keyword, markers) for found in re.finditer(_NOQA, comment)):
        return True
    if re.search(_ruff_directive("ignore", markers), comment):
        return True
    if (ours := _codes_of("nosec", markers)) and (found := re.search(_NOSEC, comment)):
        tests = re.findall(_BANDIT_TEST, found["rest"])
        if not tests or any(test in ours for test in tests):
            return True
    others = (marker for marker in markers if not marker.startswith(("noqa:", "nosec:")))
    return any(_words(marker) <= _words(comment) for marker in others)


def _silences(noqa: re.Match[str], may_be_bare: bool, markers: Markers) -> bool:
    ours = _codes_of("noqa", markers)
    if noqa["codes"] is None:
        return may_be_bare and bool(ours)
    return any(code in ours for code in re.findall(r"[A-Z]+[0-9]+", noqa["codes"]))


def _ruff_directive(verb: str, markers: Markers) -> str:
    """Returns a pattern for `# ruff: verb[E501, S101]`."""
    codes = "|".join(map(re.escape, _codes_of("noqa", markers))) or "(?!)"
    return rf"# *ruff: *(?:{verb}) *\[[^\]]*\b(?:{codes})\b"


@lru_cache(maxsize=1)
def _ignored_ranges(file: PythonFile, markers: Markers) -> Ranges:
    for _, comment in whole_line_comments(file, "noqa"):
        if (found := re.match(_FILE_NOQA, comment)) and _silences(found, True, markers):
            return Ranges([(0, len(file.text))])
    if "ruff:" not in file.text:
        return Ranges(())
    spans = list(switched_off(file, "ruff:", _ruff_directive("(?P<off>disable)|enable", markers)))
    for start, comment in whole_line_comments(file, "ruff:"):
        if re.match(_ruff_directive("file-ignore", markers), comment):
            spans.append((0, len(file.text)))
        elif re.match(_ruff_directive("ignore", markers), comment):  # It covers the next statement.
            spans.append((start, ends_after(file, start)[0]))
    return Ranges(spans)
