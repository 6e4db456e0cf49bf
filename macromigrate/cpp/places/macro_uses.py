"""Finds where the project uses one of its macros."""

from collections.abc import Iterator

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.file import Define
from macromigrate.text.search import holds


def uses_of_macro(define: Define, view: View) -> Iterator[tuple[View, int]]:
    """Yields each use in the macro's own file, and in the files that include that one, directly or not."""
    project, own = view.project, view.table.path
    paths, seen = [own], {own}
    for path in paths:
        includers = sorted(project.headers.includers(path).keys() - seen) if path else []
        paths += includers
        seen.update(includers)
    for path in paths:
        text = view.table.file.text if path == own else project.headers.read(path).text
        if holds(text, define.name):
            user = view if path == own else project.view_of(path, text)
            for at in user.table.file.uses_of_macro(define.name):
                yield user, at
