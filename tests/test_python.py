"""Asserts: what they become, and where they are left."""

import subprocess
import sys

import pytest
from support import becomes, dedent, findings, reasons, run, write


def py(text, **settings):
    return becomes(text, "a.py", **settings)


@pytest.mark.parametrize(
    ("condition", "negation"),
    [
        ("x is None", "x is not None"),
        ("self .x is not None", "self .x is None"),
        ("(a or b) not  in nothing", "(a or b) in nothing"),
        ("x not in y", "x in y"),
        ("not x", "x"),
        ("not (a or b)", "a or b"),
        ("a == b", "not a == b"),
        ("a < b", "not a < b"),
        ("a is b is c", "not a is b is c"),
        ("a and b", "not (a and b)"),
        ("(a if b else c)", "not (a if b else c)"),
        ("(n := f())", "not (n := f())"),
        ("(a) or (b)", "not ((a) or (b))"),
        ("not a or b", "not (not a or b)"),
    ],
)
def test_negation(condition, negation):
    assert py(f"assert {condition}, m\n") == f"if {negation}:\n    raise AssertionError(m)\n"


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("n > 0", 'f"Expected n to be greater than 0, but received {n}."'),
        ("a == b", '"Expected a to equal b."'),
        ("len(queue) == queue.pop()", '"Expected the length of queue to equal queue.pop()."'),
        ("f() == 1", '"Expected f() to equal 1."'),
        ("x.shape[0] == n", 'f"Expected x.shape[0] to equal n, but received {x.shape[0]} and {n}."'),
        (
            "len(x.shape) == 2",
            'f"Expected the number of dimensions of x to equal 2, but received {len(x.shape)}."',
        ),
        ("len(rows) > 0", '"Expected rows not to be empty."'),
        ("x is not None", '"Expected x not to be None."'),
        ("k in {1, 2}", '"Expected k to be in {1, 2}."'),
        ("isinstance(x, int)", 'f"Expected x to be an instance of int, but received {type(x).__name__}."'),
        ("rows and rows[0] > 1", '"Expected rows to be truthy and rows[0] to be greater than 1."'),
        ("user.pin == 1234", '"Expected user.pin to equal the given value."'),
        ('row["a"] > 0', "'Expected row[\"a\"] to be greater than 0.'"),
        ("False", '"This code should never be reached."'),
    ],
)
def test_message(condition, message):
    assert (
        py(f"assert {condition}\n", line_length=200)
        .replace("(InvalidArgument) ", "")
        .endswith(f"AssertionError({message})\n")
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("assert False, m", "raise AssertionError(m)"),
        ("assert (  # why\n    x is None\n), m", "if x is not None:  # why\n    raise AssertionError(m)"),
        ("assert x, (a, b)", "if not x:\n    raise AssertionError((a, b))"),
        ("assert(x), (m)  # type: ignore", "if not x:  # type: ignore\n    raise AssertionError(m)"),
        ("a; assert x, m; b  # c", "a\nif not x:\n    raise AssertionError(m)\nb  # c"),
        ("if c: assert x, m\nelse: b", "if c:\n    if not x:\n        raise AssertionError(m)\nelse: b"),
        ("if (a,\n    b): assert x, m", "if (a,\n    b):\n    if not x:\n        raise AssertionError(m)"),
        ("def f():\n\tassert x, m", "def f():\n\tif not x:\n\t\traise AssertionError(m)"),
        ("def f():\n  assert x, \\\n    m", "def f():\n  if not x:\n    raise AssertionError(m)"),
        ('assert x, """a\n  b"""', 'if not x:\n    raise AssertionError("""a\n  b""")'),
        ('s = "😃"; assert x, m', 's = "😃"\nif not x:\n    raise AssertionError(m)'),
        (
            'assert x, f"{a["k"]}; assert {b:{c}}"',
            'if not x:\n    raise AssertionError(f"{a["k"]}; assert {b:{c}}")',
        ),
        (
            "assert (\n    a  # first\n    and b  # second\n), m",
            "if not (\n    a  # first\n    and b  # second\n):\n    raise AssertionError(m)",
        ),
    ],
)
def test_statement_shapes(before, after):
    assert py(before + "\n") == after + "\n"


