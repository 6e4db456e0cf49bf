"""Helps tests to migrate a text, to make files and to run the command."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from macromigrate import Settings, migrate_text

REPOSITORY = Path(__file__).parent.parent
CACHE = REPOSITORY / ".cache"
CASES = REPOSITORY / "tests" / "cases"
COMMAND = [sys.executable, "-m", "macromigrate"]
INCLUDE = '#include "paddle/common/enforce.h"'
ONE_CHECK = "void f(int n) {\n  CHECK_GT(n, 0);\n}\n"


def require(available, what):
    """Skips the test if a tool is missing. In CI, which installs everything, it fails the test instead."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def dedent(text):
    return textwrap.dedent(text).lstrip("\n")


def migrate(text, name="a.cc", **settings):
    """Migrates a text, and asserts that a second run would change nothing."""
    result = migrate_text(dedent(text), name, Settings(**settings))
    assert result.error is None
    assert not migrate_text(result.text, name, Settings(**settings)).changed
    return result


def becomes(text, name="a.cc", **settings):
    return migrate(text, name, **settings).text


def flat(text, **settings):
    """Returns the migrated C++ unwrapped, without the include and the error's namespace."""
    migrated = becomes(text, line_length=1000, **settings)
    return re.sub(r"#include .*enforce.h.\n+|::common::errors::", "", migrated).strip()


def reasons(text, name="a.cc", **settings):
    return [finding.reason for finding in migrate(text, name, **settings).findings]


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def run(*words, stdin=b"", **options):
    """Runs the command, and asserts that it did not crash. The output keeps its line ends."""
    done = subprocess.run([*COMMAND, *map(str, words)], input=stdin, capture_output=True, **options)
    done.stdout, done.stderr = (data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr))
    assert "Traceback" not in done.stderr and "a fault in macromigrate" not in done.stderr, done.stderr
    return done


def findings(*words):
    listed = json.loads(run("check", "--output-format", "json", *words).stdout)["findings"]
    return [(finding["path"], finding["line"], finding["reason"]) for finding in listed]


def git(*words, stdin=None):
    data = stdin and stdin.encode(errors="surrogateescape")
    return subprocess.run(
        ["git", *map(str, words)], input=data, check=True, capture_output=True
    ).stdout.decode()


def commit_all():
    git("init", "-q")
    git("add", "-A")
    git("commit", "-qm", "files", "--allow-empty")
