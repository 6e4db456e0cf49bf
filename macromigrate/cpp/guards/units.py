"""A translation unit, as far as the project's own files show it."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple, TypeVar

from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.model import Edit

T = TypeVar("T")


def _includes_from(file: ProjectFile, folders: tuple[str, ...]) -> bool:
    return any(include[1:].startswith(folders) for include in file.includes)


class Unit:
    def __init__(self, around: Surroundings, path: str) -> None:
        """`around` is the file under migration, which the unit is or reaches."""
        self.path = path
        self.headers = headers = around.headers
        self._around = around
        reached = () if path == around.path else headers.closure(path, headers.read(path).includes)
        self._others = {path, *reached, *around.reached} - {around.path}

    @cached_property
    def files(self) -> dict[str, ProjectFile]:
        return {path: self._around.file_at(path) for path in sorted({self._around.path, *self._others})}

    def ask(self, question: Callable[..., T], *arguments: Hashable) -> list[T]:
        """The answers of its files that are not empty."""
        answers = self.headers.ask(self._others, question, *arguments)
        if own := self._around.own.ask(question, *arguments):
            answers[self._around.path] = own
        return [answers[path] for path in sorted(answers)]

    def includes_from(self, folders: tuple[str, ...]) -> bool:
        return any(self.ask(_includes_from, folders))

    def position(self, file: ProjectFile, at: int) -> tuple[int, ...]:
        """Sorts places as the preprocessor meets them: the offset of each #include on the way, then `at`."""
        return (*self._ways.get(file.path, ()), at)

    @cached_property
    def _ways(self) -> dict[str, tuple[int, ...]]:
        ways: dict[str, tuple[int, ...]] = {}
        pending: list[tuple[str, tuple[int, ...]]] = [(self.path, ())]
        while pending:
            path, way = pending.pop()
            if path not in ways and path in self.files:
                ways[path] = way
                for include, at in reversed(self.files[path].includes.items()):
                    pending += ((header, (*way, at)) for header in self.headers.leads_to(path, include))
        return ways


class Clash(NamedTuple):
    """A word that the target's header would disturb, with the edit that prevents it, if there is one.

    With `ordered_in`, it is a clash only if it comes before the header in that unit.
    """

    file: ProjectFile
    at: int
    word: str
    repair: Edit | None = None
    ordered_in: Unit | None = None

    def describe(self) -> str:
        return f"`{self.word}` at {self.file.place(self.at)}"
