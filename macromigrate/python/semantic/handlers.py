"""Reads what a `try`, a `with suppress(...)` or a `with raises(...)` catches."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from macromigrate.python.semantic.project import PythonProject
from macromigrate.python.semantic.scopes import PythonFile, PythonScope, Suite
from macromigrate.python.syntax.parsing import dotted_name

ANY_CLASS = "?"  # It stands for classes that only the running program knows, as in `except self.errors`.
_MOST_ALIASES = 6


class ExceptClause(NamedTuple):
    """This handler starts at the offset `at`. A bare `except:` has the one class `BaseException`."""

    at: int
    classes: list[str]

    def catches(self, exception: str) -> bool:
        """Says whether it catches this class. One that is not built in counts as a plain Exception."""
        built_in = getattr(builtins, exception, None)
        bases = (built_in if isinstance(built_in, type) else Exception).__mro__
        return any(name == exception or getattr(builtins, name, None) in bases for name in self.classes)


def catching_names(raised: Sequence[str], old: str) -> list[str]:
    """Returns the names of the classes that catch one of `raised`, and did not catch `old`."""
    bases = (base.__name__ for name in raised for base in getattr(builtins, name, object).__mro__[:-1])
    return [name for name in dict.fromkeys([*raised, *bases]) if not ExceptClause(0, [name]).catches(old)]


def handlers_of(suite: Suite, scope: PythonScope, project: PythonProject) -> Iterator[ExceptClause]:
    """Yields the handlers that an exception meets as it leaves a block, in their order."""
    match suite.owner:
        case ast.Try(handlers=handlers) | ast.TryStar(handlers=handlers) if suite.part == "body":
            for handler in handlers:
                classes = _classes(handler.type, scope, project) if handler.type else ["BaseException"]
                yield ExceptClause(scope.start_of(handler), list(dict.fromkeys(classes)))
        case ast.With(items) | ast.AsyncWith(items) as statement:
            for item in reversed(items):
                if caught := _caught_by(item.context_expr, scope):
                    classes = [name for each in caught for name in _classes(each, scope, project)]
                    yield ExceptClause(scope.start_of(statement), classes)


def handled_suites(file: PythonFile, project: PythonProject) -> Iterator[tuple[Suite, ExceptClause]]:
    """Yields every handler of a file, with the block that it covers."""
    words = ("except", "suppress", "raises", "assertRaises")
    for scope in dict.fromkeys(scope for word in words for scope in file.scopes_with(word, "")):
        for suite in scope.suites:
            yield from ((suite, handler) for handler in handlers_of(suite, scope, project))


def _caught_by(manager: ast.expr, scope: PythonScope) -> list[ast.expr]:
    if not isinstance(manager, ast.Call):
        return []
    name = scope.full_name(dotted_name(manager.func)).rpartition(".")[2]
    if name == "suppress":
        return manager.args
    return manager.args[:1] if name == "raises" or name.startswith("assertRaises") else []


def _classes(
    node: ast.expr | None, scope: PythonScope, project: PythonProject, steps: int = _MOST_ALIASES
) -> list[str]:
    """Returns the names of the classes, looking through such variables as `ERRORS = (KeyError, OSError)`."""
    match node:
        case ast.Tuple(members) | ast.List(members):
            return [name for member in members for name in _classes(member, scope, project, steps)]
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            return _classes(left, scope, project, steps) + _classes(right, scope, project, steps)
        case ast.Starred(inner) | ast.Call(ast.Name("tuple"), [inner]):
            return _classes(inner, scope, project, steps)
        case ast.Constant():  # `ERRORS += (A,)` reads as `0 + (A,)`.
            return []
    dotted = dotted_name(node)
    if not (dotted and steps):
        return [ANY_CLASS]
    name = scope.full_name(dotted).rpartition(".")[2]
    found = project.definition(scope, dotted)
    if found is None or "." in found[1]:
        is_class = not name.isupper() and (found is None or name[0].isupper())
        return [name if is_class else ANY_CLASS]
    owner, names = found[0], list[str]()
    for binding in owner.bindings(found[1]):
        if binding.how in ("definition", "import"):
            names.append(name)
        elif binding.how in ("assignment", "update"):
            names += _classes(binding.value, owner, project, steps - 1)
        else:
            names.append(ANY_CLASS)
    return list(dict.fromkeys(names))
