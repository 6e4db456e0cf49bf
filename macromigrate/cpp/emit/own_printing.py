"""Prints values as a library does whose checks take more than a std::ostream, as Abseil's do.

Such a check proves no `operator<<`. So a value is printed only in a way that is proved, or the check is left.
"""

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.members import bases_of
from macromigrate.cpp.semantic.printers import has_own_printer, surely_has_printer
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.building import call, method, or_null_text, static_cast
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.cpp.syntax.literals import is_plain_text
from macromigrate.expr import Expr, Part, value_part
from macromigrate.model import Leave
from macromigrate.ruleset.tables import Printing

_NEVER_NULL = ("what", "strerror", "name")
_PRINTED_BY_THE_STANDARD = ("std::string_view", "std::bitset", "std::complex", "std::error_code")
_NEVER_PRINTED = ("std::optional", "std::pair", "std::tuple", "std::variant", "std::byte", "std::function")


class OwnPrinting:
    """Respells one check's values. `includes` gathers the headers of the library functions that it calls."""

    def __init__(self, rules: Printing, context: CheckContext) -> None:
        self.rules = rules
        self.context = context
        self.includes: tuple[str, ...] = ()

    def message(self, parts: list[Part]) -> list[Part]:
        return [value_part(self._streamed(part.expr)) if part.expr else part for part in parts]

    def _streamed(self, value: Expr) -> Expr:
        """Returns what prints a value that the author streamed, or leaves the check if that is unknown."""
        context, type_ = self.context, self.context.type_of(value)
        if is_plain_text(value):
            return value
        if self._has_hook(value, type_):
            return self._through(self.rules.stringify, value)
        if type_.kind == "pointer" and type_.is_c_string:
            is_of_library = all(each.is_from_library for each in context.symbols_of(value))
            if context.is_never_null(value) or (standard_name(value) in _NEVER_NULL and is_of_library):
                return value
            if context.is_harmless(value) and type_.element.kind == "char":
                return or_null_text(context.tight(value))
            if type_.element.kind == "char":
                return self._through(self.rules.null_safe, value)
        elif type_.kind in ("pointer", "array"):
            if type_.element.is_known:  # An unknown one may be a wide character.
                return value
        elif type_.is_known and (all(map(_is_in_view, self._with_bases(type_))) or self._has_operator(type_)):
            return value
        raise _unknown(value)

    def operand(self, value: Expr, spelled: Expr, type_: Type, other: Type) -> Expr | None:
        """Returns what prints an operand, or None if the library surely printed nothing for it."""
        context = self.context
        if type_.is_c_string and other.is_c_string:
            return static_cast("const void*", spelled)
        if (
            type_.is_number
            or type_.kind in ("string", "null", "pointer", "array")
            or self._has_operator(type_)
        ):
            return spelled
        if self._has_hook(value, type_):
            return self._through(self.rules.stringify, spelled)
        if type_.kind == "enum" or (type_.kind == "atomic" and type_.element.is_number):
            return spelled
        if type_.kind in ("smart", "owner") and type_.element.is_known and type_.element.kind != "char":
            return method(context.before_dot(spelled), "get")
        is_unprintable = type_.kind in ("container", "iterator") or type_.name in _NEVER_PRINTED
        if value.text in self.rules.unprintable or (
            is_unprintable and not has_own_printer(type_, context.place)
        ):
            return None
        raise _unknown(value)

    def _through(self, function: str, value: Expr) -> Expr:
        """Wraps a value in one of the library's functions, or leaves the check if the rules name none."""
        if not function:
            raise _unknown(value)
        self.includes = self.rules.includes
        return call(function, value)

    def _with_bases(self, type_: Type) -> list[Type]:
        try:
            return bases_of(type_, self.context.place)
        except TooDeep:
            return [Type("unknown")]

    def _has_operator(self, type_: Type) -> bool:
        is_listed = type_.name in (*_PRINTED_BY_THE_STANDARD, *self.rules.streamable)
        return is_listed or (
            type_.kind in ("class", "enum") and surely_has_printer(type_, self.context.place)
        )

    def _has_hook(self, value: Expr, type_: Type) -> bool:
        """Says whether the library's hook surely takes it, as a friend or as a free function."""
        hook, listed = self.rules.hook, self.rules.hooked
        if value.kind == "call" and value.op.removeprefix("::") in listed:
            return True
        for each in self._with_bases(type_) if type_.symbols else ():
            bodies = (symbol.body for symbol in each.symbols if each.is_class)
            if each.name in listed or any(body and body.symbols(hook) for body in bodies):
                return True
            names = {symbol.declaration.name for symbol in each.symbols}
            for function in self.context.place.view.symbols(hook):
                taken = (
                    one.type for one in function.declaration.parameters[1:] if "*" not in one.type.layers
                )
                if any(written.path and written.path[-1].name in names for written in taken):
                    return True
        return False


def _is_in_view(type_: Type) -> bool:
    """Says whether a hook for the type would be seen."""
    return type_.is_known and (not type_.is_class or any(symbol.braces for symbol in type_.symbols))


def _unknown(value: Expr) -> Leave:
    return Leave("unknown-printer", f"the value is {value.text}")
