"""Takes the checks of a file through their steps together.

Each step then runs many times in a row, while its code and tables are in the processor's caches. That makes
a run about a tenth faster than taking one check at a time from end to end.
"""

from collections.abc import Iterator

Steps = Iterator[None]  # The work on one check. It yields between its steps.
_LARGEST_BATCH = 64  # Each check holds its memory until its batch ends.
_DONE = object()


class Batch:
    def __init__(self) -> None:
        self._pending: list[Steps] = []

    def add(self, steps: Steps) -> None:
        self._pending.append(steps)
        if len(self._pending) == _LARGEST_BATCH:
            self.finish()

    def finish(self) -> None:
        """Within one step, the checks keep the order in which they were added."""
        while self._pending:
            self._pending = [steps for steps in self._pending if next(steps, _DONE) is not _DONE]
