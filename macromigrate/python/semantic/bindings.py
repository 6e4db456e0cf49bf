"""How one statement gives a name its value."""

import ast
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from macromigrate.python.syntax.trees import dotted_name, statements_in
from macromigrate.text.search import offsets
from macromigrate.text.source import Span, trim

_NAME_START = re.compile(r"(?<![\w.])")
_AFTER_TARGET = " \t\n,;:=)]+-*/%@&|^<>"
_ASSIGNS = re.compile(r"(?<![=!<>])=(?!=)|<<=|>>=")
_BINDING_KEYWORD = re.compile(r"\b(?:for|with|case|del)\b")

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


def mentions(code: str, name: str, start: int, end: int) -> Iterator[int]:
    """Where a name stands by itself: not the a of b.a, a.b, a() or a[0]."""
    for at in offsets(code, name, start, min(end, len(code))):
        if code[at + len(name) : at + len(name) + 1] in _AFTER_TARGET and _NAME_START.match(code, at):
            yield at


def bindings_on_line(text: str, code: str, line: Span, name: str, mention: int) -> list[Binding]:
    """`mention` is the name's first on this logical line. Imports and definitions are not looked for."""
    start, end = trim(code, *line)
    header, colon, _ = code[start:end].partition(":")
    if header.startswith(("except ", "except*", "except(")):
        if header.split()[-2:] == ["as", name]:
            return [Binding("other", line[0])]
        start, end = trim(code, start + len(header + colon), end)
    is_declared = code.startswith((f"{name}:", f"{name} :"), start)
    if start == end or not (
        is_declared or _BINDING_KEYWORD.search(code, start, mention) or _ASSIGNS.search(code, mention, end)
    ):
        return []
    written = text[start + len("el") if code.startswith("elif ", start) else start : end]
    statements = statements_in(f"{written} pass" if written.endswith(":") else written)
    if not statements:  # Such as `case a:`, which is no statement by itself.
        return [Binding("other", line[0])]
    return [binding for statement in statements for binding in _bindings_in(statement, name, line[0])]


def _bindings_in(statement: ast.stmt, name: str, at: int) -> list[Binding]:
    found = list(_understood(statement, name, at))
    if found or not any(_binds(node, name) for node in ast.walk(statement)):
        return found
    return [Binding("other", at)]


def _binds(node: ast.AST, name: str) -> bool:
    return (
        isinstance(node, (ast.Name, ast.Attribute))
        and not isinstance(node.ctx, ast.Load)
        and dotted_name(node) == name
    )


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
