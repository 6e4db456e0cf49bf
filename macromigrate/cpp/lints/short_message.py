"""A message that is shorter than the target's minimum.

Found:
    PADDLE_THROW(errors::NotFound("No such tensor."));
    PADDLE_THROW(errors::NotFound("No " "tensor %s.", name));
    PADDLE_ENFORCE_GT(count, 0, "Too few.");
    PADDLE_ENFORCE_GT(count, 0);

Fine:
    PADDLE_THROW(errors::NotFound("There is " "no such tensor."));
    PADDLE_THROW(errors::NotFound(name));
    #define MISSING(x) PADDLE_THROW(errors::NotFound(#x " is missing."))
    PADDLE_THROW(errors::NotFound("%s: %s", name, text));
    PADDLE_THROW(errors::NotFound("There is no such tensor as %s.", paddle::string::Sprintf("x%d", count)));
"""

import re
from collections.abc import Iterator

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.printf import CONVERSION, format_text
from macromigrate.cpp.syntax.lexing import mask


def find(call: TargetCall) -> Iterator[str]:
    rules = call.target.message
    for arguments, has_minimum in call.messages if rules.minimum_length else ():
        if not has_minimum:
            continue
        if not arguments:
            yield "it has none"
            continue
        texts = [
            format_text(argument) for argument in (arguments if rules.style == "concat" else arguments[:1])
        ]
        length = sum(len(text) for text in texts if text)
        if None in texts or length >= rules.minimum_length or "#" in mask(arguments[0]):
            continue
        # A format with no words of its own only passes on a message, which may be long.
        if len(arguments) == 1 or re.search(r"\w", re.sub(rf"{CONVERSION}|\\.", "", texts[0] or "")):
            yield f"{length} of at least {rules.minimum_length} characters"
