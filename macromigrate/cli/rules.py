"""`macromigrate rules` lists the rule files, shows one, or runs its examples."""

import os
import sys
import textwrap
from argparse import Namespace
from pathlib import Path

from macromigrate.config import portable
from macromigrate.config.schema import unknown
from macromigrate.config.settings import SettingsFinder
from macromigrate.model import UsageError
from macromigrate.report.terminal import count
from macromigrate.ruleset import rulebook
from macromigrate.ruleset.tables import RuleFile
from macromigrate.run.examples import run_example


def main(arguments: Namespace) -> int:
    flags = {"rules": tuple(arguments.rules)} if "rules" in arguments else {}
    paths = SettingsFinder(flags, arguments.config, arguments.isolated).at(portable.getcwd()).rules
    if (arguments.action == "list") == bool(arguments.names):
        raise UsageError("expected `rules`, `rules show NAME` or `rules test FILE`")
    files = {
        f"{folder}/{name}": rulebook.built_in(f"{folder}/{name}")
        for folder in ("dialects", "targets", "libraries")
        for name in rulebook.built_in_names(folder)
    }
    files |= {"wording": rulebook.built_in("wording"), **rulebook.Rulebook(paths).user_files}
    if arguments.action == "list":
        _list(files, paths)
    elif arguments.action == "show":
        for key in (key for name in arguments.names for key in _named(name, files)):
            sys.stdout.flush()
            sys.stdout.buffer.write(Path(key).read_bytes() if key in paths else rulebook.built_in_text(key))
    else:
        return _test(arguments.names, files, paths)
    return 0


def _names(file: RuleFile) -> list[str]:
    return [table.name for table in (file.dialect, file.target, file.library) if table] or ["wording"]


def _named(name: str, files: dict[str, RuleFile]) -> list[str]:
    if keys := [key for key, file in files.items() if name in (key, *_names(file))]:
        return keys
    raise UsageError(unknown("rule", name, {name for file in files.values() for name in _names(file)}))


def _list(files: dict[str, RuleFile], user_paths: tuple[str, ...]) -> None:
    for heading, role in (
        ("Dialects (--from)", "dialect"),
        ("Targets (--to)", "target"),
        ("Libraries whose types are known", "library"),
        ("Wording", "wording"),
    ):
        print(heading)
        for key, file in files.items():
            origin = f" ({portable.relpath(key)})" if key in user_paths else ""
            if role == "wording" and file.wording:
                print(f"  {'wording':15}The generated sentences{origin}")
            elif table := getattr(file, role):
                print(f"  {table.name:15}{table.summary}{origin}")


def _test(names: list[str], files: dict[str, RuleFile], user_paths: tuple[str, ...]) -> int:
    passed = failed = 0
    for name in names:
        is_path = os.path.exists(name) or name.endswith(".toml")
        for key in [name] if is_path else _named(name, files):
            file = rulebook.load(key) if is_path else files[key]
            if not file.example:
                raise UsageError(f"{key}: there is no [[example]] to run")
            for number, example in enumerate(file.example, 1):
                problem = run_example(file, example, (*user_paths, key) if is_path else user_paths)
                if not problem:
                    passed += 1
                else:
                    failed += 1
                    print(f"{key}: example {number} failed\n{textwrap.indent(problem, '  ')}")
    print(f"{count(passed, 'example')} passed, {failed} failed")
    return 1 if failed else 0
