"""Reading a project's .clang-format."""

import os
import shutil
import subprocess
import sysconfig

import pytest
import yaml
from support import ONE_CHECK, becomes, write

from macromigrate import migrate_text
from macromigrate.config.portable import abspath
from macromigrate.cpp.emit.style import Style, Styles

# The `test` extra installs it beside the interpreter, which need not be on PATH.
CLANG_FORMAT = shutil.which("clang-format", path=sysconfig.get_path("scripts"))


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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\0\xff[:", "not valid YAML"),
        ("columnlimit: 100", "spells columnlimit as ColumnLimit"),
        ("- a", "options"),
    ],
)
def test_a_file_that_clang_format_refuses_is_named(text, message):
    write({".clang-format": text})
    error = migrate_text(ONE_CHECK, "a.cc").error
    assert ".clang-format" in error and message in error


@pytest.mark.parametrize(
    "text",
    [
        "BasedOnStyle: gOOgle\nPackArguments:\n  BinPack: OnePerLine\n",
        "BasedOnStyle: Mozilla\nPackArguments: {BinPack: BinPack}\n",
        "ColumnLimit: 111\nIndentWidth: 3\n---\nLanguage: Cpp\nBasedOnStyle: Google\n",
        "ColumnLimit: 111\n---\nLanguage: Cpp\nIndentWidth: 3\n",
        "ColumnLimit: 99\nRawStringFormats:\n- {Language: TextProto, Delimiters: [pb], BasedOnStyle: Mozilla}\n",
        "UseTab: Always\nTabWidth: 3\n",
        "BasedOnStyle: Microsoft\nUseTab: ForIndentation\n",
    ],
)
def test_the_options_are_those_that_clang_format_reads(text):
    write({".clang-format": text, "a.cc": ""})
    dumped = yaml.safe_load(subprocess.check_output([CLANG_FORMAT, "--dump-config", "a.cc"]))
    ours = style()
    assert (ours.width, ours.block_indent, ours.continuation, ours.tab_width) == tuple(
        dumped[name] for name in ("ColumnLimit", "IndentWidth", "ContinuationIndentWidth", "TabWidth")
    )
    assert ours.packs_arguments == (dumped["PackArguments"]["BinPack"] != "OnePerLine")
    assert ours.indents_with_tabs == (dumped["UseTab"] == "Always")


@pytest.mark.parametrize("use", ["Always", "ForContinuationAndIndentation", "ForIndentation"])
@pytest.mark.parametrize("width", [4, 8])
def test_tabs_are_written_as_clang_format_writes_them(use, width):
    write({".clang-format": f"UseTab: {use}\nTabWidth: {width}\nIndentWidth: {width}\nSortIncludes: false\n"})
    text = becomes("void f(int n) {\n\tif (n) {\n\t\tCHECK_GT(n, 0);\n\t}\n}\n")
    assert subprocess.check_output([CLANG_FORMAT, "--assume-filename=a.cc"], input=text, text=True) == text
