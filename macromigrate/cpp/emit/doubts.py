"""Lists what only a compiler could still tell about a rewrite, for `--verify` to ask."""

from macromigrate.config.project import FRAGMENT_SUFFIXES, HEADER_SUFFIXES, suffix_of
from macromigrate.cpp.emit.forms import Form
from macromigrate.cpp.semantic.calls import is_in_template
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.copying import is_made_in_place
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import resolve
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.type_names import read_type_name
from macromigrate.expr import COMPARISONS, Check, Expr
from macromigrate.model import Decision, Doubts

# This is the compiler's answer for any enum. Nothing is known of its printer.
ENUM = "enum"
_NUMBERS = {"long", "unsigned long", "double"}
_POINTERS = {"void*", "std::unique_ptr<void>"}


def agreed_type(told: set[str], is_generic: bool) -> str:
    """Returns the type to take from what each unit and each instantiation says, or "" if they differ.

    A check that `is_generic` may be used with types that the compiler has not seen. It gets only a type
    whose forms, for any other type, either mean the same or do not compile.
    """
    if told <= _NUMBERS and (is_generic or len(told) > 1):
        return "double"  # No form assumes more of it than that it can be copied.
    return min(told) if len(told) == 1 and (not is_generic or told <= {*_POINTERS, "std::string"}) else ""


def place_with_told_types(place: Place, decision: Decision) -> Place:
    """Records the types that the compiler told in the place, and returns that place."""
    for expression, name in decision.types.items():
        told = Type("enum", name, name) if name == ENUM else resolve(read_type_name(name), place)
        # The compiler was asked through a reference, which hides whether it is a bit-field.
        is_field = told.is_integral and parse(expression).kind in ("name", "member")
        place.types[expression] = told._replace(is_bit_field=is_field)
    return place


def doubts_about(check: Check, form: Form, values: list[Expr], context: CheckContext) -> Doubts:
    """Returns the expressions of a rewrite whose types are unknown, and worth asking a compiler for."""

    def unknown(expressions: list[Expr]) -> tuple[str, ...]:
        # One that holds statements may hold checks, which must not be written twice.
        askable = (each for each in expressions if not each.is_literal and ";" not in each.text)
        return tuple(each.text for each in askable if not context.type_of(each).is_known)

    place, deciding = context.place, _deciding(check)
    # A template in a source file has no instantiation that its own unit does not show.
    is_generic = bool(place.parameters) or (is_in_template(place) and not _is_unit(place.view.table.path))
    if is_generic and len(unknown(deciding)) > 1:
        deciding = []  # Two objects of a class that was not seen would be sliced by their copies.
    names = {each.name for each in form.bound}
    copied = [each for each in form.copied if each.text not in names and not is_made_in_place(each, place)]
    return Doubts(unknown(deciding + values), unknown(copied), unknown(values), is_generic)


def _is_unit(path: str) -> bool:
    return not path.lower().endswith(HEADER_SUFFIXES) and suffix_of(path) not in FRAGMENT_SUFFIXES


def _deciding(check: Check) -> list[Expr]:
    """Lists the expressions whose types decide the form."""
    condition = check.condition
    if condition is None or check.written_as == "custom":
        return []
    if condition.kind in ("unary", "binary") and (condition.op in COMPARISONS or condition.op == "not"):
        return [each for each in condition.args if each.op not in {"and", "or", "not", *COMPARISONS}]
    return [] if condition.op in ("and", "or") else [condition]
