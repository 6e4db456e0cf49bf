"""Puts a laid-out call where the statement stood: its comments, braces, guard and backslashes."""

import re
from collections import Counter

from macromigrate.cpp.layout import Call, Layout
from macromigrate.cpp.lex import code_before, tokens_hiding_code
from macromigrate.cpp.read import RAW_BREAK
from macromigrate.cpp.statement import Site, Statement
from macromigrate.model import Edit
from macromigrate.source import Source

TAB = 4
_STEP = 2
_BACKSLASH_AHEAD = re.compile(r"[ \t]*(?=\\\n)")


def comments_in(text: str) -> list[str]:
    if "//" not in text and "/*" not in text:
        return []
    return [token[0].rstrip() for token in tokens_hiding_code(text) if token[0].startswith("/")]


def displaced_comments(original: str, call: Call) -> list[str]:
    """The statement's comments that no operand or value carries along."""
    comments = comments_in(original)
    if not comments:
        return []
    carriers = [*call.operands, *(part.text for part in call.message if part.is_value)]
    carried = Counter("".join(comment.split()) for text in carriers for comment in comments_in(text))
    displaced = []
    for comment in comments:
        key = "".join(comment.split())
        carried[key] -= 1
        if carried[key] < 0:
            displaced.append(comment)
    return displaced


class Placement:
    def __init__(
        self, source: Source, site: Site, statement: Statement, width: int, previous_end: int
    ) -> None:
        self.source = source
        self.site = site
        self.statement = statement
        self.previous_end = previous_end
        self.width = width - 2 * bool(site.define)
        self.start = site.use.start
        self.line_start = source.line_start(self.start)
        before = source.text[max(self.line_start, self.start - 1000) : self.start]
        self.margin = self._margin_at(self.line_start)
        self.starts_line = len(self.margin) == self.start - self.line_start
        self.indent = len(self.margin.expandtabs(TAB))
        self.column = len(before.expandtabs(TAB))

    def _margin_at(self, line_start: int) -> str:
        line = self.source.text[line_start : line_start + 200]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def edit(self, call: Call, guard: str, braces: bool, around: tuple[str, str]) -> tuple[Edit, str]:
        """The edit, and the call alone as it was laid out. `guard` is an `#if` line, or an `if (...)`."""
        text, start, end = self.source.text, self.start, self.statement.end
        comments = displaced_comments(text[start:end], call)
        if not (guard or braces or comments or around[0]):
            lines = Layout(call, self.width).lines(self.column, self.indent)
            if not self.starts_line and len(lines) > 1 and self._is_crowded(call):
                return self._on_its_own_line(call)
            return self._finished(start, lines), "\n".join(lines)
        outer = indent = self.indent
        opening: list[str] = []
        closing: list[str] = []
        if braces:
            previous = code_before(text, start)
            # The brace joins the `if`, unless a comment or a directive stands between them.
            if (
                self.starts_line
                and self.site.code[previous - 1] == text[previous - 1]
                and not self.site.define
            ):
                start, outer = (
                    previous,
                    min(indent, len(self._margin_at(self.source.line_start(previous)).expandtabs(TAB))),
                )
            indent = indent if outer < indent else indent + _STEP
            opening, closing = [" {" if start < self.start else "{"], [" " * outer + "}"]
        if guard.startswith("#"):
            if not braces:
                start = self.line_start if self.starts_line else code_before(text, start)
            indent += _STEP * (
                not braces and not self.starts_line and "{" in self.site.code[self.line_start : self.start]
            )
            opening += [guard] if braces or self.starts_line else ["", guard]
            follows = self.site.code[end : min(self.source.line_end(end), end + 1000)].strip()
            closing = ["#endif", *closing] if closing or not follows else ["#endif", " " * max(outer - 1, 0)]
        elif guard:
            opening.append(" " * indent * braces + guard + " {")
            closing.insert(0, " " * indent + "}")
            indent += _STEP
        elif comments and not braces and not self.starts_line:
            indent += _STEP
        call_lines = Layout(call, self.width).lines(indent, indent)
        first = around[0] + call_lines[0]
        # A linter looks for its marker on the statement's first line.
        if len(call_lines) > 1 and comments and comments[0].startswith("// NOLINT") and "/" not in first:
            first += "  " + comments.pop(0)
        body = [" " * indent + line for line in (*comments, first)] + call_lines[1:]
        body[-1] += around[1]
        if not opening:
            body[0] = body[0].lstrip()
        return self._finished(start, opening + body + closing), "\n".join(call_lines)

    def _is_crowded(self, call: Call) -> bool:
        """An earlier check on this line will move this one to a column that we cannot know."""
        return self.previous_end > self.line_start or self.column + len(call.name) >= self.width

    def _on_its_own_line(self, call: Call) -> tuple[Edit, str]:
        before = self.site.code[max(self.line_start, self.start - 1000) : self.start]
        indent = self.indent + _STEP * ("{" in before or not before.rstrip().endswith(";"))
        lines = Layout(call, self.width).lines(indent, indent)
        start = max(code_before(self.source.text, self.start), self.site.scopes.root.start)
        return self._finished(start, ["", " " * indent + lines[0], *lines[1:]]), "\n".join(lines)

    def _finished(self, start: int, lines: list[str]) -> Edit:
        end = self.statement.end
        if self.site.define:
            end, lines = self._continued("\n".join(lines).split("\n"), start)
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
        widths = [len(line) + self.column * (index == 0) for index, line in enumerate(lines)]
        padded = [line + " " * max(column - width, 1) for line, width in zip(lines, widths, strict=True)]
        if gap := _BACKSLASH_AHEAD.match(source.text, end):
            return gap.end(), [line + "\\" for line in padded[:-1]] + padded[-1:]
        return end, [line + "\\" for line in padded[:-1]] + lines[-1:]
