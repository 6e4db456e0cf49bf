"""The recipes of docs/teams.md. That for pre-commit is in test_install.py."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest
import yaml
from recipes import recipe
from support import ONE_CHECK, becomes, commit_all, git, tree, write


def shell(script, **environment):
    """As GitHub Actions runs a step."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return subprocess.run(
        ["bash", "-e", "-c", script],
        env={**os.environ, "PATH": path, **environment},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(("added", "annotated"), [("// A comment.\n", []), ("CHECK(added);\n", ["line=4"])])
def test_the_workflow_for_pull_requests(added, annotated, project):
    checkout, _install, check = yaml.safe_load(recipe("pull_request"))["jobs"]["new-checks"]["steps"]
    assert checkout["with"]["fetch-depth"] == 0
    write({"a.cc": ONE_CHECK})
    commit_all()
    git("branch", "-M", "trunk")
    git("checkout", "-qb", "work")
    write({"a.cc": ONE_CHECK + added})
    commit_all()
    git("clone", "-q", project, "../runner")
    os.chdir("../runner")
    done = shell(check["run"], GITHUB_BASE_REF="trunk")
    assert [line.split(",")[2] for line in done.stdout.splitlines()] == annotated
    assert done.returncode == len(annotated)


def test_the_steps_for_code_scanning_fail_on_an_error_but_not_on_findings():
    check, upload = yaml.safe_load(recipe("upload-sarif"))["steps"]
    write({"a.cc": ONE_CHECK})
    assert shell(check["run"]).returncode == 0
    assert len(json.loads(Path(upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]) == 1
    write({"macromigrate.toml": "nonsense"})
    assert shell(check["run"]).returncode != 0


def test_patches():
    write({"src/a.cc": ONE_CHECK})
    commit_all()
    assert shell(recipe("--patches")).returncode == 0
    git("apply", *Path("../patches").iterdir())
    assert tree() == {"src/a.cc": becomes(ONE_CHECK).encode()}


def test_the_report():
    write({"a.cc": ONE_CHECK})
    assert shell(recipe("macromigrate report")).returncode == 0
    assert "CHECK_GT(n, 0)" in Path("report.html").read_text()
