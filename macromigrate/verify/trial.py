"""Puts one file's rewrites on trial: it marks them, asks for their types, and lets each fall back."""

import re
from bisect import bisect_right

from macromigrate.cpp.emit.doubts import agreed_type
from macromigrate.engine import FileResult
from macromigrate.model import NO_DECISION, Caution, Decision, Finding
from macromigrate.run.jobs import Job, Runner
from macromigrate.verify import probes

_LADDER: tuple[frozenset[Caution], ...] = (
    frozenset({"in-place"}),
    frozenset({"in-place", "double-not"}),
    frozenset({"stream"}),
    frozenset({"in-place", "stream"}),
    frozenset({"in-place", "double-not", "stream"}),
)
_MARK = re.compile(r"/\*macromigrate (\d+|end)\*/")


class Trial:
    """Holds one file's rewrites during `--verify`, with what the compiler has said about each."""

    def __init__(
        self, number: int, runner: Runner, job: Job, result: FileResult, include_folders: tuple[str, ...]
    ) -> None:
        self.number = number
        self.runner = runner
        self.job = job
        self.result = result
        self.decisions = dict(job.choices.decisions)
        self._choices = job.choices._replace(include_folders=include_folders, wants_doubts=True)
        self.result = self._under(self.decisions)
        self.fallen_back: set[int] = set()
        self.refused: set[int] = set()
        self._rungs: dict[int, int] = {}
        self._needs: dict[int, frozenset[Caution]] = {}
        self._tried: dict[int, set[str]] = {}
        self._last_errors: dict[int, str] = {}
        self._lines: list[int] = []
        self._owners: list[int | None] = []

    @property
    def rewrites(self) -> dict[int, Finding]:
        return {finding.start: finding for finding in self.result.findings if finding.edit}

    def _under(self, decisions: dict[int, Decision]) -> FileResult:
        return self.runner.again(self.job, self.result, self._choices._replace(decisions=decisions))

    def text(self) -> bytes:
        """Returns the file as it is to be compiled, and learns which lines belong to which check."""
        marked = dict(self.decisions)
        for start, finding in self.rewrites.items():
            asked = probes.questions((self.number, start), finding.doubts)
            around = (f"\n/*macromigrate {start}*/ {{ {asked} ", " } /*macromigrate end*/\n")
            marked[start] = marked.get(start, NO_DECISION)._replace(around=around)
        result = self._under(marked)
        text, open_sites = result.text or "", list[int]()
        self._lines, self._owners = [], []
        for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
            for mark in _MARK.findall(line):
                open_sites = open_sites[:-1] if mark == "end" else [*open_sites, int(mark)]
                self._lines.append(number + (mark == "end"))
                self._owners.append(open_sites[-1] if open_sites else None)
        return result.source.encode(text) if result.source else b""

    def learn(self, told: dict[tuple[int, int], set[str]]) -> bool:
        """Takes the types that all units agree on, and returns whether a rewrite changed."""
        rewrites = self.rewrites
        for (start, index), types in told.items():
            doubts = rewrites[start].doubts if start in rewrites else None
            if doubts and (type_ := agreed_type(types, doubts.is_generic)):
                decision = self.decisions.get(start, NO_DECISION)
                learned = {**decision.types, doubts.operands[index]: type_}
                self.decisions[start] = decision._replace(types=learned)
        before, self.result = self.result, self._under(self.decisions)
        return self.result.edits != before.edits

    def check_at(self, line: int) -> int | None:
        index = bisect_right(self._lines, line)
        return self._owners[index - 1] if index else None

    def leave(self, starts: list[int], reason: str, detail: str) -> None:
        self.decisions.update(dict.fromkeys(starts, Decision(reason, detail)))
        self.refused.update(starts)
        self.result = self._under(self.decisions)

    def retreat(self, detail: str) -> None:
        """Answers an error that names no check, by leaving the checks under a debug `#if`, or else all."""
        rewrites = self.rewrites
        guarded = [start for start, found in rewrites.items() if found.edit and "#endif" in found.edit.text]
        # A check under an #if can leave a variable unused.
        self.leave(guarded or list(rewrites), "does-not-compile", detail)

    def fall_back(self, failures: dict[int, list[str]]) -> None:
        """Moves each failing check to the next form that differs from all that it has tried."""
        rewrites = self.rewrites
        pending = {start: messages for start, messages in failures.items() if start in rewrites}
        probed = [
            start
            for start, messages in pending.items()
            if any("macromigrate needs" in text for text in messages)
        ]
        # g++ blames a check for the errors of one nested in it, so the inner one goes first.
        pending = {
            start: messages
            for start, messages in pending.items()
            if start in probed or not any(start < inner < rewrites[start].end for inner in probed)
        }
        self.fallen_back.update(pending)
        for start, messages in pending.items():
            if own := next((message for message in messages if "macromigrate needs" not in message), None):
                self._last_errors[start] = own
        while pending:
            for start, messages in pending.items():
                if edit := rewrites[start].edit:
                    self._tried.setdefault(start, set()).add(edit.text)
                self.decisions[start] = self._next_decision(start, messages)
            self.result = self._under(self.decisions)
            rewrites = self.rewrites
            edits = {start: rewrites[start].edit for start in pending if start in rewrites}
            self.refused.update(pending.keys() - edits.keys())
            pending = {start: [] for start, edit in edits.items() if edit and edit.text in self._tried[start]}

    def _next_decision(self, start: int, messages: list[str]) -> Decision:
        known = self._needs.get(start, frozenset())
        needs = self._needs[start] = known | {
            need for text, need in probes.NEEDS.items() if text in "".join(messages)
        }
        if needs == known:
            self._rungs[start] = self._rungs.get(start, -1) + 1
        rung = self._rungs.get(start, -1)
        if rung >= len(_LADDER):
            return Decision(
                "does-not-compile", self._last_errors.get(start, "it cannot be copied or printed")
            )
        return self.decisions.get(start, NO_DECISION)._replace(
            cautions=needs | _LADDER[rung] if rung >= 0 else needs
        )
