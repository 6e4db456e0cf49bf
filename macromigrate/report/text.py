"""This module shows findings to people: one line each, or with the source and the proposed edit."""

from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.engine import FileResult
from macromigrate.model import Finding
from macromigrate.report.terminal import Painter, printable
from macromigrate.ruleset.rulebook import reasons

REWRITE = "rewrite"
UNUSED_IGNORE = "unused-ignore"


class ReportEntry(NamedTuple):
    """This is one thing to report, in the terms that every format shares. Only a lint has a `severity`."""

    line: int
    column: int
    code: str
    message: str
    advice: str = ""
    finding: Finding | None = None
    severity: str = ""


def severity_of(lint: str) -> str:
    """Returns `error` or `warning`.

    A mistake that changes what the program does is an error, and a matter of style is a warning.
    """
    return "error" if reasons()[lint].bug else "warning"


def detail_of(finding: Finding) -> str:
    return finding.detail if finding.is_lint else finding.explanation


def entry_for(finding: Finding) -> ReportEntry:
    if finding.reason is None:
        return ReportEntry(
            finding.line, finding.column, REWRITE, f"{finding.macro} can be rewritten", "", finding
        )
    reason = reasons()[finding.reason]
    detail = f" ({detail_of(finding)})" if finding.detail else ""
    verb = "" if finding.is_lint else " only gains a message" if finding.edit else " is left"
    message = f"{finding.macro}{verb}: {reason.summary}{detail}"
    severity = severity_of(finding.reason) if finding.is_lint else ""
    return ReportEntry(
        finding.line, finding.column, finding.reason, message, reason.advice, finding, severity
    )


def entries(result: FileResult) -> list[ReportEntry]:
    listed = (
        finding for finding in result.findings if not (finding.reason and reasons()[finding.reason].unlisted)
    )
    unused = (
        ReportEntry(note.line, 1, UNUSED_IGNORE, "this comment no longer suppresses any check", "Remove it.")
        for note in result.notes
        if note.kind == UNUSED_IGNORE
    )
    return sorted([*map(entry_for, listed), *unused], key=lambda entry: entry[:2])


def headline(path: str, entry: ReportEntry, paint: Painter) -> str:
    colour = "green" if entry.code == REWRITE else "red" if entry.severity == "error" else "yellow"
    place = f"{paint('bold', printable(path))}:{entry.line}:{entry.column}"
    line = f"{place}: {paint(colour, f'[{entry.code}]')} {printable(entry.message)}"
    if not (entry.severity and entry.finding):
        return f"{line}\n"
    fix = ", fixable" if entry.finding.edit else ", unsafe fix" if entry.finding.flags else ""
    return f"{line} {paint(colour, f'[{entry.severity}{fix}]')}\n"


def excerpt(result: FileResult, finding: Finding, paint: Painter) -> Iterator[str]:
    from macromigrate.report.diff import before_and_after

    if result.source:
        before, after = before_and_after(result.source, finding.start, finding.end, finding.edit)
        for line in before:
            yield (paint("red", f"  - {printable(line)}") if after else f"  | {printable(line)}") + "\n"
        for line in after:
            yield paint("green", f"  + {printable(line)}") + "\n"


def concise(result: FileResult, paint: Painter) -> str:
    return "".join(headline(result.path, entry, paint) for entry in entries(result))


def full(result: FileResult, paint: Painter) -> str:
    pieces = []
    for entry in entries(result):
        pieces.append(headline(result.path, entry, paint))
        pieces += excerpt(result, entry.finding, paint) if entry.finding else ()
        pieces.append(f"  {paint('cyan', 'help:')} {entry.advice}\n\n" if entry.advice else "\n")
    return "".join(pieces)
