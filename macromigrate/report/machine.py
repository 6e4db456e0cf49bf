"""This module gives findings to programs, as JSON or as GitHub's annotations."""

import json
from collections.abc import Iterable

from macromigrate.config.project import path_in_repository
from macromigrate.engine import FileResult
from macromigrate.report.terminal import valid_unicode
from macromigrate.report.text import REWRITE, ReportEntry, detail_of, entries, severity_of
from macromigrate.ruleset.rulebook import reasons

JSON_VERSION = 1


def as_json(results: Iterable[FileResult]) -> str:
    lists: dict[str, list[dict[str, object]]] = {"findings": [], "notes": [], "errors": []}
    for result in results:
        path = result.path
        lists["findings"] += [
            {
                "path": path,
                "line": finding.line,
                "column": finding.column,
                "macro": finding.macro,
                "action": finding.action,
                "reason": finding.reason,
                "severity": severity_of(finding.reason) if finding.reason and finding.is_lint else None,
                "detail": valid_unicode(detail_of(finding)) or None,
                "advice": finding.reason and reasons()[finding.reason].advice,
                "replacement": finding.edit and valid_unicode(finding.edit.text),
            }
            for finding in result.findings
        ]
        lists["notes"] += [{"path": path, "line": note.line, "kind": note.kind} for note in result.notes]
        if result.error:
            lists["errors"].append({"path": path, "message": result.error})
    # One item a line is readable enough, and `indent` would switch off the fast encoder.
    sections = (
        f'"{name}": [' + ",".join(f"\n  {json.dumps(item)}" for item in items) + "]"
        for name, items in lists.items()
    )
    return f'{{"version": {JSON_VERSION},\n ' + ",\n ".join(sections) + "}\n"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _level(entry: ReportEntry) -> str:
    if entry.severity:
        return entry.severity
    if entry.finding and entry.finding.edit:
        return "error"
    reason = reasons().get(entry.code)
    return "notice" if reason and reason.asked else "warning"


def as_annotations(result: FileResult) -> str:
    file, lines = _property(path_in_repository(result.path)), []
    for entry in entries(result):
        edit, level = entry.finding and entry.finding.edit, _level(entry)
        command = "lint --fix" if entry.severity else "apply" if entry.code == REWRITE else ""
        advice = f"Run `macromigrate {command}` to get:\n{edit.text}" if edit and command else entry.advice
        title = _property(f"macromigrate ({entry.code})")
        text = _data(f"{entry.message}.\n{advice}")
        lines.append(f"::{level} title={title},file={file},line={entry.line},col={entry.column}::{text}\n")
    if result.error:
        lines.append(f"::error title=macromigrate,file={file}::{_data(result.error)}\n")
    return "".join(lines)
