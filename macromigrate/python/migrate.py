"""One Python file, from its bytes to its findings."""

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.model import NO_DECISION, Choices, Edit, FileError, Finding, Leave, Outcome, Part
from macromigrate.python import lex
from macromigrate.python.facts import PythonFacts
from macromigrate.python.imports import import_edits
from macromigrate.python.layout import STRING_BREAK, Layout, flattened, unparenthesized
from macromigrate.python.places import Places
from macromigrate.python.scan import Line, lines_with_asserts, may_hold_assert, trim
from macromigrate.python.selfcheck import check_replacement
from macromigrate.rulebook import Rulebook
from macromigrate.ruletypes import Dialect
from macromigrate.settings import Settings
from macromigrate.source import Source, declared_encoding
from macromigrate.suppressions import MARKER, Suppressions, is_generated

if TYPE_CHECKING:
    from macromigrate.python.write import Writer

DEFAULT_LINE_LENGTH = 88
_KEYWORD = "assert"


class _Rewrite(NamedTuple):
    """A statement's new lines. `reason` is set for an assert that stays, and only gains a message."""

    lines: list[str]
    stays_assert: bool
    reason: str | None = None


class PythonMigrator:
    def __init__(self, settings: Settings, rulebook: Rulebook, dialect: Dialect) -> None:
        self.settings = settings
        self.rulebook = rulebook
        self.dialect = dialect
        self.target = rulebook.target("python")
        self.module, _, self.exception = (settings.exception or self.target.throws[0]).rpartition(":")
        self.changes_type = self.exception not in dialect.throws and not settings.keep_assert

    def migrate(self, data: bytes, path: str, choices: Choices) -> tuple[Source | None, Outcome]:
        encoding = declared_encoding(data)
        try:
            source = Source(data, encoding)
        except (UnicodeError, LookupError):
            raise FileError(f"it cannot be read in the encoding that it declares, {encoding}") from None
        text = source.text
        if not (
            may_hold_assert(text) or MARKER in text or (self.changes_type and self.dialect.throws[0] in text)
        ):
            return None, Outcome()
        if encoding != "utf-8" and source.encode(source.original) != data:
            raise FileError(f"its bytes would change on the way through {encoding}; save it as UTF-8")
        return source, _FileMigration(self, source, path, choices).run()

    def count_raises(self, data: bytes) -> int:
        """How many checks the file already spells as the target does."""
        if f"raise {self.exception}".encode() not in data:
            return 0
        return len(re.findall(rf"raise {self.exception}\b", lex.mask(Source(data).text, strict=False)))


