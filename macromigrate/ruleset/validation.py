"""Finds the mistakes in a rule file that its types cannot rule out."""

import re
from collections.abc import Iterable

from macromigrate.config.schema import unknown
from macromigrate.expr import COMPARISONS
from macromigrate.model import UsageError
from macromigrate.ruleset.tables import (
    FIELD,
    MAX_ARGUMENTS,
    Dialect,
    Macro,
    RuleFile,
    Target,
    Wording,
    check_fields,
)
from macromigrate.ruleset.wording import check_wording
from macromigrate.text.brackets import closing_parenthesis

_FORM_FIELDS = {
    **{
        form: {"condition", "message"}
        for form in ("truth", "boolean", "falsity", "boolean-falsity", "not-null")
    },
    **{operator: {"left", "right", "message"} for operator in COMPARISONS},
    "fail": {"message"},
}


def check_rule_file(rules: RuleFile, path: str, known_wording: Wording) -> None:
    try:
        if not (rules.dialect or rules.target or rules.wording or rules.library):
            raise UsageError("a rule file needs a [dialect], a [target] or a [wording] table, or a [library]")
        if rules.macro and not rules.dialect:
            raise UsageError("macro: [[macro]] needs a [dialect] table in the same file")
        if rules.dialect:
            _check_dialect(rules.dialect, rules.macro)
        if rules.target:
            _check_target(rules.target)
        check_wording(rules.wording, known_wording)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _check_names(key: str, names: Iterable[str], pattern: str = r"[A-Za-z_]\w*") -> None:
    for name in names:
        if not re.fullmatch(pattern, name, re.ASCII):
            raise UsageError(f"{key}: {name!r} is not a valid name")


def _check_dialect(dialect: Dialect, macros: tuple[Macro, ...]) -> None:
    _check_names("dialect.name", [dialect.name], r"[\w.+-]+")
    _check_names("dialect.death-tests", dialect.death_tests)
    _check_names("dialect.throws", dialect.throws, r"(\w+::)*\w+")
    _check_names("dialect.old-namespaces", dialect.old_namespaces, r"(\w+::)+\w+")
    if printing := dialect.printing:
        functions = filter(None, [printing.hook, printing.stringify, printing.null_safe])
        _check_names("dialect.printing", functions, r"(\w*::)*\w+")
    if dialect.language == "python" and not dialect.throws:
        raise UsageError("dialect: the key 'throws' is missing")
    if dialect.language == "cpp" and not macros:
        raise UsageError("dialect: a C++ dialect needs at least one [[macro]]")
    for index, macro in enumerate(macros, 1):
        key = f"macro[{index}]"
        if not (macro.name or macro.debug_name):
            raise UsageError(f"{key}: the key 'name' is missing")
        _check_names(f"{key}.name", macro.name + macro.debug_name)
        _check_names(f"{key}.first-argument", filter(None, macro.first_argument))
        _check_names(f"{key}.status-prefixes", macro.status_prefixes)
        if (macro.message or dialect.message) == "error" and not dialect.old_namespaces:
            raise UsageError(f"{key}: message = \"error\" needs the dialect's 'old-namespaces'")
        if not 1 <= macro.arguments <= MAX_ARGUMENTS:
            raise UsageError(f"{key}.arguments: expected 1 to {MAX_ARGUMENTS}")
        if (macro.test == "custom") != bool(macro.case):
            raise UsageError(f"{key}: test = \"custom\" and 'case' go together")
        numbers = [str(number) for number in range(1, macro.operand_count + 1)]
        check_fields(f"{key}.says", macro.says, numbers)
        for value in macro.append[1::2]:
            # Other braces, as in `Code{errno}`, are C++.
            check_fields(f"{key}.append", "".join(re.findall(r"\{\d+\}", value)), numbers)
        for case in macro.case:
            check_fields(f"{key}.case.condition", case.condition, numbers, numbers)
            check_fields(f"{key}.case.shows", case.shows, ["1"])
            if any(str(number) not in numbers for number in case.not_null):
                raise UsageError(f"{key}.case.not-null: arguments are numbered 1 to {len(numbers)}")


def _is_one_call(template: str) -> bool:
    """Says whether the first parenthesis closes at the very end, and nothing could hide a statement."""
    closes_last = closing_parenthesis(template, template.index("(")) == len(template) - 1
    return closes_last and not re.search(r"""[{};"'#/\\]""", FIELD.sub("", template))


def _check_target(target: Target) -> None:
    _check_names("target.name", [target.name], r"[\w.+-]+")
    check_fields("target.message.prefix", target.message.prefix, ["kind"])
    _check_names("target.throws", target.throws, r"(\w+::)*\w+")
    _check_names(
        "target.exceptions", (name for table in target.exceptions.values() for name in table.values())
    )
    if (target.language == "python") != (target.name == "python"):
        raise UsageError("target.name: 'python' is the name of the Python target, and of no other")
    if target.language == "python":
        if not target.throws:
            raise UsageError("target: the key 'throws' is missing")
        return
    _check_names("target.include", filter(None, [target.include]), r'[^\s"<>]+|<[^\s"<>]+>')
    header = target.header
    _check_names("target.header.namespaces", header.namespaces)
    _check_names("target.header.names", header.names, r"(\w+::)?\w+")
    _check_names("target.header.macros", header.macros, r"\w+(\*|[ (].*)?")
    _check_names("target.header.default-macros", header.default_macros, r"\w+([ (].*)?")
    _check_names("target.header.temporary-macros", header.temporary_macros)
    _check_names("target.header.proven-by", header.proven_by)
    _check_names("target.header.refused-flags", header.refused_flags, r".+")
    for form, template in target.forms.items():
        key = f"target.forms.{form}"
        if form not in _FORM_FIELDS:
            raise UsageError(f"target.forms: {unknown('key', form, _FORM_FIELDS)}")
        check_fields(key, template, {"kind", *_FORM_FIELDS[form]}, _FORM_FIELDS[form])
        if not re.fullmatch(r"[\w:{}]+\(.*\{message\}\)", template) or not _is_one_call(template):
            raise UsageError(f"{key}: expected one call whose last argument is {{message}}")
        if any(template.count(f"{{{field}}}") > 1 for field in _FORM_FIELDS[form]):
            raise UsageError(f"{key}: a field that is used twice would be evaluated twice")
    for template in target.lint.more_forms:
        check_fields("target.lint.more-forms", template, ["condition", "message"])
        if not re.fullmatch(r"\w+\(.*\)", template) or not _is_one_call(template):
            raise UsageError(f"target.lint.more-forms: expected one call, not {template!r}")
    _check_names("target.lint.error-namespaces", target.lint.error_namespaces)
    _check_names("target.lint.formatters", target.lint.formatters, r"(\w+::)*\w+")
    if "truth" not in target.forms:
        raise UsageError("target.forms: the key 'truth' is missing")
    if by_reference := target.message.by_reference:
        check_fields("target.message.by-reference", by_reference, ["value"], ["value"])
    _check_names("target.message.formatter", filter(None, [target.message.formatter]), r"(\w*::)*\w+")
    check_fields("target.message.call", target.message.call, ["kind"])
    check_fields("target.message.stream", target.message.stream, ["name", "items"], ["items"])
    check_fields("target.message.stream-inline", target.message.stream_inline, ["name", "items"], ["items"])
    if target.kinds and target.default_kind not in target.kinds:
        raise UsageError(f"target.default-kind: {unknown('kind', target.default_kind, target.kinds)}")
