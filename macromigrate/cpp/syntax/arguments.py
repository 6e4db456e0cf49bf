"""The text of a macro's argument, ready to be laid out again."""

import re
from collections.abc import Sequence

from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code
from macromigrate.model import Edit
from macromigrate.text.source import Source, Span, splice

# Source.text holds no CR, so it can stand for a line break inside a raw string, which must not be indented.
RAW_BREAK = "\r"
_LINE_BREAK = re.compile(
    r"(?<=[(\[])[ \t]*\n\s*|\s*\n\s*(?=[)\]]|\.\w|->)|(?<=\.)\n\s*|(?<=->)\n\s*|(\s*\n\s*)"
)


def argument_text(source: Source, span: Span, nested: Sequence[Edit]) -> str:
    """An argument on one line and without line comments, unless it holds statements."""
    start, end = span
    inside = nested and [edit for edit in nested if start <= edit.start < end]
    text = splice(source.text, inside, start, end) if inside else source.text[start:end]
    if "\n" not in text:
        return text
    keeps_lines = bool(inside) or bool(re.search(r";\s*\n|\n[^{]*;", mask(text)))
    edits = []
    for token in tokens_hiding_code(text):
        first = token[0][0]
        if first == '"':
            kept = (
                token[0].replace("\n", RAW_BREAK)
                if token[1] is not None
                else re.sub(r"\\[ \t]*\n", "", token[0])
            )
            edits.append(Edit(*token.span(), kept))
        elif first == "\\":
            edits.append(Edit(*token.span(), "\n"))
        elif first == "/" and not keeps_lines and (token[0][1] == "/" or "\n" in token[0]):
            edits.append(Edit(*token.span(), " "))
    text = splice(text, edits)
    if not keeps_lines:
        return _LINE_BREAK.sub(lambda gap: " " if gap[1] else "", text)
    first_line, *lines = (
        line.rstrip().expandtabs(4) if '"' not in line else line.rstrip() for line in text.split("\n")
    )
    margin = min(
        (len(line) - len(line.lstrip()) for line in lines if line and "#" not in line[:1]), default=0
    )
    return "\n".join([first_line, *(line if line.startswith("#") else line[margin:] for line in lines)])
