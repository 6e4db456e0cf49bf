"""An assert on a tensor works while a framework traces it, but `if not ...: raise` fails on valid input.

Such an assert is left here if it has a message, or must not gain one. Otherwise it only gains a message.

Left:
    import paddle
    def f(x):
        assert len(x) > 0, "x is empty"

    import torch
    def f(x):
        assert x.sum().item() > 0

Rewritten:
    import torch
    def f(x):
        assert len(x) > 0, "x is empty"

    import paddle
    def f(x, repeats: int):
        assert x.ndim == 2 and repeats > 0
"""

from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.types import Tracing


def find(site: AssertSite) -> Iterator[str]:
    if site.tracers and (site.node.msg or _must_stay_bare(site)):
        yield ""


def _must_stay_bare(site: AssertSite) -> bool:
    return (
        any(framework.needs_bare_scalar_assert for framework in site.tracers)
        and site.model.tracers.tracing_of(site.node.test, site.scope) == Tracing.SCALAR
    )
