"""Migrated models are traced by the real frameworks. Whatever worked before must work after."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import CASES, findings, require, run, write


def what_works(name):
    done = subprocess.run([sys.executable, "-B", name], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def check_before_and_after(name):
    """In the case's file, each line that ends in `# stays` must, and no other."""
    text = (CASES / "python" / "traced" / name).read_text()
    write({name: text})
    before = what_works(name)
    assert all(before.values()), "each case must work under some tracer"
    staying = [number for number, line in enumerate(text.split("\n"), 1) if line.endswith("# stays")]
    assert [line for _, line, reason in findings() if reason] == staying
    run("apply")
    assert what_works(name) == before


def test_to_static():
    check_before_and_after("under_paddle.py")


@pytest.mark.slow
def test_compile_export_and_script():
    require(find_spec("torch"), "torch")
    check_before_and_after("under_torch.py")
