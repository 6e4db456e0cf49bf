"""Finds the uses of one word that `using namespace` resolves today, and a new global name makes ambiguous."""

from collections.abc import Iterator

from macromigrate.cpp.include import names
from macromigrate.cpp.include.names import DeclaredName, UsingDirective, WordUse
from macromigrate.cpp.include.units import Clash, Clashes, TranslationUnit
from macromigrate.cpp.semantic import lookup, resolution
from macromigrate.cpp.semantic.include_graph import FileBits, Totals
from macromigrate.cpp.semantic.index import Project, TooDeep, View
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.type_names import Segment
from macromigrate.model import Edit


def _owner_of(found: Found) -> str | None:
    """Returns the namespace that holds what a lookup found, or None if it is a member, a local or unseen."""
    if found.symbol:
        home = found.symbol.home
        is_member = home.context != "namespace" and found.kind != "enumerator"
        return None if is_member else home.namespace.qualified_name
    return found.type.name.rpartition("::")[0] if found.type and found.type.kind == "namespace" else None


class UnitLookup:
    """Looks one word up from any place in a unit.

    Its view has only the headers that bear on the word, so that the cost does not grow with the unit.
    """

    def __init__(
        self, project: Project, unit: TranslationUnit, word: str, holding: FileBits, others: FileBits
    ) -> None:
        """`holding` are the headers in which the word occurs, and `others` open or rename namespaces."""
        self.unit = unit
        self.word = word
        self._project = project
        self._holding = holding
        self._in_view = holding | others
        self._view: View | None = None

    @property
    def files(self) -> list[ProjectFile]:
        """Returns the files in which the word may occur."""
        return [self.unit.top, *map(self.unit.file_at, sorted(self.unit.graph.paths(self._holding)))]

    def place(self, file: ProjectFile, at: int) -> Place:
        top = self.unit.top
        if self._view is None:
            reached = set(self.unit.graph.paths(self._in_view))
            self._view = View(self._project, SymbolTable(top.scanned, top.path), reached=reached)
        table = self._view.table
        if file is not top:
            table = self._project.table_of(file.path)
            if table.file is not file.scanned:  # The file's text is not the one on the disk.
                table = SymbolTable(file.scanned, file.path)
        return Place(self._view, names.body_at(table, at), at)

    def meanings(self, file: ProjectFile, mention: WordUse) -> list[Found]:
        """Returns what the use may mean today."""
        place = self.place(file, mention.at + len(self.word))
        try:
            return lookup.find((Segment(self.word),), place, types_only=mention.has_members)
        except TooDeep:
            return [UNSEEN]

    def is_hidden(self, file: ProjectFile, mention: WordUse) -> bool:
        """Says whether an inner scope declares the word, so that its lookup never gets to a global name."""
        found = () if mention.is_rooted else self.meanings(file, mention)
        return any(each.certain and each is not UNSEEN and _owner_of(each) != "" for each in found)

    def nominees(self, directive: UsingDirective) -> set[str]:
        """Returns the full name of the namespace that a directive opens, if it is in sight."""
        place = self.place(directive.file, directive.at)
        path = tuple([Segment(name) for name in directive.nominated.split("::")])
        try:
            # `type_named` follows an alias, and `find` sees a namespace whose name is a macro.
            nominees = [resolution.type_named(path, place)]
            nominees += (each.type for each in lookup.find(path, place, types_only=True) if each.type)
        except TooDeep:
            return set()
        return {each.name for each in nominees if each.kind == "namespace"}