def test_long_lines_wrap_as_a_formatter_would():
    assert py(
        """
        assert first_long_name == second_long_name and third_long_name in fourth_long_name, "{} is bad".format(name)
        assert isinstance(some_quite_long_variable_name, (FirstKind, SecondKind)), m
        """,
        line_length=44,
    ) == dedent("""
        if not (
            first_long_name == second_long_name
            and third_long_name in fourth_long_name
        ):
            raise AssertionError(
                "{} is bad".format(name)
            )
        if not isinstance(
            some_quite_long_variable_name,
            (FirstKind, SecondKind),
        ):
            raise AssertionError(m)
        """)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("@paddle.jit.to_static(full_graph=True)\n@other\ndef f(x):\n    assert x is None", "jit-function"),
        ("from numba import njit as fast\n@fast\ndef f(x):\n    assert x", "jit-function"),
        ("if typing.TYPE_CHECKING:\n    assert x", "type-checking"),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    assert x", "type-checking"),
        ("if __debug__:\n    f(1,\n2)\n    assert x", "debug-block"),
        ("assert x  # noqa: E501, S101", "ignored"),
        ("assert x  # nosec", "ignored"),
        ("# macromigrate: ignore\nassert x", "ignored"),
        ("def f(AssertionError):\n    assert x", "shadowed-exception"),
        ("from errors import AssertionError\nassert x", "shadowed-exception"),
        ('assert (x, "m")', "never-fails"),
        ('assert f"bad {x}"', "never-fails"),
        ('assert ValueError("m")', "never-fails"),
        ("import paddle\nassert x.sum() > 0, m", "traced-code"),
        ("try: import paddle\nexcept: pass\nassert x > 0, m", "traced-code"),
        ("import paddle\ndef f(x):\n    n = x.sum()\n    assert len(x) == n, m", "traced-code"),
        ("import paddle\nassert len(x) == x.sum() + 1, m", "traced-code"),
        ("from torch import compile\n@compile\ndef f(x):\n    assert x", "jit-function"),
        ("if (\n    __debug__\n):\n    assert x", "debug-block"),
        ("if not TYPE_CHECKING:\n    pass\nelse:\n    assert x", "type-checking"),
        ('"""Generated by protoc. DO NOT EDIT."""\nassert x', "generated-file"),
        ('assert x or "text"', "never-fails"),
        (
            "import paddle\ndef f(x):\n\tu: int=x.sum()\n\t_, n = 0, u + 1\n\tassert len(x) == n, m",
            "traced-code",
        ),
        ("import torch, numba as nb\n@nb.vectorize\ndef f(x):\n    assert x", "jit-function"),
        ("from typing import TYPE_CHECKING as TC\nif TC:\n    assert x", "type-checking"),
        ("assert x +", "invalid-python"),
        ("assert x, a, b", "invalid-python"),
        ('s = "open\nassert x', "invalid-python"),
        ("f(\nassert x", "invalid-python"),
        ("assert " + "(" * 300 + "x" + ")" * 300, "too-deep"),
    ],
)
def test_left(text, reason):
    assert reasons(text + "\n", "a.py") == [reason]
    assert py(text + "\n") == text + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "if TYPE_CHECKING:\n    pass\nelse:\n    assert x",
        "if not TYPE_CHECKING:\n    assert x",
        'assert r"{}".format(x)',
        "import paddle\ndef f(x):\n    n = len(x.shape) - 1\n    assert len(y) == n",
        "# Do not modify the defaults without asking.\nassert (x and\n .5 < y)",
        "@torch.jit.unused\n@np.vectorize\ndef f():\n    assert x",
        "@jit\ndef f():\n    pass\ndef g():\n    assert x",
        "def f(AssertionError):\n    pass\nassert x",
        "with raises(AssertionError):\n    assert x",
        "import paddle\nassert isinstance(x, int) and len(y) % 2 == 0 and z != 'a'",
    ],
)
def test_rewritten(text):
    assert reasons(text + "\n", "a.py") == [None]


def test_a_tensor_assert_only_gains_a_message():
    text = "import paddle\nassert x.sum() > 0\n"
    assert (
        py(text)
        == 'import paddle\nassert x.sum() > 0, "(InvalidArgument) Expected x.sum() to be greater than 0."\n'
    )
    assert "if not x.sum() > 0:" in py(text, unsafe_fixes=True)


