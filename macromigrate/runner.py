"""Runs a task over many files, in worker processes once that pays."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

from macromigrate import files
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import NO_CHOICES, Choices, Edit, FileError, Finding
from macromigrate.project import folder_of, is_python
from macromigrate.settings import Settings
from macromigrate.steps import Steps, complete

T = TypeVar("T")
U = TypeVar("U")
# Starting workers costs about this long, so they start only when much more work than that is left.
_POOL_SECONDS = 0.02
_FILES_THAT_ALWAYS_PAY = 400
_LARGEST_CHUNK = 32
_MOST_PYTHON_FOR_ONE_WORKER = 200


class Job(NamedTuple):
    """One file. `path` and `root` are absolute, and `shown` is the path for reports."""

    shown: str
    path: str
    root: str
    settings: Settings
    choices: Choices = NO_CHOICES


class Pending(NamedTuple):
    """A result that is yet to be written, with its file's old and new bytes if it changes."""

    result: FileResult
    old: bytes = b""
    new: bytes = b""


# Most files give these, and one shared object costs nothing to send back.
_NOTHING = FileResult("")
_NOTHING_PENDING = Pending(_NOTHING)

Task = Callable[["Runner", Job], Steps[T]]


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
        return complete([self.migration(job, data)])[0]

    def migration(self, job: Job, data: bytes) -> Steps[FileResult]:
        migrator = self.migrator(job.settings)
        try:
            return (yield from migrator.migration(data, job.path, job.root, job.shown, job.choices))
        except Exception as error:  # A fault of ours in one file must not cost the user the others.
            return FileResult(job.shown, error=f"left as it is, after a fault in macromigrate: {error!r}")

    def again(self, job: Job, result: FileResult, choices: Choices) -> FileResult:
        """The same text under other choices."""
        source = result.source
        return (
            self.migrate(job._replace(choices=choices), source.encode(source.original)) if source else result
        )

    def preview(self, job: Job) -> Steps[FileResult]:
        """The result, with its text if it has findings."""
        try:
            result = yield from self.migration(job, files.read(job.path))
        except files.IsSymlink:
            return FileResult(job.shown, skipped="symlink")
        except FileNotFoundError:
            return _NOTHING  # Tracked, but deleted.
        except (OSError, FileError) as error:
            return FileResult(job.shown, error=describe(error, "read"))
        if result.findings:
            return result
        return result._replace(source=None) if result.notes or result.error else _NOTHING

    def check(self, job: Job) -> Steps[FileResult]:
        result = yield from self.preview(job)
        return result._replace(source=None) if result.source else result

    def prepare(self, job: Job) -> Steps[Pending]:
        """For a run that only writes and sums up. Rewrites cost more to send back than the whole text."""
        result = yield from self.preview(job)
        if result is _NOTHING:
            return _NOTHING_PENDING
        result, old, new = _pending(result)
        tally = tuple([each if each.reason else _rewritten(each.macro) for each in result.findings])
        return Pending(result._replace(findings=tally, support=(), source=None), old, new)

    def write(self, job: Job, result: FileResult) -> Steps[FileResult]:
        return self.commit(job, _pending(result))

    def commit(self, job: Job, pending: Pending) -> Steps[FileResult]:
        """Only the main process writes, so workers never wait for the disk and can be stopped at any time."""
        result, old, new = pending
        if not new:
            return result
        try:
            if self._real_folder(folder := folder_of(job.path)) != folder:
                raise FileError("it lies behind a symlink to a folder, so it was not written")
            yield from files.replacement(job.path, old, new)
        except (OSError, FileError) as error:
            return result._replace(error=describe(error, "write"))
        return result

    def each(self, task: Task[T], jobs: Sequence[Job]) -> Iterator[T]:
        """The results, in the order of the jobs."""
        return _in_order(self._arriving(task, jobs))

    def each_then(
        self, task: Task[T], then: Callable[[Job, T], Steps[U]], jobs: Sequence[Job]
    ) -> Iterator[U]:
        """Like `each`. `then` runs in this process, as soon as a result arrives."""

        def finished(chunk: dict[int, T]) -> dict[int, U]:
            return dict(zip(chunk, complete(then(jobs[index], chunk[index]) for index in chunk), strict=True))

        return _in_order(map(finished, self._arriving(task, jobs)))

    def _arriving(self, task: Task[T], jobs: Sequence[Job]) -> Iterator[dict[int, T]]:
        workers, started, done = processors(), time.perf_counter(), 0
        while left := len(jobs) - done:
            elapsed = time.perf_counter() - started
            pays = left >= _FILES_THAT_ALWAYS_PAY or (
                done > 2 and left > 2 and elapsed / done * left > 6 * _POOL_SECONDS
            )
            if workers > 1 and pays:
                from macromigrate.pool import in_workers

                yield from in_workers(partial(self._run, task), _shares(jobs, done, workers))
                return
            # Ever larger, as it grows plain that workers would not pay.
            size = min(left, _LARGEST_CHUNK, 1 + done // 3)
            yield self._run(task, dict(enumerate(jobs[done : done + size], done)))
            done += size

    def _run(self, task: Task[T], chunk: dict[int, Job]) -> dict[int, T]:
        return dict(zip(chunk, complete(task(self, job) for job in chunk.values()), strict=True))


def _pending(result: FileResult) -> Pending:
    source = result.source
    if not (source and result.changed):
        return Pending(result)
    try:
        return Pending(result, source.encode(source.original), result.data)
    except FileError as error:
        return Pending(result._replace(error=str(error)))


@cache
def _rewritten(macro: str) -> Finding:
    """Stands for every rewritten check of a macro, where only their number matters."""
    return Finding(macro, 0, 0, 0, 0, Edit(0, 0, ""))


def _in_order(arriving: Iterator[dict[int, T]]) -> Iterator[T]:
    ready: dict[int, T] = {}
    turn = 0
    for chunk in arriving:
        ready.update(chunk)
        while turn in ready:
            yield ready.pop(turn)
            turn += 1


def _shares(jobs: Sequence[Job], first: int, workers: int) -> list[list[dict[int, Job]]]:
    """Neighbours share headers, so they go to one worker. So does a little Python, whose parser loads slowly."""
    python = [index for index in range(first, len(jobs)) if is_python(jobs[index].path)]
    cpp = [index for index in range(first, len(jobs)) if not is_python(jobs[index].path)]

    def share(indices: list[int], worker: int) -> list[list[int]]:
        """In ever smaller chunks, so that all workers finish together."""
        chunks, start, end = [], len(indices) * worker // workers, len(indices) * (worker + 1) // workers
        while start < end:
            size = min(_LARGEST_CHUNK, 1 + (end - start) // 3)
            chunks.append(indices[start : start + size])
            start += size
        return chunks

    if 0 < len(python) <= min(len(cpp) // workers, _MOST_PYTHON_FOR_ONE_WORKER):
        shares = [[python] * (worker == 0) + share(cpp, worker) for worker in range(workers)]
    else:
        shares = [share(python, worker) + share(cpp, worker) for worker in range(workers)]
    return [[{index: jobs[index] for index in chunk} for chunk in each] for each in shares if each]


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else min(os.cpu_count() or 1, 32)


def describe(error: Exception, verb: str) -> str:
    return f"cannot {verb} it: {error.strerror}" if isinstance(error, OSError) else str(error)
