"""Looks up a name in a class and in its bases."""

from collections.abc import Container

from macromigrate.cpp.semantic import lookup, namespaces, resolution
from macromigrate.cpp.semantic.expansion import macro_may_declare, members_by_macro
from macromigrate.cpp.semantic.place import MOST_OVERLOADS, UNSEEN, Found, Place, found_in
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import Bindings, Type, key_of
from macromigrate.cpp.syntax.declarations import USING_NAMESPACE
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.type_names import TypeName

_MOST_BASES = 32


def of_class(owner: Type, name: str, place: Place, is_unqualified: bool = False) -> list[Found]:
    """Returns the members of that name in a class or an enum.

    The list is empty only if there is known to be no such member. If there may be one, it holds UNSEEN.
    """
    key = (owner.spelling, name, is_unqualified, ())
    found = place.view.members.get(key)
    if found is None:
        definitions = resolution.definitions(owner, place)
        found = [] if definitions else [UNSEEN]
        for symbol, bindings in definitions:
            found += _in_definition(symbol, bindings, name, place, is_unqualified)
        place.view.members[key] = found
    return found


def of_enclosing_class(symbol: Symbol, name: str, place: Place) -> list[Found]:
    """Returns the members that an unqualified name may mean inside the class's own braces."""
    key = (symbol, name, True, key_of(place.bindings))
    found = place.view.members.get(key)
    if found is None:
        found = place.view.members[key] = _in_definition(symbol, place.bindings, name, place, True)
    return found


def _in_definition(
    symbol: Symbol, bindings: Bindings, name: str, place: Place, is_unqualified: bool
) -> list[Found]:
    """Looks up a name in one definition of a class, and then in its bases."""
    body, declaration = symbol.body, symbol.declaration
    if body is None or declaration.kind == "opaque":
        return [UNSEEN]
    if name == declaration.name and declaration.specialization is None:
        return [
            Found(
                symbol,
                bindings[: len(bindings) - len(declaration.template)] if declaration.template else bindings,
            )
        ]
    there = place.of(symbol, bindings)
    symbols = body.symbols(name) + members_by_macro(name, body, there.view)
    declared = [
        each
        for each in symbols
        if each.declaration.kind != "constructor" and "friend" not in each.declaration.traits
    ]
    if len(declared) > MOST_OVERLOADS:
        return [UNSEEN]
    # The answer is cached for every place, so it must not depend on the #if that this place is under.
    own = [
        Found(each, bindings, found_in(body, each, there).certain)
        for each in declared
        if name != declaration.name
    ]
    if not own and USING_NAMESPACE in body.candidates:
        own = [
            each
            for line in body.symbols(USING_NAMESPACE)
            for each in namespaces.brought_by(line, name, there)
        ]
    if any(each.certain for each in own) or declaration.kind == "enum":
        return lookup.followed(own, place)
    if name != declaration.name and macro_may_declare(name, body, body.scope.end, there.view):
        return [UNSEEN]
    inherited = [each for base in declaration.bases for each in _inherited(base, name, there, is_unqualified)]
    # A rule file lists only the common members of a library's class.
    is_partial = (
        not body.table.path and place.view.project.library_kinds.get(symbol.qualified_name) != "mixin"
    )
    if is_partial and place.body.table.path:
        inherited.append(UNSEEN)
    # If a visible base surely has the name, an unseen base cannot have it too, or it would be ambiguous.
    seen = [each for each in inherited if each is not UNSEEN]
    return lookup.followed(own, place) + (seen if any(each.certain for each in seen) else inherited)


def _inherited(written: TypeName, name: str, place: Place, is_unqualified: bool) -> list[Found]:
    with place.view.project.depth:
        found = of_class(resolution.resolve(written, place), name, place)
    # An unqualified name is not looked for in a base that depends on a template's parameter, except by MSVC.
    if is_unqualified and _mentions_any(written, dict(place.bindings)):
        return [each._replace(certain=False) for each in found if each is not UNSEEN]
    return found


def _mentions_any(written: TypeName, names: Container[str]) -> bool:
    inner = (argument for step in written.path for argument in step.arguments or ())
    return any(step.name in names for step in written.path[:1]) or any(
        _mentions_any(each, names) for each in inner
    )


def friends_of(type_: Type, name: str, place: Place) -> list[Found]:
    """Returns a class's friends of that name, which a call finds only through an argument of the class."""
    found: list[Found] = []
    for symbol, bindings in resolution.definitions(type_, place) if type_.kind == "class" else ():
        declared = symbol.body.symbols(name) if symbol.body else []
        found += (Found(each, bindings) for each in declared if "friend" in each.declaration.traits)
    return found


def bases_of(type_: Type, place: Place) -> list[Type]:
    """Returns a class and all its bases, as far as they are known, each once."""
    found = [type_]
    for each in found:
        for symbol, bindings in resolution.definitions(each, place) if each.is_class else ():
            bases = (
                resolution.resolve(base, place.of(symbol, bindings)) for base in symbol.declaration.bases
            )
            found += [base for base in bases if len(found) < _MOST_BASES and base not in found]
    return found


def may_be_overridden(function: Symbol, place: Place) -> bool:
    """Says whether a method may be virtual, so that a call may run another body.

    A method is virtual without saying so if it overrides a virtual one, and a base that we cannot see may
    have one of any name.
    """
    declaration, home = function.declaration, function.home
    if home.context != "class" or not declaration.traits.isdisjoint(("static", "friend", "final")):
        return False
    if "final" in home.owner.declaration.traits:
        return False
    there = place.of(home.owner)
    words = WORD.findall(home.code, home.statement_start(function.at), function.at)
    by_macro = any("virtual" in define.body for word in words for define in there.view.defines(word))
    if by_macro or not declaration.traits.isdisjoint(("virtual", "override")):
        return True
    with place.view.project.depth:
        return any(
            inherited.symbol is None or may_be_overridden(inherited.symbol, there)
            for base in home.owner.declaration.bases
            for inherited in of_class(resolution.resolve(base, there), declaration.name, there)
        )


def field_types(class_: Type, place: Place) -> list[Type]:
    """Returns the types of the fields that a class itself declares."""
    return [
        resolution.declared_type(member, bindings, place)
        for symbol, bindings in (resolution.definitions(class_, place) if class_.kind == "class" else ())
        for member in (symbol.body.members if symbol.body else ())
        if member.declaration.kind == "variable" and "static" not in member.declaration.traits
    ]
