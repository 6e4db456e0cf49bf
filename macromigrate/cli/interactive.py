"""`apply --interactive` shows each rewrite, and asks about it."""

import sys
from collections.abc import Iterator

from macromigrate.engine import FileResult
from macromigrate.model import Choices, Decision, Finding
from macromigrate.report.terminal import Painter, printable
from macromigrate.report.text import entry_for, excerpt, headline
from macromigrate.run.jobs import Job, Runner
from macromigrate.wording.answers import Refusal, checked
from macromigrate.words import Answer, Offer, WordsRequest

_PROMPT = "Rewrite this check? [y]es, [n]o, [e]dit the message, [a]ll in this file, [q]uit: "
_COMMANDS = ("yes", "no", "edit", "all", "quit")
_DECLINED = Decision(leave="declined")


def _ask(prompt: str) -> str | None:
    """Returns the line that the user types, or None at the end of input or on Ctrl-C, which mean quit."""
    try:
        print(prompt, end="", file=sys.stderr, flush=True)
        return input()
    except (EOFError, KeyboardInterrupt):
        print(file=sys.stderr)
        return None


def _tell(line: str) -> None:
    print(printable(line), file=sys.stderr)


def _ask_for_command() -> str:
    while (typed := _ask(_PROMPT)) is not None:
        typed = typed.strip().lower()
        if typed and (meant := next((command for command in _COMMANDS if command.startswith(typed)), None)):
            return meant
    return "quit"


def _ask_for_message(offer: Offer) -> str | None:
    """Asks until the message passes the checks. An empty one keeps what there is, and None means quit."""
    if offer.author is not None:
        _tell(f"Your words follow the author's: {offer.author}")
    if offer.values:
        _tell("You can show " + ", ".join(f"{{{name}}}" for name in offer.values) + ".")
    while (message := _ask("New message (empty to keep it): ")) and message.strip():
        try:
            checked(Answer(message), offer)
        except Refusal as refusal:
            _tell(f"That cannot be used: {refusal}.")
        else:
            return message
    return message and ""


class _FileReview:
    """Collects the user's decisions and messages for one file."""

    def __init__(self, runner: Runner, job: Job, result: FileResult) -> None:
        self.runner = runner
        self.job = job
        self.result = result
        self.decisions: dict[int, Decision] = {}
        self.words = job.choices.words

    @property
    def _choices(self) -> Choices:
        return self.job.choices._replace(decisions=self.decisions, words=self.words)

    def decided(self) -> tuple[Job, FileResult]:
        """Returns the file's job and result with the decisions applied."""
        if not self.decisions and self.words is self.job.choices.words:
            return self.job, self.result
        job = self.job._replace(choices=self._choices)
        return job, self.runner.again(job, self.result, job.choices)

    def _with_offer(self, finding: Finding) -> Finding:
        request = (self.words or WordsRequest())._replace(wants_offers=True)
        result = self.runner.again(self.job, self.result, self._choices._replace(words=request))
        return next((again for again in result.findings if again.start == finding.start), finding)

    def ask_about(self, finding: Finding) -> str:
        """Shows one rewrite, lets the user edit its message, and returns `yes`, `no`, `all` or `quit`."""
        paint = Painter(sys.stderr)
        while True:
            shown = [
                headline(self.result.path, entry_for(finding), paint),
                *excerpt(self.result, finding, paint),
            ]
            sys.stderr.write("\n" + "".join(shown))
            if (command := _ask_for_command()) != "edit":
                return command
            words = self._with_offer(finding).words
            if not (words and words.offer):
                _tell("This check keeps its author's message as it is.")
            elif (message := _ask_for_message(words.offer)) is None:
                return "quit"
            elif message:
                answers = self.words.answers if self.words else {}
                answer = answers.get(words.id, Answer())._replace(message=message)
                self.words = WordsRequest({**answers, words.id: answer})
                finding = self._with_offer(finding)


def review(runner: Runner, pairs: list[tuple[Job, FileResult]]) -> Iterator[tuple[Job, FileResult]]:
    """Asks about each rewrite, and yields each file's result under the answers.

    Each file comes back as soon as it is decided, so that what was accepted is written at once.
    """
    command = ""
    for job, result in pairs:
        file = _FileReview(runner, job, result)
        command = command if command == "quit" else ""
        for finding in result.findings:
            if finding.edit and command not in ("all", "quit"):
                command = file.ask_about(finding)
            if finding.edit and command in ("no", "quit"):
                file.decisions[finding.start] = _DECLINED
        yield file.decided()
