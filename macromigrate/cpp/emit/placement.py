"""Puts a laid-out call where the statement stood: its comments, braces, switch and backslashes."""

import re
from typing import NamedTuple

from macromigrate.cpp.emit.comments import StatementComments
from macromigrate.cpp.emit.layout import Call, lay_out, lay_out_beside
from macromigrate.cpp.emit.style import Style, reference_in
from macromigrate.cpp.syntax.arguments import RAW_BREAK
from macromigrate.cpp.syntax.lexing import code_before
from macromigrate.cpp.syntax.markers import LOOK_AROUND
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.model import Edit
from macromigrate.text.source import Source, columns

_BACKSLASH = " \\"
_BACKSLASH_AHEAD = re.compile(r"[ \t]*(?=\\\n)")
_NEXT_ON_LINE = re.compile(
    r"""(?P<gap>[ \t]*)
        (?: (?P<brace>\})                 # f(x); }
          | (?P<macro>[A-Z0-9_]+[ ]?\()   # f(x); MACRO(y);
          | \w                            # f(x); return y;
        )""",
    re.X,
)

# A statement may be followed by `else`, the `while` of a `do`, or the end of a #define.
_AFTER_STATEMENT = r"(?x) \s* (?: (?P<keyword> else | while ) \b | (?P<end> \Z ) )?"


def needs_braces(site: Site, statement: Statement, has_switch: bool, expands_to_if: bool) -> bool:
    """Says whether, without braces, a debug switch or the target's `if` could take or lose an `else`."""
    if not (has_switch or expands_to_if):
        return False
    following = re.compile(_AFTER_STATEMENT).match(site.code, statement.end, site.scopes.root.end)
    ends_define = bool(site.define and following and following["end"] is not None)
    return ends_define or (statement.unbraced and bool(has_switch or (following and following["keyword"])))


class _Frame(NamedTuple):
    """Holds the lines around a statement, where their edit starts, and the indentation inside them."""

    start: int
    indent: int
    opening: list[str]
    closing: list[str]


