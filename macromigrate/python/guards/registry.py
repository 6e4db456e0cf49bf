"""Lists the guards, and runs them in that order.

To add one, write a module with a `find` function and examples in its docstring, name it here, and describe
it in rules/reasons/asserts.toml and docs/python.md. tests/test_python.py runs the examples.
"""

from collections.abc import Callable, Iterator

from macromigrate.model import Leave
from macromigrate.python.guards import (
    debug_block,
    handler_changes,
    ignored,
    invariant,
    jit_function,
    keeps_assert,
    never_fails,
    shadowed_exception,
    traced_code,
    type_checking,
)
from macromigrate.python.semantic.asserts import AssertSite

# A guard yields once if the assert must stay. What it yields is a detail for the report, or "".
ASSERT_GUARDS: dict[str, Callable[[AssertSite], Iterator[str]]] = {
    "ignored": ignored.find,
    "jit-function": jit_function.find,
    "type-checking": type_checking.find,
    "debug-block": debug_block.find,
    "never-fails": never_fails.find,
    "invariant": invariant.find,
    "keeps-assert": keeps_assert.find,
    "traced-code": traced_code.find,
}
# These are asked once the class to raise is chosen, and are given its name too.
RAISE_GUARDS: dict[str, Callable[[AssertSite, str], Iterator[str]]] = {
    "shadowed-exception": shadowed_exception.find,
    "handler-changes": handler_changes.find,
}


def require_rewritable(site: AssertSite) -> None:
    for reason, find in ASSERT_GUARDS.items():
        for detail in find(site):
            raise Leave(reason, detail)


def require_raisable(site: AssertSite, exception: str) -> None:
    for reason, find in RAISE_GUARDS.items():
        for detail in find(site, exception):
            raise Leave(reason, detail)
