"""Finds the functions that a call may run, and the type that it returns.

If several overloads could apply, the type is known only as far as they agree on it.
"""

from macromigrate.cpp.semantic import inference, lookup, members, operators, resolution
from macromigrate.cpp.semantic.place import MOST_OVERLOADS, TYPE_KINDS, UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import BUILT_IN, UNKNOWN, Bindings, Type, agreed
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.expressions import callee_of, is_parenthesized, name_in, parse
from macromigrate.cpp.syntax.file import Define, substituted
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.type_names import TypeName, read_type_name, written_type
from macromigrate.expr import Expr


def arguments_of(call: Expr) -> tuple[Expr, ...]:
    """Returns the arguments of a call, without the object that a method or a subscript is applied to."""
    return call.args if call.kind == "call" else call.args[1:]


def callees(call: Expr, place: Place) -> list[Found]:
    """Returns the functions that a call, a method or a subscript may run.

    For `object(x)`, these are the overloads of the object's `operator()`.
    """
    found = place.callees.get(call.text)
    if found is None:
        found = _candidates(call, place)
        if len(found) > 1 and not arguments_of(call) and not call.op.endswith(">"):
            found = [each for each in found if not _needs_template_argument(each)] or found
        found = place.callees[call.text] = _viable(found, arguments_of(call), place)
    return found


def _needs_template_argument(found: Found) -> bool:
    """Says whether a function is like `template <class T> T get();`, which a plain `get()` cannot call."""
    function = found.symbol.declaration if found.symbol and found.kind == "function" else None
    first = function.template[0] if function and function.template and not function.qualifier else None
    return first is not None and first.kind == "type-parameter" and not (first.type.path or first.traits)


def _candidates(call: Expr, place: Place) -> list[Found]:
    """Returns every declaration that the called name may mean, whether or not the arguments fit it."""
    if call.kind == "index":
        return lookup.inside(inference.infer(call.args[0], place), "operator[]", place)
    if call.kind == "call" and place.is_macro(call.op.partition("<")[0].rpartition(":")[2]):
        return [UNSEEN]
    found = inference.declarations_of(call, place)
    if (
        (callable_ := _called_object(call, found, place))
        and callable_.kind != "callable"
        and callable_.is_class
    ):
        return lookup.inside(callable_, "operator()", place)
    is_free = all(
        each.kind == "function" and each.symbol and each.symbol.home.context == "namespace" for each in found
    )
    is_unqualified = call.kind == "call" and len(name_in(call).path) == 1
    if is_unqualified and call.args and is_free and not names_built_in_type(call, place):
        return found + _by_arguments(call, found, place)
    return found


def names_built_in_type(call: Expr, place: Place) -> bool:
    """Says whether the call is a cast such as `int(x)` or `size_t(x)`."""
    path = name_in(call).path if call.kind == "call" else ()
    return len(path) == 1 and (path[0].name in BUILT_IN or path[0].name in place.view.project.fixed_names)


def _called_object(call: Expr, found: list[Found], place: Place) -> Type | None:
    """Returns the type of what is called if that is an object, such as a `std::function`, and else None."""
    if found and all(each.kind == "variable" for each in found):
        return agreed(
            [resolution.declared_type(each.symbol, each.bindings, place) for each in found if each.symbol]
        )
    if call.kind == "call" and call.op.endswith((")", "]")):  # An example is `(*matrix)(0, 1)`.
        return inference.infer(callee_of(call), place)
    return None


def _by_arguments(call: Expr, found: list[Found], place: Place) -> list[Found]:
    """Returns the functions that argument-dependent lookup may add to those already found."""
    name, types = name_in(call).path[0].name, [inference.infer(argument, place) for argument in call.args]
    is_c_function = all(
        each.symbol and each.symbol.is_from_library and not each.symbol.home.parent for each in found
    )
    if all(type_.is_number for type_ in types) or (
        found and is_c_function and not any(each.is_class for each in types)
    ):
        return []
    is_generic = not all(type_.is_fully_known for type_ in types) and is_in_template(place)
    namesakes = place.view.symbols(name)
    if is_generic or len(namesakes) > 2 * MOST_OVERLOADS:
        return [UNSEEN]  # Whoever instantiates a template may bring any overload.
    classes = [
        base for type_ in types for named in _classes_in(type_) for base in members.bases_of(named, place)
    ]
    seen = {each.symbol for each in found}
    homes = {symbol.home.namespace.qualified_name for each in classes for symbol in each.symbols[:1]}
    if _bring_only_their_homes(types, classes):
        namesakes = [symbol for symbol in namesakes if symbol.home.namespace.qualified_name in homes]
    added = [
        Found(symbol, certain=False)
        for symbol in namesakes
        if symbol.declaration.kind in ("function", "opaque") and not symbol.declaration.qualifier
        if symbol not in seen
    ]
    friends = [friend for each in classes for friend in members.friends_of(each, name, place)]
    if found or friends or any(each.symbol and each.symbol.home.qualified_name in homes for each in added):
        return added + friends
    return []  # No visible function of that name fits, so the call means one that we do not see.


