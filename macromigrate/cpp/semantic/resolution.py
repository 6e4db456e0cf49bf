"""Turns a type as it is written into the type that it means, through aliases and templates."""

from macromigrate.cpp.semantic import inference, lookup
from macromigrate.cpp.semantic.place import Found, Place
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.semantic.types import (
    BUILT_IN,
    UNKNOWN,
    Bindings,
    Type,
    TypeKind,
    agreed,
    compound,
    key_of,
    spelled,
    template_parameter,
)
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.type_names import Path, Segment, TypeName, named

_MOST_DEFINITIONS = 16
Definition = tuple[Symbol, Bindings]


def resolve(written: TypeName, place: Place) -> Type:
    if written.expression:
        type_ = inference.infer(parse(written.expression), place)._replace(is_bit_field=False)
    else:
        type_ = type_named(written.path, place)
    return with_layers(type_, written)


def with_layers(type_: Type, written: TypeName) -> Type:
    """Adds the written pointers, references, arrays and `volatile` to a type."""
    if written.is_volatile:
        type_ = type_._replace(is_volatile=True)
    for layer in written.layers:
        if layer == "&":
            type_ = type_._replace(is_reference=True)
        else:
            type_ = compound("pointer" if layer == "*" else "array" if layer == "[" else "function", type_)
    return type_._replace(is_volatile=True) if written.is_volatile else type_


def type_named(path: Path, place: Place) -> Type:
    if not path or (path[-1].name and place.is_macro(path[-1].name)):
        return UNKNOWN
    name, arguments = path[-1]
    # `::int32_t`, `int32_t` and `std::int32_t` are all the same type.
    if len(path) == 2 and not path[0].name and name in place.view.project.fixed_names:
        path = path[1:]
    if len(path) == 1:
        if name in BUILT_IN:
            return BUILT_IN[name]
        if name[:1].isdigit():
            return Type("constant", name, name)
        if name in place.view.project.fixed_names:
            path = (Segment("std"), *path)
    found = lookup.find(path, place, types_only=True)
    given = None if arguments is None else tuple([resolve(argument, place) for argument in arguments])
    return as_type(found, given, place)


def as_type(found: list[Found], arguments: tuple[Type, ...] | None, place: Place) -> Type:
    """Returns the type that the declarations of a name stand for, given any template arguments."""
    if len(found) > 1 and all(each.kind == "class" for each in found):
        found = sorted(found, key=lambda each: not _is_primary(each.symbol))
        symbols = tuple(each.symbol for each in found if each.symbol)
        if len({symbol.qualified_name for symbol in symbols}) == 1:
            return _one_type(found[0], arguments, place)._replace(symbols=symbols)
    return agreed([_one_type(each, arguments, place) for each in found])


def _is_primary(symbol: Symbol | None) -> bool:
    """Says whether the symbol defines a class, and is not a forward declaration or a specialization."""
    return symbol is not None and symbol.braces is not None and symbol.declaration.specialization is None


def _one_type(found: Found, arguments: tuple[Type, ...] | None, place: Place) -> Type:
    symbol = found.symbol
    if symbol is None:
        return found.type if found.type and arguments is None else UNKNOWN
    declaration = symbol.declaration
    if declaration.kind == "type-parameter":
        return template_parameter(declaration.name) if arguments is None else UNKNOWN
    if declaration.kind == "alias":
        if declaration.template and arguments is None:  # Without arguments, an alias template is no type.
            return UNKNOWN
        return declared_type(symbol, found.bindings + bind(declaration.template, arguments or ()), place)
    return (
        class_type(symbol, found.bindings, arguments, place)
        if declaration.kind in ("class", "enum")
        else UNKNOWN
    )


def class_type(symbol: Symbol, outer: Bindings, arguments: tuple[Type, ...] | None, place: Place) -> Type:
    """Returns the type of a class or an enum. `outer` binds the parameters of the templates around it."""
    name, template = symbol.qualified_name, symbol.declaration.template
    if symbol.declaration.kind == "opaque":
        return UNKNOWN
    if symbol.declaration.kind == "enum":
        return Type("enum", name, name, symbols=(symbol,))
    if arguments is None:  # The arguments are deduced, or are those of the template around the place.
        arguments = (UNKNOWN,) * len(template)
    if symbol.home.context == "namespace":
        outer = ()
    arguments = _with_defaults(symbol, outer, arguments, place)
    # The spelling of `Tree<int>::Node` must differ from that of `Tree<bool>::Node`.
    enclosing = tuple([type_ for _, type_ in outer])
    spelling = spelled(name, arguments + enclosing)
    kind: TypeKind = place.view.project.library_kinds.get(name, "class")
    if spelling[1] != arguments + enclosing:  # The spelling was too long, so it lost its arguments.
        return Type(kind, name, spelling[0], (UNKNOWN,) * len(arguments), (symbol,))
    return Type(kind, name, spelling[0], arguments, (symbol,), outer)


