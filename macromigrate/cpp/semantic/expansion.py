"""Works out which names a macro's call declares, since they hide any that a lookup finds further out."""

import re

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.symbols import Body, Symbol, SymbolTable
from macromigrate.cpp.semantic.types import BUILT_IN
from macromigrate.cpp.syntax.candidates import stands_as_declared
from macromigrate.cpp.syntax.declarations import Declaration
from macromigrate.cpp.syntax.decorations import MACRO_NAME
from macromigrate.cpp.syntax.file import CppFile, substituted
from macromigrate.cpp.syntax.lexing import WORD, split_arguments
from macromigrate.model import Leave

_CALL = re.compile(rf"\b(?P<name>{MACRO_NAME})\s*(?P<opening>\()?")
_LOOK_BACK = 80
_DEEPEST_EXPANSION = 4
_MOST_EXPANDED = 50_000


class _Expansions:
    """Caches what the macros of each scope declare, as one file sees them."""

    def __init__(self, view: View) -> None:
        self.first_declared: dict[Body, dict[str, int]] = {}
        self.member_texts: dict[Body, list[tuple[int, str]]] = {}
        self.declared_by: dict[str, set[str]] = {}


def macro_may_declare(name: str, body: Body, before: int, view: View) -> bool:
    """Says whether a macro that starts a statement of this scope may declare the name, before an offset."""
    known = view.analysis(_Expansions).first_declared
    if body not in known:
        first: dict[str, int] = {}
        for at in body.macro_calls:
            for declared in _declared_by_call(body, at, view):
                first.setdefault(declared, at)
        known[body] = first
    return known[body].get(name, before) < before


def members_by_macro(name: str, body: Body, view: View) -> list[Symbol]:
    """Returns the members that a class gets from a macro with one definition, as from `GETTER(int, size)`."""
    known = view.analysis(_Expansions).member_texts
    if body not in known:
        known[body] = [(at, text) for at in body.macro_calls if (text := _sure_expansion(body, at, view))]
    found: list[Symbol] = []
    for at, text in known[body]:
        if name in text.replace(" ", ""):
            # They are read as a class of their own, and then put where the macro stands.
            table = SymbolTable(CppFile(f"struct _ {{ {text}; }};"), "")
            made = table.body(table.file.scopes, table.file.scopes.at(len("struct _ { ")))
            found += (Symbol(_without_braces(each), body, at) for each in made.symbols(name))
    return found


def _without_braces(member: Symbol) -> Declaration:
    """Returns the declaration of a member that a macro made, for use without its body.

    A method whose body may change something loses its `const`, so that it is not taken to only read.
    """
    declaration, body = member.declaration, member.body
    if declaration.kind not in ("function", "variable", "alias", "constructor"):
        return Declaration(declaration.name, "opaque")
    changes = body and body.function.nodes(
        "update_expression", "assignment_expression", "expression_statement"
    )
    return declaration._replace(traits=declaration.traits - {"const-method"}) if changes else declaration


def _sure_expansion(body: Body, at: int, view: View) -> str:
    """Returns the whole declarations that a macro's call expands to, or "" if they are not certain."""
    call = _CALL.match(body.code, at)
    if not (call and call["opening"]) or len(view.defines(call["name"])) != 1:
        return ""
    end = _arguments(body.code, call)[1]
    text = " ".join(_expanded(body.code[at:end], view, 0, only_sure=True).split())
    # `MAP(int, Image) images;` only starts a declaration.
    is_whole = text.endswith((";", "}")) or body.code[end : end + _LOOK_BACK].lstrip().startswith(";")
    return text if is_whole else ""


def _declared_by_call(body: Body, at: int, view: View) -> set[str]:
    """Returns the names that the macro's call at an offset may declare."""
    code = body.code
    call = _CALL.match(code, at)
    if call is None or call["name"] in view.project.checks:
        return set()
    arguments, end = _arguments(code, call)
    if not view.defines(call["name"]):
        # The definition is unseen, so we guess from the arguments. `DECLARE(int, n)`, `FOR_EACH(n, all) {`
        # and `ASSIGN(auto n, f())` may all declare `n`.
        if body.context == "class" or (arguments and arguments[0] in BUILT_IN):
            return set(arguments)
        if code[end : end + _LOOK_BACK].lstrip().startswith("{"):
            return set(arguments[:1]) | _declared_in(code[at:end])
        return _declared_in(code[at:end])
    known, text = view.analysis(_Expansions).declared_by, code[at:end]
    if text not in known:
        known[text] = _declared_in(_expanded(text, view, 0))
    return known[text]


def _declared_in(code: str) -> set[str]:
    return {word[0] for word in WORD.finditer(code) if stands_as_declared(code, word.start(), word[0])}


def _arguments(code: str, call: re.Match[str]) -> tuple[list[str], int]:
    try:
        spans, end = (
            split_arguments(code, call.start("opening"), len(code)) if call["opening"] else ([], call.end())
        )
    except Leave:
        return [], call.end()
    return [code[start:end] for start, end in spans], end


def _expanded(code: str, view: View, depth: int, only_sure: bool = False) -> str:
    """Replaces each macro with all its definitions. With `only_sure`, one that has several is kept."""
    pieces, copied = list[str](), 0
    for call in _CALL.finditer(code) if depth < _DEEPEST_EXPANSION else ():
        defines = view.defines(call["name"]) if call["name"] not in view.project.checks else []
        if only_sure and len(defines) > 1:
            continue
        if defines and call.start() >= copied and sum(map(len, pieces)) < _MOST_EXPANDED:
            arguments, end = (
                _arguments(code, call) if defines[0].parameters is not None else ([], call.end("name"))
            )
            bodies = (
                _expanded(substituted(define, arguments), view, depth + 1, only_sure) for define in defines
            )
            pieces += (code[copied : call.start()], " ; ".join(bodies))
            copied = end
    return "".join([*pieces, code[copied:]])
