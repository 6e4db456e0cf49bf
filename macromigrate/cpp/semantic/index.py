"""Indexes what each file can see: the declarations and macros of its headers, and those of libraries."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING, TypeVar, cast

from macromigrate.config.project import HEADER_SUFFIXES
from macromigrate.cpp.semantic.directives import Directives
from macromigrate.cpp.semantic.flags import declared_by_macro
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.include_graph import Survey
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import Body, Symbol, SymbolTable
from macromigrate.cpp.semantic.types import BindingsKey, Type
from macromigrate.cpp.syntax.file import Branch, CppFile, Define
from macromigrate.ruleset.library import Library, LibraryKind
from macromigrate.text.search import holds

if TYPE_CHECKING:
    from macromigrate.cpp.semantic.place import Found

T = TypeVar("T")
_PREFIX = re.compile(r"\w+(?=\{\d+\})")
_DEEPEST = 32


class TooDeep(Exception):
    """A chain of aliases or bases is too long, or is circular. The type in question is then unknown."""


class Depth:
    """Counts the steps from one declaration to another, and raises TooDeep to end a circular chain."""

    def __init__(self) -> None:
        self._steps = 0

    def __enter__(self) -> None:
        if self._steps >= _DEEPEST:
            raise TooDeep
        self._steps += 1

    def __exit__(self, *exception: object) -> None:
        self._steps -= 1


class NameIndex:
    """Maps each name to the namespace bodies that may declare it, for a set of files."""

    def __init__(self, tables: Iterable[SymbolTable] = ()) -> None:
        self.bodies: dict[str, list[Body]] = {}
        self.namespaces: dict[str, set[str]] = {}  # This maps a namespace to the files that open it.
        self.holders: dict[str, set[str]] = {}  # For `b`, this holds the `a` of a namespace `a::b`.
        for table in tables:
            self.add(table)

    def add(self, table: SymbolTable) -> None:
        for body in table.namespaces:
            for name in body.candidates:
                self.bodies.setdefault(name, []).append(body)
            namespace = body.qualified_name
            while namespace:
                self.namespaces.setdefault(namespace, set()).add(table.path)
                namespace, _, name = namespace.rpartition("::")
                self.holders.setdefault(name, set()).add(namespace)


class Project:
    """Holds what all the files of a project share in one process, so that each header is read once."""

    def __init__(self, headers: Headers, libraries: Iterable[Library], checks: Collection[str]) -> None:
        self.headers = headers
        self.checks = checks  # These are the names of the check macros.
        self.index = NameIndex()
        self.depth = Depth()
        self.tables: dict[str, SymbolTable] = {}
        self.surveys: dict[Callable[[ProjectFile], object], Survey[object]] = {}
        self._indexed: set[str] = set()
        self._views: dict[str, View] = {}
        self._libraries = list(libraries)
        self.declaring_macros = {
            name: text for each in self._libraries for name, text in each.declaring_macros.items()
        }
        # A name that a macro declares starts with the word before a field, as `FLAGS_{1}` does.
        self.macro_prefixes = tuple(
            {found for text in self.declaring_macros.values() for found in _PREFIX.findall(text)}
        )
        self.library_kinds: dict[str, LibraryKind] = {
            name: kind
            for library in self._libraries
            for kind, names in library.kinds.items()
            for name in names
        }

    @cached_property
    def library_index(self) -> NameIndex:
        return NameIndex(SymbolTable(CppFile(library.declarations), "") for library in self._libraries)

    @cached_property
    def fixed_names(self) -> set[str]:
        """These are `size_t`, `int64_t` and the like, which mean the standard types even without `std::`."""
        named = self.library_index.bodies.items()
        return {
            name
            for name, bodies in named
            if name.endswith("_t") and any(each.qualified_name == "std" for each in bodies)
        }

    def table_of(self, path: str) -> SymbolTable:
        if path not in self.tables:
            self.tables[path] = SymbolTable(self.headers.read(path).scanned, path)
        return self.tables[path]

    def load(self, paths: set[str]) -> None:
        """Adds these headers' names to the index."""
        for path in paths - self._indexed:
            self._indexed.add(path)
            self.index.add(self.table_of(path))

    @cached_property
    def library_view(self) -> "View":
        return View(self, SymbolTable(CppFile(""), ""))

    def view_of(self, path: str, text: str) -> "View":
        """Returns the view of a file that is being migrated. A header reuses what is already known of it."""
        if path.lower().endswith(HEADER_SUFFIXES) and self.headers.read(path).text == text:
            return self.view_from(self.table_of(path))
        return View(self, SymbolTable(CppFile(text), path))

    def view_from(self, table: SymbolTable) -> "View":
        """Returns a header's own view. What is resolved in it is the same for every file that includes it."""
        if not table.path:
            return self.library_view
        if table.path not in self._views:
            self._views[table.path] = View(self, table)
        return self._views[table.path]


