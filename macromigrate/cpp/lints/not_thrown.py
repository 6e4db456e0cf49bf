"""This lint finds an error that is built and then dropped, so that the program goes on.

Found:
    errors::Unimplemented("This layout is not supported.");
    if (count < 0) ::common::errors::Fatal("The count must not be %d.", count);
    switch (count) { default: phi::errors::Unimplemented("This layout is not supported."); }

Fine:
    PADDLE_THROW(errors::Unimplemented("This layout is not supported."));
    auto kept = errors::Unimplemented("This layout is not supported.");
    (void)errors::Unimplemented("This layout is not supported.");
    auto chosen = count ? error : errors::Unimplemented("This layout is not supported.");
    auto last = ({ errors::Unimplemented("This layout is not supported."); });
    #define UNSUPPORTED errors::Unimplemented("This layout is not supported.");
"""

from collections.abc import Iterator

from macromigrate.cpp.lints.calls import TargetCall
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.syntax.lexing import code_before, word_before
from macromigrate.cpp.syntax.statements import Site
from macromigrate.text.brackets import opening_parenthesis, without_parentheses


def find(call: TargetCall) -> Iterator[Mistake]:
    site, code = call.site, call.site.code
    after = code[call.end : min(call.end + 200, site.scope.end)].strip()
    if call.is_check or call.wraps or not after.startswith(";") or not _starts_statement(site):
        return
    ends_expression = after == ";" and code.endswith("(", 0, code_before(code, site.scope.opening))
    if not ends_expression:  # The last statement of `({ ... })` is its value.
        can_throw = call.own_message and "fail" in call.target.forms
        yield Mistake("", _throw if can_throw else None, is_unsafe=True)


def _starts_statement(site: Site) -> bool:
    """Says whether the call starts a statement.

    The start of a #define does not count, since a use of it may follow `return` or `throw`.
    """
    code, floor = site.code, site.scopes.root.start
    before = code_before(code, site.use.start, floor)
    if before == floor or (site.scope.holds_functions and not (site.define and site.scope.parent is None)):
        return False
    last = code[before - 1]
    if last == ")":
        opening = max(opening_parenthesis(code, before - 1, floor), floor)
        return word_before(code, code_before(code, opening, floor)) in ("if", "constexpr", "for", "while")
    if last == ":":
        head = without_parentheses(code[site.scopes.statement_start(before) : before])
        return "?" not in head and "(" not in head
    return last in ";{}" or word_before(code, before) in ("else", "do")


def _throw(draft: Draft) -> bool:
    draft.needs_throw = True
    return True
