"""Worker processes that stop when their parent does.

ProcessPoolExecutor does the same, but its imports and threads take twice as long to start.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

from macromigrate.model import WorkerDied

Item = TypeVar("Item")
T = TypeVar("T")
_CHUNKS_AHEAD = 2  # So that a worker has more to do while its parent is busy.


def _serve(parent: Connection, task: Callable[[Item], object], items: Sequence[Item]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            parent.send({index: task(items[index]) for index in parent.recv()})


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class Pool(Generic[Item, T]):
    """Each chunk lists the indices that one worker takes together."""

    def __init__(self, task: Callable[[Item], T], items: Sequence[Item], chunks: list[list[int]]) -> None:
        self._task = task
        self._items = items
        self._waiting = deque(chunks)
        self._ready: dict[int, T] = {}
        self._workers: dict[Any, BaseProcess] = {}  # By the connection to each.

    def results(self, workers: int) -> Iterator[T]:
        """In the order of the items."""
        try:
            for _ in range(min(workers, len(self._waiting))):
                self._start_worker()
            for connection in [*self._workers] * _CHUNKS_AHEAD:
                self._hand_out(connection)
            for index in range(len(self._items)):
                while index not in self._ready:
                    self._collect()
                yield self._ready.pop(index)
        finally:
            self._stop()

    def _start_worker(self) -> None:
        # A fork inherits what is loaded already, but is safe only without other threads.
        may_fork = sys.platform == "linux" and threading.active_count() == 1
        context = multiprocessing.get_context("fork") if may_fork else multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            worker = context.Process(target=_serve, args=(theirs, self._task, self._items), daemon=True)
            worker.start()
        self._workers[ours] = worker

    def _hand_out(self, connection: Any) -> None:
        if self._waiting:
            with suppress(ConnectionError):  # The next read tells of it.
                connection.send(self._waiting.popleft())

    def _collect(self) -> None:
        connection: Any
        for connection in wait(self._workers):
            try:
                self._ready.update(connection.recv())
            except (EOFError, OSError):
                raise WorkerDied from None
            self._hand_out(connection)

    def _stop(self) -> None:
        for worker in self._workers.values():
            worker.kill()  # It has written nothing, and a fork may have inherited a handler for SIGTERM.
        for connection, worker in self._workers.items():
            worker.join()
            connection.close()
