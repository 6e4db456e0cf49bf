"""Gives each check an id, and decides whether the message that somebody wrote for it may be used.

Such a message is called an answer. C++ and Python share this code.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple
from zlib import crc32

from macromigrate.config.schema import unknown
from macromigrate.words import Answer, Host, Offer, WordsRequest, WordsResult

SHORTEST_MESSAGE = 10
LONGEST_MESSAGE = 400
_MOST_VALUES = 12
_PLACEHOLDER_LENGTH = len("%s")
_BRACES = re.compile(r"\{\{ | \}\} | \{ (?P<name>[^{}]*) \} | \{", re.X)
_NO_TEXT = re.compile("[\0\ud800-\udfff]")
_LETTER = re.compile(r"[^\W\d_]")


class Refusal(Exception):
    """An answer cannot be used. The argument tells its writer why."""


class TemplatePiece(NamedTuple):
    """A piece of a template is plain text, or the name of a value."""

    text: str
    is_value: bool = False


class CheckedAnswer(NamedTuple):
    """This is an answer that may be used. Without `pieces` it changes only the kind."""

    pieces: list[TemplatePiece] | None
    kind: str


def value_name(source: str) -> str:
    """Returns the name by which an answer refers to a value.

    A value goes by its source, on one line and with no braces: `Size{2}.area` is `Size(2).area`.
    """
    return " ".join(source.split()).replace("{", "(").replace("}", ")")


def as_template(pieces: Iterable[TemplatePiece]) -> str:
    return "".join(
        f"{{{text}}}" if is_value else text.replace("{", "{{").replace("}", "}}") for text, is_value in pieces
    )


def _pieces_of(template: str) -> list[TemplatePiece]:
    """Splits `n is {n}.` into the text `n is `, the value `n` and the text `.`."""
    pieces, text, copied = [], "", 0
    for braces in _BRACES.finditer(template):
        text += template[copied : braces.start()]
        copied = braces.end()
        if braces["name"] is not None:
            pieces += [TemplatePiece(text), TemplatePiece(value_name(braces["name"]), True)]
            text = ""
        elif braces[0] == "{":
            raise Refusal("a { is never closed; write {{ for a brace")
        else:
            text += braces[0][0]
    pieces.append(TemplatePiece(text + template[copied:]))
    return [piece for piece in pieces if piece.text or piece.is_value]


def gap_between(author: str, pieces: list[TemplatePiece]) -> str:
    """Returns what joins an answer to the author's text: a full stop before a new sentence, or a space."""
    first = pieces[0].text[0] if pieces and not pieces[0].is_value else "{"
    if not pieces or not author or author[-1].isspace() or first in ".,:;":
        return ""
    return ". " if first.isupper() and author[-1] not in ".!?:,;" else " "


def checked(answer: Answer, offer: Offer) -> CheckedAnswer:
    """Returns the answer split into pieces, or raises Refusal if it does not keep to the offer."""
    kind = offer.kind if answer.kind is None else answer.kind
    if kind != offer.kind and kind not in offer.kinds:
        raise Refusal(unknown("kind", kind[:LONGEST_MESSAGE], offer.kinds))
    if answer.message is None or answer.message == offer.message:
        return CheckedAnswer(None, kind)
    message = answer.message.strip(" ")
    if message and not offer.longest:
        raise Refusal("nothing can be added to this author's message")
    if len(message) > offer.longest:
        raise Refusal(f"it is too long: {len(message):,} characters, of at most {offer.longest}")
    if _NO_TEXT.search(message):
        raise Refusal("it holds a zero byte or half of a surrogate pair, which no message can show")
    pieces = _pieces_of(message)
    names = [piece.text for piece in pieces if piece.is_value]
    for name in names:
        if name not in offer.values:
            raise Refusal(f"unknown value {{{name}}}; use one of its values, or write {{{{ for a brace")
    if len(names) > _MOST_VALUES:
        raise Refusal(f"it is too long: {len(names)} values, of at most {_MOST_VALUES}")
    text = "".join(piece.text for piece in pieces if not piece.is_value)
    # Paddle's CI does not count backslashes.
    length = len(text) - text.count("\\") + _PLACEHOLDER_LENGTH * len(names)
    if length < offer.shortest:
        raise Refusal(f"it is too short: {length} characters, of at least {offer.shortest}")
    if offer.author is None and not _LETTER.search(text):
        raise Refusal("it is too short: it has no words")
    return CheckedAnswer(pieces, kind)


class AnswerSheet:
    """Matches one file's checks with their answers. `checks` has each one's offset, host and source.

    An id is made of the host's name and the check's source, so edits elsewhere leave it alone. Identical
    checks in one host are numbered, as in `2of3`. If one of them comes or goes, all their ids change, since
    nothing then tells which answer was meant for which.
    """

    def __init__(self, request: WordsRequest, checks: Iterable[tuple[int, Host, str]]) -> None:
        self._request = request
        hashed = [(start, host, _fingerprint(host, source)) for start, host, source in checks]
        totals, seen = Counter(digest for _, _, digest in hashed), Counter[str]()
        self._results: dict[int, WordsResult] = {}
        for start, host, digest in hashed:
            seen[digest] += 1
            number = f"-{seen[digest]}of{totals[digest]}" if totals[digest] > 1 else ""
            self._results[start] = WordsResult(digest + number, host)

    def result(self, start: int) -> WordsResult:
        return self._results[start]

    def shows(self, start: int, source: str) -> bool:
        """Says whether the answer for the check at `start` names this value."""
        answer = self._request.answers.get(self._results[start].id)
        return bool(answer and answer.message and f"{{{value_name(source)}}}" in answer.message)

    def keep_as_it_is(self, start: int, author: str, kind: str = "") -> None:
        """Records a rewrite whose message is the author's own object, to which no words can be added."""
        self.answer(start, lambda _: Offer(author, "", (), (), kind, (), 0, 0))

    def answer(
        self, start: int, make_offer: Callable[[Callable[[str], bool]], Offer]
    ) -> CheckedAnswer | None:
        """Returns the answer to use for the check at `start`, if there is one, and records the result.

        `make_offer` is given a test for the names that matter, so that it need not prove the others safe.
        """
        result, wants_offer = self._results[start], self._request.wants_offers
        answer = self._request.answers.get(result.id)
        if answer is None and not wants_offer:
            return None
        message = value_name(answer.message or "") if answer else ""
        offer = make_offer(lambda name: wants_offer or name in message)
        accepted, refusal = _verdict(answer, offer)
        if refusal and not wants_offer:
            # What is known of one value can help to prove another, so only the whole offer may refuse.
            accepted, refusal = _verdict(answer, make_offer(lambda name: True))
        if accepted == CheckedAnswer(None, offer.kind):
            accepted = None
        self._results[start] = WordsResult(
            result.id, result.host, offer if wants_offer else None, accepted is not None, refusal
        )
        return accepted


def _verdict(answer: Answer | None, offer: Offer) -> tuple[CheckedAnswer | None, str]:
    """Returns the answer if it may be used, and otherwise None with the reason."""
    try:
        return checked(answer, offer) if answer else None, ""
    except Refusal as error:
        return None, str(error)


def _fingerprint(host: Host, source: str) -> str:
    """Returns a hash of a check and of its host's name.

    White space is left out, so that a formatter changes no id.
    """
    text = "".join(f"{host.name}:{source}".replace("\\\n", "").split())
    return f"{crc32(text.encode(errors='surrogateescape')):08x}"
