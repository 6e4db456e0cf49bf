"""Turns the name of a test into words: `IsLeaf` is "be a leaf", and `HasKey(k)` "have the key k"."""

from typing import NamedTuple

from macromigrate.expr import Expr
from macromigrate.wording.calls import CallParts
from macromigrate.wording.facts import Facts
from macromigrate.wording.vocabulary import Vocabulary, words_of

Words = tuple[str, ...]
THIS = Expr("name", "this")
_WIDTHS = ("8", "16", "32", "64")


class Meaning(NamedTuple):
    """Holds what a test's name means. `key` picks a predicate, and `words` and `agent` fill its fields."""

    subject: Expr
    key: str
    words: str
    other: Expr | None = None
    agent: str = ""
    is_negated: bool = False


class NameReader:
    """Reads the names of tests. It returns None unless it is sure of the subject and of the grammar."""

    def __init__(self, vocabulary: Vocabulary, facts: Facts) -> None:
        self.words = vocabulary
        self.facts = facts

    def cast(self, call: CallParts, may_be_value: bool) -> Meaning | None:
        """Reads `x.As<Loop>()`, `x.as_tensor()` or `dyn_cast<Loop>(x)`. `x.as<bool>()` is only a value."""
        vocabulary, words = self.words, words_of(call.name)
        if len(call.operands) != 1 or not words:
            return None
        is_test = vocabulary.has("type-tests", call.plain_name)
        if call.template and (is_test or vocabulary.has("casts", call.plain_name)):
            if not (name := self._type_name(call)):
                return None
        elif len(words) > 1 and vocabulary.has("as", words[0]) and not call.template:
            name = vocabulary.phrase(words[1:])
        else:
            return None
        if may_be_value and not is_test and vocabulary.has("scalars", name):
            return None
        is_bare = not call.template and (
            vocabulary.is_adjective(words[-1]) or vocabulary.is_plural(words[-1])
        )
        return Meaning(call.operands[0], "cast", name if is_bare else vocabulary.with_article(name))

    def _type_name(self, call: CallParts) -> str:
        """Returns `Loop` for `As<const ir::Loop*>()`, or nothing if the type has no plain name."""
        named = call.template.replace("const ", "").replace(" const", "").strip("*& ")
        name = named.partition("<")[0].rpartition("::")[2]
        return name if name.isidentifier() and self.facts.spelled(name) == name else ""

    def test(self, call: CallParts, expr: Expr) -> Meaning | None:
        """Reads a call such as `x.IsLeaf()`, `x.HasKey(k)` or `x.CanRead()`, mostly by its first word."""
        vocabulary, words = self.words, words_of(call.name)
        is_of_type = call.template and vocabulary.has("have", call.name) and not call.arguments
        if is_of_type and call.receiver and (name := self._type_name(call)):
            return Meaning(call.receiver, "hold", vocabulary.with_article(name))
        if not words or call.template:
            return None
        first, rest = words[0], words[1:]
        if vocabulary.has("be", first) and rest:
            return self._be(rest, call, expr)
        if vocabulary.has("exist", first) or vocabulary.has("exist", words[-1]):
            return self._exist(rest if vocabulary.has("exist", first) else words[:-1], call)
        if vocabulary.has("have", first) and rest:
            return self._have(rest, self._operands(call, expr))
        if vocabulary.has("can", first) and rest:
            return self._verb("can", rest, call.operands if call.receiver else ())
        if stem := vocabulary.tables["verbs"].get(first):
            return self._verb("verb", (stem, *rest), self._operands(call, expr))
        if call.arguments:
            return None
        if len(words) == 3 and vocabulary.has("can", words[1]) and (operands := self._operands(call, expr)):
            return Meaning(operands[0], "allow", words[2], agent=first)
        words = rest if vocabulary.has("get", first) else words
        is_state = 0 < len(words) <= 2 and vocabulary.is_adjective(words[-1])
        if is_state and (len(words) == 1 or len(words[0]) == 1 or vocabulary.has("prefixes", words[0])):
            return self._be(words, call, expr)
        return None

    def _operands(self, call: CallParts, expr: Expr) -> tuple[Expr, ...]:
        """Returns the call's operands with any implicit `this`, or none if that cannot be told."""
        if call.receiver:
            return call.operands
        role = self.facts.role(expr)
        return (THIS, *call.arguments) if role == "member" else call.arguments if role == "function" else ()

    def _be(self, words: Words, call: CallParts, expr: Expr) -> Meaning | None:
        """Reads a name such as `IsLeaf` or `IsSubsetOf`. `words` are those after "is"."""
        is_negated = len(words) > 1 and self.words.has("not", words[0])
        words = words[1:] if is_negated else words
        is_related = self.words.has("prepositions", words[-1])  # An example is `a.IsSubsetOf(b)`.
        wanted = 2 if is_related else 1
        operands = call.operands if len(call.operands) == wanted else self._operands(call, expr)
        complement = self._complement(words)
        if complement and not is_related and len(operands) == 2 and self._picks_element(*operands, call):
            # The holder is the `tree` of `tree.IsLeaf(id)`.
            holder = None if operands[0].text == THIS.text else operands[0]
            return Meaning(operands[1], "be-in" if holder else "be-at", complement, holder, "", is_negated)
        if call.receiver and len(call.arguments) == len(words) == 1 and self._is_sized(words[0], call):
            sized = self.words.name("sized", a=call.arguments[0].text, words=words[0])
            return Meaning(call.receiver, "be", self.words.with_article(sized), is_negated=is_negated)
        if len(operands) != wanted or operands[0].is_literal or not complement:
            return None
        if is_related and len(words) > 2 and self.words.is_participle(words[0]):
            return None  # `IsSharedBufferWith` is no kind of buffer.
        other = operands[1] if is_related else None
        return Meaning(operands[0], "be-related" if other else "be", complement, other, "", is_negated)

    def _is_sized(self, word: str, call: CallParts) -> bool:
        """Says whether the argument is a width in bits, as in `type.is_float(32)`."""
        return self.words.has("scalars", word) and call.arguments[0].text in _WIDTHS

    def _picks_element(self, holder: Expr, index: Expr, call: CallParts) -> bool:
        """Says whether the argument selects a part of the receiver, as `id` does in `tree.IsLeaf(id)`."""
        words = words_of(index.op if index.kind == "member" else index.text if index.kind == "name" else "")
        return holder in (call.receiver, THIS) and bool(words) and self.words.has("handles", words[-1])

    def _complement(self, words: Words) -> str:
        """Returns what follows "be": `a power of two` or `sorted`. Only a sure noun gets an article."""
        vocabulary, head = self.words, self._before_preposition(words)
        phrase = vocabulary.phrase(words)
        if head and vocabulary.has("have", head[0]):  # `is_has_adapter` makes no phrase.
            return ""
        if len(head) == 1 and vocabulary.has("participles", head[0]):
            return phrase
        if not head or (len(head) == 2 and vocabulary.has("prefixes", head[0])):
            return phrase
        if vocabulary.has("definite", head[0]):
            return vocabulary.name("noun", a=phrase)
        if vocabulary.is_adjective(head[-1]):
            is_of_part = len(head) > 1 and vocabulary.has("switches", head[-1])
            # `IsRowSorted` becomes "row-sorted".
            is_compound = len(head) == 2 and (len(head[0]) == 1 or vocabulary.is_noun(head[0]))
            return (
                "" if is_of_part or len(head) > 2 else phrase.replace(" ", "-", 1) if is_compound else phrase
            )
        if vocabulary.is_plural(head[-1]) or vocabulary.has("uncountable", head[-1]):
            return phrase
        if vocabulary.is_noun(head[-1]) or self.facts.is_type_name("".join(map(str.capitalize, head))):
            return vocabulary.with_article(phrase)
        return phrase if len(head) == 1 or vocabulary.has("adjectives", head[0]) else ""

    def _before_preposition(self, words: Words) -> Words:
        end = next((at for at, word in enumerate(words) if self.words.has("prepositions", word)), len(words))
        return words[:end]

    def _exist(self, words: Words, call: CallParts) -> Meaning | None:
        """Reads a call such as `FileExists(path)`. `words` are the name's other words."""
        head = self._before_preposition(words)
        if not head or len(call.arguments) != 1:
            return None
        return Meaning(call.arguments[0], "exist", self.words.phrase(head))

    def _have(self, words: Words, operands: tuple[Expr, ...]) -> Meaning | None:
        """Reads a call such as `layer.HasBias()` or `map.HasKey(k)`. `words` are those after "has"."""
        vocabulary = self.words
        if len(operands) == 2:
            is_thing = self._before_preposition(words) == words and self._object(words)
            if not is_thing or vocabulary.is_adjective(words[-1]) or vocabulary.has("definite", words[0]):
                return None
            if len(words) > 1 and vocabulary.is_adjective(words[0]):
                return None  # In `HasConstantPose(id)`, the argument is no pose.
            in_full = tuple(vocabulary.tables["abbreviations"].get(word, word) for word in words)
            return Meaning(operands[0], "have-named", vocabulary.phrase(in_full), operands[1])
        thing = self._object(words) if len(operands) == 1 else ""
        return Meaning(operands[0], "have", thing) if thing else None

    def _object(self, words: Words) -> str:
        """Returns what follows a verb: `a bias`, `children` or `finished`. Unknown words are nouns."""
        vocabulary, head = self.words, self._before_preposition(words)
        if not head or vocabulary.has("prepositions", words[-1]) or vocabulary.has("not", words[0]):
            return ""
        phrase, last = vocabulary.phrase(words), head[-1]
        if vocabulary.is_adjective(last):
            is_whole = vocabulary.has("events", last) or (len(head) > 1 and vocabulary.is_participle(last))
            return phrase if is_whole else ""  # "have exceeded" wants an object.
        is_bare = vocabulary.is_plural(last) or vocabulary.has("uncountable", last)
        return (
            phrase if is_bare or vocabulary.has("determiners", words[0]) else vocabulary.with_article(phrase)
        )

    def _verb(self, key: str, words: Words, operands: tuple[Expr, ...]) -> Meaning | None:
        """Reads a name that starts with a verb, or with "can" and a verb, such as `file.CanRead()`."""
        wants_object = self.words.has("prepositions", words[-1])
        if len(operands) == 2 and (len(words) == 1 or wants_object):
            return Meaning(operands[0], f"{key}-with", self.words.phrase(words), operands[1])
        if len(operands) != 1 or wants_object or (key == "verb" and len(words) == 1):
            return None
        if len(words) == 1 or key == "can":
            return Meaning(operands[0], key, self.words.phrase(words))
        thing = self._object(words[1:])
        return Meaning(operands[0], key, f"{words[0]} {thing}") if thing else None
