"""Follows a local back to what it was last given, where nothing can have changed it since."""

from typing import TYPE_CHECKING

from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.functions import Function, is_in_block
from macromigrate.cpp.syntax.parser import descendants, text_of
from macromigrate.expr import Expr
from macromigrate.wording.facts import Origin

if TYPE_CHECKING:
    from tree_sitter import Node

_LONGEST_REACH = 2000


def is_reassigned(parameter: Symbol, place: Place) -> bool:
    """Says whether a parameter may no longer hold its argument."""
    body, name = parameter.home, parameter.declaration.name
    is_mentioned = body.code.find(name, parameter.at, place.at) >= 0
    return is_mentioned and body.variables.is_written_between(name, parameter.at, place.at)


def origin_of(local: Symbol, place: Place) -> Origin | None:
    """Returns the value that a local was last given, such as `Run()` after `rc = Run();`, if that is sure.

    Its last mention before the check must be a whole statement that sets it, in the check's own block. So no
    branch, loop, or call that takes it by reference can come between the two.
    """
    variables, name = place.body.variables, local.declaration.name
    function, start = variables.function, max(local.at, place.at - _LONGEST_REACH)
    if function.scopes.code.find(name, start, place.at) < 0 or "&" in local.declaration.type.layers:
        return None
    mentions = function.mentions_between(name, start, place.at)
    setter = function.statement_at(mentions[-1].at) if mentions else None
    token, check = mentions[-1].node if mentions else None, function.statement_at(place.at)
    value = _value_given_to(token) if token and setter and check and is_in_block(check) else None
    if not (value and setter and check) or setter.parent != check.parent:
        return None
    end, is_fresh = function.span(setter)[1], setter.next_sibling == check
    if function.file.has_directive(mentions[-1].at, place.at) or not _runs_straight(function, setter, check):
        return None
    # A pointer or a lambda from earlier may change it without naming it.
    if not is_fresh and (len(mentions) > 2 or "&" in function.scopes.code[local.at : mentions[-1].at]):
        return None
    names = {text_of(node) for node in descendants(value) if node.type == "identifier"}
    value_start = function.span(value)[0]
    if name in names or any(variables.is_written_between(each, value_start, place.at) for each in names):
        return None
    given = function.expr(value)
    has_comment = "/" in given.text or "\\\n" in given.text
    return None if has_comment or end > place.at else Origin(given, is_fresh)


def _value_given_to(name: "Node") -> "Node | None":
    """Returns the `value` of the statement `name = value;` or `T name = value;`."""
    while (parent := name.parent) and parent.type == "pointer_declarator":
        name = parent
    if not (parent and parent.type in ("init_declarator", "assignment_expression")):
        return None
    target, sign, *rest = parent.children
    statement = parent.parent
    is_whole = statement and statement.type in ("declaration", "expression_statement")
    is_last = parent.next_sibling and parent.next_sibling.type == ";"
    return rest[0] if target == name and sign.type == "=" and is_whole and is_last else None


def _runs_straight(function: Function, first: "Node", last: "Node") -> bool:
    """Says whether all the statements between the two have parsed, and no `goto` can land among them."""
    node = first
    while (following := node.next_sibling) and node != last:
        has_gap = function.code[node.end_byte : following.start_byte].strip()
        if has_gap or following.type == "labeled_statement":
            return False
        node = following
    return node == last


def opening_of(stream: Symbol, place: Place) -> Origin | None:
    """Returns `file(path)`, if `std::ifstream file(path);` is the statement before the check."""
    function = place.body.function
    token, check = function.node_at(stream.at), function.statement_at(place.at)
    declarator = token and token.parent
    if not (declarator and check and check.prev_sibling and declarator.parent == check.prev_sibling):
        return None
    listed = declarator.named_children[-1]
    if listed.type not in ("argument_list", "parameter_list") or function.file.has_directive(
        stream.at, place.at
    ):
        return None
    arguments = tuple(function.expr(_as_value(each)) for each in listed.named_children)
    text = function.file.text[slice(*function.span(declarator))]
    return Origin(Expr("call", text, stream.declaration.name, arguments), is_fresh=True)


def _as_value(argument: "Node") -> "Node":
    """Returns an argument's node. The grammar takes the `path` of `ifstream file(path);` for a parameter."""
    is_name = argument.type == "parameter_declaration" and argument.named_child_count == 1
    return argument.named_children[0] if is_name else argument
