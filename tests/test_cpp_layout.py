"""What holds at any width. tests/fixtures/layout/ has whole statements."""

import re

import pytest
from support import INCLUDE, becomes

from macromigrate.cpp.emit.layout import Call, lay_out
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Style
from macromigrate.model import Leave, Part


def body(text, **settings):
    return becomes(text, **settings).removeprefix(INCLUDE + "\n\n")


@pytest.mark.parametrize("width", [60, 80, 100])
def test_the_first_literal_is_long_enough_and_no_line_too_long(width):
    text = body(
        'void f() {\n      CHECK(ok) << "A message of many small words, ' + "ü and more " * 20 + '" << n;\n}',
        line_length=width,
    )
    assert len(re.search(r'"([^"]*)', text)[1]) >= 21
    assert max(map(len, text.split("\n"))) <= width


BOUND = Call(
    "EQ", ["lhs == rhs", "true"], "Error", [Part("No.")], 0, (("lhs", "Strip(Line(k))"), ("rhs", "want"))
)


def test_bound_operands_are_the_arguments_of_a_lambda():
    lines = lay_out(BOUND, Style(), 2).split("\n")
    assert lines == [
        "[&](const auto& lhs, const auto& rhs) {",
        '    EQ(lhs == rhs, true, Error("No."));',
        "  }(Strip(Line(k)), want);",
    ]
    check_replacement("\n".join(lines), BOUND, has_format=True)


@pytest.mark.parametrize(("old", "new"), [("want", "wan"), ("(k)", "(k"), ("true, ", ""), ("No.", "%s")])
def test_the_self_check_reads_a_bound_call_back(old, new):
    text = lay_out(BOUND, Style(), 2)
    with pytest.raises(Leave):
        check_replacement(text.replace(old, new), BOUND, has_format=True)
