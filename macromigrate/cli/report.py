"""`macromigrate report` writes the state of the migration as one page."""

import os
import sys
from argparse import Namespace

from macromigrate.cli.session import Session
from macromigrate.cli.suggestions import as_flags, given_settings
from macromigrate.config import portable, project
from macromigrate.model import UsageError
from macromigrate.report.html import Page
from macromigrate.run.migrated_count import migrate_and_count
from macromigrate.run.unread_macros import OwnMacros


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
    """Migrates the files in memory, and returns the page.

    The page's paths start at the working folder or, if the run is elsewhere, at its projects' root.
    """
    named = [portable.realpath(path) for path in arguments.paths or ["."]]
    top = portable.getcwd()
    if not all(project.is_inside(path, top) for path in named):
        top = portable.commonpath({*named, *(job.root for job in session.jobs)})
    roots = {job.root for job in session.jobs if project.is_inside(top, job.root)}
    title = portable.relpath(top, os.path.dirname(min(roots, default=top)))
    paths = ["" if path == top else portable.relpath(path, top) for path in named]
    page = Page(title, top, list(as_flags(given_settings(arguments, top))), paths, _limit_of(session))
    summary, own_macros = session.summary, OwnMacros(session.selection, session.jobs, top)
    for failure in session.selection.failures:
        summary.add(failure)
        page.add(failure.path, failure, 0)
    for job, (result, migrated) in zip(session.jobs, session.each(migrate_and_count), strict=True):
        summary.add(result)
        page.add(job.path, result, migrated + own_macros.migrated_in[job.path])
    return page.html(summary.files, summary.skipped, own_macros.unread)


def _limit_of(session: Session) -> str:
    """Returns words such as "that are staged" if the run looked only at some lines, and else ""."""
    if session.selection.staged:
        return "that are staged"
    refs = sorted(
        {each.since for each in (session.settings, *(job.settings for job in session.jobs)) if each.since}
    )
    return f"changed since {' or '.join(refs)}" if refs else ""
