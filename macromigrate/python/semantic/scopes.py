"""A file is a tree of scopes, and a scope is a tree of blocks. Each table is built on first use."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Literal

from macromigrate.model import Leave
from macromigrate.python.semantic.bindings import (
    Function,
    ImportedName,
    NameBinding,
    bindings_of,
    changed_by,
    parameters_of,
)
from macromigrate.python.syntax.lexing import mask
from macromigrate.python.syntax.parsing import ParsedText, names_in, parse_function, parse_outline
from macromigrate.text.search import find_pattern, holds

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# A clause is a statement, or one `except` of a `try`, or one `case` of a `match`.
Clause = ast.stmt | ast.ExceptHandler | ast.match_case

_TRY_PARTS = ("body", "handlers", "orelse", "finalbody")
_INNER_BLOCKS: dict[type[ast.AST], tuple[str, ...]] = {
    **dict.fromkeys((ast.If, ast.For, ast.AsyncFor, ast.While), ("body", "orelse")),
    **dict.fromkeys((ast.With, ast.AsyncWith, ast.ExceptHandler, ast.match_case), ("body",)),
    **dict.fromkeys((ast.Try, ast.TryStar), _TRY_PARTS),
    ast.Match: ("cases",),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BIND_NOTHING = frozenset({ast.Expr, ast.If, ast.Return, ast.Assert, ast.Raise})
_PREPARATIONS = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.Assert, ast.Raise, ast.Return)
_OWN_FIELD = re.compile(r"self\.\w++(?![.(\[])")
_START, _AT = attrgetter("start"), attrgetter("at")


class Suite:
    """These `clauses` make up one `part` of their `owner`, such as the "orelse" of an `if`."""

    def __init__(self, clauses: Sequence[Clause], owner: ast.AST, part: str, outer: "Suite | None") -> None:
        self.clauses = clauses
        self.owner = owner
        self.part = part
        self.outer = outer

    def outward(self) -> Iterator["Suite"]:
        """Yields this block and those around it, up to the body of its function, class or module."""
        suite: Suite | None = self
        while suite:
            yield suite
            suite = suite.outer


class PythonScope:
    """This is a module, a class or a function. Its `def` or `class` stands in `suite`, in `parent`."""

    def __init__(
        self,
        file: "PythonFile",
        parsed: ParsedText,
        node: Definition | ast.Module,
        parent: "PythonScope | None" = None,
        suite: Suite | None = None,
    ) -> None:
        self.file = file
        self.parent = parent
        self.suite = suite
        self.problem = ""  # It is the reason to leave the asserts of a scope that cannot be parsed.
        self.kind: Literal["module", "class", "def"] = "module"
        self.name = ""
        self.decorators: list[ast.expr] = []
        self.start, self.end = 0, len(file.text) + 1
        if not isinstance(node, ast.Module):
            self.kind = "class" if isinstance(node, ast.ClassDef) else "def"
            self.name, self.decorators = node.name, node.decorator_list
            self.start, self.end = parsed.span(node)
        self._parsed = parsed
        self._node = node
        self._is_folded = self.kind == "def" and file.is_folded(parsed, self.end)

    def _unfold(self) -> None:
        self._is_folded = False
        try:
            self._parsed, self._node = parse_function(self.file.text, self.start, self.end)
        except Leave as unreadable:
            self.problem = unreadable.reason

    @property
    def node(self) -> Definition | ast.Module:
        if self._is_folded:
            self._unfold()
        return self._node

    @property
    def parsed(self) -> ParsedText:
        """This gives the offsets of the nodes in this scope."""
        if self._is_folded:
            self._unfold()
        return self._parsed

    def outward(self) -> Iterator["PythonScope"]:
        scope: PythonScope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @cached_property
    def suites(self) -> list[Suite]:
        """These are the scope's own blocks, without those of the functions and classes in it."""
        found = [Suite(self.node.body, self.node, "body", None)]
        for suite in found:
            for clause in suite.clauses:
                for part in _INNER_BLOCKS.get(type(clause), ()):
                    if inner := getattr(clause, part):
                        found.append(Suite(inner, clause, part, suite))
        return found

    def start_of(self, clause: Clause) -> int:
        if isinstance(clause, ast.match_case):  # It is the one clause that `ast` gives no position.
            return self.file.code.rfind("case", 0, self.parsed.start(clause.pattern))
        return self.parsed.start(clause)

    def end_of(self, clause: Clause) -> int:
        return self.parsed.end(clause.body[-1] if isinstance(clause, ast.match_case) else clause)

    @cached_property
    def _placed_clauses(self) -> tuple[list[int], list[tuple[Clause, Suite]]]:
        placed = {self.start_of(each): (each, suite) for suite in self.suites for each in suite.clauses}
        starts = sorted(placed)
        return starts, [placed[start] for start in starts]

    def clause_from(self, at: int) -> tuple[Clause, Suite] | None:
        """Returns the first clause that starts at or after an offset, with its block."""
        starts, clauses = self._placed_clauses
        place = bisect_left(starts, at)
        return clauses[place] if place < len(clauses) else None

    def expressions(self) -> Iterator[tuple[Clause, ast.AST]]:
        """Yields every node of the scope's own expressions, each with its clause."""
        for suite in self.suites:
            for clause in suite.clauses:
                for child in ast.iter_child_nodes(clause):
                    if not isinstance(child, Clause):
                        yield from ((clause, node) for node in ast.walk(child))

    @cached_property
    def callees_by_argument(self) -> dict[str, list[ast.expr]]:
        """For `njit(f)` or `njit(func=f)`, this maps "f" to `njit`. Only a first argument counts."""
        found: dict[str, list[ast.expr]] = {}
        for _, node in self.expressions():
            match node:
                case ast.Call(callee, [ast.Name(name), *_]) | ast.Call(
                    callee, [], [ast.keyword(value=ast.Name(name)), *_]
                ):
                    found.setdefault(name, []).append(callee)
        return found

    @cached_property
    def parameters(self) -> dict[str, NameBinding]:
        node = self.node
        return parameters_of(node, self.start) if isinstance(node, Function) else {}

    @cached_property
    def names(self) -> dict[str, list[NameBinding]]:
        """This holds what binds each name of the scope, in the order of the file."""
        found = list(self.parameters.values())
        for suite in self.suites:
            for clause in suite.clauses:
                if type(clause) not in _BIND_NOTHING:
                    found += bindings_of(clause, self.start_of(clause))
        if self.file.mentions(":=") and self.file.code.find(":=", self.start, self.end) >= 0:
            for clause, node in self.expressions():
                if isinstance(node, ast.NamedExpr):
                    found.append(NameBinding(node.target.id, "other", self.start_of(clause)))
        # The scope itself, or a function in it, may rebind a name that it declares `global` or `nonlocal`.
        shared = self.file.sharing_statements
        for at, name in shared[bisect_left(shared, (self.start,)) : bisect_left(shared, (self.end,))]:
            found.append(NameBinding(name, "other", at))
        table: dict[str, list[NameBinding]] = {}
        for binding in sorted(found, key=_AT):
            table.setdefault(binding.name, []).append(binding)
        return table

    def bindings(self, name: str) -> list[NameBinding]:
        """Returns all that binds a name here, in the order of the file."""
        return self.names.get(name, [])

    def last_binding(self, name: str, before: int) -> NameBinding | None:
        bindings = self.bindings(name)
        place = bisect_left(bindings, before, key=_AT)
        return bindings[place - 1] if place else None

    @cached_property
    def first_changes(self) -> dict[str, int]:
        """This holds where each name's object is first changed, as by `rows.sort()` or `box.size = 0`."""
        return self._first_places(changed_by)

    @cached_property
    def first_branches(self) -> dict[str, int]:
        """This holds where an `if` first tests each name."""
        return self._first_places(lambda clause: names_in(clause.test) if isinstance(clause, ast.If) else ())

    @cached_property
    def returned_names(self) -> dict[str, int]:
        """This holds where a `return` first mentions each name."""
        return self._first_places(lambda clause: names_in(clause) if isinstance(clause, ast.Return) else ())

    @cached_property
    def work_start(self) -> int:
        """This is where the first statement stands that does more than check and store the arguments."""
        return next((self.start_of(each) for each in self.node.body if not _only_prepares(each)), self.end)

    @cached_property
    def listed_names(self) -> set[str] | None:
        """These are the names in a module's `__all__`. It is None unless literals spell them all out."""
        names = set[str]()
        for binding in self.bindings("__all__"):
            if not isinstance(binding.value, (ast.List, ast.Tuple)):
                return None
            for item in binding.value.elts:
                if not isinstance(item, ast.Constant):
                    return None
                names.add(str(item.value))
        return names if names and "__all__" not in self.first_changes else None

    def _first_places(self, names_of: Callable[[Clause], Iterable[str]]) -> dict[str, int]:
        found: dict[str, int] = {}
        for start, (clause, _) in zip(*self._placed_clauses, strict=True):
            for name in names_of(clause):
                found.setdefault(name, start)
        return found

    def field_bindings(self, field: str) -> list[NameBinding]:
        """Returns what binds `self.field` in the methods of this class."""
        name = f"self.{field}"
        methods = dict.fromkeys(map(self.file.scope_at, self._field_mentions.get(name, ())))
        return [binding for method in methods for binding in method.names.get(name, ())]

    @cached_property
    def _field_mentions(self) -> dict[str, list[int]]:
        """This holds where each field is mentioned, so that only those methods need to be parsed."""
        found: dict[str, list[int]] = {}
        for mention in _OWN_FIELD.finditer(self.file.code, self.start, self.end):
            found.setdefault(mention[0], []).append(mention.start())
        return found

    def definitions(self, name: str) -> list["PythonScope"]:
        """Returns the functions and classes of this name that the scope itself defines."""
        defining = (binding for binding in self.names.get(name, ()) if binding.how == "definition")
        return [self.file.scope_at(binding.at) for binding in defining]

    def lookup(self, name: str) -> "PythonScope | None":
        """Returns the scope whose variable a name means here, or None for a built-in or unknown name."""
        scope: PythonScope | None = self
        while scope:
            if (scope is self or scope.kind != "class") and (
                name in scope.parameters or scope.bindings(name)
            ):
                return scope
            scope = scope.parent
        return None

    def sees_built_in(self, name: str) -> bool:
        return self.lookup(name) is None

    def imports_of(self, name: str) -> list[ImportedName]:
        """Returns the imports that give a name its meaning here."""
        owner = self.lookup(name)
        return [each.imported for each in owner.bindings(name) if each.imported] if owner else []

    def full_name(self, dotted: str) -> str:
        """Returns `numba.njit` for `nb.njit`, after `import numba as nb`."""
        first, dot, rest = dotted.partition(".")
        imports = self.imports_of(first) if first else []
        return imports[-1].origin + dot + rest if imports else dotted

    def always_precedes(self, binding: NameBinding, at: int) -> bool:
        """Says whether a binding is in one of the blocks around `at`, and comes before it."""
        placed = self.clause_from(binding.at)
        return placed is not None and binding.at < at < self.end_of(placed[1].clauses[-1])

    def set_names(self, at: int) -> Iterator[str]:
        """Yields the variables of a function that are sure to have a value at an offset."""
        for name, bindings in self.names.items() if self.kind == "def" else ():
            # A `del` is among the "other" bindings.
            is_never_unset = name.isidentifier() and all(each.how != "other" for each in self.bindings(name))
            if is_never_unset and any(self._has_set(binding, at) for binding in bindings):
                yield name

    def _has_set(self, binding: NameBinding, at: int) -> bool:
        if binding.how == "parameter":
            return True
        match self.clause_from(binding.at):
            case (ast.For(body=body), _):
                return self.start_of(body[0]) <= at < self.end_of(body[-1])
        return binding.value is not None and self.always_precedes(binding, at)


