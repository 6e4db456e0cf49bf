"""An assert always raises the built-in class, while `raise` looks the name up. So the name must be free.

Left:
    def f(AssertionError):
        assert x

    from errors import AssertionError
    assert x

Rewritten:
    def f(AssertionError):
        pass
    assert x

Left with exception="pkg.errors:Bad":
    "The import cannot go before this docstring."; assert x
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.exception_class import ExceptionClass


def find(site: AssertSite, exception: str) -> Iterator[str]:
    raised = ExceptionClass(site.file, site.model.run.exception_module, exception)
    if raised.is_shadowed(site.scope, site.start):
        yield exception
    elif not raised.can_be_imported_before(site.start):
        yield "it cannot be imported before this line"
