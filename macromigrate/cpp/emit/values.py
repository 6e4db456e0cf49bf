"""Spells a message's values for the target's formatter, or as a stream when no formatter will do."""

import re

from macromigrate.cpp.semantic.effects import values_interfere
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.semantic.types import PLAIN_KINDS, Type
from macromigrate.cpp.syntax.expressions import parse, standard_name
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.model import Expr, Part
from macromigrate.ruleset.tables import MessageRules, fill

_MANIPULATORS = (
    "hex oct dec fixed scientific hexfloat defaultfloat boolalpha noboolalpha showbase noshowbase "
    "showpoint noshowpoint showpos noshowpos uppercase nouppercase left right internal flush ends "
    "unitbuf endl setw setprecision setfill setbase setiosflags resetiosflags"
).split()
_HIDDEN_STREAM = r"<<|\bstd::(?:" + "|".join(_MANIPULATORS) + r")\b"
_NAMES_OF_THE_FUNCTION = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__FUNCSIG__")
_BASES = {"x": "std::hex", "X": "std::hex", "o": "std::oct"}
_INTEGER_CASTS = {"d": "int", "i": "int", **dict.fromkeys("uoxX", "unsigned")}
_STREAMED_LITERAL_WIDTH = 44


class Values:
    def __init__(self, rules: MessageRules, operands: Operands, source_style: str) -> None:
        self.rules = rules
        self.operands = operands
        self.evidence = operands.evidence
        self.source_style = source_style

    def _type_of(self, value: Part) -> Type:
        return self.evidence.type_of(parse(value.text))

    def need_stream(self, values: list[Part]) -> bool:
        """Evidence that handing the values to a formatter would not print what the source does."""
        if self.rules.style == "printf" and not all(map(self._as_c_string, values)):
            return True
        if self.source_style in ("printf", "tinyformat"):
            return self.rules.style == "concat" and any(value.conversion[-1:] in _BASES for value in values)
        expressions = [parse(value.text) for value in values]
        return any(map(self._prints_only_here, expressions)) or values_interfere(expressions, self.evidence)

    def _prints_only_here(self, expr: Expr) -> bool:
        if expr.op == "?" and any(map(self._prints_only_here, expr.args[1:])):
            return True
        name, type_ = standard_name(expr), self.evidence.type_of(expr)
        if name in _MANIPULATORS and type_.kind == "unknown":
            return True
        # `<< message`, where a caller of the #define may pass `"a" << b`.
        if self.source_style == "stream" and (
            expr.text in self.operands.parameters or self.operands.macros.hides(_HIDDEN_STREAM, expr.text)
        ):
            return True
        if type_.kind in PLAIN_KINDS:
            return False
        if self.rules.copies_values and (self.operands.copy_differs(type_) or name == "move"):
            return True
        if type_.kind in ("container", "optional") or type_.name in ("pair", "tuple"):
            return True  # The standard library prints none of these, so the operator is the project's.
        unreachable = self.evidence.known.unreachable_printers
        return bool(unreachable) and (type_.kind in ("unknown", "pointer") or type_.name in unreachable)

    def spelled(self, value: Part) -> Part:
        """The value and its placeholder, as the target's style takes them."""
        if self.rules.style == "printf":
            return self._as_c_string(value) or value
        if self.rules.style == "concat":
            return Part(self._as_streamed(value), True)
        if not value.conversion:
            return Part(value.text, True, "%s")
        type_ = self._type_of(value)
        is_scoped_enum = type_.kind == "enum" and type_.element is not None and self.source_style == "printf"
        text = f"static_cast<int>({value.text})" if is_scoped_enum else value.text
        return Part(text, True, value.conversion.replace("q", ""))

    def _as_c_string(self, value: Part) -> Part | None:
        if self.source_style == "printf" and value.conversion and "q" not in value.conversion:
            return value
        type_ = self._type_of(value)
        is_text = type_.kind in ("pointer", "array") and type_.element and type_.element.kind == "char"
        if is_text or value.text.startswith("#"):
            return Part(value.text, True, "%s")
        if type_.kind == "string":
            return Part(f"{self.operands.tight(value.text)}.c_str()", True, "%s")
        if type_.kind == "view":
            return Part(f"std::string({value.text}).c_str()", True, "%s")
        if type_.kind == "real":
            return Part(f"static_cast<double>({value.text})", True, "%g")
        if type_.kind == "integer" and value.conversion[-1:] not in (*_BASES, "c"):
            return Part(f"std::to_string({value.text}).c_str()", True, "%s")
        return None

    def _as_streamed(self, value: Part) -> str:
        """A value, cast so that a stream prints what its printf conversion did."""
        type_, letter = self._type_of(value), value.conversion[-1:]
        if letter == "c" and type_.kind != "char":
            return f"static_cast<char>({value.text})"
        if letter == "p":
            return f"static_cast<const void*>({value.text})"
        if type_.kind == "integer":
            # A reference to a constant that is only declared does not link.
            return f"+{value.text}" if type_.static else value.text
        may_be_narrow = self.source_style == "printf" and not re.search("[ljztq]", value.conversion)
        if letter in _INTEGER_CASTS and (type_.kind == "char" or may_be_narrow):
            return f"static_cast<{_INTEGER_CASTS[letter]}>({value.text})"
        return value.text

    def streamed(self, parts: list[Part]) -> Part:
        """One value that streams all the parts into a string."""
        items = " << ".join(item for part in parts for item in self._stream_items(part))
        words, name = set(WORD.findall(mask(items))), "error_text"
        while name in words or self.evidence.is_macro(name):
            name += "_"
        # A lambda has a __func__ of its own, and before C++20 cannot capture a structured binding.
        inline = any(
            word in _NAMES_OF_THE_FUNCTION or self.evidence.type_of(parse(word)).name == "binding"
            for word in words
        )
        text = fill(self.rules.stream_inline if inline else self.rules.stream, {"name": name, "items": items})
        return Part(f"{text}.c_str()" if self.rules.style == "printf" else text, True, "%s")

    def _stream_items(self, part: Part) -> list[str]:
        if not part.is_value:
            pieces = split_at_spaces(part.text, _STREAMED_LITERAL_WIDTH, _STREAMED_LITERAL_WIDTH)
            return [" ".join(f'"{piece}"' for piece in pieces)]
        if self.source_style == "stream":
            return [part.text]
        value, base = self.operands.compared(self._as_streamed(part)), _BASES.get(part.conversion[-1:])
        return [base, value, "std::dec"] if base else [value]
