"""What holds at any width. tests/fixtures/layout/ has whole statements."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INCLUDE, becomes

from macromigrate.cpp.emit.layout import Call, lay_out
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.expr import Part
from macromigrate.model import Leave
from macromigrate.text.source import columns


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


UNITS = [
    "word",
    " ",
    " ",
    "a_long_name",
    "\\n",
    "\\\\",
    '\\"',
    "\\x1b ",
    "%s",
    "%%",
    "%5.2f",
    "行",
    "\udcb1\udce0",
]


@given(st.lists(st.sampled_from(UNITS), max_size=60), st.integers(40, 70))
def test_a_literal_is_cut_between_escapes_and_within_its_room(units, room):
    text = "".join(units)
    pieces = split_at_spaces(text, room, room - 3, 21)
    assert "".join(pieces) == text
    assert all(re.fullmatch(r"(?:\\x1b|\\[^x]|%[\d.]*[sf%]|[^\\%])*", piece) for piece in pieces)
    assert len(pieces) == 1 or len(pieces[0]) >= 21
    assert max(map(columns, pieces[1:]), default=0) <= room


CODE = st.recursive(
    st.sampled_from(["n", "a_rather_long_name", '"a, b + c"', "10.f", "-x", "/* a, b */ y", "pair<int, T*>()"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["f({}, {})", "{} && {}", "{} == {}", "({}) - -{}", "({}).at({})->b", "v[{}] << {}", "T{{{}, {}}}",
             "c ? {} : {}", "[&] {{ g({}); return {}; }}()", "[&] {{\n  g({});  // why\n  return {};\n}}()"]
        ),
        inner,
        inner,
    ),
    max_leaves=12,
)  # fmt: skip
STYLES = st.builds(
    Style()._replace,
    width=st.integers(30, 100),
    packs_arguments=st.booleans(),
    operators_lead=st.booleans(),
    bracket_alignment=st.sampled_from(["Align", "DontAlign", "AlwaysBreak"]),
)


@given(CODE, CODE, STYLES)
def test_only_white_space_between_tokens_changes(operand, value, style):
    call = Call("EQ", [operand, "true"], "Error", [Part("%s"), Part(value, True)], 0)
    tokens = re.compile(r'//.*|/\*.*?\*/|"[^"]*"|[\w.]*\d[\w.]*|\w+|->|&&|==|<<|--|\S').findall
    assert tokens(lay_out(call, style, 2)) == tokens(f'EQ({operand}, true, Error("%s", {value}));')
