"""Counts the checks that a file has already migrated."""

import re
from functools import cache

from macromigrate.config.project import is_python
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.engine import FileResult
from macromigrate.ruleset.tables import FIELD, Target
from macromigrate.run.jobs import Job, Runner
from macromigrate.text import reading
from macromigrate.text.search import bytes_hold
from macromigrate.text.source import Source


def migrate_and_count(runner: Runner, job: Job) -> tuple[FileResult, int]:
    """Returns the result, and how many of the target's checks the file holds already."""
    migrator, data = runner.migrator(job.settings), reading.read_or_nothing(job.path)
    if not data:
        return runner.migrate_file(job), 0  # It says why the file cannot be read.
    result = runner.migrate(job, data)
    if not result.findings:
        result = result._replace(source=None)
    if is_python(job.path):
        return result, migrator.python.count_raises(data)
    names = target_macros(migrator.target)
    if not any(bytes_hold(data, name.encode()) for name in names):
        return result, 0
    code = mask(Source(data).text)
    return result, sum(count_calls(name, code) for name in names)


def count_calls(name: str, code: str) -> int:
    call = rf"""{name}                # It comes first, so that the search is fast.
        (?<!\w{name})                 # Not MY_NAME(x)
        (?<!define[ ]{name})          # Not #define NAME(x)
        \s*\("""
    return len(re.findall(call, code, re.X))


def target_macros(target: Target) -> set[str]:
    """Returns the names of the macros that the target writes.

    A form that is no call, such as `if (...) Fail()`, has no name to count.
    """
    names = tuple(head for head in target.form_heads if head and " " not in head)
    return _with_each_kind(names, tuple(target.kind_spellings.values()))


@cache
def _with_each_kind(names: tuple[str, ...], kinds: tuple[str, ...]) -> set[str]:
    return {FIELD.sub(kind, name) for name in names for kind in ("", *kinds)}
