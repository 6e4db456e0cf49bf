"""What `lint` needs to know of a target, beyond its forms."""

from typing import NamedTuple


class LintRules(NamedTuple):
    more_forms: tuple[str, ...] = ()
    error_namespaces: tuple[str, ...] = ()
    formatters: tuple[str, ...] = ()
    copies_operands: bool = False
    string_is_no_format: bool = False
