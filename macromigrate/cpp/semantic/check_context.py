"""Answers questions about the expressions of one check, and spells them safely beside other code."""

import re
from collections.abc import Collection, Iterable

from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import declarations_of, type_of
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.rereading import MOVES, may_read_again
from macromigrate.cpp.semantic.resolution import type_named
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.building import call, parenthesized, prefixed, static_cast
from macromigrate.cpp.syntax.expressions import has_bare_comma, is_parenthesized, name_in, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.expr import Expr
from macromigrate.text.brackets import without_parentheses
from macromigrate.text.search import find_pattern

ARITHMETIC = ("*", "/", "%", "+", "-")
_PASSING_ON = ("?", "comma_expression")  # These give one of their later operands as it is.
_AFTER_STATIC = r"\s+[\w\s:]*?\bconst\b[\w\s:]*?\b(?P<name>\w+)\s*[={]"
_CONSTANT_NAME = r"k[A-Z]\w*|[A-Z][A-Z\d_]{2,}"
_WORD_OPERATOR = r"\b(?:and|or|xor|bitand|bitor|not_eq)\b"
_LOOSE_OPERATOR = r"[|&^?=<>,]|" + _WORD_OPERATOR
_ANY_OPERATOR = r'\S\s*[^\w\s@.:"]|' + _WORD_OPERATOR


def _may_name_a_variable(expr: Expr) -> bool:
    return expr.kind in ("name", "member") or expr.op in _PASSING_ON


def _is_class_constant(symbol: Symbol) -> bool:
    declaration = symbol.declaration
    is_static = symbol.home.context == "class" and "static" in declaration.traits
    # From C++17 on, which every target needs, a `constexpr` member is its own definition.
    return is_static and declaration.type.is_const and declaration.traits.isdisjoint(("constexpr", "inline"))


class _ClassConstants:
    """Keeps the names that the files in view declare as `static const int name = 1;` does."""

    def __init__(self, view: View) -> None:
        found = (each for file in view.files for each in find_pattern(file.code, "static", _AFTER_STATIC))
        self.names = {each["name"] for each in found}


class _Volatiles:
    """Knows whether the view's own file declares anything `volatile`, which `asm volatile(...)` does not."""

    def __init__(self, view: View) -> None:
        self.are_declared = any(find_pattern(view.table.file.code, "volatile", r"\b(?!\s*\()"))


