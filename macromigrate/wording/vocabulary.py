"""Looks words up in rules/wording.toml, and says what they tell about a name."""

import re
from functools import cache, cached_property

from macromigrate.ruleset.tables import Wording, fill

_WORD_OF_NAME = re.compile(
    r"""  [A-Z]?[a-z]+ (?: \d+ (?:D(?![a-z])|[a-z](?![a-z]))? )?    # Leaf, float16, Point3D, conv2d
        | [A-Z]+ (?![a-z]) \d*                                      # CUDA in CUDAPlace
        | \d+ [A-Za-z]? (?![a-z])                                   # 2D
        | [^\W_]
    """,
    re.X,
)
_SHORTEST_STEM = 3  # An ending needs a stem, so `red` is no participle and `is` no plural.


@cache
def words_of(name: str) -> tuple[str, ...]:
    """Splits a name into its words: `HasCUDAStream` becomes has, CUDA and stream."""
    words = _WORD_OF_NAME.findall(name)
    return tuple([word.lower() if word[1:].islower() else word for word in words])


@cache
def snake_case(name: str) -> str:
    return name if name.islower() else "_".join(words_of(name)).lower()


class Vocabulary:
    """This holds the wording tables. A run makes one, which all its checks share."""

    def __init__(self, wording: Wording) -> None:
        self.tables = wording
        self.sentences = wording["sentences"]
        self.subjects = wording["subjects"]
        self.predicates = wording["predicates"]
        self.is_constant = cache(self._is_constant)

    @cached_property
    def lists(self) -> dict[str, frozenset[str]]:
        return {key: frozenset(words.lower().split()) for key, words in self.tables["words"].items()}

    def has(self, key: str, word: str) -> bool:
        """Says whether the word list `key` has the word."""
        return word.lower() in self.lists[key]

    def say(self, key: str, **fields: str) -> str:
        """Fills in the template `key` of the table of sentences."""
        return fill(self.sentences[key], fields)

    def name(self, key: str, **fields: str) -> str:
        """Fills in the template `key` of the table of subjects."""
        return fill(self.subjects[key], fields)

    def predicate(self, key: str, case: str = "") -> str:
        """Returns the predicate for `key`, in its special `case` if the table has one."""
        return self.predicates.get(f"{key}, {case}") or self.predicates[key]

    def listed(self, operator: str, items: list[str], case: str = "") -> str:
        """Joins the items as `a, b or c`."""
        if len(items) == 1:
            return items[0]
        template = self.sentences.get(f"{operator}, {case}") or self.sentences[operator]
        return fill(template, {"a": self.sentences["comma"].join(items[:-1]), "b": items[-1]})

    def _is_constant(self, source: str) -> bool:
        return bool(re.fullmatch(self.tables["patterns"]["constant"], source))

    def looks_secret(self, source: str) -> bool:
        return bool(re.search(self.tables["patterns"]["secret"], source))

    def without_member_marks(self, name: str) -> str:
        return re.sub(self.tables["patterns"]["member-marks"], "", name)

    def _has_ending(self, key: str, word: str) -> bool:
        return word[_SHORTEST_STEM:].endswith(tuple(self.lists[key]))

    def is_adjective(self, word: str) -> bool:
        if self.has("nouns", word):
            return False
        return (
            self.has("adjectives", word)
            or self.is_participle(word)
            or self._has_ending("adjective-endings", word)
        )

    def is_participle(self, word: str) -> bool:
        return self._has_ending("participle-endings", word)

    def is_noun(self, word: str) -> bool:
        """Says whether the word is a noun that takes an article."""
        if self.has("adjectives", word) or self.has("uncountable", word):
            return False
        return self.has("nouns", word) or self._has_ending("noun-endings", word)

    def is_plural(self, word: str) -> bool:
        if self.has("uncountable", word) or self.has("nouns", word):
            return False
        if word.endswith(tuple(self.lists["singular-endings"])):
            return False
        return self.has("plurals", word) or word[_SHORTEST_STEM - 1 :].endswith(
            tuple(self.lists["plural-endings"])
        )

    def names_many(self, name: str) -> bool:
        """Says whether a name is a plural.

        `layers` and `input_dims` name many things. `num_layers` and `id_to_names` do not.
        """
        words = words_of(name)
        return bool(words) and self.is_plural(words[-1]) and self._is_noun_phrase(words)

    def names_one(self, name: str) -> bool:
        """Says whether a name is a singular noun that "the" can stand before, like `linear_solver`."""
        words = words_of(name)
        return bool(words) and self.is_noun(words[-1]) and self._is_noun_phrase(words) and len(name) > 2

    def _is_noun_phrase(self, words: tuple[str, ...]) -> bool:
        if len(words[0]) == 1 or self.has("count-words", words[0]) or self.has("flag-words", words[0]):
            return False
        return self.lists["prepositions"].isdisjoint(words)

    def names_flag(self, name: str) -> bool:
        """Says whether a name suggests a bool, as `is_open` and `sorted` do."""
        words = words_of(name)
        if not words:
            return False
        return (
            self.has("flag-words", words[0]) or self.has("be", words[-2:][0]) or self.is_adjective(words[-1])
        )

    def sort_of(self, name: str) -> str:
        """Returns what a name suggests that it holds: `number`, `flag`, `plural`, `thing`, or nothing."""
        words = words_of(name)
        if words and self.has("identifiers", words[-1]):  # It may as well be text.
            return "thing"
        if words and (self.has("count-words", words[0]) or self.has("quantities", words[-1])):
            return "number"
        if any(self.has("switch-words", word) for word in words):
            return "flag"
        return "plural" if self.names_many(name) else "thing" if self.names_one(name) else ""

    def with_article(self, phrase: str) -> str:
        start = phrase.lstrip("_")
        is_spelled_out = start[:2].isupper() or not start[1:2].isalpha()
        takes_second = self.has("vowel-letters" if is_spelled_out else "vowels", start[:1])
        if start.lower().startswith(tuple(self.lists["consonant-starts"])):
            takes_second = False
        articles = self.tables["words"]["articles"].split()
        return f"{articles[-1] if takes_second else articles[-2]} {phrase}"

    def phrase(self, words: tuple[str, ...]) -> str:
        """Joins words with spaces, or with a hyphen after a prefix: `multi-target tree`."""
        return "".join(word + ("-" if self.has("prefixes", word) else " ") for word in words)[:-1]