class PythonFile:
    """This file has an absolute `path`. Its `code` is its `text` with strings and comments masked."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.code = mask(text)
        self._mentions: dict[str, bool] = {}
        self._imports: dict[str, bool] = {}
        self._outline: ParsedText | None = None
        self._folded_ends: set[int] = set()
        # Only these two refer to scopes, which all refer to the file. `close` breaks those circles.
        self._module: PythonScope | None = None
        self._inner: dict[PythonScope, list[PythonScope]] = {}

    def close(self) -> None:
        """Lets the syntax trees be freed at once, without a garbage collection."""
        self._module, self._inner = None, {}

    @property
    def module(self) -> PythonScope:
        if self._module is None:
            problem = ""
            try:
                self._outline, self._folded_ends = parse_outline(self.text, self.code)
            except Leave as unreadable:
                self._outline, problem = ParsedText(""), unreadable.reason
            self._module = PythonScope(self, self._outline, self._outline.tree)
            self._module.problem = problem
        return self._module

    def is_folded(self, parsed: ParsedText, end: int) -> bool:
        return parsed is self._outline and end in self._folded_ends

    def scopes_in(self, scope: PythonScope) -> list[PythonScope]:
        """Returns the functions and classes that a scope itself defines, in the order of the file."""
        if scope not in self._inner:
            found = (
                PythonScope(self, scope.parsed, clause, scope, suite)
                for suite in scope.suites
                for clause in suite.clauses
                if isinstance(clause, _DEFINITIONS)
            )
            self._inner[scope] = sorted(found, key=_START)
        return self._inner[scope]

    def scope_at(self, at: int) -> PythonScope:
        scope = self.module
        while at != scope.start or scope.kind == "module":
            inner = self.scopes_in(scope)
            place = bisect_right(inner, at, key=_START)
            if not place or inner[place - 1].end <= at:
                break
            scope = inner[place - 1]
        return scope

    def scopes_with(self, word: str, rest: str = r"\b") -> Iterator[PythonScope]:
        """Yields each scope whose own code has `word`, followed by the pattern `rest`. No other is parsed."""
        mentions = find_pattern(self.code, word, rf"(?<!\w{word}){rest}")
        return iter(dict.fromkeys(self.scope_at(mention.start()) for mention in mentions))

    def mentions(self, word: str) -> bool:
        if word not in self._mentions:
            self._mentions[word] = holds(self.code, word)
        return self._mentions[word]

    def scopes_named(self, name: str) -> list[PythonScope]:
        """Returns the classes, functions and methods of this name that are inside no function."""
        return [self.scope_at(start) for start in self._definition_starts.get(name, ())]

    @cached_property
    def _definition_starts(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for scope in self.outer_scopes():
            found.setdefault(scope.name, []).append(scope.start)
        return found

    def outer_scopes(self) -> list[PythonScope]:
        """Returns the classes, functions and methods that are inside no function. None is parsed for this."""
        scopes = list(self.scopes_in(self.module))
        for scope in scopes:
            if scope.kind == "class":
                scopes += self.scopes_in(scope)
        return scopes

    @cached_property
    def sharing_statements(self) -> list[tuple[int, str]]:
        """These are the names that `global` and `nonlocal` declare, each after its offset."""
        return sorted(
            (scope.start_of(clause), name)
            for scope in {*self.scopes_with("global"), *self.scopes_with("nonlocal")}
            for suite in scope.suites
            for clause in suite.clauses
            if isinstance(clause, (ast.Global, ast.Nonlocal))
            for name in clause.names
        )

    @cached_property
    def shared_names(self) -> set[str]:
        return {name for _, name in self.sharing_statements}

    def imports(self, module: str) -> bool:
        """Says whether any scope of the file imports a module, or anything from it."""
        if module not in self._imports:
            top = module.partition(".")[0]
            # An import in a function is rare, so only the functions that may have one are parsed for it.
            self._imports[module] = self.mentions(top) and (
                _imports(self.module, module)
                or any(
                    _imports(scope, module) for scope in self.scopes_with("from", rf" +{re.escape(top)}\b")
                )
                or any(
                    _imports(scope, module)
                    for scope in self.scopes_with("import", rf"\b.*\b{re.escape(top)}\b")
                )
            )
        return self._imports[module]


def _only_prepares(statement: ast.stmt) -> bool:
    """Accepts a docstring, an import, an assignment, a check, an early exit and `super().__init__()`."""
    match statement:
        case ast.If(_, body, orelse):
            return all(map(_only_prepares, body + orelse))
        case ast.Expr(ast.Constant() | ast.Call(ast.Attribute(_, "__init__"))):
            return True
    return isinstance(statement, _PREPARATIONS)


def _imports(scope: PythonScope, module: str) -> bool:
    for suite in scope.suites:
        for clause in suite.clauses:
            if isinstance(clause, ast.Import) or (isinstance(clause, ast.ImportFrom) and not clause.level):
                prefix = f"{clause.module}." if isinstance(clause, ast.ImportFrom) else ""
                if any(f"{prefix}{alias.name}.".startswith(f"{module}.") for alias in clause.names):
                    return True
    return False
