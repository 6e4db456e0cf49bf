"""What the asserts of one run share, and what those of one file share. Most of it is made on demand."""

import os
import re
from functools import cached_property
from itertools import islice

from macromigrate.config.settings import Settings
from macromigrate.model import Leave
from macromigrate.python.emit.facts import FileFacts
from macromigrate.python.emit.layout import Layout
from macromigrate.python.emit.style import Style, StyleFinder
from macromigrate.python.emit.writer import Writer
from macromigrate.python.guards.blocks import Places
from macromigrate.python.guards.handlers import Handlers
from macromigrate.python.guards.kernels import Kernels
from macromigrate.python.guards.traced import Tracers
from macromigrate.python.semantic.calls import pooled
from macromigrate.python.semantic.comparisons import Comparisons
from macromigrate.python.semantic.exception_class import ClassName
from macromigrate.python.semantic.inference import Inference
from macromigrate.python.semantic.project import Project
from macromigrate.python.semantic.scopes import SourceFile
from macromigrate.python.syntax.directives import FORMATTER_SWITCH, switched_off
from macromigrate.python.syntax.lexing import hidden_spans
from macromigrate.ruleset.python import Framework
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.source import Ranges, Source

_FIRST_BLOCK = r"""(?mx) ^[a-z)\]] .* : [ \t]*\n      # def f():
                          \s*? (?P<step>[ \t]+) \S    #     pass"""
_TOKENS_SAMPLED = 100  # Comments and strings, for a file's usual quotes.


class RunContext:
    def __init__(self, settings: Settings, rulebook: Rulebook, dialect: Dialect) -> None:
        self.settings = settings
        self.dialect = dialect
        self.old_exception = dialect.throws[0]
        thrown = settings.exception or rulebook.target("python").throws[0]
        self.module, _, self.exception = thrown.rpartition(":")
        self.writer = Writer(rulebook, settings, self.exception)
        self.frameworks = (*dialect.framework, *map(Framework, dialect.tracing_modules))
        self.vocabulary = pooled(self.frameworks)
        self.project = Project()
        self.kernels = Kernels(dialect, self.frameworks, self.project)
        self.styles = StyleFinder()


class FileContext:
    def __init__(self, run: RunContext, source: Source, code: str, path: str) -> None:
        self.run = run
        self.settings = run.settings
        self.source = source
        self.file = file = SourceFile(path, source.text, code)
        self.inference = Inference(run.project, run.vocabulary, thorough=False)
        self.places = Places(file, run.kernels)
        self.handlers = Handlers(source, file)
        self.tracers = Tracers(file, run.frameworks, run.project, run.vocabulary)
        self.comparisons = Comparisons(file, self.inference, run.settings.flip_comparisons)
        self.file_facts = FileFacts(
            file, self.inference, self.tracers, run.dialect.secret_modules, run.writer.vocabulary
        )
        self._class_names: dict[str, ClassName] = {}

    def class_name(self, exception: str) -> ClassName:
        if exception not in self._class_names:
            self._class_names[exception] = ClassName(self.source, self.file, self.run.module, exception)
        return self._class_names[exception]

    def require_raisable(self, at: int, exception: str) -> None:
        name = self.class_name(exception)
        if name.is_shadowed(at):
            raise Leave("shadowed-exception", exception)
        if not name.can_be_imported_before(at):
            raise Leave("shadowed-exception", "it cannot be imported before this line")
        if not self.settings.unsafe_fixes:
            self.handlers.require_same(at, self.run.old_exception, exception)

    def is_unformatted(self, at: int) -> bool:
        return at in self._unformatted

    @cached_property
    def _unformatted(self) -> Ranges:
        text, code = self.file.text, self.file.code
        return Ranges(
            span for word in ("fmt:", "yapf:") for span in switched_off(text, code, word, FORMATTER_SWITCH)
        )

    def layout(self, margin: str) -> Layout:
        """For a line with this indentation, whose kind, tabs or spaces, the new lines follow."""
        usual = self._usual_step
        if margin and ("\t" in margin) != ("\t" in usual):
            return Layout("\t" if "\t" in margin else "    ", self._style)
        return Layout(usual if len(usual) <= max(len(margin), 4) else "    ", self._style)

    @cached_property
    def _usual_step(self) -> str:
        block = re.search(_FIRST_BLOCK, self.file.code)
        return block["step"] if block else "    "

    @cached_property
    def _style(self) -> Style:
        style = self.run.styles.at(os.path.dirname(self.file.path))
        return style._replace(
            width=self.settings.line_length or style.width, quote=style.quote or self._usual_quote()
        )

    def _usual_quote(self) -> str:
        text = self.file.text
        sample = islice(hidden_spans(text, strict=False), _TOKENS_SAMPLED)
        openings = [text[start : start + 3] for start, _ in sample]
        quotes = [opening[0] for opening in openings if opening not in ('"""', "'''")]
        return "'" if quotes.count("'") > quotes.count('"') else '"'
