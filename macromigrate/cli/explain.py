"""`macromigrate explain` says why a check is left or reported, and what to do about it."""

import textwrap
from argparse import Namespace

from macromigrate.config.schema import unknown
from macromigrate.model import UsageError
from macromigrate.ruleset.rulebook import reasons


def main(arguments: Namespace) -> int:
    name = arguments.reason
    if name is None:
        print("\n".join(f"{name:22}{reason.summary}" for name, reason in reasons().items()))
        return 0
    if name not in reasons():
        raise UsageError(unknown("reason", name, reasons()))
    reason = reasons()[name]
    verdict = "`lint` reports the check" if reason.only_lint else "the check is left"
    paragraphs = [
        f"{name}: {verdict} because {reason.summary}.",
        f"Why: {reason.why}",
        f"What to do: {reason.advice}",
    ]
    if reason.unsafe:
        paragraphs.append("--unsafe-fixes rewrites such checks anyway.")
    print("\n\n".join(textwrap.fill(paragraph, 80, break_on_hyphens=False) for paragraph in paragraphs))
    return 0
