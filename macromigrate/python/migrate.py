"""One Python file, from its bytes to its findings."""

import re
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.model import NO_DECISION, Choices, Edit, FileError, Finding, Leave, Outcome, Part
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.emit.layout import Layout, with_comments
from macromigrate.python.emit.selfcheck import check_replacement
from macromigrate.python.guards.blocks import Places
from macromigrate.python.guards.handlers import Handlers
from macromigrate.python.semantic.exception_class import DOCSTRING, ClassName
from macromigrate.python.semantic.imports import Imports
from macromigrate.python.syntax import lexing
from macromigrate.python.syntax.shapes import STRING_BREAK, flattened, unparenthesized
from macromigrate.python.syntax.statements import Line, lines_with_asserts, may_hold_assert
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.search import holds
from macromigrate.text.source import Source, declared_encoding, trim
from macromigrate.text.suppressions import MARKER, CheckFilter

if TYPE_CHECKING:
    from macromigrate.python.emit.writer import Writer
    from macromigrate.python.syntax.conditions import Condition

DEFAULT_LINE_LENGTH = 88
_KEYWORD = "assert"
_FIRST_BLOCK = r"""(?mx) ^[a-z)\]] .* : [ \t]*\n      # def f():
                          \s*? (?P<step>[ \t]+) \S    #     pass"""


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
        self._writers: dict[str, Writer] = {}

    def migrate(self, data: bytes, path: str, choices: Choices) -> tuple[Source | None, Outcome]:
        encoding = declared_encoding(data)
        try:
            source = Source(data, encoding)
        except (UnicodeError, LookupError):
            raise FileError(f"it cannot be read in the encoding that it declares, {encoding}") from None
        text = source.text
        if not (
            may_hold_assert(text)
            or holds(text, MARKER)
            or (self.changes_type and holds(text, self.dialect.throws[0]))
        ):
            return None, Outcome()
        if encoding != "utf-8" and source.encode(source.original) != data:
            raise FileError(f"its bytes would change on the way through {encoding}; save it as UTF-8")
        return source, _FileMigration(self, source, path, choices).run()

    def writer(self, step: str) -> "Writer":
        """`step` is one level of indentation."""
        if step not in self._writers:
            from macromigrate.python.emit.writer import Writer

            layout = Layout(step, self.settings.line_length or DEFAULT_LINE_LENGTH)
            self._writers[step] = Writer(
                self.target, self.rulebook.wording, self.settings, layout, self.exception
            )
        return self._writers[step]

    def count_raises(self, data: bytes) -> int:
        """How many checks the file already spells as the target does."""
        if f"raise {self.exception}".encode() not in data:
            return 0
        return len(re.findall(rf"raise {self.exception}\b", lexing.mask(Source(data).text, strict=False)))


