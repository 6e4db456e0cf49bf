"""The names of a unit that the global names of the target's header would collide with or make ambiguous.

With `using namespace game;` in effect, `common::Lives()` finds `game::common` only until a global
`common` appears.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from os.path import commonprefix

from macromigrate.cpp.guards.names import (
    Declaration,
    Mention,
    Namespace,
    UsingDirective,
    declarations,
    mentions,
    namespace_of,
    using_directives,
)
from macromigrate.cpp.guards.units import Clash, Unit
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import callable_around, find_word
from macromigrate.model import Edit
from macromigrate.ruleset.tables import HeaderRules
from macromigrate.text.search import holds


def _declared_words(file: ProjectFile, words: tuple[str, ...]) -> list[tuple[str, Declaration]]:
    return [(word, each) for word in words for each in file.ask(declarations, word)]


def name_clashes(unit: Unit, rules: HeaderRules) -> Iterator[Clash]:
    words = (*rules.namespaces, *(name for name in rules.names if "::" not in name))
    declared: dict[str, list[Declaration]] = {word: [] for word in words}
    for pairs in unit.ask(_declared_words, words):
        for word, declaration in pairs:
            declared[word].append(declaration)
    directives = [each for found in unit.ask(using_directives) for each in found]
    for word, found in declared.items():
        at_top = [each for each in found if each.owner == ()]
        for each in at_top:
            if each.is_open_namespace and word in rules.namespaces:
                yield from _member_clashes(each.file, word, rules)
            else:
                yield Clash(each.file, each.at, word)
        if directives and not at_top:
            yield from _Lookup(unit, word, found, directives).clashes(rules)
        elif at_top:
            # After `GAME_NAMESPACE_BEGIN`, a namespace only seems global.
            opened = {name for names in unit.ask(_opened_by_macros) for name in names}
            unseen = [each for each in directives if each.nominated[-1] in opened]
            yield from _Lookup(unit, word, [], unseen).clashes(rules)


def _opened_by_macros(file: ProjectFile) -> list[str]:
    return [name for _, text in file.definitions for name in re.findall(r"\bnamespace\s+(\w+)", text)]


def _member_clashes(file: ProjectFile, namespace: str, rules: HeaderRules) -> Iterator[Clash]:
    """The project's own global namespace merges with the header's, so their members may collide."""
    for owner, _, member in (name.partition("::") for name in rules.names):
        for each in file.ask(declarations, member) if owner == namespace and member else ():
            if each.owner == (namespace,):
                yield Clash(file, each.at, member)


def _ends_with(namespace: Namespace, ending: Namespace) -> bool:
    return namespace[-len(ending) :] == ending


def _is_within(inner: Namespace, outer: Namespace) -> bool:
    return inner[: len(outer)] == outer


class _Lookup:
    """Of one word in one unit."""

    def __init__(
        self, unit: Unit, word: str, declared: list[Declaration], directives: list[UsingDirective]
    ) -> None:
        self.unit = unit
        self.word = word
        self.declared = declared
        self.directives = directives
        self.owners = {each.owner for each in declared if each.owner}

    def clashes(self, rules: HeaderRules) -> Iterator[Clash]:
        if not self.declared:
            if self.word in rules.namespaces:
                yield from self._from_unseen_namespaces(rules)
            return
        opening = [each for each in self.directives if self._opens(each)]
        has_members = any(each.has_members for each in self.declared if each.owner)
        for each in opening:
            if has_members and not each.within and each.end is None:
                # The header's own uses of the name would be ambiguous.
                text = f"using namespace {'::'.join(each.nominated)}"
                yield Clash(each.file, each.at, text, ordered_in=self.unit)
        if opening:
            first = min(self.unit.position(each.file, each.at) for each in opening)
            for file in self.unit.files.values():
                if self.unit.position(file, len(file.text)) > first:
                    yield from self._in_file(file)

    def _from_unseen_namespaces(self, rules: HeaderRules) -> Iterator[Clash]:
        """`common::` with no declaration in sight may come from a library that a directive opens."""
        for file in {each.file.path: each.file for each in self.directives}.values():
            for mention in file.ask(mentions, self.word) if holds(file.text, f"{self.word}::") else ():
                is_opened = any(
                    each.file is file and self._is_active(each, file, mention) for each in self.directives
                )
                if mention.has_members and is_opened and not self.unit.includes_from(rules.library_folders):
                    yield Clash(file, mention.at, self.word)

    def _opens(self, directive: UsingDirective) -> set[Namespace]:
        """The owners of the word that it opens up, also through the directives inside its namespace."""
        nominated = [directive.nominated]
        for name in nominated:
            inner = (each for each in self.directives if each.end is None and _ends_with(each.within, name))
            nominated += {each.nominated for each in inner}.difference(nominated)
        return {owner for owner in self.owners if any(_ends_with(owner, name) for name in nominated)}

    def _is_active(self, directive: UsingDirective, file: ProjectFile, mention: Mention) -> bool:
        if mention.is_rooted and (directive.within or directive.end is not None):
            return False
        if directive.end is not None:
            return directive.file is file and directive.at < mention.at < directive.end
        is_earlier = self.unit.position(directive.file, directive.at) < self.unit.position(file, mention.at)
        return is_earlier and _is_within(mention.within, directive.within)

    def _candidates(self, file: ProjectFile, mention: Mention) -> dict[Namespace, UsingDirective]:
        """The owners that the use would find beside the header's name, each with its directive."""
        if not mention.is_rooted and any(_is_within(mention.within, owner) for owner in self.owners):
            return {}
        active = (each for each in self.directives if self._is_active(each, file, mention))
        found = {owner: each for each in active for owner in self._opens(each)}
        # A directive's names appear in the namespace that holds both it and them, and hide a global one.
        return {} if any(commonprefix([each.within, owner]) for owner, each in found.items()) else found

    def _in_file(self, file: ProjectFile) -> Iterator[Clash]:
        for mention in file.ask(mentions, self.word):
            can_mean_it = mention.has_members or self._is_type_or_value
            if can_mean_it and (candidates := self._candidates(file, mention)):
                yield Clash(file, mention.at, self.word, self._qualified(file, mention, candidates))
        # A macro's words are looked up wherever it is used.
        for name, clash in self._macros:
            for at in find_word(file.scanned.code, name) if holds(file.text, name) else ():
                if self._candidates(file, Mention(at, namespace_of(file.scanned.scopes.at(at)), True, False)):
                    yield clash

    @cached_property
    def _macros(self) -> list[tuple[str, Clash]]:
        return [macro for found in self.unit.ask(_macros_naming, self.word) for macro in found]

    @property
    def _is_type_or_value(self) -> bool:
        """Unlike a namespace, these can be used without `::`."""
        return any(each.owner and not each.is_open_namespace for each in self.declared)

    def _qualified(
        self, file: ProjectFile, mention: Mention, candidates: dict[Namespace, UsingDirective]
    ) -> Edit | None:
        """The edit, if the name can mean nothing else, in this unit or in another that has the file."""
        (owner, directive), *others = candidates.items()
        if others or not mention.has_members or any(each.owner is None for each in self.declared):
            return None
        # `void other::f() {` looks names up in `other` first.
        function = callable_around(file.scanned.scopes.at(mention.at))
        while function and len(self.owners) > 1:
            if function.kind == "function" and len(function.qualified_name) > 1:
                return None
            function = callable_around(function.parent)
        if directive.file.path not in {file.path, *self.unit.headers.closure(file.path, file.includes)}:
            return None
        return Edit(mention.at, mention.at + len(self.word), "::".join((*owner, self.word)))


def _macros_naming(file: ProjectFile, word: str) -> list[tuple[str, Clash]]:
    """The file's macros that use the word with nothing before it, each with the clash that a use may be."""
    names = {name for name, text in file.definitions if word in text}
    return [
        (define.name, Clash(file, file.scanned.defines[define.name].body_start, word))
        for define in (file.defines if names else ())
        if define.name in names and word not in (define.parameters or ())
        if any(not define.body[:at].endswith(("::", ".", "->")) for at in find_word(define.body, word))
    ]
