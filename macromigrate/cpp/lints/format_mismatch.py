"""This lint finds a format that disagrees with its values. Paddle then aborts, and reports no error.

Found:
    PADDLE_THROW(errors::NotFound("There is no tensor called %s.", name, count));
    PADDLE_THROW(errors::NotFound("There is no tensor called %s."));
    PADDLE_THROW(errors::NotFound("There is no tensor called %1$s.", name));
    PADDLE_THROW(errors::Fatal("The pool of memory is 100%"));
    PADDLE_THROW(errors::Fatal("There is no tensor called [%].", name));
    PADDLE_THROW(errors::Fatal("The rank must not be %*d.", count));
    PADDLE_THROW(errors::Fatal("The rank must not be %" PRId64 ".", count, count));
    PADDLE_THROW(errors::Fatal("The rank must not be %a.", 0.5));
    PADDLE_THROW(errors::Fatal(name + " has the rank %d.", count));
    PADDLE_THROW(errors::Fatal(paddle::string::Sprintf("The rank must not be %d.")));
    PADDLE_ENFORCE_NOT_NULL(static_cast<char*>(nullptr) + count % 1, error);
    auto error = phi::errors::NotFound("There is no tensor called %s.");

Fine:
    PADDLE_THROW(errors::Fatal("The pool of memory is 100%% full."));
    PADDLE_THROW(errors::Fatal("The rank must not be %*d.", 4, count));
    PADDLE_THROW(errors::Fatal("The rank must not be %" PRId64 ".", count));
    PADDLE_THROW(errors::Fatal("The rank must not be %d.", std::is_same_v<int, long>));
    PADDLE_THROW(errors::Fatal("There is no tensor called %S.", name));
    PADDLE_THROW(errors::Fatal(name + " is 100% full."));
    PADDLE_THROW(errors::Fatal(text, count));
"""

import re
from collections.abc import Iterator
from functools import partial

from macromigrate.cpp.checks import joined_at_template_commas
from macromigrate.cpp.guards.variants import has_other_version
from macromigrate.cpp.lints.calls import Message, TargetCall
from macromigrate.cpp.lints.formats import LETTERS, POSITION, directives_in, is_stray, mend, values_wanted
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.lints.short_message import has_minimum, lengthen
from macromigrate.cpp.printf import format_text, is_unfit
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.lexing import mask

_ONLY_IN_GLIBC = ("m", "$", "'", "I")  # These change how the arguments are counted.
_REFUSED_BY_TINYFORMAT = ("a", "A", "n")


def find(call: TargetCall) -> Iterator[Mistake]:
    target = call.target
    is_pasted = target.pastes_null_operand and call.key == "not-null"
    if is_pasted and "%" in "".join(call.tested).replace("%%", ""):
        yield Mistake("the macro pastes its operand into a format, and the operand has a %")
    for message in call.messages if target.message.style in LETTERS else ():
        fault = _fault(message, call) if message.arguments else ""
        if fault and not has_other_version(target, call.reader.view.project.headers):
            yield Mistake(fault, partial(_fix, message, call), message)


def _fix(message: Message, call: TargetCall, draft: Draft) -> bool:
    is_mended = _can_be_counted(message, call) and mend(call, draft)
    if is_mended and has_minimum(message, call):
        lengthen(call, draft)  # `"%s"` had no minimum, but has one once it has words of its own.
    return is_mended


def _fault(message: Message, call: TargetCall) -> str:
    source, *values = joined_at_template_commas(message.arguments)
    text, style = format_text(source), call.target.message.style
    if text is None:
        has_values = call.target.lint.string_is_no_format and not all(map(call.may_be_several, values))
        is_string = has_values and call.context.type_of(parse(source)).kind == "string"
        return "a std::string is printed, and is no format" if is_string else ""
    directives = directives_in(text)
    if style == "printf" and any(each["letter"] in _ONLY_IN_GLIBC for each in directives):
        return ""
    wanted = values_wanted(directives)
    for directive in directives:
        if position := POSITION.match(text, directive.start()):
            written = text[position.start() : position.end() + 1]
            return f"positional arguments are not supported: {written}"
        is_refused = style == "tinyformat" and directive["letter"] in _REFUSED_BY_TINYFORMAT
        if is_refused and " " not in directive[0]:
            return f"the formatter has no {directive[0]}"
        if is_stray(directive, style, wanted > len(values)):
            return f'a stray % in "{text[max(directive.start() - 10, 0) : directive.end() + 10]}"'
    if wanted != len(values):
        return f"{wanted} in the format, {len(values)} after it" if _can_be_counted(message, call) else ""
    if style == "printf" and wanted == len(directives) and _can_be_counted(message, call):
        for directive, value in zip(directives, values, strict=True):
            if is_unfit(directive[0], parse(value), call.context):
                return f"{directive[0]} is given {value}"
    return ""


def _can_be_counted(message: Message, call: TargetCall) -> bool:
    values = joined_at_template_commas(message.arguments)[1:]
    if any(map(call.may_be_several, values)):
        return False
    # A comma after an open `<` may be a template's, as in `is_same_v<int, long>`.
    codes = [re.sub("->|<<|<=", "", mask(value)) for value in values]
    opening = next((at for at, code in enumerate(codes) if code.count("<") > code.count(">")), len(codes))
    return not any(">" in code for code in codes[opening:])
