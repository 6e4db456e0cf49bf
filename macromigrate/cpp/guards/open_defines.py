"""Leaves a check at the end of a #define, unless every use of that macro in the project is a whole statement.

#define NO_GPU LOG(FATAL) << "There is no GPU."
NO_GPU;                   // This use is closed.
NO_GPU << " Rebuild.";    // This one appends to the message.
"""

import re
from functools import lru_cache

from macromigrate.config import portable
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.syntax.catalog import Use
from macromigrate.cpp.syntax.file import CppFile, Define
from macromigrate.cpp.syntax.lexing import split_arguments
from macromigrate.cpp.syntax.statements import Site, Statement, require_statement_start
from macromigrate.model import Leave
from macromigrate.text.reading import read_or_nothing
from macromigrate.text.search import bytes_hold

_DEEPEST = 4
_ARGUMENTS = r"\s*\("
_END = r"\s*(?:(?P<semicolon>;)\s*(?P<else>else\b)?|\Z)"


def require_plain_ending(site: Site, statement: Statement) -> None:
    """Leaves a check whose message ends by quoting a parameter, as in `<< "broken: " #rule`.

    A use could continue that literal with one of its own, as in `REQUIRE(x) " more";`.
    """
    if any("#" in site.code[start:end].replace("##", "") for start, end in statement.stream[-1:]):
        raise Leave("open-define", "its message ends by quoting a parameter")


def require_closed(define: Define, view: View, takes_else: bool, depth: int = 0) -> None:
    """Leaves the check unless every use of its #define in the project is a whole statement.

    `takes_else` says that the check expands to an `if`, which takes an `else` that follows a use.
    """
    headers, own = view.project.headers, view.table
    others = (path for path in _files_with(define.name, headers) if path != own.path)
    for path, file in [(own.path, own.file), *((path, headers.read(path).scanned) for path in others)]:
        for at in file.uses_of_macro(define.name):
            try:
                outer = _read_use(file, at, define, takes_else)
            except Leave:
                use = f"{portable.relpath(path)}:{file.line(at)}"
                raise Leave("open-define", f"{use} goes on after it") from None
            if outer and depth >= _DEEPEST:
                raise Leave("open-define")
            if outer:
                require_closed(outer, view, takes_else, depth + 1)


@lru_cache(maxsize=64)
def _files_with(name: str, headers: Headers) -> list[str]:
    """Returns all the project's files with this word, since a file may use a macro without its header."""
    paths, needle = headers.tree.code_below(headers.root), name.encode()
    return [path for path in paths if bytes_hold(read_or_nothing(path, follow_symlink=True), needle)]


def _read_use(file: CppFile, at: int, define: Define, takes_else: bool) -> Define | None:
    """Raises Leave unless a use is a whole statement. If it ends another #define, that is returned."""
    outer = file.define_at(at)
    site = Site(Use(define.name, at, -1, []), file.scopes_of(outer) if outer else file.scopes, outer)
    code, limit, end = site.code, site.scopes.root.end, at + len(define.name)
    if define.parameters is not None:
        opening = re.compile(_ARGUMENTS).match(code, end, limit)
        if opening is None:
            raise Leave("open-define")
        end = split_arguments(code, opening.end() - 1, limit)[1]
    require_statement_start(site)
    following = re.compile(_END).match(code, end, limit)
    if following is None or (takes_else and following["else"]):
        raise Leave("open-define")
    return None if following["semicolon"] else outer
