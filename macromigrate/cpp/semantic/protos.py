"""Writes the declarations that protoc would generate for a `.proto` file, so that no build is needed.

`message Layer { optional int32 size = 1; }` gives a class with `bool has_size()` and `int32_t size()`.
Only what has been the same in every release of protoc is declared. The rest stays unknown.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from proto_schema_parser import ast

PROTO_SUFFIX, HEADER_SUFFIX = ".proto", ".pb.h"
_SCALARS = {
    **dict.fromkeys(("int32", "sint32", "sfixed32"), "int32_t"),
    **dict.fromkeys(("int64", "sint64", "sfixed64"), "int64_t"),
    **dict.fromkeys(("uint32", "fixed32"), "uint32_t"),
    **dict.fromkeys(("uint64", "fixed64"), "uint64_t"),
    **{name: name for name in ("bool", "float", "double")},
    **dict.fromkeys(("string", "bytes"), "std::string"),
}
_LIBRARY = "::google::protobuf"
# protoc renames a field that has one of these names.
_KEYWORDS = frozenset(
    """auto bool break case catch char class const continue default delete do double else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new operator private protected
    public register return short signed static struct switch template this throw true try typedef union
    unsigned using virtual void""".split()
)
_LARGEST = 1 << 20
# These declare nothing in C++. The parser refuses some of them, such as a comment among a field's options.
_NEEDLESS = re.compile(
    r"""  (?P<string> "(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+' )    # A string is kept, with all it holds.
        | //[^\n]*+ | /\*.*?(?:\*/|\Z)
        | \bimport\s+option\s*"[^"]*+"\s*;
        | \breserved\s+\w+(?:\s*,\s*\w+)*+\s*;
        | \b(?:export|local)\s+(?=(?:message|enum)\s+\w)
    """,
    re.S | re.X,
)


def proto_behind(include: str) -> str:
    """Returns `"a/b.proto"` for the include `"a/b.pb.h"`, and nothing for any other."""
    is_generated = include[:-1].endswith(HEADER_SUFFIX)
    return include[: -1 - len(HEADER_SUFFIX)] + PROTO_SUFFIX + include[-1] if is_generated else ""


def generated_header(proto: str) -> str:
    """Returns C++ for the text of a `.proto` file, or nothing if that has a mistake or is over 1 MiB."""
    from proto_schema_parser import ast

    file = _parsed(proto) if len(proto) < _LARGEST else None
    if file is None:
        return ""
    elements = file.file_elements
    imports = (each.name.removesuffix(PROTO_SUFFIX) for each in elements if isinstance(each, ast.Import))
    package = next((each.name for each in elements if isinstance(each, ast.Package)), "").replace(".", "::")
    # In an edition, a feature may make any string's getter return a view.
    declarations = "\n".join(_Writer(file.edition is None).declarations(elements, ""))
    includes = "".join(f'#include "{name}{HEADER_SUFFIX}"\n' for name in imports)
    return f"{includes}namespace {package} {{\n{declarations}\n}}\n"


def _parsed(proto: str) -> "ast.File | None":
    from proto_schema_parser.parser import Parser

    readers: list[Any] = []

    def keep_quiet(reader: Any) -> None:
        reader.removeErrorListeners()
        readers.append(reader)

    proto = _NEEDLESS.sub(lambda each: each["string"] or " ", proto)
    try:
        file = Parser(setup_lexer=keep_quiet, setup_parser=keep_quiet).parse(proto)
    except Exception:  # After a mistake, the parser may fail in any way while it builds its tree.
        return None
    return None if readers[-1].getNumberOfSyntaxErrors() else file


class _Writer:
    """Writes messages and enums as C++. Like protoc, it names a nested type `Outer_Inner`, with an alias."""

    def __init__(self, has_plain_strings: bool) -> None:
        self._has_plain_strings = has_plain_strings

    def declarations(self, elements: Sequence[object], prefix: str, aliases: str = "") -> Iterator[str]:
        """Yields the C++ for each message and enum among the elements.

        `aliases` holds the `using Inner = Outer_Inner;` lines of each message around them, each after a NUL,
        since a field may name those types.
        """
        from proto_schema_parser import ast

        for each in elements:
            if isinstance(each, ast.Enum):
                name, values = prefix + each.name, _values_of(each)
                own = f"{name}_" if prefix else ""
                yield f"enum {name} : int {{ {', '.join(own + value for value in values)} }};"
                yield f"bool {name}_IsValid(int); bool {name}_Parse(int, {name}*);"
                yield f"const std::string& {name}_Name(int);" if self._has_plain_strings else ""
            elif isinstance(each, (ast.Message, ast.Group)):
                name = prefix + each.name
                nested = [one for one in each.elements if isinstance(one, (ast.Message, ast.Group, ast.Enum))]
                own = "".join(f"using {one.name} = {name}_{one.name}; " for one in nested)
                yield from self.declarations(nested, f"{name}_", f"{aliases}\0{own}")
                yield self._message(name, each.elements, own, aliases)

    def _message(self, name: str, elements: Sequence[object], own: str, aliases: str) -> str:
        """Returns the class for one message.

        The aliases of the messages around it go into a chain of base classes, so that inner names hide outer
        ones.
        """
        bases, base = "", f"{_LIBRARY}::_Generated"
        for depth, outer in enumerate(aliases.split("\0")[1:]):
            bases += f"struct _{name}_{depth} : {base} {{ {outer} }}; "
            base = f"_{name}_{depth}"
        members = "\n".join(self._members(name, elements))
        return f"class {name}; {bases}class {name} final : public {base} {{ public: {own}\n{members} }};"

    def _members(self, message: str, elements: Sequence[object]) -> Iterator[str]:
        from proto_schema_parser import ast

        for each in elements:
            if isinstance(each, ast.Enum):
                yield from (f"static constexpr {each.name} {value};" for value in _values_of(each))
            elif isinstance(each, ast.OneOf):
                yield from self._members(message, each.elements)
            elif isinstance(each, ast.MapField):
                held = f"{_LIBRARY}::Map<{_type_of(each.key_type)}, {_type_of(each.value_type)}>"
                yield _getter(f"const {held}&", each.name.lower()) + _getter(
                    "int", f"{each.name.lower()}_size"
                )
            elif isinstance(each, (ast.Field, ast.Group)):
                written = each.type if isinstance(each, ast.Field) else each.name
                options = [option.name for option in each.options] if isinstance(each, ast.Field) else []
                is_other_string = written in ("string", "bytes") and (
                    "ctype" in options or not self._has_plain_strings
                )
                type_ = "_Unknown" if is_other_string else _type_of(written)
                yield _accessors(each.name.lower(), type_, each.cardinality == ast.FieldCardinality.REPEATED)


def _values_of(enum: "ast.Enum") -> list[str]:
    from proto_schema_parser import ast

    return [each.name for each in enum.elements if isinstance(each, ast.EnumValue)]


def _type_of(written: str) -> str:
    return _SCALARS.get(written) or written.replace(".", "::")


def _getter(type_: str, name: str, parameter: str = "") -> str:
    """Returns a getter whose body only returns a field, which proves that it is safe to call twice."""
    field = f"_{name}_{len(parameter)}"
    return f"{type_} {name}({parameter}) const {{ return {field}; }} {type_} {field}; "


def _accessors(name: str, type_: str, is_repeated: bool) -> str:
    """Returns the methods for one field, such as `has_size()`, `size()` and `mutable_size()`."""
    if name in _KEYWORDS:
        return ""
    is_number = type_ in _SCALARS.values() and type_ != "std::string"
    value = type_ if is_number else f"const {type_}&"
    if not is_repeated:
        return _getter("bool", f"has_{name}") + _getter(value, name) + f"{type_}* mutable_{name}();"
    # Enums are in a RepeatedField and messages in a RepeatedPtrField, and a name does not tell which it is.
    whole = f"{_LIBRARY}::RepeatedField<{type_}>" if is_number else f"{_LIBRARY}::_Repeated_of<{type_}>"
    listed = _getter(f"const {whole}&", name) + _getter(value, name, "int")
    return listed + _getter("int", f"{name}_size") + ("" if is_number else f"{type_}* add_{name}();")
