"""What git knows: the files of a folder, and the lines that changed."""

import os
import re
import subprocess
from bisect import bisect_right
from contextlib import suppress
from typing import NamedTuple

from macromigrate.model import UsageError

ChangedLines = dict[str, frozenset[int] | None]  # By absolute path. None is a whole new file.
_DIFF = (
    "diff --unified=0 --inter-hunk-context=0 --find-renames --text --no-color --no-ext-diff --no-textconv "
    "--no-relative --no-prefix --output-indicator-new=> --output-indicator-old=<"
).split()
_HEADER = re.compile(
    rb"""^\+\+\+[ ](?P<path>.*?)\t?$                   # +++ src/a.cc
       | ^@@[ ]-(?P<old>\d+)(?:,(?P<removed>\d+))?     # @@ -12,2 +12,3 @@
            [ ]\+(?P<new>\d+)(?:,(?P<added>\d+))?[ ]@@
    """,
    re.M | re.X,
)


def _git(folder: str, *arguments: str) -> bytes:
    # Inside a hook, git points these at its own repository, which may not be the folder's.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")
    }
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError as error:
        raise UsageError(f"git cannot be run: {error.strerror}") from None
    if done.returncode:
        raise UsageError(
            f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip() or 'no common ancestor'}"
        )
    return done.stdout


def _listed(folder: str, *options: str) -> list[str]:
    listing = os.fsdecode(_git(folder, "ls-files", "-z", "--others", "--exclude-standard", *options))
    return listing.split("\0")[:-1]


def files_in(folder: str) -> list[str] | None:
    """The files that are not ignored. None if git cannot tell, or ignores the folder itself."""
    try:
        listed = _listed(folder, "--cached")
    except UsageError:
        return None
    with suppress(UsageError):  # It fails for a folder that is not ignored.
        if not listed and _git(os.path.dirname(folder), "check-ignore", "--", os.path.basename(folder)):
            return None
    return listed


class _Hunk(NamedTuple):
    old: range
    new: range


def _hunks(repository: str, *options: str) -> dict[str, list[_Hunk]]:
    hunks: dict[str, list[_Hunk]] = {}
    current: list[_Hunk] = []
    for header in _HEADER.finditer(_git(repository, *_DIFF, *options, "--")):
        if header["path"]:
            current = hunks.setdefault(os.path.join(repository, os.fsdecode(_unquoted(header["path"]))), [])
        else:
            current.append(
                _Hunk(_lines(*header.group("old", "removed")), _lines(*header.group("new", "added")))
            )
    return hunks


def _unquoted(name: bytes) -> bytes:
    """git writes an unusual name as a C string, such as `"caf\\303\\251.cc"`."""
    return name[1:-1].decode("unicode_escape").encode("latin-1") if name.startswith(b'"') else name


def _lines(first: bytes, count: bytes | None) -> range:
    start = (
        int(first) + 1 if count == b"0" else int(first)
    )  # An empty range is numbered by the line before it.
    return range(start, start + int(count or 1))


def _changed(repository: str, *options: str) -> dict[str, frozenset[int]]:
    return {
        path: frozenset(line for hunk in hunks for line in hunk.new)
        for path, hunks in _hunks(repository, *options).items()
    }


def changed_since(repository: str, ref: str) -> ChangedLines:
    """Like a pull request, this compares with the point where the branch left `ref`."""
    base = _git(repository, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
    untracked = dict.fromkeys(os.path.join(repository, name) for name in _listed(repository))
    return {**_changed(repository, base), **untracked}


def staged(repository: str) -> ChangedLines:
    """The staged lines, numbered as they stand in the working tree."""
    unstaged = _hunks(repository)
    return {
        path: frozenset(now for line in lines for now in _moved(line, unstaged.get(path, [])))
        for path, lines in _changed(repository, "--cached").items()
    }


def _moved(line: int, hunks: list[_Hunk]) -> range:
    """Where a line is after the hunks. One that they replace is all of its replacement."""
    index = bisect_right(hunks, line, key=lambda hunk: hunk.old.start)
    if index and line in hunks[index - 1].old:
        return hunks[index - 1].new
    line += hunks[index - 1].new.stop - hunks[index - 1].old.stop if index else 0
    return range(line, line + 1)
