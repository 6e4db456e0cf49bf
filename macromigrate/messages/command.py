"""Gives batches of entries to the user's own program, and reads the answers from its output."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from importlib.resources import files
from itertools import islice
from typing import IO, NamedTuple

from macromigrate.messages.entries import MessageEntry
from macromigrate.messages.storage import as_lines
from macromigrate.model import UsageError
from macromigrate.words import Answer

_BATCH_SIZE = 20
_BATCHES_AT_ONCE = 4
_HEAD_START_SECONDS = 3
_LONGEST_OUTPUT = 4 * 1024 * 1024
_MOST_OBJECTS = 1000
_POLL_SECONDS = 0.05
_LONGEST_COMPLAINT = 200
_OBJECT_START = re.compile(r'\{\s*"')
_NOT_SENT = ("generated", "answered_by")


class Reply(NamedTuple):
    """A reply holds the entries of one batch that were answered. `failure` says why the others were not."""

    answered: list[MessageEntry]
    unanswered: int
    failure: str


class _BatchFailed(Exception):
    """The command gave nothing that can be read. The argument says what it did."""


def instructions() -> str:
    return files("macromigrate.messages").joinpath("instructions.md").read_text(encoding="utf-8")


def in_batches(entries: Sequence[MessageEntry]) -> list[Sequence[MessageEntry]]:
    return [entries[start : start + _BATCH_SIZE] for start in range(0, len(entries), _BATCH_SIZE)]


def answers_in(output: str) -> dict[str, Answer]:
    """Finds the answers by their ids, also in a list, in a code fence or among prose."""
    answers, decoder = {}, json.JSONDecoder()
    for start in islice(_OBJECT_START.finditer(output), _MOST_OBJECTS):
        with suppress(ValueError, RecursionError):
            match found := decoder.raw_decode(output, start.start())[0]:
                case {"id": str(name), "message": str(message)}:
                    kind = found.get("kind")
                    answers[name] = Answer(message, kind if isinstance(kind, str) else None)
    return answers


class MessageCommand:
    """Runs the user's command. Its line is split into words as by a shell, but no shell runs it."""

    def __init__(self, line: str, timeout: int) -> None:
        try:
            words = shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)
        except ValueError as error:
            raise UsageError(f"--message-command: {str(error).lower()}") from None
        program = shutil.which(words[0]) if words else None
        if program is None:
            raise UsageError(f"--message-command: there is no program {''.join(words[:1])!r} to run")
        if timeout <= 0:
            raise UsageError("--message-timeout must be at least 1")
        self._words = [program, *words[1:]]
        self._timeout = timeout
        self._instructions = instructions().encode()
        self._is_stopped = threading.Event()

    def replies(self, batches: Sequence[Sequence[MessageEntry]]) -> Generator[Reply, None, None]:
        """Yields one reply for each batch, as they arrive. Closing it ends the commands that still run."""
        pool = ThreadPoolExecutor(_BATCHES_AT_ONCE)
        try:
            # A program may set itself up on first use, as `llm` does, and fail if two copies do so.
            asked = [pool.submit(self._ask, batch) for batch in batches[:1]]
            wait(asked, _HEAD_START_SECONDS)
            asked += (pool.submit(self._ask, batch) for batch in batches[1:])
            for future in as_completed(asked):
                yield future.result()
        finally:
            self._is_stopped.set()
            pool.shutdown(cancel_futures=True)

    def _ask(self, batch: Sequence[MessageEntry]) -> Reply:
        fresh = (entry.with_answer(Answer()).fields for entry in batch)
        sent = (MessageEntry({key: each[key] for key in each if key not in _NOT_SENT}) for each in fresh)
        try:
            answers = answers_in(self._run(self._instructions + b"\n" + as_lines(sent)))
        except _BatchFailed as failure:
            return Reply([], len(batch), str(failure))
        except OSError as error:
            return Reply([], len(batch), f"could not be run: {error.strerror}")
        answered = [entry.with_answer(answers[entry.id], "command") for entry in batch if entry.id in answers]
        failure_text = "left some out" if answered else "gave no answer in JSON"
        return Reply(answered, len(batch) - len(answered), failure_text)

    def _run(self, prompt: bytes) -> str:
        """Runs the command on a prompt, and returns its output.

        Files stand in for pipes, which would block on a command that never reads or closes them.
        """
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            given.write(prompt)
            given.seek(0)
            process = subprocess.Popen(
                self._words, stdin=given, stdout=out, stderr=err, start_new_session=True
            )
            try:
                self._wait(process, (out, err))
            finally:
                _end(process)
            if process.returncode:
                complaint = "".join(_text_of(err).strip().splitlines()[-1:])[:_LONGEST_COMPLAINT]
                raise _BatchFailed(f"failed with status {process.returncode}: {complaint}".removesuffix(": "))
            return _text_of(out)

    def _wait(self, process: "subprocess.Popen[bytes]", outputs: Sequence[IO[bytes]]) -> None:
        started = time.monotonic()
        while not self._is_stopped.is_set():
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
                return
            if time.monotonic() - started > self._timeout:
                raise _BatchFailed(f"timed out after {self._timeout} s (see --message-timeout)")
            if any(os.fstat(output.fileno()).st_size > _LONGEST_OUTPUT for output in outputs):
                raise _BatchFailed("wrote far more than a batch of answers")


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends a command that still runs, together with the programs that it started."""
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _text_of(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_LONGEST_OUTPUT).decode(errors="replace")
