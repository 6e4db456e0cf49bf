"""What the generator asks of a language."""

from typing import Literal, NamedTuple, Protocol

from macromigrate.expr import Expr

# `truthy` is a Python value of no known type, and `other` a type that is known and none of the rest.
Category = Literal[
    "bool", "integer", "number", "text", "container", "pointer", "optional", "stream",
    "other", "truthy", "unknown",
]  # fmt: skip
# A call's role is `member` if it is made on `this`, and `function` if it is known not to be.
# `self` is Python's `this`, which a sentence leaves as it is.
# A local is `initialised` if its declaration gives it a value, and else a `variable`.
Role = Literal["argument", "variable", "initialised", "member", "this", "self", "function", "unknown"]


class Operation(NamedTuple):
    """The function around a check, and its class. `arguments` are those of a macro that makes a function."""

    name: str = ""
    owner: str = ""
    arguments: tuple[str, ...] = ()


class Origin(NamedTuple):
    """What a local was last given. It is `fresh` if nothing has run since."""

    value: Expr
    is_fresh: bool


class Loop(NamedTuple):
    """`test for item in items`"""

    test: Expr
    item: Expr
    items: Expr


class Facts(Protocol):
    """What a language knows about the expressions of one check."""

    @property
    def operation(self) -> Operation: ...

    def spelled(self, source: str) -> str:
        """How a sentence writes this piece of source. Empty if it must not be repeated."""

    def category(self, expr: Expr) -> Category: ...

    def role(self, expr: Expr) -> Role: ...

    def origin(self, name: Expr) -> Origin | None:
        """Only where every path to the check passes that assignment last."""

    def loop(self, expr: Expr) -> Loop | None: ...

    def items(self, expr: Expr) -> list[Expr]:
        """Those of a literal tuple, list or set, or of a union of classes. Empty for anything else."""

    def is_module(self, expr: Expr) -> bool:
        """Whether it is imported, or reached from something that is."""

    def is_type_name(self, name: str) -> bool: ...

    def owed(self, expr: Expr) -> str | None:
        """Source that prints `expr`, if the message has to."""

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        """Source that prints `expr` harmlessly, or None. `other` is what it is compared with."""

    def shown_object(self, expr: Expr) -> str | None:
        """The same for an object that the project knows how to print."""

    def shown_type(self, expr: Expr) -> str | None:
        """Source that prints the name of the type of `expr` harmlessly, or None."""
