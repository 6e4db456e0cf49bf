"""`macromigrate lint` lists the mistakes in the target's own calls, and mends them with `--fix`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import redirect_stdout

from macromigrate.cli.check import print_findings
from macromigrate.cli.session import Session
from macromigrate.cpp.lints.linter import chosen_lints
from macromigrate.engine import FileResult, Linter
from macromigrate.report.lint_summary import LintSummary
from macromigrate.report.terminal import Painter
from macromigrate.run.jobs import Job, Runner
from macromigrate.run.workers import Task
from macromigrate.run.writing import encoded, save


def main(arguments: Namespace) -> int:
    fixes = arguments.fix or arguments.dry_run
    session = FixingSession(arguments) if fixes else Session(arguments, Linter, LintSummary)
    for settings in {session.settings, *(job.settings for job in session.jobs)}:
        chosen_lints(settings.select, settings.ignore)  # This refuses an unknown name before any work.
    # Where standard output has a diff or the fixed text, the findings go to standard error.
    is_output_taken = fixes and (arguments.dry_run or session.stdin is not None)
    with redirect_stdout(sys.stderr if is_output_taken else sys.stdout):
        status = print_findings(session, session.summary.statistics)
    has_pending_fixes = isinstance(session, FixingSession) and session.is_dry_run and session.counts.fixed
    return status or int(bool(session.summary.left or has_pending_fixes))


class FixingSession(Session):
    """This session makes or shows each file's fixes. Its results are the mistakes that remain."""

    def __init__(self, arguments: Namespace) -> None:
        super().__init__(arguments, Linter, LintSummary)
        self.summary = self.counts = LintSummary(self.selection.skipped)
        self.is_dry_run = self.counts.is_dry_run = arguments.dry_run
        self.output = sys.stdout

    def results(self, task: Task[FileResult], progress: bool = True) -> Iterator[FileResult]:
        from macromigrate.report import diff

        paint, paths, text = Painter(self.output), diff.PatchPaths(self.jobs), self.stdin
        for job, result in zip(self.jobs, super().results(Runner.migrate_file, progress), strict=True):
            unsaved = encoded(result)
            result = unsaved.result if self.is_dry_run or text is not None else save(job, unsaved)
            if not (result.source and result.changed):
                yield result
                continue
            self.counts.fixed += result.edit_count
            if self.is_dry_run:
                patch = paths.unified(job, result.source, diff.file_changes(result))
                self.output.buffer.write(diff.coloured(patch, paint).encode() if paint.enabled else patch)
                yield result._replace(findings=tuple(each for each in result.findings if not each.edit))
            else:
                text = text and unsaved.new
                yield self.runner.migrate(_after_edits(job, result), unsaved.new)
        if text and not self.is_dry_run:
            self.output.buffer.write(text)


def _after_edits(job: Job, result: FileResult) -> Job:
    """Returns the job for the fixed text, in which the lines that `--since` chose have moved."""
    source, lines = result.source, job.choices.lines
    if source is None or lines is None:
        return job
    for edit in reversed(result.edits):
        first, last = source.line(edit.start), source.line(edit.end)
        new_last = first + edit.text.count("\n")
        moved = (
            line if line < first else line + new_last - last for line in lines if not first <= line <= last
        )
        lines = frozenset((*moved, *range(first, new_last + 1)))
    return job._replace(choices=job.choices._replace(lines=lines))
