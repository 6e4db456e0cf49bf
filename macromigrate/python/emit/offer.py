"""Offers an assert's message for rewording, and turns a checked answer into the parts of an f-string."""

import ast
from collections.abc import Callable, Iterable

from macromigrate.expr import Part
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.semantic.asserts import AssertSite
from macromigrate.wording.answers import (
    LONGEST_MESSAGE,
    SHORTEST_MESSAGE,
    AnswerSheet,
    TemplatePiece,
    as_template,
    gap_between,
    value_name,
)
from macromigrate.words import Host, Offer, WordsRequest


def answer_sheet(request: WordsRequest, sites: Iterable[AssertSite]) -> AnswerSheet:
    return AnswerSheet(
        request, ((site.start, _host_of(site), site.file.text[site.start : site.end]) for site in sites)
    )


def _host_of(site: AssertSite) -> Host:
    scope = site.scope
    if not isinstance(scope.node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        return Host()
    names = [each.name for each in scope.outward() if each.name]
    colon = site.file.code.rfind(":", scope.start, scope.start_of(scope.node.body[0]))
    return Host(".".join(reversed(names)), scope.start, colon + 1)


def _author_of(site: AssertSite) -> str | None:
    """Returns the author's message as a template, or None unless it is a string literal or an f-string."""
    message, pieces = site.node.msg, []
    for node in message.values if isinstance(message, ast.JoinedStr) else [message]:
        match node:
            case ast.Constant(str(text)):
                pieces.append(TemplatePiece(text))
            case ast.FormattedValue(value):
                pieces.append(TemplatePiece(value_name(ast.unparse(value)), True))
            case _:
                return None
    return as_template(pieces)


def reworded(
    sheet: AnswerSheet, facts: PythonFacts, words: list[Part], kind: str, kinds: tuple[str, ...]
) -> tuple[list[Part], str]:
    """Returns the words and the kind to use. `words` have no prefix, and follow the author's message if any.

    `kind` is empty if the message gets no prefix, and then no other can be chosen.
    """
    site, fields = facts.site, dict[str, str]()
    author = _author_of(site) if site.node.msg else None
    if site.node.msg and author is None:
        sheet.keep_as_it_is(site.start, f"{{{value_name(ast.unparse(site.node.msg))}}}")
        return words, kind

    def make_offer(_is_wanted: Callable[[str], bool]) -> Offer:
        fields.update((value_name(source), field) for source, field in facts.offered().items())
        names = {field: name for name, field in fields.items()}
        for field in (part.text for part in words if part.is_value and part.text not in names):
            names[field] = value_name(field.partition("!r")[0])
            fields[names[field]] = field
        message = as_template(
            TemplatePiece(names[part.text], True) if part.is_value else TemplatePiece(part.text)
            for part in words
        )
        shortest = SHORTEST_MESSAGE if author is None else 0
        choices = kinds if kind else ()
        return Offer(author, message.strip(" "), tuple(fields), (), kind, choices, shortest, LONGEST_MESSAGE)

    answer = sheet.answer(site.start, make_offer)
    if answer is None or answer.pieces is None:
        return words, answer.kind if answer else kind
    parts = [Part(fields[text], True) if is_value else Part(text) for text, is_value in answer.pieces]
    gap = gap_between(author or "", answer.pieces)
    return [Part(gap), *parts] if gap else parts, answer.kind
