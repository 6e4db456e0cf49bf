"""Says whether `a < b`, `!a` or `a && b` gives a `bool`, which an overloaded operator need not.

With `int operator<(Key, Key)`, a check passes on 2, and so `a < b` may not be compared with `true`.
"""

from macromigrate.config.project import FRAGMENT_SUFFIXES, suffix_of
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import returned_expression, type_of
from macromigrate.cpp.semantic.members import of_class
from macromigrate.cpp.semantic.operators import overloads, replaces_library_operator
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.resolution import declared_type
from macromigrate.cpp.semantic.symbols import Body, Symbol, SymbolTable
from macromigrate.cpp.semantic.types import NULL, Type
from macromigrate.cpp.syntax.declarations import CONVERSION
from macromigrate.cpp.syntax.lexing import code_before, word_before
from macromigrate.expr import COMPARISONS, Expr
from macromigrate.text.search import find_pattern

_SPELLINGS = {"and": "&&", "or": "||", "not": "!"}
_AFTER_OPERATOR = r"\s*(?P<symbol>[=!<>]=|[<>!]|&&|\|\|)\s*\("


class _OddOperators:
    """Lists one file's operators. `by_symbol` has those that are not declared as `bool operator...`."""

    def __init__(self, table: SymbolTable) -> None:
        self.by_symbol: dict[str, list[Symbol]] = {}
        self.symbols: set[str] = set()
        self.negating: set[Body] = set()  # These declare an `operator!`.
        self.paired: dict[str, list[Body]] = {}  # These declare an operator of that symbol more than once.
        self.pointing: set[str] = set()  # Some operator of each of these symbols takes a pointer.
        code, seen, openings = table.file.code, set(), set()
        for found in find_pattern(code, "operator", _AFTER_OPERATOR):
            before, where = code_before(code, found.start()), table.file.scopes.opening_at(found.start())
            if (where, found["symbol"]) in openings:
                body = table.body(table.file.scopes, table.file.scopes.at(found.start()))
                self.paired.setdefault(found["symbol"], []).append(body)
            # A fragment does not show the namespace that it is included in.
            if found["symbol"] == "!" and suffix_of(table.path) not in FRAGMENT_SUFFIXES:
                self.negating.add(table.body_at(found.start()))
            parameters = code[found.end() : code.find(")", found.end())]
            if "*" in parameters or "nullptr_t" in parameters:
                self.pointing.add(found["symbol"])
            self.symbols.add(found["symbol"])
            openings.add((where, found["symbol"]))
            if word_before(code, before) != "bool" and not code.endswith(("::", ".", "->"), 0, before):
                body = table.body(table.file.scopes, table.file.scopes.at(found.start()))
                if (body, found["symbol"]) not in seen:
                    seen.add((body, found["symbol"]))
                    declared = body.symbols("operator" + found["symbol"])
                    self.by_symbol.setdefault(found["symbol"], []).extend(declared)


class _OddOperatorsInView:
    def __init__(self, view: View) -> None:
        view.project.load(view.reached)
        views = (view, *(view.project.view_from(view.project.tables[path]) for path in view.reached))
        self._files = [each for each in (each.analysis(_of_own_file) for each in views) if each.symbols]
        self._negates: bool | None = None
        self._verdicts: dict[str, bool] = {}
        self._mutable: dict[str, bool] = {}

    def may_take_mutable(self, symbol: str) -> bool:
        """Says whether some operator of that symbol has an overload for operands that are not const."""
        if symbol not in self._mutable:
            bodies = {body for file in self._files for body in file.paired.get(symbol, ())}
            declared = (each for body in bodies for each in body.symbols("operator" + symbol))
            self._mutable[symbol] = any(map(_takes_mutable, declared))
        return self._mutable[symbol]

    def has_own_negation(self, place: Place) -> bool:
        """Says whether the project has an `operator!` that may disagree with a cast to `bool`."""
        if self._negates is None:
            libraries = place.view.project.library_index.namespaces
            bodies = (body for file in self._files for body in file.negating)
            self._negates = any(
                each.declaration.kind != "function"
                or declared_type(each, (), place).kind == "bool"
                or _gives_other_truth(each, place)
                for body in bodies
                if body.namespace.qualified_name.partition("::")[0] not in libraries
                for each in body.symbols("operator!")
                if not _negates_its_number(each, place)
            )
        return self._negates

    def takes_pointer(self, symbol: str) -> bool:
        return any(symbol in file.pointing for file in self._files)

    def declares(self, symbol: str) -> bool:
        return any(symbol in file.symbols for file in self._files)

    def has_other_result(self, symbol: str, place: Place) -> bool:
        """Says whether some operator of that symbol gives a class, even one that cannot be tested."""
        declared = (each for file in self._files for each in file.by_symbol.get(symbol, ()))
        functions = (each for each in declared if each.declaration.kind == "function")
        return any(declared_type(each, (), place).is_class for each in functions)

    def may_be_called(self, symbol: str, place: Place) -> bool:
        """Says whether some operator of that symbol gives a result other than `bool` that can be tested."""
        if symbol not in self._verdicts:
            declared = (each for file in self._files for each in file.by_symbol.get(symbol, ()))
            self._verdicts[symbol] = any(_gives_other_truth(each, place) for each in declared)
        return self._verdicts[symbol]


