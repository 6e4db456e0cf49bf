"""Answers questions about all the files that a file reaches, without walking those files each time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from macromigrate.cpp.semantic.project_file import ProjectFile

T = TypeVar("T")
# This is a set of files with one bit for each, so that a union of thousands costs next to nothing.
FileBits = int
# This lists each file on the way to a header, with the offset of its #include.
Way = tuple[tuple[str, int], ...]


def any_bits(values: Iterable[int]) -> int:
    """Returns the union of some sets of bits."""
    union = 0
    for value in values:
        union |= value
    return union


class Totals(Generic[T]):
    """Gives each file the join of its own value and the values of all the files that it leads to.

    Every file and every edge is visited once. Files that lead to each other in a circle share one total.
    """

    def __init__(
        self,
        neighbours: Callable[[str], Sequence[str]],
        own: Callable[[str], T],
        join: Callable[[list[T]], T],
    ) -> None:
        self._neighbours = neighbours
        self._own = own
        self._join = join
        self._totals: dict[str, T] = {}

    def of(self, path: str) -> T:
        if path not in self._totals:
            self._add(path)
        return self._totals[path]

    def _add(self, start: str) -> None:
        """Works out the totals of all that `start` leads to, finding circles by the path-based algorithm."""
        totals, edges = self._totals, {start: self._neighbours(start)}
        unfinished, index_of, circle_starts = [start], {start: 0}, [0]
        walk = [(start, iter(edges[start]))]
        while walk:
            path, remaining = walk[-1]
            for other in remaining:
                if other in totals:
                    continue
                if other not in index_of:
                    index_of[other] = len(unfinished)
                    circle_starts.append(len(unfinished))
                    unfinished.append(other)
                    edges[other] = self._neighbours(other)
                    walk.append((other, iter(edges[other])))
                    break
                while circle_starts[-1] > index_of[other]:
                    circle_starts.pop()
            else:
                walk.pop()
                if circle_starts[-1] == index_of[path]:
                    circle = unfinished[circle_starts.pop() :]
                    del unfinished[index_of[path] :]
                    values = [self._own(each) for each in circle]
                    values += [totals[other] for each in circle for other in edges[each] if other in totals]
                    totals.update(dict.fromkeys(circle, self._join(values)))


class IncludeGraph:
    """Says which of the project's files each one reaches, and in which order the preprocessor meets them."""

    def __init__(
        self, read: Callable[[str], ProjectFile], leads_to: Callable[[str, str], Sequence[str]]
    ) -> None:
        """`leads_to(path, include)` gives the files that an include of that file may mean."""
        self.read = read
        self.leads_to = leads_to
        self._numbers: dict[str, int] = {}
        self._paths: list[str] = []
        self._included: dict[str, list[str]] = {}
        self._reach = Totals(self.included_by, self.bit, any_bits)
        self._ways: dict[tuple[str, str], Way] = {}

    def includes_of(self, file: ProjectFile) -> list[tuple[int, str]]:
        """Returns the offset of each of the file's includes, with the header that it leads to."""
        if file.resolved_includes is None:
            file.resolved_includes = [
                (at, header)
                for include, at in file.includes.items()
                for header in self.leads_to(file.path, include)
            ]
        return file.resolved_includes

    def included_by(self, path: str) -> list[str]:
        """Returns the headers that this file includes directly."""
        if path not in self._included:
            self._included[path] = [header for _, header in self.includes_of(self.read(path))]
        return self._included[path]

    def bit(self, path: str) -> FileBits:
        if path not in self._numbers:
            self._numbers[path] = len(self._paths)
            self._paths.append(path)
        return 1 << self._numbers[path]

    def holds(self, files: FileBits, path: str) -> bool:
        return path in self._numbers and bool(files >> self._numbers[path] & 1)

    def paths(self, files: FileBits) -> Iterator[str]:
        while files:
            number = files.bit_length() - 1
            files ^= 1 << number
            yield self._paths[number]

    def reach(self, header: str) -> FileBits:
        """Returns the header and all that it includes, directly or not."""
        return self._reach.of(header)

    def reached_by(self, file: ProjectFile, before: int | None = None) -> FileBits:
        """Returns all that the file's includes reach, or only the includes before some offset."""
        pairs = self.includes_of(file)
        return any_bits(self.reach(header) for at, header in pairs if before is None or at < before)

    def way(self, start: ProjectFile, goal: str) -> Way:
        """Returns the includes through which the preprocessor first comes from one file to another."""
        for at, header in self.includes_of(start) if goal != start.path else ():
            if self.holds(self.reach(header), goal):
                if (header, goal) not in self._ways:
                    self._ways[header, goal] = self._search(header, goal)
                return ((start.path, at), *self._ways[header, goal])
        return ()

    def _search(self, start: str, goal: str) -> Way:
        seen: set[str] = set()
        pending: list[tuple[str, Way]] = [(start, ())]
        while pending:
            path, way = pending.pop()
            if path == goal:
                return way
            if path not in seen:
                seen.add(path)
                for at, header in reversed(self.includes_of(self.read(path))):
                    if self.holds(self.reach(header), goal):
                        pending.append((header, (*way, (path, at))))
        return ()


class Survey(Generic[T]):
    """Asks one question of each header once, and keeps the answers that are not empty, which few are."""

    def __init__(self, graph: IncludeGraph, question: Callable[[ProjectFile], T]) -> None:
        self.question = question
        self._graph = graph
        self._asked: FileBits = 0
        self._holders: FileBits = 0
        self._answers: dict[str, T] = {}

    def holders(self, files: FileBits) -> FileBits:
        """Returns those of the files whose answer is not empty."""
        graph = self._graph
        for path in graph.paths(files & ~self._asked):
            if answer := self.question(graph.read(path)):
                self._answers[path] = answer
                self._holders |= graph.bit(path)
        self._asked |= files
        return files & self._holders

    def answers(self, files: FileBits) -> dict[str, T]:
        """Returns the answers that are not empty, in the order of their files' paths."""
        return {path: self._answers[path] for path in sorted(self._graph.paths(self.holders(files)))}
