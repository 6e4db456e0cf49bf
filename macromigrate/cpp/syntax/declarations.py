"""Reads what one statement declares, from its syntax tree."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from macromigrate.cpp.syntax.decorations import readings, without_labels
from macromigrate.cpp.syntax.expressions import expression_of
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
from macromigrate.expr import Expr

if TYPE_CHECKING:
    from tree_sitter import Node

Context = Literal["namespace", "class", "block"]
DeclarationKind = Literal[
    "variable", "function", "constructor", "enumerator", "class", "enum", "alias", "type-parameter",
    "using", "using-namespace", "opaque",
]  # fmt: skip

# A scope lists its `using namespace` and `using enum` lines under this name.
USING_NAMESPACE = "namespace"
# Every conversion operator has this name, except `operator bool`, whose name is `operatorbool`.
CONVERSION = "operator"

_FRAMES: dict[Context, str] = {
    "namespace": "namespace _{%s}",
    "class": "struct _{%s};",
    "block": "void _(){%s}",
}
_WITH_DECLARATORS = ("declaration", "field_declaration", "function_definition", "type_definition")
_SPECIFIERS = ("storage_class_specifier", "type_qualifier", "virtual")
_DIRECTIVES = frozenset({"namespace", "enum"})
_TRAITS = {
    "delete_method_clause": "deleted",
    "default_method_clause": "defaulted",
    "explicit_function_specifier": "explicit",
}
_SURE_PARAMETERS = [named(word).path for word in ("int", "char", "bool", "double")]
_LONGEST = 4000


class Declaration(NamedTuple):
    """Describes one declared name. The kind `opaque` means that code which may declare it cannot be read.

    `type` is the type of a variable, what a function returns, or what an alias or a `using` names.
    `value` is the source of an initializer or a default, or of the range that a `for` walks.
    `traits` holds keywords such as `static`, `friend` and `override`, and these words of ours:

    - `const-method`, `deleted`, `defaulted`, `noexcept`, and `may-throw` for any other `noexcept(...)`;
    - `parameter`, `pack`, and `rvalue` for a parameter that is declared with `&&`;
    - `bit-field`, `scoped` for an `enum class`, and `in-range` for the variable of a range `for`;
    - `if-type` for the `x` of `T (x);`, which is declared only if T is a type.
    """

    name: str
    kind: DeclarationKind
    type: TypeName = NO_TYPE
    value: str = ""
    traits: frozenset[str] = frozenset()
    qualifier: Path = ()  # This is the `Pool` of `void Pool::Drain()`.
    parameters: tuple["Declaration", ...] = ()
    template: tuple["Declaration", ...] = ()
    specialization: tuple[TypeName, ...] | None = None  # This is the `bool` of `class Vector<bool>`.
    bases: tuple[TypeName, ...] = ()
    binding_index: int | None = None  # It is 1 for `b` in `auto [a, b]`.
    value_node: "Node | None" = None

    @property
    def initializer(self) -> Expr | None:
        return self.value_node and expression_of(self.value_node)


class Reading(NamedTuple):
    """Holds what a statement declares. If it is not `exact`, macros were skipped and it may declare more."""

    declarations: tuple[Declaration, ...] = ()
    exact: bool = False


@lru_cache(maxsize=16384)
def read_declarations(statement: str, context: Context) -> Reading:
    """Parses a statement and returns what it declares. It must be masked, and its braces must be empty."""
    for attempt, text in enumerate(readings(without_labels(statement)) if len(statement) < _LONGEST else ()):
        root = syntax_tree(_FRAMES[context] % text)
        body = root and root.children[0].child_by_field_name("body")
        try:
            if body:
                found = (each for node in body.named_children for each in _declared_by(node, context))
                return Reading(tuple(found), exact=attempt == 0)
        except (Unreadable, RecursionError):
            continue
    return Reading()


def declared_in_block(node: "Node") -> list[Declaration] | None:
    """Returns what a node inside a function declares, or None if that cannot be told."""
    kind, parent = node.type, node.parent
    try:
        if kind.endswith("parameter_declaration"):
            parameter = _parameter(node)
            return [parameter._replace(value="", value_node=None, traits=parameter.traits | {"parameter"})]
        if kind == "lambda_capture_initializer":
            name, value = node.named_children[-2:]
            return [Declaration(text_of(name), "variable", AUTO, text_of(value), value_node=value)]
        if kind == "enumerator":
            return [Declaration(text_of(node.named_children[0]), "enumerator")]
        if kind == "for_range_loop":
            walked = node.child_by_field_name("right")
            return [
                each._replace(value=text_of(walked), value_node=walked, traits=each.traits | {"in-range"})
                for each in _with_declarators(node, "block")
            ]
        if kind == "expression_statement":
            return _declared_if_type(node.named_children[0])
        # `struct stat info;` only refers to the struct, and does not declare it.
        is_only_named = kind in TAGGED and not node.child_by_field_name("body")
        if is_only_named and parent and parent.type != "compound_statement":
            return []
        return list(_declared_by(node, "block"))
    except (Unreadable, RecursionError):
        return None


def _declared_if_type(expression: "Node") -> list[Declaration]:
    """Reads `T (x) = 1`, `T (*x)[3]` and `T (*x)(int)`, which the grammar takes for calls."""
    call = expression
    while call.named_children[0].type in ("call_expression", "subscript_expression"):
        call = call.named_children[0]
    callee, name = call.named_children[0], call.named_children[-1]
    if call.type != "call_expression" or callee.type in ("field_expression", "parenthesized_expression"):
        return []
    while name.named_children:
        name = name.named_children[0]
    return [Declaration(text_of(name), "opaque", TypeName(path_of(callee)), traits=frozenset({"if-type"}))]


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
        path, keywords = path_of(node.named_children[-1]), frozenset({node.children[1].type}) & _DIRECTIVES
        yield Declaration(
            path[-1].name, "using-namespace" if keywords else "using", TypeName(path), "", keywords
        )
    elif kind == "friend_declaration" and node.named_children[-1].type in _WITH_DECLARATORS:
        for each in _declared_by(node.named_children[-1], context):
            yield each._replace(traits=each.traits | {"friend"})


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
    traits = frozenset(text_of(child) for child in node.children if child.type == "virtual_specifier")
    return Declaration(
        own.name,
        "class",
        traits=traits,
        qualifier=tuple(qualifier),
        specialization=own.arguments,
        bases=bases,
    )


def _with_declarators(node: "Node", context: Context) -> Iterator[Declaration]:
    """Yields each name in a declaration such as `int a, *b;`, and any class that its type defines."""
    specifier, declarators = node.child_by_field_name("type"), node.children_by_field_name("declarator")
    if specifier and specifier.type in TAGGED:
        # `typedef struct Timer Timer;` counts as the class alone, so that the name has one meaning.
        tag = text_of(specifier.child_by_field_name("name")) if node.type == "type_definition" else ""
        others = [each for each in declarators if text_of(each) != tag]
        if specifier.child_by_field_name("body") or not declarators or others != declarators:
            yield _class_or_enum(specifier)
        declarators = others
    elif not declarators:
        raise Unreadable
    base = base_type_of(node)
    traits = frozenset(
        _TRAITS.get(child.type) or text_of(child)
        for child in node.children
        if child.type in _SPECIFIERS or child.type in _TRAITS
    )
    for declarator in declarators:
        for each in _declarator(node, declarator, base, traits, context):
            # The grammar takes `class export_me Pool {}`, which has a macro in it, for a function.
            if node.type == "function_definition" and each.kind == "variable":
                raise Unreadable
            yield each


def _declarator(
    node: "Node", declarator: "Node", base: TypeName, traits: frozenset[str], context: Context
) -> Iterator[Declaration]:
    """Yields what one declarator declares, such as the `*b = 0` of `int a, *b = 0;`."""
    layers, name, function = unwrap(declarator)
    written = base._replace(layers=layers) if layers else base
    if layers and "volatile" in text_of(declarator).partition("=")[0]:
        written = written._replace(is_volatile=True)
    given = declarator.child_by_field_name("value") or node.child_by_field_name("value")
    value = text_of(given)
    if name and name.type == "structured_binding_declarator":
        for index, bound in enumerate(name.named_children):
            yield Declaration(
                text_of(bound), "variable", written, value, traits, binding_index=index, value_node=given
            )
        return
    *qualifier, own = path_of(name)
    while name and name.type == "qualified_identifier":
        name = name.named_children[-1]
    if name and name.type == "operator_cast":
        yield _conversion(name, traits)._replace(qualifier=tuple(qualifier))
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
        yield Declaration(own.name, "variable", written, value, traits, tuple(qualifier), value_node=given)


def _conversion(operator: "Node", traits: frozenset[str]) -> Declaration:
    """Reads a conversion operator, such as `operator bool() const`."""
    layers, _, function = unwrap(operator.child_by_field_name("declarator"))
    if function is None:
        raise Unreadable
    converted = base_type_of(operator)._replace(layers=layers[:-1])
    name = "operatorbool" if converted == named("bool") else CONVERSION
    return _function(name, converted, function, traits)


def _function(name: str, returned: TypeName, function: "Node", traits: frozenset[str]) -> Declaration:
    """Reads a function's declarator. A constructor and a destructor both get the kind `constructor`."""
    kind: DeclarationKind = "constructor" if returned == NO_TYPE else "function"
    for child in function.named_children:
        if child.type == "trailing_return_type":
            returned = type_name_of(child.named_children[0])
        elif child.type == "type_qualifier" and text_of(child) == "const":
            traits |= {"const-method"}
        elif child.type == "virtual_specifier":
            traits |= {text_of(child)}
        elif child.type in ("noexcept", "throw_specifier"):
            is_sure = [each.type for each in child.named_children] in ([], ["true"])
            traits |= {"noexcept" if is_sure else "may-throw"}
    parameters = _parameters(function.child_by_field_name("parameters"))
    if [each.type for each in parameters] == [named("void")]:
        parameters = ()
    return Declaration(name, kind, returned, "", traits, parameters=parameters)


def _looks_constructed(local: Declaration) -> bool:
    """Says whether a local such as `std::vector<int> v(n);` is a variable, though it parses as a function."""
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
    """Reads the parameters of a function or of a template."""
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
    declarator, default = field("declarator"), field("default_value")
    layers, name, _ = unwrap(declarator)
    if layers.endswith("[") and "&" not in layers:  # `int row[3]` is a pointer.
        layers = layers[:-1] + "*"
    if layers == "&" and text_of(declarator).startswith("&&"):
        traits |= {"rvalue"}
    written = base_type_of(node)._replace(layers=layers)
    return Declaration(text_of(name), "variable", written, text_of(default), traits, value_node=default)
