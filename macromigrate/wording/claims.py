"""What a condition requires, in a form that can be joined with others and put in any frame."""

from typing import NamedTuple

from macromigrate.expr import Expr


class Reading(NamedTuple):
    """A value that a message may show, with the source that prints it."""

    expr: Expr
    source: str
    is_text: bool = False


class Claim(NamedTuple):
    """`subject` should, or if not `positive` should not, do what `predicate` says of `other`.

    `shapes` are keys of the table of error kinds, with the most telling first. `noun` is a key of the
    subjects, and `finding` the key of the sentence that tells `value`. `failure` is a whole clause that says
    it better.
    """

    subject: Expr
    predicate: str
    positive: bool
    shapes: tuple[str, ...]
    other: str = ""
    value: Reading | None = None
    other_value: Reading | None = None
    noun: str = ""
    finding: str = "it-is"
    failure: str = ""
    bounds: tuple[Reading, ...] = ()  # Other values that the predicate names, as a range does.
    peer: Expr | None = None  # What `other` names, in a comparison.


class Group(NamedTuple):
    """Claims that `and` or `or` joins."""

    operator: str
    members: tuple["Requirement", ...]


class Quantified(NamedTuple):
    """`all(claim for item in items)`. The quantifier is `every` or `some`."""

    quantifier: str
    claim: "Requirement"
    item: Expr
    items: Expr


Requirement = Claim | Group | Quantified


def claims_in(requirement: Requirement) -> list[Claim]:
    if isinstance(requirement, Group):
        return [claim for member in requirement.members for claim in claims_in(member)]
    return [requirement] if isinstance(requirement, Claim) else claims_in(requirement.claim)


def readings_in(requirement: Requirement) -> list[Reading]:
    """Each once, and no type's name."""
    readings = (
        reading
        for claim in claims_in(requirement)
        for reading in (claim.value, claim.other_value, *claim.bounds)
        if reading and claim.finding != "its-type-is"
    )
    return list({reading.source: reading for reading in readings}.values())
