"""The blocks and conditions in which an assert is more than a check."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from macromigrate.model import Leave
from macromigrate.python.guards.kernels import Kernels
from macromigrate.python.semantic.scopes import Scope, SourceFile
from macromigrate.python.syntax.conditions import Condition
from macromigrate.python.syntax.lexing import block_end
from macromigrate.python.syntax.trees import dotted_name
from macromigrate.text.search import holds
from macromigrate.text.source import Ranges, Span

_GUARDS = (("type-checking", "TYPE_CHECKING"), ("debug-block", "__debug__"))
# A type checker skips the code after an assert on one of these, where it knows the assert to fail.
_DIRECTIVES = ("sys.platform", "sys.version_info", "TYPE_CHECKING")
_IF_HEADER = r"(?mx) ^[ \t]* (?:el)?if\b (?P<condition>[^:]*) :  # elif a and b:"


class Places:
    def __init__(self, file: SourceFile, kernels: Kernels) -> None:
        self._file = file
        self._kernels = kernels
        self._calls = kernels.first_arguments(file.code)
        self._has_decorators = holds(file.code, "@")
        self._is_kernel: dict[Scope, bool] = {}

    def require_ordinary(self, at: int) -> None:
        if self._calls or self._has_decorators:
            for scope in self._file.scope_at(at).outward():
                if scope not in self._is_kernel:
                    self._is_kernel[scope] = self._kernels.includes(scope, self._calls.get(scope.name, ()))
                if self._is_kernel[scope]:
                    raise Leave("jit-function")
        for reason, ranges in self._guarded_blocks:
            if at in ranges:
                raise Leave(reason)

    def require_no_directive(self, condition: Condition) -> None:
        if any(word in condition.text for word in self._directive_words):
            for dotted in filter(None, map(dotted_name, ast.walk(condition.node))):
                name = f".{self._file.imports.full_name(dotted)}"
                if any(name.endswith(f".{directive}") for directive in _DIRECTIVES):
                    raise Leave("type-checking")

    @cached_property
    def _directive_words(self) -> list[str]:
        words = (directive.rpartition(".")[2] for directive in _DIRECTIVES)
        return [
            each
            for word in words
            if holds(self._file.code, word)
            for each in self._file.imports.spellings(word)
        ]

    @cached_property
    def _guarded_blocks(self) -> list[tuple[str, Ranges]]:
        return [
            (reason, Ranges(self._blocks_under(spelling)))
            for reason, name in _GUARDS
            if holds(self._file.code, name)
            for spelling in self._file.imports.spellings(name)
        ]

    def _blocks_under(self, name: str) -> Iterator[Span]:
        """The blocks that run only when `name` is true."""
        code = self._file.code
        for mention in re.finditer(rf"{name}\b(?=(?P<rest>[^:]{{0,400}}:))", code):
            before = code[max(mention.start() - 400, 0) : mention.start()].rpartition(":")[2]
            header = re.search(_IF_HEADER, before + name + mention["rest"])
            if not header or header.start() > len(before):
                continue
            start = mention.start() - len(before) + header.start()
            terms = [term.strip("() \t\n") for term in re.split(r"\band\b", header["condition"])]
            end = block_end(code, start)
            if not re.search(r"\bor\b", header["condition"]) and any(
                re.fullmatch(rf"(?:\w+\.)?{name}", term) for term in terms
            ):
                yield start, end
            is_negated = len(terms) == 1 and re.fullmatch(rf"not (?:\w+\.)?{name}", terms[0])
            if is_negated and code[end : end + 200].lstrip().startswith(("else:", "elif ")):
                yield end, block_end(code, end)
