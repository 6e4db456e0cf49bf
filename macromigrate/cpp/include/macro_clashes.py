"""Finds the words of a unit that the macros of the target's header would redefine or replace."""

import re
from itertools import takewhile

from macromigrate.cpp.include.units import Clash, Clashes, TranslationUnit
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.include_graph import Survey
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.catalog import stems
from macromigrate.cpp.syntax.file import CppFile, Define, read_define
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.model import Edit
from macromigrate.ruleset.tables import HeaderRules
from macromigrate.text.search import holds


def _is_identical(ours: Define, theirs: Define | None) -> bool:
    """Compares two definitions as the preprocessor does, which lets an identical macro be defined again."""
    return theirs is not None and (ours.parameters, ours.body.split()) == (
        theirs.parameters,
        theirs.body.split(),
    )


def _is_undone_at_once(file: CppFile, name: str, at: int) -> bool:
    """Says whether an #undef follows before any header can come in, the new one included."""
    follows_includes = (
        file.branch_at(each.start) is file.branch_at(at) for each, _ in file.includes if each.start < at
    )
    later = (each for each in file.directives if each.start > at and each.keyword != "define")
    undone = (each.masked.split()[-1] for each in takewhile(lambda each: each.keyword == "undef", later))
    return any(follows_includes) and name in undone


class MacroClashes:
    """Reads each header of one project once, and finds the clashes of any unit from what it has kept."""

    def __init__(self, headers: Headers, rules: HeaderRules) -> None:
        self._headers = headers
        lines = [f"#define {text}" for text in rules.macros + rules.default_macros if not text.endswith("*")]
        defines = [define for line in lines if (define := read_define(line, 0, len(line)))]
        self._lasting = {define.name: define for define in defines}
        # The header defines a default macro only if the project has not done so before.
        self._defaults = {re.split(r"\W", text)[0] for text in rules.default_macros}
        self._temporary = set(rules.temporary_macros)
        self._prefixes = tuple(text[:-1] for text in rules.macros if text.endswith("*"))
        self._stems = stems(self._lasting)
        self._definitions = Survey(headers.graph, self._definitions_in)
        self._uses = Survey(headers.graph, self._uses_in)

    def add(self, unit: TranslationUnit, found: Clashes, has_library: bool) -> None:
        """Adds the unit's clashes. `has_library` says that it includes other headers of the target.

        Such a unit already means the target's macros when it uses their names.
        """
        for clash in unit.collect(self._definitions):
            (found.if_header_is_earlier if clash.word in self._defaults else found.anywhere).append(clash)
        for clash in () if has_library else unit.collect(self._uses):
            if not self._is_defined(clash.word, unit):
                found.anywhere.append(clash)

    def default_definitions(self, unit: TranslationUnit) -> list[Clash]:
        """Returns the definitions that clash only if the header comes before them."""
        return [clash for clash in unit.collect(self._definitions) if clash.word in self._defaults]

    def _is_defined(self, name: str, unit: TranslationUnit) -> bool:
        is_own = any(defined == name for defined, _ in unit.top.definitions)
        return is_own or any(unit.has_file(path) for path in self._headers.definers(name))

    def _definitions_in(self, file: ProjectFile) -> list[Clash]:
        """Returns the file's own definitions of the header's macros."""
        names = {
            name
            for name, _ in file.definitions
            if name in self._lasting or name in self._temporary or name.startswith(self._prefixes)
        }
        clashes = []
        for directive in file.scanned.directives if names else ():
            define = file.scanned.define_at(directive.start)
            if (
                not define
                or define.name not in names
                or _is_identical(define, self._lasting.get(define.name))
            ):
                continue
            name, at = define.name, directive.start
            if name in self._temporary and _is_undone_at_once(file.scanned, name, at):
                continue
            earlier = [
                each.keyword
                for each in file.scanned.directives
                if each.start < at and each.keyword != "define" and any(find_word(each.masked, name))
            ]
            # Under `#ifndef NAME` the header's definition would win, and an #undef might undo a third one.
            if name not in self._defaults or earlier[-1:] not in ([], ["undef"]):
                clashes.append(Clash(file, at, name))
            elif not earlier:
                line_start = file.text.rfind("\n", 0, at) + 1
                indent = file.text[line_start:at] if file.text[line_start:at].isspace() else ""
                clashes.append(Clash(file, at, name, Edit(at, at + 1, f"#undef {name}\n{indent}#")))
        return clashes

    def _uses_in(self, file: ProjectFile) -> list[Clash]:
        """Returns the first place where each of the header's macros would be expanded or tested."""
        if not any(holds(file.text, stem) for stem in self._stems):
            return []
        clashes = []
        for name, define in self._lasting.items():
            for at in find_word(file.text, name):
                masked = file.scanned.masked
                is_call = masked[at + len(name) : at + len(name) + 80].lstrip().startswith("(")
                is_directive = file.scanned.code[at] == " " and not file.scanned.define_at(at)
                if masked.startswith(name, at) and (define.parameters is None or is_call or is_directive):
                    clashes.append(Clash(file, at, name))
                    break
        return clashes
