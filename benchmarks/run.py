"""Times macromigrate against its peers, as whole processes, in turn, each on a fresh copy.

    python -m benchmarks.run [--runs N] [--earlier PROGRAM] [WORD ...]

A WORD keeps only the rows that hold it. Install the package first, not editable, with the `benchmark` extra.
The peers do less than macromigrate:

- ast-grep runs the rules in ast-grep/. They know no types, follow no includes and wrap no lines.
- libcst_codemod.py turns each assert into a `raise`, and leaves none alone.
- One syntax-only pass of the compiler is the least that any tool pays which gets its types from a compiler.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import fetch
from benchmarks.meter import Cost, measure, median, script
from macromigrate.verify import database

HERE = Path(__file__).resolve().parent
DMLC = "--from dmlc --trust cpp_src/include/xgboost/logging.h"
ABSEIL = "--from absl --assume-exceptions"
API = "import macromigrate, sys; macromigrate.migrate_paths(sys.argv[1:])"
UNMIGRATED = {False: rb"\bCHECK(?:_(?:EQ|NE|LT|LE|GT|GE))?\(", True: rb"(?m)^\s*assert\b"}
PEERS = ("ast-grep", "LibCST", "earlier")


class Row(NamedTuple):
    """`words` follow `macromigrate`, and `path` is what every tool is given."""

    corpus: str
    words: str
    path: str = "."
    in_git: bool = False
    peers: tuple[str, ...] = ("ast-grep", "earlier")

    @property
    def writes(self) -> bool:
        is_only_shown = "--dry-run" in self.words or "--patches" in self.words
        return self.words.startswith(("apply", "init")) and not is_only_shown


def _interfaces(corpus: str) -> list[Row]:
    formats = (f"check --output-format {name}" for name in ("text", "json", "sarif"))
    commands = (
        "apply",
        "apply --dry-run",
        *formats,
        "report -o ../report.html",
        "apply --patches ../patches",
    )
    return [
        *(Row(corpus, words) for words in (*commands, "API")),
        Row(corpus, "check --since HEAD", in_git=True),
        Row(corpus, "init", peers=()),
        Row(corpus, "messages export -o ../messages.jsonl", peers=()),
        Row(corpus, "apply --messages ../messages.jsonl", peers=()),
    ]


ROWS = [
    Row("xgboost", f"apply {DMLC}"),
    Row("ceres", "apply"),
    Row("grpcio", f"apply {ABSEIL}", "src/core"),
    Row("paddle-python", "apply", peers=PEERS),
    Row("colmap", "apply", "src/base/camera.cc", in_git=True),
    Row("colmap", "apply", "src/util/timer.cc", in_git=True),
    Row("large", "lint", peers=("earlier",)),
    Row("flashinfer", "apply --from tllm,python", peers=("earlier",)),
    *_interfaces("colmap"),
    *_interfaces("large"),
]


def _fresh_copy(row: Row, scratch: Path) -> Path:
    shutil.rmtree(scratch)
    tree = Path(shutil.copytree(fetch(row.corpus), scratch / "tree", symlinks=True))
    if row.in_git:
        identity = [
            "-c",
            "user.name=benchmark",
            "-c",
            "user.email=benchmark@example.invalid",
            "-c",
            "gc.auto=0",
        ]
        for step in (["init", "-q"], ["add", "-Af"], [*identity, "commit", "-qm", "all"]):
            subprocess.run(["git", *step], cwd=tree, check=True, capture_output=True)
    if "--since" in row.words:
        with next(tree.rglob("camera.cc")).open("a") as file:
            file.write("void Added(int n) { CHECK_GT(n, 0); }\n")
    if "--messages" in row.words:
        export = [script("macromigrate"), "messages", "export", "-o", "../messages.jsonl"]
        subprocess.run(export, cwd=tree, check=True, capture_output=True)
    return tree


def _unmigrated(tree: Path, is_python: bool) -> int:
    """A plain text count, the same for both tools."""
    suffixes = (".py",) if is_python else (".cc", ".cpp", ".h", ".hpp", ".cu", ".cuh")
    files = (path for path in ([tree] if tree.is_file() else tree.rglob("*")) if path.suffix in suffixes)
    return sum(len(re.findall(UNMIGRATED[is_python], path.read_bytes())) for path in files if path.is_file())


def _commands(row: Row, earlier: str | None) -> dict[str, list[str]]:
    """Returns our command and those of the row's peers. ast-grep writes only where we do."""
    is_python, is_api = "python" in row.corpus, row.words == "API"
    rules = (
        ["-r", f"{HERE}/ast-grep/python/assert.yml"] if is_python else ["-c", f"{HERE}/ast-grep/sgconfig.yml"]
    )
    ours = [sys.executable, "-P", "-c", API] if is_api else [script("macromigrate"), *row.words.split()]
    peers = {
        "ast-grep": [script("ast-grep"), "scan", *rules, *["-U"] * row.writes],
        "LibCST": [sys.executable, f"{HERE}/libcst_codemod.py"],
    }
    if earlier and not is_api:
        peers["earlier"] = [earlier, *row.words.split()]
    chosen = {"ours": ours} | {name: peers[name] for name in row.peers if name in peers}
    return {name: [*command, *[row.path] * (row.words != "init")] for name, command in chosen.items()}


