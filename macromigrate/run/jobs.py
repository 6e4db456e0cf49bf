"""Migrates the file that a job names, and turns whatever goes wrong into its result."""

import gc
from collections.abc import Container
from typing import NamedTuple, Protocol

from macromigrate.config.settings import Settings
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import NO_CHOICES, Choices, Edit, FileError
from macromigrate.text import reading

NOTHING = FileResult("")  # Most files give this, and one shared object costs nothing to send back.
_OBJECTS_WORTH_COLLECTING = 20_000


class Job(NamedTuple):
    """A job is one file to visit. `path` and `root` are absolute, and `shown` is the path for reports."""

    shown: str
    path: str
    root: str
    settings: Settings
    choices: Choices = NO_CHOICES
    repairs: tuple[Edit, ...] = ()  # Other files need these edits in this one.


class ProjectFiles(Protocol):
    """These are the files that a run on the whole project would visit."""

    def __contains__(self, path: object) -> bool: ...

    def repair_job(self, path: str) -> Job: ...


class Runner:
    """Holds what one process learns during a run: rules, and the headers it has read."""

    def __init__(self, engine: type[Migrator] = Migrator) -> None:
        self.engine = engine
        self.editable: Container[str] = frozenset()  # The run may repair these files.
        self.repairable: ProjectFiles | None = None
        self._migrators: dict[Settings, Migrator] = {}

    def __reduce__(self) -> tuple[type["Runner"], tuple[type[Migrator]], dict[str, object]]:
        """Pickles the runner for a spawned worker, without the headers that it has read."""
        return Runner, (self.engine,), {"editable": self.editable, "repairable": self.repairable}

    def forget(self) -> None:
        """Drops the headers that have been read, before the same files are read under other settings."""
        self._migrators.clear()
        gc.collect()  # Symbols refer to each other, and the next workers would inherit them all.

    def migrator(self, settings: Settings) -> Migrator:
        migrator = self._migrators.get(settings)
        if migrator is None:
            migrator = self._migrators[settings] = self.engine(settings)
        return migrator

    def migrate(self, job: Job, data: bytes) -> FileResult:
        _collect_garbage()
        migrator = self.migrator(job.settings)
        choices = job.choices._replace(
            repairs=job.repairs, editable=self.editable, repairable=self.repairable or ()
        )
        try:
            if migrator.is_excluded_test(data, job.path):
                return FileResult(job.shown, skipped="test")
            return migrator.migrate(data, job.path, job.root, job.shown, choices)
        except Exception as error:  # A fault of ours in one file must not cost the user the others.
            return FileResult(job.shown, error=f"left as it is, after a fault in macromigrate: {error!r}")

    def again(self, job: Job, result: FileResult, choices: Choices) -> FileResult:
        """Migrates the same text again, under other choices."""
        source = result.source
        return (
            self.migrate(job._replace(choices=choices), source.encode(source.original)) if source else result
        )

    def migrate_file(self, job: Job) -> FileResult:
        """Reads a file and migrates it in memory. The result keeps the file's text if it has findings."""
        try:
            result = self.migrate(job, reading.read(job.path))
        except reading.IsSymlink:
            return FileResult(job.shown, skipped="symlink")
        except FileNotFoundError:
            return NOTHING  # git tracks it, but it has been deleted.
        except (OSError, FileError) as error:
            return FileResult(job.shown, error=describe(error, "read"))
        if result.findings or result.repairs:
            return result
        return result._replace(source=None) if result.notes or result.error or result.skipped else NOTHING

    def check(self, job: Job) -> FileResult:
        """Migrates a file in memory, and drops its text, for a run that needs only the findings."""
        result = self.migrate_file(job)
        return result._replace(source=None) if result.source else result


def describe(error: Exception, verb: str) -> str:
    return f"cannot {verb} it: {error.strerror}" if isinstance(error, OSError) else str(error)


def _collect_garbage() -> None:
    """Frees what the last files have left, if Python's own collector is off.

    What outlives its file, as a header's symbols do, lasts for the whole run and is not visited again.
    """
    if not gc.isenabled() and gc.get_count()[0] > _OBJECTS_WORTH_COLLECTING:
        gc.collect(0)
