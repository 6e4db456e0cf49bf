"""Reads a message for printf or std::format into parts, and refuses one that disagrees with its arguments."""

import re
from contextlib import suppress

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.syntax.building import call, read_argument
from macromigrate.cpp.syntax.lexing import mask
from macromigrate.cpp.syntax.literals import literal_text
from macromigrate.expr import Expr, Part, value_part
from macromigrate.model import Edit, Leave
from macromigrate.text.source import splice

# This finds `%%`, `%s` or `%-8.2lf`.
CONVERSION = r"""(?x: %% | %
    [-+ #0]* \d* (?: \.\d* )?  # Flags, width and precision.
    (?: hh? | ll? | [Ljztq] )?  # Length.
    [diouxXeEfFgGcsp] )"""
INTEGER_LETTERS = "diouxX"
# This finds the `" PRId64 "` of `"%" PRId64 " rows"`.
_WIDTH_MACRO = r"""(?x) " \s*
    PRI (?P<letter> [diouxX] ) (?: LEAST | FAST )? (?: \d+ | MAX | PTR ) \b
    \s* (?P<goes_on> "? )"""
# This finds `%*d`, `%1$s`, `%a`, `%m`, `%n` and `%'d`.
_UNSUPPORTED = r"(?x) % [-+ #0\d.]* (?: [*$] | [hlL]* [aAmn'] )"
_STRINGIZED = r"(?x) (?<!\#) \# \s* (?P<name> \w+ )"  # This finds `#rank`, but not `a##b`.
# `"a %d is no number: "` goes on with a value, whatever it says before.
_AWAITS_VALUE = r"(?x) (?: [:=(\['] [ ]* | \b (?<!%) [a-z]+ [ ] ) \Z"
# A percent sign may be written as `\045` or `\x25`.
_ESCAPED_PERCENT = r"(?x) \\ (?: 0?45 | x0*25 )"
_ESCAPED_ZERO = r"\\ (?: 0{1,3} (?! [0-7] ) | x0+ (?! [\da-fA-F] ) )"  # It ends the format.
# This finds `{}`, `{:.2f}`, `{{` or `}}`.
_FIELD = r"(?x) ( \{\{ | \}\} | \{ (?: : [^{}]* )? \} )"
# std::format prints these as a stream does. A `double` gets more digits, and an `int8_t` is a number.
_FORMATTED_AS_STREAMED = ("integer", "char", "string", "view")
_NOT_FOR = {
    "s": ("integer", "real", "char", "byte", "bool", "enum", "string", "view"),
    **dict.fromkeys(INTEGER_LETTERS + "c", ("real", "string", "view", "array")),
    **dict.fromkeys("eEfFgG", ("integer", "char", "byte", "bool", "string", "view", "array", "pointer")),
}


def _text(written: str) -> Part:
    quoted = f'"{written}"'
    return Part(written) if literal_text(quoted) is not None else value_part(Expr("string", quoted))


def read_fields(arguments: list[str], context: CheckContext) -> list[Part]:
    """Reads a message that is written for std::format."""
    source, *values = arguments
    text = literal_text(source, keep_numeric_escapes=True)
    if text is None and not values:
        return [value_part(read_argument(source))]
    pieces = re.split(_FIELD, text or "")
    is_variadic = any("__VA_" in value or value.endswith("...") for value in values)
    # With no values, one overload prints braces as they are.
    if text is None or is_variadic or re.search("[{}]", "".join(pieces[::2]) if values else text):
        raise Leave("unreadable-format")
    fields = [piece for piece in pieces[1::2] if piece not in ("{{", "}}")]
    if len(fields) != len(values):
        raise Leave("format-mismatch", f"{len(fields)} in the format, {len(values)} after it")
    parts, remaining = [], iter(values)
    for index, piece in enumerate(pieces):
        if index % 2 == 0 or piece in ("{{", "}}"):
            parts.append(_text(piece[0] if index % 2 else piece))
            continue
        value = read_argument(next(remaining))
        found = context.type_of(value)
        is_plain = piece == "{}" and (found.kind in _FORMATTED_AS_STREAMED or found.is_c_string)
        parts.append(
            value_part(value if is_plain else call("std::format", Expr("string", f'"{piece}"'), value))
        )
    return parts


