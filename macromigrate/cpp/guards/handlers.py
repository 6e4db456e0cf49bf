"""What a `catch` catches, and whether the program goes on after it."""

import re
from typing import NamedTuple

from macromigrate.cpp.syntax.extents import (
    callable_around,
)
from macromigrate.cpp.syntax.scopes import Scopes

# `catch (const Error& e) {`
_HANDLER = r"(?x) \s* catch \s* \( (?P<declaration> [^{};]* ) \) \s* \{"
# A statement of its own that hands the failure on: `throw;`, `std::abort();` or `exit(1);`.
_PASSES_ON = r"""(?x) (?: ^ | [;}] ) \s* (?:
    throw \s* ;
    | (?: std )? (?: :: )? (?:
        (?: abort | terminate ) \s* \(
        | (?: exit | _exit | _Exit | quick_exit ) \s* \( (?! \s* (?: 0 | EXIT_SUCCESS ) \b )
    )
    | \w+ \( Q?FATAL \)
)"""
# `return 1;`, which in `main` ends the process with a failure.
_RETURNS_FAILURE = r"(?x) (?: ^ | [;}] ) \s* return \s+ (?: -?[1-9]\d* | EXIT_FAILURE ) \s* ;"
_JUMP = r"\b(?:return|co_return|break|continue|goto)\b"


class Handler(NamedTuple):
    """`body` has single spaces, and `@` for the exception. If it `swallows`, the program may go on."""

    caught: str
    body: str
    swallows: bool


def caught_type(declaration: str) -> str:
    """The type in a handler's parentheses."""
    words = (
        word
        for word in re.findall(r"\.\.\.|[\w:]+", declaration.rpartition("]]")[2] or declaration)
        if word not in ("const", "volatile", "class", "struct")
    )
    return next(words, "").lstrip(":")


def catches(handler: str, thrown: tuple[str, ...]) -> bool:
    """Either name may be written with fewer of its namespaces."""
    return handler == "..." or any(
        f"::{name}".endswith(f"::{handler}") or handler.endswith(f"::{name}") for name in thrown
    )


def changed_handler(handlers: list[Handler], old: tuple[str, ...], new: tuple[str, ...]) -> Handler | None:
    """A handler that gets only one of two exceptions, unless the other's handler does just the same.

    `Report(Old(e.what()))` counts as the same as `Report(e)`.
    """
    before, after = (
        next((each for each in handlers if types and catches(each.caught, types)), None)
        for types in (old, new)
    )
    if (
        before
        and after
        and before.body in (after.body, after.body.replace(f"{before.caught}(@.what())", "@"))
    ):
        return None
    return before or after


def handler_at(scopes: Scopes, at: int) -> tuple[Handler, int] | None:
    """The handler that starts there, and its end."""
    head = re.compile(_HANDLER).match(scopes.code, at, scopes.root.end)
    if not head:
        return None
    opening = head.end() - 1
    end = scopes.closing.get(opening, scopes.root.end)
    body = " ".join(scopes.code[opening + 1 : end].split())
    if variable := re.search(r"[\s&](\w+)\s*\Z", head["declaration"]):
        body = re.sub(rf"\b{variable[1]}\b", "@", body)
    return Handler(caught_type(head["declaration"]), body, _swallows(scopes, opening, body)), end + 1


def handlers_after(scopes: Scopes, closing: int) -> list[Handler]:
    """Those of the `try` that ends there. If none can be read, they may catch anything."""
    handlers, at = [], closing + 1
    while found := handler_at(scopes, at):
        handler, at = found
        handlers.append(handler)
    return handlers or [Handler("...", "", True)]


def _swallows(scopes: Scopes, opening: int, body: str) -> bool:
    ending = re.search(_PASSES_ON, body)
    if not ending and (ending := re.search(_RETURNS_FAILURE, body)):
        function = callable_around(scopes.at(opening))
        if not function or function.kind == "lambda" or function.qualified_name != ["main"]:
            return True
    if not ending:
        return True
    earlier = body[: ending.start() + 1]
    return earlier.count("{") > earlier.count("}") or bool(re.search(_JUMP, earlier))
