"""Turns one file's bytes into its findings. It reads the project around the file, and never writes."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.config.project import PYTHON_SUFFIXES, suffix_of
from macromigrate.config.schema import unknown
from macromigrate.config.settings import DEFAULT_DIALECTS, Settings
from macromigrate.cpp.syntax.catalog import Catalog
from macromigrate.model import (
    NO_CHOICES,
    NO_OBSTACLES,
    NO_REPAIRS,
    Choices,
    Edit,
    FileError,
    Finding,
    Note,
    Obstacle,
    Outcome,
    Repair,
    SharedSet,
    UsageError,
)
from macromigrate.ruleset.rulebook import Family, Rulebook
from macromigrate.ruleset.tables import Target
from macromigrate.text.search import bytes_hold
from macromigrate.text.source import Source, outermost
from macromigrate.text.suppressions import MARKER

if TYPE_CHECKING:
    from macromigrate.cpp.migrate import CppMigrator
    from macromigrate.python.migrate import PythonMigrator

_MARKER = MARKER.encode()


class FileResult(NamedTuple):
    """This is all that a run has found in one file. `Outcome` describes the fields that come from there.

    `source` is kept only where the text is still needed. `skipped` says why a file was passed over.
    """

    path: str
    findings: tuple[Finding, ...] = ()
    support: tuple[Edit, ...] = ()
    notes: tuple[Note, ...] = ()
    source: Source | None = None
    error: str | None = None
    skipped: str = ""
    repairs: tuple[Edit, ...] = ()
    needs: SharedSet[Repair] = NO_REPAIRS
    spared: tuple[Repair, ...] = ()
    obstacles: SharedSet[Obstacle] = NO_OBSTACLES
    remarks: tuple[str, ...] = ()
    ignores: tuple[Edit, ...] = ()  # `--add-ignores` adds these comments, which cover `marked` checks.
    marked: int = 0

    @property
    def changed(self) -> bool:
        has_edits = bool(self.repairs or self.ignores) or any(finding.edit for finding in self.findings)
        return has_edits and self.error is None

    @property
    def edits(self) -> list[Edit]:
        rewrites = (finding.edit for finding in self.findings if finding.edit)
        return outermost([*self.support, *self.ignores, *rewrites, *self.repairs])

    @property
    def edit_count(self) -> int:
        return sum(finding.edit is not None for finding in self.findings)

    @property
    def data(self) -> bytes:
        """Returns the migrated text in the file's own encoding."""
        return self.source.encode(self.text or "") if self.source else b""

    @property
    def text(self) -> str | None:
        """Returns the migrated text, with the file's own BOM and line ends."""
        return self.source.apply(self.edits) if self.source else None


def _unmigrated(family: Family, target: Target) -> Family:
    """Returns a family without the macros that the target itself writes.

    With `--from tllm --to tllm`, the macros that the target writes are no longer checks to migrate.
    """
    dialect, macros = family
    if dialect.name != target.name:
        return family
    written = target.form_heads
    return dialect, tuple(
        macro._replace(name=tuple(name for name in macro.name if name not in written)) for macro in macros
    )


