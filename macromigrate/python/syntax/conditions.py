"""An assert's condition, and what its syntax alone says of it."""

import ast
import builtins
import re

from macromigrate.expr import Expr
from macromigrate.model import Leave
from macromigrate.python.syntax.shapes import STRING_BREAK
from macromigrate.python.syntax.trees import expression_in
from macromigrate.text.source import Span

_OPERATOR = r"[-+*/%@&|^~<>=.(\[{]|\b(?:and|or|not|if|lambda|await)\b"
_MOST_OPERATORS = 512


class Condition:
    def __init__(self, text: str) -> None:
        require_shallow(text)
        self.text = text
        self._source = text.replace(STRING_BREAK, "\n")
        node = expression_in(self._source)
        if node is None:
            raise Leave("invalid-python")
        self.node = node

    @property
    def always_fails(self) -> bool:
        return self.text in ("False", "0", "None")

    @property
    def never_fails(self) -> bool:
        return _always_true(self.node)

    @property
    def explanation(self) -> str:
        """The text of `not "text"` or `False and "text"`, which always fail."""
        match self.node:
            case ast.UnaryOp(ast.Not(), ast.Constant(str(text))):
                return text if text.isprintable() else ""
            case ast.BoolOp(ast.And(), [ast.Constant(False | 0), ast.Constant(str(text))]):
                return text if text.isprintable() else ""
        return ""

    @property
    def expr(self) -> Expr:
        """For a generated message. Only that needs libcst, whose import takes a tenth of a second."""
        from macromigrate.python.syntax.expressions import read_expression

        return read_expression(self.text)

    def span(self, part: ast.expr) -> Span:
        """Where a part stands in `text`, without its own parentheses."""
        start = self._offset(part.lineno, part.col_offset)
        return start, self._offset(part.end_lineno or 1, part.end_col_offset or 0)

    def _offset(self, line: int, byte: int) -> int:
        if line == 1 and self._source.isascii():
            return byte - 1
        *earlier, own = f"({self._source}\n)".split("\n")[:line]
        return sum(len(each) + 1 for each in earlier) + len(own.encode()[:byte].decode()) - 1


def asks_for_some(node: ast.expr) -> bool:
    """Whether it is `len(x) > 0`, whose opposite is `len(x) == 0`."""
    match node:
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Gt()], [ast.Constant(0)]):
            return True
    return False


def require_shallow(text: str) -> None:
    """libcst recurses in native code for each operator, where running out of stack is a crash."""
    if len(text) > _MOST_OPERATORS and len(re.findall(_OPERATOR, text)) > _MOST_OPERATORS:
        raise Leave("too-deep")


def _always_true(node: ast.expr) -> bool:
    match node:
        case ast.Compare():  # The usual one goes first, since each failed case costs time.
            return False
        case ast.Constant(value):
            return bool(value) and (isinstance(value, (str, bytes)) or value == 1)
        case ast.BoolOp(ast.Or(), terms) | ast.JoinedStr(terms):
            return any(map(_always_true, terms))
        case ast.Dict(keys):
            return any(keys)
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            return not all(isinstance(item, ast.Starred) for item in items)
        case ast.Call(ast.Name(name)) | ast.Name(name):  # `assert ValueError(...)`, where a raise was meant.
            return name.endswith(("Error", "Exception")) and hasattr(builtins, name)
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format")):
            return text[:1] not in ("", "{")
    return isinstance(node, (ast.GeneratorExp, ast.Lambda))