class _FileMigration:
    def __init__(self, shared: PythonMigrator, source: Source, path: str, choices: Choices) -> None:
        self.shared = shared
        self.settings = shared.settings
        self.source = source
        self.choices = choices
        try:
            self.code, self.readable = lex.mask(source.text), True
        except lex.Unreadable:
            self.code, self.readable = lex.mask(source.text, strict=False), False
        self.readable = self.readable and not lex.balance(self.code)
        self.places = Places(source, self.code, shared.dialect)
        own_module = os.path.splitext(path)[0].removesuffix("/__init__").replace(os.sep, ".")
        self.is_home = bool(shared.module) and own_module.endswith("." + shared.module)
        self.first_raise: int | None = None

    def run(self) -> Outcome:
        source, code, shared = self.source, self.code, self.shared
        lines = lines_with_asserts(code, self.readable)
        spans = [(start, line.end) for line in lines for start in line.asserts]
        suppressions = Suppressions(source, lambda at: code[at] == " ", spans)
        generated = bool(lines) and is_generated(source.text[: min(len(code) - len(code.lstrip()), 10_000)])
        findings = []
        for line in lines:
            if self.choices.lines is None or self.choices.covers(
                source.line(line.start), source.line(line.end)
            ):
                findings += self._migrate_line(line, suppressions, generated)
        support = []
        if shared.module and not self.is_home and self.first_raise is not None:
            support = import_edits(source, code, shared.module, shared.exception, self.first_raise)
        handlers = self.places.handlers_of(shared.dialect.throws[0]) if shared.changes_type else []
        return Outcome(tuple(findings), tuple(support), (*suppressions.unused(), *handlers))

    @cached_property
    def step(self) -> str:
        """One level of the file's indentation."""
        block = re.search(r"(?m)^[a-z)\]].*:[ \t]*\n\s*?([ \t]+)\S", self.code)
        return block[1] if block else "    "

    @cached_property
    def writer(self) -> "Writer":
        from macromigrate.python.write import Writer

        layout = Layout(self.step, self.settings.line_length or DEFAULT_LINE_LENGTH)
        return Writer(self.shared.target, self.shared.rulebook.wording, self.settings, layout)

    def _migrate_line(self, line: Line, suppressions: Suppressions, generated: bool) -> list[Finding]:
        source, ends = self.source, dict(line.statements)
        margin = lex.indentation(source.text, line.start)
        indent = margin + self.step * (line.colon >= 0)
        findings, rewrites = [], {}
        asked = "generated-file" if generated else "ignored" if self._has_ignore_comment(line) else ""
        for start, commas in line.asserts.items():
            where = (_KEYWORD, source.line(start), source.column(start), start, ends.get(start, line.end))
            try:
                if line.problem or asked or suppressions.ignores(start):
                    raise Leave(line.problem or asked or "ignored")
                rewrites[start] = self._rewrite(start, ends[start], commas, indent)
                findings.append(Finding(*where, None, rewrites[start].reason))
            except Leave as left:
                findings.append(Finding(*where, None, left.reason, left.detail))
            except RecursionError:
                findings.append(Finding(*where, None, "too-deep"))
        if not rewrites:
            return findings
        edit = self._edit(line, rewrites, indent)
        return [finding._replace(edit=edit) if finding.start in rewrites else finding for finding in findings]

    def _has_ignore_comment(self, line: Line) -> bool:
        text = self.source.text[line.start : line.end]
        if "#" not in text:
            return False
        comments = [
            text[start:end].lower() for start, end in lex.hidden_spans(text, False) if text[start] == "#"
        ]
        wanted = (re.findall(r"\w+", marker.lower()) for marker in self.shared.dialect.ignore_comments)
        return any(set(words) <= set(re.findall(r"\w+", comment)) for words in wanted for comment in comments)

    def _expression(self, start: int, end: int) -> tuple[str, str]:
        start, end = trim(self.code, start, end)
        if start >= end:
            raise Leave("invalid-python")
        text, code = unparenthesized(self.source.text[start:end], self.code[start:end])
        return flattened(text), code

    def _rewrite(self, start: int, end: int, commas: list[int], indent: str) -> _Rewrite:
        self.places.require_ordinary(start)
        decision = self.choices.decisions.get(start, NO_DECISION)
        if decision.leave:
            raise Leave(decision.leave)
        from macromigrate.python.read import read_condition

        text, code = self._expression(start + len(_KEYWORD), commas[0] if commas else end)
        condition = read_condition(text, code)
        if condition.never_fails:
            raise Leave("never-fails")
        traced = not self.settings.unsafe_fixes and self.places.is_traced and not condition.is_plain_python
        stays_assert = traced or self.settings.keep_assert
        if stays_assert and commas:
            raise Leave("keeps-assert" if self.settings.keep_assert else "traced-code")
        type_is_shadowed = not commas and "isinstance" in text and self.places.may_rebind_type
        facts = PythonFacts(not (stays_assert and self.places.is_traced), type_is_shadowed)
        generated, exception = self.writer.wanted(condition, not commas, facts)
        if decision.message is not None:
            generated = [Part(decision.message)]
        keeps_message = bool(commas) and decision.message is None
        original = self.source.text[start:end]
        if stays_assert:
            lines = self.writer.as_assert(original, generated, indent)
        else:
            self._require_raisable(start, exception)
            message = self._expression(commas[0] + 1, end)[0] if keeps_message else generated
            lines = self.writer.as_raise(condition, message, exception, indent)
        replacement = "\n".join(lines).replace(STRING_BREAK, "\n")
        check_replacement(original, replacement.lstrip(), keeps_message)
        if not stays_assert and self.first_raise is None:
            self.first_raise = start
        return _Rewrite(
            lines, stays_assert, "traced-code" if traced and not self.settings.keep_assert else None
        )

    def _require_raisable(self, at: int, exception: str) -> None:
        if self.places.is_shadowed(at, exception, "." if self.is_home else self.shared.module):
            raise Leave("shadowed-exception", exception)
        if not self.settings.unsafe_fixes:
            self.places.require_same_handler(at, self.shared.dialect.throws[0], exception)

    def _edit(self, line: Line, rewrites: dict[int, _Rewrite], indent: str) -> Edit:
        """One edit for the whole line, since a suite or a semicolon has to open into lines of their own."""
        text = self.source.text
        lines = [""] if line.colon >= 0 else []
        last_end = line.statements[-1][1]
        comment = text[last_end : line.end].lstrip(" \t;").rstrip()
        for start, end in line.statements:
            rewrite = rewrites.get(start)
            new = list(rewrite.lines) if rewrite else [indent + text[start:end]]
            if end == last_end and comment.startswith("#"):
                # It may be a `type: ignore`, which belongs on the condition's first line.
                index = 0 if rewrite and not rewrite.stays_assert and STRING_BREAK not in new[0] else -1
                new[index] += "  " + comment
            lines += new
        start = line.colon + 1 if line.colon >= 0 else line.statements[0][0]
        replacement = "\n".join(lines).replace(STRING_BREAK, "\n")
        return Edit(start, line.end, replacement if line.colon >= 0 else replacement.lstrip())
