"""This module sums up what a run of `lint` found and fixed."""

from collections import Counter
from collections.abc import Iterator

from macromigrate.engine import FileResult
from macromigrate.report.summary import Summary
from macromigrate.report.terminal import Painter, count
from macromigrate.report.text import severity_of
from macromigrate.ruleset.rulebook import reasons


class LintSummary(Summary):
    """The mistakes that remain are counted in `left`, and those that the run mends in `fixed`."""

    def __init__(self, skipped: Counter[str]) -> None:
        super().__init__(skipped)
        self.fixed = 0
        self.fixable = 0
        self.unsafely_fixable = 0
        self.is_dry_run = False

    def add(self, result: FileResult) -> None:
        super().add(result)
        self.fixable += result.edit_count if not result.error else 0
        self.unsafely_fixable += sum(bool(finding.flags) for finding in result.findings)

    def statistics(self) -> Iterator[str]:
        return (f"{number:7}  {name}" for name, number in self._errors_first())

    def _errors_first(self) -> list[tuple[str, int]]:
        return sorted(self.left.most_common(), key=lambda pair: severity_of(pair[0]) != "error")

    def _left(self, paint: Painter) -> Iterator[str]:
        for name, number in self._errors_first():
            severity = severity_of(name)
            label = paint("red" if severity == "error" else "yellow", f"{name} ({severity})")
            yield f"{number:,} {label}: {reasons()[name].summary}."
        if self.left:
            yield "`macromigrate explain NAME` says more."
        if self.fixable:
            yield f"`macromigrate lint --fix` mends {self.fixable:,} of them."
        if self.unsafely_fixable:
            yield f"--fix --unsafe-fixes mends {self.unsafely_fixable:,}, and changes which inputs pass."

    def _verdict(self, wrote: bool) -> str:
        files, left = count(self.files, "file"), self.left.total()
        if self.fixed:
            verb = "Would fix" if self.is_dry_run else "Fixed"
            return f"{verb} {count(self.fixed, 'mistake')} in {files}; {left or 'none'} left{self._failed}."
        return f"Found {count(left, 'mistake') if left else 'no mistake'} in {files}{self._failed}."
