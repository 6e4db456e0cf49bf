"""Makes the edits that one file's new include needs in other files of the run."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from macromigrate.engine import FileResult
from macromigrate.model import NO_REPAIRS, Edit
from macromigrate.run.jobs import NOTHING, Job, Runner
from macromigrate.run.writing import Unsaved, encoded, save
from macromigrate.text.source import Source


def with_repairs(runner: Runner, pairs: Iterable[tuple[Job, FileResult]]) -> list[tuple[Job, FileResult]]:
    """Returns the same results, in which each file has just the repairs that some result needs.

    A file outside the run that is to be repaired is added at the end.
    """
    results = list(pairs)
    needs = set(NO_REPAIRS.union(result.needs for _, result in results if not result.error))
    needed: dict[str, set[Edit]] = {}
    for repair in needs:
        needed.setdefault(repair.path, set()).add(repair.edit)
    if runner.repairable:
        outside = sorted(needed.keys() - {job.path for job, _ in results})
        results += ((runner.repairable.repair_job(path), NOTHING) for path in outside)
    for index, (job, result) in enumerate(results):
        # If another file needs a repair anyway, this one's include need not move to spare it.
        made_anyway = needs.intersection(result.spared)
        if not result.error and (made_anyway or needed.get(job.path, set()) != set(result.repairs)):
            choices = job.choices._replace(made_anyway=job.choices.made_anyway | made_anyway)
            job = job._replace(repairs=tuple(sorted(needed.get(job.path, ()))), choices=choices)
            results[index] = (
                job,
                runner.again(job, result, choices) if result.source else runner.migrate_file(job),
            )
    return results


def encoded_with_repairs(runner: Runner, prepared: list[tuple[Job, Unsaved]]) -> list[tuple[Job, Unsaved]]:
    """Does what `with_repairs` does, for results that are encoded already. It encodes only what changes."""
    before = {job.path: unsaved for job, unsaved in prepared}
    return [
        (
            job,
            before[job.path] if job.path in before and before[job.path].result is result else encoded(result),
        )
        for job, result in with_repairs(runner, ((job, unsaved.result) for job, unsaved in prepared))
    ]


def save_repairs_first(prepared: list[tuple[Job, Unsaved]]) -> list[FileResult]:
    """Writes all the repairs alone, and then the rest, so that the tree builds after every write.

    A repair is right without the header too. A file gains the header only if all its repairs were written.
    """
    needs = NO_REPAIRS.union(unsaved.result.needs for _, unsaved in prepared)
    needed, failed, remaining = {repair.path for repair in needs}, {}, []
    for job, unsaved in prepared:
        if unsaved.repaired:
            result = save(job, unsaved._replace(new=unsaved.repaired))
            is_done = result.error or unsaved.new == unsaved.repaired
            unsaved = Unsaved(result) if is_done else Unsaved(result, unsaved.repaired, unsaved.new)
        if job.path in needed and (unsaved.result.error or not unsaved.result.repairs):
            failed[job.path] = job.shown
        remaining.append((job, unsaved))
    results = []
    for job, unsaved in remaining:
        blockers = (shown for path, shown in failed.items() if unsaved.result.needs.in_file(path))
        if not unsaved.result.error and (blocker := next(blockers, None)):
            error = f"its new include needs an edit in {blocker}, which failed"
            unsaved = Unsaved(unsaved.result._replace(error=error))
        results.append(save(job, unsaved))
    return results


def in_two_steps(result: FileResult) -> tuple[FileResult, FileResult]:
    """Splits a change into its repairs alone, and the rest as a change of the repaired text."""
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
