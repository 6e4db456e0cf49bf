"""Lays out a statement again after a name in it has changed its length. No literal is cut."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from macromigrate.cpp.checks import joined_at_template_commas
from macromigrate.cpp.emit.layout import Call, without_spaces
from macromigrate.cpp.emit.placement import Placement
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.catalog import Use
from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import code_before, mask, split_arguments, word_before
from macromigrate.cpp.syntax.markers import LOOK_AROUND, unformatted
from macromigrate.cpp.syntax.qualified import qualifiers_before
from macromigrate.cpp.syntax.scopes import callable_around
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.cpp.syntax.typed_errors import whole_call
from macromigrate.expr import Part
from macromigrate.model import Edit, Leave, starting_in
from macromigrate.text.brackets import closing_parenthesis, opening_parenthesis
from macromigrate.text.source import Source, Span, columns, splice, trim

# This finds `auto error = `, `return ` or `status.`, but no label and no `else`.
_PLAIN_START = re.compile(r"(?x) (?! else\b | do\b ) (?: [\w.<>=&* -] | :: )*")
_SPACE = re.compile(r"\s*")
_SEMICOLON = re.compile(r"\s*;")
_BEFORE_BACKSLASH = re.compile(r" *\\$")


class Enclosing(NamedTuple):
    """Holds a statement that ends in a call. `end` is past its semicolon."""

    start: int
    opening: int
    arguments: list[Span]
    end: int


def enclosing_call(source: Source, site: Site) -> Enclosing | None:
    code, opening = site.code, site.use.opening
    floor, at = site.scopes.statement_start(site.use.start), site.use.start
    while (at := opening_parenthesis(code, at, floor)) >= 0:
        opening = at
    callee = word_before(code, opening) if opening >= 0 else ""
    if not callee:
        return None
    try:
        arguments, end = split_arguments(code, opening, site.scopes.root.end)
    except Leave:
        return None
    semicolon = _SEMICOLON.match(code, end, site.scopes.root.end)
    name_start = qualifiers_before(code, opening - len(callee))[0]
    start = trim(code, max(floor, source.line_start(name_start)), opening)[0]
    if not _PLAIN_START.fullmatch(code, start, name_start):
        if not code.endswith((")", "else"), 0, code_before(code, name_start)):  # It may follow `if (bad)`.
            return None
        start = name_start
    return Enclosing(start, opening, arguments, semicolon.end()) if semicolon else None


def as_written(arguments: list[str]) -> list[Part]:
    """Turns arguments into values, which a layout never cuts. Adjacent literals keep a line each."""
    return [Part(_one_literal_a_line(text), True) for text in arguments]


def _with_comments(source: Source, code: str, spans: list[Span], edits: Sequence[Edit]) -> list[Part]:
    """Takes each argument from comma to comma, so that `rows /* of x */` stays whole."""
    wide = ((code_before(code, start), _SPACE.match(code, end)) for start, end in spans)
    texts = [argument_text(source, (start, gap.end()), edits).strip() for start, gap in wide if gap]
    return as_written(joined_at_template_commas(texts))


def _one_literal_a_line(text: str) -> str:
    code = mask(text)
    if not STRING_LITERALS.fullmatch(code):
        return text
    return splice(text, (Edit(*gap.span(), "\n") for gap in re.finditer(r'(?<=") (?=")', code)))


def laid_out_again(
    source: Source, site: Site, call: Enclosing, edits: Sequence[Edit], style: Style
) -> Edit | None:
    """Returns the statement with the edits made, unless that would move a comment or a directive."""
    text, (start, opening, spans, end) = source.text, call
    if not spans or start in unformatted(source.text) or (not site.define and "#" in mask(text[start:end])):
        return None
    name = splice(text, [each for each in edits if each.start < opening], start, opening)
    wrapper, message, operands = "", spans, list[Span]()
    if (inner := whole_call(site.code, spans[-1])) and inner.arguments:
        wrapper, operands, message = argument_text(source, inner.name, edits), spans[:-1], inner.arguments
    if "/" in name + wrapper:  # It holds a comment.
        return None
    listed = [part.text for part in _with_comments(source, site.code, operands, edits)]
    laid = Call(name, listed, wrapper, _with_comments(source, site.code, message, edits), 0)
    there = Site(Use(name, start, opening, []), site.scopes, site.define)
    placement = Placement(source, there, Statement(spans, [], end, False), style, 0)
    edit, statement = placement.edit(laid, "", False, ("", ""))
    wanted = splice(text, edits, start, end).replace("\\\n", "")
    return edit if without_spaces(statement) == without_spaces(wanted) else None


def in_trial(
    source: Source, site: Site, call: Enclosing, edits: Sequence[Edit], around: tuple[str, str]
) -> Edit | None:
    """Puts the block that `--verify` wants around the statement, or before it if it is a declaration."""
    code, (start, opening, _, end) = site.code, call
    before = code_before(code, start)
    if site.define or not callable_around(site.scope) or not code.endswith((*";{})", "else"), 0, before):
        return None
    statement = splice(source.text, starting_in(edits, start, end), start, end)
    is_declaration = code[before - 1] in ";{}" and " " in code[start:opening]
    return Edit(start, end, "".join(around) + statement if is_declaration else statement.join(around))


def realigned(source: Source, site: Site, edit: Edit, style: Style) -> tuple[Edit, bool]:
    """Widens the edit to the lines aligned to its call's parenthesis, and tells whether they all fit."""
    text, opening = source.text, site.use.opening
    line_start, line_end = source.line_start(edit.start), source.line_end(edit.end)
    if line_end - line_start > LOOK_AROUND or "\n" in text[edit.start : edit.end]:
        return edit, False
    growth = len(edit.text) - (edit.end - edit.start)
    lines = [_with_backslash_kept(text[line_start:line_end], splice(text, [edit], line_start, line_end))]
    end = line_end
    if opening >= 0 and site.code[opening + 1 : line_end].strip():
        closing, margin = closing_parenthesis(site.code, opening), " " * (opening + 1 - line_start)
        is_movable = closing < site.scopes.root.end and 'R"' not in text[opening:closing]
        last = closing if is_movable else end
        while end < last:
            line = text[end + 1 : source.line_end(end + 1)]
            # A literal may go on after a backslash, and then owns the spaces.
            is_aligned = line.startswith(margin) and site.code[end + 1] == " "
            moved = " " * (len(margin) + growth) + line.removeprefix(margin) if is_aligned else line
            lines.append(_with_backslash_kept(line, moved))
            end += len(line) + 1
    fits = growth <= 0 or all(columns(line.expandtabs(style.tab_width)) <= style.width for line in lines)
    new = "\n".join(lines)[edit.start - line_start :]
    if new == splice(text, [edit], edit.start, end):
        return edit, fits
    return Edit(edit.start, end, new), fits


def _with_backslash_kept(old: str, new: str) -> str:
    """Returns the new line with its backslash in the old one's column, if there is room."""
    if not old.endswith(" \\") or mask(old + "\n")[-2] != " ":
        return new
    return _BEFORE_BACKSLASH.sub("", new).ljust(len(old) - len(" \\")) + " \\"