def _without_width_macros(source: str) -> str:
    """`PRId64` becomes `qd`, where the length `q` stands for whatever that macro would give."""
    if "PRI" not in source:
        return source
    return re.sub(
        _WIDTH_MACRO, lambda macro: "q" + macro["letter"] + ("" if macro["goes_on"] else '"'), source
    )


def format_text(source: str) -> str | None:
    """Returns the text of a format, if all of it can be seen. A #define's `#name` stands as a word."""
    if "#" in source:
        stringized = re.finditer(_STRINGIZED, mask(source))
        source = splice(source, (Edit(*each.span(), f'"{each["name"]}"') for each in stringized))
    text = literal_text(_without_width_macros(source), keep_numeric_escapes=True)
    return None if text is None or re.search(rf"{_ESCAPED_PERCENT} | {_ESCAPED_ZERO}", text) else text


def is_unfit(conversion: str, value: Expr, context: CheckContext) -> bool:
    """Says whether C's printf is known to misread a value of this type."""
    return context.type_of(value).kind in _NOT_FOR.get(conversion[-1], ())


def read_format(arguments: list[str], context: CheckContext, type_safe: bool) -> list[Part]:
    """Reads a printf format. A `type_safe` one is for tinyformat, which prints any type."""
    source, *values = arguments
    source = _without_width_macros(source)
    text = literal_text(source, keep_numeric_escapes=True)
    if text is None:
        if values or ("%" in source and "(" not in mask(source) and "+" not in mask(source)):
            raise Leave("unreadable-format")
        return [value_part(read_argument(source))]
    if re.search(_ESCAPED_PERCENT, text) or any(
        "__VA_" in value or value.endswith("...") for value in values
    ):
        raise Leave("unreadable-format")
    pieces = re.split(f"({CONVERSION})", text)
    conversions = [piece for piece in pieces[1::2] if piece != "%%"]
    for piece in pieces[::2]:
        if "%" in piece:
            unsupported = re.search(_UNSUPPORTED, piece)
            raise Leave(
                "unreadable-format" if unsupported else "format-mismatch", "" if unsupported else "a stray %"
            )
    if values and not conversions and re.search(_FIELD, text):
        raise Leave(
            "unreadable-format", "it is for std::format, which the project's header is not seen to use"
        )
    if len(conversions) != len(values):
        raise Leave("format-mismatch", f"{len(conversions)} in the format, {len(values)} after it")
    parts, remaining = [], iter(values)
    for index, piece in enumerate(pieces):
        if index % 2 == 0 or piece == "%%":
            parts.append(_text(piece.replace("%%", "%")))
            continue
        value = read_argument(next(remaining))
        if not type_safe and is_unfit(piece, value, context):
            raise Leave("format-mismatch", f"{piece} is given {value.source}")
        parts.append(value_part(value, piece))
    return parts


def as_meant(parts: list[Part], arguments: list[str], context: CheckContext, repairs: bool) -> list[Part]:
    """Handles `"n is %d", n` in a macro that only concatenates, where a format was clearly meant.

    With `repairs` it is read as a format, and otherwise the check is left. Any other message is returned as
    it is.
    """
    first = Part(text) if (text := format_text(arguments[0])) and "PRI" in arguments[0] else parts[0]
    meant = [found for found in re.findall(CONVERSION, first.text) if found != "%%" and " " not in found]
    if not meant or first.is_value or len(parts) == 1:
        return parts
    if repairs and all(part.is_value for part in parts[1:]) and not re.search(_AWAITS_VALUE, first.text):
        with suppress(Leave):
            formatted = read_format(arguments, context, type_safe=True)
            # Without its `%s`, a value is spelled as any other, such as by reference if it cannot be copied.
            return [
                value_part(each.expr) if each.expr and each.conversion == "%s" else each for each in formatted
            ]
    raise Leave("format-ignored", meant[0])
