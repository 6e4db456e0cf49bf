"""This lint finds a check whose error or text is made elsewhere, so that a text search cannot judge it.

That is no mistake, but Paddle's CI refuses it in new code. So this lint runs only if it is selected.

Found:
    PADDLE_THROW(error);
    PADDLE_THROW(errors::NotFound(name));
    PADDLE_THROW(errors::NotFound("%s: %s", name, text));

Fine:
    PADDLE_THROW(errors::NotFound("There is no tensor called %s.", name));
    PADDLE_THROW(errors::NotFound(paddle::string::Sprintf("There is no tensor called %s.", name)));
    auto later = errors::NotFound(name);
"""

from collections.abc import Iterator

from macromigrate.cpp.lints import short_message, untyped_message
from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Mistake


def find(call: TargetCall) -> Iterator[Mistake]:
    rules, message = call.target.message, call.own_message
    if not (rules.minimum_length and message and (call.key or call.name in call.target.lint.device_checks)):
        return
    if any(short_message.find(call)) or any(untyped_message.find(call)):
        return
    error = next((each for each in call.messages if each.holder == "constructor"), None)
    if error is None:
        if rules.call:
            yield Mistake("it does not build its error in place")
    elif short_message.first_literal_length(",".join(error.arguments)) < rules.minimum_length:
        yield Mistake(f"it has no first literal of {rules.minimum_length} characters")
