"""The codebase's own rules: imports run one way, families are data, and the manual is complete."""

import ast
import re

from support import REPOSITORY

from macromigrate.cli.arguments import COMMANDS, parser_for
from macromigrate.config.settings import Settings
from macromigrate.ruleset import rulebook

SOURCES = sorted((REPOSITORY / "macromigrate").rglob("*.py"))
MANUAL = "".join(path.read_text() for path in (REPOSITORY / "docs").glob("*.md"))
# A module may import only from its own package, and from the layers before that.
LAYERS = [
    "model expr words",
    "text",
    "config",
    "ruleset",
    "wording",
    "cpp.syntax python.syntax",
    "cpp.semantic python.semantic",
    "cpp.checks cpp.printf",
    "cpp.guards cpp.places cpp.include python.guards",
    "cpp.emit python.emit",
    "cpp.lints",
    "cpp.migrate python.migrate",
    "engine",
    "run",
    "messages",
    "report",
    "verify api",
    "cli",
    "__init__ __main__",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}


def layer_of(module):
    first, *rest = module.split(".")
    return LAYER_OF[f"{first}.{rest[0]}" if first in ("cpp", "python") else first]


def nodes(path):
    return ast.walk(ast.parse(path.read_text()))


def test_imports_run_one_way():
    for path in SOURCES:
        own = ".".join(path.relative_to(REPOSITORY / "macromigrate").with_suffix("").parts)
        for node in nodes(path):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("macromigrate"):
                for name in {alias.name for alias in node.names} - {"__version__"}:
                    imported = f"{node.module}.{name}".removeprefix("macromigrate.")
                    assert layer_of(imported) <= layer_of(own), f"{path} imports {imported}"


def test_no_macro_header_or_sentence_is_in_the_code():
    book = rulebook.Rulebook()
    words = {text for text in book.wording["sentences"].values() if len(text) > 15}
    for dialect, macros in map(book.family, book.dialect_names()):
        words.update(name for macro in macros for name in macro.name + macro.debug_name if name.isupper())
        words.update(dialect.headers + dialect.lookalikes + dialect.throws + dialect.death_tests)
    for target in map(book.target, book.target_names()):
        words.update(
            [target.include, *target.throws, *(re.match(r"\w+", form)[0] for form in target.forms.values())]
        )
    pattern = re.compile("|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in words if word))
    for path in SOURCES:
        tree = list(nodes(path))
        docstrings = {id(node.value) for node in tree if isinstance(node, ast.Expr)}
        for node in tree:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in docstrings:
                assert not pattern.search(node.value), f"{path}:{node.lineno}"


def test_every_reason_is_used_and_in_the_manual():
    code = "".join(path.read_text() for path in SOURCES)
    assert {*re.findall(r'Leave\(\s*"([\w-]+)"', code)} <= rulebook.reasons().keys()
    assert [name for name in rulebook.reasons() if f'"{name}"' not in code or f"`{name}`" not in MANUAL] == []


def test_every_setting_is_a_flag_and_every_flag_is_in_the_manual():
    actions = [action for command in COMMANDS for action in parser_for(command)._actions]
    assert set(Settings._fields) <= {action.dest for action in actions}
    flags = {action.option_strings[0] for action in actions if action.option_strings} - {"-h"}
    assert [flag for flag in flags if flag not in MANUAL] == []
