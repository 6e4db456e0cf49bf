"""Finds the declarations that a name means, in C++'s own order of scopes.

This module, `resolution` and `inference` call each other as the language's rules do: a base class is a type,
`auto` needs an expression, and both are made of names.
"""

from collections.abc import Container, Iterable, Iterator

from macromigrate.cpp.semantic import resolution
from macromigrate.cpp.semantic.expansion import macro_may_declare
from macromigrate.cpp.semantic.locals import (
    found_in,
    in_block,
    in_function_head,
    in_lambda_head,
    lambda_start,
)
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import USING_NAMESPACE, Body, Symbol
from macromigrate.cpp.semantic.types import Bindings, Type
from macromigrate.cpp.syntax.type_names import Path, TypeName

_NOT_TYPES = ("variable", "function", "enumerator")
_STANDARD = "std"
_MOST_SCOPES = 256


def namespace(name: str) -> Type:
    return Type("namespace", name, name)


def find(path: Path, place: Place, types_only: bool = False) -> list[Found]:
    """What a name, qualified or not, may mean here.

    Where a type must stand, as in `class Image& Image();`, nothing else counts.
    """
    if not path or any(step.name in place.parameters for step in path):
        return [UNSEEN]
    *qualifier, last = path
    if qualifier:
        owner = resolution.type_named(tuple(qualifier), place)
        return members(owner, last.name, place)
    if last.name in ("", _STANDARD) and types_only:
        return [Found(None, type=namespace(last.name))]
    for name, type_ in place.bindings:
        if name == last.name:
            return [Found(None, type=type_)]
    levels = _levels(last.name, place)
    if types_only:
        levels = ([each for each in level if each.kind not in _NOT_TYPES] for level in levels)
    return _nearest(levels, place)


def _nearest(levels: Iterable[list[Found]], place: Place) -> list[Found]:
    found: list[Found] = []
    for level in levels:
        if level:
            found += _followed(level, place)
            if any(each.certain for each in level):
                break
    return found


def _followed(level: list[Found], place: Place) -> list[Found]:
    """One scope's declarations, with each `using a::b` replaced by what it names."""
    # Only a function's name can be declared again with another meaning.
    is_settled = any(each.certain and each.kind not in ("opaque", "function", "using") for each in level)
    found = []
    for each in level:
        if each.symbol and each.kind == "using":
            with place.view.project.depth:
                found += find(each.symbol.declaration.type.path, place.of(each.symbol, each.bindings)) or [
                    UNSEEN
                ]
        elif not (is_settled and each.kind == "opaque"):
            found.append(each)
    return found


def _levels(name: str, place: Place) -> Iterator[list[Found]]:
    """The declarations of a name in each scope around a place, from the inside out."""
    body, at = place.body, place.at
    for _ in range(_MOST_SCOPES):
        if body.context == "namespace":
            yield from _in_namespaces(name, body.qualified_name, place)
            return
        scope, outer = body.scope, body.parent
        if body.context == "class":
            yield from _in_own_class(name, body, place)
        else:
            yield from in_block(name, body, at, place)
            yield _nominated(name, [each for each in body.symbols(USING_NAMESPACE) if each.at < at], place)
        # A #define is expanded who knows where, and the handler of a function-try-block sees the parameters.
        if (
            outer is None
            or scope.opening in body.scopes.contested
            or (outer.context != "block" and scope.outline.startswith("catch"))
        ):
            break
        at = scope.opening - 1
        if scope.kind == "lambda":
            at = lambda_start(body)
            yield in_lambda_head(name, body, at, place)
        elif scope.kind == "function":
            yield in_function_head(name, body, place)
            yield _in_fixture(name, body, place)
        if scope.kind in ("function", "class") and (
            body.owner.declaration.qualifier or _hides_its_class(body)
        ):
            # `void Pool::Drain() {` goes on as if it stood in the class.
            owner = owner_of(body, place)
            if owner.kind == "namespace":
                yield from _in_namespaces(name, owner.name, place)
                return
            yield members(owner, name, place, is_unqualified=True)
            definitions = resolution.definitions(owner, place)
            if not definitions:
                break
            outer, at = definitions[0][0].home, definitions[0][0].at
        body = outer
    yield [UNSEEN]


def _hides_its_class(body: Body) -> bool:
    return body.owner.declaration.kind == "opaque" and "::" in body.scope.outline and body.context == "block"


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
    inherited = members(fixture, name, place) if fixture.is_class else []
    return [each._replace(certain=False) for each in inherited if each is not UNSEEN]


def _in_own_class(name: str, body: Body, place: Place) -> Iterator[list[Found]]:
    owner = body.owner
    yield [
        Found(Symbol(each, body, body.scope.opening))
        for each in owner.declaration.template
        if each.name == name
    ]
    yield _in_definition(owner, place.bindings, name, place, is_unqualified=True)


def _in_namespaces(name: str, innermost: str, place: Place) -> Iterator[list[Found]]:
    while True:
        yield _in_namespace(name, innermost, place)
        yield _nominated(name, _directives(innermost, place), place)
        if not innermost:
            return
        innermost = innermost.rpartition("::")[0]


