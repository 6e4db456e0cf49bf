"""Coverage-guided fuzzing, outside CI. Needs `pip install atheris`.

    python tests/fuzz.py cpp|python|rules -max_total_time=600

An input that fails is saved under .cache/fuzz/. Turn each into a test.
"""

import ast
import functools
import itertools
import os
import re
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["macromigrate"]):
    import macromigrate.cpp.migrate
    import macromigrate.python.emit.writer  # noqa: F401
    from macromigrate.config.settings import Settings
    from macromigrate.cpp.syntax.lexing import mask
    from macromigrate.engine import Migrator
    from macromigrate.model import UsageError
    from macromigrate.ruleset.rulebook import load
    from macromigrate.run.examples import run_example

REPOSITORY = Path(__file__).resolve().parent.parent
ROOT = tempfile.mkdtemp()
ALL_DIALECTS = ("glog", "tllm", "paddle-legacy", "mnn", "cassert")
END_OF_HEADER = b"//!\n"  # What stands before this in a C++ input becomes a header that the rest includes.
INPUT_NUMBERS = itertools.count()


@functools.lru_cache(maxsize=1)
def migrators(generation):
    """A migrator keeps every header that it has read, so each generation starts afresh."""
    return {
        "a.cc": [
            Migrator(Settings(from_=ALL_DIALECTS, debug_checks="guard", error_kind="auto")),
            Migrator(Settings(from_=ALL_DIALECTS, to="torch", unsafe_fixes=True, line_length=40)),
        ],
        "a.py": [
            Migrator(Settings()),
            Migrator(Settings(exception="a.b:C", line_length=30)),
            Migrator(Settings(keep_assert=True)),
        ],
    }


def is_python(data):
    try:
        return bool(ast.parse(data))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def brackets_match(data):
    brackets = re.sub(r"[^][(){}]", "", mask(data.decode("latin-1")))
    while (shorter := re.sub(r"\(\)|\[\]|\{\}", "", brackets)) != brackets:
        brackets = shorter
    return not brackets


def settles(data, name):
    generation, number = divmod(next(INPUT_NUMBERS), 1000)
    choices, path = migrators(generation)[name], os.path.join(ROOT, name)
    migrator = choices[len(data) % len(choices)]
    if name == "a.cc" and END_OF_HEADER in data:
        header, _, rest = data.partition(END_OF_HEADER)
        Path(ROOT, f"{number}.h").write_bytes(header)
        data = b'#include "%d.h"\n' % number + rest
    result = migrator.migrate(data, path, ROOT, name)
    assert "overlap" not in (result.error or "")
    # In code that cannot be read, a rewrite can change how its neighbours read.
    if name == "a.cc" and not brackets_match(data):
        return
    # Unsafe fixes also reach inside a check whose parentheses hold a bare semicolon.
    unreadable = "unfinished" if name == "a.cc" and migrator.settings.unsafe_fixes else "invalid-python"
    if result.changed and all(finding.reason != unreadable for finding in result.findings):
        migrated = result.data
        assert not migrator.migrate(migrated, path, ROOT, name).changed, f"a second run changes {data!r}"
        assert name != "a.py" or is_python(migrated) or not is_python(data), "it is no longer Python"


def loads_or_is_refused(data):
    path = Path(ROOT, "rules.toml")
    path.write_bytes(data)
    try:
        rules = load(str(path))
        for example in rules.example[:2]:
            run_example(rules, example, (str(path),))
    except UsageError:
        pass


def seeds(target):
    if target == "rules":
        return [path.read_bytes() for path in (REPOSITORY / "rules").rglob("*.toml")]
    cases = (REPOSITORY / "tests/cases").rglob("*.cc" if target == "cpp" else "*.py")
    texts = [path.read_bytes().replace(b"\nvoid t_", b"\n\nvoid t_") for path in cases]
    pieces = [piece for text in texts for piece in text.split(b"\n\n")]
    # A case's declarations as a header, with each of its functions.
    split = (text.split(b"\nvoid t_") for text in texts)
    return pieces + [header + END_OF_HEADER + b"void t_" + case for header, *cases in split for case in cases]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target, *options = sys.argv[1:]
    corpus = REPOSITORY / ".cache/fuzz" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(seed)
    tests = {
        "cpp": lambda data: settles(data, "a.cc"),
        "python": lambda data: settles(data, "a.py"),
        "rules": loads_or_is_refused,
    }
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", "-timeout=5", *options], tests[target]
    )
    atheris.Fuzz()
