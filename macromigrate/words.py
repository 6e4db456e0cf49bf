"""Defines the types through which a person or an assistant rewords the message of a rewrite.

A message is a template: `{name}` stands for a value, and `{{` and `}}` each stand for a brace.
"""

from collections.abc import Mapping
from typing import NamedTuple


class Offer(NamedTuple):
    """An offer says how one rewrite is worded now, and what an answer may change.

    `author` is the author's own text, which `message` follows. `values` may stand in braces, and those in
    `required` are appended if an answer omits them. An answer has from `shortest` to `longest` characters.
    """

    author: str | None
    message: str
    values: tuple[str, ...]
    required: tuple[str, ...]
    kind: str
    kinds: tuple[str, ...]
    shortest: int
    longest: int


class Answer(NamedTuple):
    """An answer is what somebody wrote for one check, unchecked. None keeps what was generated."""

    message: str | None = None
    kind: str | None = None


class WordsRequest(NamedTuple):
    """A request gives one file's answers by the ids of their checks, and may ask for the offers."""

    answers: Mapping[str, Answer] = {}
    wants_offers: bool = False


class Host(NamedTuple):
    """The host of a check is the function or #define around it. The offsets are those of its head."""

    name: str = ""
    start: int = 0
    end: int = 0


class WordsResult(NamedTuple):
    """This tells what became of one rewrite's words. `refusal` says why its answer was not used."""

    id: str
    host: Host
    offer: Offer | None = None
    is_reworded: bool = False
    refusal: str = ""
