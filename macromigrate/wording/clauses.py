"""Spells a requirement as `<subject> should <requirement>, but <what was found>`."""

from itertools import groupby

from macromigrate.expr import Expr
from macromigrate.ruleset.tables import fill
from macromigrate.wording.claims import (
    Claim,
    Group,
    Quantified,
    Requirement,
    ShownValue,
    claims_in,
    values_in,
)
from macromigrate.wording.subjects import Subject, placed, subject_of
from macromigrate.wording.terms import CODE, Terms

_MOST_VALUES = 3
_MOST_PHRASES = 2  # More subjects than this are easier to scan as code.
# After one of these, "or 0" would read as a second bound.
_OPEN_ENDED = frozenset({"<", "<=", ">", ">=", "multiple", "in", "range", "be-related"})
_CLOSED = frozenset({"==", "is", "listed"})

_LONG_CLAUSE = 36


def about_one_subject(requirement: Requirement) -> list[Claim]:
    """Returns the requirement's claims if they all have one subject, and otherwise none."""
    members = requirement.members if isinstance(requirement, Group) else (requirement,)
    claims = [member for member in members if isinstance(member, Claim)]
    return (
        claims if len(claims) == len(members) and len({claim.subject.text for claim in claims}) == 1 else []
    )


def _in_runs(group: Group) -> list[Requirement]:
    """Returns the group's members, where neighbours with one subject become a group of their own."""
    runs = groupby(group.members, key=lambda each: each.subject.text if isinstance(each, Claim) else id(each))
    members = (tuple(run) for _, run in runs)
    return [Group(group.operator, run) if len(run) > 1 else run[0] for run in members]


def without_repeated_verb(predicates: list[str]) -> list[str]:
    """Drops the verb from all predicates but the first, if they share it.

    `be 0` and `be kBusy` become `be 0` and `kBusy`.
    """
    verb = predicates[0].partition(" ")[0] + " "
    if not all(predicate.startswith(verb) for predicate in predicates):
        return predicates
    return [predicates[0], *(predicate.removeprefix(verb) for predicate in predicates[1:])]


