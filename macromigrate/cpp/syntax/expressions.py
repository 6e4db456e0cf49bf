"""Reads one expression with tree-sitter. What it cannot read for sure is opaque, of kind `other`."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from macromigrate.cpp.syntax.lexing import mask
from macromigrate.cpp.syntax.parser import syntax_tree
from macromigrate.expr import Expr, Kind
from macromigrate.text.brackets import without_parentheses

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME_OR_INTEGER = re.compile(r"\w+", re.ASCII)
_NON_ASCII = re.compile(r"[^\0-\x7f]")
_MUTATION = re.compile(
    r"""  \+\+ | --
        | (?<![=!<>\[])=(?!=)    # a = b or a += b, but not a <= b or the capture [=]
        | <<= | >>=
    """,
    re.X,
)
_LAMBDA = re.compile(
    r"""\[[^\[\]]*\]    # [&]
        [^{}\[\]]*      # (int n) mutable
        \{.*\}          # { ++n; }
    """,
    re.S | re.X,
)
_AFTER_TEMPLATE = re.compile(r"(?<!-)>\s*(?:[({]|::)")  # The end of `Get<T>(`, `Box<T>{` or `Box<T>::`.
_CALL = re.compile(r"[\w>\])]\s*\(")
_WORDS: dict[str, Kind] = {"true": "bool", "false": "bool", "nullptr": "null", "NULL": "null", "nil": "null"}
_LEAVES: dict[str, Kind] = {
    "identifier": "name",
    "qualified_identifier": "name",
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
_LONGEST = 4000
_DEEPEST = 48
_PREFIX = "_=("

STRING_LITERALS = re.compile(r'(?:(?:u8)?R?"_*"\s*)+')


class _Ambiguous(Exception):
    """The parse has no error, but C++ may read it otherwise, as it does a template's arguments."""


@lru_cache(maxsize=4096)
def parse(text: str) -> Expr:
    """The expression that `text` is."""
    if _NAME_OR_INTEGER.fullmatch(text):
        return Expr("number" if text[0].isdigit() else _WORDS.get(text, "name"), text)
    code = mask(text)
    if STRING_LITERALS.fullmatch(code):
        return Expr("string", text)
    if len(text) > _LONGEST:
        return Expr("other", text)
    # `a < b && c > d` can parse as a template. A spaced `<` never is one, and `>` binds the same way.
    plain = code.replace(" < ", " > ").replace('R"', '"_')
    if not plain.isascii():
        plain = _NON_ASCII.sub("_", plain)
    # Only in parentheses does the grammar read `*p = q` as an assignment.
    root = syntax_tree(f"{_PREFIX}{plain});")
    node = root and root.named_descendant_for_byte_range(len(_PREFIX) - 1, len(_PREFIX) + len(plain) + 1)
    if node is None or node.type != "parenthesized_expression":
        return Expr("other", text)
    try:
        expr = _convert(node, _PREFIX + text, _DEEPEST)
    except _Ambiguous:
        return Expr("other", text)
    may_be_misread = "<" in plain or "or" in code or "and" in code or "not" in code
    return Expr("other", text) if may_be_misread and any(map(_is_misread, expr.walk())) else expr


def _is_misread(part: Expr) -> bool:
    """Whether the grammar took an operator for part of a name."""
    if part.kind in ("unary", "binary"):
        return False
    # The grammar takes `or` for a name where no operator can stand, and it would then pass for one.
    if part.op in _WORD_OPERATORS or part.text in _WORD_OPERATORS:
        return True
    # `a<b && c > (d)` is no call of a template.
    name = part.op if part.kind in ("call", "method", "member") else part.text
    return name.endswith("<") or (name.endswith(">") and bool(re.search(_NOT_TEMPLATE_ARGUMENTS, name)))


def _convert(node: "Node", source: str, depth: int) -> Expr:
    type_, text = node.type, source[node.start_byte : node.end_byte]
    if kind := _LEAVES.get(type_):
        return Expr(kind, text)
    children, depth = node.children, depth - 1
    if depth < 0:
        return Expr("other", text)
    if type_ == "field_expression":
        field = source[children[2].start_byte : node.end_byte].removeprefix("template ")
        return Expr("member", text, field, (_convert(children[0], source, depth),), children[1].type == "->")
    if type_ == "call_expression":
        return _call(children, text, source, depth)
    if type_ == "binary_expression":
        return _binary(children, text, source, depth)
    if type_ == "parenthesized_expression":
        return _convert(children[1], source, depth)
    if type_ in ("unary_expression", "pointer_expression"):
        operator, operand = children[0].type, _convert(children[1], source, depth)
        if operator == "-" and operand.kind == "number":
            return Expr("number", text)
        return Expr("unary", text, _OPERATORS.get(operator, operator), (operand,))
    if type_ == "subscript_expression":
        parts = (children[0], *children[1].named_children)
        return Expr("index", text, "", tuple([_convert(part, source, depth) for part in parts]))
    if type_ == "cast_expression":
        to = source[children[1].start_byte : children[1].end_byte]
        # `(a) & b` is a cast only if `a` is a type.
        if source[children[-1].start_byte] in "-+*&" and not _SURELY_A_TYPE.search(to):
            raise _Ambiguous
        return Expr("cast", text, to, (_convert(children[-1], source, depth),))
    if type_ == "concatenated_string" and all(child.type == "string_literal" for child in children):
        return Expr("string", text)
    if type_ == "sizeof_expression" and children[1].type == "cast_expression":  # `sizeof(int) - 1`
        raise _Ambiguous
    if type_ == "update_expression":
        return Expr("other", text, type_, (_convert(node.named_children[0], source, depth),))
    if type_ == "conditional_expression":
        return Expr(
            "other", text, "?", tuple([_convert(part, source, depth) for part in node.named_children])
        )
    return Expr("other", text, type_)


def _call(children: list["Node"], text: str, source: str, depth: int) -> Expr:
    callee = children[0]
    arguments = tuple([_convert(argument, source, depth) for argument in children[1].named_children])
    if callee.type == "field_expression":
        member = _convert(callee, source, depth)
        return (
            Expr("method", text, member.op, member.args + arguments, member.by_arrow)
            if member.args
            else Expr("other", text)
        )
    name = source[callee.start_byte : callee.end_byte]
    if name.startswith(_CASTS) and len(arguments) == 1:
        return Expr("cast", text, name[name.find("<") + 1 : -1].strip(), arguments)
    return Expr("call", text, name, arguments)


def _binary(children: list["Node"], text: str, source: str, depth: int) -> Expr:
    left, symbol, right = children
    operator = source[symbol.start_byte : symbol.end_byte]
    if operator in ("<", ">"):
        chained = left.type == "binary_expression" and left.children[1].type in ("<", ">")
        splits_shift = source.startswith(">>", symbol.start_byte - 1)  # `a<b | c >> 1`
        if (
            chained
            or splits_shift
            or (symbol.type == "<" and _AFTER_TEMPLATE.search(source, symbol.end_byte))
        ):
            raise _Ambiguous
    operands = (_convert(left, source, depth), _convert(right, source, depth))
    return Expr("binary", text, _OPERATORS.get(operator, operator), operands)


def standard_name(expr: Expr) -> str:
    """What a name or a call's callee is called, less any `std::`."""
    name = expr.op.partition("<")[0] if expr.kind == "call" else expr.text
    return name.removeprefix("::").removeprefix("std::")


def mutates(text: str) -> bool:
    """Whether an increment or an assignment stands in the expression, outside any lambda's body."""
    if "=" not in text and "++" not in text and "--" not in text:
        return False
    return bool(_MUTATION.search(_LAMBDA.sub("", mask(text))))


def calls(text: str) -> bool:
    return "(" in text and bool(_CALL.search(mask(text)))


def has_bare_comma(text: str) -> bool:
    """Whether the preprocessor would split the text, were it an argument."""
    return "," in text and "," in without_parentheses(mask(text))


def is_parenthesized(text: str) -> bool:
    return text.startswith("(") and without_parentheses(mask(text)) == "@"
