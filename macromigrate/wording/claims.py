"""Defines the types that say what a condition requires, before that is put into words."""

from typing import NamedTuple

from macromigrate.expr import Expr


class ShownValue(NamedTuple):
    """Holds a value that a message may show. `source` is the code that prints it. Text is put in quotes."""

    expr: Expr
    source: str
    is_text: bool = False


class Claim(NamedTuple):
    """Holds one requirement: `n > limit` has the subject `n`, "be greater than {b}", and the other `limit`.

    If it is not `positive`, the subject should not do what `predicate` says. `shapes`, `noun` and `finding`
    are keys into rules/wording.toml. `shapes` choose the error kind, and the most specific comes first.
    `noun` says what to call the subject, and `finding` chooses the words that tell `value`, as in "but it is
    3". If there is a `failure`, that whole clause is used instead.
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
    bounds: tuple[ShownValue, ...] = ()  # These values, such as a range's bounds, follow in parentheses.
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
