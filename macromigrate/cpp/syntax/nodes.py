"""Answers small questions about syntax nodes, such as what is called and where a value is stored."""

from typing import TYPE_CHECKING

from macromigrate.cpp.syntax.parser import text_of
from macromigrate.cpp.syntax.type_names import unwrap, written_type

if TYPE_CHECKING:
    from tree_sitter import Node

LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
# These nodes are named by their last part, as `ns::Load` and `pool->Load` are named by `Load`.
_LONGER_NAMES = ("qualified_identifier", "field_expression", "dependent_name")
_TEMPLATES = ("template_function", "template_method", "template_type")

_AROUND_A_VARIABLE = (
    "subscript_expression",
    "pointer_expression",
    "parenthesized_expression",
    "call_expression",
)


def whole_name(name: "Node") -> "Node":
    """Returns the `ns::Load<int>` or the `pool->Load` of which the token `Load` is the name."""
    while parent := name.parent:
        is_last = parent.type in _LONGER_NAMES and parent.children[-1] == name
        if not (is_last or (parent.type in _TEMPLATES and parent.children[0] == name)):
            break
        name = parent
    return name


def call_of(name: "Node") -> "Node | None":
    """Returns the call in which a token is the function's name."""
    callee = whole_name(name)
    parent = callee.parent
    return parent if parent and parent.type == "call_expression" and parent.children[0] == callee else None


def callee_name(call: "Node") -> str:
    """Returns `ns::Load` for `ns::Load<int>(x)`, `.Load` for `pool->Load(x)`, and `()` for `(*f)(x)`."""
    callee = call.children[0]
    is_method = callee.type == "field_expression"
    path = written_type(callee.children[-1] if is_method else callee).path
    if not path:
        return "()"
    return f".{path[-1].name}" if is_method else "::".join(step.name for step in path).lstrip(":")


def root_variable(target: "Node") -> "Node | None":
    """Returns the variable or field in an expression: `steps` for `steps[i]`, `*steps` and `job.steps`."""
    while target.type in _AROUND_A_VARIABLE:
        target = _inside_call(target) if target.type == "call_expression" else target.named_children[0]
    if target.type in ("field_expression", "qualified_identifier"):
        target = target.named_children[-1]
    return target if target.type in ("identifier", "field_identifier") else None


def _inside_call(call: "Node") -> "Node":
    """Returns the `steps` of `steps.at(i)`, or the `*step` of `void (*step)`, which reads as a call."""
    callee, arguments = call.named_children[0], call.named_children[-1].named_children
    if callee.type == "field_expression":
        return callee.named_children[0]
    return arguments[0] if [each.type for each in arguments] == ["pointer_expression"] else callee


def variable_given(value: "Node") -> "Node | None":
    """Returns the variable that receives a value: the `x` of `auto x = v`, `x = v` or `for (auto x : v)`."""
    parent = value.parent
    if parent is None:
        return None
    if parent.type == "assignment_expression":
        return root_variable(parent.children[0]) if parent.children[-1] == value else None
    if parent.type in ("lambda_capture_initializer", "field_initializer"):
        return parent.named_children[0] if parent.named_children[-1] == value else None
    if parent.type == "initializer_pair":
        return parent.named_children[0].named_children[0] if parent.named_children[0].named_children else None
    if value in (parent.child_by_field_name("value"), parent.child_by_field_name("right")):
        name = unwrap(parent.child_by_field_name("declarator"))[1]
        is_binding = name and name.type == "structured_binding_declarator"
        return name.named_children[-1] if name and is_binding else name if text_of(name) else None
    return None
