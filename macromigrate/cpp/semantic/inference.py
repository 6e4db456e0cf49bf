"""Infers the type of an expression. `type_of` gives what the declarations prove, and otherwise UNKNOWN."""

import re

from macromigrate.cpp.semantic import calls, lookup, resolution
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.place import Found, Place
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import (
    BOOL,
    CHAR,
    DIFFERENCE,
    INT,
    NULL,
    SIZE,
    UNKNOWN,
    Type,
    agreed,
    arithmetic_result,
    compound,
    pointer_to,
    promoted,
    type_of_number,
)
from macromigrate.cpp.syntax.expressions import is_parenthesized, name_in, parse
from macromigrate.cpp.syntax.type_names import written_type
from macromigrate.expr import COMPARISONS, Expr
from macromigrate.text.search import holds

_ONE_CHARACTER = re.compile(r"'(?:[ -\[\]-~]|\\.|\\[0-7x][\da-fA-F]{1,2})'")
_WITH_PLAIN_OPERATORS = ("array", "string", "iterator", "smart", "owner", "container", "optional", "atomic")
_MOST_ARROWS = 4


def type_of(expr: Expr, place: Place) -> Type:
    """Returns the type of an expression, or UNKNOWN. Forms, messages, guards and lints all ask here."""
    try:
        return infer(expr, place)
    except TooDeep:
        place.types[expr.text] = UNKNOWN
        return UNKNOWN


def infer(expr: Expr, place: Place) -> Type:
    """Does the work of `type_of`, but raises TooDeep if the declarations are nested too deeply."""
    type_ = place.types.get(expr.text)
    if type_ is None:
        type_ = _infer(expr, place)
        if expr.text:
            place.types[expr.text] = type_
    return type_


def _infer(expr: Expr, place: Place) -> Type:
    match expr.kind:
        case "name":
            return _name(expr, place)
        case "number":
            return type_of_number(expr.text)
        case "member":
            return _variable(declarations_of(expr, place), place)
        case "method" | "call":
            return calls.result_of(expr, place)
        case "index":
            return _index(expr, place)
        case "cast":
            # In `(int)SUM`, the cast may hold for only the start of what the macro expands to.
            if expr.text.startswith("(") and _starts_with_macro(expr.args[0], place):
                return UNKNOWN
            return resolution.resolve(name_in(expr), place)
        case "unary":
            return _unary(expr, place)
        case "binary":
            return _binary(expr, place)
        case "string":
            return compound("array", CHAR) if expr.text.startswith(('"', 'R"')) else UNKNOWN
        case "char":
            return CHAR if _ONE_CHARACTER.fullmatch(expr.text) else UNKNOWN
        case "bool":
            return BOOL
        case "null":
            return NULL if expr.text == "nullptr" else UNKNOWN
    return _other(expr, place)


def _starts_with_macro(expr: Expr, place: Place) -> bool:
    while expr.args and expr.kind not in ("call", "cast", "binary", "other"):
        expr = expr.args[0]
    is_bare = expr.node is None or expr.node.parent.type != "parenthesized_expression"
    return is_bare and place.is_macro(expr.op if expr.kind == "call" else expr.text)


def declarations_of(expr: Expr, place: Place) -> list[Found]:
    """Returns the declarations that a name, a member, or the name in a call may refer to."""
    if expr.kind in ("member", "method") and expr.op.startswith("operator"):
        return lookup.inside(holder_of(expr, place), expr.op.replace(" ", ""), place)
    written = name_in(expr)
    if expr.kind in ("name", "call"):
        return [] if written.layers else lookup.find(written.path, place)
    if len(written.path) != 1 or _is_replaced(written.path[0].name, expr.kind == "method", place):
        return []
    return lookup.inside(holder_of(expr, place), written.path[0].name, place)


def _is_replaced(name: str, is_called: bool, place: Place) -> bool:
    """Says whether the preprocessor replaces the name. `#define f(x)` replaces `f` only in a call."""
    defines = place.view.defines(name)
    return name in place.parameters or any(is_called or define.parameters is None for define in defines)


def holder_of(member: Expr, place: Place) -> Type:
    """Returns the class in which `a.b` or `a->b` looks for `b`."""
    holder = infer(member.args[0], place)
    if not member.by_arrow:
        return holder
    for _ in range(_MOST_ARROWS):
        if not holder.is_class:
            break
        holder = calls.result_of_method(holder, "operator->", (), place)
    return holder.element if holder.kind in ("pointer", "array") else UNKNOWN


def _name(expr: Expr, place: Place) -> Type:
    if expr.text == "this":
        return pointer_to(enclosing_class(place))
    if expr.text == "__LINE__":
        return INT
    if _is_replaced(expr.text.rpartition(":")[2], False, place):
        return _constant_macro(expr.text, place)
    return _variable(declarations_of(expr, place), place)


