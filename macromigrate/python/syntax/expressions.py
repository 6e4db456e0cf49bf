"""Reads a condition with libcst, which keeps the text of each part for a message to quote."""

from functools import lru_cache

import libcst as cst

from macromigrate.expr import Expr, Kind
from macromigrate.model import Leave
from macromigrate.python.syntax.shapes import STRING_BREAK

_MODULE = cst.Module([])
_COMPARISONS: dict[type[cst.BaseCompOp], str] = {
    cst.Equal: "==", cst.NotEqual: "!=", cst.LessThan: "<", cst.LessThanEqual: "<=", cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=", cst.Is: "is", cst.IsNot: "is not", cst.In: "in", cst.NotIn: "not in",
}  # fmt: skip
_CONSTANTS: dict[str, Kind] = {"True": "bool", "False": "bool", "None": "null"}
_KEEP_PARENTHESES = (cst.Tuple, cst.GeneratorExp, cst.Yield)
_ERRORS = (cst.ParserSyntaxError, cst.CSTValidationError, UnicodeError)


@lru_cache(maxsize=2048)
def read_expression(text: str) -> Expr:
    source = text.replace(STRING_BREAK, "\n")
    try:
        node = cst.parse_expression(f"({source})")
    except _ERRORS:
        raise Leave("invalid-python") from None
    return _convert(node, "" if "\n" in source else text)


def parses(statement: str) -> bool:
    """libcst knows syntax that is newer than the running interpreter's."""
    try:
        cst.parse_module(statement)
    except _ERRORS:
        return False
    return True


def _code(node: cst.BaseExpression) -> str:
    if type(node) is cst.Name or type(node) is cst.Integer or type(node) is cst.SimpleString:
        return node.value
    if type(node) is cst.Attribute and not node.value.lpar and not isinstance(node.value, cst.BaseNumber):
        return f"{_code(node.value)}.{node.attr.value}"
    bare = (
        node.with_changes(lpar=(), rpar=()) if node.lpar and not isinstance(node, _KEEP_PARENTHESES) else node
    )
    return _MODULE.code_for_node(bare)


def _convert(node: cst.BaseExpression, text: str = "") -> Expr:
    text = text or _code(node)
    match node:
        case cst.Name():
            return Expr(_CONSTANTS.get(text, "name"), text)
        case cst.BaseNumber() | cst.UnaryOperation(operator=cst.Minus(), expression=cst.BaseNumber()):
            return Expr("number", text)
        case cst.SimpleString():
            return Expr("string", text)
        case cst.Attribute():
            return Expr("member", text, node.attr.value, (_convert(node.value),))
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Index(index))]):
            return Expr("index", text, "", (_convert(node.value), _convert(index)))
        case cst.Call():
            return _call(node, text)
        case cst.UnaryOperation(operator=cst.Not()):
            return Expr("unary", text, "not", (_convert(node.expression),))
        case cst.BooleanOperation() | cst.BinaryOperation():
            operator = _MODULE.code_for_node(node.operator).strip()
            return Expr("binary", text, operator, (_convert(node.left), _convert(node.right)))
        case cst.Comparison():
            return _comparison(node, text)
    return Expr("other", text, "?" if isinstance(node, (cst.NamedExpr, cst.IfExp)) else "")


def _call(node: cst.Call, text: str) -> Expr:
    if any(argument.keyword or argument.star for argument in node.args):
        return Expr("call", text, _code(node.func))
    arguments = tuple(_convert(argument.value) for argument in node.args)
    if isinstance(node.func, cst.Attribute) and not text.startswith("os.path."):
        return Expr("method", text, node.func.attr.value, (_convert(node.func.value), *arguments))
    return Expr("call", text, _code(node.func), arguments)


def _comparison(node: cst.Comparison, text: str) -> Expr:
    """A chain reads as the conjunction that it is."""
    left, whole = _convert(node.left), None
    for target in node.comparisons:
        right = _convert(target.comparator)
        link = Expr("binary", text, _COMPARISONS[type(target.operator)], (left, right))
        whole, left = Expr("binary", text, "and", (whole, link)) if whole else link, right
    return whole or left
