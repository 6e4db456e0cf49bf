"""Reads an assert's condition with libcst, and negates it exactly."""

import builtins
import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import pairwise

import libcst as cst

from macromigrate.model import Expr, Kind, Leave
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.shapes import STRING_BREAK, unparenthesized

_MODULE = cst.Module([])
_COMPARISONS: dict[type[cst.BaseCompOp], str] = {
    cst.Equal: "==", cst.NotEqual: "!=", cst.LessThan: "<", cst.LessThanEqual: "<=", cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=", cst.Is: "is", cst.IsNot: "is not", cst.In: "in", cst.NotIn: "not in",
}  # fmt: skip
# Only these have an exact opposite: `<` has NaN and sets, and `==` has classes that define it alone.
_OPPOSITES: dict[type[cst.BaseCompOp], str] = {
    cst.Is: "is not",
    cst.IsNot: "is",
    cst.In: "not in",
    cst.NotIn: "in",
}
_INVERTIBLE = re.compile(r"\s*(?:is\s+not\b|is|not\s+in|in)\s*")
_CONSTANTS: dict[str, Kind] = {"True": "bool", "False": "bool", "None": "null"}
_STRINGS = (cst.SimpleString, cst.ConcatenatedString, cst.FormattedString)
_KEEP_PARENTHESES = (cst.Tuple, cst.GeneratorExp, cst.Yield)
_LOOSER_THAN_NOT = (cst.BooleanOperation, cst.IfExp, cst.Lambda, cst.NamedExpr)
_PLAIN_CALLS = ("isinstance", "issubclass", "hasattr", "callable", "len")
_OPERATOR = r"[-+*/%@&|^~<>=.(\[{]|\b(?:and|or|not|if|lambda|await)\b"
_MOST_OPERATORS = 512


def _code(node: cst.BaseExpression) -> str:
    if type(node) is cst.Name or type(node) is cst.Integer or type(node) is cst.SimpleString:
        return node.value
    if type(node) is cst.Attribute and not node.value.lpar and not isinstance(node.value, cst.BaseNumber):
        return f"{_code(node.value)}.{node.attr.value}"
    bare = (
        node.with_changes(lpar=(), rpar=()) if node.lpar and not isinstance(node, _KEEP_PARENTHESES) else node
    )
    return _MODULE.code_for_node(bare)


def _is_not(node: cst.BaseExpression) -> bool:
    return isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not)


def _is_plain_call(node: cst.BaseExpression) -> bool:
    return isinstance(node, cst.Call) and isinstance(node.func, cst.Name) and node.func.value in _PLAIN_CALLS


class Condition:
    """`text` has no outer parentheses, except a tuple's."""

    def __init__(self, text: str) -> None:
        _require_shallow(text)
        self.text = text
        try:
            self.node = cst.parse_expression(f"({text.replace(STRING_BREAK, chr(10))})")
        except (cst.ParserSyntaxError, cst.CSTValidationError, UnicodeError):
            raise Leave("invalid-python") from None

    @property
    def negation(self) -> str:
        node = self.node
        if isinstance(node, cst.UnaryOperation) and _is_not(node) and self.text.startswith("not"):
            operand = self.text.removeprefix("not").lstrip(" ")
            return unparenthesized(operand, mask(operand))
        if isinstance(node, cst.Comparison) and len(node.comparisons) == 1:
            opposite = _OPPOSITES.get(type(node.comparisons[0].operator))
            if opposite and self._is_one_line:
                left = _MODULE.code_for_node(node.left)
                if operator := self.text.startswith(left) and _INVERTIBLE.match(self.text, len(left)):
                    return f"{left} {opposite} {self.text[operator.end() :]}"
        needs_parentheses = isinstance(node, _LOOSER_THAN_NOT) and len(node.lpar) == 1
        return f"not ({self.text})" if needs_parentheses else f"not {self.text}"

    @property
    def _is_one_line(self) -> bool:
        return "\n" not in self.text and STRING_BREAK not in self.text

    @property
    def always_fails(self) -> bool:
        return self.text in ("False", "0", "None")

    @property
    def never_fails(self) -> bool:
        return _always_true(self.node)

    def is_plain_python(self, is_computed: Callable[[str], bool]) -> bool:
        """Whether, by its shape, the condition cannot be a tensor."""
        return self.always_fails or _Plainness(is_computed).of(self.node)

    @cached_property
    def expr(self) -> Expr:
        return _convert(self.node, self.text if self._is_one_line else "")


