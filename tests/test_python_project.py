"""What a Python rewrite takes from the rest of its project: other modules, and the formatter's settings."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import CASES, becomes, reasons, run, write

HELPER = "def f(x, n):\n    assert n > 0, m\n    total = x.sum()\n    assert total > 0, m\n"


@pytest.mark.parametrize(
    ("imported", "reason"), [("torch", "traced-code"), ("paddle.nn", "traced-code"), ("numpy", None)]
)
def test_a_reduction_stays_in_a_package_that_is_traced(imported, reason):
    write({"pkg/__init__.py": "", "pkg/nets/model.py": f"import {imported}\n", "pkg/util/__init__.py": ""})
    assert reasons(HELPER, "pkg/util/checks.py") == [None, reason]


def test_only_the_paddle_package_itself_is_not_traced():
    write(dict.fromkeys(["paddle/__init__.py", "own/__init__.py", "own/paddle/__init__.py"], ""))
    assert reasons(f"import paddle\n{HELPER}", "paddle/nn/layer.py") == [None, None]
    assert reasons(f"import paddle\n{HELPER}", "own/paddle/layer.py") == ["traced-code"] * 2


@pytest.mark.parametrize("path", ["python/paddle/nn/layer.py", "python/paddle/nn/loose/deep/layer.py"])
def test_the_paddle_package_is_recognised_in_its_own_repository(path):
    write(
        dict.fromkeys(["python/__init__.py", "python/paddle/__init__.py", "python/paddle/nn/__init__.py"], "")
    )
    assert reasons(f"import paddle\n{HELPER}", path) == [None, None]


def test_a_helper_that_torchscript_may_compile_gets_no_repr():
    write({"pkg/__init__.py": "import torch\n"})
    text = "def f(mode: str):\n    assert mode == 'a'\n"
    assert "{str(mode)[:80]}" in becomes(text, "pkg/a.py") and "{mode!r:.80}" in becomes(text, "a.py")


def test_predicates_and_decorators_are_followed_into_other_files():
    write(
        {
            "pkg/__init__.py": "from .util import *\nfrom pkg.loop import circle\n",
            "pkg/loop.py": "from pkg import circle\n",
            "pkg/util.py": "from numba import njit as fast\ndef is_fine(x) -> bool: ...\ndef is_any(x): ...\n",
        }
    )
    text = """
        import torch
        from . import circle, fast, util
        from pkg import is_fine
        def f(x):
            assert is_fine(x) and util.is_fine(x), m
            assert util.is_any(x), m
            assert circle(x), m
        @fast
        def g(x):
            assert x is None
        """
    assert reasons(text, "pkg/a.py") == [None, "traced-code", "traced-code", "jit-function"]


def test_classes_are_followed_into_other_files():
    write(
        {
            "base.py": """
            class Base:
                size: int
                @property
                def ticket(self): ...
            class Caseless(str):
                def __eq__(self, other): ...
            """
        }
    )
    text = """
        from base import Base, Caseless
        class A(Base):
            def f(self, name: Caseless):
                assert self.ticket > 0
                assert self.size > 0
                assert name == "a", m
        """
    after = becomes(text, "a.py")
    assert "{self.ticket" not in after and "{self.size!r" in after and 'not name == "a"' in after


def test_a_message_names_the_call_that_a_local_is_sure_to_come_from():
    text = "def f(a):\n    c = g(a)\n    if a:\n        d = h(a)\n    assert c is not None\n    assert d is not None\n"
    after = becomes(text, "a.py", line_length=200)
    assert "g returned None" in after.replace("(a)", "") and after.count("returned") == 1


@pytest.mark.parametrize(
    ("files", "width", "quote"),
    [
        ({}, 88, "'"),
        ({"pyproject.toml": "[tool.black]\nline-length = 50\n[tool.ruff]\nline-length = 120"}, 50, '"'),
        ({"pyproject.toml": "[tool.black]\nskip_string_normalization = true"}, 88, "'"),
        ({"pyproject.toml": "[tool.ruff]\nline-length = 60\nformat.quote-style = 'single'"}, 60, "'"),
        ({"src/ruff.toml": "extend = '../base.toml'", "base.toml": "line-length = 70"}, 70, '"'),
        ({"src/pyproject.toml": "[project]", ".ruff.toml": "line-length = 120"}, 120, '"'),
        (
            {"pyproject.toml": "[tool.black]\nline-length = 120", "src/ruff.toml": "lint.select = ['E']"},
            120,
            '"',
        ),
        ({"src/.git": "", "ruff.toml": "line-length = 120"}, 88, "'"),
        ({"pyproject.toml": "[tool.ruff", "ruff.toml": "line-length = []\nextend = 'ruff.toml'"}, 88, '"'),
    ],
)
def test_width_and_quotes_are_the_formatter_s(files, width, quote):
    text = "s = 'a'\nassert " + " and ".join(f"name_{n}" for n in range(4)) + "\n"
    expected = becomes(text, "a.py", line_length=width).replace("'", quote).replace(f"{quote}a{quote}", "'a'")
    write(files)
    assert becomes(text, "src/a.py") == expected


def tool(*words):
    return subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True)


@pytest.mark.parametrize(
    "settings", ["line-length = 60", "line-length = 99\nformat.skip-magic-trailing-comma = true"]
)
def test_the_formatter_has_nothing_to_change(settings):
    write({"ruff.toml": settings, "a.py": (CASES / "python" / "formatted" / "long.py").read_bytes()})
    assert tool("ruff", "format", "a.py").returncode == 0
    assert "left" not in run("apply").stderr
    assert tool("ruff", "format", "--diff", "a.py").stdout == ""


def test_a_linter_that_wants_trailing_commas_gets_them():
    write(
        {
            "ruff.toml": "lint.select = ['COM']",
            "a.py": "assert isinstance(some_long_name, SomeLongClassName)\n",
        }
    )
    run("apply")
    assert ",\n    )" in Path("a.py").read_text()
    assert (
        tool("ruff", "check", "a.py").returncode == tool("ruff", "format", "--check", "a.py").returncode == 0
    )


def test_the_type_checker_finds_nothing_new():
    write(
        {
            "a.py": """
            import sys
            from typing import TYPE_CHECKING

            class Box:
                n: int

            def f(box: Box) -> None:
                assert len(box.sides) == 2  # type: ignore[attr-defined]
                assert box.n > 0, box.label  # type: ignore[attr-defined]
                assert box.sides, box.label  # type: ignore[attr-defined]
                assert box.n > 0, box.n + ""  # type: ignore[operator]
                assert box.a_name_that_is_quite_long(box.n) and box.n and box.another_long_name  # type: ignore[attr-defined]

            assert not TYPE_CHECKING or sys.platform == "no-such-platform"
            sys.only_there()
            """
        }
    )
    assert tool("mypy", "--strict", "a.py").returncode == 0
    assert "Rewrote 5 checks" in run("apply").stderr
    done = tool("mypy", "--strict", "a.py")
    assert done.returncode == 0, done.stdout + Path("a.py").read_text()
