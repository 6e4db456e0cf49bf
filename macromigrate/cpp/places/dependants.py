"""Finds the code that depends on how a check fails: death tests, and handlers of the old or new exception."""

import re
from collections.abc import Iterator

from macromigrate.cpp.places.handlers import Handler, catches, read_handler
from macromigrate.cpp.places.names import merged
from macromigrate.cpp.syntax.catalog import Catalog
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.functions import Extent, Function
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.scopes import callable_around
from macromigrate.model import Edit, Note
from macromigrate.ruleset.library import Places
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Target
from macromigrate.text.source import Source


def find_dependants(source: Source, catalog: Catalog, target: Target, rulebook: Rulebook) -> list[Note]:
    file, notes = CppFile(source.text), []
    for name in dict.fromkeys(catalog.death_tests):
        for test in re.finditer(rf"{name}\w*\s*\(", file.code):
            notes.append(Note("death-test", source.line(test.start()), name))
    some_abort = any(not dialect.throws for dialect in catalog.dialects)
    for at, handler in _handlers(file, merged(rulebook.libraries)):
        if not catches(handler.caught, target.throws):
            if catches(handler.caught, catalog.thrown):
                notes.append(Note("handler", source.line(at), handler.caught))
        elif some_abort and handler.swallows:
            notes.append(Note("swallowing-handler", source.line(at), handler.caught))
    return sorted(notes)


def _handlers(file: CppFile, names: Places) -> Iterator[tuple[int, Handler]]:
    """Yields each `catch` of the file. Each is parsed by itself, since its `try` may be in a macro."""
    for at in find_word(file.masked, "catch"):
        define = file.define_at(at)
        scopes = file.scopes_of(define) if define else file.scopes
        if closing := scopes.closing.get(scopes.code.find("{", at)):
            extent = Extent(at, closing + 1, callable_around(scopes.at(at)))
            function = Function(file, scopes, extent, [Edit(at, at, "try {} ")])
            for clause in function.nodes("catch_clause")[:1]:
                yield at, read_handler(clause, function, names)
