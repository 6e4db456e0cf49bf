"""Worker processes that stop when their parent does."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from macromigrate.model import WorkerDied

State = TypeVar("State")
Item = TypeVar("Item")
T = TypeVar("T")

_work: tuple[Any, Callable[[Any, Any], Any], Sequence[Sequence[Any]]]
_busy = threading.Lock()


def _start(state: Any, task: Callable[[Any, Any], Any], chunks: Sequence[Sequence[Any]]) -> None:
    global _work
    _work = (state, task, chunks)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides, and lets the files in hand finish.
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        with _busy:
            os._exit(1)


def _run(index: int) -> list[Any]:
    state, task, chunks = _work
    results = []
    for item in chunks[index]:
        with _busy:
            results.append(task(state, item))
    return results


def in_workers(
    state: State, task: Callable[[State, Item], T], chunks: Sequence[Sequence[Item]], workers: int
) -> Iterator[T]:
    # A fork inherits what is loaded already, but is safe only without other threads.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start, (state, task, chunks))
    try:
        for results in pool.map(_run, range(len(chunks))):
            yield from results
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        pool.shutdown(cancel_futures=True)
