"""Takes one Python file from its bytes to its findings.

semantic/asserts.py finds each assert, guards/registry.py may leave it, and emit/rewriting.py rewrites it.
"""

import os
import re
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from macromigrate.config.settings import Settings
from macromigrate.model import NO_DECISION, Choices, Edit, FileError, Finding, Leave, Note, Outcome
from macromigrate.python.emit.comments import is_pragma, repeatable
from macromigrate.python.emit.layout import FileLayout
from macromigrate.python.emit.rewriting import AssertRewriter, NewStatement
from macromigrate.python.emit.style import StyleFinder
from macromigrate.python.emit.writer import FailureWriter
from macromigrate.python.guards.registry import require_rewritable
from macromigrate.python.semantic.asserts import KEYWORD, AssertSite, LogicalLine, asserts_in, keyword_offsets
from macromigrate.python.semantic.callers import doctests_expecting
from macromigrate.python.semantic.exception_class import ExceptionClass
from macromigrate.python.semantic.handlers import catching_names, handled_suites
from macromigrate.python.semantic.model import PythonModel, PythonRun
from macromigrate.python.semantic.scopes import PythonFile
from macromigrate.python.syntax.lexing import indentation, mask
from macromigrate.python.syntax.parsing import is_docstring
from macromigrate.python.syntax.shapes import STRING_BREAK
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.search import holds
from macromigrate.text.source import Source, declared_encoding
from macromigrate.text.suppressions import MARKER, CheckFilter

if TYPE_CHECKING:
    from macromigrate.wording.answers import AnswerSheet

_DOCSTRING_HEAD = 600  # What a longer docstring says of generated code is about something else.


class PythonMigrator:
    def __init__(self, settings: Settings, rulebook: Rulebook, dialect: Dialect) -> None:
        chosen = None if settings.exception == "auto" else settings.exception
        self.run = run = PythonRun(settings, dialect, chosen or rulebook.target("python").throws[0])
        self.writer = FailureWriter(rulebook, run)
        self.styles = StyleFinder()
        # If the rewrites raise another class, the user should review the handlers of these.
        self.reviewed: tuple[str, ...] = ()
        if not (settings.keep_assert or set(self.writer.exceptions) <= set(dialect.throws)):
            self.reviewed = (run.old_exception, *catching_names(self.writer.exceptions, run.old_exception))

    def migrate(self, data: bytes, path: str, choices: Choices) -> tuple[Source | None, Outcome]:
        encoding = declared_encoding(data)
        try:
            source = Source(data, encoding)
        except (UnicodeError, LookupError):
            raise FileError(f"it cannot be read in the encoding that it declares, {encoding}") from None
        text = source.text
        if not (
            keyword_offsets(text)
            or any(holds(text, word) for word in (MARKER, self.run.old_exception, *self.reviewed))
        ):
            return None, Outcome()
        if encoding != "utf-8" and source.encode(source.original) != data:
            raise FileError(f"its bytes would change on the way through {encoding}; save it as UTF-8")
        model = PythonModel(self.run, source, path)
        try:
            return source, _PythonFileMigration(self, model, choices).outcome()
        finally:
            model.file.close()
            self.run.project.forget_old_files()

    def is_pytest_module(self, data: bytes) -> bool:
        """Says whether a file holds tests, by its contents, since pytest may collect a file of any name."""
        file = PythonFile("", Source(data).text)
        is_test = file.mentions("def test_") and file.imports("pytest")
        file.close()
        return is_test

    def count_raises(self, data: bytes) -> int:
        """Counts the checks that the file already spells as the target does."""
        if f"raise {self.run.exception}".encode() not in data:
            return 0
        return len(re.findall(rf"raise {self.run.exception}\b", mask(Source(data).text)))


