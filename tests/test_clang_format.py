"""`--clang-format`, with the real tool."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support import ONE_CHECK, becomes, run, write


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
            "a.cc": "\n".join([*untidy[:5], "  CHECK_GT(n, 0);", untidy[5]]),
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
