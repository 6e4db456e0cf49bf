"""Checks on types that only another header shows are built and run, before and after."""

import shutil

import pytest
import toolchain
from support import CASES
from toolchain import assert_same_behaviour, glog

each_case = pytest.mark.parametrize(
    "case", sorted((CASES / "types").glob("*.cc")), ids=lambda path: path.stem
)
# Warnings in the libraries' own headers are not ours.
NO_WARNINGS = ["-Wall", "-Wextra", "-Werror"]


def run_case(case, target, **settings):
    shutil.copy(CASES / "types/other.h", ".")
    flags = [
        str(flag).replace("-I", "-isystem", 1) if str(flag).startswith("-I") else flag
        for flag in target.flags
    ]
    strict = NO_WARNINGS if case.stem == "warnings" else []
    return assert_same_behaviour(
        case.read_text(), [*glog().flags, *strict], target._replace(flags=flags), **settings
    )


@each_case
def test_into_paddle(case):
    assert run_case(case, toolchain.paddle())


@pytest.mark.slow
@each_case
@pytest.mark.parametrize("target", ["torch", "tllm"])
def test_into_other_targets(case, target):
    assert run_case(case, getattr(toolchain, target)(), to=target)


def test_a_three_way_comparison():
    text = "#include <glog/logging.h>\n#include <compare>\nvoid t_order(int k) { CHECK((k <=> 1) == 0); }\n"
    paddle = toolchain.paddle()
    assert assert_same_behaviour(text, glog().flags, paddle._replace(flags=[*paddle.flags, "-std=c++20"]))
