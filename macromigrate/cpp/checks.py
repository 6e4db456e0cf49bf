"""Reads a statement into a Check, as its dialect describes it."""

import operator
import re
from collections.abc import Callable, Sequence

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.tautologies import why_always_true, why_comparison_holds
from macromigrate.cpp.semantic.truth_values import has_plain_logic
from macromigrate.cpp.semantic.types import integer_value
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.building import FALSE, NULLPTR, binary, filled, parenthesized, read_argument
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.cpp.syntax.lexing import WORD, mask
from macromigrate.cpp.syntax.literals import literal_text
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.expr import COMPARISONS, Check, Expr, Part, value_part, values_in
from macromigrate.model import Edit, Leave
from macromigrate.ruleset.tables import Macro
from macromigrate.text.brackets import without_parentheses
from macromigrate.text.source import Source

_LOOSER_THAN_STREAM = r"\?|\|\||&&"
_COMPARE: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


def _item(expr: Expr) -> Part:
    """Turns one streamed item into text if it is a literal or `std::endl`, and else into a value."""
    source = expr.source
    if source[-1:] in "\"'" and (literal := literal_text(source)) is not None:
        return Part(literal)
    if source.endswith("endl") and source.replace(" ", "") in ("std::endl", "endl", "::std::endl"):
        return Part("\\n")
    return Part("") if source == "std::flush" else value_part(expr)


def _streamed(items: list[Expr]) -> list[Part]:
    """Reads a stream. The first literal after a `std::setw` stays a value, since only it is padded."""
    parts, is_padded, follows_manipulator = [], False, False
    for item in items:
        # `std::endl` is never padded, and "\n" in its place would be.
        stays = is_padded and (item.is_literal or follows_manipulator)
        parts.append(value_part(item) if stays else _item(item))
        sets_width = standard_name(item) == "setw"
        is_padded = sets_width or (is_padded and not item.is_literal)
        follows_manipulator = sets_width or item.text.startswith("std::")
    return parts


def place_of(site: Site, view: View) -> Place:
    parameters = (site.define.parameters or ()) if site.define else ()
    return Place(view, view.table.body(site.scopes, site.scope), site.use.start, (), parameters)


def read_check(
    source: Source, statement: Statement, entry: Entry, context: CheckContext, nested: Sequence[Edit]
) -> Check:
    """Reads the operands and the message, each of which is parsed here and nowhere else."""
    macro, style, count = entry.macro, entry.style, entry.operand_count
    spans = statement.arguments[1:] if macro.first_argument else statement.arguments
    arguments = [argument_text(source, span, nested) for span in spans]
    rest = arguments[count:]
    if macro.test == "unsupported":
        severity = source.text[slice(*statement.arguments[0])] if macro.first_argument else ""
        raise Leave("no-exact-form", severity and f"its severity is {severity}")
    if len(arguments) < count or not all(arguments) or (rest and style in ("stream", "none")):
        raise Leave("wrong-arguments")
    if statement.stream and style != "stream":
        raise Leave("used-as-expression")
    tested = [read_argument(text) for text in arguments[:count]]
    message = _streamed([read_argument(argument_text(source, span, nested)) for span in statement.stream])
    if macro.status_prefixes:
        _require_no_status(tested[0], macro, context)
    if rest and style != "error":  # An error is kept as it is written.
        message = _message_from_arguments(rest, entry, context)
    if any(part.is_value and "co_await" in part.text for part in message):
        raise Leave("no-exact-form", "its message awaits something")
    if split := [
        each
        for each in values_in(message)
        if statement.stream and context.macros.hides(_LOOSER_THAN_STREAM, each.text)
    ]:
        raise Leave("no-exact-form", f"{split[0].text} expands to an operator that splits the stream")
    if macro.append:
        if not all(map(context.is_harmless, values_in(message))):
            raise Leave("no-exact-form", "a call in the message may change what is appended to it")
        message += _appended(macro, tested, context)
    check = _check(macro, tested, message, context)
    if why := _why_it_never_fails(check, context):
        raise Leave("never-fails", why)
    return check


def _why_it_never_fails(check: Check, context: CheckContext) -> str:
    condition = check.condition
    if condition is None or not check.holds or check.written_as == "custom":
        return ""
    if check.written_as == "condition":
        return why_always_true(condition, context)
    return why_comparison_holds(condition.op, condition.args[0], condition.args[1], context)


def as_condition(check: Check, context: CheckContext) -> Check:
    """Reads `CHECK_EQ(a, b)` as `CHECK(a == b)`, for a macro that only compares and prints nothing."""
    assert check.condition  # Only a comparison is passed here.
    left, right = (_beside_operator(side, context) for side in check.operands)
    return _check(Macro(), [binary(left, check.condition.op, right)], check.message, context)


def _appended(macro: Macro, tested: list[Expr], context: CheckContext) -> list[Part]:
    """Returns what the macro adds to its message: texts and values in turn, where `{1}` is an operand."""
    parts = []
    for index, text in enumerate(macro.append):
        if index % 2 == 0:
            parts.append(Part(text))
            continue
        used = [each for number, each in enumerate(tested, 1) if f"{{{number}}}" in text]
        if changing := [each for each in used if not context.is_harmless(each)]:
            raise Leave("no-exact-form", f"its message would evaluate {changing[0].text} again")
        parts.append(value_part(filled(text, list(map(context.tight, tested)))))
    return parts


