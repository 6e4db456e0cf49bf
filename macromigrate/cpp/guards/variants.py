"""Fits a macro's description to one use of it, and to the project's own version of its header."""

import re
from functools import lru_cache

from macromigrate.cpp.checks import as_condition
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.statements import Statement
from macromigrate.expr import COMPARISONS, Check, Expr
from macromigrate.model import Leave
from macromigrate.ruleset.tables import MAX_ARGUMENTS, Case, Dialect, Printing, Target

_OPERANDS = [f"_operand{number}" for number in range(MAX_ARGUMENTS)]
_TOKEN = re.compile(r"\w+|<<|>>|->|[=!<>]=|&&|\|\||\S")
# These are the operators from the loosest to the tightest, both as C++ and as an `Expr` spells them.
_LOOSEST_FIRST = (
    "?",
    "|| or",
    "&& and",
    "|",
    "^",
    "&",
    "== !=",
    "< <= > >=",
    "<< >>",
    "+ -",
    "* / %",
    "! . ->",
)
_LEVELS = {operator: level for level, row in enumerate(_LOOSEST_FIRST, 1) for operator in row.split()}


def _header_holds(headers: Headers, names: tuple[str, ...], text: str) -> bool:
    return any(text in headers.read(path).text for name in names for path in headers.copies_of(name))


def has_other_version(target: Target, headers: Headers) -> bool:
    """Says whether the project's copy of the target's header is one that the rule file does not describe."""
    other_version = target.header.other_version_holds
    return bool(other_version) and _header_holds(headers, target.headers, other_version)


def in_this_project(entry: Entry, target: Target, headers: Headers) -> Entry:
    """Returns the entry as the project's own copy of the dialect's header changes it."""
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


def own_printing(dialect: Dialect, view: View) -> Printing | None:
    """Returns the dialect's rules for printing, unless they are for headers that the file does not reach."""
    printing = dialect.printing
    if printing is None or not printing.where_included:
        return printing
    includes = (include for _, include in view.table.file.includes)
    reached = view.project.headers.landmarks(view.table.path, includes)
    return printing if any(each.header in printing.where_included for each in reached) else None


def in_this_statement(
    entry: Entry, statement: Statement, text: str, context: CheckContext
) -> tuple[Entry, Statement]:
    """Fits the entry to a use whose last argument names an error, or is converted before the test."""
    macro, arguments = entry.macro, statement.arguments
    if not (arguments and (macro.kind_argument or macro.converts_to)):
        return entry, statement
    last = text[slice(*arguments[-1])]
    if macro.kind_argument:  # It is like `TVM_FFI_CHECK(n > 0, ValueError)`.
        kinds = dict(entry.dialect.error)
        if last not in kinds:
            raise Leave("no-exact-form", "its last argument names no error that the target has")
        macro = macro._replace(kind=kinds[last])
        statement = Statement(
            arguments[:-1], statement.stream, statement.end, statement.unbraced, statement.is_open
        )
    elif not _survives(parse(last), macro.converts_to, context):  # `int res = (x);` makes 0.5 false.
        converted = Case(f"static_cast<{macro.converts_to}>({{1}}) != 0")
        macro = macro._replace(test="custom", case=(converted,), says="{1} to be non-zero")
    return Entry(entry.dialect, macro, entry.debug_only), statement


def as_defined(name: str, entry: Entry, check: Check, context: CheckContext) -> Check:
    """Fits a check to the project's own trusted definitions of its macro, if any are in view.

    `#define CHECK_EQ(a, b) CHECK((a) == (b))` prints nothing, so its operands need have no `<<`.
    """
    name = name.removeprefix("D") if entry.debug_only else name
    if not check.operands or not context.place.view.defines(name):
        return check
    expansions = _expansions(context.macros, name, len(check.operands))
    for tokens in expansions:
        for index, token in enumerate(tokens):
            if token in _OPERANDS:
                operand = check.operands[_OPERANDS.index(token)]
                _require_kept_whole(operand, tokens[index - 1], tokens[index + 1], name, context)
    comparison = [_OPERANDS[0], entry.macro.test, _OPERANDS[1]]
    if check.written_as == "comparison" and expansions and all(_only(comparison, e) for e in expansions):
        return as_condition(check, context)
    return check


@lru_cache(maxsize=64)
def _expansions(macros: Macros, name: str, count: int) -> list[list[str]]:
    """Returns the tokens of each expansion between two semicolons, with a stand-in for each operand."""
    return [_TOKEN.findall(f"; {code} ;") for code in macros.expansions(name, _OPERANDS[:count])]


def _only(comparison: list[str], tokens: list[str]) -> bool:
    """Says whether the operands stand nowhere but in that comparison."""
    bare = [token for token in tokens if token not in "()"]
    first = bare.index(_OPERANDS[0]) if _OPERANDS[0] in bare else 0
    return bare[first : first + 3] == comparison and sum(token in _OPERANDS for token in bare) == 2


def _require_kept_whole(operand: Expr, before: str, after: str, name: str, context: CheckContext) -> None:
    """Leaves `CHECK_LT(a && b, 1)` under `#define CHECK_LT(x, y) CHECK((x < y))`, which splits it."""
    if "<<" in (before, after):  # Here it is only printed.
        return
    # Operators of one level group from the left, so only the one before the operand splits it.
    level = max(_LEVELS.get(before, 0) + (before in _LEVELS), _LEVELS.get(after, 0))
    tighter = [operator for operator, own in _LEVELS.items() if own >= level]
    if level and operand.kind != "unary" and context.tight(operand, tighter) is not operand:
        raise Leave("operand-regroups", f"the project's {name} puts no parentheses around {operand.text}")


def _survives(condition: Expr, converted_to: str, context: CheckContext) -> bool:
    """Says whether it is as true after the conversion as before. A pointer would not have compiled."""
    if condition.kind in ("unary", "binary") and condition.op in {*COMPARISONS, "and", "or", "not"}:
        return True
    found = context.type_of(condition)
    return found.kind in ("bool", "null") or found.may_be_null or found.name == converted_to
