"""Commands, exit statuses, settings, and the choice of lines by git."""

import itertools
import os
from pathlib import Path

import pexpect
import pytest
from support import COMMAND, ONE_CHECK, becomes, commit_all, findings, git, run, tree, write

import macromigrate
from macromigrate import Settings, UsageError, migrate_paths, migrate_text

LEFT = "A::~A() { CHECK(a); }\n"


def test_exit_statuses():
    write({"a.cc": ONE_CHECK, "b.cc": LEFT})
    assert [run(*words).returncode for words in (["check"], ["apply", "--dry-run"], ["check", "b.cc"])] == [
        1,
        0,
        0,
    ]
    assert Path("a.cc").read_text() == ONE_CHECK
    assert [run(*words).returncode for words in (["apply"], ["check"], ["check", "--strict"])] == [0, 0, 1]
    assert run("--version").stdout == f"macromigrate {macromigrate.__version__}\n"


def test_strict_accepts_what_was_asked_for_but_not_a_stale_suppression():
    write(
        {
            "a.cc": "void f() { CHECK(a); }  // macromigrate: ignore\n",
            "b.py": "x = 1  # macromigrate: ignore\n",
        }
    )
    assert run("check", "--strict", "a.cc").returncode == 0
    done = run("check", "--strict", "b.py")
    assert (done.returncode, done.stdout.startswith("b.py:1:1: [unused-ignore]")) == (1, True)


def test_the_summary_says_what_was_left_why_and_what_to_do():
    write({"a.cc": ONE_CHECK + LEFT})
    error = run("apply").stderr
    assert "a.cc:4:11: [in-destructor] CHECK is left: it is in a destructor" in error
    assert "move the check into a Close() method" in error
    assert error.endswith("a.cc: changed 1 check\nRewrote 1 check in 1 file; 1 left.\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["apply", "missing.cc"], "missing.cc: cannot read it: No such file"),
        (["apply", "--from", "glug"], "unknown dialect 'glug'; did you mean 'glog'?"),
        (["apply", "--to", "toch"], "did you mean 'torch'?"),
        (["apply", "--error-kind", "NotFund"], "did you mean 'NotFound'?"),
        (["apply", "--line-length", "0"], "line-length must be"),
        (["apply", "--exception", "a b"], "exception must be"),
        (["apply", "--exception", "ValueErorr"], "did you mean 'ValueError'?"),
        (["apply", "--patches", ""], "not an empty string"),
        (["report", "-o", "a.cc"], "would overwrite"),
        (["apply", "a.cc", "--stdin-filename", "b.cc"], "`-` alone"),
        (["apply", "-"], "--stdin-filename"),
        (["check", "--since", "HEAD"], "need a git repository"),
        (["explain", "in-destuctor"], "did you mean 'in-destructor'?"),
        (["frobnicate"], "invalid choice"),
        ([], "required"),
    ],
)
def test_bad_usage(words, said):
    write({"a.cc": ONE_CHECK})
    done = run(*words)
    assert (done.returncode, said in done.stderr, tree()) == (2, True, {"a.cc": ONE_CHECK.encode()}), (
        done.stderr
    )


@pytest.mark.parametrize(("name", "expected"), [("a.cc", becomes), ("third_party/a.cc", str)])
def test_standard_input(name, expected):
    assert run("apply", "-", "--stdin-filename", name, stdin=ONE_CHECK.encode()).stdout == expected(ONE_CHECK)
    assert tree() == {}


def test_another_family_is_named_when_there_is_nothing_to_do():
    write({"a.cc": "void f() { TLLM_CHECK(a); MNN_ASSERT(b) }"})
    error = run("apply").stderr
    assert "--from tllm" in error and "--from mnn --debug-checks guard" in error


def test_settings_are_found_from_each_file_upwards_and_flags_win():
    write(
        {
            "pyproject.toml": '[tool.macromigrate]\nto = "torch"\nexclude = ["old/*.cc", "*_gen.cc"]',
            "inner/macromigrate.toml": b'\xef\xbb\xbfto = "tllm"\r\n',
            "other.toml": 'to = "paddle-phi"',
            **dict.fromkeys(["a.cc", "old/b.cc", "x/old/c.cc", "x/d_gen.cc", "inner/e.cc"], ONE_CHECK),
        }
    )
    assert [path for path, _, _ in findings()] == ["a.cc", "inner/e.cc", "x/old/c.cc"]
    assert findings("old/b.cc", "x/d_gen.cc") == []
    for words, expected in (
        (["a.cc"], "TORCH_CHECK"),
        (["inner"], "TLLM_CHECK"),
        (["inner", "--to", "torch"], "TORCH_CHECK"),
        (["inner", "--isolated"], "::common::"),
        (["inner", "--config", "other.toml"], "::phi::"),
    ):
        assert expected in run("apply", "--dry-run", *words).stdout


