"""`macromigrate init` readies a project: it makes the repairs, writes settings, and names every blocker."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from macromigrate.cli.session import Session
from macromigrate.cli.starter_settings import HOOK, Proposal, settings_text
from macromigrate.cli.suggestions import command_line, given_settings
from macromigrate.config import portable, project
from macromigrate.engine import FileResult
from macromigrate.model import Obstacle, UsageError
from macromigrate.report.summary import lines_by_file, repaired_lines
from macromigrate.report.terminal import count, printable
from macromigrate.ruleset.rulebook import reasons
from macromigrate.run.stocktaking import FileStock, Stock, definitions_in, repair_results, take_stock
from macromigrate.run.writing import encoded, save

_SETTINGS_FILE = "macromigrate.toml"


def main(arguments: Namespace) -> int:
    folder = portable.realpath(arguments.folder) if arguments.folder else project.root_of(portable.getcwd())
    if not os.path.isdir(folder):
        raise UsageError(f"{arguments.folder}: init needs a folder")
    arguments.paths = [folder]
    session = Session(arguments)
    asks = sys.stdin.isatty() and sys.stdout.isatty() and not arguments.dry_run
    proposal = Proposal()
    stock = _final_stock(session, proposal, asks)
    flags = [each for each in stock.obstacles if each.flags]
    if flags:
        question = "Are exceptions and RTTI on for the files with checks all the same?"
        proposal.assumes_exceptions = _confirm([each.detail for each in flags], question) if asks else None
    proposal.offers_python = stock.has_plain_python and session.settings.exception is None
    proposal.has_cpp = bool(stock.cpp_checks)
    repaired = _repair(session, stock, arguments.dry_run)
    errors = [*session.selection.failures, *stock.errors, *(each for each in repaired if each.error)]
    lines = [
        *_repair_lines(stock, arguments.dry_run),
        *_settings_lines(session, arguments, folder, proposal),
        *_blocker_lines(stock, proposal),
        *_closing_lines(session, arguments, stock, proposal),
    ]
    sys.stdout.writelines(f"{printable(line)}\n" for line in lines)
    sys.stdout.flush()
    for result in errors:
        print(f"error: {printable(result.path)}: {printable(result.error or '')}", file=sys.stderr)
    return 2 if errors else 0


def _final_stock(session: Session, proposal: Proposal, asks: bool) -> Stock:
    """Reads the project again and again, as if each blocker that a setting removes were gone.

    That shows the blockers behind those. `proposal` collects the settings that it takes.
    """
    files: dict[str, FileStock] = {}
    pending = session.jobs
    while True:
        jobs = [job._replace(settings=proposal.applied_to(job.settings)) for job in pending]
        results = session.each(take_stock, jobs=jobs)
        files.update(zip((job.path for job in jobs), results, strict=True))
        stock = Stock(files.values())
        dialects = [name for name in stock.dialects if name not in proposal.dialects]
        headers = [path for path in stock.definers if path not in proposal.trust]
        proposal.dialects += dialects
        for path in headers:
            proposal.trust[path] = _vouches_for(path, stock.definers[path]) if asks else None
            proposal.checks_of[path] = stock.definers[path].total()
        if not dialects and all(proposal.trust[path] is False for path in headers):
            return stock
        session.runner.forget()
        # Another dialect may find checks in any C++ file, but trust bears only on those that asked for it.
        pending = [
            job
            for job in session.jobs
            if not files[job.path].is_python
            and (dialects or any(each.flags for each in files[job.path].result.findings))
        ]


def _vouches_for(path: str, macros: dict[str, int]) -> bool:
    """Shows a header's own check macros, and asks the user whether to trust them."""
    facts = [f"{portable.relpath(path)} defines check macros of its own:", *definitions_in(path, macros)]
    return _confirm(facts, "Do they fail under the usual conditions, and never go on after failing?")


def _confirm(facts: list[str], question: str) -> bool:
    print("", *map(printable, facts[:12]), sep="\n")
    while True:
        try:
            answer = input(f"{question} [y/N] ").strip().lower()
        except EOFError:
            return False
        if answer in ("y", "yes", "n", "no", ""):
            return answer.startswith("y")


