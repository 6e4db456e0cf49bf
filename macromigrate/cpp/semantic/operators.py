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
                for taken in {each.name for each in types if each.symbols} | ({""} if is_for_any else set()):
                    by_type.setdefault(taken, []).append(Found(symbol))
            self._by_name[name] = by_type
        return self._by_name[name].get(type_name, [])


def overloads(operator: str, operands: list[Type], place: Place) -> list[Found]:
    """Returns the members, friends and free functions that take one of the operands by its own type."""
    name, free = "operator" + _SPELLINGS.get(operator, operator), place.view.analysis(_FreeOperators)
    found = list(members.of_class(operands[0], name, place)) if operands[0].kind == "class" else []
    # A library's class counts only alone, since `operator==(Path, std::string)` does not compare two strings.
    takers = (
        each for each in operands if each.kind in ("class", "enum") or (each.is_class and len(operands) == 1)
    )
    for operand in {each.spelling: each for each in takers}.values():
        listed = free.taking(name, operand.name, place)
        if len(listed) > MOST_OVERLOADS:
            return [UNSEEN]
        found += listed + members.friends_of(operand, name, place)
    unique = {each.symbol: each for each in found}.values()
    return [each for each in unique if each.kind != "function" or _operand_count(each) == len(operands)]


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