def test_include_patterns():
    write(
        {
            "macromigrate.toml": 'include = ["src/**/*.cc"]',
            **dict.fromkeys(["a.cc", "src/b.cc", "src/x/c.cc", "src/d.h"], ONE_CHECK),
        }
    )
    assert [path for path, _, _ in findings()] == ["src/b.cc", "src/x/c.cc"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"line-lenght = 90", "unknown key 'line-lenght'; did you mean 'line-length'?"),
        (b'line-length = "wide"', "line-length: expected an integer"),
        (b'debug-checks = "gaurd"', "did you mean 'guard'?"),
        (b"to = ", "not valid TOML"),
        (b"strict = true\rstatistics = true\r", "CR alone"),
        (b"# caf\xe9\n", "must be saved as UTF-8"),
    ],
)
def test_bad_settings(content, said):
    write({"macromigrate.toml": content, "a.cc": ONE_CHECK})
    done = run("apply")
    assert (done.returncode, "macromigrate.toml: " in done.stderr, said in done.stderr) == (2, True, True)


def test_since_sees_only_changed_lines_and_new_files():
    write({"a b.cc": 'void f() {\n  CHECK(a);\n  CHECK(b)\n    << "old";\n}\n', "moved.cc": ONE_CHECK})
    commit_all()
    git("mv", "moved.cc", "renamed.cc")
    write({"a b.cc": 'void f() {\n  CHECK(a);\n  CHECK(b)\n    << "new";\n}\n', "new.py": "assert x\n"})
    assert findings("--since", "HEAD") == [("a b.cc", 3, None), ("new.py", 1, None)]
    run("apply", "--since", "HEAD")
    assert findings() == [("a b.cc", 4, None), ("renamed.cc", 2, None)]
    assert run("check", "--since", "no-such-ref").returncode == 2


def test_staged_numbers_lines_as_the_working_tree_does():
    git("init", "-q")
    write({"a.cc": "CHECK(staged);\n"})
    git("add", "a.cc")
    write({"a.cc": "CHECK(unstaged);\nCHECK(staged);\n", "b.cc": ONE_CHECK})
    assert findings("--staged") == [("a.cc", 2, None)]
    write({"a.cc": "CHECK(edited_again);\n"})
    assert findings("--staged") == [("a.cc", 1, None)]


def test_a_diff_that_reaches_outside_the_working_folder_names_the_right_files():
    write({"b.cc": ONE_CHECK, "inner/b.cc": ONE_CHECK})
    commit_all()
    git("apply", stdin=run("apply", "--dry-run", "../b.cc", cwd="inner").stdout)
    assert findings() == [("inner/b.cc", 2, None)]


def test_patches_stay_under_their_limits_and_apply_in_any_order():
    write(
        {
            f"{folder}/{number}.cc": ONE_CHECK
            for folder, size in (("src/a", 3), ("tools", 1))
            for number in range(size)
        }
    )
    commit_all()
    assert run("apply", "--patches", "../patches", "--max-files", "2").returncode == 0
    patches = sorted(Path("../patches").iterdir())
    assert [patch.name for patch in patches] == ["0001-src-a.patch", "0002-src-a.patch", "0003-tools.patch"]
    assert run("apply", "--patches", "../patches").returncode == 2
    run("apply", "--patches", "../short", "--max-lines", "10")
    assert len(os.listdir("../short")) == 4
    run("apply")
    expected = tree()
    for order in itertools.permutations(patches):
        git("checkout", ".")
        for patch in order:
            git("apply", patch)
        assert tree() == expected


def on_terminal(*words, **environment):
    return pexpect.spawn(
        COMMAND[0],
        [*COMMAND[1:], *words],
        encoding="utf-8",
        env={**os.environ, "TERM": "xterm", **environment},
    )


def test_interactive_review():
    write(
        {
            "a.cc": "void f() {\n  CHECK(yes);\n  CHECK(no);\n  CHECK(edit);\n}\n",
            "b.py": "assert a\nassert b\n",
            "c.cc": ONE_CHECK * 2,
        }
    )
    terminal = on_terminal("apply", "--interactive")
    for prompt, answer in (
        *(("uit: ", answer) for answer in ("y", "what?", "n", "e")),
        ("New message", 'Quite 100% all of it "wrong" {{x}}'),
        *(("uit: ", answer) for answer in ("y", "a", "y", "q")),
    ):
        terminal.expect_exact(prompt)
        terminal.sendline(answer)
    terminal.expect("Rewrote 5 checks in 3 files; 2 left")
    assert [path for path, _, _ in findings()] == ["a.cc", "c.cc"]
    assert "CHECK(no);" in Path("a.cc").read_text()
    assert r'"Quite 100%% all of it \"wrong\" {x}"' in Path("a.cc").read_text()


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_the_diff_is_coloured_on_a_terminal(environment, coloured):
    write({"a.cc": ONE_CHECK})
    assert ("\x1b[31m-  CHECK_GT" in on_terminal("apply", "--dry-run", **environment).read()) == coloured


def test_the_api():
    write({"macromigrate.toml": 'to = "torch"', "a.cc": ONE_CHECK, "b.cc": "int x;\n"})
    [result] = migrate_paths(["."])
    assert (result.path, result.changed, "TORCH_CHECK" in result.text) == ("a.cc", True, True)
    assert Path("a.cc").read_text() == ONE_CHECK
    migrate_paths([Path("a.cc")], Settings(from_=["glog"]), write=True)
    assert Path("a.cc").read_text() == migrate_text(ONE_CHECK, "a.cc").text
    assert migrate_paths(["missing"])[0].error
    with pytest.raises(UsageError):
        migrate_text("", "notes.txt")
