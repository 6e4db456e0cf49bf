"""`--keep-assert` only adds messages, so an assert that has one needs nothing.

Left with keep_assert=True:
    assert x, "x must be set"

Rewritten with keep_assert=True:
    assert x
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite


def find(site: AssertSite) -> Iterator[str]:
    if site.settings.keep_assert and site.node.msg:
        yield ""
