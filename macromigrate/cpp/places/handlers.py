"""Reads what a `catch` catches, and whether the program goes on after it."""

import re
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.parser import descendants, text_of
from macromigrate.cpp.syntax.type_names import Path, unwrap, written_type
from macromigrate.expr import Expr
from macromigrate.ruleset.library import Places

if TYPE_CHECKING:
    from tree_sitter import Node

ANYTHING = "..."
_JUMPS = (
    "return_statement",
    "co_return_statement",
    "break_statement",
    "continue_statement",
    "goto_statement",
)
_SUCCESS = ("0", "EXIT_SUCCESS")


class Handler(NamedTuple):
    """Describes one `catch`. It `swallows` the exception if the program may go on afterwards.

    `caught` is the name of the caught class, or `...`. `body` is the handler's code with single spaces and
    with `@` for the exception's variable, so that two handlers can be compared.
    """

    caught: str
    body: str
    swallows: bool
    path: Path = ()  # This is the caught type as it is written.


# This stands for the handlers of a `try` that cannot be read.
UNREAD_HANDLER = Handler(ANYTHING, "", True)


def read_handler(clause: "Node", function: Function, names: Places) -> Handler:
    listed, block = clause.named_children[0], clause.named_children[-1]
    body, parameter = " ".join(function.code[block.start_byte + 1 : block.end_byte - 1].split()), None
    path: Path = ()
    if parameter := next(iter(listed.named_children), None):
        written = parameter.child_by_field_name("type")
        path = written_type(written).path if written else ()
        if variable := text_of(unwrap(parameter.child_by_field_name("declarator"))[1]):
            body = re.sub(rf"\b{variable}\b", "@", body)
    caught = "::".join(step.name for step in path).lstrip(":") or ANYTHING
    return Handler(caught, body, not _passes_on(block, function, names), path)


def catches(handler: str, thrown: tuple[str, ...]) -> bool:
    """Says whether a handler's class is among the thrown ones. Either name may omit outer namespaces."""
    return handler == ANYTHING or any(
        f"::{name}".endswith(f"::{handler}") or handler.endswith(f"::{name}") for name in thrown
    )


def changed_handler(handlers: list[Handler], old: tuple[str, ...], new: tuple[str, ...]) -> Handler | None:
    """Returns the handler that makes the old and the new exception fare differently, or None.

    Two handlers with the same code make no difference. `Report(Old(e.what()))`, in the handler of the new
    exception, counts as the same as `Report(e)` in that of `Old`.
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


def _passes_on(statement: "Node", function: Function, names: Places) -> bool:
    """Says whether every way through the statement throws, or ends the process with a failure."""
    kind, parts = statement.type, statement.named_children
    if kind in ("compound_statement", "else_clause"):
        for inner in parts:
            if _passes_on(inner, function, names):
                return True
            if any(node.type in _JUMPS for node in descendants(inner)):
                break
        return False
    if kind == "if_statement":
        return len(parts) == 3 and all(_passes_on(branch, function, names) for branch in parts[1:])
    if kind == "return_statement":
        is_main = function.braces is not None and function.braces.name_parts == ["main"]
        is_own = function.callable_at(function.span(statement)[0]) is function.braces
        return is_main and is_own and bool(parts) and _is_failure(function.expr(parts[0]))
    if kind == "expression_statement" and parts:
        return _ends_program(function.expr(parts[0]), names)
    return kind == "throw_statement"


def _is_failure(status: Expr) -> bool:
    return status.text == "EXIT_FAILURE" or (status.kind == "number" and status.text not in _SUCCESS)


def _ends_program(expr: Expr, names: Places) -> bool:
    """Says whether an expression ends the process with a failure, as `exit(1)` and `LOG(FATAL)` do."""
    while expr.op == "<<":
        expr = expr.args[0]
    if expr.kind != "call":
        return False
    first = expr.args[0].text if expr.args else ""
    if is_listed(expr.op, names.exits):
        return first not in _SUCCESS
    return is_listed(expr.op, names.endings) or first in ("FATAL", "QFATAL")
