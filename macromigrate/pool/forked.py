"""Forked workers. They start 15 ms sooner than a ProcessPoolExecutor's, which is much of a short run.

Each share has a pipe full of tickets for its items, which any worker can take. Each worker answers on a pipe
of its own, with one pickle for each item.
"""

import fcntl
import io
import os
import pickle
import select
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from macromigrate.model import WorkerDied

_TICKET_BYTES = 2
_MOST_TICKETS = 4096 // _TICKET_BYTES  # As many as the smallest pipe holds.
_PIPE_BYTES = 1 << 19


class _Queue:
    """Hands out each item once, to whichever process asks first."""

    def __init__(self, items: Sequence[Any]) -> None:
        self._items = items
        self._per_ticket = 1 + len(items) // _MOST_TICKETS
        self.tickets, office = os.pipe()
        count = len(items[:: self._per_ticket])
        os.write(office, b"".join(number.to_bytes(_TICKET_BYTES) for number in range(count)))
        os.close(office)

    def __iter__(self) -> Iterator[Any]:
        while ticket := os.read(self.tickets, _TICKET_BYTES):
            first = int.from_bytes(ticket) * self._per_ticket
            yield from self._items[first : first + self._per_ticket]


def map_unordered(task: Callable[[Any], Any], shares: Sequence[Sequence[Any]], workers: int) -> Iterator[Any]:
    queues = [_Queue(share) for share in shares]
    children: dict[int, int] = {}  # The process at the other end of each pipe.
    try:
        for own in range(workers):
            ours, theirs = os.pipe()
            with suppress(PermissionError):
                fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if not (child := os.fork()):
                try:
                    # With these closed, it ends at its next answer if the parent dies.
                    for descriptor in (ours, *children):
                        os.close(descriptor)
                    _serve(task, queues[own:] + queues[:own], theirs)
                finally:
                    os._exit(0)
            children[ours] = child
            os.close(theirs)
        yield from _answers(list(children), sum(map(len, shares)))
    finally:
        _stop(children)
        for queue in queues:
            os.close(queue.tickets)


def _serve(task: Callable[[Any], Any], queues: list[_Queue], answers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    with open(answers, "wb") as pipe:
        for queue in queues:
            for item in queue:
                try:
                    answer = task(item)
                except Exception as error:
                    answer = error
                pickle.dump(answer, pipe)
                pipe.flush()


def _answers(pipes: list[int], expected: int) -> Iterator[Any]:
    readable, still_open = select.poll(), len(pipes)
    for pipe in pipes:
        readable.register(pipe, select.POLLIN)
    while expected and still_open:
        for pipe, _ in readable.poll():
            try:
                answer = _receive(pipe)
            except (EOFError, pickle.UnpicklingError):
                readable.unregister(pipe)
                still_open -= 1
                continue
            if isinstance(answer, Exception):
                raise answer
            expected -= 1
            yield answer
    if expected:
        raise WorkerDied


def _receive(pipe: int) -> Any:
    # With so small a buffer nothing of the next answer is read, which `poll` would then not announce.
    with io.BufferedReader(io.FileIO(pipe, closefd=False), buffer_size=1) as answers:
        return pickle.load(answers)


def _stop(children: dict[int, int]) -> None:
    """Workers write no files, so they can be killed at any time. A host program may reap them for us."""
    for pipe, child in children.items():
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)
        os.close(pipe)
    for child in children.values():
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
