"""Runs the before-and-after examples that a rule file carries."""

import re
import tempfile
from functools import partial

from macromigrate.config import portable
from macromigrate.config.settings import Settings
from macromigrate.engine import FileResult, Migrator
from macromigrate.expr import COMPARISONS
from macromigrate.model import Choices, Decision, Finding
from macromigrate.ruleset.tables import Example, RuleFile

_LAYOUT = re.compile(
    r"""^\#include.*$   # #include <vector>
      | "\s*\n\s*"      # The seam between two halves of a literal, each on its own line
    """,
    re.M | re.X,
)


def migrate_example(file: RuleFile, example: Example, rule_paths: tuple[str, ...]) -> FileResult:
    is_python = any(table and table.language == "python" for table in (file.dialect, file.target))
    source = example.from_ or (file.dialect.name if file.dialect else "")
    target = example.to or (file.target.name if file.target and not is_python else Settings().to)
    settings = Settings(
        (source,),
        target,
        rule_paths,
        debug_checks=example.debug_checks,
        error_kind=example.error_kind or None,
    )
    # The project is empty, so that no header near the working folder bears on the result.
    with tempfile.TemporaryDirectory() as folder:
        root = portable.realpath(folder)
        name = "example.py" if is_python or source == "python" else "example.cc"
        data = (example.before.strip("\n") + "\n").encode()
        migrator = Migrator(settings.checked())
        migrate = partial(migrator.migrate, data, f"{root}/{name}", root, name)
        findings = migrate(Choices(wants_doubts=True)).findings
        return migrate(Choices({each.start: _as_numbers(each, migrator) for each in findings}))


def _as_numbers(finding: Finding, migrator: Migrator) -> Decision:
    """Decides that the undeclared operands or values in an example are `int`, so that it can be short."""
    entries = migrator.catalog.entries.get(finding.macro, ())
    compares = any(entry.macro.test in COMPARISONS for entry in entries)
    return Decision(
        types=dict.fromkeys(finding.doubts.operands if compares else finding.doubts.printed, "int")
    )


def _comparable(text: str) -> str:
    """Drops includes, line breaks and the seams of literals, which a rule does not decide."""
    return " ".join(_LAYOUT.sub("", text).split()).replace("( ", "(")


def run_example(file: RuleFile, example: Example, rule_paths: tuple[str, ...]) -> str:
    """Returns what is wrong with an example, or the empty string."""
    result = migrate_example(file, example, rule_paths)
    left = ", ".join(sorted({finding.reason for finding in result.findings if finding.reason}))
    after, expected = result.text or example.before, example.after or example.before
    if example.left and left != example.left:
        return f"expected it to be left as {example.left}, but it was {f'left as {left}' if left else 'not'}"
    if _comparable(after) != _comparable(expected):
        got = f"got (left as {left})" if left else "got"
        return f"expected:\n{expected.strip()}\n{got}:\n{after.strip()}"
    return ""
