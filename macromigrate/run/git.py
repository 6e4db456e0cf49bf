"""Asks git, in a way that depends neither on the user's settings nor on a hook's environment."""

import os
import subprocess
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.model import UsageError

# In a hook, the first of these describe git's own repository, which may not be the one that we ask about.
# The others would change what our options mean.
_MISLEADING = frozenset(
    (
        "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_DIFF_OPTS "
        "GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS"
    ).split()
)
_SUBMODULE_MODE = "160000"


class Listing(NamedTuple):
    """Holds absolute paths. `repositories` are submodules, and untracked clones and worktrees."""

    files: list[str]
    repositories: list[str]


class Repository:
    def __init__(self, top: str) -> None:
        self.top = top
        self._prefix = portable.join(top, "")
        self._environment = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
        # During `git commit -a`, what will be committed is in a temporary index beside the real one.
        if index := os.environ.get("GIT_INDEX_FILE"):
            own = os.fsdecode(self.run("rev-parse", "--absolute-git-dir")).removesuffix("\n")
            if os.path.dirname(portable.realpath(index)) == portable.realpath(own):
                self._environment["GIT_INDEX_FILE"] = portable.realpath(index)

    def run(self, *arguments: str) -> bytes:
        """Returns git's output. Status 1 with no complaint is git's way to say "none", and gives b""."""
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.top,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )
        except OSError as error:
            raise UsageError(
                f"{self.top} is a git repository, but git cannot be run: {error.strerror}"
            ) from None
        if done.returncode and (done.stderr or done.returncode != 1):
            raise UsageError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def absolute(self, name: str) -> str:
        return self._prefix + name

    def records(self, command: str, *options: str) -> list[str]:
        """Runs a git command with `-z`, and returns the records that it prints."""
        return os.fsdecode(self.run(command, "-z", *options)).split("\0")[:-1]

    def listing(self, folder: str) -> Listing | None:
        """Lists what is in a folder and not ignored, or returns None if the folder itself is ignored."""
        inside, listing = portable.relpath(folder, self.top), Listing([], [])
        pathspec = [] if folder == self.top else [f":(literal){inside}"]
        records = self.records("ls-files", "-t", "--stage", "--others", "--exclude-standard", "--", *pathspec)
        if pathspec and not records and self.run("check-ignore", "--", f"./{inside}"):
            return None
        for record in records:
            # "? new.cc" and "? clone/" are untracked, and "H 100644 e69de29 0\told.cc" is tracked.
            name = record[2:] if record[0] == "?" else record.partition("\t")[2]
            if name.endswith("/") or (record[0] != "?" and record.startswith(_SUBMODULE_MODE, 2)):
                listing.repositories.append(self.absolute(name.rstrip("/")))
            else:
                listing.files.append(self.absolute(name))
        return listing
