"""All that the sentence generator asks of Python. A shown value is harmless to read, small and no secret."""

import ast
import re
from functools import cached_property

from macromigrate.expr import Expr
from macromigrate.model import Edit, Leave
from macromigrate.python.guards.traced import Tracers
from macromigrate.python.semantic.changes import may_change_later
from macromigrate.python.semantic.declared import last_name
from macromigrate.python.semantic.inference import Inference
from macromigrate.python.semantic.reading import runs_code
from macromigrate.python.semantic.scopes import Scope, SourceFile
from macromigrate.python.semantic.types import CONTAINERS, INTEGERS, NUMBERS, TEXTS, UNKNOWN, Type
from macromigrate.python.syntax.conditions import Condition
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.shapes import without_spare_commas
from macromigrate.python.syntax.trees import expression_in
from macromigrate.text.source import splice
from macromigrate.wording.facts import Category, Loop, Operation, Origin, Role
from macromigrate.wording.vocabulary import Vocabulary

_TYPE_AS_NAME = r"""(?x) type\b (?<![\w.]type)
    (?: (?<=def[ ]type) | (?![(\[]) )     # `def type(` or `type = 1`, but not `type(x)` or `type[int]`"""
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
_MEASURING = ("len", "type")
_LONGEST_READ = 300
_MOST_ITEMS = 8
_NONE_TYPE = Expr("name", type(None).__name__)


def _as_expr(node: ast.expr) -> Expr | None:
    """Only a message that follows a local, a loop or a list needs this."""
    from macromigrate.python.syntax.expressions import read_expression

    if sum(1 for _ in ast.walk(node)) > _LONGEST_READ:
        return None
    try:
        return read_expression(ast.unparse(node))
    except (Leave, ValueError):
        return None


def _may_have_changed(expr: Expr, other: Expr) -> bool:
    """Whether a call in `other` is given a variable that `expr` reads."""
    calls = [part for part in other.walk() if part.kind in ("call", "method") and part.op not in _MEASURING]
    given = {part.text for call in calls for part in call.walk()}
    return any(part.kind == "name" and part.text in given for part in expr.walk())


def _is_length(expr: Expr) -> bool:
    if expr.kind == "index":
        return expr.args[0].op == "shape"
    return (expr.kind == "call" and expr.op == "len" and len(expr.args) == 1) or (expr.kind, expr.op) == (
        "member",
        "ndim",
    )


class FileFacts:
    """What holds for all the messages of one file."""

    def __init__(
        self,
        file: SourceFile,
        inference: Inference,
        tracers: Tracers,
        secret_modules: tuple[str, ...],
        vocabulary: Vocabulary,
    ) -> None:
        self.vocabulary = vocabulary
        self.file = file
        self.inference = inference
        self._tracers = tracers
        self._secret_modules = secret_modules

    @property
    def refuses_type(self) -> bool:
        return any(framework.refuses_type for framework in self._tracers.imported)

    @cached_property
    def may_rebind_type(self) -> bool:
        """`type` is a popular name for a variable, so any use but a call counts."""
        return bool(re.search(_TYPE_AS_NAME, self.file.code))

    @cached_property
    def handles_secrets(self) -> bool:
        """In cryptographic code any number may be a key, whatever it is called."""
        return any(map(self.file.imports.has, self._secret_modules))


