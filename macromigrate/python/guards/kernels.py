"""The functions that a JIT compiles, whose language only looks like Python."""

import re
from collections.abc import Sequence
from fnmatch import translate

from macromigrate.python.semantic.project import Project, applied_name
from macromigrate.python.semantic.scopes import Scope
from macromigrate.ruleset.python import Framework
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.search import holds

_COMMON_DECORATORS = ("", "property", "staticmethod", "classmethod")
_FIRST_ARGUMENT = re.compile(r"\( \s*+ (?:\w++=)? (?P<name>\w++) \s*+ [,)]  # (f) or (func=f,", re.X)
_CALLEE = re.compile(r"(?<![\w.]) (?P<name>[\w.]+) (?: \([^()]*\) )? \Z  # njit or njit(cache=True)", re.X)
_LONGEST_CALLEE = 200


def _any_ending(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(translate(f"*.{pattern}") for pattern in patterns) or "(?!)")


class Kernels:
    def __init__(self, dialect: Dialect, frameworks: Sequence[Framework], project: Project) -> None:
        self._project = project
        self._jit = _any_ending(dialect.jit_decorators)
        self._not_jit = _any_ending(dialect.not_jit_decorators)
        self._tracers = tuple(f"{framework.module}." for framework in frameworks)
        self._words = {
            word for pattern in dialect.jit_decorators for word in re.findall(r"\w{3,}", pattern)[:1]
        }

    def first_arguments(self, code: str) -> dict[str, list[int]]:
        """Where each name is a call's first argument. Empty for a file that names no JIT."""
        found: dict[str, list[int]] = {}
        if any(holds(code, word) for word in self._words):
            for call in _FIRST_ARGUMENT.finditer(code):
                found.setdefault(call["name"], []).append(call.start())
        return found

    def includes(self, scope: Scope, calls: Sequence[int]) -> bool:
        """Whether a function or class is decorated by a JIT, or given to one by a call such as `njit(f)`."""
        if any(self._jit_names(scope.parent or scope, applied_name(each)) for each in scope.decorators):
            return True
        for at in calls:
            if callee := _CALLEE.search(scope.file.code, max(at - _LONGEST_CALLEE, 0), at):
                names = self._jit_names(scope.file.scope_at(at), callee["name"])
                # What a framework traces is ordinary Python too, and is judged by its conditions.
                if names and not any(name.startswith(self._tracers) for name in names):
                    return True
        return False

    def _jit_names(self, scope: Scope, dotted: str) -> list[str]:
        """All the names of a JIT, or none if it is not one."""
        names = []
        for name in self._project.full_names(scope, dotted) if dotted not in _COMMON_DECORATORS else ():
            names.append(name)
            if name.startswith(self._tracers):  # The rule file knows it by this name.
                break
        is_jit = any(self._jit.match(f".{name}") for name in names)
        return names if is_jit and not any(self._not_jit.match(f".{name}") for name in names) else []
