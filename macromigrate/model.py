"""Defines the edits, findings and errors that readers, writers and reports share."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Generic, Literal, NamedTuple, TypeVar

from macromigrate.words import WordsRequest, WordsResult

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_NESTING = 256

NEEDS_REPAIR = "needs-repair"  # A check that is left for this reason counts as still to rewrite.

DebugChecks = Literal["leave", "guard", "always"]
Caution = Literal["in-place", "double-not", "stream"]


class UsageError(Exception):
    """A flag, setting or rule file is wrong, so the run cannot start."""


class FileError(Exception):
    """One file cannot be handled. The others go on."""


class WorkerDied(Exception):
    """A worker process ended without an answer, so the run stops."""


class Leave(Exception):
    """One check must stay as it is. `reason` is a name in rules/reasons/.

    `flags` are those that would have it rewritten.
    """

    def __init__(self, reason: str, detail: str = "", flags: str = "") -> None:
        super().__init__(reason, detail, flags)
        self.flags = flags
        self.reason = reason
        self.detail = detail


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def starting_in(edits: Sequence[Edit], start: int, end: int) -> list[Edit]:
    """Returns the edits that start between the two offsets. `edits` must be sorted."""
    return list(edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))])


class Repair(NamedTuple):
    """A repair is an edit that keeps a unit compiling with the target's header, and is harmless without."""

    path: str
    line: int
    edit: Edit


class Obstacle(NamedTuple):
    """An obstacle keeps the target's header out of a unit. `reason` is a name in rules/reasons/.

    Obstacles sort by `rank` first, so that the one which is hardest to remove is the one that is reported.
    """

    rank: int
    path: str
    line: int
    reason: str
    detail: str
    flags: str = ""


Item = TypeVar("Item", bound=Repair | Obstacle)
_MOST_PARTS = 8


class _Part(Generic[Item]):
    """Holds sorted items. It is pickled once, and a process keeps one copy however often it receives it."""

    def __init__(self, items: Iterable[Item]) -> None:
        self.items: list[Item] = sorted(set(items))
        self._pickled = b""

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        import pickle

        self._pickled = self._pickled or pickle.dumps(self.items)
        return _unpickled_part, (self._pickled,)


@lru_cache(maxsize=64)
def _unpickled_part(pickled: bytes) -> object:
    import pickle

    return _Part(pickle.loads(pickled))


class SharedSet(Generic[Item]):
    """This is a sorted set whose unions share their large parts.

    If a thousand headers reach a thousand units, each of the headers needs the repairs of all those units.
    With plain sets that would be a million entries.
    """

    def __init__(self, items: Collection[Item] = ()) -> None:
        self._parts: list[_Part[Item]] = [_Part(items)] if items else []

    def union(self, others: Iterable["SharedSet[Item]"]) -> "SharedSet[Item]":
        parts = list(dict.fromkeys([*self._parts, *(part for other in others for part in other._parts)]))
        if len(parts) > _MOST_PARTS:
            parts.sort(key=lambda part: -len(part.items))
            kept = _MOST_PARTS // 2
            parts[kept:] = [_Part(item for part in parts[kept:] for item in part.items)]
        united: SharedSet[Item] = SharedSet()
        united._parts = parts
        return united

    def first(self) -> Item:
        return min(part.items[0] for part in self._parts)

    def ends(self) -> list[Item]:
        """Returns the first item and the last one, or nothing if the set is empty."""
        return [self.first(), max(part.items[-1] for part in self._parts)] if self._parts else []

    def in_file(self: "SharedSet[Repair]", path: str) -> list[Repair]:
        found: set[Repair] = set()
        for part in self._parts:
            first = bisect_left(part.items, path, key=attrgetter("path"))
            found.update(part.items[first : bisect_right(part.items, path, key=attrgetter("path"))])
        return sorted(found)

    def __bool__(self) -> bool:
        return bool(self._parts)

    def __iter__(self) -> Iterator[Item]:
        return iter(sorted({item for part in self._parts for item in part.items}))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SharedSet) and list(self) == list(other)


