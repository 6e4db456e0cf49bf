"""Reads what a comparison requires. Some are idioms for something else, as `v.size() > 0` is."""

from macromigrate.expr import Expr
from macromigrate.wording.calls import keys_of
from macromigrate.wording.claims import Claim, ShownValue
from macromigrate.wording.terms import CODE, name_of
from macromigrate.wording.truth import TruthReader

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_OPPOSITE = {"==": "!=", "!=": "=="}  # An ordering has none: with a NaN, `!(a < b)` is not `a >= b`.
# These comparisons of a count only ask whether there is anything.
_MEANS_SOME = {(">", "0"): True, ("!=", "0"): True, (">=", "1"): True, ("==", "0"): False}
_ORDERINGS = ("<", "<=", ">", ">=")
_STEPS = ("index", "member", "method")
_MOST_INDICES = 2


def _number(expr: Expr) -> str:
    return expr.text.rstrip("uUlL") if expr.kind == "number" else ""


class ComparisonReader:
    """Turns each comparison into a claim."""

    def __init__(self, truth: TruthReader) -> None:
        self.truth = truth
        self.builder = truth.builder
        self.searches = truth.searches
        self.terms = truth.terms
        self.words = truth.words
        self.facts = truth.facts

    def of(self, operator: str, left: Expr, right: Expr, holds: bool) -> Claim:
        """Returns the claim that `left operator right` holds, or that it does not."""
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
        if operator == "==":
            claim = self._same_measure(claim, right)
        if (
            operator == "<"
            and holds
            and len(right.args) == 1
            and self.searches.is_count(self.terms.bare(right))
        ):
            return self._index(claim, self.terms.bare(left))
        return claim

    def _fixedness(self, expr: Expr) -> int:
        """Returns 2 for literals, 1 for a named constant, and 0 for anything else.

        The side that is less fixed becomes the subject, so a constant never does.
        """
        if self.terms.is_made_of_literals(expr):
            return 2
        return 1 if self.terms.is_constant(expr) or expr.text.startswith("sizeof(") else 0

    def _same_measure(self, claim: Claim, other: Expr) -> Claim:
        """Gives an equality of two like measures a sentence of its own.

        `a.size() == b.size()` says that a and b should have the same size.
        """
        terms, first, second = self.terms, claim.value, claim.other_value
        pair = terms.pair(claim.subject, other, may_count=False) if claim.peer else None
        noun = pair[0].noun(self.words) if pair else ""
        if not (pair and noun) or (first is None) != (second is None):
            return claim
        # In "a and b" and in "a has 3", nobody takes that name for the article.
        one, another = (CODE + "a" if each.holder == terms.quote("a") else each.holder for each in pair)
        fields = {"a": one, "b": another, "words": noun}
        if not (first and second):
            return self.builder.with_failure(claim, "==, failure of a measure", **fields)
        fields |= {"value": terms.value(first), "other": terms.value(second)}
        return self.builder.with_failure(claim, "==, failure of a measure with values", **fields)

    def _indices(self, *sides: Expr) -> tuple[ShownValue, ...]:
        """Returns `i` for `a[i] == b[i]`, since the elements do not tell which of them failed."""
        elements = (part for side in sides for part in self._chain(self.terms.bare(side)))
        names = {
            index.text: index
            for element in elements
            if element.kind == "index"
            and len(element.args) == 2
            and (index := element.args[1]).kind == "name"
            if index.text not in (side.text for side in sides) and not self.terms.is_constant(index)
        }
        values = (
            self.builder.shown_value(index, sides[-1])
            for index in names.values()
            if self.facts.category(index) == "integer"
            and all(self.facts.shown(index, side) for side in sides)
        )
        return tuple(value for value in values if value)[:_MOST_INDICES]

    def _chain(self, expr: Expr) -> list[Expr]:
        """Returns `rows`, `rows[i]` and `rows[i].size()` for the last of them."""
        return [*self._chain(expr.args[0]), expr] if expr.kind in _STEPS and expr.args else [expr]

    def _relation(self, operator: str, left: Expr, right: Expr, holds: bool) -> Claim:
        """Returns the plain claim for a comparison that is no idiom, with the values worth showing."""
        claim, terms = self.builder.relates(left, operator, holds, right), self.terms
        if not right.is_literal and left.text != right.text and terms.code(left) == terms.code(right):
            # They differ only in what a term leaves out.
            claim = claim._replace(
                subject=Expr("other", left.text), other=terms.quote(right.text, "other-long-term"), peer=None
            )
        if operator == "!=" and not (self.facts.must_show(left) or self.facts.must_show(right)):
            value = None if terms.is_constant(right) else claim.value or claim.other_value
            return claim._replace(value=value, other_value=None, finding="both-are")
        # A class's own `!=` may be false for values that differ, as SQL's is for NULL.
        if operator == "!=" and terms.is_constant(right) and self.facts.category(left) != "object":
            # Both sides are that constant. Its value is shown only if it is a named number, like kLimit.
            is_enumerator = name_of(right) != right.text or self.facts.category(right) == "other"
            is_number = self.facts.category(right) in ("integer", "number")
            if right.is_literal or (is_enumerator and not is_number):
                return claim._replace(value=None, other_value=None, implied=(left, right))
            return claim._replace(value=None, implied=(left,)) if claim.other_value else claim
        return claim._replace(bounds=self._indices(left, right)) if claim.value else claim

    def _index(self, claim: Claim, index: Expr) -> Claim:
        """Rewords `i < v.size()` as a claim about an index, if the name on the left suggests one."""
        claim, terms = claim._replace(shapes=("index", *claim.shapes)), self.terms
        if not (claim.value and claim.other_value and self.words.has("indices", terms.last_word(index))):
            return claim
        values = {"value": terms.value(claim.value), "other": terms.value(claim.other_value)}
        name = self.words.subjects["index"]
        if name != self.words.name("noun", a=index.text):
            name += f" {terms.code(index)}"
        return self.builder.with_failure(claim, "<, failure", a=name, b=claim.other, **values)

    def _equality(self, left: Expr, right: Expr, equal: bool) -> Claim | None:
        """Reads the idioms of `==` and `!=`, such as `p == nullptr` and `n % 2 == 0`, or returns None."""
        if right.kind == "null":
            is_none = right.text == "None"
            return self.truth.none(left, equal, right.text) if is_none else self.truth.null(left, equal)
        if right.kind == "bool" and self.facts.category(left) == "bool":
            return self.truth.of(left, equal == (right.text.lower() == "true"))
        if _number(right) != "0":
            return self.searches.position(left, right, not equal)
        if left.kind == "binary" and left.op == "%":
            claim = self.builder.relates(left.args[0], "multiple", equal, left.args[1])
            if self.facts.must_show(left):
                return claim._replace(value=self.builder.shown_value(left), finding="remainder-is")
            return claim
        if not self.words.lists["comparisons"].isdisjoint(keys_of(left)):
            return self._relation("==" if equal else "!=", left.args[0], left.args[1], True)
        return None

    def identity(self, left: Expr, right: Expr, holds: bool) -> Claim:
        """Reads Python's `is`."""
        terms = self.terms
        if right.kind == "null":
            return self.truth.none(left, holds, right.text)
        is_named = terms.is_constant(right) or terms.measure(left) or self.facts.is_module(right)
        other = terms.term(right, "other-long-term")
        claim = self.builder.says(left, "is", holds, other, "" if is_named else "object")
        shows = holds and terms.is_constant(right)
        return claim._replace(value=self.builder.shown_value(left) if shows else None, peer=right)

    def interval(self, first: Expr, second: Expr) -> Claim | None:
        """Reads `low <= x && x < high`, in whichever direction each half is written."""
        builder, terms = self.builder, self.terms
        if any(term.kind != "binary" or term.op not in _ORDERINGS for term in (first, second)):
            return None
        for lower, upper in ((first, second), (second, first)):
            low, subject = lower.args if "<" in lower.op else lower.args[::-1]
            again, high = upper.args if "<" in upper.op else upper.args[::-1]
            bounds = [terms.code(low), terms.code(high)]
            is_shared = terms.bare(subject).text == terms.bare(again).text and not terms.is_constant(subject)
            if is_shared and self.words.sentences["hidden-term"] in bounds:  # They may give a secret away.
                claim = builder.says(subject, "range", True, case="hidden")
                return builder.with_failure(claim, "range, failure", a=terms.code(subject))
            if is_shared and all(bound.startswith(CODE) for bound in bounds):
                opening, closing = "[" if "=" in lower.op else "(", "]" if "=" in upper.op else ")"
                claim = builder.says(subject, "range", True, f"{opening}{', '.join(bounds)}{closing}")
                value = builder.shown_value(subject, low) or builder.shown_value(subject, high)
                early, late = (low, high) if lower is first else (high, low)
                return claim._replace(value=value, noun="value", bounds=self._bounds(early, late, subject))
        return None

    def _bounds(self, early: Expr, late: Expr, subject: Expr) -> tuple[ShownValue, ...]:
        """Returns the bounds that may be shown. The second comparison may not have run."""
        builder, was_evaluated = self.builder, self.builder.is_evaluated
        values = []
        for bound in (early, late):
            if not self.terms.is_constant(bound) and (shown := builder.shown_value(bound, subject)):
                values.append(shown)
            builder.is_evaluated = False
        builder.is_evaluated = was_evaluated
        return tuple(values)
