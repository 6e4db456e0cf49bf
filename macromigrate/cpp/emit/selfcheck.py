"""Reads a replacement back, as the preprocessor and the formatter will, before it is used."""

import re

from macromigrate.cpp.emit.layout import Call, without_spaces
from macromigrate.cpp.syntax.expressions import STRING_LITERALS
from macromigrate.cpp.syntax.lexing import mask, split_arguments
from macromigrate.model import Leave
from macromigrate.text.brackets import closing_parenthesis

_PERCENT = re.compile(
    r"""% (?:"\s*")?      # The literal may be split here: "100%" "% sure"
        (?P<escaped>%?)
    """,
    re.X,
)


def check_replacement(text: str, call: Call, has_format: bool) -> None:
    """Raises Leave unless the laid-out statement `text` still says what `call` does."""
    text += ";" * call.is_open
    if call.bound:
        text = _call_in_lambda(text, call)
    code = mask(text)
    try:
        spans, end = split_arguments(code, len(call.name), len(code))
        operands, message = spans[: len(call.operands)], spans[len(call.operands) :]
        for callee in filter(None, (call.wrapper, call.formatter)):
            if len(message) == 1:
                message = split_arguments(code, message[0][0] + len(callee), len(code))[0]
    except Leave as error:
        if error.reason == "too-deep":  # Our own parentheses have taken it past the limit.
            raise
        raise Leave("self-check", "its brackets do not balance") from error
    if code[end:] != ";" or len(operands) != len(call.operands) or len(message) != len(call.message):
        raise Leave("self-check", "its arguments do not split as they were written")
    for (start, end), operand in zip(operands, call.operands, strict=True):
        if text[start:end] != operand and without_spaces(text[start:end]) != without_spaces(operand):
            raise Leave("self-check", "an operand changed")
    if has_format and not call.message[0].is_value:
        start, end = message[0]
        placeholders = _PERCENT.findall(text, start, end).count("")
        if placeholders != len(message) - 1 or not STRING_LITERALS.fullmatch(code, start, end):
            raise Leave("self-check", "its placeholders do not match its values")


def _call_in_lambda(text: str, call: Call) -> str:
    """Returns the body of `[&](parameters) { body }(operands);`, if the operands are whole."""
    code = mask(text)
    start = code.index(call.name, code.index("{"))
    end = closing_parenthesis(code, start) + len(");")
    operands = ",".join(operand for _, operand in call.bound)
    if without_spaces(text[end:]) != without_spaces(f"}}({operands});"):
        raise Leave("self-check", "an operand changed")
    if closing_parenthesis(code, end) != len(code) - len(");"):
        raise Leave("self-check", "its brackets do not balance")
    return text[start:end]
