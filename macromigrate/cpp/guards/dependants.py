"""Code that bears on how a check fails: death tests, and handlers of the old or the new exception."""

import re

from macromigrate.cpp.guards.handlers import catches, handler_at
from macromigrate.cpp.syntax.catalog import Catalog
from macromigrate.cpp.syntax.extents import (
    find_word,
)
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.model import Note
from macromigrate.ruleset.tables import Target
from macromigrate.text.source import Source


def find_dependants(source: Source, catalog: Catalog, target: Target) -> list[Note]:
    file, notes = CppFile(source.text), []
    for name in dict.fromkeys(catalog.death_tests):
        for test in re.finditer(rf"{name}\w*\s*\(", file.code):
            notes.append(Note("death-test", source.line(test.start()), name))
    some_abort = any(not dialect.throws for dialect in catalog.dialects)
    for at in find_word(file.masked, "catch"):
        define = file.define_at(at)
        if found := handler_at(file.scopes_of(define) if define else file.scopes, at):
            handler = found[0]
            if not catches(handler.caught, target.throws):
                if catches(handler.caught, catalog.thrown):
                    notes.append(Note("handler", source.line(at), handler.caught))
            elif some_abort and handler.swallows:
                notes.append(Note("swallowing-handler", source.line(at), handler.caught))
    return sorted(notes)
