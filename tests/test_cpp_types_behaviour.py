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


def test_a_move_only_class_with_a_defaulted_comparison():
    text = """#include <glog/logging.h>
struct Handle {
  int id;
  explicit Handle(int id) : id(id) {}
  Handle(Handle&&) = default;
  bool operator==(const Handle&) const = default;
};
std::ostream& operator<<(std::ostream& out, const Handle& handle) { return out << handle.id; }
// says: 77
void t_same(int k) { Handle a(k ? k : 77), b(1); CHECK_EQ(a, b) << "not " << Handle(77); }
"""
    paddle = toolchain.paddle()
    assert assert_same_behaviour(text, glog().flags, paddle._replace(flags=[*paddle.flags, "-std=c++20"]))
