"""Answers what the wording asks about a Python assert, and decides which values a message shows."""

import ast
import re
from functools import cached_property

from macromigrate.expr import Expr
from macromigrate.model import Edit
from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.reading import may_change_later, runs_code
from macromigrate.python.semantic.types import CONTAINERS, INTEGERS, NUMBERS, TEXTS, UNKNOWN, PythonType
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.parsing import dotted_name, last_name, names_in
from macromigrate.python.syntax.shapes import without_spare_commas
from macromigrate.text.source import splice
from macromigrate.wording.facts import Category, Loop, Operation, Origin, Role
from macromigrate.wording.vocabulary import Vocabulary

_LITERAL = r"""(?x)
    (?<! [\w)\]] \[ ) (?: \b[a-zA-Z]{1,2} )? "_*"    # A masked string, but not the key of a["b"].
  | \b (?: 0[xX]\w+ | \d[\d_]{3,} ) \b               # A number that could be a PIN."""
_SEPARATOR = r"""(?x) b? ["'] (?: \W | \\[nrt] )? ["']  # One mark, which is no secret."""
_SHAPES = ("shape", "ndim")
_SMALL = NUMBERS | {"enum", "None"}
_MAYBE_NUMBER = _SMALL | {"unknown", "constant"}
_CATEGORIES: dict[Category, frozenset[str]] = {
    "bool": frozenset({"bool"}),
    "integer": INTEGERS,
    "number": NUMBERS,
    "text": TEXTS,
    "container": CONTAINERS,
}
_LONGEST_ORIGIN = 1000
_MOST_ITEMS = 8
_NONE_TYPE = Expr("name", type(None).__name__)


def _is_length(expr: Expr) -> bool:
    if expr.kind == "index":
        return expr.args[0].op == "shape"
    return (expr.kind == "call" and expr.op == "len" and len(expr.args) == 1) or (expr.kind, expr.op) == (
        "member",
        "ndim",
    )


