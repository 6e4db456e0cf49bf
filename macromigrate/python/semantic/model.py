"""Holds what is known of a run and of one file, for the guards and for the code that writes a rewrite."""

from macromigrate.config.settings import Settings
from macromigrate.python.semantic.callers import ExpectingCallers
from macromigrate.python.semantic.inference import PythonInference
from macromigrate.python.semantic.project import PythonProject
from macromigrate.python.semantic.results import pooled
from macromigrate.python.semantic.scopes import PythonFile, PythonScope
from macromigrate.python.semantic.tracing import Tracers
from macromigrate.ruleset.python import Framework
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.source import Source


class PythonRun:
    """Holds what all the files of a run share: the settings, the class to raise, and the project.

    `thrown` names that class, as `ValueError` or `pkg.errors:Bad`.
    """

    def __init__(self, settings: Settings, dialect: Dialect, thrown: str) -> None:
        self.settings = settings
        self.dialect = dialect
        self.old_exception = dialect.throws[0]
        self.exception_module, _, self.exception = thrown.rpartition(":")
        self.frameworks = (*dialect.framework, *map(Framework, dialect.tracing_modules))
        self.vocabulary = pooled(self.frameworks)
        self.project = PythonProject()
        self.callers = ExpectingCallers(self.project, self.old_exception)


class PythonModel:
    """Holds what all the asserts of one file share: its parsed text, its types and its tracers."""

    def __init__(self, run: PythonRun, source: Source, path: str) -> None:
        self.run = run
        self.source = source
        self.file = PythonFile(path, source.text)
        self.inference = PythonInference(run.project, run.vocabulary, thorough=False)
        self.tracers = Tracers(self.file, run.frameworks, run.project, run.vocabulary)
        self.plain_fields: dict[tuple[PythonScope, str], bool] = {}  # reading.py keeps its answers here.
