"""`macromigrate init`, `apply --add-ignores` and the summary take a team from the start to the finish."""

import os
import re
import sys
import tomllib
from pathlib import Path

import pexpect
import pytest
from support import ONE_CHECK, dedent, findings, run, tree, write

BLOCKED = {
    "CMakeLists.txt": "",
    "tools/CMakeLists.txt": "add_compile_options(-fno-exceptions)\n",
    "base/check.h": """
        #define CHECK(c) if (!(c)) abort()
        #define UNUSED(x) (void)(x)
        #define LIKELY(x) (x)
        #define UNLIKELY(x) (x)
    """,
    "base/game.h": '#include "check.h"\nnamespace game::common { inline void f(int n) { CHECK(n); } }\n',
    "tools/main.cc": '#include "../base/game.h"\nusing namespace game;\nint main() { common::f(1); }\n',
}


def settings():
    return tomllib.loads(Path("macromigrate.toml").read_text())


def uncomment_settings():
    text = Path("macromigrate.toml").read_text()
    Path("macromigrate.toml").write_text(re.sub(r'(?m)^( *)# ([\w-]+ = |")', r"\1\2", text))


def test_one_run_shows_every_blocker_and_makes_the_repairs_behind_them():
    write(BLOCKED)
    done = run("init")
    blockers = [
        "base/check.h (1 check)",
        "tools/CMakeLists.txt:1",
        "`UNUSED` at",
        "`LIKELY` at",
        "`UNLIKELY` at",
    ]
    assert done.returncode == 0 and all(blocker in done.stdout for blocker in blockers)
    assert "needs Paddle" in done.stdout and "macromigrate check --staged --strict" in done.stdout
    assert settings() == {} and b"game::common::f(1)" in tree()["tools/main.cc"]
    uncomment_settings()
    assert settings() == {"trust": ["base/check.h"], "assume-exceptions": True}
    write({"base/check.h": "#define CHECK(c) if (!(c)) abort()\n"})
    assert findings("base/game.h") == [("base/game.h", 2, None)]


def test_a_dry_run_writes_nothing_and_shows_the_repairs():
    write(BLOCKED)
    before = tree()
    said = run("init", "--dry-run").stdout
    assert "+int main() { game::common::f(1); }" in said and "Would write macromigrate.toml" in said
    assert tree() == before


@pytest.mark.parametrize(
    "own", [{"macromigrate.toml": "line-length = 90\n"}, {"pyproject.toml": "[tool.macromigrate]\n"}]
)
def test_a_user_s_settings_are_kept(own):
    write({**BLOCKED, **own})
    said = run("init").stdout
    assert {name: text.decode() for name, text in tree().items() if name.endswith(".toml")} == own
    assert '# trust = ["base/check.h"]' in said


def test_flags_become_keys_whose_paths_start_at_the_root():
    write(
        {**BLOCKED, 'a "b".h': "#define CHECK_GT(a, b) abort()\n", "c.cc": '#include <a "b".h>\n' + ONE_CHECK}
    )
    os.chdir("tools")
    run("init", "--to", "torch", "--trust", "../base/check.h", "--exclude", "gen/*.cc,*.pb.h")
    os.chdir("..")
    assert settings() == {"to": "torch", "exclude": ["tools/gen/*.cc", "*.pb.h"], "trust": ["base/check.h"]}
    uncomment_settings()
    assert settings()["trust"] == ["base/check.h", 'a "b".h']


def test_the_dialect_of_the_included_header_is_selected():
    write({"CMakeLists.txt": "", "a.cc": "#include <dmlc/logging.h>\n" + ONE_CHECK})
    assert "1 check can be rewritten" in run("init").stdout
    assert findings() == [("a.cc", 3, None)]


@pytest.mark.parametrize(("text", "offers"), [("assert x\n", True), ("import paddle\nassert x\n", False)])
def test_a_python_project_is_offered_plain_exceptions(text, offers):
    write({"setup.py": "", "a.py": text})
    run("init")
    assert settings() == {}
    uncomment_settings()
    offered = {"exception": "auto", "asserts": "arguments", "error-kind": "none", "flip-comparisons": True}
    assert settings() == (offered if offers else {})


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ("yy", {"trust": ["base/check.h"], "assume-exceptions": True}),
        ("yn", {"trust": ["base/check.h"]}),
        ("n", {}),
    ],
)
def test_a_terminal_is_asked_what_cannot_be_proved(answers, expected):
    write(BLOCKED)
    terminal = pexpect.spawn(sys.executable, ["-m", "macromigrate", "init"], encoding="utf-8", timeout=60)
    for answer, shown in zip(
        answers, ["#define CHECK(c) if (!(c)) abort()", "-fno-exceptions"], strict=False
    ):
        terminal.expect_exact("[y/N]")
        assert shown in terminal.before
        terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    uncomment_settings()
    assert settings() == expected