class ClauseWriter:
    """Writes the clause for one check's requirement."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.words = terms.words
        self._name = terms.term

    def whole(self, requirement: Requirement) -> str:
        """Returns the whole clause, with the function's name and the values that were found."""
        if isinstance(requirement, Claim):
            return requirement.failure or self.single(requirement)
        if isinstance(requirement, Group) and (claims := about_one_subject(requirement)):
            subject = subject_of(self.terms, claims[0].subject, claims[0].noun)
            clause = self._joined(subject.phrase, claims, requirement) + self._ending(subject, claims[-1])
            # Of `isinstance(n, int) and n > 0`, "but its type is int" would blame the part that held.
            misleading = ("both-are", "its-type-is") if requirement.operator == "and" else ("both-are",)
            valued = next(
                (claim for claim in claims if claim.value and claim.finding not in misleading), None
            )
            if valued is None:
                return clause
            others = {each.other_value.source: each.other_value for each in claims if each.other_value}
            bounds = (*valued.bounds, *others.values())[:_MOST_VALUES]
            return self._contrast(clause, self._finding(valued._replace(bounds=bounds)))
        if len({claim.subject.text for claim in claims_in(requirement)}) > _MOST_PHRASES:
            self._name = self.terms.code
        clause = self._bare(requirement)
        if operation := self.terms.operation:
            is_late = self.terms.is_wordy and not clause.startswith(CODE)
            clause = self.words.say("place-last" if is_late else "place-first", a=operation, clause=clause)
        values = values_in(requirement)
        items = [self.labelled(each, self.terms.code(each.expr)) for each in values[:_MOST_VALUES]]
        if not items:
            return clause
        found = self.words.listed("and", items)
        # After `a and b`, "but a is 1" would blame a part that may have held.
        is_complete = len(values) <= _MOST_VALUES and all(claim.value for claim in claims_in(requirement))
        is_either = isinstance(requirement, Group) and requirement.operator == "or"
        if is_complete or is_either:
            return self._contrast(clause, found)
        return f"{clause} {self.words.say('aside', a=found)}" if claims_in(requirement)[0].value else clause

    def single(self, claim: Claim, phrase: str = "") -> str:
        """Returns the clause for one claim. A `phrase` replaces the usual words for its subject."""
        subject = Subject(phrase) if phrase else subject_of(self.terms, claim.subject, claim.noun)
        other = self.terms.with_value(claim.other, claim.other_value)
        if claim.peer and not phrase and (pair := self.terms.pair(claim.subject, claim.peer)):
            subject = placed(self.terms, pair[0].phrase)
            other = self.words.name("same-measure", a=pair[1].holder)
            if claim.other_value:
                other = self.words.say("name-and-value", a=other, value=self.terms.value(claim.other_value))
        predicate = fill(claim.predicate, {"b": other})
        clause = self._should(subject.phrase, predicate, claim.positive) + self._ending(subject, claim)
        return self._contrast(clause, self._finding(claim))

    def labelled(self, shown: ShownValue, label: str) -> str:
        """Returns a value with its name, as in `n is 3`."""
        return self.words.say("labelled", a=label, value=self.terms.value(shown))

    def _ending(self, subject: Subject, claim: Claim) -> str:
        """Returns the words that name the function at the end of a clause.

        After a name, "in Resize" could be read as a part of it.
        """
        is_after_name = (
            claim.other.startswith(CODE)
            and not claim.other[-1].isdigit()
            and not (claim.value or claim.other_value)
        )
        key = "place-aside" if is_after_name else "place"
        return self.words.say(key, a=subject.operation) if subject.operation else ""

    def _should(self, subject: str, predicate: str, positive: bool) -> str:
        return self.words.say("should" if positive else "should-not", a=subject, predicate=predicate)

    def _contrast(self, clause: str, finding: str) -> str:
        return self.words.say("contrast", clause=clause, finding=finding) if finding else clause

    def _finding(self, claim: Claim) -> str:
        """Returns what follows "but", such as `it is 3`, or "" if there is no value to show."""
        if claim.finding == "it-is-not":
            return self.words.sentences[claim.finding]
        if claim.value is None:
            return ""
        bounds = [self.labelled(bound, self.terms.code(bound.expr)) for bound in claim.bounds]
        finding = self.words.say(claim.finding, value=self.terms.value(claim.value))
        aside = self.words.say("aside", a=self.words.sentences["comma"].join(bounds))
        return f"{finding} {aside}" if bounds else finding

    def _joined(self, subject: str, claims: list[Claim], requirement: Requirement) -> str:
        """Returns several claims about one subject as one clause, as in `n should be 1 or 2`."""
        vocabulary, signs = self.words, [claim.positive for claim in claims]
        predicates = [fill(claim.predicate, {"b": claim.other}) for claim in claims]
        operator = requirement.operator if isinstance(requirement, Group) else "and"
        # "not be 1 or 2" is the opposite of what `x != 1 || x != 2` says, so each gets a "should" of its own.
        if any(map(self._is_negative, claims)):
            clauses = map(self._should, [subject, *[""] * (len(claims) - 1)], predicates, signs)
            return vocabulary.listed(operator, [clause.strip() for clause in clauses])
        shapes = [claim.shapes[-1] for claim in claims]
        # Without its own verb, "A or B" would run into what stands before it.
        is_open = operator == "and" or not _OPEN_ENDED.isdisjoint(shapes[:-1])
        would_mislead = is_open and not _CLOSED.isdisjoint(shapes[1:])
        listed = vocabulary.listed(
            operator, predicates if would_mislead else without_repeated_verb(predicates)
        )
        return self._should(subject, listed, True)

    def _bare(self, requirement: Requirement, around: str = "") -> str:
        """Spells a requirement without roles, places or values. `around` is its group's operator."""
        if isinstance(requirement, Quantified):
            return self._quantified(requirement)
        if claims := about_one_subject(requirement):
            return self._joined(self._name(claims[0].subject), claims, requirement)
        assert isinstance(requirement, Group)  # A claim has one subject.
        operator, members = requirement.operator, _in_runs(requirement)
        is_nested = not all(isinstance(member, Claim) for member in members)
        if not is_nested and (shared := self._shared_predicate(claims_in(requirement), operator)):
            return shared
        clauses = [self._bare(member, operator) for member in members]
        wants_comma = any(
            self.words.sentences["comma"] in clause or len(clause) > _LONG_CLAUSE for clause in clauses[:-1]
        )
        text = self.words.listed(operator, clauses, "clauses" if is_nested or wants_comma else "")
        return (
            self.words.say("either", clause=text) if operator == "or" and (around or not is_nested) else text
        )

    def _shared_predicate(self, claims: list[Claim], operator: str) -> str:
        """Returns `a and b should each be 2` if all the claims require the same, and otherwise nothing."""
        predicate, *others = {fill(claim.predicate, {"b": claim.other}) for claim in claims}
        if (
            not others
            and operator == "and"
            and len(claims) == 2
            and not any(each.positive for each in claims)
        ):
            first, second = (self._name(claim.subject) for claim in claims)
            return self._should(self.words.say("neither", a=first, b=second), predicate, True)
        if others or any(map(self._is_negative, claims)):
            return ""
        names = [self._name(claim.subject) for claim in claims]
        if names[-1].startswith(CODE):  # "The length of s and width(s)" would read as two lengths.
            names = [self.terms.code(claim.subject) for claim in claims]
        subjects = self.words.listed(operator, names)
        if operator == "and":
            return self.words.say("should-each", a=subjects, predicate=predicate)
        return self.words.say("either", clause=self._should(subjects, predicate, True))

    def _is_negative(self, claim: Claim) -> bool:
        return not claim.positive or self.words.has("not", claim.predicate.partition(" ")[0])

    def _quantified(self, quantified: Quantified) -> str:
        """Spells `all(...)` or `any(...)` as a clause about every item, or about some item."""
        quantifier, requirement, item, items = quantified
        claims, holder = about_one_subject(requirement), self.terms.code(items, "long-list")
        is_of_item = claims and claims[0].subject.text == item.text and not _mentions_again(requirement, item)
        if (
            is_of_item
            and quantifier == "every"
            and isinstance(requirement, Claim)
            and not requirement.positive
        ):
            return self.single(requirement._replace(positive=True), self.words.name("none", a=holder))
        if is_of_item and (quantifier == "some" or not any(map(self._is_negative, claims))):
            return self._joined(self.words.name(quantifier, a=holder), claims, requirement)
        return self.words.say(
            f"for-{quantifier}", clause=self._bare(requirement), a=self.terms.code(item), b=holder
        )


def _mentions_again(requirement: Requirement, item: Expr) -> bool:
    """Says whether `x` stands on both sides of a claim, as in `all(x > x.parent for x in xs)`."""
    others = (claim.peer for claim in claims_in(requirement) if claim.peer)
    return any(part.text == item.text for other in others for part in other.walk())
