"""Spells a message's values for the target's formatter, or as a stream when no formatter will do."""

import re

from macromigrate.cpp.semantic.copying import copy_of, is_spoiled_by_copy
from macromigrate.cpp.semantic.effects import order_matters
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.semantic.printers import has_own_printer, may_have_foreign_printer
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.expressions import calls, parse
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.expr import Expr, Part
from macromigrate.ruleset.tables import MessageRules, fill

_HIDDEN_STREAM = (
    r"<<|\bstd::(?!string\b|to_string\b)\w+"  # `#define HEX std::hex`, `#define WHERE file << line`
)
NAMES_OF_THE_FUNCTION = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__")
OR_NULL = ' : "(null)"'  # Ends the source that shows a C string which may be null.
_BASES = {"x": "std::hex", "X": "std::hex", "o": "std::oct"}
_INTEGER_CASTS = {"d": "int", "i": "int", **dict.fromkeys("uoxX", "unsigned")}
_BYTE_BASED = r"\benum\s+(?!class\b|struct\b)[^:]*:.*(?:char|int8)"  # enum Mode : uint8_t
_STREAMED_LITERAL_WIDTH = 44


def bindings_in(code: str, operands: Operands) -> list[str]:
    """The names in the code that an `auto [a, b]` declares. Before C++20 a lambda cannot capture those."""
    words = dict.fromkeys(word[0] for word in WORD.finditer(mask(code)))
    symbols = (symbol for word in words for symbol in operands.symbols_of(parse(word)))
    return [symbol.declaration.name for symbol in symbols if symbol.declaration.binding_index is not None]


