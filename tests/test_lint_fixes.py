"""`macromigrate lint --fix`, the choice of lints, and their severities."""

import json
import re

import pytest
import toolchain
from hypothesis import given
from hypothesis import strategies as st
from support import commit_all, run, tree, write
from test_lint import BAD, DECLARATIONS, LONG, as_file, examples, lint, linted

from macromigrate.cpp.lints.linter import LINTS

STRAY = f'PADDLE_THROW(phi::errors::Fatal("{LONG}: 100%"));'
UNTYPED = f'PADDLE_THROW("{LONG}");'
KIND = "::common::errors::InvalidArgument"


def fixed(text, **settings):
    """Return the text after its fixes, which a second run must leave as it is."""
    once = linted(text, **settings).text
    assert not linted(once, **settings).changed
    return once


def fixed_statement(code, **settings):
    head = "void Load(int n, unsigned u, long wide, std::string name, const char* text, Other other) {\n"
    return fixed(f"{head}{code}\n}}\n", line_length=500, **settings).removeprefix(head).removesuffix("\n}\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('@: 100%"', '@: 100%%"'),
        ('@: 100% %d", n', '@: 100%% %d", n'),
        ('@: 50% of %d", n', '@: 50%% of %d", n'),
        ('@: k % 16 = 0, but k = %d", n', '@: k %% 16 = 0, but k = %d", n'),
        ('@: n is d%.", n', '@: n is %d.", n'),
        ('@: [%] of %d.", name, n', '@: [%s] of %d.", name, n'),
        ('@: ", name', '@: %s", name'),
        ('@ (", n, ") is 5% of ", wide', '@ (%s) is 5%% of %s", n, wide'),
        ('@: {} of {}.", n, wide', '@: %s of %s.", n, wide'),
        ('@: %d.", n, wide', '@: %d. (wide = %s)", n, wide'),
        ('@.", Get<int, long>(n)', '@. (%s)", (Get<int, long>(n))'),
        ('@: %2$s %1$d", n, name', '@: %s %d", name, n'),
        ('@: %s", Sprintf("%d%", n)', '@: %s", Sprintf("%d%%", n)'),
        ('@: %s%", Sprintf("%d%", n)', '@: %s%%", Sprintf("%d%%", n)'),
        ('"%s", name, n', '"%s (n = %s). The operation in Load cannot continue.", name, n'),
        ('"Dead code"', '"Dead code. The operation in Load cannot continue."'),
        ('"A message " "that is long enough"', '@"'),
        ('"No \\"x\\" is in the scope here."', '"No \\042x\\042 is in the scope here."'),
        # These would take a guess, so they stay.
        ('@: %d of %d", n', None),
        ('@: n is d%."', None),
        ('@: 5% of %d and %d", n', None),
        ('@: %1$d %1$d", n', None),
        ('@: %a", 0.5', None),
        ('@: %" PRId64, n, n', None),
        ('name + " is %d", n', None),
    ],
)
def test_a_message_is_mended(before, after):
    old, new = (
        f"PADDLE_THROW(errors::Fatal({text.replace('@', chr(34) + LONG)}));"
        for text in (before, after or before)
    )
    assert lint(f"void f(std::string name) {{ {old} }}")
    assert fixed_statement(old) == new


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (UNTYPED, f'PADDLE_THROW({KIND}("{LONG}"));'),
        ("PADDLE_THROW(name);", f"PADDLE_THROW({KIND}(name));"),
        (f'PADDLE_ENFORCE(n, "{LONG}");', f'PADDLE_ENFORCE(n, {KIND}("{LONG}"));'),
        (
            "PADDLE_ENFORCE_GT(n % 2, 0);",
            f'PADDLE_ENFORCE_GT(n % 2, 0, {KIND}("Expected n %% 2 > 0 in Load."));',
        ),
        (
            'PADDLE_ENFORCE_GT(n, 0, "n is ", n);',
            f'PADDLE_ENFORCE_GT(n, 0, {KIND}("n is %s. Expected n > 0 in Load.", n));',
        ),
        (
            f'return Wrap(1, phi::errors::Fatal("{LONG}%"));',
            f'return Wrap(1, phi::errors::Fatal("{LONG}%%"));',
        ),
        (f'Wrap(phi::errors::Fatal("{LONG}%"), 1);', f'Wrap(phi::errors::Fatal("{LONG}%%"), 1);'),
        (
            f'Wrap(phi::errors::Fatal("{LONG}%"), phi::errors::Fatal("{LONG}%"));',
            f'Wrap(phi::errors::Fatal("{LONG}%%"), phi::errors::Fatal("{LONG}%%"));',
        ),
        (
            f'PADDLE_THROW(n ? other : phi::errors::Fatal("{LONG}%"));',
            f'PADDLE_THROW(n ? other : phi::errors::Fatal("{LONG}%%"));',
        ),
        (
            f'PADDLE_ENFORCE_EQ(Run([] {{ {UNTYPED} }}), 0, "{LONG}");',
            f'PADDLE_ENFORCE_EQ(Run([] {{ PADDLE_THROW({KIND}("{LONG}")); }}), 0, {KIND}("{LONG}"));',
        ),
        (f'#define FAIL PADDLE_THROW("{LONG}")', f'#define FAIL PADDLE_THROW({KIND}("{LONG}"))'),
        (f'PADDLE_THROW("{LONG}" /* why */);', f'/* why */\nPADDLE_THROW({KIND}("{LONG}"));'),
    ],
)
def test_a_call_is_mended_wherever_it_stands(before, after):
    assert fixed_statement(before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("PADDLE_ENFORCE_EQ(n, true, e);", "PADDLE_ENFORCE_EQ(static_cast<bool>(n), true, e);"),
        ("PADDLE_ENFORCE_GE(n, 1UL, e);", "PADDLE_ENFORCE_GE(n, 1, e);"),
        ("PADDLE_ENFORCE_LE(u, n, e);", "PADDLE_ENFORCE_LE(static_cast<int64_t>(u), n, e);"),
        (f'if (n) phi::errors::Fatal("{LONG}");', f'if (n) PADDLE_THROW(phi::errors::Fatal("{LONG}"));'),
    ],
)
def test_a_fix_that_changes_what_passes_must_be_asked_for(before, after):
    assert (fixed_statement(before), fixed_statement(before, unsafe_fixes=True)) == (before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"no %s", name', '"no %s", name.c_str()'),
        ('"sizes ", n, " ", u, " ", wide, " ", text', '"sizes %d %u %ld %s", n, u, wide, text'),
        ('"is 100%"', '"is 100%%"'),
        ('"no ", other', '"no ", other'),
        ('"no %d", name', '"no %d", name'),
    ],
)
def test_printf_gets_the_directive_for_each_type(before, after):
    assert fixed_statement(f"TLLM_THROW({before});", to="tllm") == f"TLLM_THROW({after});"


