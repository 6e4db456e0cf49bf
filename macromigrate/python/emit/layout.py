"""Wraps the few statements that are written here, so that black and ruff have nothing to change."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from textwrap import dedent

from macromigrate.expr import Part
from macromigrate.python.emit.style import FormatterStyle
from macromigrate.python.semantic.directives import FORMATTER_SWITCH, switched_off
from macromigrate.python.semantic.scopes import PythonFile
from macromigrate.python.syntax.lexing import hidden_spans, mask
from macromigrate.python.syntax.shapes import (
    COMMA,
    DOT,
    STRING_BREAK,
    TextShape,
    follows_value,
    shape_of,
    spare_commas,
    without_spare_commas,
)
from macromigrate.text.source import Ranges, Span, columns

_DEEPEST = 24
_FIRST_BLOCK = re.compile(
    r"""^[a-z)\]] .* : [ \t]*\n      # def f():
        \s*? (?P<step>[ \t]+) \S    #     pass
    """,
    re.M | re.X,
)
_TOKENS_SAMPLED = 100  # This many comments and strings show which quotes a file prefers.


class PythonLayout:
    """This breaks code into indented lines. `step` is one level of indentation."""

    def __init__(self, step: str, style: FormatterStyle) -> None:
        self.step = step
        self.style = style

    def room(self, indent: str) -> int:
        return self.style.width - len(indent.expandtabs(4))

    def is_short(self, line: str, indent: str = "") -> bool:
        return columns(line.partition(STRING_BREAK)[0].expandtabs(4)) <= self.room(indent)

    def fits(self, line: str, indent: str = "") -> bool:
        """Says whether a formatter would leave it on one line. A trailing comma asks it not to."""
        if STRING_BREAK in line:
            line = line.partition(STRING_BREAK)[0]
            if line.endswith("\\") and '"""' not in line and "'''" not in line:
                return False
        return self.is_short(line, indent) and "\n" not in line and not spare_commas(line)

    def tidied(self, text: str) -> str:
        """Returns an expression without the trailing commas that the project's formatter would drop."""
        return text if self.style.keeps_trailing_commas or "\n" in text else without_spare_commas(text)

    def string(self, parts: list[Part], indent: str) -> str:
        """Spells a message as adjacent literals, each of which fits on a line at `indent`."""
        room = self.room(indent) - len(",") if self.style.wants_trailing_commas else self.room(indent)
        return _adjacent_literals(parts, room, self.style.quote)

    def call(self, head: str, argument: str, tail: str, indent: str) -> list[str]:
        """Lays out a call with one argument. `head` ends in its `(`, and `tail` starts with its `)`."""
        if self.fits(head + argument + tail, indent):
            return [indent + head + argument + tail]
        lines = self.opened(head, argument, tail, indent)
        if self.style.wants_trailing_commas and self.style.keeps_trailing_commas and "\n" not in argument:
            lines[-2] += ","
        return lines

    def opened(self, head: str, inside: str, tail: str, indent: str) -> list[str]:
        """Puts what is between `head` and `tail` on lines of its own."""
        return [indent + head, *self._inside(inside, indent + self.step, 1), indent + tail]

    def statement(self, head: str, text: str, tail: str, indent: str) -> list[str]:
        """Lays out an expression between, say, `if ` and `:`, where parentheses around it are optional."""
        line = head + text + tail
        if self.fits(line, indent):
            return [indent + line]
        code = mask(text)
        shape = shape_of(code)
        if "\n" in text:
            opening, closing = shape.brackets[-1] if shape.brackets else (0, 0)
            if closing == len(text) - 1 and "\n" not in text[:opening]:
                return self.opened(
                    head + text[: opening + 1], text[opening + 1 : -1], text[-1] + tail, indent
                )
            return self.opened(f"{head}(", text, f"){tail}", indent)
        parenthesized = self.opened(f"{head}(", text, f"){tail}", indent)
        if not self._may_go_bare(code, shape, indent):
            return parenthesized
        bare = self._split_at_bracket(line, indent, 0)
        return bare if self.is_short(bare[0]) or not all(map(self.is_short, parenthesized)) else parenthesized

    def _may_go_bare(self, code: str, shape: TextShape, indent: str) -> bool:
        """Says whether the formatters split one of the expression's own brackets, and add none."""
        if not shape.brackets or len(shape.cuts) > 1:
            return False
        if not shape.cuts or shape.level == DOT:
            is_black = self.style.formatter == "black"
            return not (is_black and code.endswith("()") and self.fits(code, indent + self.step))
        (first, first_end), (last, last_end) = shape.brackets[0], shape.brackets[-1]
        if first == 0 and ("(" in code[first_end:] or self.is_short(code[first_end:], indent + self.step)):
            return True
        if last_end < len(code) - 1 or (code[last] == "[" and follows_value(code, last)):
            return False
        return any(mark in code[:last] for mark in "([{") or self.is_short(
            code[: last + 1], indent + self.step
        )

    def _inside(self, text: str, indent: str, depth: int, one_a_line: bool = False) -> list[str]:
        """Lays out what stands between brackets. It is cut at its loosest operators if it is too long."""
        if "\n" in text:
            first, _, rest = text.rstrip().partition("\n")
            lines = [first.strip()] if first.strip() else []
            if rest:
                lines += dedent(rest).split("\n")
            return [(indent + line).rstrip() for line in lines]
        text = text.strip(" ")
        one_a_line = one_a_line or text.endswith(",")
        if (self.fits(text, indent) and not one_a_line) or depth > _DEEPEST:
            return [indent + text]
        shape = shape_of(mask(text.removesuffix(",")))
        if shape.level != COMMA and self.fits(text, indent):
            return [indent + text]
        if not shape.cuts or (shape.level == DOT and len(shape.cuts) == 1):
            return self._split_at_bracket(text, indent, depth)
        if shape.level == COMMA and not text.endswith(","):
            text += ","
        pieces = (text[start:end].strip() for start, end in pairwise([0, *shape.cuts, len(text)]))
        return [line for piece in pieces for line in self._inside(piece, indent, depth + 1)]

    def _split_at_bracket(self, text: str, indent: str, depth: int) -> list[str]:
        if self.fits(text, indent) or depth > _DEEPEST:
            return [indent + text]
        code = mask(text)
        brackets = shape_of(code).brackets
        if not brackets:
            return [indent + text]
        choices = self._splittable(code, brackets, indent)
        opening, closing = next(
            (pair for pair in choices if self.is_short(text[: pair[0] + 1], indent)), brackets[-1]
        )
        is_collection = not follows_value(code, opening)
        return [
            *self._split_at_bracket(text[: opening + 1], indent, depth + 1),
            *self._inside(text[opening + 1 : closing], indent + self.step, depth + 1, is_collection),
            *self._split_at_bracket(text[closing:], indent, depth + 1),
        ]

    def _splittable(self, code: str, brackets: list[Span], indent: str) -> Iterator[Span]:
        """Yields the last pair of brackets, and then each earlier one after which the rest fits on a line."""
        yield brackets[-1]
        for pair in reversed(brackets[:-1]):
            if not self.fits(code[pair[1] :], indent):
                return
            yield pair


