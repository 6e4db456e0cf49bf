"""Searches of a whole file. StringZilla does them many times faster than `str` and `re`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

import stringzilla

# These count bytes, so they take bytes, or text that is `searchable`.
contains: Callable[[bytes, bytes], bool] = stringzilla.contains
_find: Callable[[str, str, int, int], int] = stringzilla.find
find_any: Callable[[str, str, int, int], int] = stringzilla.find_first_of
rfind_any: Callable[[str, str, int, int], int] = stringzilla.find_last_of


def searchable(text: str) -> str:
    """The text with `?` for each character that is not ASCII, so that offsets stay as they are."""
    return text if text.isascii() else _as_ascii(text)


@lru_cache(maxsize=2)
def _as_ascii(text: str) -> str:
    return text.encode("ascii", "replace").decode()


def holds(text: str, word: str) -> bool:
    """`word in text`."""
    return bool(stringzilla.contains(searchable(text), word)) if word.isascii() else word in text


def offsets(text: str, word: str, start: int = 0, end: int | None = None) -> Iterator[int]:
    """Where the word occurs. For one that is not ASCII, also where others do that are as long."""
    plain, word, end = searchable(text), searchable(word), len(text) if end is None else end
    while (start := _find(plain, word, start, end)) >= 0:
        yield start
        start += 1


def starting_with(word: str, rest: str, text: str) -> Iterator[re.Match[str]]:
    """The matches of a pattern, which is `word` and then `rest`. It is compiled only if the word occurs."""
    plain, plain_word, end = searchable(text), searchable(word), len(text)
    at = _find(plain, plain_word, 0, end)
    if at < 0:
        return
    match_at = _compiled(word, rest).match
    while at >= 0:
        if match := match_at(text, at):
            yield match
        at = _find(plain, plain_word, match.end() if match else at + 1, end)


@lru_cache(maxsize=256)
def _compiled(word: str, rest: str) -> re.Pattern[str]:
    return re.compile(re.escape(word) + rest)