def _bring_only_their_homes(types: list[Type], classes: list[Type]) -> bool:
    """Says whether the arguments are known so well that they bring no namespace but their classes'."""
    is_plain = all(each.is_fully_known and each.element.kind != "function" for each in types)
    return is_plain and all(
        not each.outer and any(symbol.braces and not symbol.is_from_library for symbol in each.symbols)
        for each in classes
    )


def _classes_in(type_: Type) -> list[Type]:
    """Returns the classes and enums that a type mentions: `vector` and `Node` for `std::vector<Node*>`."""
    found = [type_]
    for each in found:
        found += each.arguments
    return [each for each in found if each.symbols]


def is_in_template(place: Place) -> bool:
    """Says whether the place is in a template, a generic lambda or a #define, where types vary by use."""
    body: Body | None = place.body
    while body and body.context != "namespace":
        if "template" in body.scope.head or (
            body.scope.kind in ("lambda", "function") and "auto" in body.scope.head.rpartition("(")[2]
        ):
            return True
        if body.parent is None:
            return True
        body = body.parent
    return False


def _viable(found: list[Found], arguments: tuple[Expr, ...], place: Place) -> list[Found]:
    """Drops the overloads that a call cannot mean.

    These take another count of arguments, or lose to an exact match, as `f(double)` does to `f(int)` in
    `f(1)`.
    """
    if len(found) < 2:
        return found
    if len(found) > MOST_OVERLOADS:
        return [UNSEEN]
    functions = [each.symbol.declaration for each in found if each.symbol and each.kind == "function"]
    if not any(argument.op == "parameter_pack_expansion" for argument in arguments):
        found = [
            each
            for each in found
            if not each.symbol or each.kind != "function" or _takes(each.symbol.declaration, len(arguments))
        ]
    if len(functions) < 2 or not arguments:
        return found
    types = [inference.infer(argument, place) for argument in arguments]
    if not all(type_.is_number and not type_.is_bit_field for type_ in types):
        return found
    exact = [each for each in found if _takes_exactly(each, types, place)]
    return [
        each for each in found if each in exact or not any(_beats(winner, each, place) for winner in exact)
    ]


def _beats(winner: Found, rival: Found, place: Place) -> bool:
    """Says whether an exact match rules out a rival, for which it must be callable wherever the rival is."""
    one, other = winner.symbol, rival.symbol
    if not (one and other) or rival.kind != "function" or other.declaration.template:
        return False
    if _needs_mutable_object(winner) and not _needs_mutable_object(rival):
        return False
    return winner.certain or is_declared_with(one, other, place)


def is_declared_with(one: Symbol, other: Symbol, place: Place) -> bool:
    """Says whether `one` is visible wherever `other` is, because they share a scope and an #if branch.

    A declaration that comes after the place is not visible.
    """
    file = one.home.table.file
    is_late = one.home.table is place.body.table and one.at > place.at
    return one.home is other.home and not is_late and file.branch_at(one.at) is file.branch_at(other.at)


def _needs_mutable_object(function: Found) -> bool:
    """Says whether a function is a method that cannot be called on a const object."""
    symbol = function.symbol
    if symbol is None or symbol.home.context != "class":
        return False
    return symbol.declaration.traits.isdisjoint(("const-method", "static", "friend"))


def parameter_types(function: Found, place: Place) -> list[Type]:
    symbol = function.symbol
    if symbol is None:
        return []
    if symbol.parameter_types is not None and not function.bindings:
        return symbol.parameter_types
    there = place.of(symbol, function.bindings)
    with place.view.project.depth:
        types = [resolution.resolve(each.type, there) for each in symbol.declaration.parameters]
    # The types in a template depend on the file that uses it, so only those of other functions are cached.
    if not there.bindings:
        symbol.parameter_types = types
    return types


def definitions_of(function: Found, place: Place) -> list[Found]:
    """Returns the function if it has a body, or else its visible definitions, such as `int A::f() {`."""
    symbol = function.symbol
    if symbol is None or symbol.braces:
        return [function] if symbol else []
    namesakes = place.view.symbols(symbol.declaration.name)
    return [
        Found(other) for other in namesakes[: 8 * MOST_OVERLOADS] if other.braces and _defines(other, symbol)
    ]


