"""What a comparison requires, and the comparisons that are idioms for something else."""

from macromigrate.expr import Expr
from macromigrate.wording.calls import keys_of
from macromigrate.wording.claims import Claim, Reading
from macromigrate.wording.terms import CODE
from macromigrate.wording.truth import Truth

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPPOSITE = {"==": "!=", "!=": "=="}  # No more: with a NaN, `!(a < b)` is not `a >= b`.
# Comparisons of a count that only ask whether there is anything.
_MEANS_SOME = {(">", "0"): True, ("!=", "0"): True, (">=", "1"): True, ("==", "0"): False}
_ORDERINGS = ("<", "<=", ">", ">=")


def _number(expr: Expr) -> str:
    return expr.text.rstrip("uUlL") if expr.kind == "number" else ""


class Comparisons:
    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self.claimant = truth.claimant
        self.searches = truth.searches
        self.terms = truth.terms
        self.words = truth.words
        self.facts = truth.facts

    def of(self, operator: str, left: Expr, right: Expr, holds: bool) -> Claim:
        if self._fixedness(left) > self._fixedness(right):
            operator, left, right = _MIRRORED[operator], right, left
        if not holds and operator in _OPPOSITE:
            operator, holds = _OPPOSITE[operator], True
        if (operator, _number(right)) in _MEANS_SOME and self.searches.is_count(left):
            return self.searches.some(left, holds == _MEANS_SOME[operator, _number(right)])
        if operator in _OPPOSITE and (idiom := self._equality(left, right, operator == "==")):
            return idiom
        if holds and (status := self.truth.statuses.of_comparison(operator, left, right)):
            return status
        claim = self._relation(operator, left, right, holds)
        if (
            operator == "<"
            and holds
            and len(right.args) == 1
            and self.searches.is_count(self.terms.bare(right))
        ):
            return self._index(claim, self.terms.bare(left))
        return claim

    def _fixedness(self, expr: Expr) -> int:
        return 2 if expr.is_literal else 1 if self.terms.is_constant(expr) else 0

    def _relation(self, operator: str, left: Expr, right: Expr, holds: bool) -> Claim:
        claim, terms = self.claimant.relates(left, operator, holds, right), self.terms
        if not right.is_literal and left.text != right.text and terms.code(left) == terms.code(right):
            # They differ only in what a term leaves out.
            claim = claim._replace(
                subject=Expr("other", left.text), other=terms.quote(right.text, "other-long-term"), peer=None
            )
        if operator == "!=" and not (self.facts.owed(left) or self.facts.owed(right)):
            value = None if terms.is_constant(right) else claim.value or claim.other_value
            return claim._replace(value=value, other_value=None, finding="both-are")
        return claim

    def _index(self, claim: Claim, index: Expr) -> Claim:
        claim, terms = claim._replace(shapes=("index", *claim.shapes)), self.terms
        if not (claim.value and claim.other_value and self.words.has("indices", terms.last_word(index))):
            return claim
        values = {"value": terms.value(claim.value), "other": terms.value(claim.other_value)}
        name = self.words.subjects["index"]
        if name != self.words.name("noun", a=index.text):
            name += f" {terms.code(index)}"
        return self.claimant.with_failure(claim, "<, failure", a=name, b=claim.other, **values)

    def _equality(self, left: Expr, right: Expr, equal: bool) -> Claim | None:
        if right.kind == "null":
            is_none = right.text == "None"
            return self.truth.none(left, equal, right.text) if is_none else self.truth.null(left, equal)
        if right.kind == "bool" and self.facts.category(left) == "bool":
            return self.truth.of(left, equal == (right.text.lower() == "true"))
        if _number(right) != "0":
            return self.searches.position(left, right, not equal)
        if left.kind == "binary" and left.op == "%":
            claim = self.claimant.relates(left.args[0], "multiple", equal, left.args[1])
            if self.facts.owed(left):
                return claim._replace(value=self.claimant.reading(left), finding="remainder-is")
            return claim
        if not self.words.lists["comparisons"].isdisjoint(keys_of(left)):
            return self._relation("==" if equal else "!=", left.args[0], left.args[1], True)
        return None

    def identity(self, left: Expr, right: Expr, holds: bool) -> Claim:
        """Python's `is`."""
        terms = self.terms
        if right.kind == "null":
            return self.truth.none(left, holds, right.text)
        is_named = terms.is_constant(right) or terms.measure(left) or self.facts.is_module(right)
        other = terms.term(right, "other-long-term")
        return self.claimant.says(left, "is", holds, other, "" if is_named else "object")

    def interval(self, first: Expr, second: Expr) -> Claim | None:
        """`low <= x && x < high`, written in any direction."""
        claimant, terms = self.claimant, self.terms
        if any(term.kind != "binary" or term.op not in _ORDERINGS for term in (first, second)):
            return None
        for lower, upper in ((first, second), (second, first)):
            low, subject = lower.args if "<" in lower.op else lower.args[::-1]
            again, high = upper.args if "<" in upper.op else upper.args[::-1]
            bounds = [terms.code(low), terms.code(high)]
            is_shared = terms.bare(subject).text == terms.bare(again).text and not terms.is_constant(subject)
            if is_shared and all(bound.startswith(CODE) for bound in bounds):
                opening, closing = "[" if "=" in lower.op else "(", "]" if "=" in upper.op else ")"
                claim = claimant.says(subject, "range", True, f"{opening}{', '.join(bounds)}{closing}")
                value = claimant.reading(subject, low) or claimant.reading(subject, high)
                early, late = (low, high) if lower is first else (high, low)
                return claim._replace(value=value, noun="value", bounds=self._bounds(early, late, subject))
        return None

    def _bounds(self, early: Expr, late: Expr, subject: Expr) -> tuple[Reading, ...]:
        """The second comparison may not have run."""
        claimant, was_evaluated = self.claimant, self.claimant.is_evaluated
        readings = []
        for bound in (early, late):
            if not self.terms.is_constant(bound) and (reading := claimant.reading(bound, subject)):
                readings.append(reading)
            claimant.is_evaluated = False
        claimant.is_evaluated = was_evaluated
        return tuple(readings)
