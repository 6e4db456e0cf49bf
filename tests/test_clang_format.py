"""The default layout and `--clang-format`, judged by the real tool."""

import os
import random
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import ONE_CHECK, becomes, run, write


@pytest.fixture(autouse=True)
def tested_version(monkeypatch):
    """The machine may have an older clang-format of its own."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def clang_format(*words):
    return subprocess.run(
        [shutil.which("clang-format", path=sysconfig.get_path("scripts")), *words], capture_output=True
    )


STYLED = """#include "a.h"

#include <vector>

#include "zeta.h"

// é
void f(int n, const std::vector<int>& dims) {
  if (n) CHECK_GT(n, 0) << "The count is far too low: " << n;
  CHECK_EQ(dims.size(), n);  // checked again below
  CHECK(n) << std::hex << n;
}
void g(int n) { CHECK(n); }
"""


@pytest.mark.parametrize("style", ["Google", "LLVM", "WebKit", "Microsoft"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"], ids=["lf", "crlf"])
def test_a_file_that_clang_format_accepted_is_still_accepted(style, ending):
    write({".clang-format": f"BasedOnStyle: {style}\n", "a.cc": STYLED.encode().replace(b"\n", ending)})
    clang_format("-i", "a.cc")
    assert "Rewrote 4 checks" in run("apply", "--clang-format").stderr
    assert clang_format("a.cc").stdout == Path("a.cc").read_bytes()


def test_clang_format_changes_no_other_line():
    untidy = [
        '#include "z.h"',
        '#include "b.h"',
        "int   x=1;",
        "void f(int n){",
        "      g( n );",
        "   h(n) ;}",
    ]
    write(
        {
            ".clang-format": "BasedOnStyle: LLVM\n",
            "a.cc": "\n".join([*untidy[:5], "  CHECK_GT(n+1, 0);", untidy[5]]),
        }
    )
    plain = becomes(Path("a.cc").read_text())
    run("apply", "--clang-format")
    assert [line for line in Path("a.cc").read_text().split("\n") if line in untidy] == untidy
    assert Path("a.cc").read_text() != plain


def test_clang_format_never_adds_half_a_pair_of_braces():
    write(
        {
            ".clang-format": "InsertBraces: true\n",
            "a.cc": "void f(int x) {\n  if (x) CHECK(x);\n  else\n    x++;\n}\n",
        }
    )
    run("apply", "--clang-format")
    assert [Path("a.cc").read_text().count(word) for word in ("PADDLE", "{", "}")] == [1, 1, 1]


def test_a_missing_clang_format_is_refused_before_any_change(monkeypatch, capsys):
    from macromigrate.cli.main import main

    write({"a.cc": ONE_CHECK})
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sysconfig, "get_path", lambda name: "/nowhere")
    assert (main(["apply", "--clang-format"]), Path("a.cc").read_text()) == (2, ONE_CHECK)
    assert "needs clang-format" in capsys.readouterr().err


def test_an_ignored_file_is_migrated_and_not_formatted():
    spaced = "void f(int n) {\n  CHECK_GT(n+1, 0);\n}\n"
    names = [f"{folder}/{number}.cc" for folder in ("ours", "theirs") for number in range(5)]
    write({".clang-format-ignore": "theirs/*\n", **dict.fromkeys(names, spaced)})
    assert "Rewrote 10 checks" in run("apply", "--clang-format").stderr
    assert [name for name in names if re.search(r"n \+ 1,", Path(name).read_text())] == names[:5]


def test_each_file_has_its_own_folder_s_style_and_a_broken_one_costs_only_its_files():
    write({f"{folder}/a.cc": ONE_CHECK for folder in ("spaced", "plain", "broken")})
    write({"spaced/.clang-format": "SpaceBeforeParens: Always\n", "broken/.clang-format": "Nonsense: 1\n"})
    done = run("apply", "--clang-format")
    assert f"{Path.cwd()}/broken/.clang-format" in done.stderr
    assert "PADDLE_ENFORCE_GT (" in Path("spaced/a.cc").read_text()
    assert "PADDLE_ENFORCE_GT(" in Path("plain/a.cc").read_text()
    assert Path("broken/a.cc").read_text() == ONE_CHECK


def test_in_a_file_that_is_indented_otherwise_a_statement_lines_up_with_its_neighbours():
    write({"a.cc": "void f(int n) {\n      g(n);\n      CHECK_GT(n, 0);\n      g(n);\n}\n"})
    run("apply", "--clang-format")
    assert "      g(n);\n      PADDLE_ENFORCE_GT(" in Path("a.cc").read_text()


def test_the_include_is_sorted_but_never_above_the_first():
    style = "BasedOnStyle: LLVM\nIncludeBlocks: Merge\n"
    write({".clang-format": style, "a.cc": '#include "b.h"\n#include "z.h"\n#include <map>\n\n' + ONE_CHECK})
    write({"c.cc": "#include <config>\n\n" + ONE_CHECK})
    run("apply", "--clang-format")
    assert clang_format("a.cc").stdout == Path("a.cc").read_bytes()
    assert Path("c.cc").read_text().startswith("#include <config>\n")


def seeded_checks(count):
    """Checks whose names, messages and depths vary, so that each shape is met on both sides of its limit."""
    pick = random.Random(1)

    def name():
        return "v" + "x" * pick.randrange(18)

    def operand():
        return pick.choice([name(), f"{name()}.size()", f"Get({name()}, {name()})", f"{name()} + {name()}"])

    for _ in range(count):
        check = pick.choice([f"CHECK_EQ({operand()}, {operand()})", f"CHECK({operand()} && {operand()})"])
        words = " ".join("w" * pick.randrange(1, 9) for _ in range(pick.randrange(5, 25)))
        values = "".join(f" << {name()}" for _ in range(pick.randrange(3)))
        depth = pick.randrange(3)
        yield "void f() {" + "if (a) {" * depth + f'{check} << "{words}"{values};' + "}" * depth + "}\n\n"


@pytest.mark.parametrize(
    "style",
    [
        "{BasedOnStyle: Google, BinPackArguments: false, BinPackParameters: false}",
        "{BasedOnStyle: Google, ColumnLimit: 100}",
        "{BasedOnStyle: Google, ContinuationIndentWidth: 2, IndentWidth: 4}",
        "{BasedOnStyle: LLVM}",
        "{BasedOnStyle: Google, AlignAfterOpenBracket: AlwaysBreak, BinPackArguments: false}",
    ],
)
def test_clang_format_moves_hardly_any_rewrite(style):
    write({".clang-format": style, "a.cc": "".join(seeded_checks(300))})
    clang_format("-i", "a.cc")
    assert "Rewrote 300 checks" in run("apply").stderr
    ours, theirs = Path("a.cc").read_text(), clang_format("a.cc").stdout.decode()
    functions = zip(ours.split("void f")[1:], theirs.split("void f")[1:], strict=True)
    moved = [pair for pair in functions if pair[0] != pair[1]]
    assert len(moved) <= 6, "\n".join(moved[0] + moved[1] + moved[2])
    for text in (ours, theirs):
        assert min(map(len, re.findall(r'errors::\w+\(\s*"([^"]*)', text))) >= 21
