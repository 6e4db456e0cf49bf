"""Where `a != b` is exactly `not a == b`, and `a >= b` exactly `not a < b`."""

import ast
from collections.abc import Sequence
from functools import cached_property

from macromigrate.python.semantic.inference import PythonInference
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.semantic.types import BUILT_INS, INTEGERS
from macromigrate.text.search import holds

# The kinds that an instance of a built-in class can equal, where that is not its own.
_EQUALS = {"float": "int", "list": "tuple", "bytes": "str"}
# A class that derives from these alone gets a `!=` that inverts its `==`.
_NEUTRAL_BASES = frozenset({"object", "ABC", "Generic", "Protocol", "Enum", "Exception"})


def _telling_kind(node: ast.expr) -> str:
    """The kind of a side that is enough alone: what is compared with `len(x)` has an ordinary `!=`."""
    match node:
        case ast.Call(ast.Name("len")) | ast.Attribute(_, "ndim") | ast.Subscript(ast.Attribute(_, "shape")):
            return "int"
        case ast.Call(ast.Name("type")) | ast.Attribute(_, "dtype"):
            return "type"
        case ast.Tuple() | ast.Attribute(_, "shape"):
            return "tuple"
        case ast.Constant(str() | bytes()) | ast.JoinedStr():
            return "str"
    return ""


class Comparisons:
    def __init__(self, file: PythonFile, inference: PythonInference, flips_all_equalities: bool) -> None:
        self._file = file
        self._inference = inference
        self._flips_all_equalities = flips_all_equalities

    def can_flip(self, node: ast.Compare, at: int) -> bool:
        operator, sides = node.ops[0], (node.left, node.comparators[0])
        is_equality = isinstance(operator, (ast.Eq, ast.NotEq))
        if isinstance(operator, (ast.Is, ast.IsNot, ast.In, ast.NotIn)) or (
            is_equality and self._flips_all_equalities
        ):
            return True
        if not is_equality:  # NaN and sets are neither less nor at least.
            return self._are_all(INTEGERS, sides, at)
        for side, other in (sides, sides[::-1]):
            if kind := _telling_kind(side):
                return isinstance(other, ast.Constant) or not self._may_be_uneven(other, kind, at)
        return self._are_all(BUILT_INS, sides, at)

    def _are_all(self, kinds: frozenset[str], sides: Sequence[ast.expr], at: int) -> bool:
        scope = self._file.scope_at(at)
        return all(self._inference.type_of(side, scope).is_only(kinds) for side in sides)

    def _may_be_uneven(self, value: ast.expr, compared_kind: str, at: int) -> bool:
        """Whether a class in sight may give this value a `!=` that is not the opposite of its `==`."""
        if _telling_kind(value) or not (self._uneven_in_file or isinstance(value, (ast.Name, ast.Call))):
            return False
        known = self._inference.type_of(value, self._file.scope_at(at))
        if known.classes:
            return any(compared_kind in self._uneven_against(class_) for class_ in known.classes)
        return "unknown" in known.kinds and compared_kind in self._uneven_in_file

    @cached_property
    def _uneven_in_file(self) -> frozenset[str]:
        file = self._file
        if not (holds(file.code, "__eq__") or holds(file.code, "__ne__")):
            return frozenset()
        methods = (*file.scopes_named("__eq__"), *file.scopes_named("__ne__"))
        return frozenset().union(
            *(self._uneven_against(method.parent) for method in methods if method.parent)
        )

    def _uneven_against(self, class_: PythonScope) -> frozenset[str]:
        """The kinds with which `!=` may disagree. `class A(str)` with only `__eq__` keeps the `!=` of str."""
        declarations = self._inference.declarations
        equal, unequal = (next(declarations.methods(class_, name), None) for name in ("__eq__", "__ne__"))
        if unequal:
            body = unequal.file.code[unequal.start : unequal.end]
            inverts = (
                "not " in body
                and ("==" in body or "__eq__" in body)
                and equal
                and equal.parent is unequal.parent
            )
            return frozenset() if inverts else BUILT_INS
        own = {each.name for each in declarations.lineage(class_)}
        bases = declarations.base_names(class_) - own - _NEUTRAL_BASES if equal else set()
        if not bases <= BUILT_INS:
            return BUILT_INS
        return frozenset(_EQUALS.get(base, base) for base in bases)
