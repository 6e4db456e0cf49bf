"""One self-contained page. The findings go in as JSON, and the page only ever shows them as text."""

import json
import os
import textwrap
from collections.abc import Iterable
from importlib import resources

from macromigrate.engine import FileResult
from macromigrate.report.diff import before_and_after
from macromigrate.report.terminal import valid_unicode
from macromigrate.ruleset.rulebook import reasons

_MOST_LINES = 60


def _snippet(lines: list[str]) -> str:
    if len(lines) > _MOST_LINES:
        lines = [*lines[:_MOST_LINES], "..."]
    return valid_unicode(textwrap.dedent("\n".join(lines)))


def as_page(title: str, results: Iterable[tuple[FileResult, int]]) -> str:
    """Each result comes with the number of checks that its file has already migrated."""
    files, checks, errors = [], [], []
    for result, migrated in results:
        path = valid_unicode(result.path.replace(os.sep, "/"))
        if result.error:
            errors.append([path, result.error])
        if result.findings or migrated:
            files.append([path, migrated])
        for finding in result.findings:
            if result.source:
                before, after = before_and_after(result.source, finding.start, finding.end, finding.edit)
                where = [
                    len(files) - 1,
                    finding.line,
                    finding.macro,
                    finding.reason,
                    valid_unicode(finding.explanation),
                ]
                checks.append([*where, _snippet(before), _snippet(after)])
    advice = {name: [reason.summary, reason.advice] for name, reason in reasons().items()}
    data = {
        "title": valid_unicode(title),
        "files": files,
        "checks": checks,
        "reasons": advice,
        "errors": errors,
    }
    # With no `<`, nothing in the data can end its script element.
    inert = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    page, style, script = (
        resources.files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    return page.replace("/*style*/", style).replace("/*script*/", script).replace("/*data*/", inert)
