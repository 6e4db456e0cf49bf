"""Finds the declarations in each pair of braces.

In a namespace or a class, only the statements that may declare a wanted name are parsed. A block's
declarations come from the `Function` that it is part of.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.candidates import candidates_in, may_declare, may_follow_a_type
from macromigrate.cpp.syntax.declarations import (
    USING_NAMESPACE,
    Context,
    Declaration,
    Reading,
    read_declarations,
)
from macromigrate.cpp.syntax.decorations import MACRO_NAME, without_labels
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.functions import (
    Extent,
    Function,
    extent_around,
    extent_outside_braces,
    start_of_code,
    without_pasting,
)
from macromigrate.cpp.syntax.lexing import find_word, without_templates
from macromigrate.cpp.syntax.scopes import Scope, Scopes
from macromigrate.cpp.syntax.variables import Local, Variables
from macromigrate.text.brackets import without_parentheses
from macromigrate.text.source import Span

if TYPE_CHECKING:
    from tree_sitter import Node

_MACRO_CALL = re.compile(rf"(?:\A|[;{{}}:)])\s*+(?P<name>{MACRO_NAME})")
_NAMESPACE_HEAD = re.compile(
    r"""(?P<inline>\binline\s+)?\bnamespace\b
        (?:\s*\[\[[^\]]*\]\])?\s*(?P<name>[\w:]*)    # a::b
        [^;]*\Z
    """,
    re.X,
)
_ANONYMOUS_HEAD = re.compile(r"\b(?:union|struct)\s*\Z")
_ENUMERATOR = re.compile(r"(?:\A|,)\s*(?P<name>\w+)")
_ACCESS = re.compile(r"\b(public|protected|private)\s*:(?!:)")
_CLASS_KEYS = ("class", "struct", "union")
_OPENING = re.compile(r"\s*\(")
_STATEMENT_MARK = re.compile(r"[;{}]")
_LONGEST_STATEMENT = 20_000


class Symbol:
    """Ties a declaration to `home`, the scope that holds it. The names in it are looked up from `at`."""

    __slots__ = ("at", "braces", "declaration", "home", "parameter_types", "resolved")

    def __init__(self, declaration: Declaration, home: "Body", at: int, braces: Scope | None = None) -> None:
        self.declaration = declaration
        self.home = home
        self.at = at
        self.braces = braces  # These are the braces of a class, an enum or a function that is defined here.
        self.resolved: Type | None = None
        self.parameter_types: list[Type] | None = None

    @property
    def body(self) -> "Body | None":
        return self.home.table.body(self.home.scopes, self.braces) if self.braces else None

    @property
    def is_from_library(self) -> bool:
        return not self.home.table.path

    @property
    def qualified_name(self) -> str:
        own = self.declaration.name or f"(unnamed at {self.at})"
        steps = (self.home.qualified_name, *(step.name for step in self.declaration.qualifier), own)
        return "::".join(filter(None, steps))


def _symbol(declaration: Declaration, home: "Body", at: int, braces: Scope | None) -> Symbol:
    """Makes a symbol. A variable or an alias keeps the braces only if they are those of an unnamed class."""
    written = declaration.type
    is_unnamed = braces and braces.kind == "class" and not (written.path or written.expression)
    keeps_braces = is_unnamed or declaration.kind not in ("variable", "alias")
    return Symbol(declaration, home, at, braces if keeps_braces else None)


class SymbolTable:
    """Holds the bodies of one file. A library's declarations count as a file with an empty path."""

    def __init__(self, file: CppFile, path: str) -> None:
        self.file = file
        self.path = path
        self._bodies: dict[Scope, Body] = {}
        self._variables: dict[int, Variables] = {}
        self._functions: dict[str, list[Symbol]] = {}

    def variables(self, scopes: Scopes, extent: Extent) -> Variables:
        """Returns the locals of the code in that extent, which is parsed only once."""
        if extent.start not in self._variables:
            self._variables[extent.start] = Variables(Function(self.file, scopes, extent))
        return self._variables[extent.start]

    def body_at(self, at: int) -> "Body":
        """Returns the innermost scope at an offset, which may be inside a #define."""
        define = self.file.define_at(at) if self.file.code[at : at + 1] == " " else None
        scopes = self.file.scopes_of(define) if define else self.file.scopes
        return self.body(scopes, scopes.at(at))

    def functions_named(self, name: str) -> list[Symbol]:
        """Returns the file's functions of that name, in all its namespaces and classes."""
        if name not in self._functions:
            homes = {self.body_at(at): None for at in find_word(self.file.code, name)}
            declared = (symbol for home in homes if home.context != "block" for symbol in home.symbols(name))
            self._functions[name] = [each for each in declared if each.declaration.kind == "function"]
        return self._functions[name]

    def body(self, scopes: Scopes, scope: Scope) -> "Body":
        body = self._bodies.get(scope)
        if body is None:
            body = self._bodies[scope] = Body(self, scopes, scope)
        return body

    @cached_property
    def namespaces(self) -> list["Body"]:
        """This lists the file's top level, and every namespace and `extern "C"` block in it."""
        scopes = self.file.scopes
        bodies = [self.body(scopes, scopes.root)]
        for body in bodies:
            inner = body.inner_scopes(("namespace", "extern"))
            bodies += (self.body(scopes, scope) for scope in inner if scope.kind in ("namespace", "linkage"))
        return bodies


