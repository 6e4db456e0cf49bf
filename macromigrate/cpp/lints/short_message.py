"""This lint finds a message whose first literal is shorter than the target's minimum.

Paddle's CI reads only the first literal, and only as far as the first quote in it.

Found:
    PADDLE_THROW(errors::NotFound("No such tensor."));
    PADDLE_THROW(errors::NotFound("No " "tensor %s.", name));
    PADDLE_THROW(errors::NotFound("There is " "no such tensor in the scope."));
    PADDLE_THROW(errors::NotFound("No tensor \\"x\\" is in the scope."));
    PADDLE_ENFORCE_GT(count, 0, errors::Fatal("Too few."));
    PADDLE_ENFORCE_GT(count, 0);

Fine:
    PADDLE_THROW(errors::NotFound("There is no such tensor " "in the scope."));
    PADDLE_THROW(errors::NotFound(name));
    #define MISSING(x) PADDLE_THROW(errors::NotFound(#x " is missing."))
    PADDLE_THROW(errors::NotFound("%s: %s", name, text));
    PADDLE_THROW(errors::NotFound("There is no such tensor as %s.", paddle::string::Sprintf("x%d", count)));
    auto split = errors::NotFound("There is " "no such tensor in the scope.");
"""

import re
from collections.abc import Iterator
from functools import partial

from macromigrate.cpp.lints.calls import Message, TargetCall
from macromigrate.cpp.lints.formats import directives_in, is_stray
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.printf import CONVERSION, format_text
from macromigrate.cpp.syntax.lexing import mask

_LONGEST_CONDITION = 60


def find(call: TargetCall) -> Iterator[Mistake]:
    for message in call.messages:
        if has_minimum(message, call) and (fault := _fault(message, call)):
            yield Mistake(fault, partial(lengthen, call), message)


def has_minimum(message: Message, call: TargetCall) -> bool:
    is_whole = message.holder == "constructor" or (message.holder == "check" and bool(call.key))
    return is_whole and call.target.message.minimum_length > 0


def first_literal_length(source: str) -> int:
    """Counts the characters between the first quote of the source and the next."""
    return len(source.partition('"')[2].partition('"')[0])


def _fault(message: Message, call: TargetCall) -> str:
    rules, arguments = call.target.message, message.arguments
    if not arguments:
        return "it has none"
    first = first_literal_length(arguments[0])
    if first >= rules.minimum_length:
        return ""
    texts = [format_text(argument) for argument in (arguments if rules.style == "concat" else arguments[:1])]
    if None in texts or "#" in mask(arguments[0]):
        return ""
    length = sum(len(text) for text in texts if text)
    if length >= rules.minimum_length:
        is_read = call.is_check and rules.style != "concat"  # Paddle's CI reads only checks.
        return (
            f"its first literal has {first} of at least {rules.minimum_length} characters" if is_read else ""
        )
    # A format with no words of its own only passes on a message, which may be long.
    has_words = len(arguments) == 1 or re.search(r"\w", re.sub(rf"{CONVERSION}|\\.", "", texts[0] or ""))
    return f"{length} of at least {rules.minimum_length} characters" if has_words else ""


def lengthen(call: TargetCall, draft: Draft) -> bool:
    """Joins the message's literals into one, and adds a sentence if that is still too short."""
    text, minimum = draft.text, call.target.message.minimum_length
    # Words after a stray `%` would become part of its directive.
    if text is None or any(is_stray(each, call.target.message.style, True) for each in directives_in(text)):
        return False
    draft.needs_kind |= not draft.arguments and _is_bare(call)
    for sentence in _sentences(call):
        if len(text) < minimum:
            text = f"{_as_sentence(text)} {sentence}".lstrip()
    while 0 <= (quote := text.find('"')) < minimum:
        text = f"{text[: quote - 1]}\\042{text[quote + 1 :]}"
    draft.set_text(text)
    return len(text) >= minimum


def _is_bare(call: TargetCall) -> bool:
    """Says whether the message stands directly in the check, though the target wants an error around it."""
    return bool(call.target.message.call and call.own_message and call.own_message.holder == "check")


def _as_sentence(text: str) -> str:
    text = re.sub(r"(?<!\\)\\n$", "", text.rstrip()).rstrip()
    return text if not text or text.endswith((".", "!", "?", ":", ",")) else f"{text}."


def _sentences(call: TargetCall) -> Iterator[str]:
    """Yields true sentences about the call, the most useful first."""
    function = call.function
    name = function.name_parts[-1] if function and function.kind == "function" else ""
    where = f" in {name}" if name.isidentifier() and not name.isupper() else ""
    tested = f" {call.key} ".join(map(_as_operand, call.tested))
    condition = f"{tested} != nullptr" if call.key == "not-null" else tested
    is_quotable = len(condition) <= _LONGEST_CONDITION and not re.search(r'["\\;\n\r]', condition)
    if (call.is_comparison or call.key == "not-null") and is_quotable and not call.site.define:
        yield f"Expected {condition.replace('%', '%%')}{where}."
    yield f"The operation{where} cannot continue."


def _as_operand(text: str) -> str:
    return f"({text})" if re.search(r" (?:[=!<>]=?|&&?|\|\|?|\?) ", text) else text
