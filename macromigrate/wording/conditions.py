"""Reads a whole condition into what it requires."""

from macromigrate.expr import COMPARISONS, Expr
from macromigrate.wording.builder import ClaimBuilder
from macromigrate.wording.calls import call_in
from macromigrate.wording.claims import Group, Quantified, Requirement, claims_in
from macromigrate.wording.comparisons import ComparisonReader
from macromigrate.wording.terms import Terms
from macromigrate.wording.truth import TruthReader

_OPPOSITE = {"and": "or", "or": "and"}
_MOST_CLAIMS = 6
_MOST_SUBJECTS = 4


def _flatten(expr: Expr, operator: str) -> list[Expr]:
    if expr.kind == "binary" and expr.op == operator:
        return [term for arg in expr.args for term in _flatten(arg, operator)]
    return [expr]


def _depth(requirement: Requirement) -> int:
    return 1 + max(map(_depth, requirement.members)) if isinstance(requirement, Group) else 0


class ConditionReader:
    """Splits a condition at `!`, `&&` and `||`, and hands each part to the reader for its kind."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.builder = ClaimBuilder(terms)
        self.truth = TruthReader(self.builder)
        self.comparisons = ComparisonReader(self.truth)

    def read(self, condition: Expr, holds: bool) -> Requirement:
        """Returns what the condition requires. One that is too long to spell out just "should be true"."""
        requirement = self._read(condition, holds, has_failed=True)
        claims = claims_in(requirement)
        if len(claims) == 1:
            return requirement
        subjects = {claim.subject.text for claim in claims}
        if len(claims) > _MOST_CLAIMS or len(subjects) > _MOST_SUBJECTS or _depth(requirement) > 2:
            claim = self.builder.says(condition, "true" if holds else "not-true", True, case="condition")
            return claim._replace(noun="condition")
        return requirement

    def _read(self, expr: Expr, holds: bool, has_failed: bool) -> Requirement:
        """Returns what one part of the condition requires.

        `has_failed` says that this part is sure to have failed whenever the whole has.
        """
        while expr.kind == "unary" and expr.op == "not":
            expr, holds = expr.args[0], not holds
        if expr.kind == "binary":
            operator, (left, right) = expr.op, expr.args
            if operator in _OPPOSITE:
                return self._group(expr, holds, has_failed)
            is_logic = left.op in {*_OPPOSITE, "not", *COMPARISONS} and not self.builder.facts.must_show(left)
            # `(a < b) == false` is read as `!(a < b)`.
            if operator in ("==", "!=") and right.kind == "bool" and is_logic:
                is_same = (operator == "==") == (right.text.lower() == "true")
                return self._read(left, holds == is_same, has_failed)
            if operator in COMPARISONS:
                return self.comparisons.of(operator, left, right, holds)
            if operator in ("in", "not in"):
                return self.truth.searches.membership(left, right, holds == (operator == "in"))
            if operator in ("is", "is not"):
                return self.comparisons.identity(left, right, holds == (operator == "is"))
        if expr.kind == "call" and len(expr.args) == 1 and (quantified := self._quantified(expr, holds)):
            return quantified
        is_bool_cast = expr.kind in ("cast", "call") and expr.op == "bool" and len(expr.args) == 1
        return self._read(expr.args[0], holds, has_failed) if is_bool_cast else self.truth.of(expr, holds)

    def _group(self, expr: Expr, holds: bool, has_failed: bool) -> Requirement:
        """Returns what a chain of `&&` or `||` requires, which for `0 <= i && i < n` is one range."""
        terms, operator = _flatten(expr, expr.op), expr.op if holds else _OPPOSITE[expr.op]
        if (
            holds
            and operator == "and"
            and len(terms) == 2
            and (interval := self.comparisons.interval(*terms))
        ):
            return interval
        builder, was_evaluated = self.builder, self.builder.is_evaluated
        all_failed, members = has_failed and operator == "or", list[Requirement]()
        for term in terms:
            member = self._read(term, holds, all_failed)
            members += (
                member.members if isinstance(member, Group) and member.operator == operator else [member]
            )
            builder.is_evaluated = was_evaluated and all_failed
        builder.is_evaluated = was_evaluated
        return Group(operator, tuple(members))

    def _quantified(self, expr: Expr, holds: bool) -> Quantified | None:
        """Reads a call of `all` or `any`. `not any(test ...)` is `all(not test ...)`."""
        builder, call = self.builder, call_in(expr)
        is_every = builder.words.has("every", expr.op)
        if builder.is_out_of_reach or not call or not (is_every or builder.words.has("some", expr.op)):
            return None
        loop = builder.facts.loop(expr.args[0])
        quantifier, items = "every" if is_every == holds else "some", expr.args[0]
        if loop is None:  # It is `all(flags)`, with no loop of its own.
            if items.kind == "other" or builder.facts.category(items) not in ("truthy", "container"):
                return None
            item = Expr("name", builder.words.subjects["item"])
            return Quantified(quantifier, builder.says(item, "true" if holds else "not-true"), item, items)
        builder.is_out_of_reach = True
        claim = self._read(loop.test, holds, has_failed=False)
        builder.is_out_of_reach = False
        return Quantified(quantifier, claim, loop.item, loop.items)