def _of_own_file(view: View) -> _OddOperators:
    return _OddOperators(view.table)


def _negates_its_number(operator: Symbol, place: Place) -> bool:
    """Says whether it is like `bool operator!(Mode mode) { return !static_cast<int>(mode); }`."""
    parameters, body = operator.declaration.parameters, operator.body
    returned = returned_expression(operator, place) if body and len(body.statements) == 1 else None
    if returned is None or len(parameters) != 1:
        return False
    steps = returned[0].walk()
    kinds = [step.op if step.kind == "unary" else step.kind for step in steps]
    is_so = kinds in (["not", "cast", "name"], ["cast", "not", "cast", "name"])
    return is_so and steps[-1].text == parameters[0].name and type_of(steps[-1], returned[1]).kind == "enum"


def _takes_mutable(operator: Symbol) -> bool:
    declaration = operator.declaration
    if declaration.kind != "function":
        return False
    is_method = operator.home.context == "class" and "friend" not in declaration.traits
    return (is_method and "const-method" not in declaration.traits) or any(
        each.type.layers == "&" and not each.type.is_const and "rvalue" not in each.traits
        for each in declaration.parameters
    )


def depends_on_const(operator: str, place: Place) -> bool:
    """Says whether a class in view compares in another way when it is not const, as it was for the macro."""
    return place.view.analysis(_OddOperatorsInView).may_take_mutable(operator)


def may_take_zero_for_null(operator: str, type_: Type, place: Place) -> bool:
    """Says whether `x == 0` may run an overload for pointers, which the macro's `const int&` could not."""
    is_object = type_.kind in ("class", "unknown")
    return is_object and place.view.analysis(_OddOperatorsInView).takes_pointer(operator)


def may_negate_by_itself(type_: Type, place: Place) -> bool:
    """Says whether `!x` may run the project's `operator!`, which may disagree with its `operator bool`."""
    try:
        if not type_.is_known:
            return place.view.analysis(_OddOperatorsInView).has_own_negation(place)
        return any(each.symbol for each in overloads("not", [type_], place))
    except TooDeep:
        return True


def may_compare_by_itself(operator: str, operands: list[Type], place: Place) -> bool:
    """Says whether a comparison of a library's classes may run an operator of the project's."""
    try:
        return replaces_library_operator(operator, operands, place)
    except TooDeep:
        return True


def may_test_null_by_itself(type_: Type, place: Place) -> bool:
    """Says whether `!p`, `p == nullptr` and `nullptr != p` may disagree, as the project overloads one."""
    return type_.is_class and any(
        may_compare_by_itself(operator, operands, place)
        for operator in ("==", "!=")
        for operands in ([type_, NULL], [NULL, type_])
    )


def has_plain_logic(operand: Expr, place: Place) -> bool:
    """Says whether `operand && "text"` is sure to be as true as the check of `operand` alone."""
    if _is_logic(operand, place):
        return True
    type_ = type_of(operand, place)
    if type_.is_known and type_.kind not in ("class", "enum"):
        return True
    operators = place.view.analysis(_OddOperatorsInView)
    return not any(map(operators.declares, ("&&", "||", "!")))


def _gives_other_truth(operator: Symbol, place: Place) -> bool:
    if operator.declaration.kind != "function" or "deleted" in operator.declaration.traits:
        return False
    result = declared_type(operator, (), place)
    if result.kind == "class":
        ways = (
            each
            for name in ("operatorbool", "operator!", CONVERSION)
            for each in of_class(result, name, place)
        )
        # A mutex has an `operator!` that returns the mutex, for thread annotations. That leads to no test.
        return any(each.symbol is not operator for each in ways)
    return result.kind != "bool" and (result.is_known or operator.declaration.type.is_auto)


def gives_bool(operation: Expr, place: Place) -> bool:
    """Says whether the operation gives a `bool`. With an unknown type, every visible overload must."""
    types = [type_of(operand, place) for operand in operation.args]
    if all(type_.is_scalar and type_.kind != "enum" for type_ in types):
        return True
    if operation.op in ("and", "or", "not") and all(_is_logic(each, place) for each in operation.args):
        return True
    try:
        if all(type_.is_known for type_ in types):
            found = [each for each in overloads(operation.op, types, place) if each.symbol]
            if found and all(
                each.symbol and declared_type(each.symbol, each.bindings, place).kind == "bool"
                for each in found
            ):
                return True
            if found or not any(type_.kind in ("class", "enum") for type_ in types):
                return not found
        symbol = _SPELLINGS.get(operation.op, operation.op)
        return not place.view.analysis(_OddOperatorsInView).may_be_called(symbol, place)
    except TooDeep:
        return False


def may_give_an_object(operation: Expr, place: Place) -> bool:
    """Says whether `a || b` on unknown types may build an object, which a check can compare but not test."""
    if all(_is_logic(operand, place) for operand in operation.args):
        return False
    try:
        symbol = _SPELLINGS.get(operation.op, operation.op)
        return place.view.analysis(_OddOperatorsInView).has_other_result(symbol, place)
    except TooDeep:
        return True


def _is_logic(expr: Expr, place: Place) -> bool:
    is_operation = expr.kind in ("unary", "binary") and expr.op in (*COMPARISONS, *_SPELLINGS)
    return gives_bool(expr, place) if is_operation else type_of(expr, place).is_number