class View:
    """Looks up declarations and macros as one file sees them, through all the headers that it includes."""

    def __init__(self, project: Project, table: SymbolTable, reached: set[str] | None = None) -> None:
        """If `reached` is given, the view has only those headers."""
        self.project = project
        self.table = table
        self._given = reached
        # These tables cache the answers that hold for this file.
        self.lookups: dict[tuple[Body, Branch | int | None, str, bool, BindingsKey], list[Found]] = {}
        self.members: dict[tuple[str | Symbol, str, bool, BindingsKey], list[Found]] = {}
        self.owners: dict[Body, Type] = {}
        self.declared_types: dict[tuple[Symbol, BindingsKey], Type] = {}
        self._surveys: dict[Callable[[ProjectFile], object], dict[str, object]] = {}
        self._analyses: dict[Callable[[View], object], object] = {}
        self._symbols: dict[str, list[Symbol]] = {}
        self._by_namespace: dict[str, dict[str, list[Symbol]]] = {}
        self._defines: dict[str, list[Define]] = {}

    def analysis(self, kind: Callable[["View"], T]) -> T:
        """Returns this view's one instance of `kind`, which is made on first use and holds its own caches."""
        if kind not in self._analyses:
            self._analyses[kind] = kind(self)
        return cast("T", self._analyses[kind])

    def survey(self, question: Callable[[ProjectFile], T]) -> dict[str, T]:
        """Asks a question of the file and of each header, and returns the non-empty answers by path.

        Each header is asked once for the whole project.
        """
        if question not in self._surveys:
            project, own = self.project, self._own_file
            if question not in project.surveys:
                project.surveys[question] = Survey(project.headers.graph, question)
            answers = (
                project.surveys[question].answers(project.headers.graph.reached_by(own)) if own.path else {}
            )
            answers[own.path] = question(own)
            self._surveys[question] = {path: answer for path, answer in answers.items() if answer}
        return cast("dict[str, T]", self._surveys[question])

    @cached_property
    def _own_file(self) -> ProjectFile:
        return ProjectFile(self.table.path, self.table.file.text, self.table.file)

    def table_of(self, path: str) -> SymbolTable:
        return self.table if path == self.table.path else self.project.table_of(path)

    @cached_property
    def directives(self) -> Directives:
        return Directives(self)

    @cached_property
    def reached(self) -> set[str]:
        """These are the paths of the headers that the file includes, directly or indirectly."""
        if self._given is not None:
            return self._given
        path, includes = self.table.path, (include for _, include in self.table.file.includes)
        return self.project.headers.closure(path, includes) - {path} if path else set()

    @cached_property
    def _own_index(self) -> NameIndex:
        self.project.load(self.reached)
        return NameIndex([self.table])

    @property
    def files(self) -> list[CppFile]:
        self.project.load(self.reached)
        return [self.table.file, *(self.project.tables[path].file for path in sorted(self.reached))]

    def symbols(self, name: str) -> list[Symbol]:
        """Returns the declarations of a name in every namespace, in the same order in every run."""
        found = self._symbols.get(name)
        if found is None:
            own, reached = self._own_index.bodies.get(name, []), self.reached
            others = [body for body in self.project.index.bodies.get(name, ()) if body.table.path in reached]
            others.sort(key=lambda body: body.table.path)
            bodies = own + others + self.project.library_index.bodies.get(name, [])
            found = self._symbols[name] = [symbol for body in bodies for symbol in body.symbols(name)]
            if not found and name.startswith(self.project.macro_prefixes):
                found += self._declared_by_macros.get(name, ())
        return found

    @cached_property
    def _declared_by_macros(self) -> dict[str, list[Symbol]]:
        """These are the variables that library macros such as `DEFINE_string` declare, by name.

        If the project defines such a macro itself, it may declare anything, so its uses are skipped.
        """
        project, declared = self.project, dict[str, list[Symbol]]()
        tables = [self.table, *map(project.table_of, sorted(self.reached))]
        tables = [
            each for each in tables if any(holds(each.file.code, name) for name in project.declaring_macros)
        ]
        for macro, text in project.declaring_macros.items():
            for table in tables if not self.defines(macro) else ():
                for symbol in declared_by_macro(macro, text, table):
                    declared.setdefault(symbol.declaration.name, []).append(symbol)
        return declared

    def by_namespace(self, name: str) -> dict[str, list[Symbol]]:
        """Groups a name's declarations by namespace, without constructors or `void Pool::Drain() {`."""
        grouped = self._by_namespace.get(name)
        if grouped is None:
            grouped = self._by_namespace[name] = {}
            for symbol in self.symbols(name):
                if not symbol.declaration.qualifier and symbol.declaration.kind != "constructor":
                    grouped.setdefault(symbol.home.namespace.qualified_name, []).append(symbol)
        return grouped

    def namespaces_with(self, name: str) -> list[str]:
        """Returns the namespaces that may declare a name, or hold a namespace of that name."""
        indexes = (self._own_index, self.project.index, self.project.library_index)
        return [
            *self.by_namespace(name),
            *(space for each in indexes for space in each.holders.get(name, ())),
        ]

    def has_namespace(self, name: str) -> bool:
        if name in self.project.library_index.namespaces or name in self._own_index.namespaces:
            return True
        openers = self.project.index.namespaces.get(name)
        return openers is not None and not self.reached.isdisjoint(openers)

    def defines(self, name: str) -> list[Define]:
        """Returns every definition of a macro that may be in force."""
        found = self._defines.get(name)
        if found is None:
            reached = self.reached
            in_headers = [pair for pair in self.project.headers.definitions(name) if pair[0] in reached]
            in_headers.sort(key=itemgetter(0))
            own = self.table.file.all_defines.get(name, [])
            found = self._defines[name] = own + [define for _, define in in_headers]
        return found