class _PythonFileMigration:
    """Migrates the asserts of one file. `outcome` is the whole path."""

    def __init__(self, migrator: PythonMigrator, model: PythonModel, choices: Choices) -> None:
        self.migrator = migrator
        self.model = model
        self.file = model.file
        self.choices = choices
        self.findings: list[Finding] = []
        self.raises: list[int] = []
        self.sheet: AnswerSheet | None = None

    @cached_property
    def file_layout(self) -> FileLayout:
        style = self.migrator.styles.at(os.path.dirname(self.file.path))
        return FileLayout(self.file, style, self.model.run.settings.line_length)

    def outcome(self) -> Outcome:
        """Finds the asserts, rewrites or leaves each, and adds the import and the notes."""
        file, run = self.file, self.model.run
        keywords = keyword_offsets(file.code)
        sites = asserts_in(self.model)
        if self.choices.words:
            from macromigrate.python.emit.offer import answer_sheet

            self.sheet = answer_sheet(self.choices.words, sites)
        lines = [list(group) for _, group in groupby(sites, lambda site: site.line.start)]
        unread = sorted(set(keywords) - {site.start for site in sites})
        # An ignore comment covers a whole logical line, since a rewrite would move the rest out of its reach.
        spans = [(line[0].line.start, line[0].line.end) for line in lines] + [(at, at) for at in unread]
        preamble_end = self._preamble_end() if keywords else 0
        wanted = CheckFilter(
            self.model.source, self.choices, sorted(spans), preamble_end, lambda at: file.code[at] == " "
        )
        for line in lines:
            if wanted.includes(line[0].line.start, line[0].line.end):
                self._migrate_line(line, wanted.reason_to_leave(line[0].line.start))
        for at in unread:
            if wanted.includes(at, at):
                self._add_finding(at, at + len(KEYWORD), None, file.scope_at(at).problem or "invalid-python")
        raised = ExceptionClass(file, run.exception_module, run.exception)
        support = raised.import_edits(self.raises[0]) if self.raises else []
        notes = (*wanted.unused_comments(), *self._handlers_to_review(), *self._doctests_to_review())
        return Outcome(tuple(sorted(self.findings, key=attrgetter("start"))), tuple(support), notes)

    def _preamble_end(self) -> int:
        """Returns the end of the opening comments, which include the first lines of the docstring."""
        code, module = self.file.code, self.file.module
        start = len(code) - len(code.lstrip())
        if not (module.node.body and is_docstring(module.node.body[0])):
            return start
        end = module.end_of(module.node.body[0])
        return (
            len(code) - len(code[end:].lstrip())
            if end - start <= _DOCSTRING_HEAD
            else start + _DOCSTRING_HEAD
        )

    def _handlers_to_review(self) -> list[Note]:
        reviewed, notes = self.migrator.reviewed, set()
        if any(map(self.file.mentions, reviewed)):
            for _, handler in handled_suites(self.file, self.model.run.project):
                if caught := next((name for name in reviewed if name in handler.classes), None):
                    notes.add(Note("handler", self.model.source.line(handler.at), caught))
        return sorted(notes)

    def _doctests_to_review(self) -> list[Note]:
        """Lists the doctests that expect a bare exception or, if its class may change, one with a message."""
        old = self.model.run.old_exception
        starts = doctests_expecting(self.file, old, only_bare=not self.migrator.reviewed)
        return [Note("doctest", self.model.source.line(start), old) for start in starts]

    def _add_finding(
        self, start: int, end: int, edit: Edit | None, reason: str | None, detail: str = ""
    ) -> None:
        source = self.model.source
        where = (KEYWORD, source.line(start), source.column(start), start, end)
        words = self.sheet.result(start) if self.sheet and edit else None
        self.findings.append(Finding(*where, edit, reason, detail, words=words))

    def _migrate_line(self, sites: list[AssertSite], reason: str | None) -> None:
        """Asks the guards about each assert on one logical line, and makes one edit for the whole line.

        A `reason`, as from an ignore comment, leaves them all.
        """
        line = sites[0].line
        margin = indentation(self.file.text, line.start)
        indent = margin + self.file_layout.at(margin).step if line.has_header else margin
        rewrites = {}
        for site in sites:
            decision = self.choices.decisions.get(site.start, NO_DECISION)
            try:
                if reason:
                    raise Leave(reason)
                require_rewritable(site)
                if decision.leave:
                    raise Leave(decision.leave)
                rewriter = AssertRewriter(site, self.file_layout, margin, indent)
                rewrites[site.start] = rewriter.rewrite(self.migrator.writer, self.sheet)
            except Leave as left:
                self._add_finding(site.start, site.end, None, left.reason, left.detail)
            except RecursionError:
                self._add_finding(site.start, site.end, None, "too-deep")
        if rewrites:
            edit = self._edit(line, rewrites, indent)
            for site in sites:
                if site.start in rewrites:
                    self._add_finding(site.start, site.end, edit, rewrites[site.start].reason)
            self.raises += (start for start, rewrite in rewrites.items() if rewrite.raises)

    def _edit(self, line: LogicalLine, rewrites: dict[int, NewStatement], indent: str) -> Edit:
        """Replaces the whole line, since `if a: assert b` and `a; assert b` have to open into several."""
        text = self.file.text
        last_start, last_end = line.statements[-1]
        comment = text[last_end : line.end].lstrip(" \t;").rstrip()
        is_shared = is_pragma(comment) and (line.has_header or len(line.statements) > 1)
        lines = [""] if line.has_header else []
        for start, end in line.statements:
            lines += rewrites[start].lines if start in rewrites else [indent + text[start:end]]
        if comment.startswith("#") and last_start not in rewrites:
            lines[-1] += f"  {comment}"
        if is_shared:  # The pragma covered all that now has lines of its own.
            shared = f"  {repeatable(comment)}"
            lines = [each.removesuffix(f"  {comment}").removesuffix(shared) for each in lines]
            lines = [each if each.lstrip().startswith("#") else each + shared for each in lines]
        start = line.colon + 1 if line.has_header else line.statements[0][0]
        replacement = "\n".join(lines).replace(STRING_BREAK, "\n")
        return Edit(start, line.end, replacement if line.has_header else replacement.lstrip())
