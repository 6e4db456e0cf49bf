"""Spells a message's values for the target's formatter, or as a stream when no formatter will do."""

from collections.abc import Iterable, Set

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.copying import copy_of, is_made_in_place, is_spoiled_by_copy
from macromigrate.cpp.semantic.effects import order_matters
from macromigrate.cpp.semantic.printers import has_own_printer, may_have_foreign_printer, may_steer_stream
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import UNKNOWN, Type
from macromigrate.cpp.syntax.building import call, method, static_cast
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.literals import NAMES_OF_THE_FUNCTION, is_plain_text, split_at_spaces
from macromigrate.expr import Expr, Part, value_part, values_in
from macromigrate.ruleset.tables import MessageRules, fill

# A macro may hide a piece of a stream, as `#define HEX std::hex` and `#define WHERE file << line` do.
_HIDDEN_STREAM = r"<<|\bstd::(?!string\b|to_string\b)\w+"
_BASES = {"x": "std::hex", "X": "std::hex", "o": "std::oct"}
_BASE_CONVERSIONS = {"std::hex": "%x", "std::oct": "%o", "std::dec": ""}
_INTEGER_CASTS = {"d": "int", "i": "int", **dict.fromkeys("uoxX", "unsigned")}
_NEVER_TEXT = ("-", "*", "%", "&", "|", "^", "==", "!=", "<", "<=", ">", ">=", "and", "or")
_BYTES = frozenset({"char", "int8_t", "uint8_t", "int8", "uint8"})
_STREAMED_LITERAL_WIDTH = 44


def _words_in(values: Iterable[Expr]) -> list[str]:
    return list(dict.fromkeys(word for value in values for word in WORD.findall(mask(value.text))))


def names_the_function(values: Iterable[Expr]) -> bool:
    """Says whether they use `__func__` or the like, which a lambda around them would change."""
    return not NAMES_OF_THE_FUNCTION.isdisjoint(_words_in(values))


def _refuses_capture(symbol: Symbol) -> bool:
    home = symbol.home
    is_in_local_union = (
        home.scope.outline == "union" and home.parent is not None and home.parent.context == "block"
    )
    return is_in_local_union or symbol.declaration.binding_index is not None


def _likely_meanings(name: str, context: CheckContext) -> list[Symbol]:
    """Returns what a name means. If an unreadable scope leaves that in doubt, it is the nearest local."""
    body = context.place.body
    if (symbols := context.symbols_of(Expr("name", name))) or body.context != "block":
        return symbols
    return [body.symbol_of(each) for each in body.variables.visible(name, context.place.at)[:1]]


def bindings_in(values: Iterable[Expr], context: CheckContext) -> list[str]:
    """Lists the names in these values that a lambda cannot capture, such as those of `auto [a, b]`."""
    symbols = (symbol for word in _words_in(values) for symbol in _likely_meanings(word, context))
    return [symbol.declaration.name for symbol in symbols if _refuses_capture(symbol)]


