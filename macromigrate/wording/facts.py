"""Defines the questions that the sentence generator asks of a language."""

from typing import Literal, NamedTuple, Protocol

from macromigrate.expr import Expr

# `truthy` is a Python value of no known type, and `object` is of any other C++ class.
# `other` is a type that is known and none of the rest, such as an enum.
Category = Literal[
    "bool", "integer", "number", "text", "container", "pointer", "optional", "stream",
    "object", "other", "truthy", "unknown",
]  # fmt: skip
# A call's role is `member` if it is made on `this`, and `function` if it is known not to be.
# `self` is Python's `this`, which a sentence leaves as it is.
# A local is `initialised` if its declaration gives it a value, and else a `variable`.
Role = Literal["argument", "variable", "initialised", "member", "this", "self", "function", "unknown"]


class Operation(NamedTuple):
    """This names the function around a check, and its class. `TEST(Suite, Name)` has `arguments` too."""

    name: str = ""
    owner: str = ""
    arguments: tuple[str, ...] = ()


class Origin(NamedTuple):
    """Holds the value that a local was last given. It is fresh if no statement has run since then."""

    value: Expr
    is_fresh: bool


class Loop(NamedTuple):
    """These are the parts of Python's `test for item in items`."""

    test: Expr
    item: Expr
    items: Expr


class Facts(Protocol):
    """Answers the sentence generator's questions about the expressions of one check, for one language."""

    @property
    def operation(self) -> Operation: ...

    def spelled(self, source: str) -> str:
        """Returns the source as a sentence may write it, or nothing if it must not be repeated."""

    def category(self, expr: Expr) -> Category: ...

    def role(self, expr: Expr) -> Role: ...

    def origin(self, name: Expr) -> Origin | None:
        """Returns a local's origin, if every path to the check passes that assignment last."""

    def loop(self, expr: Expr) -> Loop | None: ...

    def items(self, expr: Expr) -> list[Expr]:
        """Returns the items of a literal tuple, list or set, or of a union of classes, and otherwise none."""

    def is_module(self, expr: Expr) -> bool:
        """Says whether the expression is an imported name, or is reached from one, as `os.path` is."""

    def is_type_name(self, name: str) -> bool: ...

    def may_narrow(self, cast: Expr) -> bool:
        """Says whether a cast goes from one integer type to a narrower one."""

    def must_show(self, expr: Expr) -> str | None:
        """Returns the source that prints `expr`, if the old check printed it and only the message can now."""

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        """Returns the source that prints `expr`, if that is harmless. It is compared with `other`."""

    def shown_object(self, expr: Expr) -> str | None:
        """Returns the source that prints an object by the project's own printer, if that is harmless."""

    def shown_type(self, expr: Expr) -> str | None:
        """Returns the source that prints the name of the type of `expr`, if that is harmless."""