class _FileMigration:
    def __init__(self, shared: PythonMigrator, source: Source, path: str, choices: Choices) -> None:
        self.shared = shared
        self.settings = shared.settings
        self.source = source
        self.choices = choices
        try:
            self.code, self.readable = lexing.mask(source.text), True
        except lexing.Unreadable:
            self.code, self.readable = lexing.mask(source.text, strict=False), False
        self.readable = self.readable and self.code.count("(") == self.code.count(")")
        self.path = path
        self.imports = imports = Imports(self.code)
        self.places = Places(self.code, shared.dialect, imports)
        self.handlers = Handlers(source, self.code, imports)
        self._names: dict[str, ClassName] = {}
        self.findings: list[Finding] = []
        self.first_raise: int | None = None

    def run(self) -> Outcome:
        source, code, shared = self.source, self.code, self.shared
        lines = lines_with_asserts(code, self.readable)
        # A comment covers a whole logical line, since a rewrite would move the rest of it out of reach.
        spans = [(line.start, line.end) for line in lines]
        wanted = CheckFilter(source, self.choices, spans, self._preamble_end(), lambda at: code[at] == " ")
        for line in lines:
            if wanted.includes(line.start, line.end):
                self._migrate_line(line, wanted)
        findings = sorted(self.findings, key=attrgetter("start"))
        support = (
            [] if self.first_raise is None else self._name(shared.exception).import_edits(self.first_raise)
        )
        handlers = self.handlers.naming(shared.dialect.throws[0]) if shared.changes_type else []
        return Outcome(tuple(findings), tuple(support), (*wanted.unused_comments(), *handlers))

    def _preamble_end(self) -> int:
        """The end of the opening comments, and of the docstring's first lines."""
        start = len(self.code) - len(self.code.lstrip())
        docstring = re.compile(DOCSTRING).match(self.code, start)
        return min(docstring.end(), start + 200) if docstring else start

    def _name(self, exception: str) -> ClassName:
        if exception not in self._names:
            self._names[exception] = ClassName(
                self.source, self.code, self.imports, self.path, self.shared.module, exception
            )
        return self._names[exception]

    @cached_property
    def _usual_step(self) -> str:
        block = re.search(_FIRST_BLOCK, self.code)
        return block["step"] if block else "    "

    def _step(self, margin: str) -> str:
        """One level of indentation, of the kind that the line already has."""
        if not margin or ("\t" in margin) == ("\t" in self._usual_step):
            return self._usual_step if len(self._usual_step) <= max(len(margin), 4) else "    "
        return "\t" if "\t" in margin else "    "

    def _migrate_line(self, line: Line, wanted: CheckFilter) -> None:
        source, ends = self.source, dict(line.statements)
        margin = lexing.indentation(source.text, line.start)
        step = self._step(margin)
        indent = margin + step if line.colon >= 0 else margin
        rewritten, rewrites = [], {}
        reason = line.problem or wanted.reason_to_leave(line.start)
        if not reason and self._has_ignore_comment(line):
            reason = "ignored"
        for start, commas in line.asserts.items():
            where = (_KEYWORD, source.line(start), source.column(start), start, ends.get(start, line.end))
            try:
                if reason:
                    raise Leave(reason)
                rewrites[start] = self._rewrite(start, ends[start], commas, indent, step)
                rewritten.append((where, rewrites[start].reason))
            except Leave as left:
                self.findings.append(Finding(*where, None, left.reason, left.detail))
            except RecursionError:
                self.findings.append(Finding(*where, None, "too-deep"))
        if rewrites:
            edit = self._edit(line, rewrites, indent)
            self.findings += [Finding(*where, edit, stays) for where, stays in rewritten]

    def _has_ignore_comment(self, line: Line) -> bool:
        markers = self.shared.dialect.ignore_comments
        return any(
            set(re.findall(r"\w+", marker.lower())).issubset(re.findall(r"\w+", comment.lower()))
            for comment in lexing.comments_in(self.source.text[line.start : line.end])
            for marker in markers
        )

    def _expression(self, start: int, end: int) -> str:
        start, end = trim(self.code, start, end)
        if start >= end:
            raise Leave("invalid-python")
        return flattened(unparenthesized(self.source.text[start:end], self.code[start:end]))

    def _condition(self, start: int, end: int) -> "Condition":
        from macromigrate.python.syntax.conditions import read_condition

        condition = read_condition(self._expression(start + len(_KEYWORD), end))
        if condition.never_fails:
            raise Leave("never-fails")
        return condition

    def _why_it_stays(self, condition: "Condition", at: int) -> str | None:
        if self.settings.keep_assert:
            return "keeps-assert"
        if self.settings.unsafe_fixes or not self.places.is_traced:
            return None
        is_plain = condition.is_plain_python(lambda name: self.places.is_computed(name, at))
        return None if is_plain else "traced-code"

    def _rewrite(self, start: int, end: int, commas: list[int], indent: str, step: str) -> _Rewrite:
        self.places.require_ordinary(start)
        decision = self.choices.decisions.get(start, NO_DECISION)
        if decision.leave:
            raise Leave(decision.leave)
        condition = self._condition(start, commas[0] if commas else end)
        stays = self._why_it_stays(condition, start)
        if stays and commas:
            raise Leave(stays)
        writer, original = self.shared.writer(step), self.source.text[start:end]
        facts = PythonFacts(condition.text, self.places, shows_values=not (stays and self.places.is_traced))
        message, exception = writer.wanted(condition, not commas, facts)
        if decision.message is not None:
            message = [Part(decision.message)]
        keeps_message = bool(commas) and decision.message is None
        if stays:
            lines = writer.as_assert(original, message, indent)
        else:
            self._require_raisable(start, exception)
            raised = self._expression(commas[0] + 1, end) if keeps_message else message
            lines = writer.as_raise(condition, raised, exception, indent)
        lines = self._checked(original, lines, indent, keeps_message)
        if not stays and self.first_raise is None:
            self.first_raise = start
        return _Rewrite(lines, bool(stays), stays if stays == "traced-code" else None)

    def _checked(self, original: str, lines: list[str], indent: str, keeps_message: bool) -> list[str]:
        """The lines with all of the original's comments, once they are known to mean the same."""
        if "#" in original:
            lines = with_comments(lines, original, indent)
        if self.source.encoding != "utf-8" and not keeps_message:
            lines = [self._encodable(line) for line in lines]
        check_replacement(original, "\n".join(lines).replace(STRING_BREAK, "\n").lstrip(), keeps_message)
        return lines

    def _encodable(self, line: str) -> str:
        """Only new text can be outside the file's encoding, and that is in a string, where escapes work."""
        encoding = self.source.encoding
        return re.sub(
            r"[^\0-\x7f\udc80-\udcff]",
            lambda c: c[0].encode(encoding, "backslashreplace").decode(encoding),
            line,
        )

    def _require_raisable(self, at: int, exception: str) -> None:
        if self._name(exception).is_shadowed(at):
            raise Leave("shadowed-exception", exception)
        if self.shared.module and self.code.startswith("from __future__", self.source.line_start(at)):
            raise Leave("shadowed-exception", "it cannot be imported before this line")
        if not self.settings.unsafe_fixes:
            self.handlers.require_same(at, self.shared.dialect.throws[0], exception)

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
