"""Reads compile_commands.json into commands that check syntax and write nothing."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.config.project import CPP_SUFFIXES, suffix_of
from macromigrate.model import UsageError

_LAUNCHERS = ("ccache", "sccache", "distcc", "icecc", "buildcache", "env")
_UNSUPPORTED_COMPILERS = ("nvcc", "cl", "clang-cl", "nasm", "yasm", "as", "gfortran")
_DROPPED_WITH_VALUE = (
    "-o --output -MF -MT -MQ -MJ --serialize-diagnostics -include-pch -dumpdir -dumpbase -aux-info "
    "-dependency-file"
).split()
_DROPPED = re.compile(
    r"""# What is made, and where: -c, -oa.o
        -[cSE] | -o.+ | --output=.* | -fmodule-output.* | -emit-pch | -Winvalid-pch
        # Lists of dependencies: -MMD, -MFa.d
      | -M(?:M?D? | [PG] | [FTQJ].+) | -Wp,-M.* | -fdeps-.*
        # Other files written on the side: -save-temps=obj
      | --?save-temps.* | -gsplit-dwarf | --coverage | -ftest-coverage | -fprofile-arcs | -fdump-.*
      | -fopt-info.* | -ftime-trace.* | -fstack-usage | -fcallgraph-info.* | -fsave-optimization-record.*
        # Stopping early: -fmax-errors=1
      | -Wfatal-errors | -fmax-errors=.* | -ferror-limit=.*
        # How errors are printed: -fdiagnostics-color=always
      | -f(?:no-)?(?:color-)?diagnostics(?:-color|-format)?(?:=.*)? | -fmessage-length=.*
    """,
    re.X,
)
_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
_PATH_OPTIONS = (*_FOLDER_OPTIONS, "-include", "-imacros")
_DEEPEST_RESPONSE_FILE = 8


class Unit(NamedTuple):
    """Holds one compile command. `flags` pairs each argument with whether it is an absolute path."""

    file: str
    directory: str
    compiler: str
    flags: tuple[tuple[str, bool], ...]

    @property
    def include_folders(self) -> tuple[str, ...]:
        pairs = pairwise(self.flags)
        return tuple(
            value for (option, _), (value, is_path) in pairs if is_path and option in _FOLDER_OPTIONS
        )

    @property
    def is_supported(self) -> bool:
        is_c_family = suffix_of(self.file) in (*CPP_SUFFIXES, ".c")
        return is_c_family and _program(self.compiler) not in _UNSUPPORTED_COMPILERS


def load(path: str, extra_flags: tuple[str, ...]) -> list[Unit]:
    path = portable.join(path, "compile_commands.json") if os.path.isdir(path) else path
    try:
        with open(path, "rb") as file:
            entries = json.load(file)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: not a compilation database: {error}") from None
    if not isinstance(entries, list):
        raise UsageError(f"{path}: not a compilation database: expected a list of entries")
    words = [
        word
        for flag in extra_flags
        for word in (flag.split(" ", 1) if flag.split(" ")[0] in _PATH_OPTIONS else [flag])
    ]
    extra = tuple(_flags(words, portable.getcwd(), ""))
    units = []
    for number, entry in enumerate(entries, 1):
        try:
            units.append(_unit(entry, os.path.dirname(portable.abspath(path)), extra))
        except (ValueError, OSError) as error:
            raise UsageError(f"{path}: entry {number}: {error}") from None
    return list(dict.fromkeys(units))


def _program(path: str) -> str:
    return os.path.basename(path).lower().removesuffix(".exe")


def _split(command: str) -> list[str]:
    if sys.platform != "win32":
        return shlex.split(command)
    # On Windows a backslash escapes only before a double quote, and a single quote is plain text.
    words = shlex.shlex(re.sub(r'\\(?!\\*")', r"\\\\", command), posix=True)
    words.whitespace_split, words.commenters, words.quotes = True, "", '"'
    return list(words)


def _unit(entry: object, folder: str, extra: tuple[tuple[str, bool], ...]) -> Unit:
    match entry:
        case {"directory": str(directory), "file": str(file), "arguments": [*words]}:
            pass
        case {"directory": str(directory), "file": str(file), "command": str(command)}:
            words = _split(command)
        case _:
            raise ValueError("expected 'directory', 'file', and 'arguments' or 'command'")
    if not all(isinstance(word, str) and "\0" not in word for word in words):
        raise ValueError("'arguments' must be a list of strings")
    directory = portable.realpath(portable.join(folder, directory))
    file = portable.realpath(portable.join(directory, file))
    while words and (_program(words[0]) in _LAUNCHERS or re.match(r"\w+=", words[0])):
        del words[0]
    if not words or words[0].startswith("-"):
        raise ValueError("the command names no compiler")
    compiler = portable.join(directory, words[0]) if os.path.dirname(words[0]) else words[0]
    return Unit(
        file, directory, compiler, (*_flags(list(_expanded(words[1:], directory)), directory, file), *extra)
    )


def _expanded(words: list[str], directory: str, depth: int = 0) -> Iterator[str]:
    """Returns the words, with each response file (`@flags.rsp`) replaced by its own.

    One that is missing stays as it is, so the compiler says so, and only this unit is unverified.
    """
    for word in words:
        named = word.removeprefix("@").removeprefix("-fmodule-mapper=")
        path = portable.join(directory, named)
        # CMake names a map of modules for every C++20 unit, and writes it only during the build.
        if word.endswith(".modmap") and not os.path.exists(path):
            continue
        if word.startswith("@") and depth < _DEEPEST_RESPONSE_FILE and os.path.isfile(path):
            with open(path, errors="surrogateescape") as file:
                yield from _expanded(_split(file.read()), directory, depth + 1)
        else:
            yield word


def _flags(words: list[str], directory: str, source: str) -> Iterator[tuple[str, bool]]:
    """Returns the arguments to keep, each with whether it is an absolute path."""
    # CMake passes a precompiled header to clang as `-Xclang -include -Xclang PATH`.
    wrapped = {
        at
        for at, word in enumerate(words)
        if word in ("-include", "-include-pch") and words[at - 1] == "-Xclang"
    }
    remaining = (
        word for at, word in enumerate(words) if not (word == "-Xclang" and {at - 1, at + 1} & wrapped)
    )
    # `-w` is dropped, since it would also hide the marks that show which checks were compiled.
    silenced = "-w" in words
    for word in remaining:
        option = next((option for option in _PATH_OPTIONS if word.startswith(option)), None)
        if word in _DROPPED_WITH_VALUE:
            next(remaining, None)
        elif option:
            value = word[len(option) :] or next(remaining, "")
            whole = portable.realpath(portable.join(directory, value))
            yield option, False
            yield (whole, True) if os.path.exists(whole) else (value, False)
        elif silenced and (word == "-w" or word.startswith("-Werror")):
            continue
        elif word.startswith("-"):
            if word != "--" and not _DROPPED.fullmatch(word):
                yield word, False
        elif portable.realpath(portable.join(directory, word)) != source:
            yield word, False


def require_compilers(units: list[Unit]) -> None:
    for unit in units:
        if not shutil.which(unit.compiler):
            raise UsageError(
                f"the compiler '{unit.compiler}', which builds {portable.relpath(unit.file)}, was not found"
            )
