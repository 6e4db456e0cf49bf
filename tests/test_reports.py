"""The output formats of `check`, and the HTML report."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from support import CACHE, ONE_CHECK, becomes, require, run, write

FILES = {"a.cc": ONE_CHECK + "A::~A() { CHECK(a); }\n", "bad.cc": ONE_CHECK.encode("utf-16")}


def check(output_format, *words):
    return run("check", "--output-format", output_format, *words).stdout


def test_text_shows_the_source_the_rewrite_and_the_advice():
    write(FILES)
    text = check("text")
    assert text.startswith(
        "a.cc:2:3: [rewrite] CHECK_GT can be rewritten\n  -   CHECK_GT(n, 0);\n  +   PADDLE_ENFORCE_GT(n,\n"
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


def test_a_sarif_fix_gives_what_apply_gives():
    text = "// é\n" + ONE_CHECK
    write({"a.cc": text})
    [result] = json.loads(check("sarif"))["runs"][0]["results"]
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    fixed = text
    for replacement in reversed(result["fixes"][0]["artifactChanges"][0]["replacements"]):
        region = replacement["deletedRegion"]
        start, end = (
            starts[region[f"{edge}Line"] - 1] + region[f"{edge}Column"] - 1 for edge in ("start", "end")
        )
        fixed = fixed[:start] + replacement["insertedContent"]["text"] + fixed[end:]
    assert fixed == becomes(text)


HOSTILE = "</script><img src=x onerror=alert(1)>/*script*/"


@pytest.fixture
def page():
    write(
        {"src/a.cc": FILES["a.cc"], "done/b.cc": becomes(ONE_CHECK), "src/c.py": f"assert x, '{HOSTILE}'\n"}
    )
    assert run("report", "-o", "report.html").returncode == 0
    return Path("report.html").read_text()


def test_the_page_is_self_contained_and_escapes_source(page):
    assert "<img" not in page
    assert not re.search(r"https?://|<link|<script[^>]* src", page)


def test_the_page_draws_and_filters_in_a_browser(page, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    require(browser, "chromium")
    typing = "<script>const box = document.getElementById('filter'); box.value = 'onerror'; box.dispatchEvent(new Event('input'))</script>"
    Path("typed.html").write_text(page.replace("</body>", typing + "</body>"))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split()
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    command = [
        browser,
        *flags,
        f"--user-data-dir={tmp_path}/profile",
        "--dump-dom",
        Path("typed.html").absolute().as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout.partition(
        '<script id="data"'
    )[0]
    assert re.findall(r'total (\w+)"><b[^>]*>(\d+)', shown) == [
        ("migrated", "1"),
        ("rewritable", "2"),
        ("left", "1"),
    ]
    assert ">1 of 3<" in shown and "done: 1 migrated" in shown
    assert "&lt;img src=x" in shown and "<img" not in shown
