"""Loads tree-sitter's C++ parser on first use, and has helpers for walking its trees."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


@cache
def _parser() -> "Parser":
    import tree_sitter_cpp
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_cpp.language()))


def tree_with_errors(code: str) -> "Node":
    """Returns the root of the parser's best attempt. Only the nodes that hold no error prove anything."""
    return _parser().parse(code.encode(errors="replace")).root_node


def syntax_tree(code: str) -> "Node | None":
    """Returns the root, or None if the code has any error."""
    root = tree_with_errors(code)
    return None if root.has_error else root


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""


def ancestors(node: "Node | None") -> Iterator["Node"]:
    """Yields the node itself, and then each node around it."""
    while node:
        yield node
        node = node.parent


def descendants(node: "Node") -> list["Node"]:
    """Returns the node and all the named nodes inside it, each before its own children."""
    found = [node]
    for each in found:
        found += each.named_children
    return found


def unparenthesized(node: "Node") -> "Node":
    """Returns the `a + b` of `((a + b))`."""
    while node.type == "parenthesized_expression" and node.named_children:
        node = node.named_children[0]
    return node
