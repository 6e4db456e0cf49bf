"""Chooses line breaks by clang-format's prices, so that clang-format leaves them where they are.

What fits stays on its line. Otherwise a bracket's items go aligned or hanging, whichever costs less:

    Aligned(first,        Hanging(
            second);          first, second);
"""

from collections.abc import Sequence
from typing import NamedTuple

from macromigrate.cpp.emit.pieces import (
    ADJACENT,
    DIRECTIVES,
    MEMBER,
    PRECEDENCE,
    Bracketed,
    Chain,
    Piece,
    Text,
    ends_in_block,
    flat,
    has_adjacent,
    is_operation,
    open_bracket,
    opens_block,
    ways_to_break,
    with_body_indented,
)
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.arguments import RAW_BREAK
from macromigrate.cpp.syntax.literals import split_at_spaces
from macromigrate.text.source import columns

# A break costs more the deeper it is, and the first one in a list costs extra.
_PER_LEVEL, _FIRST_BREAK = 20, 15
_AFTER_COMMA, _BEFORE_ONLY_ITEM, _IN_SUBSCRIPT, _IN_LITERAL = 1, 19, 200, 1000
_BEFORE_STREAM = 170
_IN_WORD = 5000  # This price is ours, since a name that is cut in two cannot be searched for.
_PER_EXCESS_COLUMN = 1_000_000
_COMPARISONS = (PRECEDENCE["=="], PRECEDENCE["<"])
_DEEPEST = 8  # The number of layouts grows with the depth.
_NARROWEST = 24

Priced = tuple[int, str]  # Lines after the first carry their whole indentation.


class LayoutSpot(NamedTuple):
    """Says where a piece is to stand."""

    column: int
    anchor: int  # Its hanging lines are indented from here.
    margin: int  # The body of a lambda goes by this indentation of its line.
    tail: int = 0  # This many characters follow its last line.
    depth: int = 1
    is_alone: bool = False  # Alone in its brackets, its operands need no further indent.


