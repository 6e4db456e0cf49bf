"""The project's own `operator<<` functions, and whether code in another namespace would find them."""

import re
from typing import NamedTuple

from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.members import of_class
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type

_ANY_ENUM = Type("enum")
_FRIEND = r"operator\s*<<\s*\(\s*(?:std::)?ostream\b[^,()]*,[^,()]*\b%s\b"  # operator<<(ostream&, Kind kind)
_MUTABLE_FRIEND = r"operator\s*<<\s*\([^,()]*,(?![^,()]*const)[^,()]*&"  # operator<<(ostream&, Node& node)


class _Printer(NamedTuple):
    """A formatter looks only in the type's namespace, and passes a const value. Else it is `foreign`."""

    operator: Symbol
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
    statement = operator.home.code[operator.home.statement_start(operator.at) : operator.at]
    if not printed.is_known and "is_enum" in statement:
        return _Printer(operator, _ANY_ENUM, is_foreign=True)
    is_mutable = bool(parameters) and parameters[1].type.layers == "&" and not parameters[1].type.is_const
    named = printed.element if printed.kind == "pointer" else printed
    homes = [_namespace(symbol.home) for type_ in (named, *named.arguments) for symbol in type_.symbols[:1]]
    return _Printer(operator, printed, is_mutable or _namespace(operator.home) not in homes)


def _namespace(body: Body) -> tuple[str, bool]:
    """Its name, and whether it is an unnamed one inside that."""
    namespace = body.namespace
    return namespace.qualified_name, namespace.scope.head.rstrip().endswith("namespace")


def has_own_printer(type_: Type, place: Place) -> bool:
    if any(_prints(printer.printed, type_) for printer in _printers(place)):
        return True
    return "operator<<" in _class_text(type_).replace(" ", "") or _has_printer_by_macro(type_, place)


def surely_has_printer(type_: Type, place: Place) -> bool:
    """One for a std::ostream, under no #if that the type itself is not under."""
    name = type_.symbols[0].declaration.name if type_.symbols else ""
    if name and re.search(_FRIEND % name, _class_text(type_)):
        return True
    branches = [None, *(symbol.home.table.file.branch_at(symbol.at) for symbol in type_.symbols)]
    return any(
        printer.printed.name == type_.name
        and operator.declaration.parameters[0].type.path[-1].name == "ostream"
        and operator.home.table.file.branch_at(operator.at) in branches
        for printer in _printers(place)
        if (operator := printer.operator).declaration.parameters
    )


def _prints(printed: Type, type_: Type) -> bool:
    return printed.name == type_.name or (printed is _ANY_ENUM and type_.kind == "enum")


def _class_text(type_: Type) -> str:
    """Where a friend may be: in the class itself, or in the one around an enum."""
    texts = []
    for symbol in type_.symbols:
        scope = (
            symbol.braces if type_.is_class else symbol.home.scope if symbol.home.context == "class" else None
        )
        texts.append(symbol.home.code[scope.opening : scope.end] if scope else "")
    return "".join(texts)


def _has_printer_by_macro(type_: Type, place: Place) -> bool:
    """`DEFINE_PRINTER(Device)`, beside the type."""
    for symbol in type_.symbols:
        home = symbol.home
        calls = (
            re.compile(rf"(\w+)\s*\([^;{{}}]*\b{symbol.declaration.name}\b").match(home.code, at)
            for at in home.macro_calls
        )
        defines = (define for call in calls if call for define in place.view.defines(call[1]))
        if any("operator<<" in define.body.replace(" ", "") for define in defines):
            return True
    return False


def may_have_foreign_printer(type_: Type, place: Place) -> bool:
    """Whether only a stream at the check itself would find the operator that prints it."""
    foreign = [printer.printed for printer in _printers(place) if printer.is_foreign]
    if not type_.is_known:
        return bool(foreign)
    if type_.kind == "pointer":
        return any(printed.kind == "pointer" for printed in foreign)
    if type_.kind == "class" and re.search(_MUTABLE_FRIEND, _class_text(type_)):
        return True
    return any(_prints(printed, type_) or _may_derive_from(type_, printed, place) for printed in foreign)


def _may_derive_from(type_: Type, base: Type, place: Place) -> bool:
    """A class has the name of each base as a member, and a base that is out of view may have any."""
    if base.kind != "class" or not any(symbol.declaration.bases for symbol in type_.symbols):
        return False
    try:
        # A specialization is not found by its name.
        return bool(base.arguments or of_class(type_, base.symbols[0].declaration.name, place))
    except TooDeep:
        return True
