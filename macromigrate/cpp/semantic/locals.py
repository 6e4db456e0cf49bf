"""The names that a function declares: in blocks, in the heads of loops and lambdas, and by macros."""

import re
from collections.abc import Iterator

from macromigrate.cpp.semantic.expansion import macro_may_declare, stands_as_declared
from macromigrate.cpp.semantic.place import UNSEEN, Found, Place
from macromigrate.cpp.semantic.symbols import Body, Symbol
from macromigrate.cpp.syntax.declarations import Declaration, read_declarations
from macromigrate.cpp.syntax.decorations import ATTRIBUTE
from macromigrate.cpp.syntax.extents import find_word
from macromigrate.cpp.syntax.lexing import code_before
from macromigrate.text.brackets import closing_parenthesis

_CONTROL = re.compile(r"\b(?P<keyword>for|if|while|switch|catch)\s*(?:constexpr\s*)?\(")
_ELSE = re.compile(r"\s*else\b")
_LONGEST_CHAIN = 200


def found_in(body: Body, symbol: Symbol, place: Place) -> Found:
    """It is not certain if it is under an #if, inside its scope, that the place is not under."""
    branch = symbol.home.table.file.branch_at(symbol.at)
    is_always_there = (
        branch is None
        or branch.start < body.scope.opening
        or (symbol.home.table is place.body.table and branch.start < place.at < branch.end)
    )
    return Found(symbol, place.bindings, is_always_there)


def in_block(name: str, body: Body, at: int, place: Place) -> Iterator[list[Found]]:
    """What a block declares before `at`, nearest first."""
    start = body.statement_start(at)
    if body.code.find(name, start, at) >= 0 and body.code.find("(", start, at) >= 0:
        yield [Found(symbol, place.bindings) for symbol in _in_heads(name, body, start, at)]
    if _ELSE.match(body.code, start) and _earlier_branch_declares(name, body, start):
        yield [UNSEEN]
    if name in body.candidates:
        yield [found_in(body, symbol, place) for symbol in body.symbols(name) if symbol.at < at]
    if macro_may_declare(name, body, at, place.view):
        yield [UNSEEN]


def _in_heads(name: str, body: Body, start: int, end: int) -> list[Symbol]:
    """In the loops and conditions that start a statement: `for (auto& row : rows) if (int n = f(row))`."""
    code, nearest = body.code, list[Symbol]()
    for head in _CONTROL.finditer(code, start, end):
        if head.start() < start or body.scopes.at(head.start()) is not body.scope:
            continue
        closing = closing_parenthesis(code, head.end() - 1)
        start = min(closing, end)
        if not any(stands_as_declared(code, at, name) for at in find_word(code, name, head.end(), start)):
            continue
        if head["keyword"] == "catch":
            reading = read_declarations(f"[]{code[head.end() - 1 : closing + 1]}{{}};", "block")
        else:
            reading = body.read(head.start(), closing + 1, ";")
        declared = [each for each in reading.declarations if each.name == name]
        if declared or not reading.exact:
            nearest = [Symbol(each, body, closing) for each in declared or [Declaration(name, "opaque")]]
    # A macro's own loop, or a function that the scan took for a block.
    rest = (
        at
        for at in find_word(code, name, start, end)
        if code.count("(", start, at) > code.count(")", start, at)
    )
    if any(
        stands_as_declared(code, at, name, surely=True) and body.scopes.at(at) is body.scope for at in rest
    ):
        return [Symbol(Declaration(name, "opaque"), body, start)]
    return nearest


def _earlier_branch_declares(name: str, body: Body, start: int) -> bool:
    """`if (int n = f()) {} else { use(n); }`"""
    code, scopes = body.code, body.scopes
    for _ in range(_LONGEST_CHAIN):
        end = code_before(code, start) - 1
        if end <= body.scope.opening:
            return False
        if code[end] == "}":
            end = scopes.at(end - 1).opening
        start = scopes.statement_start(end)
        if _in_heads(name, body, start, end):
            return True
        if not _ELSE.match(code, start):
            return False
    return True


def lambda_start(body: Body) -> int:
    """The offset of the bracket that opens the lambda whose body this is."""
    code, depth = body.code, 0
    for at in range(body.scope.opening - 1, body.scope.start - 1, -1):
        depth += (code[at] in ")]") - (code[at] in "([")
        if not depth and code[at] == "[" and code[at + 1] != "[":
            return at
    return body.scope.start


def in_lambda_head(name: str, body: Body, start: int, place: Place) -> list[Found]:
    """Its parameters, and captures such as `[size = items.size()]`."""
    head, outer = body.code[start : body.scope.opening], body.parent
    if name not in head or outer is None:
        return []
    reading = read_declarations(re.sub(ATTRIBUTE, "", head) + "{};", "block")
    declared = [each for each in reading.declarations if each.name == name]
    if not (declared or reading.declarations or reading.exact):
        return [UNSEEN]
    return [Found(Symbol(each, outer, start), place.bindings) for each in declared]


def in_function_head(name: str, body: Body, place: Place) -> list[Found]:
    if name not in body.scope.head:
        return []
    function = body.owner.declaration
    if f"({name})" in body.scope.head and any(
        "(" in each.type.layers and not each.name for each in function.parameters
    ):
        return [UNSEEN]  # `void f(int (n))`
    # In `TEST(Suite, name) {` it may be anything.
    if function.kind == "opaque" or (function.kind == "constructor" and function.name.isupper()):
        mentions = find_word(body.code, name, body.scope.start, body.scope.opening)
        if any(stands_as_declared(body.code, at, name, surely=True) for at in mentions):
            return [UNSEEN]
    return [
        Found(
            Symbol(each._replace(value="", traits=each.traits | {"parameter"}), body, body.scope.opening),
            place.bindings,
        )
        for each in function.parameters + function.template
        if each.name == name
    ]
