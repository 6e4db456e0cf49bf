"""One file together with the project's headers that it reaches."""

import os
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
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
        self.file = file = view.table.file
        self.path = path = view.table.path
        self.headers = view.project.headers
        self.reached = view.reached
        self.definitions = view.defines
        self.own = ProjectFile(path, file.text, file)
        self.includes = [include for _, include in file.includes]

    @cached_property
    def files(self) -> list[ProjectFile]:
        return [self.own, *map(self.headers.read, sorted(self.reached))]

    def ask(self, question: Callable[..., T], *arguments: Hashable) -> Iterator[T]:
        """The answers that are not empty, from the file and from each header."""
        return filter(None, (file.ask(question, *arguments) for file in self.files))
