"""A thread that is destroyed before its `join()` ends the process, without the check's message.

Left as before-join:
    void f() { std::thread worker(g); CHECK(k); worker.join(); }
    void f() { std::list<std::thread> all; for (;;) { CHECK(k); all.emplace_back(g); }
        for (auto& each : all) each.join(); }
    void f() { auto worker = Start(); CHECK(k); worker.join(); }
    void f() { std::thread worker(g); auto step = [] { CHECK(k); }; step(); worker.join(); }
    struct A { std::thread t; A() : t(g) { CHECK(k); } ~A() { t.join(); } };
    struct A { std::vector<std::thread> all; A(); ~A() { all[0].join(); } };
        A::A() { for (;;) { CHECK(k); all.emplace_back(g); } }
    struct A { std::thread t{g}; A() { CHECK(k); } ~A() { t.join(); } };
    struct A { std::thread t; A(std::thread t) : t(std::move(t)) { CHECK(k); } ~A() { t.join(); } };
    struct A { std::thread t; void Start() { t = std::thread(g); }
        A() { Start(); CHECK(k); } ~A() { t.join(); } };

Rewritten:
    struct A { std::vector<std::thread> all; A() { this->all.reserve(2); CHECK(k); }
        ~A() { all[0].join(); } };
    void f() { std::thread worker(g); worker.join(); CHECK(k); }
    void f() { std::vector<std::thread> all; CHECK(k); all.emplace_back(g); all[0].join(); }
    void f() { std::jthread worker(g); CHECK(k); worker.join(); }
    void f() { std::thread worker([] { CHECK(k); }); worker.join(); }
    struct A { std::thread t; A() : t() { CHECK(k); t = std::thread(g); } ~A() { t.join(); } };
    struct A { std::thread t; void Start() { t = std::thread(g); CHECK(k); } ~A() { t.join(); } };
"""

from collections.abc import Iterator
from contextlib import suppress

from macromigrate.cpp.places.spot import GuardedFile, Region, Spot
from macromigrate.cpp.semantic.calls import definitions_of
from macromigrate.cpp.semantic.index import TooDeep
from macromigrate.cpp.semantic.inference import enclosing_class
from macromigrate.cpp.semantic.place import Found, Place
from macromigrate.cpp.semantic.spellings import declared_words, type_words
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.functions import Function
from macromigrate.cpp.syntax.nodes import LOOPS
from macromigrate.cpp.syntax.parser import ancestors, text_of
from macromigrate.cpp.syntax.variables import Local
from macromigrate.expr import Expr
from macromigrate.model import Leave

_ENDS = ("join", "detach")
# These start no thread when they follow its name.
_IDLE = ("reserve", "resize", "size", "empty", "joinable", "()", "{}", "(nullptr)")


def concerns(guarded: GuardedFile) -> bool:
    return guarded.mentions_any(_ENDS)


def find(spot: Spot) -> Leave | None:
    return spot.inside(_while_running) or spot.inside(_while_constructing)


