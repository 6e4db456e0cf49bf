"""Finds and loads rule files: the built-in ones, and the user's, which win on a shared name."""

import os
from functools import cache, cached_property
from importlib import import_module

from macromigrate.config.schema import build, parse_toml, read_toml, unknown
from macromigrate.model import UsageError
from macromigrate.ruleset.library import Library
from macromigrate.ruleset.tables import FORMAT_VERSION, Dialect, Macro, Reason, RuleFile, Target, Wording
from macromigrate.ruleset.wording import merged_wording

# We avoid importlib.resources, since importing it would take a fifth of a short run.
_BUILT_IN = import_module("macromigrate.rules").__path__[0]

Family = tuple[Dialect, tuple[Macro, ...]]


@cache
def built_in_names(folder: str) -> list[str]:
    return sorted(
        name.removesuffix(".toml") for name in os.listdir(f"{_BUILT_IN}/{folder}") if name.endswith(".toml")
    )


def built_in_text(name: str) -> bytes:
    with open(f"{_BUILT_IN}/{name}.toml", "rb") as file:
        return file.read()


@cache
def built_in(name: str) -> RuleFile:
    return build(RuleFile, parse_toml(built_in_text(name), name), name)


@cache
def reasons() -> dict[str, Reason]:
    found: dict[str, Reason] = {}
    for topic in ("places", "checks", "project", "asserts", "lints"):
        name = f"reasons/{topic}"
        found |= build(dict[str, Reason], parse_toml(built_in_text(name), name), name)
    return found


def load(path: str) -> RuleFile:
    """Reads a user's rule file, and refuses one that could not work."""
    from macromigrate.ruleset.validation import check_rule_file

    table = read_toml(path)
    if table.get("format", FORMAT_VERSION) != FORMAT_VERSION:
        raise UsageError(
            f"{path}: format: this version reads format {FORMAT_VERSION}, not {table['format']!r}"
        )
    rules = build(RuleFile, table, path)
    check_rule_file(rules, path, built_in("wording").wording)
    return rules


class Rulebook:
    """Holds the rules of one run. A built-in file is read only when needed, to keep start-up short."""

    def __init__(self, paths: tuple[str, ...] = ()) -> None:
        self.user_files = {path: load(path) for path in paths}
        files = self.user_files.values()
        self.user_dialects = {file.dialect.name: file for file in files if file.dialect}
        self.user_targets = {file.target.name: file for file in files if file.target}

    def dialect_names(self) -> list[str]:
        return sorted({*built_in_names("dialects"), *self.user_dialects})

    def target_names(self) -> list[str]:
        return sorted({*built_in_names("targets"), *self.user_targets})

    def require(self, dialects: tuple[str, ...], target: str) -> None:
        for name in dialects:
            if name not in self.dialect_names():
                raise UsageError(unknown("dialect", name, self.dialect_names()))
        if target not in self.target_names():
            raise UsageError(unknown("target", target, self.target_names()))

    def family(self, name: str) -> Family:
        """Returns the dialect of that name, with its macros."""
        file = self.user_dialects.get(name) or built_in(f"dialects/{name}")
        if file.dialect is None:
            raise UsageError(f"{name} has no [dialect] table")
        return file.dialect, file.macro

    def target(self, name: str) -> Target:
        file = self.user_targets.get(name) or built_in(f"targets/{name}")
        if file.target is None:
            raise UsageError(f"{name} has no [target] table")
        return file.target

    @cached_property
    def libraries(self) -> list[Library]:
        files = [
            *(built_in(f"libraries/{name}") for name in built_in_names("libraries")),
            *self.user_files.values(),
        ]
        return list({file.library.name: file.library for file in files if file.library}.values())

    @cached_property
    def wording(self) -> Wording:
        return merged_wording(
            built_in("wording").wording, (file.wording for file in self.user_files.values())
        )
