"""Times the export and the use of 10,000 messages against a plain `apply`, as whole processes.

    python -m benchmarks.messages [--runs N]

Each tree is as many copies of a corpus as give that many entries. Every answer shows two of its values.
"""

import argparse
import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.corpora import fetch

ENTRIES = 10_000
CORPORA = {
    "xgboost": ["--from", "dmlc", "--trust", "include/xgboost/logging.h"],
    "colmap": [],
    "paddle-python": [],
}


def _cpu_seconds(words: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "macromigrate", *words], cwd=folder, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _copies(corpus: str, number: int, tree: Path) -> Path:
    shutil.rmtree(tree, ignore_errors=True)
    for index in range(number):
        copy = Path(shutil.copytree(fetch(corpus), tree / str(index), symlinks=True))
        (copy / "macromigrate.toml").touch()  # This makes each copy a project of its own.
    return tree


def _answer_all(messages: Path) -> int:
    entries = [json.loads(line) for line in messages.read_bytes().splitlines()]
    for entry in (entry for entry in entries if entry["longest"]):
        shown = " and ".join(f"{{{name}}}" for name in entry["values"][:2])
        entry["message"] = f"This went wrong in some way: {shown}."
    messages.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return len(entries)


def _row(corpus: str, runs: int, scratch: Path) -> str:
    flags, tree, messages = CORPORA[corpus], scratch / "tree", scratch / "messages.jsonl"
    export = ["messages", "export", "-o", str(messages), *flags]
    messages.unlink(missing_ok=True)
    _cpu_seconds(export, _copies(corpus, 1, tree))
    number, times = -(-ENTRIES // _answer_all(messages)), []
    for _ in range(runs):
        messages.unlink()
        exporting = _cpu_seconds(export, _copies(corpus, number, tree))
        entries = _answer_all(messages)
        applying = _cpu_seconds(["apply", "--messages", str(messages), *flags], tree)
        times.append((_cpu_seconds(["apply", *flags], _copies(corpus, number, tree)), exporting, applying))
    plain, *others = map(statistics.median, zip(*times, strict=True))
    cells = " | ".join(f"{seconds:.1f} s ({seconds / plain:.2f}x)" for seconds in others)
    return f"| {corpus} x {number} | {entries:,} | {plain:.1f} s | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("corpora", nargs="*", default=list(CORPORA))
    arguments = parser.parse_args()
    print("| Tree | Entries | CPU of `apply` | `messages export` | `apply --messages` |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in arguments.corpora:
            print(_row(corpus, arguments.runs, Path(scratch)), flush=True)


if __name__ == "__main__":
    main()
