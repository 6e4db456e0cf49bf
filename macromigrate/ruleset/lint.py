"""Declares what `lint` needs to know of a target, beyond its forms."""

from typing import NamedTuple


class LintRules(NamedTuple):
    """This is the `[target.lint]` table of a rule file. docs/rule-files.md describes each key."""

    more_forms: tuple[str, ...] = ()
    assertions: tuple[str, ...] = ()
    device_checks: tuple[str, ...] = ()
    error_namespaces: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    formatters: tuple[str, ...] = ()
    copies_operands: bool = False
    string_is_no_format: bool = False
