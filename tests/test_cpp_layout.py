"""What holds at any width. tests/fixtures/layout/ has whole statements."""

import re

import pytest
from support import INCLUDE, becomes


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
