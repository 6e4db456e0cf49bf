"""Unified diffs, built from the edits themselves, so that the time is linear in the file."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.report.terminal import Painter, printable
from macromigrate.runner import Job
from macromigrate.source import Source, splice

_CONTEXT = 3
_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class Change(NamedTuple):
    """`old` lines, from the one at `index`, become `new`. Lines keep their ends."""

    at: int
    old: list[str]
    new: list[str]


def _lines(text: str) -> list[str]:
    # Only LF ends a line for git.
    *lines, last = text.split("\n")
    return [line + "\n" for line in lines] + [last] * bool(last)


def changes(text: str, edits: list[Edit]) -> Iterator[Change]:
    """Sorted edits, as replacements of whole lines."""
    line = counted = index = 0
    while index < len(edits):
        first, start = index, text.rfind("\n", 0, edits[index].start) + 1
        end = start
        while index < len(edits) and (index == first or edits[index].start < end or end == len(text)):
            if edits[index].end >= end:
                end = text.find("\n", edits[index].end) + 1 or len(text)
            index += 1
        line, counted = line + text.count("\n", counted, start), start
        old, new = _lines(text[start:end]), _lines(splice(text, edits[first:index], start, end))
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        same = len(os.path.commonprefix([old, new]))
        if old[same:] or new[same:]:
            yield Change(line + same, old[same:], new[same:])


def file_changes(result: FileResult) -> list[Change]:
    source = result.source
    return (
        list(changes(source.original, [source.in_original(edit) for edit in result.edits])) if source else []
    )


def _hunks(source: Source, changed: list[Change]) -> Iterator[str]:
    lines, shift = _lines(source.original), 0
    groups: list[list[Change]] = []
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


def patch_path(job: Job) -> str:
    """Relative to the working folder, or to the project's root for a file outside it."""
    return (os.path.relpath(job.path, job.root) if os.path.isabs(job.shown) else job.shown).replace(
        os.sep, "/"
    )


def _label(side: str, path: str) -> bytes:
    name = os.fsencode(f"{side}/{path}")
    if re.search(rb'[\0-\x1f"\\]', name):
        return b'"' + re.sub(rb'[\0-\x1f"\\]', lambda byte: b"\\%03o" % byte[0][0], name) + b'"'
    return name + b"\t" * (b" " in name)


def unified(path: str, source: Source, changed: list[Change]) -> bytes:
    if not changed:
        return b""
    return b"--- %s\n+++ %s\n%s" % (
        _label("a", path),
        _label("b", path),
        source.encode("".join(_hunks(source, changed))),
    )


def coloured(diff: bytes, paint: Painter) -> str:
    lines = [printable(line.removesuffix("\r")) for line in diff.decode(errors="replace").split("\n")[:-1]]
    styles = ["bold" if index < 2 else _STYLES.get(line[:1]) for index, line in enumerate(lines)]
    return "".join(
        (paint(style, line) if style else line) + "\n" for style, line in zip(styles, lines, strict=True)
    )


def before_and_after(source: Source, start: int, end: int, edit: Edit | None) -> tuple[list[str], list[str]]:
    """The lines of one check, and what they become. Text far from the check on a huge line is dropped."""
    start, end = (min(start, edit.start), max(end, edit.end)) if edit else (start, end)
    first, last = max(source.line_start(start), start - 200), min(source.line_end(end), end + 200)
    after = splice(source.text, [edit], first, last).split("\n") if edit else []
    return source.text[first:last].split("\n"), after
