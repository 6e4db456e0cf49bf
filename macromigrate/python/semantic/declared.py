"""What annotations and class statements declare."""

import ast
from collections.abc import Iterator
from fnmatch import fnmatchcase

from macromigrate.python.semantic.project import Member, Project
from macromigrate.python.semantic.scopes import Scope
from macromigrate.python.semantic.types import BUILT_INS, NONE, TENSOR, UNKNOWN, Type, either, of_kind
from macromigrate.python.syntax.trees import dotted_name, expression_in

_ALIASES = {name: name.lower() for name in ("List", "Tuple", "Set", "FrozenSet", "Dict", "Type")}
_SAYS_NOTHING = ("Any", "object", "Final", "ClassVar", "TypeAlias")
_WRAPPERS = ("Final", "ClassVar", "Annotated", "InitVar", "Required", "NotRequired")
_SEQUENCES = ("list", "tuple", "set", "frozenset", "Sequence", "Iterable", "Iterator", "Collection")
_ENUM_ENDINGS = ("Enum", "Flag")
_MOST_ALIASES = 6


def last_name(node: ast.expr | None) -> str:
    """`List` for `typing.List` and `List[int]`."""
    return dotted_name(node.value if isinstance(node, ast.Subscript) else node).rpartition(".")[2]


def is_property(method: Scope) -> bool:
    return any(last_name(decorator).lower().endswith("property") for decorator in method.decorators)


class Declarations:
    def __init__(self, project: Project, tensor_types: frozenset[str]) -> None:
        self._project = project
        self._tensor_types = tensor_types

    def defined(self, scope: Scope, dotted: str) -> list[Scope]:
        """The project's functions or classes that a name stands for."""
        found = self._project.definition(scope, dotted) if dotted else None
        if found is None:
            return []
        owners = [found[0]]
        for name in found[1].split("."):
            owners = [each for each in found[0].file.scopes_named(name) if each.parent in owners]
        return owners

    def lineage(self, class_: Scope) -> list[Scope]:
        """A class, then those of its ancestors that the project defines."""
        found = [class_]
        for each in found:
            for base in _bases(each):
                name = dotted_name(base.value if isinstance(base, ast.Subscript) else base)
                found += (one for one in self.defined(each.parent or each, name) if one not in found)
        return found

    def base_names(self, class_: Scope) -> set[str]:
        return {last_name(base) for each in self.lineage(class_) for base in _bases(each)}

    def methods(self, class_: Scope, name: str) -> Iterator[Scope]:
        for each in self.lineage(class_):
            yield from (method for method in each.file.scopes_named(name) if method.parent is each)

    def members(self, class_: Scope, name: str) -> list[Member]:
        """Where a class and its ancestors bind `name` or `self.name`."""
        spellings = (name, f"self.{name}")
        return [
            (each, spelled)
            for each in self.lineage(class_)
            for spelled in spellings
            if each.bindings(spelled)
        ]

    def instance_of(self, class_: Scope) -> Type:
        names = self.base_names(class_)
        if any(map(self._names_tensor, (class_.name, *names))):
            return TENSOR
        is_enum = any(name.endswith(_ENUM_ENDINGS) for name in names)
        return of_kind("enum" if is_enum else "instance")._replace(classes=(class_,))

    def returned(self, callee: Scope) -> Type:
        """What calling a class or a function gives."""
        if callee.kind == "class":
            return self.instance_of(callee)
        return (
            self.annotated(callee.header.returns, callee)
            if isinstance(callee.header, ast.FunctionDef)
            else UNKNOWN
        )

    def _names_tensor(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._tensor_types)

    def annotated(self, node: ast.expr | None, scope: Scope, steps: int = _MOST_ALIASES) -> Type:
        """The type of a value that has this annotation."""
        match node:
            case ast.Name() | ast.Attribute():
                return self._named(dotted_name(node), scope, steps)
            case ast.Constant(None):
                return NONE
            case ast.Constant(str(quoted)):
                return self.annotated(expression_in(quoted), scope, steps)
            case ast.BinOp(left, ast.BitOr(), right):
                return either(self.annotated(side, scope, steps) for side in (left, right))
            case ast.Tuple(members):  # As isinstance takes them.
                return either(self.annotated(member, scope, steps) for member in members)
            case ast.Subscript(generic, index):
                return self._generic(
                    generic, index.elts if isinstance(index, ast.Tuple) else [index], scope, steps
                )
        return UNKNOWN

    def _generic(self, generic: ast.expr, arguments: list[ast.expr], scope: Scope, steps: int) -> Type:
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

    def _named(self, dotted: str, scope: Scope, steps: int) -> Type:
        name = dotted.rpartition(".")[2]
        if dotted in BUILT_INS and scope.sees_built_in(dotted):
            return of_kind(dotted)
        if name in _ALIASES and scope.file.imports.full_name(dotted) == f"typing.{name}":
            return of_kind(_ALIASES[name])
        if not name or name in _SAYS_NOTHING:
            return UNKNOWN
        if self._names_tensor(name) or self._names_tensor(
            scope.file.imports.full_name(dotted).rpartition(".")[2]
        ):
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


def literal_type(node: ast.expr) -> Type:
    if not isinstance(node, ast.Constant):
        return of_kind("constant")
    return NONE if node.value is None else of_kind(type(node.value).__name__)


def _bases(class_: Scope) -> list[ast.expr]:
    return class_.header.bases if isinstance(class_.header, ast.ClassDef) else []
