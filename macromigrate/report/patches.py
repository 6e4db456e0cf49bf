"""Writes the migration as patches by folder. Repairs come first, and the rest apply in any order."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.model import UsageError
from macromigrate.report.terminal import count, printable


class FileDiff(NamedTuple):
    path: str
    diff: bytes
    added_lines: int
    checks: int


def _folder(file: FileDiff) -> str:
    return posixpath.dirname(file.path)


def series(files: list[FileDiff], max_files: int, max_lines: int) -> Iterator[list[FileDiff]]:
    """Groups files into patches. A folder is split only if it must be, and small related ones share."""

    def fits(patch: list[FileDiff]) -> bool:
        return len(patch) <= max_files and sum(file.added_lines for file in patch) <= max_lines

    patch: list[FileDiff] = []
    for folder, group in groupby(
        sorted(files, key=lambda file: (_folder(file).split("/"), file.path)), _folder
    ):
        members = list(group)
        parent = posixpath.dirname(folder)
        related = bool(patch and parent) and f"{_folder(patch[0])}/".startswith(f"{parent}/")
        if patch and not (related and fits(patch + members)):
            yield patch
            patch = []
        for file in members:
            if patch and not fits([*patch, file]):
                yield patch
                patch = []
            patch.append(file)
    if patch:
        yield patch


def require_free(folder: str) -> None:
    """Refuses a folder that has patches already, since they would mix with the new series."""
    if os.path.exists(folder) and (
        not os.path.isdir(folder) or any(name.endswith(".patch") for name in os.listdir(folder))
    ):
        raise UsageError(f"{folder} is not a folder without patches; empty it or name another")


def write_series(
    folder: str, repairs: list[FileDiff], files: list[FileDiff], max_files: int, max_lines: int
) -> Iterator[str]:
    """Writes the patches, and yields a line about each."""
    os.makedirs(folder, exist_ok=True)
    named = [
        (
            repairs[first : first + max_files],
            "avoid name clashes",
            "Avoid name clashes with the checks' new header",
        )
        for first in range(0, len(repairs), max_files)
    ]
    for patch in series(files, max_files, max_lines):
        where = posixpath.commonpath([_folder(file) for file in patch]) or "the top folder"
        checks = count(sum(file.checks for file in patch), "check")
        named.append((patch, where, f"Migrate {checks} in {printable(where)}"))
    for number, (patch, name, subject) in enumerate(named, 1):
        slug = re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[-60:]
        path = portable.join(folder, f"{number:04}-{slug}.patch")
        with open(path, "xb") as out:
            out.write(os.fsencode(f"Subject: {subject}\n\n") + b"".join(file.diff for file in patch))
        added = sum(file.added_lines for file in patch)
        excess = " (one file alone passes --max-lines)" if added > max_lines else ""
        yield f"{printable(path)}: {count(len(patch), 'file')}, {count(added, 'added line')}{excess}"
