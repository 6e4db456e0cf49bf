"""The one sentence generator: says what a condition expected, in the words of rules/wording.toml."""

import re
from functools import cache
from typing import Protocol

from macromigrate.model import COMPARISONS, Expr, Part
from macromigrate.ruleset.tables import Wording, fill

_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
# Comparisons of a count that only ask whether there is anything.
_MEANS_SOME = {(">", "0"): True, ("!=", "0"): True, (">=", "1"): True, ("==", "0"): False}
_LOOSEST = ("assignment_expression", "comma_expression", "?")
_LONG_TERM = 56
_MAX_TERM = 120
_MAX_CLAUSES = 4

Received = tuple[tuple[str, str | None], ...]
Sentence = tuple[list[Part], str]  # With its shape, which is a key of the table of error kinds.


class Facts(Protocol):
    """What a language knows about the expressions of one check."""

    def spelled(self, source: str) -> str:
        """How a sentence writes this piece of source. Empty if it must not be repeated."""

    def truth_predicate(self, expr: Expr) -> str:
        """The key of the predicate that says what it means for `expr` to be true."""

    def shown(self, expr: Expr, other: Expr | None) -> str | None:
        """Source that prints `expr` harmlessly, or None. `other` is what it is compared with."""

    def shown_type(self, expr: Expr) -> str | None:
        """Source that prints the name of the type of `expr` harmlessly, or None."""


class Clause:
    """`received` pairs each term whose value is worth telling with the source that shows it, if any."""

    def __init__(
        self, subject: str, predicate: str, positive: bool, shape: str, received: Received = ()
    ) -> None:
        self.subject = subject
        self.predicate = predicate
        self.positive = positive
        self.shape = shape
        self.received = received


def error_kind(wording: Wording, shape: str, setting: str | None, default: str) -> str:
    if setting == "auto":
        return wording["kinds"].get(shape) or default
    return setting or default


def _flatten(expr: Expr, operator: str) -> list[Expr]:
    if expr.kind == "binary" and expr.op == operator:
        return [term for arg in expr.args for term in _flatten(arg, operator)]
    return [expr]


def _shortened(expr: Expr) -> str:
    """The expression as written, less a number's suffix and the arguments of a long call."""
    if expr.kind == "number":
        return expr.text.rstrip("uUlL")
    text = f"({expr.text})" if expr.op in _LOOSEST else expr.text
    if expr.kind in ("call", "method") and (len(text) > _LONG_TERM or "\n" in text):
        receiver = len(expr.args[0].text) if expr.kind == "method" else 0
        opening = text.find("(", text.find(expr.op, receiver))
        if opening > 0 and not text.endswith("()"):
            return text[:opening] + "(...)"
    return text


@cache
def _around_values(template: str) -> list[tuple[str, str]]:
    """Each stretch of a sentence, with the field of the value that follows it. The last has none."""
    pieces = re.split(r"\{(value|other)\}", template)
    return list(zip(pieces[::2], [*pieces[1::2], ""], strict=True))


