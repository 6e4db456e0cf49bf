"""Tells the sentence generator what it may know and show about a C++ check."""

from collections.abc import Callable, Mapping
from functools import cached_property

from macromigrate.cpp.emit.origins import is_reassigned, opening_of, origin_of
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.effects import order_matters
from macromigrate.cpp.semantic.inference import enclosing_function
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.printers import may_print_unasked
from macromigrate.cpp.semantic.rereading import MOVES, may_read_again
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.expr import Expr
from macromigrate.wording.facts import Category, Loop, Operation, Origin, Role

# In a sentence, this stands around a #define's parameter that is to be written as `#parameter`.
PARAMETER_MARK = "\0"
_MAY_CHANGE_LATER = ("or", "and", "&", "update_expression", "assignment_expression")
_CATEGORIES: dict[str, Category] = {
    "unknown": "unknown", "bool": "bool", "integer": "integer", "byte": "integer", "char": "integer",
    "real": "number", "string": "text", "container": "container",
    "optional": "optional", "callable": "optional",
    "pointer": "pointer", "smart": "pointer", "owner": "pointer",
}  # fmt: skip


def _bits(integer: Type) -> int:
    if integer.kind != "integer":
        return 8
    return 64 if "long" in integer.name else 16 if "short" in integer.name else 32


def _operation_of(body: Body, place: Place) -> Operation:
    name, _, arguments = body.scope.head.rpartition(")")[0].strip().partition("(")
    if name.isupper() and name.isidentifier():  # It is like `TEST(Suite, Name)`.
        return Operation(name, "", tuple(WORD.findall(arguments)) or ("",))
    function, home = body.owner.declaration, body.parent
    if function.kind == "opaque" or place.is_macro(function.name):
        return Operation()
    if function.qualifier:
        return Operation(function.name, function.qualifier[-1].name)
    return Operation(function.name, home.owner.declaration.name if home and home.context == "class" else "")


