"""Runs a task over many items in worker processes, none of which goes on without its parent."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
T = TypeVar("T")


def in_workers(
    task: Callable[[Item], T], items: Sequence[Item], chunks: list[list[int]], workers: int
) -> Iterator[tuple[int, T]]:
    """Each index with its result, as they arrive. A chunk is the indices that a worker takes together."""
    # A fork inherits what is loaded already, but is safe only on Linux and without other threads.
    threading = sys.modules.get("threading")
    if sys.platform == "linux" and (threading is None or threading.active_count() == 1):
        from macromigrate.pool.forked import map_unordered
    else:
        from macromigrate.pool.spawned import map_unordered

    numbered = [{index: items[index] for index in chunk} for chunk in chunks]
    with closing(map_unordered(partial(_run, task), numbered, min(workers, len(chunks)))) as arriving:
        for results in arriving:
            yield from results


def _run(task: Callable[[Item], T], chunk: dict[int, Item]) -> list[tuple[int, T]]:
    return [(index, task(item)) for index, item in chunk.items()]
