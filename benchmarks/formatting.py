"""Formats a real project, migrates it, and counts the rewrites that its formatter or cpplint objects to.

python -m benchmarks.formatting [--clang-format PATH] [--cpplint PATH] [--show] [CASE...]
"""

import argparse
import difflib
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.corpora import fetch
from macromigrate import FileResult, Settings, migrate_paths
from macromigrate.text.source import outermost

PADDLE = "BasedOnStyle: Google\nBinPackArguments: false\nBinPackParameters: false\n"
FIRST_LITERAL = re.compile(rb'::errors::\w+\([\s\\]*"([^"]*)')
INCLUDE = re.compile(rb"#include (?P<header>\S+).*(?P<blank_lines>\n+)")
GLOG = Settings(from_=("glog",))
DMLC = Settings(from_=("dmlc",), trust=("include/xgboost/logging.h",))
# Each row has a project, its settings, and the style to put in place of its own.
CASES = {
    "ceres-paddle": ("ceres", GLOG, PADDLE),
    "colmap-paddle": ("colmap", GLOG, PADDLE),
    "xgboost-paddle": ("xgboost", DMLC, PADDLE),
    "colmap-own": ("colmap", GLOG, None),
    "xgboost-google-100": ("xgboost", DMLC, "BasedOnStyle: Google\nColumnLimit: 100\n"),
    "ceres-llvm": ("ceres", GLOG, "BasedOnStyle: LLVM\n"),
}


def _output(*command: str | Path) -> bytes:
    return subprocess.run(command, capture_output=True, check=True).stdout


def _changed(root: Path, settings: Settings) -> list[FileResult]:
    return [result for result in migrate_paths([root], settings) if result.changed]


def _moved(result: FileResult, clang_format: str) -> list[tuple[int, int]]:
    """Returns the first and last line of each rewrite that clang-format would change."""
    assert result.source
    listing = _output(clang_format, "--output-replacements-xml", "--sort-includes=false", result.path)
    data, touched = result.data, set[int]()
    for item in ElementTree.fromstring(listing.decode("latin-1")).iter("replacement"):
        touched.add(data.count(b"\n", 0, int(item.attrib["offset"]) + int(item.attrib["length"])))
    own = outermost(finding.edit for finding in result.findings if finding.edit)
    moved, added = [], 0
    for edit in result.edits:
        first = result.source.line(edit.start) - 1 + added
        last = first + edit.text.count("\n")
        added += edit.text.count("\n") - result.source.text.count("\n", edit.start, edit.end)
        if edit in own and touched.intersection(range(first, last + 1)):
            moved.append((first, last))
    return moved


def _show(result: FileResult, moved: list[tuple[int, int]], clang_format: str) -> None:
    for first, last in moved:
        formatted = _output(clang_format, f"--lines={first + 1}:{last + 1}", result.path)
        old, new = (data.decode(errors="replace").splitlines() for data in (result.data, formatted))
        print(result.path, *list(difflib.unified_diff(old, new, lineterm="", n=2))[2:], sep="\n")


def _complaints(paths: list[str], cpplint: str, width: str) -> Counter[str]:
    """Returns cpplint's findings by file and message, since their line numbers change."""
    done = subprocess.run([cpplint, f"--linelength={width}", *paths], capture_output=True, text=True)
    return Counter(re.sub(r":\d+", "", line) for line in done.stderr.splitlines() if line.endswith("]"))


def measure(case: str, root: Path, options: argparse.Namespace) -> None:
    project, settings, style = CASES[case]
    shutil.copytree(fetch(project), root, symlinks=True)
    if style:
        for file in root.rglob(".clang-format"):
            file.unlink()
        (root / ".clang-format").write_text(style)
    paths = [result.path for result in _changed(root, settings)]
    for _ in range(2):  # Once does not always settle a file.
        _output(options.clang_format, "-i", *paths)
    width = re.findall(r"ColumnLimit: *(\d+)", style or "") or ["80"]
    before = _complaints(paths, options.cpplint, width[0]) if options.cpplint else Counter()
    results, count = _changed(root, settings), 0
    for result in results:
        Path(result.path).write_bytes(result.data)
        moved = _moved(result, options.clang_format)
        count += len(moved)
        if options.show:
            _show(result, moved, options.clang_format)
    total = sum(result.edit_count for result in results)
    print(f"{case}: clang-format moves {count} of {total} rewrites ({count / total:.1%})")
    if options.cpplint:
        new = _complaints(paths, options.cpplint, width[0]) - before
        print(f"{case}: {new.total()} new cpplint findings", *new.elements(), sep="\n  ")
    _compare_formatted(case, results, options.clang_format)


def _compare_formatted(case: str, results: list[FileResult], clang_format: str) -> None:
    ours = [result.data for result in results]
    theirs = [_output(clang_format, result.path) for result in results]
    resorted = sum(
        INCLUDE.findall(old) != INCLUDE.findall(new) for old, new in zip(ours, theirs, strict=True)
    )
    print(f"{case}: clang-format moves an include in {resorted} of {len(results)} files")
    before, after = (min(map(len, FIRST_LITERAL.findall(b"".join(texts)))) for texts in (ours, theirs))
    print(f"{case}: the shortest first literal has {before} characters, and {after} once formatted")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--clang-format", default="clang-format")
    parser.add_argument("--cpplint", help="also count cpplint's new findings, with this program")
    parser.add_argument("--show", action="store_true", help="print what clang-format changes")
    options = parser.parse_args()
    for case in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            measure(case, Path(scratch) / "project", options)


if __name__ == "__main__":
    main()
