"""Names an expression in a sentence, as short code or as a phrase such as "the size of rows"."""

import re
from functools import cached_property
from typing import Literal, NamedTuple

from macromigrate.expr import Expr
from macromigrate.ruleset.tables import fill
from macromigrate.wording.calls import call_in, key_in, keys_of
from macromigrate.wording.claims import ShownValue
from macromigrate.wording.facts import Facts
from macromigrate.wording.vocabulary import Vocabulary, snake_case, words_of

# These two mark places in a sentence that is being built. No file can hold them.
VALUE = chr(0xD800)  # It stands on both sides of the source of a value.
CODE = chr(0xD801)  # It stands before code, which keeps its case at the start of a sentence.
# Without parentheses, these would run into the words around them.
_LOOSEST = ("assignment_expression", "comma_expression", "?", "in", "not in", "is", "is not")
_PLAIN_STRING = re.compile(r'"(?P<content>[^"\'\\]*)"')
_BREAK_AT_BRACKET = re.compile(
    r"""  (?<=[(\[{]) \n \s*        # After an opening one,
        | ,? \n \s* (?=[)\]}])      # or before a closing one, with any trailing comma.
    """,
    re.X,
)
_LONG_NAME = 28
_LONG_TERM = 44
_MAX_TERM = 120
_LONG_PLACE = 40
_MOST_CHOICES = 6


# A sentence starts in one of three ways. The next is tried if a target's first literal would be too short.
# `wordy` starts with plain words and names the operation last. `bare` starts with the subject's code.
Opening = Literal["usual", "wordy", "bare"]


class Measure(NamedTuple):
    """Holds a phrase such as "the size of rows", whose holder is `rows` and template `the size of {a}`."""

    template: str
    holder: str

    @property
    def phrase(self) -> str:
        return fill(self.template, {"a": self.holder})

    def noun(self, vocabulary: Vocabulary) -> str:
        """Returns `size` or `number of rows`, or nothing if the holder cannot be said to have it."""
        before, _, after = vocabulary.subjects["attribute"].partition("{words}")
        noun = self.template.removeprefix(before).removesuffix(after)
        is_count = noun.startswith(vocabulary.name("number", words=""))
        is_owned = is_count or vocabulary.has("attributes", noun.rpartition(" ")[2])
        return noun if is_owned and before + noun + after == self.template else ""