def _defines(definition: Symbol, declared: Symbol) -> bool:
    """Says whether a definition has the name and the signature of a declared function."""
    one, other = definition.declaration, declared.declaration
    name = declared.qualified_name
    return (
        [each.type for each in one.parameters] == [each.type for each in other.parameters]
        and ("const-method" in one.traits) == ("const-method" in other.traits)
        and (
            name == definition.qualified_name
            or (bool(one.qualifier) and name.endswith(f"::{definition.qualified_name}"))
        )
    )


def _takes(function: Declaration, count: int) -> bool:
    """Says whether a function can be called with this number of arguments."""
    parameters = function.parameters
    required = sum(not (parameter.value or "pack" in parameter.traits) for parameter in parameters)
    has_pack = any("pack" in parameter.traits for parameter in parameters)
    return "deleted" not in function.traits and required <= count and (has_pack or count <= len(parameters))


def _takes_exactly(found: Found, types: list[Type], place: Place) -> bool:
    """Says whether a function is no template, and takes exactly these types by value."""
    symbol = found.symbol
    if (
        not symbol
        or found.kind != "function"
        or symbol.declaration.template
        or len(symbol.declaration.parameters) < len(types)
    ):
        return False
    triples = zip(symbol.declaration.parameters, parameter_types(found, place), types, strict=False)
    return all(
        not written.type.layers and taken.spelling == given.spelling for written, taken, given in triples
    )


def result_of(call: Expr, place: Place) -> Type:
    """Returns the type of a call's result, which for `Size(2, 3)` is the class that it constructs."""
    path = name_in(call).path
    if call.kind == "call":
        if call.op == "typeid":
            return resolution.resolve(read_type_name("std::type_info&"), place)
        if path and path[0].name == "dynamic_cast" and path[0].arguments:
            return resolution.resolve(path[0].arguments[0], place)
        if names_built_in_type(call, place):
            return resolution.type_named(path, place)
        if [step.name for step in path] == ["std", "get"] and len(call.args) == 1:
            return _element_of_tuple(inference.infer(call.args[0], place), path[1].arguments or ())
        if defines := place.view.defines(call.op):
            return agreed([_result_of_macro(define, call, place) for define in defines])
    found = callees(call, place)
    written = path[-1].arguments if path else None
    explicit = (
        None if written is None else tuple([resolution.resolve(argument, place) for argument in written])
    )
    if found and all(each.kind in TYPE_KINDS for each in found):
        return resolution.as_type(found, explicit, place) if call.kind == "call" else UNKNOWN
    if found and all(each.kind == "variable" for each in found):
        if (
            len(found) == 1
            and (variable := found[0].symbol)
            and (result := _result_of_lambda(variable, place))
        ):
            return result
        called = _called_object(call, found, place) or UNKNOWN
        function = called.element if called.kind in ("pointer", "callable") else called
        return function.element if function.kind == "function" else UNKNOWN
    results = (_returned(each, explicit or (), arguments_of(call), place) for each in found)
    return agreed([each for each in results if each])


def _result_of_macro(define: Define, call: Expr, place: Place) -> Type:
    """Returns the type of a macro's call, if it expands to one call or parenthesis that gives a number."""
    parameters, body = define.parameters or (), define.body.strip()
    if len(parameters) != len(call.args) or not parameters or "#" in body or call.op in place.parameters:
        return UNKNOWN
    expanded = parse(substituted(define, [argument.text for argument in call.args]).strip())
    if not (expanded.kind == "call" or is_parenthesized(body)) or call.op in WORD.findall(body):
        return UNKNOWN
    with place.view.project.depth:
        result = inference.infer(expanded, place)
    return result.as_value() if result.is_number and not result.is_reference else UNKNOWN


def _element_of_tuple(holder: Type, wanted: tuple[TypeName, ...]) -> Type:
    """Returns the type of `std::get<1>(holder)`."""
    index = wanted[0].path[0].name if wanted and wanted[0].path else ""
    if (
        holder.name not in ("std::pair", "std::tuple")
        or not index.isdigit()
        or int(index) >= len(holder.arguments)
    ):
        return Type("unknown", may_not_copy=True)
    return holder.arguments[int(index)]._replace(is_reference=True)


def _result_of_lambda(variable: Symbol, place: Place) -> Type | None:
    """Returns the type of `step()` after `auto step = [] { return 1; };` in a function."""
    value, home = variable.declaration.value_node, variable.home
    is_auto = variable.declaration.type.is_auto and home.context == "block"
    if not (is_auto and value and value.type == "lambda_expression"):
        return None
    body, head = (
        home.body_at(home.function.span(value.children[-1])[0]),
        value.child_by_field_name("declarator"),
    )
    there = place.inside(body, body.scope.opening + 1)
    with place.view.project.depth:
        for part in head.named_children if head else ():
            if part.type == "trailing_return_type":
                return resolution.resolve(written_type(part.named_children[0]), there)
        return inference.first_returned(body, there).as_value()


