"""Infers the likely type of an expression from literals, annotations and assignments.

That is enough to choose words and to tell a tensor. certainty.py says what is proved.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType

from macromigrate.python.semantic.bindings import NameBinding, items_of
from macromigrate.python.semantic.declared import DeclarationReader, is_property, literal_type
from macromigrate.python.semantic.project import PythonProject
from macromigrate.python.semantic.results import (
    BUILT_IN_RESULTS,
    TensorVocabulary,
    arithmetic,
    built_in_result,
    compared,
    item_of,
    library_result,
    size_of,
    tested_class,
)
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.semantic.types import (
    BOOL,
    CONTAINERS,
    DISPLAYS,
    FLOAT,
    INT,
    NONE,
    NOTHING,
    NUMBERS,
    STR,
    TEXTS,
    UNKNOWN,
    PythonType,
    Tracing,
    either,
    of_kind,
)
from macromigrate.python.syntax.parsing import dotted_name, last_name

_ATTRIBUTES = {"ndim": INT, "dtype": of_kind("dtype"), "__name__": STR}
_AGGREGATES = ("all", "any", "sum", "min", "max")
_MOST_STEPS = 12  # A step leads from a name to the names in its value.

Assumed = Mapping[str, PythonType]  # A comprehension or an isinstance has just given these names a type.


class PythonInference:
    """Infers the types of expressions, and caches those of variables and members.

    A `thorough` inference follows imported functions and variables, which tracing needs. Any other follows
    only classes into other files, and takes half the time.
    """

    def __init__(self, project: PythonProject, vocabulary: TensorVocabulary, thorough: bool) -> None:
        self._thorough = thorough
        self.declarations = DeclarationReader(project, vocabulary.tensor_type)
        self._project = project
        self.vocabulary = vocabulary
        self._variables: dict[tuple[PythonScope, str], PythonType] = {}
        self._members: dict[tuple[PythonScope, str], PythonType] = {}
        self._open: list[tuple[PythonScope, str]] = []

    def type_of(
        self, node: ast.expr, scope: PythonScope, assumed: Assumed = MappingProxyType({})
    ) -> PythonType:
        match node:
            case ast.Name(name):
                return assumed.get(name) or self._name(name, scope)
            case ast.Constant():
                return literal_type(node)
            case ast.JoinedStr():
                return STR
            case ast.Attribute():
                return assumed.get(dotted_name(node)) or self._attribute(node, scope, assumed)
            case ast.Call():
                return self._call(node, scope, assumed)
            case ast.Compare(left, operators, others):
                links = zip(operators, pairwise([left, *others]), strict=True)
                return either(self._compared(operator, sides, scope, assumed) for operator, sides in links)
            case ast.Subscript(whole, index):
                return self._subscript(whole, index, scope, assumed)
            case ast.BoolOp(operator, terms):
                return self._logic(operator, terms, scope, assumed)
            case ast.UnaryOp(ast.Not(), operand):
                return BOOL.traced_as(self._tracing_of(operand, scope, assumed).tracing)
            case ast.UnaryOp(_, operand) | ast.NamedExpr(_, operand):
                return self.type_of(operand, scope, assumed)
            case ast.BinOp(left, operator, right):
                return arithmetic(operator, *(self.type_of(side, scope, assumed) for side in (left, right)))
            case ast.IfExp(test, first, second):
                chosen = either(self.type_of(branch, scope, assumed) for branch in (first, second))
                return chosen.traced_as(self._tracing_of(test, scope, assumed).tracing)
        return of_kind(DISPLAYS[type(node)]) if type(node) in DISPLAYS else UNKNOWN

    def is_declared_member(self, node: ast.expr, scope: PythonScope) -> bool:
        """Says whether `a.b` is seen in the class of `a`."""
        if not isinstance(node, ast.Attribute):
            return False
        classes = self.type_of(node.value, scope).classes
        return bool(classes) and all(self.declarations.members(each, node.attr) for each in classes)

    def _follows(self, dotted: str, scope: PythonScope) -> bool:
        name = dotted.rpartition(".")[2]
        is_class = name[:1].isupper() and not name.isupper()
        return self._thorough or is_class or not scope.imports_of(dotted.partition(".")[0])

    def _name(self, name: str, scope: PythonScope) -> PythonType:
        parameter = scope.parameters.get(name)
        if parameter and not parameter.annotation and name != "self" and not self._thorough:
            return UNKNOWN  # This usual case needs no look at the function's body.
        found = self._project.definition(scope, name) if self._follows(name, scope) else None
        known = self._variable(*found) if found and "." not in found[1] else UNKNOWN
        # `EPS = torch.tensor(1e-5)` is no constant, whatever its spelling.
        if (
            known.tracing == Tracing.UNKNOWN
            and is_spelled_as_constant(name)
            and not (found and _is_computed(*found))
        ):
            return of_kind("constant")
        return known

    def _variable(self, scope: PythonScope, name: str) -> PythonType:
        key = (scope, name)
        if key in self._open:
            # `n = n + 1` adds nothing to the type of n, but a longer circle might.
            return NOTHING if key == self._open[-1] else UNKNOWN
        if key not in self._variables:
            if len(self._open) > _MOST_STEPS:
                return UNKNOWN
            self._open.append(key)
            try:
                self._variables[key] = either(self._values(scope, name))
            finally:
                self._open.pop()
        return self._variables[key] if self._variables[key].kinds else UNKNOWN

    def _values(self, scope: PythonScope, name: str) -> Iterator[PythonType]:
        owner, _, field = name.partition(".")
        for binding in scope.field_bindings(field) if owner == "self" and field else scope.bindings(name):
            yield (known := self._bound(binding, scope))
            if "unknown" in known.kinds and not self._thorough:
                return

    def _tracing_of(self, node: ast.expr, scope: PythonScope, assumed: Assumed) -> PythonType:
        """Infers a part that bears only on the tracing of the whole, if that is wanted."""
        return self.type_of(node, scope, assumed) if self._thorough else UNKNOWN

    def _bound(self, binding: NameBinding, scope: PythonScope) -> PythonType:
        if binding.name.startswith("self."):
            scope = scope.file.scope_at(binding.at)
        if binding.annotation and not (binding.value and dotted_name(binding.annotation).endswith("Final")):
            return self.declarations.annotated(binding.annotation, scope)
        if binding.value:
            value = self.type_of(binding.value, scope)
            return item_of(value) if binding.how == "item" else value
        if binding.how == "definition":
            return of_kind("type" if scope.file.scope_at(binding.at).kind == "class" else "instance")
        owner = scope.parent
        if owner and owner.kind == "class" and binding is scope.parameters.get("self"):
            return self.declarations.instance_of(owner)
        return UNKNOWN

    def _attribute(self, node: ast.Attribute, scope: PythonScope, assumed: Assumed) -> PythonType:
        name = node.attr
        if name in _ATTRIBUTES:
            return _ATTRIBUTES[name]
        if f".{name}" in self.vocabulary.plain:
            return of_kind("unknown")
        if name == "shape":
            size = size_of(self._tracing_of(node.value, scope, assumed))
            # Dask gives NaN for a dimension that it does not know.
            return of_kind("shape", size)._replace(item=either([INT, FLOAT]).traced_as(size))
        owner = self.type_of(node.value, scope, assumed)
        members = [self._member(class_, name) for class_ in owner.classes]
        if owner.kinds == {"type"}:
            classes = self.declarations.defined(scope, dotted_name(node.value))
            members = [self._class_member(class_, name) for class_ in classes]
        known = either(members) if members else UNKNOWN
        if known.tracing != Tracing.UNKNOWN:
            return known
        if not members and is_spelled_as_constant(name, last_name(node.value)):
            return of_kind("constant")
        if f".{name}" in self.vocabulary.sizes:
            return of_kind("unknown", size_of(owner))
        return known.traced_as(owner.tracing)

    def _class_member(self, class_: PythonScope, name: str) -> PythonType:
        instance = self.declarations.instance_of(class_)
        return instance if instance.kinds == {"enum"} else self._member(class_, name)

    def _member(self, class_: PythonScope, name: str) -> PythonType:
        if (class_, name) in self._members:
            return self._members[class_, name]
        known = self._member_afresh(class_, name)
        if not self._open:  # In the middle of a circle of assignments, the answer is not final.
            self._members[class_, name] = known
        return known

    def _member_afresh(self, class_: PythonScope, name: str) -> PythonType:
        if methods := list(self.declarations.methods(class_, name)):
            return self.declarations.returned(methods[0]) if is_property(methods[0]) else UNKNOWN
        members = self.declarations.members(class_, name)
        for owner, binding in members:
            if binding.annotation:
                return self._bound(binding, owner)
        places = dict.fromkeys((owner, binding.name) for owner, binding in members)
        assigned = either(self._variable(*place) for place in places)
        if assigned.kinds <= NONE.kinds:
            return UNKNOWN
        # Any code may assign to it, and `self.best = 0` may well become NaN.
        return either([assigned, FLOAT]) if "int" in assigned.kinds else assigned

    def _call(self, node: ast.Call, scope: PythonScope, assumed: Assumed) -> PythonType:
        dotted = dotted_name(node.func)
        if dotted in BUILT_IN_RESULTS and scope.sees_built_in(dotted):
            return self._built_in_call(dotted, node.args, scope, assumed)
        name, receiver = dotted, UNKNOWN
        functions = self.declarations.defined(scope, dotted) if self._follows(dotted, scope) else []
        if isinstance(node.func, ast.Attribute):
            name = node.func.attr
            if self._thorough or scope.file.scopes_named(name):
                receiver = self.type_of(node.func.value, scope, assumed)
            functions += (
                each for owner in receiver.classes for each in self.declarations.methods(owner, name)
            )
        declared = either(map(self.declarations.returned, functions))
        if declared.kinds and declared.tracing != Tracing.UNKNOWN:
            # `-> bool` does not make `return bool(x.all())` safe to branch on.
            reads_data = declared.is_only(NUMBERS) and any(map(self._reads_tensors, functions))
            return declared.traced_as(Tracing.TENSOR) if reads_data else declared
        full_name = scope.full_name(dotted)
        known = library_result(name, full_name, receiver, self.vocabulary)
        if self._thorough and known.tracing in (Tracing.UNKNOWN, Tracing.TENSOR):
            return known.traced_as(*(self.type_of(each, scope, assumed).tracing for each in node.args))
        return known

    def _reads_tensors(self, function: PythonScope) -> bool:
        return bool(self.vocabulary.data_reader.search(function.file.code, function.start, function.end))

    def _built_in_call(
        self, name: str, arguments: Sequence[ast.expr], scope: PythonScope, assumed: Assumed
    ) -> PythonType:
        result = BUILT_IN_RESULTS[name]
        if result.tracing == Tracing.PLAIN or (result.is_only(NUMBERS) and not self._thorough):
            return result
        match arguments:
            case [ast.GeneratorExp() | ast.ListComp() as each] if name in _AGGREGATES:
                given = [self._element(each, scope, assumed)]
            case [each] if name in _AGGREGATES:
                given = [item_of(self.type_of(each, scope, assumed))]
            case _:
                given = [self.type_of(each, scope, assumed) for each in arguments]
        return built_in_result(name, either(given) if given else INT)

    def _element(
        self, comprehension: ast.GeneratorExp | ast.ListComp, scope: PythonScope, assumed: Assumed
    ) -> PythonType:
        assumed = dict(assumed)
        for loop in comprehension.generators:
            for each in items_of(loop.target, loop.iter, 0):
                assumed[each.name] = (
                    item_of(self.type_of(each.value, scope, assumed)) if each.value else UNKNOWN
                )
        return self.type_of(comprehension.elt, scope, assumed)

    def _compared(
        self, operator: ast.cmpop, sides: Sequence[ast.expr], scope: PythonScope, assumed: Assumed
    ) -> PythonType:
        if isinstance(operator, (ast.Is, ast.IsNot)):
            return BOOL
        return compared(operator, sides, [self.type_of(side, scope, assumed) for side in sides])

    def _subscript(
        self, whole: ast.expr, index: ast.expr, scope: PythonScope, assumed: Assumed
    ) -> PythonType:
        known = self.type_of(whole, scope, assumed)
        if known.is_only(CONTAINERS | TEXTS | {"shape"}) or known.item:
            return known if isinstance(index, ast.Slice) else item_of(known)
        is_mask = (
            isinstance(index, ast.Compare)
            or self._tracing_of(index, scope, assumed).tracing >= Tracing.TENSOR
        )
        return UNKNOWN.traced_as(known.tracing, Tracing.SELECTION if is_mask else Tracing.PLAIN)

    def _logic(
        self, operator: ast.boolop, terms: list[ast.expr], scope: PythonScope, assumed: Assumed
    ) -> PythonType:
        types = []
        for term in terms:
            types.append(self.type_of(term, scope, assumed))
            if (tested := tested_class(operator, term)) and (name := dotted_name(tested[0])):
                assumed = {**assumed, name: self.declarations.annotated(tested[1], scope)}
        return either(types)


def is_spelled_as_constant(name: str, owner: str = "") -> bool:
    """Accepts `LIMIT` and `Color.Red`, but not the matrix `A` or its transpose `A.T`."""
    return (name.isupper() and len(name) > 1) or (owner[:1].isupper() and name[:1].isupper() and name != "T")


def _is_computed(scope: PythonScope, name: str) -> bool:
    """Says whether a name is a function's variable, or is given the result of a call."""
    callees = (
        dotted_name(each.value.func) for each in scope.bindings(name) if isinstance(each.value, ast.Call)
    )
    return scope.kind == "def" or any(callees)
