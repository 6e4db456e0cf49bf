"""Finds the project's own check macros that no selected dialect reads, so that none is missed in silence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from macromigrate.config import portable, project
from macromigrate.config.schema import build, parse_toml
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.engine import Migrator
from macromigrate.ruleset.rulebook import built_in_text
from macromigrate.run.discovery import Selection
from macromigrate.run.jobs import Job, Runner
from macromigrate.run.migrated_count import count_calls, target_macros
from macromigrate.run.workers import run_each
from macromigrate.text import reading
from macromigrate.text.search import bytes_hold, find_pattern
from macromigrate.text.source import Source

MANUAL_PAGE = "docs/own-macros.md"
_AFTER_DEFINE = r"""(?x:
    [ \t]+(?P<name>\w++)                   # ACME_REQUIRE
    (?: \([^()]*\)                         # (condition)
      | (?=[ \t]++[^\W\d]\w*+[ \t]*\n) )   # or no parameters, if it only renames another macro
    (?P<body>(?:[^\n\\]++|\\[\s\S])*+)     # The rest, with its continued lines
)"""
_CALLS_OR_THROWS = re.compile(r"\w>?\s*\(|\bthrow\b")
# A macro with more words than this does some work of its own, such as a dispatch on a type.
_LONGEST_SHORT_BODY = 40


class UnreadMacro(NamedTuple):
    """This is a macro of the project with its number of uses. `dialect` would read it, if any does."""

    name: str
    uses: int
    defined_in: str
    dialect: str


class _Signs(NamedTuple):
    """Lists the words by which a macro looks like a check. rules/check-like.toml describes the keys."""

    name_endings: tuple[str, ...]
    failure_endings: tuple[str, ...]
    other_words: tuple[str, ...]
    test_frameworks: tuple[str, ...]


class OwnMacros:
    """Counts the uses, in the jobs' files, of the project's macros that look like checks.

    The `wrappers` hold a check, as `#define CUDA_CHECK(c) CHECK_EQ(c, cudaSuccess)` does, and their uses are
    migrated through that. The others are `unread`. Both lists have the most used first.
    """

    def __init__(self, selection: Selection, jobs: Sequence[Job], top: str = ".") -> None:
        """The paths in the lists start at the folder `top`."""
        self.unread: list[UnreadMacro] = []
        self.wrappers: list[UnreadMacro] = []
        self.migrated_in: Counter[str] = Counter()  # By path, this counts the uses of migrated wrappers.
        # A run on changed lines says nothing about the rest.
        jobs = [job for job in jobs if not project.is_python(job.path) and job.choices.lines is None]
        if not jobs:
            return
        migrator = selection.runner.migrator(jobs[0].settings)
        headers = [path for root in {job.root for job in jobs} for path in selection.own_headers(root)]
        definers: dict[str, str] = {}
        bodies: dict[str, str] = {}
        for path in dict.fromkeys([*sorted(headers), *(job.path for job in jobs)]):
            for name, body in _check_like_macros(path, migrator):
                definers.setdefault(name, portable.relpath(path, top))
                bodies[name] = f"{bodies.get(name, '')} {body}"
        if not definers:
            return
        words = {name: set(WORD.findall(body)) for name, body in bodies.items()}
        migrated = _holding(words, target_macros(migrator.target))
        # A macro that only renames a check, as `#define MUST CHECK` does, has no body to rewrite.
        direct = {
            name
            for name, body in bodies.items()
            if any(use.opening >= 0 for use in migrator.catalog.uses(body))
        }
        wrapping = migrated | direct | _holding(words, direct)
        uses, task = Counter[str](), partial(_count_uses, _by_needle(definers))
        for job, found in zip(jobs, run_each(task, selection.runner, jobs), strict=True):
            uses += found
            self.migrated_in[job.path] = sum(number for name, number in found.items() if name in migrated)
        for name, number in uses.most_common():
            macro = UnreadMacro(name, number, definers[name], _dialect_with(name, migrator))
            (self.wrappers if name in wrapping else self.unread).append(macro)


def _holding(words: dict[str, set[str]], checks: Iterable[str]) -> set[str]:
    """Returns the macros whose bodies use one of the checks, directly or through each other."""
    found, fresh = set[str](), set(checks)
    while fresh := {name for name, used in words.items() if name not in found and not used.isdisjoint(fresh)}:
        found |= fresh
    return found


@cache
def _signs() -> _Signs:
    return build(_Signs, parse_toml(built_in_text("check-like"), "check-like"), "check-like")


def _check_like_macros(path: str, migrator: Migrator) -> Iterator[tuple[str, str]]:
    """Yields the name and the body of each such macro that a file defines."""
    target = migrator.target
    if which_header(path, filter(None, (*_signs().test_frameworks, target.include, *target.provided_by))):
        return
    text, migrated = Source(reading.read_or_nothing(path)).text, target_macros(target)
    names = [
        define["name"]
        for define in find_pattern(text, "define", _AFTER_DEFINE)
        if _is_check_like(define["name"], define["body"]) and define["name"] not in migrated
    ]
    if names:  # Only now is it worth finding out which stand in comments.
        defines = CppFile(text).all_defines
        yield from ((name, define.body) for name in dict.fromkeys(names) for define in defines.get(name, ()))


def _has_name_of_check(name: str) -> bool:
    return any(word.endswith(_signs().name_endings) for word in name.upper().split("_"))


def _is_check_like(name: str, body: str) -> bool:
    signs = _signs()
    if any(word in signs.other_words for word in name.upper().split("_")):
        return False
    if _has_name_of_check(name):
        return bool(_CALLS_OR_THROWS.search(body)) or _has_name_of_check(body.strip())
    words = re.findall(r"\w+", body.upper())
    return (
        len(words) <= _LONGEST_SHORT_BODY
        and "IF" in words
        and any(word.endswith(signs.failure_endings) for word in words)
    )


def _by_needle(names: Iterable[str]) -> dict[bytes, list[str]]:
    """Groups macros by a word in their names, such as CHECK, for which a file can be searched.

    Hundreds of names share a few words, so most files are passed over after a few searches.
    """
    grouped: dict[bytes, list[str]] = {}
    for name in names:
        needle = next((word for word in _signs().name_endings if word in name), name)
        grouped.setdefault(needle.encode(), []).append(name)
    return grouped


def _count_uses(by_needle: dict[bytes, list[str]], runner: Runner, job: Job) -> Counter[str]:
    """Counts the uses of these macros in the job's file.

    A use in another macro's definition is no check yet, and is not counted.
    """
    data, catalog = reading.read_or_nothing(job.path), runner.migrator(job.settings).catalog
    names = (name for needle, group in by_needle.items() if bytes_hold(data, needle) for name in group)
    present = [name for name in names if name not in catalog.entries and bytes_hold(data, name.encode())]
    code = CppFile(Source(data).text).code if present else ""
    return Counter({name: count_calls(name, code) for name in present})


def _dialect_with(name: str, migrator: Migrator) -> str:
    for dialect, macros in map(migrator.rulebook.family, migrator.rulebook.dialect_names()):
        if any(name in macro.name + macro.debug_name for macro in macros):
            return dialect.name
    return ""
