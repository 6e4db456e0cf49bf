"""Migrates the file that a job names, and turns whatever goes wrong into its result."""

from typing import NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import NO_CHOICES, Choices, Edit, FileError
from macromigrate.text import reading

NOTHING = FileResult("")  # Most files give this, and one shared object costs nothing to send back.


class Job(NamedTuple):
    """One file. `path` and `root` are absolute, and `shown` is the path for reports."""

    shown: str
    path: str
    root: str
    settings: Settings
    choices: Choices = NO_CHOICES
    repairs: tuple[Edit, ...] = ()  # Those that other files need in this one.


class Runner:
    """Holds what one process learns during a run: rules, and the headers it has read."""

    def __init__(self, paths: frozenset[str] = frozenset(), engine: type[Migrator] = Migrator) -> None:
        self.engine = engine
        self.paths = paths  # Of the run's files, which alone may be edited.
        self._migrators: dict[Settings, Migrator] = {}

    def __reduce__(self) -> tuple[type["Runner"], tuple[frozenset[str], type[Migrator]]]:
        return Runner, (self.paths, self.engine)  # A spawned worker starts afresh.

    def migrator(self, settings: Settings) -> Migrator:
        migrator = self._migrators.get(settings)
        if migrator is None:
            migrator = self._migrators[settings] = self.engine(settings)
        return migrator

    def migrate(self, job: Job, data: bytes) -> FileResult:
        migrator = self.migrator(job.settings)
        choices = job.choices._replace(repairs=job.repairs, editable=self.paths)
        try:
            if migrator.is_excluded_test(data, job.path):
                return FileResult(job.shown, skipped="test")
            return migrator.migrate(data, job.path, job.root, job.shown, choices)
        except Exception as error:  # A fault of ours in one file must not cost the user the others.
            return FileResult(job.shown, error=f"left as it is, after a fault in macromigrate: {error!r}")

    def again(self, job: Job, result: FileResult, choices: Choices) -> FileResult:
        """The same text under other choices."""
        source = result.source
        return (
            self.migrate(job._replace(choices=choices), source.encode(source.original)) if source else result
        )

    def preview(self, job: Job) -> FileResult:
        """The result, with its text if it has findings."""
        try:
            result = self.migrate(job, reading.read(job.path))
        except reading.IsSymlink:
            return FileResult(job.shown, skipped="symlink")
        except FileNotFoundError:
            return NOTHING  # Tracked, but deleted.
        except (OSError, FileError) as error:
            return FileResult(job.shown, error=describe(error, "read"))
        if result.findings or result.repairs:
            return result
        return result._replace(source=None) if result.notes or result.error or result.skipped else NOTHING

    def check(self, job: Job) -> FileResult:
        result = self.preview(job)
        return result._replace(source=None) if result.source else result


def describe(error: Exception, verb: str) -> str:
    return f"cannot {verb} it: {error.strerror}" if isinstance(error, OSError) else str(error)
