"""Finds the declarations of a name, by C++'s own order of scopes."""

from bisect import bisect_left
from operator import itemgetter

from macromigrate.cpp.declarations import Declaration, Declarations, in_parentheses
from macromigrate.cpp.definitions import Definitions
from macromigrate.cpp.scopes import Scope, Scopes
from macromigrate.model import MAX_NESTING

_MOST_NAMESAKES = 4
_POSITION = itemgetter(1)


Found = tuple[Declarations, Scopes, Declaration]


def in_class(known: Definitions, class_name: str, name: str) -> list[Found]:
    return [
        (file, file.file.scopes, declaration)
        for file, body in known.classes(class_name)
        for declaration in file.in_body(file.file.scopes, body, name, body.end)[:_MOST_NAMESAKES]
    ]


def visible(
    known: Definitions, file: Declarations, scopes: Scopes, at: int, name: str, members_only: bool = False
) -> list[Found]:
    """The nearest declarations. There are several for overloads, and under the branches of an #if."""
    scope: Scope | None = scopes.at(at)
    found, depth = None, 0
    if not members_only and scopes.code[max(at - 200, 0) : at].rstrip().endswith((")", "else")):
        # The head of an unbraced `for` or `if`.
        found = in_parentheses(scopes.code, scopes.statement_start(at), at, False).get(name)
    while scope and not found and depth < MAX_NESTING:
        if scope.kind == "class":
            found = file.in_body(scopes, scope, name, scope.end)
        elif not members_only:
            found = file.in_body(scopes, scope, name, at)
            if found and found[-1][1] >= at:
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
        scope, depth = scope.parent, depth + 1
    return [(file, scopes, declaration) for declaration in found[-_MOST_NAMESAKES:]] if found else []
