"""In the child of a `fork`, an exception would unwind the parent's code, and go on as a second parent.

Left as in-forked-child:
    void f() { if (!fork()) { CHECK(k); _exit(0); } }
    void f() { int pid = fork(); if (pid > 0) return; CHECK(k); }

Rewritten:
    void f() { int pid = fork(); if (pid == 0) { g(); _exit(0); } CHECK(k); }
    void f() { if (fork() == 0) { g(); } else { CHECK(k); } }
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from macromigrate.cpp.places.names import is_listed
from macromigrate.cpp.places.spot import GuardedFile, Region, Spot
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.nodes import call_of, callee_name, variable_given
from macromigrate.cpp.syntax.parser import descendants, text_of, unparenthesized
from macromigrate.model import Leave
from macromigrate.text.source import Span

if TYPE_CHECKING:
    from tree_sitter import Node

# In these tests, `@` stands for the result of `fork()`.
_IN_CHILD = ("@ == 0", "0 == @", "! @", "@ <= 0", "@ < 1")
_IN_PARENT = ("@", "@ != 0", "0 != @", "@ > 0", "0 < @", "@ < 0", "0 > @", "@ == -1", "-1 == @")
_WAITS = ("wait", "waitpid", "waitid", "wait3", "wait4")
_ENDS_CHILD = ("abort", "execl*", "execv*")
_MOST_FORKS = 16  # After this many forks in one function, all the code that follows counts as a child's.


def concerns(guarded: GuardedFile) -> bool:
    return guarded.mentions_any(guarded.names.forks)


def find(spot: Spot) -> Leave | None:
    return spot.inside(_children)


def _children(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the code after each `fork()` in a function, except what only the parent is seen to run."""
    leave = Leave("in-forked-child")
    for number, (at, token) in enumerate(
        each for name in spot.names.forks for each in function.mentions(name)
    ):
        call, around = token and call_of(token), function.callable_at(at)
        # Only a free `fork()` without arguments counts. A mention that does not parse may be one.
        if token and not (call and callee_name(call)[0] != "." and not call.children[1].named_children):
            continue
        end = around.end if around else function.end
        for first, last in (
            sorted(_parent_only(call, end, spot, function)) if call and number < _MOST_FORKS else ()
        ):
            if first > at:
                yield Region(at, first, leave)
            at = max(at, last)
        yield Region(at, end, leave)


def _parent_only(fork: "Node", end: int, spot: Spot, function: Function) -> Iterator[Span]:
    """Yields the spans that the child does not run, such as the body of `if (pid > 0)`."""
    start, scopes, variable = function.span(fork)[0], function.scopes, variable_given(fork)
    for wait in (each for name in _WAITS for each in function.mentions_between(name, start, end)):
        if wait.node and call_of(wait.node) and scopes.at(wait.at) is scopes.at(start):
            yield wait.at, end
    for statement in function.nodes("if_statement", "switch_statement"):
        (first, last), (condition, branch, *_) = function.span(statement), statement.named_children
        tested = condition.child_by_field_name("value")
        test = _as_test(tested, fork, text_of(variable)) if tested and start < last and first < end else ""
        if statement.type == "switch_statement":
            if test == "@":
                yield from _other_cases(branch, scopes.at(first).end, spot, function)
        elif test in _IN_PARENT:
            yield function.span(branch)
        elif test in _IN_CHILD:
            yield function.span(branch)[1], scopes.at(first).end if _ends_child(branch, spot) else last


def _as_test(condition: "Node", fork: "Node", variable: str) -> str:
    """Returns `@ == 0` for `(pid = fork()) == 0`, and for `pid == 0` after it."""
    condition = unparenthesized(condition)
    if condition.type in ("binary_expression", "unary_expression"):
        return " ".join(_as_test(part, fork, variable) for part in condition.children)
    is_result = condition == fork or fork in condition.named_children or text_of(condition) == variable
    return "@" if is_result else text_of(condition)


def _ends_child(branch: "Node", spot: Spot) -> bool:
    """Says whether the last statement, before any `break`, is one that the child does not get past."""
    while branch.type in ("compound_statement", "case_statement"):
        statements = [each for each in branch.named_children if each.type != "break_statement"]
        if not statements:
            return False
        branch = statements[-1]
    calls = (node for node in descendants(branch) if node.type == "call_expression")
    is_fatal = any(is_listed(callee_name(call), spot.names.exits + _ENDS_CHILD) for call in calls)
    return branch.type == "return_statement" or (branch.type == "expression_statement" and is_fatal)


def _other_cases(cases: "Node", block_end: int, spot: Spot, function: Function) -> Iterator[Span]:
    """Yields the spans that the child, which takes `case 0:`, does not run in a `switch` on the result."""
    start, end = function.span(cases)
    for case in cases.named_children:
        if case.type == "case_statement" and text_of(case.child_by_field_name("value")) == "0":
            yield start, function.span(case)[0]
            if _ends_child(case, spot):
                yield function.span(case)[1], block_end
            elif any(node.type == "break_statement" for node in descendants(case)):
                yield function.span(case)[1], end
