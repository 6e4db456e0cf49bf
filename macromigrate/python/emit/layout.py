"""Wraps Python as black and ruff would, for the few statements that are written here."""

import itertools
import re
from collections import Counter
from textwrap import dedent
from unicodedata import east_asian_width

from macromigrate.model import Part
from macromigrate.python.syntax.lexing import comments_in, mask
from macromigrate.python.syntax.shapes import COMMA, LEVEL_OF, STRING_BREAK, shape_of

_DEEPEST = 12
_TUPLE_OF_ONE = re.compile(
    r"""(?<![\w)\]]) \( [^(),]* ,\)     # (a,) but not f(a,)
      | \w \[ [^\[\],]* ,\]             # x[a,]
    """,
    re.X,
)


def with_comments(lines: list[str], original: str, indent: str) -> list[str]:
    """Add the original's comments that the lines lack: one beside the first line, any more above."""
    displaced = list((Counter(comments_in(original)) - Counter(comments_in("\n".join(lines)))).elements())
    if displaced and STRING_BREAK not in lines[0] and "#" not in lines[0]:
        lines = [f"{lines[0]}  {displaced.pop()}", *lines[1:]]
    return [indent + comment for comment in displaced] + lines


def _width(text: str) -> int:
    return (
        len(text) if text.isascii() else len(text) + sum(east_asian_width(letter) in "WF" for letter in text)
    )


class Layout:
    """Lines come back with their indentation."""

    def __init__(self, step: str, width: int) -> None:
        self.step = step
        self.width = width

    def room(self, indent: str) -> int:
        return self.width - len(indent.expandtabs(4))

    def fits(self, line: str, indent: str) -> bool:
        if STRING_BREAK in line:
            line = line.partition(STRING_BREAK)[0]
            if line.endswith("\\") and '"""' not in line and "'''" not in line:
                return False
        return (
            _width(line) <= self.room(indent)
            and "\n" not in line
            and not ("," in line and _has_trailing_comma(line))
        )

    def bracketed(self, head: str, body: str, tail: str, indent: str, depth: int = 0) -> list[str]:
        """`head` ends in an opening bracket, and `tail` starts with its match."""
        if self.fits(head + body + tail, indent):
            return [indent + head + body + tail]
        return [indent + head, *self.body(body, indent + self.step, depth + 1), indent + tail]

    def expression(self, head: str, text: str, tail: str, indent: str) -> list[str]:
        """A statement around an expression that has no brackets of its own."""
        if self.fits(head + text + tail, indent):
            return [indent + head + text + tail]
        code = mask(text, strict=False)
        shape = shape_of(code)
        if "\n" in text:
            if (
                shape.brackets[-1:]
                and shape.brackets[-1][1] == len(text) - 1
                and "\n" not in text[: shape.brackets[-1][0]]
            ):
                opening = shape.brackets[-1][0] + 1
                return self.bracketed(head + text[:opening], text[opening:-1], text[-1] + tail, indent)
        elif shape.brackets and len(shape.cuts) <= 1 and shape.brackets[-1][1] == len(text) - 1:
            opening = shape.brackets[-1][0] + 1
            fits_in_parentheses = (
                shape.cuts and self.fits(text, indent + self.step) and shape.level == LEVEL_OF["and"]
            )
            if self.fits(head + text[:opening], indent) and not fits_in_parentheses:
                return self.bracketed(head + text[:opening], text[opening:-1], text[-1] + tail, indent)
        elif not shape.cuts and not self.fits(text, indent + self.step):
            return self._split_last_bracket(head + text + tail, indent, 0)
        return (
            self.bracketed(head + "(", text, ")" + tail, indent)
            if "\n" in text
            else [indent + head + "(", *self.body(text, indent + self.step, 1), indent + ")" + tail]
        )

    def body(self, text: str, indent: str, depth: int = 0) -> list[str]:
        if "\n" in text:
            first, _, rest = text.rstrip().partition("\n")
            lines = [first.strip()] if first.strip() else []
            if rest:
                lines += dedent(rest).split("\n")
            return [(indent + line).rstrip() for line in lines]
        if (self.fits(text, indent) and not text.endswith(",")) or depth > _DEEPEST:
            return [indent + text]
        shape = shape_of(mask(text, strict=False))
        if not shape.cuts:
            return self._split_last_bracket(text, indent, depth)
        edges = [0, *shape.cuts, len(text)]
        pieces = [text[start:end].strip() for start, end in itertools.pairwise(edges)]
        if shape.level != COMMA:
            return [line for piece in pieces for line in self.body(piece, indent, depth + 1)]
        lines = []
        for piece in filter(None, pieces):
            lines += self.body(piece.removesuffix(","), indent, depth + 1)
            lines[-1] += ","
        return lines

    def _split_last_bracket(self, text: str, indent: str, depth: int) -> list[str]:
        brackets = shape_of(mask(text, strict=False)).brackets
        fitting = [pair for pair in brackets if pair[0] < self.room(indent)]
        if not brackets:
            return [indent + text]
        opening, closing = (fitting or brackets)[-1]
        return self.bracketed(text[: opening + 1], text[opening + 1 : closing], text[closing:], indent, depth)

    def string(self, parts: list[Part], indent: str) -> str:
        """A message as adjacent literals, each of which fits on a line at `indent`."""
        room, pieces = self.room(indent), []
        while len(rest := _literal(parts)) > room and (halves := _halves(parts, room)):
            pieces.append(_literal(halves[0]))
            parts = halves[1]
        return " ".join([*pieces, rest])


def _halves(parts: list[Part], room: int) -> tuple[list[Part], list[Part]] | None:
    """Cut after a comma if both halves then fit, and otherwise after the last space that fits."""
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
            len(_literal(half)) <= room for half in halves(index, at)
        ):
            return halves(index, at)
    fitting = (
        halves(*cut) for cut in reversed(cuts) if cut == cuts[0] or len(_literal(halves(*cut)[0])) <= room
    )
    return next((pair for pair in fitting if any(part.text for part in pair[1])), None)


def _has_trailing_comma(line: str) -> bool:
    """Formatters keep a list exploded if it ends in a comma. A tuple of one has to."""
    if ",)" not in line and ",]" not in line and ",}" not in line:
        return False
    return bool(re.search(r",[)\]}]", _TUPLE_OF_ONE.sub("", mask(line, strict=False))))


def _literal(parts: list[Part]) -> str:
    plain = "".join(part.text for part in parts)
    quote = "'" if plain.count('"') > plain.count("'") else '"'
    has_fields = any(part.is_value for part in parts)
    spelled = []
    for part in parts:
        text = (
            part.text.replace("\\", "\\\\")
            .replace(quote, "\\" + quote)
            .replace("\n", "\\n")
            .replace("\r", "\\r")
        )
        if has_fields:
            text = f"{{{part.text}}}" if part.is_value else text.replace("{", "{{").replace("}", "}}")
        spelled.append(text)
    return ("f" if has_fields else "") + quote + "".join(spelled) + quote
