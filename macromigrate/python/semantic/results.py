"""Gives the type of what an operator, a built-in function or a framework's function returns."""

import ast
import re
from collections.abc import Sequence
from fnmatch import translate
from typing import NamedTuple

from macromigrate.python.semantic.types import (
    BOOL,
    CONTAINERS,
    FLOAT,
    INT,
    INTEGERS,
    NUMBERS,
    STR,
    TENSOR,
    TEXTS,
    UNKNOWN,
    PythonType,
    Tracing,
    either,
    of_kind,
)
from macromigrate.python.syntax.parsing import last_name
from macromigrate.ruleset.python import Framework

# Where the kind or the tracing is unknown here, the arguments of the call decide it.
BUILT_IN_RESULTS: dict[str, PythonType] = {
    **dict.fromkeys(("isinstance", "issubclass", "hasattr", "callable"), BOOL),
    **dict.fromkeys(("str", "repr", "chr"), STR),
    **dict.fromkeys(("id", "ord", "hash"), INT),
    **dict.fromkeys(("abs", "min", "max", "sum"), UNKNOWN),
    **{name: of_kind(name) for name in ("type", "set", "frozenset", "dict", "bytes")},
    **{name: of_kind(name, Tracing.UNKNOWN) for name in ("int", "float", "bool")},
    **{name: of_kind(name, Tracing.SIZE) for name in ("list", "tuple")},
    **dict.fromkeys(("all", "any"), of_kind("bool", Tracing.UNKNOWN)),
    "len": of_kind("int", Tracing.SIZE),
    "sorted": of_kind("list", Tracing.SIZE),
    "range": of_kind("range")._replace(item=INT),
}
# These are methods of strings, sets, dictionaries and paths, and no tensor has them.
_PLAIN_METHODS = frozenset(
    """startswith endswith isdigit isalpha isalnum isidentifier islower isupper isspace isascii isnumeric
    lower upper strip lstrip rstrip find count keys issubset issuperset isdisjoint
    exists is_file is_dir is_absolute""".split()
)
_PLAIN_MODULES = ("os.", "re.", "inspect.", "dataclasses.is_", "shutil.", "importlib.")
# A tensor that is compared with one of these gives a plain bool, or an error.
_NOT_NUMERIC = TEXTS | {"None", "enum", "dtype", "type", "set", "frozenset", "dict"}


class TensorVocabulary(NamedTuple):
    """This pools the lists of all frameworks, which rules/dialects/python.toml explains."""

    tensor_type: re.Pattern[str]  # It matches the name of a class that may be a tensor.
    reductions: frozenset[str]
    scalars: frozenset[str]
    selections: frozenset[str]
    sizes: frozenset[str]
    plain: frozenset[str]
    data_reader: re.Pattern[str]  # It finds a call such as `.sum(` or `.item(`.


def pooled(frameworks: Sequence[Framework]) -> TensorVocabulary:
    def names(key: str) -> frozenset[str]:
        return frozenset(name for framework in frameworks for name in getattr(framework, key))

    reductions, scalars, selections = names("reductions"), names("scalars"), names("selections")
    readers = "|".join(map(re.escape, reductions | scalars | selections))
    reader = re.compile(rf"\.(?:{readers})\(")
    tensor_type = re.compile("|".join(map(translate, sorted(names("tensor_types")))) or "(?!)")
    return TensorVocabulary(
        tensor_type, reductions, scalars, selections, names("sizes"), names("plain"), reader
    )


def size_of(value: PythonType) -> Tracing:
    """Says how a size of this value is traced."""
    return Tracing.SCALAR if value.tracing == Tracing.SELECTION else Tracing.SIZE


def built_in_result(name: str, given: PythonType) -> PythonType:
    """Returns the type of a built-in call. `given` is that of its arguments or, for `all`, their items."""
    result = BUILT_IN_RESULTS[name]
    if name == "len":
        may_be_tensor = given.tracing >= Tracing.UNKNOWN and not given.is_only(CONTAINERS | {"shape"})
        return INT.traced_as(size_of(given)) if may_be_tensor else INT
    if result.kinds == UNKNOWN.kinds:
        return given if given.is_only(NUMBERS) else UNKNOWN.traced_as(given.tracing)
    if result.is_only(CONTAINERS):  # It is no tensor itself, but may hold sizes.
        return result._replace(tracing=min(given.tracing, Tracing.SIZE), item=given.item)
    return result._replace(tracing=given.tracing)


def library_result(
    name: str, full_name: str, receiver: PythonType, vocabulary: TensorVocabulary
) -> PythonType:
    """Guesses from its name alone what a call such as `x.size()` or `torch.sum(x)` returns."""
    if name in vocabulary.plain or name in _PLAIN_METHODS or full_name.startswith(_PLAIN_MODULES):
        return of_kind("unknown")
    if name in vocabulary.sizes:
        size = of_kind("unknown", size_of(receiver))
        return size._replace(item=size)
    if name in vocabulary.scalars:
        return of_kind("unknown", Tracing.SCALAR)
    if name in vocabulary.selections:
        return of_kind("unknown", Tracing.SELECTION)
    return TENSOR if name in vocabulary.reductions else UNKNOWN.traced_as(receiver.tracing)


def compared(operator: ast.cmpop, sides: Sequence[ast.expr], types: Sequence[PythonType]) -> PythonType:
    if any(each.is_only(_NOT_NUMERIC) for each in types):
        return BOOL
    tracing = max(each.tracing for each in types)
    if isinstance(operator, (ast.In, ast.NotIn)):
        return BOOL.traced_as(tracing) if tracing >= Tracing.TENSOR else BOOL
    is_equality = isinstance(operator, (ast.Eq, ast.NotEq))
    if tracing == Tracing.UNKNOWN and is_equality and any(map(_is_enum_like, sides, types)):
        return BOOL
    return of_kind("bool" if tracing <= Tracing.SIZE else "unknown", tracing)


def _is_enum_like(node: ast.expr, known: PythonType) -> bool:
    """Recognises `Color.RED` by its spelling, since another project may define `Color`."""
    return (
        known.kinds == {"constant"}
        and isinstance(node, ast.Attribute)
        and last_name(node.value)[:1].isupper()
    )


def item_of(whole: PythonType) -> PythonType:
    return STR if whole.kinds == STR.kinds else whole.item or UNKNOWN.traced_as(whole.tracing)


def arithmetic(operator: ast.operator, left: PythonType, right: PythonType) -> PythonType:
    both = either([left, right])
    if both.is_only(NUMBERS):
        stays_whole = both.is_only(INTEGERS) and not isinstance(operator, (ast.Div, ast.Pow))
        return (INT if stays_whole else FLOAT).traced_as(both.tracing)
    if left.is_only(TEXTS) and isinstance(operator, (ast.Add, ast.Mod)):
        return left
    return both if len(both.kinds) == 1 and both.is_only(CONTAINERS) else of_kind("unknown", both.tracing)


def tested_class(operator: ast.boolop, term: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """Returns the `a` and `B` of `isinstance(a, B) and ...` or of `not isinstance(a, B) or ...`."""
    if isinstance(operator, ast.Or):
        if not (isinstance(term, ast.UnaryOp) and isinstance(term.op, ast.Not)):
            return None
        term = term.operand
    match term:
        case ast.Call(ast.Name("isinstance"), [value, classes]):
            return value, classes
    return None