class Terms:
    """Names the expressions of one check, and the function around it."""

    def __init__(self, vocabulary: Vocabulary, facts: Facts, opening: Opening = "usual") -> None:
        self.words = vocabulary
        self.facts = facts
        self.opening = opening
        self.is_wordy = opening == "wordy"

    @cached_property
    def operation(self) -> str:
        """This is the function's name, or "" if it is so long that it has to go after the sentence."""
        return "" if len(self.facts.operation.name) > _LONG_NAME else self.function

    @cached_property
    def function(self) -> str:
        """Names the function around the check as its callers know it."""
        name, owner, arguments = self.facts.operation
        if arguments:
            return self.words.say("test", a=".".join(arguments)) if self.words.has("tests", name) else ""
        if owner and name.removeprefix("~") == owner:
            return self.words.say("constructor" if name == owner else "destructor", a=owner)
        is_vague = not name.isidentifier() or len(words_of(name)) < 3
        return f"{owner}::{name}" if owner and (is_vague or len(owner + name) < _LONG_PLACE) else name

    def place(self, key: str = "place") -> str:
        """Returns words such as ` in Canvas::Resize`, or "" if the function is not named in the clause."""
        return self.words.say(key, a=self.operation) if self.operation else ""

    def bare(self, expr: Expr) -> Expr:
        """Returns the expression without the casts and wrappers that are only there for the compiler."""
        while len(expr.args) == 1 and (
            expr.kind == "cast"
            or (expr.kind == "call" and self.words.has("wrappers", expr.op.removeprefix("std::")))
        ):
            inner = self.facts.category(expr.args[0])
            if inner != "bool" if expr.op == "bool" else expr.kind == "cast" and inner == "number":
                break  # It may change the value.
            if expr.kind == "cast" and inner == "integer" and self._may_cut(expr):
                break
            if expr.text.startswith("reinterpret_cast") and inner != "pointer":
                break
            expr = expr.args[0]
        return expr

    def _may_cut(self, cast: Expr) -> bool:
        """Says whether a cast may change an integer's value.

        `(int)big` may be 0 where `big` is not. A size or a constant is taken to fit.
        """
        inner = cast.args[0]
        return self.facts.may_narrow(cast) and not (self.is_constant(inner) or self.measure(inner))

    def is_made_of_literals(self, expr: Expr) -> bool:
        """Says whether it is like `(int)-1`, `size_t(0)` or `64 * 1024`."""
        is_conversion = expr.kind == "call" and self.words.has("scalars", expr.op.removeprefix("std::"))
        if expr.args and (is_conversion or expr.kind in ("binary", "unary", "cast")):
            return all(map(self.is_made_of_literals, expr.args))
        return expr.is_literal

    def is_constant(self, expr: Expr) -> bool:
        if self.is_made_of_literals(expr):
            return True
        text = self.bare(expr).text
        return self.words.is_constant(text) and self.is_plain(text)

    def is_plain(self, source: str) -> bool:
        """Says whether the source means what it says, which a #define's parameter does not."""
        return self.facts.spelled(source) == source

    def quote(self, source: str, if_long: str = "long-term") -> str:
        """Returns source text as a sentence may hold it, or the phrase `if_long` if it is too long."""
        if not source.isprintable():
            source = _on_one_line(source)
        if len(source) > _MAX_TERM or not source.isprintable():
            return self.words.sentences[if_long]
        spelled = self.facts.spelled(source)
        if spelled in self.words.lists["function-words"]:
            return CODE + self.words.say("as-code", a=spelled)
        if '"' in spelled and "'" not in spelled and "\\" not in spelled:  # They would need backslashes.
            spelled = _PLAIN_STRING.sub(r"'\g<content>'", spelled)
        return CODE + spelled if spelled else self.words.sentences["hidden-term"]

    def code(self, expr: Expr, if_long: str = "long-term") -> str:
        """Returns an expression as short code, without the casts that only the compiler needs."""
        return self.quote(_shortened(self.bare(expr)), if_long)

    def value(self, shown: ShownValue) -> str:
        """Returns the mark that stands for a value in a sentence, in quotes if the value is text."""
        marked = VALUE + shown.source + VALUE
        return self.words.say("quoted", value=marked) if shown.is_text else marked

    def with_value(self, term: str, shown: ShownValue | None) -> str:
        """Returns `need (5)`, or `5 (the size of rows)`."""
        if shown is None:
            return term
        is_name = term.startswith(CODE) and " " not in term
        key = "name-and-value" if is_name and len(term) <= _LONG_NAME else "value-and-phrase"
        return self.words.say(key, a=term, value=self.value(shown))

    def call(self, expr: Expr) -> str:
        return self.words.name("call", a=self._callee(expr)) if self.is_wordy else self._callee(expr)

    def _callee(self, expr: Expr) -> str:
        """Returns `Parse` or `file.Read`. A constant argument is kept, to tell a call from its neighbours."""
        call = call_in(expr)
        if call is None or not call.arguments or self.words.has("get", call.name):
            return self.code(expr)
        name = _called(expr)
        for index, argument in enumerate(call.arguments[:2]):
            is_telling = argument.kind == "string" or (argument.kind == "name" and self.is_constant(argument))
            if is_telling and len(argument.text) < _LONG_TERM:
                before, after = "..., " if index else "", ", ..." if call.arguments[index + 1 :] else ""
                return self.quote(f"{name}({before}{argument.text}{after})")
        return self.quote(name)

    def term(self, expr: Expr, if_long: str = "long-term") -> str:
        """Returns a phrase such as `the size of x` if there is one, and otherwise the code."""
        return self.measure(self.bare(expr)) or self.code(expr, if_long)

    def measure(self, expr: Expr) -> str:
        """Returns `the size of rows` for `rows.size()`, or "" if the expression measures nothing."""
        measure = self._measure(expr, may_count=True)
        return measure.phrase if measure else ""

    def _measure(self, expr: Expr, may_count: bool) -> Measure | None:
        """Reads `rows.size()` as the size of rows, or if it `may_count` them, as the number of rows."""
        if not expr.args or expr.args[0].text == "this" or not self.is_plain(expr.op):
            return None
        if len(expr.args) == 2:
            return self._dimension(expr)
        measures, inner = self.words.tables["measures"], expr.args[0]
        key = key_in(measures, expr)
        if key and (expr.kind != "call" or key == keys_of(expr)[0]):  # `Type(x)` may make one.
            for inner_key in keys_of(inner) if len(inner.args) == 1 else ():
                if nested := measures.get(f"{key} of {inner_key}"):
                    return Measure(nested, self.code(inner.args[0]))
            if may_count and (plural := measures.get(f"{key}, plural")) and self._is_list_of_its_name(inner):
                return Measure(plural, CODE + self.words.without_member_marks(inner.text))
            return Measure(measures[key], self.code(inner))
        return self._attribute(expr) if expr.kind == "method" else None

    def pair(self, first: Expr, second: Expr, may_count: bool = True) -> tuple[Measure, Measure] | None:
        """Returns the two measures if they are of one kind, as `a.size()` and `b.size()` are."""
        for counts in (True, False) if may_count else (False,):
            one = self._measure(self.bare(first), counts)
            other = self._measure(self.bare(second), counts) if one else None
            is_named = one and other and one.holder.startswith(CODE) and other.holder.startswith(CODE)
            if one and other and is_named and one.template == other.template:
                return one, other
        return None

    def _is_list_of_its_name(self, expr: Expr) -> bool:
        """Says whether it is a container whose name says what it holds, as `layers` is.

        The size of a matrix called `points` is not the number of points.
        """
        return (
            expr.kind == "name"
            and self.words.names_many(expr.text)
            and self.is_plain(expr.text)
            and self.facts.category(expr) in ("container", "truthy")
        )

    def _dimension(self, expr: Expr) -> Measure | None:
        """Reads `x.shape[1]`, `x.shape()[1]` or `x.stride(1)`."""
        sizes, index = (expr.args[0] if expr.kind == "index" else expr), expr.args[1]
        if sizes.kind not in ("member", "method") or not index.text.isdigit() or sizes.args[0].text == "this":
            return None
        for key, listed in (("dimension", "dimensions"), ("stride", "strides")):
            if self.words.has(listed, sizes.op) and (sizes is expr or len(sizes.args) == 1):
                return Measure(self.words.name(key, a="{a}", b=index.text), self.code(sizes.args[0]))
        return None

    def _attribute(self, getter: Expr) -> Measure | None:
        """Reads a getter as a measure.

        `camera.Width()` is the width of camera, and `a.num_rows()` the number of rows of a.
        """
        vocabulary, words = self.words, words_of(getter.op)
        if not getter.op.isidentifier() or not words:
            return None
        if len(words) > 1 and vocabulary.has("get", words[0]):
            words = words[1:]
        if len(words) > 1 and words[0] == self.last_word(getter.args[0]):  # It is `image.ImageId()`.
            words = words[1:]
        if len(words) > 1 and vocabulary.has("count-words", words[0]) and vocabulary.is_plural(words[-1]):
            phrase = vocabulary.name("number", words=vocabulary.phrase(words[1:]))
        elif vocabulary.has("attributes", words[-1]) and all(map(vocabulary.is_noun, words[:-1])):
            phrase = vocabulary.phrase(words)
        else:
            return None
        return Measure(vocabulary.name("attribute", words=phrase, a="{a}"), self.code(getter.args[0]))

    def alternatives(self, choices: list[Expr]) -> str:
        """Returns `list or tuple` if the choices are few and short, and otherwise nothing."""
        named = [self.code(choice) for choice in choices[: _MOST_CHOICES + 1]]
        is_short = sum(map(len, named)) <= _MAX_TERM and all(name.startswith(CODE) for name in named)
        return self.words.listed("or", named) if is_short and 0 < len(named) <= _MOST_CHOICES else ""

    def last_word(self, expr: Expr) -> str:
        """Returns the last word of the expression's name in lower case: `id` for `node.ImageId`."""
        return snake_case(name_of(self.bare(expr))).rstrip("_0123456789").rpartition("_")[2]


