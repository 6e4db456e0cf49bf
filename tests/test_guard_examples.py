"""The examples in each C++ guard's docstring hold."""

import pkgutil
import re
from importlib import import_module

import pytest
from support import reasons

from macromigrate.cpp.places import guards, registry

MODULES = [import_module(f"{guards.__name__}.{each.name}") for each in pkgutil.iter_modules(guards.__path__)]


def examples(module):
    """An example starts on a line with four spaces, and goes on in the lines that have eight."""
    for reason, listed in re.findall(
        r"^(?:Left as ([\w-]+)|Rewritten):\n((?:    .*\n)+)", module.__doc__, re.M
    ):
        for example in re.findall(r"^    \S.*\n(?:        .*\n)*", listed, re.M):
            yield re.sub(r"(?m)^ +", "", example), reason or None


@pytest.mark.parametrize(("text", "reason"), [each for module in MODULES for each in examples(module)])
def test_example(text, reason):
    assert reasons(text) == [reason]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__.rpartition(".")[2])
def test_a_guard_is_registered_and_has_examples_of_both_kinds(module):
    listed = [
        *registry.WHERE_IT_STANDS,
        *(find for _, find in registry.ON_ITS_WAY + registry.WHEN_HANDED_OVER),
    ]
    assert module.find in listed
    assert {bool(reason) for _, reason in examples(module)} == {True, False}
