"""Migrates the real projects, and checks the result by means that share no code with the tool.

python -m benchmarks.coverage
"""

import ast
import re
import shutil
import sysconfig
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from benchmarks.corpora import fetch
from macromigrate import FileResult, Settings, migrate_paths, migrate_text
from macromigrate.config.project import CPP_SUFFIXES

CHECKS = r"CHECK(?:_(?:EQ|NE|LT|LE|GT|GE))?"
CPP_TREES = [
    ("ceres", CHECKS, Settings(from_=("glog",))),
    ("colmap", CHECKS, Settings(from_=("glog",))),
    ("xgboost", CHECKS, Settings(from_=("dmlc",), trust=("include/xgboost/logging.h",))),
    ("xgboost", CHECKS, Settings(from_=("glog",))),
    ("lightgbm", CHECKS, Settings(from_=("glog",))),
    ("flashinfer", "TLLM_CHECK(?:_WITH_INFO)?", Settings(from_=("tllm",))),
]
TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\w+""", re.S)
# These become part of the format, or of the macro's name.
DISSOLVED = re.compile(r"CHECK\w*|TLLM_\w+|LOG(?:_IF)?|FATAL|std|endl|flush|nullptr|NULL|false|0|PRI\w+")


# An author who wrote the check by hand would have written none of these.
CONSTRUCTS = {
    "cast": r"\bstatic_cast<(?!std::ostringstream)[^()]*\(\s*\w*",
    "Sprintf": r"\bSprintf\(",
    "lambda": r"\[&\]\(const auto",
    "stream": r"\bostringstream\b",
    "functor": r"\bstd::\w+<>\(\)",
}


def constructs_in(results: list[FileResult]) -> str:
    """Returns the share of C++ rewrites that carry a construct which the author did not write, by kind."""
    kinds: Counter[str] = Counter()
    rewrites = carrying = 0
    for result in results:
        text = result.source.text if result.source and not result.path.endswith(".py") else ""
        for edit in (finding.edit for finding in result.findings if finding.edit and text):
            old = "".join(text[edit.start : edit.end].split())
            added = [
                name
                for name, pattern in CONSTRUCTS.items()
                if any("".join(found.split()) not in old for found in re.findall(pattern, edit.text))
            ]
            kinds.update(added)
            rewrites, carrying = rewrites + 1, carrying + bool(added)
    listed = ", ".join(f"{number} {name}" for name, number in kinds.most_common())
    return f"{carrying / max(rewrites, 1):.1%}" + (f" ({listed})" if listed else "")


def _content(text: str) -> Counter[str]:
    """Counts the comments, the words of the code, and the letters of the strings."""
    content: Counter[str] = Counter()
    plain = re.sub(
        r'\bR"\((.*?)\)"', lambda raw: '"' + re.sub(r'["\\\n]', "", raw[1]) + '"', text, flags=re.S
    )
    for token in TOKEN.findall(plain):
        if token[0] in "\"'":
            content.update(f"letter {letter}" for letter in re.sub(r"\\.|[\s\"']", "", token))
        elif not DISSOLVED.fullmatch(token):
            content["".join(token.split())] += 1
    return content


def cpp_row(name: str, tree: Path, macros: str, settings: Settings) -> str:
    results = migrate_paths([tree], settings)
    findings = [
        finding for result in results for finding in result.findings if re.fullmatch(macros, finding.macro)
    ]
    counted = 0
    for path in (path for path in tree.rglob("*") if path.suffix in CPP_SUFFIXES):
        text = path.read_text("latin-1")
        if "CHECK" in text:
            code = TOKEN.sub(lambda token: token[0] if token[0][0] not in "/\"'" else " ", text)
            counted += sum(
                not use[0].startswith("define")
                for use in re.finditer(rf"(?:define\s+)?\b{macros}\s*\(", code)
            )
    changed = [
        (result, result.source.original, result.text or "")
        for result in results
        if result.source and result.changed
    ]
    lost = sum((_content(old) - _content(new)).total() for _, old, new in changed)
    new_lines = [
        line
        for _, old, new in changed
        for line in (Counter(new.splitlines()) - Counter(old.splitlines())).elements()
    ]
    too_long = sum(len(line) > 80 for line in new_lines) / max(len(new_lines), 1)
    migrate_paths([tree], settings, write=True)
    unsettled = sum(result.changed for result in migrate_paths([tree], settings))
    rewritten = sum(finding.action == "rewrite" for finding in findings)
    cells = [
        counted,
        len(findings),
        f"{rewritten} ({rewritten / counted:.1%})",
        lost,
        f"{too_long:.1%}",
        unsettled,
        constructs_in(results),
    ]
    return f"| {name} | `{settings.from_[0]}` | {' | '.join(map(str, cells))} |"


def _asserts(data: bytes) -> list[int] | None:
    try:
        compile(data, "file", "exec", dont_inherit=True)
        return sorted(node.lineno for node in ast.walk(ast.parse(data)) if isinstance(node, ast.Assert))
    except (SyntaxError, ValueError):
        return None


def python_row(name: str, tree: Path) -> str:
    totals: Counter[str] = Counter()
    for path in (path for path in tree.rglob("*.py") if "site-packages" not in path.relative_to(tree).parts):
        data = path.read_bytes()
        if b"assert" in data and (lines := _asserts(data)) is not None:
            result = migrate_text(data, path)
            totals["asserts"] += len(lines)
            totals["mismatched"] += [finding.line for finding in result.findings] != lines
            totals.update(finding.reason or "rewritten" for finding in result.findings)
            if result.source and result.changed:
                migrated = result.data
                totals["broken"] += _asserts(migrated) is None
                totals["unsettled"] += migrate_text(migrated, path).changed
    cells = [totals.pop(key, 0) for key in ("asserts", "rewritten", "mismatched", "broken", "unsettled")]
    left = ", ".join(f"{number} {reason}" for reason, number in totals.most_common())
    return f"| {name} | {' | '.join(map(str, cells))} | {left} |"


def main() -> None:
    warnings.simplefilter("ignore")
    print(
        "| Tree | From | Counted | Listed | Rewritten | Lost | Long lines | Unsettled | Constructs |\n"
        + "| --- " * 9
        + "|"
    )
    for name, macros, settings in CPP_TREES:
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(shutil.copytree(fetch(name), Path(scratch, name)))
            print(
                cpp_row(name, tree, macros, settings._replace(default_excludes=False, line_length=80)),
                flush=True,
            )
    print("\n| Tree | Asserts | Rewritten | Mismatched | Broken | Unsettled | Left |\n" + "| --- " * 7 + "|")
    for name, inner in (("lark", "lark"), ("ecdsa", "src"), ("paddle-python", ""), ("torch-python", "")):
        print(python_row(name, fetch(name) / inner), flush=True)
    print(python_row("standard library", Path(sysconfig.get_path("stdlib"))))


if __name__ == "__main__":
    main()