class Migrator:
    """Migrates files under one set of settings. A language is loaded when a file needs it."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rulebook = rulebook = Rulebook(settings.rules)
        names = settings.from_ or tuple(dict.fromkeys((*rulebook.user_dialects, *DEFAULT_DIALECTS)))
        rulebook.require(names, settings.to)
        families = [rulebook.family(name) for name in names]
        self.python_dialect = next((dialect for dialect, _ in families if dialect.language == "python"), None)
        self.target = rulebook.target(settings.to)
        self.catalog = Catalog(
            [_unmigrated(each, self.target) for each in families if each[0].language == "cpp"]
        )
        if self.target.language != "cpp":
            raise UsageError(f"--to picks the C++ target, and '{settings.to}' is not one")
        if self.target.kinds and settings.error_kind not in (None, "auto", "none", *self.target.kinds):
            raise UsageError(unknown("error kind", str(settings.error_kind), ("auto", *self.target.kinds)))

    @cached_property
    def _cpp(self) -> "CppMigrator":
        from macromigrate.cpp.migrate import CppMigrator

        return CppMigrator(self.settings, self.rulebook, self.catalog)

    @cached_property
    def python(self) -> "PythonMigrator":
        from macromigrate.python.migrate import PythonMigrator

        assert self.python_dialect  # Without one, `reads` turns Python files away.
        return PythonMigrator(self.settings, self.rulebook, self.python_dialect)

    def reads(self, suffix: str) -> bool:
        return bool(self.python_dialect if suffix in PYTHON_SUFFIXES else self.catalog.entries)

    def is_excluded_test(self, data: bytes, path: str) -> bool:
        """Says whether a Python file is a test by its contents. One that is named so never gets here."""
        if self.settings.include_tests or not (self.python_dialect and suffix_of(path) in PYTHON_SUFFIXES):
            return False
        return bytes_hold(data, b"pytest") and self.python.is_pytest_module(data)

    def migrate(
        self, data: bytes, path: str, root: str, shown: str, choices: Choices = NO_CHOICES
    ) -> FileResult:
        """Returns the findings and edits for one file's bytes.

        `path` and `root` are absolute. The project's headers, build files and styles are read too.
        """
        suffix = suffix_of(path)
        is_python = suffix in PYTHON_SUFFIXES
        if not self.reads(suffix):
            return FileResult(shown)
        if choices.lines and data.count(b"\r") > data.count(b"\r\n"):
            choices = choices._replace(lines=None)  # git numbers such lines differently.
        try:
            if b"\0" in data[:64] or data.startswith((b"\xff\xfe", b"\xfe\xff")):
                self._refuse_wide_text(data.replace(b"\0", b""), is_python)
            source, outcome = (
                self._python_file(data, path, choices)
                if is_python
                else self._cpp_file(data, path, root, choices)
            )
            return FileResult(shown, source=source, **outcome._asdict())
        except FileError as error:
            return FileResult(shown, error=str(error))

    def _may_concern(self, cpp: bytes) -> bool:
        return self.catalog.may_occur_in(cpp)

    def _refuse_wide_text(self, narrowed: bytes, is_python: bool) -> None:
        """Raises FileError if a file that is not UTF-8 seems to hold checks once its zero bytes are gone."""
        if b"assert" in narrowed if is_python else self._may_concern(narrowed):
            raise FileError("it is UTF-16, UTF-32 or binary; save it as UTF-8 and run again")

    def _python_file(self, data: bytes, path: str, choices: Choices) -> tuple[Source | None, Outcome]:
        words = [b"assert", b"AssertionError", _MARKER]
        if self.settings.exception:
            words += (b"except", b"suppress")
        if any(bytes_hold(data, word) for word in words):
            return self.python.migrate(data, path, choices)
        return None, Outcome()

    def _cpp_file(self, data: bytes, path: str, root: str, choices: Choices) -> tuple[Source | None, Outcome]:
        source, outcome = None, Outcome()
        is_wanted = bool(choices.repairs) or bytes_hold(data, _MARKER)
        if is_wanted or self.catalog.may_occur_in(data):
            source = Source(data)
            if is_wanted or self.catalog.occurs_in(source.text):
                outcome = self._cpp.migrate(source, path, root, choices)
        if self.catalog.may_have_dependants_in(data):
            from macromigrate.cpp.places.dependants import find_dependants

            source = source or Source(data)
            outcome = outcome._replace(
                notes=(*outcome.notes, *find_dependants(source, self.catalog, self.target, self.rulebook))
            )
        return source, outcome


class Linter(Migrator):
    """Finds the mistakes in the target's own calls. A finding's edit is its fix."""

    def reads(self, suffix: str) -> bool:
        return suffix not in PYTHON_SUFFIXES

    def _may_concern(self, cpp: bytes) -> bool:
        return self._cpp.target_names.may_occur_in(cpp)

    def _cpp_file(self, data: bytes, path: str, root: str, choices: Choices) -> tuple[Source | None, Outcome]:
        if not self._may_concern(data):
            return None, Outcome()
        source = Source(data)
        return source, self._cpp.lint(source, path, root, choices)
