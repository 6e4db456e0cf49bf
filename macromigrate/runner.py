"""Runs a task over many files, in worker processes once that pays."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

from macromigrate import files
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import NO_CHOICES, Choices, FileError
from macromigrate.project import folder_of, is_python
from macromigrate.settings import Settings

T = TypeVar("T")
# Starting workers costs about this long, so they start only when much more work than that is left.
_POOL_SECONDS = 0.02
_FILES_THAT_ALWAYS_PAY = 400
_LARGEST_CHUNK = 64
_MOST_PYTHON_FOR_ONE_WORKER = 200
_NOTHING = FileResult("")  # Most files give this, and one shared object costs nothing to send back.


class Job(NamedTuple):
    """One file. `path` and `root` are absolute, and `shown` is the path for reports."""

    shown: str
    path: str
    root: str
    settings: Settings
    choices: Choices = NO_CHOICES


Task = Callable[["Runner", Job], T]
Then = Callable[[Job, T], T]


class Runner:
    """Holds what one process learns during a run: rules, and the headers it has read."""

    def __init__(self) -> None:
        self._migrators: dict[Settings, Migrator] = {}
        self._real_folder = cache(os.path.realpath)

    def __reduce__(self) -> tuple[type["Runner"], tuple[()]]:
        return Runner, ()  # A spawned worker starts afresh.

    def migrator(self, settings: Settings) -> Migrator:
        migrator = self._migrators.get(settings)
        if migrator is None:
            migrator = self._migrators[settings] = Migrator(settings)
        return migrator

    def migrate(self, job: Job, data: bytes) -> FileResult:
        migrator = self.migrator(job.settings)
        try:
            return migrator.migrate(data, job.path, job.root, job.shown, job.choices)
        except Exception as error:  # A fault of ours in one file must not cost the user the others.
            return FileResult(job.shown, error=f"left as it is, after a fault in macromigrate: {error!r}")

    def again(self, job: Job, result: FileResult, choices: Choices) -> FileResult:
        """The same text under other choices."""
        source = result.source
        return (
            self.migrate(job._replace(choices=choices), source.encode(source.original)) if source else result
        )

    def preview(self, job: Job) -> FileResult:
        """The result, with its text if it has findings."""
        try:
            result = self.migrate(job, files.read(job.path))
        except files.IsSymlink:
            return FileResult(job.shown, skipped="symlink")
        except FileNotFoundError:
            return _NOTHING  # Tracked, but deleted.
        except (OSError, FileError) as error:
            return FileResult(job.shown, error=describe(error, "read"))
        if result.findings:
            return result
        return result._replace(source=None) if result.notes or result.error else _NOTHING

    def check(self, job: Job) -> FileResult:
        result = self.preview(job)
        return result._replace(source=None) if result.source else result

    def write(self, job: Job, result: FileResult) -> FileResult:
        """Only the main process writes, so workers never wait for the disk and can be stopped at any time."""
        source = result.source
        if not (source and result.changed):
            return result
        try:
            if self._real_folder(folder := folder_of(job.path)) != folder:
                raise FileError("it lies behind a symlink to a folder, so it was not written")
            files.replace(job.path, source.encode(source.original), result.data)
        except (OSError, FileError) as error:
            return result._replace(error=describe(error, "write"))
        return result

    def each(self, task: Task[T], jobs: Sequence[Job], then: Then[T] | None = None) -> Iterator[T]:
        """The results, in the order of the jobs. `then` runs in this process, as soon as each one arrives."""
        ready: dict[int, T] = {}
        turn = 0
        for index, result in self._arriving(task, jobs):
            ready[index] = then(jobs[index], result) if then else result
            while turn in ready:
                yield ready.pop(turn)
                turn += 1

    def _arriving(self, task: Task[T], jobs: Sequence[Job]) -> Iterator[tuple[int, T]]:
        workers, started = processors(), time.perf_counter()
        for done, job in enumerate(jobs):
            left, elapsed = len(jobs) - done, time.perf_counter() - started
            pays = left >= _FILES_THAT_ALWAYS_PAY or (
                done > 2 and left > 2 and elapsed / done * left > 6 * _POOL_SECONDS
            )
            if workers > 1 and pays:
                from macromigrate.pool import in_workers

                yield from in_workers(partial(task, self), jobs, _chunks(jobs, done, workers), workers)
                return
            yield done, task(self, job)


def _chunks(jobs: Sequence[Job], first: int, workers: int) -> list[list[int]]:
    """Neighbours share headers, so they stay together. So does Python, whose parser is slow to import."""
    python = [index for index in range(first, len(jobs)) if is_python(jobs[index].path)]
    cpp = [index for index in range(first, len(jobs)) if not is_python(jobs[index].path)]

    def split(indices: list[int]) -> list[list[int]]:
        """Ever smaller, so that all processes finish together."""
        chunks, start = [], 0
        while start < len(indices):
            size = min(_LARGEST_CHUNK, 1 + (len(indices) - start) // (workers * 6))
            chunks.append(indices[start : start + size])
            start += size
        return chunks

    if 0 < len(python) <= min(len(cpp) // workers, _MOST_PYTHON_FOR_ONE_WORKER):
        return [python, *split(cpp)]
    return sorted(split(python) + split(cpp))  # In order, so that few results wait for their turn.


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else min(os.cpu_count() or 1, 32)


def describe(error: Exception, verb: str) -> str:
    return f"cannot {verb} it: {error.strerror}" if isinstance(error, OSError) else str(error)
