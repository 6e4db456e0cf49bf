"""Finds the declarations that a name means, in C++'s own order of scopes.

The modules of this package call each other as the language's rules do: a base class is a type, `auto` needs
an expression, and both are made of names. So they import each other as modules.
"""

from collections.abc import Iterator

from macromigrate.cpp.semantic import members, namespaces, resolution
from macromigrate.cpp.semantic.locals import (
    in_block,
    in_function_head,
    in_lambda_head,
    lambda_start,
)
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import USING_NAMESPACE, Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.type_names import Path

_NOT_TYPES = ("variable", "function", "enumerator")
_MOST_SCOPES = 256


def find(path: Path, place: Place, types_only: bool = False) -> list[Found]:
    """What a name, qualified or not, may mean here.

    Where a type must stand, as in `class Image& Image();`, nothing else counts.
    """
    if not path or (place.parameters and any(step.name in place.parameters for step in path)):
        return [UNSEEN]
    name = path[-1].name
    if len(path) > 1:
        return inside(resolution.type_named(path[:-1], place), name, place)
    if types_only and name in ("", namespaces.STANDARD):
        return [namespaces.namespace(name)]
    for parameter, type_ in place.bindings:
        if parameter == name:
            return [Found(None, type=type_)]
    found: list[Found] = []
    levels = _levels(name, place)
    for level in levels:
        if level and (level := [each for each in level if not (types_only and each.kind in _NOT_TYPES)]):
            found += followed(level, place)
            if any(each.certain for each in level):
                break
    if types_only and found == [UNSEEN]:
        # An unseen base may have any member, but none that is called `Eigen` or `boost`.
        outer = next((level for level in levels if level and level != found), found)
        return outer if outer[0].type and outer[0].type.kind == "namespace" else found
    return found


def inside(owner: Type, name: str, place: Place) -> list[Found]:
    """The declarations of a name in a namespace, an enum, or a class and its bases."""
    if owner.kind != "namespace":
        return members.of_class(owner, name, place)
    found = namespaces.in_namespace(name, owner.name, place) or namespaces.nominated(
        name, namespaces.directives_in(owner.name, place), place
    )
    return followed(found, place) or [UNSEEN]


def followed(level: list[Found], place: Place) -> list[Found]:
    """One scope's declarations, with each `using a::b` replaced by what it names."""
    if len(level) == 1 and level[0].kind != "using":
        return level
    # Only a function's name can be declared again with another meaning.
    is_settled = any(each.certain and each.kind not in ("opaque", "function", "using") for each in level)
    found = []
    for each in level:
        if each.symbol and each.kind == "using":
            with place.view.project.depth:
                named = find(each.symbol.declaration.type.path, place.of(each.symbol, each.bindings))
            found += named or [UNSEEN]
        elif not (is_settled and each.kind == "opaque"):
            found.append(each)
    return found


def _levels(name: str, place: Place) -> Iterator[list[Found]]:
    """The declarations of a name in each scope around a place, from the inside out."""
    body, at = place.body, place.at
    for _ in range(_MOST_SCOPES):
        if body.context == "namespace":
            yield from namespaces.in_namespaces(name, body.qualified_name, place)
            return
        scope, outer = body.scope, body.parent
        if body.context == "class":
            yield [
                Found(Symbol(each, body, at)) for each in body.owner.declaration.template if each.name == name
            ]
            yield members.of_enclosing_class(body.owner, name, place)
        else:
            yield from in_block(name, body, at, place)
            if directives := body.symbols(USING_NAMESPACE):
                yield namespaces.nominated(name, [each for each in directives if each.at < at], place)
        if outer is None or not body.has_sure_head:
            break
        at = scope.opening - 1
        if scope.kind == "lambda":
            at = lambda_start(body)
            yield in_lambda_head(name, body, at, place)
        elif scope.kind == "function":
            yield in_function_head(name, body, place)
            yield _in_fixture(name, body, place)
        if scope.kind in ("function", "class") and body.is_defined_outside:
            # `void Pool::Drain() {` goes on as if it stood in the class.
            owner = owner_of(body, place)
            if owner.kind == "namespace":
                yield from namespaces.in_namespaces(name, owner.name, place)
                return
            yield members.of_class(owner, name, place, is_unqualified=True)
            if not (defined := [symbol for symbol in owner.symbols if symbol.braces]):
                break
            outer, at = defined[0].home, defined[0].at
        body = outer
    yield [UNSEEN]


def owner_of(body: Body, place: Place) -> Type:
    """The class or namespace that a definition such as `Pool::Drain` belongs to."""
    key = ("owner", body)
    if key not in place.view.answers:
        qualifier = body.owner.declaration.qualifier
        place.view.answers[key] = resolution.type_named(qualifier, place.of(body.owner))
    owner: Type = place.view.answers[key]
    return owner


def _in_fixture(name: str, body: Body, place: Place) -> list[Found]:
    """`TEST_F(PoolTest, Drains) {` is a method of a class that derives from its first argument."""
    function = body.owner.declaration
    if not (function.name.isupper() and function.parameters):
        return []
    fixture = resolution.resolve(function.parameters[0].type, place.of(body.owner))
    inherited = members.of_class(fixture, name, place) if fixture.is_class else []
    return [each._replace(certain=False) for each in inherited if each is not UNSEEN]
