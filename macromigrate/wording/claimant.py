"""Makes claims, and decides which values they may show."""

from collections.abc import Callable

from macromigrate.expr import COMPARISONS, Expr
from macromigrate.ruleset.tables import fill
from macromigrate.wording.claims import Claim, Reading
from macromigrate.wording.terms import Terms, pointee

_ALWAYS_SET = ("argument", "member", "initialised")


def _is_made_of_literals(expr: Expr) -> bool:
    """`(int)-1` or `64 * 1024`"""
    return expr.is_literal or (
        expr.kind in ("binary", "unary", "cast") and all(map(_is_made_of_literals, expr.args))
    )


class Claimant:
    """For one condition. Its flags describe the part of it that is being read."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.words = terms.words
        self.facts = terms.facts
        self.is_evaluated = True  # It is sure to have run when the check fails.
        self.is_out_of_reach = (
            False  # It ran earlier, or in a loop of its own, so its names may have moved on.
        )

    def reading(self, expr: Expr, other: Expr | None = None, may_be_object: bool = False) -> Reading | None:
        if source := self.facts.owed(expr):
            is_text = self.facts.category(expr) == "text" or (other is not None and other.kind == "string")
            return Reading(expr, source, is_text)
        if _is_made_of_literals(expr) or not self.may_read(expr):
            return None
        source = self.facts.shown(expr, other) or (self.facts.shown_object(expr) if may_be_object else None)
        if not source or self.words.looks_secret(expr.text):
            return None
        return Reading(expr, source, self.facts.category(expr) == "text")

    def may_read(self, expr: Expr) -> bool:
        """In `p && p->size > n`, only `n` can be read if the test of `p` failed."""
        if self.is_out_of_reach:
            return False
        return self.is_evaluated or (expr.kind == "name" and self.facts.role(expr) in _ALWAYS_SET)

    def by_origin(self, name: Expr, claim_of: Callable[[Expr], Claim | None]) -> Claim | None:
        """What `claim_of` makes of the call that a local was given."""
        origin = self.facts.origin(name) if name.kind == "name" and not self.is_out_of_reach else None
        if origin is None:
            return None
        self.is_out_of_reach = not (origin.is_fresh and self.is_evaluated)
        claim = claim_of(self.terms.bare(origin.value))
        self.is_out_of_reach = False
        return claim

    def directly_or_by_origin(self, expr: Expr, claim_of: Callable[[Expr], Claim | None]) -> Claim | None:
        return claim_of(self.terms.bare(expr)) or self.by_origin(expr, claim_of)

    def says(self, subject: Expr, key: str, positive: bool = True, other: str = "", case: str = "") -> Claim:
        shape = key if positive else f"not {key}"
        return Claim(subject, self.words.predicate(key, case), positive, (shape,), other)

    def relates(self, subject: Expr, key: str, positive: bool, other: Expr) -> Claim:
        """About two values, both of which are worth showing. What equals a constant is known by its name."""
        is_named = key in ("==", "!=") and self.terms.is_constant(other)
        is_told = (
            is_named or (other.kind == "call" and self.terms.is_constant(other))
        ) and not self.facts.owed(other)
        term = self.terms.term(other, "other-long-term")
        if other.op in COMPARISONS:
            term = self.terms.quote(f"({other.text})", "other-long-term")
        return self.says(subject, key, positive, term, "constant" if is_named else "")._replace(
            value=self.reading(subject, other),
            other_value=None if is_told else self.reading(other, subject),
            noun="value",
            peer=other,
        )

    def through_pointer(self, claim: Claim, call: Expr) -> Claim:
        """`p->empty()` is about `*p`, since "p should be empty" reads as null."""
        is_of_pointer = call.by_arrow and claim.subject is call.args[0] and claim.subject.text != "this"
        if is_of_pointer and self.words.has("pointer-states", claim.predicate.rpartition(" ")[2]):
            return claim._replace(subject=pointee(claim.subject), noun="value")
        return claim

    def with_failure(self, claim: Claim, key: str, place: str = "place", **fields: str) -> Claim:
        """The claim is unchanged if a rule file has reworded its predicate, which drops the special cases."""
        template = self.words.predicates.get(key)
        if template is None:
            return claim
        return claim._replace(failure=fill(template, {**fields, "place": self.terms.place(place)}))
