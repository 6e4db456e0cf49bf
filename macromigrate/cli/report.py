"""`macromigrate report`: the state of the migration as one page."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from macromigrate.cli.session import Session
from macromigrate.config.project import SUFFIXES, suffix_of
from macromigrate.engine import FileResult
from macromigrate.model import UsageError
from macromigrate.report.html import as_page
from macromigrate.run.migrated_count import preview_with_migrated


def main(arguments: Namespace) -> int:
    session = Session(arguments)
    if session.stdin is not None:
        raise UsageError("report reads files, not standard input")
    if suffix_of(arguments.output) in SUFFIXES:
        raise UsageError(f"{arguments.output} is the name of a source file, which the report would overwrite")
    title = os.path.basename(session.jobs[0].root if session.jobs else os.getcwd())
    page = as_page(title, _counted(session))
    if arguments.output == "-":
        sys.stdout.write(page)
        return session.finish(False)
    with open(arguments.output, "w", encoding="utf-8") as file:
        file.write(page)
    return session.finish(False, [f"Wrote {arguments.output}."])


def _counted(session: Session) -> Iterator[tuple[FileResult, int]]:
    for group in (
        ((failure, 0) for failure in session.selection.failures),
        session.each(preview_with_migrated),
    ):
        for result, migrated in group:
            session.summary.add(result)
            yield result, migrated
