"""tree-sitter's C++ parser, which is loaded on first use."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


@cache
def _parser() -> "Parser":
    import tree_sitter_cpp
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_cpp.language()))


def syntax_tree(code: str) -> "Node | None":
    """The root, or None if the code has any error: a tree that was repaired is no proof."""
    root = _parser().parse(code.encode(errors="replace")).root_node
    return None if root.has_error else root


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode() if node else ""
