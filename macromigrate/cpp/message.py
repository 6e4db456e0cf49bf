"""Turns a check's message parts into the arguments that the target takes."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from macromigrate.cpp.expressions import has_bare_comma, mutates, parse
from macromigrate.cpp.lex import WORD, mask
from macromigrate.cpp.literals import escape, split_at_spaces, without_trailing_newline
from macromigrate.cpp.operands import PARAMETER_MARK, Operands
from macromigrate.cpp.types import PLAIN_KINDS
from macromigrate.model import Expr, Part
from macromigrate.ruletypes import MessageRules, fill

_MANIPULATORS = (
    "hex oct dec fixed scientific hexfloat defaultfloat boolalpha noboolalpha showbase noshowbase "
    "showpoint noshowpoint showpos noshowpos uppercase nouppercase left right internal flush ends "
    "unitbuf endl setw setprecision setfill setbase setiosflags resetiosflags"
).split()
_HIDDEN_STREAM = r"<<|\bstd::(?:" + "|".join(_MANIPULATORS) + r")\b"
_NAMES_OF_THE_FUNCTION = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__")
_STREAMED_LITERAL_WIDTH = 44
_MOST_VALUES_COMPARED = 64  # Past this, the stream is used without asking.


class Message(NamedTuple):
    """`arguments` are string literals (as text) and values, in the order of the call."""

    arguments: list[Part]
    copied: tuple[str, ...] = ()
    streams: bool = False


def joined(parts: Iterable[Part]) -> list[Part]:
    """Neighbouring texts as one, and no empty ones."""
    merged: list[Part] = []
    for part in parts:
        if merged and not part.is_value and not merged[-1].is_value:
            merged[-1] = Part(merged[-1].text + part.text)
        elif part.text:
            merged.append(part)
    return merged


def authored(parts: Iterable[Part]) -> list[Part]:
    merged = joined(parts)
    if merged and not merged[-1].is_value and merged[-1].text.endswith("\\n"):
        return joined([*merged[:-1], Part(without_trailing_newline(merged[-1].text))])
    return merged


def generated(parts: Iterable[Part]) -> list[Part]:
    """A sentence as C++, where a #define's parameter is spelled by the preprocessor."""
    return [
        part if part.is_value else Part("#" + piece, True) if index % 2 else Part(escape(piece))
        for part in parts
        for index, piece in enumerate(part.text.split(PARAMETER_MARK))
    ]


def leading_length(parts: Iterable[Part], values_count: bool = True) -> int:
    """How many characters the first literal will have before its next quote."""
    length = 0
    for part in parts:
        if part.is_value and not values_count:
            break
        before, quote, _ = ("%s" if part.is_value else part.text).partition('"')
        length += len(before) - before.count("\\")
        if quote:
            break
    return length


