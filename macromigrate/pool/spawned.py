"""Workers that start afresh, for where a fork is not safe."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import chain
from typing import Any

from macromigrate.model import WorkerDied

_task: Callable[[Any], Any]  # Sent once, so that what it learns lasts from one item to the next.


def map_unordered(task: Callable[[Any], Any], shares: Sequence[Sequence[Any]], workers: int) -> Iterator[Any]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (task,))
    try:
        yield from pool.map(_run, chain.from_iterable(shares))
    except BrokenExecutor:
        raise WorkerDied from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(task: Callable[[Any], Any]) -> None:
    global _task
    _task = task
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _task(item)
