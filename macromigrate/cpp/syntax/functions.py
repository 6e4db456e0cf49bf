"""Parses each function once, and answers every question about what its code does.

A `Function` covers the lambdas and local classes inside it too. The body of a #define, and a statement
outside functions that holds a lambda, are read in the same way.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.syntax.expressions import expression_of, for_the_grammar
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.lexing import find_word
from macromigrate.cpp.syntax.parser import ancestors, descendants, syntax_tree, tree_with_errors
from macromigrate.cpp.syntax.recovery import blanked, unreadable_spans
from macromigrate.cpp.syntax.scopes import Scope, Scopes, callable_around
from macromigrate.expr import Expr
from macromigrate.model import Edit
from macromigrate.text.brackets import balance
from macromigrate.text.source import Ranges, Span, splice

if TYPE_CHECKING:
    from tree_sitter import Node

# The grammar reads `_::_() try : a(1) {} catch (...) {}` and every shorter form of it.
_FUNCTION_FRAME, _STATEMENT_FRAME = ("_::_()", ""), ("{", ";}")
# The grammar cannot read `a ## b` and `#a` in a #define, or the `<<<grid, block>>>` of a CUDA launch.
_PASTE_OR_QUOTE = re.compile(r"\s*##\s*|#")
_LAUNCH = re.compile(r"<<<[^;{}]*?>>>")
_HEAD_TOKEN = re.compile(r"[()]|::|:|\btry\b")
_HANDLER = re.compile(r"\s*catch\s*\([^{};]*\{")
_STATEMENT_MARK = re.compile(r"[;{]")
_BLOCKS = ("compound_statement", "case_statement", "labeled_statement")
_STATEMENT_ENDINGS = ("_statement", "declaration", "for_range_loop", "type_definition")


class Extent(NamedTuple):
    """Marks where a function's code is. `braces` is its body, or None for a #define or a lone statement."""

    start: int
    end: int
    braces: Scope | None = None


class Mention(NamedTuple):
    """Marks one occurrence of a name. If its statement does not parse, it has no node and may do anything."""

    at: int
    node: "Node | None"


class Function:
    """Holds the syntax tree of one function. An `at` is an offset into the file, an `index` one into `code`.

    `expansions` are edits that write out macros before the code is parsed.
    """

    def __init__(
        self, file: CppFile, scopes: Scopes, extent: Extent, expansions: Sequence[Edit] = ()
    ) -> None:
        self.file = file
        self.scopes = scopes
        self.start, self.end, self.braces = extent
        self._frame = _FUNCTION_FRAME if self.braces else _STATEMENT_FRAME
        self._expansions = expansions
        self._growth = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in expansions)]
        self._shift = self.start - len(self._frame[0])
        self._mentions: dict[str, list[Mention]] = {}
        self._unread: list[Span] = []
        self._root: Node | None = None

    def _framed(self, text: str) -> str:
        return splice(text, self._expansions, self.start, self.end).join(self._frame)

    @cached_property
    def code(self) -> str:
        """This is the text that the parser gets. `offset` turns an index into it into one into the file."""
        code = without_pasting(for_the_grammar(self._framed(self.scopes.code)))
        if "<<<" in code:
            code = _LAUNCH.sub(lambda launch: " " * len(launch[0]), code)
        return code

    @property
    def root(self) -> "Node":
        if self._root is None:
            self._root = self._parse()
        return self._root

    def _parse(self) -> "Node":
        """Parses the code. What the grammar cannot read is blanked, and listed in `_unread`."""
        self._unread = list(self._unbalanced_alternatives())
        code = blanked(self.code, self._unread)
        root = tree_with_errors(code)
        if not root.has_error:
            return root
        unread = unreadable_spans(code, root)
        self._unread += unread
        if recovered := syntax_tree(blanked(code, unread)):
            return recovered
        self._unread = [(0, len(code))]
        return tree_with_errors("")

    def _unbalanced_alternatives(self) -> Iterator[Span]:
        """Yields the #else and #elif branches whose brackets do not balance, so that they are skipped."""
        done = self.start
        for directive in self.file.directives_between(self.start, self.end):
            branch = self.file.branch_at(directive.start)
            if (
                directive.keyword.startswith("el")
                and branch
                and done <= branch.start
                and branch.end < self.end
            ):
                start, end = self._index(branch.start), self._index(branch.end)
                if balance(self.code, start, end):
                    done = branch.end
                    yield start, end

    @cached_property
    def unread(self) -> Ranges:
        """These parts of `code` do not parse."""
        return Ranges(self._unread if self.root else ())

    @property
    def is_whole(self) -> bool:
        """Says whether every statement of the function parsed."""
        return bool(self.root) and not self._unread

    def offset(self, index: int) -> int:
        """Turns an index into `code` into an offset in the file. An expansion maps to the macro's call."""
        if not self._expansions:
            return index + self._shift
        at = index + self._shift
        passed = bisect_right(self._expanded_starts, at)
        return max(at - self._growth[passed], self._expansions[passed - 1].start if passed else 0)

    @cached_property
    def _expanded_starts(self) -> list[int]:
        return [edit.start + growth for edit, growth in zip(self._expansions, self._growth, strict=False)]

    def _index(self, at: int) -> int:
        return at - self._shift + self._growth[bisect_left(self._expansions, (at,))]

    def span(self, node: "Node") -> Span:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def expr(self, node: "Node") -> Expr:
        """Returns a node as an expression, with its real literals unless a macro was expanded in it."""
        start, end = self.span(node)
        is_as_written = end - start == node.end_byte - node.start_byte
        return expression_of(node, self.file.text[start:end] if is_as_written else "", node.start_byte)

    def node_at(self, at: int) -> "Node | None":
        """Returns the token at an offset, or None if its statement does not parse."""
        return self.token(self._index(at))

    def token(self, index: int) -> "Node | None":
        """Returns the token at an index into `code`, or None if its statement does not parse."""
        return None if index in self.unread else self.root.descendant_for_byte_range(index, index + 1)

    def callable_at(self, at: int) -> Scope | None:
        """Returns the innermost lambda or function. A constructor's initializers are part of it."""
        return callable_around(self.scopes.at(at)) or self.braces

    def around(self, at: int) -> Iterator["Node"]:
        """Yields the nodes that hold an offset, from the inside out."""
        index = self._index(at)
        return ancestors(self.root.descendant_for_byte_range(index, index + 1))

    def statement_at(self, at: int) -> "Node | None":
        """Returns the innermost statement that holds an offset, or None if it does not parse."""
        nodes = ancestors(self.node_at(at))
        return next((node for node in nodes if node.type.endswith(_STATEMENT_ENDINGS)), None)

    def mentions(self, name: str) -> list[Mention]:
        """Returns each occurrence of a name or a keyword, in order. Nothing is parsed if there is none."""
        found = self._mentions.get(name)
        if found is None:
            indexes = find_word(self.code, name)
            found = self._mentions[name] = [Mention(self.offset(each), self.token(each)) for each in indexes]
        return found

    def mentions_between(self, name: str, start: int, end: int) -> list[Mention]:
        found = self.mentions(name)
        return found[bisect_left(found, (start,)) : bisect_left(found, (end,))]

    @cached_property
    def _nodes(self) -> dict[str, list["Node"]]:
        by_type: dict[str, list[Node]] = {}
        for node in descendants(self.root):
            by_type.setdefault(node.type, []).append(node)
        return by_type

    def nodes(self, *types: str) -> list["Node"]:
        """Returns all the nodes of these types, such as `call_expression` or `lambda_expression`."""
        return [node for type_ in types for node in self._nodes.get(type_, ())]


