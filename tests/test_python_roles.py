"""An assert checks an argument or states an invariant, and `--exception auto` raises what suits its role."""

import json
import re

import pytest
from support import becomes, findings, reasons, run, write


def raised(text):
    return re.findall(r"raise (\w+)", becomes(text + "\n", "a.py", exception="auto"))


@pytest.mark.parametrize(
    ("text", "exception"),
    [
        ("def f(n):\n    assert n > 0", "ValueError"),
        ("def f(n):\n    assert n is not None, m", "ValueError"),
        ("def f(n):\n    assert isinstance(n, int) and n > 0", "ValueError"),
        ("def f(x, **rest):\n    assert x.ndim == 2 and not rest\n    x = x.T", "ValueError"),
        ("LIMIT = 3\ndef f(n):\n    if n:\n        assert n < LIMIT", "ValueError"),
        ("class A:\n    @staticmethod\n    def f(n):\n        assert n", "ValueError"),
        ("def f(n):\n    assert isinstance(n, int), m", "TypeError"),
        ("def f(n):\n    assert n is None or callable(n)", "TypeError"),
        ("def f(n):\n    assert all(type(each) is int for each in n)", "TypeError"),
        ("def f(n: int | None):\n    assert n is not None", "ValueError"),
        ("def f(n: int, strict):\n    if strict:\n        assert isinstance(n, int)", "TypeError"),
        ("def f(n: int | None, ready):\n    if ready:\n        assert n is not None", "AssertionError"),
        ("def f(entry: Entry):\n    assert entry.size is not None", "AssertionError"),
        ("def _helper(n):\n    assert n > 0", "AssertionError"),
        ("def f():\n    def inner(n):\n        assert n > 0", "AssertionError"),
        ("def f():\n    def decorate(g):\n        assert callable(g)\n    return decorate", "TypeError"),
        ("def assert_close(a, b):\n    assert a == b, m", "AssertionError"),
        ("def f(box):\n    assert box._size > 0", "AssertionError"),
        ("def f(n):\n    assert debug(f'got {n}')", "AssertionError"),
        ("assert n > 0", "AssertionError"),
        ("def f(n):\n    assert False, 'unreachable'", "AssertionError"),
        ("def f(n):\n    assert READY", "AssertionError"),
        ("def f(n):\n    m = g(n)\n    assert isinstance(m, int)", "AssertionError"),
        ("def f(n):\n    while g():\n        assert n\n        n -= 1", "AssertionError"),
        ("def f(box):\n    box.size = g()\n    assert box.size", "AssertionError"),
        ("def f(n):\n    def g():\n        assert n", "AssertionError"),
        ("def f(n):\n    global seen\n    assert n > seen", "AssertionError"),
        ("class A:\n    def f(this):\n        assert this.ready", "AssertionError"),
    ],
)
def test_the_role_decides(text, exception):
    assert raised(text) == [exception]
    assert reasons(text + "\n", "a.py", asserts="arguments") == [
        "invariant" if exception == "AssertionError" else None
    ]


@pytest.mark.parametrize("path", ["pkg/testing.py", "pkg/testing/checks.py"])
def test_a_helper_for_tests_checks_no_argument(path):
    assert reasons("def eq(a, b):\n    assert a == b\n", path, asserts="arguments") == ["invariant"]


def test_an_invariant_that_is_kept_passes_a_strict_check():
    write({"a.py": "def f(n):\n    assert g(), m\n"})
    assert run("check", "--strict", "--asserts", "arguments").returncode == 0


def test_an_argument_check_that_a_caller_counts_on_is_left():
    write(
        {
            "setup.py": "",
            "pkg/__init__.py": "",
            "pkg/a.py": "def far(n): pass",
            "pkg/b.py": "from pkg.a import far\ndef elsewhere(n): far(n)",
            "tests/test_a.py": """
            def test_a(self):
                with pytest.raises(AssertionError):
                    a.direct(0), Box(0), b.elsewhere(0)
                self.assertRaises(AssertionError, a.outer, 0)
                with pytest.raises(KeyError):
                    a.other(0)
            """,
        }
    )
    text = """
        def direct(n): assert n
        def outer(n): inner(n)
        def inner(n): assert n
        def far(n): assert n
        class Box:
            def __init__(self, n): assert n
            def resize(self, n): assert n
        def other(n): assert n"""
    assert reasons(text, "pkg/a.py", exception="auto") == ["handler-changes"] * 4 + [None] * 2


def test_a_message_that_is_only_the_argument_gets_a_sentence_under_auto():
    text = "def f(n):\n    assert n < 256, n\n"
    assert "should be less than 256, but it is {n!r}." in becomes(
        text, "a.py", exception="auto", line_length=200
    )
    assert "raise AssertionError(n)" in becomes(text, "a.py")


@pytest.mark.parametrize(("flags", "lines"), [((), [5]), (("--exception", "auto"), [5, 8])])
def test_a_doctest_that_may_change_is_listed(flags, lines):
    traceback = "    >>> f(0)\n    Traceback (most recent call last):\n    AssertionError"
    documented = (
        f'def g():\n    """\n{traceback}\n{traceback}: why\n\n    Raises:\n    AssertionError\n    """\n'
    )
    write({"a.py": "def f(n):\n    assert n\n", "b.py": documented})
    notes = json.loads(run("check", "--output-format", "json", *flags).stdout)["notes"]
    assert [(note["kind"], note["line"]) for note in notes] == [("doctest", line) for line in lines]
    assert "b.py:5" in run("apply", *flags).stderr
    assert findings() == []