class CheckContext:
    """Holds the place of one check, and the macros that are in force there."""

    def __init__(self, place: Place, macros: Macros) -> None:
        self.place = place
        self.macros = macros
        self.parameters = place.parameters

    def type_of(self, expr: Expr) -> Type:
        return type_of(expr, self.place)

    def symbols_of(self, expr: Expr) -> list[Symbol]:
        """Returns what a name, a member or a call may mean, or nothing unless all of that is in view."""
        if expr.kind not in ("name", "member", "call", "method"):
            return []
        try:
            found = declarations_of(expr, self.place)
        except TooDeep:
            return []
        symbols = [each.symbol for each in found if each.symbol and each.kind != "opaque"]
        return symbols if len(symbols) == len(found) else []

    def may_be_declared(self, name: str) -> bool:
        """Says whether a lookup finds anything of that name, even something that it cannot read."""
        try:
            return any(each.symbol for each in declarations_of(Expr("name", name), self.place))
        except TooDeep:
            return True

    def members_of(self, holder: Expr, name: str) -> list[Symbol]:
        return self.symbols_of(Expr("member", "", name, (holder,)))

    def is_harmless(self, expr: Expr) -> bool:
        """Says whether the expression may be evaluated a second time."""
        return may_read_again(expr, self.place)

    def is_never_null(self, expr: Expr) -> bool:
        return (
            expr.kind == "string"
            or (expr.kind, expr.op) == ("method", "c_str")
            or self.type_of(expr).kind == "array"
        )

    def may_be_volatile(self, expr: Expr) -> bool:
        """Says whether a part of it is `volatile`, or its type is unknown in a file that has such values."""
        if any(self.type_of(part).is_volatile for part in expr.walk()):
            return True
        return not self.type_of(expr).is_known and self.place.view.analysis(_Volatiles).are_declared

    def referable(self, expr: Expr) -> Expr:
        """Respells what no reference may bind to, such as a `static const int` that has no definition."""
        meant = self._through_macro(expr)
        type_ = self.type_of(meant)
        moved = self.type_of(expr.args[0]) if expr.op in MOVES and expr.args else type_
        if moved.is_volatile and type_.kind == "integer":  # No const reference takes a volatile rvalue.
            return prefixed("+", self.tight(expr))
        if not _may_name_a_variable(meant):
            return expr
        if (type_.is_scalar and self._is_known_constant(meant)) or self.is_unseen_constant(meant):
            is_promoted = type_.kind in ("integer", "real")
            return (
                prefixed("+", self.tight(expr))
                if is_promoted
                else call(f"std::decay_t<decltype({expr.text})>", expr)
            )
        if type_.is_known or meant.op in _PASSING_ON or not self._may_be_class_constant(meant):
            return expr
        # Only a number or an enum is copied, since a value of another type may not allow it.
        declared = f"decltype({expr.text})"
        return static_cast(
            f"std::conditional_t<std::is_scalar_v<{declared}>, {declared}, const {declared}&>", expr
        )

    def _through_macro(self, expr: Expr) -> Expr:
        """Returns the `Grid::rank` that `RANK` or `SAME(Grid::rank)` expands to, or else the expression."""
        bodies: list[str] = []
        if expr.kind == "name":
            bodies = [each.body for each in self.place.view.defines(expr.text) if each.parameters is None]
        elif expr.kind == "call":
            bodies = list(self.macros.expansions(expr.op, [each.source for each in expr.args]))
        meant = parse(bodies[0].strip()) if len(bodies) == 1 else expr
        return meant if _may_name_a_variable(meant) else expr

    def is_unseen_constant(self, expr: Expr) -> bool:
        """Says whether it is like `Mode::kFast` or `proto::FAILED`, and its declaration cannot be found.

        We assume that such a constant is an enumerator or a number, which may be copied.
        """
        owner, _, name = expr.text.rpartition("::")
        if not (owner and expr.kind == "name" and re.fullmatch(_CONSTANT_NAME, name)):
            return False
        return not (self.symbols_of(expr) or self.place.is_macro(name) or self.has_parameter(expr.text))

    def _is_known_constant(self, expr: Expr) -> bool:
        if expr.op in _PASSING_ON:
            return any(map(self._is_known_constant, expr.args[1:]))
        return expr.kind in ("name", "member") and any(map(_is_class_constant, self.symbols_of(expr)))

    def _may_be_class_constant(self, expr: Expr) -> bool:
        """Says whether it may be a `static const` member, as `T::kRank` and `this->kRank` may."""
        if symbols := self.symbols_of(expr):
            return any(map(_is_class_constant, symbols))
        path = name_in(expr).path if expr.kind == "name" and "::" in expr.text else ()
        name = expr.op if expr.kind == "member" else path[-1].name if path else ""
        if re.fullmatch(_CONSTANT_NAME, name) or (
            name and name in self.place.view.analysis(_ClassConstants).names
        ):
            return True
        try:
            owner = type_named(path[:-1], self.place)
        except TooDeep:
            return False
        return bool(owner.spelling) and not owner.is_known

    def fresh_name(self, wanted: str, beside: Iterable[Expr]) -> str:
        """Returns a name for a variable of ours, which hides nothing that those expressions use."""
        used = self.macros.words_used_by(beside)
        while wanted in used or self.place.is_macro(wanted):
            wanted += "_"
        return wanted

    def has_parameter(self, text: str) -> bool:
        """Says whether the code uses a parameter of the #define that the check is in."""
        return bool(self.parameters) and any(word in self.parameters for word in WORD.findall(mask(text)))

    def protected(self, expr: Expr) -> Expr:
        """Adds parentheses if the preprocessor could split it into several of a macro's arguments."""
        source = expr.source
        # A check nested in a lambda expands to commas that only these parentheses protect.
        holds_statements = ";" in source and ";" in without_parentheses(mask(source))
        may_split = has_bare_comma(source) or holds_statements or self.macros.hides(",", source)
        return parenthesized(expr) if may_split else expr

    def tight(self, expr: Expr, allowed: Collection[str] = ()) -> Expr:
        """Adds parentheses if an operator beside it could split it, unless its own is in `allowed`."""
        if is_parenthesized(expr.source):
            return expr
        if expr.kind == "other":
            outline = without_parentheses(mask(expr.source)).replace("->", ".")
            loose = not re.fullmatch(r"[\w:.@]+", outline)
        else:
            loose = expr.op == "not" or (expr.kind == "binary" and expr.op not in allowed)
        return parenthesized(expr) if loose or self.hides_operator(expr.source, bool(allowed)) else expr

    def compared(self, expr: Expr) -> Expr:
        """Adds parentheses if a comparison beside it could split it."""
        return self.tight(expr, ARITHMETIC)

    def before_dot(self, expr: Expr) -> Expr:
        """Adds parentheses if `.method()` after it would apply to only a part of it."""
        has_prefix = expr.kind in ("unary", "cast") and not is_parenthesized(expr.source)
        return parenthesized(expr) if has_prefix else self.tight(expr)

    def hides_operator(self, text: str, beyond_arithmetic: bool) -> bool:
        """Says whether a macro or parameter, with no parentheses around it, may bring a binary operator."""
        if self.has_parameter(text) and self.has_parameter(without_parentheses(mask(text))):
            return True
        return self.macros.hides(_LOOSE_OPERATOR if beyond_arithmetic else _ANY_OPERATOR, text)