class ValueSpeller:
    """Spells the values of one check's message.

    The old check has proved that a formatter can print the `operands`, and the form that it can copy the
    `copied`. Both are given by their text.
    """

    def __init__(
        self, rules: MessageRules, context: CheckContext, entry: Entry, operands: Set[str], copied: Set[str]
    ) -> None:
        self.rules = rules
        self.context = context
        self.source_style = entry.style
        # The `what()` of an exception ends at a zero byte, as the target's message does.
        self.printed_past_zero = not entry.dialect.throws
        self.operands = operands
        self.copied = copied
        self.streamed_alone: Expr | None = None
        self.may_steer = True  # A value of the author's may change how a stream prints later ones.
        self.uses_stream = False
        self.uses_formatter = False  # Then the whole message goes through the target's `formatter`.
        self.is_lengthened = False

    def with_bases_in_format(self, author: list[Part]) -> list[Part]:
        """Turns `<< std::hex << mask` into `%x`, if only integers follow and nothing else needs a stream."""
        if self.rules.style != "tinyformat" or not any(part.text in _BASE_CONVERSIONS for part in author):
            return author
        parts, conversion = [], ""
        for part in author:
            if part.expr and part.text in _BASE_CONVERSIONS:
                conversion = _BASE_CONVERSIONS[part.text]
            elif part.expr and conversion and self.context.type_of(part.expr).kind != "integer":
                return author
            else:
                parts.append(value_part(part.expr, conversion) if part.expr and conversion else part)
        return author if self.need_stream([part for part in parts if part.is_value]) else parts

    def need_stream(self, values: list[Part]) -> bool:
        """Says whether only a stream of the whole message prints the author's values as the source did."""
        if self.rules.style == "printf" and self._is_plainer_as_stream(values):
            return True
        if self.source_style in ("printf", "tinyformat"):
            return self.rules.style == "concat" and any(value.conversion[-1:] in _BASES for value in values)
        expressions = [value for value in values_in(values) if not is_plain_text(value)]
        self.may_steer = any(map(self._may_steer_stream, expressions)) or any(
            may_steer_stream(self.context.type_of(value), self.context.place) for value in expressions[:-1]
        )
        if self.may_steer:
            return True
        if self.source_style == "stream" and order_matters(expressions, self.context.place):
            return True
        special = [value for value in expressions if self._prints_only_here(value)]
        if len(special) == 1:
            self.streamed_alone = special[0]
        return len(special) > 1

    def _is_plainer_as_stream(self, values: list[Part]) -> bool:
        """Says whether to give C's printf one stream for all values, which a zero byte would cut short."""
        if all(each.expr and self._as_c_string(each.expr, each.conversion) for each in values):
            return False
        return not any(
            self.context.type_of(each).spelling and self._may_hold_zero(each) for each in values_in(values)
        )

    def _may_steer_stream(self, expr: Expr) -> bool:
        """Says whether it may be a manipulator, or several pieces of a stream."""
        context, type_ = self.context, self.context.type_of(expr)
        # In `<< message`, a caller of the #define may pass `"a" << b`.
        if self.source_style == "stream" and (
            expr.text in context.parameters or context.macros.hides(_HIDDEN_STREAM, expr.text)
        ):
            return True
        if expr.op == "?" and any(map(self._may_steer_stream, expr.args[1:])):
            return True
        # A function, or a pointer to one, is a manipulator too.
        if type_.kind == "manipulator" or type_.element.kind == "function":
            return True
        return expr.kind == "name" and not type_.is_known and self._is_function(expr)

    def _prints_only_here(self, expr: Expr) -> bool:
        """Says whether its `operator<<` may be one that the target's formatter would not find."""
        type_ = self.context.type_of(expr)
        if type_.is_number or type_.is_c_string or type_.kind == "string" or type_.name == "std::string_view":
            return False
        if expr.text in self.operands:
            return False
        if expr.op == "?" and any(map(self._prints_only_here, expr.args[1:])):
            return True
        # The standard library prints no container, so the operator is the project's.
        if type_.kind in ("container", "optional") or type_.name in ("std::pair", "std::tuple"):
            return True
        is_told_enum = type_.kind == "enum" and not type_.symbols
        return may_have_foreign_printer(UNKNOWN if is_told_enum else type_, self.context.place)

    def _is_function(self, name: Expr) -> bool:
        """Says whether a name is a function, or is unknown but has the name of some manipulator."""
        if symbols := self.context.symbols_of(name):
            return any(symbol.declaration.kind == "function" for symbol in symbols)
        namesakes = (symbol.declaration for symbol in self.context.place.view.symbols(name.text))
        taken = (each.parameters[0].type.path for each in namesakes if len(each.parameters) == 1)
        if any(path and path[-1].name in ("ostream", "ios_base") for path in taken):
            return True
        return self.context.type_of(Expr("name", f"std::{name.text}")).kind == "manipulator"

    def spelled(self, parts: list[Part]) -> list[Part]:
        """Returns the parts, with each value and its placeholder as the target's style takes them."""
        last_kept = self._last_to_keep(parts)
        spelled, uncopied = list(parts), {}
        for index, part in enumerate(parts):
            if part.expr:
                goes_on = index < last_kept and not part.is_generated
                spelled[index], is_uncopied = self._spelled(
                    part, part.expr, goes_on or index < len(parts) - 1, goes_on
                )
                if is_uncopied:
                    uncopied[index] = goes_on and self._may_hold_zero(part.expr)
        if (
            len(uncopied) > 1
            and self.rules.formatter
            and not any(uncopied.values())
            and self._take_references(spelled)
        ):
            self.uses_formatter = self.is_lengthened = True
            referable = self.context.referable
            return [
                value_part(referable(each.expr), each.conversion) if each.expr else each for each in spelled
            ]
        for index, may_cut in uncopied.items():
            spelled[index] = value_part(self._as_string(values_in([spelled[index]])[0], may_cut), "%s")
        return spelled

    def _spelled(
        self, part: Part, value: Expr, more_follows: bool, author_goes_on: bool
    ) -> tuple[Part, bool]:
        """Spells one value, and says whether it must be made a string first since it may not be copied."""
        context, conversion, style = self.context, part.conversion, self.rules.style
        if value is self.streamed_alone:
            stream = self._stream([part], inline=True)
            may_cut = style == "printf" or (author_goes_on and self._may_hold_zero(value))
            return value_part(method(stream, "c_str") if may_cut else stream, "%s"), False
        if more_follows and not conversion:
            value = self._without_zero_byte(value, author_goes_on and style != "printf")
        value = self._printable(part, value)
        type_ = context.type_of(value)
        if style == "printf":
            alone = [value_part(value, conversion, part.is_generated)]
            return self._as_c_string(value, conversion) or self._stream_of(alone, inline=True), False
        if style == "concat":
            # A template's parameter is often every kind of number, and so may be a byte.
            if author_goes_on and type_.spelling and self._may_hold_zero(value):
                return value_part(self._as_string(value, may_cut=True)), False
            return value_part(context.referable(self._as_streamed(value, conversion))), False
        if conversion:
            return value_part(value, conversion.replace("q", "")), False
        if type_.kind in ("byte", "bool"):  # They are numbers, where %s would give a character or a word.
            return value_part(value, "%d"), False
        is_uncopied = self.rules.copies_values and not self._survives_copy(value, type_)
        return value_part(value, "%s"), is_uncopied or (author_goes_on and self._may_hold_zero(value))

    def _last_to_keep(self, parts: list[Part]) -> int:
        """Returns the index of the last part that a zero byte in one of the author's values may not cut off.

        The operands that the old check printed come after all of them, in the message or in the hint.
        """
        if self.operands and self.printed_past_zero:
            return len(parts)
        return max((at for at, part in enumerate(parts) if _is_authored(part)), default=0)

    def _take_references(self, parts: list[Part]) -> bool:
        """Says whether the formatter can take all the values by reference, which it cannot if volatile."""
        return not any(map(self.context.may_be_volatile, values_in(parts)))

    def _printable(self, part: Part, value: Expr) -> Expr:
        """Reads an atomic, and makes a number of an enum that no stream takes."""
        type_ = self.context.type_of(value)
        if type_.kind == "atomic" and type_.element.is_number:
            return method(self.context.before_dot(value), "load")
        is_unprintable = type_.kind == "enum" and self._cannot_be_printed(type_, part)
        return static_cast("int", value) if is_unprintable else value

    def _may_hold_zero(self, value: Expr) -> bool:
        """Says whether a value of unknown type may print a zero byte that the old check printed past."""
        if not self.printed_past_zero or self.context.type_of(value).is_known or is_plain_text(value):
            return False
        return not (value.kind == "binary" and value.op in _NEVER_TEXT)

    def _as_string(self, value: Expr, may_cut: bool) -> Expr:
        """Prints a value without copying it. `.c_str()` lets a zero byte end only that value."""
        self.is_lengthened = True
        if self.rules.by_reference and not self.context.may_be_volatile(value):
            text = _from_template(self.rules.by_reference, {"value": self.context.referable(value).source})
        else:
            text = self._stream([value_part(value)], inline=True)
        return method(text, "c_str") if may_cut else text

    def _without_zero_byte(self, value: Expr, author_goes_on: bool) -> Expr:
        """Respells a string, character or enum so that a zero byte in it cannot end the message."""
        context, type_ = self.context, self.context.type_of(value)
        if value.is_literal:
            return value
        if author_goes_on and type_.kind == "string" and standard_name(value) != "to_string":
            return method(context.before_dot(value), "c_str")
        if author_goes_on and type_.name == "std::string_view":
            return method(call("std::string", value), "c_str")
        if type_.kind == "char":
            return method(call("std::string", Expr("number", "1"), value), "c_str")
        if type_.kind == "enum" and _prints_as_byte(type_) and not has_own_printer(type_, context.place):
            return static_cast("int", value)
        return value

    def _cannot_be_printed(self, enum: Type, value: Part) -> bool:
        """Says whether it is an `enum class` with no printer. An author who streamed one has a printer."""
        is_scoped = any("scoped" in symbol.declaration.traits for symbol in enum.symbols)
        if value.conversion:
            return is_scoped and self.source_style == "printf" and self.rules.style != "printf"
        return is_scoped and value.is_generated and not has_own_printer(enum, self.context.place)

    def _survives_copy(self, expr: Expr, type_: Type) -> bool:
        """Says whether the formatter may copy it. The copy ends before any temporary that it points into."""
        if type_.is_scalar or type_.kind == "array" or is_plain_text(expr):
            return True
        place = self.context.place
        if expr.text in self.copied or self.context.is_unseen_constant(expr) or is_made_in_place(expr, place):
            return True
        return not is_spoiled_by_copy(expr, type_, place) and copy_of(type_, place) != "differs"

    def _as_c_string(self, value: Expr, conversion: str) -> Part | None:
        """Spells a value for C's printf without a stream, or returns None if its type does not allow that."""
        if self.source_style == "printf" and conversion and "q" not in conversion:
            return value_part(value, conversion)
        type_ = self.context.type_of(value)
        if (type_.is_c_string and type_.element.kind == "char") or is_plain_text(value):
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

    def streamed(self, parts: list[Part]) -> Part:
        """Returns one value that streams all the parts into a string."""
        last_kept = self._last_to_keep(parts)
        parts = [
            value_part(
                self._without_zero_byte(part.expr, index < last_kept and not part.is_generated),
                "",
                part.is_generated,
            )
            if part.expr and not part.conversion and index < max(last_kept, len(parts) - 1)
            else part
            for index, part in enumerate(parts)
        ]
        values = values_in(parts)
        return self._stream_of(parts, names_the_function(values) or bool(bindings_in(values, self.context)))

    def _stream_of(self, parts: list[Part], inline: bool) -> Part:
        stream = self._stream(parts, inline)
        return value_part(method(stream, "c_str") if self.rules.style == "printf" else stream, "%s")

    def _stream(self, parts: list[Part], inline: bool) -> Expr:
        self.uses_stream = self.is_lengthened = True
        items = " << ".join(item for part in parts for item in self._stream_items(part))
        name = self.context.fresh_name("error_text", values_in(parts))
        template = self.rules.stream_inline if inline else self.rules.stream
        return _from_template(template, {"name": name, "items": items})

    def _stream_items(self, part: Part) -> list[str]:
        if not part.expr:
            pieces = split_at_spaces(part.text, _STREAMED_LITERAL_WIDTH, _STREAMED_LITERAL_WIDTH)
            return [" ".join(f'"{piece}"' for piece in pieces)]
        value = self._as_streamed(self._printable(part, part.expr), part.conversion)
        if self.source_style == "stream" and not part.is_generated and value.op != "?":
            return [value.source]
        source, base = self.context.compared(value).source, _BASES.get(part.conversion[-1:])
        return [base, source, "std::dec"] if base else [source]


def _from_template(template: str, fields: dict[str, str]) -> Expr:
    """Fills one of the target's templates. The result is finished, and nothing looks inside it."""
    return Expr("other", fill(template, fields))


def _prints_as_byte(enum: Type) -> bool:
    """Says whether it is like `enum Mode : uint8_t`, which a stream prints as a character."""
    heads = (
        each.braces.head for each in enum.symbols if each.braces and "scoped" not in each.declaration.traits
    )
    return any(not _BYTES.isdisjoint(WORD.findall(head.rpartition("enum")[2])) for head in heads)


def _is_authored(part: Part) -> bool:
    """Says whether it is one of the author's values, or text with more than a full stop."""
    return not part.is_generated and bool(part.text.strip(". "))
