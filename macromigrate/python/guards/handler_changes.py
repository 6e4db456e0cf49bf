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

With `--exception auto`, the handlers and tests around a function's calls count too, in any file.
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
    if site.settings.exception == "auto" and run.callers.expect_it_of(site.scope):
        yield f"a caller or a test expects {run.old_exception} from {site.scope.name}"
