"""Says which frameworks, such as torch, may trace an assert and find a tensor in its condition."""

import ast
import os
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from macromigrate.python.semantic.inference import PythonInference
from macromigrate.python.semantic.project import PythonProject
from macromigrate.python.semantic.results import TensorVocabulary
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.semantic.types import Tracing
from macromigrate.ruleset.python import Framework


class Tracers:
    """These are the frameworks that may trace the functions of one file."""

    def __init__(
        self,
        file: PythonFile,
        frameworks: Sequence[Framework],
        project: PythonProject,
        vocabulary: TensorVocabulary,
    ) -> None:
        self._file = file
        self._project = project
        self._inference = PythonInference(project, vocabulary, thorough=True)
        package = os.path.basename(project.package_of(os.path.dirname(file.path)) or "")
        self._is_in_untraced_framework = any(
            each.module == package and not each.traces_itself for each in frameworks
        )
        self._candidates = [each for each in frameworks if each.traces_itself or each.module != package]

    @cached_property
    def imported(self) -> list[Framework]:
        return [each for each in self._candidates if self._file.imports(each.module)]

    def of(self, node: ast.Assert, scope: PythonScope) -> list[Framework]:
        """Returns those under which the condition of an assert may be a tensor."""
        if not ((self.imported or self._follows_reduction(node, scope)) and _may_be_traced(scope)):
            return []
        tracing = self.tracing_of(node.test, scope)
        if self.imported:
            return [each for each in self.imported if tracing >= _lowest_tensor(each)]
        # A helper needs no import to call `x.sum()` on what it is given.
        if tracing < Tracing.TENSOR:
            return []
        return [
            each for each in self._candidates if self._project.package_imports(self._file.path, each.module)
        ]

    def may_script(self, scope: PythonScope) -> bool:
        """Says whether TorchScript may compile a scope. It refuses `type(x)` and `{x!r}` anywhere."""
        # It compiles no module's statements, and no constructor of a class that has a base.
        owner = scope.parent.node if scope.parent else None
        if scope.kind != "def" or (
            scope.name == "__init__" and isinstance(owner, ast.ClassDef) and owner.bases
        ):
            return False
        if any(each.refuses_type for each in self.imported):
            return True
        # A helper needs no import, but it needs annotations for the parameters that are no tensors.
        is_annotated = any(each.annotation for each in scope.parameters.values())
        return (
            is_annotated
            and not self._is_in_untraced_framework
            and any(
                each.refuses_type and self._project.package_imports(self._file.path, each.module)
                for each in self._candidates
            )
        )

    def tracing_of(self, node: ast.expr, scope: PythonScope) -> Tracing:
        return self._inference.type_of(node, scope).tracing

    def _follows_reduction(self, node: ast.Assert, scope: PythonScope) -> bool:
        """Says whether the function calls `.sum()` or the like by the end of an assert."""
        if self._is_in_untraced_framework:
            return False
        count = bisect_left(self._reductions, scope.parsed.end(node))
        return count > 0 and self._reductions[count - 1] > scope.start

    @cached_property
    def _reductions(self) -> list[int]:
        return [call.start() for call in self._inference.vocabulary.data_reader.finditer(self._file.code)]


def _may_be_traced(scope: PythonScope) -> bool:
    """Says whether a scope may be traced. A module's own statements and `__init__` run before that."""
    function = next((each for each in scope.outward() if each.kind == "def"), None)
    return function is not None and function.name != "__init__"


def _lowest_tensor(framework: Framework) -> Tracing:
    return Tracing.SIZE if framework.sizes_are_tensors else Tracing.UNKNOWN
