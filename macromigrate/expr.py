"""Describes a check as both languages read it: its expressions, and the parts of its message."""

from collections.abc import Iterable
from typing import Any, Literal

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})

Kind = Literal[
    "name", "number", "string", "char", "bool", "null",
    "member", "method", "call", "index", "cast", "unary", "binary", "other",
]  # fmt: skip
_LITERALS = frozenset({"number", "string", "char", "bool", "null"})


# These are built many times for each check, and a plain class costs half as much as a NamedTuple.
class Expr:
    """Holds an expression, without its outer parentheses.

    `op` is the operator (logic is spelled `and`, `or`, `not`), the member's or callee's name, or a cast's
    type. The object of a member, method or index is `args[0]`, reached `by_arrow` in `p->size`.
    `node` is the parser's own, for what these fields do not say. An expression that we made up has none.
    `source` is how it is written out, which is its `text` with any parentheses and comments around that.
    """

    __slots__ = ("args", "by_arrow", "is_literal", "kind", "node", "op", "source", "text")

    def __init__(
        self,
        kind: Kind,
        text: str,
        op: str = "",
        args: tuple["Expr", ...] = (),
        by_arrow: bool = False,
        node: Any = None,
    ) -> None:
        self.kind = kind
        self.text = self.source = text
        self.op = op
        self.args = args
        self.by_arrow = by_arrow
        self.node = node
        self.is_literal = kind in _LITERALS

    def __str__(self) -> str:
        return self.source

    def written_as(self, source: str) -> "Expr":
        """Returns the same expression with another source, such as one in parentheses."""
        copy = Expr(self.kind, self.text, self.op, self.args, self.by_arrow, self.node)
        copy.source = source
        return copy

    def walk(self) -> list["Expr"]:
        """Lists the expression and all its parts."""
        parts = [self]
        for part in parts:
            parts += part.args
        return parts


class Part:
    """Holds a piece of a message: text, or the source of a value with the printf conversion it was given.

    A value of a C++ check also has its `expr`.
    """

    __slots__ = ("conversion", "expr", "is_generated", "is_value", "text")

    def __init__(
        self,
        text: str,
        is_value: bool = False,
        conversion: str = "",
        is_generated: bool = False,
        expr: Expr | None = None,
    ) -> None:
        self.text = text
        self.is_value = is_value
        self.conversion = conversion
        self.is_generated = is_generated
        self.expr = expr


def value_part(expr: Expr, conversion: str = "", is_generated: bool = False) -> Part:
    return Part(expr.source, True, conversion, is_generated, expr)


def values_in(parts: Iterable[Part]) -> list[Expr]:
    return [part.expr for part in parts if part.expr]


class Check:
    """Holds a check as its author wrote it. It passes if `condition` is `holds`, and never if it is None."""

    def __init__(
        self,
        condition: Expr | None,
        holds: bool,
        operands: list[Expr],
        message: list[Part],
        written_as: Literal["condition", "comparison", "null-test", "custom"] = "condition",
    ) -> None:
        self.condition = condition
        self.holds = holds
        self.operands = operands
        self.message = message
        self.written_as = written_as
