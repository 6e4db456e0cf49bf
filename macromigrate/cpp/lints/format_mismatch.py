"""A format that disagrees with its arguments. Paddle then aborts, in place of reporting the error.

Found:
    PADDLE_THROW(errors::NotFound("There is no tensor called %s.", name, count));
    PADDLE_THROW(errors::NotFound("There is no tensor called %s."));
    PADDLE_THROW("There is no tensor called %s.");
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

from macromigrate.cpp.checks import joined_at_template_commas
from macromigrate.cpp.guards.variants import has_other_version
from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.printf import format_text, is_unfit
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.lexing import mask

# All that a formatter takes for one directive. Tinyformat accepts any character as the last.
_DIRECTIVE = re.compile(
    r"""%% | % [-+ #0]* \d* \*?       # Flags and width.
        (?: \. (?: \* | -?\d* ) )?    # Precision.
        [hlLjztq]* (?P<letter> .? )
    """,
    re.X,
)
_LETTERS = {"tinyformat": "diouxXeEfFgGcsp", "printf": "diouxXeEfFgGcspaAnCS"}
_ONLY_IN_GLIBC = ("m", "$", "'", "I")  # These change how the arguments are counted.
_REFUSED_BY_TINYFORMAT = ("a", "A", "n")


def find(call: TargetCall) -> Iterator[str]:
    target = call.target
    is_pasted = target.pastes_null_operand and call.key == "not-null"
    if is_pasted and "%" in "".join(call.tested).replace("%%", ""):
        yield "the macro pastes its operand into a format, and the operand has a %"
    for message in call.messages if target.message.style in _LETTERS else ():
        fault = _fault(message.arguments, call) if message.arguments else ""
        if fault and not has_other_version(target, call.reader.view.project.headers):
            yield fault


def _fault(arguments: list[str], call: TargetCall) -> str:
    source, *values = joined_at_template_commas(arguments)
    text, style = format_text(source), call.target.message.style
    if text is None:
        is_value = values and call.target.lint.string_is_no_format
        if is_value and call.operands.type_of(parse(source)).kind == "string":
            return (
                "" if all(map(call.may_be_several, values)) else "a std::string is printed, and is no format"
            )
        return ""
    directives = [each for each in _DIRECTIVE.finditer(text) if each[0] != "%%"]
    if style == "printf" and any(each["letter"] in _ONLY_IN_GLIBC for each in directives):
        return ""
    wanted = sum(1 + each[0][:-1].count("*") for each in directives)
    for directive in directives:
        if (
            style == "tinyformat"
            and directive["letter"] in _REFUSED_BY_TINYFORMAT
            and " " not in directive[0]
        ):
            return f"the formatter has no {directive[0]}"
        if _is_stray(directive, style, wanted > len(values)):
            return f'a stray % in "{text[max(directive.start() - 10, 0) : directive.end() + 10]}"'
    if wanted != len(values):
        return f"{wanted} in the format, {len(values)} after it" if _can_be_counted(values, call) else ""
    if style == "printf" and wanted == len(directives) and _can_be_counted(values, call):
        for directive, value in zip(directives, values, strict=True):
            if is_unfit(directive[0], value, call.operands):
                return f"{directive[0]} is given {value}"
    return ""


def _is_stray(directive: re.Match[str], style: str, lacks_values: bool) -> bool:
    letter = directive["letter"]
    if not letter.isalpha():
        return True
    if letter in _LETTERS[style]:
        return lacks_values and " " in directive[0]  # `50% of`
    return style == "printf" or " " in directive[0]  # Tinyformat prints the value for `%S`.


def _can_be_counted(values: list[str], call: TargetCall) -> bool:
    if any(map(call.may_be_several, values)):
        return False
    # A comma after an open `<` may be a template's, as in `is_same_v<int, long>`.
    codes = [re.sub("->|<<|<=", "", mask(value)) for value in values]
    opening = next((at for at, code in enumerate(codes) if code.count("<") > code.count(">")), len(codes))
    return not any(">" in code for code in codes[opening:])
