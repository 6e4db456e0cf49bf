"""Writes the settings file and the hook that `macromigrate init` proposes."""

import json
import os
from collections.abc import Iterator

from macromigrate.cli.suggestions import SettingValue
from macromigrate.config import portable
from macromigrate.config.schema import key_of
from macromigrate.config.settings import DEFAULT_DIALECTS, Settings

HOOK = """\
repos:
  - repo: local
    hooks:
      - id: macromigrate-check
        name: macromigrate check
        entry: macromigrate check --staged --strict
        language: system
        require_serial: true
"""
_TRUST = """\
# These files define check macros of their own. List those whose macros fail under the same conditions as the
# dialect's, and never go on after failing."""
_EXCEPTIONS = (
    "# The build turns exceptions or RTTI off somewhere. Set this if the files with checks have both."
)
_PYTHON: dict[str, tuple[SettingValue, str]] = {
    "exception": ("auto", "A check of an argument raises the built-in class that fits its condition."),
    "asserts": ("arguments", "Only checks of arguments are rewritten. Invariants stay asserts."),
    "error_kind": ("none", "Messages do not start with a kind in parentheses."),
    "flip_comparisons": (True, "Writes `a != b` for `not a == b`. NaN and unusual classes may then pass."),
}


class Proposal:
    """Holds the settings that `init` has found a need for. An answer is None if nobody was asked."""

    def __init__(self) -> None:
        self.dialects: list[str] = []
        self.trust: dict[str, bool | None] = {}  # The keys are absolute paths.
        self.checks_of: dict[str, int] = {}
        self.assumes_exceptions: bool | None = False
        self.offers_python = False
        self.has_cpp = False

    def dialects_with(self, settings: Settings) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.dialects, *(settings.from_ or _default_dialects(settings)))))

    def applied_to(self, settings: Settings) -> Settings:
        """Returns the settings as they would be if every question that is still open got a yes."""
        trusted = (path for path, answer in self.trust.items() if answer is not False)
        dialects = self.dialects_with(settings) if self.dialects else settings.from_
        return settings._replace(from_=dialects, trust=(*settings.trust, *trusted))


def _default_dialects(settings: Settings) -> tuple[str, ...]:
    from macromigrate.ruleset.rulebook import Rulebook

    return (*Rulebook(settings.rules).user_dialects, *DEFAULT_DIALECTS)


def _toml(value: SettingValue) -> str:
    """Spells a value for a TOML file. For these types, JSON's spelling is the same."""
    return json.dumps(value, ensure_ascii=False)


def settings_text(given: dict[str, SettingValue], proposal: Proposal, settings: Settings, folder: str) -> str:
    """Returns the text of a settings file in `folder`. Keys that nobody confirmed are commented out."""
    given = {name: value for name, value in given.items() if name in Settings._fields}
    if proposal.dialects or "from_" in given:
        given["from_"] = list(proposal.dialects_with(settings))
    if proposal.trust:
        given.pop("trust", None)
    plain = "\n".join(f"{key_of(name)} = {_toml(value)}" for name, value in given.items())
    paragraphs = [plain, "\n".join(_trust_lines(proposal, settings, folder))]
    if proposal.assumes_exceptions is not False:
        paragraphs.append(
            f"{_EXCEPTIONS}\n{'' if proposal.assumes_exceptions else '# '}assume-exceptions = true"
        )
    for name, (value, comment) in _PYTHON.items() if proposal.offers_python else ():
        # The error kind bears on C++ too.
        if name not in given and not (name == "error_kind" and proposal.has_cpp):
            paragraphs.append(f"# Python: {comment}\n# {key_of(name)} = {_toml(value)}")
    return "\n".join(f"{text}\n" for text in paragraphs if text)


def _trust_lines(proposal: Proposal, settings: Settings, folder: str) -> Iterator[str]:
    def spelled(wanted: bool | None, *others: str) -> list[str]:
        paths = (*others, *(path for path, answer in proposal.trust.items() if answer is wanted))
        return [portable.relpath(path, folder) if os.path.isabs(path) else path for path in paths]

    sure, unsure = spelled(True, *settings.trust), spelled(None)
    if not proposal.trust or not (sure or unsure):
        return
    yield _TRUST
    if sure and unsure:
        yield "trust = ["
        yield from (f"  {_toml(path)}," for path in sure)
        yield from (f"  # {_toml(path)}," for path in unsure)
        yield "]"
    else:
        yield f"trust = {_toml(sure)}" if sure else f"# trust = {_toml(unsure)}"
