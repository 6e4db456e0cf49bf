"""Looks up a name in a namespace, in those around it, and in those that `using namespace` makes visible."""

from collections.abc import Iterator

from macromigrate.cpp.semantic import resolution
from macromigrate.cpp.semantic.directives import enclosing_namespaces, qualified
from macromigrate.cpp.semantic.place import MOST_OVERLOADS, UNSEEN, Found, Place, found_in
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type

STANDARD = "std"


def namespace(name: str) -> Found:
    return Found(None, type=Type("namespace", name, name))


def in_namespaces(name: str, innermost: str, place: Place) -> Iterator[list[Found]]:
    """Yields the name's declarations in one namespace, and then in each around it."""
    for space in enclosing_namespaces(innermost):
        yield in_namespace(name, space, place)
        yield nominated(name, space, place)


def in_namespace(name: str, space: str, place: Place) -> list[Found]:
    """Returns the declarations of `space::name`, without those that `using namespace` adds."""
    # A project does not add to the standard library, so its headers need not be read.
    view = place.view.project.library_view if space.partition("::")[0] == STANDARD else place.view
    if view.has_namespace(inner := qualified(space, name)):
        return [namespace(inner)]
    symbols = view.by_namespace(name).get(space)
    if not symbols:
        return [
            each for line in view.directives.enums.get(space, ()) for each in brought_by(line, name, place)
        ]
    if len(symbols) > MOST_OVERLOADS and symbols[0].declaration.kind != "class":
        return [UNSEEN]
    # A library's own headers may be in the project too, but its rule file tells us more, and wins.
    described = [each for each in symbols if each.is_from_library and each.declaration.kind != "function"]
    found = [
        Found(symbol, (), not _is_late(symbol, place) and found_in(symbol.home, symbol, place).certain)
        for symbol in (described if space and described else symbols)
    ]
    # A call that comes before every declaration in view must mean an overload from an unseen header.
    is_early_call = all(each.declaration.kind == "function" and _is_late(each, place) for each in symbols)
    return [*found, UNSEEN] if is_early_call or _is_stand_in(symbols, place) else found


def _is_late(symbol: Symbol, place: Place) -> bool:
    return symbol.home.table is place.body.table and symbol.at > place.at


def _is_stand_in(symbols: list[Symbol], place: Place) -> bool:
    """Says whether the only declaration is an alias in one branch of an #if that has other branches.

    The #else of `#if HAVE_GPU` may hold `using Stream = int;`, while a build with a GPU gets a different
    `Stream` from a header that we cannot see.
    """
    if len(symbols) != 1 or symbols[0].declaration.kind != "alias":
        return False
    table = symbols[0].home.table
    branch = table.file.branch_at(symbols[0].at)
    if branch is None or not branch.has_alternative:
        return False
    return not (table is place.body.table and branch.start < place.at < branch.end)


def nominated(name: str, space: str, place: Place) -> list[Found]:
    """Returns what the `using namespace` lines of a namespace bring into it."""
    return _in_any(name, place.view.directives.opened_by(space), place)


def _in_any(name: str, spaces: set[str], place: Place) -> list[Found]:
    """Returns the declarations of a name in any of the namespaces, marked as not certain.

    A name from `using namespace` acts as if it were declared further out, so it must not end the search.
    """
    if not spaces:
        return []
    having = sorted(spaces.intersection(place.view.namespaces_with(name)))
    if len(having) > MOST_OVERLOADS:
        return [UNSEEN]
    return [each._replace(certain=False) for space in having for each in in_namespace(name, space, place)]


def brought_by(line: Symbol, name: str, place: Place) -> list[Found]:
    """Returns what one `using enum`, or one `using namespace` in a block, makes a name mean."""
    if line.resolved is None:
        line.resolved = UNKNOWN._replace(name="itself")  # The lookup of its own name meets the line again.
        line.resolved = resolution.type_named(line.declaration.type.path, place.of(line))
    named = line.resolved
    if named.kind == "namespace":
        return _in_any(name, {named.name, *place.view.directives.opened_by(named.name)}, place)
    if named.kind == "enum":
        bodies = (symbol.body for symbol in named.symbols if symbol.body)
        return [
            found_in(line.home, line, place)._replace(symbol=each)
            for body in bodies
            for each in body.symbols(name)
        ]
    return []