def test_keep_assert_only_adds_missing_messages():
    text = py("assert x is None\nassert y, m\n", keep_assert=True)
    assert text == 'assert x is None, "(InvalidArgument) Expected x to be None."\nassert y, m\n'


def test_value_error_is_type_error_for_isinstance():
    text = py("assert x, m\nassert isinstance(x, int), m\n", exception="ValueError")
    assert [line.strip() for line in text.split("\n")[1::2]] == ["raise ValueError(m)", "raise TypeError(m)"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("try:\n    assert x\nexcept AssertionError:\n    pass", "handler-changes"),
        (
            "try:\n    assert x\nexcept KeyError:\n    pass\nexcept ValueError as error:\n    pass",
            "handler-changes",
        ),
        ("ERRORS = (KeyError, ValueError)\ntry:\n    assert x\nexcept ERRORS:\n    pass", "handler-changes"),
        ("async with a[1:], suppress(AssertionError):\n    assert x", "handler-changes"),
        ("with contextlib.suppress(ValueError):\n    assert x", "handler-changes"),
        ("try:\n    assert x\nexcept (AssertionError, ValueError):\n    pass", None),
        ("try:\n    assert x\nexcept Exception:\n    pass", None),
        ("try:\n    pass\nexcept AssertionError:\n    assert x", None),
    ],
)
def test_another_exception_must_meet_the_same_handler(text, reason):
    assert reasons(text + "\n", "a.py", exception="ValueError") == [reason]


@pytest.mark.parametrize(
    "expected",
    [
        '"""Doc."""\n\nfrom __future__ import annotations\nimport os\n@\n\n',
        '#!/usr/bin/env python\n"""Doc."""\n\n@\n\n',
        "#!/usr/bin/env python\n\n# Licence\n\n@\n\n",
        '("Doc" "more")\nfrom __future__ import annotations\n@\n\n',
    ],
)
def test_a_user_s_exception_is_imported_once(expected):
    before = expected.replace("\n\n@\n", "\n").replace("@\n", "")
    text = py(before + "assert x, m\nassert y, m\n", exception="pkg.errors:Invalid")
    assert text.startswith(
        expected.replace("@", "from pkg.errors import Invalid") + "if not x:\n    raise Invalid(m)"
    )
    assert py(text + "assert z, m\n", exception="pkg.errors:Invalid").count("import Invalid") == 1


def test_the_handlers_of_the_old_type_are_listed():
    write({"a.py": "assert x\n", "b.py": "try:\n    f()\nexcept AssertionError:\n    pass\n"})
    assert "  b.py:3\n" in run("apply", "--exception", "ValueError").stderr


def test_test_files_are_counted_and_passed_over():
    write(dict.fromkeys(["a.py", "test_a.py", "a_test.py", "conftest.py", "tests/util.py"], "assert x\n"))
    assert findings() == [("a.py", 1, None)]
    assert "Passed over 4 Python test files" in run("check").stderr
    assert len(findings("--include-tests")) == 5


def test_libcst_is_imported_only_for_an_assert_to_rewrite():
    write({"a.py": "# assert\nassert x  # nosec\n", "b.py": "assert x\n"})
    for name, expected in (("a.py", False), ("b.py", True)):
        command = [sys.executable, "-X", "importtime", "-m", "macromigrate", "check", name]
        assert ("libcst" in subprocess.run(command, capture_output=True, text=True).stderr) == expected


def test_cryptographic_code_shows_no_numbers():
    assert "{k}" not in py("import hmac\nassert 1 <= k < order\n")


def test_an_import_inside_a_function_hides_the_class_until_it_has_run():
    text = "def f(x):\n    assert x\n    from pkg.errors import Bad\n    assert x\n"
    assert reasons(text, "a.py", exception="pkg.errors:Bad") == ["shadowed-exception", None]


def test_an_ignore_comment_covers_a_continued_line():
    assert reasons("# macromigrate: ignore\nassert a; assert b; \\\nassert c\n", "a.py") == ["ignored"] * 3


def test_a_misplaced_assert_spoils_its_whole_line():
    assert reasons("a; assert b; c: assert d\n", "a.py") == ["invalid-python"] * 2
    assert reasons("def f(); assert a; assert b; c:\n", "a.py") == [None] * 2
