"""Reads what one statement declares, with tree-sitter. It comes masked, and with its braces emptied."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from macromigrate.cpp.syntax.decorations import readings
from macromigrate.cpp.syntax.parser import syntax_tree, text_of
from macromigrate.cpp.syntax.type_names import (
    AUTO,
    NO_TYPE,
    TAGGED,
    Path,
    TypeName,
    Unreadable,
    base_type_of,
    named,
    path_of,
    type_name_of,
    unwrap,
)
from macromigrate.text.brackets import without_parentheses

if TYPE_CHECKING:
    from tree_sitter import Node

Context = Literal["namespace", "class", "block"]
DeclarationKind = Literal[
    "variable", "function", "constructor", "enumerator", "class", "enum", "alias", "type-parameter",
    "using", "using-namespace", "opaque",
]  # fmt: skip

_FRAMES: dict[Context, str] = {
    "namespace": "namespace _{%s}",
    "class": "struct _{%s};",
    "block": "void _(){%s}",
}
_WITH_DECLARATORS = ("declaration", "field_declaration", "function_definition", "type_definition")
_SPECIFIERS = ("storage_class_specifier", "type_qualifier", "virtual")
_HOLDING_DECLARATIONS = ("if_statement", "while_statement", "switch_statement", "for_statement",
                         "condition_clause", "init_statement")  # fmt: skip
_INITIALIZED = re.compile(
    r"""(?!\s*(?:using|namespace)\b)
        (?P<head>[^=(){}]*\w)\s*       # const auto& first
        =(?!=)(?P<value>.*);           # = items.front();
    """,
    re.S | re.X,
)
_SURE_PARAMETERS = [named(word).path for word in ("int", "char", "bool", "double")]
_LONGEST = 4000


class Declaration(NamedTuple):
    """One declared name. An `opaque` one stands for code that may declare it, but cannot be read.

    `type` is a variable's, what a function returns, or what an alias or a `using` names.
    `value` is the source of an initializer or a default, or of the range that a `for` walks.
    `traits` are keywords, and `bit-field`, `const-method`, `pack`, `in-range`, `deleted` and `scoped`.
    """

    name: str
    kind: DeclarationKind
    type: TypeName = NO_TYPE
    value: str = ""
    traits: frozenset[str] = frozenset()
    qualifier: Path = ()  # `Pool` in `void Pool::Drain()`.
    parameters: tuple["Declaration", ...] = ()
    template: tuple["Declaration", ...] = ()
    specialization: tuple[TypeName, ...] | None = None  # `bool` in `class Vector<bool>`.
    bases: tuple[TypeName, ...] = ()
    binding_index: int | None = None  # 1 for `b` in `auto [a, b]`.


class Reading(NamedTuple):
    """If it is not `exact`, the statement may declare more than `declarations`."""

    declarations: tuple[Declaration, ...] = ()
    exact: bool = False


@lru_cache(maxsize=16384)
def read_declarations(statement: str, context: Context) -> Reading:
    # An initializer is read only for `auto`, so that one which does not parse costs nothing.
    split = _INITIALIZED.fullmatch(statement) if context == "block" else None
    if split and "," not in without_parentheses(split["value"]):
        head = read_declarations(split["head"] + ";", context)
        value = split["value"].strip()
        return Reading(tuple(each._replace(value=value) for each in head.declarations), head.exact)
    for attempt, text in enumerate(readings(statement) if len(statement) < _LONGEST else ()):
        root = syntax_tree(_FRAMES[context] % text)
        body = root and root.children[0].child_by_field_name("body")
        try:
            if body:
                found = (each for node in body.named_children for each in _declared_by(node, context))
                return Reading(tuple(found), exact=attempt == 0)
        except (Unreadable, RecursionError):
            continue
    return Reading()


def _declared_by(node: "Node", context: Context) -> Iterator[Declaration]:
    kind, field = node.type, node.child_by_field_name
    if kind in _WITH_DECLARATORS:
        yield from _with_declarators(node, context)
    elif kind in TAGGED:
        yield _class_or_enum(node)
    elif kind == "template_declaration":
        template = _parameters(field("parameters"))
        for each in _declared_by(node.named_children[-1], context):
            yield each._replace(template=template + each.template, traits=each.traits | {"template"})
    elif kind == "linkage_specification":
        yield from _declared_by(node.named_children[-1], context)
    elif kind == "alias_declaration":
        yield Declaration(text_of(field("name")), "alias", type_name_of(field("type")))
    elif kind == "namespace_alias_definition":
        yield Declaration(text_of(field("name")), "alias", TypeName(path_of(node.named_children[-1])))
    elif kind == "using_declaration":
        path, is_directive = path_of(node.named_children[-1]), node.children[1].type in ("namespace", "enum")
        yield Declaration(path[-1].name, "using-namespace" if is_directive else "using", TypeName(path))
    elif kind in _HOLDING_DECLARATIONS:
        for child in node.named_children:
            yield from _declared_by(child, context)
    elif kind == "for_range_loop":
        if initializer := field("initializer"):
            yield from _declared_by(initializer, context)
        for each in _with_declarators(node, context):
            yield each._replace(value=text_of(field("right")), traits=each.traits | {"in-range"})
    elif kind == "expression_statement" and node.children[0].type == "lambda_expression":
        yield from _in_lambda_head(node.children[0])


def _class_or_enum(node: "Node") -> Declaration:
    *qualifier, own = path_of(node) or path_of(None)
    if node.type == "enum_specifier":
        traits = frozenset({"scoped"} if node.children[1].type in ("class", "struct") else ())
        return Declaration(own.name, "enum", traits=traits, qualifier=tuple(qualifier))
    bases = tuple(
        TypeName(path_of(base))
        for clause in node.children
        if clause.type == "base_class_clause"
        for base in clause.named_children
        if base.type not in ("access_specifier", "virtual")
    )
    return Declaration(
        own.name, "class", qualifier=tuple(qualifier), specialization=own.arguments, bases=bases
    )


def _with_declarators(node: "Node", context: Context) -> Iterator[Declaration]:
    specifier, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
    if specifier and specifier.type in TAGGED:
        # `typedef struct Timer Timer;` is the class itself, and no second thing of that name.
        tag = text_of(specifier.child_by_field_name("name")) if node.type == "type_definition" else ""
        others = [each for each in declarators if text_of(each) != tag]
        if specifier.child_by_field_name("body") or not declarators or others != declarators:
            yield _class_or_enum(specifier)
        declarators = others
    elif not declarators:
        raise Unreadable
    base = base_type_of(node)
    traits = frozenset(text_of(child) for child in node.children if child.type in _SPECIFIERS)
    if node.children[-1].type == "delete_method_clause":
        traits |= {"deleted"}
    for declarator in declarators:
        for each in _declarator(node, declarator, base, traits, context):
            if node.type == "function_definition" and each.kind == "variable":  # `class export_me Pool {}`
                raise Unreadable
            yield each


def _declarator(
    node: "Node", declarator: "Node", base: TypeName, traits: frozenset[str], context: Context
) -> Iterator[Declaration]:
    layers, name, function = unwrap(declarator)
    written = base._replace(layers=layers) if layers else base
    if "volatile" in text_of(declarator):
        written = written._replace(is_volatile=True)
    value = text_of(declarator.child_by_field_name("value") or node.child_by_field_name("value"))
    if name and name.type == "structured_binding_declarator":
        for index, bound in enumerate(name.named_children):
            yield Declaration(text_of(bound), "variable", written, value, traits, binding_index=index)
        return
    *qualifier, own = path_of(name)
    if own.name.startswith("operatorbool"):
        yield Declaration("operatorbool", "function", named("bool"))
    elif node.type == "type_definition":
        yield Declaration(own.name, "alias", written)
    elif function and layers.endswith("("):
        found = _function(own.name, written._replace(layers=layers[:-1]), function, traits)
        if context == "block" and _looks_constructed(found):
            found = Declaration(own.name, "variable", found.type, "", traits)
        yield found._replace(qualifier=tuple(qualifier))
    else:
        following = declarator.next_named_sibling
        if following and following.type == "bitfield_clause":
            traits |= {"bit-field"}
        yield Declaration(own.name, "variable", written, value, traits, tuple(qualifier))


def _function(name: str, returned: TypeName, function: "Node", traits: frozenset[str]) -> Declaration:
    kind: DeclarationKind = "constructor" if returned == NO_TYPE else "function"
    for child in function.named_children:
        if child.type == "trailing_return_type":
            returned = type_name_of(child.named_children[0])
        elif child.type == "type_qualifier" and text_of(child) == "const":
            traits |= {"const-method"}
    parameters = _parameters(function.child_by_field_name("parameters"))
    if [each.type for each in parameters] == [named("void")]:
        parameters = ()
    return Declaration(name, kind, returned, "", traits, parameters=parameters)


def _looks_constructed(local: Declaration) -> bool:
    """In a function, `std::vector<int> v(n);` is a variable, though it reads as taking a type `n`."""
    return (
        bool(local.parameters)
        and "extern" not in local.traits
        and not any(
            each.type.is_const or each.type.path in _SURE_PARAMETERS
            for each in local.parameters
            if "(" not in each.type.layers
        )
    )


def _parameters(listed: "Node | None") -> tuple[Declaration, ...]:
    """Of a function or of a template."""
    return tuple(
        _parameter(node)
        for node in (listed.children if listed else ())
        if node.is_named or node.type == "..."
    )


def _parameter(node: "Node") -> Declaration:
    kind, field = node.type, node.child_by_field_name
    traits = frozenset({"pack"} if kind.startswith("variadic") or kind == "..." else ())
    if kind == "template_template_parameter_declaration":
        return _parameter(node.named_children[-1])
    if "type_parameter" in kind:
        name, default = field("name") or next(iter(node.named_children), None), field("default_type")
        written = TypeName(path_of(default)) if default else NO_TYPE
        return Declaration(text_of(name), "type-parameter", written, traits=traits)
    layers, name, _ = unwrap(field("declarator"))
    if layers.endswith("[") and "&" not in layers:  # `int row[3]` is a pointer.
        layers = layers[:-1] + "*"
    written = base_type_of(node)._replace(layers=layers)
    return Declaration(text_of(name), "variable", written, text_of(field("default_value")), traits)


def _in_lambda_head(node: "Node") -> Iterator[Declaration]:
    template = _parameters(node.child_by_field_name("template_parameters"))
    yield from template
    for capture in node.children[0].named_children:
        if capture.type == "lambda_capture_initializer":
            name, value = map(text_of, capture.named_children[-2:])
            yield Declaration(name, "variable", AUTO, value)
    declarator = node.child_by_field_name("declarator")
    for parameter in _parameters(declarator.child_by_field_name("parameters") if declarator else None):
        yield parameter._replace(value="", template=template, traits=parameter.traits | {"parameter"})
