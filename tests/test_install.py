"""The package as users get it: from a wheel, from a git URL, and through pre-commit."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from support import ONE_CHECK, REPOSITORY, commit_all, git, write

from macromigrate.config.project import SUFFIXES


@pytest.fixture
def clone(tmp_path, project):
    """A repository with this one's files as they are now, committed or not."""
    folder = tmp_path / "clone"
    for name in ("macromigrate", "rules"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, folder)
    os.chdir(folder)
    commit_all()
    os.chdir(project)
    return folder


def pip(*words):
    subprocess.run(
        [sys.executable, "-m", "pip", *words, "--quiet", "--no-deps"], check=True, capture_output=True
    )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_migrates_a_file(origin, clone, tmp_path):
    requirement = f"git+{clone.as_uri()}"
    if origin == "wheel":
        pip("wheel", clone, "--wheel-dir", tmp_path)
        [requirement] = tmp_path.glob("*.whl")
        with zipfile.ZipFile(requirement) as wheel:
            assert {"macromigrate/py.typed", "macromigrate/report/page.js"} <= set(wheel.namelist())
    pip("install", requirement, "--target", tmp_path / "site")
    write({"a.cc": ONE_CHECK})
    # Without `site`, the editable install that runs these tests is out of reach.
    path = os.pathsep.join(
        [str(tmp_path / "site"), *(entry for entry in sys.path if entry.endswith("-packages"))]
    )
    subprocess.run(
        [sys.executable, "-S", tmp_path / "site/bin/macromigrate", "apply"],
        env={**os.environ, "PYTHONPATH": path},
        check=True,
    )
    assert "PADDLE_ENFORCE_GT" in Path("a.cc").read_text()


def test_both_hooks_through_a_real_commit(clone, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    revision = git("-C", clone, "rev-parse", "HEAD").strip()
    git("init", "-q")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True, capture_output=True)

    def commit(hook):
        config = {"repos": [{"repo": str(clone), "rev": revision, "hooks": [{"id": hook}]}]}
        Path(".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
        git("add", "-A")
        return subprocess.run(["git", "commit", "-m", "work"], capture_output=True, text=True)

    write({"kernel.kps": ONE_CHECK, "a.py": "assert x\n", "third_party/x.cc": ONE_CHECK})
    refused = commit("macromigrate-check")
    assert (refused.returncode, "kernel.kps:2:3: [rewrite]" in refused.stderr) == (1, True), refused.stderr
    assert Path("kernel.kps").read_text() == ONE_CHECK
    rewritten = commit("macromigrate")
    assert (rewritten.returncode, "kernel.kps: changed 1 check" in rewritten.stderr) == (1, True), (
        rewritten.stderr
    )
    assert commit("macromigrate-check").returncode == 0
    assert "raise AssertionError" in git("show", "HEAD:a.py")
    assert git("show", "HEAD:third_party/x.cc") == ONE_CHECK


def test_the_hooks_cover_every_suffix():
    for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text()):
        assert {
            f".{suffix}" for suffix in hook["files"].removeprefix(r"(?i)\.(").removesuffix(")$").split("|")
        } == SUFFIXES
