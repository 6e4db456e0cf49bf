"""Reads the statements of a class one by one, for what a lookup by name does not tell.

That is who may copy the class, what is virtual in it, and which friends it declares.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.syntax.decorations import MACRO_NAME, readings
from macromigrate.cpp.syntax.parser import syntax_tree, text_of
from macromigrate.cpp.syntax.scopes import Scope, Scopes
from macromigrate.cpp.syntax.type_names import TypeName, Unreadable, base_type_of, path_of, unwrap
from macromigrate.text.brackets import closing_parenthesis, without_parentheses

if TYPE_CHECKING:
    from tree_sitter import Node

_STATEMENT_TOKEN = re.compile(r"[;{(]")
_ACCESS_LABEL = re.compile(r"\b(public|protected|private)\s*:(?!:)")
_MACRO = re.compile(rf"\b{MACRO_NAME}")
_SPECIFIERS = {
    "virtual": "virtual",
    "virtual_specifier": "virtual",
    "explicit_function_specifier": "explicit",
    "default_method_clause": "default",
    "delete_method_clause": "delete",
    "template_declaration": "template",
    "friend_declaration": "friend",
}
_WRAPPERS = ("template_declaration", "friend_declaration")
_LONGEST = 4000


class MemberParameter(NamedTuple):
    type: TypeName
    is_rvalue_reference: bool
    has_default: bool


class MemberFunction(NamedTuple):
    """A method, constructor, destructor or friend. Any other readable statement has an empty `name`.

    `specifiers` are among `virtual`, `explicit`, `default`, `delete`, `template`, `friend` and `untyped`.
    """

    name: str = ""
    specifiers: frozenset[str] = frozenset()
    parameters: tuple[MemberParameter, ...] = ()


class ClassStatement(NamedTuple):
    """One statement of a class. `member` is None if it does not parse, even without some of its `macros`.

    `skipped_macros` are those that had to be taken off before it parsed.
    """

    code: str
    member: MemberFunction | None
    is_public: bool
    body: Scope | None
    macros: frozenset[str]
    skipped_macros: frozenset[str]


def class_statements(scopes: Scopes, scope: Scope, holding: str = "") -> Iterator[ClassStatement]:
    """Yields the statements in order, and parses each when it is reached. `holding` narrows them."""
    is_public = "class" not in scope.outline.rpartition(">")[2].split()
    for code, body in _statements(scopes, scope):
        if labels := _ACCESS_LABEL.findall(code):
            is_public = labels[-1] == "public"
            code = _ACCESS_LABEL.sub("", code).strip()
        if code.strip(" ;") and holding in code:
            member, read = _read(code)
            macros = _macros_in(code)
            yield ClassStatement(code, member, is_public, body, macros, macros - _macros_in(read))


def _macros_in(code: str) -> frozenset[str]:
    return frozenset(_MACRO.findall(without_parentheses(code)))


def _statements(scopes: Scopes, scope: Scope) -> Iterator[tuple[str, Scope | None]]:
    """Yields each statement with its braces emptied, and with the body of the function that it defines."""
    code, pieces = scopes.code, list[str]()
    at = copied = scope.opening + 1
    while token := _STATEMENT_TOKEN.search(code, at, scope.end):
        at, body = token.end(), None
        if token[0] == "(":
            at = max(closing_parenthesis(code, token.start()), at)
            continue
        pieces.append(code[copied:at])
        if token[0] == "{":
            body = scopes.at(token.start())
            at = max(body.end + 1, at)
            pieces.append("}")
        copied = at
        if body is None or (body.kind == "function" and not _goes_on(code, at)):
            yield "".join(pieces).strip(), body
            pieces = []
    yield "".join([*pieces, code[copied : scope.end]]).strip(), None


def _goes_on(code: str, at: int) -> bool:
    """Tells whether the braces before `at` were a member's initializer, as in `Pool() : size_{0} {}`."""
    return code[at : at + 200].lstrip().startswith((",", "{"))


@lru_cache(maxsize=4096)
def _read(statement: str) -> tuple[MemberFunction | None, str]:
    """Returns the member, and the reading of the statement that parsed."""
    for text in readings(statement) if len(statement) < _LONGEST else ():
        root = syntax_tree(f"struct _{{{text}}};")
        body = root and root.children[0].child_by_field_name("body")
        try:
            if body and body.named_child_count == 1:
                return _member(body.named_children[0]), text
        except (Unreadable, RecursionError):
            continue
    return None, ""


def _member(node: "Node") -> MemberFunction:
    nodes = [node]
    while node.type in _WRAPPERS and node.named_children:
        node = node.named_children[-1]
        nodes.append(node)
    declarator = node.child_by_field_name("declarator")
    is_conversion = declarator is not None and declarator.type == "operator_cast"
    if declarator and is_conversion:
        declarator = declarator.child_by_field_name("declarator")
    layers, name, function = unwrap(declarator)
    nodes += [*node.children, *(function.children if function else ())]
    specifiers = {_SPECIFIERS[each.type] for each in nodes if each.type in _SPECIFIERS}
    if function is None or not layers.endswith("("):
        return MemberFunction("", frozenset(specifiers))
    if not (is_conversion or node.child_by_field_name("type")):
        specifiers.add("untyped")
    listed = function.child_by_field_name("parameters")
    parameters = tuple(map(_parameter, listed.named_children if listed else ()))
    own_name = "operator" if is_conversion else path_of(name)[-1].name
    return MemberFunction(own_name, frozenset(specifiers), parameters)


def _parameter(node: "Node") -> MemberParameter:
    declarator = node.child_by_field_name("declarator")
    written = base_type_of(node)._replace(layers=unwrap(declarator)[0])
    is_optional = node.type.startswith(("optional", "variadic"))
    return MemberParameter(written, text_of(declarator).startswith("&&"), is_optional)


def may_use_address(scopes: Scopes, body: Scope) -> bool:
    """Tells whether a function uses where an object is, as `this == &other` and `&a < &b` do.

    A body that mentions an address and does not parse is taken to use it.
    """
    code = scopes.code[body.opening : body.end + 1]
    if "this" not in code and "&" not in code.replace("&&", "") and "addressof" not in code:
        return False
    root = syntax_tree(f"void _(){code}")
    nodes = [root] if root else []
    for node in nodes:
        if _is_address(node):
            return True
        nodes += node.named_children
    return root is None


def _is_address(node: "Node") -> bool:
    around = node.parent.type if node.parent else ""
    if node.type == "this":
        return around not in ("field_expression", "pointer_expression", "lambda_capture_specifier")
    if node.type == "pointer_expression":
        return node.children[0].type == "&" and around == "binary_expression"
    return node.type == "identifier" and text_of(node) == "addressof"
