"""`--verify` on a project that is configured, but has not been built."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
import toolchain
from support import require, run, tree, write

PADDLE_FLAG = f"--verify-flag=-I{toolchain.paddle_folder()}/include"
SOURCE = "#include <glog/logging.h>\nvoid f(int n) { CHECK_GT(n, 0); }\n"
CMAKE_LISTS = """
    cmake_minimum_required(VERSION 3.28)
    project(example CXX)
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    add_library(example a.cc)
"""


def test_a_cpp20_cmake_project(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    # Older compilers cannot scan for modules, so CMake gives them no map.
    require(
        all(map(shutil.which, ["cmake", "ninja", "clang-scan-deps-16"])), "CMake, ninja and clang-tools-16"
    )
    write({"CMakeLists.txt": CMAKE_LISTS, "a.cc": SOURCE})
    subprocess.run(
        ["cmake", "-GNinja", "-B../build", "-DCMAKE_CXX_COMPILER=clang++-16"], check=True, capture_output=True
    )
    before = tree("../build")
    assert b".modmap" in before["compile_commands.json"]
    done = run("apply", "--verify", "../build", PADDLE_FLAG)
    assert (done.returncode, "Compiler: 1 verified" in done.stderr) == (0, True), done.stderr
    assert tree("../build") == before


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-fmodule-mapper=a.cc.o.modmap -MD -fdeps-format=p1689r5 -x c++", "Compiler: 1 verified"),
        ("@missing.rsp", "a.cc:2: unverified: a.cc did not compile before the migration"),
    ],
    ids=["g++'s map", "response file"],
)
def test_a_file_that_the_build_would_write_costs_at_most_its_unit(flags, said):
    entries = [
        {"directory": os.getcwd(), "file": "a.cc", "command": f"g++ -std=c++17 {flags} -c a.cc"},
        {"directory": os.getcwd(), "file": "other.cc", "command": "g++ @other.rsp -c other.cc"},
    ]
    write({"a.cc": SOURCE, "other.cc": "int x;\n", "compile_commands.json": json.dumps(entries)})
    done = run("apply", "--verify", ".", PADDLE_FLAG)
    assert (done.returncode, said in done.stderr) == (0, True), done.stderr
    assert "PADDLE_ENFORCE" in Path("a.cc").read_text()
