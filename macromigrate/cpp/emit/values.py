"""Spells a message's values for the target's formatter, or as a stream when no formatter will do."""

from collections.abc import Iterable

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.copying import copy_of, is_spoiled_by_copy
from macromigrate.cpp.semantic.effects import order_matters
from macromigrate.cpp.semantic.printers import has_own_printer, may_have_foreign_printer
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.building import binary, call, method, static_cast
from macromigrate.cpp.syntax.expressions import calls
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.expr import Expr, Part, value_part, values_in
from macromigrate.ruleset.tables import MessageRules, fill

# A macro may hide a piece of a stream, as `#define HEX std::hex` and `#define WHERE file << line` do.
_HIDDEN_STREAM = r"<<|\bstd::(?!string\b|to_string\b)\w+"
_NAMES_OF_THE_FUNCTION = frozenset({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__"})
_BASES = {"x": "std::hex", "X": "std::hex", "o": "std::oct"}
_INTEGER_CASTS = {"d": "int", "i": "int", **dict.fromkeys("uoxX", "unsigned")}
_BYTES = frozenset({"char", "int8_t", "uint8_t", "int8", "uint8"})
_STREAMED_LITERAL_WIDTH = 44


def _words_in(values: Iterable[Expr]) -> list[str]:
    return list(dict.fromkeys(word for value in values for word in WORD.findall(mask(value.text))))


def names_the_function(values: Iterable[Expr]) -> bool:
    """Tells whether they use `__func__` or the like, which a lambda around them would change."""
    return not _NAMES_OF_THE_FUNCTION.isdisjoint(_words_in(values))


def bindings_in(values: Iterable[Expr], context: CheckContext) -> list[str]:
    """Lists their names that an `auto [a, b]` declares. Before C++20 a lambda cannot capture those."""
    symbols = (symbol for word in _words_in(values) for symbol in context.symbols_of(Expr("name", word)))
    return [symbol.declaration.name for symbol in symbols if symbol.declaration.binding_index is not None]


class ValueSpeller:
    """`source_style` is how the old check took its message: as a stream, a format, or pieces to join."""

    def __init__(self, rules: MessageRules, context: CheckContext, source_style: str) -> None:
        self.rules = rules
        self.context = context
        self.source_style = source_style
        self.uses_stream = False

    def need_stream(self, values: list[Part]) -> bool:
        """Tells whether a formatter might not print the author's values as the source did."""
        if self.rules.style == "printf" and not all(
            each.expr and self._as_c_string(each.expr, each.conversion) for each in values
        ):
            return True
        if self.source_style in ("printf", "tinyformat"):
            return self.rules.style == "concat" and any(value.conversion[-1:] in _BASES for value in values)
        expressions = [value for value in values_in(values) if not _is_plain_text(value)]
        if any(map(self._prints_only_here, expressions)):
            return True
        return self.source_style == "stream" and order_matters(expressions, self.context.place)

    def _prints_only_here(self, expr: Expr) -> bool:
        context, type_ = self.context, self.context.type_of(expr)
        # In `<< message`, a caller of the #define may pass `"a" << b`.
        if self.source_style == "stream" and (
            expr.text in context.parameters or context.macros.hides(_HIDDEN_STREAM, expr.text)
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
        return may_have_foreign_printer(type_, context.place)

    def _is_function(self, name: Expr) -> bool:
        """A name that cannot be looked up counts as one if the standard library has such a manipulator."""
        if symbols := self.context.symbols_of(name):
            return any(symbol.declaration.kind == "function" for symbol in symbols)
        return self.context.type_of(Expr("name", f"std::{name.text}")).kind == "manipulator"

    def spelled(self, parts: list[Part]) -> list[Part]:
        """Returns the parts, with each value and its placeholder as the target's style takes them."""
        last = len(parts) - 1
        authored = (at for at, part in enumerate(parts) if not part.is_generated and part.text.strip(". "))
        last_authored = max(authored, default=0)
        return [
            self._spelled(part, part.expr, index < last, index < last_authored) if part.expr else part
            for index, part in enumerate(parts)
        ]

    def _spelled(self, part: Part, value: Expr, more_follows: bool, author_goes_on: bool) -> Part:
        context, conversion = self.context, part.conversion
        value = self._without_zero_byte(value) if more_follows and not conversion else value
        type_ = context.type_of(value)
        if type_.kind == "atomic" and type_.element.is_number:
            value, type_ = method(context.before_dot(value), "load"), type_.element
        elif type_.kind == "enum" and self._cannot_be_printed(type_, part):
            value = static_cast("int", value)
            type_ = context.type_of(value)
        if self.rules.style == "printf":
            in_c = self._as_c_string(value, conversion)
            return in_c or self._stream_of([value_part(value, conversion, part.is_generated)], inline=True)
        alone = [value_part(value, conversion, part.is_generated)]
        # A zero byte would end the whole message, but ends a C string only. A call seldom gives a byte.
        may_cut = author_goes_on and not (type_.is_known or part.is_generated or calls(value.text))
        if self.rules.style == "concat":
            if (
                may_cut and type_.spelling
            ):  # It is a template's parameter, which is often every kind of number.
                return value_part(method(self._stream(alone, inline=True), "c_str"))
            return value_part(context.referable(self._as_streamed(value, conversion)))
        if conversion:
            return value_part(value, conversion.replace("q", ""))
        if type_.kind in ("byte", "bool"):  # They are numbers, where %s would give a character or a word.
            return value_part(value, "%d")
        if self.rules.copies_values and not self._survives_copy(value, type_):
            if not self.rules.by_reference:
                return self._stream_of(alone, inline=True)
            value = _from_template(self.rules.by_reference, {"value": context.referable(value).source})
            return value_part(method(value, "c_str") if may_cut else value, "%s")
        return value_part(value, "%s")

    def _without_zero_byte(self, value: Expr) -> Expr:
        """A zero byte would end the message where it stands."""
        context, type_ = self.context, self.context.type_of(value)
        if value.is_literal:
            return value
        if type_.kind == "char" and context.is_harmless(value):
            return call("std::string", binary(context.compared(value), "!=", Expr("char", "'\\0'")), value)
        if type_.kind == "enum" and _prints_as_byte(type_) and not has_own_printer(type_, context.place):
            return static_cast("int", value)
        return value

    def _cannot_be_printed(self, enum: Type, value: Part) -> bool:
        """A stream does not take an `enum class`. An author who streamed one has an operator for it."""
        is_scoped = any("scoped" in symbol.declaration.traits for symbol in enum.symbols)
        if value.conversion:
            return is_scoped and self.source_style == "printf" and self.rules.style != "printf"
        return is_scoped and value.is_generated and not has_own_printer(enum, self.context.place)

    def _survives_copy(self, expr: Expr, type_: Type) -> bool:
        """The formatter's copy lives as long as any temporary does, so it may point into one."""
        if type_.is_scalar or type_.kind == "array" or _is_plain_text(expr):
            return True
        if type_.is_class and expr.kind in ("call", "method") and not type_.is_reference:
            return True  # It is made in place.
        place = self.context.place
        return not is_spoiled_by_copy(expr, type_, place) and copy_of(type_, place) != "differs"

    def _as_c_string(self, value: Expr, conversion: str) -> Part | None:
        if self.source_style == "printf" and conversion and "q" not in conversion:
            return value_part(value, conversion)
        type_ = self.context.type_of(value)
        if (type_.is_c_string and type_.element.kind == "char") or _is_plain_text(value):
            return value_part(value, "%s")
        if type_.kind == "string":
            return value_part(method(self.context.before_dot(value), "c_str"), "%s")
        if type_.name == "std::string_view":
            return value_part(method(call("std::string", value), "c_str"), "%s")
        if type_.kind == "real":
            return value_part(static_cast("double", value), "%g")
        if type_.kind in ("integer", "byte", "bool") and conversion[-1:] not in {*_BASES, "c"}:
            return value_part(method(call("std::to_string", value), "c_str"), "%s")
        return None

    def _as_streamed(self, value: Expr, conversion: str) -> Expr:
        """Casts a value so that a stream prints what its printf conversion did, and a byte as a number."""
        type_, letter = self.context.type_of(value), conversion[-1:]
        if letter == "c":
            return value if type_.kind == "char" else static_cast("char", value)
        if letter == "p":
            return static_cast("const void*", value)
        if type_.kind == "integer":
            return value
        may_be_narrow = self.source_style == "printf" and set(conversion).isdisjoint("ljztq")
        if type_.kind == "byte" or (letter in _INTEGER_CASTS and (type_.kind == "char" or may_be_narrow)):
            return static_cast(_INTEGER_CASTS.get(letter, "int"), value)
        return value

    def streamed(self, parts: list[Part], more_follows: bool) -> Part:
        """Returns one value that streams all the parts into a string."""
        parts = [
            value_part(self._without_zero_byte(part.expr))
            if part.expr and not part.conversion and (more_follows or part is not parts[-1])
            else part
            for part in parts
        ]
        values = values_in(parts)
        return self._stream_of(parts, names_the_function(values) or bool(bindings_in(values, self.context)))

    def _stream_of(self, parts: list[Part], inline: bool) -> Part:
        stream = self._stream(parts, inline)
        return value_part(method(stream, "c_str") if self.rules.style == "printf" else stream, "%s")

    def _stream(self, parts: list[Part], inline: bool) -> Expr:
        self.uses_stream = True
        items = " << ".join(item for part in parts for item in self._stream_items(part))
        name = self.context.fresh_name("error_text", values_in(parts))
        template = self.rules.stream_inline if inline else self.rules.stream
        return _from_template(template, {"name": name, "items": items})

    def _stream_items(self, part: Part) -> list[str]:
        if not part.expr:
            pieces = split_at_spaces(part.text, _STREAMED_LITERAL_WIDTH, _STREAMED_LITERAL_WIDTH)
            return [" ".join(f'"{piece}"' for piece in pieces)]
        value = self._as_streamed(part.expr, part.conversion)
        if self.source_style == "stream" and not part.is_generated:
            return [value.source]
        source, base = self.context.compared(value).source, _BASES.get(part.conversion[-1:])
        return [base, source, "std::dec"] if base else [source]


def _from_template(template: str, fields: dict[str, str]) -> Expr:
    """Fills one of the target's templates. The result is finished, and nothing looks inside it."""
    return Expr("other", fill(template, fields))


def _prints_as_byte(enum: Type) -> bool:
    """Tells whether it is like `enum Mode : uint8_t`, which a stream prints as a character."""
    heads = (
        each.braces.head for each in enum.symbols if each.braces and "scoped" not in each.declaration.traits
    )
    return any(not _BYTES.isdisjoint(WORD.findall(head.rpartition("enum")[2])) for head in heads)


def _is_plain_text(value: Expr) -> bool:
    """Tells whether it is `#parameter`, `__func__`, or a literal that a macro continues: `"is " QUOTA`."""
    text = value.text
    return text in _NAMES_OF_THE_FUNCTION or text == "__FILE__" or (text[0] in '#"' and not value.args)