class PythonFacts:
    """For the assert at the offset `at`. Without `shows_values` a message is plain text."""

    operation = Operation()  # A traceback names the function.

    def __init__(self, shared: FileFacts, condition: Condition, at: int, shows_values: bool) -> None:
        self.shared = shared
        self.condition = condition
        self.at = at
        self.shows_values = shows_values
        self._types: dict[str, Type] = {}
        self._loop_names: set[str] = set()  # They hide the function's own.

    @cached_property
    def scope(self) -> Scope:
        """It knows the function's `parameters`, and the `last_assignment` of a local."""
        return self.shared.file.scope_at(self.at)

    def type_of(self, expr: Expr) -> Type:
        if expr.text not in self._types:
            node = expression_in(expr.text)
            self._types[expr.text] = self.shared.inference.type_of(node, self.scope) if node else UNKNOWN
        return self._types[expr.text]

    def spelled(self, source: str) -> str:
        if source.isidentifier():
            return source
        source = without_spare_commas(source)
        code = mask(source, strict=False)
        if not (self._is_about_secret or self.shared.vocabulary.looks_secret(code)):
            return source
        # `password == "hunter2"` would put the password in a log.
        spans = (literal.span() for literal in re.finditer(_LITERAL, code))
        hidden = [Edit(*span, "...") for span in spans if not re.fullmatch(_SEPARATOR, source[slice(*span)])]
        shown = splice(source, hidden)
        return shown if not hidden or shown[:1].isidentifier() else ""

    @cached_property
    def _is_about_secret(self) -> bool:
        return self.shared.vocabulary.looks_secret(mask(self.condition.text, strict=False))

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
        earlier = [binding.how for binding in self.scope.bindings(name) if binding.at < self.at]
        if not earlier or earlier[-1] in ("definition", "import"):
            return "unknown"
        return "argument" if earlier == ["parameter"] else "variable"

    def origin(self, name: Expr) -> Origin | None:
        """Only for a name that is bound once, and so by no later turn of a loop."""
        if name.text in self._loop_names or len(self.scope.bindings(name.text)) != 1:
            return None
        call = self.scope.last_assignment(name.text, self.at)
        if isinstance(call, ast.Call) and last_name(call.func) == "cast" and call.args:
            call = call.args[-1]
        value = _as_expr(call) if isinstance(call, ast.Call) else None
        if value is None:
            return None
        given = self.scope.bindings(name.text)[0].at
        used = {part.text for part in value.walk() if part.kind == "name"}
        if any(given <= binding.at < self.at for each in used for binding in self.scope.bindings(each)):
            return None
        return Origin(value, is_fresh=False)

    def loop(self, expr: Expr) -> Loop | None:
        node = expression_in(expr.text)
        if not isinstance(node, (ast.GeneratorExp, ast.ListComp)) or len(node.generators) > 1:
            return None
        (head,) = node.generators
        test, item, items = map(_as_expr, (node.elt, head.target, head.iter))
        if head.ifs or not (test and item and items):
            return None
        self._loop_names.update(part.id for part in ast.walk(head.target) if isinstance(part, ast.Name))
        return Loop(test, item, items)

    def items(self, expr: Expr) -> list[Expr]:
        if expr.kind == "binary" and expr.op == "|":
            return [item for side in expr.args for item in self.items(side) or [side]]
        node = expression_in(expr.text) if expr.kind == "other" else None
        if not isinstance(node, (ast.Tuple, ast.List, ast.Set)) or len(node.elts) > _MOST_ITEMS:
            return []
        items = [None if isinstance(each, ast.Starred) else _as_expr(each) for each in node.elts]
        named = (_NONE_TYPE if item.text == "type(None)" else item for item in items if item)
        return list(named) if all(items) else []

    def is_module(self, expr: Expr) -> bool:
        is_dotted = expr.text.replace(".", "").isidentifier()
        return is_dotted and bool(self.shared.file.imports.binding(expr.text.partition(".")[0]))

    def is_type_name(self, name: str) -> bool:
        return any(scope.kind == "class" for scope in self.shared.file.scopes_named(name))

    def owed(self, expr: Expr) -> str | None:
        return None

    def shown_object(self, expr: Expr) -> str | None:
        return None

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        is_measure = _is_length(expr) or (expr.kind == "member" and expr.op in _SHAPES)
        if not self.shows_values or expr.text in ("self", "cls"):
            return None
        if other and "(" in other.text and _may_have_changed(expr, other):
            return None
        if not is_measure and (self.shared.handles_secrets or not self._is_small(expr, other)):
            return None
        return expr.text if self._may_read(expr) else None

    def shown_type(self, expr: Expr) -> str | None:
        if self.shared.refuses_type or not self._may_read(expr):
            return None
        return (
            f"{expr.text}.__class__.__name__"
            if self.shared.may_rebind_type
            else f"type({expr.text}).__name__"
        )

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
        node = expression_in(expr.text)
        if node is None or may_change_later(self.condition, node, expr.text):
            return False
        return not runs_code(node, self.scope, self.shared.inference)
