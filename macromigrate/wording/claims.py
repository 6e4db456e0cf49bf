"""These types say what a condition requires, before that is put into words."""

from typing import NamedTuple

from macromigrate.expr import Expr


class ShownValue(NamedTuple):
    """A message may show this value. `source` is the code that prints it, and text stands in quotes."""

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
    value: ShownValue | None = None
    other_value: ShownValue | None = None
    noun: str = ""
    finding: str = "it-is"
    failure: str = ""
    bounds: tuple[ShownValue, ...] = ()  # These follow in parentheses, as a range's bounds or an index do.
    peer: Expr | None = None  # In a comparison, this is the expression that `other` names.
    implied: tuple[Expr, ...] = ()  # The sentence tells these values without printing them.


class Group(NamedTuple):
    """A group joins its members by `and` or by `or`."""

    operator: str
    members: tuple["Requirement", ...]


class Quantified(NamedTuple):
    """This stands for `all(claim for item in items)`. The quantifier is `every` or `some`."""

    quantifier: str
    claim: "Requirement"
    item: Expr
    items: Expr


Requirement = Claim | Group | Quantified


def claims_in(requirement: Requirement) -> list[Claim]:
    if isinstance(requirement, Group):
        return [claim for member in requirement.members for claim in claims_in(member)]
    return [requirement] if isinstance(requirement, Claim) else claims_in(requirement.claim)


def values_in(requirement: Requirement) -> list[ShownValue]:
    """Returns each value that the claims show, once. The name of a type does not count as a value."""
    values = (
        shown
        for claim in claims_in(requirement)
        for shown in (claim.value, claim.other_value, *claim.bounds)
        if shown and claim.finding != "its-type-is"
    )
    return list({shown.source: shown for shown in values}.values())
