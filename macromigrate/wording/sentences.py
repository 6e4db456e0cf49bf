"""Generates the sentences for every language and target, with the words in rules/wording.toml."""

import re
from collections.abc import Collection
from typing import NamedTuple

from macromigrate.expr import Expr, Part
from macromigrate.ruleset.tables import fill
from macromigrate.ruleset.wording import OWN_FRAME
from macromigrate.wording.claims import Claim, Group, ShownValue, claims_in, values_in
from macromigrate.wording.clauses import ClauseWriter
from macromigrate.wording.conditions import ConditionReader
from macromigrate.wording.facts import Facts
from macromigrate.wording.frames import framed, framed_requirement
from macromigrate.wording.terms import CODE, VALUE, Opening, Terms
from macromigrate.wording.vocabulary import Vocabulary

# This matches a macro's `says` if it is one clause, which "{1} to be open and {2} to be closed" is not.
_ONE_CLAUSE = re.compile(
    r"""\{(?P<subject>\d+)\} [ ] (?P<not>not[ ])? to[ ]          # {1} not to
        (?! .* (?: \} | \band | \bor | \bnot | , ) [ ] to \b )
        (?P<predicate>.+)                                        # be within {3} of {2}
    """,
    re.X,
)


class Sentence(NamedTuple):
    """Holds a sentence's text and values. `shapes` are keys of the error kinds, the most specific first."""

    parts: list[Part]
    shapes: tuple[str, ...]


def error_kind(vocabulary: Vocabulary, shapes: tuple[str, ...], setting: str | None, default: str) -> str:
    """Returns the kind that the setting names, or under `auto` the kind of the first shape that has one."""
    if setting != "auto":
        return setting or default
    kinds = vocabulary.tables["kinds"]
    return next((kinds[shape] for shape in shapes if shape in kinds), "") or default


def _parts(text: str) -> list[Part]:
    """Splits a finished sentence into text and values, and removes the marks around them."""
    pieces = text.split(VALUE)
    return [
        Part(piece, True) if index % 2 else Part(piece.replace(CODE, ""))
        for index, piece in enumerate(pieces)
    ]


class Describer:
    """A describer writes the sentences for one check."""

    def __init__(self, vocabulary: Vocabulary, facts: Facts, opening: Opening = "usual") -> None:
        self.words = vocabulary
        self.facts = facts
        self.terms = Terms(vocabulary, facts, opening)
        self.reader = ConditionReader(self.terms)
        self.clauses = ClauseWriter(self.terms)
        self._is_framed = OWN_FRAME in vocabulary.sentences
        self._implied: set[str] = set()  # The last sentence tells these values, so no aside needs to.

    def fixed(self, key: str) -> Sentence:
        """Returns the sentence for a check that always fails. The key is `unreachable` or `fatal`."""
        text = self.words.say(key, place=self.terms.place())
        clause = text.removesuffix(".")
        return Sentence(_parts(self._with_long_place(clause) + text[len(clause) :]), (key,))

    def describe(
        self,
        condition: Expr | None,
        holds: bool = True,
        wants_kind: bool = False,
        shown: Collection[str] = (),
    ) -> Sentence:
        """Says that `condition` should hold, or should not. None is a check that always fails.

        The sentence leaves out the values whose sources are in `shown`, since the author shows those.
        """
        if condition is None:
            return self.fixed("unreachable")
        self.reader.builder.already_shown = shown
        requirement = self.reader.read(condition, holds)
        self.reader.builder.already_shown = ()
        claims = claims_in(requirement)
        shapes = () if isinstance(requirement, Group) else claims[0].shapes
        if wants_kind and all(map(self._is_about_own_state, claims)):
            shapes += ("own-state",)
        if self._is_framed:
            return Sentence(_parts(framed_requirement(self.terms, requirement)), shapes)
        if not wants_kind:
            self._implied = {expr.text for claim in claims for expr in claim.implied}
        return Sentence(self._statement(self.clauses.whole(requirement)), shapes)

    def custom(self, says: str, arguments: list[Expr], shown: Collection[str] = ()) -> Sentence:
        """Returns the sentence for a macro whose rule file gives its words, as in `{1} to equal {2}`."""
        terms, builder = self.terms, self.reader.builder
        names = {str(number): terms.term(expr) for number, expr in enumerate(arguments, 1)}
        values = {
            str(number): None if expr.text in shown else builder.shown_value(expr)
            for number, expr in enumerate(arguments[:2], 1)
            if not expr.is_literal
        }
        clause = None if self._is_framed else _ONE_CLAUSE.fullmatch(says)
        if clause is None:
            if self._is_framed:
                return Sentence(_parts(framed(terms, fill(says, names), list(values.values()))), ())
            text = self.words.say("expected", clause=fill(says, names))
            return Sentence(_parts(text), ())
        subject, value = arguments[int(clause["subject"]) - 1], values.pop(clause["subject"], None)
        names |= {number: terms.with_value(names[number], each) for number, each in values.items()}
        claim = Claim(
            subject, "{b}", not clause["not"], (), fill(clause["predicate"], names), value, noun="value"
        )
        return Sentence(self._statement(self.clauses.single(claim)), ())

    def offending(self, condition: Expr, holds: bool) -> list[ShownValue]:
        """Returns the values that a sentence would show."""
        return values_in(self.reader.read(condition, holds))

    def sought(self, condition: Expr, holds: bool) -> list[ShownValue]:
        """Returns `name` for `m.find(name) != m.end()`, whose two operands do not show it."""
        claim = self.reader.read(condition, holds)
        is_search = isinstance(claim, Claim) and claim.shapes[-1:] in (("contains",), ("not contains",))
        return [claim.other_value] if isinstance(claim, Claim) and is_search and claim.other_value else []

    def aside(
        self, values: list[ShownValue], is_placed: bool = False, unmet: tuple[Expr, bool] | None = None
    ) -> list[Part]:
        """Returns `(n is 3, in Canvas::Resize)`, to follow a message. It spells out the `unmet` condition."""
        items, told = [], self._implied
        if unmet and isinstance(claim := self.reader.read(*unmet), Claim):
            claim = claim if values else claim._replace(value=None)  # The author shows it.
            items.append(self.clauses.single(claim, self.terms.term(claim.subject)))
            told = told | {expr.text for expr in (*claim.implied, *(each.expr for each in values_in(claim)))}
        values = [each for each in values if each.expr.text not in told]
        items += (self.clauses.labelled(each, self.terms.term(each.expr)) for each in values)
        if is_placed and self.terms.function:
            items.append(self.words.say("aside-place", a=self.terms.function))
        return _parts(self.words.say("aside", a=self.words.sentences["comma"].join(items))) if items else []

    def _with_long_place(self, clause: str) -> str:
        """Appends the function's name, if that was too long to stand inside the clause."""
        if self.terms.operation or not self.terms.function:
            return clause
        key = "place-after-in" if clause.endswith(")") else "place-aside"
        return clause + self.words.say(key, a=self.terms.function)

    def _statement(self, clause: str) -> list[Part]:
        clause = self._with_long_place(clause)
        return _parts(self.words.say("statement", clause=clause[:1].upper() + clause[1:]))

    def _is_about_own_state(self, claim: Claim) -> bool:
        """Says whether the subject is a member, and no argument has a part in the claim."""
        compared = claim.other_value.expr.walk() if claim.other_value else []
        names = [part for part in claim.subject.walk() + compared if part.kind == "name"]
        roles = {self.facts.role(name) for name in names if not self.terms.is_constant(name)}
        return bool(roles) and roles <= {"member", "this", "self"}
