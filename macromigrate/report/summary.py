"""What a run did: what was rewritten, what was left and why, and what to do next."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from macromigrate.config import portable
from macromigrate.engine import FileResult
from macromigrate.model import NO_REPAIRS, Repair, SharedSet
from macromigrate.report.terminal import Painter, count, printable
from macromigrate.ruleset.rulebook import reasons
from macromigrate.run.discovery import SKIP_CAUSES

_MOST_PLACES = 10
_DEPENDANTS = {
    "death-test": "Rewritten checks throw and no longer abort. Review these death tests:",
    "doctest": "Rewritten asserts fail with a message or another type. Review these doctests:",
    "handler": "Rewritten checks throw another type. Review these handlers of the old or the new one:",
    "swallowing-handler": "Rewritten checks throw and no longer abort. These handlers would swallow that:",
}


class Summary:
    def __init__(self, skipped: Counter[str]) -> None:
        self.skipped = skipped
        self.files = 0
        self.changed: list[tuple[str, int]] = []
        self.rewritten: Counter[str] = Counter()
        self.messages_added = 0
        self.left: Counter[str] = Counter()
        self.flags: dict[str, dict[str, None]] = {}
        self.errors: list[FileResult] = []
        self.unused_ignores = 0
        self.needs: list[SharedSet[Repair]] = []
        self.build_needs: dict[str, None] = {}
        self.dependants: dict[str, dict[str, list[int]]] = {}

    def add(self, result: FileResult) -> None:
        if result.skipped:
            self.skipped[result.skipped] += 1
        else:
            self.files += 1
        if result.error:
            self.errors.append(result)
        elif result.findings and result.edit_count:
            self.changed.append((result.path, result.edit_count))
            self.needs.append(result.needs)
            self.build_needs.update(dict.fromkeys(result.remarks))
        for finding in result.findings:
            if finding.reason:
                self.left[finding.reason] += 1
                if finding.edit and not result.error:
                    self.messages_added += 1
                if finding.flags:
                    self.flags.setdefault(finding.reason, {})[finding.flags] = None
            elif not result.error:
                self.rewritten[finding.macro] += 1
        for note in result.notes:
            if note.kind in _DEPENDANTS:
                self.dependants.setdefault(note.kind, {}).setdefault(result.path, []).append(note.line)
            else:
                self.unused_ignores += 1

    @property
    def fails_strict(self) -> bool:
        return bool(self.unused_ignores) or any(not reasons()[reason].asked for reason in self.left)

    def error_lines(self, paint: Painter) -> Iterator[str]:
        for result in self.errors:
            yield f"{paint('red', 'error:')} {printable(result.path)}: {printable(result.error or '')}"

    def statistics(self) -> Iterator[str]:
        rows = [(number, f"rewrite {macro}") for macro, number in self.rewritten.most_common()]
        rows += [(number, f"leave   {reason}") for reason, number in self.left.most_common()]
        if self.unused_ignores:
            rows.append((self.unused_ignores, "unused-ignore"))
        return (f"{number:7}  {label}" for number, label in rows)

    def lines(self, wrote: bool, paint: Painter) -> Iterator[str]:
        yield from self._left(paint)
        for kind, places in self.dependants.items() if self.rewritten else ():
            yield paint("yellow", _DEPENDANTS[kind])
            yield from (f"  {printable(path)}:{','.join(map(str, lines))}" for path, lines in places.items())
        yield from self._repairs(wrote)
        yield from (paint("yellow", printable(needs)) for needs in self.build_needs)
        for cause, (noun, hint) in SKIP_CAUSES.items():
            if self.skipped[cause]:
                yield f"Passed over {count(self.skipped[cause], noun)} ({hint})."
        yield from self.error_lines(paint)
        yield paint("bold", self._verdict(wrote))

    def _repairs(self, wrote: bool) -> Iterator[str]:
        all_repairs = NO_REPAIRS.union(self.needs)
        if all_repairs:
            verb = "Edited" if wrote else "Would edit"
            yield f"{verb} these lines, whose names would clash with the new header's:"
        for path, repairs in groupby(all_repairs, lambda repair: repair.path):
            lines = dict.fromkeys(str(repair.line) for repair in repairs)
            yield f"  {printable(portable.relpath(path))}:{','.join(lines)}"

    def _left(self, paint: Painter) -> Iterator[str]:
        for name, number in self.left.most_common():
            reason = reasons()[name]
            yield f"{number:,} left as {paint('yellow', name)}: {reason.summary}."
            if reason.unsafe and "--" not in reason.advice:
                yield f"  {reason.advice} --unsafe-fixes rewrites it anyway."
            else:
                yield f"  {reason.advice}"
            # The longest holds the others, when one project has several headers to trust.
            for flags in sorted(self.flags.get(name, ()), key=len, reverse=True)[:_MOST_PLACES]:
                yield f"    {printable(flags)}"
        if self.left:
            yield "`macromigrate explain REASON` says more."

    @property
    def _failed(self) -> str:
        return f"; {count(len(self.errors), 'file')} failed" if self.errors else ""

    def _verdict(self, wrote: bool) -> str:
        left = f"; {self.left.total():,} left" if self.left else ""
        failed = self._failed
        if not self.changed:
            return f"Nothing to rewrite in {count(self.files, 'file')}{left}{failed}."
        added = ""
        if self.messages_added:
            added = f" and {'added' if wrote else 'add'} {count(self.messages_added, 'message')}"
        verb = "Rewrote" if wrote else "Would rewrite"
        checks, files = count(self.rewritten.total(), "check"), count(len(self.changed), "file")
        return f"{verb} {checks}{added} in {files}{left}{failed}."
