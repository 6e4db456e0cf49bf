"""`macromigrate apply` writes the migration, or shows it as a diff or as patches."""

import os
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Iterable, Iterator

from macromigrate.cli.session import Session
from macromigrate.engine import FileResult
from macromigrate.model import UsageError
from macromigrate.report.terminal import Painter
from macromigrate.run.jobs import Job, Runner
from macromigrate.run.repairs import encoded_with_repairs, in_two_steps, save_repairs_first, with_repairs
from macromigrate.run.writing import encoded, migrate_and_encode, save

Pairs = Iterable[tuple[Job, FileResult]]


def main(arguments: Namespace) -> int:
    session = Session(arguments)
    closing_lines: list[str] = []  # The steps below add what they have to say in the summary.
    if session.stdin is not None and (arguments.interactive or arguments.patches or arguments.repair_outside):
        raise UsageError(
            "standard input cannot be used with --interactive or --patches, nor --repair-outside"
        )
    if arguments.patches:
        from macromigrate.report.patches import require_free

        require_free(arguments.patches)
    writes = not (arguments.dry_run or arguments.patches or session.stdin is not None)
    rewording = None
    if arguments.messages or arguments.message_command:
        from macromigrate.cli.messages import Rewording

        rewording = Rewording(session, arguments)
    results = (
        _write_files(session, arguments, closing_lines)
        if writes
        else _print_changes(session, arguments, closing_lines)
    )
    if rewording:
        results = rewording.reported(results, closing_lines)
    summary = session.summary
    summary.shows_places, summary.names_files = True, writes
    # The results may be lazy, so going through them is what prints a diff, or writes a reviewed file.
    deque(session.counted(results), maxlen=0)
    status = session.finish(writes or (session.stdin is not None and not arguments.dry_run), closing_lines)
    # A hook that only rewrites must not let a check through that it could not rewrite yet.
    is_hook = arguments.staged or bool(session.settings.since or os.environ.get("PRE_COMMIT"))
    return status or int(is_hook and summary.waiting > 0)


def _write_files(session: Session, arguments: Namespace, closing_lines: list[str]) -> Iterable[FileResult]:
    """Migrates the files and writes them. `save_repairs_first` does the writing, also without repairs."""
    settings = session.settings
    if arguments.interactive or arguments.add_ignores or settings.verify or settings.clang_format:
        pairs = _reviewed_results(session, arguments, closing_lines)
        # Only --interactive gives its results one by one, and then each file is written once it is decided.
        if not isinstance(pairs, list):
            return (save(job, encoded(result)) for job, result in pairs)
        return save_repairs_first([(job, encoded(result)) for job, result in pairs])
    prepared = list(zip(session.jobs, session.each(migrate_and_encode), strict=True))
    return save_repairs_first(encoded_with_repairs(session.runner, prepared))


def _print_changes(session: Session, arguments: Namespace, closing_lines: list[str]) -> Iterable[FileResult]:
    """Gives the migration as patches, as a diff, or as the new text of standard input."""
    pairs = _reviewed_results(session, arguments, closing_lines)
    if arguments.patches:
        return _as_patches(session, pairs, arguments.patches, closing_lines)
    return _as_diff(session, pairs) if arguments.dry_run else _as_text(session, pairs)


def _reviewed_results(session: Session, arguments: Namespace, closing_lines: list[str]) -> Pairs:
    """Returns the results, after the reviewer, the compiler and the formatter have each had their say."""
    settings = session.settings
    formatter = verifier = None
    # Both refuse a bad setup when they are made, before anything changes.
    if settings.clang_format:
        from macromigrate.verify.clang_format import ClangFormat

        formatter = ClangFormat()
    if settings.verify:
        from macromigrate.verify.verifier import Verifier

        verifier = Verifier(session.runner, settings)
    runner = session.runner
    migrated = with_repairs(runner, zip(session.jobs, session.results(Runner.migrate_file), strict=True))
    pairs: Pairs = migrated
    if arguments.interactive:
        from macromigrate.cli.interactive import review

        pairs = review(runner, migrated)
    if verifier:
        pairs = verifier.verify(list(pairs))
        closing_lines += verifier.report()
    if any(result.needs for _, result in migrated):
        pairs = with_repairs(runner, pairs)  # A check that needed a repair may have been left since.
    if formatter:
        pairs = formatter.format_all(list(pairs))
    if arguments.add_ignores:
        from macromigrate.run.ignores import with_ignores

        pairs = [(job, with_ignores(job.path, result)) for job, result in pairs]
    return pairs


def _as_text(session: Session, pairs: Pairs) -> list[FileResult]:
    results, data = [result for _, result in pairs], session.stdin or b""
    for result in results:
        if result.changed:
            data = result.data
    sys.stdout.buffer.write(data)
    return results


def _as_diff(session: Session, pairs: Pairs) -> Iterator[FileResult]:
    from macromigrate.report import diff

    paint, paths = Painter(sys.stdout), diff.PatchPaths(session.jobs)
    for job, result in pairs:
        if result.source and result.changed:
            text = paths.unified(job, result.source, diff.file_changes(result))
            sys.stdout.buffer.write(diff.coloured(text, paint).encode() if paint.enabled else text)
        yield result


def _as_patches(
    session: Session, pairs: Pairs, folder: str, closing_lines: list[str]
) -> Iterator[FileResult]:
    from macromigrate.report import diff
    from macromigrate.report.patches import FileDiff, write_series

    repairs, files, paths = list[FileDiff](), list[FileDiff](), diff.PatchPaths(session.jobs)
    for job, result in pairs:
        for series, step in zip((repairs, files), in_two_steps(result), strict=True):
            if step.source and (changes := diff.file_changes(step)):
                added = sum(len(change.new) for change in changes)
                text = paths.unified(job, step.source, changes)
                series.append(FileDiff(paths.of(job), text, added, result.edit_count))
        yield result
    closing_lines += write_series(
        folder, repairs, files, session.settings.max_files, session.settings.max_lines
    )
