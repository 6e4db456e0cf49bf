"""Finds the project's own `operator<<` functions, and tells whether a formatter would find them too."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import enclosing_class
from macromigrate.cpp.semantic.lookup import find
from macromigrate.cpp.semantic.members import of_class
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.cpp.syntax.type_names import Segment, TypeName
from macromigrate.text.brackets import closing_parenthesis

_ANY_ENUM = Type("enum")
_PRINTER = "operator<<"
_SETS_STREAM = frozenset(
    "hex oct fixed scientific hexfloat boolalpha showbase showpoint showpos uppercase left right internal "
    "setw setprecision setfill setbase setiosflags precision width fill setf unsetf flags imbue".split()
)


class _Printer(NamedTuple):
    """Holds one free `operator<<`, and the type that it prints.

    It `is_foreign` if the target's formatter would miss it: it is outside that type's namespace, or it takes
    a value that is not const.
    """

    operator: Symbol
    printed: Type
    is_foreign: bool


class _Printers:
    """Keeps what has been learnt about the printers that one file can see."""

    def __init__(self, view: View) -> None:
        self.view = view

    @cached_property
    def free(self) -> list[_Printer]:
        operators = (each for each in self.view.symbols(_PRINTER) if not each.declaration.qualifier)
        return [_printer(each, self.view) for each in operators if _may_print(each)]

    @cached_property
    def foreign(self) -> list[Type]:
        return [printer.printed for printer in self.free if printer.is_foreign]

    @cached_property
    def steering(self) -> set[str]:
        """Names the types whose free printers may change how the stream prints the next value."""
        return {printer.printed.name for printer in self.free if _sets_stream(printer.operator)}

    @cached_property
    def by_type(self) -> dict[str, list[_Printer]]:
        found: dict[str, list[_Printer]] = {}
        for printer in self.free:
            found.setdefault(printer.printed.name, []).append(printer)
        return found

    @cached_property
    def called_by_printers(self) -> set[Scope]:
        """Finds the functions of this file that one of its printers may call, by their names alone."""
        scopes = self.view.table.file.scopes
        if "operator" not in scopes.code:
            return set()
        functions = [scope for scope in map(scopes.at, scopes.closing) if scope.kind == "function"]
        reached = [scope for scope in functions if _PRINTER in scope.outline.replace(" ", "")]
        by_name: dict[str, list[Scope]] = {}
        for scope in functions if reached else ():
            name = "operator" if "operator" in scope.outline else scope.name_parts[-1]
            by_name.setdefault(name, []).append(scope)
        reached += by_name.pop("operator", ())  # An operator is called without its name.
        for scope in reached:
            for word in WORD.findall(scopes.code, scope.start, scope.end):
                reached += by_name.pop(word, ())
        return set(reached)


def _friends(type_: Type) -> Iterator[Declaration]:
    """Yields what may declare a printer in the class itself, or in the class around an enum."""
    for symbol in type_.symbols:
        body = symbol.body if type_.is_class else symbol.home if symbol.home.context == "class" else None
        for each in (each.declaration for each in body.symbols(_PRINTER)) if body else ():
            if each.kind == "opaque" or len(each.parameters) == 2:
                yield each


def _may_print(operator: Symbol) -> bool:
    declaration = operator.declaration
    if len(declaration.parameters) != 2:
        return declaration.kind == "opaque"
    stream = declaration.parameters[0].type.path
    return bool(stream) and ("ostream" in stream[-1].name or bool(declaration.template))


def _printer(operator: Symbol, view: View) -> _Printer:
    parameters, home = operator.declaration.parameters, operator.home
    try:
        place = Place(view, home, operator.at).of(operator)
        printed = resolve(parameters[1].type, place) if parameters else UNKNOWN
    except TooDeep:
        printed = UNKNOWN
    head = WORD.findall(home.code, home.statement_start(operator.at), operator.at)
    if not printed.is_known and not {"is_enum", "is_enum_v"}.isdisjoint(head):
        return _Printer(operator, _ANY_ENUM, is_foreign=True)
    named = printed.element if printed.kind == "pointer" else printed
    homes = [_namespace(symbol.home) for type_ in (named, *named.arguments) for symbol in type_.symbols[:1]]
    is_mutable = bool(parameters) and _is_mutable(parameters[1].type)
    return _Printer(operator, printed, is_mutable or _namespace(home) not in homes)


def _is_mutable(written: TypeName) -> bool:
    return written.layers == "&" and not written.is_const


def _last_name(written: TypeName) -> str:
    return written.path[-1].name if written.path else ""


def _namespace(body: Body) -> tuple[str, bool]:
    """Returns the name of the namespace around a body, and whether it is an unnamed one inside that."""
    namespace = body.namespace
    return namespace.qualified_name, namespace.scope.head.rstrip().endswith("namespace")


def _sets_stream(printer: Symbol) -> bool:
    """Says whether its body has `std::hex` or `out.precision(3)`. A field such as `box.width` is neither."""
    braces, code = printer.braces, printer.home.code
    stream = printer.declaration.parameters[0].name if printer.declaration.parameters else ""
    for word in WORD.finditer(code, braces.opening, braces.end) if braces else ():
        if word[0] in _SETS_STREAM and code.endswith(("std::", "<< ", "<<", f"{stream}."), 0, word.start()):
            return True
    return False


def may_steer_stream(type_: Type, place: Place) -> bool:
    """Says whether the project's printer for a type may be a manipulator, as one for an empty class is."""
    steering = place.view.analysis(_Printers).steering
    if not type_.is_known:
        return bool(steering)
    bodies = [symbol.body for symbol in type_.symbols if type_.kind == "class" and symbol.body]
    if any(_sets_stream(friend) for body in bodies if body for friend in body.symbols(_PRINTER)):
        return True
    is_empty = any(body and not body.candidates and not body.owner.declaration.bases for body in bodies)
    return is_empty or (bool(type_.symbols) and type_.name in steering)


