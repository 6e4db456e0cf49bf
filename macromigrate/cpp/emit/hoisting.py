"""Moves a null test that is used as a value out of its statement, where it is the first thing evaluated.

member_ = CHECK_NOTNULL(p);    becomes    PADDLE_ENFORCE_NOT_NULL(p, ...);
                                          member_ = p;
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.emit.local_names import LocalNames
from macromigrate.cpp.semantic.copying import holds_temporary
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.functions import Function, is_in_block
from macromigrate.cpp.syntax.lexing import split_arguments
from macromigrate.cpp.syntax.parser import text_of
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.expr import Expr
from macromigrate.model import Edit, Leave
from macromigrate.text.source import Source

if TYPE_CHECKING:
    from tree_sitter import Node

# In each of these nodes, the named field is always evaluated, and before any other.
_EVALUATED_FIRST = {
    "field_expression": "argument",
    "pointer_expression": "argument",
    "call_expression": "function",
    "assignment_expression": "right",
    "init_declarator": "value",
}
_STATEMENTS = ("expression_statement", "return_statement", "declaration")


class Hoisted(NamedTuple):
    """The check tests `tested`, between the statements `before` and `after`."""

    tested: Expr
    before: tuple[str, ...]
    after: tuple[str, ...]
    is_declaration: bool  # A block around a declaration would hide its variable.


def _chain(site: Site, function: Function) -> list["Node"]:
    """Returns the nodes from the macro's call up to its statement, or none if anything may run before it."""
    name = function.node_at(site.use.start)
    chain = [name.parent] if name and name.parent and name.parent.type == "call_expression" else []
    while chain and chain[-1].type not in _STATEMENTS:
        node, parent = chain[-1], chain[-1].parent
        if parent is None:
            return []
        field = _EVALUATED_FIRST.get(parent.type)
        is_first = parent.child_by_field_name(field) == node if field else False
        if not (is_first or parent.type in (*_STATEMENTS, "parenthesized_expression")):
            return []
        chain.append(parent)
    return chain


def statement_around(site: Site, body: Body) -> Statement | None:
    """Returns the whole statement that uses the check's value, if the check can be moved before it."""
    chain = _chain(site, body.function) if body.context == "block" and not site.define else []
    if not chain:
        return None
    statement, (start, end) = chain[-1], body.function.span(chain[-1])
    holder = statement.parent.type if statement.parent else ""
    unbraced = not is_in_block(statement) or holder == "labeled_statement"
    if statement.type == "declaration":
        runs_once = any(child.type == "storage_class_specifier" for child in statement.children)
        if unbraced or runs_once or len(statement.children_by_field_name("declarator")) > 1:
            return None
    is_in_head = unbraced and holder in ("init_statement", "condition_clause", "for_range_loop")
    is_value_of_block = site.code.endswith("(", 0, site.scope.opening)  # It is in `({ ... })`.
    if is_in_head or is_value_of_block or "{" in site.code[start : site.use.start]:
        return None
    if body.table.file.has_directive(start, end):
        return None
    arguments, call_end = split_arguments(site.code, site.use.opening, end)
    return Statement(arguments, [], end, unbraced, host=(start, call_end))


def hoisted(
    source: Source,
    site: Site,
    statement: Statement,
    pointer: Expr,
    names: LocalNames,
    nested: Sequence[Edit],
    is_fatal: bool,
) -> Hoisted:
    """Splits the statement so that the pointer is evaluated as often as before, or is only read."""
    assert statement.host  # It comes from `statement_around`.
    context, (start, call_end) = names.context, statement.host
    before = argument_text(source, (start, site.use.start), nested)
    after = argument_text(source, (call_end, statement.end), nested)
    function = context.place.body.function
    _, around, *outer = _chain(site, function)
    is_declaration = bool(outer) and outer[-1].type == "declaration"
    is_whole_value = around.type in (*_STATEMENTS, "assignment_expression", "init_declarator")

    def with_value(value: Expr) -> str:
        return f"{before}{context.protected(value) if is_whole_value else context.before_dot(value)}{after}"

    is_moved = pointer.op == "std::move" and len(pointer.args) == 1 and is_whole_value
    tested = pointer.args[0] if is_moved else pointer
    if context.is_harmless(tested):
        return Hoisted(tested, (), (with_value(pointer),), is_declaration)
    is_pointer = context.type_of(pointer).kind == "pointer"
    if around.type == "init_declarator" and (name := _declared_name(around, is_pointer)):
        return Hoisted(Expr("name", name), (with_value(pointer),), (), is_declaration)
    # A temporary that owns what it points to ends with the first statement, so the second may only store it.
    target = around.child_by_field_name("left") if around.type == "assignment_expression" else None
    stored = (
        function.expr(target) if target and text_of(around.child_by_field_name("operator")) == "=" else None
    )
    is_whole = [node.type for node in outer] == ["expression_statement"]
    only_stores = is_whole and stored is not None and context.type_of(stored).kind == "pointer"
    # Where a failure ended the process, nobody could count on the variable's old value.
    if stored and only_stores and is_pointer and is_fatal and context.is_harmless(stored):
        return Hoisted(stored, (with_value(pointer),), (), is_declaration)
    has_arguments = any(len(part.args) > (part.kind != "call") for part in pointer.walk())
    if is_pointer and (only_stores or not (has_arguments or holds_temporary(pointer, context.place))):
        local = Expr("name", names.pick(pointer, "", [pointer, Expr("other", before + after)]))
        return Hoisted(local, (f"auto* {local} = {pointer};",), (with_value(local),), is_declaration)
    raise Leave("used-as-expression")


def _declared_name(declarator: "Node", is_pointer: bool) -> str:
    """Returns the `x` of `auto x = ...`, or of `Node* x = ...`, which is null exactly if its value is."""
    name = declarator.child_by_field_name("declarator")
    is_deduced = (
        declarator.parent is not None and text_of(declarator.parent.child_by_field_name("type")) == "auto"
    )
    is_declared_pointer = name is not None and name.type == "pointer_declarator"
    if name and is_declared_pointer:
        name = name.child_by_field_name("declarator")
    is_same = is_deduced or (is_pointer and is_declared_pointer)
    return text_of(name) if name and name.type == "identifier" and is_same else ""