NO_REPAIRS: SharedSet[Repair] = SharedSet()
NO_OBSTACLES: SharedSet[Obstacle] = SharedSet()


class Decision(NamedTuple):
    """This is what a reviewer or the compiler has decided about one check."""

    leave: str | None = None
    detail: str = ""
    cautions: frozenset[Caution] = frozenset()
    types: Mapping[str, str] = {}  # The compiler gives these expressions these types, both as source.
    around: tuple[str, str] = ("", "")  # A trial puts this code before and after the new statement.


NO_DECISION = Decision()


class Choices(NamedTuple):
    """These are a caller's wishes for the migration of one file.

    `decisions` has the decision about each check, by the offset at which the check starts. If `lines` is set,
    only the checks on those lines are looked at. `repairs` are the edits that other files need in this one.
    `made_anyway` are repairs that the run makes in any case, so this file's include need not avoid them.
    This run may repair the `editable` files, and `macromigrate init` could repair the `repairable` ones.
    """

    decisions: Mapping[int, Decision] = {}
    lines: frozenset[int] | None = None
    repairs: tuple[Edit, ...] = ()
    made_anyway: frozenset[Repair] = frozenset()
    editable: Container[str] = frozenset()
    repairable: Container[str] = frozenset()
    ignores_obstacles: bool = False  # `init` wants the repairs also of the files that something else blocks.
    include_folders: tuple[str, ...] = ()  # These come from a compilation database.
    wants_doubts: bool = False
    words: WordsRequest | None = None  # It is set when messages are exported, or taken from others.

    def covers(self, first_line: int, last_line: int) -> bool:
        return self.lines is None or not self.lines.isdisjoint(range(first_line, last_line + 1))


NO_CHOICES = Choices()


class Doubts(NamedTuple):
    """These are the expressions of unknown type in a rewrite, as source, which a compiler could resolve."""

    operands: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()  # The form copies these operands all the same.
    printed: tuple[str, ...] = ()  # The message hands these values to a formatter.
    is_generic: bool = False  # In a template or a #define, each use may have other types.


class Finding(NamedTuple):
    """A finding is one check, with either the edit that rewrites it or the reason that it is left.

    `start` and `end` are offsets into `Source.text`. A check that is left can still have an edit:
    an assert in traced code gains a message. From `lint`, the reason is a mistake in the target's own call.
    """

    macro: str
    line: int
    column: int
    start: int
    end: int
    edit: Edit | None = None
    reason: str | None = None
    detail: str = ""
    flags: str = ""
    doubts: Doubts = Doubts()
    is_lint: bool = False
    words: WordsResult | None = None  # It is set on a rewrite when `Choices.words` is.
    is_lengthened: bool = False  # An unknown type gave it a longer form, which `--verify` may shorten.

    @property
    def explanation(self) -> str:
        return f"{self.detail}; pass {self.flags}" if self.flags else self.detail

    @property
    def action(self) -> Literal["rewrite", "leave"]:
        return "leave" if self.reason else "rewrite"


class Note(NamedTuple):
    """A note marks a line that is no check, but that whoever migrates should look at."""

    kind: Literal["death-test", "doctest", "handler", "swallowing-handler", "unused-ignore"]
    line: int
    detail: str = ""


class Outcome(NamedTuple):
    """An outcome is what a language makes of one file. `support` holds the new includes or imports.

    `repairs` are made in this file. Its new include `needs` repairs in any file, and was placed so that the
    `spared` ones are not needed. `obstacles` are all that keep the include out, and `remarks` are sentences
    about the build, which the summary gives once.
    """

    findings: tuple[Finding, ...] = ()
    support: tuple[Edit, ...] = ()
    notes: tuple[Note, ...] = ()
    repairs: tuple[Edit, ...] = ()
    needs: SharedSet[Repair] = NO_REPAIRS
    spared: tuple[Repair, ...] = ()
    obstacles: SharedSet[Obstacle] = NO_OBSTACLES
    remarks: tuple[str, ...] = ()
