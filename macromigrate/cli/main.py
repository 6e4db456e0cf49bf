"""Starts the command line. Each subcommand's module is imported only when it runs."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from macromigrate.cli.arguments import COMMANDS, parser_for, top_parser
from macromigrate.model import FileError, UsageError, WorkerDied

_INTERRUPTED, _PIPE_CLOSED = 130, 141
_FILES_ARE_WHOLE = "Every file is whole, either as it was or fully migrated; run again to finish."


def _dispatch(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        top_parser().parse_args(words)
    command, *words = words
    while "--verify-flag" in words[:-1]:  # Its value starts with a dash, which argparse would refuse.
        at = words.index("--verify-flag")
        words[at : at + 2] = ["=".join(words[at : at + 2])]
    parser = parser_for(command)
    arguments, unplaced = parser.parse_known_args(words)
    if unplaced:  # Only paths on both sides of a flag need the slower parse.
        arguments = parser.parse_intermixed_args(words)
    status: int = import_module(f"macromigrate.cli.{command}").main(arguments)
    sys.stdout.flush()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except BrokenPipeError:
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        print(f"\nmacromigrate: interrupted. {_FILES_ARE_WHOLE}", file=sys.stderr)
        return _INTERRUPTED
    except WorkerDied:
        problem = f"a worker process died. {_FILES_ARE_WHOLE}"
    except (UsageError, FileError) as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename or 'output'}: {error.strerror}"
    print(f"macromigrate: error: {problem}", file=sys.stderr)
    return 2


def run() -> NoReturn:
    """Runs the command line as a process, and ends that process."""
    gc.disable()  # The runner collects between files, which takes a fraction of the time.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Like Ctrl-C, it leaves no temporary file.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    status = main()
    sys.stderr.flush()
    # All is written. Tearing down the interpreter would add a tenth to a short run.
    os._exit(status)
