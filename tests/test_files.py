"""Files as people save them, and which files a run visits."""

import os
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INCLUDE, ONE_CHECK, becomes, commit_all, findings, git, run, tree, write

from macromigrate import migrate_text
from macromigrate.report import diff

CPP = "// note\nvoid f(int n) {\n  CHECK_GT(n, 0)\n      << n;\n  CHECK(a); CHECK(b);\n}\n"
PYTHON = "# note\ndef f(n):\n    assert (n >\n            0)\n    if n: assert a, 'm'\n"
SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "gbk": lambda data: data.replace(b"note", "coding: gbk 注释".encode("gbk")),
    "latin-1": lambda data: data.replace(b"note", b"coding: latin-1 caf\xe9"),
    "form feed": lambda data: data.replace(b"\ndef", b"\n\fdef").replace(b"{\n", b"{\f\n"),
    "no final newline": lambda data: data.removesuffix(b"\n"),
}
C_LOCALE = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(
    ("name", "text"), [("dir ü/a b.cc", CPP), ('dir ü/a "b".py', PYTHON)], ids=["cpp", "python"]
)
def test_a_file_as_saved_gives_the_clean_result_by_apply_and_by_diff(saved, name, text):
    expected = {name: SAVED_AS[saved](becomes(text, name).encode())}
    write({name: SAVED_AS[saved](text.encode())})
    commit_all()
    git("apply", stdin=run("apply", "--dry-run", env=C_LOCALE).stdout)
    assert tree() == expected
    git("checkout", ".")
    assert run("apply", env=C_LOCALE).returncode == 0
    assert tree() == expected


def test_with_mixed_line_ends_new_lines_follow_their_own_line():
    text = migrate_text("void f() {\n  CHECK(a);\r\n  CHECK(b);\n}\r\n", "a.cc").text
    first, second = text.split("PADDLE")[1:]
    assert first.count("\n") == first.count("\r\n") > 1
    assert second.count("\r") == 1


def test_the_include_goes_after_a_bom():
    assert migrate_text("\ufeff" + ONE_CHECK, "a.cc").text.startswith("\ufeff" + INCLUDE)


FRAGMENTS = st.sampled_from(
    [
        *(
            b"CHECK(a);",
            b"CHECK_EQ(a,",
            b"b);",
            b"CHECK(",
            b'<< "x%"',
            b"<< n;",
            b"LOG(FATAL)",
            b"assert a",
            b", m",
            b"if a: ",
        ),
        *(
            b"\n",
            b"\r\n",
            b"\r",
            b" ",
            b"\t",
            b"{",
            b"}",
            b"(",
            b")",
            b";",
            b'"',
            b"'",
            b"//",
            b"/*",
            b"*/",
            b"#",
            b"\\",
        ),
        *(
            b"#if A\n",
            b"#endif\n",
            b"#define M ",
            b'#include "a.h"',
            b"\xb5",
            "é".encode(),
            b"else ",
            b'R"(',
            b'f"{',
        ),
    ]
)


@given(st.lists(FRAGMENTS, max_size=30).map(b"".join), st.sampled_from(["a.cc", "a.py"]))
def test_any_input_keeps_its_other_bytes_settles_and_has_a_true_diff(data, name):
    result = migrate_text(data, name)
    source, at = result.source, 0
    for edit in map(source.in_original, result.edits):
        assert source.original[at : edit.start] in result.text
        at = edit.end
    assert result.text.endswith(source.original[at:])
    assert not migrate_text(source.encode(result.text), name).changed
    lines = [line + "\n" for line in source.original.split("\n")]
    lines[-1] = lines[-1][:-1]
    for change in reversed(diff.file_changes(result)):
        lines[change.at : change.at + len(change.old)] = change.new
    assert "".join(lines) == result.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bad.cc", ONE_CHECK.encode("utf-16"), "UTF-16"),
        ("bad.cc", ONE_CHECK.encode("utf-16-le"), "UTF-16"),
        ("bad.cc", b'void f() { CHECK(a) << "\x95\x5c"; }', "reads as a backslash"),
        ("bad.py", b"# coding: nonsense\nassert x\n", "unknown encoding"),
    ],
)
def test_a_file_that_cannot_be_handled_is_named_and_the_others_go_on(name, content, cause):
    write({name: content, "good.cc": ONE_CHECK})
    done = run("apply")
    assert done.returncode == 2
    assert f"{name}: " in done.stderr and cause in done.stderr
    assert Path(name).read_bytes() == content
    assert "PADDLE" in Path("good.cc").read_text()


def test_a_file_past_the_size_limit_is_refused():
    with open("huge.cc", "wb") as file:
        file.truncate(65 * 1024 * 1024)
    assert "limit of 64 MiB" in run("check").stderr


def visited(*words):
    return sorted({path for path, _, _ in findings(*words)})


def test_suffixes():
    sources = ["a.CPP", *(f"b.{suffix}" for suffix in "cppm inc ipp ixx kps mm tcc tpp".split())]
    write(dict.fromkeys([*sources, "d.c", "e.m", "f.txt"], ONE_CHECK))
    assert visited() == visited(*os.listdir()) == sources


def test_ignored_files_are_skipped_but_never_tracked_ones():
    write(
        {".gitignore": "build*\n", "build/a.cc": ONE_CHECK, "build_tools.cc": ONE_CHECK, "new.cc": ONE_CHECK}
    )
    git("init", "-q")
    git("add", "-f", "build_tools.cc")
    assert visited() == ["build_tools.cc", "new.cc"]
    assert visited("build") == ["build/a.cc"]
    write({"only/build.cc": ONE_CHECK})
    assert visited("only") == []


def test_vendored_code_is_excluded_even_by_name_and_counted():
    write({"a.cc": ONE_CHECK, "third_party/x.cc": ONE_CHECK, "env/pyvenv.cfg": "", "env/y.py": "assert x\n"})
    assert visited() == visited("a.cc", "third_party/x.cc", "env/y.py") == ["a.cc"]
    assert "Passed over 1 excluded file" in run("check").stderr
    assert len(visited("--no-default-excludes")) == 3


def test_a_checkout_under_a_folder_called_vendor_is_not_excluded():
    write({"vendor/project/a.cc": ONE_CHECK})
    git("init", "-q", "vendor/project")
    assert visited("vendor/project") == ["vendor/project/a.cc"]


def test_a_write_keeps_the_mode_and_a_symlink_stays_one():
    write({"real.cc": ONE_CHECK})
    os.chmod("real.cc", 0o750)
    os.symlink("real.cc", "link.cc")
    assert run("apply", "link.cc").returncode == 0
    assert Path("link.cc").is_symlink()
    assert "PADDLE" in Path("real.cc").read_text()
    assert stat.S_IMODE(os.stat("real.cc").st_mode) == 0o750


def test_a_walk_never_leaves_its_folder_through_a_symlink():
    write({"outside/a.cc": ONE_CHECK, "src/b.cc": ONE_CHECK})
    for target, name in (
        ("../outside/a.cc", "file.cc"),
        ("../outside", "folder"),
        (".", "loop"),
        ("self.cc", "self.cc"),
    ):
        os.symlink(target, f"src/{name}")
    done = run("apply", "src")
    assert (done.returncode, Path("outside/a.cc").read_text()) == (0, ONE_CHECK)
    assert "Passed over 2 symlinks" in done.stderr
    assert "Too many levels of symbolic links" in run("apply", "src/self.cc").stderr


def test_a_pipe_with_a_source_s_name_does_not_hang_the_run():
    os.mkfifo("pipe.cc")
    assert "not a regular file" in run("check", timeout=60).stderr
