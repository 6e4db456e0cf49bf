"""Takes stock of a whole project for `macromigrate init`: its checks, its repairs and all that blocks it."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from macromigrate.config import portable, project
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.engine import FileResult
from macromigrate.model import NO_OBSTACLES, NO_REPAIRS, Choices, Edit, Obstacle, Repair, SharedSet
from macromigrate.run.jobs import Job, Runner
from macromigrate.text import reading
from macromigrate.text.source import Source

# A project that uses Paddle keeps Paddle's style of messages, which is the default.
_IMPORTS_PADDLE = r"(?m)^\s*(?:import|from) paddle\b"


class FileStock(NamedTuple):
    result: FileResult
    is_python: bool
    imports_paddle: bool


def take_stock(runner: Runner, job: Job) -> FileStock:
    """Migrates a file as if nothing kept the target's header out of it."""
    result = runner.migrate_file(job._replace(choices=Choices(ignores_obstacles=True)))
    is_python = project.is_python(job.path)
    imports = bool(is_python and result.source and re.search(_IMPORTS_PADDLE, result.source.text))
    return FileStock(result._replace(source=None), is_python, imports)


class Stock:
    """Sums up the files of a project. `dialects` and `definers` are what `from` and `trust` would unblock."""

    def __init__(self, files: Iterable[FileStock]) -> None:
        self.rewritable = self.left = self.cpp_checks = 0
        self.rewritable_in: Counter[str] = Counter()  # The keys are folders.
        self.errors: list[FileResult] = []
        self.remarks: dict[str, None] = {}
        self.dialects: dict[str, None] = {}
        self.definers: dict[str, Counter[str]] = {}  # By path, this counts the uses of each macro.
        needs, obstacles, blocked = [], [], Counter[tuple[str, str]]()
        has_asserts = imports_paddle = False
        for result, is_python, imports in files:
            if result.error:
                self.errors.append(result)
            needs.append(result.needs)
            obstacles.append(result.obstacles)
            self.remarks.update(dict.fromkeys(result.remarks))
            self.rewritable += (rewritable := sum(not each.reason for each in result.findings))
            self.rewritable_in[os.path.dirname(result.path) or "."] += rewritable
            self.left += len(result.findings) - rewritable
            self.cpp_checks += 0 if is_python else len(result.findings)
            has_asserts |= is_python and bool(result.findings)
            imports_paddle |= imports
            blocked.update((each.flags, each.macro) for each in result.findings if each.flags)
        self.has_plain_python = has_asserts and not imports_paddle
        self.repairs = NO_REPAIRS.union(needs)
        self.obstacles = _one_for_each_database(NO_OBSTACLES.union(obstacles))
        for (flags, macro), number in blocked.most_common():
            self._add_flags(shlex.split(flags), macro, number)

    def _add_flags(self, words: list[str], macro: str, number: int) -> None:
        for flag, value in pairwise(words):
            if flag == "--from":
                self.dialects[value] = None
            elif flag == "--trust":
                self.definers.setdefault(portable.abspath(value), Counter())[macro] += number


def _one_for_each_database(obstacles: Iterable[Obstacle]) -> list[Obstacle]:
    """Merges the obstacles that come from one database into one.

    A compilation database may pass the same flag to thousands of units.
    """
    groups: dict[tuple[str, str], list[Obstacle]] = {}
    for each in obstacles:
        groups.setdefault((each.path, each.detail if each.line else ""), []).append(each)
    return [
        first._replace(detail=f"{first.detail}, and {len(others):,} more") if others else first
        for first, *others in groups.values()
    ]


def definitions_in(path: str, macros: Iterable[str]) -> Iterator[str]:
    """Yields the file's `#define` of each of these macros on one line, for a person to judge."""
    file, wanted = (
        ProjectFile(path, Source(reading.read_or_nothing(path, follow_symlink=True)).text),
        set(macros),
    )
    return (
        "  " + " ".join(text.replace("\\\n", " ").split())
        for name, text in file.definitions
        if name in wanted
    )


def repair_results(
    runner: Runner, jobs: Sequence[Job], repairs: SharedSet[Repair]
) -> list[tuple[Job, FileResult]]:
    """Returns the results that make these repairs and rewrite no check."""
    by_path: dict[str, list[Edit]] = {}
    for repair in repairs:
        by_path.setdefault(repair.path, []).append(repair.edit)
    known, pairs = {job.path: job for job in jobs}, []
    for path, edits in by_path.items():
        assert runner.repairable
        job = known.get(path) or runner.repairable.repair_job(path)
        job = job._replace(choices=Choices(lines=frozenset()), repairs=tuple(sorted(edits)))
        pairs.append((job, runner.migrate_file(job)))
    return pairs
