"""Describes a translation unit, as far as the project's own files show it, and what may clash in it."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from macromigrate.cpp.semantic.include_graph import FileBits, IncludeGraph, Survey, any_bits
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.model import Edit

T = TypeVar("T")


class Clash(NamedTuple):
    """A clash is a word that the target's header would disturb, with the edit that prevents it, if any."""

    file: ProjectFile
    at: int
    word: str
    repair: Edit | None = None

    def describe(self) -> str:
        return f"`{self.word}` at {self.file.place(self.at)}"


class Clashes(NamedTuple):
    """Sorts a unit's clashes by where the header has to stand for them to matter."""

    anywhere: list[Clash]
    if_header_is_earlier: list[Clash]  # `#define DISABLE_COPY_AND_ASSIGN` would then redefine its macro.
    if_header_is_later: list[Clash]  # `using namespace game;` would then make its `common::` ambiguous.


class TranslationUnit:
    """A unit is the file that is compiled, `top`, with the headers that it reaches."""

    def __init__(self, top: ProjectFile, graph: IncludeGraph) -> None:
        self.top = top
        self.graph = graph
        self.headers = graph.reached_by(top)
        if graph.holds(self.headers, top.path):
            self.headers ^= graph.bit(top.path)

    def file_at(self, path: str) -> ProjectFile:
        return self.top if path == self.top.path else self.graph.read(path)

    def has_file(self, path: str) -> bool:
        return path == self.top.path or self.graph.holds(self.headers, path)

    def has(self, survey: Survey[T]) -> bool:
        """Says whether any of the unit's files answers the survey's question."""
        return bool(survey.holders(self.headers) or survey.question(self.top))

    def collect(self, survey: Survey[list[T]]) -> Iterator[T]:
        """Yields all that the survey finds in the unit's files."""
        yield from survey.question(self.top)
        for found in survey.answers(self.headers).values():
            yield from found

    def position(self, file: ProjectFile, at: int) -> tuple[int, ...]:
        """Returns a key that sorts places as the preprocessor meets them."""
        return (*(offset for _, offset in self.graph.way(self.top, file.path)), at)

    def way_to(self, clash: Clash) -> list[tuple[ProjectFile, int]]:
        """Returns the files that are open at the clash, each with the offset that has been reached in it."""
        way = self.graph.way(self.top, clash.file.path)
        return [*((self.file_at(path), at) for path, at in way), (clash.file, clash.at)]

    def headers_before(self, clash: Clash) -> FileBits:
        """Returns the headers that have been read to their end when the preprocessor comes to the clash."""
        graph, way = self.graph, self.way_to(clash)
        reached = (
            graph.reach(header) for file, end in way for at, header in graph.includes_of(file) if at < end
        )
        # In a circle of includes, an open file has not yet brought all that it reaches.
        return any_bits(each for each in reached if not any(graph.holds(each, file.path) for file, _ in way))

    def headers_after(self, clash: Clash) -> FileBits:
        """Returns the headers that may be opened only after the clash."""
        still_open = (self.graph.bit(file.path) for file, _ in self.way_to(clash)[1:])
        return self.headers & ~(self.headers_before(clash) | any_bits(still_open))
