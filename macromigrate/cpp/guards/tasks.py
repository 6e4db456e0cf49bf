"""Tasks, whose exception waits in a future and is lost unless someone calls `get()`."""

import re
from collections.abc import Iterator

from macromigrate.cpp.guards.flow import Flow, name_of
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
# From a future, or a container of them, to its `get(`. `tasks[0]` says nothing of the other tasks.
_TO_GET = r"""(?x) (?: \s*+ (?:
    \) | \[ (?! \s* \d+ \s* \] ) [^\[\]]* \]
    | (?: \. | -> ) \s* (?:
        (?: share | get_future | front | back | value ) \(\) | at \( (?! \d+ \) ) [^()]* \) | second | first
    )
))*+ \s*+ (?: \. | -> ) \s*+ get \s* \("""
# After a type's own template arguments: `>> name`, or the `>(` of `make_shared<packaged_task<void()>>(`.
_AFTER_TYPE = r"(?x) [\s>&*]*+ (?: , [^;(){}<>]* > [\s>&*]*+ )? (?: (?P<name> \w+ ) | [({] )"
_LONGEST_CHAIN = 8


def _functions_returning_futures(file: ProjectFile) -> set[str]:
    if not any(any(find_pattern(file.text, word, r"\s*[<(]")) for word in ("uture", _STANDARD_LAUNCHER)):
        return set()
    scopes, code, names = file.scanned.scopes, file.scanned.code, set()
    aliases = [alias["using"] or alias["typedef"] for alias in re.finditer(_ALIAS, code)]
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
    return unknown.union([_STANDARD_LAUNCHER], *around.ask(_functions_returning_futures))


def tasks(flow: Flow, launcher_names: set[str]) -> Iterator[tuple[Span, list[int]]]:
    """The expression that gives each task, and the places where its future is read."""
    code = flow.code
    for name in sorted(launcher_names):
        for start, end in flow.calls(name):
            yield (start, end), _reads(flow, start - 1, end + 1)
    for found in re.finditer(_TASK_TYPE, code) if holds(code, "uture") or holds(code, "packaged_") else ():
        after = re.compile(_AFTER_TYPE).match(code, after_template_arguments(code, found.end()))
        if after and after["name"]:
            # A variable of such a type, whoever made its value.
            for store in flow.stores_into(after["name"], after.start("name")):
                if not flow.file.scopes.at(store.at).holds_functions or store.replaces:
                    start, end = flow.value_of(store)
                    yield (start, end), _reads(flow, start, start)
        elif after:
            end = expression_end(flow.file.scopes, after.end(), is_list=True)
            yield (after.end(), end), _reads(flow, found.start(), end + 1)


def _reads(flow: Flow, start: int, end: int, depth: int = 0) -> list[int]:
    """Where `get()` is called on the future that the expression gives, as it passes through variables."""
    if re.compile(_TO_GET).match(flow.code, end):
        return [end]
    if depth > _LONGEST_CHAIN:
        return []
    if store := flow.store_of(start):
        after = flow.value_of(store)[1]
        # A later `future = ...` drops this one.
        others = [
            each.at for each in flow.stores_into(store.name, store.at) if each.replaces and each.at > after
        ]
        is_local = flow.extent(store.name, store.at)[0] > 0
        return [
            read
            for at in flow.mentions(store.name, store.at)
            if (at >= after or not is_local) and not (store.replaces and others and at >= others[0])
            if not _is_part_of(flow, at, store.name)
            for read in _reads(flow, at, at + len(store.name), depth + 1)
        ]
    function = flow.callable_at(start)
    statement = flow.file.scopes.statement_start(start)
    if function and function.kind == "function" and "return" in flow.code[statement:start].split():
        each_call = [
            _reads(flow, first - 1, last + 1, depth + 1) for first, last in flow.calls(name_of(function))
        ]
        return [read for reads in each_call for read in reads] if all(each_call) else []
    return []


def _is_part_of(flow: Flow, at: int, name: str) -> bool:
    """Whether the variable is mentioned in its own new value, which leads nowhere."""
    store = flow.store_of(at)
    return store is not None and store.name == name
