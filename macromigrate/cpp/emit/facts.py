"""What the sentence generator may know and show about a C++ check."""

from collections.abc import Collection, Mapping

from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.model import Expr

# Around a #define's parameter in a sentence, to be written as `#parameter`.
PARAMETER_MARK = "\0"


class CppFacts:
    """`owed` gives, by an operand's text, the source that shows its value where the old check printed it."""

    def __init__(self, operands: Operands, lookups: Collection[str], owed: Mapping[str, str]) -> None:
        self.operands = operands
        self._lookups = lookups
        self._owed = owed

    def spelled(self, source: str) -> str:
        parameters = self.operands.parameters
        if "##" in source:
            return ""
        if not self.operands.has_parameter(source) or "#" in source or '"' in source:
            return source
        marked = f"{PARAMETER_MARK}%s{PARAMETER_MARK}"
        return WORD.sub(lambda word: marked % word[0] if word[0] in parameters else word[0], source)

    def truth_predicate(self, expr: Expr) -> str:
        type_ = self.operands.type_of(expr)
        if type_.may_be_null:
            return "not-null"
        if (type_.is_number and type_.kind != "bool") or (expr.kind == "binary" and expr.op in ("&", "%")):
            return "non-zero"
        is_lookup = (
            expr.kind in ("call", "method") and expr.op.partition("<")[0].rpartition(":")[2] in self._lookups
        )
        return "value" if type_.kind in ("optional", "callable") or is_lookup else "true"

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        if expr.text in self._owed:
            return self._owed[expr.text]
        printable = self.operands.type_of(expr).kind in ("integer", "real", "byte", "string")
        return expr.text if printable and not expr.is_literal and self.operands.is_harmless(expr) else None

    def shown_type(self, expr: Expr) -> str | None:
        return None
