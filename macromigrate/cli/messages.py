"""Runs `macromigrate messages`, and lets `apply` take words from a message file or a command."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from macromigrate.cli.session import Session
from macromigrate.config import project
from macromigrate.engine import FileResult
from macromigrate.messages.entries import MessageEntry, export_entries
from macromigrate.messages.storage import MessageFile, as_lines
from macromigrate.model import UsageError
from macromigrate.report.terminal import count, printable, with_progress
from macromigrate.run.jobs import Job
from macromigrate.words import Answer, WordsRequest

_DEFAULT_FILE = "messages.jsonl"


def main(arguments: Namespace) -> int:
    if arguments.action == "instructions":
        from macromigrate.messages.command import instructions

        sys.stdout.write(instructions())
        return 0
    session = Session(arguments)
    for failure in session.selection.failures:
        session.summary.add(failure)
    if arguments.output == "-":
        for entry in _exported(session, is_counted=True):
            sys.stdout.buffer.write(as_lines([entry]))
        return session.finish(False)
    file = _to_write(arguments.output, session)
    entries = file.refresh(_exported(session, is_counted=True))
    file.save()
    lines = [f"Wrote {count(len(entries), 'message')} to {printable(file.path)}."]
    if kept := sum(entry.is_answered for entry in file.entries):
        lines.append(f"Kept the {count(kept, 'answer')} that it had.")
    if entries:
        lines.append("`macromigrate messages instructions` says how to reword them.")
    return session.finish(False, lines)


def _to_write(path: str, session: Session) -> MessageFile:
    """Opens the message file that this run will write, and refuses the name of a source file."""
    if project.suffix_of(path) in project.SUFFIXES:
        raise UsageError(f"{path} is the name of a source file, which the messages would overwrite")
    return MessageFile(path, session.jobs, may_be_new=True)


def _exported(session: Session, is_counted: bool) -> Iterator[MessageEntry]:
    if session.stdin is not None:
        raise UsageError("messages are exported from files, not from standard input")
    for result, entries in session.each(export_entries):
        if is_counted:
            session.summary.add(result)
        yield from entries


class Rewording:
    """This hands each of the session's jobs its answers, and afterwards tells what became of them."""

    def __init__(self, session: Session, arguments: Namespace) -> None:
        self._failures: list[str] = []
        if arguments.message_command:
            self._file = _to_write(arguments.messages or _DEFAULT_FILE, session)
            self._ask(session, arguments)
        else:
            self._file = MessageFile(arguments.messages, session.jobs, may_be_new=False)
        # With --since, an entry that finds no check may only be for a line that the run does not look at.
        self._partly_read = {job.shown for job in session.jobs if job.choices.lines is not None}
        session.jobs[:] = map(self._with_answers, session.jobs)

    def _ask(self, session: Session, arguments: Namespace) -> None:
        """Runs the message command on the entries that have no answer yet, and saves what it gives."""
        from macromigrate.messages.command import MessageCommand, in_batches

        command, file = MessageCommand(arguments.message_command, arguments.message_timeout), self._file
        missing = [
            entry for entry in file.refresh(_exported(session, is_counted=False)) if entry.needs_asking
        ]
        file.save()
        if not missing:
            return
        batches, failed, unanswered = in_batches(missing), Counter[str](), Counter[str]()
        print(
            f"Asking for {count(len(missing), 'message')}. The answers are kept in {printable(file.path)}.",
            file=sys.stderr,
        )
        with closing(command.replies(batches)) as replies:
            for reply in with_progress(replies, len(batches), "Asking"):
                file.add(reply.answered)
                if reply.unanswered:
                    failed[reply.failure] += 1
                    unanswered[reply.failure] += reply.unanswered
        file.save()
        self._failures = [
            f"No answer for {count(unanswered[failure], 'message')}, in {number:,} of {len(batches):,} "
            f"batches: the command {printable(failure)}."
            for failure, number in failed.most_common()
        ]

    def _with_answers(self, job: Job) -> Job:
        entries = self._file.by_file.get(job.shown)
        if not entries:
            return job
        answers = {key: answer for key, entry in entries.items() if (answer := entry.answer) != Answer()}
        return job._replace(choices=job.choices._replace(words=WordsRequest(answers)))

    def reported(self, results: Iterable[FileResult], extra: list[str]) -> Iterator[FileResult]:
        """Passes the results on. At the end it lists the answers not used, and adds the counts to `extra`."""
        file, used, refused = self._file, 0, list[str]()
        for result in results:
            entries = file.by_file.get(result.path, {})
            for finding in result.findings if entries and not result.error else ():
                if finding.edit and (words := finding.words):
                    entries.pop(words.id, None)
                    used += words.is_reworded
                    if words.refusal:
                        refused.append(f"{result.path}:{finding.line}: answer refused: {words.refusal}")
            if result.error or result.path in self._partly_read:
                entries.clear()
            yield result
        stale = [entry for entries in file.by_file.values() for entry in entries.values()]
        stale += filter(file.has_lost_its_source, file.others)
        gone = [
            f"{entry.place}: entry passed over: its check has changed, is gone or is left ({entry.id})"
            for entry in stale
        ]
        for line in (*refused, *gone):
            print(printable(line.encode(errors="backslashreplace").decode()), file=sys.stderr)
        extra += self._failures
        extra.append(
            f"Messages: {used:,} reworded, {len(refused):,} refused, {len(gone):,} passed over. "
            "Any others are the generated ones."
        )
