"""Reads the settings from `macromigrate.toml` or `[tool.macromigrate]`, and puts the flags on top."""

import builtins
import os
import re
from collections.abc import Mapping
from keyword import iskeyword
from typing import Any, Literal, NamedTuple

from macromigrate.config import portable
from macromigrate.config.globs import anchor
from macromigrate.config.project import ancestors
from macromigrate.config.schema import build, read_toml, unknown
from macromigrate.model import DebugChecks, UsageError

OutputFormat = Literal["text", "concise", "json", "sarif", "github"]
AssertChoice = Literal["all", "arguments"]
DEFAULT_DIALECTS = ("glog", "python")
_SHORTEST_LINE, _LONGEST_LINE = 20, 1000


class Settings(NamedTuple):
    """Each field is a key in the settings file and a flag. docs/settings.md describes them."""

    from_: tuple[str, ...] = ()
    to: str = "paddle"
    rules: tuple[str, ...] = ()
    trust: tuple[str, ...] = ()
    unsafe_fixes: bool = False
    assume_exceptions: bool = False
    debug_checks: DebugChecks = "leave"
    error_kind: str | None = None
    line_length: int | None = None
    exception: str | None = None
    asserts: AssertChoice = "all"
    keep_assert: bool = False
    include_tests: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    default_excludes: bool = True
    output_format: OutputFormat = "text"
    statistics: bool = False
    strict: bool = False
    since: str | None = None
    max_files: int = 19
    max_lines: int = 999
    verify: str | None = None
    verify_flag: tuple[str, ...] = ()
    clang_format: bool = False
    flip_comparisons: bool = False
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def checked(self) -> "Settings":
        """Returns these settings with lists of names split at commas, or raises UsageError."""
        if self.line_length is not None and not _SHORTEST_LINE <= self.line_length <= _LONGEST_LINE:
            raise UsageError(f"line-length must be from {_SHORTEST_LINE} to {_LONGEST_LINE}")
        if min(self.max_files, self.max_lines) < 1:
            raise UsageError("max-files and max-lines must be at least 1")
        if self.exception is not None and self.exception != "auto":
            _require_raisable(self.exception)
        if any(
            "\0" in text
            for text in (*self.rules, *self.trust, self.verify or "", self.since or "", *self.verify_flag)
        ):
            raise UsageError("a path or flag holds a NUL character")
        return self._replace(from_=_names(self.from_), select=_names(self.select), ignore=_names(self.ignore))


def _names(lists: tuple[str, ...]) -> tuple[str, ...]:
    """Splits names at commas and drops repeats, so `("a,b", "a")` becomes `("a", "b")`."""
    names = (name.strip() for names in lists for name in names.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _require_raisable(exception: str) -> None:
    if ":" in exception:
        if not all(
            name.isidentifier() and not iskeyword(name) for name in exception.replace(":", ".", 1).split(".")
        ):
            raise UsageError(f"exception must be a built-in name or pkg.module:Class, not '{exception}'")
        return
    classes = (
        name
        for name, value in vars(builtins).items()
        if isinstance(value, type) and issubclass(value, Exception)
    )
    # These few take more than a message.
    usable = [name for name in classes if not re.fullmatch(r"Unicode\w+Error|\w*Group", name)]
    if exception not in usable:
        raise UsageError(
            f"exception must be built in, or pkg.module:Class: {unknown('class', exception, usable)}"
        )


def _anchored(settings: Settings, folder: str) -> Settings:
    """Returns the same settings, with their paths and patterns no longer relative to `folder`."""

    def header(path: str) -> str:
        # A trusted header may also be given by the end of its path.
        whole = portable.realpath(portable.join(folder, path))
        return whole if os.path.isfile(whole) else path

    return settings._replace(
        rules=tuple(portable.join(folder, path) for path in settings.rules),
        trust=tuple(map(header, settings.trust)),
        include=tuple(anchor(pattern, folder) for pattern in settings.include),
        exclude=tuple(anchor(pattern, folder) for pattern in settings.exclude),
        verify=settings.verify and portable.join(folder, settings.verify),
    )


class SettingsFinder:
    """Gives each folder the nearest settings file at or above it."""

    def __init__(self, flags: Mapping[str, Any], config: str | None = None, isolated: bool = False) -> None:
        self._default = _anchored(Settings(**flags).checked(), portable.getcwd())
        self._flags = {name: getattr(self._default, name) for name in flags}
        self._by_folder: dict[str, Settings] = {}
        self._files: dict[str, str] = {}  # By folder, these are the settings files that have been read.
        self._fixed = self._default if isolated else None
        if config:
            self._fixed = self._read(config)
            if self._fixed is None:
                raise UsageError(f"{config}: there is no [tool.macromigrate] table")

    def at(self, folder: str) -> Settings:
        found = self._fixed or self._by_folder.get(folder)
        if found:
            return found
        visited = []
        for above in ancestors(folder):
            visited.append(above)
            if found := self._by_folder.get(above) or self._own(above):
                break
        found = found or self._default
        self._by_folder.update(dict.fromkeys(visited, found))
        return found

    def file_for(self, folder: str) -> str | None:
        """Returns the path of the nearest settings file, even if this run was told not to use it."""
        nearest = next((above for above in ancestors(folder) if self._own(above)), None)
        return nearest and self._files[nearest]

    def _own(self, folder: str) -> Settings | None:
        """Returns the settings in the folder's own settings file, or None if it has none."""
        if os.access(path := portable.join(folder, "macromigrate.toml"), os.F_OK):
            return self._read(path)
        if not os.access(path := portable.join(folder, "pyproject.toml"), os.R_OK) or not os.path.isfile(
            path
        ):
            return None
        with open(path, "rb") as file:
            # A pyproject.toml that does not concern us need not even be valid.
            return self._read(path) if b"macromigrate" in file.read().replace(b"\0", b"") else None

    def _read(self, path: str) -> Settings | None:
        table, key = read_toml(path), ""
        tools = table.get("tool")
        if isinstance(tools, dict) and "macromigrate" in tools:
            table, key = tools["macromigrate"], "tool.macromigrate"
        elif os.path.basename(path) == "pyproject.toml":
            return None
        settings = build(Settings, table, path, key)
        self._files[os.path.dirname(path)] = path
        try:
            settings = settings.checked()
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None
        return _anchored(settings, os.path.dirname(portable.realpath(path)))._replace(**self._flags)
