"""Runs a task over many files, in worker processes once that pays."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from macromigrate.project import is_python
from macromigrate.runner import Job, Runner
from macromigrate.steps import Steps, complete

T = TypeVar("T")
Task = Callable[[Runner, Job], Steps[T]]
Chunk = dict[int, T]  # Jobs that take their steps together, or their results, by their place in the run.

# Starting workers costs about this long, so they start only when much more work than that is left.
_POOL_SECONDS = 0.02
_FILES_THAT_ALWAYS_PAY = 400
_LARGEST_CHUNK = 32
_MOST_WORKERS = 32
_MOST_PYTHON_FOR_ONE_WORKER = 200


def processors() -> int:
    return (
        len(os.sched_getaffinity(0)) if sys.platform == "linux" else min(os.cpu_count() or 1, _MOST_WORKERS)
    )


def arriving(task: Task[T], runner: Runner, jobs: Sequence[Job], streams: bool = False) -> Iterator[Chunk[T]]:
    """The results, as they are ready. If it `streams`, that is nearly in order, so few wait for their turn.

    Otherwise each worker has its own stretch of the jobs, which is quicker since neighbours share headers.
    """
    workers, started, done = min(processors(), _MOST_WORKERS), time.perf_counter(), 0
    while left := len(jobs) - done:
        elapsed = time.perf_counter() - started
        pays = left >= _FILES_THAT_ALWAYS_PAY or (
            done > 2 and left > 2 and elapsed / done * left > 6 * _POOL_SECONDS
        )
        if workers > 1 and pays:
            from macromigrate.pool import in_workers

            shares = _shares(jobs, done, 1 if streams else workers, workers)
            yield from in_workers(partial(_run, task, runner), shares, min(workers, sum(map(len, shares))))
            return
        # Ever larger, as it grows plain that workers would not pay.
        size = min(left, _LARGEST_CHUNK, 1 + done // 3)
        yield _run(task, runner, dict(enumerate(jobs[done : done + size], done)))
        done += size


def in_order(chunks: Iterable[Chunk[T]]) -> Iterator[T]:
    ready: Chunk[T] = {}
    turn = 0
    for chunk in chunks:
        ready.update(chunk)
        while turn in ready:
            yield ready.pop(turn)
            turn += 1


def _run(task: Task[T], runner: Runner, chunk: Chunk[Job]) -> Chunk[T]:
    return dict(zip(chunk, complete(task(runner, job) for job in chunk.values()), strict=True))


def _shares(jobs: Sequence[Job], first: int, count: int, workers: int) -> list[list[Chunk[Job]]]:
    python = [index for index in range(first, len(jobs)) if is_python(jobs[index].path)]
    cpp = [index for index in range(first, len(jobs)) if not is_python(jobs[index].path)]

    def share(indices: list[int], number: int) -> list[list[int]]:
        """In ever smaller chunks, so that all workers finish together."""
        chunks, start, end = [], len(indices) * number // count, len(indices) * (number + 1) // count
        while start < end:
            size = min(_LARGEST_CHUNK, 1 + (end - start) * count // (workers * 3))
            chunks.append(indices[start : start + size])
            start += size
        return chunks

    # A little Python goes to one worker, since its parser is slow to import.
    if 0 < len(python) <= min(len(cpp) // workers, _MOST_PYTHON_FOR_ONE_WORKER):
        shares = [share(cpp, number) for number in range(count)]
        shares[0].insert(0, python)
    else:
        shares = [sorted(share(python, number) + share(cpp, number)) for number in range(count)]
    return [[{index: jobs[index] for index in chunk} for chunk in chunks] for chunks in shares]
