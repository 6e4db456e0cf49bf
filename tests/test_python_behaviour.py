"""Migrated Python is run, and must end as the original does, also under -O."""

import ast
import contextlib
import io
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, REPOSITORY, becomes, migrate, run, write

from macromigrate import migrate_text

CASE = re.compile(r"((?:^#.*\n)*)^def t_(\w+)\(k\)", re.M)


def outcomes(text, name, optimize=0):
    names = {}
    exec(compile(text, "case", "exec", optimize=optimize), names)
    for k in range(4):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            try:
                names[name](k)
                ending, message = "pass", ""
            except Exception as error:
                ending, message = type(error).__name__, str(error)
        yield (ending, output.getvalue()), message


def endings(*arguments, **options):
    return [ending for ending, _ in outcomes(*arguments, **options)]


@pytest.mark.parametrize(
    ("path", "notes", "name"),
    [
        pytest.param(path, notes, f"t_{name}", id=name)
        for path in sorted((CASES / "python").glob("*.py"))
        for notes, name in CASE.findall(path.read_text("utf-8"))
    ],
)
def test_case(path, notes, name):
    before = path.read_text("utf-8")
    after = becomes(before, "a.py")
    assert endings(after, name) == endings(before, name) != endings(before, name, optimize=1)
    assert endings(after, name, optimize=1) == endings(before, name, optimize=int("# left" in notes))
    for never, text in re.findall(r"# (never )?says: (.*)", notes):
        assert all(
            (text in message) != bool(never)
            for (ending, _), message in outcomes(after, name)
            if ending != "pass"
        )


ATOMS = st.sampled_from(
    [
        "k",
        "1",
        "nan",
        "rows",
        "len(rows)",
        "mark(k)",
        "None",
        "{k}",
        "{1, 2}",
        "'a\\'{}\"'",
        "rows[0]",
        "k % 2",
        "[]",
    ]
)
OPERATORS = st.sampled_from(["==", "!=", "<", ">=", "is", "is not", "in", "not in", "and", "or", "+"])
CONDITIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, OPERATORS, inner),
        st.builds(
            str.format,
            st.sampled_from(
                ["(not {})", "({})", "({}  # why\n)", "(\n{}\n)", "mark({},\n)", "isinstance({}, int)"]
            ),
            inner,
        ),
        st.builds("({} if {} else {})".format, inner, inner, inner),
    ),
    max_leaves=8,
)
MESSAGES = st.sampled_from(
    ["", ", mark('m')", ", (k, 1)", ', """a\n b"""', ", \\\n f'{k!r:>4}'", ", ('a'  # one\n'b')"]
)
LINES = st.sampled_from(["{}", "{}  # end", "print(1); {}; print(2)", "if k: {}\n    else: print(3)"])


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@given(CONDITIONS, st.sampled_from(["", "not "]), MESSAGES, LINES, st.sampled_from([30, 88]))
def test_generated_asserts_keep_their_verdict_message_and_comments(condition, prefix, message, line, width):
    statement = line.format(f"assert {prefix}{condition}{message}")
    before = f"nan = float('nan')\ndef mark(value):\n    print('*')\n    return value\ndef f(k):\n    rows = [k] * k\n    {statement}\n"
    result = migrate(before, "a.py", line_length=width)
    assert result.findings[0].reason in (None, "never-fails")
    assert endings(result.text, "f", optimize=int(result.changed)) == endings(before, "f")
    assert result.text.count("#") == before.count("#")
    if message:
        assert list(outcomes(result.text, "f")) == list(outcomes(before, "f"))


@pytest.mark.parametrize(
    "module", ["_pydecimal", "asyncio/base_events", "subprocess", "difflib", "_pyio", "typing"]
)
def test_the_scan_finds_what_ast_finds(module):
    data = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_bytes()
    result = migrate_text(data, "a.py")
    expected = sorted(node.lineno for node in ast.walk(ast.parse(data)) if isinstance(node, ast.Assert))
    assert [finding.line for finding in result.findings] == expected
    remaining = sum(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(result.text)))
    assert remaining == sum(finding.action == "leave" for finding in result.findings)


def test_the_sample_checks_survive_optimization():
    write({"shapes.py": (REPOSITORY / "samples/python/shapes.py").read_bytes()})
    run("apply")
    call = "from shapes import output_shape as f; print(f([5], [3])); f([5, 5], [3])"
    done = subprocess.run([sys.executable, "-O", "-c", call], capture_output=True, text=True)
    assert done.stdout == "[3]\n"
    assert "shape and kernel should have the same length, but shape has 2 and kernel has 1." in done.stderr


def test_a_traced_function_still_works():
    write(
        {
            "traced.py": """
            import paddle

            def helper(x):
                assert isinstance(x.shape, (list, tuple))
                assert len(x.shape) == 1
                assert x.sum() > 0
                return x * 2

            @paddle.jit.to_static(full_graph=True)
            def double(x):
                return helper(x)

            print(double(paddle.to_tensor([1.0, 2.0])).tolist())
            """
        }
    )
    assert "Rewrote 2 checks and added 1 message" in run("apply").stderr
    done = subprocess.run([sys.executable, "traced.py"], capture_output=True, text=True)
    assert done.stdout.endswith("[2.0, 4.0]\n"), done.stderr


def test_types_still_narrow():
    write(
        {
            "typed.py": "def f(x: int | None, y: object) -> int:\n    assert x is not None\n    assert isinstance(y, int)\n    return x + y\n"
        }
    )
    run("apply")
    assert "assert " not in Path("typed.py").read_text()
    assert (
        subprocess.run([sys.executable, "-m", "mypy", "--strict", "typed.py"], capture_output=True).returncode
        == 0
    )
