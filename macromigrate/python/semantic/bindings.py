"""How one statement gives a name its value."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from macromigrate.python.syntax.trees import dotted_name

# An "item" is taken out of its value, by a `for` or by unpacking.
How = Literal["parameter", "assignment", "update", "item", "definition", "import", "other"]


class Binding(NamedTuple):
    """`at` is the offset of the logical line."""

    how: How
    at: int
    value: ast.expr | None = None
    annotation: ast.expr | None = None


def parameters_of(function: ast.FunctionDef | ast.AsyncFunctionDef, at: int) -> dict[str, Binding]:
    given = function.args
    found = {
        each.arg: Binding("parameter", at, None, each.annotation)
        for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)
    }
    for rest, container in ((given.vararg, "tuple"), (given.kwarg, "dict")):
        if rest:
            found[rest.arg] = Binding("parameter", at, None, ast.Name(container))
    return found


def bindings_in(statement: ast.stmt, name: str, at: int) -> list[Binding]:
    """`name` may be dotted, as `self.size` is. Imports and definitions are not looked for."""
    found = list(_understood(statement, name, at))
    is_simple = isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For))
    if (found and is_simple) or not any(_binds(node, name) for node in ast.walk(statement)):
        return found
    return [Binding("other", at)]


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, (ast.Name, ast.Attribute)):
        return not isinstance(node.ctx, ast.Load) and dotted_name(node) == name
    return False


def _understood(statement: ast.stmt, name: str, at: int) -> Iterator[Binding]:
    match statement:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _assigned(target, value, name, at)
        case ast.AnnAssign(target, annotation, value) if dotted_name(target) == name:
            yield Binding("assignment", at, value, annotation)
        case ast.AugAssign(target, operator, value) if dotted_name(target) == name:
            yield Binding("update", at, ast.BinOp(ast.Constant(0), operator, value))
        case ast.For(target, values):
            yield from items_of(target, values, name, at)


def _assigned(target: ast.expr, value: ast.expr, name: str, at: int) -> Iterator[Binding]:
    if dotted_name(target) == name:
        yield Binding("assignment", at, value)
    elif isinstance(target, (ast.Tuple, ast.List)):
        if isinstance(value, ast.Tuple) and len(value.elts) == len(target.elts):
            for pair in zip(target.elts, value.elts, strict=True):
                yield from _assigned(*pair, name, at)
        elif any(dotted_name(each) == name for each in target.elts):
            yield Binding("item", at, value)


def items_of(target: ast.expr, values: ast.expr, name: str, at: int) -> Iterator[Binding]:
    """For the loop `for target in values`."""
    match target, values:
        case ast.Tuple([index, item]), ast.Call(ast.Name("enumerate"), [inner, *_]):
            yield from items_of(index, ast.Call(ast.Name("range"), [], []), name, at)
            yield from items_of(item, inner, name, at)
        case ast.Tuple(items), ast.Call(ast.Name("zip"), inners) if len(items) == len(inners):
            for pair in zip(items, inners, strict=True):
                yield from items_of(*pair, name, at)
        case _ if dotted_name(target) == name:
            yield Binding("item", at, values)
