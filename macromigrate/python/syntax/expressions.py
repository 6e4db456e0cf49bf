"""Presents a node of `ast` as the `Expr` that the wording reads. Each part keeps its node and its text."""

import ast

from macromigrate.expr import Expr, Kind
from macromigrate.python.syntax.parsing import ParsedText
from macromigrate.python.syntax.shapes import flattened

OPERATORS: dict[type[ast.AST], str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Is: "is",
    ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in", ast.And: "and", ast.Or: "or", ast.Add: "+",
    ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitXor: "^", ast.BitAnd: "&",
}  # fmt: skip
_CONSTANTS: dict[type, Kind] = {
    bool: "bool", type(None): "null", int: "number", float: "number", complex: "number", str: "string",
    bytes: "string",
}  # fmt: skip


class ExprBuilder:
    """This builds expressions from the nodes of `parsed`, which is a part of the file `text`."""

    def __init__(self, text: str, parsed: ParsedText) -> None:
        self._text = text
        self._parsed = parsed

    def build(self, node: ast.expr) -> Expr:
        text = self._written(node)
        match node:
            case ast.Name():
                return Expr("name", text, node=node)
            case ast.Constant(value):
                return Expr(_CONSTANTS.get(type(value), "other"), text, node=node)
            case ast.Attribute(owner, name):
                return Expr("member", text, name, (self.build(owner),), node=node)
            case ast.Call():
                return self._call(node, text)
            case ast.Compare(left, operators, others):
                sides = [self.build(side) for side in (left, *others)]
                links = [
                    Expr("binary", text, OPERATORS[type(operator)], (sides[at], sides[at + 1]), node=node)
                    for at, operator in enumerate(operators)
                ]
                return _joined("and", links, text, node)
            case ast.BoolOp(logic, terms):
                return _joined(OPERATORS[type(logic)], [self.build(term) for term in terms], text, node)
            case ast.BinOp(left, operator, right):
                return _joined(OPERATORS[type(operator)], [self.build(left), self.build(right)], text, node)
            case ast.Subscript(whole, index) if not isinstance(index, (ast.Slice, ast.Tuple)):
                return Expr("index", text, "", (self.build(whole), self.build(index)), node=node)
            case ast.UnaryOp(ast.Not(), operand):
                return Expr("unary", text, "not", (self.build(operand),), node=node)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() | complex())):
                return Expr("number", text, node=node)
        return Expr("other", text, "?" if isinstance(node, (ast.NamedExpr, ast.IfExp)) else "", node=node)

    def _written(self, node: ast.expr) -> str:
        return flattened(self._text[self._parsed.start(node) : self._parsed.end(node)])

    def _call(self, node: ast.Call, text: str) -> Expr:
        if node.keywords or any(isinstance(argument, ast.Starred) for argument in node.args):
            return Expr("call", text, self._written(node.func), node=node)
        arguments = tuple(self.build(argument) for argument in node.args)
        if isinstance(node.func, ast.Attribute) and not text.startswith("os.path."):
            return Expr("method", text, node.func.attr, (self.build(node.func.value), *arguments), node=node)
        return Expr("call", text, self._written(node.func), arguments, node=node)


def _joined(operator: str, terms: list[Expr], text: str, node: ast.expr) -> Expr:
    """Reads `a and b and c` as `(a and b) and c`."""
    whole = terms[0]
    for term in terms[1:]:
        whole = Expr("binary", text, operator, (whole, term), node=node)
    return whole
