"""Reads how a project's black or ruff settings want code to be written."""

import os
from functools import cache
from typing import Any, Literal, NamedTuple

from macromigrate.config import portable
from macromigrate.config.schema import parse_toml
from macromigrate.model import UsageError
from macromigrate.text.reading import read_or_nothing

_USUAL_WIDTH = 88
_WIDTHS = range(20, 1001)
_MOST_EXTENDS = 8

Table = dict[str, Any]


class FormatterStyle(NamedTuple):
    """These are a formatter's settings. `quote` is empty if it keeps the quotes that a file uses."""

    formatter: Literal["black", "ruff"] = "ruff"
    width: int = _USUAL_WIDTH
    quote: str = ""
    keeps_trailing_commas: bool = True
    wants_trailing_commas: bool = False


def _flattened(table: Table, prefix: str = "") -> Table:
    """Turns `{"format": {"quote_style": ...}}` into `{"format.quote-style": ...}`."""
    flat = {}
    for key, value in table.items():
        name = prefix + key.replace("_", "-")
        flat[name] = value
        if isinstance(value, dict):
            flat |= _flattened(value, f"{name}.")
    return flat


def _table(path: str, tool: str) -> Table | None:
    """Returns a tool's settings from one file. A broken file is for that tool to report."""
    data = read_or_nothing(path, follow_symlink=True)
    is_shared = os.path.basename(path) == "pyproject.toml"
    if not (tool.encode() in data if is_shared else os.path.isfile(path)):
        return None
    try:
        table: Any = parse_toml(data, path)
    except UsageError:
        return None
    for key in ("tool", tool) if is_shared else ():
        table = table.get(key) if isinstance(table, dict) else None
    return _flattened(table) if isinstance(table, dict) else None


def _ruff_table(path: str, steps: int = _MOST_EXTENDS) -> Table | None:
    table = _table(path, "ruff")
    if table and steps and isinstance(base := table.get("extend"), str) and "\0" not in base:
        return (_ruff_table(portable.join(os.path.dirname(path), base), steps - 1) or {}) | table
    return table


def _width(table: Table) -> int:
    written = str(table.get("line-length"))
    return int(written) if written.isdecimal() and int(written) in _WIDTHS else _USUAL_WIDTH


def _enables(ruff: Table, rule: str) -> bool:
    """Says whether the linter has a rule on. The longest prefix decides."""

    def longest_prefix(key: str) -> int:
        lists = (ruff.get(f"{section}{more}{key}") for section in ("", "lint.") for more in ("", "extend-"))
        prefixes = [
            str(each).replace("ALL", "") for listed in lists if isinstance(listed, list) for each in listed
        ]
        # The C of flake8-comprehensions is no prefix of COM.
        return max(
            (len(each) for each in prefixes if rule.startswith(each) and len(each) not in (1, 2)), default=-1
        )

    return longest_prefix("select") > longest_prefix("ignore")


def _own_ruff_table(folder: str) -> Table | None:
    tables = (_ruff_table(f"{folder}/{name}") for name in (".ruff.toml", "ruff.toml", "pyproject.toml"))
    return next((table for table in tables if table is not None), None)


def _style(ruff: Table | None, black: Table | None) -> FormatterStyle:
    wants_commas = _enables(ruff or {}, "COM812")
    if black is not None:
        quote = "" if black.get("skip-string-normalization") else '"'
        keeps_commas = not black.get("skip-magic-trailing-comma")
        return FormatterStyle("black", _width(black), quote, keeps_commas, wants_commas)
    if ruff is None:
        return FormatterStyle()
    quotes = ruff.get("format.quote-style") or ruff.get("lint.flake8-quotes.inline-quotes")
    quote = "'" if quotes == "single" else "" if quotes == "preserve" else '"'
    keeps_commas = not ruff.get("format.skip-magic-trailing-comma")
    return FormatterStyle("ruff", _width(ruff), quote, keeps_commas, wants_commas)


class StyleFinder:
    """This gives each folder the nearest settings of each tool at or above it, within its repository."""

    def __init__(self) -> None:
        self._tables = cache(self._find)

    def at(self, folder: str) -> FormatterStyle:
        return _style(*self._tables(folder))

    def _find(self, folder: str) -> tuple[Table | None, Table | None]:
        """Returns ruff's settings, and black's if that is the formatter."""
        ruff, black = _own_ruff_table(folder), _table(f"{folder}/pyproject.toml", "black")
        if ruff is not None and "format" in ruff:  # Without such settings, ruff may be only the linter.
            return ruff, None
        above = os.path.dirname(folder)
        if above == folder or os.path.lexists(f"{folder}/.git"):
            return ruff, black
        outer_ruff, outer_black = self._tables(above)
        return outer_ruff if ruff is None else ruff, outer_black if black is None else black
