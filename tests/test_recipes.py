"""The recipes of docs/teams.md run as they are written. test_install.py has the one that installs the hooks."""

import json
import os
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest
import toolchain
import yaml
from recipes import recipe
from support import CACHE, ONE_CHECK, becomes, commit_all, findings, git, require, run, tree, write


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
    *_, check, upload = yaml.safe_load(recipe("upload-sarif"))["jobs"]["scan"]["steps"]
    write({"a.cc": ONE_CHECK})
    assert shell(check["run"]).returncode == 0
    assert len(json.loads(Path(upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]) == 1
    write({"macromigrate.toml": "nonsense"})
    assert shell(check["run"]).returncode != 0


@pytest.mark.slow
@pytest.mark.parametrize("words", ["pull_request", "upload-sarif"])
def test_the_workflows_pass_actionlint(words):
    actionlint = shutil.which("actionlint") or shutil.which("actionlint", path=CACHE / "actionlint/bin")
    require(actionlint, "`python tests/fetch.py slow`")
    done = subprocess.run([actionlint, "-"], input=recipe(words), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


GAME = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.19)
        project(game CXX)
        add_executable(game src/app/main.cc)
        target_compile_options(game PRIVATE -Wall -Werror)
        target_include_directories(game PRIVATE src)
        target_link_libraries(game PRIVATE glog)
    """,
    ".gitignore": "build/\n",
    "src/solvers/lives.h": """
        #pragma once
        #include <glog/logging.h>

        namespace game::common {
        inline int Lives(int level) {
          CHECK_GT(level, 0);
          return 3 * level;
        }
        }
    """,
    "src/app/pool.h": """
        #pragma once
        #define DISABLE_COPY_AND_ASSIGN(T) T(const T&) = delete

        struct Pool {
          Pool() = default;
          DISABLE_COPY_AND_ASSIGN(Pool);
          ~Pool() {
            CHECK_EQ(users, 0);
          }
          int users = 0;
        };
    """,
    "src/app/main.cc": """
        #include "solvers/lives.h"

        #include <cstdio>

        #include "app/pool.h"

        using namespace game;

        int main(int argc, char**) {
          Pool pool;
          CHECK_LT(argc, 3);
          std::printf("%d lives\\n", common::Lives(2 - argc));
        }
    """,
}


def test_the_walk_from_init_to_a_strict_check(tmp_path, monkeypatch):
    def step(script):
        done = shell(script)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit():
        return shell("git add -A && git commit -m step")

    toolchain.glog()
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    write(GAME)
    commit_all()
    assert run("check", "src/solvers").returncode == 1 and not run("apply", "--dry-run", "src/solvers").stdout

    said = step(recipe("macromigrate init\n"))
    assert textwrap.indent(recipe("repo: local"), "  ") in said
    assert b"#undef DISABLE" in tree()["src/app/pool.h"] and b"game::common::" in tree()["src/app/main.cc"]
    write({".pre-commit-config.yaml": recipe("repo: local")})
    write({"CMakeLists.txt": Path("CMakeLists.txt").read_text() + recipe("find_package")})
    step(recipe("pre-commit install"))
    assert commit().returncode == 0

    step(recipe("apply src/solvers"))
    assert [reason for *_, reason in findings()] == [None, "in-destructor"]
    assert commit().returncode == 0
    step(recipe("--add-ignores"))
    assert commit().returncode == 0

    step("cmake -S . -B build && cmake --build build")
    assert step("build/game") == "3 lives\n"
    assert "level" in shell("build/game hard").stderr.partition("EnforceNotMet")[2]
    for new in ("void g(int n) { CHECK_GE(n, 0); }", "struct A { ~A() { CHECK(true); } };"):
        Path("src/solvers/new.h").write_text(f"#include <glog/logging.h>\n{new}\n")
        refused = commit()
        assert refused.returncode == 1 and "src/solvers/new.h:2" in refused.stderr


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
