"""An assert stays if it is there for a type checker, which skips the code after one that it knows to fail.

Left:
    if typing.TYPE_CHECKING:
        assert x

    from typing import TYPE_CHECKING as TC
    if TC:
        assert x

    assert sys.platform == "linux"

    from sys import version_info
    assert version_info >= (3, 9)

Rewritten:
    if not TYPE_CHECKING:
        assert x

    assert self.platform == platform
"""

import ast
from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.syntax.parsing import dotted_name

_WORDS = ("platform", "version_info", "TYPE_CHECKING")
_ENDINGS = (".sys.platform", ".sys.version_info", ".TYPE_CHECKING")


def find(site: AssertSite) -> Iterator[str]:
    if site.runs_only_if("TYPE_CHECKING") or (_may_name_one(site) and _names_one(site)):
        yield ""


def _may_name_one(site: AssertSite) -> bool:
    """This spares nearly every assert the lookup of its names."""
    written = site.file.code[site.start : site.end]
    return any(word in written or site.file.mentions(f"{word} as") for word in _WORDS)


def _names_one(site: AssertSite) -> bool:
    names = filter(None, map(dotted_name, ast.walk(site.node.test)))
    return any(f".{site.scope.full_name(name)}".endswith(_ENDINGS) for name in names)
