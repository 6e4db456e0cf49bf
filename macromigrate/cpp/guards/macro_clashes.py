"""The words of a unit that the macros of the target's header would redefine or replace."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from macromigrate.cpp.guards.units import Clash, Unit
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.catalog import stems
from macromigrate.cpp.syntax.extents import find_word
from macromigrate.cpp.syntax.file import CppFile, Define, read_define
from macromigrate.model import Edit
from macromigrate.ruleset.tables import HeaderRules
from macromigrate.text.search import holds


class _Macros(NamedTuple):
    """A rule file's lists, ready for use."""

    lasting: dict[str, Define]
    defaults: frozenset[str]
    temporary: frozenset[str]
    prefixes: tuple[str, ...]
    stems: list[str]


@cache
def _read(rules: HeaderRules) -> _Macros:
    lines = [f"#define {text}" for text in rules.macros + rules.default_macros if not text.endswith("*")]
    defines = [define for line in lines if (define := read_define(line, 0, len(line)))]
    defaults = frozenset(re.split(r"\W", text)[0] for text in rules.default_macros)
    prefixes = tuple(text[:-1] for text in rules.macros if text.endswith("*"))
    lasting = {define.name: define for define in defines}
    return _Macros(lasting, defaults, frozenset(rules.temporary_macros), prefixes, stems(lasting))


def _is_identical(ours: Define, theirs: Define | None) -> bool:
    """As the preprocessor sees it, which lets such a macro be defined again."""
    return theirs is not None and (ours.parameters, ours.body.split()) == (
        theirs.parameters,
        theirs.body.split(),
    )


def _definitions(file: ProjectFile, rules: HeaderRules) -> list[Clash]:
    """The file's own definitions of those names."""
    macros, clashes = _read(rules), []
    names = {
        name
        for name, _ in file.definitions
        if name in macros.lasting or name in macros.temporary or name.startswith(macros.prefixes)
    }
    for directive in file.scanned.directives if names else ():
        define = file.scanned.define_at(directive.start)
        if not define or define.name not in names or _is_identical(define, macros.lasting.get(define.name)):
            continue
        name, at = define.name, directive.start
        if name in macros.temporary and _is_undone_at_once(file.scanned, name, at):
            continue
        earlier = [
            each.keyword
            for each in file.scanned.directives
            if each.start < at and any(find_word(file.scanned.masked, name, each.start, each.end))
            if each.keyword != "define"
        ]
        # Under `#ifndef NAME` the header's definition would win, and an #undef might undo a third one.
        if name not in macros.defaults or earlier[-1:] not in ([], ["undef"]):
            clashes.append(Clash(file, at, name))
        elif not earlier:
            line_start = file.text.rfind("\n", 0, at) + 1
            indent = file.text[line_start:at] if file.text[line_start:at].isspace() else ""
            clashes.append(Clash(file, at, name, Edit(at, at + 1, f"#undef {name}\n{indent}#")))
    return clashes


def _is_undone_at_once(file: CppFile, name: str, at: int) -> bool:
    """Whether an #undef follows before any header can come in, the new one included."""
    follows_includes = (
        file.branch_at(each.start) is file.branch_at(at) for each, _ in file.includes if each.start < at
    )
    later = (each for each in file.directives if each.start > at and each.keyword != "define")
    undone = (each.masked.split()[-1] for each in takewhile(lambda each: each.keyword == "undef", later))
    return any(follows_includes) and name in undone


def _uses(file: ProjectFile, rules: HeaderRules) -> list[Clash]:
    """The first place where each of the macros would be expanded or tested."""
    macros, clashes = _read(rules), []
    if not any(holds(file.text, stem) for stem in macros.stems):
        return []
    for name, define in macros.lasting.items():
        for at in find_word(file.text, name):
            masked = file.scanned.masked
            is_call = masked[at + len(name) : at + len(name) + 80].lstrip().startswith("(")
            is_directive = file.scanned.code[at] == " " and not file.scanned.define_at(at)
            if masked.startswith(name, at) and (define.parameters is None or is_call or is_directive):
                clashes.append(Clash(file, at, name))
                break
    return clashes


def macro_clashes(unit: Unit, rules: HeaderRules) -> Iterator[Clash]:
    for clashes in unit.ask(_definitions, rules):
        yield from clashes
    uses = [clash for clashes in unit.ask(_uses, rules) for clash in clashes]
    # A unit that includes other headers of the library has its macros from there.
    if uses and not unit.includes_from(rules.library_folders):
        defined = {name for file in unit.files.values() for name, _ in file.definitions}
        yield from (clash for clash in uses if clash.word not in defined)
