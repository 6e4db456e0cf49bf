"""Reads a replacement back, as the preprocessor and the formatter will, before it is used."""

import re

from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import mask, split_arguments
from macromigrate.model import Leave

_PLACEHOLDER = re.compile(r'%(?:"\s*")?(%?)')


def check_replacement(text: str, call: Call, has_format: bool) -> None:
    code = mask(text)
    try:
        spans, end = split_arguments(code, len(call.name), len(code))
        operands, message = spans[: len(call.operands)], spans[len(call.operands) :]
        if call.wrapper and len(message) == 1:
            message = split_arguments(code, message[0][0] + len(call.wrapper), len(code))[0]
    except Leave as error:
        raise Leave("self-check", "its brackets do not balance") from error
    if code[end:] != ";" or len(operands) != len(call.operands) or len(message) != len(call.message):
        raise Leave("self-check", "its arguments do not split as they were written")
    for (start, end), operand in zip(operands, call.operands, strict=True):
        if text[start:end] != operand and "".join(text[start:end].split()) != "".join(operand.split()):
            raise Leave("self-check", "an operand changed")
    if has_format:
        start, end = message[0]
        placeholders = _PLACEHOLDER.findall(text, start, end).count("")
        if placeholders != len(message) - 1 or not STRING_LITERALS.fullmatch(code, start, end):
            raise Leave("self-check", "its placeholders do not match its values")
