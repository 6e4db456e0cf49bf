"""Searches whole files with StringZilla, which is many times faster than `str` and `re`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import stringzilla

bytes_hold: Callable[[bytes, bytes], bool] = stringzilla.contains
# These find the first and the last of any of some characters, between two offsets. They count bytes, so
# give them `as_ascii(text)`.
find_any: Callable[[str, str, int, int], int] = stringzilla.find_first_of
rfind_any: Callable[[str, str, int, int], int] = stringzilla.find_last_of


def as_ascii(text: str) -> str:
    """Returns the text with `?` for each character that is not ASCII, so that offsets stay as they are."""
    return text if text.isascii() else _replaced(text)


@lru_cache(maxsize=2)
def _replaced(text: str) -> str:
    return text.encode("ascii", "replace").decode()


def _finder(text: str, word: str) -> Callable[[str, str, int, int], int]:
    return stringzilla.find if text.isascii() and word.isascii() else str.find


def holds(text: str, word: str) -> bool:
    """Says whether `word` occurs anywhere in the text, even inside a longer word."""
    return _finder(text, word)(text, word, 0, len(text)) >= 0


def offsets(text: str, word: str, start: int, end: int) -> Iterator[int]:
    find = _finder(text, word)
    while (start := find(text, word, start, end)) >= 0:
        yield start
        start += 1


def find_pattern(text: str, word: str, rest: str) -> Iterator[re.Match[str]]:
    """Yields the matches of `word` followed by the pattern `rest`, which is compiled only if needed."""
    find, end = _finder(text, word), len(text)
    at = find(text, word, 0, end)
    if at < 0:
        return
    match_at = _compiled(word, rest).match
    while at >= 0:
        if match := match_at(text, at):
            yield match
        at = find(text, word, match.end() if match else at + 1, end)


def token_spans(
    text: str,
    openers: str,
    token: re.Pattern[str],
    end_of: Callable[[re.Match[str]], int] = re.Match.end,
) -> Iterator[tuple[int, int]]:
    """Yields the spans that `token` matches. Every match must start with one of the characters `openers`.

    `end_of` finds the end of a token that the pattern alone cannot follow to its end.
    """
    plain, length, at = as_ascii(text), len(text), 0
    while (start := find_any(plain, openers, at, length)) >= 0:
        if match := token.match(text, start):
            at = end_of(match)
            yield start, at
        else:
            at = start + 1


@lru_cache(maxsize=256)
def _compiled(word: str, rest: str) -> re.Pattern[str]:
    return re.compile(re.escape(word) + rest)
