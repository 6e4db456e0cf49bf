"""Runs jobs in a pool of processes. It is imported only when a run is long enough to need it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from multiprocessing.context import BaseContext
from multiprocessing.queues import SimpleQueue
from typing import Any, TypeVar

from macromigrate.model import WorkerDied
from macromigrate.run.jobs import Job, Runner

T = TypeVar("T")
_LARGEST_CHUNK = 64
_NOBODY = 0  # The jobs stand under this process id until the first worker takes them all.

_work: Callable[[], list[tuple[int, Any]]]  # Each worker sets it once, so its runner keeps what it learns.


class _Stretches:
    """Gives each worker a stretch of neighbouring jobs, so that few headers are read by several workers.

    A worker that has no jobs left takes the later half of the longest stretch.
    """

    def __init__(self, context: BaseContext, jobs: int) -> None:
        # The queue holds one table, with each process's stretch. Whoever has taken it out may change it.
        self._table: SimpleQueue[dict[int, range]] = context.SimpleQueue()
        self._table.put({_NOBODY: range(jobs)})

    def next_chunk(self) -> range:
        """Returns this worker's next jobs. Chunks shrink, so that the workers end together."""
        table = self._table.get()
        own = table.pop(_NOBODY, None) or table.get(os.getpid())
        if not own:
            owner, longest = max(table.items(), key=lambda entry: len(entry[1]))
            table[owner], own = longest[: len(longest) // 2], longest[len(longest) // 2 :]
        size = min(_LARGEST_CHUNK, 1 + len(own) // 8)
        self._table.put(table | {os.getpid(): own[size:]})
        return own[:size]

    def close(self) -> None:
        self._table.close()


def run_in_pool(
    task: Callable[[Runner, Job], T], runner: Runner, jobs: Sequence[Job], workers: int
) -> Iterator[tuple[int, T]]:
    """Yields the index of each job with the task's result for it, as soon as that is ready."""
    # A fork inherits what is loaded already, but is safe only on Linux and without other threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    workers, left = min(workers, len(jobs)), len(jobs)
    stretches = _Stretches(context, left)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (task, runner, jobs, stretches))
    under_way: set[Future[list[tuple[int, T]]]] = set()
    requests = 2 * workers  # With a spare request for each, no worker waits for this process.
    try:
        while left:
            under_way.update([pool.submit(_run_chunk) for _ in range(min(requests, left) - len(under_way))])
            done, under_way = wait(under_way, return_when=FIRST_COMPLETED)
            for chunk in done:
                if not chunk.result():  # Every job has been handed out.
                    requests = 0
                left -= len(chunk.result())
                yield from chunk.result()
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        pool.shutdown(wait=not left, cancel_futures=True)
        stretches.close()


def _start_worker(
    task: Callable[[Runner, Job], Any], runner: Runner, jobs: Sequence[Job], stretches: _Stretches
) -> None:
    global _work
    _work = lambda: [(index, task(runner, jobs[index])) for index in stretches.next_chunk()]  # noqa: E731
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk() -> list[tuple[int, Any]]:
    return _work()