def _while_running(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the regions of a function between the start of a local thread and its `join()`."""
    ends = sorted(each for name in _ENDS for each in function.mentions(name) if each.node)
    joined = {text_of(each.node.parent.children[0]) for each in ends if each.node and each.node.parent}
    variables = spot.body.variables_at(spot.at)
    for name in variables.names_before(ends[-1].at) if ends and variables else ():
        for local in variables.locals(name) if variables else ():
            if local.at < ends[-1].at and _holds_threads(local, name in joined, spot):
                uses = [each.at for each in function.mentions_between(name, local.at + 1, local.end)]
                end = next((each.at for each in ends if uses and each.at > uses[-1]), ends[-1].at)
                leave = Leave("before-join", f"{name} is joined on line {spot.guarded.file.line(end)}")
                start = _first_start(local, function)
                yield from _outside_lambdas(
                    Region(start, _outermost_loop(end, start, function)[1], leave), function
                )


def _while_constructing(spot: Spot, function: Function) -> Iterator[Region]:
    """Yields the rest of a constructor that has started a member's thread, which no destructor would join."""
    body = function.braces and spot.body.body_at(function.braces.opening)
    if not (body and body.class_name and body.scope.name_parts[-1] == body.class_name):
        return
    inside = spot.guarded.spot(body.scope.opening + 1)
    for field in _thread_fields(inside):
        name = field.declaration.name
        starts = [_first_use(name, function.start, function.end, function)]
        if _is_given_work(field):
            starts.append(function.start)
        for word in body.variables.names_before(function.end):
            if any(_may_start(method, name, inside.place) for method in field.home.symbols(word)):
                starts += (at for at, _ in function.mentions_between(word, body.scope.opening, function.end))
        leave = Leave("before-join", f"the constructor may have started {name}")
        yield from _outside_lambdas(Region(min(starts), function.end, leave), function)


def _thread_fields(spot: Spot) -> Iterator[Symbol]:
    """Yields the fields that hold threads by value. A base joins its own, since its destructor runs."""
    with suppress(TooDeep):
        bodies = filter(None, (each.body for each in enclosing_class(spot.place).symbols))
        for field in (member for body in bodies for member in body.members):
            declared = field.declaration
            is_own = (
                declared.kind == "variable" and not declared.type.layers and "static" not in declared.traits
            )
            if is_own and not type_words(declared.type, spot.place.of(field)).isdisjoint(spot.names.threads):
                yield field


def _is_given_work(field: Symbol) -> bool:
    """Says whether a field has an initializer that is not empty, as `std::thread worker{Work};` has."""
    code = field.home.code
    initializer = code[field.at + len(field.declaration.name) : code.find(";", field.at)].strip()
    return initializer.startswith(("=", "{")) and initializer.strip("={} \n") not in ("", "nullptr")


def _may_start(method: Symbol, field: str, place: Place) -> bool:
    """Says whether it is a method whose body is in view and uses the field."""
    defined = definitions_of(Found(method), place) if method.declaration.kind == "function" else []
    functions = (each.symbol.body.function for each in defined if each.symbol and each.symbol.body)
    return any(_first_use(field, each.start, each.end, each) < each.end for each in functions)


def _holds_threads(local: Local, is_joined: bool, spot: Spot) -> bool:
    declaration = local.declaration
    if declaration.kind != "variable" or "&" in declaration.type.layers or "*" in declaration.type.layers:
        return False
    words = declared_words(Expr("name", declaration.name), spot.guarded.spot(local.at + 1).place)
    return not words.isdisjoint(spot.names.threads) or (is_joined and words <= {"auto"})


def _first_start(local: Local, function: Function) -> int:
    """Returns where a thread starts: at its declaration if that has arguments, or at its first real use."""
    name, path = function.node_at(local.at), local.declaration.type.path
    declarator = name and name.parent
    is_only_sized = bool(path) and path[-1].name == "vector"
    if declarator and declarator.type in ("init_declarator", "function_declarator") and not is_only_sized:
        return function.span(declarator)[1]
    return _first_use(local.declaration.name, local.at + 1, local.end, function)


def _first_use(name: str, start: int, end: int, function: Function) -> int:
    """Returns where a stretch first uses a name, other than to size it or to initialize it as empty."""
    for at, token in function.mentions_between(name, start, end):
        named = token.parent if token and text_of(token.prev_named_sibling) == "this" else token
        if not (named and text_of(named.next_named_sibling) in _IDLE):
            return _outermost_loop(at, start, function)[0]
    return end


def _outermost_loop(at: int, after: int, function: Function) -> tuple[int, int]:
    """Returns the loop around an offset that starts after another offset, or else just the offset."""
    loops = [function.span(node) for node in ancestors(function.node_at(at)) if node.type in LOOPS]
    return next((span for span in reversed(loops) if span[0] > after), (at, at))


def _outside_lambdas(region: Region, function: Function) -> Iterator[Region]:
    """Cuts the lambdas out of a region. One is usually the thread's work, and counts only if called."""
    start = region.start
    for first, last in sorted(map(function.span, function.nodes("lambda_expression"))):
        if start <= first < region.end:
            yield region._replace(start=start, end=first)
            start = last
    yield region._replace(start=start)
