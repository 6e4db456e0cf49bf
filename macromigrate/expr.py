"""A check as both languages read it: its expressions, and the parts of its message."""

from typing import Any, Literal

COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})

Kind = Literal[
    "name", "number", "string", "char", "bool", "null",
    "member", "method", "call", "index", "cast", "unary", "binary", "other",
]  # fmt: skip
_LITERALS = frozenset({"number", "string", "char", "bool", "null"})


# What is built many times for each check is a plain class, which costs half as much as a NamedTuple.
class Expr:
    """An expression, without its outer parentheses.

    `op` is the operator (logic is spelled `and`, `or`, `not`), the member's or callee's name, or a cast's
    type. The object of a member, method or index is `args[0]`, reached `by_arrow` in `p->size`.
    `node` is the parser's own, for what these fields do not say. An expression that we made up has none.
    """

    __slots__ = ("args", "by_arrow", "is_literal", "kind", "node", "op", "text")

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
        self.text = text
        self.op = op
        self.args = args
        self.by_arrow = by_arrow
        self.node = node
        self.is_literal = kind in _LITERALS

    def walk(self) -> list["Expr"]:
        """The expression and all its parts."""
        parts = [self]
        for part in parts:
            parts += part.args
        return parts


class Part:
    """A piece of a message: text, or the source of a value with the printf conversion it was given."""

    __slots__ = ("conversion", "is_generated", "is_value", "text")

    def __init__(
        self, text: str, is_value: bool = False, conversion: str = "", is_generated: bool = False
    ) -> None:
        self.text = text
        self.is_value = is_value
        self.conversion = conversion
        self.is_generated = is_generated


class Check:
    """A check as its author wrote it. It passes when `condition` is `holds`, and never if that is None."""

    def __init__(
        self,
        condition: Expr | None,
        holds: bool,
        operands: list[str],
        message: list[Part],
        written_as: Literal["condition", "comparison", "null-test", "custom"] = "condition",
    ) -> None:
        self.condition = condition
        self.holds = holds
        self.operands = operands
        self.message = message
        self.written_as = written_as
