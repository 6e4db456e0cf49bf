"""Which functions a call may run, and what it returns. Overloads that could apply must agree."""

from macromigrate.cpp.semantic import inference, lookup, resolution
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.semantic.types import BUILT_IN, UNKNOWN, Bindings, Type, agreed
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.type_names import read_type_name
from macromigrate.expr import Expr

_MOST_OVERLOADS = 32


def arguments_of(call: Expr) -> tuple[Expr, ...]:
    return call.args if call.kind == "call" else call.args[1:]


def callees(call: Expr, place: Place) -> list[Found]:
    """The declarations that a call, a method or a subscript may mean. For `object(x)`, its `operator()`."""
    found = place.callees.get(call.text)
    if found is None:
        found = _candidates(call, place)
        if len(found) > 1 and not arguments_of(call) and not call.op.endswith(">"):
            found = [each for each in found if not _needs_template_argument(each)] or found
        found = place.callees[call.text] = _viable(found, arguments_of(call), place)
    return found


def _needs_template_argument(found: Found) -> bool:
    """`template <class T> T get();`, when it is called as `get()`."""
    function = found.symbol.declaration if found.symbol and found.kind == "function" else None
    first = function.template[0] if function and function.template and not function.qualifier else None
    return first is not None and first.kind == "type-parameter" and not (first.type.path or first.traits)


def _candidates(call: Expr, place: Place) -> list[Found]:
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
    is_free = all(each.symbol and each.symbol.home.context == "namespace" for each in found)
    if (
        call.kind == "call"
        and call.args
        and "::" not in call.op
        and is_free
        and found
        and found[0].kind == "function"
    ):
        return found + _by_arguments(call, found, place)
    return found


def _called_object(call: Expr, found: list[Found], place: Place) -> Type | None:
    """The type of what is called, if that is an object and not a function."""
    if found and all(each.kind == "variable" for each in found):
        return agreed(
            [resolution.declared_type(each.symbol, each.bindings, place) for each in found if each.symbol]
        )
    if call.kind == "call" and call.op.endswith((")", "]")):  # `(*matrix)(0, 1)`
        return inference.infer(parse(call.op), place)
    return None


def _by_arguments(call: Expr, found: list[Found], place: Place) -> list[Found]:
    """The namesakes that the arguments' own namespaces may add."""
    types = [inference.infer(argument, place) for argument in call.args]
    if all(type_.is_number for type_ in types):
        return []
    if not all(type_.is_fully_known for type_ in types) and is_in_template(place):
        return [UNSEEN]  # Whoever instantiates it may bring any overload.
    seen = {each.symbol for each in found}
    return [
        Found(symbol)
        for symbol in place.view.symbols(call.op.partition("<")[0])
        if symbol.declaration.kind == "function" and not symbol.declaration.qualifier and symbol not in seen
    ]


def is_in_template(place: Place) -> bool:
    """Or in a #define or a generic lambda, which also mean something else for each user."""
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
    if len(found) < 2:
        return found
    if len(found) > _MOST_OVERLOADS:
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
    # A template, or something that we cannot read, may fit as well.
    rivals = [
        each
        for each in found
        if not each.symbol or each.kind != "function" or each.symbol.declaration.template
    ]
    return exact + rivals if exact else found


def _takes(function: Declaration, count: int) -> bool:
    parameters = function.parameters
    required = sum(not (parameter.value or "pack" in parameter.traits) for parameter in parameters)
    has_pack = any("pack" in parameter.traits for parameter in parameters)
    return "deleted" not in function.traits and required <= count and (has_pack or count <= len(parameters))


def _takes_exactly(found: Found, types: list[Type], place: Place) -> bool:
    symbol = found.symbol
    if (
        not symbol
        or found.kind != "function"
        or symbol.declaration.template
        or len(symbol.declaration.parameters) < len(types)
    ):
        return False
    there = place.of(symbol, found.bindings)
    pairs = zip(symbol.declaration.parameters, types, strict=False)
    return all(
        not parameter.type.layers and resolution.resolve(parameter.type, there).spelling == type_.spelling
        for parameter, type_ in pairs
    )


def result_of(call: Expr, place: Place) -> Type:
    path = read_type_name(call.op).path
    if call.kind == "call":
        if call.op == "typeid":
            return resolution.resolve(read_type_name("std::type_info&"), place)
        if call.op.startswith("dynamic_cast<"):
            return resolution.resolve(read_type_name(call.op[len("dynamic_cast<") : -1].strip()), place)
        if len(path) == 1 and (path[0].name in BUILT_IN or path[0].name in place.view.project.fixed_names):
            return resolution.type_named(path, place)
    found = callees(call, place)
    written = path[-1].arguments if path else None
    explicit = (
        None if written is None else tuple([resolution.resolve(argument, place) for argument in written])
    )
    if found and all(each.kind in ("class", "enum", "alias", "type-parameter") for each in found):
        return resolution.as_type(found, explicit, place) if call.kind == "call" else UNKNOWN
    if found and all(each.kind == "variable" for each in found):
        called = _called_object(call, found, place) or UNKNOWN
        function = called.element if called.kind in ("pointer", "callable") else called
        return function.element if function.kind == "function" else UNKNOWN
    return agreed([_returned(each, explicit or (), arguments_of(call), place) for each in found])


def result_of_method(holder: Type, name: str, arguments: tuple[Expr, ...], place: Place) -> Type:
    """For the methods that syntax calls, such as `operator*`, or `begin` in a `for`."""
    if not holder.is_class:
        return Type("unknown", may_not_copy=holder.may_not_copy)
    found = _viable(lookup.inside(holder, name, place), arguments, place)
    return agreed([_returned(each, (), arguments, place) for each in found])


def _returned(found: Found, explicit: tuple[Type, ...], arguments: tuple[Expr, ...], place: Place) -> Type:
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
    return resolution.declared_type(found.symbol, found.bindings + own, place)


def _deduced(function: Declaration, unbound: Bindings, arguments: tuple[Expr, ...], place: Place) -> Bindings:
    """Only where a parameter is plainly `T`, `T&` or `T*`."""
    deduced = dict(unbound)
    for parameter, argument in zip(function.parameters, arguments, strict=False):
        path, layers = parameter.type.path, parameter.type.layers
        if "pack" in parameter.traits:
            break
        if len(path) != 1 or path[0].arguments is not None or deduced.get(path[0].name) is not UNKNOWN:
            continue
        given = inference.infer(argument, place)
        if layers == "*" and given.kind == "pointer":
            deduced[path[0].name] = given.element
        elif not layers or (layers == "&" and given.kind != "array"):
            deduced[path[0].name] = given.as_value()
    return tuple(deduced.items())
