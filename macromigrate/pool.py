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

_work: tuple[Any, Callable[[Any, Any], Any], Sequence[Any]]


def _start(state: Any, task: Callable[[Any, Any], Any], items: Sequence[Any]) -> None:
    global _work
    _work = (state, task, items)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(chunk: list[int]) -> dict[int, Any]:
    state, task, items = _work
    return {index: task(state, items[index]) for index in chunk}


def in_workers(
    state: State,
    task: Callable[[State, Item], T],
    items: Sequence[Item],
    chunks: list[list[int]],
    workers: int,
) -> Iterator[T]:
    """The results in the order of the items. Each chunk lists the indices that one worker takes together."""
    # A fork inherits what is loaded already, but is safe only without other threads.
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    pool = ProcessPoolExecutor(min(workers, len(chunks)), context, _start, (state, task, items))
    try:
        arriving = pool.map(_run, chunks)
        ready: dict[int, T] = {}
        for index in range(len(items)):
            while index not in ready:
                ready.update(next(arriving))
            yield ready.pop(index)
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        pool.shutdown(cancel_futures=True)
