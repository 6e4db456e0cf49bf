"""Rule files: the built-in ones, and a user's own."""

import re

import pytest
from support import ONE_CHECK, REPOSITORY, run, write

from macromigrate.ruleset import rulebook

BUILT_IN = sorted(
    str(path.relative_to(REPOSITORY / "rules"))[:-5] for path in (REPOSITORY / "rules").glob("[dlt]*/*.toml")
)
DIALECT = 'format = 1\n[dialect]\nname = "acme"\n[[macro]]\nname = "ACME_REQUIRE"\n'
TARGET = 'format = 1\n[target]\nname = "acme"\ninclude = "acme/need.h"\n[target.forms]\ntruth = "NEED({condition}, {message})"\n'


@pytest.mark.parametrize("name", [*BUILT_IN, "wording"])
def test_a_built_in_file_is_valid_as_a_user_s_and_its_examples_hold(name):
    done = run("rules", "test", REPOSITORY / "rules" / f"{name}.toml")
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_example_in_the_manual_works():
    page = (REPOSITORY / "docs/own-macros.md").read_text()
    rule_file = re.search(r"```toml\n(.*?)```", page, re.S)[1]
    assert len(rule_file.splitlines()) < 20
    write({"acme.toml": rule_file, "src/a.cc": re.search(r"```cpp\n(.*?)```", page, re.S)[1]})
    for command in re.findall(r"^macromigrate (.*)", page, re.M):
        assert run(*command.split()).returncode == 0
    assert "PADDLE_ENFORCE_LT" in open("src/a.cc").read()  # noqa: SIM115


def test_a_user_s_target_and_wording():
    write(
        {
            "target.toml": TARGET,
            "words.toml": 'format = 1\n[wording.predicates]\n">" = "exceed {b} by 100% \\"x\\""',
            "a.cc": ONE_CHECK,
        }
    )
    diff = run("apply", "--dry-run", "--rules", "target.toml", "--rules", "words.toml", "--to", "acme").stdout
    assert '+#include "acme/need.h"' in diff
    assert r'+  NEED(n > 0, "The argument n of f should exceed 0 by 100% \"x\", but it is ",' in diff


def test_list_and_show():
    write({"acme.toml": DIALECT})
    listing = run("rules", "--rules", "acme.toml").stdout
    assert all(f"  {name.partition('/')[2]} " in listing for name in BUILT_IN) and "(acme.toml)" in listing
    assert "[[example]]" in run("rules", "show", "glog").stdout


def test_a_wrong_example_fails_and_shows_both_texts():
    write({"acme.toml": DIALECT + '[[example]]\nbefore = "ACME_REQUIRE(a);"\nafter = "OTHER(a);"'})
    done = run("rules", "test", "acme.toml")
    assert (done.returncode, "OTHER(a);" in done.stdout, "PADDLE_ENFORCE_EQ" in done.stdout) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (DIALECT.replace("format = 1", "format = 2"), "reads format 1, not 2"),
        (DIALECT.replace("format = 1", ""), "the key 'format' is missing"),
        (DIALECT + 'tset = "=="', "macro[1]: unknown key 'tset'; did you mean 'test'?"),
        (DIALECT + 'test = "not-nul"', "macro[1].test: unknown value 'not-nul'; did you mean 'not-null'?"),
        (DIALECT.replace("ACME_REQUIRE", "A.*"), "macro[1].name: 'A.*' is not a valid name"),
        (DIALECT + 'test = "custom"\ncase = [{ condition = "{1} < {2}" }]', "unknown field '2'"),
        (TARGET.replace("truth", "truht"), "unknown key 'truht'; did you mean 'truth'?"),
        (TARGET.replace("{condition}", "{conditon}"), "did you mean 'condition'?"),
        (TARGET.replace("{condition}", "{condition}, {condition}"), "evaluated twice"),
        (TARGET.replace("{condition}", "({condition}"), "expected one call"),
        ('format = 1\n[wording.sentences]\nexpectd = "x"', "did you mean 'expected'?"),
        ('format = 1\n[wording.predicates]\n">" = "{b.__class__}"', "a brace that is not part of a field"),
        (TARGET.replace('"acme"', '"python"'), "the name of the Python target"),
        (TARGET.replace("include =", 'throws = "[x"\ninclude ='), "target.throws: '[x' is not a valid name"),
        ("format = 1", "needs a [dialect], a [target] or a [wording]"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_nearest_spelling(content, said):
    write({"mine.toml": content})
    done = run("check", "--rules", "mine.toml")
    assert (done.returncode, "mine.toml: " in done.stderr, said in done.stderr) == (2, True, True), (
        done.stderr
    )


def test_explain():
    assert rulebook.reasons()["in-try"].advice in " ".join(run("explain", "in-try").stdout.split())
