"""`apply --interactive`: show each rewrite, and ask."""

import sys
from collections.abc import Iterator

from macromigrate.engine import FileResult
from macromigrate.model import Decision, Finding
from macromigrate.report.terminal import Painter
from macromigrate.report.text import entry_for, excerpt, headline
from macromigrate.run.jobs import Job, Runner

_PROMPT = "Rewrite this check? [y]es, [n]o, [e]dit the message, [a]ll in this file, [q]uit: "
_ANSWERS = ("yes", "no", "edit", "all", "quit")
_DECLINED = Decision(leave="declined")


def _ask(prompt: str) -> str | None:
    """None at the end of input or on Ctrl-C, which both mean quit."""
    try:
        print(prompt, end="", file=sys.stderr, flush=True)
        return input()
    except (EOFError, KeyboardInterrupt):
        print(file=sys.stderr)
        return None


def _answer() -> str:
    while (typed := _ask(_PROMPT)) is not None:
        typed = typed.strip().lower()
        if typed and (meant := next((answer for answer in _ANSWERS if answer.startswith(typed)), None)):
            return meant
    return "quit"


class _FileReview:
    def __init__(self, runner: Runner, job: Job, result: FileResult) -> None:
        self.runner = runner
        self.job = job
        self.result = result
        self.decisions: dict[int, Decision] = {}

    def decided(self) -> tuple[Job, FileResult]:
        job = self.job._replace(choices=self.job.choices._replace(decisions=self.decisions))
        return job, self.runner.again(job, self.result, job.choices) if self.decisions else self.result

    def ask_about(self, finding: Finding) -> str:
        paint, start = Painter(sys.stderr), finding.start
        while True:
            shown = [
                headline(self.result.path, entry_for(finding), paint),
                *excerpt(self.result, finding, paint),
            ]
            sys.stderr.write("\n" + "".join(shown))
            if (answer := _answer()) != "edit":
                return answer
            message = _ask("New message, as plain text (empty to keep it): ")
            if message is None:
                return "quit"
            if message.strip():
                self.decisions[start] = Decision(message=message)
                finding = next(again for again in self.decided()[1].findings if again.start == start)


def review(runner: Runner, pairs: list[tuple[Job, FileResult]]) -> Iterator[tuple[Job, FileResult]]:
    """Each file comes back as soon as it is decided, so that what was accepted is written at once."""
    answer = ""
    for job, result in pairs:
        file = _FileReview(runner, job, result)
        answer = answer if answer == "quit" else ""
        for finding in result.findings:
            if finding.edit and answer not in ("all", "quit"):
                answer = file.ask_about(finding)
            if finding.edit and answer in ("no", "quit"):
                file.decisions[finding.start] = _DECLINED
        yield file.decided()