class Describer:
    def __init__(self, wording: Wording, facts: Facts, shows_part: bool = True) -> None:
        self.shows_part = shows_part
        self.wording = wording
        self.sentences = wording["sentences"]
        self.facts = facts

    def describe(self, condition: Expr | None, holds: bool = True) -> Sentence:
        """Say that `condition` was expected to hold, or not to. None is a check that always fails."""
        if condition is None:
            return [Part(self.sentences["unreachable"])], "unreachable"
        while condition.kind == "unary" and condition.op == "not":
            condition, holds = condition.args[0], not holds
        if holds and condition.kind == "binary" and condition.op in ("and", "or"):
            return self._compound(condition)
        clause = self._clause(condition, holds)
        return self.sentence(self._spell(clause), clause.shape, clause.received)

    def sentence(self, clause: str, shape: str, received: Received) -> Sentence:
        shown = [pair for pair in received if pair[1]]
        if not shown or (len(shown) < len(received) and not self.shows_part):
            return [Part(fill(self.sentences["expected"], {"clause": clause}))], shape
        key = "observed" if len(shown) < len(received) else "received" if len(shown) == 1 else "received-two"
        fields, values = {"clause": clause, "a": shown[0][0]}, {"value": shown[0][1], "other": shown[-1][1]}
        parts = []
        for text, field in _around_values(self.sentences[key]):
            parts.append(Part(fill(text, fields) if "{" in text else text))
            if field:
                parts.append(Part(values[field] or "", True))
        return parts, shape

    def term(self, expr: Expr) -> str:
        if len(expr.args) == 1:
            if expr.kind == "cast":  # It is there for the compiler, not for the reader.
                return self.term(expr.args[0])
            measures, key, inner = self.wording["measures"], self._key(expr), expr.args[0]
            if len(inner.args) == 1 and (nested := measures.get(f"{key} of {self._key(inner)}")):
                return fill(nested, {"a": self.term(inner.args[0])})
            if key in measures:
                return fill(measures[key], {"a": self.term(inner)})
        text = expr.text if expr.kind == "name" else _shortened(expr)
        return (
            self.sentences["long-term"]
            if len(text) > _MAX_TERM or not text.isprintable()
            else self.facts.spelled(text) or self.sentences["hidden-term"]
        )

    @staticmethod
    def _key(expr: Expr) -> str:
        """How the wording names a use: `.shape`, `.size()`, `.count(_)`, and for functions `len()`."""
        if expr.kind == "member":
            return "." + expr.op
        if expr.kind not in ("method", "call") or not 1 <= len(expr.args) <= 2:
            return ""
        name = "." + expr.op.partition("<")[0] if expr.kind == "method" else expr.op.removeprefix("std::")
        return name + ("()" if len(expr.args) == 1 else "(_)")

    def _spell(self, clause: Clause) -> str:
        template = self.sentences["clause" if clause.positive else "negative-clause"]
        return fill(template, {"a": clause.subject, "predicate": clause.predicate})

    def _says(self, subject: Expr, key: str, positive: bool, other: str = "") -> Clause:
        predicate = fill(self.wording["predicates"][key], {"b": other})
        return Clause(self.term(subject), predicate, positive, key if positive else f"not {key}")

    def _relates(self, subject: Expr, key: str, positive: bool, other: Expr) -> Clause:
        """A clause about two values, both of which are worth showing."""
        term = self.term(other)
        clause = self._says(subject, key, positive, term)
        clause.received = ((clause.subject, self._shown(subject, other)),)
        if not other.is_literal:
            clause.received += ((term, self._shown(other, subject)),)
        return clause

    def _shown(self, expr: Expr, other: Expr) -> str | None:
        source = self.facts.shown(expr, other)
        return None if source and "(" in other.text and self._may_have_changed(expr, other) else source

    def _may_have_changed(self, expr: Expr, other: Expr) -> bool:
        """Whether a call in `other` is given a variable that `expr` reads."""
        measures = self.wording["measures"]
        calls = [part for part in other.walk() if part.kind in ("call", "method")]
        given = {part.text for call in calls if self._key(call) not in measures for part in call.walk()}
        return bool(given) and any(part.kind == "name" and part.text in given for part in expr.walk())

    def _clause(self, expr: Expr, holds: bool) -> Clause:
        if expr.kind == "unary" and expr.op == "not":
            return self._clause(expr.args[0], not holds)
        if expr.kind == "binary":
            if expr.op in COMPARISONS:
                return self._comparison(expr.op, expr.args[0], expr.args[1], holds)
            if expr.op in ("is", "is not", "in", "not in"):
                key = "is" if "is" in expr.op else "in"
                return self._says(expr.args[0], key, holds != ("not" in expr.op), self.term(expr.args[1]))
        if self._key(expr) in self.wording["counts"]:
            return self._some(expr, holds)
        if state := self._state(expr, holds):
            return state
        key = self.facts.truth_predicate(expr)
        if key == "not-null":
            return self._says(expr, "null", not holds)
        if not holds and f"not-{key}" in self.wording["predicates"]:
            return self._says(expr, f"not-{key}", True)
        return self._says(expr, key, holds)

    def _state(self, expr: Expr, holds: bool) -> Clause | None:
        """A call whose name says what it tests, such as `file.is_open()`."""
        key = self._key(expr)
        template = self.wording["states"].get(key)
        if template is None:
            return None
        subject = self.term(expr.args[0])
        predicate = fill(template, {"b": self.term(expr.args[-1])})
        received = ((subject, self.facts.shown_type(expr.args[0])),) if key == "isinstance(_)" else ()
        return Clause(subject, predicate, holds, key if holds else f"not {key}", received)

    def _some(self, count: Expr, holds: bool) -> Clause:
        if len(count.args) == 2:
            return self._says(count.args[0], "contains", holds, self.term(count.args[1]))
        clause = self._says(count.args[0], "empty", not holds)
        if not holds:
            clause.received = ((self.term(count), self.facts.shown(count, None)), ("", None))
        return clause

    def _comparison(self, operator: str, left: Expr, right: Expr, holds: bool) -> Clause:
        if left.is_literal and not right.is_literal:
            operator, left, right = _MIRRORED[operator], right, left
        literal = right.text.rstrip("uUlL") if right.kind == "number" else ""
        if (operator, literal) in _MEANS_SOME and self._key(left) in self.wording["counts"]:
            return self._some(left, holds == _MEANS_SOME[operator, literal])
        if operator in ("==", "!="):
            equal = holds == (operator == "==")
            if special := self._equality(left, right, literal, equal):
                return special
            if not equal and right.is_literal:
                return self._says(left, "non-zero" if literal == "0" else "!=", True, self.term(right))
            operator, holds = "==" if equal else "!=", True
        if len(left.text) > _LONG_TERM and self.term(left) == self.term(right):
            left, right = Expr("other", left.text), Expr("other", right.text)  # They differ in what was cut.
        clause = self._relates(left, operator, holds, right)
        if operator == "<" and self._key(right) in self.wording["counts"]:
            clause.shape = "index"
        return clause

    def _equality(self, left: Expr, right: Expr, literal: str, equal: bool) -> Clause | None:
        """The comparisons that are idioms for something else."""
        if right.kind == "null":
            return self._says(left, "is" if right.text == "None" else "null", equal, self.term(right))
        if right.kind == "bool" and self.facts.truth_predicate(left) == "true":
            return self._clause(left, equal == (right.text.lower() == "true"))
        if literal == "0" and left.kind == "binary" and left.op == "%":
            return self._relates(left.args[0], "multiple", equal, left.args[1])
        is_end = right.kind == "method" and right.op in ("end", "cend")
        if not (is_end or right.text.endswith("::npos")):
            return None
        if left.kind == "method" and left.op == "find" and len(left.args) == 2:
            return self._says(left.args[0], "contains", not equal, self.term(left.args[1]))
        if is_end and left.op == "std::find" and len(left.args) == 3:
            return self._says(right.args[0], "contains", not equal, self.term(left.args[2]))
        if is_end:
            return self._says(left, "end" if equal else "element", True, self.term(right.args[0]))
        return None

    def _compound(self, expr: Expr) -> Sentence:
        terms = _flatten(expr, expr.op)
        if expr.op == "and" and len(terms) == 2 and (interval := self._interval(*terms)):
            return interval
        if len(terms) > _MAX_CLAUSES or any(term.op in ("and", "or") for term in terms):
            return self.sentence(self._spell(self._says(expr, "true", True)), "true", ())
        clauses = [self._clause(term, True) for term in terms]
        first = clauses[0]
        if any(clause.subject != first.subject or not clause.positive for clause in clauses):
            return self.sentence(
                self._list(expr.op, [self._spell(clause) for clause in clauses]), expr.op, ()
            )
        # One subject: "to equal 1 or 3". Only the first clause is sure to have been evaluated.
        verb = first.predicate.partition(" ")[0] + " "
        predicates = [first.predicate, *(clause.predicate.removeprefix(verb) for clause in clauses[1:])]
        if not all(clause.predicate.startswith(verb) for clause in clauses):
            for clause in clauses[1:]:
                clause.subject = ""
            predicates[1:] = [self._spell(clause).strip() for clause in clauses[1:]]
        first.predicate = self._list(expr.op, predicates)
        return self.sentence(self._spell(first), expr.op, first.received[:1])

    def _list(self, operator: str, items: list[str]) -> str:
        return fill(self.sentences[operator], {"a": self.sentences["comma"].join(items[:-1]), "b": items[-1]})

    def _interval(self, first: Expr, second: Expr) -> Sentence | None:
        """`low <= x && x < high`, written in any direction."""
        if any(term.kind != "binary" or term.op not in ("<", "<=", ">", ">=") for term in (first, second)):
            return None
        for lower, upper in ((first, second), (second, first)):
            low, subject = lower.args if "<" in lower.op else lower.args[::-1]
            again, high = upper.args if "<" in upper.op else upper.args[::-1]
            if subject.text == again.text and not subject.is_literal:
                opening, closing = "[" if "=" in lower.op else "(", "]" if "=" in upper.op else ")"
                bounds = Expr("other", f"{opening}{low.text}, {high.text}{closing}")
                clause = self._says(subject, "range", True, self.term(bounds))
                shown = self.facts.shown(subject, low) or self.facts.shown(subject, high)
                return self.sentence(self._spell(clause), "range", ((clause.subject, shown),))
        return None
