"""Runs jobs in a pool of processes. It is imported only when a run is long enough to need it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from macromigrate.model import WorkerDied
from macromigrate.run.jobs import Job, Runner

T = TypeVar("T")
_LARGEST_CHUNK = 64
# Results wait in memory for their turn, so only this many chunks for each worker are under way.
_CHUNKS_AHEAD = 8

_work: Callable[[range], list[Any]]  # Each worker sets it once, so its runner keeps what it learns.


def run_in_pool(
    task: Callable[[Runner, Job], T], runner: Runner, jobs: Sequence[Job], workers: int
) -> Iterator[T]:
    """Yields the task's result for each job, in order."""
    # A fork inherits what is loaded already, but is safe only on Linux and without other threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker, (task, runner, jobs))
    under_way: deque[Future[list[T]]] = deque()
    try:
        for chunk in _chunks(len(jobs), workers):
            under_way.append(pool.submit(_run_chunk, chunk))
            if len(under_way) > workers * _CHUNKS_AHEAD:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        pool.shutdown(wait=not under_way, cancel_futures=True)


def _chunks(count: int, workers: int) -> Iterator[range]:
    """Yields runs of neighbouring jobs, which share headers. They shrink, so that workers end together."""
    start = 0
    while start < count:
        size = min(_LARGEST_CHUNK, 1 + (count - start) // (workers * 4))
        yield range(start, start + size)
        start += size


def _start_worker(task: Callable[[Runner, Job], Any], runner: Runner, jobs: Sequence[Job]) -> None:
    global _work
    _work = lambda chunk: [task(runner, jobs[index]) for index in chunk]  # noqa: E731
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(chunk: range) -> list[Any]:
    return _work(chunk)
