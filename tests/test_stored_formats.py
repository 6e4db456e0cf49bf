"""Settings and rule files that users stored with the first release still load, and take effect."""

import shutil

import pytest
from support import CASES, becomes, commit_all, reasons, run, write

STORED = CASES / "format_1"
RULES = {"rules": (str(STORED / "acme.toml"), str(STORED / "python.toml")), "line_length": 1000}
PARAMETERS = "int n, int m, int* p, Box box, std::set<int> ids, Unknown u"


def test_the_settings_file():
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    write({"src/committed.cc": "void f() { ACME(a); }\n", "compile_commands.json": "[]"})
    commit_all()
    write(
        {
            "src/vendor/a.cc": '#include "own.h"\nA::~A() { ACME(a); }\nvoid f() { ACME_DEBUG(b); }\n',
            "src/vendor/own.h": "#define ACME(c) Abort()\n",
            "src/trial_b.py": "assert x, m\n",
            "src/c_old.cc": "void f() { ACME(a); }\n",
            "outside.cc": "void f() { ACME(a); }\n",
        }
    )
    assert run("check").stdout.splitlines() == [
        "src/trial_b.py:1:1: [rewrite] assert can be rewritten",
        "src/vendor/a.cc:2:11: [rewrite] ACME can be rewritten",
        "src/vendor/a.cc:3:12: [rewrite] ACME_DEBUG can be rewritten",
    ]
    done = run("apply", "--dry-run")
    assert [
        text for text in ("raise ValueError(m)", "#ifdef ACME_SLOW", "NEED(a") if text not in done.stdout
    ] == []
    assert "2 unverified" in done.stderr
    assert run("apply", "--patches", "../patches").stderr.count(".patch: 1 file") == 2


def test_the_rule_file_s_examples():
    assert run("rules", "test", STORED / "acme.toml").stdout == "2 examples passed, 0 failed\n"


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("ACME(u)", ['#include "need/need.h"', "NEED(u, need::BadInput(", "Wanted that", "would be so!"]),
        ("ACME_LESS(n, m);", ["NEED_LT(n, m, ", "would stay below m", "got %s against %s!"]),
        ("ACME(n > 2);", ["NEED_TRUE(n > 2, ", "would exceed 2", "got %s!"]),
        ('ACME_UNLESS(n < 0, "It is as low as %d", n);', ["NEED_FALSE(n < 0, ", "as low as %d"]),
        ("ACME_SET(p);", ["NEED_SET(p, ", "would never be unset"]),
        ("ACME_LOG(DIE);", ['GIVE_UP(need::Broken("Everything has gone wrong!']),
        ("ACME(false);", ["Nobody should come here!"]),
        ("ACME_ERRNO(u);", ["#include <cerrno>", ", errno))"]),
        ("ACME_NEAR(n, m);", ["n - m < 1", "to be close to m"]),
        ("ACME(ids.count(n));", ["need::Missing(", "would hold n"]),
        ("ACME(box.Sane() && box.Tally() > 0);", ["be of sound mind plus ", "never be bare"]),
        ("ACME(box.Width() >= 3);", ["the breadth of box", "reach 3"]),
        ("ACME(box.Seek(n));", ["be found"]),
        (
            'ACME(u) << "The mask is set to " << std::setw(4) << n;',
            ["need::Text error_text;", "<need/text.h>"],
        ),
    ],
)
def test_the_rule_file_s_cpp_tables(check, expected):
    text = becomes(f"void f({PARAMETERS}) {{\n  {check}\n}}\n", to="need", error_kind="auto", **RULES)
    assert [piece for piece in expected if piece not in text] == [], text


def test_the_rule_file_s_python_tables():
    text = becomes("assert isinstance(x, int)\n", "a.py", exception="ValueError", **RULES)
    assert "raise LookupError(" in text and "[InvalidArgument] Wanted that" in text
    assert "{n}" not in becomes("import vault\nassert n > 0\n", "a.py", **RULES)
    for source, reason in (
        ("@speedy\ndef f():\n    assert x\n", "jit-function"),
        ("@speedy_off\ndef f():\n    assert x\n", None),
        ("import tracer\ndef f(x):\n    assert x.sum() > 0\n", "traced-code"),
        ("assert x  # keep-this\n", "ignored"),
    ):
        assert reasons(source, "a.py", **RULES) == [reason]