class Body:
    """Holds the statements that stand directly in one scope, and finds the names that they declare."""

    def __init__(self, table: SymbolTable, scopes: Scopes, scope: Scope) -> None:
        self.table = table
        self.scopes = scopes
        self.scope = scope
        self.code = scopes.code
        self.context: Context = (
            "class" if scope.kind == "class" else "namespace" if scope.holds_functions else "block"
        )
        if scope.parent is None and scopes is not table.file.scopes:  # This is the body of a #define.
            self.context = "block"
        self._symbols: dict[str, list[Symbol]] = {}
        self._name: str | None = None
        self._starts: dict[int, int] = {}
        self._locals: dict[Local, Symbol] = {}

    @cached_property
    def stretches(self) -> list[Span]:
        return self.scopes.stretches(self.scope)

    @cached_property
    def variables(self) -> Variables:
        """These are the locals of the whole function that this block is part of."""
        is_define = self.scopes is not self.table.file.scopes
        return self.table.variables(self.scopes, extent_around(self.scopes, self.scope, is_define))

    def variables_at(self, at: int) -> Variables | None:
        """Returns the locals of the code at an offset. Outside functions, only initializers are code."""
        if self.context == "block":
            return self.variables
        extent = extent_outside_braces(self.scopes, at)
        return extent and self.table.variables(self.scopes, extent)

    @property
    def class_name(self) -> str:
        """This names the class or namespace that a function is written in or qualified by."""
        if self.scope.owner or self.parent is None or self.parent.context != "class":
            return self.scope.owner
        return self.parent.owner.declaration.name

    @property
    def function(self) -> Function:
        return self.variables.function

    @property
    def node(self) -> "Node | None":
        """This is the block's node in its function's tree, if it has parsed."""
        brace = self.function.node_at(self.scope.opening)
        return brace and brace.parent

    @property
    def statements(self) -> list["Node"]:
        """These are the statements directly in the block, without any that do not parse."""
        node = self.node
        return node.named_children if node and node.type == "compound_statement" else []

    @cached_property
    def outermost_block(self) -> "Body":
        """This is the function's own body, or else the last block before a class or a namespace."""
        body = self
        while body.scope.kind != "function" and body.has_sure_head:
            if body.parent is None or body.parent.context != "block":
                break
            body = body.parent
        return body

    def body_at(self, at: int) -> "Body":
        return self.table.body(self.scopes, self.scopes.at(at))

    def symbol_of(self, local: Local) -> Symbol:
        """Returns the one symbol for a local of this block's function."""
        home, node = self.body_at(local.at), local.node
        if local not in home._locals:
            if node and node.type != "for_range_loop":
                node = node.child_by_field_name("type") or node
            braces = node and node.type.endswith("_specifier") and node.child_by_field_name("body")
            scope = self.scopes.at(self.function.span(braces)[0]) if braces else None
            home._locals[local] = _symbol(local.declaration, home, local.at, scope)
        return home._locals[local]

    @cached_property
    def parameters(self) -> list[Symbol]:
        """These are the parameters of the function, and the template parameters of the function or class."""
        owner = self.owner.declaration
        declared = [*owner.parameters, *owner.template]
        if self.context != "class":
            declared = [
                each._replace(value="", value_node=None, traits=each.traits | {"parameter"})
                for each in declared
            ]
        return [Symbol(each, self, self.scope.opening) for each in declared]

    @cached_property
    def members(self) -> list[Symbol]:
        """This lists all that a class declares, with its constructors, its destructor and its friends."""
        names = [*self.candidates, f"~{self.owner.declaration.name}"]
        return [symbol for name in names if name != USING_NAMESPACE for symbol in self.symbols(name)]

    def access_at(self, at: int) -> str:
        """Returns `public`, `protected` or `private`, for a member of this class."""
        labels = [
            label[1]
            for span in self.stretches
            for label in _ACCESS.finditer(self.code, span[0], min(span[1], at))
        ]
        keywords = [word for word in without_templates(self.scope.outline).split() if word in _CLASS_KEYS]
        return labels[-1] if labels else "private" if keywords[:1] == ["class"] else "public"

    @property
    def has_sure_head(self) -> bool:
        """Says whether the code before the braces tells us all the parameters that are in scope inside.

        It does not if each branch of an #if has its own `void f(...) {`. Nor does it for the `catch` of a
        function-try-block, which also sees the function's parameters.
        """
        scope = self.scope
        is_handler = (
            scope.parent is not None and scope.parent.holds_functions and scope.outline.startswith("catch")
        )
        return not is_handler and scope.opening not in self.scopes.contested

    @property
    def is_defined_outside(self) -> bool:
        """Says whether this may be defined outside its class or namespace, as `void Pool::Drain() {` is."""
        if "::" not in self.scope.outline:
            return False
        owner = self.owner.declaration
        return bool(owner.qualifier) or (owner.kind == "opaque" and self.context == "block")

    @cached_property
    def parent(self) -> "Body | None":
        return self.table.body(self.scopes, self.scope.parent) if self.scope.parent else None

    @property
    def namespace(self) -> "Body":
        """This is the body itself if it is a namespace, or else the innermost namespace around it."""
        body = self
        while body.context != "namespace" and body.parent:
            body = body.parent
        return body

    @property
    def qualified_name(self) -> str:
        """This is a name such as `io::Pool`. Unnamed and inline namespaces add nothing to it."""
        if self._name is not None:
            return self._name
        unnamed: list[Body] = []
        body: Body | None = self
        while body and body._name is None:
            unnamed.append(body)
            body = body.parent
        for body in reversed(unnamed):
            body._name = body._own_qualified_name()
        return self._name or ""

    def _own_qualified_name(self) -> str:
        if self.context == "block":
            return f"(block at {self.scope.opening})"
        if self.context == "class":
            return self.owner.qualified_name
        outer = self.parent.qualified_name if self.parent else ""
        head = _NAMESPACE_HEAD.search(self.scope.head.lstrip())
        return "::".join(filter(None, (outer, head["name"]))) if head and not head["inline"] else outer

    @cached_property
    def owner(self) -> Symbol:
        """This is the class, enum or function whose body this is."""
        home, scope = self.parent or self, self.scope
        kinds = ("class", "enum") if self.context == "class" else ("function", "constructor")
        # A constructor's initializers say nothing about it, and may not parse.
        end = start_of_code(self.code, scope) if scope.kind == "function" else scope.opening
        reading = home.read(scope.start, end, "{};" if self.context == "class" else "{}")
        if not reading.declarations and "typedef" in scope.head:
            reading = home.read(scope.start, scope.opening, "{} _;")
        found = next((each for each in reversed(reading.declarations) if each.kind in kinds), None)
        return Symbol(found or Declaration("", "opaque"), home, scope.opening - 1, scope)

    def inner_scopes(self, keywords: tuple[str, ...]) -> Iterator[Scope]:
        """Yields the scopes directly inside this one whose heads have one of the keywords."""
        code = self.code
        for start, end in self.stretches:
            if code[end : end + 1] == "{":
                head = code[max(code.rfind(";", start, end), start) : end]
                for keyword in keywords:
                    if keyword in head:
                        yield self.scopes.at(end)
                        break

    @cached_property
    def candidates(self) -> dict[str, list[int]]:
        """This maps each name that the scope may declare to the offsets at which it stands."""
        offsets = candidates_in(self.code, self.stretches)
        for name in self._lent:
            offsets.setdefault(name, [])
        return offsets

    @cached_property
    def enumerators(self) -> list[str]:
        listed = without_parentheses(self.code[self.scope.opening + 1 : self.scope.end])
        return _ENUMERATOR.findall(listed)

    @cached_property
    def _lent(self) -> dict[str, list["Body"]]:
        """This maps names to the plain enums and unnamed unions that declare them in this scope."""
        lent: dict[str, list[Body]] = {}
        for scope in self.inner_scopes(("enum", "union", "struct")):
            words, inner = scope.head.split(), self.table.body(self.scopes, scope)
            if "enum" in words and scope.kind == "class":
                names = [] if "class" in words or "struct" in words else inner.enumerators
            elif (
                _ANONYMOUS_HEAD.search(scope.head)
                and self.code[scope.end + 1 : scope.end + 80].lstrip()[:1] == ";"
            ):
                names = list(inner.candidates)
            else:
                continue
            for name in names:
                lent.setdefault(name, []).append(inner)
        return lent

    @cached_property
    def macro_calls(self) -> list[int]:
        """These are the offsets at which a statement starts with what looks like a macro."""
        pieces = ((start, self.code[start:end]) for start, end in self.stretches)
        return [start + call.start("name") for start, piece in pieces for call in _MACRO_CALL.finditer(piece)]

    def symbols(self, name: str) -> list[Symbol]:
        """Returns the declarations of a name that stand directly in this namespace or class."""
        found = self._symbols.get(name)
        if found is None:
            found = self._symbols[name] = self._find(name)
        return found

    def _find(self, name: str) -> list[Symbol]:
        if self.context == "class" and self.owner.declaration.kind == "enum":
            known = name in self.enumerators
            return [Symbol(Declaration(name, "enumerator"), self, self.scope.opening)] if known else []
        found: list[Symbol] = []
        read_from = -1
        for at in self.candidates.get(name.removeprefix("~"), ()):
            if (self.code[at - 1] == "~") != (name[0] == "~"):
                continue
            if not (may_follow_a_type(self.code, at) or self._may_be_constructor(name, at)):
                continue
            start = self._declaration_start(at)
            if start != read_from and may_declare(self.code, start, at, self.context):
                found += self._declared_at(start, at, name)
                read_from = start
        for inner in self._lent.get(name, ()):
            found += inner.symbols(name)
        return found

    def _may_be_constructor(self, name: str, at: int) -> bool:
        """Says whether this may be the `Row` of `Row(int n);`, which is declared with no type before it."""
        is_own_name = self.context == "class" and name == self.owner.declaration.name
        return is_own_name and _OPENING.match(self.code, at + len(name)) is not None

    def statement_start(self, at: int) -> int:
        if at not in self._starts:
            self._starts[at] = self.scopes.statement_start(at)
        return self._starts[at]

    def _declaration_start(self, at: int) -> int:
        """Returns where a declaration starts, going back over the braces in `struct { int x; } point;`."""
        start = self.statement_start(at)
        between = self.code[start:at].strip(" \n*&")
        if self.code[start - 1 : start] == "}" and (not between or between.endswith(",")):
            closed = self.scopes.at(start - 2)
            return closed.start if closed.kind == "class" else start
        return start

    def _declared_at(self, start: int, at: int, name: str) -> list[Symbol]:
        """Returns what a statement declares under the name, or an opaque symbol if that cannot be told."""
        end, braces = self._statement_end(start, at)
        reading = self.read(start, end)
        if name == USING_NAMESPACE:
            found = [each for each in reading.declarations if each.kind == "using-namespace"]
        else:
            found = [
                each for each in reading.declarations if each.name == name and each.kind != "using-namespace"
            ]
        is_template = self.code[at + len(name) : at + len(name) + 1] == "<"
        # The grammar takes `int (n) = 1;` for a call.
        is_in_parentheses = self.code.count("(", start, at) > self.code.count(")", start, at)
        if not found and (is_in_parentheses or not (reading.exact or is_template)):
            found = [Declaration(name, "opaque")]
        return [_symbol(each, self, at, braces) for each in found]

    def _statement_end(self, start: int, at: int) -> tuple[int, Scope | None]:
        """Returns the end of a statement, and the braces of the class or function that it defines."""
        code, limit, braces = self.code, min(self.scope.end, len(self.code)), None
        scope_of = self.scopes.at
        if (
            code.find("{", start, at) >= 0
            and (earlier := scope_of(code.find("{", start, at))).kind == "class"
        ):
            braces = earlier
        while mark := _STATEMENT_MARK.search(code, at, limit):
            if mark[0] != "{":
                return mark.start() + (mark[0] == ";"), braces
            scope = scope_of(mark.start())
            at = scope.end + 1
            if scope.kind in ("class", "function"):
                braces = scope
            continues = code[at : at + 200].lstrip()[:1] in tuple(";,.(){")
            if scope.kind != "class" and not continues:
                break
        return min(at, limit), braces

    def read(self, start: int, end: int, ending: str = "") -> Reading:
        """Returns what `code[start:end]` declares, read with its braces emptied and `ending` after it."""
        code, pieces = self.code, list[str]()
        while start < end and len(pieces) < _LONGEST_STATEMENT:
            opening = code.find("{", start, end)
            stop = opening if opening >= 0 else end
            piece = code[start:stop]
            first = stop - len(without_labels(piece.lstrip()).lstrip())
            # With both branches of an #if in it, `int` and `long` would read as one type.
            if self.scopes is self.table.file.scopes and self.table.file.has_alternatives(first, stop):
                return Reading()
            pieces.append(piece if opening < 0 else piece + "{}")
            start = end if opening < 0 else self.scopes.closing.get(opening, end) + 1
        statement = without_pasting("".join(pieces).strip() + ending)
        # A #define may hold a function, which no block can.
        is_function = self.context == "block" and self.scope.parent is None and ending == "{}"
        return read_declarations(statement, "namespace" if is_function else self.context)
