"""Spells the commands that a run suggests, with the flags that the user gave it."""

import os
from argparse import Namespace
from collections.abc import Iterator

from macromigrate.config import portable
from macromigrate.config.schema import key_of
from macromigrate.config.settings import Settings

SettingValue = bool | int | str | list[str]
_OUTPUT_KEYS = ("output_format", "statistics", "strict")
_APPLY_KEYS = ("max_files", "max_lines", "verify", "verify_flag", "clang_format")


def _as_seen_from(folder: str, name: str, value: str) -> str:
    """Rewrites a flag's path or pattern, which starts at the working folder, to start at another."""
    if name in ("include", "exclude"):
        if "/" not in portable.with_slashes(value).rstrip("/"):
            return value
        # As in the settings, a pattern with a leading slash starts at the working folder too.
        pattern = portable.with_slashes(value).removeprefix(portable.join(portable.getcwd(), "")).lstrip("/")
        moved = portable.relpath(pattern, folder)
        return moved if "/" in moved else f"./{moved}"
    is_path = name in ("config", "rules", "verify") or (name == "trust" and os.path.isfile(value))
    return portable.relpath(portable.realpath(value), folder) if is_path else value


def given_settings(arguments: Namespace, folder: str | None = None) -> dict[str, SettingValue]:
    """Returns the flags that decide what a run finds. With `folder`, their paths start there."""
    given: dict[str, SettingValue] = {}
    for name, value in vars(arguments).items():
        is_setting = name in Settings._fields and name not in _OUTPUT_KEYS + _APPLY_KEYS and value is not None
        if is_setting or (name in ("config", "isolated", "staged") and value):
            if folder and isinstance(value, list):
                value = [_as_seen_from(folder, name, item) for item in value]
            given[name] = _as_seen_from(folder, name, value) if folder and isinstance(value, str) else value
    return given


def as_flags(given: dict[str, SettingValue]) -> Iterator[str]:
    for name, value in given.items():
        if isinstance(value, bool):
            yield f"--{key_of(name)}" if value else f"--no-{key_of(name)}"
        else:
            yield from (
                f"--{key_of(name)}={item}" for item in (value if isinstance(value, list) else [value])
            )


def command_line(command: str, arguments: Namespace, *more: str) -> str:
    """Spells a command that looks at the same files in the same way. `init` looks at their whole project."""
    from shlex import join

    given = given_settings(arguments)
    paths = [f"./{path}" if path.startswith("-") else path for path in arguments.paths]
    if command == "init":
        given = {name: value for name, value in given.items() if name not in ("since", "staged")}
        paths = []
    return join(["macromigrate", command, *map(portable.with_slashes, (*as_flags(given), *more, *paths))])
