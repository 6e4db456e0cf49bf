"""Picks the words that may be declared names, by the tokens around them. The parser then decides."""

import re
from collections.abc import Iterable

from macromigrate.cpp.syntax.declarations import USING_NAMESPACE, Context
from macromigrate.cpp.syntax.decorations import without_labels
from macromigrate.cpp.syntax.lexing import code_before, without_templates, word_before
from macromigrate.text.source import Span

# Every declared name matches, and so do many uses. The pattern starts with a lone `\w` because `re` finds
# that fastest.
_CANDIDATE = re.compile(
    r"""\w(?<![\w.].)(?:
          (?<=o)perator\s*(?:\(\s*\)|[^\w\s(;]++|bool(?=\s*\()|(?<=\s)(?=\w))    # operator[], operator int
        | \w*+(?=\s*+(?:[;,(){\[\]<]|=(?!=)|:(?!:)|\Z                      # size; Get( kMax = Pool :
                       |final\b|__|[A-Z_][A-Z\d_]++\b)                     # size GUARDED_BY
               |(?<=using\ namespace)|(?<=using\ enum))
    )""",
    re.X,
)
# This matches from the name on, in `(&rows)[3]` and `(*hook)(int)`.
_DECLARATOR_IN_PARENTHESES = re.compile(r"\w+\s*\)\s*[\[(=]")
_ENDS_IN_BUILT_IN = re.compile(r"\b(?:void|bool|char|short|int|long|float|double)\Z")
_TYPE_AT_END = re.compile(
    r"""(?: \b(?!(?:return|else|delete|throw|case|new|do|not|and|or)\b)[^\W\d]\w*+   # Item
          | [^\s>-]>++ )                                                              # vector<Item>
        (?: \s++[*&]*+ | [*&]++\s++ )\Z    # `T n`, `T *n` or `T* n`, which is not how a product is spaced
    """,
    re.X,
)
_AFTER_DECLARED = re.compile(r"\s*(?:[;,(){\[\]]|=(?!=)|:(?!:)|\Z|[A-Z_]{2})")
_LOOK_BACK = 80
_NOT_A_TYPE = frozenset(
    "return else do delete throw goto case new co_return co_yield co_await not and or "
    "public protected private virtual".split()
)


def candidates_in(code: str, stretches: Iterable[Span]) -> dict[str, list[int]]:
    """Returns the offsets of each name that may be declared in these stretches of code."""
    offsets: dict[str, list[int]] = {}
    for start, end in stretches:
        for match in _CANDIDATE.finditer(code, start, end):
            offsets.setdefault(match[0].replace(" ", ""), []).append(match.start())
    if using_enums := offsets.pop("enum", None):
        offsets[USING_NAMESPACE] = sorted(offsets.get(USING_NAMESPACE, []) + using_enums)
    return offsets


def may_follow_a_type(code: str, at: int) -> bool:
    """Says whether the token before a name may end a type, as `int` and `*` may but `return` may not."""
    before = code_before(code, at)
    last = code[before - 1 : before]
    if last.isalnum() or last == "_":
        return word_before(code, before) not in _NOT_A_TYPE
    if code.startswith("operator", at):
        return True
    return last in "*&>,}[]():.~" and not code.startswith("->", before - 2)


def may_declare(code: str, start: int, at: int, context: Context) -> bool:
    """Says whether the statement that begins at `start` may declare the name at `at`."""
    before = without_labels(code[start:at].lstrip()).strip()
    if before.count("(") > before.count(")"):
        return _is_declarator_in_parentheses(code, before, at)
    if context == "namespace" and without_templates(before).strip() in ("", "template"):
        return False  # The first word of a declaration is its type.
    if before.endswith("::") and context != "namespace" and "using" not in before:
        return False
    return (
        before.rstrip("*& \n").endswith(",") or "=" not in before or "template" in before or "using" in before
    )


def _is_declarator_in_parentheses(code: str, before: str, at: int) -> bool:
    """Says whether a name is declared in parentheses: `int (&rows)[3]`, `void (*hook)(int)`, `int (n)`."""
    type_, _, inside = (piece.strip() for piece in before.rpartition("("))
    if inside not in ("", "*", "&") or "=" in type_ or "(" in type_ or type_ in ("", "if", "while", "return"):
        return False
    return bool(_ENDS_IN_BUILT_IN.search(type_) or (inside and _DECLARATOR_IN_PARENTHESES.match(code, at)))


def stands_as_declared(code: str, at: int, name: str) -> bool:
    """Says whether a name follows a type, in code that does not parse, such as a macro's arguments."""
    is_followed = _AFTER_DECLARED.match(code, at + len(name))
    return bool(is_followed and _TYPE_AT_END.search(code[max(at - _LOOK_BACK, 0) : at]))
