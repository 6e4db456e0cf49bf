"""Code that relies on how a check fails today: death tests, and handlers of the old exception."""

import re

from macromigrate.cpp.syntax.catalog import Catalog
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.model import Note
from macromigrate.ruleset.tables import Target
from macromigrate.text.source import Source


def caught_type(declaration: str) -> str:
    """The type in a handler's parentheses."""
    words = (
        word
        for word in re.findall(r"\.\.\.|[\w:]+", declaration.rpartition("]]")[2] or declaration)
        if word not in ("const", "volatile")
    )
    return next(words, "").lstrip(":")


def catches(handler: str, thrown: tuple[str, ...]) -> bool:
    """Either name may be written with fewer of its namespaces."""
    return handler == "..." or any(
        f"::{name}".endswith(f"::{handler}") or handler.endswith(f"::{name}") for name in thrown
    )


def find_dependants(source: Source, catalog: Catalog, target: Target) -> list[Note]:
    code, notes = mask(source.text), []
    for name in dict.fromkeys(catalog.death_tests):
        for test in re.finditer(rf"{name}\w*\s*\(", code):
            if "#" not in code[source.line_start(test.start()) : test.start()][:200]:
                notes.append(Note("death-test", source.line(test.start()), name))
    for handler in re.finditer(r"catch\s*\(([^()]*)\)", code) if catalog.thrown else ():
        caught = caught_type(handler[1])
        if catches(caught, catalog.thrown) and not catches(caught, target.throws):
            notes.append(Note("handler", source.line(handler.start()), caught))
    return sorted(notes)
