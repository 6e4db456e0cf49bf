"""Defines what a guard is asked about: one offset in one file, with the model of the code around it."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.places.names import last_word
from macromigrate.cpp.places.try_macros import TryMacros
from macromigrate.cpp.semantic.heads import Head, Heads
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.inference import enclosing_function
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.lexing import WORD, word_before
from macromigrate.cpp.syntax.scopes import Scope, callable_around
from macromigrate.model import Leave
from macromigrate.ruleset.library import Places
from macromigrate.text.search import offsets

if TYPE_CHECKING:
    from tree_sitter import Node


class Change(NamedTuple):
    """A check throws `old` today and would throw `new`. Each lists an exception's class and its bases.

    `old` is empty for a check that ends the process.
    """

    old: tuple[str, ...]
    new: tuple[str, ...]


class Region(NamedTuple):
    """A check between these offsets is left, for the reason that `leave` gives."""

    start: int
    end: int
    leave: Leave


RegionFinder = Callable[["Spot", Function], Iterable[Region]]


class GuardedFile:
    """Caches what the guards have worked out about one file, for checks that fail in the same way today."""

    def __init__(self, view: View, names: Places, change: Change, kept_checks: Collection[str]) -> None:
        """`kept_checks` names the check macros that the run does not rewrite."""
        self.view = view
        self.file = view.table.file
        self.names = names
        self.change = change
        self.kept_checks = kept_checks
        # A function in one of these headers may swallow the exception of a callable that is passed to it.
        self.risky_headers: list[str] = []
        self.regions: dict[tuple[RegionFinder, Function], list[Region]] = {}

    @cached_property
    def try_macros(self) -> TryMacros:
        return self.view.analysis(TryMacros)

    def mentions_any(self, names: Iterable[str]) -> bool:
        """Says whether the file has any of these words. One may end in `*`, as in `words_listed`."""
        return any(self.words_listed(names))

    def words_listed(self, names: Iterable[str]) -> Iterator[str]:
        """Yields each of the file's words that one of these names matches.

        A `*` is a wildcard only at the end: `do_*` matches `do_put`, but `*_put` matches nothing.
        """
        code = self.file.masked
        for name in names:
            start = last_word(name)
            for at in offsets(code, start, 0, len(code)):
                word = None if word_before(code, at) else WORD.match(code, at)
                if word and (name[-1] == "*" or word[0] == start):
                    yield word[0]

    @cached_property
    def pairs(self) -> dict[str, tuple[str, ...]]:
        """This maps calls such as `.lock` to those that undo them, for the pairs that the file mentions."""
        listed = self.names.pairs.items()
        return {name: ends for name, ends in listed if self.mentions_any(ends) and self.mentions_any((name,))}

    def spot(self, at: int, is_check: bool = False) -> "Spot":
        return Spot(self, self.view.table.body_at(at), at, is_check)


class Spot:
    """Marks an offset that an exception would pass. `is_check` is False at a call that leads to the check."""

    def __init__(self, guarded: GuardedFile, body: Body, at: int, is_check: bool) -> None:
        self.guarded = guarded
        self.view = guarded.view
        self.names = guarded.names
        self.change = guarded.change
        self.body = body
        self.at = at
        self.is_check = is_check

    @property
    def place(self) -> Place:
        define = self.view.table.file.define_at(self.at)
        return Place(self.view, self.body, self.at, (), (define.parameters or ()) if define else ())

    @property
    def token(self) -> "Node | None":
        """This is the token at the spot, or None if its statement does not parse."""
        return self.function.node_at(self.at) if self.function else None

    def offset_of(self, node: "Node") -> int:
        """Returns the file offset of a node, which must be from the spot's own function."""
        return self.function.span(node)[0] if self.function else self.at

    def place_after(self, name: "Node") -> Place:
        """Returns the place just after a name, where a variable that it declares is in scope."""
        return self.guarded.spot(self.offset_of(name) + 1).place

    @property
    def heads(self) -> tuple[Head, ...]:
        """These are the heads around the spot that may have a keyword, such as `void f() noexcept`.

        A plain head such as `void f(int)` is usually left out, so use `function_name` to test a name.
        """
        return self.view.analysis(Heads).around(self.body)

    @cached_property
    def function(self) -> Function | None:
        """This is the function around the spot, or None in a declaration outside functions."""
        variables = self.body.variables_at(self.at)
        return variables.function if variables else None

    @property
    def function_name(self) -> str:
        """This is the `Drain` of `void Pool::Drain() {`, also in a lambda there. Elsewhere it is empty."""
        function = enclosing_function(self.place)
        return function.scope.name_parts[-1] if function else ""

    @property
    def callable(self) -> Scope | None:
        """This is the innermost lambda or function. A constructor's initializers are part of it."""
        return callable_around(self.body.scope) or (self.function.braces if self.function else None)

    def regions(self, find_regions: RegionFinder) -> list[Region]:
        """Returns the outermost regions in the spot's function, which are found only once."""
        function, known = self.function, self.guarded.regions
        if function is None:
            return []
        if (find_regions, function) not in known:
            regions = known[find_regions, function] = []
            for region in sorted(find_regions(self, function), key=lambda each: (each.start, -each.end)):
                if region.start < region.end and (not regions or region.end > regions[-1].end):
                    regions.append(region)
        return known[find_regions, function]

    def inside(self, find_regions: RegionFinder) -> Leave | None:
        """Returns the reason of the region that the spot is in, if there is one."""
        regions = self.regions(find_regions)
        index = bisect_right(regions, self.at, key=lambda each: each.start) if regions else 0
        return regions[index - 1].leave if index and self.at < regions[index - 1].end else None
