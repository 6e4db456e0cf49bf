"""Spells a requirement in the frame `Expected <subject> to <requirement>`, for rule files that reword it."""

from macromigrate.ruleset.tables import fill
from macromigrate.wording.claims import Claim, Group, Quantified, Requirement, ShownValue, claims_in
from macromigrate.wording.clauses import about_one_subject, without_repeated_verb
from macromigrate.wording.terms import VALUE, Terms


def framed(terms: Terms, clause: str, values: list[ShownValue | None]) -> str:
    """Returns the sentence around a clause, with its values.

    `values` has a None for each term of the clause that is worth showing, but cannot be.
    """
    shown = [value for value in values if value]
    if not shown:
        return terms.words.say("expected", clause=clause)
    key = "observed" if len(shown) < len(values) else "received" if len(shown) == 1 else "received-two"
    value, other = (VALUE + each.source + VALUE for each in (shown[0], shown[-1]))
    return terms.words.say(key, clause=clause, a=terms.term(shown[0].expr), value=value, other=other)


def framed_requirement(terms: Terms, requirement: Requirement) -> str:
    claim, values = claims_in(requirement)[0], list[ShownValue | None]()
    if isinstance(requirement, Claim) and claim.other_value:
        values = [claim.value, claim.other_value]
    elif about_one_subject(requirement):
        values = [claim.value] if claim.finding in ("it-is", "its-type-is") else [claim.value, None]
    return framed(terms, _clause(terms, requirement), values)


def _clause(terms: Terms, requirement: Requirement) -> str:
    vocabulary = terms.words
    if isinstance(requirement, Quantified):
        quantifier, claim, item, items = requirement
        return vocabulary.say(
            f"for-{quantifier}", clause=_clause(terms, claim), a=terms.code(item), b=terms.code(items)
        )
    if isinstance(requirement, Claim):
        return _spell(terms, requirement, fill(requirement.predicate, {"b": requirement.other}))
    claims = about_one_subject(requirement)
    if claims and all(claim.shapes[-1] == "==" for claim in claims):
        predicates = [fill(claim.predicate, {"b": claim.other}) for claim in claims]
        listed = vocabulary.listed(requirement.operator, without_repeated_verb(predicates))
        return _spell(terms, claims[0], listed)
    clauses = [
        f"({_clause(terms, member)})" if isinstance(member, Group) else _clause(terms, member)
        for member in requirement.members
    ]
    return vocabulary.listed(requirement.operator, clauses)


def _spell(terms: Terms, claim: Claim, predicate: str) -> str:
    key = "clause" if claim.positive else "negative-clause"
    return terms.words.say(key, a=terms.term(claim.subject), predicate=predicate)