LEFT = {
    "a.cc": """
        #include <glog/logging.h>
        A::~A() {
          CHECK(a);
          if (b) CHECK(b); else DCHECK(c);
          // NOLINTNEXTLINE
          CHECK(d);
          /* A comment
          that ends here. */ CHECK(e);
        }
        #define OPEN(x) \\
          DCHECK(x)
        void f(int n) { CHECK(n); DCHECK(n); }
        void g(int n) {
          CHECK([&] {
            DCHECK(n);
            return n;
          }());
          DCHECK([&] {
            DCHECK(n);
            return n;
          }());
        }
    """,
    "b.py": "def f(x):\n    assert x\n    if __debug__:\n        assert x\n    if __debug__: \\\n        assert x\n",
}


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_after_add_ignores_a_strict_check_passes(ending):
    write(LEFT)
    write({name: text.replace(b"\n", ending) for name, text in tree().items()})
    left = [reason for *_, reason in findings() if reason]
    diff = run("apply", "--add-ignores", "--dry-run").stdout
    assert f"of which {len(left)} now have an ignore comment" in run("apply", "--add-ignores").stderr
    assert [reason for *_, reason in findings()] == ["ignored"] * len(left)
    assert run("check", "--strict").returncode == 0
    marked = tree()
    text = marked["a.cc"].replace(ending, b"\n").decode()
    assert "  // macromigrate: ignore[in-destructor]\n  CHECK(a);" in text
    assert "// NOLINTNEXTLINE\n  /* macromigrate: ignore[in-destructor] */ CHECK(d);" in text
    assert marked["a.cc"].count(b"\n") == marked["a.cc"].count(ending)
    assert diff.count("macromigrate: ignore") == b"".join(marked.values()).count(b"macromigrate: ignore")
    compile(marked["b.py"], "b.py", "exec")
    run("apply", "--add-ignores")
    assert tree() == marked


def test_the_summary_fits_a_screen_and_check_has_the_whole_lists():
    handler = 'void h() { try { k(); } catch (...) {} }\nTEST(A, B) { EXPECT_DEATH(f(0), ""); }\n'
    write({f"f{number}.cc": dedent(LEFT["a.cc"]) + handler for number in range(60)})
    listing = run("check")
    assert listing.stdout.count("f59.cc:23\n") == 1 and listing.stderr.count("Next: ") == 1
    for done in (listing, run("apply")):
        assert len(done.stderr.splitlines()) <= 40 and "more lines)" in done.stderr
    assert (
        "f0.cc:3:3: [in-destructor]" in done.stderr and "Next: macromigrate check --strict\n" in done.stderr
    )


def test_the_uses_of_a_macro_that_holds_a_check_are_migrated_through_it():
    write(
        {
            "cuda.h": "#define CUDA_CHECK(c) do { CHECK_EQ(c, 0); } while (0)\n#define GPU_CHECK(c) CUDA_CHECK(c)\n",
            "log.h": "#define LOUD_CHECK(c) if (!(c)) { LOG(ERROR) << 1; abort(); }\n",
            "a.cc": "void f() { LOUD_CHECK(d()); CUDA_CHECK(a()); CUDA_CHECK(b()); GPU_CHECK(c()); }\n",
        }
    )
    for _ in ("before", "after"):
        said = run("check", "--statistics").stdout
        assert (
            "2  through CUDA_CHECK" in said
            and "1  through GPU_CHECK" in said
            and "1  unread  LOUD_CHECK" in said
        )
        run("apply")


def test_each_line_that_asks_for_an_older_standard_is_quoted_and_leaves_no_check():
    write(
        {
            "CMakeLists.txt": 'set(CMAKE_CXX_FLAGS "-std=c++11")\nset(CMAKE_CXX_STANDARD 14)\n',
            "src/a.cc": ONE_CHECK,
        }
    )
    said = run("init").stdout
    assert re.findall(r"needs C\+\+17, but CMakeLists.txt:(\d)", said) == ["1", "2"]
    assert said.endswith("1 check can be rewritten.\nNext: macromigrate apply --dry-run src\n")


def test_a_strict_check_says_whether_it_passes():
    write({"a.cc": "A::~A() { CHECK(a); }\n"})
    assert "The strict check fails." in run("check", "--strict").stderr
    run("apply", "--add-ignores")
    assert "The strict check passes." in run("check", "--strict").stderr