def test_the_mended_examples_compile_and_throw_their_messages():
    lines = [
        line
        for name in ("format-mismatch", "short-message", "untyped-message")
        for line in examples(name, "Found")
    ]
    mended = [text for line in lines if not lint(text := fixed(as_file("", [line])))]
    assert len(mended) >= 14
    bodies = [text.removeprefix(DECLARATIONS).replace("void t0()", "[]") for text in mended]
    calls = "".join(
        f'try {{ {body}(); }} catch (const std::exception&) {{ puts("threw"); }}\n' for body in bodies
    )
    write({"a.cc": f"{DECLARATIONS}int main() {{ count = 0; pointer = nullptr;\n{calls}}}\n"})
    toolchain.build(["a.cc"], "a", toolchain.paddle().flags)
    done = toolchain.execute("./a")
    assert (done.returncode, done.stdout.split()) == (0, ["threw"] * len(mended))


WORDS = st.lists(
    st.sampled_from([*'% %d %s d% [%] %% 5 \\" . : {} \\n'.split(), " ", '" "', LONG]), max_size=6
)
CALLS = st.builds(
    lambda call, words, values: call.replace("@", ", ".join([f'"{"".join(words)}"', *values])),
    st.sampled_from(["PADDLE_THROW(@);", "PADDLE_ENFORCE_LT(n, 0, phi::errors::Fatal(@));"]),
    WORDS,
    st.lists(st.sampled_from(["n", "Get(n)", '" of "']), max_size=3),
)


