"""Finds the declarations of a name, by C++'s own order of scopes."""

from bisect import bisect_left
from operator import itemgetter

from macromigrate.cpp.semantic.classes import Definitions, has_base
from macromigrate.cpp.semantic.declarations import Declaration, Declarations, in_parentheses
from macromigrate.cpp.syntax.scopes import Scope, Scopes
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
) -> tuple[list[Found], bool]:
    """The nearest declarations, and whether a nearer one that cannot be read may hide them.

    There are several for overloads, and under the branches of an #if.
    """
    code = scopes.code
    is_unbraced = not members_only and code[max(at - 200, 0) : at].rstrip().endswith((")", "else", ":"))
    if is_unbraced and (head := in_parentheses(code, scopes.statement_start(at), at, False).get(name)):
        return [(file, scopes, declaration) for declaration in head[-_MOST_NAMESAKES:]], False
    scope: Scope | None = scopes.at(at)
    passed: list[Scope] = []
    while scope and len(passed) < MAX_NESTING:
        if own := _in_scope(file, scopes, scope, at, name, members_only):
            found = [(file, scopes, declaration) for declaration in own[-_MOST_NAMESAKES:]]
            in_doubt = not members_only and bool(passed or is_unbraced)
            return found, in_doubt and _may_be_hidden(known, found[-1], name, scope, passed, at)
        if scope.kind == "function" and scope.owner and (found := in_class(known, scope.owner, name)):
            return found, not members_only and file.may_declare(code, name, scope.start, at)
        passed.append(scope)
        scope = scope.parent
    return [], False


def _may_be_hidden(
    known: Definitions, found: Found, name: str, home: Scope, passed: list[Scope], at: int
) -> bool:
    """`passed` are the scopes that were searched in vain before `home`, innermost first."""
    file, scopes, (written, after, follower) = found
    if "using" in written or "typedef" in written or (follower == "(" and home.holds_functions):
        return False
    if not home.holds_functions:
        return file.may_declare(scopes.code, name, after, at)
    inner = [scope for scope in passed if scope.kind not in ("namespace", "linkage")]
    if inner and file.may_declare(scopes.code, name, inner[-1].start, at):
        return True
    # What we cannot see may have any name, but seldom that of a constant.
    if "const" not in written and any(_brings_unseen_names(known, scope) for scope in inner):
        return True
    if home.kind == "class" or not any(scope.kind == "namespace" or scope.owner for scope in passed):
        return False
    return any(other is not home for other in file.namespaces_declaring(name))


def _brings_unseen_names(known: Definitions, scope: Scope) -> bool:
    """Those of a base or outer class, or, in the handler of a function-try-block, the parameters."""
    if scope.kind == "function":
        return bool(scope.owner) and (len(scope.qualified_name) > 2 or known.may_inherit(scope.owner))
    if scope.kind == "class":
        return has_base(scope)
    return scope.outline.startswith("catch") and scope.parent is not None and scope.parent.holds_functions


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
