"""An assert stays if the new class of exception might reach another handler than the old one did.

Left with exception="ValueError":
    try:
        assert x
    except AssertionError:
        pass

    ERRORS: tuple = (AssertionError, KeyError)
    try:
        assert x
    except ERRORS:
        pass

    def f(errors):
        with suppress(*errors):
            assert x

Rewritten with exception="ValueError":
    try:
        assert x
    except (AssertionError, ValueError):
        pass

    try:
        assert x
    except KeyError:
        pass
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.handlers import ANY_CLASS, handlers_of


def find(site: AssertSite, exception: str) -> Iterator[str]:
    run = site.model.run
    if exception == run.old_exception or site.settings.unsafe_fixes:
        return
    for scope, suite in site.enclosing():
        for handler in handlers_of(suite, scope, run.project):
            catches_old, catches_new = handler.catches(run.old_exception), handler.catches(exception)
            if catches_old and catches_new:
                return
            if catches_old or catches_new:
                yield ", ".join(handler.classes)
            elif ANY_CLASS in handler.classes:
                yield f"line {site.model.source.line(handler.at)} may catch any class"
