"""Runs one unit's compiler, and reads its errors. g++ and clang print the same forms, in another order."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.model import UsageError
from macromigrate.text.reading import read_or_nothing
from macromigrate.verify.database import Unit

_DIAGNOSTIC = re.compile(
    r"""(?P<file>\S.*?):(?P<line>\d+):(?:\d+:)?[ ]+              # a.cc:12:5:
        (?:(?P<level>(?:fatal[ ])?error|warning|note):[ ])?      # error:
        (?P<message>.*)                                          # no match for 'operator<<'
    """,
    re.X,
)


class Error(NamedTuple):
    """Holds one error. `places` are the files and lines that it, its macros and its templates name."""

    message: str
    places: list[tuple[str, int]]
    context: list[str]  # This is what the compiler says about the instantiations.


class Compilation(NamedTuple):
    errors: list[Error]
    files: set[str]
    output: str


@cache
def _is_clang(compiler: str) -> bool:
    try:
        return (
            b"clang"
            in subprocess.run([compiler, "--version"], capture_output=True, stdin=subprocess.DEVNULL).stdout
        )
    except OSError as error:
        raise UsageError(f"the compiler '{compiler}' cannot be run: {error.strerror}") from None


def compile_unit(
    unit: Unit, scratch: str, redirect: Callable[[str], str], extra: tuple[str, ...]
) -> Compilation:
    """Checks syntax, with each path redirected. With `-M` in `extra`, it only lists the files read."""
    flags = [redirect(flag) if is_path else flag for flag, is_path in unit.flags]
    if _is_clang(unit.compiler):
        flags += [
            "-ferror-limit=0",
            "-fmacro-backtrace-limit=0",
            "-fno-caret-diagnostics",
            "-Qunused-arguments",
            "-W#pragma-messages",
        ]
    else:
        flags += ["-fno-diagnostics-show-caret", "-fno-canonical-system-headers"]
    handle, listing = tempfile.mkstemp(dir=scratch)
    os.close(handle)  # On Windows the compiler could not write to an open file.
    mode = [] if "-M" in extra else ["-fsyntax-only", "-MD"]
    done = subprocess.run(
        [
            unit.compiler,
            *flags,
            *extra,
            "-ftemplate-backtrace-limit=0",
            *mode,
            "-MF",
            listing,
            redirect(unit.file),
        ],
        cwd=unit.directory if os.path.isdir(unit.directory) else scratch,
        env={**os.environ, "LC_ALL": "C", "CCACHE_DISABLE": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    files, output = _prerequisites(_text(read_or_nothing(listing))), _text(done.stderr)
    with suppress(FileNotFoundError):  # A failing compiler may have removed it.
        os.unlink(listing)
    errors = read_errors(output) if done.returncode else []
    if done.returncode and not errors:
        errors = [
            Error(output.strip().partition("\n")[0] or f"the compiler exited with {done.returncode}", [], [])
        ]
    return Compilation(errors, files, output)


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape").replace("\r\n", "\n")


def _prerequisites(rule: str) -> set[str]:
    r"""Returns the files after the colon of a rule for make, such as `a.o: a.cc my\ header.h`."""
    _target, *names = re.split(r"(?<!\\)\s+", rule.replace("\\\n", " ").strip())
    return {name.replace("\\ ", " ").replace("\\#", "#").replace("$$", "$") for name in names}


def read_errors(output: str) -> list[Error]:
    errors: list[Error] = []
    before = Error("", [], [])  # g++ names the instantiations once, before the errors in them.
    current: Error | None = None
    for line in output.split("\n"):
        match = None if line.startswith("In file included") else _DIAGNOSTIC.match(line)
        if not match:
            if re.search(r": (?:In|At) ", line):
                before = Error("", [], [line])
            continue
        place, level, message = (
            (portable.with_slashes(match["file"]), int(match["line"])),
            match["level"],
            match["message"],
        )
        if level is None:
            before.places.append(place)
        elif level == "warning" or "#pragma message" in message:
            current = None
        elif level != "note":
            current = Error(message, [place, *before.places], list(before.context))
            errors.append(current)
        elif current:
            current.places.insert(len(current.places) - len(before.places), place)
            current.context.append(message)
    return errors
