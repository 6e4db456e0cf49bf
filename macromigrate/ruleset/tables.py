"""Declares what a rule file can say. docs/rule-files.md describes each key."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

from macromigrate.config.schema import unknown
from macromigrate.expr import COMPARISONS
from macromigrate.model import DebugChecks, UsageError
from macromigrate.ruleset.library import Library
from macromigrate.ruleset.lint import LintRules
from macromigrate.ruleset.python import Framework

FORMAT_VERSION = 1
MAX_ARGUMENTS = 16
FIELD = re.compile(r"\{(\w+)\}")

Language = Literal["cpp", "python"]
Style = Literal["stream", "printf", "tinyformat", "format", "concat", "error", "none"]
Test = Literal["true", "false", "==", "!=", "<", "<=", ">", ">=", "not-null", "fail", "custom", "unsupported"]


@cache
def _as_percent_format(template: str) -> str:
    return FIELD.sub(r"%(\1)s", template.replace("%", "%%"))


def fill(template: str, values: Mapping[str, str]) -> str:
    """Puts values into `{name}` fields. Other braces are C++, and nothing in a template is evaluated."""
    return _as_percent_format(template) % values


def check_fields(key: str, template: str, allowed: Collection[str], required: Iterable[str] = ()) -> None:
    used = FIELD.findall(template)
    for name in used:
        if name not in allowed:
            raise UsageError(f"{key}: {unknown('field', name, allowed)}")
    for name in sorted(required):
        if name not in used:
            raise UsageError(f"{key}: the field {{{name}}} is missing")


class Case(NamedTuple):
    """Gives a custom macro's condition, for when the arguments in `not_null` are known not to be null.

    With a `type`, it is only for a first argument of that class, which the message prints as `shows`.
    """

    condition: str
    not_null: tuple[int, ...] = ()
    type: str = ""
    shows: str = ""


class Macro(NamedTuple):
    name: tuple[str, ...] = ()
    debug_name: tuple[str, ...] = ()
    test: Test = "true"
    first_argument: tuple[str, ...] = ()
    message: Style | None = None
    kind: str = ""
    arguments: int = 1
    case: tuple[Case, ...] = ()
    says: str = ""
    repeats_arguments: bool = False
    append: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    throws: tuple[str, ...] = ()
    debug_guard: str = ""
    kind_argument: bool = False
    converts_to: str = ""
    status_prefixes: tuple[str, ...] = ()
    repairs_format: bool = False

    @property
    def operand_count(self) -> int:
        if self.test in ("custom", "unsupported"):
            return self.arguments
        return 0 if self.test == "fail" else 2 if self.test in COMPARISONS else 1


class ErrorName(NamedTuple):
    """Holds what a macro's last argument may say, and the error kind that it means."""

    name: str
    kind: str = ""


class Variant(NamedTuple):
    """Overrides a dialect's keys in any project whose copy of its headers contains `header_holds`."""

    header_holds: str
    message: Style | None = None
    debug_guard: str = ""


class Printing(NamedTuple):
    """Describes a library whose checks also print types that have no `operator<<`."""

    hook: str
    stringify: str
    null_safe: str = ""
    includes: tuple[str, ...] = ()
    where_included: tuple[str, ...] = ()
    hooked: tuple[str, ...] = ()
    streamable: tuple[str, ...] = ()
    unprintable: tuple[str, ...] = ()


class Dialect(NamedTuple):
    name: str
    summary: str = ""
    language: Language = "cpp"
    headers: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()
    message: Style = "stream"
    throws: tuple[str, ...] = ()
    death_tests: tuple[str, ...] = ()
    debug_guard: str = ""
    prints_operands: bool = False
    optional_semicolon: bool = False
    expands_to_if: bool = False
    works_on_device: bool = False
    typed_message: tuple[str, ...] = ()
    old_namespaces: tuple[str, ...] = ()
    error: tuple[ErrorName, ...] = ()
    variant: tuple[Variant, ...] = ()
    printing: Printing | None = None
    jit_decorators: tuple[str, ...] = ()
    not_jit_decorators: tuple[str, ...] = ()
    secret_modules: tuple[str, ...] = ()
    tracing_modules: tuple[str, ...] = ()
    framework: tuple[Framework, ...] = ()
    ignore_comments: tuple[str, ...] = ()
    test_files: tuple[str, ...] = ()


