"""Runs an outside tool for many items at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from macromigrate.report.terminal import with_progress
from macromigrate.run.workers import processors

Item = TypeVar("Item")
T = TypeVar("T")


def in_threads(work: Callable[[Item], T], items: Sequence[Item], label: str) -> list[T]:
    """Returns the results in order. Threads are enough, since each only waits for a process."""
    pool = ThreadPoolExecutor(processors())
    try:
        return list(with_progress(pool.map(work, items), len(items), label))
    finally:
        pool.shutdown(cancel_futures=True)
