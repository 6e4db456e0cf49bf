"""Finds where a function declares a local of a given name, and where it changes one."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from macromigrate.cpp.syntax.candidates import stands_as_declared
from macromigrate.cpp.syntax.declarations import USING_NAMESPACE, Declaration, declared_in_block
from macromigrate.cpp.syntax.functions import Function, Mention
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.parser import ancestors
from macromigrate.cpp.syntax.type_names import TAGGED
from macromigrate.text.search import offsets

if TYPE_CHECKING:
    from tree_sitter import Node

_PARAMETERS = frozenset(
    f"{variety}{kind}parameter_declaration"
    for variety in ("", "optional_", "variadic_")
    for kind in ("", "type_")
)
_DECLARING = _PARAMETERS.union(
    TAGGED,
    (
        "declaration",
        "type_definition",
        "alias_declaration",
        "namespace_alias_definition",
        "using_declaration",
    ),
    ("for_range_loop", "lambda_capture_initializer", "enumerator", "field_declaration"),
)
# A declared name may stand inside these, as the `p` of `int* p = q;` does.
_AROUND_A_NAME = frozenset(
    f"{shape}_declarator"
    for shape in "init pointer reference array function parenthesized attributed variadic".split()
) | {"qualified_identifier", "structured_binding_declarator"}
# These nodes open no scope, so a name that is declared in one is still visible after it.
_SEE_THROUGH = frozenset(
    "case_statement labeled_statement attributed_statement init_statement condition_clause declaration "
    "type_definition enumerator_list".split()
)
_STARTING_WITH_A_CALL = ("call_expression", "subscript_expression", "assignment_expression")
_TYPE_KEYWORDS = ("using", "typedef", "struct", "class", "enum", "union", "namespace", "]<", "] <")
_WITH_HEAD = ("if_statement", "while_statement", "switch_statement", "for_statement", "for_range_loop")


class Local:
    """Describes a name that a function declares at the offset `at`. It is in scope from `start` to `end`.

    `node` declares it. `hides` is the local of the same name that was in scope before it. For an `x` that may
    be declared by `T (x);`, `is_type` caches whether `T` is a type.
    """

    __slots__ = ("at", "declaration", "end", "hides", "is_type", "node", "start")

    def __init__(self, declaration: Declaration, node: "Node | None", at: int, start: int, end: int) -> None:
        self.declaration = declaration
        self.node = node
        self.at = at
        self.start = start
        self.end = end
        self.hides: Local | None = None
        self.is_type: bool | None = None


class Variables:
    """Holds the locals of one function. Each name is searched for when it is first asked about."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self._locals: dict[str, list[Local]] = {}
        self._by_offset: dict[str, dict[int, Local]] = {}
        self._first: dict[str, int] = {}
        self._writes: dict[str, list[int]] = {}
        self._declared: dict[int, list[Declaration] | None] = {}
        # Most names that are looked up are types, and most functions declare none.
        code = function.scopes.code[function.start : function.end]
        self.may_declare_types = any(word in code for word in _TYPE_KEYWORDS)

    def visible(self, name: str, at: int) -> list[Local]:
        """Returns the locals of a name that are in scope at an offset, the innermost first."""
        declared = self._locals.get(name)
        if declared is None:
            if self._first_offset("using" if name == USING_NAMESPACE else name) > at:
                return []  # A function whose checks come first need not be parsed at all.
            declared = self.locals(name)
        index = bisect_left(declared, at, key=_start_of) if declared else 0
        local, found = declared[index - 1] if index else None, []
        while local:
            if at < local.end:
                found.append(local)
            local = local.hides
        return found

    def _first_offset(self, word: str) -> int:
        """Returns where the text first occurs in the function, or else the length of the file."""
        if word not in self._first:
            code = self.function.scopes.code
            self._first[word] = next(offsets(code, word, self.function.start, self.function.end), len(code))
        return self._first[word]

    def declared_or_visible(self, name: str, at: int) -> list[Local]:
        """Returns the visible locals, after the one that is declared at that very offset, if there is one."""
        if name not in self._by_offset:
            self._by_offset[name] = {local.at: local for local in self.locals(name)}
        declared = self._by_offset[name].get(at)
        return [*([declared] if declared else []), *self.visible(name, at)]

    def names_before(self, at: int) -> list[str]:
        """Returns the words before an offset, each once. Any local in scope there is among them."""
        function = self.function
        return list(dict.fromkeys(WORD.findall(function.scopes.code, function.start, at)))

    def locals(self, name: str) -> list[Local]:
        """Returns all the locals of a name, in the order in which they come into scope."""
        if name not in self._locals:
            found = self._locals[name] = sorted(self._find(name), key=_start_of)
            for earlier, local in zip([None, *found], found, strict=False):
                while earlier and earlier.end <= local.start:
                    earlier = earlier.hides
                local.hides = earlier
        return self._locals[name]

    def _find(self, name: str) -> Iterator[Local]:
        function, last = self.function, None
        for at, token in function.mentions("using" if name == USING_NAMESPACE else name):
            if token is None:
                if name != USING_NAMESPACE and stands_as_declared(function.scopes.code, at, name):
                    yield Local(Declaration(name, "opaque"), None, at, at, function.scopes.at(at).end)
                continue
            node = token.parent
            while node and node.type in _AROUND_A_NAME:
                node = node.parent
            if node is None or node == last:
                continue
            if node.type in ("argument_list", "pointer_expression"):
                node = _statement_that_may_declare(node)
            elif node.type not in _DECLARING or (node.type == "declaration" and token.type != "identifier"):
                continue
            if node and (declarations := self._declared_by(node, name)) and (scope := _scope_of(node)):
                last, (start, end) = node, function.span(scope)
                yield from (Local(each, node, at, max(start - 1, at), end) for each in declarations)

    def _declared_by(self, node: "Node", name: str) -> list[Declaration]:
        if node.id not in self._declared:
            is_sure = not self.function.file.has_alternatives(*self._head_of(node))
            self._declared[node.id] = declared_in_block(node) if is_sure else None
        declared = self._declared[node.id]
        if declared is None:
            return [] if name == USING_NAMESPACE else [Declaration(name, "opaque")]
        if name == USING_NAMESPACE:
            return [each for each in declared if each.kind == "using-namespace"]
        return [each for each in declared if each.name == name and each.kind != "using-namespace"]

    def _head_of(self, node: "Node") -> tuple[int, int]:
        """Returns a declaration's span before its body or value. Only an #if there can change its type."""
        start, end = self.function.span(node)
        code = self.function.scopes.code
        return start, min((at for mark in "{=" if (at := code.find(mark, start, end)) >= 0), default=end)

    def writes(self, name: str) -> list[int]:
        """Returns the offsets at which the name is changed by an assignment, `++`, `--` or `>>`."""
        if name not in self._writes:
            self._writes[name] = [each.at for each in self.function.mentions(name) if _is_written(each)]
        return self._writes[name]

    def is_written_between(self, name: str, start: int, end: int) -> bool:
        writes = self.writes(name)
        return bisect_left(writes, start) < bisect_left(writes, end)


