"""Turns the paths that the user named into jobs."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from macromigrate.config import portable, project
from macromigrate.config.globs import matches
from macromigrate.config.settings import SettingsFinder
from macromigrate.engine import FileResult
from macromigrate.model import Choices, UsageError
from macromigrate.run.jobs import Job, Runner, describe

if TYPE_CHECKING:
    from macromigrate.run.changed_lines import ChangedLines
    from macromigrate.run.git import Repository

_EXCLUDED_FOLDERS = frozenset(
    {"third_party", "third-party", "thirdparty", "3rdparty", "vendor", "node_modules"}
)
# For each cause to pass over a path, this has what the summary calls the path, and a hint.
SKIP_CAUSES = {
    "excluded": ("excluded file", "see `exclude` and --no-default-excludes"),
    "environment": ("virtual environment", "see --no-default-excludes"),
    "repository": ("submodule or inner checkout", "name its folder to migrate it"),
    "test": ("Python test file", "pytest needs their asserts; see --include-tests"),
    "symlink": ("symlink", "a walk never follows one; name the file to migrate what it points to"),
    "suffix": ("named file", "the suffix is neither C++ nor Python"),
}


class Selection:
    """Chooses the files of a run.

    `skipped` counts what was passed over, by cause. `failures` are the paths that could not be listed.
    """

    def __init__(self, finder: SettingsFinder, runner: Runner, staged: bool = False) -> None:
        self.finder = finder
        self.runner = runner
        self.staged = staged
        self.skipped: Counter[str] = Counter()
        self.failures: list[FileResult] = []
        self._here = portable.join(portable.getcwd(), "")
        self._nested_repositories: set[str] = set()
        self._since: str | None = None  # It stands in for `staged`, when pre-commit compares with a ref.
        self._vendored: dict[str, bool] = {}
        self._changes: dict[tuple[str, str | None], ChangedLines] = {}

    def jobs(self, paths: Sequence[str]) -> list[Job]:
        jobs: dict[str, Job] = {}
        roots: dict[str, str] = {}
        if self.staged and os.environ.get("PRE_COMMIT"):
            self._follow_pre_commit(paths)
        for given in paths or ["."]:
            path = portable.realpath(given)
            try:
                os.stat(given)
            except OSError as error:
                self._fail(portable.with_slashes(given), error)
                continue
            is_folder = os.path.isdir(path)
            folder = path if is_folder else os.path.dirname(path)
            root = roots[folder] = roots.get(folder) or project.root_of(folder)
            if not is_folder and project.suffix_of(path) not in project.SUFFIXES:
                self.skipped["suffix"] += 1
                continue
            for file in sorted(self.files_in(path)) if is_folder else [path]:
                if file not in jobs and (job := self.job(file, root)):
                    jobs[file] = job
        self.skipped["repository"] = len(self._nested_repositories.difference(roots.values()))
        return list(jobs.values())

    def allow_repairs(self, jobs: Sequence[Job], outside: bool) -> None:
        """Tells the runner which files it may repair: those of the jobs, or all of their projects'."""
        whole = WholeProject(self.finder, jobs)
        self.runner.repairable = whole
        self.runner.editable = whole if outside else frozenset(job.path for job in jobs)

    def _follow_pre_commit(self, paths: Sequence[str]) -> None:
        """With `--all-files` or `--from-ref`, pre-commit passes unstaged files, and wants them looked at."""
        from macromigrate.run.changed_lines import staged_files

        self._since = os.environ.get("PRE_COMMIT_FROM_REF")
        if self._since:
            self.staged = False
        elif "GIT_INDEX_FILE" not in os.environ:  # git sets it during a commit.
            named = {portable.abspath(path) for path in paths if os.path.isfile(path)}
            self.staged = named <= staged_files(_repository(portable.getcwd()))

    def whole_job(self, path: str, root: str) -> Job | None:
        """Returns the job for all lines of a file, or None if the settings pass over it."""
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
            suffix in project.PYTHON_SUFFIXES
            and dialect
            and not settings.include_tests
            and matches(dialect.test_files, path, root)
        ):
            self.skipped["test"] += 1
            return None
        return Job(path.removeprefix(self._here), path, root, settings)

    def job(self, path: str, root: str) -> Job | None:
        """Returns the job for a file, narrowed to the changed lines if only those are wanted."""
        job = self.whole_job(path, root)
        since = None if self.staged or not job else self._since or job.settings.since
        if not (job and (self.staged or since)):
            return job
        choices = self._changed_lines(path, root, since)
        return choices and job._replace(choices=choices)

    def own_headers(self, root: str) -> list[str]:
        """Returns all the project's headers, selected or not, but for ignored and vendored ones."""
        apart = Selection(self.finder, self.runner)  # What it passes over is not counted here.
        headers = (
            path for path in apart.files_in(root) if project.suffix_of(path) in project.HEADER_SUFFIXES
        )
        return [path for path in headers if not self._is_vendored(project.folder_of(path), root)]

    def _fail(self, path: str, error: OSError) -> None:
        self.failures.append(FileResult(path.removeprefix(self._here), error=describe(error, "read")))

    def files_in(self, folder: str) -> Iterator[str]:
        """Yields the source files in a folder that are not ignored.

        git says what is ignored. If it refuses to, the run stops, rather than touch such a file.
        """
        listing = _repository(folder).listing(folder) if project.repository_of(folder) else None
        if listing:
            self._nested_repositories.update(filter(project.is_repository, listing.repositories))
            files = listing.files
        else:
            files = [entry.path for entry in project.walk(folder, self._enters, self._fail)]
        return (path for path in files if project.suffix_of(path) in project.SUFFIXES)

    def _enters(self, folder: os.DirEntry[str]) -> bool:
        if project.is_repository(folder.path):
            self._nested_repositories.add(folder.path)
            return False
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

    def _changed_lines(self, path: str, root: str, since: str | None) -> Choices | None:
        """Chooses the lines changed since a ref, or else the staged ones. None means there are none."""
        if (root, since) not in self._changes:
            from macromigrate.run.changed_lines import changed_since, staged

            repository = _repository(root)
            self._changes[root, since] = changed_since(repository, since) if since else staged(repository)
        changes = self._changes[root, since]
        return Choices(lines=changes[path]) if path in changes else None


