"""The project's own `operator<<` functions, and whether code in another namespace would find them."""

from typing import NamedTuple

from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type


class _Printer(NamedTuple):
    """It is `foreign` if it is not in its type's namespace. A formatter looks only there."""

    printed: Type
    is_foreign: bool


def _printers(place: Place) -> list[_Printer]:
    if "printers" not in place.view.answers:
        operators = (each for each in place.view.symbols("operator<<") if not each.declaration.qualifier)
        place.view.answers["printers"] = [_printer(each, place) for each in operators if _may_print(each)]
    printers: list[_Printer] = place.view.answers["printers"]
    return printers


def _may_print(operator: Symbol) -> bool:
    declaration = operator.declaration
    if len(declaration.parameters) != 2:
        return declaration.kind == "opaque"
    stream = declaration.parameters[0].type.path
    return bool(stream) and ("ostream" in stream[-1].name or bool(declaration.template))


def _printer(operator: Symbol, place: Place) -> _Printer:
    parameters = operator.declaration.parameters
    try:
        printed = resolve(parameters[1].type, place.of(operator)) if parameters else UNKNOWN
    except TooDeep:
        printed = UNKNOWN
    named = printed.element if printed.kind == "pointer" else printed
    homes = [_namespace(symbol.home) for type_ in (named, *named.arguments) for symbol in type_.symbols[:1]]
    return _Printer(printed, _namespace(operator.home) not in homes)


def _namespace(body: Body) -> tuple[str, bool]:
    """Its name, and whether it is an unnamed one inside that."""
    namespace = body.namespace
    return namespace.qualified_name, namespace.scope.head.rstrip().endswith("namespace")


def has_own_printer(type_: Type, place: Place) -> bool:
    if any(printer.printed.name == type_.name for printer in _printers(place)):
        return True
    # A friend, in the class itself or in the one around an enum.
    for symbol in type_.symbols:
        scope = (
            symbol.braces if type_.is_class else symbol.home.scope if symbol.home.context == "class" else None
        )
        if scope and "operator<<" in symbol.home.code[scope.opening : scope.end].replace(" ", ""):
            return True
    return False


def may_have_foreign_printer(type_: Type, place: Place) -> bool:
    """Whether only a stream at the check itself would find the operator that prints it."""
    foreign = [printer.printed for printer in _printers(place) if printer.is_foreign]
    if not type_.is_known:
        return bool(foreign)
    if type_.kind == "pointer":
        return any(printed.kind == "pointer" for printed in foreign)
    # The operator may be a base's.
    has_bases = any(symbol.declaration.bases for symbol in type_.symbols)
    return any(printed.name == type_.name or (has_bases and printed.kind == "class") for printed in foreign)
