"""Finds the lines that `--since` and `--staged` look at."""

import os
import re
from bisect import bisect_right
from typing import NamedTuple

from macromigrate.model import UsageError
from macromigrate.run.git import Repository

ChangedLines = dict[str, frozenset[int] | None]  # The keys are absolute paths. None is a whole new file.
# Each of these overrides a setting that a user may have. An old git knows them all.
_DIFF = (
    "diff --unified=0 --inter-hunk-context=0 --find-renames --text --no-color --no-ext-diff --no-textconv "
    "--no-prefix --ignore-submodules"
).split()
_NEW_PATH = re.compile(rb"^\+\+\+ (?P<path>.*?)\t?$", re.M)  # +++ src/a.cc
_HUNK = re.compile(
    rb"""^@@[ ]-(?P<old>\d+)(?:,(?P<removed>\d+))?      # @@ -12,2
            [ ]\+(?P<new>\d+)(?:,(?P<added>\d+))?[ ]@@  #    +12,3 @@
    """,
    re.M | re.X,
)


class _Hunk(NamedTuple):
    old: range
    new: range


def changed_since(repository: Repository, ref: str) -> ChangedLines:
    """Returns the lines changed since the branch left `ref`, as a pull request shows them."""
    untracked = map(repository.absolute, repository.records("ls-files", "--others", "--exclude-standard"))
    return {**_changed(repository, _branch_point(repository, ref)), **dict.fromkeys(untracked)}


def staged(repository: Repository) -> ChangedLines:
    """Returns the staged lines, numbered as they stand in the working tree."""
    unstaged = _hunks(repository)
    return {
        path: frozenset(now for line in lines for now in _moved(line, unstaged.get(path, [])))
        for path, lines in _changed(repository, "--cached").items()
    }


def staged_files(repository: Repository) -> set[str]:
    return set(map(repository.absolute, repository.records("diff", "--cached", "--name-only")))


def _branch_point(repository: Repository, ref: str) -> str:
    commit = (
        "" if ref.startswith("-") else repository.run("rev-parse", "--verify", "-q", ref).decode().strip()
    )
    if base := commit and repository.run("merge-base", commit, "HEAD").decode().strip():
        return base
    problem = f"'{ref}' and HEAD have no common ancestor" if commit else f"git knows no commit '{ref}'"
    if repository.run("rev-parse", "--is-shallow-repository").startswith(b"true"):
        problem += (
            ", in this shallow clone. Fetch the history with `git fetch --unshallow origin "
            '"+refs/heads/*:refs/remotes/origin/*"`, or give actions/checkout `fetch-depth: 0`'
        )
    raise UsageError(f"--since: {problem}")


def _hunks(repository: Repository, *options: str) -> dict[str, list[_Hunk]]:
    hunks = {}
    # It goes file by file, since an added line `++ i;` looks like a path, but comes after the real one.
    for section in repository.run(*_DIFF, *options, "--").split(b"\ndiff --"):
        if header := _NEW_PATH.search(section):
            hunks[repository.absolute(os.fsdecode(_unquoted(header["path"])))] = [
                _Hunk(_lines(hunk["old"], hunk["removed"]), _lines(hunk["new"], hunk["added"]))
                for hunk in _HUNK.finditer(section)
            ]
    return hunks


def _unquoted(name: bytes) -> bytes:
    """Decodes a name that git has written as a C string, such as `"caf\\303\\251.cc"`."""
    return name[1:-1].decode("unicode_escape").encode("latin-1") if name.startswith(b'"') else name


def _lines(first: bytes, count: bytes | None) -> range:
    # An empty range is numbered by the line before it.
    start = int(first) + 1 if count == b"0" else int(first)
    return range(start, start + int(count or 1))


def _changed(repository: Repository, *options: str) -> dict[str, frozenset[int]]:
    return {
        path: frozenset(line for hunk in hunks for line in hunk.new)
        for path, hunks in _hunks(repository, *options).items()
    }


def _moved(line: int, hunks: list[_Hunk]) -> range:
    """Returns where a line is after the hunks. One that they replace becomes all of its replacement."""
    index = bisect_right(hunks, line, key=lambda hunk: hunk.old.start)
    if index and line in hunks[index - 1].old:
        return hunks[index - 1].new
    line += hunks[index - 1].new.stop - hunks[index - 1].old.stop if index else 0
    return range(line, line + 1)
