"""Turns a job into the new bytes of its file, and saves those.

Workers run `migrate_and_encode`, which migrates the file. Only the main process runs `save`, so that a
worker can be stopped at any time.
"""

import os
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.engine import FileResult
from macromigrate.model import FileError
from macromigrate.run.atomic_write import replace_file
from macromigrate.run.jobs import Job, Runner, describe


class Unsaved(NamedTuple):
    """This is a result with its file's old and new bytes, if it changes, and those with only the repairs."""

    result: FileResult
    old: bytes = b""
    new: bytes = b""
    repaired: bytes = b""


def encoded(result: FileResult) -> Unsaved:
    """Makes a result ready to be saved."""
    source = result.source
    if not (source and result.changed):
        return Unsaved(result)
    try:
        repaired = source.encode(source.apply(result.repairs)) if result.repairs else b""
        return Unsaved(result, source.encode(source.original), result.data, repaired)
    except FileError as error:
        return Unsaved(result._replace(error=str(error)))


def migrate_and_encode(runner: Runner, job: Job) -> Unsaved:
    """Migrates a file into its new bytes. The decoded text is dropped, so that a worker sends less back."""
    unsaved = encoded(runner.migrate_file(job))
    return unsaved._replace(result=unsaved.result._replace(source=None)) if unsaved.result.source else unsaved


def save(job: Job, unsaved: Unsaved) -> FileResult:
    """Writes the new bytes. The result gains an error if that fails."""
    if not unsaved.new:
        return unsaved.result
    try:
        if portable.realpath(folder := os.path.dirname(job.path)) != folder:
            raise FileError("it lies behind a symlink to a folder, so it was not written")
        replace_file(job.path, unsaved.old, unsaved.new)
    except (OSError, FileError) as error:
        return unsaved.result._replace(error=describe(error, "write"))
    return unsaved.result
