"""What git knows: the files of a folder, and the lines that changed."""

import codecs
import os
import re
import subprocess

from macromigrate.model import UsageError

ChangedLines = dict[str, frozenset[int] | None]  # By absolute path. None is a whole new file.
_DIFF = (
    "diff --unified=0 --inter-hunk-context=0 --find-renames --text --no-color --no-ext-diff --no-textconv "
    "--no-relative --no-prefix --output-indicator-new=> --output-indicator-old=<"
).split()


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


def files_in(folder: str) -> list[str]:
    """Tracked and untracked files, less the ignored ones, or nothing if git cannot tell."""
    try:
        return _listed(folder, "--cached")
    except UsageError:
        return []


def _changed(repository: str, *base: str) -> dict[str, frozenset[int]]:
    """The lines of the working tree that differ from `base`, or from the index."""
    lines: dict[str, set[int]] = {}
    current: set[int] = set()
    pattern = rb"^(?:\+\+\+ (.*?)\t?$|@@ \S+ \+(\d+)(?:,(\d+))? @@)"
    for name, first, count in re.findall(pattern, _git(repository, *_DIFF, *base, "--"), re.M):
        if name:
            name = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
            current = lines.setdefault(os.path.join(repository, os.fsdecode(name)), set())
        else:
            current.update(range(int(first), int(first) + int(count or 1)))
    return {path: frozenset(numbers) for path, numbers in lines.items()}


def changed_since(repository: str, ref: str) -> ChangedLines:
    """Like a pull request, this compares with the point where the branch left `ref`."""
    base = _git(repository, "merge-base", "--end-of-options", ref, "HEAD").decode().strip()
    untracked = dict.fromkeys(os.path.join(repository, name) for name in _listed(repository))
    return {**_changed(repository, base), **untracked}


def staged(repository: str) -> ChangedLines:
    """The staged lines, numbered as they stand in the working tree."""
    has_commit = _git(repository, "rev-list", "--ignore-missing", "--max-count=1", "HEAD")
    base = "HEAD" if has_commit else _git(repository, "hash-object", "-t", "tree", "--stdin").decode().strip()
    unstaged = _changed(repository)
    return {
        path: lines - unstaged.get(path, frozenset()) for path, lines in _changed(repository, base).items()
    }
