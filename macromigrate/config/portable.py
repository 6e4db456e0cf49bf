"""Wraps the functions of `os.path` that would give backslashes on Windows.

Inside the program every path has forward slashes, as includes, patterns and git do: `C:/src/a.cc`.
Windows takes these too, so only what comes in has to be converted.
"""

import os
from collections.abc import Iterable


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def join(first: str, *others: str) -> str:
    return with_slashes(os.path.join(first, *others))


def normpath(path: str) -> str:
    return with_slashes(os.path.normpath(path))


def abspath(path: str) -> str:
    return with_slashes(os.path.abspath(path))


def realpath(path: str | os.PathLike[str]) -> str:
    return with_slashes(os.path.realpath(path))


def getcwd() -> str:
    """Returns the real working folder. Windows may give it by a short name or through a link."""
    return realpath(os.getcwd())


def relpath(path: str, start: str = ".") -> str:
    """Returns the path relative to `start`. A path on another drive stays absolute."""
    try:
        return with_slashes(os.path.relpath(path, start))
    except ValueError:
        return path


def below(base: str, path: str) -> str:
    """Returns the place for a copy: `/src` goes to `BASE/src`, and `C:/src` to `BASE/C/src`."""
    drive, rest = os.path.splitdrive(path)
    return f"{base}/{drive.strip('/:')}{rest}" if drive else base + path


def commonpath(paths: Iterable[str]) -> str:
    """Returns the deepest folder above the absolute paths, or the working folder if their drives differ."""
    try:
        return with_slashes(os.path.commonpath(list(paths)))
    except ValueError:
        return getcwd()
