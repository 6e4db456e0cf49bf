"""Finds the checks of the dialects that were not selected."""

from collections import Counter
from functools import cache

from macromigrate.config.settings import DEFAULT_DIALECTS
from macromigrate.cpp.syntax.catalog import Catalog
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.cpp.syntax.typed_errors import meanings_by_message
from macromigrate.engine import Migrator
from macromigrate.run.jobs import Job, Runner
from macromigrate.text import reading
from macromigrate.text.source import Source


@cache
def _unselected(migrator: Migrator) -> Catalog:
    names = sorted(migrator.rulebook.dialect_names(), key=lambda name: name not in DEFAULT_DIALECTS)
    families = [migrator.rulebook.family(name) for name in names]
    return Catalog([family for family in families if family[0] not in migrator.catalog.dialects])


def count_other_dialects(runner: Runner, job: Job) -> Counter[str]:
    """Counts the checks that each `--from` would add, by the flags to pass."""
    migrator, found = runner.migrator(job.settings), Counter[str]()
    catalog, data = _unselected(migrator), reading.read_or_nothing(job.path)
    if catalog.may_occur_in(data) and catalog.occurs_in(text := Source(data).text):
        for use in catalog.uses(code := mask(text)):
            if use.opening >= 0 and use.name not in migrator.catalog.entries:
                dialect = (meanings_by_message(use, code) or use.entries)[0].dialect
                flags = f"--from {dialect.name}"
                if not any(macro.name for macro in migrator.rulebook.family(dialect.name)[1]):
                    flags += " --debug-checks guard"  # All its macros are debug-only.
                found[flags] += 1
    return found
