"""What a name means in a namespace, in those around it, and in those that `using namespace` brings."""

from collections.abc import Iterator

from macromigrate.cpp.semantic import resolution
from macromigrate.cpp.semantic.locals import found_in
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import USING_NAMESPACE, Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type

STANDARD = "std"


def namespace(name: str) -> Found:
    return Found(None, type=Type("namespace", name, name))


def in_namespaces(name: str, innermost: str, place: Place) -> Iterator[list[Found]]:
    """From one namespace outwards."""
    while True:
        yield in_namespace(name, innermost, place)
        if directives := directives_in(innermost, place):
            yield nominated(name, directives, place)
        if not innermost:
            return
        innermost = innermost.rpartition("::")[0]


def in_namespace(name: str, space: str, place: Place) -> list[Found]:
    # A project does not add to the standard library, so its headers need not be read.
    view = place.view.project.library_view if space.partition("::")[0] == STANDARD else place.view
    if view.has_namespace(inner := f"{space}::{name}" if space else name):
        return [namespace(inner)]
    symbols = view.by_namespace(name).get(space)
    if not symbols:
        return []
    # A library's own headers may be in the project too, but its rule file says more of its classes.
    described = [each for each in symbols if each.is_from_library and each.declaration.kind != "function"]
    found = []
    for symbol in described if space and described else symbols:
        is_late = symbol.home.table is place.body.table and symbol.at > place.at
        found.append(Found(symbol, (), not is_late and found_in(symbol.home, symbol, place).certain))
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


def directives_in(space: str, place: Place) -> list[Symbol]:
    return place.view.by_namespace(USING_NAMESPACE).get(space, [])


def nominated(name: str, directives: list[Symbol], place: Place) -> list[Found]:
    """What `using namespace` brings. It appears further out than the line stands, so it is not certain."""
    found: list[Found] = []
    nominees = list(dict.fromkeys([_nominee(directive, place) for directive in directives]))
    for named in nominees:
        if named.kind == "namespace":
            # The directives inside it count too.
            inner = dict.fromkeys([_nominee(each, place) for each in directives_in(named.name, place)])
            nominees += [each for each in inner if each not in nominees]
            found += in_namespace(name, named.name, place)
        elif named.kind == "enum":  # `using enum`
            bodies = (symbol.body for symbol in named.symbols if symbol.body)
            found += (Found(symbol) for body in bodies for symbol in body.symbols(name))
    return [each._replace(certain=False) for each in found]


def _nominee(directive: Symbol, place: Place) -> Type:
    if directive.resolved is None:
        directive.resolved = UNKNOWN  # Its own lookup meets it again.
        directive.resolved = resolution.type_named(directive.declaration.type.path, place.of(directive))
    return directive.resolved
