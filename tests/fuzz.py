"""Fuzzes the program, guided by coverage. It runs outside CI, and needs `pip install atheris`.

    python tests/fuzz.py cpp|python|rules|messages -max_total_time=600

An input that fails is saved under .cache/fuzz/. Turn each into a test.
"""

import ast
import functools
import itertools
import json
import os
import re
import sys
import tempfile
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["macromigrate"]):
    import macromigrate.cpp.emit.offer
    import macromigrate.cpp.migrate
    import macromigrate.python.emit.offer
    import macromigrate.python.emit.writer  # noqa: F401
    from macromigrate.config.settings import Settings
    from macromigrate.cpp.syntax.lexing import mask
    from macromigrate.engine import Linter, Migrator
    from macromigrate.messages.command import answers_in
    from macromigrate.messages.storage import as_lines, parse_entries
    from macromigrate.model import Choices, UsageError
    from macromigrate.ruleset.rulebook import load
    from macromigrate.run.examples import run_example
    from macromigrate.words import Answer, WordsRequest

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


REWORDED = {
    "a.cc": b"""void f(int n, const std::string& name, std::vector<int> rows, T t) {
  CHECK_EQ(rows.size(), 2U);
  CHECK(n > 0) << "bad \\"n\\"";
  CHECK_LT(t.get(), t.get()) << name;
  CHECK(t) << "in hex " << std::hex << n;
}
#define POSITIVE(x) do { CHECK_GT(x, 0); } while (0)
""",
    "a.py": b"""def f(n: int, name: str, rows: dict):
    assert n > 0
    assert rows["a"] == 2, f"bad {name}"
    assert name, 'it\\'s empty'
    assert n, rows
""",
}


@functools.cache
def to_reword():
    """Lists each source under each setting, with its findings and their offers."""
    settings = [("a.cc", Settings(to=target)) for target in ("paddle", "torch", "tllm")]
    settings += [("a.py", Settings()), ("a.py", Settings(keep_assert=True, line_length=40))]
    cases = []
    for name, each in settings:
        migrate = functools.partial(
            Migrator(each).migrate, REWORDED[name], os.path.join(ROOT, name), ROOT, name
        )
        cases.append((name, migrate, Linter(each), migrate(Choices(words=WordsRequest({}, True))).findings))
    return cases


def rewords_or_is_refused(data):
    """The input is read as a message file, as a command's output, and as one bare message."""
    text = data.decode(errors="surrogateescape")
    answers = [Answer(text), *answers_in(text).values()]
    try:
        entries = parse_entries(data.split(b"\n"), "messages.jsonl")
        answers += [entry.answer for entry in entries]
        again = parse_entries(as_lines(entries).split(b"\n"), "messages.jsonl")
        assert as_lines(again) == as_lines(entries), "the file does not survive being saved"
    except UsageError:
        pass
    name, migrate, linter, plain = to_reword()[len(data) % len(to_reword())]
    for answer in dict.fromkeys(answers[:3]):
        result = migrate(Choices(words=WordsRequest({each.words.id: answer for each in plain if each.words})))
        assert result.error is None
        assert [each.reason for each in result.findings] == [each.reason for each in plain], "a check is left"
        if name == "a.py":
            compile(result.data, name, "exec")
        else:
            assert brackets_match(result.data)
            assert not linter.migrate(result.data, os.path.join(ROOT, name), ROOT, name).findings


def seeds(target):
    if target == "messages":
        offers = [each.words.offer for *_, findings in to_reword() for each in findings if each.words]
        lines = [json.dumps({"version": 1, "id": "a-b", **offer._asdict()}) for offer in offers]
        return [text.encode() for text in (*lines, *(offer.message for offer in offers))]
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
        "messages": rewords_or_is_refused,
    }
    atheris.Setup(
        [sys.argv[0], str(corpus), f"-artifact_prefix={corpus}-", "-timeout=5", *options], tests[target]
    )
    atheris.Fuzz()