def name_of(expr: Expr) -> str:
    """Returns `size` for `size`, `ns::size` and `box.size`, and nothing for other expressions."""
    return expr.text.rpartition(":")[2] if expr.kind == "name" else expr.op if expr.kind == "member" else ""


def pointee(pointer: Expr) -> Expr:
    is_tight = pointer.kind in ("name", "member", "method", "call", "index")
    return Expr("unary", f"*{pointer.text}" if is_tight else f"*({pointer.text})", "*", (pointer,))


def receiver_of(call: Expr) -> Expr:
    """Returns `*p` for `p->get()`, and `x` for `x.get()`."""
    return pointee(call.args[0]) if call.by_arrow else call.args[0]


def _on_one_line(source: str) -> str:
    """Joins the lines of the source, unless it may hold a comment."""
    if "#" in source or "//" in source:
        return source
    return re.sub(r"\s*\n\s*", " ", _BREAK_AT_BRACKET.sub("", source))


def _shortened(expr: Expr) -> str:
    """Drops a number's suffix, the start of a long chain and the arguments of a long call."""
    if expr.kind == "number":
        text = expr.text.rstrip("uUlL")
        return text.rstrip("fF").removesuffix(".") if "x" not in text.lower() else text
    text = f"({expr.text})" if expr.op in _LOOSEST else expr.text.replace("this->", "")
    if len(text) <= _LONG_TERM and "\n" not in text:
        return text
    if expr.kind == "member":
        return _step(expr.args[0]) + _link(expr) + expr.op
    # In `all(a == b)` the argument is what matters.
    is_wrapper = len(expr.args) == 1 + (expr.kind == "method") and expr.args[-1].kind == "binary"
    if expr.kind in ("call", "method") and not (is_wrapper and len(text) <= _MAX_TERM):
        return _called(expr) + ("()" if text.endswith("()") else "(...)")
    return text


def _called(call: Expr) -> str:
    if call.kind == "call":
        return call.op
    return (_step(call.args[0]) + _link(call) + call.op).replace("this->", "")


def _link(member: Expr) -> str:
    return "->" if member.by_arrow else "."


def _step(holder: Expr) -> str:
    """Spells what stands before a chain's last dot: all of it if it is short, or else its own last step."""
    if holder.kind in ("unary", "binary", "cast") or holder.op in _LOOSEST:
        return f"({holder.text})"
    if len(holder.text) <= _LONG_NAME or holder.kind not in ("member", "method", "call"):
        return holder.text
    if holder.kind != "call" and holder.args[0].kind == "name" and len(holder.text) <= _LONG_TERM:
        return holder.text
    if holder.kind == "member":
        return holder.op
    return holder.op + ("()" if holder.text.endswith("()") else "(...)")