class MessageRules(NamedTuple):
    style: Literal["printf", "tinyformat", "concat"] = "concat"
    call: str = ""
    prefix: str = ""
    minimum_length: int = 0
    copies_values: bool = False
    by_reference: str = ""
    formatter: str = ""
    stream: str = "[&] {\n  std::ostringstream {name};\n  {name} << {items};\n  return {name}.str();\n}()"
    stream_inline: str = "static_cast<std::ostringstream&>(std::ostringstream().flush() << {items}).str()"
    stream_includes: tuple[str, ...] = ("<sstream>",)

    @property
    def namespace(self) -> str:
        """This is the namespace of the error constructors, such as `::common::errors`."""
        return self.call.rpartition("::")[0]


class HeaderRules(NamedTuple):
    """Describes what the target's header brings into a unit, and what it needs of the build."""

    namespaces: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    macros: tuple[str, ...] = ()
    default_macros: tuple[str, ...] = ()
    temporary_macros: tuple[str, ...] = ()
    library_folders: tuple[str, ...] = ()
    refused_includes: tuple[str, ...] = ()
    refused_flags: tuple[str, ...] = ()
    needs: str = ""
    proven_by: tuple[str, ...] = ()
    other_version_holds: str = ""


class Target(NamedTuple):
    name: str
    summary: str = ""
    language: Language = "cpp"
    include: str = ""
    provided_by: tuple[str, ...] = ()
    throws: tuple[str, ...] = ()
    reserved_names: tuple[str, ...] = ()
    expands_to_if: bool = False
    pastes_null_operand: bool = False
    default_kind: str = "InvalidArgument"
    kinds: tuple[str, ...] = ()
    kind_spellings: dict[str, str] = {}  # noqa: RUF012
    forms: dict[str, str] = {}  # noqa: RUF012
    message: MessageRules = MessageRules()
    header: HeaderRules = HeaderRules()
    lint: LintRules = LintRules()
    exceptions: dict[str, dict[str, str]] = {}  # noqa: RUF012

    @property
    def headers(self) -> tuple[str, ...]:
        """These are the target's own header, and those that provide it."""
        return (self.include.strip("<>"), *self.provided_by)

    @property
    def spelled_kinds(self) -> list[str]:
        """These are all the error kinds, as `{kind}` spells them."""
        return [self.kind_spellings.get(kind, kind) for kind in self.kinds or (self.default_kind,)]

    @property
    def form_heads(self) -> set[str]:
        """These stand before the forms' parentheses, and are usually the names of macros."""
        return {form.partition("(")[0] for form in self.forms.values()}

    @property
    def macro_names(self) -> set[str]:
        """A file that uses a macro whose name starts with one of these has the header."""
        return set(self.header.proven_by) or {head.partition("{")[0] for head in self.form_heads} - {""}


class Example(NamedTuple):
    before: str
    after: str = ""
    left: str = ""
    from_: str = ""
    to: str = ""
    debug_checks: DebugChecks = "leave"
    error_kind: str = ""


Wording = dict[str, dict[str, str]]


class RuleFile(NamedTuple):
    format: int
    dialect: Dialect | None = None
    macro: tuple[Macro, ...] = ()
    target: Target | None = None
    library: Library | None = None
    wording: Wording = {}  # noqa: RUF012
    example: tuple[Example, ...] = ()


class Reason(NamedTuple):
    """Says why a check is left, and what to do about it."""

    summary: str
    advice: str
    why: str
    unsafe: bool = False
    bug: bool = False
    asked: bool = False
    unlisted: bool = False
    only_lint: bool = False