class CppFacts:
    """Answers the questions of `Facts` for one C++ check.

    `to_show` has the source that prints each operand that the old check printed. Any other value is shown
    only if `may_repeat` allows its source, and no part of `condition` can change it.
    """

    def __init__(
        self,
        operands: CheckContext,
        condition: Expr | None,
        to_show: Mapping[Expr, str],
        may_repeat: Callable[[str], bool],
    ) -> None:
        self.operands = operands
        self.place = operands.place
        self._condition = condition
        self._to_show = to_show
        self._may_repeat = may_repeat
        self._harmless: dict[str, bool] = {}
        self._symbols: dict[str, list[Symbol]] = {}

    @cached_property
    def operation(self) -> Operation:
        is_in_define = self.place.body.scopes is not self.place.body.table.file.scopes
        body = None if is_in_define else enclosing_function(self.place)
        return _operation_of(body, self.place) if body else Operation()

    def spelled(self, source: str) -> str:
        parameters = self.operands.parameters
        if "##" in source:
            return ""
        if not self.operands.has_parameter(source) or "#" in source or '"' in source:
            return source
        marked = f"{PARAMETER_MARK}%s{PARAMETER_MARK}"
        return WORD.sub(lambda word: marked % word[0] if word[0] in parameters else word[0], source)

    def category(self, expr: Expr) -> Category:
        type_ = self.operands.type_of(expr)
        type_ = type_.element if type_.kind == "atomic" else type_
        if type_.name == "std::string_view":
            return "text"
        if type_.name.startswith("std::") and type_.name.endswith("stream"):
            return "stream"
        return _CATEGORIES.get(type_.kind, "object" if type_.kind == "class" else "other")

    def _symbols_of(self, expr: Expr) -> list[Symbol]:
        if expr.text not in self._symbols:
            is_macro = self.place.is_macro(expr.op or expr.text)
            self._symbols[expr.text] = [] if is_macro else self.operands.symbols_of(expr)
        return self._symbols[expr.text]

    def role(self, expr: Expr) -> Role:
        if expr.text == "this":
            return "this"
        symbols = self._symbols_of(expr) if expr.kind in ("name", "call") else []
        if not symbols:
            is_free = expr.kind == "call" and (
                "::" in expr.op or (self.operation.name and not self.operation.owner)
            )
            return "function" if is_free else "unknown"
        symbol, declaration = symbols[0], symbols[0].declaration
        is_member = symbol.home.context == "class" and "static" not in declaration.traits
        if expr.kind == "call":
            return "unknown" if declaration.kind != "function" else "member" if is_member else "function"
        if declaration.kind != "variable" or "::" in expr.text:
            return "unknown"
        if symbol.home.context == "class" and declaration in symbol.home.owner.declaration.template:
            return "unknown"
        if symbol.home.context != "block":
            return "member" if is_member else "unknown"
        if "parameter" not in declaration.traits:
            is_given = declaration.value[:1] not in "({" and "in-range" not in declaration.traits
            return "initialised" if is_given and "&" not in declaration.type.layers else "variable"
        function = symbol.home.owner.declaration if symbol.home.scope.kind == "function" else None
        if function is None or expr.text not in (each.name for each in function.parameters):
            is_of_template = function is not None and expr.text in (each.name for each in function.template)
            return "unknown" if is_of_template else "variable"  # It is a lambda's parameter.
        return "variable" if is_reassigned(symbol, self.place) else "argument"

    def origin(self, name: Expr) -> Origin | None:
        symbols = self._symbols_of(name)
        if (
            len(symbols) != 1
            or symbols[0].home.context != "block"
            or symbols[0].declaration.kind != "variable"
        ):
            return None
        return origin_of(symbols[0], self.place) or self._opening(name, symbols[0])

    def _opening(self, name: Expr, local: Symbol) -> Origin | None:
        """Returns `file(path)`, if `std::ifstream file(path);` is the statement before the check."""
        type_name = self.operands.type_of(name).name
        is_file = type_name.startswith("std::") and type_name.endswith("fstream")
        return opening_of(local, self.place) if is_file else None

    def loop(self, expr: Expr) -> Loop | None:
        return None

    def items(self, expr: Expr) -> list[Expr]:
        return []

    def is_module(self, expr: Expr) -> bool:
        return False

    def is_type_name(self, name: str) -> bool:
        return any(symbol.declaration.kind == "class" for symbol in self.place.view.symbols(name))

    def must_show(self, expr: Expr) -> str | None:
        return self._to_show.get(expr)

    def may_narrow(self, cast: Expr) -> bool:
        given, made = self.operands.type_of(cast.args[0]), self.operands.type_of(cast)
        return given.kind == "integer" and made.is_integral and _bits(given) > _bits(made)

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        type_ = self.operands.type_of(expr)
        is_printable = type_.kind in ("integer", "real", "byte", "string") or type_.name == "std::string_view"
        is_printable = is_printable or (type_.kind == "enum" and self._has_printer(type_))
        return expr.text if is_printable and self._may_read(expr, other) else None

    def shown_object(self, expr: Expr) -> str | None:
        type_ = self.operands.type_of(expr)
        if type_.kind != "class" or type_.arguments or not self._has_printer(type_):
            return None
        shifts = self.operands.symbols_of(Expr("member", "", "operator<<", (expr,)))  # It is a stream itself.
        return expr.text if not shifts and self._may_read(expr, None) else None

    def shown_type(self, expr: Expr) -> str | None:
        return None

    def _has_printer(self, type_: Type) -> bool:
        return may_print_unasked(type_, self.place)

    def _may_read(self, expr: Expr, other: Expr | None) -> bool:
        """Says whether the message can read the value again and get what the check tested.

        The `other` operand, or any part of `a || b`, may have changed it in between.
        """
        if not (self._may_repeat(expr.text) and self._is_harmless(expr)):
            return False
        whole = self._condition
        if whole and any(part.op in _MAY_CHANGE_LATER or part.op in MOVES for part in whole.walk()):
            other = whole
        return other is None or self._is_harmless(other) or not order_matters([expr, other], self.place)

    def _is_harmless(self, expr: Expr) -> bool:
        if expr.text not in self._harmless:
            self._harmless[expr.text] = may_read_again(expr, self.place)
        return self._harmless[expr.text]
