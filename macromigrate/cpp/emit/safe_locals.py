"""Proves that a parameter or a local still has its value at a check, from what its function has done."""

import re
from bisect import bisect_left
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.candidates import may_follow_a_type
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.cpp.syntax.parser import ancestors, text_of
from macromigrate.expr import Expr

if TYPE_CHECKING:
    from tree_sitter import Node

# Locks and threads have many libraries, so only their names show them.
_LOCK_OR_THREAD = re.compile(
    r"mutex|guarded_by|condition_variable|critical_section|thread\b|async|lock(?<![bc]lock)"
)
# After one of these a reference may dangle, as `name` does after `ids.erase(name)`.
_FREEING = frozenset("delete free erase clear reset release pop pop_back pop_front co_await co_yield".split())
_MOVING = ("move", "forward", "exchange")
# The grammar takes a macro's block, such as `FOR_EACH(row, rows) {}`, for a function. It may be a lambda.
_MAY_CAPTURE = ("lambda_expression", "function_definition")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement", "function_definition")
_PARTS = ("field_expression", "subscript_expression", "pointer_expression", "parenthesized_expression")
_CHANGING = ("call_expression", "assignment_expression", "delete_expression", "co_await_expression")
# All that stands directly in one of these runs whenever it does.
_UNCONDITIONAL = frozenset(
    "argument_list assignment_expression call_expression condition_clause declaration expression_statement "
    "field_expression init_declarator initializer_list parenthesized_expression subscript_argument_list "
    "subscript_expression unary_expression update_expression".split()
)
_MAY_SKIP_THE_RIGHT = ("&&", "||", "and", "or", "<<", ">>")  # A log's stream may be switched off.
_MOST_MENTIONS = 30


class _SureUse(NamedTuple):
    """Every path to the code from `start` to `end` has used a variable, and these parts of it.

    It was `passed` if it may only have been handed to a function that is to fill it in.
    """

    start: int
    end: int
    parts: list[Expr]
    is_passed: bool


def is_made_by_constructor(type_: Type) -> bool:
    """Says whether a variable of this type is always initialised.

    A string or a container has a value from the start, even if it is given none.
    """
    return type_.kind in ("string", "container")


def is_held_by_value(variable: Symbol, type_: Type) -> bool:
    """Says whether the variable owns its value.

    A reference or a view depends on something else to stay alive.
    """
    is_view = type_.kind == "view" or type_.name in ("std::string_view", "std::span")
    return "&" not in variable.declaration.type.layers and not is_view


def has_lock(body: Body | None) -> bool:
    """Says whether a class or a function names a lock or a thread. One that cannot be seen may."""
    return body is None or bool(_LOCK_OR_THREAD.search(body.code[body.scope.start : body.scope.end].lower()))