def _beside_operator(operand: Expr, context: CheckContext) -> Expr:
    """Adds parentheses where needed. An undeclared word in capitals may be a macro for `1 | 2`."""
    outline = without_parentheses(mask(operand.source))
    unqualified = (
        word[0] for word in WORD.finditer(outline) if not outline.endswith(("::", ".", "->"), 0, word.start())
    )
    words = (word for word in unqualified if word.isupper())
    may_be_macro = any(word != "NULL" and not context.type_of(Expr("name", word)).is_known for word in words)
    return parenthesized(operand) if may_be_macro else context.compared(operand)


def _require_no_status(condition: Expr, macro: Macro, context: CheckContext) -> None:
    """Leaves a check whose operand may be a status code, since the old macro takes 0 for success there."""
    if condition.kind in ("unary", "binary") or context.type_of(condition).kind not in ("unknown", "enum"):
        return
    names = [condition.op or condition.text, context.type_of(condition).name]
    for declaration in (symbol.declaration for symbol in context.symbols_of(condition)):
        names += (declaration.value.partition("(")[0], *(step.name for step in declaration.type.path))
    if any(word.startswith(macro.status_prefixes) for word in WORD.findall(" ".join(names))):
        raise Leave("no-exact-form", f"{condition.source} may be a status code, of which 0 passes")


def _message_from_arguments(arguments: list[str], entry: Entry, context: CheckContext) -> list[Part]:
    from macromigrate.cpp.printf import as_meant, read_fields, read_format

    arguments = joined_at_template_commas(arguments)
    if any(mark in mask(arguments[0]).partition("(")[0] for mark in entry.dialect.typed_message):
        raise Leave("already-typed")
    if entry.style == "format":
        return read_fields(arguments, context)
    if entry.style != "concat":
        return read_format(arguments, context, type_safe=entry.style == "tinyformat")
    if any("__VA_" in argument or argument.endswith("...") for argument in arguments):
        raise Leave("unreadable-format")
    parts = [_item(read_argument(argument)) for argument in arguments]
    return as_meant(parts, arguments, context, entry.macro.repairs_format)


def joined_at_template_commas(arguments: list[str]) -> list[str]:
    """Joins again the arguments that the preprocessor split, as it does `max<int, 2>(x)` and `T{1, 2}`."""
    joined: list[str] = []
    last_closing = max(
        (at for at, text in enumerate(arguments) if re.search(r"(?<![- ])>[({:]", text)), default=0
    )
    for index, argument in enumerate(arguments):
        code = mask(joined[-1]) if joined else ""
        opens_template = len(re.findall(r"\w<(?![<=])", code)) > len(re.findall(r"(?<![- ])>", code))
        if (
            code.count("{") > code.count("}")
            or code.count("[") > code.count("]")
            or (opens_template and index <= last_closing)
        ):
            joined[-1] += ", " + argument
        else:
            joined.append(argument)
    return joined


def _check(macro: Macro, tested: list[Expr], message: list[Part], context: CheckContext) -> Check:
    """Builds the Check from the operands, according to what the rule file says that the macro tests."""
    if macro.test == "fail":
        return Check(None, True, [], message)
    if macro.test in COMPARISONS:
        return Check(Expr("binary", "", macro.test, tuple(tested)), True, tested, message, "comparison")
    if macro.test == "not-null":
        return Check(Expr("binary", "", "!=", (tested[0], NULLPTR)), True, tested, message, "null-test")
    if macro.test == "custom":
        condition = filled(macro.case[0].condition, list(map(parenthesized, tested)))
        return Check(condition, True, tested, message, "custom")
    condition, holds = tested[0], macro.test != "false"
    if (
        holds
        and (explained := _split_explanation(condition))
        and has_plain_logic(explained[0], context.place)
    ):
        condition, explanation = explained
        message = [_item(explanation), *([Part(" ")] if message else []), *message]
    always_fails = _constant_truth(condition) is (not holds)
    return Check(None if always_fails else condition, holds, [condition], message)


def _split_explanation(condition: Expr) -> tuple[Expr, Expr] | None:
    """Splits `c && "text"`, `"text" && c`, `c || !"text"` or `!"text"` into a condition and its text."""
    if condition.op == "not" and condition.args[0].kind == "string":
        return FALSE, condition.args[0]
    if condition.kind != "binary":
        return None
    left, right = condition.args
    if condition.op == "and" and "string" in (left.kind, right.kind):
        return (left, right) if right.kind == "string" else (right, left)
    if condition.op == "or" and right.op == "not" and right.args[0].kind == "string":
        return left, right.args[0]
    return None


def _constant_truth(condition: Expr) -> bool | None:
    """Returns the value of a constant condition such as `1 == 0`, or None for any other."""
    if condition.is_literal:
        value = _integer(condition)
        return None if value is None else bool(value)
    if condition.op == "not" and condition.kind == "unary":
        inner = _constant_truth(condition.args[0])
        return None if inner is None else not inner
    if condition.kind != "binary":
        return None
    left, right = map(_integer, condition.args)
    if condition.op in _COMPARE and left is not None and right is not None and min(left, right) >= 0:
        return _COMPARE[condition.op](left, right)
    return False if condition.op == "and" and left == 0 and right is not None else None


def _integer(literal: Expr) -> int | None:
    if literal.kind == "number":
        return integer_value(literal.text)
    return int(literal.text == "true") if literal.kind in ("bool", "null") else None
