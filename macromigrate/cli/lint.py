"""`macromigrate lint`: list the mistakes in the target's own calls."""

from argparse import Namespace

from macromigrate.cli.check import print_findings
from macromigrate.cli.session import Session
from macromigrate.engine import Linter
from macromigrate.report.lint_summary import LintSummary


def main(arguments: Namespace) -> int:
    session = Session(arguments, Linter, LintSummary)
    status = print_findings(session, session.summary.statistics)
    return status or int(bool(session.summary.left))
