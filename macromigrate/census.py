"""Counts what a file holds besides the selected checks: other families, and checks already migrated."""

import re
from collections import Counter
from functools import cache

from macromigrate import files
from macromigrate.cpp.catalog import Catalog
from macromigrate.cpp.lex import mask
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import FileError
from macromigrate.project import suffix_of
from macromigrate.ruletypes import FIELD
from macromigrate.runner import Job, Runner
from macromigrate.settings import DEFAULT_DIALECTS
from macromigrate.source import Source


def _contents(job: Job) -> bytes:
    try:
        return files.read(job.path)
    except (OSError, FileError, files.IsSymlink):
        return b""  # The migration itself reports it.


@cache
def _unselected(migrator: Migrator) -> Catalog:
    names = sorted(migrator.rulebook.dialect_names(), key=lambda name: name not in DEFAULT_DIALECTS)
    families = [migrator.rulebook.family(name) for name in names]
    return Catalog([family for family in families if family[0] not in migrator.catalog.dialects])


def other_families(runner: Runner, job: Job) -> Counter[str]:
    """How many checks each `--from` would add, by the flags to pass."""
    migrator, found = runner.migrator(job.settings), Counter[str]()
    catalog, data = _unselected(migrator), _contents(job)
    if catalog.may_occur_in(data) and catalog.occurs_in(text := Source(data).text):
        for use in catalog.uses(mask(text)):
            if use.opening >= 0 and use.name not in migrator.catalog.entries:
                dialect = use.entries[0].dialect
                debug_only = not any(macro.name for macro in migrator.rulebook.family(dialect.name)[1])
                found[f"--from {dialect.name}" + " --debug-checks guard" * debug_only] += 1
    return found


def preview_with_migrated(runner: Runner, job: Job) -> tuple[FileResult, int]:
    """The result, and how many of the target's checks the file holds already."""
    migrator, result, data = runner.migrator(job.settings), runner.preview(job), _contents(job)
    result = result._replace(path=job.shown)
    if suffix_of(job.path) == ".py":
        return result, migrator.python.count_raises(data)
    forms = migrator.target.forms.values()
    catalog = _target_macros(
        tuple(form.partition("(")[0] for form in forms), tuple(migrator.target.kind_spellings.values())
    )
    if not any(name.encode() in data for name in catalog):
        return result, 0
    code = mask(Source(data).text)
    return result, sum(
        len(re.findall(rf"{name}(?<!\w{name})(?<!define {name})\s*\(", code)) for name in catalog
    )


@cache
def _target_macros(names: tuple[str, ...], kinds: tuple[str, ...]) -> set[str]:
    return {FIELD.sub(kind, name) for name in names for kind in ("", *kinds)}
