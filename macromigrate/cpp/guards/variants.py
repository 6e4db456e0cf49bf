"""Fits a macro's description to one use of it, and to the project's own version of its header."""

import re

from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.operands import Operands
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.file import Define
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.statements import Statement
from macromigrate.expr import COMPARISONS
from macromigrate.model import Leave
from macromigrate.ruleset.tables import Case, Target


def _header_holds(headers: Headers, names: tuple[str, ...], text: str) -> bool:
    return any(text in headers.read(path).text for name in names for path in headers.copies_of(name))


def has_other_version(target: Target, headers: Headers) -> bool:
    """Whether the project's copy of the target's header is one that the rule file does not describe."""
    other_version = target.header.other_version_holds
    return bool(other_version) and _header_holds(headers, target.headers, other_version)


def in_this_project(entry: Entry, target: Target, headers: Headers) -> Entry:
    if has_other_version(target, headers):
        other_version = target.header.other_version_holds
        raise Leave("no-exact-form", f"the project's {target.include} is a version with {other_version}")
    dialect = entry.dialect
    for variant in dialect.variant:
        if _header_holds(headers, dialect.headers, variant.header_holds):
            dialect = dialect._replace(
                message=variant.message or dialect.message,
                debug_guard=variant.debug_guard or dialect.debug_guard,
            )
    return entry if dialect is entry.dialect else Entry(dialect, entry.macro, entry.debug_only)


def in_this_statement(
    entry: Entry, statement: Statement, text: str, operands: Operands
) -> tuple[Entry, Statement]:
    macro, arguments = entry.macro, statement.arguments
    if not (arguments and (macro.kind_argument or macro.converts_to)):
        return entry, statement
    last = text[slice(*arguments[-1])]
    if macro.kind_argument:  # `TVM_FFI_CHECK(n > 0, ValueError)`
        kinds = dict(entry.dialect.error)
        if last not in kinds:
            raise Leave("no-exact-form", "its last argument names no error that the target has")
        macro = macro._replace(kind=kinds[last])
        statement = Statement(arguments[:-1], statement.stream, statement.end, statement.unbraced)
    elif not _survives(last, macro.converts_to, operands):  # `int res = (x);` makes 0.5 false.
        converted = Case(f"static_cast<{macro.converts_to}>({{1}}) != 0")
        macro = macro._replace(test="custom", case=(converted,), says="{1} to be non-zero")
    return Entry(entry.dialect, macro, entry.debug_only), statement


def only_compares(name: str, entry: Entry, view: View) -> bool:
    """`#define CHECK_EQ(a, b) CHECK((a) == (b))` prints nothing, so its operands need have no `<<`."""
    if entry.macro.test not in COMPARISONS:
        return False
    defines = view.defines(name.removeprefix("D") if entry.debug_only else name)
    return bool(defines) and all(_only_compares(define, entry.macro.test) for define in defines)


def _only_compares(define: Define, operator: str) -> bool:
    if not define.parameters or len(define.parameters) != 2:
        return False
    (left, right), body = define.parameters, re.sub(r"#\s*\w+", "", define.body)
    mentioned = [word for word in WORD.findall(body) if word in (left, right)]
    return mentioned == [left, right] and f"({left}){operator}({right})" in "".join(body.split())


def _survives(condition: str, converted_to: str, operands: Operands) -> bool:
    """Whether it is as true after the conversion as before. A pointer would not have compiled."""
    parsed = parse(condition)
    if parsed.kind in ("unary", "binary") and parsed.op in {*COMPARISONS, "and", "or", "not"}:
        return True
    found = operands.type_of(parsed)
    return found.kind in ("bool", "null") or found.may_be_null or found.name == converted_to
