"""Presents a file's text with plain line ends, and carries edits back to its exact bytes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from unicodedata import east_asian_width

from macromigrate.model import Edit, FileError

_BOM = "\ufeff"
_FIRST_TWO_LINES = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?[^\r\n]*")


Span = tuple[int, int]


def trim(code: str, start: int, end: int) -> Span:
    """Returns the span without the white space at its ends."""
    stripped = code[start:end].lstrip()
    start = end - len(stripped)
    return start, start + len(stripped.rstrip())


class Ranges:
    """Holds a union of half-open ranges, and says quickly whether an offset is in any of them."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._edges: list[int] = []
        for start, end in sorted(spans):
            if self._edges and start <= self._edges[-1]:
                self._edges[-1] = max(self._edges[-1], end)
            else:
                self._edges += (start, end)

    def __contains__(self, at: int) -> bool:
        return bisect_right(self._edges, at) % 2 == 1


def outermost(edits: Iterable[Edit]) -> list[Edit]:
    """Sorts edits and drops those inside another, since a check's replacement includes the nested ones."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.start != edit.end, -edit.end)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
        elif edit.end > kept[-1].end:
            raise FileError("two rewrites overlap, so the file was left as it is")
    return kept


def splice(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Returns `text[start:end]` with sorted, disjoint edits applied."""
    pieces: list[str] = []
    for edit in edits:
        pieces += (text[start : edit.start], edit.text)
        start = edit.end
    pieces.append(text[start:end])
    return "".join(pieces)


def as_whole_lines(text: str, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Widens sorted edits to whole lines, without the final line end. Edits that share a line are merged."""
    first = 0
    for following, edit in enumerate(edits, 1):
        if following == len(edits) or text.find("\n", edit.end, edits[following].start) >= 0:
            start, end = text.rfind("\n", 0, edits[first].start) + 1, text.find("\n", edit.end)
            end = end if end >= 0 else len(text)
            yield Edit(start, end, splice(text, edits[first:following], start, end))
            first = following


def declared_encoding(python: bytes) -> str:
    """Returns the encoding that a Python file declares, or UTF-8. A BOM is left for `Source` to handle."""
    head = _FIRST_TWO_LINES.match(python)
    if not head or b"coding" not in head[0]:
        return "utf-8"
    from tokenize import detect_encoding

    # Only the declaration matters: what is not ASCII on its line would make it unreadable.
    lines = iter(head[0].decode("ascii", "ignore").encode().splitlines(keepends=True))
    try:
        return detect_encoding(lambda: next(lines, b""))[0]
    except SyntaxError as error:
        raise FileError(error.msg) from None


class Source:
    """Holds a file as `original`, and as `text`, which has no BOM and ends its lines with LF alone.

    All offsets are into `text`, and edits to it are carried back to `original`.
    """

    def __init__(self, data: bytes, encoding: str = "utf-8") -> None:
        self.encoding = encoding
        self.original = data.decode(encoding, "surrogateescape")
        self.text = self.original.removeprefix(_BOM)
        self._bom_length = len(self.original) - len(self.text)
        self._has_cr = "\r" in self.text
        self._crlf_offsets: list[int] = []
        if self._has_cr:
            pairs = re.finditer("\r\n", self.text)
            self._crlf_offsets = [pair.start() - earlier for earlier, pair in enumerate(pairs)]
            self.text = self.text.replace("\r\n", "\n").replace("\r", "\n")
        self._cursor = (0, 1)

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.encoding, "surrogateescape")
        except UnicodeError:
            raise FileError(f"the new text cannot be written in its encoding, {self.encoding}") from None

    def line(self, offset: int) -> int:
        # Counting from the previous answer keeps a pass over the file linear.
        at, line = self._cursor
        line += self.text.count("\n", at, offset) if offset >= at else -self.text.count("\n", offset, at)
        self._cursor = (offset, line)
        return line

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset) + 1

    def in_original(self, edit: Edit) -> Edit:
        """Returns the edit with offsets into `original`, and with the line ending that its line has there."""
        if not (self._has_cr or self._bom_length):
            return edit
        text = edit.text.replace("\n", self._ending_near(edit.start)) if self._has_cr else edit.text
        return Edit(self._original_offset(edit.start), self._original_offset(edit.end), text)

    def apply(self, edits: Iterable[Edit]) -> str:
        """Returns the original text with the edits applied. They must be sorted and must not overlap."""
        return splice(self.original, map(self.in_original, edits))

    def _original_offset(self, offset: int) -> int:
        return offset + self._bom_length + bisect_left(self._crlf_offsets, offset)

    def _ending_near(self, offset: int) -> str:
        newline = self.text.find("\n", offset)
        at = self._original_offset(newline if newline >= 0 else self.text.rfind("\n"))
        return "\r\n" if self.original.startswith("\r\n", at) else self.original[at]


def columns(text: str) -> int:
    """Returns how wide the text is in an editor, where a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)
