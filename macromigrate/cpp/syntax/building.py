"""Builds the expressions that a rewrite adds from the author's own, so that nothing is parsed twice.

The caller puts parentheses around an operand that needs them, as `CheckContext.tight` does.
"""

from collections.abc import Sequence

from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.expr import Expr
from macromigrate.ruleset.tables import FIELD

_SPELLINGS = {"and": "&&", "or": "||", "not": "!"}

FALSE, NULLPTR = Expr("bool", "false"), Expr("null", "nullptr")


def read_argument(source: str) -> Expr:
    """Parses a macro's argument into a new object, so that the two calls in `EQ(f(), f())` stay distinct."""
    return parse(source).written_as(source)


def parenthesized(expr: Expr) -> Expr:
    return expr.written_as(f"({expr.source})")


def prefixed(operator: str, operand: Expr) -> Expr:
    return Expr("unary", _SPELLINGS.get(operator, operator) + operand.source, operator, (operand,))


def binary(left: Expr, operator: str, right: Expr) -> Expr:
    text = f"{left.source} {_SPELLINGS.get(operator, operator)} {right.source}"
    return Expr("binary", text, operator, (left, right))


def or_null_text(text: Expr) -> Expr:
    """Builds `text ? text : "(null)"`, which is safe to print even if the C string is null."""
    null = Expr("string", '"(null)"')
    return Expr("other", f"{text.source} ? {text.source} : {null.source}", "?", (text, text, null))


def static_cast(type_name: str, operand: Expr) -> Expr:
    return Expr("cast", f"static_cast<{type_name}>({operand.source})", type_name, (operand,))


def call(callee: str, *arguments: Expr) -> Expr:
    return Expr("call", f"{callee}({', '.join(each.source for each in arguments)})", callee, arguments)


def method(holder: Expr, name: str) -> Expr:
    """Builds a call without arguments, such as `holder.size()`."""
    return Expr("method", f"{holder.source}.{name}()", name, (holder,))


def filled(template: str, operands: Sequence[Expr]) -> Expr:
    """Puts the operands into an expression from a rule file, such as `std::strcmp({1}, {2}) == 0`."""
    names = {f"_operand{number}": operand for number, operand in enumerate(operands, 1)}

    def spelled(text: str) -> str:
        return WORD.sub(lambda word: names[word[0]].source if word[0] in names else word[0], text)

    def rebuilt(part: Expr) -> Expr:
        if part.text in names:
            return names[part.text]
        arguments = tuple(map(rebuilt, part.args))
        return Expr(part.kind, spelled(part.text), spelled(part.op), arguments, part.by_arrow)

    source = FIELD.sub(lambda field: f"_operand{field[1]}" if field[1].isdigit() else field[0], template)
    return rebuilt(parse(source)).written_as(spelled(source))