class Wrapper:
    """Finds the cheapest layout of each piece, under one style."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.width = style.width
        self._known: dict[tuple[str, LayoutSpot], Priced] = {}

    def place(self, piece: Piece, spot: LayoutSpot) -> Priced:
        """Returns the price and the text of the best layout of a piece at a spot."""
        text = flat(piece)
        if self._fits(text, spot.column + spot.tail):
            return 0, text
        if isinstance(piece, Text):
            return self._literals(piece, spot)
        if isinstance(piece, str):
            if (piece, spot) not in self._known:
                self._known[piece, spot] = self._code(piece, spot)
            return self._known[piece, spot]
        if "\n" in text and ends_in_block(piece.items):
            return min(self._bracketed(piece, spot), self._as_written(text, spot))
        return self._bracketed(piece, spot)

    def _fits(self, text: str, taken: int) -> bool:
        room = self.width - taken
        return len(text) <= room and "\n" not in text and columns(text) <= room and not has_adjacent(text)

    def _excess(self, text: str, taken: int) -> int:
        return max(taken + columns(text) - self.width, 0) * _PER_EXCESS_COLUMN

    def _code(self, code: str, spot: LayoutSpot) -> Priced:
        best = self._as_written(code, spot)
        if spot.depth < _DEEPEST and spot.column < self.width and RAW_BREAK not in code:
            for way in ways_to_break(code):
                priced = self._chain(way, spot) if isinstance(way, Chain) else self._bracketed(way, spot)
                if priced[0] < best[0]:
                    best = priced
        return best

    def _as_written(self, code: str, spot: LayoutSpot) -> Priced:
        """Keeps the code's own line breaks. A block's lines go by the margin, and rows by their bracket."""
        first, *lines = code.split("\n")
        if not lines:
            cost = self._excess(first.partition(RAW_BREAK)[0], spot.column + spot.tail)
            return cost + _PER_EXCESS_COLUMN if has_adjacent(first) else cost, first
        is_block = opens_block(first)
        margin = spot.margin if is_block else spot.column + open_bracket(first)
        if is_block:
            lines = with_body_indented(lines, self.style.block_indent)
        cost, placed = self._excess(first, spot.column), [first]
        for number, line in enumerate(lines, 1):
            text = line.lstrip()
            column = margin + len(line) - len(text)
            tail = spot.tail if number == len(lines) else 0
            if not text or line.startswith(DIRECTIVES):
                placed.append(text)
                continue
            if is_block and text.endswith(";") and "//" not in text:
                price, text = self.place(text, LayoutSpot(column, column, column, tail, spot.depth))
            else:
                price = self._excess(text, column + tail)
            cost += price
            placed.append(" " * column + text)
        return cost, "\n".join(placed)

    def _literals(self, text: Text, spot: LayoutSpot) -> Priced:
        room = max(self.width - spot.column - len('""'), _NARROWEST)
        pieces = split_at_spaces(text.flat[1:-1], room, room - spot.tail, text.shortest_first)
        cost = self._excess(max(pieces, key=len), spot.column + len('""'))
        cost += self._excess(pieces[-1], spot.column + len('""') + spot.tail)
        cost += sum(not piece.endswith((" ", "\\n")) for piece in pieces[:-1]) * _IN_WORD
        joint = f'"\n{" " * spot.column}"'
        return cost + (len(pieces) - 1) * _IN_LITERAL, f'"{joint.join(pieces)}"'

    def _bracketed(self, piece: Bracketed, spot: LayoutSpot) -> Priced:
        style, opening, items = self.style, piece.opening, piece.items
        if "\n" in opening or "\n" in piece.closing:
            return self._as_written(piece.flat, spot)
        depth, tail, is_alone = spot.depth + 1, spot.tail + len(piece.closing), len(items) == 1
        hang, inside = spot.anchor + style.continuation, spot.column + len(opening)
        cost, text = self._items(items, LayoutSpot(hang, hang, hang, tail, depth, is_alone), hang)
        cost += depth * _PER_LEVEL + _FIRST_BREAK + self._price_of_hanging(piece)
        text = "\n" + " " * hang + text
        nests = is_alone and not isinstance(items[0], Text)  # `Outer(Inner(` hangs from where `Outer` would.
        indent = hang if style.bracket_alignment == "DontAlign" else inside
        if self._may_align(piece, spot) and (nests or self._least_cost(items, indent) <= cost):
            anchor = spot.anchor if nests else inside
            aligned = self._items(
                items, LayoutSpot(inside, anchor, spot.margin, tail, depth, is_alone), indent
            )
            if aligned[0] <= cost:
                cost, text = aligned
        return cost + self._excess(opening, spot.column), opening + text + piece.closing

    def _least_cost(self, items: list[Piece], column: int) -> int:
        """Prices the fewest cuts that the message needs here, which spares trying most losing layouts."""
        if isinstance(last := items[-1], Bracketed):
            return self._least_cost(last.items, column + self.style.continuation)
        length = len(items[0].flat) - len('""') if isinstance(items[0], Text) else 0
        return max(length - 1, 0) // max(self.width - column - len('""'), 1) * _IN_LITERAL

    def _price_of_hanging(self, piece: Bracketed) -> int:
        if piece.opening.endswith("["):
            return _IN_SUBSCRIPT
        if self.style.bracket_alignment == "DontAlign":
            return 0
        return self.style.hanging_penalty if len(piece.items) > 1 else _BEFORE_ONLY_ITEM

    def _may_align(self, piece: Bracketed, spot: LayoutSpot) -> bool:
        first, inside = piece.items[0], spot.column + len(piece.opening)
        if isinstance(first, Text) and (spot.is_alone or spot.depth == 1):
            # Where hanging costs so little indentation, several literals always hang.
            after = len(",") if len(piece.items) > 1 else len(piece.closing) + spot.tail
            if not self._fits(first.flat, inside + after):
                return False
        if self.style.bracket_alignment == "AlwaysBreak":
            return len(piece.items) == 1 and isinstance(first, Bracketed) and spot.depth == 1
        return inside < self.width

    def _items(self, items: list[Piece], spot: LayoutSpot, indent: int) -> Priced:
        if len(items) == 1:
            return self.place(items[0], spot)
        together = ", ".join(map(flat, items))
        if self._fits(together, spot.column + spot.tail):
            return 0, together
        packs = self.style.packs_arguments or (
            self.style.packs_sentences and sum(isinstance(item, Text) for item in items) > 1
        )
        best = self._fill(items, [", "] * (len(items) - 1), spot, indent, _AFTER_COMMA, packs)
        if "\n" in together and ends_in_block(items):
            return min(best, self._as_written(together, spot))
        return best

    def _chain(self, chain: Chain, spot: LayoutSpot) -> Priced:
        if chain.operators[0] == " << " and not chain.flat.startswith('"'):
            return self._stream(chain, spot)
        indent = self._indent_of(chain, spot)
        if chain.precedence in (ADJACENT, MEMBER):
            return self._fill(chain.operands, chain.operators, spot, indent, chain.precedence, packs=False)
        spot = spot._replace(anchor=spot.column)
        best = self._fill(chain.operands, chain.operators, spot, indent, chain.precedence, packs=True)
        if chain.precedence in _COMPARISONS and "\n" not in chain.flat:
            # The rest of a comparison may follow the last line of its first operand.
            first = chain.operands[0]
            rest = chain.flat[len(first) :]
            cost, text = self.place(first, spot._replace(tail=spot.tail + len(rest), is_alone=False))
            if cost < best[0] and not is_operation(first):
                return cost, text + rest
        return best

    def _stream(self, chain: Chain, spot: LayoutSpot) -> Priced:
        """Lays out a stream. Each `<<` stands under the first, which follows the stream's name or hangs."""

        def items_from(column: int) -> Priced:
            start = column + len("<< ")
            first = spot._replace(column=start, anchor=start)
            return self._fill(chain.operands[1:], chain.operators[1:], first, column, chain.precedence, True)

        head_cost, head = self.place(chain.operands[0], spot._replace(tail=0, is_alone=False))
        hang = spot.column + self.style.continuation
        cost, text = items_from(hang)
        best = head_cost + cost + _BEFORE_STREAM, f"{head}\n{' ' * hang}<< {text}"
        if "\n" not in head:
            cost, text = items_from(spot.column + columns(head) + 1)
            best = min(best, (head_cost + cost, f"{head} << {text}"))
        return best

    def _indent_of(self, chain: Chain, spot: LayoutSpot) -> int:
        """Returns the column of its lines after the first."""
        if chain.precedence == MEMBER:
            return spot.anchor + self.style.continuation
        if chain.operators[0] == " << ":  # It is a label and its value.
            return spot.column - len("<< ")
        if chain.precedence == ADJACENT or (spot.is_alone and chain.precedence != PRECEDENCE["?"]):
            return spot.column
        return spot.column + self.style.continuation

    def _fill(
        self,
        items: Sequence[Piece],
        joints: list[str],
        spot: LayoutSpot,
        indent: int,
        penalty: int,
        packs: bool,
    ) -> Priced:
        """Lays out a list. Items share a line while they fit whole, and a broken one has its own lines."""
        leads = penalty in (MEMBER, PRECEDENCE["?"], PRECEDENCE["<<"]) or (
            self.style.operators_lead and penalty != _AFTER_COMMA
        )
        endings = ["" if leads else joint.rstrip() for joint in joints]
        tails = [*map(len, endings), spot.tail]
        depth, per_break = spot.depth, spot.depth * _PER_LEVEL + penalty
        cost, text = self.place(items[0], LayoutSpot(spot.column, spot.anchor, spot.margin, tails[0], depth))
        column = self.width if "\n" in text else spot.column + columns(text)
        extra = _FIRST_BREAK
        for item, joint, ending, tail in zip(items[1:], joints, endings, tails[1:], strict=True):
            column += len(joint)
            if packs and self._fits(flat(item), column + tail):
                text += joint + flat(item)
                column += columns(flat(item))
                continue
            lead = joint.lstrip() if leads else ""
            start = indent + len(lead)
            anchor = indent if penalty == MEMBER else start
            price, placed = self.place(item, LayoutSpot(start, anchor, indent, tail, depth))
            price += per_break + extra
            # The second of two may also begin on the first one's line.
            if packs and len(items) == 2 and not leads and not isinstance(item, Text) and column < self.width:
                beside = self.place(item, LayoutSpot(column, column, spot.margin, tail, depth))
                if beside[0] <= price:
                    return cost + beside[0], text + joint + beside[1]
            cost, extra = cost + price, 0
            text += f"{ending}\n{' ' * indent}{lead}{placed}"
            column = self.width if "\n" in placed else start + columns(placed)
        return cost, text
