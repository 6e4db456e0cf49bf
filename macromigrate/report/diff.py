"""Builds unified diffs from the edits themselves, so that the time is linear in the file."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.config import portable, project
from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.report.terminal import Painter, printable
from macromigrate.run.jobs import Job
from macromigrate.text.source import Source, as_whole_lines, splice

_CONTEXT = 3
_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class LineChange(NamedTuple):
    """The `old` lines, which start at the index `at`, become the `new` ones. Lines keep their ends."""

    at: int
    old: list[str]
    new: list[str]


def _lines(text: str) -> list[str]:
    # Only LF ends a line for git.
    *lines, last = text.split("\n")
    ended = [line + "\n" for line in lines]
    return [*ended, last] if last else ended


def changes(text: str, edits: list[Edit]) -> Iterator[LineChange]:
    """Turns sorted edits into replacements of whole lines."""
    line = counted = 0
    for start, end, replacement in as_whole_lines(text, edits):
        line, counted = line + text.count("\n", counted, start), start
        ending = text[end : end + 1]
        old, new = _lines(text[start:end] + ending), _lines(replacement + ending)
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        same = len(os.path.commonprefix([old, new]))
        if old[same:] or new[same:]:
            yield LineChange(line + same, old[same:], new[same:])


def file_changes(result: FileResult) -> list[LineChange]:
    source = result.source
    return (
        list(changes(source.original, [source.in_original(edit) for edit in result.edits])) if source else []
    )


def _hunks(source: Source, changed: list[LineChange]) -> Iterator[str]:
    lines, shift = _lines(source.original), 0
    groups: list[list[LineChange]] = []
    for change in changed:
        if not groups or change.at - groups[-1][-1].at - len(groups[-1][-1].old) > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
    for group in groups:
        first = at = max(group[0].at - _CONTEXT, 0)
        body = []
        for change in group:
            body += [" " + line for line in lines[at : change.at]]
            body += ["-" + line for line in change.old] + ["+" + line for line in change.new]
            at = change.at + len(change.old)
        body += [" " + line for line in lines[at : at + _CONTEXT]]
        old_length = min(at + _CONTEXT, len(lines)) - first
        grown = sum(len(change.new) - len(change.old) for change in group)
        yield f"@@ -{first + 1},{old_length} +{first + shift + 1},{old_length + grown} @@\n"
        yield from (
            line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in body
        )
        shift += grown


class PatchPaths:
    """Spells the paths in a patch from the repository's root, as git does, or else the working folder."""

    def __init__(self, jobs: list[Job]) -> None:
        self.root = project.repository_of(portable.getcwd())
        if not all(
            project.is_inside(job.path, self.root) if self.root else not os.path.isabs(job.shown)
            for job in jobs
        ):
            self.root = portable.commonpath({job.root for job in jobs})

    def of(self, job: Job) -> str:
        return portable.relpath(job.path, self.root) if self.root else job.shown

    def unified(self, job: Job, source: Source, changed: list[LineChange]) -> bytes:
        old, new = (_label(side, self.of(job)) for side in "ab")
        # This header makes `git apply` read paths from the repository's top, not from where it runs.
        header = b"diff --git %s %s\n" % (old.rstrip(), new.rstrip()) if self.root else b""
        return b"%s--- %s\n+++ %s\n%s" % (header, old, new, source.encode("".join(_hunks(source, changed))))


def _label(side: str, path: str) -> bytes:
    """Spells a path as git does: in quotes if it needs escapes, and ended by a tab if it has a space."""
    name = os.fsencode(f"{side}/{path}")
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda byte: b"\\%03o" % byte[0][0], name)
    if escaped != name:
        return b'"%s"' % escaped
    return name + b"\t" if b" " in name else name


def coloured(diff: bytes, paint: Painter) -> str:
    lines = [printable(line.removesuffix("\r")) for line in diff.decode(errors="replace").split("\n")[:-1]]
    first_hunk = next(index for index, line in enumerate(lines) if line.startswith("@"))
    styles = ["bold" if index < first_hunk else _STYLES.get(line[:1]) for index, line in enumerate(lines)]
    return "".join(
        (paint(style, line) if style else line) + "\n" for style, line in zip(styles, lines, strict=True)
    )


def before_and_after(source: Source, start: int, end: int, edit: Edit | None) -> tuple[list[str], list[str]]:
    """Returns the lines of one check, and what they become. Far text on a huge line is dropped."""
    start, end = (min(start, edit.start), max(end, edit.end)) if edit else (start, end)
    first, last = max(source.line_start(start), start - 200), min(source.line_end(end), end + 200)
    after = splice(source.text, [edit], first, last).split("\n") if edit else []
    return source.text[first:last].split("\n"), after
