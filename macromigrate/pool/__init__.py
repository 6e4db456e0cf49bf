"""Runs a task over many items in worker processes, none of which goes on without its parent."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")


def in_workers(task: Callable[[Item], T], shares: Sequence[Sequence[Item]], workers: int) -> Iterator[T]:
    """The results, in no promised order. Where it can, a worker keeps to one share until that is done."""
    # A fork inherits what is loaded already, but is safe only on Linux and without other threads.
    threading = sys.modules.get("threading")
    if sys.platform == "linux" and (threading is None or threading.active_count() == 1):
        from macromigrate.pool.forked import map_unordered
    else:
        from macromigrate.pool.spawned import map_unordered

    return map_unordered(task, shares, workers)
