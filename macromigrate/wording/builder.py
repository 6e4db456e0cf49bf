"""Makes claims such as "n should be at least 0", and decides which values they may show."""

from collections.abc import Callable, Collection

from macromigrate.expr import COMPARISONS, Expr
from macromigrate.ruleset.tables import fill
from macromigrate.wording.claims import Claim, ShownValue
from macromigrate.wording.terms import Terms, pointee

_ALWAYS_SET = ("argument", "member", "initialised")


class ClaimBuilder:
    """Makes the claims of one condition. Its two flags describe the part that is being read."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.words = terms.words
        self.facts = terms.facts
        # The part is sure to have run when the check fails.
        self.is_evaluated = True
        # The part ran earlier, or in a loop of its own, so its names may hold other values by now.
        self.is_out_of_reach = False
        # These are the sources of the values that the author's text shows already.
        self.already_shown: Collection[str] = ()

    def shown_value(
        self, expr: Expr, other: Expr | None = None, may_be_object: bool = False
    ) -> ShownValue | None:
        """Returns `expr` as a value to show, if that is safe. `other` is what it is compared with."""
        value = self._value(expr, other, may_be_object)
        is_secret = value and not self.facts.must_show(expr) and self.words.looks_secret(expr.text)
        return None if is_secret else value

    def sought_value(self, item: Expr, holder: Expr) -> ShownValue | None:
        """Returns what a lookup sought as a value to show, if that is safe.

        In `ids.find(key)` a plain `key` is no secret, unless `ids` or the function is about secrets.
        """
        around = f"{holder.text} {self.facts.operation.owner} {self.facts.operation.name}"
        if self.words.has("lookup-keys", item.text) and not self.words.looks_secret(around):
            return self._value(item, None, False)
        return self.shown_value(item)

    def _value(self, expr: Expr, other: Expr | None, may_be_object: bool) -> ShownValue | None:
        if expr.text in self.already_shown:
            return None
        if source := self.facts.must_show(expr):
            is_text = self.facts.category(expr) == "text" or (other is not None and other.kind == "string")
            return ShownValue(expr, source, is_text)
        if self.terms.is_made_of_literals(expr) or not self.may_read(expr):
            return None
        source = self.facts.shown(expr, other) or (self.facts.shown_object(expr) if may_be_object else None)
        if not source:
            return None
        is_quoted = source.startswith(f"{expr.text}!r")  # Python's repr brings its own quotes.
        return ShownValue(expr, source, self.facts.category(expr) == "text" and not is_quoted)

    def may_read(self, expr: Expr) -> bool:
        """Says whether the expression is sure to have a value when the check fails.

        In `p && p->size > n`, only `n` can be read if the test of `p` failed.
        """
        if self.is_out_of_reach:
            return False
        return self.is_evaluated or (expr.kind == "name" and self.facts.role(expr) in _ALWAYS_SET)

    def by_origin(self, name: Expr, claim_of: Callable[[Expr], Claim | None]) -> Claim | None:
        """Applies `claim_of` to the call that gave a local its value, as `Run()` in `rc = Run()`."""
        origin = self.facts.origin(name) if name.kind == "name" and not self.is_out_of_reach else None
        if origin is None:
            return None
        self.is_out_of_reach = not (origin.is_fresh and self.is_evaluated)
        claim = claim_of(self.terms.bare(origin.value))
        self.is_out_of_reach = False
        return claim

    def directly_or_by_origin(self, expr: Expr, claim_of: Callable[[Expr], Claim | None]) -> Claim | None:
        """Applies `claim_of` to the expression, or failing that, to the call that gave it its value."""
        return claim_of(self.terms.bare(expr)) or self.by_origin(expr, claim_of)

    def says(self, subject: Expr, key: str, positive: bool = True, other: str = "", case: str = "") -> Claim:
        """Makes a claim from the predicate that the wording tables have under `key`, or `key, case`."""
        shape = key if positive else f"not {key}"
        return Claim(subject, self.words.predicate(key, case), positive, (shape,), other)

    def relates(self, subject: Expr, key: str, positive: bool, other: Expr) -> Claim:
        """Makes a claim about two values, and shows both. A constant in an equality needs only its name."""
        is_named = key in ("==", "!=") and self.terms.is_constant(other)
        is_told = (
            is_named or (other.kind == "call" and self.terms.is_constant(other))
        ) and not self.facts.must_show(other)
        term = self.terms.term(other, "other-long-term")
        if other.op in COMPARISONS:
            term = self.terms.quote(f"({other.text})", "other-long-term")
        return self.says(subject, key, positive, term, "constant" if is_named else "")._replace(
            value=self.shown_value(subject, other),
            other_value=None if is_told else self.shown_value(other, subject),
            noun="value",
            peer=other,
        )

    def through_pointer(self, claim: Claim, call: Expr) -> Claim:
        """Makes a claim about what a pointer points to, where it could be misread.

        `p->empty()` is about `*p`, since "p should be empty" reads as null.
        """
        is_of_pointer = call.by_arrow and claim.subject is call.args[0] and claim.subject.text != "this"
        if is_of_pointer and self.words.has("pointer-states", claim.predicate.rpartition(" ")[2]):
            return claim._replace(subject=pointee(claim.subject), noun="value")
        return claim

    def with_failure(self, claim: Claim, key: str, place: str = "place", **fields: str) -> Claim:
        """Gives a claim a whole clause to say in place of the usual one.

        The claim is unchanged if a rule file has reworded its predicate, which drops the special cases.
        """
        template = self.words.predicates.get(key)
        if template is None:
            return claim
        return claim._replace(failure=fill(template, {**fields, "place": self.terms.place(place)}))
