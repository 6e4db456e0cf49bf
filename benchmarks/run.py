"""Times macromigrate against ast-grep, as whole processes, in turn, each on a fresh copy.

    python -m benchmarks.run [--runs N] [WORD ...]

A WORD keeps only the rows that hold it. Install the package first, not editable, with the `benchmark` extra.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import fetch
from macromigrate.verify import database

SCRIPTS = Path(sysconfig.get_path("scripts"))
PEER_RULES = Path(__file__).resolve().parent / "ast-grep"
DMLC = "--from dmlc --trust cpp_src/include/xgboost/logging.h"
API = "import macromigrate, sys; macromigrate.migrate_paths(sys.argv[1:])"
# A child inherits its parent's peak memory, so a bare interpreter starts the command and reports on it.
METER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
started = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status) not in (0, 1))
"""
UNMIGRATED = {False: rb"\bCHECK(?:_(?:EQ|NE|LT|LE|GT|GE))?\(", True: rb"(?m)^\s*assert\b"}


class Row(NamedTuple):
    """`words` follow `macromigrate`, and `path` is what both tools are given."""

    corpus: str
    words: str
    path: str = "."
    in_git: bool = False
    with_peer: bool = True


def _interfaces(corpus: str) -> list[Row]:
    formats = (f"check --output-format {name}" for name in ("text", "concise", "json", "sarif", "github"))
    commands = (
        "apply",
        "apply --dry-run",
        *formats,
        "report -o ../report.html",
        "apply --patches ../patches",
        "API",
    )
    return [*(Row(corpus, words) for words in commands), Row(corpus, "check --since HEAD", in_git=True)]


ROWS = [
    Row("xgboost", f"apply {DMLC}"),
    Row("ceres", "apply"),
    Row("paddle-python", "apply"),
    Row("colmap", "apply", "src/base/camera.cc", in_git=True),
    Row("colmap", "apply", "src/util/timer.cc", in_git=True),
    Row("large", "lint", with_peer=False),
    Row("flashinfer", "apply --from tllm,python", with_peer=False),
    *_interfaces("colmap"),
    *_interfaces("large"),
]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # Of the largest process.


def _measure(command: list[str], folder: Path) -> Cost:
    os.sync()
    metered = subprocess.run(
        [sys.executable, "-S", "-c", METER, *command], cwd=folder, capture_output=True, check=True
    )
    return Cost(*map(float, metered.stdout.split()))


def _median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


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
    return tree


def _unmigrated(tree: Path, is_python: bool) -> int:
    """A plain text count, the same for both tools."""
    suffixes = (".py",) if is_python else (".cc", ".cpp", ".h", ".hpp", ".cu", ".cuh")
    files = (path for path in ([tree] if tree.is_file() else tree.rglob("*")) if path.suffix in suffixes)
    return sum(len(re.findall(UNMIGRATED[is_python], path.read_bytes())) for path in files if path.is_file())


def _commands(row: Row) -> list[list[str]]:
    ours = (
        [sys.executable, "-P", "-c", API]
        if row.words == "API"
        else [str(SCRIPTS / "macromigrate"), *row.words.split()]
    )
    rules = (
        ["-r", f"{PEER_RULES}/python/assert.yml"]
        if "python" in row.corpus
        else ["-c", f"{PEER_RULES}/sgconfig.yml"]
    )
    # ast-grep writes only where we do.
    writes = row.words.startswith("apply") and "--dry-run" not in row.words and "--patches" not in row.words
    peer = [str(SCRIPTS / "ast-grep"), "scan", *rules, *["-U"] * writes]
    return [[*command, row.path] for command in (ours, peer)[: 1 + row.with_peer]]


def compare(row: Row, runs: int, scratch: Path) -> str:
    commands, is_python = _commands(row), "python" in row.corpus
    costs: list[list[Cost]] = [[] for _ in commands]
    shares = ["", ""]
    writes = "-U" in commands[-1] or (row.words.startswith("apply") and not row.with_peer)
    before, tree = _unmigrated(fetch(row.corpus) / row.path, is_python), _fresh_copy(row, scratch)
    for run in range(runs):
        for tool, command in enumerate(commands):
            tree = _fresh_copy(row, scratch) if writes else tree
            shutil.rmtree(scratch / "patches", ignore_errors=True)
            costs[tool].append(_measure(command, tree))
            if "-U" in commands[-1] and before and not run:
                shares[tool] = f"{1 - _unmigrated(tree / row.path, is_python) / before:.0%}"
    ours, peer = _median(costs[0]), _median(costs[-1])
    ratios = [
        f"{theirs / mine:.2f}x" if row.with_peer else "" for mine, theirs in zip(ours, peer, strict=True)
    ]
    label = f"{row.words.replace(DMLC, '(dmlc)')} {row.path}".removesuffix(" .")
    cells = [
        f"{ours.wall * 1000:.0f} ms",
        f"{ours.megabytes:.0f} MB",
        *ratios,
        " / ".join(filter(None, shares)),
    ]
    return f"| {row.corpus} | `{label}` | {' | '.join(cells)} |"


def _many_files(tree: Path, size: int) -> None:
    for number in range(size // 10):
        (tree / f"{number}.cc").write_text(
            f"void f(int n{number}) {{\n" + f"  CHECK_GT(n{number}, 0);\n" * 10 + "}\n"
        )


def _one_function(tree: Path, size: int) -> None:
    checks = "".join(f"  int n{number} = g();\n  CHECK_LT(n{number}, v.size());\n" for number in range(size))
    (tree / "a.cc").write_text(f"void f() {{\n{checks}}}\n")


def _one_python_function(tree: Path, size: int) -> None:
    (tree / "a.py").write_text(
        "def f():\n" + "".join(f"    assert n{number} > 0\n" for number in range(size))
    )


def growth(make: Callable[[Path, int], None], scratch: Path) -> str:
    walls = []
    for size in (3_000, 30_000):
        shutil.rmtree(scratch)
        scratch.mkdir()
        make(scratch, size)
        walls.append(_measure([str(SCRIPTS / "macromigrate"), "apply"], scratch).wall)
    label = make.__name__.strip("_").replace("_", " ")
    return f"| {label} | {walls[0]:.2f} s | {walls[1]:.2f} s | {walls[1] / walls[0]:.1f}x |"


def compiler_floor(scratch: Path) -> str:
    """What any tool pays that gets its types from a compiler: one syntax-only pass over ceres."""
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
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "work")
        scratch.mkdir()
        print("| Tree | Command | Wall | Memory | Wall ratio | CPU ratio | Memory ratio | Rewritten |")
        print("| --- " * 8 + "|")
        for row in ROWS:
            if all(word in " ".join(row[:3]) for word in arguments.words):
                print(compare(row, arguments.runs, scratch), flush=True)
        if arguments.words in ([], ["growth"]):
            print("\n| Input | 3,000 checks | 30,000 checks | Growth |\n| --- | --- | --- | --- |")
            for make in (_many_files, _one_function, _one_python_function):
                print(growth(make, scratch), flush=True)
        if arguments.words in ([], ["floor"]):
            print(f"\n{compiler_floor(scratch)}")


if __name__ == "__main__":
    main()
