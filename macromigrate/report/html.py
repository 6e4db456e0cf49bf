"""Builds one self-contained page. The findings go in as JSON, and the page only ever shows them as text."""

import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from datetime import date
from importlib import resources

from macromigrate import __version__
from macromigrate.config import portable
from macromigrate.engine import FileResult
from macromigrate.report.diff import before_and_after
from macromigrate.report.summary import DEPENDANTS
from macromigrate.report.terminal import count, valid_unicode
from macromigrate.ruleset.rulebook import reasons
from macromigrate.run.discovery import SKIP_CAUSES
from macromigrate.run.unread_macros import MANUAL_PAGE, UnreadMacro

_MOST_LINES = 60
_SCRIPTS = ("page.data.js", "page.tree.js", "page.overview.js", "page.task.js", "page.js")


class Page:
    """Collects the results for one page, whose paths start at the absolute folder `top`.

    `flags` and `paths` are the run's, for the commands that the page suggests. The top folder is "" there.
    `limit` says which lines the run looked at, if it did not look at all.
    """

    def __init__(self, title: str, top: str, flags: Sequence[str], paths: Sequence[str], limit: str) -> None:
        self._top = top
        self._run = {"title": title, "flags": flags, "paths": paths, "limit": limit}
        # Rows are lists and not objects, since there may be tens of thousands.
        self._files: list[tuple[str, int, str | None]] = []
        self._checks: list[tuple[object, ...]] = []
        self._errors: list[tuple[str, str]] = []
        self._dependants: dict[str, list[tuple[str, str]]] = {}

    def _shown(self, path: str) -> str:
        """Returns a path relative to the top folder. One that is not below it stays as it is."""
        return "" if path == self._top else path.removeprefix(portable.join(self._top, ""))

    def add(self, path: str, result: FileResult, migrated: int) -> None:
        """Adds one file's findings. `migrated` counts its checks that have the new form already."""
        path = self._shown(path)
        if result.error:
            self._errors.append((path, result.error))
        if result.findings or migrated:
            # A command must cover this file or folder, or else be allowed to repair outside its paths.
            repaired = [repair.path for repair in result.needs.ends()]
            self._files.append(
                (path, migrated, self._shown(portable.commonpath(repaired)) if repaired else None)
            )
        for note in result.notes:
            if note.kind in DEPENDANTS:
                self._dependants.setdefault(DEPENDANTS[note.kind], []).append(
                    (f"{path}:{note.line}", note.detail)
                )
        if result.source:
            for finding in result.findings:
                sides = before_and_after(result.source, finding.start, finding.end, finding.edit)
                what = (finding.line, finding.macro, finding.reason, finding.explanation)
                self._checks.append((len(self._files) - 1, *what, *map(_snippet, sides)))

    def html(self, files_read: int, skipped: Counter[str], unread: Sequence[UnreadMacro]) -> str:
        data = {
            **self._run,
            "date": date.today().isoformat(),
            "version": __version__,
            "filesRead": files_read,
            "passedOver": [
                f"{count(skipped[cause], noun)} passed over"
                for cause, (noun, _) in SKIP_CAUSES.items()
                if skipped[cause]
            ],
            "files": self._files,
            "checks": self._checks,
            "errors": self._errors,
            "dependants": self._dependants,
            "unread": unread,
            "unreadManual": MANUAL_PAGE,
            "reasons": {
                name: {"summary": reason.summary, "advice": reason.advice, "asked": reason.asked}
                for name, reason in reasons().items()
            },
        }
        text = valid_unicode(json.dumps(data, separators=(",", ":"), ensure_ascii=False))
        page = _asset("page.html").replace("/*style*/", _asset("page.css"))
        page = page.replace("/*script*/", "\n".join(map(_asset, _SCRIPTS)))
        # With no `<`, nothing in the data can end its script element.
        return page.replace("/*data*/", text.replace("<", "\\u003c"))


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _snippet(lines: list[str]) -> str:
    if len(lines) > _MOST_LINES:
        lines = [*lines[:_MOST_LINES], "..."]
    return textwrap.dedent("\n".join(lines))
