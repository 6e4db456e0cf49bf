"""How far a word, a statement or an expression goes, in masked code."""

import re

from macromigrate.cpp.syntax.lexing import find_word as find_word
from macromigrate.cpp.syntax.scopes import Scopes
from macromigrate.cpp.syntax.scopes import callable_around as callable_around
from macromigrate.text.brackets import closing_parenthesis

# `for (`, `if constexpr (`, `do` or `{`. It is empty before a plain statement.
_STATEMENT_HEAD = r"""(?x) \s*+ (?:
    (?: for | while | switch | (?P<if> if ) (?: \s+ constexpr )? ) \s* (?P<parenthesis> \( )
    | (?: do | try ) \b
    | (?P<brace> \{ )
)?"""
_LONGEST_TEMPLATE_ARGUMENTS = 1000


def after_template_arguments(code: str, at: int) -> int:
    """The offset of the next code, past any `<...>` that starts at `at`."""
    depth = 0
    for token in re.compile(r"->|\S").finditer(code, at, at + _LONGEST_TEMPLATE_ARGUMENTS):
        if token[0] == "<":
            depth += 1
        elif not depth:
            return token.start()
        elif token[0] == ">":
            depth -= 1
        elif token[0] in ";{}":
            break
    return at


def expression_end(scopes: Scopes, at: int, is_list: bool = False) -> int:
    """The offset of the semicolon, closing bracket or, unless `is_list`, comma that ends it."""
    depth, limit = 0, scopes.root.end
    while token := re.compile(r"[][(){};,]|\w<").search(scopes.code, at, limit):
        character, at = token[0], token.end()
        if character == "{":
            at = scopes.closing.get(token.start(), limit) + 1
        elif character.endswith("<"):
            at = max(after_template_arguments(scopes.code, at - 1), at)
        elif character in "([":
            depth += 1
        elif character in ")]" and depth:
            depth -= 1
        elif character != "," or not (depth or is_list):
            return token.start()
    return limit


def statement_end(scopes: Scopes, at: int) -> int:
    """The end of the statement that starts at `at`, with its unbraced bodies and its `else`."""
    code, limit, open_ifs = scopes.code, scopes.root.end, 0
    while at < limit and (head := re.compile(_STATEMENT_HEAD).match(code, at, limit)):
        if head["parenthesis"]:
            if head["if"]:
                open_ifs += 1
            at = closing_parenthesis(code, head.start("parenthesis")) + 1
            continue
        if not head["brace"] and head[0].strip():
            at = head.end()
            continue
        at = head.start("brace") if head["brace"] else at
        while token := re.compile(r"[;{]").search(code, at, limit):
            at = scopes.closing.get(token.start(), limit if token[0] == "{" else token.start()) + 1
            if token[0] == ";" or head["brace"]:
                break
        else:
            return limit
        following = re.compile(r"\s*else\b").match(code, at, limit) if open_ifs else None
        if not following:
            break
        open_ifs, at = open_ifs - 1, following.end()
    return min(at, limit)
