"""The opposite of a condition, in the plainest words that are exact."""

import ast
import re
from collections.abc import Callable

from macromigrate.python.syntax.conditions import Condition, asks_for_some
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.shapes import unparenthesized

_OPPOSITES: dict[type[ast.cmpop], str] = {
    ast.Is: "is not", ast.IsNot: "is", ast.In: "not in", ast.NotIn: "in", ast.Eq: "!=", ast.NotEq: "==",
    ast.Lt: ">=", ast.LtE: ">", ast.Gt: "<=", ast.GtE: "<",
}  # fmt: skip
_OPERATOR = re.compile(r"is\s+not\b|not\s+in|is|in|[=!<>]=?")
_LOOSER_THAN_NOT = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield, ast.YieldFrom)


def _is_not(node: ast.expr) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


class Negation:
    """`can_flip` says whether a comparison's opposite operator gives the opposite answer."""

    def __init__(self, condition: Condition, can_flip: Callable[[ast.Compare], bool]) -> None:
        self._condition = condition
        self._can_flip = can_flip

    def text(self) -> str:
        """Whatever stands around the condition's node, such as comments and their parentheses, is kept."""
        whole, node = self._condition.text, self._condition.node
        plain = self._plain(node)
        if plain is None and not isinstance(node, _LOOSER_THAN_NOT):
            return f"not {whole}"
        start, end = self._condition.span(node)
        if plain is None:
            return f"not {whole}" if "(" in mask(whole[:start]) else f"not ({whole})"
        return whole[:start] + plain + whole[end:]

    def _source(self, node: ast.expr) -> str:
        return self._condition.text[slice(*self._condition.span(node))]

    def _plain(self, node: ast.expr) -> str | None:
        """The opposite without a leading `not`, if there is one."""
        if _is_not(node):
            operand = self._source(node).removeprefix("not").lstrip(" ")
            return operand if "\n" in operand else unparenthesized(operand, mask(operand))
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and self._can_flip(node):
            return self._flipped(node)
        if isinstance(node, ast.BoolOp) and "\n" not in self._source(node):
            return self._distributed(node)
        return None

    def _flipped(self, node: ast.Compare) -> str | None:
        condition, text = self._condition, self._condition.text
        start, end = condition.span(node)
        gap = condition.span(node.left)[1], condition.span(node.comparators[0])[0]
        found = _OPERATOR.search(mask(text[gap[0] : gap[1]]))
        if not found or "\n" in found[0]:
            return None
        before, after = text[start : gap[0] + found.start()], text[gap[0] + found.end() : end]
        opposite = "==" if asks_for_some(node) else _OPPOSITES[type(node.ops[0])]
        if opposite[0].isalpha() and not (before[-1].isspace() and after[0].isspace()):  # (a)in(b)
            return f"{before.rstrip(' ')} {opposite} {after.lstrip(' ')}"
        return before + opposite + after

    def _distributed(self, node: ast.BoolOp) -> str | None:
        """`a is None or b in c` for `a is not None and b not in c`, and `a and not b` for `not a or b`."""
        plain = [self._plain(term) for term in node.values]
        pairs = list(zip(node.values, plain, strict=True))
        if not all(plain) and not any(text and _is_negative(term) for term, text in pairs):
            return None
        terms = []
        for term, text in pairs:
            if text is None:
                source = self._source(term)
                terms.append(f"not ({source})" if isinstance(term, _LOOSER_THAN_NOT) else f"not {source}")
            else:
                inner = term.operand if isinstance(term, ast.UnaryOp) else term
                terms.append(f"({text})" if isinstance(inner, _LOOSER_THAN_NOT) else text)
        return (" or " if isinstance(node.op, ast.And) else " and ").join(terms)


def _is_negative(node: ast.expr) -> bool:
    """Whether a `not` before it would make a double negative."""
    if isinstance(node, ast.BoolOp):
        return any(map(_is_negative, node.values))
    return _is_not(node) or (isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.NotEq))
