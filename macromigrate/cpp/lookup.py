"""Finds the declarations of a name, by C++'s own order of scopes."""

import re
from bisect import bisect_left
from operator import itemgetter

from macromigrate.cpp.declarations import Declaration, Declarations, in_parentheses
from macromigrate.cpp.definitions import Definitions
from macromigrate.cpp.scopes import Scope, Scopes
from macromigrate.model import MAX_NESTING

_MOST_NAMESAKES = 4
_CONSTANT = r"constexpr|const[^*]*$"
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
) -> tuple[list[Found], bool]:
    """The nearest declarations, and whether a nearer one that cannot be read may hide them.

    There are several for overloads, and under the branches of an #if.
    """
    code, innermost = scopes.code, scopes.at(at)
    is_unbraced = not members_only and code[max(at - 200, 0) : at].rstrip().endswith((")", "else", ":"))
    if is_unbraced and (head := in_parentheses(code, scopes.statement_start(at), at, False).get(name)):
        return [(file, scopes, declaration) for declaration in head[-_MOST_NAMESAKES:]], False
    scope: Scope | None = innermost
    passed: list[Scope] = []
    while scope and len(passed) < MAX_NESTING:
        if own := _in_scope(file, scopes, scope, at, name, members_only):
            found = [(file, scopes, declaration) for declaration in own[-_MOST_NAMESAKES:]]
            if members_only or not (passed or is_unbraced) or not _is_variable(own[-1]):
                return found, False
            if scope.holds_functions and scope.kind != "class":
                return found, _may_hide_global(known, name, own, passed)
            start = passed[-1].start if passed and scope.kind == "class" else own[-1][1]
            return found, file.may_declare(scopes, name, start, at) > 0
        if scope.kind == "function" and scope.owner and (found := in_class(known, scope.owner, name)):
            return found, not members_only and file.may_declare(scopes, name, scope.start, at) > 0
        passed.append(scope)
        scope = scope.parent
    return [], False


def _is_variable(declaration: Declaration) -> bool:
    written, _, follower = declaration
    return follower != "(" and "using" not in written and "typedef" not in written


def _may_hide_global(known: Definitions, name: str, own: list[Declaration], passed: list[Scope]) -> bool:
    """Base classes come first, and so do other parts of a namespace. Constants seldom share their names."""
    in_method = any(scope.kind == "class" or (scope.kind == "function" and scope.owner) for scope in passed)
    return (in_method and not re.search(_CONSTANT, own[-1][0])) or known.times_declared(name) > len(own)


def _in_scope(
    file: Declarations, scopes: Scopes, scope: Scope, at: int, name: str, members_only: bool
) -> list[Declaration]:
    if scope.kind == "class":
        return file.in_body(scopes, scope, name, scope.end)
    if members_only:
        return []
    found = file.in_body(scopes, scope, name, at)
    if found and found[-1][1] >= at:
        found = found[: bisect_left(found, at, key=_POSITION)]
    if not found and name in scope.head and scope.kind != "namespace":
        return file.in_head(scopes.code, scope).get(name, [])
    return found
