"""Forked workers. They start 15 ms sooner than a ProcessPoolExecutor's, which is much of a short run.

The parent writes tickets, each the index of an item, to one pipe that all workers read. Each worker answers
on a pipe of its own, with a pickle.
"""

import fcntl
import io
import os
import pickle
import select
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from macromigrate.model import WorkerDied

_NUMBER = 8  # Bytes of a ticket. A pipe delivers so few in one piece.
_TICKETS_AHEAD = 512  # As many as the smallest pipe holds, so that workers go on while their parent is busy.
_PIPE_BYTES = 1 << 19


def map_unordered(
    task: Callable[[Any], Any], items: Sequence[Any], workers: int
) -> Generator[Any, None, None]:
    tickets, ticket_office = os.pipe()
    children: dict[int, int] = {}  # The process at the other end of each pipe.
    readable = select.poll()
    try:
        for _ in range(workers):
            ours, theirs = os.pipe()
            with suppress(PermissionError):
                fcntl.fcntl(theirs, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
            if not (child := os.fork()):
                try:
                    # With these closed, it ends at its next answer if the parent dies.
                    for descriptor in (ticket_office, ours, *children):
                        os.close(descriptor)
                    _serve(task, items, tickets, theirs)
                finally:
                    os._exit(1)
            children[ours] = child
            os.close(theirs)
            readable.register(ours, select.POLLIN)
        unissued = (index.to_bytes(_NUMBER) for index in range(len(items)))
        os.write(ticket_office, b"".join(islice(unissued, _TICKETS_AHEAD)))
        answering = chain.from_iterable(iter(readable.poll, None))
        for pipe, _ in islice(answering, len(items)):
            os.write(ticket_office, next(unissued, b""))
            answer = _receive(pipe)
            if isinstance(answer, Exception):
                raise answer
            yield answer
    finally:
        _stop(children)
        os.close(tickets)
        os.close(ticket_office)


def _serve(task: Callable[[Any], Any], items: Sequence[Any], tickets: int, answers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, once.
    with open(answers, "wb") as pipe:
        while ticket := os.read(tickets, _NUMBER):
            try:
                answer = task(items[int.from_bytes(ticket)])
            except Exception as error:
                answer = error
            pickle.dump(answer, pipe)
            pipe.flush()


def _receive(pipe: int) -> Any:
    # With so small a buffer nothing of the next answer is read, which `poll` would then not announce.
    with io.BufferedReader(io.FileIO(pipe, closefd=False), buffer_size=1) as answers:
        try:
            return pickle.load(answers)
        except (EOFError, pickle.UnpicklingError):
            raise WorkerDied from None


def _stop(children: dict[int, int]) -> None:
    """Workers write no files, so they can be killed at any time. A host program may reap them for us."""
    for pipe, child in children.items():
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)
        os.close(pipe)
    for child in children.values():
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
