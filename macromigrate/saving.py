"""Writes results. Only the main process does, so workers can be stopped at any time."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from macromigrate import files
from macromigrate.engine import FileResult
from macromigrate.model import Edit, FileError, Finding
from macromigrate.project import folder_of
from macromigrate.runner import NOTHING, Job, Runner, describe
from macromigrate.schedule import Chunk
from macromigrate.steps import Steps, alone, complete


class Unsaved(NamedTuple):
    """A result, with its file's old and new bytes if it changes."""

    result: FileResult
    old: bytes = b""
    new: bytes = b""


_NOTHING_TO_SAVE = Unsaved(NOTHING)
_MOST_OPEN_FILES = 16


def _with_bytes(result: FileResult) -> Unsaved:
    source = result.source
    if not (source and result.changed):
        return _NOTHING_TO_SAVE if result is NOTHING else Unsaved(result)
    try:
        return Unsaved(result, source.encode(source.original), result.data)
    except FileError as error:
        return Unsaved(result._replace(error=str(error)))


def prepare(runner: Runner, job: Job) -> Steps[Unsaved]:
    return _with_bytes((yield from runner.preview(job)))


def prepare_for_summary(runner: Runner, job: Job) -> Steps[Unsaved]:
    """Rewritten checks are only counted, since they cost more to send back than the whole text."""
    prepared = yield from prepare(runner, job)
    if not prepared.result.findings:
        return prepared
    tally = tuple([each if each.reason else _rewritten(each.macro) for each in prepared.result.findings])
    return prepared._replace(result=prepared.result._replace(findings=tally, support=(), source=None))


@cache
def _rewritten(macro: str) -> Finding:
    """Stands for any rewritten check of a macro. It has no position and no text."""
    return Finding(macro, 0, 0, 0, 0, Edit(0, 0, ""))


def save(job: Job, result: FileResult) -> FileResult:
    prepared = _with_bytes(result)
    return alone(_write(job.path, prepared, os.path.realpath)) if prepared.new else prepared.result


def save_all(jobs: Sequence[Job], chunks: Iterable[Chunk[Unsaved]]) -> Iterator[Chunk[FileResult]]:
    """Writes each chunk as it comes. A result whose file could not be written gains an error."""
    real_folder = cache(os.path.realpath)
    for chunk in chunks:
        changed = [index for index, each in chunk.items() if each.new]
        results = {index: each.result for index, each in chunk.items()}
        for first in range(0, len(changed), _MOST_OPEN_FILES):
            group = changed[first : first + _MOST_OPEN_FILES]
            written = complete(_write(jobs[index].path, chunk[index], real_folder) for index in group)
            results.update(zip(group, written, strict=True))
        yield results


def _write(path: str, prepared: Unsaved, real_folder: Callable[[str], str]) -> Steps[FileResult]:
    try:
        if real_folder(folder := folder_of(path)) != folder:
            raise FileError("it lies behind a symlink to a folder, so it was not written")
        yield from files.replacement(path, prepared.old, prepared.new)
    except (OSError, FileError) as error:
        return prepared.result._replace(error=describe(error, "write"))
    return prepared.result
