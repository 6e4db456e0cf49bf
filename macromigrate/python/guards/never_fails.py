"""An assert that can never fail is a bug, which a rewrite would hide.

Left:
    assert (size > 0, "size must be positive")

    assert x or "text"

    assert f"bad {x}"

    assert ValueError("a raise was meant")

Rewritten:
    assert f"{x}"

    assert (*rows,)
"""

import ast
import builtins
from collections.abc import Iterator

from macromigrate.python.semantic.asserts import AssertSite


def find(site: AssertSite) -> Iterator[str]:
    if _is_always_true(site.node.test):
        yield ""


def _is_always_true(node: ast.expr) -> bool:
    match node:
        case ast.Compare():  # The usual one goes first, since each failed case costs time.
            return False
        case ast.Constant(value):
            return bool(value) and (isinstance(value, (str, bytes)) or value == 1)
        case ast.BoolOp(ast.Or(), terms) | ast.JoinedStr(terms):
            return any(map(_is_always_true, terms))
        case ast.Dict(keys):
            return any(keys)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return not all(isinstance(item, ast.Starred) for item in items)
        case ast.Call(ast.Name(name)) | ast.Name(name):
            return name.endswith(("Error", "Exception")) and hasattr(builtins, name)
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            return text[:1] not in ("", "{")
    return isinstance(node, (ast.GeneratorExp, ast.Lambda))
