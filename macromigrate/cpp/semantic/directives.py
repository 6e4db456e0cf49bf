"""Works out which namespaces the `using namespace` lines outside functions make visible to one file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.declarations import USING_NAMESPACE
from macromigrate.cpp.syntax.type_names import Path

if TYPE_CHECKING:
    from macromigrate.cpp.semantic.index import View

_MOST_ROUNDS = 3
_MOST_ALIASES = 8
_NOTHING: set[str] = set()


def qualified(space: str, name: str) -> str:
    return f"{space}::{name}" if space else name


def enclosing_namespaces(space: str) -> Iterator[str]:
    """For `a::b` it yields `a::b`, `a`, and the global namespace, whose name is empty."""
    while space:
        yield space
        space = space.rpartition("::")[0]
    yield ""


class Directives:
    """Holds the `using namespace` lines that a file sees. `enums` has each namespace's `using enum` lines."""

    def __init__(self, view: "View") -> None:
        self._view = view
        self._named: dict[str, list[str]] = {}
        self._opened: dict[str, set[str]] = {}
        self.enums: dict[str, list[Symbol]] = {}
        pending = []
        for space, lines in view.by_namespace(USING_NAMESPACE).items():
            for line in lines:
                if "enum" in line.declaration.traits:
                    self.enums.setdefault(space, []).append(line)
                else:
                    pending.append((space, line.declaration.type.path))
        # A line may name a namespace that only another line has brought into view.
        for _ in range(_MOST_ROUNDS):
            named = [self._namespace_named(path, space, _MOST_ALIASES) for space, path in pending]
            for (space, _path), nominee in zip(pending, named, strict=True):
                if nominee:
                    self._named.setdefault(space, []).append(nominee)
            self._opened.clear()
            pending = [line for line, nominee in zip(pending, named, strict=True) if not nominee]

    def opened_by(self, space: str) -> set[str]:
        """Returns the namespaces that `using namespace` makes visible in `space`, directly or indirectly."""
        if space not in self._named:
            return _NOTHING
        if space not in self._opened:
            opened, pending = set[str](), [space]
            while pending:
                fresh = [each for each in self._named.get(pending.pop(), ()) if each not in opened]
                opened.update(fresh)
                pending += fresh
            self._opened[space] = opened
        return self._opened[space]

    def _namespace_named(self, path: Path, within: str, aliases_left: int) -> str:
        """Returns the full name of the namespace that a path means in `within`, or "" if there is none."""
        if not path or aliases_left < 0:
            return ""
        first, *rest = (step.name for step in path)
        candidates = (self._inside(space, first, aliases_left) for space in enclosing_namespaces(within))
        found = next(filter(None, candidates), "") if first else ""
        if first and not found:
            return ""
        for name in rest:
            if not (found := self._inside(found, name, aliases_left)):
                break
        return found

    def _inside(self, space: str, name: str, aliases_left: int) -> str:
        """Returns the full name of the namespace that `space::name` means, or "" if there is none."""
        view, opened = self._view, self.opened_by(space)
        for holder in [space, *sorted(opened.intersection(view.namespaces_with(name)) if opened else ())]:
            if view.has_namespace(qualified(holder, name)):
                return qualified(holder, name)
            for symbol in view.by_namespace(name).get(holder, ()):
                if symbol.declaration.kind == "alias":
                    return self._namespace_named(symbol.declaration.type.path, holder, aliases_left - 1)
        return ""
