"""Answers what the wording asks about a Python assert, and decides which values a message shows."""

import ast
import builtins
import re
from collections.abc import Iterator
from functools import cached_property

from macromigrate.expr import Expr
from macromigrate.model import Edit
from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.python.semantic.certainty import certain_class
from macromigrate.python.semantic.inference import is_spelled_as_constant
from macromigrate.python.semantic.reading import MEASURES, may_read_again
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
_LONGEST_VALUE = 80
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


def _is_measure(node: ast.expr | None) -> bool:
    """Recognises a length, a shape or a type, which is short and is no secret."""
    match node:
        case ast.Call(ast.Name("len" | "type")) | ast.Subscript(ast.Attribute(_, "shape")):
            return True
        case ast.BinOp(left, _, right):  # This is `len(rows) - 1`.
            return _is_measure(left) or _is_measure(right)
    return isinstance(node, ast.Attribute) and node.attr in MEASURES


def _always_evaluated(node: ast.AST) -> Iterator[ast.expr]:
    """Yields the parts of a condition that have run whenever it has failed."""
    pending = [node]
    for part in pending:
        if isinstance(part, ast.expr):
            yield part
        match part:
            case ast.BoolOp(_, [first, *_]) | ast.IfExp(first):
                pending.append(first)
            case ast.Compare(left, _, [right, *_]):
                pending += (left, right)
            case ast.Call(ast.Attribute(first), arguments):
                pending += (first, *arguments)
            case ast.Call(_, arguments):
                pending += arguments
            case ast.UnaryOp() | ast.BinOp() | ast.Attribute() | ast.Subscript() | ast.Tuple():
                pending += ast.iter_child_nodes(part)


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
        last = self.scope.last_binding(name, self.site.start)
        if last is None or last.how in ("definition", "import"):
            return "unknown"
        return "argument" if last.how == "parameter" else "variable"

    def origin(self, name: Expr) -> Origin | None:
        """Returns the call that a local is bound to, if it is bound only once, and so in no later loop."""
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
        if any((last := scope.last_binding(each, at)) and last.at >= given for each in names_in(call)):
            return None
        return Origin(self.site.expr_of(call), is_fresh=False)

    def loop(self, expr: Expr) -> Loop | None:
        match expr.node:
            case ast.GeneratorExp(test, [head]) | ast.ListComp(test, [head]) if not head.ifs:
                self._loop_names |= names_in(head.target)
                item = self.site.expr_of(head.target)
                if isinstance(head.target, ast.Tuple) and not item.text.startswith("("):
                    item = Expr("other", f"({item.text})", node=head.target)
                return Loop(self.site.expr_of(test), item, self.site.expr_of(head.iter))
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

    def shown_object(self, expr: Expr) -> str | None:
        return None

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        """Returns the field of an f-string that shows a part of the condition, such as `mode!r:.80`."""
        if expr.node is None or not self._may_read(expr):
            return None
        if expr.kind == "call" and expr.op == "type":
            return self.shown_type(expr.args[0])
        if _is_measure(expr.node):
            return expr.text
        return None if expr.text in self._compared_variables else self._field(expr.text, expr.node)

    def _field(self, source: str, node: ast.expr) -> str | None:
        """Spells a value for an f-string. Any object may come for a number, so most need a short repr."""
        if not self._is_value(node) or self._may_be_key(source):
            return None
        if certain_class(node, self.scope) in NUMBERS:
            return source
        if not self._may_be_scripted:
            return f"{source}!r:.{_LONGEST_VALUE}"
        if self.site.model.inference.type_of(node, self.scope).is_only(NUMBERS | {"None"}):
            return source
        return f"str({source})[:{_LONGEST_VALUE}]" if self.scope.sees_built_in("str") else None

    def _is_value(self, node: ast.expr) -> bool:
        """Says whether a name is worth printing.

        A class or a function is known by its name, and `self` may be too unfinished for its `__repr__`.
        """
        if not isinstance(node, ast.Name):
            return True
        owner = self.scope.lookup(node.id)
        if owner is None:
            return not hasattr(builtins, node.id)
        is_named = owner.bindings(node.id)[0].how in ("definition", "import") and not node.id.isupper()
        return not is_named and node.id not in ("self", "cls")

    @cached_property
    def _compared_variables(self) -> set[str]:
        """These sides of equalities are not shown.

        In `given == expected` either may be a secret. In `mode == DEFAULT` only the constant may be.
        """
        hidden = set()
        for link in self.site.condition.walk():
            if link.kind == "binary" and link.op in ("==", "!="):
                for side, other in (link.args, link.args[::-1]):
                    if self._is_constant(side) or not (
                        self._is_constant(other) or self._is_count(other.node)
                    ):
                        hidden |= {part.text for part in side.walk()}
        return hidden

    def _is_constant(self, expr: Expr) -> bool:
        """Accepts `-1`, `(1, 2)`, `LIMIT` and `Color.Red`."""
        if expr.kind in ("name", "member"):
            *owners, name = dotted_name(expr.node).split(".")
            return is_spelled_as_constant(name, "".join(owners[-1:]))
        return expr.node is not None and not names_in(expr.node)

    def _is_count(self, node: ast.expr) -> bool:
        """Accepts a length, a shape or a type, and a local that is bound once to one."""
        bindings = self.scope.bindings(node.id) if isinstance(node, ast.Name) else []
        return _is_measure(bindings[0].value if len(bindings) == 1 else node)

    def _may_be_key(self, source: str) -> bool:
        """Says whether a value in cryptographic code may be a key. One tested like `n > 0` is not."""
        if not any(map(self.site.file.imports, self.site.model.run.dialect.secret_modules)):
            return False
        tests = [
            part for part in self.site.condition.walk() if any(each.text == source for each in part.args)
        ]
        return not tests or not all(
            test.args[0].text == source and self._rules_out_key(test) for test in tests
        )

    def _rules_out_key(self, test: Expr) -> bool:
        other = test.args[-1]
        if test.op in (">", ">="):
            return other.kind == "number" and isinstance(test.node, ast.Compare) and len(test.node.ops) == 1
        return test.op in ("==", "in") and all(each.kind == "string" for each in self.items(other) or [other])

    @cached_property
    def _may_be_scripted(self) -> bool:
        return self.site.model.tracers.may_script(self.scope)

    def shown_type(self, expr: Expr) -> str | None:
        if not self._may_read(expr) or self._may_be_scripted:
            return None
        is_free = self.scope.sees_built_in("type")
        return f"type({expr.text}).__name__" if is_free else f"{expr.text}.__class__.__name__"

    def _may_read(self, expr: Expr) -> bool:
        is_writable = self.shows_values and expr.text.isprintable()
        return is_writable and expr.node is not None and may_read_again(expr.node, self.site)

    def offered(self) -> dict[str, str]:
        """Maps each expression that a message may show on failure to its field in an f-string."""
        fields: dict[str, str | None] = {}
        for node in _always_evaluated(self.site.node.test):
            if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript, ast.Call)):
                expr = self.site.expr_of(node)
                if self._may_read(expr):
                    fields[expr.text] = self.shown(expr, None) or (
                        None if _is_measure(node) else self._field(expr.text, node)
                    )
        for name in self.scope.set_names(self.site.start) if self.shows_values else ():
            fields.setdefault(name, self._field(name, ast.Name(name)))
            if certain_class(ast.Name(name), self.scope) in CONTAINERS | TEXTS and self.scope.sees_built_in(
                "len"
            ):
                fields[f"len({name})"] = f"len({name})"
        return {
            text: field for text, field in fields.items() if field and not self._vocabulary.looks_secret(text)
        }
