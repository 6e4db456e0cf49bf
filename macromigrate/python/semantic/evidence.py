"""Looks for evidence that an assert on parameters is meant for callers from outside.

Authors also assert on parameters to record what their own code guarantees. Two things set a check for
outsiders apart: a message in words, or a plain requirement among the opening statements of its function.
"""

import ast
import re

from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.reading import MEASURES
from macromigrate.python.semantic.roles import compares_with_none, is_only_about_types, is_private_name
from macromigrate.python.semantic.scopes import PythonScope
from macromigrate.python.syntax.lexing import comments_in
from macromigrate.python.syntax.parsing import (
    dotted_name,
    is_docstring,
    last_name,
    names_in,
    quoted_annotation,
)

_ABOUT_OWN_CODE = re.compile(
    r"""\b(?: bug | internal[ ]error | invariant | unreachable | impossible | sanity
            | (?:never|not|n't|cannot)[ ]happen | mypy | pyright | type[ -]?check(?:er|ers) )\b""",
    re.I | re.X,
)
_TWO_WORDS = re.compile(
    r"[^\W\d]\S*\s|\s\S*[^\W\d]|[^\0-\x7f]"
)  # Not every script puts spaces between words.
_QUESTION = re.compile(r"is\w+|exists|callable|startswith|endswith")


def is_meant_for_callers(site: AssertSite) -> bool:
    """Says whether there is such evidence for an assert that tests only parameters."""
    message, test = site.node.msg, site.node.test
    words = _text_of(message, site)
    if _ABOUT_OWN_CODE.search(" ".join([words, *_comments_beside(site)])):
        return False
    if _TWO_WORDS.search(words):
        return True
    # A message such as `(len(a), len(b))` is a dump for the author's own debugging. The bare `n` of
    # `assert n < 256, n` is not, since a sentence can show it, which a sentence about its type would not.
    is_tested_value = dotted_name(message) in names_in(test) and not is_only_about_types(test)
    if message and not (words or is_tested_value):
        return False
    return _is_exported(site.scope) and _opens_function(site) and _is_requirement(test, site.scope)


def _text_of(message: ast.expr | None, site: AssertSite) -> str:
    """Returns the literal text of a message that is a string, also if a variable holds it."""
    if isinstance(message, ast.Name) and (owner := site.scope.lookup(message.id)):
        binding = owner.last_binding(message.id, site.start if owner is site.scope else owner.end)
        message = binding.value if binding else None
    match message:
        case None | ast.Tuple() | ast.List() | ast.Dict() | ast.Subscript():
            return ""
        case ast.Call(ast.Name(name)) if name == "print" or name[0].isupper():  # Neither gives a string.
            return ""
    constants = (node.value for node in ast.walk(message) if isinstance(node, ast.Constant))
    return "".join(value for value in constants if isinstance(value, str))


def _comments_beside(site: AssertSite) -> list[str]:
    """Returns the comments on the assert's own lines, and one that has the line above to itself."""
    text, line = site.file.text, site.line
    above = text[text.rfind("\n", 0, max(line.start - 1, 0)) + 1 : line.start].strip()
    return [above if above.startswith("#") else "", *comments_in(text[line.start : line.end])]


def _is_exported(function: PythonScope) -> bool:
    """Says whether the function, or its class, has a public name that no `__all__` leaves out."""
    *_, outermost, module = function.outward()
    if is_private_name(outermost.name):
        return False
    return module.listed_names is None or outermost.name in module.listed_names


def _opens_function(site: AssertSite) -> bool:
    """Says whether the assert comes before the function's work, and before any branch on what it tests.

    It may stand under a test of the same parameter's type, such as `if size is not None:`.
    """
    scope, suite, start = site.scope, site.suite, site.start
    tested = names_in(site.node.test) & scope.parameters.keys()
    if suite.outer:
        match suite.owner:
            case ast.If(test) if suite.part == "body" and not suite.outer.outer:
                asked = names_in(test) & scope.parameters.keys()
                if not (
                    asked and asked <= tested and (compares_with_none(test) or is_only_about_types(test))
                ):
                    return False
                start = scope.start_of(suite.owner)
            case _:
                return False
    return start <= scope.work_start and all(
        scope.first_branches.get(name, start) >= start for name in tested
    )


