"""Finds each assert of a file, with its scope, its block and the logical line that it stands on."""

import ast
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from macromigrate.expr import Expr
from macromigrate.python.semantic.model import PythonModel
from macromigrate.python.semantic.scopes import Clause, PythonScope, Suite
from macromigrate.python.syntax.expressions import ExprBuilder
from macromigrate.python.syntax.parsing import dotted_name
from macromigrate.ruleset.python import Framework
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Span

KEYWORD = "assert"
_WHOLE_WORD = r"\b(?<!\wassert)"
_EFFECTS = (ast.Call, ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)


class LogicalLine(NamedTuple):
    """In `if a: b; c  # d`, the `statements` are `b` and `c`, and `colon` is the offset of the colon.

    Without such a header, `colon` is -1. The line ends after its comment.
    """

    start: int
    end: int
    colon: int
    statements: list[Span]

    @property
    def has_header(self) -> bool:
        """Says whether the statements are the body of a one-line block, as in `if a: assert b`."""
        return self.colon >= 0


class AssertSite:
    """This is one assert in its place. A guard is given one, and reaches all else through it."""

    def __init__(
        self, model: PythonModel, node: ast.Assert, scope: PythonScope, suite: Suite, line: LogicalLine
    ) -> None:
        self.model = model
        self.file = model.file
        self.settings = model.run.settings
        self.node = node
        self.scope = scope
        self.suite = suite
        self.line = line
        self.start, self.end = scope.parsed.span(node)

    @cached_property
    def condition(self) -> Expr:
        return self.expr_of(self.node.test)

    def expr_of(self, node: ast.expr) -> Expr:
        """Presents a node of this assert's scope to the wording."""
        return ExprBuilder(self.file.text, self.scope.parsed).build(node)

    @cached_property
    def effects(self) -> list[ast.expr]:
        """These parts of the condition may change a value."""
        return [node for node in ast.walk(self.node.test) if isinstance(node, _EFFECTS)]

    @property
    def always_fails(self) -> bool:
        return isinstance(self.node.test, ast.Constant) and self.node.test.value in (0, None)

    @cached_property
    def tracers(self) -> list[Framework]:
        """These are the frameworks under which the condition may be a tensor."""
        return [] if self.settings.unsafe_fixes else self.model.tracers.of(self.node, self.scope)

    def caught_name(self) -> str:
        """Returns the `error` of an `except ... as error` around the assert, if it still means that."""
        owners = (suite.owner for suite in self.suite.outward()) if self.file.mentions("except") else ()
        handler = next((owner for owner in owners if isinstance(owner, ast.ExceptHandler)), None)
        if handler is None or handler.name is None:
            return ""
        start, end = self.scope.parsed.span(handler)
        last = self.scope.last_binding(handler.name, end)
        return handler.name if last and last.at == start else ""

    def enclosing(self) -> Iterator[tuple[PythonScope, Suite]]:
        """Yields the blocks around the assert from the inside out, also those around its function."""
        suite: Suite | None = self.suite
        for scope in self.scope.outward():
            yield from ((scope, each) for each in (suite.outward() if suite else ()))
            suite = scope.suite

    def runs_only_if(self, flag: str) -> bool:
        """Says whether an `if` around the assert needs a flag such as `__debug__` to be true."""
        return self.file.mentions(flag) and any(
            isinstance(suite.owner, ast.If) and _implies(suite.owner.test, suite.part == "body", flag, scope)
            for scope, suite in self.enclosing()
        )


def _implies(test: ast.expr, outcome: bool, flag: str, scope: PythonScope) -> bool:
    """Says whether the flag must be true if `test` has this outcome."""
    match test:
        case ast.UnaryOp(ast.Not(), operand):
            return _implies(operand, not outcome, flag, scope)
        case ast.BoolOp(operator, terms):
            some = any if isinstance(operator, ast.And) == outcome else all
            return some(_implies(term, outcome, flag, scope) for term in terms)
    name = dotted_name(test)
    if scope.file.mentions(f"{flag} as"):
        name = scope.full_name(name)
    return outcome and name.rpartition(".")[2] == flag


def keyword_offsets(code: str) -> list[int]:
    return [keyword.start() for keyword in find_pattern(code, KEYWORD, _WHOLE_WORD)]


def asserts_in(model: PythonModel) -> list[AssertSite]:
    """Returns the asserts in the order of the file. Those in a function that cannot be parsed are missing."""
    sites = []
    for scope in model.file.scopes_with(KEYWORD):
        for suite in scope.suites:
            line = None
            for place, clause in enumerate(suite.clauses):
                if isinstance(clause, ast.Assert):
                    if line is None or line.end < scope.start_of(clause):
                        line = logical_line(scope, suite, place)
                    sites.append(AssertSite(model, clause, scope, suite, line))
    return sorted(sites, key=lambda site: site.start)


def logical_line(scope: PythonScope, suite: Suite, place: int) -> LogicalLine:
    """Returns the line of the simple statement that has this index in its block."""
    code, clauses = scope.file.code, suite.clauses

    def share_line(first: Clause, second: Clause) -> bool:
        return code.find("\n", scope.end_of(first), scope.start_of(second)) < 0

    first = last = place
    while first and share_line(clauses[first - 1], clauses[first]):
        first -= 1
    while last + 1 < len(clauses) and share_line(clauses[last], clauses[last + 1]):
        last += 1
    statements = [(scope.start_of(each), scope.end_of(each)) for each in clauses[first : last + 1]]
    start, end = code.rfind("\n", 0, statements[0][0]) + 1, code.find("\n", statements[-1][1])
    colon = code.rfind(":", start, statements[0][0])
    if (
        colon >= 0 and suite.part == "body" and isinstance(suite.owner, Clause)
    ):  # The header may have many lines.
        start = code.rfind("\n", 0, scope.start_of(suite.owner)) + 1
    return LogicalLine(start, end if end >= 0 else len(code), colon, statements)
