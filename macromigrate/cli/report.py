"""`macromigrate report`: the state of the migration as one page."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from macromigrate.cli.session import Session
from macromigrate.config import portable, project
from macromigrate.config.schema import key_of
from macromigrate.config.settings import Settings
from macromigrate.model import UsageError
from macromigrate.report.html import Page
from macromigrate.run.migrated_count import preview_with_migrated
from macromigrate.run.unread_macros import unread_macros


def main(arguments: Namespace) -> int:
    session = Session(arguments)
    if session.stdin is not None:
        raise UsageError("report reads files, not standard input")
    if project.suffix_of(arguments.output) in project.SUFFIXES:
        raise UsageError(f"{arguments.output} is the name of a source file, which the report would overwrite")
    html = _html(session, arguments)
    if arguments.output == "-":
        sys.stdout.write(html)
        return session.finish(False)
    with open(arguments.output, "w", encoding="utf-8") as file:
        file.write(html)
    return session.finish(False, [f"Wrote {arguments.output}."])


def _html(session: Session, arguments: Namespace) -> str:
    """The page's paths start at the working folder or, if the run is elsewhere, at its projects' root."""
    named = [portable.realpath(path) for path in arguments.paths or ["."]]
    top = portable.getcwd()
    if not all(project.is_inside(path, top) for path in named):
        top = portable.commonpath({*named, *(job.root for job in session.jobs)})
    roots = {job.root for job in session.jobs if project.is_inside(top, job.root)}
    title = portable.relpath(top, os.path.dirname(min(roots, default=top)))
    paths = ["" if path == top else portable.relpath(path, top) for path in named]
    page, summary = Page(title, list(_flags(arguments)), paths), session.summary
    for failure in session.selection.failures:
        summary.add(failure)
        page.add(failure.path, failure, 0)
    for job, (result, migrated) in zip(session.jobs, session.each(preview_with_migrated), strict=True):
        summary.add(result)
        page.add(job.path.removeprefix(portable.join(top, "")), result, migrated)
    unread = unread_macros(session.selection, session.jobs, top)
    return page.html(summary.files, summary.skipped, unread)


def _flags(arguments: Namespace) -> Iterator[str]:
    """The flags that were given, for `apply` to get the same findings."""
    for name, value in vars(arguments).items():
        if name in Settings._fields or (name in ("config", "isolated", "staged") and value):
            if isinstance(value, bool):
                yield f"--{key_of(name)}" if value else f"--no-{key_of(name)}"
            else:
                yield from (
                    f"--{key_of(name)}={item}" for item in (value if isinstance(value, list) else [value])
                )
