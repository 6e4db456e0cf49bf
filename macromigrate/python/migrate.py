"""One Python file, from its bytes to its findings."""

import re
from operator import attrgetter

from macromigrate.config.settings import Settings
from macromigrate.model import NO_DECISION, Choices, Edit, FileError, Finding, Leave, Outcome
from macromigrate.python.emit.comments import is_pragma, repeatable
from macromigrate.python.emit.context import FileContext, RunContext
from macromigrate.python.emit.rewriting import KEYWORD, AssertRewriter, Rewrite
from macromigrate.python.guards.comments import IgnoreComments
from macromigrate.python.guards.handlers import catching_names
from macromigrate.python.semantic.exception_class import DOCSTRING
from macromigrate.python.semantic.imports import Imports
from macromigrate.python.syntax import lexing
from macromigrate.python.syntax.python2 import is_python_2
from macromigrate.python.syntax.shapes import STRING_BREAK
from macromigrate.python.syntax.statements import Line, lines_with_asserts, may_hold_assert
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.search import holds
from macromigrate.text.source import Source, declared_encoding
from macromigrate.text.suppressions import MARKER, CheckFilter

_DOCSTRING_HEAD = 600  # What a longer docstring says of generated code is about something else.


class PythonMigrator:
    def __init__(self, settings: Settings, rulebook: Rulebook, dialect: Dialect) -> None:
        self._run = run = RunContext(settings, rulebook, dialect)
        # The classes whose handlers are to be reviewed, if the rewrites raise another one.
        self._reviewed: tuple[str, ...] = ()
        if run.exception not in dialect.throws and not settings.keep_assert:
            raised = (run.exception, *run.writer.refinements.values())
            self._reviewed = (run.old_exception, *catching_names(raised, run.old_exception))

    def migrate(self, data: bytes, path: str, choices: Choices) -> tuple[Source | None, Outcome]:
        encoding = declared_encoding(data)
        try:
            source = Source(data, encoding)
        except (UnicodeError, LookupError):
            raise FileError(f"it cannot be read in the encoding that it declares, {encoding}") from None
        text = source.text
        if not (may_hold_assert(text) or any(holds(text, word) for word in (MARKER, *self._reviewed))):
            return None, Outcome()
        if encoding != "utf-8" and source.encode(source.original) != data:
            raise FileError(f"its bytes would change on the way through {encoding}; save it as UTF-8")
        return source, _FileMigration(self._run, source, path, choices).outcome(self._reviewed)

    def is_pytest_module(self, data: bytes) -> bool:
        """Whatever it is called, since a project can have pytest collect any file."""
        code = lexing.mask(Source(data).text, strict=False)
        return holds(code, "def test_") and Imports(code).has("pytest")

    def count_raises(self, data: bytes) -> int:
        """How many checks the file already spells as the target does."""
        statement = f"raise {self._run.exception}"
        if statement.encode() not in data:
            return 0
        return len(re.findall(rf"{statement}\b", lexing.mask(Source(data).text, strict=False)))


class _FileMigration:
    def __init__(self, run: RunContext, source: Source, path: str, choices: Choices) -> None:
        self.source = source
        self.choices = choices
        try:
            code, readable = lexing.mask(source.text), True
        except lexing.Unreadable:
            code, readable = lexing.mask(source.text, strict=False), False
        self.code = code
        self.readable = readable and code.count("(") == code.count(")") and not is_python_2(source.text, code)
        self.context = FileContext(run, source, code, path)
        self.ignore_comments = IgnoreComments(source.text, code, run.dialect.ignore_comments)
        self.findings: list[Finding] = []
        self.raises: list[int] = []

    def outcome(self, reviewed: tuple[str, ...]) -> Outcome:
        code, context = self.code, self.context
        lines = lines_with_asserts(code, self.readable)
        # A comment covers a whole logical line, since a rewrite would move the rest of it out of reach.
        spans = [(line.start, line.end) for line in lines]
        wanted = CheckFilter(
            self.source, self.choices, spans, self._preamble_end(), lambda at: code[at] == " "
        )
        for line in lines:
            if wanted.includes(line.start, line.end):
                self._migrate_line(line, line.problem or wanted.reason_to_leave(line.start))
        findings = sorted(self.findings, key=attrgetter("start"))
        support = (
            context.class_name(context.run.exception).import_edits(self.raises[0]) if self.raises else []
        )
        notes = (*wanted.unused_comments(), *context.handlers.naming(reviewed))
        context.file.close()
        return Outcome(tuple(findings), tuple(support), notes)

    def _preamble_end(self) -> int:
        """The end of the opening comments, with the docstring's first lines or else the comments after it."""
        start = len(self.code) - len(self.code.lstrip())
        docstring = re.compile(DOCSTRING).match(self.code, start)
        if docstring is None:
            return start
        return docstring.end() if len(docstring[0].rstrip()) <= _DOCSTRING_HEAD else start + _DOCSTRING_HEAD

    def _migrate_line(self, line: Line, reason: str | None) -> None:
        source, ends = self.source, dict(line.statements)
        margin = lexing.indentation(source.text, line.start)
        layout = self.context.layout(margin)
        indent = margin + layout.step if line.colon >= 0 else margin
        rewritten, rewrites = [], {}
        for start, commas in line.asserts.items():
            where = (KEYWORD, source.line(start), source.column(start), start, ends.get(start, line.end))
            decision = self.choices.decisions.get(start, NO_DECISION)
            try:
                if reason or self.ignore_comments.cover(line, start):
                    raise Leave(reason or "ignored")
                self.context.places.require_ordinary(start)
                if decision.leave:
                    raise Leave(decision.leave)
                comment_end = line.end if start == line.statements[-1][0] else ends[start]
                rewriter = AssertRewriter(self.context, (start, ends[start]), commas, comment_end)
                rewrites[start] = rewriter.rewrite(decision, indent, layout)
                rewritten.append((where, rewrites[start].reason))
            except Leave as left:
                self.findings.append(Finding(*where, None, left.reason, left.detail))
            except RecursionError:
                self.findings.append(Finding(*where, None, "too-deep"))
        if rewrites:
            edit = self._edit(line, rewrites, indent)
            self.findings += [Finding(*where, edit, stays) for where, stays in rewritten]
            self.raises += (start for start, rewrite in rewrites.items() if rewrite.raises)

    def _edit(self, line: Line, rewrites: dict[int, Rewrite], indent: str) -> Edit:
        """One edit for the whole line, since a suite or a semicolon has to open into lines of their own."""
        text = self.source.text
        last_start, last_end = line.statements[-1]
        comment = text[last_end : line.end].lstrip(" \t;").rstrip()
        is_shared = is_pragma(comment) and (line.colon >= 0 or len(line.statements) > 1)
        lines = [""] if line.colon >= 0 else []
        for start, end in line.statements:
            lines += rewrites[start].lines if start in rewrites else [indent + text[start:end]]
        if comment.startswith("#") and last_start not in rewrites:
            lines[-1] += f"  {comment}"
        if is_shared:  # It covered all that now has lines of its own.
            shared = f"  {repeatable(comment)}"
            lines = [each.removesuffix(f"  {comment}").removesuffix(shared) for each in lines]
            lines = [each if each.lstrip().startswith("#") else each + shared for each in lines]
        start = line.colon + 1 if line.colon >= 0 else line.statements[0][0]
        replacement = "\n".join(lines).replace(STRING_BREAK, "\n")
        return Edit(start, line.end, replacement if line.colon >= 0 else replacement.lstrip())