class FunctionHistory:
    """This answers what one function may have done, and what it has surely done, before an offset."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._function = function = body.function
        self._words = frozenset(WORD.findall(body.code, function.start, function.end))
        self._declared: dict[Body, tuple[list[int], list[str]]] = {}
        self._around: dict[int, tuple[int, list[tuple[int, int]]]] = {}
        self._moves: dict[str, list[int]] = {}
        self._handovers: dict[str, list[int]] = {}
        self._sure_uses: dict[str, list[_SureUse]] = {}

    def declared_in(self, block: Body) -> tuple[list[int], list[str]]:
        """Returns the offsets and the words that may be declarations in a block, or in its loops' heads."""
        if block not in self._declared:
            code = block.code
            found = sorted(
                (at, name)
                for name, offsets in block.candidates.items()
                for at in offsets
                if name.isidentifier() and code[at - 1] != "." and may_follow_a_type(code, at)
            )
            self._declared[block] = [at for at, _ in found], [name for _, name in found]
        return self._declared[block]

    def _surroundings(self, at: int) -> tuple[int, list[tuple[int, int]]]:
        """Returns the start of the innermost lambda around an offset or 0, and the loops around it."""
        if at not in self._around:
            function, lambdas, loops = self._function, [], []
            for node in function.around(at):
                if node.parent == function.root:
                    break
                if node.type in _MAY_CAPTURE:
                    lambdas.append(function.span(node)[0])
                if node.type in _LOOPS:
                    loops.append(function.span(node))
            if "goto" in self._words:
                loops.append((function.end, function.end))
            self._around[at] = lambdas[0] if lambdas else 0, loops
        return self._around[at]

    def lambda_around(self, at: int) -> int:
        return self._surroundings(at)[0]

    def _any_before(self, offsets: list[int], at: int, declared_at: int = -1) -> bool:
        """Says whether the code at any of the offsets may have run before `at`.

        Later code has run too if it shares a loop with the offset, unless each turn declares anew.
        """
        if not offsets:
            return False
        ends = (end for start, end in self._surroundings(at)[1] if start > declared_at)
        return bisect_left(offsets, declared_at) < bisect_left(offsets, max(ends, default=at))

    def can_tell_about(self, at: int) -> bool:
        """Says whether the code at an offset has parsed, and comes before any OpenMP pragma.

        OpenMP may leave a variable uninitialised, share it with other threads, or refuse to name it.
        """
        return at < self._first_openmp and self._function.node_at(at) is not None

    @cached_property
    def _first_openmp(self) -> int:
        file, function = self._body.table.file, self._function
        directives = file.directives_between(function.start, function.end)
        pragmas = (each.start for each in directives if "omp" in file.text[each.start : each.end].split())
        return next(pragmas, function.end)

    @cached_property
    def uses_lock(self) -> bool:
        return has_lock(self._body)

    @cached_property
    def _frees(self) -> list[int]:
        return sorted(each.at for word in _FREEING & self._words for each in self._function.mentions(word))

    def may_have_lost_this(self, at: int) -> bool:
        """Says whether the method's own object may be gone, or moved from.

        The object may be gone after `delete this`, or once a coroutine has been suspended.
        """
        words = self._words & {"delete", "co_await", "co_yield"}
        offsets = sorted(
            offset
            for word in words
            for offset, node in self._function.mentions(word)
            if word != "delete" or node is None or text_of(node.next_sibling) == "this"
        )
        return self._any_before(offsets, at) or self.was_moved("this", at)

    def was_moved(self, name: str, at: int, declared_at: int = -1) -> bool:
        """Says whether the variable or a part of it may have been moved from."""
        if self._words.isdisjoint(_MOVING):
            return False
        if name not in self._moves:
            mentions = self._function.mentions(name)
            self._moves[name] = [offset for offset, node in mentions if not node or _is_moved(node)]
        return self._any_before(self._moves[name], at, declared_at)

    def is_reassigned(self, name: str) -> bool:
        return bool(self._body.variables.writes(name))

    def is_safe(self, variable: Symbol, type_: Type, at: int) -> bool:
        """Says whether a parameter or a local is initialised, alive, and this thread's alone."""
        declaration = variable.declaration
        name, traits, is_const = declaration.name, declaration.traits, declaration.type.is_const
        declared_at = -1 if "parameter" in traits else variable.at
        if "pack" in traits or not (is_const or traits.isdisjoint(("static", "extern"))):
            return False
        if not is_const and self._may_be_shared(variable, at, declared_at):
            return False
        if not type_.is_scalar and self.was_moved(name, at, declared_at):
            return False
        is_own = is_held_by_value(variable, type_)
        if not is_own and self.uses_lock:
            return False
        if "parameter" in traits:
            # A reference to a number that is not const may be an output, which has no value yet.
            is_set = is_const or not type_.is_scalar or is_own or self.was_read(name, at)
            return is_set and (is_own or not self._any_before(self._frees, at))
        if declaration.value_node is None:
            is_made = is_made_by_constructor(type_) or type_.kind == "class"
            return is_own and (is_made or self.was_read(name, at))
        start = self._function.span(declaration.value_node)[1]
        return start <= at and (is_own or self._still_refers(variable, start, at))

    def _still_refers(self, reference: Symbol, start: int, at: int) -> bool:
        """Says whether a local reference or view is proved not to dangle.

        `for (auto& row : rows)` holds while nothing touches `rows`. Any other needs no change since.
        """
        declaration, function = reference.declaration, self._function
        value = declaration.initializer
        if value is None or self._any_before(self._frees, at, reference.at):
            return False
        if "in-range" in declaration.traits:
            names = (part.text for part in value.walk() if part.kind == "name")
            return not any(function.mentions_between(name, start, at) for name in names)
        # A view, or what a call gave, may point into a temporary that has ended.
        if "&" not in declaration.type.layers or any(part.kind == "call" for part in value.walk()):
            return False
        end = max((end for loop, end in self._surroundings(at)[1] if loop > reference.at), default=at)
        return function.is_whole and bisect_left(self._changes, start) == bisect_left(self._changes, end)

    @cached_property
    def _changes(self) -> list[int]:
        """At these offsets something is called or assigned."""
        function = self._function
        return sorted(function.span(node)[0] for node in function.nodes(*_CHANGING))

    def _may_be_shared(self, variable: Symbol, at: int, declared_at: int) -> bool:
        """Says whether another thread may be using the variable.

        Another thread may have a variable that a lambda refers to, or whose address went to a thread.
        """
        name = variable.declaration.name
        if name not in self._handovers:
            may_hand_over = self.uses_lock or self._has_lambda_with_references
            mentions = self._function.mentions(name) if may_hand_over else []
            self._handovers[name] = [offset for offset, node in mentions if self._hands_over(node)]
        return self._any_before(self._handovers[name], at, declared_at)

    @cached_property
    def _has_lambda_with_references(self) -> bool:
        return bool(re.search(r"\[[^\]\[]*&", self._function.code))

    def _hands_over(self, mention: "Node | None") -> bool:
        if mention is None or mention.parent is None:
            return True
        if self.uses_lock and (text_of(mention.prev_sibling) == "&" or _callee_of(mention).endswith("ref")):
            return True
        function = self._function
        declared = self._body.variables.visible(text_of(mention), function.span(mention)[1])
        return any(
            node.type == "lambda_expression"
            and "&" in text_of(node.children[0])
            and not (declared and declared[0].at > function.span(node)[0])
            for node in ancestors(mention)
        )

    def was_read(self, name: str, at: int) -> bool:
        """Says whether every path to the offset has read the variable or assigned to it."""
        return any(not use.is_passed for use in self._uses_before(name, at))

    def parts_read(self, name: str, at: int, is_const: bool) -> list[Expr]:
        """Returns `box.size` and `box.size.width` if every path to the offset has read the second."""
        uses = (use for use in self._uses_before(name, at) if is_const or not use.is_passed)
        return list({part.text: part for use in uses for part in use.parts}.values())

    def _uses_before(self, name: str, at: int) -> list[_SureUse]:
        if name not in self._sure_uses:
            mentions = () if "goto" in self._words else self._function.mentions(name)[:_MOST_MENTIONS]
            found = (self._sure_use(node) for _, node in mentions if node and node.type == "identifier")
            self._sure_uses[name] = [use for use in found if use]
        visible = self._body.variables.visible
        uses = (use for use in self._sure_uses[name] if use.start <= at < use.end)
        return [use for use in uses if visible(name, use.start)[:1] == visible(name, at)[:1]]

    def _sure_use(self, node: "Node") -> _SureUse | None:
        function, parts = self._function, []
        while part := _next_step(node):
            parts.append(node := part)
        holder = node.parent.type if node.parent else ""
        if holder == "declaration" or (holder == "init_declarator" and node.prev_sibling is None):
            return None
        is_passed = holder in ("argument_list", "init_declarator", "initializer_list")
        start = function.span(node)[1]
        for outer in ancestors(node.parent):
            if outer.type in ("compound_statement", "case_statement"):
                branch, end = self._body.table.file.branch_at(start), function.span(outer)[1]
                end = min(end, branch.end) if branch else end
                return _SureUse(start, end, list(map(function.expr, parts)), is_passed)
            if not _always_runs(node, outer):
                break
            node = outer
        return None


