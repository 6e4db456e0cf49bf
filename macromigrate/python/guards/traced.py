"""Where a framework may trace an assert on a tensor, which works there while `if not ...: raise` does not."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from macromigrate.python.semantic.calls import Vocabulary
from macromigrate.python.semantic.inference import Inference
from macromigrate.python.semantic.project import Project
from macromigrate.python.semantic.scopes import Scope, SourceFile
from macromigrate.python.semantic.types import Tracing
from macromigrate.python.syntax.conditions import Condition
from macromigrate.ruleset.python import Framework


class Tracers:
    """The frameworks that may trace the functions of one file."""

    def __init__(
        self, file: SourceFile, frameworks: Sequence[Framework], project: Project, vocabulary: Vocabulary
    ) -> None:
        self._file = file
        self._project = project
        self._inference = Inference(project, vocabulary, thorough=True)
        package = os.path.basename(project.package_of(os.path.dirname(file.path)) or "")
        self._is_in_untraced_framework = any(
            each.module == package and not each.traces_itself for each in frameworks
        )
        self._candidates = [each for each in frameworks if each.traces_itself or each.module != package]

    @cached_property
    def imported(self) -> list[Framework]:
        return [each for each in self._candidates if self._file.imports.has(each.module)]

    def of(self, condition: Condition, at: int, end: int) -> list[Framework]:
        """Those under which the condition of the assert from `at` to `end` may be a tensor."""
        if not (self.imported or self._follows_reduction(at, end)):
            return []
        scope = self._file.scope_at(at)
        if not _may_be_traced(scope):
            return []
        tracing = self._inference.type_of(condition.node, scope).tracing
        if self.imported:
            return [each for each in self.imported if tracing >= _lowest_tensor(each)]
        # A helper needs no import to call `x.sum()` on what it is given.
        if tracing < Tracing.TENSOR:
            return []
        return [
            each for each in self._candidates if self._project.package_imports(self._file.path, each.module)
        ]

    def forbid_message(self, tracers: Sequence[Framework], condition: Condition, at: int) -> bool:
        """Whether the assert would stop working if it gained a message."""
        return (
            any(each.needs_bare_scalar_assert for each in tracers)
            and self._inference.type_of(condition.node, self._file.scope_at(at)).tracing == Tracing.SCALAR
        )

    def _follows_reduction(self, start: int, end: int) -> bool:
        """Whether the function calls `.sum()` or the like by the end of this assert. It spares inference."""
        if self._is_in_untraced_framework:
            return False
        count = bisect_left(self._reductions, end)
        return count > 0 and self._reductions[count - 1] > self._file.scope_at(start).start

    @cached_property
    def _reductions(self) -> list[int]:
        return [call.start() for call in self._inference.vocabulary.data_reader.finditer(self._file.code)]


def _may_be_traced(scope: Scope) -> bool:
    """A module's own statements and a constructor run before any tracing."""
    function = next((each for each in scope.outward() if each.kind == "def"), None)
    return function is not None and function.name != "__init__"


def _lowest_tensor(framework: Framework) -> Tracing:
    return Tracing.SIZE if framework.sizes_are_tensors else Tracing.UNKNOWN
