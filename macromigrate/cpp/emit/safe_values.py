"""Finds the values that a message may show beyond those that the old check printed.

A value is offered only if it is proved to be in scope, initialised and alive when the check fails, to be
unchanged by the condition, and to be out of other threads' reach. Each rule here says what counts as proof.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING

from macromigrate.cpp.emit.facts import CppFacts
from macromigrate.cpp.emit.message import ERRNO_TEXT
from macromigrate.cpp.emit.safe_fields import ClassFields, has_this
from macromigrate.cpp.emit.safe_locals import (
    FunctionHistory,
    has_lock,
    is_held_by_value,
    is_made_by_constructor,
)
from macromigrate.cpp.semantic.check_context import CheckContext
from macromigrate.cpp.semantic.effects import effects_of, order_matters
from macromigrate.cpp.semantic.index import TooDeep, View
from macromigrate.cpp.semantic.inference import declarations_of, enclosing_class, enclosing_function
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.rereading import MOVES, may_read_again
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.building import method, static_cast
from macromigrate.cpp.syntax.expressions import parse, standard_name
from macromigrate.cpp.syntax.lexing import WORD
from macromigrate.expr import COMPARISONS, Expr, values_in

if TYPE_CHECKING:
    from macromigrate.cpp.emit.message_plan import MessagePlanner

_MOST_VALUES = 24
_MOST_NAMES = 40
_STEPS = ("member", "method", "index", "call", "cast", "unary", "binary")
_NARROW = frozenset("std int short char signed int8_t uint8_t int16_t uint16_t int32_t".split())
_LONG_NUMBER = re.compile(r"\b\d(?:\w*[lL]|\w{9})|int64")
_SIZED = ("string", "container", "view")


def _evaluated_parts(expr: Expr, failed_as: bool | None) -> Iterator[Expr]:
    """Yields the parts that have surely run if `expr` turned out as `failed_as`, which None leaves open.

    In `p && p->n > 0` only `p` has. In `a || b` both have, if it was false.
    """
    if expr.op in ("and", "or") and expr.kind == "binary":
        all_ran = failed_as is (expr.op == "and")
        for part in expr.args if all_ran else expr.args[:1]:
            yield from _evaluated_parts(part, failed_as if all_ran else None)
    elif expr.op == "not" and expr.kind == "unary":
        yield from _evaluated_parts(expr.args[0], None if failed_as is None else not failed_as)
    elif expr.kind == "name":
        yield expr
    elif expr.kind in _STEPS and (expr.kind, expr.op) != ("unary", "&"):
        if expr.op not in COMPARISONS:
            yield expr
        # A macro need not evaluate its arguments, and neither do `sizeof`, `decltype` and `noexcept`.
        is_lazy = expr.kind == "call" and (expr.op.isupper() or expr.op in ("decltype", "noexcept", "typeid"))
        for part in () if is_lazy else expr.args:
            yield from _evaluated_parts(part, None)


def _is_of_c(call: Expr, context: CheckContext) -> bool:
    """Says whether a function is named as in C, and is neither the project's nor one that only reads."""
    name = standard_name(call)
    declared = (*context.place.view.symbols(name), *context.symbols_of(call))
    is_own = not all(each.is_from_library for each in declared)
    is_named_so = name.isidentifier() and name.islower() and call.op not in MOVES
    is_named_so = is_named_so and not name.startswith("pthread_")  # These return their error.
    return is_named_so and not (is_own or context.is_harmless(call))


def _fits_an_int(enum: Type) -> bool:
    """Says whether an enum is like `enum class Mode {` or `enum Mode : uint8_t {`, and has no long value."""
    bodies = [each.body for each in enum.symbols if each.body]
    bases = (re.split(r"(?<!:):(?!:)", each.scope.head.rpartition("enum")[2])[1:] for each in bodies)
    is_long = any(_LONG_NUMBER.search(each.code, each.scope.opening, each.scope.end) for each in bodies)
    return (
        bool(bodies)
        and not is_long
        and all(_NARROW.issuperset(WORD.findall("".join(each))) for each in bases)
    )


