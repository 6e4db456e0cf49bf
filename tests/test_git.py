"""Real git: which files a run visits, which lines count as changed, and where paths start."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support import CACHE, COMMAND, ONE_CHECK, becomes, commit_all, findings, git, require, run, tree, write

OLD = "void f() {\n  CHECK(old);\n}\n"
NEW = "void f() {\n  CHECK(old);\n++ i;\n  CHECK(added);\n}\n"


def visited(*words):
    return sorted({path for path, _, _ in findings(*words)})


def add_submodule(name):
    write({"../library/b.cc": OLD})
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "files"]):
        git("-C", "../library", *words)
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", Path("../library").resolve(), name)
    git("commit", "-qm", "submodule")


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("owner", "safe.directory"),
        ("index", "index file"),
        ("absent", "git cannot be run"),
        ("moved", "not a git"),
    ],
)
def test_a_repository_that_git_refuses_is_not_touched(trouble, said, monkeypatch):
    write({".gitignore": "build/\n", "build/a.cc": ONE_CHECK, "b.cc": ONE_CHECK})
    commit_all()
    before = tree()
    if trouble == "owner":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    elif trouble == "index":
        write({".git/index": "damaged"})
    elif trouble == "absent":
        monkeypatch.setenv("PATH", os.getcwd())
    else:  # A worktree in a container, which cannot see the clone that it belongs to.
        shutil.rmtree(".git")
        write({".git": f"gitdir: {os.getcwd()}/gone/.git/worktrees/project\n"})
    done = run("apply")
    assert (done.returncode, said in done.stderr, tree()) == (2, True, before), done.stderr


@pytest.mark.parametrize("in_repository", [True, False])
def test_what_a_source_archive_keeps_of_a_submodule_is_an_ordinary_folder(in_repository):
    write({"lib/.git": "gitdir: ../.git/modules/lib\n", "lib/a.cc": ONE_CHECK, "Makefile": ""})
    if in_repository:
        commit_all()
    assert visited() == visited("lib") == ["lib/a.cc"]


def test_submodules_worktrees_and_inner_clones_are_passed_over_and_counted_unless_named():
    write({"a.cc": ONE_CHECK})
    commit_all()
    add_submodule("library.cpp")
    git("worktree", "add", "-q", "trees/next")
    git("clone", "-q", "../library", "clone")
    assert visited() == ["a.cc"]
    assert "Passed over 3 submodule" in run("check").stderr
    assert visited(".", "library.cpp", "trees/next/a.cc") == ["a.cc", "library.cpp/b.cc", "trees/next/a.cc"]
    assert "Passed over 2 submodule" in run("check", ".", "library.cpp").stderr


def test_a_clone_in_a_plain_folder_is_passed_over_too():
    write({"a.cc": ONE_CHECK, "clone/b.cc": ONE_CHECK})
    git("init", "-q", "clone")
    assert (visited(), "Passed over 1 submodule" in run("check").stderr) == (["a.cc"], True)


def test_a_folder_s_name_is_no_pattern_to_git():
    write({"[ab]/a.cc": ONE_CHECK, "a/b.cc": ONE_CHECK, ":c/c.cc": ONE_CHECK, ".gitignore": ":c/\n"})
    commit_all()
    assert (visited("[ab]"), visited(":c")) == (["[ab]/a.cc"], [":c/c.cc"])


@pytest.mark.parametrize("how", [["--no-edit"], ["--all"], ["a.cc"]], ids=["index", "all", "path"])
def test_a_hook_in_a_repository_with_a_submodule(how):
    write({"a.cc": OLD})
    commit_all()
    add_submodule("lib")
    write({"a.cc": NEW, "lib/b.cc": NEW})
    git("-C", "lib", "add", "b.cc")
    if how == ["--no-edit"]:
        git("add", "a.cc")
    write(
        {
            ".git/hooks/pre-commit": f"#!/bin/sh\n{shlex.join(COMMAND)} check --output-format concise --staged . lib\n"
        }
    )
    os.chmod(".git/hooks/pre-commit", 0o755)
    done = subprocess.run(["git", "commit", "-m", "work", *how], capture_output=True, text=True)
    places = [line.split(" ")[0] for line in done.stderr.splitlines() if "[rewrite]" in line]
    assert (done.returncode, places) == (1, ["a.cc:4:3:", "lib/b.cc:4:3:"]), done.stderr


def assert_only_the_new_check_counts():
    write({"src/café x.cc": NEW})
    git("add", "-A")
    os.chdir("src")
    assert findings("--since", "HEAD") == findings("--staged") == [("café x.cc", 4, None)]


def test_the_user_s_settings_do_not_change_which_lines_count(monkeypatch):
    write({"src/café x.cc": OLD, ".gitattributes": "*.cc -diff\n"})
    commit_all()
    for setting in (
        "diff.context=9 diff.interHunkContext=9 diff.mnemonicPrefix=true diff.relative=true diff.external=false "
        "diff.submodule=diff color.ui=always core.quotePath=false core.pager=false status.showUntrackedFiles=no"
    ).split():
        git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u3")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert_only_the_new_check_counts()


@pytest.mark.slow
def test_git_2_27(monkeypatch):
    require((CACHE / "old-git").exists(), "`python tests/fetch.py slow`")
    monkeypatch.setenv("PATH", str(CACHE / "old-git/bin"), prepend=os.pathsep)
    assert git("--version").startswith("git version 2.27")
    write({"src/café x.cc": OLD})
    commit_all()
    assert_only_the_new_check_counts()


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_a_shallow_clone_is_told_a_cure_that_works(branches, project):
    write({"a.cc": OLD})
    commit_all()
    git("branch", "-M", "main")
    git("checkout", "-qb", "work")
    write({"a.cc": NEW})
    commit_all()
    git("clone", "-q", "--depth=1", branches, project.as_uri(), "../shallow")
    os.chdir("../shallow")
    done = run("check", "--since", "origin/main")
    assert (done.returncode, "shallow clone" in done.stderr, "fetch-depth: 0" in done.stderr) == (
        2,
        True,
        True,
    )
    subprocess.run(done.stderr.split("`")[1], shell=True, check=True, capture_output=True)
    assert findings("--since", "origin/main") == [("a.cc", 4, None)]


@pytest.mark.parametrize("ref", ["no-such-ref", "--all", "HEAD:a.cc"])
def test_since_refuses_what_is_no_commit(ref):
    write({"a.cc": OLD})
    commit_all()
    assert run("check", f"--since={ref}").returncode == 2


def test_from_a_subfolder_paths_for_git_and_its_hosts_start_at_the_root(project):
    write({"src/core/a.cc": ONE_CHECK})
    commit_all()
    os.chdir("src")
    assert ",file=src/core/a.cc," in run("check", "--output-format", "github").stdout
    [result] = json.loads(run("check", "--output-format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "src/core/a.cc"}
    assert result["fixes"][0]["artifactChanges"][0]["artifactLocation"] == {"uri": "src/core/a.cc"}
    assert visited() == ["core/a.cc"]
    run("apply", "--patches", project.parent / "patches")
    patch = (project.parent / "patches/0001-src-core.patch").read_text()
    for diff in (patch, run("apply", "--dry-run").stdout):
        for folder in (project, project / "src"):
            git("-C", folder, "apply", stdin=diff)
            assert Path("core/a.cc").read_text() == becomes(ONE_CHECK)
            git("checkout", ".")