def _constant_macro(name: str, place: Place) -> Type:
    """Returns the type of a macro such as `#define MAX_RANK 8` or `#define LIMIT (1 << 20)`.

    A macro that holds more than literals is unknown, since its type depends on where it is expanded.
    """
    bodies = [define.body.strip() for define in place.view.defines(name) if name not in place.parameters]
    types = []
    for body in bodies:
        value = parse(body)
        is_constant = value.is_literal or (is_parenthesized(body) and all(
            part.is_literal or part.kind in ("unary", "binary") for part in value.walk()
        ))  # fmt: skip
        types.append(infer(value, place) if is_constant and value.kind != "char" else UNKNOWN)
    return agreed(types)


def _variable(found: list[Found], place: Place) -> Type:
    types = []
    for each in found:
        if each.symbol and each.kind == "variable":
            types.append(resolution.declared_type(each.symbol, each.bindings, place))
        elif each.symbol and each.kind == "enumerator":
            types.append(_enumerator(each.symbol, place))
        else:
            types.append(UNKNOWN)
    return agreed(types)


def _enumerator(symbol: Symbol, place: Place) -> Type:
    owner = symbol.home.owner
    return resolution.class_type(owner, (), None, place) if owner.declaration.kind == "enum" else UNKNOWN


def enclosing_function(place: Place) -> Body | None:
    """Returns the body of the function around the place, passing over any lambdas."""
    body: Body | None = place.body
    while body and body.scope.kind != "function":
        body = body.parent if body.context == "block" else None
    return body


def enclosing_class(place: Place) -> Type:
    function = enclosing_function(place)
    if function is None or function.parent is None:
        return UNKNOWN
    if function.owner.declaration.qualifier:
        owner = lookup.owner_of(function, place)
        return owner if owner.is_class else UNKNOWN
    if function.parent.context != "class" or function.parent.owner.declaration.kind != "class":
        return UNKNOWN
    return resolution.class_type(function.parent.owner, (), None, place)


def deduce(symbol: Symbol, place: Place) -> Type:
    """Returns the type of a variable or a result that is declared with `auto`, `auto*` or `auto&`."""
    declaration = symbol.declaration
    if declaration.kind == "function":
        given = first_returned(symbol.body, place) if symbol.body else UNKNOWN
    else:
        value = declaration.initializer
        given = infer(value, place) if value else UNKNOWN
    if "in-range" in declaration.traits:
        is_array = given.kind == "array"
        given = (
            given.element
            if is_array
            else dereferenced(calls.result_of_method(given, "begin", (), place), place)
        )
    if (index := declaration.binding_index) is not None:
        is_tuple = given.name in ("std::pair", "std::tuple") and index < len(given.arguments)
        return given.arguments[index] if is_tuple else _field_number(index, given, place)
    layers = declaration.type.layers
    if layers == "&":
        return given._replace(is_reference=True, is_bit_field=False)
    given = given.as_value()
    if layers:
        return given if given.kind == "pointer" else resolution.with_layers(UNKNOWN, declaration.type)
    return given._replace(is_volatile=True) if declaration.type.is_volatile else given


def _field_number(index: int, holder: Type, place: Place) -> Type:
    """Returns the type of the struct's field that a name in `auto [a, b] = holder;` is bound to.

    The names take the fields in order, unless a specialization of `std::tuple_size` says otherwise.
    """
    defined = resolution.definitions(holder, place) if holder.kind == "class" else []
    body = defined[0][0].body if len(defined) == 1 else None
    is_plain = body and body.table.path and not (body.macro_calls or body.owner.declaration.bases)
    if body and is_plain and not body.table.file.has_directive(body.scope.opening, body.scope.end):
        constructors = body.symbols(body.owner.declaration.name)
        declared = sorted(set(body.members).difference(constructors), key=lambda member: member.at)
        fields = [each for each in declared if "static" not in each.declaration.traits]
        is_described = any(holds(file.code, "tuple_size<") for file in place.view.files)
        if (
            not is_described
            and all(each.declaration.kind == "variable" for each in fields)
            and index < len(fields)
        ):
            return resolution.declared_type(fields[index], defined[0][1], place)
    return Type("unknown", may_not_copy=holder.is_known)


def first_returned(body: Body, place: Place) -> Type:
    """Returns the type of the first value that a body returns, from which an `auto` result is deduced.

    The type is unknown if `if constexpr` or an #if may drop that `return`.
    """
    scope, function = body.scope, body.function
    if function.mentions_between("constexpr", scope.opening, scope.end):
        return UNKNOWN
    if body.table.file.has_directive(scope.opening, scope.end):
        return UNKNOWN
    for at, keyword in function.mentions_between("return", scope.opening, scope.end):
        value = keyword and keyword.next_named_sibling
        if value and function.callable_at(at) is scope:
            return infer(function.expr(value), place.inside(body.body_at(at), at))
    return UNKNOWN


