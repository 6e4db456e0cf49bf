"""Defines a resolved type, and the arithmetic of built-in types.

`const` is not kept, since no rewrite depends on it.
"""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from macromigrate.ruleset.library import LibraryKind

if TYPE_CHECKING:
    from macromigrate.cpp.semantic.symbols import Symbol

BuiltInKind = Literal[
    "unknown", "void", "bool", "char", "byte", "integer", "real", "null", "enum", "pointer", "array",
    "function", "class", "namespace", "constant",
]  # fmt: skip
TypeKind = BuiltInKind | LibraryKind
# Bindings pair the parameters of templates with the types that they stand for.
Bindings = tuple[tuple[str, "Type"], ...]

BindingsKey = tuple[tuple[str, str], ...]

_LONGEST_SPELLING = 1000


class Type(NamedTuple):
    """Describes a type whose names have been looked up. Two types are the same if their `spelling` is.

    A library's class has the kind that its rule file gives it. An unknown type has no spelling, unless it is
    a template's parameter. `arguments` holds a template's arguments, or else what a pointer points to, an
    array's element, or a function's result.
    """

    kind: TypeKind
    name: str = ""  # The name is qualified, as in `std::vector`.
    spelling: str = ""
    arguments: tuple["Type", ...] = ()
    symbols: tuple["Symbol", ...] = ()  # These are the declarations of a class or an enum.
    outer: Bindings = ()  # These are the bindings of the templates that a class is nested in.
    is_reference: bool = False
    is_bit_field: bool = False
    is_volatile: bool = False
    may_not_copy: bool = False  # The type is unknown, but may be a class, so a copy may not be safe.

    @property
    def is_known(self) -> bool:
        return self.kind != "unknown"

    @property
    def is_integral(self) -> bool:
        return self.kind in ("integer", "char", "byte", "bool")

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "real", "char", "byte", "bool")

    @property
    def is_scalar(self) -> bool:
        return self.is_number or self.kind in ("enum", "pointer", "null")

    @property
    def may_be_null(self) -> bool:
        return self.kind in ("pointer", "smart", "owner")

    @property
    def is_unsigned(self) -> bool:
        return self.name.startswith("unsigned")

    @property
    def is_class(self) -> bool:
        return bool(self.symbols) and self.kind != "enum"

    @property
    def is_c_string(self) -> bool:
        """Says whether a stream prints it as text, as it does a pointer to any kind of `char`."""
        return self.kind in ("pointer", "array") and self.element.kind in ("char", "byte")

    @property
    def element(self) -> "Type":
        return self.arguments[0] if self.arguments else UNKNOWN

    @property
    def is_fully_known(self) -> bool:
        return self.is_known and all(argument.is_fully_known for argument in self.arguments)

    def as_value(self) -> "Type":
        """Returns the type that `auto copy = value;` has, in which an array has become a pointer."""
        if self.kind in ("array", "function"):
            return pointer_to(self.element if self.kind == "array" else self)
        if self.is_reference or self.is_bit_field or self.is_volatile:
            return self._replace(is_reference=False, is_bit_field=False, is_volatile=False)
        return self


UNKNOWN = Type("unknown")

_BUILT_IN_NAMES: dict[BuiltInKind, tuple[str, ...]] = {
    "void": ("void",),
    "bool": ("bool",),
    "char": ("char",),
    "byte": ("signed char", "unsigned char"),
    "integer": ("short", "unsigned short"),
    "real": ("float", "double", "long double"),
}
# Arithmetic gives one of these types, and the later of two wins.
_INTEGER_RANKS = ("int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long")
_RANKS = (*_INTEGER_RANKS, *_BUILT_IN_NAMES["real"])
BUILT_IN = {name: Type(kind, name, name) for kind, names in _BUILT_IN_NAMES.items() for name in names} | {
    name: Type("integer", name, name) for name in _INTEGER_RANKS
}
BOOL, CHAR, INT, SIZE, DIFFERENCE = (
    BUILT_IN[name] for name in ("bool", "char", "int", "unsigned long", "long")
)
NULL = Type("null", "nullptr_t", "nullptr_t")

_NUMBER = re.compile(
    r"""[-+]?\s*(?:
          (?P<whole>0x[\da-f]+ | 0b[01]+ | \d+)(?P<suffix>u?l{0,2} | l{1,2}u)    # 0xffUL
        | (?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[-+]?\d+)?(?P<real_suffix>[fl]?)         # 1.5e-3f
    )""",
    re.X,
)
_REAL_BY_SUFFIX = {"": "double", "f": "float", "l": "long double"}