class WholeProject:
    """Knows which files a run on the whole project would visit. They are listed on first use."""

    def __init__(self, finder: SettingsFinder, jobs: Sequence[Job]) -> None:
        self._finder = finder
        self._named = frozenset(job.path for job in jobs)
        self._roots = sorted({job.root for job in jobs})

    @cached_property
    def _selection(self) -> Selection:
        return Selection(self._finder, Runner())  # What it passes over is not counted in the run.

    @cached_property
    def _root_of(self) -> dict[str, str]:
        return {path: root for root in self._roots for path in self._selection.files_in(root)}

    def _job(self, path: str) -> Job | None:
        return self._selection.whole_job(path, self._root_of[path]) if path in self._root_of else None

    def __contains__(self, path: object) -> bool:
        return path in self._named or (isinstance(path, str) and self._job(path) is not None)

    def repair_job(self, path: str) -> Job:
        """Returns a job that looks at none of the file's checks, and so makes only the repairs it gets."""
        job = self._job(path)
        assert job  # Only a file that is `in` the project is given repairs.
        return job._replace(choices=Choices(lines=frozenset()))


def _repository(folder: str) -> "Repository":
    from macromigrate.run.git import (
        Repository,  # It imports subprocess, which a run on named files can spare.
    )

    top = project.repository_of(folder)
    if not top:
        raise UsageError(f"--since and --staged need a git repository, and {folder} is not in one")
    return Repository(top)