def _is_requirement(test: ast.expr, function: PythonScope) -> bool:
    """Says whether the whole condition states something that a caller could read in a manual."""
    is_documented = is_docstring(function.node.body[0])
    match test:
        # These two say so little that they are as often notes on the author's own calls.
        case ast.Name() | ast.UnaryOp(ast.Not(), ast.Name()):
            return is_documented
        case ast.Compare(ast.Name(), [operator], _) if compares_with_none(test):
            is_method = function.parent is not None and function.parent.kind == "class"
            return isinstance(operator, ast.IsNot) and (is_documented or not is_method)
        case ast.BoolOp(ast.And(), terms):
            return all(_is_plain(term, function) for term in terms) and any(
                _is_requirement(term, function) for term in terms
            )
    return _is_plain(test, function)


def _is_plain(test: ast.expr, function: PythonScope) -> bool:
    """Accepts a test of the arguments' own types, values or sizes, but not of the state inside them."""
    match test:
        case ast.BoolOp(_, terms):
            return all(_is_plain(term, function) for term in terms)
        case ast.UnaryOp(ast.Not(), ast.BoolOp(_, terms)):  # These options exclude each other.
            return all(isinstance(term, ast.Name) or compares_with_none(term) for term in terms)
        case ast.Name() | ast.UnaryOp(ast.Not(), ast.Name()):
            return True
        case ast.Compare(left, operators, rights):
            is_identity = any(isinstance(each, (ast.Is, ast.IsNot)) for each in operators)
            if is_identity and not (compares_with_none(test) or is_only_about_types(test)):
                return False
            return all(_is_operand(each, function) for each in (left, *rights))
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(inner, [loop]) | ast.ListComp(inner, [loop])]):
            return isinstance(loop.iter, ast.Name) and _is_plain(inner, function)
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), classes]):
            return not _narrows_annotation(name, classes, function)
        case ast.Call(ast.Name("len"), [ast.Name()]):
            return True
        case ast.Call(callee, arguments) if _QUESTION.fullmatch(last_name(callee)):
            return all(_is_operand(each, function) for each in arguments)
    return False


def _is_operand(node: ast.expr, function: PythonScope) -> bool:
    """Accepts an argument, its length, shape or type, a public constant, and arithmetic on those."""
    match node:
        case ast.Constant():
            return True
        case ast.Name(name):
            return not is_private_name(name)
        case ast.Attribute(owner, name):
            first = dotted_name(node).partition(".")[0]
            if first in function.parameters:
                return name in MEASURES and isinstance(owner, ast.Name)
            return bool(first)
        case ast.Subscript(ast.Attribute(_, "shape") as inner) | ast.UnaryOp(_, inner):
            return _is_operand(inner, function)
        case ast.Call(ast.Name("len" | "type" | "abs" | "range"), parts):
            return all(_is_operand(part, function) for part in parts)
        case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
            return all(_is_operand(part, function) for part in parts)
        case ast.BinOp(left, _, right):
            return _is_operand(left, function) and _is_operand(right, function)
    return False


def _narrows_annotation(name: str, classes: ast.expr, function: PythonScope) -> bool:
    """Says whether `isinstance` refuses what the annotation allows, as `Leaf` does for `node: Node`."""
    parameter = function.parameters.get(name)
    if parameter is None or parameter.annotation is None:
        return False
    return not _classes_in(parameter.annotation) <= {*_classes_in(classes), "any", "object", ""}


def _classes_in(node: ast.expr | None) -> set[str]:
    """Returns the names in a union or a tuple of classes, in lower case so that `List[int]` is `list`."""
    match node:
        case ast.Constant(str(quoted)):
            return _classes_in(quoted_annotation(quoted))
        case ast.BinOp(left, _, right):
            return _classes_in(left) | _classes_in(right)
        case ast.Tuple(parts):
            return {name for part in parts for name in _classes_in(part)}
        case ast.Subscript(_, inner) if last_name(node) in ("Optional", "Union"):
            return _classes_in(inner)
    return {last_name(node).lower()}
