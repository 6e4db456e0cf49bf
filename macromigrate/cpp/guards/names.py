"""Where a file declares or uses a few given names, and which namespaces it opens up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import find_word
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.text.brackets import without_parentheses
from macromigrate.text.search import find_pattern

Namespace = tuple[str, ...]

# The rest of `using namespace game::detail;`
_AFTER_USING = r"(?x: \s+ namespace \s+ (?! (?: :: )? std \b ) (?: :: )? (?P<name> [\w:]+ ) \s* ; )"
# What stands before a name, in its statement: `namespace game::` opens one, and `namespace g = ` uses one.
_OPENS_NAMESPACE = r"(?x) (?<! using [ ] ) \b namespace \s+ (?P<outer> (?: \w+ \s* :: \s* )* ) \Z"
_NAMES_NAMESPACE = r"(?x) \b (?: using \s+ namespace | namespace \s+ \w+ \s* = ) \s* (?: :: )? \Z"
_DECLARES_TYPE = r"(?x) \b (?: class | struct | union | enum | typename | using ) \s+ \Z | \b typedef \b"
# `using math::`, which declares the name that follows.
_USING_DECLARATION = r"(?x) \s* using \s+ (?! namespace \b ) [\w:]+ :: \Z"
# `game::` or `Box<T>::`, and not the `::` of `return ::common::Size()`.
_QUALIFIER = r"(?x) [\w>] :: \s* \Z | \. \s* \Z | -> \s* \Z"


class Declaration(NamedTuple):
    """`owner` is None inside a class or a function. Only a namespace or a type can stand before `::`."""

    file: ProjectFile
    at: int
    owner: Namespace | None
    has_members: bool
    is_open_namespace: bool = False  # It merges with another of its name.


class UsingDirective(NamedTuple):
    """`end` is that of its block, or None at namespace level, where it lasts beyond its file."""

    file: ProjectFile
    at: int
    end: int | None
    within: Namespace
    nominated: Namespace


class Mention(NamedTuple):
    """An unqualified use of a name. It `is_rooted` after a leading `::`."""

    at: int
    within: Namespace
    has_members: bool
    is_rooted: bool


def namespace_of(scope: Scope | None) -> Namespace:
    """Anonymous and inline namespaces are left out, as lookup sees through them."""
    names: list[str] = []
    while scope:
        if scope.kind == "namespace" and "inline" not in scope.outline.split():
            names[:0] = re.findall(r"\w+(?!\w| ?@)", scope.outline.rpartition("namespace")[2])
        scope = scope.parent
    return tuple(names)


def using_directives(file: ProjectFile) -> list[UsingDirective]:
    found = []
    for using in find_pattern(file.text, "using", _AFTER_USING):
        if file.scanned.code.startswith("using", at := using.start()):
            scope = file.scanned.scopes.at(at)
            end = None if scope.holds_functions else scope.end
            found.append(UsingDirective(file, at, end, namespace_of(scope), tuple(using["name"].split("::"))))
    return found


def _may_be_declared(text: str, word: str) -> Iterator[int]:
    """A quick look, which passes over paths, comments and `word::` outside the head of a namespace."""
    for found in find_pattern(text, word, rf"(?<![\w/.]{word})(?![\w/.])"):
        line = text[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
        if "//" not in line and ("namespace" in line or not text.startswith("::", found.end())):
            yield found.start()


def declarations(file: ProjectFile, word: str) -> list[Declaration]:
    offsets = (at for at in _may_be_declared(file.text, word) if file.scanned.code.startswith(word, at))
    return [found for at in offsets if (found := _declaration_at(file, at, word))]


def _declaration_at(file: ProjectFile, at: int, word: str) -> Declaration | None:
    code, scopes = file.scanned.code, file.scanned.scopes
    scope, before = scopes.at(at), code[scopes.statement_start(at) : at]
    after = code[at + len(word) : at + len(word) + 80].lstrip()
    if scope.kind == "class" and re.search(r"\benum\b(?! class| struct)", scope.outline):
        scope = scope.parent or scope
    owner = namespace_of(scope) if scope.holds_functions and scope.kind != "class" else None
    if head := re.search(_OPENS_NAMESPACE, before):
        owner = None if owner is None else (*owner, *re.findall(r"\w+", head["outer"]))
        is_hidden = not owner and scope.kind == "namespace"  # In an anonymous or inline one.
        return Declaration(file, at, owner, True, not is_hidden and not after.startswith("="))
    if after.startswith("::") or re.search(_NAMES_NAMESPACE, before):
        return None
    is_type = bool(re.search(_DECLARES_TYPE, before))
    if owner is None or "<" in before.rpartition(">")[2]:
        return Declaration(file, at, None, True) if is_type else None
    if re.match(_USING_DECLARATION, before):
        return Declaration(file, at, owner, False)
    # Not a parameter, a constructor's initializer, a member or a part of an initial value.
    outline = without_parentheses(before)
    if re.search(r"\(|@[\w\s]*:|(?:=[^,]*|::\s*)\Z", outline):
        return None
    return Declaration(file, at, owner, is_type)


def mentions(file: ProjectFile, word: str) -> list[Mention]:
    if not any(find_word(file.text, word)):
        return []
    code, scopes, found = file.scanned.code, file.scanned.scopes, []
    declared = {each.at for each in file.ask(declarations, word)}
    for at in find_word(code, word):
        before = code[max(at - 80, 0) : at]
        if at not in declared and not re.search(_QUALIFIER, before):
            has_members = code[at + len(word) : at + len(word) + 80].lstrip().startswith("::")
            has_members = has_members or bool(re.search(_NAMES_NAMESPACE, before))
            found.append(Mention(at, namespace_of(scopes.at(at)), has_members, before.endswith("::")))
    return found
