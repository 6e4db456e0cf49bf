"""What a run of `lint` found."""

from collections.abc import Iterator

from macromigrate.report.summary import Summary
from macromigrate.report.terminal import Painter, count
from macromigrate.ruleset.rulebook import reasons


class LintSummary(Summary):
    """For `lint`, whose findings are all counted in `left`."""

    def statistics(self) -> Iterator[str]:
        return (f"{number:7}  {name}" for name, number in self.left.most_common())

    def _left(self, paint: Painter) -> Iterator[str]:
        for name, number in self.left.most_common():
            yield f"{number:,} {paint('yellow', name)}: {reasons()[name].summary}."
        if self.left:
            yield "`macromigrate explain NAME` says more."

    def _verdict(self, wrote: bool) -> str:
        found = count(self.left.total(), "mistake") if self.left else "no mistake"
        return f"Found {found} in {count(self.files, 'file')}{self._failed}."
