"""Reads the conditions that ask whether something is there: counts, `find`, `insert` and `in`."""

from macromigrate.expr import Expr
from macromigrate.wording.builder import ClaimBuilder
from macromigrate.wording.calls import call_in, key_in
from macromigrate.wording.claims import Claim
from macromigrate.wording.terms import CODE, name_of


class SearchReader:
    def __init__(self, builder: ClaimBuilder) -> None:
        self.builder = builder
        self.terms = builder.terms
        self.words = builder.words
        self.facts = builder.facts

    def is_count(self, expr: Expr) -> bool:
        """Says whether the expression counts a container's items, or its matches for a key.

        `blob.count(1)` and `blob.count(axis)` may multiply dimensions, and look nothing up.
        """
        if not (key_in(self.words.tables["counts"], expr) and self.terms.is_plain(expr.op)):
            return False
        if len(expr.args) == 1 or self.facts.category(expr.args[0]) in ("container", "text"):
            return True
        return expr.args[1].kind in ("name", "member", "method", "call", "index", "string") and not (
            self.words.has("axes", self.terms.last_word(expr.args[1]))
        )

    def some(self, count: Expr, holds: bool) -> Claim:
        """Claims that a count is not zero."""
        if len(count.args) == 2:
            return self.contains(count.args[0], count.args[1], holds)
        claim = self.builder.through_pointer(self.builder.says(count.args[0], "empty", not holds), count)
        if holds and not self.facts.must_show(count):
            return claim
        return claim._replace(value=self.builder.shown_value(count), finding="size-is")

    def contains(self, holder: Expr, item: Expr, positive: bool, noun: str = "key") -> Claim:
        """Claims that the holder contains the item, or that it does not.

        `noun` is what the item is to its holder, and empty for a piece of text.
        """
        builder = self.builder
        claim = builder.says(holder, "contains", positive, self.terms.term(item, "hidden-term"))
        sought = None if self.terms.is_constant(item) else builder.sought_value(item, holder)
        claim = claim._replace(other_value=sought, peer=item)
        if not noun or self.facts.category(holder) == "text":
            return claim._replace(value=builder.shown_value(holder))
        return self._not_found(claim, "contains, failure", item, holder, noun) if positive else claim

    def _not_found(self, claim: Claim, key: str, item: Expr, holder: Expr, noun: str) -> Claim:
        """Gives the claim a failure clause that names the item and the holder in which it was not found."""
        terms, vocabulary = self.terms, self.words
        sought, shown = terms.term(item, "hidden-term"), claim.other_value or claim.value
        if shown and item.kind == "name" and vocabulary.names_one(item.text):
            name = vocabulary.without_member_marks(item.text)
            sought = vocabulary.name("named-value", a=name, value=terms.value(shown))
        else:
            if sought.startswith(CODE) and (noun == "key" or not item.is_literal):
                is_key_itself = vocabulary.name("noun", a=item.text) == vocabulary.subjects["some-key"]
                sought = vocabulary.subjects["some-key"] if is_key_itself else vocabulary.name(noun, a=sought)
            if shown:
                sought = vocabulary.say("name-and-value", a=sought, value=terms.value(shown))
        return self.builder.with_failure(
            claim, key, "place-after-in", a=sought, b=terms.term(holder, "long-list")
        )

    def position(self, left: Expr, right: Expr, is_found: bool) -> Claim | None:
        """Reads `ids.find(id) != ids.end()`, `it != ids.end()` or `at != std::string::npos`."""
        holder = self._edge_of(right, "ends")
        if holder is None and not self.words.has("no-positions", name_of(right)):
            return None
        claim = self.builder.directly_or_by_origin(left, lambda search: self._found(search, holder, is_found))
        if claim or holder is None or left.kind == "binary":
            return claim
        return self.builder.says(left, "element" if is_found else "end", True, self.terms.term(holder))

    def _found(self, search: Expr, holder: Expr | None, is_found: bool) -> Claim | None:
        """Reads `ids.find(id)` or `std::find(v.begin(), v.end(), id)` as a claim about what is contained."""
        call = call_in(search)
        if call is None or not self.words.has("finds", call.name):
            return None
        if call.receiver and len(call.arguments) == 1:
            searched, noun = call.receiver, "key" if holder else ""
        elif len(call.arguments) == 3 and (whole := self.range_of(*call.arguments[:2])):
            searched, noun = whole, "value"
        else:
            return None
        if holder and self.terms.code(holder) != self.terms.code(searched):
            return None
        return self.contains(searched, call.arguments[-1], is_found, noun)

    def range_of(self, first: Expr, last: Expr) -> Expr | None:
        """Returns `v` for `v.begin(), v.end()`."""
        start, end = self._edge_of(first, "beginnings"), self._edge_of(last, "ends")
        return start if start and end and start.text == end.text else None

    def _edge_of(self, expr: Expr, key: str) -> Expr | None:
        """Returns the `v` of `v.begin()` or `v.end()`. `key` names the word list of such methods."""
        call = call_in(expr)
        is_edge = call is not None and len(call.operands) == 1 and self.words.has(key, call.name)
        return expr.args[0] if is_edge else None

    def inserted(self, member: Expr) -> Claim | None:
        """Reads `ids.insert(id).second`."""
        call = call_in(member.args[0]) if self.words.has("inserted", member.op) else None
        if not (call and call.receiver and call.arguments and self.words.has("inserts", call.name)):
            return None
        key = self.terms.bare(call.arguments[0])
        is_named = len(call.arguments) == 2 or key.kind in ("name", "member", "method") or key.is_literal
        term = self.terms.term(key, "hidden-term") if is_named else self.words.subjects["some-key"]
        claim = self.builder.says(call.receiver, "contains", False, term, "already")
        is_intact = is_named and key is call.arguments[0]  # It was not moved from.
        return claim._replace(other_value=self.builder.shown_value(key) if is_intact else None)

    def membership(self, item: Expr, holder: Expr, holds: bool) -> Claim:
        """Returns the claim that `item in holder` is true, or if not `holds`, that it is false."""
        builder, terms = self.builder, self.terms
        if holder.kind == "other" and holder.text[0] in "([{":
            choices = self.facts.items(holder)
            number = next((each for each in choices if each.kind == "number"), None)
            # A set reads well as it is written: "k should be one of {1, 2}".
            if holder.text[0] != "{" and (listed := terms.alternatives(choices)):
                claim = builder.says(item, "in", holds, listed, "few")
            else:
                listed = terms.term(holder, "long-choices")
                if (
                    len(choices) > 1
                    and not listed.startswith(CODE)
                    and (first := terms.alternatives(choices[:1]))
                ):
                    listed = self.words.say("some-choices", a=first, b=str(len(choices)))
                elif listed == self.words.sentences["hidden-term"]:
                    listed = self.words.sentences["long-choices"]
                claim = builder.says(item, "in", holds, listed, "many")
            value = builder.shown_value(item, number)
            return claim._replace(value=value, noun="value", shapes=("listed",), peer=holder)
        claim = builder.says(item, "in", holds, terms.term(holder, "long-list"))
        claim = claim._replace(value=builder.shown_value(item), noun="value", peer=holder)
        return self._not_found(claim, "in, failure", item, holder, "value") if holds else claim
