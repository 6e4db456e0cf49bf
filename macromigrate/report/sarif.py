"""Findings as SARIF 2.1.0, with a fix for each rewrite."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from macromigrate import __version__
from macromigrate.config.project import path_in_repository
from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.report.terminal import valid_unicode
from macromigrate.report.text import REWRITE, UNUSED_IGNORE, Entry, entries
from macromigrate.ruleset.rulebook import reasons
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
    """A single brace would start a placeholder."""
    return {"text": valid_unicode(text).replace("{", "{{").replace("}", "}}")}


def _region(source: Source, start: int, end: int) -> Json:
    first = {"startLine": source.line(start), "startColumn": source.column(start)}
    return {**first, "endLine": source.line(end), "endColumn": source.column(end)}


def _replacement(source: Source, edit: Edit) -> Json:
    text = valid_unicode(source.in_original(edit).text)
    return {"deletedRegion": _region(source, edit.start, edit.end), "insertedContent": {"text": text}}


def _result(file: FileResult, path: str, entry: Entry) -> Json:
    finding, source, artifact = entry.finding, file.source, _artifact(path)
    region = _region(source, finding.start, finding.end) if finding and source else {"startLine": entry.line}
    reason = reasons().get(entry.code)
    result: Json = {
        "ruleId": entry.code,
        "level": "warning" if entry.code == REWRITE or (reason and reason.bug) else "note",
        "message": _message(f"{entry.message}. {entry.advice}".strip()),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }
    if finding and finding.edit and source:
        replacements = [_replacement(source, edit) for edit in outermost([*file.support, finding.edit])]
        change = {"artifactLocation": artifact, "replacements": replacements}
        result["fixes"] = [{"description": {"text": f"Rewrite {finding.macro}"}, "artifactChanges": [change]}]
    return result


def _rule(code: str) -> Json:
    """GitHub requires all three texts."""
    if reason := reasons().get(code):
        summary, why, advice = f"The check is left: {reason.summary}.", reason.why, reason.advice
    else:
        summary, why, advice = _OWN_RULES[code]
    return {
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": why},
        "help": {"text": advice},
    }


def as_sarif(files: Iterable[FileResult]) -> str:
    results, failures = [], []
    for file in files:
        path = path_in_repository(file.path)
        results += [_result(file, path, entry) for entry in entries(file)]
        if file.error:
            location = {"physicalLocation": {"artifactLocation": _artifact(path)}}
            failures.append({"level": "error", "message": _message(file.error), "locations": [location]})
    rules = [_rule(code) for code in sorted({str(result["ruleId"]) for result in results})]
    run = {
        "tool": {"driver": {"name": "macromigrate", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": failures}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"