def has_own_printer(type_: Type, place: Place) -> bool:
    """Says whether the project may print a class or an enum in a way of its own."""
    printers = place.view.analysis(_Printers)
    if type_.name in printers.by_type or (type_.kind == "enum" and _ANY_ENUM in printers.foreign):
        return True
    return any(_friends(type_)) or _has_printer_by_macro(type_, place)


def surely_has_printer(type_: Type, place: Place) -> bool:
    """Says whether it has a printer for a std::ostream, under no #if that the type is not under."""
    if not type_.symbols:
        return False
    printers, wanted = place.view.analysis(_Printers), ["ostream", type_.symbols[0].declaration.name]
    for friend in _friends(type_):
        if [_last_name(each.type) for each in friend.parameters] == wanted:
            return "*" not in friend.parameters[1].type.layers
    branches = [None, *(symbol.home.table.file.branch_at(symbol.at) for symbol in type_.symbols)]
    return any(
        _last_name(operator.declaration.parameters[0].type) == "ostream"
        and operator.home.table.file.branch_at(operator.at) in branches
        for operator, _, _ in printers.by_type.get(type_.name, ())
    )


def _has_printer_by_macro(type_: Type, place: Place) -> bool:
    """Looks beside the type for a line such as `DEFINE_PRINTER(Device)`."""
    for symbol in type_.symbols:
        code = symbol.home.code
        for at in symbol.home.macro_calls:
            name = WORD.match(code, at)
            defines = place.view.defines(name[0]) if name else ()
            if any(_PRINTER in define.body.replace(" ", "") for define in defines):
                end = closing_parenthesis(code, max(code.find("(", at), at))
                if symbol.declaration.name in WORD.findall(code, at, end):
                    return True
    return False


def may_have_foreign_printer(type_: Type, place: Place) -> bool:
    """Says whether only a stream at the check itself would find the operator that prints the type."""
    printers = place.view.analysis(_Printers)
    if not type_.is_known:
        return bool(printers.foreign) and _sees_foreign_printer(printers, place)
    if type_.kind == "pointer":
        return any(printed.kind == "pointer" for printed in printers.foreign)
    if any(not friend.parameters or _is_mutable(friend.parameters[1].type) for friend in _friends(type_)):
        return True
    return any(
        printed.name == type_.name
        or (printed is _ANY_ENUM and type_.kind == "enum")
        or _may_derive_from(type_, printed, place)
        for printed in printers.foreign
    )


def _sees_foreign_printer(printers: _Printers, place: Place) -> bool:
    """Says whether the check itself may find one, which it cannot in a namespace that it does not use."""
    foreign = {each.operator for each in printers.free if each.is_foreign}
    body, outermost = place.body, place.body.outermost_block
    if (
        body.context != "block"
        or body.scopes is not body.table.file.scopes
        or body.function.mentions("using")
    ):
        return True
    if outermost.is_defined_outside:  # It may belong to another namespace than the one that it stands in.
        owner = enclosing_class(place)
        if not owner.symbols or _namespace(owner.symbols[0].home) != _namespace(body):
            return True
    if any(_is_mutable(taken.type) for each in foreign for taken in each.declaration.parameters[1:]):
        return True  # The value's own namespace brings it.
    try:
        found = find((Segment(_PRINTER),), Place(place.view, body.namespace, place.at))
    except TooDeep:
        return True
    return any(each.symbol is None or each.symbol in foreign for each in found)


def _may_derive_from(type_: Type, base: Type, place: Place) -> bool:
    """Says whether `base` may be a base of the type, whose name would then be found as a member."""
    if base.kind != "class" or not any(symbol.declaration.bases for symbol in type_.symbols):
        return False
    try:
        # A specialization is not found by its name.
        return bool(base.arguments or of_class(type_, base.symbols[0].declaration.name, place))
    except TooDeep:
        return True


def may_print_unasked(type_: Type, place: Place) -> bool:
    """Says whether a message may show a class or an enum that the old check did not print.

    It may not from inside a printer, where printing the value would fail the same check again.
    """
    if not surely_has_printer(type_, place) or may_have_foreign_printer(type_, place):
        return False
    called, scope = place.view.analysis(_Printers).called_by_printers, place.body.scope
    while scope.parent and scope not in called:
        if scope.kind == "function" and scope.parent.kind != "class":
            return True
        scope = scope.parent
    is_in_define = place.body.scopes is not place.body.table.file.scopes
    return scope not in called and not (is_in_define and called)


def prints_as_address(pointer: Type, place: Place) -> bool:
    """Says whether a stream surely prints the pointer itself. A printer of the project's would follow it."""
    printers = place.view.analysis(_Printers)
    if any(each.printed.kind == "pointer" or not each.printed.is_known for each in printers.free):
        return pointer.element.is_number or pointer.element.kind == "void"
    return all(
        friend.parameters and "*" not in friend.parameters[1].type.layers
        for friend in _friends(pointer.element)
    )
