"""Puts an assert's comments back. A pragma, such as `# type: ignore`, follows the code that it covered."""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from macromigrate.python.emit.layout import PythonLayout
from macromigrate.python.semantic.directives import FORMATTER_SKIP
from macromigrate.python.syntax.lexing import comments_in, hidden_spans, indentation
from macromigrate.text.source import Source, Span

_PRAGMA = re.compile(
    r"""(?ix) \# [ ]* (?: noqa | nosec | nosonar | fmt:[ ]*skip | pyre-(?:ignore|fixme)
                        | (?:type|pyright|pyrefly|ty|ruff) :[ ]* ignore
                        | (?:pylint|pytype) :[ ]* disable )"""
)
_NEXT_LINE_PRAGMA = re.compile(
    r"# *(?:pylint: *disable-next|pyre-(?:ignore|fixme)|(?:pyrefly|ty|ruff): *ignore)"
)
_COVERAGE = re.compile(r"(?i)# *pragma:? *no *(?:cover|branch)")
_ABOUT_LENGTH = re.compile(r"(?i)# *(?:noqa: *(?:[EB](?:501|950)[, ]*)+|pylint: *disable=line-too-long)$")
_ABOUT_ATTRIBUTES = re.compile(r"# *type: *ignore\[attr-defined\] *(?:$|#)")
_ABOUT_NAMES = re.compile(r"F82|F405|defined(?<!attr-defined)|before|nbound|has-type|str-bytes")
_MYPY_CODES = re.compile(r"(?P<open># *type: *ignore\[[^\]]*)(?<!unused-ignore)\]")
_NEW_WORDS = frozenset({"if", "not", "and", "or", "raise"})


def is_pragma(comment: str) -> bool:
    return bool(_PRAGMA.search(comment))


def repeatable(pragma: str) -> str:
    """Adds `unused-ignore` to a pragma that goes on several lines, since mypy may need it on only one."""
    return _MYPY_CODES.sub(r"\g<open>, unused-ignore]", pragma, count=1)


class LooseComment(NamedTuple):
    """This comment is outside the condition and the message. `line` is the code before it on its line."""

    text: str
    line: str
    covers_condition: bool
    covers_message: bool


def loose_comments(source: Source, whole: Span, condition: Span, message: Span | None) -> list[LooseComment]:
    found, text, parts = [], source.text, [condition, message or (0, 0)]
    for start, end in hidden_spans(text[whole[0] : whole[1]]):
        start, end = start + whole[0], end + whole[0]
        if text[start] == "#" and not any(first <= start < last for first, last in parts):
            line_start = source.line_start(start)
            on_line = [first < start and line_start < last for first, last in parts]
            if not any(on_line):  # It is beside a parenthesis, and goes with what that holds.
                is_later = message is not None and "," in text[condition[1] : start]
                on_line = [not is_later, is_later]
            found.append(LooseComment(text[start:end].rstrip(), text[line_start:start], *on_line))
    return found


def pragma_above(source: Source, line_start: int) -> str:
    """Returns a pragma on the line before that covers this line, such as `# pylint: disable-next=...`."""
    above = source.text[source.line_start(max(line_start - 1, 0)) : line_start].strip()
    return above if _NEXT_LINE_PRAGMA.match(above) else ""


class PragmaTargets(NamedTuple):
    """This works out whether a pragma is there for the condition, for the message, or maybe for both."""

    condition: ast.expr | None
    message: ast.expr | None
    is_declared: Callable[[ast.expr], bool]

    def narrowed(self, comment: LooseComment) -> LooseComment:
        if not is_pragma(comment.text):
            return comment
        if self.message is None:
            return comment._replace(covers_condition=True, covers_message=False)
        if self.condition is None or not (comment.covers_condition and comment.covers_message):
            return comment
        if _ABOUT_ATTRIBUTES.match(comment.text):
            in_message = self._has_doubtful_attribute(self.message)
            in_condition = not in_message or self._has_doubtful_attribute(self.condition)
            return comment._replace(covers_condition=in_condition, covers_message=in_message)
        return comment._replace(covers_message=self.may_be_for_message(comment.text))

    def may_be_for_message(self, pragma: str) -> bool:
        return self.message is not None and not all(
            self._is_harmless(node, pragma) for node in ast.walk(self.message)
        )

    def _is_harmless(self, node: ast.AST, pragma: str) -> bool:
        if "fmt:" in pragma:
            return False
        if isinstance(node, ast.Name):
            return not _ABOUT_NAMES.search(pragma) and self.is_declared(node)
        if isinstance(node, ast.Constant):
            return "ignore" in pragma or str(node.value).isascii()
        return isinstance(node, (ast.JoinedStr, ast.FormattedValue, ast.Load))

    def _has_doubtful_attribute(self, part: ast.expr) -> bool:
        return any(isinstance(node, ast.Attribute) and not self.is_declared(node) for node in ast.walk(part))


def with_comments(
    test: list[str], raised: list[str], comments: list[LooseComment], layout: PythonLayout
) -> list[str]:
    """Adds the comments to the lines of the `if`, which are in `test`, and to those of the `raise`."""
    lines = [*test, *raised]
    pragmas = [each for each in comments if is_pragma(each.text) or _COVERAGE.search(each.text)]
    for comment in pragmas:
        places = _places_of(comment, test, raised, layout)
        for place in places:
            lines[place] += "  " + (repeatable(comment.text) if len(places) > 1 else comment.text)
    remarks = [each for each in comments if each not in pragmas]
    if remarks and remarks[-1].line.strip() and len(test or raised) == 1 and not comments_in(lines[0]):
        beside = f"{lines[0]}  {remarks[-1].text}"
        if layout.fits(beside):  # Otherwise the formatter would wrap the code to make room.
            lines[0], remarks = beside, remarks[:-1]
    on_message = [each for each in remarks if each.covers_message and not each.line.strip()]
    above_test = [indentation(lines[0], 0) + each.text for each in remarks if each not in on_message]
    above_raise = [indentation(raised[0], 0) + each.text for each in on_message]
    return [*above_test, *lines[: len(test)], *above_raise, *lines[len(test) :]]


def is_about_length(pragma: str) -> bool:
    return bool(_ABOUT_LENGTH.match(pragma))


def _places_of(comment: LooseComment, test: list[str], raised: list[str], layout: PythonLayout) -> list[int]:
    too_long = [place for place, line in enumerate([*test, *raised]) if not layout.is_short(line)]
    if not is_pragma(comment.text) or is_about_length(comment.text):
        return too_long if too_long and is_pragma(comment.text) else [0]
    if FORMATTER_SKIP.fullmatch(comment.text):  # It must end a statement or a header.
        return sorted({len(test or raised) - 1, len(test) + len(raised) - 1})
    places = _lines_from(comment.line, test) if comment.covers_condition and test else []
    if comment.covers_message or not test:
        places += (len(test) + place for place in _lines_from(comment.line, raised))
    if re.search("501|too-long", comment.text):
        places += too_long
    return sorted(set(places))


def _lines_from(original: str, lines: list[str]) -> list[int]:
    """Returns the indices of the new lines that hold code from the original line."""
    had = set(re.findall(r"\w+", original)) - _NEW_WORDS
    free = [(place, line) for place, line in enumerate(lines) if not comments_in(line)]
    return [place for place, line in free if had.intersection(re.findall(r"\w+", line))] or [0]