def _start_of(local: Local) -> int:
    return local.start


def _statement_that_may_declare(around_name: "Node") -> "Node | None":
    """Returns the statement if it is like `T (name);` or `T (*name)[3] = rows;`, which parse as calls."""
    arguments = around_name.parent if around_name.type == "pointer_expression" else around_name
    if not (arguments and arguments.type == "argument_list" and arguments.named_child_count == 1):
        return None
    for node in ancestors(arguments.parent):
        if node.type == "expression_statement":
            return node
        if node.type not in _STARTING_WITH_A_CALL or node.prev_sibling:
            break
    return None


def _scope_of(declaring: "Node") -> "Node | None":
    """Returns the node in which a declaration is in scope, or None if it declares no local."""
    kind, parent = declaring.type, declaring.parent
    if kind == "for_range_loop":
        return declaring.child_by_field_name("body")
    if kind == "lambda_capture_initializer":
        return parent and parent.parent and parent.parent.child_by_field_name("body")
    if kind in _PARAMETERS:
        return _scope_of_parameter(parent and parent.parent)
    if kind in ("enumerator", "field_declaration"):
        return _scope_of_member(parent and parent.parent)
    inner = declaring
    for outer in ancestors(parent):
        if outer.type not in _SEE_THROUGH:
            is_in_head = outer.type in _WITH_HEAD and inner != outer.child_by_field_name("body")
            is_in_head = is_in_head and inner != outer.child_by_field_name("consequence")
            if outer.type in ("field_declaration_list", "field_declaration"):
                return None
            return outer if is_in_head or outer.type == "compound_statement" else inner
        inner = outer
    return None


def _scope_of_parameter(holder: "Node | None") -> "Node | None":
    if holder and holder.type in ("lambda_expression", "catch_clause"):
        return holder
    outer = holder and holder.parent
    if outer and outer.type == "lambda_expression":
        return outer
    # The grammar takes a macro's loop, such as `FOR_EACH(Row row, rows) {}`, for a function in a block.
    is_in_block = outer and outer.parent and outer.parent.type != "field_declaration_list"
    return outer if outer and outer.type == "function_definition" and is_in_block else None


def _scope_of_member(holder: "Node | None") -> "Node | None":
    """Returns the block in which a plain enum or an unnamed union declares its members, or else None."""
    if holder is None or holder.type not in TAGGED:
        return None
    if holder.type == "enum_specifier":
        return None if holder.children[1].type in ("class", "struct") else _scope_of(holder)
    is_alone = holder.parent is not None and holder.parent.type == "compound_statement"
    return holder.parent if is_alone and not holder.child_by_field_name("name") else None


def _is_written(mention: Mention) -> bool:
    node = mention.node
    if node is None:
        return True
    if node.type != "identifier":  # `other.name` is another variable.
        return False
    while (parent := node.parent) and parent.type == "parenthesized_expression":
        node = parent
    if parent is None:
        return False
    if parent.type == "assignment_expression":
        return parent.children[0] == node
    if parent.type == "binary_expression":
        return parent.children[1].type == ">>" and parent.children[2] == node
    return parent.type == "update_expression"
