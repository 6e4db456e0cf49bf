"""The classes, functions and stream operators that a file and its header of the same name define."""

import re
from collections.abc import Callable
from functools import cached_property

from macromigrate.cpp.semantic.declarations import Declarations, Function
from macromigrate.cpp.semantic.types import Type, read_type
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.text.search import holds

_RISKY_MEMBERS = (
    r"\b(?:virtual|override|atomic\w*|unique_ptr|mutex|DIS(?:ALLOW|ABLE)_COPY\w*)\b|=\s*delete|[=(]\s*this\b"
    r"|\b(\w+)\s*\(\s*\1\s*&&"
)
_BASE_CLAUSE = r"\b(?:class|struct)\b.*(?<!:):(?!:)"
_DEEPEST_MEMBER = 8


class Definitions:
    def __init__(self, own: Declarations, paired: Callable[[], Declarations | None]) -> None:
        self.own = own
        self._paired = paired
        self._classes: dict[str, list[tuple[Declarations, Scope]]] = {}
        self.inferred: dict[tuple[Declarations, int], Type] = {}  # By the offset of a declaration.
        self._methods: dict[str, bool] = {}
        self._risky: dict[str, bool] = {}

    @cached_property
    def files(self) -> list[Declarations]:
        paired = self._paired()
        return [self.own, paired] if paired else [self.own]

    def classes(self, name: str) -> list[tuple[Declarations, Scope]]:
        if name not in self._classes:
            self._classes[name] = [(file, body) for file in self.files for body in file.classes(name)]
        return self._classes[name]

    @cached_property
    def has_volatile(self) -> bool:
        return any(holds(file.text, "volatile") for file in self.files)

    @cached_property
    def fixed_members(self) -> set[str]:
        return set().union(*(file.fixed_members for file in self.files))

    def _bodies(self, name: str) -> list[str]:
        return [file.file.code[body.opening : body.end] for file, body in self.classes(name)]

    def is_risky_class(self, name: str, depth: int = 0) -> bool:
        """Whether a class that we can see is polymorphic, cannot be copied, or cares about its address."""
        if name not in self._risky:
            self._risky[name] = False  # Its members may mention it.
            self._risky[name] = any(has_base(body) for _, body in self.classes(name)) or any(
                re.search(_RISKY_MEMBERS, body) or self._holds_risky_class(body, depth)
                for body in self._bodies(name)
            )
        return self._risky[name]

    def _holds_risky_class(self, body: str, depth: int) -> bool:
        members = re.findall(r"[;{:]\s*(\w+) \w+[;{ ]", body) if depth < _DEEPEST_MEMBER else ()
        return any(self.is_risky_class(name, depth + 1) for name in members)

    def only_negates(self, name: str) -> bool:
        """Whether a class that we can see has `operator!`, and no conversion to bool."""
        bodies = (body for body in self._bodies(name) if "operator" in body)
        return any(
            re.search(r"operator\s*!\s*\(", body) and not re.search(r"operator\s+bool", body)
            for body in bodies
        )

    @cached_property
    def unreachable_printers(self) -> set[str]:
        """Types whose `operator<<` stands outside their own namespace, where a formatter cannot find it."""
        names = set()
        for file in self.files:
            for written, scope in file.printed_types:
                type_ = read_type(written)
                name = (type_.element or type_).name if type_.kind == "pointer" else type_.name
                homes = [_namespace(body) for _, body in self.classes(name)]
                if scope.kind != "class" and _namespace(scope) not in homes:
                    names.add(name)
        return names

    def may_declare_method(self, name: str) -> bool:
        """Whether the name is used other than in calls on objects. If not, no receiver's type matters."""
        if name not in self._methods:
            self._methods[name] = any(file.may_declare_method(name) for file in self.files)
        return self._methods[name]

    def may_inherit(self, name: str) -> bool:
        """Whether a class has a base, or cannot be seen."""
        bodies = self.classes(name)
        return not bodies or any(has_base(body) for _, body in bodies)

    def functions(self, name: str) -> list[Function]:
        return [function for file in self.files for function in file.functions(name)]


def has_base(body: Scope) -> bool:
    return bool(re.search(_BASE_CLAUSE, body.outline))


def _namespace(scope: Scope | None) -> list[str]:
    names = []
    while scope:
        if scope.kind == "namespace":
            names.append(scope.outline.rpartition("namespace")[2].strip())
        scope = scope.parent
    return names
