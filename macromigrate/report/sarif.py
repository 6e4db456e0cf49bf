"""This module writes findings as SARIF 2.1.0, with a fix for each edit."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from macromigrate import __version__
from macromigrate.config import portable
from macromigrate.config.project import path_in_repository
from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.report.terminal import valid_unicode
from macromigrate.report.text import REWRITE, UNUSED_IGNORE, ReportEntry, entries, severity_of
from macromigrate.ruleset.rulebook import reasons
from macromigrate.text.reading import read_or_nothing
from macromigrate.text.source import Source, outermost

Json = dict[str, object]
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_OWN_RULES = {
    REWRITE: (
        "The check can be rewritten.",
        "The project is moving its checks to explicit errors. The new form accepts exactly the same inputs.",
        "Run `macromigrate apply`.",
    ),
    UNUSED_IGNORE: (
        "The comment no longer suppresses any check.",
        "The check that it covered is gone, and it would hide the next one that is written there.",
        "Remove it.",
    ),
}


def _artifact(path: str) -> Json:
    return {"uri": Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))}


def _message(text: str) -> Json:
    """Returns a SARIF message with its braces doubled. A single brace would start a placeholder."""
    return {"text": valid_unicode(text).replace("{", "{{").replace("}", "}}")}


def _region(source: Source, start: int, end: int) -> Json:
    first = {"startLine": source.line(start), "startColumn": source.column(start)}
    return {**first, "endLine": source.line(end), "endColumn": source.column(end)}


def _replacement(source: Source, edit: Edit) -> Json:
    text = valid_unicode(source.in_original(edit).text)
    return {"deletedRegion": _region(source, edit.start, edit.end), "insertedContent": {"text": text}}


def _change(path: str, source: Source, edits: list[Edit]) -> Json:
    replacements = [_replacement(source, edit) for edit in outermost(edits)]
    return {"artifactLocation": _artifact(path), "replacements": replacements}


def _result(entry: ReportEntry, path: str, source: Source | None) -> Json:
    finding, reason = entry.finding, reasons().get(entry.code)
    region = _region(source, finding.start, finding.end) if finding and source else {"startLine": entry.line}
    matters = entry.code == REWRITE or (reason and reason.bug)
    return {
        "ruleId": entry.code,
        "level": entry.severity or ("warning" if matters else "note"),
        "message": _message(f"{entry.message}. {entry.advice}".strip()),
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}],
    }


def _results(file: FileResult, path: str) -> Iterator[Json]:
    """Yields one file's results.

    Each fix stands alone, so it holds the new include, and the repairs that this needs in any file.
    """
    repairs: dict[str, list[Edit]] = {}
    for repair in file.needs:
        repairs.setdefault(repair.path, []).append(repair.edit)
    support = [*file.support, *repairs.pop(portable.abspath(file.path), ())]
    elsewhere = [
        _change(path_in_repository(portable.relpath(other)), Source(read_or_nothing(other)), edits)
        for other, edits in repairs.items()
    ]
    for entry in entries(file):
        result, finding = _result(entry, path, file.source), entry.finding
        if finding and finding.edit and file.source:
            changes = [_change(path, file.source, [*support, finding.edit]), *elsewhere]
            result["fixes"] = [
                {"description": {"text": f"Rewrite {finding.macro}"}, "artifactChanges": changes}
            ]
        yield result


def _rule(code: str, is_lint: bool) -> Json:
    """Returns the description of a rule. GitHub requires all three texts."""
    if reason := reasons().get(code):
        verdict = "has a mistake" if is_lint else "is left"
        summary, why, advice = f"The check {verdict}: {reason.summary}.", reason.why, reason.advice
    else:
        summary, why, advice = _OWN_RULES[code]
    return {
        "id": code,
        **({"defaultConfiguration": {"level": severity_of(code)}} if is_lint else {}),
        "shortDescription": {"text": summary},
        "fullDescription": {"text": why},
        "help": {"text": advice},
    }


def as_sarif(files: Iterable[FileResult]) -> str:
    results, failures = list[Json](), list[Json]()
    lints: set[str | None] = set()
    for file in files:
        path = path_in_repository(file.path)
        results += _results(file, path)
        lints.update(finding.reason for finding in file.findings if finding.is_lint)
        if file.error:
            location = {"physicalLocation": {"artifactLocation": _artifact(path)}}
            failures.append({"level": "error", "message": _message(file.error), "locations": [location]})
    rules = [_rule(code, code in lints) for code in sorted({str(result["ruleId"]) for result in results})]
    run = {
        "tool": {"driver": {"name": "macromigrate", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"
