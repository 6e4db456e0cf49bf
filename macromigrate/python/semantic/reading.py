"""Whether an expression can be read a second time, for a message, without running the user's code."""

import ast

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.declared import is_property
from macromigrate.python.semantic.inference import PythonInference
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.syntax.parsing import dotted_name, last_name, names_in
from macromigrate.text.search import find_pattern

# These functions and methods are taken to change nothing.
_READERS = frozenset(
    "len type callable all any abs min max sum int float bool str isinstance issubclass hasattr "
    "keys values items count index startswith endswith dim size numel".split()
)
_QUESTIONS = ("is_", "has_")


def may_change_later(site: AssertSite, value: ast.expr) -> bool:
    """Say whether the rest of the condition may change a value, as in `stack[-1] == 1 and stack.pop()`."""
    parsed, names = site.scope.parsed, names_in(value)
    after = parsed.end(value)
    for node in site.effects:
        if parsed.end(node) <= after:
            continue
        if isinstance(node, ast.NamedExpr):
            if node.target.id in names:
                return True
        elif isinstance(node, ast.Call) and not isinstance(value, ast.Name):  # A call cannot rebind a local.
            callee = last_name(node.func)
            if not (callee in _READERS or callee.startswith(_QUESTIONS) or names.isdisjoint(names_in(node))):
                return True
    return False


def runs_code(node: ast.expr, scope: PythonScope, inference: PythonInference) -> bool:
    """False for a name, and for attributes, items and lengths of which no class in sight makes a call."""
    match node:
        case ast.Name():
            return False
        case ast.Attribute(owner, name):
            if runs_code(owner, scope, inference):
                return True
            classes = inference.type_of(owner, scope).classes
            if not classes:
                return _has_property(scope.file, name)
            return any(_computes(class_, name, inference) for class_ in classes)
        case ast.Subscript(
            owner, ast.Name() | ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int()))
        ):
            return _calls_own(owner, "__getitem__", scope, inference)
        case ast.Call(ast.Name("len"), [owner], []) if scope.sees_built_in("len"):
            return _calls_own(owner, "__len__", scope, inference)
    return True


def _calls_own(owner: ast.expr, method: str, scope: PythonScope, inference: PythonInference) -> bool:
    if dotted_name(owner) in ("self", "cls") or runs_code(owner, scope, inference):
        return True
    return any(_defines(class_, method, inference) for class_ in inference.type_of(owner, scope).classes)


def _defines(class_: PythonScope, method: str, inference: PythonInference) -> bool:
    return any(inference.declarations.methods(class_, method))


def _has_property(file: PythonFile, name: str) -> bool:
    """Whether any class of the file has a property of this name."""
    is_assigned = any(find_pattern(file.code, f" {name} = ", r"[\w.]*property\("))
    return is_assigned or any(map(is_property, file.scopes_named(name)))


def _computes(class_: PythonScope, name: str, inference: PythonInference) -> bool:
    """Whether an attribute comes from a property, a descriptor or `__getattr__`, here or in a subclass."""
    if _has_property(class_.file, name) or _defines(class_, "__getattribute__", inference):
        return True
    members = inference.declarations.members(class_, name)
    if not members:
        return _defines(class_, "__getattr__", inference)
    return any(
        binding.how == "definition" or _is_descriptor(binding.value, owner, inference)
        for owner, binding in members
        if binding.name == name
    )


def _is_descriptor(value: ast.expr | None, scope: PythonScope, inference: PythonInference) -> bool:
    if not isinstance(value, ast.Call):
        return False
    has_getter = any(_defines(each, "__get__", inference) for each in inference.type_of(value, scope).classes)
    return has_getter or last_name(value.func).endswith("property")
