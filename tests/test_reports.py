"""The output formats of `check`."""

import json
import re

import jsonschema
import pytest
from support import CACHE, ONE_CHECK, REPOSITORY, require, run, tree, write

FILES = {"a.cc": ONE_CHECK + "A::~A() { CHECK(a); }\n", "bad.cc": ONE_CHECK.encode("utf-16")}


def check(output_format, *words):
    return run("check", "--output-format", output_format, *words).stdout


def test_text_shows_the_source_the_rewrite_and_the_advice():
    write(FILES)
    text = check("text")
    assert text.startswith(
        "a.cc:2:3: [rewrite] CHECK_GT can be rewritten\n  -   CHECK_GT(n, 0);\n  +   PADDLE_ENFORCE_GT("
    )
    assert "  | A::~A() { CHECK(a); }\n  help: Keep it" in text
    assert len(check("concise").splitlines()) == 2


def test_source_text_cannot_drive_the_terminal():
    write({"a.cc": "void f() { CHECK(a); }  // \x1b[2J\n"})
    assert "\x1b" not in check("text")


def test_statistics():
    write(FILES)
    assert run("check", "--statistics").stdout.split() == [
        "1",
        "rewrite",
        "CHECK_GT",
        "1",
        "leave",
        "in-destructor",
    ]


def test_json():
    write(FILES)
    report = json.loads(check("json"))
    keys = ("path", "line", "column", "macro", "action", "reason")
    assert [[finding[key] for key in keys] for finding in report["findings"]] == [
        ["a.cc", 2, 3, "CHECK_GT", "rewrite", None],
        ["a.cc", 4, 11, "CHECK", "leave", "in-destructor"],
    ]
    assert (report["version"], [error["path"] for error in report["errors"]]) == (1, ["bad.cc"])


def test_github_annotations_escape_their_data_and_properties():
    write({"a,b:c%.cc": 'void f() { CHECK(a) << "100%\\n::error::forged"; }\n'})
    [line] = check("github").splitlines()
    assert line.startswith("::error title=macromigrate (rewrite),file=a%2Cb%3Ac%25.cc,line=1,col=12::")
    assert "%0A" in line and "100%25%25" in line


def test_sarif_is_valid():
    schema = CACHE / "sarif-2.1.0.json"
    require(schema.exists(), "`python tests/fetch.py`")
    write({**FILES, "dir ü/b c.py": "assert x\n# macromigrate: ignore\n"})
    report = json.loads(check("sarif"))
    jsonschema.validate(report, json.loads(schema.read_bytes()))
    for rule in report["runs"][0]["tool"]["driver"]["rules"]:
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )
    assert [result["ruleId"] for result in report["runs"][0]["results"]] == [
        "rewrite",
        "in-destructor",
        "rewrite",
        "unused-ignore",
    ]


def replaced(text, replacements):
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    for replacement in reversed(replacements):
        region = replacement["deletedRegion"]
        start, end = (
            starts[region[f"{edge}Line"] - 1] + region[f"{edge}Column"] - 1 for edge in ("start", "end")
        )
        text = text[:start] + replacement["insertedContent"]["text"] + text[end:]
    return text


CLASHING = (
    "namespace game { namespace common { int Lives(); } }\nusing namespace game;\nint n = common::Lives();\n"
)


@pytest.mark.parametrize(
    "files",
    [
        {"a.cc": "// é\n" + ONE_CHECK},
        {"a.cc": CLASHING + ONE_CHECK},
        {"a.h": "inline " + ONE_CHECK, "b.cc": '#include "a.h"\n' + CLASHING},
    ],
    ids=["plain", "with a repair", "with a repair elsewhere"],
)
def test_a_sarif_fix_gives_what_apply_gives(files):
    write(files)
    [result] = json.loads(check("sarif"))["runs"][0]["results"]
    fixed = {
        (name := change["artifactLocation"]["uri"]): replaced(files[name], change["replacements"]).encode()
        for change in result["fixes"][0]["artifactChanges"]
    }
    run("apply")
    assert fixed == tree()


OWN_MACROS = {
    "include/acme.h": """
        #define ACME_REQUIRE(x) \\
          ((x) ? (void)0 : acme::Fail(#x))
        #define MUST(x) do { if (!(x)) std::abort(); } while (0)
        #define TLLM_CHECK(x) tllm::Check(x)
        #define ACME_CHECK ACME_REQUIRE
        #define CHECK_BIT(x, n) ((x) >> (n) & 1)
        #define CHECKSUM(x) Crc(x)
        #define ACME_STATIC_ASSERT(x) static_assert(x, "")
        #define ACME_ENFORCE(x) PADDLE_ENFORCE_EQ(x, true, Error())
        // #define ACME_VERIFY(x) Verify(x)
    """,
    "third_party/x.h": "#define X_ASSERT(x) Fail(x)\n",
    "test/gtest/gtest.h": "#define ASSERT_EQ(a, b) Compare(a, b)\n",
    "src/a.cc": """
        void f(int n) {
          ACME_REQUIRE(n); ACME_REQUIRE(n > 1); MUST(n); TLLM_CHECK(n);  // ACME_REQUIRE(n)
          CHECK_BIT(n, 1); CHECKSUM(n); ACME_STATIC_ASSERT(true); ACME_ENFORCE(n); ACME_VERIFY(n);
          ACME_CHECK(n); X_ASSERT(n); ASSERT_EQ(n, 1);
        }
    """,
}


def unread(*words):
    lines = run("check", "--statistics", *words).stdout.splitlines()
    return {line.split()[2]: int(line.split()[0]) for line in lines if line.split()[1] == "unread"}


def test_statistics_name_the_project_s_own_checks_that_no_dialect_reads():
    write(OWN_MACROS)
    assert unread() == unread("src/a.cc") == {"ACME_REQUIRE": 2, "ACME_CHECK": 1, "MUST": 1, "TLLM_CHECK": 1}
    said = run("check", "--statistics").stdout
    assert "(defined in include/acme.h; --from tllm reads it)" in said
    assert (REPOSITORY / re.search(r"docs/.*\.md", said)[0]).exists()
    write({"acme.toml": 'format = 1\nmacro = [{ name = "ACME_REQUIRE" }]\n[dialect]\nname = "acme"\n'})
    assert unread("--rules", "acme.toml", "--from", "acme,tllm") == {"ACME_CHECK": 1, "MUST": 1}
