"""One file together with the project's headers that it reaches."""

import os
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.project_file import ProjectFile

T = TypeVar("T")


def stem_of(path: str) -> str:
    """Of a path, or of an include as it is written."""
    return os.path.splitext(os.path.basename(path.strip('"<>')))[0].lower()


class Surroundings:
    """`own` has the text that is being migrated, which need not be what is on disk."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.file = file = view.table.file
        self.path = path = view.table.path
        self.headers = view.project.headers
        self.reached = view.reached
        self.definitions = view.defines
        self.own = ProjectFile(path, file.text, file)

    def file_at(self, path: str) -> ProjectFile:
        return self.own if path == self.path else self.headers.read(path)

    def ask(self, question: Callable[..., T], *arguments: Hashable) -> Iterator[T]:
        """The answers that are not empty, from the file and from each header."""
        if answer := self.own.ask(question, *arguments):
            yield answer
        yield from self.headers.ask(self.reached, question, *arguments).values()
