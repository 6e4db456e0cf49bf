"""`macromigrate check` lists what would be rewritten and what is left."""

import sys
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from macromigrate.cli.session import Session
from macromigrate.engine import FileResult
from macromigrate.report import text
from macromigrate.report.terminal import Painter, printable
from macromigrate.run.jobs import Runner


def main(arguments: Namespace) -> int:
    session = Session(arguments)
    session.summary.is_strict = session.settings.strict
    status = print_findings(session, lambda: _statistics(session))
    return status or int(session.summary.fails_check)


def print_findings(session: Session, statistics: Callable[[], Iterable[str]]) -> int:
    """Prints the findings and the summary, and returns the exit status as far as errors decide it."""
    settings = session.settings
    for_people = settings.output_format in ("text", "concise")
    only_counts = settings.statistics and for_people
    needs_text = settings.output_format in ("text", "sarif") and not only_counts
    results = session.results(
        Runner.migrate_file if needs_text else Runner.check, progress=not sys.stdout.isatty()
    )
    counted = session.counted(results)
    if only_counts:
        deque(counted, maxlen=0)  # Only the summary is wanted.
        sys.stdout.writelines(f"{line}\n" for line in statistics())
    else:
        sys.stdout.writelines(_rendered(settings.output_format, counted))
        if settings.output_format == "text":
            sys.stdout.writelines(f"{line}\n" for line in session.summary.long_lists())
    return session.finish(False, statistics() if settings.statistics and not for_people else ())


def _statistics(session: Session) -> Iterator[str]:
    from macromigrate.run.unread_macros import MANUAL_PAGE, OwnMacros

    yield from session.summary.statistics()
    own_macros = OwnMacros(session.selection, session.jobs if session.stdin is None else [])
    for macro in own_macros.wrappers:
        yield printable(
            f"{macro.uses:7}  through {macro.name} (migrated with its body, in {macro.defined_in})"
        )
    unread = own_macros.unread
    for macro in unread:
        hint = f"; --from {macro.dialect} reads it" if macro.dialect else ""
        yield printable(f"{macro.uses:7}  unread  {macro.name} (defined in {macro.defined_in}{hint})")
    if unread:
        yield f"No selected dialect reads those marked unread. To add one, see macromigrate's {MANUAL_PAGE}."


def _rendered(output_format: str, results: Iterable[FileResult]) -> Iterator[str]:
    if output_format == "sarif":
        from macromigrate.report.sarif import as_sarif

        yield as_sarif(results)
    elif output_format in ("json", "github"):
        from macromigrate.report.machine import as_annotations, as_json

        yield from [as_json(results)] if output_format == "json" else map(as_annotations, results)
    else:
        render, paint = text.full if output_format == "text" else text.concise, Painter(sys.stdout)
        yield from (render(result, paint) for result in results)
