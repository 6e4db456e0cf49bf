"""The operands of one check: their types, and how to spell them safely beside an operator or a comma."""

import re
from collections.abc import Collection

from macromigrate.cpp.semantic.copying import may_be_atomic
from macromigrate.cpp.semantic.effects import is_harmless
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import declarations_of, type_of
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import type_named
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.expressions import has_bare_comma, is_parenthesized, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.type_names import read_type_name
from macromigrate.expr import Expr
from macromigrate.text.brackets import without_parentheses

_ARITHMETIC = ("*", "/", "%", "+", "-")
_WORD_OPERATOR = r"\b(?:and|or|xor|bitand|bitor|not_eq)\b"
_LOOSE_OPERATOR = r"[|&^?=<>,]|" + _WORD_OPERATOR
_ANY_OPERATOR = r'\S\s*[^\w\s@.:"]|' + _WORD_OPERATOR


def _is_class_constant(symbol: Symbol) -> bool:
    declaration = symbol.declaration
    return symbol.home.context == "class" and "static" in declaration.traits and declaration.type.is_const


class Operands:
    def __init__(self, place: Place, macros: Macros) -> None:
        self.place = place
        self.macros = macros
        self.parameters = place.parameters

    def type_of(self, expr: Expr) -> Type:
        return type_of(expr, self.place)

    def symbols_of(self, expr: Expr) -> list[Symbol]:
        """The declarations that a name, a member or a call may mean. Empty unless all of them are in view."""
        if expr.kind not in ("name", "member", "call", "method"):
            return []
        try:
            found = declarations_of(expr, self.place)
        except TooDeep:
            return []
        symbols = [each.symbol for each in found if each.symbol and each.kind != "opaque"]
        return symbols if len(symbols) == len(found) else []

    def is_harmless(self, expr: Expr) -> bool:
        return is_harmless(expr, self.place)

    def is_never_null(self, expr: Expr) -> bool:
        return (
            expr.kind == "string"
            or (expr.kind, expr.op) == ("method", "c_str")
            or self.type_of(expr).kind == "array"
        )

    def referable(self, text: str) -> str:
        """The text, safe to bind a reference to. A `static const int` may have no definition to link."""
        expr = parse(text)
        if expr.kind not in ("name", "member"):
            return text
        if self.type_of(expr).kind == "integer":
            return f"+{text}" if any(map(_is_class_constant, self.symbols_of(expr))) else text
        return f"std::decay_t<decltype({text})>({text})" if self._is_dependent_constant(expr) else text

    def _is_dependent_constant(self, expr: Expr) -> bool:
        """`T::kRank`"""
        path = read_type_name(expr.text).path if expr.kind == "name" and "::" in expr.text else ()
        if not path or self.type_of(expr).is_known or may_be_atomic(parse(path[-1].name), self.place):
            return False
        try:
            owner = type_named(path[:-1], self.place)
        except TooDeep:
            return False
        return bool(owner.spelling) and not owner.is_known  # A template's parameter.

    def fresh_name(self, wanted: str, code: str) -> str:
        """A name for a variable of ours, which hides nothing that `code` uses."""
        while re.search(rf"\b{wanted}\b", code) or self.place.is_macro(wanted):
            wanted += "_"
        return wanted

    def has_parameter(self, text: str) -> bool:
        return bool(self.parameters) and any(word in self.parameters for word in WORD.findall(mask(text)))

    def has_bare_parameter(self, text: str) -> bool:
        """Outside parentheses a parameter may bring any operator with it."""
        return self.has_parameter(text) and self.has_parameter(without_parentheses(mask(text)))

    def protected(self, text: str) -> str:
        """The text, safe as one argument of a macro."""
        # A check nested in a lambda expands to commas that only these parentheses protect.
        holds_statements = ";" in text and ";" in without_parentheses(mask(text))
        return (
            f"({text})" if has_bare_comma(text) or holds_statements or self.macros.hides(",", text) else text
        )

    def tight(self, text: str, allowed: Collection[str] = ()) -> str:
        """The text, safe beside an operator. Binary operators in `allowed` bind tightly enough."""
        expr = parse(text)
        if is_parenthesized(text):
            return text
        if expr.kind == "other":
            loose = not re.fullmatch(r"[\w:.@]+", without_parentheses(mask(text)).replace("->", "."))
        else:
            loose = expr.op == "not" or (expr.kind == "binary" and expr.op not in allowed)
        return f"({text})" if loose or self.hides_operator(text, bool(allowed)) else text

    def before_dot(self, text: str) -> str:
        """The text, safe to call a method on."""
        has_prefix = parse(text).kind in ("unary", "cast") and not is_parenthesized(text)
        return f"({text})" if has_prefix else self.tight(text)

    def hides_operator(self, text: str, beyond_arithmetic: bool) -> bool:
        """Whether a macro or parameter, with no parentheses around it, may bring a binary operator."""
        pattern = _LOOSE_OPERATOR if beyond_arithmetic else _ANY_OPERATOR
        return self.has_bare_parameter(text) or self.macros.hides(pattern, text)

    def compared(self, text: str) -> str:
        return self.tight(text, _ARITHMETIC)
