"""Marks each check that is left with a comment such as `// macromigrate: ignore[in-destructor]`."""

from bisect import bisect_right
from itertools import groupby

from macromigrate.config.project import is_python
from macromigrate.cpp.syntax.lexing import find_word, mask
from macromigrate.engine import FileResult
from macromigrate.model import NEEDS_REPAIR, Edit, Finding
from macromigrate.ruleset.rulebook import reasons
from macromigrate.text.source import Source, splice
from macromigrate.text.suppressions import MARKER

# A comment with one of these speaks of the line below it, so no other comment may come between.
_ABOUT_NEXT_LINE = ("nextline", "next-line", "disable-next", "-suppress", "coverity[", MARKER)


def wants_ignore(finding: Finding) -> bool:
    """Says whether `check --strict` refuses the check, and no later run is going to rewrite it."""
    return bool(finding.reason and finding.reason != NEEDS_REPAIR and not reasons()[finding.reason].asked)


def _comment(findings: list[Finding]) -> str:
    return f"{MARKER} ignore[{', '.join(dict.fromkeys(str(each.reason) for each in findings))}]"


def with_ignores(path: str, result: FileResult) -> FileResult:
    """Returns the result with the comments added. One comment serves all the checks on its line."""
    source, wanted = result.source, list(filter(wants_ignore, result.findings))
    if result.error or not (source and wanted):
        return result
    marker = _Marker(source, result, is_python(path))
    comments, nested = list[Edit](), list[Finding]()
    for _, on_line in groupby(wanted, lambda finding: finding.line):
        checks = list(on_line)
        if above := marker.above(checks):
            comments.append(above)
        elif is_python(path):
            end = source.line_end(checks[-1].end)
            comments.append(Edit(end, end, f"  # {_comment(checks)}"))
        else:
            nested += (each for each in checks if marker.is_edited(each.start, each.start + 1))
            inline = (each for each in checks if each not in nested)
            comments += (Edit(each.start, each.start, f"/* {_comment([each])} */ ") for each in inline)
    findings = (
        tuple(_with_nested_marked(each, nested) for each in result.findings) if nested else result.findings
    )
    return result._replace(findings=findings, ignores=tuple(comments), marked=len(wanted))


def _with_nested_marked(outer: Finding, nested: list[Finding]) -> Finding:
    """Returns the rewrite with a comment before each check that is left inside it.

    A check in a lambda may be left inside one that is rewritten, whose new text then needs the comment.
    """
    inner = {each.macro: each for each in nested if outer.start < each.start < outer.end}
    if not (outer.edit and inner):
        return outer
    code = mask(outer.edit.text)
    comments = [
        Edit(at, at, f"/* {_comment([each])} */ ")
        for macro, each in inner.items()
        for at in find_word(code, macro)
    ]
    return outer._replace(edit=outer.edit._replace(text=splice(outer.edit.text, sorted(comments))))


class _Marker:
    """Knows which lines of one file can have a comment on a line of its own above them."""

    def __init__(self, source: Source, result: FileResult, is_python_file: bool) -> None:
        self._source = source
        self._is_python = is_python_file
        self._masked = "" if is_python_file else mask(source.text)
        self._edits = [edit for edit in result.edits if edit.start < edit.end and edit not in result.repairs]
        self._continued = {
            line for each in result.findings for line in range(each.line + 1, source.line(each.end) + 1)
        }

    def is_edited(self, start: int, end: int) -> bool:
        """Says whether a rewrite replaces any of the text between the offsets."""
        following = bisect_right(self._edits, start, key=lambda edit: edit.end)
        return following < len(self._edits) and self._edits[following].start < end

    def above(self, checks: list[Finding]) -> Edit | None:
        """Returns the edit that puts a comment above these checks, or None if none can stand there."""
        text, start = self._source.text, self._source.line_start(checks[0].start)
        previous = text[self._source.line_start(max(start - 1, 0)) : start].rstrip().lower()
        before = text[start : checks[0].start]
        if self._is_python:
            starts_in_code = '"""' not in before and "'''" not in before
        else:  # The line may start inside a comment, a raw string or a #define, or be a directive.
            starts_in_code = self._masked[start - 1 : start] in ("", "\n") and "#" not in before
        if (
            not starts_in_code
            or previous.endswith("\\")
            or any(word in previous for word in _ABOUT_NEXT_LINE)
            or checks[0].line in self._continued  # The comment would be taken for that of the check around.
            or self.is_edited(start, checks[-1].start)
        ):
            return None
        indent = before[: len(before) - len(before.lstrip())]
        return Edit(start, start, f"{indent}{'#' if self._is_python else '//'} {_comment(checks)}\n")
