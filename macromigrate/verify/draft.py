"""Shows a migrated file to clang-format, and turns its replacements back into our edits."""

import re
from bisect import bisect_left, bisect_right
from operator import attrgetter

from macromigrate.engine import FileResult
from macromigrate.model import Edit
from macromigrate.text.source import Span, as_whole_lines, splice


def _is_include(line: str) -> bool:
    return line.lstrip("# \t").startswith("include")


def _decoded(latin: str) -> str:
    return latin.encode("latin-1").decode(errors="surrogateescape")


def _touching(replacements: list[Edit], start: int, end: int) -> list[Edit]:
    first = bisect_left(replacements, start, key=attrgetter("end"))
    return replacements[first : bisect_right(replacements, end, key=attrgetter("start"))]


class FormatterDraft:
    """Holds a migrated file for clang-format. `text` is Latin-1, since clang-format counts in bytes."""

    def __init__(self, result: FileResult) -> None:
        assert result.source
        self.result = result
        self.original = original = result.source.text
        self.includes = sorted(
            edit
            for edit in result.support
            if edit.start == edit.end and any(map(_is_include, edit.text.split("\n")))
        )
        others = [edit for edit in result.edits if edit not in self.includes]
        self.regions = list(as_whole_lines(original, others))
        self.spans: dict[Edit, Span] = {}
        data, copied = bytearray(), 0
        for edit in sorted([*self.includes, *self.regions]):
            data += result.source.encode(original[copied : edit.start])
            start, copied = len(data), edit.end
            data += result.source.encode(edit.text)
            self.spans[edit] = start, len(data)
        self.data = bytes(data) + result.source.encode(original[copied:])
        self.text = self.data.decode("latin-1")
        # A region may hold only a name that was qualified. That line is not ours to format.
        starts = sorted(finding.edit.start for finding in result.findings if finding.edit)
        self.statements = [
            each for each in self.regions if bisect_left(starts, each.start) < bisect_right(starts, each.end)
        ]

    def new_lines(self) -> list[tuple[int, int]]:
        """Returns the first and last line of each new include and statement."""
        lines, line, counted = [], 1, 0
        for edit in sorted([*self.includes, *self.statements]):
            start = self.spans[edit][0]
            line, counted = line + self.text.count("\n", counted, start), start
            lines.append((line + edit.text.startswith("\n"), line + edit.text.rstrip().count("\n")))
        return lines

    def is_indented_anew(self, replacements: list[Edit]) -> bool:
        """Says whether the replacements change the indentation of any statement's first line."""
        for region in self.statements:
            new = self._statement(region, replacements).text
            if new.removesuffix(new.lstrip()) != region.text.removesuffix(region.text.lstrip()):
                return True
        return False

    def formatted(self, replacements: list[Edit]) -> FileResult:
        regions = {region.start: region for region in self.regions}
        regions |= {region.start: self._statement(region, replacements) for region in self.statements}
        # A region holds the findings' own edits, and so takes their place.
        return self.result._replace(support=(*self._sorted_includes(replacements), *regions.values()))

    def _statement(self, region: Edit, replacements: list[Edit]) -> Edit:
        start, end = self.spans[region]
        inside = []
        for edit in _touching(replacements, start, end):
            if edit.start < start:  # A line's indentation is one replacement with the line break before it.
                edit = Edit(start, edit.end, edit.text.rpartition("\n")[2])
            # A style may also add or remove braces, whose partners can lie outside these lines.
            if edit.end <= end and not re.search(r"[{}()]", edit.text + self.text[edit.start : edit.end]):
                inside.append(edit)
        return region._replace(text=_decoded(splice(self.text, inside, start, end)))

    def _sorted_includes(self, replacements: list[Edit]) -> list[Edit]:
        """Sorts the new includes as the style does, if that moves no other line and none becomes first."""
        first = self.statements[0]
        sorting = {
            replacement
            for start, end in (self.spans[include] for include in self.includes)
            for replacement in _touching(replacements, start, start + len(self.text[start:end].rstrip()) - 1)
        }
        if not sorting or max(sorting).end > self.spans[first][0]:
            return self.includes
        old = self.original[: first.start].split("\n")
        first_include = next((index for index, line in enumerate(old) if _is_include(line)), -1)
        insertions, at, index = [], 0, 0
        for line in _decoded(splice(self.text, sorted(sorting), 0, self.spans[first][0])).split("\n"):
            if index < len(old) and line == old[index]:
                at, index = at + len(line) + 1, index + 1
            elif (line.strip() and not _is_include(line)) or index <= first_include or at > first.start:
                return self.includes
            else:
                insertions.append(Edit(at, at, line + "\n"))
        return insertions if index == len(old) else self.includes
