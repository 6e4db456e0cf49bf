"""One assert, from its text to its new lines."""

import ast
import builtins
import re
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from macromigrate.expr import Part
from macromigrate.model import Decision, Leave
from macromigrate.python.emit.comments import Comment, Suspects, is_pragma, loose_comments, pragma_above
from macromigrate.python.emit.context import FileContext
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.emit.forms import Raise, as_assert, as_raise, as_unformatted_raise
from macromigrate.python.emit.layout import Layout
from macromigrate.python.emit.negation import Negation
from macromigrate.python.emit.selfcheck import check_replacement
from macromigrate.python.syntax.conditions import Condition
from macromigrate.python.syntax.directives import FORMATTER_SKIP
from macromigrate.python.syntax.lexing import comments_in, indentation
from macromigrate.python.syntax.shapes import STRING_BREAK, flattened, unparenthesized, with_string_breaks
from macromigrate.python.syntax.trees import expression_in
from macromigrate.text.source import Span, trim

KEYWORD = "assert"


class Rewrite(NamedTuple):
    """A statement's new lines. `reason` is set for an assert that stays against the user's wish."""

    lines: list[str]
    raises: bool
    reason: str | None = None


class AssertRewriter:
    """`span` is the statement's, and `comment_end` is past the comment after it, if it has one."""

    def __init__(self, context: FileContext, span: Span, commas: list[int], comment_end: int) -> None:
        self.context = context
        self.text = context.source.text
        self.start, self.end = span
        self.comment_end = comment_end
        self.comment = self.text[self.end : comment_end].lstrip(" \t;").rstrip()
        self.keeps_lines = context.is_unformatted(self.start) or bool(FORMATTER_SKIP.search(self.comment))
        self.condition_span = self._inner_span(self.start + len(KEYWORD), commas[0] if commas else self.end)
        self.message_span = self._inner_span(commas[0] + 1, self.end) if commas else None

    def _inner_span(self, start: int, end: int) -> Span:
        code = self.context.file.code
        start, end = trim(code, start, end)
        if start >= end:
            raise Leave("invalid-python")
        if self.keeps_lines and "\n" in code[start:end]:
            return start, end
        if code[start] != "(":
            return start, end
        inner = unparenthesized(self.text[start:end], code[start:end])
        while code[start] in "( \t\n\f" and not self.text.startswith(inner, start):
            start += 1
        return start, start + len(inner)

    def _written(self, span: Span) -> str:
        text = self.text[span[0] : span[1]]
        return with_string_breaks(text) if self.keeps_lines else flattened(text)

    @cached_property
    def condition(self) -> Condition:
        return Condition(self._written(self.condition_span))

    def rewrite(self, decision: Decision, indent: str, layout: Layout) -> Rewrite:
        context, condition, settings = self.context, self.condition, self.context.settings
        if condition.never_fails:
            raise Leave("never-fails")
        context.places.require_no_directive(condition)
        tracers = [] if settings.unsafe_fixes else context.tracers.of(condition, self.start, self.end)
        stays = "keeps-assert" if settings.keep_assert else "traced-code" if tracers else None
        if stays and self.message_span:
            raise Leave(stays)
        if context.tracers.forbid_message(tracers, condition, self.start):
            raise Leave("traced-code")
        # Traced code evaluates the message of an assert even when it passes.
        is_evaluated_anyway = bool(stays and (tracers or context.tracers.imported))
        facts = PythonFacts(
            context.file_facts, condition, self.start, not (is_evaluated_anyway or self._has_pragma)
        )
        message, exception = context.run.writer.wanted(condition, not self.message_span, facts)
        if decision.message is not None:
            message = [Part(decision.message)]
        kept = self.message_span if decision.message is None else None
        if stays:
            lines = as_assert(self.text[self.start : self.end], message, self.comment, indent, layout)
        else:
            context.require_raisable(self.start, exception)
            lines = self._as_raise(exception, self._written(kept) if kept else message, kept, indent, layout)
        if context.source.encoding != "utf-8" and not kept:
            lines = [_encodable(line, context.source.encoding) for line in lines]
        statement = dropwhile(lambda line: line.lstrip().startswith("#"), lines)
        replacement = "\n".join(statement).replace(STRING_BREAK, "\n").lstrip()
        check_replacement(self.text[self.start : self.end], replacement, kept is not None)
        return Rewrite(lines, not stays, stays if stays == "traced-code" else None)

    @cached_property
    def _pragma_above(self) -> str:
        source = self.context.source
        return pragma_above(source, source.line_start(self.start))

    @property
    def _has_pragma(self) -> bool:
        """Code that needs one is not repeated in a message, which would need it too."""
        line_end = self.context.source.line_end(self.end)
        return bool(self._pragma_above) or any(map(is_pragma, comments_in(self.text[self.start : line_end])))

    def _as_raise(
        self, exception: str, message: str | list[Part], kept: Span | None, indent: str, layout: Layout
    ) -> list[str]:
        context, condition = self.context, self.condition
        negation = Negation(condition, lambda node: context.comparisons.can_flip(node, self.start))
        cause = context.handlers.caught_name(self.start)
        new = Raise("" if condition.always_fails else negation.text(), exception, message, cause)
        comments: list[Comment] = []
        if "#" in self.text[self.start : self.comment_end]:
            found = loose_comments(context.source, (self.start, self.comment_end), self.condition_span, kept)
            comments = [self._suspects(kept).narrowed(comment) for comment in found]
        if self.keeps_lines:
            column = context.source.column(kept[0]) - 1 if kept else 0
            return as_unformatted_raise(new, comments, indent, layout, column)
        lines = as_raise(new, comments, indent, layout)
        if self._pragma_above and new.test and self._suspects(kept).may_be_for_message(self._pragma_above):
            place = next(place for place, line in enumerate(lines) if line.lstrip().startswith("raise "))
            if lines[place].endswith("("):
                place += 1
            lines.insert(place, indentation(lines[place], 0) + self._pragma_above)
        return lines

    def _suspects(self, message: Span | None) -> Suspects:
        node = expression_in(self.text[message[0] : message[1]]) if message else None
        return Suspects(None if self.condition.always_fails else self.condition.node, node, self._is_declared)

    def _is_declared(self, node: ast.expr) -> bool:
        scope = self.context.file.scope_at(self.start)
        if isinstance(node, ast.Name):
            return hasattr(builtins, node.id) or scope.lookup(node.id) is not None
        return self.context.inference.is_declared_member(node, scope)


def _encodable(line: str, encoding: str) -> str:
    """Only new text can be outside the file's encoding, and that is in a string, where escapes work."""
    return re.sub(
        r"[^\0-\x7f\udc80-\udcff]", lambda c: c[0].encode(encoding, "backslashreplace").decode(encoding), line
    )