def key_of(bindings: Bindings) -> BindingsKey:
    """Returns a short form of the bindings, for use as the key of a cache."""
    return tuple([(name, type_.spelling) for name, type_ in bindings]) if bindings else ()


def spelled(name: str, arguments: tuple[Type, ...]) -> tuple[str, tuple[Type, ...]]:
    """Returns the spelling of a template with its arguments, and the arguments to keep.

    Each alias can double the size of a type, so the arguments of a huge type are replaced by one unknown.
    """
    if not arguments:
        return name, arguments
    spelling = f"{name}<{', '.join(argument.spelling or '?' for argument in arguments)}>"
    return (spelling, arguments) if len(spelling) < _LONGEST_SPELLING else spelled(name, (UNKNOWN,))


def compound(kind: Literal["pointer", "array", "function"], element: Type) -> Type:
    return Type(kind, "", *spelled(kind, (element,)))


def pointer_to(element: Type) -> Type:
    return compound("pointer", element)


def template_parameter(name: str) -> Type:
    return Type("unknown", name, name)


def agreed(types: list[Type]) -> Type:
    """Returns what the types have in common, for a name with several overloads or #if branches."""
    first = types[0] if types else UNKNOWN
    if len(types) < 2:
        return first
    if all(type_.spelling == first.spelling and type_.kind == first.kind for type_ in types):
        return first._replace(
            symbols=tuple(dict.fromkeys(symbol for type_ in types for symbol in type_.symbols)),
            is_reference=all(type_.is_reference for type_ in types),
            is_bit_field=any(type_.is_bit_field for type_ in types),
            is_volatile=any(type_.is_volatile for type_ in types),
            may_not_copy=any(type_.may_not_copy for type_ in types),
        )
    if (
        first.arguments
        and first.symbols
        and all(type_.name == first.name and not type_.outer for type_ in types)
    ):
        unknown = (UNKNOWN,) * len(first.arguments)  # They are one template, with different arguments.
        is_reference = all(type_.is_reference for type_ in types)
        return Type(
            first.kind, first.name, *spelled(first.name, unknown), first.symbols, is_reference=is_reference
        )
    if all(type_.kind == "pointer" and not type_.is_c_string and type_.element.is_known for type_ in types):
        return pointer_to(UNKNOWN)
    return Type("unknown", may_not_copy=any(type_.is_class or type_.may_not_copy for type_ in types))


def promoted(number: Type) -> Type:
    """Returns the type of `+number`, which is `int` for any smaller type."""
    if number.is_bit_field:  # The result depends on the width of the field.
        return UNKNOWN
    return BUILT_IN[number.name] if number.name in _RANKS else INT


def arithmetic_result(left: Type, right: Type) -> Type:
    """Returns the type of `left + right`."""
    names = {promoted(left).name, promoted(right).name}
    if "" in names:
        return UNKNOWN
    if names == {"unsigned long", "long long"}:
        return BUILT_IN["unsigned long long"]
    return BUILT_IN[max(names, key=_RANKS.index)]


def integer_value(literal: str) -> int | None:
    """Returns the value of an integer literal such as `0xffUL`, or None for any other text."""
    number = _NUMBER.fullmatch(literal.lower().replace("'", ""))
    if not (number and (digits := number["whole"])) or len(digits) > 66:
        return None
    is_octal = digits.startswith("0") and digits.isdigit()
    if is_octal and max(digits) > "7":
        return None
    value = int(digits, 8 if is_octal else 0)
    return -value if literal.startswith("-") else value


def type_of_number(literal: str) -> Type:
    number = _NUMBER.fullmatch(literal.lower().replace("'", ""))
    if number and not number["whole"]:
        return BUILT_IN[_REAL_BY_SUFFIX[number["real_suffix"]]]
    if not number or (value := integer_value(literal)) is None:
        return UNKNOWN
    # A literal has the first type that can hold it. A decimal one is unsigned only if its suffix says so.
    suffix, may_be_unsigned = number["suffix"], number["whole"].startswith("0")
    for name in _INTEGER_RANKS[2 * suffix.count("l") :]:
        is_unsigned = name.startswith("unsigned")
        allowed = is_unsigned if "u" in suffix else may_be_unsigned or not is_unsigned
        if allowed and abs(value) < 2 ** ((64 if "long" in name else 32) - (not is_unsigned)):
            return BUILT_IN[name]
    return UNKNOWN
