"""Tasks, whose exception waits in a future and is lost unless someone calls `get()`."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from macromigrate.cpp.guards.flow import Flow, Store, name_of
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import (
    after_template_arguments,
    callable_around,
    expression_end,
)
from macromigrate.cpp.syntax.lexing import without_templates
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.text.brackets import without_parentheses
from macromigrate.text.search import find_pattern, holds
from macromigrate.text.source import Span

# What pools from outside the project call theirs. These count unless they are seen to return no future.
_USUAL_LAUNCHERS = ("enqueue", "Enqueue", "submit", "Submit", "submit_task", "submit_loop", "submit_blocks")
_STANDARD_LAUNCHER = "async"
# `std::future<`, `folly::SemiFuture<` or `std::packaged_task`
_TASK_TYPE = r"(?x) [Ff]uture \s* (?=<) | \b packaged_task \b"
# What a function whose return type is `auto` does to make a future.
_MAKES_FUTURE = r"(?x) \b (?: async | get_future | getFuture ) \s* \( | [Ff]uture \s* <"
# `using Done = std::future<void>;` or `typedef std::future<void> Done;`
_ALIAS = r"""(?x) \b using \s+ (?P<using> \w+ ) \s* = [^;]* [Ff]uture \s* <
    | \b typedef \b [^;]* [Ff]uture \s* < [^;]* \b (?P<typedef> \w+ ) \s* ;"""
# From a future, or a container of them, to its `get(`.
_TO_GET = r"""(?x) (?: \s*+ (?:
    \) | \[ [^\[\]]* \]
    | (?: \. | -> ) \s* (?:
        (?: share | get_future | front | back | value | at ) \( [^()]* \) | second | first
    )
))*+ \s*+ (?: \. | -> ) \s*+ get \s* \("""
# `[0]`, `.at(1)` or `.back()`, which says nothing of a container's other futures.
_ONE_ELEMENT = r"(?x) \[ \d+ \] | \. (?: at \( \d+ \) | front \( | back \( )"
# After a type's own template arguments: `>> name`, or the `>(` of `make_shared<packaged_task<void()>>(`.
_AFTER_TYPE = r"(?x) [\s>&*]*+ (?: , [^;(){}<>]* > [\s>&*]*+ )? (?: (?P<name> \w+ ) | [({] )"
_LONGEST_CHAIN = 8


def mentions_futures(file: ProjectFile) -> bool:
    return any(
        any(find_pattern(file.text, word, r"\s*[<(]"))
        for word in ("uture", "packaged_task", _STANDARD_LAUNCHER)
    )


def _aliases(file: ProjectFile) -> list[str]:
    found = re.finditer(_ALIAS, file.scanned.code) if file.ask(mentions_futures) else ()
    return [alias["using"] or alias["typedef"] for alias in found]


def _functions_returning_futures(file: ProjectFile, aliases: tuple[str, ...]) -> set[str]:
    if not (file.ask(mentions_futures) or any(holds(file.text, alias) for alias in aliases)):
        return set()
    scopes, code, names = file.scanned.scopes, file.scanned.code, set()
    for found in re.finditer("|".join([_MAKES_FUTURE, *(rf"\b{alias}\b" for alias in aliases)]), code):
        scope = scopes.at(found.start())
        if scope.holds_functions:  # In a declaration, where it counts unless it is a parameter's type.
            head = code[scopes.statement_start(found.start()) : found.start()]
            if head.count("(") == head.count(")"):
                rest = re.split("[;{]", code[found.start() : found.start() + 1000], maxsplit=1)[0]
                outline = without_templates(without_parentheses(head + rest).replace("->", " "))
                names.update(re.findall(r"(\w+)\s*@", outline))
        elif (function := callable_around(scope)) and _deduces_its_type(function):
            names.add(name_of(function))
    return names - {"decltype", "noexcept", "requires"}


def _deduces_its_type(function: Scope) -> bool:
    return function.kind == "function" and bool(re.search(r"\bauto\b(?!.*->)", function.head))


def _returns_plainly(file: ProjectFile, name: str) -> bool:
    return holds(file.text, name) and bool(re.search(rf"\b(?:void|bool|int)\s+{name}\s*\(", file.text))


def launchers(around: Surroundings) -> set[str]:
    """The names of the functions that start a task and return its future."""
    usual = (name for name in _USUAL_LAUNCHERS if holds(around.file.code, name))
    unknown = {name for name in usual if not any(around.ask(_returns_plainly, name))}
    aliases = tuple(alias for found in around.ask(_aliases) for alias in found)
    return unknown.union([_STANDARD_LAUNCHER], *around.ask(_functions_returning_futures, aliases))


def launchers_in(header: ProjectFile) -> set[str]:
    """Those that a header shows by itself."""
    return {_STANDARD_LAUNCHER, *header.ask(_functions_returning_futures, tuple(header.ask(_aliases)))}


def tasks(flow: Flow, launcher_names: set[str]) -> Iterator[tuple[Span, set[int]]]:
    """The expression that gives each task, and the places where its future is read."""
    code, reads = flow.code, _Reads(flow)
    for name in sorted(launcher_names):
        for start, end in flow.calls(name):
            yield (start, end), reads.of(start - 1, end + 1)
    for found in re.finditer(_TASK_TYPE, code) if holds(code, "uture") or holds(code, "packaged_") else ():
        after = re.compile(_AFTER_TYPE).match(code, after_template_arguments(code, found.end()))
        if after and after["name"]:
            # A variable of such a type, whoever made its value.
            for store in flow.stores_into(after["name"], after.start("name")):
                if not flow.file.scopes.at(store.at).holds_functions or store.replaces:
                    start, end = flow.value_of(store)
                    yield (start, end), reads.of(start, start)
        elif after:
            end = expression_end(flow.file.scopes, after.end(), is_list=True)
            yield (after.end(), end), reads.of(found.start(), end + 1)


class _Reads:
    """Follows a future through variables and returns, to the places where `get()` is called on it."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._known: dict[Span, set[int]] = {}

    def of(self, start: int, end: int, depth: int = 0) -> set[int]:
        if (start, end) not in self._known and depth < _LONGEST_CHAIN:
            self._known[start, end] = set()  # For a variable that is given its own value.
            self._known[start, end] = self._find(start, end, depth + 1)
        return self._known.get((start, end), set())

    def _find(self, start: int, end: int, depth: int) -> set[int]:
        flow = self.flow
        if re.compile(_TO_GET).match(flow.code, end):
            return {end}
        if store := flow.store_of(start):
            return self._of_variable(store, depth)
        function = flow.callable_at(start)
        is_returned = "return" in flow.code[flow.file.scopes.statement_start(start) : start].split()
        if not (is_returned and function and (name := flow.name_given_to(function))):
            return set()
        each_call = [self.of(first - 1, last + 1, depth) for first, last in flow.calls(name)]
        return set().union(*each_call) if all(each_call) else set()

    def _of_variable(self, store: Store, depth: int) -> set[int]:
        flow, name = self.flow, store.name
        mentions = flow.mentions(name, store.at)
        extent, after = flow.extent(name, store.at), flow.value_of(store)[1]
        # A member may be read in a function further up.
        first, last = bisect_left(mentions, after) if extent[1] < len(flow.code) else 0, len(mentions)
        for later in flow.stores_into(name, store.at) if store.replaces else ():
            # `future = ...` drops the earlier one.
            if (
                later.replaces
                and later.at > after
                and flow.callable_at(later.at) is flow.callable_at(store.at)
            ):
                last = bisect_left(mentions, later.at)
                break
        mentions = mentions[first:last]
        is_emptied = any(flow.code.startswith(".pop", at + len(name)) for at in mentions)
        if not (is_emptied or self._is_only_element(store)):
            mentions = [
                at for at in mentions if not re.compile(_ONE_ELEMENT).match(flow.code, at + len(name))
            ]
        return set().union(*(self.of(at, at + len(name), depth) for at in mentions))

    def _is_only_element(self, store: Store) -> bool:
        """Whether nothing else is added to the container, and this is in no loop."""
        flow, scopes = self.flow, self.flow.file.scopes
        heads, scope = [flow.code[scopes.statement_start(store.at) : store.at]], scopes.at(store.at)
        while scope.kind == "block" and scope.parent:
            heads.append(scope.head)
            scope = scope.parent
        others = (each for each in flow.stores_into(store.name, store.at) if each != store)
        is_alone = all(flow.type_before(each.at) for each in others)  # As its declaration may be.
        return is_alone and not re.search(r"\b(?:for|while|do)\b", " ".join(heads))
