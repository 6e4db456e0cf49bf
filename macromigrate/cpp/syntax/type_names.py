"""Reads types as they are written, such as `const std::vector<Node*>&`, without looking up any name."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.syntax.parser import syntax_tree, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_LAYERS = {"pointer": "*", "reference": "&", "array": "[", "function": "("}
_WRAPPERS = ("parenthesized", "attributed", "variadic", "init")
_TEMPLATES = ("template_type", "template_function", "template_method")
_NAMES = (*_TEMPLATES, "dependent_name", "primitive_type", "sized_type_specifier")
TAGGED = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_SIZE_WORDS = frozenset({"signed", "unsigned", "short", "long", "int", "char", "double"})
_PLAIN_PATH = re.compile(r"(?:\w*::)*\w+")
_LONGEST = 2000


class Unreadable(Exception):
    """The code parsed, but as something that we do not follow."""


class Segment(NamedTuple):
    """Holds one part of a qualified name, such as the `vector<int>` of `std::vector<int>`.

    A leading `::` is a segment with an empty name.
    """

    name: str
    arguments: tuple["TypeName", ...] | None = None


Path = tuple[Segment, ...]


class TypeName(NamedTuple):
    """Holds a type as it is written. `path` is its qualified name.

    `layers` lists the pointers (`*`), references (`&`), arrays (`[`) and functions (`(`) around that name,
    from the inside out, so `int* a[3]` has `*[`. `decltype(e)` has no path, and has `e` as its `expression`.
    """

    path: Path = ()
    layers: str = ""
    is_const: bool = False
    is_volatile: bool = False
    expression: str = ""

    @property
    def is_auto(self) -> bool:
        return self.path == AUTO.path


def named(name: str) -> TypeName:
    return TypeName((Segment(name),))


NO_TYPE = TypeName()
AUTO = named("auto")


def path_of(node: "Node | None") -> Path:
    """Splits the node of a qualified name into its segments, or raises Unreadable."""
    if node is None:
        return (Segment(""),)
    kind = node.type
    if kind in ("qualified_identifier", "nested_namespace_specifier"):
        steps = tuple(step for child in node.named_children for step in path_of(child))
        return (Segment(""), *steps) if node.children[0].type == "::" else steps
    if kind in _TEMPLATES:
        name, arguments = node.named_children
        return (Segment(text_of(name), tuple(map(type_name_of, arguments.named_children))),)
    if kind in ("dependent_type", "dependent_name"):
        return path_of(node.named_children[0])
    if kind in TAGGED:
        name_node = node.child_by_field_name("name")
        return path_of(name_node) if name_node else ()
    if kind == "sized_type_specifier":
        return (Segment(_sized_name(text_of(node).split())),)
    if kind == "placeholder_type_specifier" and text_of(node).startswith("decltype"):
        return AUTO.path
    # We do not read `int Owner::*member`, or `INLINE auto`, whose macro the grammar takes for a concept.
    if kind == "pointer_type_declarator" or node.child_by_field_name("constraint"):
        raise Unreadable
    return (Segment("".join(text_of(node).split())),)


def _sized_name(words: list[str]) -> str:
    """Returns the one spelling that we use for a built-in type: `unsigned long` for `long unsigned int`."""
    words = [word for word in " ".join(words).replace("__int64", "long long").split() if word != "const"]
    if not _SIZE_WORDS.issuperset(words):
        raise Unreadable
    size = " ".join(word for word in words if word in ("short", "long", "char", "double")) or "int"
    sign = "unsigned " if "unsigned" in words else "signed " if "signed" in words and size == "char" else ""
    return sign + size


def base_type_of(declaration: "Node") -> TypeName:
    """Returns the type that stands before the declarators: the `const int` of `const int *a, b`."""
    node = declaration.child_by_field_name("type")
    if node is None:
        return NO_TYPE
    qualifiers = [text_of(child) for child in declaration.children if child.type == "type_qualifier"]
    is_const, is_volatile = "const" in qualifiers or "constexpr" in qualifiers, "volatile" in qualifiers
    if node.type == "decltype":
        return TypeName((), "", is_const, is_volatile, text_of(node.named_children[0]))
    return TypeName(path_of(node), "", is_const, is_volatile)


def unwrap(declarator: "Node | None") -> tuple[str, "Node | None", "Node | None"]:
    """Returns a declarator's layers (see TypeName), its name, and its innermost function declarator.

    For the `*rows[3]` of `int *rows[3]`, these are `*[`, the node of `rows`, and None.
    """
    layers, function = "", None
    while declarator and declarator.type.endswith("_declarator"):
        shape = declarator.type.removeprefix("abstract_").partition("_")[0]
        if shape in _LAYERS:
            layers += _LAYERS[shape]
        elif shape not in _WRAPPERS:
            break
        if shape == "function":
            function = declarator
        if shape in ("reference", "parenthesized", "attributed", "variadic"):
            declarator = next(iter(declarator.named_children), None)
        else:
            declarator = declarator.child_by_field_name("declarator")
    return layers, declarator, function


def type_name_of(node: "Node | None") -> TypeName:
    """Reads a type that declares no name, as in a cast. A template's argument may also be a number."""
    if node is None or node.type not in ("type_descriptor", "number_literal"):
        return NO_TYPE
    if node.type == "number_literal":
        return TypeName(path_of(node))
    base = base_type_of(node)
    layers = unwrap(node.child_by_field_name("declarator"))[0]
    return base._replace(layers=layers) if layers else base


@lru_cache(maxsize=4096)
def read_type_name(text: str) -> TypeName:
    """Parses the text of a type, or of a name such as `ns::Get<int>`. Any other text gives NO_TYPE."""
    if _PLAIN_PATH.fullmatch(text) and text not in _SIZE_WORDS:
        return TypeName(tuple(map(Segment, text.split("::"))))
    root = syntax_tree(f"using _ = {text};") if len(text) < _LONGEST else None
    try:
        return type_name_of(root.children[0].child_by_field_name("type")) if root else NO_TYPE
    except (Unreadable, RecursionError):
        return NO_TYPE


def written_type(node: "Node") -> TypeName:
    """Reads a node that is a type or a name. Any other node gives NO_TYPE."""
    try:
        if node.type == "type_descriptor":
            return type_name_of(node)
        return TypeName(path_of(node)) if node.type in _NAMES or node.type.endswith("identifier") else NO_TYPE
    except (Unreadable, RecursionError):
        return NO_TYPE
