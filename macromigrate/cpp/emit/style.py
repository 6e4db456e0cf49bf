"""Reads the few options of the project's .clang-format that shape a call."""

import os
import re
from functools import lru_cache
from typing import NamedTuple

from macromigrate.config import portable
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.model import FileError
from macromigrate.text.reading import read_or_nothing
from macromigrate.text.source import Source

STYLE_FILES = (".clang-format", "_clang-format")


class Style(NamedTuple):
    """The defaults are for a project without a .clang-format: Google's style, one argument a line."""

    width: int = 80
    continuation: int = 4
    block_indent: int = 2
    packs_arguments: bool = False
    packs_sentences: bool = True  # Then `"got ", n, " rows"` shares lines even so.
    bracket_alignment: str = "Align"  # It may also be DontAlign or AlwaysBreak.
    hanging_penalty: int = 1
    operators_lead: bool = False
    reference: str = ""  # It is "& " for `auto& x`, or empty to follow each file's habit.
    comment_gap: int = 2
    backslashes_at_limit: bool = False
    tab_width: int = 4
    indents_with_tabs: bool = False  # Otherwise new lines take only the tabs of the check's own margin.
    follows_cpplint: bool = False  # cpplint is the linter for Google's style.


_LLVM = {
    "ColumnLimit": "80",
    "ContinuationIndentWidth": "4",
    "IndentWidth": "2",
    "BinPackArguments": "true",
    "AlignAfterOpenBracket": "Align",
    "PenaltyBreakBeforeFirstCallParameter": "19",
    "BreakBeforeBinaryOperators": "None",
    "PointerAlignment": "Right",
    "DerivePointerAlignment": "false",
    "SpacesBeforeTrailingComments": "1",
    "AlignEscapedNewlines": "Right",
    "UseTab": "Never",
    "TabWidth": "8",
}
_GOOGLE = {
    "PenaltyBreakBeforeFirstCallParameter": "1",
    "PointerAlignment": "Left",
    "SpacesBeforeTrailingComments": "2",
    "AlignEscapedNewlines": "Left",
}
# Each of clang-format's base styles differs from LLVM's in these options.
_BASES = {
    "google": _GOOGLE | {"DerivePointerAlignment": "true"},
    "chromium": _GOOGLE,
    "mozilla": {"ContinuationIndentWidth": "2", "BinPackArguments": "false", "PointerAlignment": "Left"},
    "microsoft": {"ColumnLimit": "120", "IndentWidth": "4", "TabWidth": "4"},
    "gnu": {"ColumnLimit": "79", "BreakBeforeBinaryOperators": "All"},
    "webkit": {
        "ColumnLimit": "0",
        "IndentWidth": "4",
        "AlignAfterOpenBracket": "DontAlign",
        "BreakBeforeBinaryOperators": "All",
        "PointerAlignment": "Left",
    },
}
# These are read too, but no base style sets them.
_OTHER_OPTIONS = (
    "BasedOnStyle", "Language", "DisableFormat", "BreakAfterOpenBracketFunction", "AlignEscapedNewlinesLeft",
)  # fmt: skip
_FALSE = ("false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF")
_TABS_EVERYWHERE = ("Always", "true", "ForContinuationAndIndentation")
_LARGEST_NUMBER = 1_000_000
_LARGEST_INDENT = 16


def _sections_in(path: str, data: bytes) -> list[dict[str, str]]:
    """Reads each YAML document into its options that are one word or number."""
    import yaml

    try:
        documents = [
            each for each in yaml.load_all(data.decode("utf-8-sig", "replace"), yaml.CBaseLoader) if each
        ]
    except yaml.YAMLError as error:
        raise FileError(
            f"{portable.relpath(path)} is not valid YAML: {' '.join(str(error).split())}"
        ) from None
    known, sections = {name.lower(): name for name in (*_LLVM, *_OTHER_OPTIONS)}, []
    for document in documents:
        if not isinstance(document, dict):
            raise FileError(f"{portable.relpath(path)} holds something other than options")
        for name in document:
            if known.get(name.lower(), name) != name:
                raise FileError(
                    f"{portable.relpath(path)}: clang-format spells {name} as {known[name.lower()]}"
                )
        section = {name: value for name, value in document.items() if isinstance(value, str)}
        packing = document.get("PackArguments")  # From version 23 on, this stands for BinPackArguments.
        if isinstance(packing, dict) and "BinPack" in packing:
            section["BinPackArguments"] = "false" if packing["BinPack"] in ("OnePerLine", *_FALSE) else "true"
        sections.append(section)
    return sections


