"""Reads what annotations and class statements declare."""

import ast
import re
from collections.abc import Iterator

from macromigrate.python.semantic.bindings import NameBinding
from macromigrate.python.semantic.project import PythonProject
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.semantic.types import BUILT_INS, NONE, TENSOR, UNKNOWN, PythonType, either, of_kind
from macromigrate.python.syntax.parsing import dotted_name, last_name, quoted_annotation

_ALIASES = {name: name.lower() for name in ("List", "Tuple", "Set", "FrozenSet", "Dict", "Type")}
_SAYS_NOTHING = ("Any", "object", "Final", "ClassVar", "TypeAlias")
_WRAPPERS = ("Final", "ClassVar", "Annotated", "InitVar", "Required", "NotRequired")
_SEQUENCES = ("list", "tuple", "set", "frozenset", "Sequence", "Iterable", "Iterator", "Collection")
_ENUM_ENDINGS = ("Enum", "Flag")
_MOST_ALIASES = 6
_MOST_ANCESTORS = 32


def is_property(method: PythonScope) -> bool:
    return any(last_name(decorator).lower().endswith("property") for decorator in method.decorators)


class DeclarationReader:
    def __init__(self, project: PythonProject, tensor_type: re.Pattern[str]) -> None:
        self._project = project
        self._lineages: dict[PythonScope, list[PythonScope]] = {}
        self._tensor_type = tensor_type

    def defined(self, scope: PythonScope, dotted: str) -> list[PythonScope]:
        """Returns the project's functions or classes that a name stands for."""
        found = self._project.definition(scope, dotted) if dotted else None
        if found is None:
            return []
        owners = [found[0]]
        for name in found[1].split("."):
            owners = [each for owner in owners for each in owner.definitions(name)]
        return owners

    def lineage(self, class_: PythonScope) -> list[PythonScope]:
        """Returns a class, and then those of its ancestors that the project defines."""
        if class_ in self._lineages:
            return self._lineages[class_]
        found = self._lineages[class_] = [class_]
        for each in found:
            for base in _bases(each):
                name = dotted_name(base.value if isinstance(base, ast.Subscript) else base)
                found += (one for one in self.defined(each.parent or each, name) if one not in found)
            if len(found) > _MOST_ANCESTORS:
                break
        return found

    def base_names(self, class_: PythonScope) -> set[str]:
        return {last_name(base) for each in self.lineage(class_) for base in _bases(each)}

    def methods(self, class_: PythonScope, name: str) -> Iterator[PythonScope]:
        for each in self.lineage(class_):
            yield from each.definitions(name)

    def members(self, class_: PythonScope, name: str) -> list[tuple[PythonScope, NameBinding]]:
        """Returns what binds `name` or `self.name` in a class and its ancestors, each with its class."""
        return [
            (each, binding)
            for each in self.lineage(class_)
            for binding in (*each.bindings(name), *each.field_bindings(name))
        ]

    def instance_of(self, class_: PythonScope) -> PythonType:
        names = self.base_names(class_)
        if any(map(self._names_tensor, (class_.name, *names))):
            return TENSOR
        is_enum = any(name.endswith(_ENUM_ENDINGS) for name in names)
        return of_kind("enum" if is_enum else "instance")._replace(classes=(class_,))

    def returned(self, callee: PythonScope) -> PythonType:
        """Returns the type that calling a class or a function gives."""
        if callee.kind == "class":
            return self.instance_of(callee)
        node = callee.node
        return self.annotated(node.returns, callee) if isinstance(node, ast.FunctionDef) else UNKNOWN

    def _names_tensor(self, name: str) -> bool:
        return bool(self._tensor_type.match(name))

    def annotated(self, node: ast.expr | None, scope: PythonScope, steps: int = _MOST_ALIASES) -> PythonType:
        """Returns the type of a value that has this annotation."""
        match node:
            case ast.Name() | ast.Attribute():
                return self._named(dotted_name(node), scope, steps)
            case ast.Constant(None):
                return NONE
            case ast.Constant(str(quoted)):
                return self.annotated(quoted_annotation(quoted), scope, steps)
            case ast.BinOp(left, ast.BitOr(), right):
                return either(self.annotated(side, scope, steps) for side in (left, right))
            case ast.Tuple(members):  # This is how isinstance takes several classes.
                return either(self.annotated(member, scope, steps) for member in members)
            case ast.Subscript(generic, index):
                return self._generic(
                    generic, index.elts if isinstance(index, ast.Tuple) else [index], scope, steps
                )
        return UNKNOWN

    def _generic(
        self, generic: ast.expr, arguments: list[ast.expr], scope: PythonScope, steps: int
    ) -> PythonType:
        name = last_name(generic)
        given = (each for each in arguments if not (isinstance(each, ast.Constant) and each.value is ...))
        types = (self.annotated(each, scope, steps) for each in given)
        if name in _WRAPPERS:
            return next(types, UNKNOWN)
        if name in ("Union", "Optional"):
            return either([*types, NONE] if name == "Optional" else types)
        if name == "Literal":
            return either(map(literal_type, arguments))
        whole = self.annotated(generic, scope, steps)
        if _ALIASES.get(name, name) in _SEQUENCES:
            return whole._replace(item=either(types))
        # In `Float[Tensor, "n"]` the argument is the type.
        return (
            TENSOR
            if arguments and whole.kinds == {"instance"} and self._names_tensor(last_name(arguments[0]))
            else whole
        )

    def _named(self, dotted: str, scope: PythonScope, steps: int) -> PythonType:
        name = dotted.rpartition(".")[2]
        if dotted in BUILT_INS and scope.sees_built_in(dotted):
            return of_kind(dotted)
        if name in _ALIASES and scope.full_name(dotted) == f"typing.{name}":
            return of_kind(_ALIASES[name])
        if not name or name in _SAYS_NOTHING:
            return UNKNOWN
        if self._names_tensor(name) or self._names_tensor(scope.full_name(dotted).rpartition(".")[2]):
            return TENSOR
        if classes := [each for each in self.defined(scope, dotted) if each.kind == "class"]:
            return either(map(self.instance_of, classes))
        if alias := self._project.definition(scope, dotted):
            values = [binding.value for binding in alias[0].bindings(alias[1])]
            return (
                either(self.annotated(value, alias[0], steps - 1) for value in values)
                if steps and values
                else UNKNOWN
            )
        is_type_variable = len(name.strip("_")) == 1
        return UNKNOWN if is_type_variable else of_kind("instance")


def literal_type(node: ast.expr) -> PythonType:
    if not isinstance(node, ast.Constant):
        return of_kind("constant")
    return NONE if node.value is None else of_kind(type(node.value).__name__)


def _bases(class_: PythonScope) -> list[ast.expr]:
    return class_.node.bases if isinstance(class_.node, ast.ClassDef) else []
