"""Turns one assert into its new lines, and asks the guards that need to know the class to raise."""

import ast
import builtins
import re
from itertools import dropwhile
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.expr import Part
from macromigrate.python.emit.comments import (
    LooseComment,
    PragmaTargets,
    is_pragma,
    loose_comments,
    pragma_above,
)
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.emit.forms import RaiseParts, as_assert, as_raise, as_unformatted_raise
from macromigrate.python.emit.layout import FileLayout
from macromigrate.python.emit.negation import Negation
from macromigrate.python.emit.selfcheck import check_replacement
from macromigrate.python.emit.writer import Failure, FailureWriter
from macromigrate.python.guards.registry import require_raisable
from macromigrate.python.semantic.asserts import KEYWORD, AssertSite
from macromigrate.python.semantic.directives import FORMATTER_SKIP
from macromigrate.python.syntax.lexing import comments_in, indentation
from macromigrate.python.syntax.shapes import (
    STRING_BREAK,
    flattened,
    unparenthesized,
    with_literals_merged,
    with_string_breaks,
)
from macromigrate.text.source import Span, trim

if TYPE_CHECKING:
    from macromigrate.wording.answers import AnswerSheet


class NewStatement(NamedTuple):
    """These lines replace an assert. `reason` is set if it stays an assert against the user's wish."""

    lines: list[str]
    raises: bool
    reason: str | None = None


class AssertRewriter:
    """This rewrites one assert, whose new lines start with `indent`."""

    def __init__(self, site: AssertSite, file_layout: FileLayout, margin: str, indent: str) -> None:
        self.site = site
        self.source = site.model.source
        self.layout = file_layout.at(margin)
        self.indent = indent
        self.comment_end = site.line.end if site.start == site.line.statements[-1][0] else site.end
        self.comment = site.file.text[site.end : self.comment_end].lstrip(" \t;").rstrip()
        self.pragma_above = pragma_above(self.source, self.source.line_start(site.start))
        self.keeps_lines = site.start in file_layout.unformatted or bool(FORMATTER_SKIP.search(self.comment))
        comma = site.file.code.find(",", site.scope.parsed.end(site.node.test)) if site.node.msg else site.end
        self.condition_span = self._inner_span(site.start + len(KEYWORD), comma)
        self.message_span = self._inner_span(comma + 1, site.end) if site.node.msg else None

    def _inner_span(self, start: int, end: int) -> Span:
        """Narrows a span to the expression in it, with the parentheses that it needs."""
        text, code = self.site.file.text, self.site.file.code
        start, end = trim(code, start, end)
        if code[start] != "(" or (self.keeps_lines and "\n" in code[start:end]):
            return start, end
        inner = unparenthesized(text[start:end], code[start:end])
        while code[start] in "( \t\n\f" and not text.startswith(inner, start):
            start += 1
        return start, start + len(inner)

    def _joined(self, written: str) -> str:
        return with_string_breaks(written) if self.keeps_lines else flattened(written)

    def rewrite(self, writer: FailureWriter, sheet: "AnswerSheet | None") -> NewStatement:
        site = self.site
        stays = site.settings.keep_assert or bool(site.tracers)
        # Traced code evaluates the message of an assert even when it passes.
        is_evaluated_anyway = stays and bool(site.tracers or site.model.tracers.imported)
        facts = PythonFacts(
            site, writer.vocabulary, shows_values=not (is_evaluated_anyway or self._has_pragma())
        )
        failure = writer.failure(facts, sheet)
        if stays:
            written = site.file.text[site.start : site.end]
            lines = as_assert(written, failure.words, self.comment, self.indent, self.layout)
        else:
            require_raisable(site, failure.exception)
            lines = self._as_raise(failure)
        if self.source.encoding != "utf-8" and failure.words:
            lines = [_encodable(line, self.source.encoding) for line in lines]
        statement = dropwhile(lambda line: line.lstrip().startswith("#"), lines)
        check_replacement(
            ast.Assert(site.node.test, failure.kept),
            "\n".join(statement).replace(STRING_BREAK, "\n").lstrip(),
            bool(failure.words),
        )
        is_traced = stays and not site.settings.keep_assert
        return NewStatement(lines, not stays, "traced-code" if is_traced else None)

    def _has_pragma(self) -> bool:
        """Says whether the assert has a pragma. Its code is then not repeated in the message."""
        written = self.site.file.text[self.site.start : self.source.line_end(self.site.end)]
        return bool(self.pragma_above) or any(map(is_pragma, comments_in(written)))

    def _as_raise(self, failure: Failure) -> list[str]:
        site, text, layout = self.site, self.site.file.text, self.layout
        kept = self.message_span if failure.kept else None
        negation = Negation(site, self.condition_span, self.keeps_lines)
        test = "" if site.always_fails else self._joined(negation.text())
        message = self._kept_message(kept, failure.words) if kept else failure.words
        new = RaiseParts(test, failure.exception, message, site.caught_name())
        targets = PragmaTargets(site.node.test if test else None, failure.kept, self._is_declared)
        comments: list[LooseComment] = []
        if text.find("#", site.start, self.comment_end) >= 0:
            found = loose_comments(self.source, (site.start, self.comment_end), self.condition_span, kept)
            comments = [targets.narrowed(comment) for comment in found]
        if self.keeps_lines:
            column = self.source.column(kept[0]) - 1 if kept else 0
            return as_unformatted_raise(new, comments, self.indent, layout, column)
        lines = as_raise(new, comments, self.indent, layout)
        if self.pragma_above and test and targets.may_be_for_message(self.pragma_above):
            place = next(place for place, line in enumerate(lines) if line.lstrip().startswith("raise "))
            if lines[place].endswith("("):
                place += 1
            lines.insert(place, indentation(lines[place], 0) + self.pragma_above)
        return lines

    def _kept_message(self, span: Span, added: list[Part]) -> str:
        """Returns the author's message, followed by any added words as a literal of their own."""
        text, (start, end) = self.site.file.text, span
        if not (added and self.site.node.msg):
            return self._whole_message(text[start:end])
        cut = self.site.scope.parsed.end(self.site.node.msg)
        literals = self.layout.string(added, self.indent + 2 * self.layout.step)
        return self._joined(f"{text[start:cut]} {literals}{text[cut:end]}")

    def _whole_message(self, written: str) -> str:
        """Returns the author's message. Literals that were split over lines become one, if it now fits."""
        joined = self._joined(written)
        if "\n" not in written or "\n" in joined or self.keeps_lines:
            return joined
        merged = with_literals_merged(joined)
        depth = 1 if self.site.always_fails else 2
        return merged if self.layout.fits(merged, self.indent + depth * self.layout.step) else joined

    def _is_declared(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return hasattr(builtins, node.id) or self.site.scope.lookup(node.id) is not None
        return self.site.model.inference.is_declared_member(node, self.site.scope)


def _encodable(line: str, encoding: str) -> str:
    """Escapes what the file's encoding lacks. That can only be new text, which is in a string."""
    return re.sub(
        r"[^\0-\x7f\udc80-\udcff]", lambda c: c[0].encode(encoding, "backslashreplace").decode(encoding), line
    )
