"""Offers the Python API, which migrates a text or some paths."""

import os
from collections.abc import Iterable

from macromigrate.config import portable, project
from macromigrate.config.schema import build, key_of
from macromigrate.config.settings import Settings, SettingsFinder
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import MAX_FILE_BYTES, FileError, Finding, UsageError
from macromigrate.run.discovery import Selection
from macromigrate.run.jobs import Runner
from macromigrate.run.repairs import save_repairs_first, with_repairs
from macromigrate.run.workers import run_each
from macromigrate.run.writing import encoded
from macromigrate.text.reading import TOO_LARGE
from macromigrate.text.source import Source, declared_encoding

__all__ = ["FileResult", "Finding", "Settings", "UsageError", "migrate_paths", "migrate_text"]


def _finder(settings: Settings | None) -> SettingsFinder:
    """Returns a finder that gives these settings everywhere, or that reads settings files if None."""
    if settings is None:
        return SettingsFinder({})
    # The values go through a table, so that they are checked as a settings file's are.
    table = {
        key_of(name): [os.fspath(item) for item in value] if isinstance(value, (list, tuple)) else value
        for name, value in settings._asdict().items()
        if value is not None
    }
    return SettingsFinder(build(Settings, table, "Settings")._asdict(), isolated=True)


def migrate_text(
    text: str | bytes, filename: str | os.PathLike[str], settings: Settings | None = None
) -> FileResult:
    """Migrates the contents of one file, and writes nothing. The new contents are the result's `text`.

    `filename` picks the language, and is where includes are followed from. It need not exist.
    """
    path = portable.realpath(filename)
    folder, is_python = os.path.dirname(path), project.is_python(path)
    project.require_source_name(path)
    migrator, shown = Migrator(_finder(settings or Settings()).at(folder)), os.fspath(filename)
    try:
        data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
        encoding = declared_encoding(data) if is_python else "utf-8"
        data = text.encode(encoding, "surrogateescape") if isinstance(text, str) else data
        if len(data) > MAX_FILE_BYTES:
            raise FileError(TOO_LARGE)
        result = migrator.migrate(data, path, project.root_of(folder), shown)
        return result if result.source else result._replace(source=Source(data, encoding))
    except (FileError, UnicodeError, LookupError) as error:
        return FileResult(shown, error=str(error))


def migrate_paths(
    paths: Iterable[str | os.PathLike[str]], settings: Settings | None = None, *, write: bool = False
) -> list[FileResult]:
    """Migrates files and folders as the command line does. Without `settings`, settings files are read.

    Returns a result for each file that has a finding, a note, a repair or an error.
    """
    runner = Runner()
    selection = Selection(_finder(settings), runner)
    named = [os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]
    jobs = selection.jobs(named) if named else []
    selection.allow_repairs(jobs, outside=False)
    pairs = with_repairs(runner, zip(jobs, run_each(Runner.migrate_file, runner, jobs), strict=True))
    if write:
        results = save_repairs_first([(job, encoded(result)) for job, result in pairs])
    else:
        results = [result for _, result in pairs]
    return [
        result
        for result in (*results, *selection.failures)
        if result.findings or result.notes or result.repairs or result.error
    ]
