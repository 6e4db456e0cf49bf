"""Collects the words that spell a type, through aliases, to recognize a class whose header we cannot see.

After `using Done = std::future<void>;`, `std::vector<Done>` has the words `vector`, `Done` and `future`.
"""

from macromigrate.cpp.semantic import lookup
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import declarations_of, type_of
from macromigrate.cpp.semantic.members import bases_of
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.type_names import TypeName
from macromigrate.expr import Expr

_MOST_STEPS = 32


def type_words(written: TypeName, place: Place) -> set[str]:
    words, pending = set[str](), [(written, place)]
    for written, place in pending:
        if not written.path:
            continue
        words.add(written.path[-1].name)
        inner = [(argument, place) for argument in written.path[-1].arguments or ()]
        try:
            aliases = (each.symbol for each in lookup.find(written.path, place, True) if each.kind == "alias")
            inner += ((alias.declaration.type, place.of(alias)) for alias in aliases if alias)
        except TooDeep:
            pass
        pending += inner if len(pending) < _MOST_STEPS else ()
    return words


def declared_words(variable: Expr, place: Place) -> set[str]:
    """Returns the words of a variable's type as it is declared, and as it is resolved."""
    words, types = set[str](), [type_of(variable, place)]
    for type_ in types:
        words.add(type_.name.rpartition(":")[2])
        types += type_.arguments
    try:
        found = declarations_of(variable, place) if variable.kind in ("name", "member") else []
    except TooDeep:
        found = []
    for symbol in (each.symbol for each in found if each.kind == "variable"):
        words |= type_words(symbol.declaration.type, place.of(symbol)) if symbol else set()
    return words - {""}


def base_words(class_: Type, place: Place) -> set[str]:
    """Returns the words of all the bases of a class, direct or indirect."""
    try:
        symbols = [symbol for each in bases_of(class_, place) for symbol in each.symbols]
    except TooDeep:
        return set()
    return {
        word
        for each in symbols
        for base in each.declaration.bases
        for word in type_words(base, place.of(each))
    }