def _next_step(node: "Node") -> "Node | None":
    """Returns `box.size` or `box.area()` for `box`, but no call that has arguments."""
    member = node.parent
    if member is None or member.type != "field_expression" or member.children[0] != node:
        return None
    call = member.parent
    if call is None or call.type != "call_expression" or call.children[0] != member:
        return member
    return None if call.children[1].named_child_count else call


def _always_runs(node: "Node", outer: "Node") -> bool:
    if outer.type == "binary_expression":
        return outer.children[0] == node or outer.children[1].type not in _MAY_SKIP_THE_RIGHT
    if outer.type == "call_expression":  # A macro need not evaluate its arguments.
        callee = text_of(outer.children[0])
        return not (callee.isupper() or callee in ("assert", "noexcept", "decltype"))
    is_tested = outer.type in ("if_statement", "switch_statement") and node.type == "condition_clause"
    return is_tested or outer.type in _UNCONDITIONAL


def _callee_of(argument: "Node") -> str:
    """Returns the name of the function that is given the node, or nothing if it is no argument."""
    arguments = argument.parent
    if not (arguments and arguments.type == "argument_list" and arguments.parent):
        return ""
    return text_of(arguments.parent.children[0]).partition("<")[0].rpartition("::")[2]


def _is_moved(mention: "Node") -> bool:
    node = mention
    while node.parent and node.parent.type in _PARTS:
        node = node.parent
    is_of_field = text_of(mention) == "this" and text_of(mention.next_sibling) == "->"
    return not is_of_field and _callee_of(node) in _MOVING
