"""Follows a local back to what it was last given, where nothing can have changed it since."""

import re

from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import Symbol
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.extents import expression_end, find_word
from macromigrate.cpp.syntax.lexing import WORD, code_before
from macromigrate.wording.facts import Origin

_IS_GIVEN = re.compile(r"\s*=(?!=)")
_CHANGED_BEFORE = ("++", "--", ">>")
_CHANGED_AFTER = re.compile(r"\s*(?:\+\+|--|(?:[-+*/%|&^]|<<|>>)?=(?!=))")
_JUMP_TARGET = re.compile(r"(?:[;{}]|\A)\s*(?:case\b|\w+\s*:(?!:))")
_LONGEST_REACH = 2000


def _first_change(code: str, name: str, start: int, end: int) -> int:
    """The offset of the first `name = `, `++name` or the like, or `end`."""
    for at in find_word(code, name, start, end):
        before = code_before(code, at)
        if code.endswith((".", "->", "::"), 0, before):
            continue
        if code.endswith(_CHANGED_BEFORE, 0, before):
            return at
        if _CHANGED_AFTER.match(code, at + len(name)) and not code.endswith("*", 0, before):
            return at
    return end


def is_reassigned(parameter: Symbol, place: Place) -> bool:
    """Whether it may no longer hold the argument."""
    body, name, answers = parameter.home, parameter.declaration.name, place.view.answers
    if ("first change", body, name) not in answers:
        answers["first change", body, name] = _first_change(body.code, name, parameter.at, body.scope.end)
    return bool(answers["first change", body, name] < place.at)


def origin_of(local: Symbol, place: Place) -> Origin | None:
    """Its last mention before the check must be a whole statement that sets it, in the check's own block.

    So no branch, loop, or call that takes it by reference can come between the two.
    """
    body, name = place.body, local.declaration.name
    code, check = body.code, body.scopes.statement_start(place.at)
    mentions = list(find_word(code, name, max(local.at, check - _LONGEST_REACH), place.at))
    if not mentions or code[check : place.at].strip() or body.scopes.at(at := mentions[-1]) is not body.scope:
        return None
    given = _IS_GIVEN.match(code, at + len(name))
    if given is None or local.declaration.type.layers.endswith("&"):
        return None
    if at != local.at and code[body.scopes.statement_start(at) : at].strip():  # `if (retry) rc = Run();`
        return None
    end = expression_end(body.scopes, given.end())
    between, is_fresh = code[end + 1 : check], not code[end + 1 : check].strip()
    if (
        code[end : end + 1] != ";"
        or body.table.file.has_directive(at, place.at)
        or _JUMP_TARGET.search(between)
    ):
        return None
    # A pointer or a lambda from earlier may change it without naming it.
    if not is_fresh and (len(mentions) > 2 or "&" in code[local.at : at]):
        return None
    names = set(WORD.findall(code, given.end(), end))
    if name in names or any(_first_change(code, each, given.end(), check) < check for each in names):
        return None
    text = body.table.file.text[given.end() : end]
    return None if "/" in text or "\\\n" in text else Origin(parse(text.strip()), is_fresh)
