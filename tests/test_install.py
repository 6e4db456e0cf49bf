"""The package as users get it: from a wheel, from a git URL, and through pre-commit."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from recipes import recipe
from support import ONE_CHECK, REPOSITORY, commit_all, git, write

from macromigrate.config.project import PYTHON_SUFFIXES, SUFFIXES


@pytest.fixture
def clone(tmp_path, project):
    """A repository with this one's files as they are now, committed or not."""
    folder = tmp_path / "clone"
    for name in ("macromigrate", "rules"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", ".pre-commit-hooks.yaml"):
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
            packed = {name.removeprefix("macromigrate/") for name in wheel.namelist()}
        code = {path.relative_to(clone / "macromigrate") for path in clone.glob("macromigrate/**/*.py")}
        rules = {path.relative_to(clone) for path in clone.glob("rules/**/*.toml")}
        assert {"py.typed", "report/page.js", *(path.as_posix() for path in code | rules)} <= packed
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


def test_the_hooks_alone_and_as_the_manual_gives_them(clone, tmp_path, monkeypatch):
    """One test, since pre-commit takes a while to install the package."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    revision = git("-C", clone, "rev-parse", "HEAD").strip()
    git("init", "-q")
    assert pre_commit("install").returncode == 0
    try_each_hook_alone({"repo": str(clone), "rev": revision})
    pasted = recipe("rev:").replace("<a commit or tag>", revision)
    try_the_recipe(re.sub("<the URL.*>", str(clone), pasted))


def pre_commit(*words):
    return subprocess.run([sys.executable, "-m", "pre_commit", *words], capture_output=True, text=True)


def commit_through_hooks(files):
    write(files)
    git("add", "-A")
    return subprocess.run(["git", "commit", "-m", "work"], capture_output=True, text=True)


def try_the_recipe(config):
    write({".pre-commit-config.yaml": config, "old.cc": ONE_CHECK})
    git("add", "-A")
    git("commit", "--no-verify", "-m", "before the hooks")
    commented = "// A comment.\n" + ONE_CHECK
    assert commit_through_hooks({"old.cc": commented}).returncode == 0
    assert pre_commit("run", "macromigrate-check", "--all-files").returncode == 1
    assert pre_commit("run", "--from-ref", "HEAD~", "--to-ref", "HEAD").returncode == 0

    write({"old.cc": commented + "void g(bool added) { CHECK(added); }\n"})
    git("commit", "--no-verify", "-am", "past the hooks")
    found = pre_commit("run", "macromigrate-check", "--from-ref", "HEAD~", "--to-ref", "HEAD")
    assert re.findall(r"old.cc:(\d+)", found.stdout) == ["5"]
    git("reset", "--soft", "HEAD~")
    assert commit_through_hooks({}).returncode == 1
    assert commit_through_hooks({}).returncode == 0
    assert re.findall(r"CHECK\w*", git("show", "HEAD:old.cc")) == ["CHECK_GT"]


def try_each_hook_alone(repo):
    def commit(hook):
        config = {"repos": [{**repo, "hooks": [{"id": hook}]}]}
        return commit_through_hooks({".pre-commit-config.yaml": yaml.safe_dump(config)})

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
    write({"b.cc": 'void f() { PADDLE_THROW(phi::errors::Fatal("There is no tensor called %s.")); }\n'})
    refused = commit("macromigrate-lint")
    assert (refused.returncode, "b.cc:1:12: [format-mismatch]" in refused.stderr) == (1, True), refused.stderr
    git("rm", "-qf", "b.cc")


def test_the_hooks_cover_every_suffix():
    for hook in yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text()):
        assert {
            f".{suffix}"
            for suffix in hook["files"]
            .removeprefix(r"(?i)\.(")
            .removesuffix(")$")
            .replace("\\", "")
            .split("|")
        } == SUFFIXES - set(PYTHON_SUFFIXES if hook["id"] == "macromigrate-lint" else ())