class Composer:
    def __init__(self, rules: MessageRules, operands: Operands, source_style: str, must_stream: bool) -> None:
        self.rules = rules
        self.operands = operands
        self.evidence = operands.evidence
        self.source_style = source_style
        self.must_stream = must_stream

    def needs_stream(self, parts: list[Part]) -> bool:
        """Evidence that handing the values to a formatter would not print what streaming them does."""
        values = [part for part in parts if part.is_value]
        if not values:
            return False
        if self.must_stream:
            return True
        if self.rules.style == "printf" and not all(map(self._as_c_string, values)):
            return True
        if self.rules.style != "tinyformat" and any(
            part.conversion[-1:] in ("x", "X", "o") for part in values
        ):
            return not (self.rules.style == self.source_style == "printf")
        if self.source_style in ("printf", "tinyformat"):
            return False
        expressions = [parse(part.text) for part in values]
        return any(map(self._prints_only_here, expressions)) or self._order_matters(expressions)

    def _prints_only_here(self, expr: Expr) -> bool:
        name = expr.op if expr.kind == "call" else expr.text
        type_ = self.evidence.type_of(expr)
        if name.removeprefix("std::") in _MANIPULATORS and type_.kind == "unknown":
            return True
        # `<< message`, where a caller of the #define may pass `"a" << b`.
        if self.source_style == "stream" and (
            expr.text in self.operands.parameters or self.operands.macros.hides(_HIDDEN_STREAM, expr.text)
        ):
            return True
        if type_.kind in PLAIN_KINDS:
            return False
        if self.rules.copies_values and (self.operands.copy_differs(type_) or name == "std::move"):
            return True
        if type_.kind in ("container", "optional") or type_.name in ("pair", "tuple"):
            return True  # The standard library prints none of these, so the operator is the project's.
        unreachable = self.evidence.known.unreachable_printers
        return bool(unreachable) and (type_.kind in ("unknown", "pointer") or type_.name in unreachable)

    def _order_matters(self, values: list[Expr]) -> bool:
        """Whether one value changes something that another may read. Arguments have no order."""
        if not 2 <= len(values) <= _MOST_VALUES_COMPARED:
            return len(values) > _MOST_VALUES_COMPARED
        callers = [value.text for value in values if self._calls_unknown_code(value)]
        for value in values:
            effect = value.text if mutates(value.text) else ""
            if value.text in callers:
                if callers.count(value.text) > 1 and len(value.args) == (value.kind == "method"):
                    return True  # `Next() << Next()`
                effect += self.evidence.effect_of(value)
            if effect:
                touched = set(WORD.findall(effect))
                others = [other.text for other in values]
                others.remove(value.text)
                if len(callers) > (value.text in callers) or any(
                    touched.intersection(WORD.findall(mask(other))) for other in others
                ):
                    return True
        return False

    def _calls_unknown_code(self, value: Expr) -> bool:
        return "(" in value.text and any(
            part.kind in ("call", "method") and not self.evidence.is_pure(part) for part in value.walk()
        )

    def compose(self, lead: list[Part], author: list[Part], streams: bool) -> Message:
        """`lead` is generated, and so never needs the stream."""
        if streams:
            first_value = next(index for index, part in enumerate(author) if part.is_value)
            author = [*author[:first_value], Part(self._stream(author[first_value:]), True, "stream")]
        parts = joined([*lead, *author])
        spelled = [self._spelled(part) if part.is_value else part for part in parts]
        values = [
            Part(f"({part.text})" if has_bare_comma(part.text) else part.text, True)
            for part in spelled
            if part.is_value
        ]
        copied = (
            ()
            if streams or not self.rules.copies_values
            else tuple(part.text for part in author if part.is_value)
        )
        if self.rules.style == "concat":
            remaining = iter(values)
            return Message([next(remaining) if part.is_value else part for part in parts], copied, streams)
        text = "".join(part.conversion if part.is_value else part.text.replace("%", "%%") for part in spelled)
        return Message([Part(text), *values], copied, streams)

    def _spelled(self, value: Part) -> Part:
        """The value and its placeholder, as this style of message takes them."""
        if value.conversion == "stream":
            return Part(value.text + (".c_str()" if self.rules.style == "printf" else ""), True, "%s")
        if self.rules.style == "printf":
            return self._as_c_string(value) or value
        if self.rules.style == "concat":
            return Part(self._as_streamed(value), True)
        if not value.conversion:
            return Part(value.text, True, "%s")
        type_ = self.evidence.type_of(parse(value.text))
        is_scoped_enum = type_.kind == "enum" and type_.element is not None and self.source_style == "printf"
        text = f"static_cast<int>({value.text})" if is_scoped_enum else value.text
        return Part(text, True, value.conversion.replace("q", ""))

    def _as_c_string(self, value: Part) -> Part | None:
        if self.source_style == "printf" and value.conversion and "q" not in value.conversion:
            return value
        type_ = self.evidence.type_of(parse(value.text))
        if (
            value.text.startswith("#")
            or type_.is_c_string
            or (type_.kind == "array" and type_.element and type_.element.kind == "char")
        ):
            return Part(value.text, True, "%s")
        if type_.kind in ("string", "view"):
            string = (
                self.operands.tight(value.text) if type_.kind == "string" else f"std::string({value.text})"
            )
            return Part(f"{string}.c_str()", True, "%s")
        if type_.kind == "real":
            return Part(f"static_cast<double>({value.text})", True, "%g")
        if type_.kind == "integer" and value.conversion[-1:] not in ("x", "X", "o", "c"):
            return Part(f"std::to_string({value.text}).c_str()", True, "%s")
        return None

    def _as_streamed(self, value: Part) -> str:
        """A value that had a printf conversion, cast so that a stream prints the same thing."""
        type_ = self.evidence.type_of(parse(value.text))
        letter, kind = value.conversion[-1:], type_.kind
        if kind == "integer" and type_.static:
            return f"+{value.text}"  # A reference to a constant that is only declared does not link.
        if letter == "c" and kind != "char":
            return f"static_cast<char>({value.text})"
        if letter == "p":
            return f"static_cast<const void*>({value.text})"
        may_be_narrow = (
            self.source_style == "printf" and not re.search("[ljztq]", value.conversion) and kind != "integer"
        )
        if letter and letter in "diouxX" and (kind == "char" or may_be_narrow):
            return f"static_cast<{'int' if letter in 'di' else 'unsigned'}>({value.text})"
        return value.text

    def _stream(self, parts: list[Part]) -> str:
        items = []
        for part in parts:
            if not part.is_value:
                pieces = split_at_spaces(part.text, _STREAMED_LITERAL_WIDTH, _STREAMED_LITERAL_WIDTH)
                items.append(" ".join(f'"{piece}"' for piece in pieces))
            elif self.source_style == "stream":
                items.append(part.text)
            else:
                base = {"x": "std::hex", "X": "std::hex", "o": "std::oct"}.get(part.conversion[-1:])
                value = self.operands.compared(self._as_streamed(part))
                items += [base, value, "std::dec"] if base else [value]
        text = " << ".join(items)
        words, name = set(WORD.findall(mask(text))), "message"
        while name in words or self.evidence.is_macro(name):
            name += "_"
        # A lambda has a __func__ of its own, and before C++20 cannot capture a structured binding.
        inline = any(
            word in _NAMES_OF_THE_FUNCTION or self.evidence.type_of(parse(word)).name == "binding"
            for word in words
        )
        return fill(self.rules.stream_inline if inline else self.rules.stream, {"name": name, "items": text})
