"""Reading a project's .clang-format."""

import os

import pytest
from support import ONE_CHECK, becomes, write

from macromigrate.config.portable import abspath
from macromigrate.cpp.emit.style import Style, Styles


def style(path="a.cc", line_length=None):
    return Styles(line_length).of(abspath(path))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BasedOnStyle: Google\nBinPackArguments: false\n", (80, 4, False)),
        ("BasedOnStyle: mozilla", (80, 2, False)),
        ("BasedOnStyle: Microsoft\r\nContinuationIndentWidth: 8 # wide\r\n", (120, 8, True)),
        ("# BasedOnStyle: Microsoft\n# ColumnLimit: 70\nUseTab: Never\n", (80, 4, True)),
        ('{"BasedOnStyle": "Google", "ColumnLimit": 100}', (100, 4, True)),
        ("\ufeffColumnLimit: 90\nBraceWrapping:\n  AfterClass: true\n", (90, 4, True)),
        ("ColumnLimit: 90\n---\nLanguage: Java\nColumnLimit: 120\n---\nLanguage: Cpp\nBinPackArguments: false\n...", (90, 4, False)),
        ("BasedOnStyle: Google\nRawStringFormats:\n  - Language: TextProto\n    BasedOnStyle: Mozilla\nColumnLimit: 99\n", (99, 4, True)),
        ("ColumnLimit: 0", (80, 4, True)),
        ("ColumnLimit: wide\nContinuationIndentWidth: 999999\n", (80, 16, True)),
        ("\0\xff[:", (80, 4, False)),
    ],
)  # fmt: skip
def test_the_options_that_shape_a_call(text, expected):
    write({".clang-format": text.encode()})
    assert (style().width, style().continuation, style().packs_arguments) == expected


def test_the_nearest_file_counts_and_may_inherit():
    write(
        {
            "_clang-format": "BasedOnStyle: Google\nColumnLimit: 100\n",
            "own/.clang-format": "IndentWidth: 4\n",
            "heir/.clang-format": "BasedOnStyle: InheritParentConfig\nIndentWidth: 4\n",
            "vendor/.clang-format": "DisableFormat: true\n",
        }
    )
    assert style("deep/down/a.cc").width == 100
    assert style("own/a.cc").width == 80
    assert style("heir/a.cc") == style()._replace(block_indent=4)
    assert style("vendor/a.cc") == style()


def test_a_folder_of_that_name_is_no_style():
    os.mkdir(".clang-format")
    assert style() == Style()


def test_the_line_length_setting_wins():
    write({".clang-format": "ColumnLimit: 200\n"})
    assert max(map(len, becomes(ONE_CHECK).split("\n"))) > 80
    assert max(map(len, becomes(ONE_CHECK, line_length=70).split("\n"))) <= 70