def _require_shallow(text: str) -> None:
    """libcst recurses in native code for each operator, where running out of stack is a crash."""
    if len(text) > _MOST_OPERATORS and len(re.findall(_OPERATOR, text)) > _MOST_OPERATORS:
        raise Leave("too-deep")


read_condition = lru_cache(maxsize=2048)(Condition)


def parses(statement: str) -> bool:
    _require_shallow(statement)
    try:
        cst.parse_module(statement)
    except (cst.ParserSyntaxError, cst.CSTValidationError, UnicodeError):
        return False
    return True


def _always_true(node: cst.BaseExpression) -> bool:
    match node:
        case cst.Comparison():  # The usual one goes first, since each failed case is slow.
            return False
        case cst.SimpleString():
            return bool(node.raw_value.replace("\\\n", ""))
        case cst.ConcatenatedString():
            return _always_true(node.left) or _always_true(node.right)
        case cst.BooleanOperation(operator=cst.Or()):
            return _always_true(node.left) or _always_true(node.right)
        case cst.Name() | cst.Integer():
            return node.value in ("True", "1")
        case cst.Dict():
            return any(isinstance(element, cst.DictElement) for element in node.elements)
        case cst.FormattedString():
            return any(isinstance(part, cst.FormattedStringText) for part in node.parts)
        case cst.Tuple() | cst.List() | cst.Set():
            return any(isinstance(element, cst.Element) for element in node.elements)
        case cst.Call(func=cst.Name(name)):  # `assert ValueError(...)`, where a raise was meant.
            return name.endswith(("Error", "Exception")) and hasattr(builtins, name)
        case cst.Call(func=cst.Attribute(value=text, attr=cst.Name("format"))):
            return isinstance(text, cst.SimpleString) and text.raw_value[:1] not in ("", "{")
    return isinstance(node, (cst.GeneratorExp, cst.Lambda))


class _Plainness:
    """`is_computed` says whether a name holds the result of a call."""

    def __init__(self, is_computed: Callable[[str], bool]) -> None:
        self.is_computed = is_computed

    def of(self, node: cst.BaseExpression) -> bool:
        match node:
            case cst.BooleanOperation():
                return self.of(node.left) and self.of(node.right)
            case cst.UnaryOperation():
                return _is_not(node) and self.of(node.expression)
            case cst.Comparison():
                sides = pairwise([node.left, *(target.comparator for target in node.comparisons)])
                return all(
                    type(target.operator) in _OPPOSITES
                    or self._compares(*pair)
                    or self._compares(*pair[::-1])
                    for target, pair in zip(node.comparisons, sides, strict=True)
                )
            case cst.Call(
                func=cst.Name("all" | "any"), args=[cst.Arg(cst.GeneratorExp() | cst.ListComp() as each)]
            ):
                return self.of(each.elt)
        return _is_plain_call(node)

    def _compares(self, side: cst.BaseExpression, other: cst.BaseExpression) -> bool:
        # `len(x) == mask.sum()` is a tensor all the same.
        return isinstance(side, _STRINGS) or (self._is_length(side) and self._is_scalar(other))

    def _is_length(self, node: cst.BaseExpression) -> bool:
        if isinstance(node, cst.BinaryOperation):
            return self._is_scalar(node) and (self._is_length(node.left) or self._is_length(node.right))
        return _is_plain_call(node)

    def _is_scalar(self, node: cst.BaseExpression) -> bool:
        if isinstance(node, cst.BinaryOperation):
            return self._is_scalar(node.left) and self._is_scalar(node.right)
        if isinstance(node, cst.Name):
            return not self.is_computed(node.value)
        return isinstance(node, (cst.BaseNumber, cst.Attribute)) or _is_plain_call(node)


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
