"""Finds the braces around an offset, and tells whether they are a function, a class, a block and so on."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from macromigrate.cpp.syntax.lexing import code_before, find_word, without_templates, word_before
from macromigrate.text.brackets import opening_parenthesis, without_parentheses
from macromigrate.text.search import as_ascii, find_any, rfind_any
from macromigrate.text.source import Span

ScopeKind = Literal["file", "namespace", "linkage", "class", "function", "lambda", "block", "argument"]

# These patterns read a scope's outline, in which `@` stands for a pair of parentheses.
_CONTROL = re.compile(
    r"""(?:.*\W)?
        (?: (?:if|for|while|switch|catch|constexpr)\ ?@    # else if constexpr @
          | else | do | try )
    """,
    re.X,
)
_CONTROL_ENDINGS = (" @", "f@", "r@", "e@", "h@", "else", "do", "try")
_SIMPLE_CONTROL = re.compile(
    r"""(?:else\b\s*+)?
        (?: (?:if|for|while|switch)\s*+\(    # else if (
          | \Z )                             # else, or a bare block
    """,
    re.X,
)
_LAMBDA = re.compile(
    r"""(?: ^ | [^\w\]@\ ]\ ? | @\  | \b(?:return|else|do)\ ? )   # Not after a name, as a subscript is.
        \[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]                         # [&, first = v[0]]
        [^\[\]=]*(?<![,(])$                                       # @ mutable -> int
    """,
    re.X,
)
_CLASS = re.compile(
    r"""\b(?:class|struct|union|enum)\b
        (?:\ ?\w*(?:[A-Z_]|alignas)\ ?@)*    # ALIGN@, which makes it no function
        [^@=]*$                              # Name : public Base
    """,
    re.X,
)
_INITIALIZER_COLON = re.compile(r"@[\w ]*(?P<colon>:)(?!:)")
# This matches up to the first brace of `Pool::Pool@ : size_{1} {`, which does not open the function.
_MEMBER_INITIALIZER = re.compile(r"@[\w ]*:(?!:)(?:.*,)? ?[\w:]+(?:<.*>)?$")
_MAY_THROW = re.compile(r"noexcept\s*\(\s*false\s*\)")
_LONGEST_HEAD = 20_000
_MOST_INITIALIZERS = 32

MAY_THROW = "may_throw"


def outline_of(head: str) -> str:
    """Returns a head with single spaces, no attributes, and `@` for each pair of parentheses."""
    if "noexcept" in head:
        head = _MAY_THROW.sub(MAY_THROW, head)
    if "[[" in head:
        head = re.sub(r"\[\[[^\[\]]*\]\]", "", head)
    return " ".join(without_parentheses(head).split())


class Scope:
    """Describes one pair of braces. `head` is the code before them, such as `int Size(int n) const`.

    `outline` is the head with `@` for each pair of parentheses: `int Size@ const`. The head begins at
    `start`, and the braces are at `opening` and `end`.
    """

    def __init__(self, parent: "Scope | None", start: int, opening: int, end: int, head: str) -> None:
        self.parent = parent
        self.start = start
        self.opening = opening
        self.end = end
        self.head = head
        self.outline = ""
        self.kind: ScopeKind = self._classify() if parent else "file"
        self.holds_functions = self.kind in ("file", "namespace", "linkage", "class")

    def _classify(self) -> ScopeKind:
        head = self.head.lstrip()
        if _SIMPLE_CONTROL.match(head) and "[" not in head and head.count("(") == head.count(")"):
            return "block"
        self.outline = outline = outline_of(head)
        if "[" in outline and _LAMBDA.search(outline):
            return "lambda"
        if "(" in outline:
            return "argument"
        is_outer = self.parent is not None and self.parent.holds_functions
        if is_outer and outline.endswith("try") and "@" in outline:
            return "function"
        if (
            not outline
            or outline[-1] == ":"
            or (outline.endswith(_CONTROL_ENDINGS) and _CONTROL.fullmatch(outline[-12:]))
        ):
            return "block"
        if "namespace" in outline and "namespace" in outline.split():
            return "namespace"
        if outline[-1] == '"':
            return "linkage"
        may_be_class = outline[-1] != "@" and not outline.endswith("@ const")
        # The parentheses of `struct Walk : Functor<void(int)>` do not make it a function.
        if may_be_class and (
            _CLASS.search(outline) or ("<" in outline and _CLASS.search(without_templates(outline)))
        ):
            return "class"
        is_initializer = ":" in outline and _MEMBER_INITIALIZER.search(outline)
        return "function" if is_outer and "@" in outline and not is_initializer else "block"

    @cached_property
    def name_parts(self) -> list[str]:
        """This is `["Pool", "Drain"]` for `void Pool::Drain()`. Every operator has the name `operator`."""
        operator = next(find_word(self.outline, "operator"), -1)
        before = self.outline[:operator] + "operator" if operator >= 0 else self.signature
        before = without_templates(before)
        before = before[: before.rfind("@")] if "@" in before else before
        return before.replace(":: ", "::").strip().rpartition(" ")[2].lstrip("*&").split("::")

    @cached_property
    def owner(self) -> str:
        """This is the `Pool` of `void Pool::Drain()`, or "" if the function's name is not qualified."""
        return "".join(self.name_parts[-2:-1]) if "::" in self.outline else ""

    @property
    def signature(self) -> str:
        """This is the outline without a constructor's initializers."""
        initializers = _INITIALIZER_COLON.search(self.outline)
        return self.outline[: initializers.start("colon")] if initializers else self.outline


def callable_around(scope: Scope | None) -> Scope | None:
    """Returns the scope itself, or the nearest around it, that is a function or a lambda."""
    while scope and scope.kind not in ("function", "lambda"):
        scope = scope.parent
    return scope


class Scopes:
    """Matches the braces of `code[start:end]`. Each branch of an `#if` starts from the same nesting."""

    def __init__(self, code: str, start: int, end: int, conditionals: Sequence[tuple[int, str]] = ()) -> None:
        self.code = code
        self._ascii = as_ascii(code)
        self.root = Scope(None, start, start, end, "")
        self.closing: dict[int, int] = {}
        self._parents: dict[int, int] = {}
        self._changes = [-1]
        self._open_after = [-1]
        self._built = {-1: self.root}
        self.contested: set[int] = set()  # Each branch of an #if opens one of these braces in its own way.
        # For each open #if, this lists the brace that is open at its start and after each of its branches.
        branches: list[list[int]] = []
        for at, keyword in conditionals:
            current = self._follow_braces(start, at)
            start = at
            if keyword.startswith("if"):
                branches.append([current])
            elif branches:
                branches[-1].append(current)
                if keyword == "endif" and len(set(branches[-1][1:])) > 1:
                    self.contested.update(set(branches[-1][1:]) - {branches[-1][0]})
                self._changes.append(at)
                self._open_after.append(branches.pop()[1] if keyword == "endif" else branches[-1][0])
        self._follow_braces(start, end)

    def _follow_braces(self, start: int, end: int) -> int:
        """Records the braces in a stretch, and returns the offset of the one still open, or -1."""
        code, parents, closing = self._ascii, self._parents, self.closing
        current, open_after, changes = self._open_after[-1], self._open_after, self._changes
        at = start - 1
        while (at := find_any(code, "{}", at + 1, end)) >= 0:
            if code[at] == "{":
                parents[at] = current
                current = at
            elif current >= 0:
                closing[current] = at
                current = parents[current]
            open_after.append(current)
            changes.append(at)
        return current

    def stretches(self, scope: Scope) -> list[Span]:
        """Returns the spans of a scope's code that lie outside all inner braces."""
        changes, opening = self._changes, scope.opening if scope.parent else -1
        first, last = bisect_left(changes, opening), bisect_right(changes, scope.end)
        starts = [index for index in range(first, last) if self._open_after[index] == opening]
        return [
            (
                max(changes[index] + 1, self.root.start),
                changes[index + 1] if index + 1 < len(changes) else self.root.end,
            )
            for index in starts
        ]

    def opening_at(self, at: int) -> int:
        """Returns the offset of the innermost brace that is open at `at`, or -1."""
        return self._open_after[bisect_right(self._changes, at) - 1]

    def at(self, at: int) -> Scope:
        """Returns the innermost scope at an offset."""
        opening, missing = self.opening_at(at), []
        while (scope := self._built.get(opening)) is None:
            missing.append(opening)
            opening = self._parents[opening]
        for opening in reversed(missing):
            start = self.statement_start(opening)
            end = self.closing.get(opening, self.root.end)
            scope = self._built[opening] = Scope(scope, start, opening, end, self.code[start:opening])
        return scope

    def statement_start(self, at: int) -> int:
        """Returns the start of the statement that holds `at`, passing over `for (;;)` and `{1, 2}`."""
        code, start = self.code, at
        floor = max(self.root.start, at - _LONGEST_HEAD)
        for _ in range(_MOST_INITIALIZERS):
            edge = rfind_any(self._ascii, ";{}", floor, start)
            if edge < 0:
                return floor
            piece = code[edge + 1 : at]
            if piece.count(")") > piece.count("(") and (start := opening_parenthesis(code, edge, floor)) >= 0:
                continue
            if code[edge] != "}" or not self._continues_after(edge, piece.lstrip()[:1], at):
                return edge + 1
            start = self.opening_at(edge - 1)
            if start < floor:
                break
        return edge + 1

    def _continues_after(self, closing: int, following: str, at: int) -> bool:
        """Says whether the braces that end at `closing` are an initializer within the same statement."""
        if following == ".":  # A pack is expanded, as in `: Bases{1}... {`.
            return True
        if following in (",", ")", ">"):
            return (
                self.opening_at(closing) < 0
                or self.code[code_before(self.code, self.opening_at(closing)) - 1] not in "={,"
            )
        if following or self.code[at : at + 1] != "{":
            return False
        # A brace follows directly after a constructor's last initializer, as in `: a{1} {`.
        end = code_before(self.code, max(self.opening_at(closing - 1), 0))
        if self.code[end - 1] == ">":  # The initializer names a template, as in `: Base<T>{a} {`.
            return bool(re.search(r"\)[\w\s]*:[^;]*$", self.code[max(end - 400, 0) : end]))
        name = word_before(self.code, end)
        if name == "requires" or "requires requires" in self.code[max(end - 100, 0) : end]:
            return True
        return bool(name) and self.code[code_before(self.code, end - len(name)) - 1] in ":,"
