"""This module turns the fixes for one call into one edit, which is laid out and read back as a rewrite is."""

from collections.abc import Sequence

from macromigrate.cpp.checks import joined_at_template_commas
from macromigrate.cpp.emit.layout import Call
from macromigrate.cpp.emit.placement import Placement
from macromigrate.cpp.emit.relayout import Enclosing, as_written, enclosing_call
from macromigrate.cpp.emit.selfcheck import check_replacement
from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.lints.calls import Message, TargetCall
from macromigrate.cpp.lints.mistakes import Draft, Mistake
from macromigrate.cpp.syntax.arguments import RAW_BREAK, argument_text
from macromigrate.cpp.syntax.catalog import Use
from macromigrate.cpp.syntax.expressions import has_bare_comma
from macromigrate.cpp.syntax.lexing import mask, tokens_hiding_code
from macromigrate.cpp.syntax.statements import Site, Statement
from macromigrate.cpp.syntax.typed_errors import whole_call
from macromigrate.expr import Part
from macromigrate.model import Edit, Leave
from macromigrate.ruleset.tables import fill
from macromigrate.text.source import Span, outermost


class CallFixer:
    """This mends one call. `earlier` has the edits of the calls that end before it, or inside it."""

    def __init__(self, call: TargetCall, style: Style, earlier: Sequence[Edit]) -> None:
        self.call = call
        self.source = call.reader.source
        self.style = style
        self.statement = self._statement()
        self.inner: list[Edit] = []
        self.previous_end = 0
        for edit in reversed(earlier):
            if edit.start < self.statement.start:
                self.previous_end = edit.end
                break
            self.inner.append(edit)
        self.mended: list[Mistake] = []

    def edit(self, mistakes: list[Mistake]) -> Edit | None:
        """Returns the edit that mends those of the mistakes that end up in `mended`."""
        own = self.call.own_message
        # A message may hold another, as an error holds a `Sprintf`, so the last goes first.
        for message in reversed(self.call.messages):
            if message is not own:
                self._mend_in_place(message, [each for each in mistakes if each.message is message])
        draft = self._draft(own)
        self._mend(draft, [each for each in mistakes if each.message in (None, own)])
        try:
            return self._laid_out(self._new_call(draft)) if self.mended else None
        except Leave:
            return None

    def _statement(self) -> Enclosing:
        """Returns what is laid out anew: the call, or a statement such as `return Wrap(error);`."""
        call, code = self.call, self.call.site.code
        around = enclosing_call(self.source, call.site) if call.own_message and not call.is_check else None
        if around and (around.arguments == call.spans or around.arguments[-1:] == [(call.start, call.end)]):
            return around
        end = call.end + code.startswith(";", call.end)
        return Enclosing(call.start, call.site.use.opening, call.spans, end)

    def _text(self, span: Span) -> str:
        return argument_text(self.source, span, outermost(self.inner))

    def _draft(self, message: Message | None) -> Draft:
        call = self.call
        spans = message.spans if message else call.spans[len(call.tested) :]
        arguments = joined_at_template_commas([self._text(span) for span in spans])
        protected = [f"({text})" if has_bare_comma(text) else text for text in arguments]
        return Draft([self._text(span) for span in call.spans[: len(call.tested)]], protected)

    def _mend(self, draft: Draft, mistakes: list[Mistake]) -> bool:
        mended = [mistake for mistake in mistakes if mistake.fix and mistake.fix(draft)]
        self.mended += mended
        return bool(mended)

    def _mend_in_place(self, message: Message, mistakes: list[Mistake]) -> None:
        tokens = tokens_hiding_code(self.source.text, *message.span)
        if any(token[0].startswith("/") for token in tokens):
            return  # Only a whole statement has a place to move a comment to.
        if self._mend(draft := self._draft(message), mistakes):
            self.inner.append(Edit(*message.span, ", ".join(draft.arguments).replace(RAW_BREAK, "\n")))

    def _new_call(self, draft: Draft) -> Call:
        call, target, statement = self.call, self.call.target, self.statement
        name, operands, wrapper = self._text((statement.start, statement.opening)).strip(), draft.operands, ""
        own, is_outermost = call.own_message, statement.opening == call.site.use.opening
        if not is_outermost:
            operands = [self._text(span) for span in statement.arguments[:-1]]
        if own and own.holder == "constructor" and (call.is_check or not is_outermost):
            constructor = whole_call(call.site.code, statement.arguments[-1])
            if constructor is None:
                raise Leave("self-check")
            wrapper = self._text(constructor.name)
        if draft.needs_kind:
            wrapper = fill(target.message.call, {"kind": target.default_kind})
        if draft.needs_throw:
            name, wrapper = target.forms["fail"].partition("(")[0], name
        message = as_written(draft.arguments)
        if draft.arguments and (text := draft.text) is not None:
            message[0] = Part(text)
        return Call(name, operands, wrapper, message, target.message.minimum_length)

    def _laid_out(self, new: Call) -> Edit:
        site, (start, opening, spans, end) = self.call.site, self.statement
        there = Site(Use(new.name, start, opening, []), site.scopes, site.define)
        placement = Placement(
            self.source, there, Statement(spans, [], end, False), self.style, self.previous_end
        )
        edit, laid_out = placement.edit(new, "", False, ("", ""))
        check_replacement(laid_out, new, has_format=False)  # A format may still lack a value.
        if edit.start < self.previous_end:
            raise Leave("self-check")
        return edit if site.code[end - 1] == ";" else edit._replace(text=_without_semicolon(edit.text))


def _without_semicolon(text: str) -> str:
    """Removes the semicolon that a layout adds, since a #define or an expression may go on after the call."""
    before, after = text[: (at := mask(text).rindex(";"))], text[at + 1 :]
    return before + (" " if after.isspace() else "") + after
