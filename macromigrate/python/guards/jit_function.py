"""An assert stays in a function that a JIT compiles, whose language only looks like Python.

Left:
    from numba import njit as fast
    @fast
    def f(x):
        assert x

    import numba
    def f(x):
        assert x
    g = numba.njit(cache=True)(f)

Rewritten:
    @torch.jit.unused
    def f(x):
        assert x

    import torch
    def f(x):
        assert x is None
    g = torch.jit.script(f)
"""

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import cache, lru_cache

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.model import PythonModel, PythonRun
from macromigrate.python.semantic.project import applied_name
from macromigrate.python.semantic.scopes import PythonScope

_COMMON_DECORATORS = ("", "property", "staticmethod", "classmethod")
_FIRST_ARGUMENT = re.compile(r"\( \s*+ (?:\w++=)? (?P<name>\w++) \s*+ [,)]  # (f) or (func=f,", re.X)


def find(site: AssertSite) -> Iterator[str]:
    kernels = _kernels_of(site.model)
    if any(map(kernels.includes, site.scope.outward())):
        yield ""


class _Kernels:
    """This remembers which functions and classes of one file a JIT compiles."""

    def __init__(self, model: PythonModel) -> None:
        self._run = model.run
        self._file = model.file
        self._decorated: dict[PythonScope, bool] = {}
        self._given: dict[tuple[str, PythonScope | None], bool] = {}
        # Only the functions where a name looks like a first argument need to be parsed for calls.
        self._mentions: dict[str, list[int]] = {}
        if any(map(model.file.mentions, _first_words(model.run.dialect.jit_decorators))):
            for call in _FIRST_ARGUMENT.finditer(model.file.code):
                self._mentions.setdefault(call["name"], []).append(call.start())

    def includes(self, scope: PythonScope) -> bool:
        # A bare name means a method only in the body of its class.
        key = (scope.name, scope.parent if scope.parent and scope.parent.kind == "class" else None)
        if key not in self._given:
            self._given[key] = self._is_given_to_jit(*key)
        if scope not in self._decorated:
            self._decorated[scope] = self._is_decorated(scope)
        return self._given[key] or self._decorated[scope]

    def _is_decorated(self, scope: PythonScope) -> bool:
        return any(
            _jit_names(self._run, scope.parent or scope, applied_name(each)) for each in scope.decorators
        )

    def _is_given_to_jit(self, name: str, class_: PythonScope | None) -> bool:
        mentions = self._mentions.get(name, [])
        for caller in [class_] if class_ and mentions else dict.fromkeys(map(self._file.scope_at, mentions)):
            for callee in dict.fromkeys(map(applied_name, caller.callees_by_argument.get(name, ()))):
                names = _jit_names(self._run, caller, callee)
                # What a framework traces is ordinary Python too, and is judged by its conditions.
                if names and not any(_is_tracer(self._run, each) for each in names):
                    return True
        return False


_kernels_of = lru_cache(maxsize=1)(_Kernels)


def _jit_names(run: PythonRun, scope: PythonScope, dotted: str) -> list[str]:
    """Returns all the names of a JIT, or none if `dotted` is no JIT."""
    names = []
    for name in run.project.full_names(scope, dotted) if dotted not in _COMMON_DECORATORS else ():
        names.append(name)
        if _is_tracer(run, name):  # The rule file knows it by this name.
            break
    jit, not_jit = _any_ending(run.dialect.jit_decorators), _any_ending(run.dialect.not_jit_decorators)
    is_jit = any(jit.match(f".{name}") for name in names)
    return names if is_jit and not any(not_jit.match(f".{name}") for name in names) else []


def _is_tracer(run: PythonRun, name: str) -> bool:
    return any(name.startswith(f"{framework.module}.") for framework in run.frameworks)


@cache
def _any_ending(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(translate(f"*.{pattern}") for pattern in patterns) or "(?!)")


@cache
def _first_words(patterns: tuple[str, ...]) -> set[str]:
    """Returns the `numba` of `numba.*`, but all of `ti.func`, since nearly every file has `ti` and `func`."""
    return {word for pattern in patterns for word in re.findall(r"(?:\b\w\w?\.)?\w{3,}", pattern)[:1]}