def _with_defaults(
    class_: Symbol, outer: Bindings, arguments: tuple[Type, ...], place: Place
) -> tuple[Type, ...]:
    """Adds the types that a template's remaining parameters have by default."""
    template = class_.declaration.template if class_.declaration.specialization is None else ()
    for parameter in template[len(arguments) :]:
        if parameter.kind != "type-parameter" or not parameter.type.path:
            break
        with place.view.project.depth:
            there = place.of(class_, outer + bind(template, arguments))
            arguments += (resolve(parameter.type, there),)
    return arguments


def bind(template: tuple[Declaration, ...], arguments: tuple[Type, ...]) -> Bindings:
    """Pairs a template's parameters with its arguments. A pack, or one with no argument, is unknown."""
    bindings = []
    for index, parameter in enumerate(template):
        is_given = index < len(arguments) and "pack" not in parameter.traits
        bindings.append((parameter.name, arguments[index] if is_given else UNKNOWN))
    return tuple(bindings)


def declared_type(symbol: Symbol, bindings: Bindings, place: Place) -> Type:
    """Returns the type of a variable, the type behind an alias, or the type that a function returns."""
    key = (symbol, key_of(bindings))
    type_ = place.view.declared_types.get(key) if bindings else symbol.resolved
    if type_ is not None:
        return type_
    declaration, there = symbol.declaration, place.of(symbol, bindings)
    with place.view.project.depth:
        if declaration.type.is_auto:
            type_ = inference.deduce(symbol, there)
        elif symbol.body and declaration.kind != "function":  # An example is `typedef struct { ... } Cell;`.
            type_ = with_layers(class_type(symbol.body.owner, bindings, (), there), declaration.type)
        elif declaration.type.expression and (body := symbol.body):  # `-> decltype(a + b)` sees parameters.
            type_ = resolve(declaration.type, there.inside(body, body.scope.opening + 1))
        else:
            type_ = resolve(declaration.type, there)
    if "bit-field" in declaration.traits:
        type_ = type_._replace(is_bit_field=True)
    if bindings:
        place.view.declared_types[key] = type_
    else:
        symbol.resolved = type_
    return type_


def definitions(type_: Type, place: Place) -> list[Definition]:
    """Returns the definitions that a class may have. Specializations and #if branches can give several."""
    symbols = [symbol for symbol in type_.symbols if symbol.braces]
    is_library = bool(symbols) and symbols[0].is_from_library
    if type_.symbols and not is_library and (type_.arguments or not symbols):
        # Where the type was named, it may have been only declared, or not yet specialized.
        symbols += (
            symbol
            for symbol in place.view.symbols(type_.symbols[0].declaration.name)
            if symbol.braces and symbol.declaration.kind in ("class", "enum") and symbol not in symbols
            if symbol.qualified_name == type_.name
        )
    found: list[Definition] = []
    for symbol in symbols if len(symbols) <= _MOST_DEFINITIONS else ():
        declaration = symbol.declaration
        if declaration.specialization is None:
            found.append((symbol, type_.outer + bind(declaration.template, type_.arguments)))
            continue
        matches = _matches(declaration.specialization, type_.arguments, place.of(symbol))
        if matches is not False:
            found.append((symbol, type_.outer + _bind_pattern(declaration, type_.arguments)))
        if matches and is_library:
            return found[-1:]
    return found


def _bind_pattern(specialization: Declaration, arguments: tuple[Type, ...]) -> Bindings:
    """Binds the parameters of a specialization that are a whole argument, as `T` is in `Box<T, void>`.

    Any other, such as the `T` of `Box<T*>`, is unknown.
    """
    pairs = list(zip(specialization.specialization or (), arguments, strict=False))
    return tuple(
        (name, next((given for written, given in pairs if written == named(name)), UNKNOWN))
        for name in (parameter.name for parameter in specialization.template)
    )


def _matches(pattern: tuple[TypeName, ...], arguments: tuple[Type, ...], place: Place) -> bool | None:
    """Says whether a specialization applies to these arguments, or returns None if that is not known."""
    with place.view.project.depth:
        wanted = [resolve(written, place) for written in pattern]
    pairs = list(zip(wanted, arguments, strict=False))
    if any(surely_differ(*pair) for pair in pairs):
        return False
    return (
        True if all(one.is_fully_known and one.spelling == other.spelling for one, other in pairs) else None
    )


def surely_differ(one: Type, other: Type) -> bool:
    """Says whether two types are known to be different.

    Whether `int64_t` is `long` depends on the platform, so integers count as different only by their sign.
    """
    if not (one.is_known and other.is_known):
        return False
    if one.kind == other.kind == "integer":
        return one.is_unsigned != other.is_unsigned
    return one.kind != other.kind or one.name != other.name
