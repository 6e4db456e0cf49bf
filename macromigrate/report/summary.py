"""Says on one screen what a run did: what was rewritten, what was left and why, and what to do next."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.engine import FileResult
from macromigrate.model import NEEDS_REPAIR, NO_REPAIRS, Repair, SharedSet
from macromigrate.report.terminal import Painter, count, printable
from macromigrate.report.text import REWRITE, ReportEntry, entries, headline
from macromigrate.ruleset.rulebook import reasons
from macromigrate.run.discovery import SKIP_CAUSES

_SCREEN_LINES = 40
_FEW = 5  # A list of handlers or repairs shows no more files than this.
DEPENDANTS = {
    "death-test": "Rewritten checks throw and no longer abort. Review these death tests",
    "doctest": "Rewritten asserts fail with a message or another type. Review these doctests",
    "handler": "Rewritten checks throw another type. Review these handlers of the old or the new one",
    "swallowing-handler": "Rewritten checks throw and no longer abort. These handlers would swallow that",
}
_REPAIRS = "{} these lines, whose names would clash with the new header's:"


class _Detail(NamedTuple):
    """Says how many places of each kind the summary shows, and how many of the reasons get their advice."""

    places: int
    advised: int = _SCREEN_LINES
    reasons: int = _SCREEN_LINES


# The summary takes the first of these with which it fits the screen.
_DETAILS = (_Detail(20), _Detail(5), _Detail(3), _Detail(2), _Detail(1), _Detail(1, 3), _Detail(1, 3, 6))


def lines_by_file(places: Mapping[str, Sequence[int]], most: int | None = None) -> Iterator[str]:
    """Yields `  a.cc:3,7` for each file. With `most`, the last line says how many places are not shown."""
    shown = [(path, lines[: most and 2 * _FEW]) for path, lines in list(places.items())[:most]]
    hidden = sum(map(len, places.values())) - sum(len(lines) for _, lines in shown)
    for number, (path, lines) in enumerate(shown, 1):
        ending = f" (and {count(hidden, 'more line')})" if hidden and number == len(shown) else ""
        yield f"  {printable(path)}:{','.join(map(str, lines))}{ending}"


def repaired_lines(repairs: SharedSet[Repair]) -> dict[str, list[int]]:
    by_path: dict[str, dict[int, None]] = {}
    for repair in repairs:
        by_path.setdefault(repair.path, {})[repair.line] = None
    return {portable.relpath(path): list(lines) for path, lines in by_path.items()}


class Summary:
    """Counts the results of a run as they come."""

    def __init__(self, skipped: Counter[str]) -> None:
        self.skipped = skipped
        self.shows_places = False  # `apply` has no other list of the checks that it leaves.
        self.names_files = False
        self.is_strict = False
        self.offers_verify = False
        self.lengthened = 0
        self.files = 0
        self.changed: list[tuple[str, int]] = []
        self.rewritten: Counter[str] = Counter()
        self.messages_added = 0
        self.marked = 0
        self.left: Counter[str] = Counter()
        self.flags: dict[str, dict[str, None]] = {}
        self.errors: list[FileResult] = []
        self.unused_ignores = 0
        self.dependants: dict[str, dict[str, list[int]]] = {}
        self._needs: list[SharedSet[Repair]] = []
        self._remarks: dict[str, None] = {}
        self._places: list[tuple[int, str, ReportEntry]] = []  # Each has its rank among those of its kind.
        self._listed: Counter[str] = Counter()
        self._detail = _DETAILS[0]

    def add(self, result: FileResult) -> None:
        if result.skipped:
            self.skipped[result.skipped] += 1
        else:
            self.files += 1
        if result.error:
            self.errors.append(result)
        elif result.findings:
            self.marked += result.marked
            if result.edit_count:
                self.changed.append((result.path, result.edit_count))
                self._needs.append(result.needs)
            self._remarks.update(dict.fromkeys(result.remarks))
        for finding in result.findings:
            if finding.reason:
                self.left[finding.reason] += 1
                if finding.edit and not result.error:
                    self.messages_added += 1
                if finding.flags:
                    self.flags.setdefault(finding.reason, {})[finding.flags] = None
            elif not result.error:
                self.rewritten[finding.macro] += 1
                self.lengthened += finding.is_lengthened
        for note in result.notes:
            if note.kind in DEPENDANTS:
                self.dependants.setdefault(note.kind, {}).setdefault(result.path, []).append(note.line)
            else:
                self.unused_ignores += 1
        if self.shows_places and (result.notes or any(finding.reason for finding in result.findings)):
            self._keep_places(result)

    def _keep_places(self, result: FileResult) -> None:
        for entry in entries(result):
            if entry.code != REWRITE:
                if (rank := self._listed[entry.code]) < _DETAILS[0].places:
                    self._places.append((rank, result.path, entry))
                self._listed[entry.code] += 1

    @property
    def waiting(self) -> int:
        """Counts the checks that wait only for a repair in another file, and so are still to rewrite."""
        return self.left[NEEDS_REPAIR]

    @property
    def fails_check(self) -> bool:
        has_loose_ends = bool(self.unused_ignores) or any(not reasons()[name].asked for name in self.left)
        return bool(self.changed or self.waiting) or (self.is_strict and has_loose_ends)

    def error_lines(self, paint: Painter) -> Iterator[str]:
        for result in self.errors:
            yield f"{paint('red', 'error:')} {printable(result.path)}: {printable(result.error or '')}"

    def statistics(self) -> Iterator[str]:
        rows = [(number, f"rewrite {macro}") for macro, number in self.rewritten.most_common()]
        rows += [(number, f"leave   {reason}") for reason, number in self.left.most_common()]
        if self.unused_ignores:
            rows.append((self.unused_ignores, "unused-ignore"))
        return (f"{number:7}  {label}" for number, label in rows)

    def long_lists(self) -> Iterator[str]:
        """Yields the whole of each list that the summary may cut short, other than that of the checks."""
        lists = {f"{DEPENDANTS[kind]}:": places for kind, places in self.dependants.items() if self.rewritten}
        lists[_REPAIRS.format("Would edit")] = repaired_lines(NO_REPAIRS.union(self._needs))
        for heading, places in lists.items():
            if list(lines_by_file(places, 1)) != list(lines_by_file(places)):
                yield from (heading, *lines_by_file(places), "")

    def lines(self, wrote: bool, paint: Painter, extra: Sequence[str] = (), below: int = 0) -> list[str]:
        """Returns lines that fit the screen with `below` to spare. Errors and `extra` are never cut."""
        repairs = repaired_lines(NO_REPAIRS.union(self._needs))
        for self._detail in _DETAILS:
            lines = [*self._body(wrote, paint, repairs), *self.error_lines(paint), *extra]
            if self.is_strict:
                lines.append(f"The strict check {'fails' if self.fails_check or self.errors else 'passes'}.")
            if self.names_files and len(self.changed) <= self._detail.places:
                lines += (f"{printable(path)}: changed {count(n, 'check')}" for path, n in self.changed)
            if len(lines) + below < _SCREEN_LINES:
                break
        return [*lines, paint("bold", self._verdict(wrote))]

    def _body(self, wrote: bool, paint: Painter, repairs: dict[str, list[int]]) -> Iterator[str]:
        few = min(self._detail.places, _FEW)
        yield from self._first_places(paint)
        yield from self._left(paint)
        for kind, places in self.dependants.items() if self.rewritten else ():
            yield paint("yellow", f"{DEPENDANTS[kind]}:")
            yield from lines_by_file(places, few)
        if repairs:
            yield _REPAIRS.format("Edited" if wrote else "Would edit")
            yield from lines_by_file(repairs, few)
        yield from (paint("yellow", printable(remark)) for remark in list(self._remarks)[:few])
        if len(self._remarks) > few:
            yield f"`macromigrate init --dry-run` has {len(self._remarks) - few:,} more notes on the build."
        if self.lengthened and self.offers_verify:
            yield (
                f"An unknown type gives {count(self.lengthened, 'rewrite')} a longer form; "
                "`apply --verify compile_commands.json` asks your compiler for those types."
            )
        for cause, (noun, hint) in SKIP_CAUSES.items():
            if self.skipped[cause]:
                yield f"Passed over {count(self.skipped[cause], noun)} ({hint})."

    def _first_places(self, paint: Painter) -> Iterator[str]:
        unnamed = {name for name, _ in self.left.most_common()[self._detail.reasons :]}
        shown = [
            headline(path, entry, paint).rstrip("\n")
            for rank, path, entry in self._places
            if rank < self._detail.places and entry.code not in unnamed
        ]
        if shown:
            hidden = self._listed.total() - len(shown)
            yield from shown
            yield f"... and {hidden:,} more, which `macromigrate check` lists." if hidden else ""

    def _left(self, paint: Painter) -> Iterator[str]:
        by_number = self.left.most_common()
        for rank, (name, number) in enumerate(by_number[: self._detail.reasons]):
            reason = reasons()[name]
            yield f"{number:,} left as {paint('yellow', name)}: {reason.summary}."
            if rank < self._detail.advised:
                is_unsafe = reason.unsafe and "--" not in reason.advice
                yield f"  {reason.advice}{' --unsafe-fixes rewrites it anyway.' if is_unsafe else ''}"
                # The longest holds the others, when one project has several headers to trust.
                for flags in sorted(self.flags.get(name, ()), key=len, reverse=True)[: self._detail.places]:
                    yield f"    {printable(flags)}"
        if others := by_number[self._detail.reasons :]:
            yield f"Also left: {', '.join(f'{number:,} as {name}' for name, number in others)}."
        if self.left:
            yield "`macromigrate explain REASON` says more."

    @property
    def _failed(self) -> str:
        return f"; {count(len(self.errors), 'file')} failed" if self.errors else ""

    def _verdict(self, wrote: bool) -> str:
        left = self.left.total() - self.waiting
        rest = f"; {self.waiting:,} waiting for a repair" if self.waiting else ""
        rest += f"; {left:,} left" if left else ""
        if self.marked:
            rest += f", of which {self.marked:,} {'now' if wrote else 'would'} have an ignore comment"
        rest += self._failed
        if not self.changed:
            return f"Nothing to rewrite{' yet' if self.waiting else ''} in {count(self.files, 'file')}{rest}."
        added = ""
        if self.messages_added:
            added = f" and {'added' if wrote else 'add'} {count(self.messages_added, 'message')}"
        verb = "Rewrote" if wrote else "Would rewrite"
        checks, files = count(self.rewritten.total(), "check"), count(len(self.changed), "file")
        return f"{verb} {checks}{added} in {files}{rest}."