def without_pasting(code: str) -> str:
    """Makes one word of `a ## b` and of `#a`, with every offset unchanged."""
    return _PASTE_OR_QUOTE.sub(lambda mark: "_" * len(mark[0]), code) if "#" in code else code


def is_in_block(statement: "Node") -> bool:
    """Says whether a statement stands directly in a block, and is not the bare body of an `if` or a loop."""
    parent = statement.parent
    return parent is not None and parent.type in _BLOCKS


def extent_around(scopes: Scopes, scope: Scope, is_define: bool) -> Extent:
    """Returns the outermost function or #define around a scope. The scope must be a block or inside one."""
    if is_define:
        return Extent(scopes.root.start, scopes.root.end)
    outermost = scope
    while scope.parent:
        outermost = outermost if scope.holds_functions else scope
        scope = scope.parent
    while outermost.outline.startswith("catch") and outermost.start > 1:  # It ends a function-try-block.
        earlier = scopes.at(outermost.start - 2)
        if earlier.parent is not outermost.parent:
            break
        outermost = earlier
    if outermost.kind == "function":
        return _extent_of_function(scopes, outermost)
    if outermost.kind == "block" and not outermost.outline:  # This is a bare block outside functions.
        return Extent(outermost.start, min(outermost.end + 1, scopes.root.end))
    return _extent_of_statement(scopes, outermost.start, outermost.opening)


def extent_outside_braces(scopes: Scopes, at: int) -> Extent | None:
    """Returns the initializer's statement or constructor around an offset in a class or a namespace.

    It returns None if the offset is in the part that declares, as the `n` of `int n = f();` is.
    """
    start = scopes.statement_start(at)
    if not any(mark in scopes.code[start:at].replace("::", "") for mark in "=(:"):
        return None
    extent = _extent_of_statement(scopes, start, at)
    has_started = extent.braces or any(mark in scopes.code[extent.start : at] for mark in "=(:")
    return extent if extent.start <= at and has_started else None


def _extent_of_statement(scopes: Scopes, start: int, at: int) -> Extent:
    """Returns the constructor whose initializers hold the offset, or else the statement that holds it."""
    limit, inside = scopes.at(start - 1).end, at
    while (mark := _STATEMENT_MARK.search(scopes.code, at, limit)) and mark[0] == "{":
        following = scopes.at(mark.start())
        if following.start > inside:
            break
        if following.kind == "function":
            return _extent_of_function(scopes, following)
        at = following.end + 1
    return Extent(start, mark.start() if mark and mark[0] == ";" else min(at, limit))


def _extent_of_function(scopes: Scopes, braces: Scope) -> Extent:
    end = braces.end + 1
    while handler := _HANDLER.match(scopes.code, end):
        end = scopes.closing.get(handler.end() - 1, scopes.root.end) + 1
    return Extent(start_of_code(scopes.code, braces), min(end, scopes.root.end), braces)


def start_of_code(code: str, braces: Scope) -> int:
    """Returns the offset of a function's `try`, of the colon before its initializers, or of its brace."""
    depth, has_parameters = 0, False
    is_plain = "try" not in braces.outline and braces.signature == braces.outline
    for token in () if is_plain else _HEAD_TOKEN.finditer(code, braces.start, braces.opening):
        depth += (token[0] == "(") - (token[0] == ")")
        if has_parameters and not depth and token[0] in (":", "try"):
            return token.start()
        has_parameters |= token[0] == ")"
    return braces.opening
