"""Refuses C++ files whose encoding makes it unclear where a string ends."""

import re

from macromigrate.cpp.syntax.lexing import tokens_hiding_code
from macromigrate.model import FileError
from macromigrate.text.source import Source

# This finds `\"` after a byte that is not UTF-8.
_BACKSLASH_AFTER_RAW_BYTE = r'(?x) \\ (?<= [\udc80-\udcff] . ) "'


def refuse_ambiguous_backslashes(source: Source) -> None:
    """Raises FileError if a string's closing quote seems to be escaped by a byte of another character.

    In GBK and Shift-JIS, the last byte of a character can be the same as a backslash.
    """
    for suspect in () if source.text.isascii() else re.finditer(_BACKSLASH_AFTER_RAW_BYTE, source.text):
        line = source.text[source.line_start(suspect.start()) : source.line_end(suspect.start())]
        if any(
            token[0][0] == '"' and token.end() == len(line) and line[-1] != '"'
            for token in tokens_hiding_code(line)
        ):
            raise FileError(
                f"on line {source.line(suspect.start())} the last byte of a character reads as a backslash; "
                "save the file as UTF-8"
            )
