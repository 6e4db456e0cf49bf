"""Every path has forward slashes. These tests need no Windows; test_windows.py runs the program there."""

import ntpath
import os
import re

import pytest
from support import REPOSITORY

from macromigrate.config import portable, project
from macromigrate.config.globs import anchor, matches


def test_only_one_module_can_make_a_backslash():
    native = re.compile(r"os\.(?:sep|getcwd|path\.(?:join|normpath|abspath|realpath|relpath|commonpath))\b")
    users = [
        path.name for path in (REPOSITORY / "macromigrate").rglob("*.py") if native.search(path.read_text())
    ]
    assert users == ["portable.py"]


@pytest.fixture
def on_windows():
    """Only around a call, since pytest itself needs the real functions."""

    def call(function, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "path", ntpath)
            patch.setattr(os, "sep", "\\")
            return function(*arguments)

    return call


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (portable.normpath, [r"C:\src\core/../util/log.h"], "C:/src/util/log.h"),
        (portable.join, ["C:/src", r"util\log.h"], "C:/src/util/log.h"),
        (portable.relpath, ["C:/src/util/log.h", "C:/src"], "util/log.h"),
        (portable.relpath, ["D:/log.h", "C:/src"], "D:/log.h"),
        (portable.commonpath, [["C:/src/a", "C:/src/b"]], "C:/src"),
        (project.folder_of, ["C:/a.cc"], "C:/"),
        (project.is_inside, ["C:/a.cc", "C:/"], True),
        (lambda folder: list(project.ancestors(folder)), ["C:/src/a"], ["C:/src/a", "C:/src", "C:/"]),
    ],
)
def test_windows_paths(on_windows, function, arguments, expected):
    assert on_windows(function, *arguments) == expected


@pytest.mark.parametrize("pattern", ["plugin/sycl", r"plugin\sycl", r"C:\src\plugin\*.cc"])
def test_a_pattern_may_have_either_slash(on_windows, pattern):
    patterns = (on_windows(anchor, pattern, "C:/src"),)
    assert on_windows(matches, patterns, "C:/src/plugin/sycl/a.cc", "C:/src")
    assert not on_windows(matches, patterns, "C:/src/core/a.cc", "C:/src")
