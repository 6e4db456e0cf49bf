"""Finds the names of a unit that the global names of the target's header would collide with.

`static bool pause;` collides with the `pause` of <unistd.h>. And with `using namespace game;` in effect,
`common::Lives()` finds `game::common` only until a global `common` appears.
"""

import re
import sys
from collections.abc import Iterator

from macromigrate.config.project import HEADER_SUFFIXES
from macromigrate.cpp.include import names
from macromigrate.cpp.include.ambiguities import Ambiguities, UnitLookup
from macromigrate.cpp.include.names import DeclaredName, UsingDirective
from macromigrate.cpp.include.system_names import SystemName, SystemNames
from macromigrate.cpp.include.units import Clash, Clashes, TranslationUnit
from macromigrate.cpp.semantic.include_graph import Survey, Totals, any_bits
from macromigrate.cpp.semantic.index import Project
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.syntax.branches import Branches
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.ruleset.tables import HeaderRules

_WINDOWS = r"(?: defined )? \(? (?: _?WIN(?:32|64) | _MSC_VER | __MINGW32__ ) \)?"
# This matches the lines, without spaces, that lead into a branch such as `#ifdef _WIN32`.
_ONLY_ON_WINDOWS = rf"""(?x)
      .* \# (?: el )? if (?: def )? {_WINDOWS} (?: (?: \|\| {_WINDOWS} )* | && [^|\#]* )
    | \# if (?: ndef | ! ) {_WINDOWS} \# else
"""


