"""The Python API: text in, result out; paths in, results out."""

import os
from collections.abc import Iterable

from macromigrate import project
from macromigrate.engine import FileResult, Migrator
from macromigrate.files import TOO_LARGE
from macromigrate.model import MAX_FILE_BYTES, Finding, UsageError
from macromigrate.runner import Runner
from macromigrate.selection import Selection
from macromigrate.settings import Settings, SettingsFinder
from macromigrate.source import Source, declared_encoding

__all__ = ["FileResult", "Finding", "Settings", "UsageError", "migrate_paths", "migrate_text"]


def _finder(settings: Settings | None) -> SettingsFinder:
    if settings is None:
        return SettingsFinder({})
    flags = settings._asdict()
    for name, value in flags.items():
        if isinstance(Settings._field_defaults[name], tuple):
            flags[name] = (value,) if isinstance(value, str) else tuple(map(os.fspath, value))
    return SettingsFinder(flags, isolated=True)


def migrate_text(
    text: str | bytes, filename: str | os.PathLike[str], settings: Settings | None = None
) -> FileResult:
    """Migrate the contents of one file, and write nothing. The new contents are the result's `text`.

    `filename` picks the language, and is where includes are followed from. It need not exist.
    """
    path = os.path.realpath(filename)
    folder, is_python = os.path.dirname(path), project.suffix_of(path) == ".py"
    if project.suffix_of(path) not in project.SUFFIXES:
        raise UsageError(f"{filename}: the suffix must be one of {' '.join(sorted(project.SUFFIXES))}")
    if isinstance(text, str):
        text = text.encode(
            declared_encoding(text.encode(errors="replace")) if is_python else "utf-8", "surrogateescape"
        )
    if len(text) > MAX_FILE_BYTES:
        return FileResult(os.fspath(filename), error=TOO_LARGE)
    migrator = Migrator(_finder(settings or Settings()).at(folder))
    result = migrator.migrate(text, path, project.root_of(folder), os.fspath(filename))
    return result if result.source else result._replace(source=Source(text))


def migrate_paths(
    paths: Iterable[str | os.PathLike[str]], settings: Settings | None = None, *, write: bool = False
) -> list[FileResult]:
    """Migrate files and folders as the command line does. Without `settings`, settings files are read.

    Returns a result for each file that has a finding, a note or an error.
    """
    runner = Runner()
    selection = Selection(_finder(settings), runner)
    named = [os.fspath(path) for path in ([paths] if isinstance(paths, str) else paths)]
    results = runner.each(Runner.apply if write else Runner.preview, selection.jobs(named) if named else [])
    return [
        result
        for result in (*results, *selection.failures)
        if result.findings or result.notes or result.error
    ]