class Placement:
    """Makes the edit that puts one call in the place of one statement."""

    def __init__(
        self, source: Source, site: Site, statement: Statement, style: Style, previous_end: int
    ) -> None:
        self.source = source
        self.site = site
        self.statement = statement
        self.previous_end = previous_end
        self.style = style._replace(width=style.width - len(_BACKSLASH)) if site.define else style
        self.start = start = statement.start(site)
        self.line_start = line_start = source.line_start(start)
        self.margin = margin = self._margin_at(line_start)
        self.starts_line = len(margin) == start - line_start
        self.indent = len(margin.expandtabs(self.style.tab_width))

    def _margin_at(self, line_start: int) -> str:
        line = self.source.text[line_start : line_start + 200]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _column(self, at: int) -> int:
        before = self.source.text[max(self.source.line_start(at), at - LOOK_AROUND) : at]
        return columns(before.expandtabs(self.style.tab_width))

    def is_only_under_switch(self, edit: Edit) -> bool:
        """Says whether the edit takes whole lines, from the `#if` of a switch to its `#endif`."""
        rest = self.site.code[edit.end : self.source.line_end(edit.end)]
        return edit.start == self.line_start and not rest.strip()

    def edit(self, call: Call, switch: str, braces: bool, around: tuple[str, str]) -> tuple[Edit, str]:
        """Returns the edit, and the call as it was laid out. `switch` is an `#if` line, or an `if (...)`."""
        if call.bound:
            self.style = self.style._replace(reference=reference_in(self.source, self.style))
        is_open = self.statement.is_open
        comments = StatementComments(self.source, self.site, self.statement, call)
        frame = self._braces() if braces else _Frame(self.start, self.indent, [], [])
        if braces and is_open:  # The semicolon of whoever uses the macro must end the statement.
            frame = frame._replace(opening=["do {"], closing=[f"{frame.closing[0]} while (0)"])
        if switch:
            frame = (
                self._in_directives(frame, switch) if switch.startswith("#") else self._in_if(frame, switch)
            )
        if around[0]:  # A trial is only for the compiler, which needs no comments.
            return self._trial(frame, call, around)
        if not (self.starts_line or frame.opening):
            if not (comments.above or call.before or call.after) and (line := self._within_its_line(call)):
                return self._finished(self.start, self.statement.end, line), line
            frame = self._on_its_own_line()
        body, laid_out = comments.with_statement(
            self.style, frame.indent, ends_line=not (frame.closing or call.after)
        )
        lines = [*frame.opening, *body, *frame.closing]
        if comments.markers and not self.starts_line:  # The code before the check was covered too.
            lines[0] += comments.marker(self.style)
        text, end = "\n".join(lines), comments.end
        if not frame.opening:
            text = text.lstrip(" ")
        if "\n" in text and not (comments.markers or frame.closing):
            end, text = self._with_rest_of_line_below(end, text, frame.indent)
        return self._finished(frame.start, end, text), laid_out

    def _trial(self, frame: _Frame, call: Call, around: tuple[str, str]) -> tuple[Edit, str]:
        """Returns the edit for `--verify`, in which the code `around` encloses the call."""
        laid_out = lay_out(call, self.style, frame.indent)
        before, after = (
            [lay_out_beside(each, self.style, frame.indent) for each in row]
            for row in (call.before, call.after)
        )
        text = "\n".join([*frame.opening, *before, laid_out.join(around), *after, *frame.closing])
        return self._finished(frame.start, self.statement.end, text), laid_out

    def _within_its_line(self, call: Call) -> str | None:
        """Returns the statement, if it fits after the code before it, as in `if (x) STATEMENT;`."""
        if self.previous_end > self.line_start:
            return None  # An earlier check will move this one to a column that we cannot know.
        end = self.statement.end
        rest = self.source.text[end : min(self.source.line_end(end), end + LOOK_AROUND)].rstrip(_BACKSLASH)
        line = lay_out(call, self.style, self._column(self.start), len(rest))
        return None if "\n" in line else line

    def _on_its_own_line(self) -> _Frame:
        start = max(code_before(self.source.text, self.start), self.site.scopes.root.start)
        return _Frame(start, self._own_line_indent(), [""], [])

    def _own_line_indent(self) -> int:
        before = self.site.code[max(self.line_start, self.start - LOOK_AROUND) : self.start]
        follows_statement = "{" not in before and before.rstrip().endswith(";")
        if self.line_start < self.site.scopes.root.start:  # The line begins with `#define`.
            follows_statement = False
        return self.indent if follows_statement else self.indent + self.style.block_indent

    def _with_rest_of_line_below(self, end: int, text: str, indent: int) -> tuple[int, str]:
        """Moves any code that follows the statement to a new line, and returns the edit's end and text."""
        following = _NEXT_ON_LINE.match(self.source.text, end)
        if not following:
            return end, text
        # A macro is probably a check, which starts a line itself. But no backslash may be pushed out.
        if following["macro"] and self.source.text[self.source.line_end(end) - 1] != "\\":
            return end, text
        if following["brace"]:
            outer = max(self.indent - self.style.block_indent, 0) if self.starts_line else self.indent
            return following.end("gap"), text + "\n" + " " * outer
        follows_label = self.site.code[code_before(self.site.code, self.start) - 1] == ":"
        if self.starts_line or (self.statement.unbraced and not follows_label):
            indent = self.indent
        # The gap stays, since a check that follows it may claim it.
        return end, text + "\n" + " " * (indent - len(following["gap"]))

    def _braces(self) -> _Frame:
        """Returns the frame that puts the statement in a block of its own."""
        text, indent = self.source.text, self.indent
        previous = code_before(text, self.start)
        # The brace joins the `if`, unless a comment or a directive stands between them.
        is_body = self.statement.unbraced and self.starts_line and not self.site.define
        if not is_body or self.site.code[previous - 1] != text[previous - 1]:
            return _Frame(self.start, indent + self.style.block_indent, ["{"], [" " * indent + "}"])
        outer = min(
            indent, len(self._margin_at(self.source.line_start(previous)).expandtabs(self.style.tab_width))
        )
        return _Frame(
            previous,
            indent if outer < indent else indent + self.style.block_indent,
            [" {"],
            [" " * outer + "}"],
        )

    def _in_if(self, frame: _Frame, switch: str) -> _Frame:
        """Adds an `if (...) {` and its closing brace to the frame."""
        margin = " " * frame.indent
        opening = [*frame.opening, f"{margin if frame.opening else ''}{switch} {{"]
        return _Frame(
            frame.start, frame.indent + self.style.block_indent, opening, [margin + "}", *frame.closing]
        )

    def _in_directives(self, frame: _Frame, switch: str) -> _Frame:
        """Adds an `#if` and its `#endif` to the frame, each on a line of its own."""
        end = self.statement.end
        code_follows = self.site.code[end : min(self.source.line_end(end), end + LOOK_AROUND)].strip()
        closing = ["#endif", *frame.closing]
        if code_follows and not frame.closing:
            closing.append(" " * (self.indent - 1))
        if not frame.opening:
            frame = frame._replace(start=self.line_start) if self.starts_line else self._on_its_own_line()
        return frame._replace(opening=[*frame.opening, switch], closing=closing)

    def _finished(self, start: int, end: int, text: str) -> Edit:
        """Returns the edit, with the backslashes of a #define and the file's own tabs."""
        if self.site.define:
            end, text = self._continued(start, end, text)
        if self.style.indents_with_tabs:
            text = re.sub(r"(?<=\n) +", self._as_tabs, text)
        elif "\t" in self.margin:
            text = text.replace("\n" + " " * self.indent, "\n" + self.margin)
        return Edit(start, end, text.replace(RAW_BREAK, "\n"))

    def _as_tabs(self, spaces: re.Match[str]) -> str:
        tabs, rest = divmod(len(spaces[0]), self.style.tab_width)
        return "\t" * tabs + " " * rest

    def _continued(self, start: int, end: int, text: str) -> tuple[int, str]:
        """Ends each line in a backslash: in the column that the #define uses, and within the limit."""
        source, lines, limit = self.source, text.split("\n"), self.style.width + 1
        own_end = source.line_end(start)
        line_end = own_end if source.text[own_end - 1] == "\\" else self.line_start - 1
        column = limit if self.style.backslashes_at_limit else 0
        if line_end > 0 and source.text[line_end - 1] == "\\":
            column = self._column(line_end - 1)
        widths = [self._column(start) + columns(lines[0]), *map(columns, lines[1:])]
        if self.previous_end > self.line_start:  # Where an earlier check will end is not known.
            widths[0] = self.style.width
        column = min(max(column, max(widths) + 1), limit)
        padded = [line + " " * max(column - width, 1) for line, width in zip(lines, widths, strict=True)]
        if gap := _BACKSLASH_AHEAD.match(source.text, end):
            return gap.end(), "\\\n".join(padded)
        return end, "\\\n".join([*padded[:-1], lines[-1]])