def _options_in(path: str, data: bytes) -> dict[str, str]:
    """Returns the options for C++. Its section adds to the one for all languages, unless it has a base."""
    options: dict[str, str] = {}
    for section in _sections_in(path, data):
        language = section.get("Language")
        if language in (None, "Cpp"):
            options = (section if "BasedOnStyle" in section else options | section) | {"Language": "Cpp"}
    return options


def _style_from(stated: dict[str, str]) -> Style:
    base_name = stated.get("BasedOnStyle", "").lower()
    base = _LLVM | _BASES.get(base_name, {})
    options = base | stated

    def number(name: str, largest: int = _LARGEST_NUMBER) -> int:
        """A value that makes no sense is clang-format's to report."""
        is_number = re.fullmatch("[0-9]{1,9}", options[name])
        return min(int(options[name] if is_number else base[name]), largest)

    alignment = options["AlignAfterOpenBracket"]
    if alignment == "BlockIndent" or options.get("BreakAfterOpenBracketFunction", "false") not in _FALSE:
        alignment = "AlwaysBreak"
    reference = {"Right": " &", "Middle": " & "}.get(options["PointerAlignment"], "& ")
    return Style(
        width=number("ColumnLimit") or Style().width,
        continuation=number("ContinuationIndentWidth", _LARGEST_INDENT),
        block_indent=number("IndentWidth", _LARGEST_INDENT),
        packs_arguments=options["BinPackArguments"] not in _FALSE,
        packs_sentences=False,
        bracket_alignment="DontAlign" if alignment in _FALSE else alignment,
        hanging_penalty=number("PenaltyBreakBeforeFirstCallParameter"),
        operators_lead=options["BreakBeforeBinaryOperators"] not in {"None", *_FALSE},
        reference=reference if options["DerivePointerAlignment"] in _FALSE else "",
        comment_gap=number("SpacesBeforeTrailingComments", _LARGEST_INDENT),
        backslashes_at_limit=options["AlignEscapedNewlines"] == "Right"
        and options.get("AlignEscapedNewlinesLeft", "false") in _FALSE,
        tab_width=number("TabWidth", _LARGEST_INDENT) or 1,
        indents_with_tabs=options["UseTab"] in _TABS_EVERYWHERE,
        follows_cpplint=base_name == "google",
    )


def reference_in(source: Source, style: Style) -> str:
    """Returns how an ampersand is spaced in this file: `"& "` for `T& x`, or `" &"` for `T &x`."""
    return style.reference or _habitual_reference(source)


@lru_cache(maxsize=1)
def _habitual_reference(source: Source) -> str:
    masked = mask(source.text)
    right = len(re.findall(r"[\w>] [*&]+\w", masked))
    return " &" if right > len(re.findall(r"[\w>][*&]+ \w", masked)) else "& "


class Styles:
    """Finds each file's style as clang-format does: in the nearest folder above it that states one."""

    def __init__(self, line_length: int | None) -> None:
        self._line_length = line_length
        self._options: dict[str, dict[str, str]] = {}
        self._styles: dict[str, Style] = {}

    def of(self, path: str) -> Style:
        folder = os.path.dirname(path)
        if folder not in self._styles:
            options = self._options_at(folder)
            style = _style_from(options) if options else Style()
            self._styles[folder] = style._replace(width=self._line_length or style.width)
        return self._styles[folder]

    def _options_at(self, folder: str) -> dict[str, str]:
        if folder not in self._options:
            files = (portable.join(folder, name) for name in STYLE_FILES)
            read = ((file, read_or_nothing(file, follow_symlink=True)) for file in files)
            options = next((_options_in(file, data) for file, data in read if data), {})
            inherits = options.get("BasedOnStyle", "").lower() == "inheritparentconfig"
            # Where formatting is off, the neighbours' style is the best guess.
            if options.get("DisableFormat", "false") not in _FALSE:
                options = {}
            if inherits:
                options.pop("BasedOnStyle", None)
            if (inherits or not options) and (parent := os.path.dirname(folder)) != folder:
                options = self._options_at(parent) | options
            self._options[folder] = options
        return self._options[folder]
