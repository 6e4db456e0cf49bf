"""One file together with the project's headers that it reaches."""

import os
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import TypeVar

from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.file import CppFile, Define

T = TypeVar("T")


def stem_of(path: str) -> str:
    """Of a path, or of an include as it is written."""
    return os.path.splitext(os.path.basename(path.strip('"<>')))[0].lower()


class Surroundings:
    """`own` has the text that is being migrated, which need not be what is on disk."""

    def __init__(self, file: CppFile, path: str, headers: Headers) -> None:
        self.file = file
        self.path = path
        self.headers = headers
        self.own = ProjectFile(path, file.text, file)
        self.includes = [include for _, include in file.includes]

    @cached_property
    def reached(self) -> set[str]:
        return self.headers.closure(self.path, self.includes) - {self.path}

    @cached_property
    def files(self) -> list[ProjectFile]:
        return [self.own, *map(self.headers.read, sorted(self.reached))]

    def ask(self, question: Callable[..., T], *arguments: Hashable) -> Iterator[T]:
        """The answers that are not empty, from the file and from each header."""
        return filter(None, (file.ask(question, *arguments) for file in self.files))

    def definitions(self, name: str) -> list[Define]:
        """Every #define of the name, in whichever branch of an #if."""
        own = [each for each in self.own.defines if each.name == name] if name in self.file.defines else []
        return own + [define for path, define in self.headers.definitions(name) if path in self.reached]
