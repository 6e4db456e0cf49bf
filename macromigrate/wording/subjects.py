"""Says what the subject of a sentence is, and where: `the argument width of Canvas::Resize`."""

from typing import NamedTuple

from macromigrate.expr import Expr
from macromigrate.wording.terms import CODE, Terms

# "The value of x" says no more than "x", so these nouns are used only to lengthen a message's first literal.
_FILLERS = ("value", "result", "flag")
_TINY_NAME = 2  # "n in Resize" would read as code.


class Subject(NamedTuple):
    """Holds the words for a subject. `operation` is a function that the clause must still name at its end."""

    phrase: str
    operation: str = ""


def subject_of(terms: Terms, expr: Expr, noun: str) -> Subject:
    """Returns the phrase for an expression as the subject of a sentence.

    `noun` is the key of the subject for code that has no better one, or empty to leave it bare.
    """
    expr, vocabulary = terms.bare(expr), terms.words
    if terms.opening == "bare":
        return Subject(terms.code(expr), terms.operation)
    if measure := terms.measure(expr):
        return placed(terms, measure)
    if expr.kind == "member" and expr.args[0].text == "this":
        return _member(terms, expr.op)
    role, code = terms.facts.role(expr) if expr.kind == "name" else "unknown", terms.code(expr)
    if role == "member":
        return _member(terms, expr.text)
    if role == "this":
        owner = terms.facts.operation.owner or vocabulary.subjects["object"]
        return Subject(vocabulary.name("this", a=owner), _own_operation(terms))
    if role == "argument":
        if terms.operation and not terms.is_wordy:
            return Subject(vocabulary.name("argument-of", a=code, b=terms.operation))
        noun = "argument"
    elif role in ("variable", "initialised") and terms.function and vocabulary.has("things", expr.text):
        noun = "noun"
    elif role in ("variable", "initialised") and terms.is_wordy:
        noun = "variable"
    elif role in ("variable", "initialised"):
        return placed(terms, code) if len(expr.text) > _TINY_NAME else Subject(code, terms.operation)
    elif terms.is_wordy:
        noun = noun or "value"
    elif noun in _FILLERS and (len(expr.text) > _TINY_NAME or not terms.operation):
        return placed(terms, code)
    if noun and code.startswith(CODE):
        return placed(terms, vocabulary.name(noun, a=code))
    return Subject(code, terms.operation)


def placed(terms: Terms, phrase: str) -> Subject:
    """Adds the function's name to a phrase, or leaves it for the end if the opening is `wordy`."""
    return Subject(phrase, terms.operation) if terms.is_wordy else Subject(phrase + terms.place())


def _member(terms: Terms, name: str) -> Subject:
    """Returns `the title of Canvas`, or if the name is no noun, `the member is_open_ in Canvas::Close`."""
    vocabulary, owner = terms.words, terms.facts.operation.owner
    plain = vocabulary.without_member_marks(name)
    is_named_later = terms.function and not terms.operation  # The class would then stand twice.
    if owner and vocabulary.names_one(plain) and not (terms.is_wordy or is_named_later):
        return Subject(vocabulary.name("part-of", a=plain, b=owner), _own_operation(terms))
    return placed(terms, vocabulary.name("member", a=terms.quote(name)))


def _own_operation(terms: Terms) -> str:
    """Names the function without its class, for a clause that has named the class already."""
    name, owner, _ = terms.facts.operation
    if not terms.operation:
        return ""
    if name == owner:
        return terms.words.sentences["own-constructor"] if owner else ""
    return name if name.isidentifier() else terms.operation