class PythonFacts:
    """These are the facts of one assert. Without `shows_values`, its message is plain text."""

    operation = Operation()  # A traceback names the function.

    def __init__(self, site: AssertSite, vocabulary: Vocabulary, shows_values: bool) -> None:
        self.site = site
        self.scope = site.scope
        self.shows_values = shows_values
        self._vocabulary = vocabulary
        self._types: dict[str, PythonType] = {}
        self._loop_names: set[str] = set()  # A comprehension's variables hide those of the function.

    def type_of(self, expr: Expr) -> PythonType:
        if expr.node is None:
            return UNKNOWN
        if expr.text not in self._types:
            self._types[expr.text] = self.site.model.inference.type_of(expr.node, self.scope)
        return self._types[expr.text]

    def spelled(self, source: str) -> str:
        if source.isidentifier():
            return source
        source = without_spare_commas(source)
        code = mask(source)
        if not (self._is_about_secret or self._vocabulary.looks_secret(code)):
            return source
        # `password == "hunter2"` would put the password in a log.
        spans = (literal.span() for literal in re.finditer(_LITERAL, code))
        hidden = [Edit(*span, "...") for span in spans if not re.fullmatch(_SEPARATOR, source[slice(*span)])]
        shown = splice(source, hidden)
        return shown if not hidden or shown[:1].isidentifier() else ""

    @cached_property
    def _is_about_secret(self) -> bool:
        return self._vocabulary.looks_secret(
            self.site.file.code[slice(*self.scope.parsed.span(self.site.node.test))]
        )

    def category(self, expr: Expr) -> Category:
        if self._loop_names and any(part.text in self._loop_names for part in expr.walk()):
            return "truthy"
        known = self.type_of(expr)
        return next((category for category, kinds in _CATEGORIES.items() if known.is_only(kinds)), "truthy")

    def role(self, expr: Expr) -> Role:
        if expr.kind == "call":
            return "function"
        name = expr.text
        if expr.kind != "name" or name in ("self", "cls") or name in self._loop_names:
            return "self" if name == "self" else "unknown"
        earlier = [binding.how for binding in self.scope.bindings(name) if binding.at < self.site.start]
        if not earlier or earlier[-1] in ("definition", "import"):
            return "unknown"
        return "argument" if earlier == ["parameter"] else "variable"

    def origin(self, name: Expr) -> Origin | None:
        """Only a name that is bound once has one, since a later turn of a loop may bind any other."""
        scope, at = self.scope, self.site.start
        bindings = [] if name.text in self._loop_names else scope.bindings(name.text)
        if len(bindings) != 1 or bindings[0].how != "assignment":
            return None
        call, given = bindings[0].value, bindings[0].at
        if isinstance(call, ast.Call) and last_name(call.func) == "cast" and call.args:
            call = call.args[-1]
        if not (isinstance(call, ast.Call) and scope.always_precedes(bindings[0], at)):
            return None
        if scope.parsed.end(call) - given > _LONGEST_ORIGIN:
            return None
        if any(given <= binding.at < at for each in names_in(call) for binding in scope.bindings(each)):
            return None
        return Origin(self.site.expr_of(call), is_fresh=False)

    def loop(self, expr: Expr) -> Loop | None:
        match expr.node:
            case ast.GeneratorExp(test, [head]) | ast.ListComp(test, [head]) if not head.ifs:
                self._loop_names |= names_in(head.target)
                return Loop(*map(self.site.expr_of, (test, head.target, head.iter)))
        return None

    def items(self, expr: Expr) -> list[Expr]:
        if expr.kind == "binary" and expr.op == "|":
            return [item for side in expr.args for item in self.items(side) or [side]]
        node = expr.node
        if not isinstance(node, (ast.Tuple, ast.List, ast.Set)) or len(node.elts) > _MOST_ITEMS:
            return []
        if any(isinstance(each, ast.Starred) for each in node.elts):
            return []
        return [
            _NONE_TYPE if item.text == "type(None)" else item for item in map(self.site.expr_of, node.elts)
        ]

    def is_module(self, expr: Expr) -> bool:
        first = dotted_name(expr.node).partition(".")[0]
        return bool(first and self.scope.imports_of(first))

    def is_type_name(self, name: str) -> bool:
        return any(scope.kind == "class" for scope in self.site.file.scopes_named(name))

    def may_narrow(self, cast: Expr) -> bool:
        return False

    def must_show(self, expr: Expr) -> str | None:
        return None

    def owed(self, expr: Expr) -> str | None:
        return None

    def shown_object(self, expr: Expr) -> str | None:
        return None

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        is_measure = _is_length(expr) or (expr.kind == "member" and expr.op in _SHAPES)
        if not self.shows_values or expr.text in ("self", "cls"):
            return None
        if not is_measure and (self._handles_secrets or not self._is_small(expr, other)):
            return None
        return expr.text if self._may_read(expr) else None

    @cached_property
    def _handles_secrets(self) -> bool:
        """In cryptographic code any value may be a key, whatever it is called."""
        return any(map(self.site.file.imports, self.site.model.run.dialect.secret_modules))

    def shown_type(self, expr: Expr) -> str | None:
        if any(each.refuses_type for each in self.site.model.tracers.imported) or not self._may_read(expr):
            return None
        is_free = self.scope.sees_built_in("type")
        return f"type({expr.text}).__name__" if is_free else f"{expr.text}.__class__.__name__"

    def _is_small(self, expr: Expr, other: Expr | None) -> bool:
        is_compared_with_number = other is not None and (other.kind == "number" or _is_length(other))
        if expr.kind not in ("name", "member", "index"):
            return False
        known = self.type_of(expr)
        if known.kinds == {"enum"} and expr.kind == "member" and self.type_of(expr.args[0]).kinds == {"type"}:
            return False  # `Color.RED` says what it is.
        return known.is_only(_MAYBE_NUMBER if is_compared_with_number else _SMALL)

    def _may_read(self, expr: Expr) -> bool:
        if not (self.shows_values and expr.text.isprintable()):
            return False
        if expr.node is None or may_change_later(self.site, expr.node):
            return False
        return not runs_code(expr.node, self.scope, self.site.model.inference)
