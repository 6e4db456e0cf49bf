"""Reads what it means for one value to be true: a flag, a pointer, a predicate, or a call that succeeds."""

from macromigrate.expr import Expr
from macromigrate.ruleset.tables import fill
from macromigrate.wording.builder import ClaimBuilder
from macromigrate.wording.calls import CallParts, call_in, key_in, keys_of
from macromigrate.wording.claims import Claim, ShownValue
from macromigrate.wording.facts import Category
from macromigrate.wording.predicates import Meaning, NameReader
from macromigrate.wording.searches import SearchReader
from macromigrate.wording.statuses import StatusReader
from macromigrate.wording.terms import name_of, receiver_of
from macromigrate.wording.vocabulary import words_of

_MAY_BE_BOOL = ("bool", "unknown", "truthy")


def _shapes_of(expr: Expr, holds: bool) -> tuple[str, ...]:
    return tuple(key if holds else f"not {key}" for key in keys_of(expr))


class TruthReader:
    """Turns a condition that is a single value, such as `p` or `file.is_open()`, into a claim."""

    def __init__(self, builder: ClaimBuilder) -> None:
        self.builder = builder
        self.terms = builder.terms
        self.words = builder.words
        self.facts = builder.facts
        self.names = NameReader(self.words, self.facts)
        self.searches = SearchReader(builder)
        self.statuses = StatusReader(builder)

    def of(self, expr: Expr, holds: bool) -> Claim:
        """Returns the claim that a value is true, or false. Its name decides if it can, and else its type."""
        if self._is_atomic_read(expr):
            return self.of(receiver_of(expr), holds)
        category = self.facts.category(expr)
        if category == "pointer":
            return self.null(expr, not holds)
        if category == "stream":
            state = self.builder.says(expr, "true" if holds else "not-true", case="stream")
            return self.statuses.opened(state) if holds else state

        def given(value: Expr) -> Claim | None:
            if self._is_atomic_read(value):
                return None
            is_flag = category == "truthy" and self.words.names_flag(expr.text)
            return self._by_name(value, holds, "unknown" if is_flag else self.facts.category(value))

        claim = self._by_name(expr, holds, category) or self.builder.by_origin(expr, given)
        return claim or self._by_type(expr, holds, category)

    def _is_atomic_read(self, expr: Expr) -> bool:
        """Says whether it is like `done.load()`, which is described as `done` itself."""
        if (
            expr.kind != "method"
            or expr.op not in self.words.lists["reads"]
            or self.facts.category(expr) == "truthy"
        ):
            return False
        options = tuple(self.words.lists["read-options"])
        return all(each.text.removeprefix("std::").startswith(options) for each in expr.args[1:])

    def null(self, expr: Expr, is_null: bool) -> Claim:
        """Claims that a pointer is null, or that it is not."""
        expr, builder = self.terms.bare(expr), self.builder
        is_getter = expr.kind == "method" and len(expr.args) == 1 and self.words.has("get", expr.op)
        if is_getter and self.facts.category(receiver_of(expr)) == "pointer":
            expr = receiver_of(expr)
        noun = "result" if expr.kind in ("call", "method") else "pointer"
        plain = builder.says(expr, "null", is_null)._replace(noun=noun)
        if is_null and self.facts.must_show(expr):
            plain = plain._replace(value=builder.shown_value(expr))

        def returned(value: Expr) -> Claim | None:
            call = call_in(value)
            if call is None or not self.terms.is_plain(value.op):
                return None
            if meaning := self.names.cast(call, may_be_value=False):
                return self._of_meaning(meaning, value, not is_null)
            if is_null or self.words.has("never-fail", call.plain_name):
                return None
            shapes = (
                ("system-call", *plain.shapes)
                if self.statuses.is_system(call, "null-calls")
                else plain.shapes
            )
            claim = plain._replace(shapes=shapes)
            if self.statuses.is_system(call, "opening-calls") and (path := self.statuses.path_in(value)):
                return builder.with_failure(
                    claim, "null, failure with path", a=self.terms.quote(value.op), b=path
                )
            return builder.with_failure(claim, "null, failure", a=self.terms.call(value))

        return builder.directly_or_by_origin(expr, returned) or plain

    def none(self, expr: Expr, is_none: bool, word: str) -> Claim:
        """Claims that a Python value is None, or that it is not. `word` is the source of None."""
        builder, terms = self.builder, self.terms
        plain = builder.says(expr, "is", is_none, word)
        if is_none:
            return plain._replace(value=builder.shown_value(expr))

        def returned(value: Expr) -> Claim | None:
            call = call_in(value)
            if call is None or call.name[0].isupper():  # A class gives no None.
                return None
            return builder.with_failure(
                plain, "is, failure", a=terms.code(expr), b=word, call=terms.call(value)
            )

        return builder.by_origin(expr, returned) or plain

    def _by_name(self, expr: Expr, holds: bool, category: Category) -> Claim | None:
        """Returns None unless the expression is a call or a member whose name says what is tested."""
        if expr.kind not in ("call", "method", "member") or not self.terms.is_plain(expr.op):
            return None
        # `math.isfinite(x)` is about x, and not about math.
        if expr.kind == "method" and expr.args[1:] and self.facts.is_module(expr.args[0]):
            expr = Expr("call", expr.text, f"{expr.args[0].text}.{expr.op}", expr.args[1:])
        if self.searches.is_count(expr):
            return self.searches.some(expr, holds)
        if key := key_in(self.words.tables["states"], expr):
            return self.builder.through_pointer(self._state(expr, key, holds), expr)
        call = call_in(expr)
        if call is None:
            return self.searches.inserted(expr) if holds and expr.kind == "member" else None
        if category != "bool" and call.name in self.words.tables["lookups"]:
            return None
        may_be_cast = category in {*_MAY_BE_BOOL, "optional", "object", "other"}
        meaning = self.names.cast(call, may_be_value=True) if may_be_cast else None
        if meaning is None and category in _MAY_BE_BOOL:
            meaning = self.names.test(self._with_range(call), expr)
        if meaning and not meaning.subject.is_literal:
            claim = self.builder.through_pointer(self._of_meaning(meaning, expr, holds), expr)
            is_open = holds and call.name in self.words.lists["open-tests"]
            return self.statuses.opened(claim) if is_open else claim
        return self.statuses.of_truth(expr, call, holds, category)

    def _with_range(self, call: CallParts) -> CallParts:
        """Replaces a pair of iterators by their container. `is_sorted(v.begin(), v.end())` is about `v`."""
        holder = self.searches.range_of(*call.arguments) if len(call.arguments) == 2 else None
        return call._replace(arguments=(holder,)) if holder else call

    def _state(self, expr: Expr, key: str, holds: bool) -> Claim:
        """Returns the claim for a test that the table of states lists, such as `v.empty()`."""
        vocabulary, terms, subject, other = self.words, self.terms, expr.args[0], expr.args[-1]
        is_status = holds and other is subject and vocabulary.has("successes", expr.op.rpartition("_")[2])
        if is_status and (failed := self.statuses.of_ok(subject)):
            return failed
        claim = Claim(subject, vocabulary.tables["states"][key], holds, _shapes_of(expr, holds))
        if len(expr.args) == 1:
            is_plain_to_see = not holds and vocabulary.has("empty", expr.op)
            return claim if is_plain_to_see else claim._replace(value=self._offending(subject))
        if not vocabulary.has("class-tests", expr.op):
            term = terms.term(other, "hidden-term")
            if vocabulary.has("name-tests", expr.op) and other.kind != "string":
                term = vocabulary.say("named-by", a=term)
            claim = claim._replace(other=term, other_value=self._offending(other), peer=other)
            return claim._replace(value=self._offending(subject))
        claim = claim._replace(
            other=terms.alternatives(self.facts.items(other)) or terms.term(other, "long-list")
        )
        may_show = vocabulary.has("instance-tests", expr.op) and self.builder.may_read(subject)
        source = self.facts.shown_type(subject) if may_show else None
        return claim._replace(value=ShownValue(expr, source), finding="its-type-is") if source else claim

    def _offending(self, expr: Expr) -> ShownValue | None:
        """Returns the value to show for a test's operand, if there is one.

        A whole object may be huge, or in no state to be printed. Its type or its shape is neither.
        """
        if self.terms.is_constant(expr):
            return None
        is_attribute = expr.kind == "method" and bool(self.terms.measure(expr))
        return self.builder.shown_value(expr, may_be_object=is_attribute)

    def _of_meaning(self, meaning: Meaning, expr: Expr, holds: bool) -> Claim:
        """Turns what NameReader found in a name into a claim, with the values worth showing."""
        subject, key, words, other, agent, is_negated = meaning
        positive = holds != is_negated
        predicate = fill(self.words.predicates[key], {"words": words, "a": agent, "b": "{b}"})
        claim = Claim(
            subject, predicate, positive, (*_shapes_of(expr, holds), key if positive else f"not {key}")
        )
        if key == "cast":
            is_indirect = subject.kind == "unary" and subject.op in ("&", "*")
            subject = subject.args[0] if is_indirect else subject
            return claim._replace(subject=subject, finding="it-is-not" if positive else "it-is")
        if other:
            claim = claim._replace(
                other=self.terms.code(other, "hidden-term"), other_value=self._offending(other), peer=other
            )
        if positive and key in ("have-named", "hold") and subject.text != "this":
            named = self.terms.with_value(claim.other, claim.other_value)
            if other and claim.other_value and other.kind == "name":  # "The attribute 'axis'" needs no label.
                named = self.terms.value(claim.other_value)
            fields = {"a": self.terms.code(subject), "b": named, "words": words}
            return self.builder.with_failure(claim, f"{key}, failure", **fields)
        # "id should be a leaf, but it is 5" would make no sense.
        is_handle = self.words.has("handles", self.terms.last_word(subject))
        is_about_thing = (
            key in ("be-at", "be-in") or (key == "be" and " " in words) or (key == "exist" and not positive)
        )
        return claim if is_handle and is_about_thing else claim._replace(value=self._offending(subject))

    def _by_type(self, expr: Expr, holds: bool, category: Category) -> Claim:
        """Returns the claim for a value whose name tells nothing, such as "non-zero" for a number."""
        builder, no = self.builder, "" if holds else "not-"
        if expr.kind == "binary" and expr.op == "&" and category != "bool":
            flags, mask = expr.args[::-1] if self.terms.is_constant(expr.args[0]) else expr.args
            if category == "integer" or self.terms.is_constant(mask):
                claim = builder.says(flags, f"{no}bits", True, self.terms.code(mask))
                return claim._replace(value=builder.shown_value(flags), noun="value")
        if category in ("integer", "number") or (expr.kind == "binary" and expr.op == "%"):
            # A cast of an unknown type may be what made it zero, so the sentence keeps the cast.
            is_opaque = expr.kind == "cast" and self.facts.category(expr.args[0]) == "unknown"
            subject = Expr("other", expr.text) if is_opaque else expr
            claim = builder.says(subject, f"{no}non-zero")._replace(noun="value")
            return claim if holds else claim._replace(value=builder.shown_value(expr))
        if category in ("text", "container"):
            return builder.says(expr, "empty", not holds)
        if expr.kind in ("call", "method"):
            return self._of_result(expr, holds, category)
        if category == "optional":
            return builder.says(expr, "value", holds)
        name = name_of(expr)
        if not self.terms.is_plain(name) or expr.kind in ("binary", "other"):
            return builder.says(expr, f"{no}true", case="condition")._replace(noun="condition")
        if category == "truthy" and self.words.names_flag(name) and len(words_of(name)) == 1:
            # `upper` or `pending` may as well be a string or a list.
            return builder.says(expr, f"{no}truthy")
        if category == "bool" or (category not in ("object", "other") and self.words.names_flag(name)):
            return builder.says(expr, f"{no}true")._replace(noun="flag" if name else "value")
        if category != "truthy":
            return builder.says(expr, f"{no}true", case="any type")
        return builder.says(expr, f"{no}truthy", case=self.words.sort_of(name))

    def _of_result(self, expr: Expr, holds: bool, category: Category) -> Claim:
        """Makes the claim for a call whose name says nothing that can be put into words."""
        says, no, call = self.builder.says, "" if holds else "not-", call_in(expr)
        name = call.name if call else ""
        is_getter = any(self.words.has("get", word) for word in words_of(name)[:1])
        if category == "optional" or (category != "bool" and name in self.words.tables["lookups"]):
            claim = says(expr, "value", holds)
        elif category == "bool" or self.words.names_flag(name):
            claim = says(expr, f"{no}true")
        elif category == "truthy":
            held = name_of(expr.args[0]) if len(expr.args) == 1 and self.words.has("get", name) else name
            sort = self.words.sort_of(held) if is_getter else "flag"
            claim = says(expr, f"{no}true") if sort == "flag" else says(expr, f"{no}truthy", case=sort)
        else:
            is_thing = is_getter or (expr.text.endswith("()") and self.words.names_one(name))
            claim = says(expr, f"{no}true", case="any type" if is_thing else "any result")
        return claim._replace(noun="result", shapes=(*_shapes_of(expr, holds), *claim.shapes))
