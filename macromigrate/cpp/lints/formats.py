"""This module reads a format as its formatter does, and mends one whose fault has one right answer."""

import re

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Draft, editable_text
from macromigrate.cpp.printf import is_unfit
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.building import read_argument
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.model import Edit
from macromigrate.text.source import splice

# This is all that a formatter takes for one directive. Tinyformat accepts any character as the last.
_DIRECTIVE = re.compile(
    r"""%% | % [-+ #0]* \d* \*?       # It has flags and a width,
        (?: \. (?: \* | -?\d* ) )?    # a precision,
        [hlLjztq]* (?P<letter> .? )   # a length and a letter.
    """,
    re.X,
)
POSITION = re.compile(r"%([1-9]\d?)\$")
LETTERS = {"tinyformat": "diouxXeEfFgGcsp", "printf": "diouxXeEfFgGcspaAnCS"}
_FOR_INTEGERS = {
    "long": "%ld",
    "long long": "%lld",
    "unsigned int": "%u",
    "unsigned long": "%lu",
    "unsigned long long": "%llu",
}
_NAME = r"[\w.:>()\[\]-]{1,40}"  # A value such as `x.dims()[0]` is short enough to label itself.


def directives_in(text: str) -> list[re.Match[str]]:
    return [each for each in _DIRECTIVE.finditer(text) if each[0] != "%%"]


def values_wanted(directives: list[re.Match[str]]) -> int:
    """Counts the values that a format needs. Each directive takes a value, and so does each `*` in it."""
    return sum(1 + each[0][:-1].count("*") for each in directives)


def is_stray(directive: re.Match[str], style: str, lacks_values: bool) -> bool:
    """Says whether its `%` was not meant to start a directive, as in `100%` or `k % 16`."""
    letter = directive["letter"]
    if not letter.isalpha():
        return True
    if letter in LETTERS.get(style, ""):
        return lacks_values and " " in directive[0]  # In `50% of`, the `% o` is a valid directive.
    return style == "printf" or " " in directive[0]  # Tinyformat prints the value for `%S`.


def mend(call: TargetCall, draft: Draft) -> bool:
    """Makes the format agree with its values, unless that would take a guess."""
    text, values, style = draft.text, draft.arguments[1:], call.target.message.style
    if text is not None and POSITION.search(text):
        text, values = _in_order(text, values)
    text = text and _without_strays(text, len(values), style)
    if text is None:
        return False
    wanted = values_wanted(directives_in(text))
    if wanted > len(values):
        return False
    text, extra = _with_places(call, text, values[wanted:])
    if text is None or any(each["letter"] in "aAn" for each in directives_in(text)):
        return False
    values = values[:wanted] + extra
    if style == "printf":
        values = [_as_c_string(call, value) for value in values]
        if not _all_fit(call, text, values):
            return False
    draft.arguments[:] = [f'"{text}"', *values]
    return True


def _in_order(text: str, values: list[str]) -> tuple[str | None, list[str]]:
    """Returns the format without positions, and its values in order.

    `"%2$s %1$d", n, name` becomes `"%s %d", name, n`, if each value is used once.
    """
    found = [each for each in directives_in(text) if each["letter"] == "$"]
    positions = [int(match[1]) - 1 for each in found if (match := POSITION.fullmatch(each[0]))]
    if sorted(positions) != list(range(len(values))) or len(positions) != len(directives_in(text)):
        return None, values
    return splice(text, (Edit(*each.span(), "%") for each in found)), [values[at] for at in positions]


def _without_strays(text: str, value_count: int, style: str) -> str | None:
    """Doubles each `%` that is meant as text, and completes each that was meant to take a value."""
    strays, real, at = list[int](), list[re.Match[str]](), 0
    while directive := _DIRECTIVE.search(text, at):
        at = directive.end()
        if directive[0] == "%%":
            continue
        # Whether `50% of` is text cannot depend on a count that other strays have put off.
        if is_stray(directive, style, lacks_values=True):
            strays.append(directive.start())
            at = directive.start() + 1
        else:
            real.append(directive)
    completions = [edit for at in strays if (edit := _completed(text, at))]
    spare = value_count - values_wanted(real)
    if completions and spare != len(completions):
        return None  # A value is missing, or it is unclear which stray `%` takes a spare one.
    if spare > len(completions) and any(directives_in(text[at:])[0]["letter"].isalpha() for at in strays):
        return None  # The `% d` may be meant to take the spare value.
    completed = {edit.end - 1 for edit in completions}
    doubled = (Edit(at, at + 1, "%%") for at in strays if at not in completed)
    return splice(text, sorted([*completions, *doubled]))


def _completed(text: str, at: int) -> Edit | None:
    """Returns the edit that makes a directive of a stray `%`, if it was meant as one.

    `is d%.` was meant as `is %d.`, and `[%]` as `[%s]`.
    """
    before, after = text[max(at - 2, 0) : at], text[at + 1 : at + 3]
    if re.fullmatch(r"(?:^|[ =:(\['])[dsf]", before) and not re.match(r" ?\w", after):
        return Edit(at - 1, at + 1, "%" + before[-1])
    is_enclosed = before[-1:] + after[:1] in ("[]", "()", "''", "{}", "<>")
    ends_clause = before.endswith((" ", "=", ":")) and not before.strip().isdigit() and after[:1] in ".,"
    return Edit(at, at + 1, "%s") if is_enclosed or ends_clause else None


def _with_places(call: TargetCall, text: str, extra: list[str]) -> tuple[str | None, list[str]]:
    """Adds a directive for each extra value. Returns the format, and the extras that are still values."""
    values: list[str] = []
    has_fields = bool(extra) and text.count("{}") == len(extra) and not directives_in(text)
    joins = any(editable_text(value) is not None for value in extra)  # `"a (", size, ") is bad"`
    for value in extra:
        if not has_fields and (words := editable_text(value)) is not None:
            text += words.replace("%", "%%")
            continue
        if (conversion := _conversion(call, value)) is None:
            return None, []
        values.append(value)
        if has_fields:
            text = text.replace("{}", conversion, 1)
        elif joins or not text or text.endswith((" ", ":", "=")):
            text += conversion if not text.endswith(":") else f" {conversion}"
        else:
            label = f"{value} = " if re.fullmatch(_NAME, value) and not call.site.define else ""
            text += f" ({label}{conversion})"
    return text, values


def _conversion(call: TargetCall, value: str) -> str | None:
    """Returns a directive that prints the value. C's printf needs the one for its very type."""
    if call.target.message.style != "printf":
        return "%s"
    type_ = _type_of(call, value)
    if type_.is_c_string or type_.kind == "string":
        return "%s"
    if type_.is_integral:
        return _FOR_INTEGERS.get(type_.name, "%d")
    return "%g" if type_.name in ("float", "double") else None


def _type_of(call: TargetCall, value: str) -> Type:
    return call.context.type_of(parse(value))


def _as_c_string(call: TargetCall, value: str) -> str:
    return (
        f"{call.context.before_dot(read_argument(value))}.c_str()"
        if _type_of(call, value).kind == "string"
        else value
    )


def _all_fit(call: TargetCall, text: str, values: list[str]) -> bool:
    directives = directives_in(text)
    return len(directives) == len(values) and not any(
        is_unfit(directive[0], parse(value), call.context)
        or (directive["letter"] != "s" and "c_str()" in value)
        for directive, value in zip(directives, values, strict=True)
    )
