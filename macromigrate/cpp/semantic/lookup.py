"""Finds the declarations that a name means, in C++'s own order of scopes. Every analysis uses it.

The modules of this package call each other as the language's rules do: a base class is a type, `auto` needs
an expression, and both are made of names. So they import each other as modules.
"""

from collections.abc import Iterable, Iterator

from macromigrate.cpp.semantic import locals as function_names
from macromigrate.cpp.semantic import members, namespaces, resolution
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.semantic.types import Type, key_of
from macromigrate.cpp.syntax.type_names import Path

_NOT_TYPES = ("variable", "function", "enumerator")
_MOST_SCOPES = 256


def find(path: Path, place: Place, types_only: bool = False) -> list[Found]:
    """Returns what a name, qualified or not, may mean at a place.

    Where only a type can stand, as in `class Image& Image();`, `types_only` passes over everything else.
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
    body = place.body
    if body.context == "block":
        levels = function_names.in_blocks(name, body, place.at, place, types_only)
        if _take(levels, found, place, types_only):
            return found
        body = body.outermost_block
    further = _outside_blocks(name, body, place, types_only)
    return found + further if found else further


def _take(levels: Iterable[list[Found]], found: list[Found], place: Place, types_only: bool) -> bool:
    """Adds each scope's declarations to `found`, and says whether one of them has ended the search."""
    for level in levels:
        if level and types_only:
            level = [each for each in level if each.kind not in _NOT_TYPES]
        if level:
            found += followed(level, place)
            if any(each.certain for each in level):
                return True
    return False


def _outside_blocks(name: str, body: Body, place: Place, types_only: bool) -> list[Found]:
    """Looks up a name that is no local. The answer is cached for each function and branch of an #if."""
    position = place.body.table.file.branch_at(place.at) if body.context == "block" else place.at
    key = (body, position, name, types_only, key_of(place.bindings))
    found = place.view.lookups.get(key)
    if found is None:
        found, levels = [], _levels(name, body, place, types_only)
        _take(levels, found, place, types_only)
        if found == [UNSEEN] and (types_only or name.isupper() or name == "errno"):
            outer = next((level for level in levels if level and level != found), found)
            found = outer if _is_never_hidden(outer[0]) else found
        place.view.lookups[key] = found
    return found


def _is_never_hidden(outer: Found) -> bool:
    """Says whether it is a library's macro or C typedef, such as `errno` or `jclass`, or a namespace.

    An unseen base may have any member, but it cannot hide a macro. We assume the same of the other two.
    """
    if symbol := outer.symbol:
        is_typedef_of_c = outer.kind == "alias" and not symbol.home.qualified_name
        return symbol.is_from_library and (is_typedef_of_c or outer.kind in ("variable", "function"))
    return outer.type is not None and outer.type.kind == "namespace"


def inside(owner: Type, name: str, place: Place) -> list[Found]:
    """Returns the declarations of a name in a namespace, in an enum, or in a class and its bases."""
    if owner.kind != "namespace":
        return members.of_class(owner, name, place)
    found = namespaces.in_namespace(name, owner.name, place) or namespaces.nominated(name, owner.name, place)
    return followed(found, place) or [UNSEEN]


def followed(level: list[Found], place: Place) -> list[Found]:
    """Returns one scope's declarations, with each `using a::b` replaced by what it names."""
    if len(level) == 1 and level[0].kind != "using":
        return level
    # Only a function's name can be declared again with another meaning.
    is_settled = any(each.certain and each.kind not in ("opaque", "function", "using") for each in level)
    found = []
    for each in level:
        if each.symbol and each.kind == "using":
            with place.view.project.depth:
                named = find(each.symbol.declaration.type.path, place.of(each.symbol, each.bindings))
            named = named if each.certain else [one._replace(certain=False) for one in named]
            found += named or [UNSEEN]
        elif not (is_settled and each.kind == "opaque"):
            found.append(each)
    return found


def _levels(name: str, body: Body, place: Place, types_only: bool) -> Iterator[list[Found]]:
    """Yields a name's declarations in each scope from `body` outwards, but for the locals of `body`."""
    searched: Body | None = None  # This class's members have been yielded already.
    for _ in range(_MOST_SCOPES):
        if body.context == "namespace":
            yield from namespaces.in_namespaces(name, body.qualified_name, place)
            return
        scope, outer = body.scope, body.parent
        if body.context == "class" and body is not searched:
            yield [Found(each) for each in body.parameters if each.declaration.name == name]
            yield members.of_enclosing_class(body.owner, name, place)
        if outer is None or not body.has_sure_head:
            break
        if scope.kind == "function":
            yield function_names.in_function_head(name, body, place)
            yield _in_fixture(name, body, place)
        if scope.kind in ("function", "class") and body.is_defined_outside:
            # From inside `void Pool::Drain() {`, the search goes on in the class `Pool`.
            owner = owner_of(body, place)
            if owner.kind == "namespace":
                yield from namespaces.in_namespaces(name, owner.name, place)
                return
            yield members.of_class(owner, name, place, is_unqualified=True)
            # The class may be defined outside too, as `class Pool::Impl {` is.
            outer = searched = next((each.body for each, _ in resolution.definitions(owner, place)), None)
            if outer is None:
                break
        if outer.context == "block":  # The class is a local one.
            yield from function_names.in_blocks(name, outer, scope.opening, place, types_only)
            outer = outer.outermost_block
        body = outer
    yield [UNSEEN]


def owner_of(body: Body, place: Place) -> Type:
    """Returns the class or namespace that a definition such as `Pool::Drain` belongs to."""
    owners = place.view.owners
    if body not in owners:
        owners[body] = resolution.type_named(body.owner.declaration.qualifier, place.of(body.owner))
    return owners[body]


def _in_fixture(name: str, body: Body, place: Place) -> list[Found]:
    """Looks up a name in a test's fixture, since `TEST_F(PoolTest, Drains) {` derives from `PoolTest`."""
    function = body.owner.declaration
    if not (function.name.isupper() and function.parameters):
        return []
    fixture = resolution.resolve(function.parameters[0].type, place.of(body.owner))
    inherited = members.of_class(fixture, name, place) if fixture.is_class else []
    return [each._replace(certain=False) for each in inherited if each is not UNSEEN]