def _repair(session: Session, stock: Stock, is_dry_run: bool) -> list[FileResult]:
    pairs = repair_results(session.runner, session.jobs, stock.repairs)
    if not is_dry_run:
        return [save(job, encoded(result)) for job, result in pairs]
    from macromigrate.report import diff

    paths = diff.PatchPaths(session.jobs)
    for job, result in pairs:
        if result.source and result.changed:
            sys.stdout.buffer.write(paths.unified(job, result.source, diff.file_changes(result)))
    return [result for _, result in pairs]


def _repair_lines(stock: Stock, is_dry_run: bool) -> Iterator[str]:
    if stock.repairs:
        verb = "Would repair" if is_dry_run else "Repaired"
        yield f"{verb} these lines, whose names would clash with the new header's:"
        yield from lines_by_file(repaired_lines(stock.repairs))
        yield ""


def _settings_lines(session: Session, arguments: Namespace, folder: str, proposal: Proposal) -> Iterator[str]:
    """Writes the settings file if the folder has none. A user's own is never touched."""
    existing = arguments.config or session.selection.finder.file_for(folder)
    home = os.path.dirname(portable.realpath(existing)) if existing else folder
    text = settings_text(given_settings(arguments, home), proposal, session.settings, home)
    path = portable.relpath(existing or f"{folder}/{_SETTINGS_FILE}")
    if existing:
        yield f"Kept {path} as it is." + (" These settings belong in it:" if text else "")
    elif arguments.dry_run:
        yield f"Would write {path}" + (":" if text else ", with the default settings.")
    else:
        with open(path, "x", encoding="utf-8", errors="replace") as file:
            file.write(
                f"# These are the settings of macromigrate. Each flag has a key of its name.\n\n{text}"
            )
        yield f"Wrote {path}" + (":" if text else ", with the default settings.")
    yield from (f"  {line}".rstrip() for line in text.splitlines())
    yield ""


def _open_obstacles(stock: Stock, proposal: Proposal) -> list[Obstacle]:
    return [each for each in stock.obstacles if not (each.flags and proposal.assumes_exceptions)]


def _blocker_lines(stock: Stock, proposal: Proposal) -> Iterator[str]:
    if unvouched := [path for path, answer in proposal.trust.items() if not answer]:
        yield f"Blocked by project-macro: {reasons()['project-macro'].summary}."
        for path in unvouched:
            yield f"  {portable.relpath(path)} ({count(proposal.checks_of[path], 'check')})"
        yield "  If these macros fail as the dialect's do and never go on, add the files to `trust`."
    by_reason: dict[str, list[Obstacle]] = {}
    for obstacle in _open_obstacles(stock, proposal):
        by_reason.setdefault(obstacle.reason, []).append(obstacle)
    for name, obstacles in by_reason.items():
        yield f"Blocked by {name}: {reasons()[name].summary}."
        yield from (f"  {each.detail}" for each in obstacles)
        yield f"  {reasons()[name].advice}"
    if unvouched or by_reason:
        yield ""


def _closing_lines(session: Session, arguments: Namespace, stock: Stock, proposal: Proposal) -> Iterator[str]:
    """Yields the end of the output: remarks on the build, the hook, the counts and the next command."""
    yield from stock.remarks
    if stock.remarks:
        yield "macromigrate's docs/teams.md has the lines for CMake."
    yield from session.other_dialects() if not stock.rewritable else ()
    yield "To stop new checks, put this in .pre-commit-config.yaml and run `pre-commit install`:"
    yield from (f"  {line}" for line in HOOK.splitlines())
    yield ""
    counts = f"{count(stock.rewritable, 'check')} can be rewritten"
    counts += f", and {stock.left:,} will be left" if stock.left else ""
    is_blocked = bool(_open_obstacles(stock, proposal)) or not all(proposal.trust.values())
    if is_blocked:
        yield f"Once nothing above blocks them, {counts}."
    else:
        yield f"{counts}."
    if arguments.dry_run:
        yield f"Next: {command_line('init', arguments, *filter(None, [arguments.folder]))}"
    elif stock.rewritable:
        [(busiest, _)] = stock.rewritable_in.most_common(1)
        bare = Namespace(config=arguments.config, paths=[busiest])
        when = ", once that is settled" if is_blocked else ""
        yield f"Next{when}: {command_line('apply', bare, '--dry-run')}"