def _in_namespace(name: str, space: str, place: Place) -> list[Found]:
    view, inner = place.view, f"{space}::{name}" if space else name
    # A project does not add to the standard library, so its headers need not be read.
    is_standard = space.partition("::")[0] == _STANDARD
    if inner in view.project.library_index.namespaces or (not is_standard and view.has_namespace(inner)):
        return [Found(None, type=namespace(inner))]
    symbols = [
        symbol
        for symbol in (view.library_symbols(name) if is_standard else view.symbols(name))
        if not symbol.declaration.qualifier and symbol.declaration.kind != "constructor"
        if (symbol.home.qualified_name if symbol.home.context == "namespace" else _home_namespace(symbol))
        == space
    ]
    # A library's own headers may be in the project too, but its rule file says more of its classes.
    described = [
        symbol for symbol in symbols if not symbol.home.table.path and symbol.declaration.kind != "function"
    ]
    found = []
    for symbol in described if space and described else symbols:
        is_late = symbol.home.table is place.body.table and symbol.at > place.at
        found.append(Found(symbol, (), found_in(symbol.home, symbol, place).certain and not is_late))
    return [*found, UNSEEN] if _is_stand_in(symbols, place) else found


def _is_stand_in(symbols: list[Symbol], place: Place) -> bool:
    """An alias under the #else of `#if HAVE_GPU`. With a GPU, a header out of view may declare another."""
    if len(symbols) != 1 or symbols[0].declaration.kind != "alias":
        return False
    table = symbols[0].home.table
    branch = table.file.branch_at(symbols[0].at)
    if branch is None or not branch.has_alternative:
        return False
    return not (table is place.body.table and branch.start < place.at < branch.end)


def _home_namespace(symbol: Symbol) -> str:
    body = symbol.home
    while body.context != "namespace" and body.parent:
        body = body.parent
    return body.qualified_name


def _directives(space: str, place: Place) -> list[Symbol]:
    if not place.body.table.path:
        return []
    return [each for each in place.view.symbols(USING_NAMESPACE) if each.home.qualified_name == space]


def _nominated(name: str, directives: list[Symbol], place: Place) -> list[Found]:
    """What `using namespace` brings. It appears further out than the line stands, so it is not certain."""
    found: list[Found] = []
    for directive in directives:
        nominated = _nominee(directive, place)
        if nominated.kind == "namespace":
            found += _in_namespace(name, nominated.name, place)
        elif nominated.kind == "enum":
            found += members(nominated, name, place)
    return [each._replace(certain=False) for each in found]


def _nominee(directive: Symbol, place: Place) -> Type:
    if directive.resolved is None:
        directive.resolved = Type("unknown")  # Its own lookup meets it again.
        path = directive.declaration.type.path
        directive.resolved = resolution.type_named(path, place.of(directive))
    return directive.resolved


def members(owner: Type, name: str, place: Place, is_unqualified: bool = False) -> list[Found]:
    """The declarations of a name in a namespace, an enum, or a class and its bases."""
    if owner.kind == "namespace":
        own = _in_namespace(name, owner.name, place)
        return _followed(own or _nominated(name, _directives(owner.name, place), place), place) or [UNSEEN]
    key = ("members", owner.spelling, name, is_unqualified)
    found: list[Found] | None = place.view.answers.get(key)
    if found is None:
        definitions = resolution.definitions(owner, place)
        found = [] if definitions else [UNSEEN]
        for symbol, bindings in definitions:
            found += _in_definition(symbol, bindings, name, place, is_unqualified)
        place.view.answers[key] = found
    return found


def _in_definition(
    symbol: Symbol, bindings: Bindings, name: str, place: Place, is_unqualified: bool
) -> list[Found]:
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
    declared = [each for each in body.symbols(name) if each.declaration.kind != "constructor"]
    own = [
        Found(each, bindings, found_in(body, each, place).certain)
        for each in declared
        if name != declaration.name
    ]
    if any(each.certain for each in own) or declaration.kind == "enum":
        return _followed(own, place)
    there = place.of(symbol, bindings)
    if name != declaration.name and macro_may_declare(name, body, body.scope.end, there.view):
        return [UNSEEN]
    inherited = [each for base in declaration.bases for each in _inherited(base, name, there, is_unqualified)]
    # A rule file lists only the common members of a library's class.
    is_partial = (
        not body.table.path and place.view.project.library_kinds.get(symbol.qualified_name) != "mixin"
    )
    if is_partial and place.body.table.path:
        inherited.append(UNSEEN)
    # Were it in an unseen base as well, the name would be ambiguous.
    seen = [each for each in inherited if each is not UNSEEN]
    return _followed(own, place) + (seen if any(each.certain for each in seen) else inherited)


def _inherited(written: TypeName, name: str, place: Place, is_unqualified: bool) -> list[Found]:
    with place.view.project.depth:
        found = members(resolution.resolve(written, place), name, place)
    # An unqualified name is not looked for in a base that depends on a template's parameter, except by MSVC.
    if is_unqualified and _mentions_any(written, dict(place.bindings)):
        return [each._replace(certain=False) for each in found if each is not UNSEEN]
    return found


def _mentions_any(written: TypeName, names: Container[str]) -> bool:
    inner = (argument for step in written.path for argument in step.arguments or ())
    return any(step.name in names for step in written.path[:1]) or any(
        _mentions_any(each, names) for each in inner
    )