@given(CALLS, st.sampled_from(["void f(int n) {\n  @\n}\n", "#define M(n) \\\n  do { @ } while (0)\n"]))
def test_a_fix_mends_what_it_claims_to_and_keeps_every_value(call, place):
    text = place.replace("@", call)
    unfixed = {finding.reason for finding in linted(text).findings if not finding.edit}
    after = fixed(text)
    assert set(lint(after)) <= unfixed
    assert len(re.findall(r"Get\(n\)[,)]", after)) == call.count("Get(n)")


def test_fix_writes_the_files_and_lists_what_remains_where_it_now_is():
    write({"a.cc": f"void f() {{\r\n  {UNTYPED}\r\n  {BAD}\r\n}}\r\n"})
    before, shown = tree(), run("lint", "--fix", "--dry-run")
    assert (shown.returncode, tree()) == (1, before)
    assert shown.stdout.startswith("--- a/a.cc") and "Would fix 1 mistake" in shown.stderr
    done = run("lint", "--fix")
    assert (done.returncode, done.stdout[:9]) == (1, "a.cc:4:3:")
    assert done.stderr.endswith("Fixed 1 mistake in 1 file; 1 left.\n")
    with open("a.cc", "rb") as file:
        assert file.read().count(b"\r\n") == 5
    assert run("lint", "--fix", "--ignore", "format-mismatch").returncode == 0


def test_fix_keeps_to_changed_lines():
    write({"a.cc": f"void f() {{ {STRAY} }}\n"})
    commit_all()
    write({"a.cc": f"void e() {{ {UNTYPED} }}\nvoid g() {{ {BAD} }}\nvoid f() {{ {STRAY} }}\n"})
    done = run("lint", "--fix", "--since", "HEAD", "--output-format", "json")
    assert [each["detail"] for each in json.loads(done.stdout)["findings"]] == ["1 in the format, 0 after it"]
    assert "Fixed 1 mistake" in done.stderr


@pytest.mark.parametrize(("code", "status"), [(STRAY, 0), (BAD, 1)])
def test_fix_on_standard_input_prints_only_the_text(code, status):
    done = run("lint", "--fix", "--line-length", "200", "-", "--stdin-filename", "a.cc", stdin=code.encode())
    assert (done.returncode, done.stdout) == (status, code.replace('%"', '%%"'))


def test_lints_are_chosen_by_flag_or_by_setting():
    def found(*flags):
        return run("lint", "--statistics", *flags).stdout.split()[1::2]

    write({"a.cc": f"void f() {{ {UNTYPED} {UNTYPED} {BAD} PADDLE_THROW(error); }}\n"})
    assert found() == ["format-mismatch", "untyped-message"]  # Errors come first.
    assert found("--select", "ALL", "--ignore", "format-mismatch,untyped-message") == ["indirect-message"]
    assert found("--ignore", "ALL", "--select", "untyped-message") == ["untyped-message"]
    write({"macromigrate.toml": 'ignore = ["untyped-message"]\n'})
    assert found() == ["format-mismatch"]
    refused = run("lint", "--select", "never-fail")
    assert refused.returncode == 2 and "did you mean 'never-fails'?" in refused.stderr


def test_every_format_shows_the_severity():
    write({"a.cc": f"void f() {{\n  {UNTYPED}\n  {BAD}\n}}\n"})
    text, listed, sarif, github = (
        run("lint", "--output-format", name).stdout for name in ("concise", "json", "sarif", "github")
    )
    assert re.findall(r"\[([^\]]*)\]\n", text) == ["warning, fixable", "error"]
    assert [each["severity"] for each in json.loads(listed)["findings"]] == ["warning", "error"]
    results = json.loads(sarif)["runs"][0]["results"]
    assert [(each["level"], "fixes" in each) for each in results] == [("warning", True), ("error", False)]
    assert re.findall(r"^::(\w+)", github, re.M) == ["warning", "error"]


def test_the_manual_has_a_section_for_each_lint(request):
    page = (request.config.rootpath / "docs" / "lint.md").read_text()
    assert set(re.findall(r"^### (.*)", page, re.M)) == set(LINTS)
