"""Says whether a message may read a part of the condition a second time, and will find the same value."""

import ast

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.certainty import certain_class
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.semantic.types import BUILT_INS, CONTAINERS, TEXTS
from macromigrate.python.syntax.parsing import dotted_name, last_name, names_in

MEASURES = ("shape", "ndim", "dtype")
_INDEXABLE = frozenset({"list", "tuple", "dict", "str", "bytes"})
# These base classes add no way to compute an attribute.
_NEUTRAL_BASES = BUILT_INS - {"type"} | {"object", "ABC", "Generic", "Protocol", "NamedTuple", "Exception"}
# These functions and methods are taken to change nothing.
_READERS = frozenset(
    "len type callable all any abs min max sum int float bool str isinstance issubclass hasattr "
    "keys values items count index startswith endswith dim size numel".split()
)
_QUESTIONS = ("is_", "has_")


def may_read_again(node: ast.expr, site: AssertSite) -> bool:
    """Says whether a part of the condition, which has been evaluated, is safe to read once more."""
    return _is_plain(node, site) and not _may_change_later(node, site)


def _is_plain(node: ast.expr, site: AssertSite) -> bool:
    """Accepts a name, its length, type or shape, and a field or an element that no user's code computes."""
    scope, inference = site.scope, site.model.inference
    match node:
        case ast.Name():
            return True
        case ast.Attribute(owner, name):
            return _is_plain(owner, site) and (name in MEASURES or _is_plain_field(owner, name, site))
        case ast.Subscript(ast.Attribute(_, "shape") as shape, index):
            return _is_plain(shape, site) and (isinstance(index, ast.Name) or _is_literal(index))
        case ast.Subscript(ast.Name() as whole, index):
            is_plain_index = _is_literal(index) or (
                isinstance(index, ast.Name) and certain_class(index, scope) in ("int", "str")
            )
            return is_plain_index and certain_class(whole, scope) in _INDEXABLE
        case ast.Call(ast.Name("type"), [inner], []):
            return scope.sees_built_in("type") and _is_plain(inner, site)
        case ast.Call(ast.Name("len"), [inner], []) if scope.sees_built_in("len") and _is_plain(inner, site):
            known = inference.type_of(inner, scope)
            if not isinstance(inner, ast.Name):
                return known.is_only(CONTAINERS | TEXTS | {"shape", "None"})
            has_own_length = any(
                any(inference.declarations.methods(each, "__len__")) for each in known.classes
            )
            return inner.id not in ("self", "cls") and not has_own_length
    return False


def _is_literal(node: ast.expr) -> bool:
    """Accepts an integer. The quotes of a string could not stand in an f-string before Python 3.12."""
    match node:
        case ast.Constant(int()) | ast.UnaryOp(ast.USub(), ast.Constant(int())):
            return True
    return False


def _is_plain_field(owner: ast.expr, name: str, site: AssertSite) -> bool:
    if not (isinstance(owner, ast.Name) and _is_made_here(owner.id, site)):
        return False
    classes, answers = site.model.inference.type_of(owner, site.scope).classes, site.model.plain_fields
    for class_ in classes:
        if (class_, name) not in answers:
            answers[class_, name] = _stores(class_, name, site)
    return bool(classes) and all(answers[class_, name] for class_ in classes)


def _is_made_here(name: str, site: AssertSite) -> bool:
    """Says whether the class of a name's object is known, as it is for `self` and after `box = Box()`.

    The annotation in `def f(box: Box)` does not settle the class, since a caller can pass anything.
    """
    owner = site.scope.lookup(name)
    if owner is None or len(owner.bindings(name)) != 1:
        return False
    binding = owner.bindings(name)[0]
    if binding.how == "assignment" and isinstance(binding.value, ast.Call) and not binding.annotation:
        makers = site.model.inference.declarations.defined(owner, dotted_name(binding.value.func))
        return bool(makers) and all(each.kind == "class" for each in makers)
    return binding.how == "parameter" and name == "self"


def _stores(class_: PythonScope, name: str, site: AssertSite) -> bool:
    """Says whether a class and all its ancestors are in sight, and keep an attribute as a plain value."""
    declarations = site.model.inference.declarations
    lineage = declarations.lineage(class_)
    if declarations.base_names(class_) - {each.name for each in lineage} - _NEUTRAL_BASES:
        return False
    # A method of this name anywhere in the file may be a subclass's property.
    if any(each.parent and each.parent.kind == "class" for each in class_.file.scopes_named(name)):
        return False
    if any(declarations.methods(class_, "__getattribute__")):
        return False
    members = declarations.members(class_, name)
    # In the body of a class, `size = Lazy()` may be a descriptor.
    return bool(members) and all(
        binding.name != name
        or (
            binding.how == "assignment"
            and (
                binding.value is None
                or bool(certain_class(binding.value, owner))
                or (isinstance(binding.value, ast.Call) and last_name(binding.value.func) == "field")
            )
        )
        for owner, binding in members
    )


def _may_change_later(value: ast.expr, site: AssertSite) -> bool:
    """Says whether the rest of the condition may change a value, as in `stack[-1] == 1 and stack.pop()`."""
    parsed, names = site.scope.parsed, names_in(value)
    for effect in site.effects:
        if parsed.end(effect) <= parsed.end(value):
            continue
        if isinstance(effect, ast.NamedExpr):
            if effect.target.id in names:
                return True
        elif not _only_reads(effect) and (
            not site.file.shared_names.isdisjoint(names) or _is_within_reach(value, names, effect)
        ):
            return True
    return False


def _only_reads(effect: ast.expr) -> bool:
    name = last_name(effect.func) if isinstance(effect, ast.Call) else ""
    return name in _READERS or name.startswith(_QUESTIONS)


def _is_within_reach(value: ast.expr, names: set[str], effect: ast.expr) -> bool:
    """Says whether a call in the condition may change the value before the message reads it.

    A call cannot rebind a local. It may remove any element, and reading that again would then raise.
    """
    if isinstance(value, ast.Name):
        return False
    is_element = isinstance(value, ast.Subscript) and isinstance(value.value, ast.Name)
    return is_element or not names.isdisjoint(names_in(effect))
