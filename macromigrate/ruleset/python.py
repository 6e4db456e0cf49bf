"""Defines what a rule file can say about a framework. rules/dialects/python.toml explains each key."""

from typing import NamedTuple


class Framework(NamedTuple):
    """This library traces Python code, as paddle and torch do. Each default is the cautious one."""

    module: str
    traces_itself: bool = True
    sizes_are_tensors: bool = True
    refuses_type: bool = False
    needs_bare_scalar_assert: bool = False
    tensor_types: tuple[str, ...] = ()
    reductions: tuple[str, ...] = ()
    scalars: tuple[str, ...] = ()
    selections: tuple[str, ...] = ()
    sizes: tuple[str, ...] = ()
    plain: tuple[str, ...] = ()
