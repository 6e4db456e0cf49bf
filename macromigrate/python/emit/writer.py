"""Chooses the message and the exception for one assert."""

from typing import NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.expr import Part
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.syntax.conditions import Condition
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import fill
from macromigrate.wording.sentences import Describer, error_kind
from macromigrate.wording.vocabulary import Vocabulary


class Wanted(NamedTuple):
    """The generated message, and the class to raise."""

    message: list[Part]
    exception: str


class Writer:
    def __init__(self, rulebook: Rulebook, settings: Settings, exception: str) -> None:
        self.vocabulary = Vocabulary(rulebook.wording)
        self.target = rulebook.target("python")
        self.settings = settings
        self.exception = exception
        self.refinements = self.target.exceptions.get(settings.exception or "", {})

    def wanted(self, condition: Condition, needs_message: bool, facts: PythonFacts) -> Wanted:
        if not (needs_message or self.refinements):
            return Wanted([], self.exception)
        if condition.explanation:
            return Wanted([Part(condition.explanation)], self.exception)
        wording, setting = self.vocabulary, self.settings.error_kind
        expr = None if condition.always_fails else condition.expr
        parts, shapes = Describer(wording, facts).describe(expr, wants_kind=setting == "auto")
        kind = error_kind(wording, shapes, None if setting == "none" else setting, self.target.default_kind)
        if setting != "none":
            parts = [Part(fill(self.target.message.prefix, {"kind": kind})), *parts]
        refined = (self.refinements[key] for key in (*shapes, kind) if key in self.refinements)
        return Wanted(parts, next(refined, self.exception))
