"""How an operand can be handled: copied, shown in a message, or put beside an operator."""

import re
from collections.abc import Collection

from macromigrate.cpp.semantic.inference import Evidence
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.types import PLAIN_KINDS, Type
from macromigrate.cpp.syntax.expressions import has_bare_comma, is_parenthesized, parse, standard_name
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.model import Expr
from macromigrate.text.brackets import without_parentheses

# Around a #define's parameter in a sentence, to be written as `#parameter`.
PARAMETER_MARK = "\0"
_ARITHMETIC = ("*", "/", "%", "+", "-")
_WORD_OPERATOR = r"\b(?:and|or|xor|bitand|bitor|not_eq)\b"
_LOOSE_OPERATOR = r"[|&^?=<>,]|" + _WORD_OPERATOR
_ANY_OPERATOR = r'\S\s*[^\w\s@.:"]|' + _WORD_OPERATOR
_POINTS_INSIDE = ("c_str", "data", "get", "begin", "end", "cbegin", "cend", "rbegin", "rend", "find")
_VIEWS = ("view", "span", "ref", "piece")


class Operands:
    """Also the `Facts` that the sentence generator asks for."""

    def __init__(
        self, evidence: Evidence, macros: Macros, parameters: tuple[str, ...], lookups: Collection[str]
    ) -> None:
        self.evidence = evidence
        self.macros = macros
        self.parameters = parameters
        self._lookups = lookups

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

    def hides_operator(self, text: str, beyond_arithmetic: bool) -> bool:
        """Whether a macro or parameter, with no parentheses around it, may bring a binary operator."""
        pattern = _LOOSE_OPERATOR if beyond_arithmetic else _ANY_OPERATOR
        return self.has_bare_parameter(text) or self.macros.hides(pattern, text)

    def compared(self, text: str) -> str:
        return self.tight(text, _ARITHMETIC)

    def is_known_pointer(self, expr: Expr) -> bool:
        return self.evidence.type_of(expr).kind in ("pointer", "smart")

    def is_never_null(self, expr: Expr) -> bool:
        return expr.kind == "string" or (expr.kind == "method" and expr.op == "c_str")

    def copy_differs(self, type_: Type) -> bool:
        """Whether a copy would not compile, or might not be the same object."""
        if not type_.copyable:
            return True
        if type_.kind != "class":
            return False
        known = self.evidence.known
        return known.is_risky_class(type_.name) or (type_.reference and not known.classes(type_.name))

    def must_not_be_copied(self, expr: Expr, other: Expr) -> bool:
        """Evidence against a comparison macro that copies its operands, and prints them when it fails."""
        if expr.is_literal:
            return expr.kind == "null"
        type_ = self.evidence.type_of(expr)
        if type_.is_number:
            return False
        is_moved = expr.kind == "call" and standard_name(expr) in ("move", "forward")
        if is_moved or self.copy_differs(type_) or self._dangles(expr):
            return True
        if type_.kind == "pointer":
            # A copied 0 is no null pointer, and a null C string crashes the message.
            return other.kind == "number" or (type_.is_c_string and not self.is_never_null(expr))
        if type_.kind == "unknown" and (type_.reference or (expr.kind, expr.op) == ("unary", "*")):
            return self.evidence.type_of(other).kind not in PLAIN_KINDS
        if type_.kind in ("container", "value"):
            return type_.name in self.evidence.known.unreachable_printers
        return type_.kind == "class" and type_.reference

    def _dangles(self, expr: Expr) -> bool:
        """Whether the value may point into a temporary, which dies before a copy of the value is used."""
        if expr.kind == "other" and not expr.args:
            return bool(re.search(r"[)}]\s*\.\s*(?:c_str|data)\s*\(|view\s*\{", mask(expr.text)))
        is_view = (
            expr.kind in ("call", "cast", "method") and expr.args and "(" in expr.text and _is_view(expr.op)
        )
        if (
            is_view
            or (expr.kind == "method" and expr.op in _POINTS_INSIDE)
            or (expr.kind, expr.op) == ("unary", "&")
        ):
            return any(part.kind in ("call", "method", "binary", "other") for part in expr.args[0].walk())
        passes_through = (
            expr.kind == "cast" or expr.op in ("+", "-", "?") or (expr.kind, expr.op) == ("method", "substr")
        )
        return passes_through and any(map(self._dangles, expr.args))

    def spelled(self, source: str) -> str:
        if "##" in source:
            return ""
        if not self.has_parameter(source) or "#" in source or '"' in source:
            return source
        return WORD.sub(
            lambda word: word[0].join([PARAMETER_MARK] * 2) if word[0] in self.parameters else word[0], source
        )

    def truth_predicate(self, expr: Expr) -> str:
        kind = self.evidence.type_of(expr).kind
        if kind in ("pointer", "smart"):
            return "not-null"
        if kind in ("integer", "real", "char") or (expr.kind == "binary" and expr.op in ("&", "%")):
            return "non-zero"
        is_lookup = (
            expr.kind in ("call", "method") and expr.op.partition("<")[0].rpartition(":")[2] in self._lookups
        )
        return "value" if kind == "optional" or is_lookup else "true"

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        type_ = self.evidence.type_of(expr)
        printable = type_.is_number or type_.kind in ("string", "view") or self.is_never_null(expr)
        return expr.text if printable and not expr.is_literal and self.evidence.is_pure(expr) else None

    def shown_type(self, expr: Expr) -> str | None:
        return None


def _is_view(name: str) -> bool:
    return name.partition("<")[0].lower().endswith(_VIEWS)
