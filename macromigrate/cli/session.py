"""Holds what the subcommands share: settings, the files to visit, and the closing summary."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TypeVar

from macromigrate.config import portable, project
from macromigrate.config.settings import Settings, SettingsFinder
from macromigrate.engine import FileResult, Migrator
from macromigrate.model import MAX_FILE_BYTES, UsageError
from macromigrate.report.summary import Summary
from macromigrate.report.terminal import Painter, count, printable, with_progress
from macromigrate.ruleset.rulebook import reasons
from macromigrate.run.discovery import Selection
from macromigrate.run.jobs import Job, Runner
from macromigrate.run.workers import Task, run_each
from macromigrate.text.reading import TOO_LARGE

T = TypeVar("T")
# `init` lists all that leaves checks for these reasons, and writes the settings that remove it.
_SETUP_REASONS = ("project-macro", "other-dialect", "name-clash", "no-exceptions")
_MOST_PATHS_REPEATED = 10


class Session:
    """A session is one run of a subcommand over some files."""

    def __init__(
        self, arguments: Namespace, engine: type[Migrator] = Migrator, summary: type[Summary] = Summary
    ) -> None:
        given = {name: value for name, value in vars(arguments).items() if name in Settings._fields}
        flags = {name: tuple(value) if isinstance(value, list) else value for name, value in given.items()}
        finder = SettingsFinder(flags, arguments.config, arguments.isolated)
        self.arguments = arguments
        self.runner = Runner(engine=engine)
        self.selection = Selection(finder, self.runner, arguments.staged)
        self.summary = summary(self.selection.skipped)
        self.paint = Painter(sys.stderr)
        self.stdin: bytes | None = None
        paths = arguments.paths or ["-" if arguments.stdin_filename else "."]
        if ("-" in paths or arguments.stdin_filename) and (paths != ["-"] or not arguments.stdin_filename):
            raise UsageError(
                "standard input is read with `-` alone, and --stdin-filename to name the language"
            )
        # What concerns the run as a whole comes from the settings that all its paths are under.
        top = portable.commonpath([portable.realpath(arguments.stdin_filename or path) for path in paths])
        self._folder = top if os.path.isdir(top) else os.path.dirname(top)
        self.settings = finder.at(self._folder)
        self.summary.offers_verify = not self.settings.verify
        self.runner.migrator(self.settings)
        self.jobs = self._stdin_jobs(arguments.stdin_filename) if "-" in paths else self.selection.jobs(paths)
        self.selection.allow_repairs(self.jobs, getattr(arguments, "repair_outside", False))

    def _stdin_jobs(self, filename: str) -> list[Job]:
        path = portable.realpath(filename)
        project.require_source_name(filename)
        with open(0, "rb", closefd=False) as stream:
            self.stdin = stream.read(MAX_FILE_BYTES + 1)
        if len(self.stdin) > MAX_FILE_BYTES:
            raise UsageError(f"standard input: {TOO_LARGE}")
        job = self.selection.whole_job(path, project.root_of(os.path.dirname(path)))
        return [job] if job else []

    def each(self, task: Task[T], progress: bool = True, jobs: list[Job] | None = None) -> Iterator[T]:
        """Runs a task on these jobs, or else on all of the session's, and yields its answers in order."""
        jobs = self.jobs if jobs is None else jobs
        bar = partial(with_progress, total=len(jobs), label="Reading")
        return run_each(task, self.runner, jobs, bar if progress else iter)

    def results(self, task: Task[FileResult], progress: bool = True) -> Iterator[FileResult]:
        """Yields one result for each job, in order."""
        if self.stdin is not None:
            return (self.runner.migrate(job, self.stdin) for job in self.jobs)
        return self.each(task, progress)

    def counted(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        """Adds the results to the summary, and passes on those that have anything to say."""
        for group in (self.selection.failures, results):
            for result in group:
                self.summary.add(result)
                if result.findings or result.notes or result.error:
                    yield result

    def finish(self, wrote: bool, extra: Iterable[str] = ()) -> int:
        """Prints the summary, and returns the exit status as far as errors decide it."""
        is_migration = self.runner.engine is Migrator and self.stdin is None
        is_partial = self.selection.staged or self.settings.since
        hints = (
            list(self.other_dialects()) if is_migration and not (self.summary.changed or is_partial) else []
        )
        extra = list(extra)
        if is_migration and (command := self._next_command(wrote)):
            extra.append(f"Next: {printable(command)}")
        lines = self.summary.lines(wrote, self.paint, extra, below=len(hints))
        sys.stdout.flush()
        sys.stderr.write("".join(f"{line}\n" for line in (*lines, *hints)))
        return 2 if self.summary.errors else 0

    def _next_command(self, wrote: bool) -> str:
        """Returns the command that the summary suggests running next, or ""."""
        summary, arguments = self.summary, self.arguments
        if not (summary.changed or summary.left):
            return ""
        from macromigrate.cli.suggestions import command_line

        is_blocked = any(name in summary.left for name in _SETUP_REASONS) and not arguments.isolated
        if summary.waiting or (
            is_blocked and not (arguments.config or self.selection.finder.file_for(self._folder))
        ):
            roots = {job.root for job in self.jobs} - {project.root_of(portable.getcwd())}
            return command_line("init", arguments, *map(portable.relpath, sorted(roots)[:1]))
        if len(arguments.paths) > _MOST_PATHS_REPEATED or getattr(arguments, "add_ignores", False):
            return ""
        if summary.changed and getattr(arguments, "action", "") == "export":
            answers = f"--messages={arguments.output}"
            return "" if arguments.output == "-" else command_line("apply", arguments, answers)
        if summary.changed and not wrote:  # A dry run has shown what the same command would do.
            return "" if hasattr(arguments, "dry_run") else command_line("apply", arguments)
        if any(not reasons()[name].asked for name in summary.left):
            return (
                command_line("check", arguments, "--strict")
                if wrote
                else command_line("apply", arguments, "--add-ignores")
            )
        return ""

    def other_dialects(self) -> Iterator[str]:
        """Yields a hint for each family of checks that the files hold and that is not selected."""
        from macromigrate.run.other_dialects import count_other_dialects

        jobs = [job for job in self.jobs if not project.is_python(job.path)]
        each_file = run_each(count_other_dialects, self.runner, jobs)
        found: Counter[str] = sum(filter(None, each_file), Counter())
        for flags, number in found.most_common():
            yield f"Found {count(number, 'check')} of another family, which {flags} would migrate."