def result_of_method(holder: Type, name: str, arguments: tuple[Expr, ...], place: Place) -> Type:
    """Returns the result of a method that C++ calls implicitly, as `for` calls `begin`."""
    if not holder.is_class:
        return Type("unknown", may_not_copy=holder.may_not_copy)
    found = _viable(lookup.inside(holder, name, place), arguments, place)
    return agreed([result for each in found if (result := _returned(each, (), arguments, place))])


def result_of_operator(operator: str, operands: list[Type], place: Place) -> Type | None:
    """Returns what the project's overloads of an operator give for these operands, or None if it has none."""
    found = operators.overloads(operator, operands, place)
    if not found:
        return None
    if not any(operators.surely_takes(each, operands, place) for each in found):
        return UNKNOWN
    results = (
        resolution.declared_type(each.symbol, each.bindings, place)
        if each.symbol and each.kind == "function"
        else UNKNOWN
        for each in found + operators.for_any_type(operator, place)
    )
    return agreed(list(results))


def _returned(
    found: Found, explicit: tuple[Type, ...], arguments: tuple[Expr, ...], place: Place
) -> Type | None:
    """Returns what one overload gives, or None if the arguments or its `enable_if` surely rule it out."""
    if (
        found.symbol is None
        or found.kind != "function"
        or not _takes(found.symbol.declaration, len(arguments))
    ):
        return UNKNOWN
    function = found.symbol.declaration
    own = resolution.bind(function.template, explicit)
    if len(explicit) < len(own):
        own = own[: len(explicit)] + _deduced(function, own[len(explicit) :], arguments, place)
    passed = zip(function.parameters, arguments, strict=False) if function.template and not explicit else ()
    if not all(_may_be_deduced(each, found.symbol, argument, place) for each, argument in passed):
        return None
    if any(_is_disabled(each.type, found.symbol, found.bindings + own, place) for each in function.template):
        return None
    return resolution.declared_type(found.symbol, found.bindings + own, place)


def _may_be_deduced(parameter: Declaration, function: Symbol, argument: Expr, place: Place) -> bool:
    """Says whether an argument may fit a parameter such as `Box<T>&`, which takes only a box or its heir."""
    path = parameter.type.path
    held = {each.path[0].name for each in path[-1].arguments or () if len(each.path) == 1} if path else set()
    if parameter.type.layers not in ("", "&") or held.isdisjoint(
        each.name for each in function.declaration.template
    ):
        return True
    wanted, given = lookup.find(path, place.of(function), types_only=True), inference.infer(argument, place)
    if not (wanted and given.kind == "class" and all(each.kind == "class" for each in wanted)):
        return True
    bases = members.bases_of(given, place)
    is_seen = all(base.is_class and resolution.definitions(base, place) for base in bases)
    return not is_seen or any(base.name.rpartition(":")[2] == path[-1].name for base in bases)


def _is_disabled(written: TypeName, function: Symbol, bindings: Bindings, place: Place) -> bool:
    """Says whether a type is `enable_if_t<is_same_v<A, B>>`, for an A and a B that surely differ."""
    steps = {step.name: step.arguments for step in written.path}
    condition = steps.get("enable_if_t") or steps.get("enable_if")
    steps = {step.name: step.arguments for step in condition[0].path} if condition else {}
    compared = steps.get("is_same_v") or steps.get("is_same")
    if not compared or len(compared) != 2:
        return False
    there = place.of(function, bindings)
    return resolution.surely_differ(*(resolution.resolve(each, there) for each in compared))


def _deduced(function: Declaration, unbound: Bindings, arguments: tuple[Expr, ...], place: Place) -> Bindings:
    """Deduces template parameters from the arguments, but only for a plain `T`, `T&`, `T*` or `Box<T>`."""
    deduced = dict(unbound)
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        path, layers = parameter.type.path, parameter.type.layers
        if "pack" in parameter.traits:
            break
        if path and path[-1].arguments and layers in ("", "&"):
            given = inference.infer(argument, place)
            for written, held in zip(path[-1].arguments, given.arguments, strict=False):
                name = written.path[0].name if len(written.path) == 1 and not written.layers else ""
                if (
                    given.name.rpartition(":")[2] == path[-1].name
                    and deduced.get(name) is UNKNOWN
                    and not written.path[0].arguments
                ):
                    deduced[name] = held
        if len(path) != 1 or path[0].arguments is not None or deduced.get(path[0].name) is not UNKNOWN:
            continue
        given = inference.infer(argument, place)
        if layers == "*" and given.kind == "pointer":
            deduced[path[0].name] = given.element
        elif not layers or (layers == "&" and given.kind != "array"):
            deduced[path[0].name] = given.as_value()
    return tuple(deduced.items())
