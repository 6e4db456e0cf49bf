"""Writes the opposite of a condition, in the plainest words that are exact."""

import ast
import re

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.certainty import can_flip
from macromigrate.python.syntax.lexing import comments_in
from macromigrate.python.syntax.shapes import unparenthesized
from macromigrate.text.source import Span, trim

_OPPOSITES: dict[type[ast.cmpop], str] = {
    ast.Is: "is not", ast.IsNot: "is", ast.In: "not in", ast.NotIn: "in", ast.Eq: "!=", ast.NotEq: "==",
    ast.Lt: ">=", ast.LtE: ">", ast.Gt: "<=", ast.GtE: "<",
}  # fmt: skip
_OPERATOR = re.compile(r"is\s+not\b|not\s+in|is|in|[=!<>]=?")
_LOOSER_THAN_NOT = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield, ast.YieldFrom)


def _is_not(node: ast.expr) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def asks_for_some(node: ast.expr) -> bool:
    """Recognises `len(x) > 0`, whose opposite is `len(x) == 0`."""
    match node:
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Gt()], [ast.Constant(0)]):
            return True
    return False


class Negation:
    """This negates the condition that is written in `span`. The result keeps the author's line breaks."""

    def __init__(self, site: AssertSite, span: Span, keeps_lines: bool) -> None:
        self._site = site
        self._node = site.node.test
        self._text, self._code = site.file.text, site.file.code
        self._parsed = site.scope.parsed
        self._span = span
        self._keeps_lines = keeps_lines or bool(comments_in(self._text[span[0] : span[1]]))

    def text(self) -> str:
        """Returns the negated condition, with any comments and parentheses that stood around it."""
        text, (first, last), (start, end) = self._text, self._span, self._parsed.span(self._node)
        if (plain := self._plain(self._node)) is not None:
            return text[first:start] + plain + text[end:last]
        is_tight = not isinstance(self._node, _LOOSER_THAN_NOT) or "(" in self._code[first:start]
        return f"not {text[first:last]}" if is_tight else f"not ({text[first:last]})"

    def _source(self, node: ast.expr) -> str:
        return self._text[self._parsed.start(node) : self._parsed.end(node)]

    def _has_kept_break(self, start: int, end: int) -> bool:
        return self._keeps_lines and "\n" in self._text[start:end]

    def _plain(self, node: ast.expr) -> str | None:
        """Returns the opposite without a leading `not`, if there is one."""
        start, end = self._parsed.span(node)
        if _is_not(node):
            if self._has_kept_break(start, end):
                return self._text[start + len("not") : end].lstrip(" ")
            start, end = trim(self._code, start + len("not"), end)
            return unparenthesized(self._text[start:end], self._code[start:end])
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and can_flip(node, self._site):
            return self._flipped(node, start, end)
        if isinstance(node, ast.BoolOp) and not self._has_kept_break(start, end):
            return self._distributed(node)
        return None

    def _flipped(self, node: ast.Compare, start: int, end: int) -> str | None:
        found = _OPERATOR.search(self._code, self._parsed.end(node.left), end)
        if not found or self._has_kept_break(*found.span()):
            return None
        before, after = self._text[start : found.start()], self._text[found.end() : end]
        opposite = "==" if asks_for_some(node) else _OPPOSITES[type(node.ops[0])]
        if opposite[0].isalpha() and not (before[-1].isspace() and after[0].isspace()):  # (a)in(b)
            return f"{before.rstrip(' ')} {opposite} {after.lstrip(' ')}"
        return before + opposite + after

    def _distributed(self, node: ast.BoolOp) -> str | None:
        """Returns `a is None or b in c` for `a is not None and b not in c`, if that is plainer than `not`."""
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
    """Says whether a `not` before it would make a double negative."""
    if isinstance(node, ast.BoolOp):
        return any(map(_is_negative, node.values))
    return _is_not(node) or (isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.NotEq))
