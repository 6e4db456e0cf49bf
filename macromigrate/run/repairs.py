"""Makes the edits that one file's new include needs in other files of the run."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.run.jobs import Job, Runner
from macromigrate.run.writing import Unsaved, encoded, save
from macromigrate.text.source import Source


def with_repairs(runner: Runner, pairs: Iterable[tuple[Job, FileResult]]) -> list[tuple[Job, FileResult]]:
    """The same results, in which each file has just the repairs that some result needs."""
    results = list(pairs)
    needed: dict[str, set[Edit]] = {}
    for _, result in results:
        for repair in () if result.error else result.needs:
            needed.setdefault(repair.path, set()).add(repair.edit)
    for index, (job, result) in enumerate(results):
        if not result.error and needed.get(job.path, set()) != set(result.repairs):
            job = job._replace(repairs=tuple(sorted(needed.get(job.path, ()))))
            results[index] = (
                job,
                runner.again(job, result, job.choices) if result.source else runner.preview(job),
            )
    return results


def prepared_with_repairs(runner: Runner, prepared: list[tuple[Job, Unsaved]]) -> list[tuple[Job, Unsaved]]:
    """Only a file whose repairs change is migrated and encoded again."""
    repaired = with_repairs(runner, ((job, unsaved.result) for job, unsaved in prepared))
    return [
        (job, unsaved if result is unsaved.result else encoded(result))
        for (job, unsaved), (_, result) in zip(prepared, repaired, strict=True)
    ]


def save_repairs_first(prepared: list[tuple[Job, Unsaved]]) -> list[FileResult]:
    """The results, in order. A file is not written unless all the repairs that it needs are."""
    needed = {repair.path for _, unsaved in prepared for repair in unsaved.result.needs}
    failed = {job.path: job.shown for job, unsaved in prepared if job.path in needed and not unsaved.new}
    saved: dict[str, FileResult] = {}
    # Files that need nothing from others go before those that do, so that their failures are known.
    for job, unsaved in sorted(prepared, key=lambda pair: (pair[0].path not in needed, _needs_others(*pair))):
        if blocked := [failed[repair.path] for repair in unsaved.result.needs if repair.path in failed]:
            error = unsaved.result.error or f"its new include needs an edit in {blocked[0]}, which failed"
            unsaved = Unsaved(unsaved.result._replace(error=error))
        saved[job.path] = save(job, unsaved)
        if saved[job.path].error:
            failed[job.path] = job.shown
    return [saved[job.path] for job, _ in prepared]


def _needs_others(job: Job, unsaved: Unsaved) -> bool:
    return any(repair.path != job.path for repair in unsaved.result.needs)


def in_two_steps(result: FileResult) -> tuple[FileResult, FileResult]:
    """The change as its repairs alone, and then the rest, as a change of the repaired text."""
    source, repairs = result.source, result.repairs
    if not (source and result.changed):
        return FileResult(result.path), FileResult(result.path)
    if not repairs:
        return FileResult(result.path), result
    growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in repairs)]

    def moved(at: int) -> int:
        return at + growth[bisect_right(repairs, at, key=lambda edit: edit.end)]

    rest = [
        Edit(moved(edit.start), moved(edit.end), edit.text) for edit in result.edits if edit not in repairs
    ]
    repaired = Source(source.encode(source.apply(repairs)), source.encoding)
    return (
        FileResult(result.path, source=source, repairs=repairs),
        FileResult(result.path, source=repaired, support=tuple(rest)),
    )
