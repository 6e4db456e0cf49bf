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
        ("def f(callable):\n    assert builtins.callable(callable), m", "TypeError"),
        ("def f(**rest):\n    assert not rest, m", "TypeError"),
        ("def f(x):\n    assert isinstance(x, Array) and x.dtype == uint8", "TypeError"),
        ("def eq(a, b, why=None):\n    assert a == b, why or 'they differ'", "AssertionError"),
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
    if exception == "AssertionError":
        assert reasons(text + "\n", "a.py", asserts="arguments") == ["invariant"]


@pytest.mark.parametrize(
    "text",
    [
        "def area(r): assert r > 0",
        "def f(name):\n    start()\n    assert isinstance(name, str), 'name must be a string'",
        "def f(job):\n    for _ in g():\n        assert job.ready, f'{job} is not ready'",
        "def f(job):\n    why = 'not ready'\n    assert job.ready, why",
        "def f(n):\n    assert n is not None",
        "def f(n):\n    assert n < 256, n",
        "def f(n):\n    assert isinstance(n, int) and n % 2 == 0",
        "def f(n):\n    assert n is None or callable(n)",
        "def f(n):\n    if n is not None:\n        assert n >= 0",
        "def f(n, m):\n    if not m:\n        return\n    assert 0 <= n < LIMIT",
        "def f(a, b):\n    assert not (a and b)",
        "def f(rows: List[int]):\n    assert isinstance(rows, list)",
        "def f(rows):\n    'Add them.'\n    assert rows",
        "def f(rows):\n    assert all(type(each) is int for each in rows)",
        "def f(x, **rest):\n    assert x.ndim == 2 and not rest\n    x = x.T",
        "def f(path):\n    assert os.path.exists(path)",
        "def f():\n    def decorate(g):\n        assert callable(g)\n    return decorate",
        "__all__ = ['A']\nclass A:\n    def __init__(self, n):\n        super().__init__()\n        assert n > 0",
        "__all__ = ['g']\n__all__.append('f')\ndef f(n):\n    assert n > 0",
    ],
)
def test_evidence_that_callers_are_meant_has_an_assert_rewritten(text):
    assert reasons(text + "\n", "a.py", asserts="arguments") == [None]


@pytest.mark.parametrize(
    "text",
    [
        "def f(n):\n    start()\n    assert n > 0",
        "def f(n):\n    if n == 0:\n        return 1\n    assert n > 1",
        "def f(n, strict):\n    if strict:\n        assert n > 1",
        "def f(n):\n    if n is None:\n        return\n    else:\n        assert n > 1",
        "def f(n):\n    assert n > 0, 'This should never happen.'",
        "def f(n):\n    # This is for mypy.\n    assert n is not None",
        "def f(n):\n    assert n > 0, ('too small', n)",
        "def f(n):\n    assert n > 0, ValueError('too small')",
        "def f(n):\n    assert type(n) is int, n",
        "def f(n):\n    assert n < _LIMIT",
        "def f(n):\n    assert n is None",
        "def f(rows):\n    assert rows",
        "def f(job):\n    assert job.ready",
        "def f(job):\n    assert owner_of(job) is None",
        "def f(node: Node):\n    assert isinstance(node, Leaf)",
        "class A:\n    def f(self, n):\n        assert n is not None",
        "class _A:\n    def f(self, n):\n        assert n > 0",
        "__all__ = ['g']\ndef f(n):\n    assert n > 0",
    ],
)
def test_an_assert_on_parameters_stays_without_such_evidence(text):
    assert reasons(text + "\n", "a.py", asserts="arguments") == ["invariant"]


@pytest.mark.parametrize(("branch", "allowed"), [("return a", "4 or 5"), ("raise Old", "5")])
def test_a_message_names_the_lengths_that_earlier_branches_accept(branch, allowed):
    text = f"def f(a):\n    if len(a) == 4:\n        {branch}\n    else:\n        assert len(a) == 5\n"
    assert f"should be {allowed}, but it is {{len(a)}}." in becomes(text, "a.py", line_length=200)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ('"a "', '"b"', '"a b"'),
        ('"a "', 'f"{n}"', 'f"a {n}"'),
        ('"a %d"', '"b" % n', '"a %db" % n'),
        ('"{a} "', 'f"{n}"', '"{a} " f"{n}"'),
        (r'"\1"', '"2"', r'"\1" "2"'),
        ('r"a"', r'"\n"', r'r"a" "\n"'),
        ("'\"'", '"b"', '\'"\' "b"'),
    ],
)
def test_literals_that_come_to_share_a_line_are_merged_if_that_keeps_their_text(first, second, message):
    text = f"def f(n):\n    assert n, (\n        {first}\n        {second}\n    )\n"
    assert f"raise AssertionError({message})" in becomes(text, "a.py")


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
