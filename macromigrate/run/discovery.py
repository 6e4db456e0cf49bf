"""Turns the paths that the user named into jobs."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from macromigrate.config import project
from macromigrate.config.globs import matches
from macromigrate.config.settings import Settings, SettingsFinder
from macromigrate.engine import FileResult
from macromigrate.model import NO_CHOICES, Choices, UsageError
from macromigrate.run.jobs import Job, Runner, describe

if TYPE_CHECKING:
    from macromigrate.run.git import ChangedLines

_EXCLUDED_FOLDERS = frozenset(
    {"third_party", "third-party", "thirdparty", "3rdparty", "vendor", "node_modules"}
)
# Why a path is passed over: what the summary calls it, and its hint.
SKIP_CAUSES = {
    "excluded": ("excluded file", "see `exclude` and --no-default-excludes"),
    "environment": ("virtual environment", "see --no-default-excludes"),
    "test": ("Python test file", "pytest needs their asserts; see --include-tests"),
    "symlink": ("symlink", "a walk never follows one; name the file to migrate what it points to"),
    "suffix": ("named file", "the suffix is neither C++ nor Python"),
}


class Selection:
    """`skipped` counts what was passed over, by cause. `failures` are the paths that could not be listed."""

    def __init__(self, finder: SettingsFinder, runner: Runner, staged: bool = False) -> None:
        self.finder = finder
        self.runner = runner
        self.staged = staged
        self.skipped: Counter[str] = Counter()
        self.failures: list[FileResult] = []
        self._here = os.path.join(os.getcwd(), "")
        self._vendored: dict[str, bool] = {}
        self._changes: dict[tuple[str, str | None], ChangedLines] = {}

    def jobs(self, paths: Sequence[str]) -> list[Job]:
        jobs: dict[str, Job] = {}
        roots: dict[str, str] = {}
        for given in paths or ["."]:
            path = os.path.realpath(given)
            try:
                os.stat(given)
            except OSError as error:
                self._fail(given, error)
                continue
            is_folder = os.path.isdir(path)
            folder = path if is_folder else os.path.dirname(path)
            root = roots[folder] = roots.get(folder) or project.root_of(folder)
            if not is_folder and project.suffix_of(path) not in project.SUFFIXES:
                self.skipped["suffix"] += 1
                continue
            for file in sorted(self._files_in(path, root)) if is_folder else [path]:
                if file not in jobs and (job := self.job(file, root)):
                    jobs[file] = job
        return list(jobs.values())

    def job(self, path: str, root: str, on_disk: bool = True) -> Job | None:
        folder, suffix = project.folder_of(path), project.suffix_of(path)
        settings = self.finder.at(folder)
        migrator = self.runner.migrator(settings)
        if not migrator.reads(suffix) or (settings.include and not matches(settings.include, path, root)):
            return None
        if (settings.default_excludes and self._is_vendored(folder, root)) or (
            settings.exclude and matches(settings.exclude, path, root)
        ):
            self.skipped["excluded"] += 1
            return None
        dialect = migrator.python_dialect
        if (
            suffix == ".py"
            and dialect
            and not settings.include_tests
            and matches(dialect.test_files, path, root)
        ):
            self.skipped["test"] += 1
            return None
        narrowed = on_disk and (self.staged or settings.since)
        choices = self._changed_lines(path, root, settings) if narrowed else NO_CHOICES
        return choices and Job(path.removeprefix(self._here), path, root, settings, choices)

    def _fail(self, path: str, error: OSError) -> None:
        self.failures.append(FileResult(path.removeprefix(self._here), error=describe(error, "read")))

    def _files_in(self, folder: str, root: str) -> Iterator[str]:
        listed: list[str] | None = None
        if project.repository_of(folder):
            from macromigrate.run import git

            listed = git.files_in(folder)
        if listed is None:
            entries = project.walk(folder, self._enters, self._fail)
            yield from (entry.path for entry in entries if project.suffix_of(entry.name) in project.SUFFIXES)
        prefix = os.path.join(folder, "")
        for name in listed or ():
            if project.suffix_of(name) in project.SUFFIXES:
                yield prefix + name.replace("/", os.sep)
            elif (
                name != "./"
                and os.access(f"{prefix}{name}/.git", os.F_OK)
                and not os.path.islink(prefix + name)
            ):
                yield from self._files_in(prefix + name.rstrip("/"), root)

    def _enters(self, folder: os.DirEntry[str]) -> bool:
        if (
            project.is_virtual_environment(folder.path)
            and self.finder.at(os.path.dirname(folder.path)).default_excludes
        ):
            self.skipped["environment"] += 1
            return False
        return True

    def _is_vendored(self, folder: str, root: str) -> bool:
        if len(folder) <= len(root):
            return False
        if folder not in self._vendored:
            parent, name = os.path.split(folder)
            own = name.lower() in _EXCLUDED_FOLDERS or project.is_virtual_environment(folder)
            self._vendored[folder] = own or self._is_vendored(parent, root)
        return self._vendored[folder]

    def _changed_lines(self, path: str, root: str, settings: Settings) -> Choices | None:
        from macromigrate.run import git

        if (root, settings.since) not in self._changes:
            if not project.repository_of(root):
                raise UsageError(f"--since and --staged need a git repository, and {root} is not in one")
            changes = (
                git.changed_since(root, settings.since)
                if settings.since and not self.staged
                else git.staged(root)
            )
            self._changes[root, settings.since] = changes
        changes = self._changes[root, settings.since]
        return Choices(lines=changes[path]) if path in changes else None