class SafeValues:
    """Finds the values for one check. Only a name that `is_wanted` is looked into."""

    def __init__(self, planner: "MessagePlanner", is_wanted: Callable[[str], bool]) -> None:
        self._check = planner.check
        self._context = context = planner.context
        self._place = context.place
        self._words = planner.vocabulary
        self._is_wanted = is_wanted
        self._histories = context.place.view.analysis(_Histories)
        # The parameters of a lambda that the form puts around the call hide other variables of their names.
        self._hidden = {each.name for each in planner.form.bound}
        self._facts = CppFacts(context, None, {}, lambda code: True)
        self._upsets_linter = planner.upsets_linter

    def find(self) -> list[Expr]:
        """Returns the condition's own values first, and then those that were declared nearest."""
        found: dict[str, Expr] = {}
        with suppress(TooDeep):
            for value in self._candidates():
                if (
                    value.text not in found
                    and not self._upsets_linter(value.text)
                    and (value.text == ERRNO_TEXT or self._is_unchanged(value))
                ):
                    found[value.text] = value
                if len(found) == _MOST_VALUES:
                    break
        return list(found.values())

    @cached_property
    def _acting(self) -> list[Expr]:
        """These are the parts that may change something, among the condition and the author's values."""
        code, place = filter(None, (self._check.condition, *values_in(self._check.message))), self._place
        return [each for each in code if not may_read_again(each, place) and effects_of(each, place).writes]

    def _is_unchanged(self, value: Expr) -> bool:
        return not any(order_matters([value, each], self._place) for each in self._acting)

    def _printable(self, expr: Expr) -> list[Expr]:
        """Returns a number or a string itself, the size of a string or a container, and an enum's number."""
        type_, facts = self._context.type_of(expr), self._facts
        if not type_.is_known or self._words.looks_secret(expr.text):
            return []
        value = expr.written_as(expr.text)
        is_shown = facts.shown(value, None) or (expr.kind == "method" and facts.shown_object(value))
        numbers = []
        if type_.kind in _SIZED and expr.kind in ("name", "member", "method", "index", "call"):
            numbers.append(method(value, "size"))
        elif type_.kind == "enum" and not is_shown and _fits_an_int(type_):
            numbers.append(static_cast("int", value))
        return [value] * bool(is_shown) + [number for number in numbers if facts.shown(number, None)]

    def _printable_once(self, expr: Expr, variable: Symbol) -> list[Expr]:
        """Returns what `_printable` does, and keeps it.

        A variable, or a part of one, prints in the same way at every check.
        """
        known, key = self._histories.printable, (variable, expr.text)
        if key not in known:
            # `auto text = ReadPassword();` is a secret under another name.
            is_secret = self._words.looks_secret(variable.declaration.value)
            known[key] = [] if is_secret else self._printable(expr)
        return known[key]

    @property
    def _is_acting(self) -> bool:
        return self._check.condition in self._acting

    def _candidates(self) -> Iterator[Expr]:
        """Yields each value that is proved to be in scope and initialised when the check fails."""
        condition, place = self._check.condition, self._place
        if place.body.scopes is not place.body.table.file.scopes:  # Nothing is known of a #define's caller.
            return
        ran = list(_evaluated_parts(condition, not self._check.holds)) if condition else []
        if self._check.written_as == "custom":  # Its condition is a rule file's, and not the author's code.
            ran = [part for operand in self._check.operands[:2] for part in _evaluated_parts(operand, None)]
        ran = [part for part in ran if self._may_be_named(part)]
        # A call may have been given a variable to fill in, so then only what it was called on is sure.
        read = ran if not self._is_acting else [part for part in ran if not self._is_passed(part, ran)]
        for part in read:
            yield from self._printable(part) if self._is_wanted(" ".join(part.text.split())) else ()
        if self._is_wanted(ERRNO_TEXT) and self._may_have_set_errno(ran):
            yield parse(ERRNO_TEXT)
        function = enclosing_function(place)
        if function is None or not function.has_sure_head or place.body.context != "block":
            return
        history = self._histories.of(function)
        if not history.can_tell_about(place.at):
            return
        for part in (part for part in ran if part not in read and part.kind == "member"):
            if self._is_wanted(" ".join(part.text.split())) and self._is_text_in_a_local(part, history):
                yield from self._printable(part)
        followed = (part.args[0] for part in read if part.by_arrow and not self._is_acting)
        for pointer in dict.fromkeys(each.text for each in followed if each.kind == "name"):
            if self._is_wanted(pointer) and (symbol := self._variable(parse(pointer))):
                yield from self._parts_of(parse(pointer), symbol, history, is_pointer=True)
        for name, symbol in self._variables(function, history):
            yield from self._printable_once(name, symbol)
            yield from self._parts_of(name, symbol, history, is_pointer=False)

    def _may_have_set_errno(self, ran: list[Expr]) -> bool:
        """Says whether the check tests a system call or a file, and its message cannot change `errno`."""
        context, facts = self._context, self._facts
        if not all(map(context.is_harmless, values_in(self._check.message))):
            return False
        if not all(each.is_from_library for each in context.place.view.symbols("errno")):
            return False
        origins = (facts.origin(part) for part in ran if part.kind == "name")
        tested = [*ran, *(each.value for each in origins if each and each.is_fresh)]
        return any(
            context.type_of(each).name.endswith("fstream")
            or (each.kind == "call" and _is_of_c(each, context))
            for each in tested
        )

    def _may_be_named(self, expr: Expr) -> bool:
        names = [part.text for part in expr.walk() if part.kind == "name"]
        return bool(names) and self._hidden.isdisjoint(names)

    def _is_passed(self, expr: Expr, ran: list[Expr]) -> bool:
        calls = (each for each in ran if each.kind in ("call", "method") or each.op == ">>")
        return any(expr in part.walk() for each in calls for part in each.args[each.kind == "method" :])

    def _variable(self, name: Expr) -> Symbol | None:
        """Returns the one variable that the name surely means at the check."""
        found = declarations_of(name, self._place)
        if len(found) != 1 or not found[0].certain or found[0].kind != "variable":
            return None
        return None if name.text in self._hidden or self._place.is_macro(name.text) else found[0].symbol

    def _safe_local(self, name: Expr, history: FunctionHistory) -> Symbol | None:
        """Returns the parameter or local of this name, if it is safe to read at the check."""
        symbol, at = self._variable(name), self._place.at
        # A lambda would have to capture any other, which changes what it copies and what may dangle.
        if not symbol or symbol.home.context != "block" or symbol.at < history.lambda_around(at):
            return None
        return symbol if history.is_safe(symbol, self._context.type_of(name), at) else None

    def _is_text_in_a_local(self, part: Expr, history: FunctionHistory) -> bool:
        """Says whether it is a string field such as `link.from`, which is still there after a call took it.

        The call may destroy what a reference names, as `Erase(node.name)` would. An element never counts,
        since any call may empty its container.
        """
        *fields, root = part.walk()
        symbol = self._safe_local(root, history) if root.kind == "name" else None
        if symbol is None or self._context.type_of(part).kind != "string":
            return False
        if not all(each.kind == "member" and not each.by_arrow and self._is_held(each) for each in fields):
            return False
        return is_held_by_value(symbol, self._context.type_of(root))

    def _variables(self, function: Body, history: FunctionHistory) -> Iterator[tuple[Expr, Symbol]]:
        """Yields the locals, parameters and fields that are safe to read at the check."""
        place = self._place
        for name in map(parse, self._local_names(function, history)):
            type_ = self._context.type_of(name)
            is_of_use = type_.is_number or type_.kind in ("enum", "class", *_SIZED)
            if is_of_use and (symbol := self._safe_local(name, history)):
                yield name, symbol
        if history.lambda_around(place.at) or history.uses_lock or history.may_have_lost_this(place.at):
            return
        fields = self._histories.fields(function, place)
        for word in filter(self._is_wanted, fields.names) if fields else ():
            if fields and (symbol := self._variable(name := parse(word))) and fields.is_free(symbol):
                type_ = self._context.type_of(name)
                is_set = fields.is_set(symbol, type_) or history.was_read(word, place.at)
                if is_set and is_held_by_value(symbol, type_) and not history.was_moved(word, place.at):
                    yield name, symbol

    def _local_names(self, function: Body, history: FunctionHistory) -> list[str]:
        names, body, at = list[str](), self._place.body, self._place.at
        while len(names) < _MOST_NAMES:
            offsets, words = history.declared_in(body)
            end = bisect_left(offsets, at)
            names += reversed(words[max(end - _MOST_NAMES, 0) : end])
            if body is function or body.parent is None:
                break
            body = body.parent
        # The function's own table turns most words away, at a fraction of the cost of a lookup.
        wanted = filter(self._is_wanted, dict.fromkeys(names[:_MOST_NAMES]))
        declared = [each.declaration for word in wanted for each in function.variables.visible(word, at)[:1]]
        declared += (each for each in function.owner.declaration.parameters if self._is_wanted(each.name))
        useful = (each.name for each in declared if each.name and "*" not in each.type.layers)
        return list(dict.fromkeys(useful))

    def _parts_of(
        self, root: Expr, symbol: Symbol, history: FunctionHistory, is_pointer: bool
    ) -> Iterator[Expr]:
        """Yields `box.width` and `box.name()` if the function has read them on its way to the check."""
        type_ = self._context.type_of(root)
        holder = type_.element if is_pointer else type_
        if holder.kind != "class" or (is_pointer and history.is_reassigned(root.text)):
            return
        is_const = symbol.declaration.type.is_const and not is_pointer
        parts = history.parts_read(root.text, self._place.at, is_const)
        if not parts or any(self._histories.has_lock(each.body) for each in holder.symbols):
            return
        for part in parts:
            steps = part.walk()[:-1]
            if any(step.by_arrow != (is_pointer and step is steps[-1]) for step in steps):
                continue
            # A getter may follow a pointer that has been reset since, unless the object cannot change.
            if is_const or all(step.kind == "member" and self._is_held(step) for step in steps):
                yield from self._printable_once(part, symbol)

    def _is_held(self, field: Expr) -> bool:
        type_ = self._context.type_of(field)
        is_plain = type_.is_number or type_.kind in ("enum", "class") or is_made_by_constructor(type_)
        return is_plain and not type_.is_reference


class _Histories:
    """This keeps what has been worked out about one file's functions and classes."""

    def __init__(self, view: View) -> None:
        self._functions: dict[Body, FunctionHistory] = {}
        self._classes: dict[Body, ClassFields] = {}
        self._fields_in: dict[Body, ClassFields | None] = {}
        self.has_lock = cache(has_lock)
        self.printable: dict[tuple[Symbol, str], list[Expr]] = {}

    def of(self, function: Body) -> FunctionHistory:
        if function not in self._functions:
            self._functions[function] = FunctionHistory(function)
        return self._functions[function]

    def fields(self, function: Body, place: Place) -> ClassFields | None:
        """Returns the fields that a function can name, which a static method and a friend cannot."""
        if function not in self._fields_in:
            bodies = [body for symbol in enclosing_class(place).symbols if (body := symbol.body)]
            self._fields_in[function] = None
            if len(bodies) == 1 and has_this(function, bodies[0]):
                if bodies[0] not in self._classes:
                    self._classes[bodies[0]] = ClassFields(bodies[0], place)
                self._fields_in[function] = self._classes[bodies[0]]
        return self._fields_in[function]
