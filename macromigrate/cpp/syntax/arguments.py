"""Gives the text of a macro's argument, ready to be laid out again."""

import re
from collections.abc import Sequence

from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code
from macromigrate.cpp.syntax.markers import unformatted
from macromigrate.model import Edit
from macromigrate.text.source import Source, Span, splice

# Source.text holds no CR, so it can stand for a line break inside a raw string, which must not be indented.
RAW_BREAK = "\r"
_LINE_BREAK = re.compile(
    r"""(?<=[(\[]) [ \t]*\n\s*          # After an opening bracket,
      | \s*\n\s* (?=[)\]] | \.\w | ->)  # before a closing one or a member,
      | (?:(?<=\.)|(?<=->)|(?<=\w<)) \n\s*    # and inside `a.b` or `a<b>`, a break stands for nothing.
      | (?P<space>\s*\n\s*)
    """,
    re.X,
)
_STATEMENT_ON_OWN_LINE = re.compile(
    r""";\s*\n        # [&] { a();⏎
      | \n[^{]*;      # [&] {⏎ a(); }
    """,
    re.X,
)


def argument_text(source: Source, span: Span, nested: Sequence[Edit]) -> str:
    """Returns an argument on one line and without line comments.

    It keeps its lines if it holds statements, as a lambda may, or stands where clang-format is off.
    `nested` holds the rewrites of checks that stand inside this one.
    """
    start, end = span
    inside = nested and [edit for edit in nested if start <= edit.start < end]
    text = splice(source.text, inside, start, end) if inside else source.text[start:end]
    if "\n" not in text:
        return text
    if inside or start in unformatted(source.text) or _STATEMENT_ON_OWN_LINE.search(mask(text)):
        return _dedented(_with_plain_breaks(text, keeps_comments=True))
    text = _with_plain_breaks(text, keeps_comments=False)
    return _LINE_BREAK.sub(lambda gap: " " if gap["space"] else "", text)


def _with_plain_breaks(text: str, keeps_comments: bool) -> str:
    """Drops continuation backslashes, and leaves no line break inside a literal."""
    edits = []
    for token in tokens_hiding_code(text):
        written = token[0]
        if written.startswith('"'):
            is_raw = token[1] is not None
            kept = written.replace("\n", RAW_BREAK) if is_raw else re.sub(r"\\[ \t]*\n", "", written)
            edits.append(Edit(*token.span(), kept))
        elif written.startswith("\\"):
            edits.append(Edit(*token.span(), "\n"))
        elif written.startswith("/") and not keeps_comments and (written[1] == "/" or "\n" in written):
            edits.append(Edit(*token.span(), " "))
    return splice(text, edits)


def _dedented(text: str) -> str:
    """Takes from the lines after the first the margin that they share. Directives have none."""
    first_line, *lines = (
        line.rstrip().expandtabs(4) if '"' not in line else line.rstrip() for line in text.split("\n")
    )
    margin = min(
        (len(line) - len(line.lstrip()) for line in lines if line and "#" not in line[:1]), default=0
    )
    return "\n".join([first_line, *(line if line.startswith("#") else line[margin:] for line in lines)])