def compare(row: Row, runs: int, earlier: str | None, scratch: Path) -> str:
    commands, is_python = _commands(row, earlier), "python" in row.corpus
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    shares = []
    before, tree = _unmigrated(fetch(row.corpus) / row.path, is_python), _fresh_copy(row, scratch)
    for run in range(runs):
        for name, command in commands.items():
            tree = _fresh_copy(row, scratch) if row.writes else tree
            shutil.rmtree(scratch / "patches", ignore_errors=True)
            if "export" in command:
                (scratch / "messages.jsonl").unlink(missing_ok=True)
            costs[name].append(measure(command, tree))
            if row.writes and "ast-grep" in commands and before and not run and name in ("ours", "ast-grep"):
                shares.append(f"{1 - _unmigrated(tree / row.path, is_python) / before:.0%}")
    ours = median(costs["ours"])
    ratios = [f"{median(costs[name]).wall / ours.wall:.2f}x" if name in costs else "" for name in PEERS]
    label = f"{row.words.replace(DMLC, '(dmlc)').replace(ABSEIL, '(absl)')} {row.path}".removesuffix(" .")
    cells = [
        f"{ours.wall:.2f} s",
        f"{ours.cpu:.2f} s",
        f"{ours.megabytes:.0f} MB",
        *ratios,
        " / ".join(shares),
    ]
    return f"| {row.corpus} | `{label}` | {' | '.join(cells)} |"


def compiler_floor(scratch: Path) -> str:
    tree = _fresh_copy(Row("ceres", ""), scratch)
    off = [f"-D{name}=OFF" for name in ("BUILD_TESTING", "BUILD_EXAMPLES", "SCHUR_SPECIALIZATIONS", "CUDA")]
    configure = ["cmake", "-S", tree, "-B", scratch / "build", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *off]
    subprocess.run(list(map(str, configure)), check=True, capture_output=True)
    units = database.load(str(scratch / "build/compile_commands.json"), ())

    def parse(unit: database.Unit) -> None:
        command = [unit.compiler, *(flag for flag, _ in unit.flags), "-fsyntax-only", unit.file]
        subprocess.run(command, cwd=unit.directory, check=True, capture_output=True)

    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(parse, units))
    return f"A syntax-only pass over the {len(units)} units of ceres: {time.perf_counter() - started:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--earlier", help="the macromigrate program of an earlier release")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "work")
        scratch.mkdir()
        print(f"| Tree | Command | Wall | CPU | Memory | {' | '.join(PEERS)} | Rewritten |\n{'| --- ' * 9}|")
        for row in ROWS:
            if all(word in " ".join(row[:3]) for word in arguments.words):
                print(compare(row, arguments.runs, arguments.earlier, scratch), flush=True)
        if arguments.words in ([], ["floor"]):
            print(f"\n{compiler_floor(scratch)}")


if __name__ == "__main__":
    main()
