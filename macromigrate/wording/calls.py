"""Takes a call apart, and gives the keys under which the wording tables may list it."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from macromigrate.expr import Expr
from macromigrate.wording.vocabulary import snake_case


class CallParts(NamedTuple):
    """These are the parts of `receiver.name<template>(arguments)`. The name has no namespace."""

    name: str
    template: str
    receiver: Expr | None
    arguments: tuple[Expr, ...]

    @property
    def operands(self) -> tuple[Expr, ...]:
        return (self.receiver, *self.arguments) if self.receiver else self.arguments

    @property
    def plain_name(self) -> str:
        return snake_case(self.name)


@cache
def _name_and_template(callee: str) -> tuple[str, str]:
    head, template = callee, ""
    if callee.endswith(">"):
        head, _, template = callee[:-1].partition("<")
    name = head.rpartition("::")[2].rpartition(".")[2].strip()
    return name if name.isidentifier() else "", template.strip()


def call_in(expr: Expr) -> CallParts | None:
    """Returns None unless the expression calls a name, with arguments that could be read."""
    if expr.kind not in ("call", "method"):
        return None
    name, template = _name_and_template(expr.op)
    if not name or not (expr.args or expr.text.endswith("()")):
        return None
    if expr.kind == "method":
        return CallParts(name, template, expr.args[0], expr.args[1:])
    return CallParts(name, template, None, expr.args)


def keys_of(expr: Expr) -> tuple[str, ...]:
    """Returns keys such as `.shape`, `.size()`, `.count(_)` or `len()`, as written and in snake case."""
    if expr.kind not in ("member", "method", "call") or not 1 <= len(expr.args) <= 2:
        return ()
    return _keys(expr.kind, expr.op, len(expr.args))


@cache
def _keys(kind: str, callee: str, operands: int) -> tuple[str, ...]:
    if kind == "member":
        return (f".{callee}",)
    ending, plain = "()" if operands == 1 else "(_)", snake_case(_name_and_template(callee)[0])
    if kind == "method":
        return f".{callee.partition('<')[0]}{ending}", f".{plain}{ending}"
    return callee.removeprefix("std::") + ending, plain + ending


def key_in(table: Mapping[str, str], expr: Expr) -> str:
    """Returns the first of the expression's keys that the table has, or ""."""
    for key in keys_of(expr):
        if key in table:
            return key
    return ""
