"""Leaves a check whose names would be captured by, or capture, those of its rewrite."""

from functools import cache
from os.path import commonprefix

from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.model import Leave
from macromigrate.ruleset.tables import Target

_shared_start = cache(commonprefix)


def require_free_names(site: Site, statement: Statement, target: Target, written_words: set[str]) -> None:
    # A #define's parameter would replace that word in what we write, too.
    if site.define and (captured := written_words.intersection(site.define.parameters or ())):
        raise Leave("reserved-name", min(captured))
    start, reserved = site.use.start, target.reserved_names
    if reserved and site.code.find(_shared_start(reserved), start, statement.end) >= 0:
        for word in WORD.findall(site.code, start, statement.end):
            if word in reserved:
                raise Leave("reserved-name", word)
