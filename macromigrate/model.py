"""The edits, findings and errors that readers, writers and reports share."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from macromigrate.words import WordsRequest, WordsResult

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_NESTING = 256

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
    """The edits that start between the two offsets. `edits` must be sorted."""
    return list(edits[bisect_left(edits, (start,)) : bisect_left(edits, (end,))])


class Repair(NamedTuple):
    """An edit that keeps a unit compiling once it has the target's header. It is right without that, too."""

    path: str
    line: int
    edit: Edit


class Decision(NamedTuple):
    """What a reviewer or the compiler has decided about one check."""

    leave: str | None = None
    detail: str = ""
    message: str | None = None
    cautions: frozenset[Caution] = frozenset()
    types: Mapping[str, str] = {}  # What the compiler says that expressions are, both as source.
    around: tuple[str, str] = ("", "")  # Code to put before and after the new statement, in a trial.


NO_DECISION = Decision()


class Choices(NamedTuple):
    """Narrows one file's migration: decisions by `Finding.start`, and the only lines to look at.

    `repairs` are those that other files need in this one. `editable` are the run's other files.
    """

    decisions: Mapping[int, Decision] = {}
    lines: frozenset[int] | None = None
    repairs: tuple[Edit, ...] = ()
    editable: frozenset[str] = frozenset()
    include_folders: tuple[str, ...] = ()  # From a compilation database.
    wants_doubts: bool = False
    words: WordsRequest | None = None  # It is set when messages are exported, or taken from others.

    def covers(self, first_line: int, last_line: int) -> bool:
        return self.lines is None or not self.lines.isdisjoint(range(first_line, last_line + 1))


NO_CHOICES = Choices()


class Doubts(NamedTuple):
    """What a compiler could tell about a rewrite. All are expressions of unknown type, as source."""

    operands: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()  # The operands that the form copies all the same.
    printed: tuple[str, ...] = ()  # The values that the message hands to a formatter.
    is_generic: bool = False  # In a template or a #define, each use may have other types.


class Finding(NamedTuple):
    """One check, with either the edit that rewrites it or the reason that it is left.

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

    @property
    def explanation(self) -> str:
        return f"{self.detail}; pass {self.flags}" if self.flags else self.detail

    @property
    def action(self) -> Literal["rewrite", "leave"]:
        return "leave" if self.reason else "rewrite"


class Note(NamedTuple):
    """A line that is no check, but that whoever migrates should look at."""

    kind: Literal["death-test", "doctest", "handler", "swallowing-handler", "unused-ignore"]
    line: int
    detail: str = ""


class Outcome(NamedTuple):
    """What a language makes of one file. `support` holds the includes or imports that the edits need.

    `repairs` are made in this file. Its new include `needs` repairs in any file, and `build_needs` something
    of the build.
    """

    findings: tuple[Finding, ...] = ()
    support: tuple[Edit, ...] = ()
    notes: tuple[Note, ...] = ()
    repairs: tuple[Edit, ...] = ()
    needs: tuple[Repair, ...] = ()
    build_needs: str = ""
