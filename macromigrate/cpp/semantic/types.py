"""What a written type tells us, as far as copying, comparing and printing go."""

import re
from functools import lru_cache
from typing import Any, Literal

TypeKind = Literal[
    "unknown", "auto", "integer", "real", "char", "bool", "enum", "string", "view", "pointer", "smart",
    "array", "container", "optional", "value", "fixed", "class",
]  # fmt: skip


class Type:
    """`fixed` cannot be copied, `value` is any other standard type, and `class` any other name."""

    def __init__(
        self,
        kind: TypeKind,
        name: str = "",
        element: "Type | None" = None,
        reference: bool = False,
        copyable: bool = True,
        bit_field: bool = False,
        volatile: bool = False,
        static: bool = False,
    ) -> None:
        self.kind = kind
        self.name = name
        self.element = element
        self.reference = reference
        self.copyable = copyable
        self.bit_field = bit_field
        self.volatile = volatile
        self.static = static

    def but(self, **qualities: bool) -> "Type":
        fields: dict[str, Any] = {**vars(self), **qualities}
        return Type(**fields)

    @property
    def is_number(self) -> bool:
        return self.kind in ("integer", "real")

    @property
    def is_c_string(self) -> bool:
        return self.kind == "pointer" and self.element is not None and self.element.kind == "char"


PLAIN_KINDS = ("integer", "real", "char", "bool", "string", "view", "array")
UNKNOWN = Type("unknown")
INTEGER = Type("integer")
REAL = Type("real")
BOOL = Type("bool")
CHAR = Type("char")

_KINDS: dict[TypeKind, str] = {
    "integer": "int long short unsigned signed size_t ssize_t ptrdiff_t intptr_t uintptr_t "
    "intmax_t uintmax_t int16_t int32_t int64_t uint16_t uint32_t uint64_t off_t streamsize",
    "real": "float double",
    "char": "char int8_t uint8_t wchar_t char8_t char16_t char32_t",
    "bool": "bool",
    "auto": "auto",
    "string": "string",
    "view": "string_view",
    "smart": "shared_ptr unique_ptr",
    "container": "vector array deque list set multiset unordered_set map multimap unordered_map "
    "span initializer_list",
    "optional": "optional function",
    "value": "pair tuple complex bitset wstring",
    "fixed": "mutex thread future promise istream ostream fstream ifstream ofstream stringstream "
    "istringstream ostringstream type_info error_category",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_SPECIFIERS = re.compile(
    r"\b(?:const|constexpr|constinit|static|inline|extern|mutable|volatile|thread_local|register|virtual|friend"
    r"|explicit|typename|struct|class|enum|typedef|__restrict(?:__)?|(?:public|protected|private)\s*:)(?!\w)"
)
_NOT_COPYABLE = re.compile(r"\b(?:atomic\w*|unique_ptr|mutex|thread)\b")
_LONGEST = 1000


@lru_cache(maxsize=4096)
def read_type(written: str) -> Type:
    """Read what stands before a declared name."""
    if len(written) > _LONGEST:
        return UNKNOWN
    text = _SPECIFIERS.sub("", written).strip()
    if text.endswith("&"):
        type_ = read_type(text.rstrip("& ")).but(reference=True)
    elif text.endswith("*"):
        element = read_type(text[:-1]) if text.count("*") < 8 else UNKNOWN
        type_ = Type("pointer", element=element)
    else:
        type_ = _named(text)
    return type_.but(volatile="volatile" in written, static="static const " in written)


def _named(text: str) -> Type:
    before, angle, arguments = text.partition("<")
    words = before.split()
    if not words or (angle and not arguments.endswith(">")) or "(" in before:
        return UNKNOWN
    namespace, _, name = words[-1].lstrip(":").rpartition("::")
    if name.startswith("atomic") and (angle or namespace):
        return Type("fixed", name, copyable=False)
    kind = _KIND_OF.get(name, "class")
    if namespace not in ("", "std") and kind != "smart":
        kind = "class"
    element = None
    if angle and kind in ("smart", "container", "optional") and arguments.count("<") < 8:
        listed = _split(arguments[:-1])
        element = read_type(listed[1] if "map" in name and len(listed) > 1 else listed[0].removesuffix("[]"))
    holds_fixed = kind != "class" and name != "shared_ptr" and bool(_NOT_COPYABLE.search(text))
    return Type(kind, name, element, copyable=kind != "fixed" and not holds_fixed)


def _split(arguments: str) -> list[str]:
    pieces = [""]
    for piece in arguments.split(","):
        if pieces[-1].count("<") > pieces[-1].count(">"):
            pieces[-1] += "," + piece
        else:
            pieces.append(piece)
    return pieces[1:]
