"""Puts a laid-out call where the statement stood: its comments, braces, guard and backslashes."""

import re
from collections import Counter
from typing import NamedTuple

from macromigrate.cpp.emit.layout import STEP, Call, Layout, without_spaces
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.arguments import RAW_BREAK
from macromigrate.cpp.syntax.lexing import code_before, tokens_hiding_code
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.model import Edit
from macromigrate.text.source import Source

TAB = 4
_LOOK_AROUND = 1000  # Along a line, which may be a whole file long.
_BACKSLASH_AHEAD = re.compile(r"[ \t]*(?=\\\n)")


def comments_in(text: str) -> list[str]:
    return [token[0].rstrip() for token in tokens_hiding_code(text) if token[0].startswith("/")]


def displaced_comments(original: str, call: Call) -> list[str]:
    """The statement's comments that no operand or value carries along."""
    comments = comments_in(original)
    if not comments:
        return []
    carriers = [*call.operands, *(part.text for part in call.message if part.is_value)]
    carriers += (operand for _, operand in call.bound)
    carried = Counter(without_spaces(comment) for text in carriers for comment in comments_in(text))
    displaced = []
    for comment in comments:
        key = without_spaces(comment)
        carried[key] -= 1
        if carried[key] < 0:
            displaced.append(comment)
    return displaced


class _Frame(NamedTuple):
    """The lines around a statement, where their edit starts, and the indentation inside them."""

    start: int
    indent: int
    opening: list[str]
    closing: list[str]


class Placement:
    def __init__(
        self, source: Source, site: Site, statement: Statement, style: Style, previous_end: int
    ) -> None:
        self.source = source
        self.site = site
        self.statement = statement
        self.previous_end = previous_end
        self.width = style.width - 2 if site.define else style.width
        self.start = start = site.use.start
        self.line_start = line_start = source.line_start(start)
        before = source.text[max(line_start, start - _LOOK_AROUND) : start]
        self.margin = margin = self._margin_at(line_start)
        self.starts_line = len(margin) == start - line_start
        self.column = len(before.expandtabs(TAB))
        self.indent = self.column if self.starts_line else len(margin.expandtabs(TAB))

    def _margin_at(self, line_start: int) -> str:
        line = self.source.text[line_start : line_start + 200]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def edit(self, call: Call, guard: str, braces: bool, around: tuple[str, str]) -> tuple[Edit, str]:
        """The edit, and the call alone as it was laid out. `guard` is an `#if` line, or an `if (...)`."""
        text, start, end = self.source.text, self.start, self.statement.end
        comments = displaced_comments(text[start:end], call) if text.find("/", start, end) >= 0 else []
        if not (guard or braces or comments or around[0]):
            lines = Layout(call, self.width).lines(self.column, self.indent)
            if not self.starts_line and len(lines) > 1 and self._is_crowded(call):
                return self._on_its_own_line(call)
            laid_out = "\n".join(lines)
            return self._finished(start, laid_out), laid_out
        frame = self._braces() if braces else _Frame(start, self.indent, [], [])
        if guard:
            frame = self._in_directives(frame, guard) if guard.startswith("#") else self._in_if(frame, guard)
        indent = frame.indent if frame.opening or self.starts_line else frame.indent + STEP
        call_lines = Layout(call, self.width).lines(indent, indent)
        first = around[0] + call_lines[0]
        # A linter looks for its marker on the statement's first line.
        if len(call_lines) > 1 and comments and comments[0].startswith("// NOLINT") and "/" not in first:
            first += "  " + comments.pop(0)
        body = [" " * indent + line for line in (*comments, first)] + call_lines[1:]
        body[-1] += around[1]
        if not frame.opening:
            body[0] = body[0].lstrip(" ")
        edit = self._finished(frame.start, "\n".join(frame.opening + body + frame.closing))
        return edit, "\n".join(call_lines)

    def _braces(self) -> _Frame:
        text, indent = self.source.text, self.indent
        previous = code_before(text, self.start)
        # The brace joins the `if`, unless a comment or a directive stands between them.
        if not self.starts_line or self.site.define or self.site.code[previous - 1] != text[previous - 1]:
            return _Frame(self.start, indent + STEP, ["{"], [" " * indent + "}"])
        outer = min(indent, len(self._margin_at(self.source.line_start(previous)).expandtabs(TAB)))
        return _Frame(previous, indent if outer < indent else indent + STEP, [" {"], [" " * outer + "}"])

    def _in_if(self, frame: _Frame, guard: str) -> _Frame:
        margin = " " * frame.indent
        opening = [*frame.opening, f"{margin if frame.opening else ''}{guard} {{"]
        return _Frame(frame.start, frame.indent + STEP, opening, [margin + "}", *frame.closing])

    def _in_directives(self, frame: _Frame, guard: str) -> _Frame:
        """Each directive needs a line of its own."""
        if frame.opening:
            return frame._replace(opening=[*frame.opening, guard], closing=["#endif", *frame.closing])
        end = self.statement.end
        code_follows = self.site.code[end : min(self.source.line_end(end), end + _LOOK_AROUND)].strip()
        closing = ["#endif", " " * max(self.indent - 1, 0)] if code_follows else ["#endif"]
        if self.starts_line:
            return _Frame(self.line_start, self.indent, [guard], closing)
        return _Frame(
            code_before(self.source.text, self.start), self._own_line_indent(), ["", guard], closing
        )

    def _own_line_indent(self) -> int:
        before = self.site.code[max(self.line_start, self.start - _LOOK_AROUND) : self.start]
        follows_statement = "{" not in before and before.rstrip().endswith(";")
        return self.indent if follows_statement else self.indent + STEP

    def _is_crowded(self, call: Call) -> bool:
        """An earlier check on this line will move this one to a column that we cannot know."""
        return self.previous_end > self.line_start or self.column + len(call.name) >= self.width

    def _on_its_own_line(self, call: Call) -> tuple[Edit, str]:
        indent = self._own_line_indent()
        laid_out = "\n".join(Layout(call, self.width).lines(indent, indent))
        start = max(code_before(self.source.text, self.start), self.site.scopes.root.start)
        return self._finished(start, "\n" + " " * indent + laid_out), laid_out

    def _finished(self, start: int, text: str) -> Edit:
        end = self.statement.end
        if self.site.define:
            end, lines = self._continued(text.split("\n"), start)
            text = "\n".join(lines)
        if "\t" in self.margin:
            text = text.replace("\n" + " " * self.indent, "\n" + self.margin)
        return Edit(start, end, text.replace(RAW_BREAK, "\n"))

    def _continued(self, lines: list[str], start: int) -> tuple[int, list[str]]:
        """End each line in a backslash, in the column that the #define uses."""
        source, end = self.source, self.statement.end
        own_end = source.line_end(start)
        line_end = own_end if source.text[own_end - 1] == "\\" else self.line_start - 1
        continued = line_end > 0 and source.text[line_end - 1] == "\\"
        column = min(source.column(line_end) - 2, self.width + 1) if continued else 0
        widths = [self.column + len(lines[0]), *map(len, lines[1:])]
        column = max(column, min(max(widths), self.width) + 1)
        padded = [line + " " * max(column - width, 1) for line, width in zip(lines, widths, strict=True)]
        if gap := _BACKSLASH_AHEAD.match(source.text, end):
            return gap.end(), [line + "\\" for line in padded[:-1]] + padded[-1:]
        return end, [line + "\\" for line in padded[:-1]] + lines[-1:]
