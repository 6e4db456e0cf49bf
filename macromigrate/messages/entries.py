"""Makes an entry of the message file from a rewrite, and reads the answer that an entry holds."""

import os
from hashlib import blake2s
from typing import Any, NamedTuple

from macromigrate.engine import FileResult
from macromigrate.model import Finding
from macromigrate.run.jobs import Job, Runner
from macromigrate.wording.answers import Refusal, checked
from macromigrate.words import Answer, Host, Offer, WordsRequest

VERSION = 1
_LINES_BEFORE, _LINES_AFTER = 14, 4
_LONGEST_LINE = 200
_LONGEST_QUOTE = 2000


class MessageEntry(NamedTuple):
    """An entry is one JSON object. It keeps the keys that we do not know, since others may add their own."""

    fields: dict[str, Any]

    @property
    def id(self) -> str:
        """An id is `FILE-CHECK`. The first part keeps it unique, and the engine knows only the second."""
        return str(self.fields["id"])

    @property
    def check_id(self) -> str:
        return self.id.partition("-")[2]

    @property
    def place(self) -> str:
        path, line = self.fields.get("path"), self.fields.get("line")
        return f"{path}:{line}" if path and line else str(path or self.id)

    @property
    def answer(self) -> Answer:
        """Returns what somebody has changed in the entry. What is still as it was exported is no answer."""
        generated = self.fields.get("generated") or {}
        message, kind = (
            None if self.fields.get(key) == generated.get(key) else self.fields.get(key)
            for key in Answer._fields
        )
        return Answer(message, kind)

    @property
    def is_answered(self) -> bool:
        return self.answer != Answer() or "answered_by" in self.fields

    @property
    def needs_asking(self) -> bool:
        """Says whether the entry should go to the command.

        A command is asked again after a refusal, but never replaces what a person wrote.
        """
        if "answered_by" not in self.fields:
            return not self.is_answered
        fields = self.fields
        offer = Offer(**{key: fields[key] for key in Offer._fields})._replace(**fields["generated"])
        try:
            checked(self.answer, offer)
        except Refusal:
            return True
        return False

    def with_answer(self, answer: Answer, answered_by: str | None = None) -> "MessageEntry":
        given = {**answer._asdict(), "answered_by": answered_by}
        kept = {key: value for key, value in given.items() if value is not None}
        return MessageEntry({**self.fields, **self.fields["generated"], **kept})


def file_id(shown: str) -> str:
    """Returns the first part of an entry's id, which is a hash of the file's path as the run shows it."""
    return blake2s(os.fsencode(shown), digest_size=5).hexdigest()


def export_entries(runner: Runner, job: Job) -> tuple[FileResult, list[MessageEntry]]:
    """Returns the file's result without its text, and an entry for each of its rewrites."""
    result = runner.migrate_file(
        job._replace(choices=job.choices._replace(words=WordsRequest(wants_offers=True)))
    )
    if result.source is None:
        return result, []
    text, prefix = result.source.text, file_id(job.shown)
    entries = [entry for finding in result.findings if (entry := _entry(job.shown, prefix, text, finding))]
    findings = tuple(finding._replace(words=None) for finding in result.findings)
    return result._replace(source=None, findings=findings), entries


def _entry(path: str, prefix: str, text: str, finding: Finding) -> MessageEntry | None:
    words = finding.words
    if not (finding.edit and words and (offer := words.offer)):
        return None
    return MessageEntry(
        {
            "version": VERSION,
            "id": f"{prefix}-{words.id}",
            "path": path,
            "line": finding.line,
            "function": words.host.name,
            "check": _cut(text[finding.start : finding.end], _LONGEST_QUOTE),
            "context": _context(text, finding, words.host),
            **offer._asdict(),
            "generated": {"message": offer.message, "kind": offer.kind},
        }
    )


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "..."


def _context(text: str, finding: Finding, host: Host) -> str:
    """Returns the head of the function and the lines around the check, with `...` for what lies between."""
    head_start = text.rfind("\n", max(host.start - _LONGEST_LINE, 0), host.start) + 1 or host.start
    earliest = max(head_start if host.end else 0, finding.start - _LONGEST_QUOTE)
    before = "\n".join(text[earliest : finding.start].split("\n")[-1 - _LINES_BEFORE :])
    after = "\n".join(text[finding.end : finding.end + _LONGEST_QUOTE].split("\n")[: 1 + _LINES_AFTER])
    start = finding.start - len(before)
    head = ""
    if head_start < start and host.end:
        head = _cut(text[head_start : min(host.end, start)], _LONGEST_QUOTE)
        head += "\n...\n" if host.end + 1 < start else "\n" if host.end < start else ""
    lines = (head + before + _cut(text[finding.start : finding.end], _LONGEST_QUOTE) + after).split("\n")
    return "\n".join(_cut(line, _LONGEST_LINE) for line in lines).strip("\n")
