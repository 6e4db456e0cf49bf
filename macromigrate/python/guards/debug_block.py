"""An assert under `if __debug__` stays, since its author wants it to vanish under `python -O`.

Left:
    if __debug__:
        assert x

    if x[1:] and __debug__:
        assert x

    if not __debug__ or quick:
        pass
    else:
        assert x

Rewritten:
    if __debug__ or strict:
        assert x

    if __debug__:
        pass
    else:
        assert x
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite


def find(site: AssertSite) -> Iterator[str]:
    if site.runs_only_if("__debug__"):
        yield ""