def returned_expression(function: Symbol, place: Place) -> tuple[Expr, Place] | None:
    """Returns what a function returns outside any inner block, with the place to read that from."""
    body = function.body
    if body is None or body.table.file.has_directive(body.scope.opening, body.scope.end):
        return None
    if body.code.find("if constexpr", body.scope.opening, body.scope.end) >= 0:
        return None
    for statement in body.statements:
        if statement.type == "return_statement" and statement.named_children:
            at = body.function.span(statement)[0]
            return body.function.expr(statement.named_children[0]), place.inside(body, at)
    return None


def dereferenced(holder: Type, place: Place) -> Type:
    if holder.kind in ("pointer", "array"):
        return holder.element._replace(is_reference=True)
    return calls.result_of_method(holder, "operator*", (), place)


def _index(expr: Expr, place: Place) -> Type:
    holder = infer(expr.args[0], place)
    if holder.is_class:
        return calls.result_of_method(holder, "operator[]", expr.args[1:], place)
    return dereferenced(holder, place)


def _unary(expr: Expr, place: Place) -> Type:
    operand = infer(expr.args[0], place)
    if expr.op == "*":
        return dereferenced(operand, place)
    if expr.op != "&" and (overloaded := calls.result_of_operator(expr.op, [operand], place)):
        return overloaded
    if expr.op == "not":
        return BOOL if _has_plain_operators(operand) else UNKNOWN
    if expr.op == "&":
        is_plain = operand.is_known and "::" not in expr.args[0].text  # `&Pool::size` points to a member.
        is_overloaded = operand.is_class and any(
            each.symbol for each in lookup.inside(operand, "operator&", place)
        )
        return pointer_to(operand._replace(is_reference=False)) if is_plain and not is_overloaded else UNKNOWN
    return promoted(operand) if operand.is_number else UNKNOWN


def _has_plain_operators(type_: Type) -> bool:
    """Says whether `==`, `!` and the like surely give `bool` for this type, and not some class."""
    return type_.is_scalar or type_.kind in _WITH_PLAIN_OPERATORS


def _binary(expr: Expr, place: Place) -> Type:
    left, right = (infer(operand, place) for operand in expr.args)
    operator = expr.op
    if overloaded := calls.result_of_operator(operator, [left, right], place):
        return overloaded
    if operator in COMPARISONS or operator in ("and", "or"):
        return BOOL if _has_plain_operators(left) and _has_plain_operators(right) else UNKNOWN
    if operator == "<=>":
        return UNKNOWN
    if left.is_number and right.is_number:
        return promoted(left) if operator in ("<<", ">>") else arithmetic_result(left, right)
    if operator in ("+", "-") and left.kind in ("pointer", "array", "iterator"):
        if right.is_integral:
            return left.as_value()
        if operator == "-" and right.kind == left.kind:
            return DIFFERENCE
    if operator == "+" and all(side.kind in ("string", "char") or side.is_c_string for side in (left, right)):
        return next((side.as_value() for side in (left, right) if side.kind == "string"), UNKNOWN)
    return UNKNOWN


def _other(expr: Expr, place: Place) -> Type:
    """Returns the type of `sizeof`, `++`, `a = b`, `a, b`, `new Node(1)`, `Size{2, 3}` or `a ? b : c`."""
    if expr.op == "sizeof_expression":
        return SIZE
    if expr.op in ("update_expression", "assignment_expression"):
        operand = infer(expr.args[0], place)
        return operand if operand.is_scalar or operand.kind == "iterator" else UNKNOWN
    if expr.op == "comma_expression":
        dropped, result = (infer(part, place) for part in expr.args)
        return result if result.is_scalar and (dropped.is_scalar or dropped.kind == "void") else UNKNOWN
    if expr.op in ("new_expression", "compound_literal_expression"):
        made = resolution.resolve(written_type(expr.node.child_by_field_name("type")), place)
        is_array = expr.node.child_by_field_name("declarator")
        return made if expr.op != "new_expression" else UNKNOWN if is_array else pointer_to(made)
    if expr.op == "?" and len(expr.args) == 3:
        first, second = (infer(branch, place) for branch in expr.args[1:])
        if first.is_number and second.is_number and first.name != second.name:
            return arithmetic_result(first, second)
        return agreed(
            [first.as_value(), second.as_value()] if "array" in (first.kind, second.kind) else [first, second]
        )
    return UNKNOWN
