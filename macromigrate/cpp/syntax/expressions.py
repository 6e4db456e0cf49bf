"""Parses one C++ expression with tree-sitter. What cannot be read for certain gets the kind `other`."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from macromigrate.cpp.syntax.lexing import mask
from macromigrate.cpp.syntax.parser import syntax_tree, text_of
from macromigrate.cpp.syntax.type_names import NO_TYPE, TypeName, read_type_name, written_type
from macromigrate.expr import Expr, Kind
from macromigrate.text.brackets import without_parentheses

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME_OR_INTEGER = re.compile(r"\w+", re.ASCII)
_NON_ASCII = re.compile(r"[^\0-\x7f]")
# This finds the end of `Get<T>(`, `Box<T>{` or `Box<T>::`.
_AFTER_TEMPLATE = re.compile(r"(?<!-)>\s*(?:[({]|::)")
_WORDS: dict[str, Kind] = {"true": "bool", "false": "bool", "nullptr": "null", "NULL": "null", "nil": "null"}
_LEAVES: dict[str, Kind] = {
    "identifier": "name",
    "qualified_identifier": "name",
    "type_identifier": "name",
    "this": "name",
    "number_literal": "number",
    "string_literal": "string",
    "char_literal": "char",
    "true": "bool",
    "false": "bool",
    "null": "null",
}
_OPERATORS = {"&&": "and", "||": "or", "!": "not", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^"}
_WORD_OPERATORS = frozenset("and or not xor bitand bitor not_eq and_eq or_eq xor_eq".split())
_CASTS = ("static_cast<", "reinterpret_cast<", "const_cast<")
_SURELY_A_TYPE = re.compile(
    r"""  \*[\s\w]*$                                                     # Node* const
        | \b(?:int|long|short|unsigned|signed|float|double|char|bool)\b
        | \b(?:s?size|ptrdiff|off|wchar|u?int\w+|char\d+)_t$             # std::size_t
    """,
    re.X,
)
_NOT_TEMPLATE_ARGUMENTS = r"\|\||&&\s*[\w(!*]|\?"
_WITH_OPERANDS = ("update_expression", "conditional_expression", "assignment_expression", "comma_expression")
_LONGEST = 4000
_DEEPEST = 48
_PREFIX = "_=("

STRING_LITERALS = re.compile(r'(?:(?:u8)?R?"_*"\s*)+')


class _Ambiguous(Exception):
    """The text parsed, but a compiler may read it differently: `a<b>(c)` is a call or two comparisons."""


@lru_cache(maxsize=4096)
def parse(text: str) -> Expr:
    """Parses the text as one expression. Text that does not parse gives an expression of kind `other`."""
    if _NAME_OR_INTEGER.fullmatch(text):
        return Expr("number" if text[0].isdigit() else _WORDS.get(text, "name"), text)
    code = mask(text)
    if STRING_LITERALS.fullmatch(code):
        return Expr("string", text)
    if len(text) > _LONGEST:
        return Expr("other", text)
    # `a < b && c > d` can parse as a template. We take a `<` between spaces for a comparison, and show
    # the parser a `>` instead, which has the same precedence.
    plain = for_the_grammar(code.replace(" < ", " > "))
    # Only in parentheses does the grammar read `*p = q` as an assignment.
    root = syntax_tree(f"{_PREFIX}{plain});")
    node = root and root.named_descendant_for_byte_range(len(_PREFIX) - 1, len(_PREFIX) + len(plain) + 1)
    if node is None or node.type != "parenthesized_expression":
        return Expr("other", text)
    return _checked(node, _PREFIX + text, 0, text)


def for_the_grammar(code: str) -> str:
    """Returns masked code with one byte for each character, and with no raw string left in it."""
    return (code if code.isascii() else _NON_ASCII.sub("_", code)).replace('R"', '"_')


def expression_of(node: "Node", source: str = "", shift: int = 0) -> Expr:
    """Converts a node to an expression, taking its text from `source`, which starts at the byte `shift`.

    Without a source, the text is the one that the parser got, in which literals are masked.
    """
    if not source:
        source, shift = text_of(node), node.start_byte
    return _checked(node, source, shift, source[node.start_byte - shift : node.end_byte - shift])


def _checked(node: "Node", source: str, shift: int, text: str) -> Expr:
    """Converts a node, or returns an expression of kind `other` if the grammar may have misread it."""
    try:
        expr = _Converter(source, shift).convert(node, _DEEPEST)
    except _Ambiguous:
        return Expr("other", text)
    may_be_misread = "<" in text or "or" in text or "and" in text or "not" in text
    return Expr("other", text) if may_be_misread and any(map(_is_misread, expr.walk())) else expr


def _is_misread(part: Expr) -> bool:
    """Says whether the grammar took an operator for a name or for part of one."""
    if part.kind in ("unary", "binary"):
        return False
    # Where no operator can stand, the grammar accepts `or` as the name of a variable or a function.
    if part.op in _WORD_OPERATORS or part.text in _WORD_OPERATORS:
        return True
    # `a<b && c > (d)` holds two comparisons, though the grammar reads it as a call of a template.
    name = part.op if part.kind in ("call", "method", "member") else part.text
    return name.endswith("<") or (name.endswith(">") and bool(re.search(_NOT_TEMPLATE_ARGUMENTS, name)))


class _Converter:
    """Turns nodes into expressions. `source` holds their text, from the byte `shift` on."""

    def __init__(self, source: str, shift: int) -> None:
        self.source = source
        self.shift = shift

    def text(self, node: "Node") -> str:
        return self.source[node.start_byte - self.shift : node.end_byte - self.shift]

    def each(self, nodes: list["Node"], depth: int) -> tuple[Expr, ...]:
        return tuple([self.convert(node, depth) for node in nodes])

    def convert(self, node: "Node", depth: int) -> Expr:
        type_, text = node.type, self.text(node)
        if kind := _LEAVES.get(type_):
            return Expr(kind, text, node=node)
        children, depth = node.children, depth - 1
        if depth < 0:
            return Expr("other", text)
        if type_ == "field_expression":
            field, holder = self.text(children[2]).removeprefix("template "), self.each(children[:1], depth)
            return Expr("member", text, field, holder, children[1].type == "->", node)
        if type_ == "call_expression":
            return self._call(node, text, depth)
        if type_ == "binary_expression":
            return self._binary(node, text, depth)
        if type_ == "parenthesized_expression":
            return self.convert(children[1], depth)
        if type_ in ("unary_expression", "pointer_expression"):
            operator, operand = children[0].type, self.convert(children[1], depth)
            if operator == "-" and operand.kind == "number":
                return Expr("number", text, node=node)
            return Expr("unary", text, _OPERATORS.get(operator, operator), (operand,), node=node)
        if type_ == "subscript_expression":
            return Expr(
                "index", text, "", self.each([children[0], *children[1].named_children], depth), node=node
            )
        if type_ == "cast_expression":
            to = self.text(children[1])
            # `(a) & b` is a cast only if `a` is a type.
            if self.text(children[-1])[0] in "-+*&" and not _SURELY_A_TYPE.search(to):
                raise _Ambiguous
            return Expr("cast", text, to, self.each(children[-1:], depth), node=node)
        if type_ == "concatenated_string" and all(child.type == "string_literal" for child in children):
            return Expr("string", text, node=node)
        # The grammar reads `sizeof(int) - 1` as the size of the cast `(int)-1`.
        if type_ == "sizeof_expression" and children[1].type == "cast_expression":
            raise _Ambiguous
        parts = self.each(node.named_children, depth) if type_ in _WITH_OPERANDS else ()
        return Expr("other", text, "?" if type_ == "conditional_expression" else type_, parts, node=node)

    def _call(self, node: "Node", text: str, depth: int) -> Expr:
        callee, listed = node.children[:2]
        arguments = self.each(listed.named_children, depth)
        if callee.type == "field_expression":
            member = self.convert(callee, depth)
            if not member.args:
                return Expr("other", text)
            return Expr("method", text, member.op, member.args + arguments, member.by_arrow, node)
        name = self.text(callee)
        if name.startswith(_CASTS) and len(arguments) == 1:
            return Expr("cast", text, name[name.find("<") + 1 : -1].strip(), arguments, node=node)
        return Expr("call", text, name, arguments, node=node)

    def _binary(self, node: "Node", text: str, depth: int) -> Expr:
        left, symbol, right = node.children
        operator, after = self.text(symbol), symbol.end_byte - self.shift
        if operator in ("<", ">"):
            chained = left.type == "binary_expression" and left.children[1].type in ("<", ">")
            splits_shift = self.source.startswith(">>", after - 2)  # This happens in `a<b | c >> 1`.
            if chained or splits_shift or (symbol.type == "<" and _AFTER_TEMPLATE.search(self.source, after)):
                raise _Ambiguous
        return Expr(
            "binary", text, _OPERATORS.get(operator, operator), self.each([left, right], depth), node=node
        )


def callee_of(call: Expr) -> Expr:
    """Returns what a call calls, as an expression: the `*matrix` of `(*matrix)(0, 1)`."""
    callee = call.node and call.node.children[0]
    return expression_of(callee, call.op, callee.start_byte) if callee else Expr("name", call.op)


def name_in(expr: Expr) -> TypeName:
    """Returns the name in an expression: the `size` of `v.size()`, or the type `int` of `(int)x`."""
    text, node = expr.text if expr.kind == "name" else expr.op, expr.node
    if node is None or text.replace("::", "_").isidentifier():
        return read_type_name(text)
    if expr.kind == "cast" and node.type == "cast_expression":
        return written_type(node.children[1])
    node = node.children[0] if node.type == "call_expression" else node
    written = written_type(node.children[2] if node.type == "field_expression" else node)
    if expr.kind != "cast":
        return written
    arguments = written.path[-1].arguments if written.path else None
    return arguments[0] if arguments else NO_TYPE


def standard_name(expr: Expr) -> str:
    """Returns the name of a variable or a called function without `std::`: `max` for `std::max<T>(a, b)`."""
    name = expr.op.partition("<")[0] if expr.kind == "call" else expr.text
    return name.removeprefix("::").removeprefix("std::")


def has_bare_comma(text: str) -> bool:
    """Says whether a comma would split the text as a macro's argument, as in `Pair<int, int>()`."""
    return "," in text and "," in without_parentheses(mask(text))


def is_parenthesized(text: str) -> bool:
    """Says whether one pair of parentheses encloses the whole text, which is not so in `(a) + (b)`."""
    return text.startswith("(") and without_parentheses(mask(text)) == "@"
