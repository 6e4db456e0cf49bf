"""Names the variables that a rewrite declares, and tells whether they need a block of their own.

const auto status = graphGetSize(graph, &size);
PADDLE_ENFORCE_EQ(status, GRAPH_SUCCESS, ...);
"""

import re
from collections.abc import Iterator, Sequence

from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.syntax.expressions import standard_name
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.lexing import code_before
from macromigrate.expr import Expr

_WORD_IN_NAME = r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*"
_FILLERS = ("get", "mutable", "this", "m")
_LONGEST_NAME = 30
_LONGEST_BLOCK = 20_000


def _words_of(expr: Expr) -> list[str]:
    """Returns the words of the name that an expression ends in, such as `num` and `rows`."""
    while expr.kind in ("index", "unary", "cast"):
        expr = expr.args[0]
    name = "" if expr.kind in ("binary", "other") else expr.op or standard_name(expr)
    name = name if name.isascii() else ""
    words = (word.lower() for word in re.findall(_WORD_IN_NAME, name.partition("<")[0].rpartition(":")[2]))
    return [word for word in words if word not in _FILLERS]


def _proposals(operand: Expr, role: str) -> Iterator[list[str]]:
    """Yields the words of each fitting name. A single word is never used, since it may be a keyword."""
    own = _words_of(operand)
    if operand.kind in ("method", "member") and role != "status":
        yield [*_words_of(operand.args[0]), *own]
    yield [*own, role or ("result" if operand.kind in ("call", "method") else "value")]
    yield ["checked", role or "value"]


class LocalNames:
    """Picks the names for one check. `taken` has those that later checks declare, by their function.

    Only the first check of a function gets a short name such as `status`, so that the names read in order.
    """

    def __init__(self, context: CheckContext, taken: set[tuple[int, str]], previous_end: int) -> None:
        self.context = context
        self.place = context.place
        self.taken = taken
        self.previous_end = previous_end
        self.picked: list[str] = []

    @property
    def _function(self) -> Function | None:
        """This is the function around the check, or None in a #define, where our name could hide another."""
        body = self.place.body
        return body.function if body.context == "block" and body.scopes is body.table.file.scopes else None

    @property
    def are_allowed(self) -> bool:
        return self._function is not None

    def pick(self, operand: Expr, role: str, beside: Sequence[Expr]) -> str:
        """Returns a name that hides nothing. `role` is a word for what the value is, such as `status`."""
        function = self._function
        assert function  # The caller has asked `are_allowed`.
        variables = (part.text for each in beside for part in each.walk() if part.kind == "name")
        is_camel = any(re.fullmatch(r"[a-jl-z][a-z\d]*[A-Z]\w*", name) for name in variables)
        names = [role] if role and self.previous_end <= function.start else []
        for first, *rest in (words for words in _proposals(operand, role) if len(words) > 1):
            names.append(first + "".join(word.title() if is_camel else f"_{word}" for word in rest))
        used = {*self.picked, *self.context.macros.words_used_by(beside)}
        usable = [
            name for name in names if len(name) <= _LONGEST_NAME and name not in used and self._is_new(name)
        ]
        name = usable[0] if usable else self.context.fresh_name(f"{names[-1]}{len(self.picked) + 1}", beside)
        self.picked.append(name)
        return name

    def _is_new(self, name: str) -> bool:
        may_be_keyword = name.endswith(("_t", "_cast", "_eq")) or name.startswith(
            ("co_", "static_", "thread_")
        )
        return not (may_be_keyword or self.place.is_macro(name) or self.context.may_be_declared(name))

    def need_block(self, start: int) -> bool:
        """Says whether the picked names need a block of their own, and reserves them against other checks."""
        function = self._function
        if function is None or not self.picked:
            return False
        is_free = self._are_free_from(start, function)
        self.taken.update((function.start, name) for name in self.picked)
        return not is_free

    def _are_free_from(self, start: int, function: Function) -> bool:
        """Says whether the picked names can be declared at `start` and live to the end of its block."""
        body = self.place.body
        end = body.scope.end
        if not function.is_whole or end - body.scope.opening > _LONGEST_BLOCK:
            return False
        # A `#pragma` applies to one statement, and a jump may not pass a declaration.
        if body.table.file.has_directive(code_before(body.code, start), start):
            return False
        labels = function.nodes("case_statement", "labeled_statement")
        if any(start < function.span(label)[0] < end for label in labels):
            return False
        block = body.code[body.scope.opening : end]
        for name in self.picked:
            mentions = (each.node for each in function.mentions(name))
            if any(node is None or node.type != "field_identifier" for node in mentions):
                return False
            if (function.start, name) in self.taken or self.context.macros.hides(rf"\b{name}\b", block):
                return False
        return True
