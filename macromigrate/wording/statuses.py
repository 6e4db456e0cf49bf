"""Reads the conditions that ask whether a call succeeded, as its name or the constant's name shows."""

from macromigrate.expr import Expr
from macromigrate.wording.builder import ClaimBuilder
from macromigrate.wording.calls import CallParts, call_in, keys_of
from macromigrate.wording.claims import Claim
from macromigrate.wording.facts import Category
from macromigrate.wording.vocabulary import words_of

# Each comparison tests the success of the system calls in one word list.
_SYSTEM_CALLS = {
    ("==", "0"): "zero-calls",
    (">=", "0"): "negative-calls",
    ("!=", "-1"): "negative-calls",
    (">", "-1"): "negative-calls",
}


class StatusReader:
    def __init__(self, builder: ClaimBuilder) -> None:
        self.builder = builder
        self.terms = builder.terms
        self.words = builder.words
        self.facts = builder.facts

    def is_system(self, call: CallParts, key: str) -> bool:
        """Says whether the word list `key` has this free function, or its prefix, such as `pthread_`."""
        listed, prefix = self.words.lists[key], call.name[: call.name.find("_") + 1]
        return not call.receiver and (call.name in listed or prefix in listed)

    def is_action(self, call: CallParts) -> bool:
        """Says whether the call's name says that it does something.

        `Parse`, `try_lock` and `StringToType` are actions. `load_finished` and `UpdateIsDue` are not.
        """
        vocabulary, words = self.words, words_of(call.name)
        if not words or any(vocabulary.has(key, word) for word in words for key in ("be", "have", "can")):
            return False
        if len(words) > 1 and vocabulary.is_adjective(words[-1]) and not vocabulary.has("actions", words[-1]):
            return vocabulary.has("causatives", words[0])
        converts = len(words) > 2 and vocabulary.has("conversions", words[1]) and vocabulary.is_noun(words[0])
        return converts or vocabulary.has("actions", words[0])

    def succeeds(self, expr: Expr, is_system: bool = False) -> Claim:
        """Claims that a call should succeed."""
        claim = self.builder.says(expr, "succeed")
        shapes = (*keys_of(expr), *(("system-call",) if is_system else ()), "succeed")
        claim = claim._replace(noun="call", shapes=shapes)
        return self.builder.with_failure(claim, "succeed, failure", a=self.terms.call(expr))

    def of_truth(self, expr: Expr, call: CallParts, holds: bool, category: Category) -> Claim | None:
        """Reads `Parse(text)` or `!fseek(file, 0, SEEK_SET)`. In Python a false result may just be empty."""
        if category in ("integer", "unknown"):
            if self.is_system(call, "zero-calls"):
                return None if holds else self.succeeds(expr, is_system=True)
            if self.is_system(call, "negative-calls"):
                return None
        if category not in ("bool", "unknown") or not self.is_action(call):
            return None
        # `options.save_model()` and `node.start()` may be getters.
        words = words_of(call.name)
        may_be_getter = not call.arguments and call.name.islower() and (len(words) > 1 or category != "bool")
        if may_be_getter and not self.words.has("attempts", words[0]):
            return None
        if holds:
            return self.succeeds(expr)
        # `!Init()` of unknown type may test for 0, and `!CheckNan(x)` wants nothing to go wrong.
        is_attempt = category == "bool" and not self.words.has("inquiries", words[0])
        return self.builder.says(expr, "succeed", False)._replace(noun="call") if is_attempt else None

    def of_ok(self, status: Expr) -> Claim | None:
        """Reads `file.Close().ok()`."""

        def acted(value: Expr) -> Claim | None:
            call = call_in(value)
            return self.succeeds(value) if call and self.is_action(call) else None

        return self.builder.directly_or_by_origin(status, acted)

    def opened(self, claim: Claim) -> Claim:
        """Adds the file's name to a claim that a stream is open, if the stream has just been made for it."""

        def made(value: Expr) -> Claim | None:
            path = self.path_in(value) if value.op == claim.subject.text else ""
            return self.builder.with_failure(claim, "true, failure to open", a=path) if path else None

        return self.builder.by_origin(claim.subject, made) or claim

    def path_in(self, call: Expr) -> str:
        """Returns the value of `path` in `fopen(path.c_str(), mode)`, or nothing if it cannot be shown."""
        if call.kind != "call" or not call.args:
            return ""
        path = call.args[0]
        if path.kind == "method" and self.words.has("text-views", path.op):
            path = path.args[0]
        if path.kind == "string":
            return self.terms.code(path)
        shown = self.builder.shown_value(path)
        return self.terms.value(shown) if shown and shown.is_text else ""

    def of_comparison(self, operator: str, left: Expr, right: Expr) -> Claim | None:
        """Reads `pthread_join(t, 0) == 0`, `open(path) >= 0`, or `rc == kOk` after `rc = Run()`."""
        builder, terms = self.builder, self.terms
        key = _SYSTEM_CALLS.get((operator, right.text), "")
        if not key and not (operator == "==" and self._names_success(right)):
            return None

        def failed(value: Expr) -> Claim | None:
            call = call_in(value)
            if call is None or not terms.is_plain(value.op):
                return None
            is_system = self.is_system(call, key) if key else not call.receiver and call.name[0].islower()
            if not (is_system or self._reports_status(call, key, left)):
                return None
            claim = self.succeeds(value, is_system)
            if key == "negative-calls":
                return claim
            returns = builder.says(value, "return", True, terms.code(right))
            return returns._replace(noun="call", shapes=claim.shapes)

        claim = builder.directly_or_by_origin(left, failed)
        if claim is None:
            return None
        value = builder.shown_value(left) if operator != "!=" or self.facts.must_show(left) else None
        claim = claim._replace(value=value, finding="it-returned")
        if not value and not claim.other:
            return claim
        case = "failure" if not value else "failure with value" if claim.other else "failure with code"
        wanted = terms.with_value(
            claim.other, builder.shown_value(right) if self.facts.must_show(right) else None
        )
        fields = {
            "a": terms.call(claim.subject),
            "b": wanted,
            "value": terms.value(value) if value else "",
        }
        return builder.with_failure(claim, f"return, {case}", **fields)

    def _names_success(self, expr: Expr) -> bool:
        return self.terms.is_constant(expr) and self.words.has("successes", self.terms.last_word(expr))

    def _reports_status(self, call: CallParts, key: str, tested: Expr) -> bool:
        """Says whether the call's result says if it succeeded.

        0 is success only for a variable such as `rc`, and not from `Read`, which may give a count.
        """
        if not self.is_action(call):
            return False
        if not key:
            return True
        is_status = tested.kind == "name" and self.words.has("statuses", self.terms.last_word(tested))
        return key == "zero-calls" and is_status and not self.words.has("producers", words_of(call.name)[0])
