"""Adds colour and progress, for when a person is watching."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

T = TypeVar("T")
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_QUIET_SECONDS = 0.4
_REFRESH_SECONDS = 0.1


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Escapes the control characters in a text.

    Source text and file names must not be able to drive the terminal, or to forge a line.
    """
    if text.isprintable():
        return text
    return re.sub(r"[\0-\x08\n-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)


def valid_unicode(text: str) -> str:
    """Replaces the bytes of another encoding, which JSON and HTML cannot carry."""
    return text if text.isascii() else text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


class Painter:
    def __init__(self, stream: TextIO) -> None:
        wanted = stream.isatty() and os.environ.get("TERM") != "dumb"
        self.enabled = not os.environ.get("NO_COLOR") and (wanted or bool(os.environ.get("FORCE_COLOR")))

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.enabled else text


def with_progress(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Passes the items on. A bar appears once the run has taken long enough to be noticed."""
    iterator, done, started = iter(items), 0, time.monotonic()
    if sys.stderr.isatty():
        for item in iterator:
            yield item
            done += 1
            if time.monotonic() - started > _QUIET_SECONDS and done < total:
                yield from _with_bar(iterator, done, total, label)
    yield from iterator


def _with_bar(items: Iterator[T], done: int, total: int, label: str) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # There is no refresh thread, since workers may yet be forked.
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    with bar:
        task, refreshed = bar.add_task(label, total=total, completed=done), 0.0
        for item in items:
            yield item
            bar.advance(task)
            if time.monotonic() - refreshed > _REFRESH_SECONDS:
                bar.refresh()
                refreshed = time.monotonic()
