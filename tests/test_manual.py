"""The manual's links lead somewhere, and its examples are true."""

import json
import re
import shlex
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
import toolchain
from support import ONE_CHECK, REPOSITORY, findings, reasons, run, write
from test_guard_examples import examples as docstring_examples

from macromigrate import migrate_text
from macromigrate.cli import main as command_line
from macromigrate.cpp.places import registry
from macromigrate.ruleset import rulebook

PAGES = {
    path: path.read_text()
    for path in (REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *sorted(REPOSITORY.glob("docs/*.md")))
}
LEFT_CHECKS = PAGES[REPOSITORY / "docs/left-checks.md"]
ARCHITECTURE = PAGES[REPOSITORY / "docs/architecture.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(text, *languages):
    return [block for language, block in BLOCK.findall(text) if language in languages]


def in_any_page(find):
    """Makes a test case of each thing that `find` yields for a page's text."""
    cases = [
        pytest.param(found, id=f"{page.stem}-{number}")
        for page, text in PAGES.items()
        for number, found in enumerate(find(text), 1)
    ]
    assert cases
    return pytest.mark.parametrize("example", cases)


def anchors(page):
    """Returns the anchors that GitHub makes of a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    prose, broken = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", PAGES[page])), []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        linked = page.parent / path if path else page
        if not linked.exists() or (anchor and anchor not in anchors(linked)):
            broken.append(link)
    assert broken == []


@each_page
def test_commands_parse(page, monkeypatch):
    monkeypatch.setattr(command_line, "import_module", lambda _: SimpleNamespace(main=lambda _: 0))
    scripts = "".join(blocks(PAGES[page], "sh", "console", "yaml"))
    commands = re.findall(r"(?:^|\$ |&& |bin/|run: |entry: )macromigrate (.*)", scripts, re.M)
    for command in commands + re.findall(r"`macromigrate ([a-z][^`]*)`", PAGES[page]):
        words = shlex.split(re.split(r" [>|&]", command)[0], comments=True)
        assert command_line.main(words) == 0, command


@in_any_page(lambda text: blocks(text, "toml"))
def test_settings_and_rule_files_load(example):
    is_rule_file = example.startswith("format = ")
    write({"own.toml": example})
    done = run("check", "--rules" if is_rule_file else "--config", "own.toml")
    assert done.returncode == 0, done.stderr
    if "[[example]]" in example:
        done = run("rules", "test", "own.toml")
        assert done.returncode == 0, done.stdout


@in_any_page(lambda text: blocks(text, "diff"))
def test_a_diff_is_what_is_written(example):
    """A diff may leave out closing braces. One that shows only the include's effects gets a check added."""
    before, after = (
        "".join(line[1:] + "\n" for line in example.splitlines() if line[:1] != omitted) for omitted in "+-"
    )
    before += "}\n" * (before.count("{") - before.count("}"))
    own_header = re.match(r'#include "(.*)\.h"', before)
    name = "a.py" if re.search(r"^ *assert ", before, re.M) else f"{own_header[1] if own_header else 'a'}.cc"
    if not migrate_text(before, name).findings:
        before = before + ONE_CHECK if own_header else ONE_CHECK + before
    assert after in migrate_text(before, name).text


def before_and_after(text):
    """Finds each pair of blocks with "becomes" between them, and the settings of a "With them," above it."""
    block = r"```(?:{})\n((?:(?!```).*\n)*)```\n\n"
    code = block.format("cpp|python")
    return re.findall(rf"(?:{block.format('toml')}With them,\n\n)?{code}becomes.*\n\n{code}", text)


@in_any_page(before_and_after)
def test_code_becomes_what_is_shown(example):
    settings, before, after = example
    name = "a.cc" if ";" in before else "a.py"
    write({"macromigrate.toml": settings, name: before})
    run("apply")
    assert after in Path(name).read_text()


# These two have no example in code, since one is a fault of ours and the other is an answer in a review.
WITHOUT_CODE = {"self-check", "declined"}
SECTIONS = dict(re.findall(r"^### `([\w-]+)`\n(.*?)(?=^##|\Z)", LEFT_CHECKS, re.M | re.S))
REASONS = {
    name: table
    for file in ("checks", "places", "project")
    for name, table in rulebook.reasons().items()
    if f"\n[{name}]\n" in (REPOSITORY / f"rules/reasons/{file}.toml").read_text()
}


def test_each_reason_has_a_section_and_a_place_in_the_table():
    assert SECTIONS.keys() == REASONS.keys()
    rows = re.findall(r"^\| \[.*?\]\(.*?\)(.*?)\|(.*)\|$", LEFT_CHECKS, re.M)
    listed = {
        name: "unsafe" in group + own
        for group, names in rows
        for name, own in re.findall(r"`([\w-]+)`([^,]*)", names)
    }
    assert listed == {name: reason.unsafe for name, reason in REASONS.items()}


def write_example(block):
    """Writes the files that a block's comments name, and returns the words of its "// With" line."""
    words = re.match(r"(?:// With (?:the path )?(.*)\n)?", block)
    first, *named = re.split(r"^// ([\w./]+\.\w+)\n", block[words.end() :], flags=re.M)
    write(dict(zip(named[::2], named[1::2], strict=True)) or {"main.cc": first})
    return (words[1] or "").split()


def verified(example, words):
    """Returns the findings of `apply --verify`, which is the only command that takes that flag."""
    flags = ["-std=c++17", *re.findall(r"-D\S+", example), *toolchain.paddle().flags[:1]]
    toolchain.glog()
    unit = {"directory": str(Path.cwd()), "file": "main.cc", "arguments": ["g++", *flags, "-c", "main.cc"]}
    write({"compile_commands.json": json.dumps([unit])})
    listed = re.findall(r"^(\S+):(\d+):\d+: \[([\w-]+)\]", run("apply", "--dry-run", *words).stderr, re.M)
    return [(path, int(line), reason) for path, line, reason in listed]


@pytest.mark.parametrize("reason", sorted(SECTIONS.keys() - WITHOUT_CODE))
def test_a_check_is_left_for_the_reason_that_its_section_names(reason, project, monkeypatch):
    examples = blocks(SECTIONS[reason], "cpp")
    if reason == "too-deep":  # This one is too long to print.
        examples = ["void f() { CHECK(" + "(" * 300 + "a" + ")" * 300 + "); }\n"]
    seen = set()
    for number, example in enumerate(examples):
        (project / str(number)).mkdir()
        monkeypatch.chdir(project / str(number))
        words = write_example(example)
        found = verified(example, words) if "--verify" in words else findings(*words)
        assert found
        for path, line, actual in found:
            text = Path(path).read_text().splitlines()[line - 1]
            assert actual == (None if "// This is rewritten" in text else reason), text
            seen.add(actual)
    assert reason in seen


def test_the_first_example_of_a_left_check_prints_what_is_shown():
    code, session = blocks(LEFT_CHECKS, "cpp", "console")[:2]
    write({code.split()[1]: code})
    command, shown = session.split("\n", 1)
    assert run(*command.split()[2:]).stdout == shown


def test_the_files_and_names_that_the_architecture_page_gives_exist():
    folders = ("macromigrate", "rules", "tests", "benchmarks")
    files = [path for folder in folders for path in (REPOSITORY / folder).rglob("*.*")]
    listing = "".join(f"{path.as_posix()}\n" for path in files)
    paths = re.findall(r"`([\w/-]+(?:/|\.py|\.toml))`", ARCHITECTURE)
    assert {path for path in paths if f"/{path}" not in listing} == {"cpp/places/guards/catch_block.py"}
    for name, path in re.findall(r"`([\w.]+)(?:\(.*?\))?` in `([\w/]+\.py)`", ARCHITECTURE):
        source = (REPOSITORY / "macromigrate" / path).read_text()
        assert all(re.search(rf"(def|class) {part}\b", source) for part in name.split(".")), name


def test_the_guard_on_the_architecture_page_works(monkeypatch):
    [source] = blocks(ARCHITECTURE, "python")
    guard = ModuleType("catch_block")
    exec(source, guard.__dict__)
    monkeypatch.setattr(registry, "ON_ITS_WAY", (*registry.ON_ITS_WAY, (guard.concerns, guard.find)))
    texts, expected = zip(*docstring_examples(guard), strict=True)
    assert [reason for text in texts for reason in reasons(text)] == list(expected)