class FileLayout:
    """This knows a file's indentation, its quotes and where its formatter is off, and lays out its lines."""

    def __init__(self, file: PythonFile, style: FormatterStyle, width: int | None) -> None:
        block = _FIRST_BLOCK.search(file.code)
        self._usual_step = block["step"] if block else "    "
        self._style = style._replace(width=width or style.width, quote=style.quote or _usual_quote(file.text))
        self.unformatted = Ranges(
            span for word in ("fmt:", "yapf:") for span in switched_off(file, word, FORMATTER_SWITCH)
        )

    def at(self, margin: str) -> PythonLayout:
        """Returns the layout for a line with this indentation, whose tabs or spaces the new lines follow."""
        usual = self._usual_step
        if margin and ("\t" in margin) != ("\t" in usual):
            return PythonLayout("\t" if "\t" in margin else "    ", self._style)
        return PythonLayout(usual if len(usual) <= max(len(margin), 4) else "    ", self._style)


def _usual_quote(text: str) -> str:
    openings = [text[start : start + 3] for start, _ in islice(hidden_spans(text), _TOKENS_SAMPLED)]
    quotes = [opening[0] for opening in openings if opening not in ('"""', "'''")]
    return "'" if quotes.count("'") > quotes.count('"') else '"'


def _adjacent_literals(parts: list[Part], room: int, quote: str) -> str:
    """Spells a message as literals of at most `room` characters, where its spaces allow that."""
    pieces = []
    while len(rest := _literal(parts, quote)) > room and (halves := _halves(parts, room, quote)):
        pieces.append(_literal(halves[0], quote))
        parts = halves[1]
    return " ".join([*pieces, rest])


def _halves(parts: list[Part], room: int, quote: str) -> tuple[list[Part], list[Part]] | None:
    """Cuts after a comma if both halves then fit, and otherwise after the last space that fits."""
    cuts, length = list[tuple[int, int]](), 0
    for index, part in enumerate(parts):
        if not part.is_value:
            for space in re.finditer(r" (?! )", part.text):
                if cuts and length + space.end() > room:
                    break
                cuts.append((index, space.end()))
        length += len(part.text)

    def halves(index: int, at: int) -> tuple[list[Part], list[Part]]:
        text = parts[index].text
        return [*parts[:index], Part(text[:at])], [Part(text[at:]), *parts[index + 1 :]]

    for index, at in reversed(cuts):
        if parts[index].text.endswith(", ", 0, at) and all(
            len(_literal(half, quote)) <= room for half in halves(index, at)
        ):
            return halves(index, at)
    fitting = (
        halves(*cut)
        for cut in reversed(cuts)
        if cut == cuts[0] or len(_literal(halves(*cut)[0], quote)) <= room
    )
    return next((pair for pair in fitting if any(part.text for part in pair[1])), None)


def _literal(parts: list[Part], preferred: str) -> str:
    plain = "".join(part.text for part in parts)
    other = "'" if preferred == '"' else '"'
    quote = other if plain.count(preferred) > plain.count(other) else preferred
    if any(quote in part.text for part in parts if part.is_value):  # Before 3.12 a field cannot hold it.
        quote = other if quote == preferred else preferred
    has_fields = any(part.is_value for part in parts)
    spelled = []
    for part in parts:
        if part.is_value:
            spelled.append(f"{{{part.text}}}")
            continue
        text = part.text.replace("\\", "\\\\").replace(quote, "\\" + quote)
        if not text.isprintable():
            text = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
        spelled.append(text.replace("{", "{{").replace("}", "}}") if has_fields else text)
    return ("f" if has_fields else "") + quote + "".join(spelled) + quote
