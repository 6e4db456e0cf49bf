"""The deleters of smart pointers, which run inside a destructor."""

import re

from macromigrate.cpp.guards.flow import Flow, is_call_operator, name_of
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.extents import (
    after_template_arguments,
    expression_end,
    find_word,
)
from macromigrate.cpp.syntax.lexing import WORD, code_before, without_templates
from macromigrate.cpp.syntax.scopes import Scope
from macromigrate.text.search import holds
from macromigrate.text.source import Span

_POINTERS = ("unique_ptr", "shared_ptr")
# After a smart pointer's type: `file(`, `file = {`, `(` or a bare `file;`.
_DECLARATOR = r"(?x) \s*+ (?P<name> \w* ) \s*+ (?: = \s*+ (?=\{) )? (?P<opening> [({] )?"
# `using File = std::` before a smart pointer's name.
_ALIAS_HEAD = r"(?x) \b using \s+ (?P<name> \w+ ) \s* = \s* [\w:]* \Z"
_ONE_PARAMETER = r"(?x) \( [^(),]* [^(),\s] \s* \) [^()]* \Z"
# `delete p`, `free(p)` or `cudaStreamDestroy(p)`
_RELEASES = r"(?xi) \b delete \b | (?: free | close | destroy | release ) \w* \s* \("


def _second_argument(file: ProjectFile, opening: int) -> Span | None:
    """Of the two in the brackets that open there."""
    scopes = file.scanned.scopes
    comma = expression_end(scopes, opening + 1)
    return (
        (comma + 1, expression_end(scopes, comma + 1, is_list=True))
        if scopes.code.startswith(",", comma)
        else None
    )


def _pointer_names(file: ProjectFile) -> set[str]:
    """The variables, members and aliases that are smart pointers."""
    code, names = file.scanned.code, set[str]()
    for pointer in _POINTERS:
        for at in find_word(code, pointer):
            alias = re.search(_ALIAS_HEAD, code[max(at - 100, 0) : at])
            declarator = re.compile(_DECLARATOR).match(
                code, after_template_arguments(code, at + len(pointer))
            )
            names.update(found["name"] for found in (alias, declarator) if found and found["name"])
    return names


def _deleter_spans(file: ProjectFile) -> list[Span]:
    """The last argument in `unique_ptr<T, D>`, `shared_ptr<T>(q, d)`, `p.reset(q, d)` or `p_(new T, d)`."""
    code, spans = file.scanned.code, list[Span | None]()
    for name in {*_POINTERS, "reset", *_pointer_names(file)}:
        for at in find_word(code, name):
            end = after_template_arguments(code, at + len(name))
            if name in _POINTERS and (comma := code.rfind(",", at, end)) >= 0:
                spans.append((comma, end))
            if (declarator := re.compile(_DECLARATOR).match(code, end)) and declarator["opening"]:
                spans.append(_second_argument(file, declarator.start("opening")))
    for at in find_word(code, "new"):
        if code[(opening := code_before(code, at) - 1)] in "({":
            spans.append(_second_argument(file, opening))
    return [span for span in spans if span]


def _named_as_deleter(file: ProjectFile, name: str) -> bool:
    if not (holds(file.text, name) and holds(file.text, "_ptr")):
        return False
    return name in file.ask(_deleter_words)


def _deleter_words(file: ProjectFile) -> set[str]:
    """The names that are given as deleters. What a lambda there calls is not one."""
    code = file.scanned.code
    given = (code[start:end] for start, end in file.ask(_deleter_spans))
    return {word for text in given if not text.lstrip().startswith("[") for word in WORD.findall(text)}


def is_deleter(function: Scope, around: Surroundings, flow: Flow) -> bool:
    if not re.search(_ONE_PARAMETER, without_templates(function.head[-200:])):
        return False
    if function.kind == "lambda":
        if not holds(flow.code, "_ptr") and not holds(flow.code, "new ") and not holds(flow.code, "reset("):
            return False
        if any(
            start <= function.opening < end
            and flow.code[start:end].lstrip().startswith("[")
            and flow.callable_at(start) is flow.callable_at(function.opening - 1)
            for start, end in around.own.ask(_deleter_spans)
        ):
            return True
        deleters = around.own.ask(_deleter_words)
        return bool(deleters) and flow.name_given_to(function) in deleters
    name = name_of(function)
    if not is_call_operator(function):
        return bool(name) and _named_as_deleter(around.own, name)
    # The smart pointer may be declared in a file that we do not see from here.
    releases = "*" in function.head and re.search(_RELEASES, flow.code[function.opening : function.end])
    return (
        bool(releases) or "delete" in name.lower() or bool(name and any(around.ask(_named_as_deleter, name)))
    )
