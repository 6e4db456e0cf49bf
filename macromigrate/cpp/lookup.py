"""Finds the declarations of a name, by C++'s own order of scopes."""

from bisect import bisect_left
from operator import itemgetter
from typing import NamedTuple

from macromigrate.cpp.declarations import Declaration, Declarations, Table
from macromigrate.cpp.definitions import Definitions
from macromigrate.cpp.scopes import Scope, Scopes
from macromigrate.model import MAX_NESTING

_MOST_NAMESAKES = 4
_POSITION = itemgetter(1)


class Found(NamedTuple):
    file: Declarations
    scopes: Scopes
    declaration: Declaration


def in_class(known: Definitions, class_name: str, name: str) -> list[Found]:
    return [
        Found(file, file.file.scopes, declaration)
        for file, body in known.classes(class_name)
        for declaration in file.in_body(file.file.scopes, body).get(name, ())[:_MOST_NAMESAKES]
    ]


def visible(
    known: Definitions, file: Declarations, scopes: Scopes, at: int, name: str, members_only: bool = False
) -> list[Found]:
    """The nearest declarations. There are several for overloads, and under the branches of an #if."""
    scope: Scope | None = scopes.at(at)
    found = None if members_only else _unbraced_head(file, scopes, at).get(name)
    for _ in range(MAX_NESTING):
        if found or not scope:
            break
        if scope.kind == "class":
            found = file.in_body(scopes, scope).get(name)
        elif not members_only:
            if file.may_declare(scopes, scope, name, at) and (found := file.in_body(scopes, scope).get(name)):
                found = found[: bisect_left(found, at, key=_POSITION)]
            if not found and name in scope.head and scope.kind != "namespace":
                found = file.in_head(scopes.code, scope).get(name)
        if (
            not found
            and scope.kind == "function"
            and scope.owner
            and (members := in_class(known, scope.owner, name))
        ):
            return members
        scope = scope.parent
    return [Found(file, scopes, declaration) for declaration in found[-_MOST_NAMESAKES:]] if found else []


def _unbraced_head(file: Declarations, scopes: Scopes, at: int) -> Table:
    """What the head of an unbraced `for` or `if` declares."""
    if not scopes.code[max(at - 200, 0) : at].rstrip().endswith((")", "else")):
        return {}
    return file.in_parentheses(scopes.code, scopes.statement_start(at), at, "block")
