"""Finds the functions that an operator may call, as `a - b` may call `operator-(Expr, Expr)`."""

from macromigrate.cpp.semantic import calls, members
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.place import MOST_OVERLOADS, UNSEEN, Found, Place
from macromigrate.cpp.semantic.types import Type

_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "compl": "~"}


class _FreeOperators:
    """Indexes the operators outside classes by the types that they take, so that a use tries only a few."""

    def __init__(self, view: View) -> None:
        self._by_name: dict[str, dict[str, list[Found]]] = {}

    def taking(self, name: str, type_name: str, place: Place) -> list[Found]:
        """Returns the operators of that name that have a parameter of the named type.

        An empty `type_name` gives those that take a template's parameter, and those that cannot be read.
        """
        if name not in self._by_name:
            by_type: dict[str, list[Found]] = {}
            for symbol in place.view.symbols(name):
                if symbol.declaration.qualifier:
                    continue
                types = calls.parameter_types(Found(symbol), place)
                is_for_any = not types or any(each.spelling and not each.is_known for each in types)
                for taken in {each.name for each in _deciding(types)} | ({""} if is_for_any else set()):
                    by_type.setdefault(taken, []).append(Found(symbol))
            self._by_name[name] = by_type
        return self._by_name[name].get(type_name, [])


def _is_own(type_: Type) -> bool:
    return type_.kind in ("class", "enum")


def _deciding(types: list[Type]) -> list[Type]:
    """Returns the project's types, or else the libraries': `operator==(Path, string)` compares no strings."""
    return [each for each in types if _is_own(each)] or [each for each in types if each.is_class]


def overloads(operator: str, operands: list[Type], place: Place) -> list[Found]:
    """Returns the members, friends and free functions that take one of the operands by its own type."""
    name, free = "operator" + _SPELLINGS.get(operator, operator), place.view.analysis(_FreeOperators)
    found = list(members.of_class(operands[0], name, place)) if operands[0].kind == "class" else []
    for operand in {each.spelling: each for each in _deciding(operands)}.values():
        listed = free.taking(name, operand.name, place)
        if len(listed) > MOST_OVERLOADS:
            return [UNSEEN]
        if _is_own(operand):
            found += listed + members.friends_of(operand, name, place)
        else:
            found += (each for each in listed if _may_take(each, operands, place))
    unique = {each.symbol: each for each in found}.values()
    return [each for each in unique if each.kind != "function" or _operand_count(each) == len(operands)]


def _may_take(operator: Found, operands: list[Type], place: Place) -> bool:
    """Says whether it may take a library's classes as they are, so that the library's operator may lose."""
    return all(map(_may_be, calls.parameter_types(operator, place), operands))


def _may_be(taken: Type, given: Type) -> bool:
    if not (taken.is_known and given.is_known):
        return True
    if not (taken.is_class or given.is_class):
        return True
    return taken.name == given.name and all(map(_may_be, taken.arguments, given.arguments))


def replaces_library_operator(operator: str, operands: list[Type], place: Place) -> bool:
    """Says whether the project has its own operator for a library's class, outside the library's namespace.

    Such an operator is found in some places and not in others, and need not agree with the library's.
    """
    if any(map(_is_own, operands)):
        return False
    libraries = place.view.project.library_index.namespaces
    return any(
        not each.symbol or each.symbol.home.namespace.qualified_name.partition("::")[0] not in libraries
        for each in overloads(operator, operands, place)
    )


def for_any_type(operator: str, place: Place) -> list[Found]:
    """Returns the templates such as `operator+(const T&, const T&)`, which may take any class."""
    name = "operator" + _SPELLINGS.get(operator, operator)
    return place.view.analysis(_FreeOperators).taking(name, "", place)[:MOST_OVERLOADS]


def is_member(operator: Found) -> bool:
    symbol = operator.symbol
    return symbol is not None and symbol.home.context == "class" and "friend" not in symbol.declaration.traits


def _operand_count(operator: Found) -> int:
    return len(operator.symbol.declaration.parameters if operator.symbol else ()) + is_member(operator)


def surely_takes(operator: Found, operands: list[Type], place: Place) -> bool:
    """Says whether an overload takes the operands as they are, so that no built-in operator can win.

    A conversion from one type of number to another is allowed.
    """
    if not (operator.symbol and operator.certain) or operator.kind != "function":
        return False
    pairs = zip(calls.parameter_types(operator, place), operands[is_member(operator) :], strict=True)
    return all(
        (taken.is_number and given.is_number) or (given.is_fully_known and taken.spelling == given.spelling)
        for taken, given in pairs
    )