class NameClashes:
    """Reads each header of one project once, and finds the clashes of any unit from what it has kept."""

    def __init__(self, project: Project, rules: HeaderRules, system: SystemNames) -> None:
        self._project = project
        self._graph = graph = project.headers.graph
        self.own_table: SymbolTable | None = None  # It is that of the file under migration.
        self._rules = rules
        self._system = system
        self._own_words = {*rules.namespaces, *(name for name in rules.names if "::" not in name)}
        members = {name.rpartition("::")[2] for name in rules.names}
        self._watched = frozenset(word.encode() for word in (*self._own_words, *members, *system.words))
        self._words: dict[ProjectFile, list[str]] = {}
        self._had = Totals(
            graph.included_by, lambda path: system.groups_included_by(graph.read(path)), any_bits
        )
        self._global = Survey(graph, self._global_declarations)
        self._nested = Survey(graph, self._nested_declarations)
        self._directives = Survey(graph, lambda file: names.using_directives(file, self._table_of))
        self._renaming = Survey(graph, names.renames_namespace)
        self._in_macros = Survey(graph, names.namespaces_in_macros)
        self._holding: dict[str, Survey[bool]] = {}

    def add(self, unit: TranslationUnit, found: Clashes, has_library: bool) -> None:
        """Adds the unit's clashes. `has_library` says that it includes other headers of the target."""
        had = self._had_by(unit.top)
        at_top: dict[str, list[DeclaredName]] = {}
        for declared in unit.collect(self._global):
            if self._collides(declared, unit, had):
                found.anywhere.append(Clash(declared.file, declared.at, declared.word))
            if declared.owner == "":
                at_top.setdefault(declared.word, []).append(declared)
        if directives := list(unit.collect(self._directives)):
            for ambiguities in self._ambiguities(unit, directives, at_top, had, has_library):
                ambiguities.add_to(found)
        del self._words[unit.top]  # Its text need not outlive its migration.

    def _ambiguities(
        self,
        unit: TranslationUnit,
        directives: list[UsingDirective],
        at_top: dict[str, list[DeclaredName]],
        had: int,
        has_library: bool,
    ) -> Iterator[Ambiguities]:
        """Yields one search for each word that both the header and a `using namespace` line may bring."""
        nested: dict[str, list[DeclaredName]] = {word: [] for word in self._rules.namespaces}
        for declared in unit.collect(self._nested):
            if declared.word in self._own_words or self._hides_system_name(declared, unit, had):
                nested.setdefault(declared.word, []).append(declared)
        for word, declarations in nested.items():
            if declarations and word not in at_top:
                # Before `::` a function or a variable is no candidate, so `sync::Wait()` stays as it is.
                meanings = self._system.new_meanings(word, had)
                is_own = word in self._own_words
                rivals_scope = is_own or any(each.kind == "type" for each in meanings)
                yield Ambiguities(self._lookup(unit, word), directives, declarations, rivals_scope, is_own)
            elif word in self._rules.namespaces and not has_library:
                unseen = directives
                if word in at_top:  # After `GAME_NAMESPACE_BEGIN`, a namespace only seems to be global.
                    opened = set(unit.collect(self._in_macros))
                    unseen = [each for each in directives if each.nominated.rpartition("::")[2] in opened]
                if unseen:
                    yield Ambiguities(self._lookup(unit, word), unseen, [], True, True)

    def _lookup(self, unit: TranslationUnit, word: str) -> UnitLookup:
        holding = self._survey_for(word).holders(unit.headers)
        others = self._directives.holders(unit.headers) | self._renaming.holders(unit.headers)
        return UnitLookup(self._project, unit, word, holding, others)

    def _survey_for(self, word: str) -> Survey[bool]:
        if word not in self._holding:
            self._holding[word] = Survey(self._graph, lambda file: any(find_word(file.text, word)))
        return self._holding[word]

    def _table_of(self, file: ProjectFile) -> SymbolTable:
        """Returns the table that the resolver uses too, if it has one for this very text."""
        if self.own_table and self.own_table.file is file.scanned:
            return self.own_table
        if file.path.lower().endswith(HEADER_SUFFIXES):
            table = self._project.table_of(file.path)
            if table.file is file.scanned:
                return table
        return SymbolTable(file.scanned, file.path)

    def _had_by(self, file: ProjectFile) -> int:
        """Returns the groups of the system's names that a file has through its own includes."""
        headers = (header for _, header in self._graph.includes_of(file))
        return self._system.groups_included_by(file) | any_bits(map(self._had.of, headers))

    def _new_words(self, file: ProjectFile) -> list[str]:
        """Returns the file's words that the header gives a meaning which the file does not have already."""
        if file not in self._words:
            had = self._had_by(file)
            self._words[file] = [
                word
                for word in names.words_in(file, self._watched)
                if word not in self._system.words or self._system.is_new(word, had)
            ]
        return self._words[file]

    def _global_declarations(self, file: ProjectFile) -> list[DeclaredName]:
        """Returns the declarations that the header's may collide with, with no `using namespace` needed."""
        words = self._new_words(file)
        if not words:
            return []
        if not file.is_scanned:
            # Most headers have no such declaration, and thousands of scans that nobody needs fill the memory.
            copy = ProjectFile(file.path, file.text)
            if not self._declarations_of(words, copy, SymbolTable(copy.scanned, copy.path)):
                return []
        return self._declarations_of(words, file, self._table_of(file))

    def _declarations_of(self, words: list[str], file: ProjectFile, table: SymbolTable) -> list[DeclaredName]:
        found = [each for each in names.in_namespaces(table, file, words, 0) if each.owner == ""]
        # The project's own `namespace common` merges with the header's, so their members may collide.
        if any(each.word in self._rules.namespaces for each in found):
            members = names.in_namespaces(table, file, words, 1)
            found += (each for each in members if f"{each.owner}::{each.word}" in self._rules.names)
        for word in words:
            if any(each.kind == "macro" for each in self._system.new_meanings(word, 0)):
                found += self._replaced_by_macro(table, file, word)
        return self._without_stand_ins(file, found)

    def _without_stand_ins(self, file: ProjectFile, found: list[DeclaredName]) -> list[DeclaredName]:
        """Returns the declarations without those that only Windows compiles.

        Under `#ifdef _WIN32`, a project may declare what the system's headers declare elsewhere.
        """
        if not any(each.word in self._system.words for each in found):
            return found
        branches = Branches(file.scanned)
        return [
            each
            for each in found
            if each.word not in self._system.words
            or not any(re.fullmatch(_ONLY_ON_WINDOWS, line) for line in branches.at(each.at).conditions)
        ]

    def _replaced_by_macro(self, table: SymbolTable, file: ProjectFile, word: str) -> Iterator[DeclaredName]:
        """Yields the file's declarations of a word that is a macro in the system's headers.

        A macro knows no scopes, so `enum class Access { R_OK };` breaks too, as does `#define R_OK 0`.
        """
        yield from (each for each in names.in_any_scope(table, file, word) if each.kind != "opaque")
        for at in find_word(file.scanned.code, word):
            if names.follows_type(file.scanned.code, at):  # It may be a parameter, which no body lists.
                yield DeclaredName(file, at, word, None, "variable")
        for directive in file.scanned.directives if word in file.scanned.defines else ():
            define = file.scanned.define_at(directive.start)
            if define and define.name == word:
                yield DeclaredName(file, directive.start, word, None, "opaque")
            elif not define and any(find_word(directive.masked, word)):
                return  # After `#ifndef R_OK` or `#undef R_OK`, the author expects the system's macro.

    def _nested_declarations(self, file: ProjectFile) -> list[DeclaredName]:
        words = [
            word for word in self._new_words(file) if word in self._own_words or word in self._system.words
        ]
        if not words:
            return []
        found = names.in_namespaces(self._table_of(file), file, words, sys.maxsize)
        return [each for each in found if each.owner]

    def _collides(self, declared: DeclaredName, unit: TranslationUnit, had: int) -> bool:
        """Says whether a declaration collides with a name that the header would add to this unit."""
        if declared.owner == "" and declared.word in self._own_words:
            return not (declared.kind == "namespace" and declared.word in self._rules.namespaces)
        if f"{declared.owner}::{declared.word}" in self._rules.names:
            return True
        for meaning in self._system.new_meanings(declared.word, had):
            if meaning.kind == "macro":
                if not meaning.spelling.endswith("()") or declared.kind in ("function", "opaque"):
                    return True
            elif declared.owner == "" and self._rivals(declared, meaning, unit):
                return True
        return False

    def _hides_system_name(self, declared: DeclaredName, unit: TranslationUnit, had: int) -> bool:
        meanings = self._system.new_meanings(declared.word, had)
        return any(each.kind != "macro" and self._rivals(declared, each, unit) for each in meanings)

    def _rivals(self, declared: DeclaredName, meaning: SystemName, unit: TranslationUnit) -> bool:
        """Says whether a declaration conflicts with a system name. A distinct overload does not."""
        if declared.repeats_system:
            if declared.kind != "function" or not declared.declaration:
                return declared.kind == "variable" and meaning.kind != "value"
            # A C function has no overloads, so it must be the system's own.
            return (
                meaning.kind != "function"
                or len(declared.declaration.parameters) not in meaning.argument_counts
            )
        if not (declared.declaration and declared.kind == meaning.kind == "function"):
            return True
        parameters, theirs = declared.declaration.parameters, meaning.argument_counts
        fewest = sum(not each.value and "pack" not in each.traits for each in parameters)
        most = sys.maxsize if any("pack" in each.traits for each in parameters) else len(parameters)
        if fewest < theirs.stop and theirs.start <= most:
            return True
        # `std::thread(write, text)` compiles only while there is a single `write`.
        lookup = self._lookup(unit, declared.word)
        return any(
            not (mention.is_call or lookup.is_hidden(file, mention))
            for file in lookup.files
            for mention in names.mentions(file.scanned.code, declared.word)
        )
