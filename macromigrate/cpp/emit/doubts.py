"""Lists what only a compiler could still tell about a rewrite, for `--verify` to ask."""

from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.semantic.calls import is_in_template
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.type_names import read_type_name
from macromigrate.expr import COMPARISONS, Check, Expr
from macromigrate.model import Decision, Doubts


def place_with_told_types(place: Place, decision: Decision) -> Place:
    """Gives the place the compiler's answers."""
    for expression, type_name in decision.types.items():
        told = resolve(read_type_name(type_name), place)
        # The compiler was asked through a reference, which hides whether it is a bit-field.
        is_field = told.is_integral and parse(expression).kind in ("name", "member")
        place.types[expression] = told._replace(is_bit_field=is_field)
    return place


def doubts_about(check: Check, form: Form, values: list[Expr], context: CheckContext) -> Doubts:
    def unknown(expressions: list[Expr]) -> tuple[str, ...]:
        # One that holds statements may hold checks, which must not be written twice.
        askable = (each for each in expressions if not each.is_literal and ";" not in each.text)
        return tuple(each.text for each in askable if not context.type_of(each).is_known)

    return Doubts(
        unknown(_deciding(check) + values),
        unknown(list(form.copied)),
        unknown(values),
        is_in_template(context.place),
    )


def _deciding(check: Check) -> list[Expr]:
    """Lists the expressions whose types decide the form."""
    condition = check.condition
    if condition is None or check.written_as == "custom":
        return []
    if condition.kind in ("unary", "binary") and (condition.op in COMPARISONS or condition.op == "not"):
        return [each for each in condition.args if each.op not in {"and", "or", "not", *COMPARISONS}]
    return [] if condition.op in ("and", "or") else [condition]