class Ambiguities:
    """Searches one unit for the uses of one word that would find two declarations."""

    def __init__(
        self,
        unit_lookup: UnitLookup,
        directives: list[UsingDirective],
        declared: list[DeclaredName],
        rivals_scope: bool,
        is_used_by_header: bool,
    ) -> None:
        """`declared` are the word's declarations in namespaces, and are empty if none is in sight.

        `rivals_scope` says that the header's name is a namespace or a type, and so can stand before `::`.
        """
        self._lookup = unit_lookup
        self._unit = unit_lookup.unit
        self._word = unit_lookup.word
        self._directives = directives
        self._declared = declared
        self._rivals_scope = rivals_scope
        self._is_used_by_header = is_used_by_header
        self._opened: dict[UsingDirective, set[str]] = {}

    def add_to(self, found: Clashes) -> None:
        if not self._declared:
            found.anywhere.extend(self._from_unseen_namespaces())
            return
        self._opened = self._owners_by_directive()
        if not self._opened:
            return
        if self._is_used_by_header and any(each.has_members for each in self._declared):
            for each in self._opened:
                if not each.within and each.end is None:
                    found.if_header_is_later.append(
                        Clash(each.file, each.at, f"using namespace {each.nominated}")
                    )
        files = self._lookup.files
        for file in files:
            found.anywhere.extend(self._in_code(file))
        found.anywhere.extend(clash for file in files for clash in self._in_macros(file))

    def _owners_by_directive(self) -> dict[UsingDirective, set[str]]:
        """Returns the word's owners that each directive opens, also through the directives inside those."""
        nominees = {each: self._lookup.nominees(each) for each in self._directives}
        inner: dict[str, list[str]] = {}
        for each in self._directives:
            if each.end is None:
                inner.setdefault(each.within, []).extend(nominees[each])
        owners = {each.owner for each in self._declared}
        opened: Totals[set[str]] = Totals(
            lambda space: inner.get(space, []),
            lambda space: {space} if space in owners else set(),
            lambda sets: set[str]().union(*sets),
        )
        found = {each: set[str]().union(*map(opened.of, spaces)) for each, spaces in nominees.items()}
        return {each: spaces for each, spaces in found.items() if spaces}

    def _from_unseen_namespaces(self) -> Iterator[Clash]:
        """Yields a clash for each use of the word whose declaration is out of sight.

        `common::` with no declaration in sight may come from a library that a directive opens.
        """
        for file in self._lookup.files:
            own = [each for each in self._directives if each.file is file]
            for mention in names.mentions(file.scanned.code, self._word) if own else ():
                if mention.has_members and any(self._is_active(each, file, mention) for each in own):
                    yield Clash(file, mention.at, self._word)

    def _is_active(self, directive: UsingDirective, file: ProjectFile, mention: WordUse) -> bool:
        """Says whether a `using namespace` line is in effect at a use of the word."""
        if mention.is_rooted and (directive.within or directive.end is not None):
            return False
        if directive.end is not None:
            return directive.file is file and directive.at < mention.at < directive.end
        if self._unit.position(directive.file, directive.at) > self._unit.position(file, mention.at):
            return False
        return not directive.within or f"{self._namespace_at(file, mention)}::".startswith(
            f"{directive.within}::"
        )

    def _namespace_at(self, file: ProjectFile, mention: WordUse) -> str:
        return self._lookup.place(file, mention.at).body.namespace.qualified_name

    def _candidates(self, file: ProjectFile, mention: WordUse) -> dict[str, UsingDirective]:
        """Returns the namespaces in which a use would also find the word, each with its directive."""
        found = {
            owner: directive
            for directive, owners in self._opened.items()
            if self._is_active(directive, file, mention)
            for owner in sorted(owners)
        }
        # A directive's names appear in the namespace that holds both it and them, and hide a global one.
        if any(each.within.partition("::")[0] == owner.partition("::")[0] for owner, each in found.items()):
            return {}
        return {} if not found or self._lookup.is_hidden(file, mention) else found

    def _in_code(self, file: ProjectFile) -> Iterator[Clash]:
        declared_at = {each.at for each in self._declared if each.file is file}
        stands_alone = any(each.kind != "namespace" for each in self._declared)
        for mention in names.mentions(file.scanned.code, self._word):
            may_clash = self._rivals_scope if mention.has_members else stands_alone
            if (
                may_clash
                and mention.at not in declared_at
                and (candidates := self._candidates(file, mention))
            ):
                yield Clash(file, mention.at, self._word, self._qualified(file, mention, candidates))

    def _in_macros(self, file: ProjectFile) -> Iterator[Clash]:
        """Yields a clash for each macro of the file that holds the word and is used where that is ambiguous.

        A macro's words are looked up wherever it is used, so no edit of its body is certainly right.
        """
        if not any(self._word in text for _, text in file.definitions):
            return
        for define in file.defines:
            if self._word in (define.parameters or ()) or not any(names.mentions(define.body, self._word)):
                continue
            users = (self._unit.top, *map(self._unit.file_at, self._unit.graph.paths(self._unit.headers)))
            if any(
                self._candidates(user, WordUse(at, True))
                for user in users
                if define.name in user.text
                for at in find_word(user.scanned.code, define.name)
            ):
                yield Clash(file, define.body_start, self._word)

    def _qualified(
        self, file: ProjectFile, mention: WordUse, found: dict[str, UsingDirective]
    ) -> Edit | None:
        """Returns the edit from `common::` to `game::common::`, if every unit means that by the word."""
        (owner, directive), *others = found.items()
        if others or not mention.has_members:
            return None
        graph = self._unit.graph
        if directive.file is not file and not graph.holds(graph.reached_by(file), directive.file.path):
            return None
        if UNSEEN in self._lookup.meanings(file, mention) and self._has_namesake(owner):
            return None  # A base class or an owner that is out of sight may lead to the other one.
        return Edit(mention.at, mention.at + len(self._word), f"{owner}::{self._word}")

    def _has_namesake(self, owner: str) -> bool:
        """Says whether a namespace or a type of this name is also declared anywhere but in `owner`."""
        tables = ((self._lookup.place(file, 0).body.table, file) for file in self._lookup.files)
        inner = (each for table, file in tables for each in names.in_any_scope(table, file, self._word))
        return any(each.owner != owner and each.has_members for each in (*self._declared, *inner))
