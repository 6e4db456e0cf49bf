"""Runs a task over many files, in worker processes once that pays."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from macromigrate.run.jobs import Job, Runner

T = TypeVar("T")
Task = Callable[[Runner, Job], T]
Finished = Iterator[tuple[int, T]]  # Each result comes with the index of its job.

# Starting workers takes time, so they start only when at least this much work is left.
_SECONDS_WORTH_SHARING = 0.2
_FILES_WORTH_SHARING = 400
_MOST_WORKERS = 32


def processors() -> int:
    available = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(available, _MOST_WORKERS)


def run_each(
    task: Task[T], runner: Runner, jobs: Sequence[Job], watch: Callable[[Finished[T]], Finished[T]] = iter
) -> Iterator[T]:
    """Yields the task's result for each job, in order. Each passes through `watch` once it is ready."""
    ready, due = dict[int, T](), 0
    for index, result in watch(_as_finished(task, runner, jobs)):
        ready[index] = result
        while due in ready:
            yield ready.pop(due)
            due += 1


def _as_finished(task: Task[T], runner: Runner, jobs: Sequence[Job]) -> Finished[T]:
    workers, started = processors(), time.perf_counter()
    for done, job in enumerate(jobs):
        if workers > 1 and _is_worth_sharing(done, len(jobs) - done, time.perf_counter() - started):
            from macromigrate.run.pool import run_in_pool

            yield from ((done + at, each) for at, each in run_in_pool(task, runner, jobs[done:], workers))
            return
        yield done, task(runner, job)


def _is_worth_sharing(done: int, left: int, seconds_so_far: float) -> bool:
    if left >= _FILES_WORTH_SHARING:
        return True
    return done > 2 and left > 2 and seconds_so_far / done * left > _SECONDS_WORTH_SHARING
