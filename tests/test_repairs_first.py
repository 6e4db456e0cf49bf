"""A run that is killed or fails at any write leaves a tree that builds, and a second run finishes it."""

import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import toolchain
from support import run, tree, write

from macromigrate import migrate_paths
from macromigrate.run import writing

# The header needs a repair in the unit, and the unit one in the header.
MUTUAL = {
    "CMakeLists.txt": "",
    "a.h": """
        #pragma once
        #include <glog/logging.h>

        #define DISABLE_COPY_AND_ASSIGN(T) T(const T&) = delete
        namespace game::common {
        inline int Lives(int level) {
          CHECK_GT(level, 0);
          return level;
        }
        }
    """,
    "b.cc": """
        #include "a.h"

        using namespace game;
        int main(int argc, char**) {
          CHECK_EQ(common::Lives(argc), 1);
          return common::Lives(argc);
        }
    """,
}
KILLED_AT_WRITE = """
import itertools, os, signal, sys
from macromigrate.cli.main import main

writes, replace = itertools.count(), os.replace

def replace_or_die(*arguments, **options):
    if next(writes) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
    replace(*arguments, **options)

os.replace = replace_or_die
main(["apply"])
"""


def assert_compiles():
    toolchain.glog()
    toolchain.build(["b.cc"], os.devnull, ["-Werror", "-fsyntax-only", toolchain.paddle().flags[0]])


def test_a_run_that_is_killed_at_any_write_builds_and_can_be_finished():
    write(MUTUAL)
    run("apply")
    finished = tree()
    assert b"#undef" in finished["a.h"] and not any(b"CHECK" in text for text in finished.values())
    for writes in count():
        write(MUTUAL)
        status = subprocess.run(
            [sys.executable, "-c", KILLED_AT_WRITE, str(writes)], capture_output=True
        ).returncode
        assert_compiles()
        run("apply")
        assert tree() == finished
        if status != -signal.SIGKILL:
            break
    assert writes == 4


def test_no_file_gains_the_header_if_a_unit_that_needs_a_repair_cannot_be_written(monkeypatch):
    def refuse_the_unit(path, old, new, replace=writing.replace_file):
        if path.endswith("b.cc"):
            raise PermissionError(13, "Permission denied")
        replace(path, old, new)

    monkeypatch.setattr(writing, "replace_file", refuse_the_unit)
    write(MUTUAL)
    header, unit = migrate_paths(["."], write=True)
    assert "needs an edit in b.cc, which failed" in header.error and "Permission denied" in unit.error
    assert "paddle" not in Path("a.h").read_text()
