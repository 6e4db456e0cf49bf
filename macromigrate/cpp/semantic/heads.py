"""Reads the keywords in the head of a function or a lambda, including those that a macro stands for.

The head is what stands before the opening brace, such as `API void Close() noexcept`. It is read as words and
not parsed, since the macros in real heads often keep them from parsing.
"""

import re
from itertools import pairwise

from macromigrate.cpp.semantic.index import View
from macromigrate.cpp.semantic.symbols import Body
from macromigrate.cpp.syntax.lexing import without_templates
from macromigrate.cpp.syntax.scopes import MAY_THROW, Scope, outline_of

# An outline has `@` for each pair of parentheses, and `"_"` for the `"C"` of `extern "C"`.
_TOKEN = re.compile(r'\w+|"_*"|[~@]')
_NO_TEMPLATE_BRACKET = re.compile(r"operator ?<+=?|->")
# A head that does not match this has no keyword or macro of interest, and is skipped.
_MAY_MATTER = re.compile(r"[A-Z_]{2}|~|conste|noexcept|throw|extern|delete")
_DEEPEST_MACRO = 4


class Head:
    """Holds the tokens of one head in `words`. `called` has those that are followed by parentheses."""

    def __init__(self, scope: Scope, words: list[str]) -> None:
        self.scope = scope
        self.words = words
        self.called = {word for word, following in pairwise(words) if following == "@"}

    def has(self, first: str, second: str) -> bool:
        """Says whether the two tokens stand next to each other, in this order."""
        return (first, second) in pairwise(self.words)

    @property
    def is_destructor(self) -> bool:
        return any(first == "~" and second in self.called for first, second in pairwise(self.words))

    @property
    def may_throw(self) -> bool:
        """Says whether the head has `noexcept(false)`."""
        return MAY_THROW in self.words


class Heads:
    """Finds and caches the heads around each scope of one file."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._around: dict[Scope, tuple[Head, ...]] = {}

    def around(self, body: Body) -> tuple[Head, ...]:
        """Returns the heads around a body, from the innermost out to the nearest class or namespace.

        A lambda usually runs where it is written, so the head of the function around it counts too. A head
        with no keyword of interest and no macro may be left out.
        """
        scope, missing = body.scope, []
        while scope not in self._around and scope.parent and not scope.holds_functions:
            missing.append(scope)
            is_handler = (
                scope.parent.holds_functions and scope.outline.startswith("catch") and scope.start > 1
            )
            # The handler of a function-try-block is still inside its function.
            scope = body.scopes.at(scope.start - 2) if is_handler else scope.parent
        heads = self._around.get(scope, ())
        for scope in reversed(missing):
            if not scope.outline.endswith(":") and (words := self.words(scope.outline)):
                heads = (Head(scope, words), *heads)
            self._around[scope] = heads
        return heads

    def words(self, outline: str, depth: int = _DEEPEST_MACRO) -> list[str]:
        """Returns the tokens of a head and of its macros, or none if it has no keyword or macro at all."""
        own_defines = self._view.table.file.defines
        if not (_MAY_MATTER.search(outline) or (own_defines and outline)):
            return []
        words = _TOKEN.findall(without_templates(_NO_TEMPLATE_BRACKET.sub(" ", outline)))
        for word in [each for each in words if depth and (each.isupper() or each in own_defines)]:
            # A macro counts only if it stands for keywords, and does not hold statements of its own.
            defines = self._view.defines(word)
            bodies = [
                outline_of(each.body) for each in defines if ";" not in each.body and "{" not in each.body
            ]
            brought = [each for body in bodies for each in ("", *self.words(body, depth - 1))]
            # A macro stands for `noexcept(false)` only if all its definitions say so.
            words += (
                each for each in brought if each != MAY_THROW or all(MAY_THROW in body for body in bodies)
            )
        return words
