"""CPython for Windows, under Wine, must give the answers that this system gives."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import CACHE, ONE_CHECK, REPOSITORY, require, run, tree, write

pytestmark = pytest.mark.slow
COMPILER_FOLDER = CACHE / "windows/Library/mingw-w64/bin"
FORMATTER_FOLDER = CACHE / "windows/Lib/site-packages/clang_format/data/bin"
PROJECT = {
    "CMakeLists.txt": "",
    ".clang-format": "BasedOnStyle: Google\nColumnLimit: 100\n",
    "util/log.h": "#define CHECK(x) Log(x)\n",
    "core/own.cc": '#include "../util/log.h"\nvoid f(bool a) { CHECK(a); }\n',
    "core/by_name.cc": "#include <util/log.h>\nvoid f(bool a) { CHECK(a); }\n",
    "core/café a.cc": ("#include <glog/logging.h>\n" + ONE_CHECK).replace("\n", "\r\n"),
    "plugin/sycl/b.cc": "#include <glog/logging.h>\n" + ONE_CHECK,
    "plugin/macromigrate.toml": 'to = "torch"\nexclude = ["old/*.cc"]\n',
    "plugin/old/c.cc": ONE_CHECK,
    "game/rules.h": "#include <glog/logging.h>\ninline " + ONE_CHECK,
    "game/main/clash.cc": """
        #include "../rules.h"
        namespace game { namespace common { int Lives(); } }
        using namespace game;
        int lives = common::Lives();
    """,
    "third_party/d.cc": ONE_CHECK,
    "pkg/__init__.py": "",
    "pkg/errors.py": "class Bad(Exception):\n    pass\n\n\nassert Bad\n",
    "pkg/e.py": "def f(n):\n    assert n > 0\n",
    "pkg/tests/test_e.py": "assert 1\n",
}


def windows_path(path):
    return "Z:" + str(Path(path).resolve()).replace("/", "\\")


@pytest.fixture(scope="module")
def on_windows(tmp_path_factory):
    require(shutil.which("wine") and COMPILER_FOLDER.exists(), "Wine, and `python tests/fetch.py slow`")
    home = tmp_path_factory.mktemp("windows")
    shutil.copytree(REPOSITORY / "macromigrate", home / "macromigrate")
    shutil.copytree(REPOSITORY / "rules", home / "macromigrate/rules")
    wine = {**os.environ, "WINEPREFIX": str(home / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    wine |= {
        "PYTHONPATH": windows_path(home),
        "WINEPATH": ";".join(map(windows_path, [COMPILER_FOLDER, FORMATTER_FOLDER])),
    }
    wine["PYTHON_CPU_COUNT"] = "1"  # Under Wine 8, any ProcessPoolExecutor hangs on its empty messages.
    # Wine's services outlive the program that starts them, and would hold on to its pipes.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    (home / "wine").mkdir()
    subprocess.run(["wineserver", "--persistent=120"], env=wine, check=True, **quiet)
    subprocess.run(["wine", "wineboot"], env=wine, check=True, **quiet)

    def run_there(*words, stdin=b""):
        command = ["wine", CACHE / "windows/python.exe", "-m", "macromigrate", *words]
        done = subprocess.run(command, env=wine, input=stdin, capture_output=True, timeout=60)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    yield run_there
    subprocess.run(["wineserver", "--kill"], env=wine)


def answer(done):
    return done.returncode, done.stdout.splitlines(), done.stderr.splitlines()


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --exclude plugin/sycl",
        "check --include core/*.cc --trust util/log.h",
        "check --statistics core/own.cc pkg",
        "check --output-format github",
        "check --output-format sarif",
        "check --output-format json",
        "apply --dry-run --exception pkg.errors:Bad",
        "apply --dry-run --clang-format",
        "report -o -",
        "rules test glog",
    ],
)
def test_the_output_is_the_same_with_either_slash(on_windows, command):
    write(PROJECT)
    expected = answer(run(*command.split()))
    assert expected[0] != 2
    for spelling in {command, command.replace("/", "\\")}:
        assert answer(on_windows(*spelling.split())) == expected


def test_from_a_subfolder_and_by_an_absolute_path(on_windows):
    write(PROJECT)
    os.chdir("core")
    assert answer(on_windows("check", windows_path("own.cc"))) == answer(run("check", "own.cc"))


def test_apply_and_patches_write_the_same_bytes(on_windows):
    for folder, runner in (("here", run), ("there", on_windows)):
        os.makedirs(f"../{folder}")
        os.chdir(f"../{folder}")
        write(PROJECT)
        assert runner("apply", "--patches", "patches").returncode == runner("apply").returncode == 0
    assert tree("../there") == tree("../here")
    assert b"raise" in tree()["pkg/e.py"]


def test_standard_input_keeps_its_line_ends(on_windows):
    words = ("apply", "-", "--stdin-filename", "a.cc")
    for text in (ONE_CHECK, ONE_CHECK.replace("\n", "\r\n")):
        assert on_windows(*words, stdin=text.encode()).stdout == run(*words, stdin=text.encode()).stdout


# That g++ is too old for Paddle's header, so the project brings its own target.
OWN_TARGET = {
    "my include/need.h": """
        #pragma once
        #include <stdexcept>
        template <class... Parts> void Need(bool holds, const Parts&...) { if (!holds) throw std::logic_error(""); }
    """,
    "need.toml": """
        format = 1
        [target]
        name = "need"
        include = "need.h"
        forms = { truth = "Need({condition}, {message})", fail = "Need(false, {message})" }
    """,
}


def test_verify_reads_a_windows_command_and_blames_the_right_check(on_windows):
    write(
        {
            **OWN_TARGET,
            "CMakeLists.txt": "",
            "my include/glog/logging.h": "#define CHECK(x) (void)!(x)\n",
            "src/a.h": "#include <glog/logging.h>\ninline void g(bool on) { CHECK(on); }\n",
            "src/a.cc": """
                #include "a.h"
                const char* name = NAME;
                struct Ticket { bool NEGATION() const; };
                void f(HIDDEN ticket) { CHECK(ticket); }
            """,
        }
    )
    compiler, include, source = map(windows_path, (COMPILER_FOLDER / "g++.exe", "my include", "src/a.cc"))
    command = (
        rf'{compiler} -std=c++14 -DHIDDEN=Ticket -DNEGATION=operator! -DNAME=\"it\" -I"{include}"'
        rf" -o CMakeFiles\a.obj -c {source}"
    )
    Path("compile_commands.json").write_text(
        json.dumps([{"directory": windows_path("."), "file": source, "command": command}])
    )
    done = on_windows("apply", "--rules", "need.toml", "--to", "need", "--verify", ".", "src")
    assert (done.returncode, "1 verified, 1 fell back" in done.stderr) == (0, True), done.stderr
