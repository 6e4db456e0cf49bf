"""Says which names a statement binds, and to what."""

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from macromigrate.python.syntax.parsing import dotted_name

# An "item" is taken out of its value, by a `for` or by unpacking.
BindingKind = Literal["parameter", "assignment", "update", "item", "definition", "import", "other"]
Function = ast.FunctionDef | ast.AsyncFunctionDef


class ImportedName(NamedTuple):
    """`from ..a import b` has the `origin` "a.b" and the `level` 2. `import a.b` binds the `origin` "a"."""

    origin: str
    level: int


class NameBinding(NamedTuple):
    """One statement, which starts at the offset `at`, gives a value to a name such as `n` or `self.n`."""

    name: str
    how: BindingKind
    at: int
    value: ast.expr | None = None
    annotation: ast.expr | None = None
    imported: ImportedName | None = None


def parameters_of(function: Function, at: int) -> dict[str, NameBinding]:
    given = function.args
    found = {
        each.arg: NameBinding(each.arg, "parameter", at, None, each.annotation)
        for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)
    }
    for rest, container in ((given.vararg, "tuple"), (given.kwarg, "dict")):
        if rest:
            found[rest.arg] = NameBinding(rest.arg, "parameter", at, None, ast.Name(container))
    return found


def bindings_of(statement: ast.AST, at: int) -> Iterator[NameBinding]:
    """Yields what a statement binds itself, without its inner blocks and without `:=`."""
    match statement:
        case ast.Assign(targets, value):
            for target in targets:
                yield from _assigned(target, value, at)
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AsyncFunctionDef(name):
            yield NameBinding(name, "definition", at)
        case ast.ImportFrom(module, aliases, level):
            for alias in aliases:
                imported = ImportedName(f"{module}.{alias.name}" if module else alias.name, level)
                yield NameBinding(alias.asname or alias.name, "import", at, imported=imported)
        case ast.Import(aliases):
            for alias in aliases:
                origin = alias.name if alias.asname else alias.name.partition(".")[0]
                yield NameBinding(alias.asname or origin, "import", at, imported=ImportedName(origin, 0))
        case ast.For(target, values):
            yield from items_of(target, values, at)
        case ast.AugAssign(target, operator, value):
            yield NameBinding(dotted_name(target), "update", at, ast.BinOp(ast.Constant(0), operator, value))
        case ast.AnnAssign(target, annotation, value):
            yield NameBinding(dotted_name(target), "assignment", at, value, annotation)
        case ast.With(items) | ast.AsyncWith(items):
            for item in items:
                yield from _stored(item.optional_vars, at)
        case ast.AsyncFor(target):
            yield from _stored(target, at)
        case ast.ExceptHandler(name=str(name)):
            yield NameBinding(name, "other", at)
        case ast.match_case(pattern):
            for part in ast.walk(pattern):
                if captured := getattr(part, "name", None) or getattr(part, "rest", None):
                    yield NameBinding(captured, "other", at)
        case ast.stmt() if type(statement).__name__ in ("Delete", "TypeAlias"):  # 3.11 has no TypeAlias.
            yield from _stored(statement, at)


def _stored(target: ast.AST | None, at: int) -> Iterator[NameBinding]:
    for node in ast.walk(target) if target else ():
        if isinstance(node, (ast.Name, ast.Attribute)) and not isinstance(node.ctx, ast.Load):
            yield NameBinding(dotted_name(node), "other", at)


def _assigned(target: ast.expr, value: ast.expr, at: int) -> Iterator[NameBinding]:
    if not isinstance(target, (ast.Tuple, ast.List)):
        yield NameBinding(dotted_name(target), "assignment", at, value)
    elif isinstance(value, ast.Tuple) and _pair_off(target.elts, value.elts):
        for pair in zip(target.elts, value.elts, strict=True):
            yield from _assigned(*pair, at)
    else:
        for each in target.elts:
            name = dotted_name(each)
            yield from [NameBinding(name, "item", at, value)] if name else _stored(each, at)


def _pair_off(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    return len(targets) == len(values) and not any(isinstance(each, ast.Starred) for each in targets + values)


def items_of(target: ast.expr, values: ast.expr, at: int) -> Iterator[NameBinding]:
    """Yields what the loop `for target in values` binds."""
    match target, values:
        case ast.Tuple([index, item]), ast.Call(ast.Name("enumerate"), [inner, *_]):
            yield from items_of(index, ast.Call(ast.Name("range"), [], []), at)
            yield from items_of(item, inner, at)
        case ast.Tuple(items), ast.Call(ast.Name("zip"), inners) if _pair_off(items, inners):
            for pair in zip(items, inners, strict=True):
                yield from items_of(*pair, at)
        case _:
            name = dotted_name(target)
            yield from [NameBinding(name, "item", at, values)] if name else _stored(target, at)


def changed_by(statement: ast.AST) -> Iterator[str]:
    """Yields the `a` of such statements as `a.b = 1`, `del a[0]` and `a.sort()`."""
    match statement:
        case ast.Assign(targets) | ast.Delete(targets):
            pass
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.Expr(ast.Call(target)):
            targets = [target]
        case _:
            return
    for each in targets:
        owner = each
        while isinstance(owner, (ast.Attribute, ast.Subscript)):
            owner = owner.value
        if owner is not each and isinstance(owner, ast.Name):
            yield owner.id