class Values:
    """`source_style` is how the old check took its message: as a stream, a format, or pieces to join."""

    def __init__(self, rules: MessageRules, operands: Operands, source_style: str) -> None:
        self.rules = rules
        self.operands = operands
        self.source_style = source_style
        self.uses_stream = False

    def _type_of(self, value: Part) -> Type:
        return self.operands.type_of(parse(value.text))

    def need_stream(self, values: list[Part]) -> bool:
        """Whether a formatter might not print the author's values as the source did."""
        if self.rules.style == "printf" and not all(map(self._as_c_string, values)):
            return True
        if self.source_style in ("printf", "tinyformat"):
            return self.rules.style == "concat" and any(value.conversion[-1:] in _BASES for value in values)
        expressions = [parse(value.text) for value in values if not _is_plain_text(value.text)]
        if any(map(self._prints_only_here, expressions)):
            return True
        return self.source_style == "stream" and order_matters(expressions, self.operands.place)

    def _prints_only_here(self, expr: Expr) -> bool:
        operands, type_ = self.operands, self.operands.type_of(expr)
        # `<< message`, where a caller of the #define may pass `"a" << b`.
        if self.source_style == "stream" and (
            expr.text in operands.parameters or operands.macros.hides(_HIDDEN_STREAM, expr.text)
        ):
            return True
        if type_.is_number or type_.is_c_string or type_.kind == "string" or type_.name == "std::string_view":
            return False
        if expr.op == "?" and any(map(self._prints_only_here, expr.args[1:])):
            return True
        # The standard library prints no container, so the operator is the project's.
        if type_.kind in ("manipulator", "container", "optional") or type_.name in (
            "std::pair",
            "std::tuple",
        ):
            return True
        # A function, or a pointer to one, is a manipulator too.
        if type_.element.kind == "function" or (expr.kind == "name" and self._is_function(expr)):
            return True
        return may_have_foreign_printer(type_, operands.place)

    def _is_function(self, name: Expr) -> bool:
        """Or, for a name that cannot be looked up, one that the standard library has as a manipulator."""
        if symbols := self.operands.symbols_of(name):
            return any(symbol.declaration.kind == "function" for symbol in symbols)
        return self.operands.type_of(parse(f"std::{name.text}")).kind == "manipulator"

    def spelled(self, parts: list[Part]) -> list[Part]:
        """The parts, with each value and its placeholder as the target's style takes them."""
        last = len(parts) - 1
        authored = (at for at, part in enumerate(parts) if not part.is_generated and part.text.strip(". "))
        last_authored = max(authored, default=0)
        return [
            self._spelled(part, index < last, index < last_authored) if part.is_value else part
            for index, part in enumerate(parts)
        ]

    def _spelled(self, value: Part, more_follows: bool, author_goes_on: bool) -> Part:
        value = self._without_zero_byte(value) if more_follows else value
        type_ = self._type_of(value)
        if type_.kind == "atomic" and type_.element.is_number:
            value = Part(f"{self.operands.before_dot(value.text)}.load()", True, value.conversion)
            type_ = type_.element
        elif type_.kind == "enum" and self._cannot_be_printed(type_, value):
            value = Part(f"static_cast<int>({value.text})", True, value.conversion)
            type_ = self._type_of(value)
        if self.rules.style == "printf":
            return self._as_c_string(value) or self._stream_of([value], inline=True)
        # A zero byte would end the whole message, but ends a C string only. A call seldom gives a byte.
        may_cut = author_goes_on and not (type_.is_known or value.is_generated or calls(value.text))
        if self.rules.style == "concat":
            if may_cut and type_.spelling:  # A template's parameter, which is often every kind of number.
                return Part(f"{self._stream_of([value], inline=True).text}.c_str()", True)
            return Part(self.operands.referable(self._as_streamed(value)), True)
        if value.conversion:
            return Part(value.text, True, value.conversion.replace("q", ""))
        if type_.kind in ("byte", "bool"):  # As numbers, where %s would give a character or a word.
            return Part(value.text, True, "%d")
        if self.rules.copies_values and not self._survives_copy(parse(value.text), type_):
            if not self.rules.by_reference:
                return self._stream_of([value], inline=True)
            text = fill(self.rules.by_reference, {"value": self.operands.referable(value.text)})
            return Part(f"{text}.c_str()" if may_cut else text, True, "%s")
        return Part(value.text, True, "%s")

    def _without_zero_byte(self, value: Part) -> Part:
        """One would end the message there."""
        operands, expr = self.operands, parse(value.text)
        type_ = operands.type_of(expr)
        if value.conversion or expr.is_literal:
            return value
        if type_.kind == "char" and operands.is_harmless(expr):
            return Part(f"std::string({operands.compared(value.text)} != '\\0', {value.text})", True)
        heads = (each.braces.head for each in type_.symbols if each.braces and type_.kind == "enum")
        if any(re.search(_BYTE_BASED, head) for head in heads) and not has_own_printer(type_, operands.place):
            return Part(f"static_cast<int>({value.text})", True)
        return value

    def _cannot_be_printed(self, enum: Type, value: Part) -> bool:
        """A stream does not take an `enum class`. An author who streamed one has an operator for it."""
        is_scoped = any("scoped" in symbol.declaration.traits for symbol in enum.symbols)
        if value.conversion:
            return is_scoped and self.source_style == "printf" and self.rules.style != "printf"
        return is_scoped and value.is_generated and not has_own_printer(enum, self.operands.place)

    def _survives_copy(self, expr: Expr, type_: Type) -> bool:
        """The formatter's copy lives as long as any temporary does, so it may point into one."""
        if type_.is_scalar or type_.kind == "array" or _is_plain_text(expr.text):
            return True
        if type_.is_class and expr.kind in ("call", "method") and not type_.is_reference:
            return True  # It is made in place.
        place = self.operands.place
        return not is_spoiled_by_copy(expr, type_, place) and copy_of(type_, place) != "differs"

    def _as_c_string(self, value: Part) -> Part | None:
        if self.source_style == "printf" and value.conversion and "q" not in value.conversion:
            return value
        type_ = self._type_of(value)
        if (type_.is_c_string and type_.element.kind == "char") or _is_plain_text(value.text):
            return Part(value.text, True, "%s")
        if type_.kind == "string":
            return Part(f"{self.operands.before_dot(value.text)}.c_str()", True, "%s")
        if type_.name == "std::string_view":
            return Part(f"std::string({value.text}).c_str()", True, "%s")
        if type_.kind == "real":
            return Part(f"static_cast<double>({value.text})", True, "%g")
        if type_.kind in ("integer", "byte", "bool") and value.conversion[-1:] not in {*_BASES, "c"}:
            return Part(f"std::to_string({value.text}).c_str()", True, "%s")
        return None

    def _as_streamed(self, value: Part) -> str:
        """A value, cast so that a stream prints what its printf conversion did, and a byte as a number."""
        type_, letter = self._type_of(value), value.conversion[-1:]
        if letter == "c":
            return value.text if type_.kind == "char" else f"static_cast<char>({value.text})"
        if letter == "p":
            return f"static_cast<const void*>({value.text})"
        if type_.kind == "integer":
            return value.text
        may_be_narrow = self.source_style == "printf" and not re.search("[ljztq]", value.conversion)
        if type_.kind == "byte" or (letter in _INTEGER_CASTS and (type_.kind == "char" or may_be_narrow)):
            return f"static_cast<{_INTEGER_CASTS.get(letter, 'int')}>({value.text})"
        return value.text

    def streamed(self, parts: list[Part], more_follows: bool) -> Part:
        """One value that streams all the parts into a string."""
        parts = [
            self._without_zero_byte(part)
            if part.is_value and (more_follows or part is not parts[-1])
            else part
            for part in parts
        ]
        code = " ".join(part.text for part in parts if part.is_value)
        # A lambda has a __func__ of its own.
        names_function = any(name in code for name in NAMES_OF_THE_FUNCTION)
        return self._stream_of(parts, names_function or bool(bindings_in(code, self.operands)))

    def _stream_of(self, parts: list[Part], inline: bool) -> Part:
        self.uses_stream = True
        items = " << ".join(item for part in parts for item in self._stream_items(part))
        name = self.operands.fresh_name("error_text", items)
        text = fill(self.rules.stream_inline if inline else self.rules.stream, {"name": name, "items": items})
        return Part(f"{text}.c_str()" if self.rules.style == "printf" else text, True, "%s")

    def _stream_items(self, part: Part) -> list[str]:
        if not part.is_value:
            pieces = split_at_spaces(part.text, _STREAMED_LITERAL_WIDTH, _STREAMED_LITERAL_WIDTH)
            return [" ".join(f'"{piece}"' for piece in pieces)]
        value = self._as_streamed(part)
        if self.source_style == "stream" and not part.is_generated:
            return [value]
        value, base = self.operands.compared(value), _BASES.get(part.conversion[-1:])
        return [base, value, "std::dec"] if base else [value]


def _is_plain_text(source: str) -> bool:
    """`#parameter`, `__func__`, or a literal that a macro continues, as in `"disk is " QUOTA`."""
    if source in {*NAMES_OF_THE_FUNCTION, "__FILE__"} or source.endswith(OR_NULL):
        return True
    return source[0] in '#"' and not parse(source).args
