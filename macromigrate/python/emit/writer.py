"""Spells one assert as a raise, or as an assert with a message."""

from typing import NamedTuple

from macromigrate.config.settings import Settings
from macromigrate.model import Part
from macromigrate.python.emit.facts import PythonFacts
from macromigrate.python.emit.layout import Layout
from macromigrate.python.syntax.conditions import Condition
from macromigrate.ruleset.tables import Target, Wording, fill
from macromigrate.wording.sentences import Describer, error_kind


class Wanted(NamedTuple):
    """The generated message, and the class to raise."""

    message: list[Part]
    exception: str


class Writer:
    def __init__(
        self, target: Target, wording: Wording, settings: Settings, layout: Layout, exception: str
    ) -> None:
        self.target = target
        self.wording = wording
        self.settings = settings
        self.layout = layout
        self.exception = exception

    def wanted(self, condition: Condition, needs_message: bool, facts: PythonFacts) -> Wanted:
        refinements = self.target.exceptions.get(self.settings.exception or "", {})
        if not (needs_message or refinements):
            return Wanted([], self.exception)
        describer = Describer(self.wording, facts)
        parts, shape = describer.describe(None if condition.always_fails else condition.expr)
        kind = error_kind(self.wording, shape, self.settings.error_kind, self.target.default_kind)
        prefix = Part(fill(self.target.message.prefix, {"kind": kind}))
        return Wanted([prefix, *parts], refinements.get(shape) or refinements.get(kind) or self.exception)

    def as_raise(
        self, condition: Condition, message: str | list[Part], exception: str, indent: str
    ) -> list[str]:
        layout, lines = self.layout, []
        if not condition.always_fails:
            lines = layout.expression("if ", condition.negation, ":", indent)
            indent += layout.step
        text = message if isinstance(message, str) else layout.string(message, indent + layout.step)
        return lines + layout.bracketed(f"raise {exception}(", text, ")", indent)

    def as_assert(self, written: str, message: list[Part], indent: str) -> list[str]:
        """`written` is the whole assert, which stays as it is."""
        layout = self.layout
        text = layout.string(message, indent + layout.step)
        *earlier, last = (indent + written).split("\n")
        if layout.fits(f"{last}, {text}", ""):
            return [*earlier, f"{last}, {text}"]
        return [*earlier, f"{last}, (", *layout.body(text, indent + layout.step), f"{indent})"]
