"""Says what the class of a value is proved to be, and so where `a != b` is exactly `not a == b`.

An annotation proves nothing: `assert n >= 0` is there to catch the NaN that someone passes as an `int`.
"""

import ast

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.bindings import Function
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.semantic.types import DISPLAYS, INTEGERS

# Each of these built-in functions returns exactly this class, and never a subclass of it.
_RESULTS = {
    "len": "int",
    "sorted": "list",
    **{name: name for name in ("int", "float", "bool", "list", "tuple", "set", "dict", "range")},
}
_MOST_STEPS = 6  # A step leads from a name to its value.


def certain_class(node: ast.expr, scope: PythonScope, steps: int = _MOST_STEPS) -> str:
    """Returns the name of a built-in class, such as "int" for `len(rows) - 1`, or else the empty string."""
    match node:
        case ast.Name(name):
            return _variable(name, scope, steps - 1) if steps else ""
        case ast.Constant(value):
            return type(value).__name__
        case ast.Call(ast.Name(name)) if name in _RESULTS and scope.sees_built_in(name):
            return _RESULTS[name]
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return type(-number).__name__
        case ast.BinOp(left, operator, right) if not isinstance(operator, (ast.Div, ast.Pow)):
            return "int" if all(certain_class(side, scope, steps) == "int" for side in (left, right)) else ""
    return DISPLAYS.get(type(node), "")


def _variable(name: str, scope: PythonScope, steps: int) -> str:
    owner = scope.lookup(name)
    # A metaclass may change what a class body binds, and `import *` may bind any name of a module.
    if owner is None or owner.kind == "class" or "*" in owner.names or len(owner.bindings(name)) != 1:
        return ""
    binding = owner.bindings(name)[0]
    if binding.how == "parameter" and isinstance(owner.node, Function):
        rests = ((owner.node.args.vararg, "tuple"), (owner.node.args.kwarg, "dict"))
        return next((kind for rest, kind in rests if rest and rest.arg == name), "")
    kind = certain_class(binding.value, owner, steps) if binding.value else ""
    if binding.how == "item":  # The loop may have reached its range through `enumerate` or `zip`.
        return "int" if kind == "range" and all(map(owner.sees_built_in, ("enumerate", "zip"))) else ""
    return kind if binding.how == "assignment" else ""


def can_flip(comparison: ast.Compare, site: AssertSite) -> bool:
    """Says whether the opposite operator may stand for a `not` before a comparison of two values."""
    operator, sides, scope = comparison.ops[0], (comparison.left, comparison.comparators[0]), site.scope
    if isinstance(operator, (ast.Is, ast.IsNot, ast.In, ast.NotIn)):
        return True
    trusts_user = site.settings.flip_comparisons
    if isinstance(operator, (ast.Eq, ast.NotEq)):  # A subclass of str with only `__eq__` keeps the old `!=`.
        return trusts_user or all(certain_class(side, scope) for side in sides)
    # A NaN is neither less than a number nor at least that number, and the same goes for two sets.
    return all(
        certain_class(side, scope) in INTEGERS
        or (trusts_user and site.model.inference.type_of(side, scope).is_only(INTEGERS))
        for side in sides
    )
