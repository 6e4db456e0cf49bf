"""Reads the error that a check is given as its message, as in `CHECK(ok, errors::NotFound("..."))`."""

import re
from typing import NamedTuple

from macromigrate.cpp.syntax.catalog import Entry, Use
from macromigrate.cpp.syntax.lexing import split_arguments
from macromigrate.model import Leave
from macromigrate.text.source import Span

_CALLEE = re.compile(r"(?x) (?P<name> (?: \w* :: \s* )*+ (?P<last> \w+ ) ) \s* \(")  # It finds `errors::X(`.


class WholeCall(NamedTuple):
    name: Span
    last_word: str
    opening: int
    arguments: list[Span]


def whole_call(code: str, span: Span) -> WholeCall | None:
    """Reads the span if it is one call of a plain or qualified name, and nothing else."""
    callee = _CALLEE.match(code, *span)
    if not callee:
        return None
    try:
        arguments, end = split_arguments(code, callee.end() - 1, span[1])
    except Leave:
        return None
    return (
        WholeCall(callee.span("name"), callee["last"], callee.end() - 1, arguments)
        if end == span[1]
        else None
    )


def typed_error(code: str, arguments: list[Span], entry: Entry) -> WholeCall | None:
    """Returns the constructor that is the macro's whole message, if it is one of the dialect's."""
    call = whole_call(code, arguments[-1]) if len(arguments) == entry.operand_count + 1 else None
    if not call:
        return None
    namespace = "".join(code[slice(*call.name)].split()).split("::")[-2:-1]
    return call if any(old.split("::")[-1:] == namespace for old in entry.dialect.old_namespaces) else None


def meanings_by_message(use: Use, code: str) -> list[Entry]:
    """Returns the meanings of a macro that fit its message, which may be a typed error or plain text."""
    typed = [entry for entry in use.entries if entry.style == "error"]
    try:
        arguments = split_arguments(code, use.opening, len(code))[0] if typed and use.opening >= 0 else []
    except Leave:
        arguments = []
    fitting = [entry for entry in typed if typed_error(code, arguments, entry)]
    return fitting or [entry for entry in use.entries if entry not in typed]
