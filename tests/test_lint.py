"""`macromigrate lint`: each lint's examples, what must never be reported, and the command."""

import json
import re
import textwrap
from importlib import import_module
from pathlib import Path

import pytest
import toolchain
from hypothesis import assume, given
from hypothesis import strategies as st
from support import CASES, becomes, commit_all, dedent, git, run, tree, write

from macromigrate import Settings
from macromigrate.cpp.lints.linter import LINTS
from macromigrate.engine import Linter, Migrator
from macromigrate.model import Choices, Decision

DECLARATIONS = (CASES / "lint" / "declarations.h").read_text()
BAD = 'PADDLE_THROW(phi::errors::NotFound("There is no tensor called %s."));'


def linted(text, name="a.cc", **settings):
    root = Path.cwd().as_posix()
    result = Linter(Settings(**settings)).migrate(dedent(text).encode(), f"{root}/{name}", root, name)
    assert result.error is None
    return result


def lint(text, **settings):
    return [finding.reason for finding in linted(text, **settings).findings]


def examples(name, heading):
    docstring = import_module(LINTS[name].__module__).__doc__
    return textwrap.dedent(re.search(rf"^{heading}:\n((?:    .*\n)+)", docstring, re.M)[1]).splitlines()


def as_file(name, lines):
    """The examples of `cannot-throw` are declarations, and the others statements."""
    functions = (f"void t{number}() {{\n{line}\n}}" for number, line in enumerate(lines))
    return DECLARATIONS + "\n".join(lines if name == "cannot-throw" else functions) + "\n"


@pytest.mark.parametrize("name", LINTS)
def test_examples(name):
    select = ("ALL",) if name == "indirect-message" else ()
    for line in examples(name, "Found"):
        assert lint(as_file(name, [line]), select=select) == [name], line
    fine = examples(name, "Fine")
    for count in range(1, len(fine) + 1):
        assert lint(as_file(name, fine[:count]), select=select) == [], fine[count - 1]


def test_every_example_compiles_and_a_format_aborts_just_where_it_is_reported():
    for name in LINTS.keys() - {"format-mismatch"}:
        text = as_file(name, examples(name, "Found") + examples(name, "Fine"))
        write({f"{name}.cc": text.replace(DECLARATIONS, "")})
    found, fine = (examples("format-mismatch", heading) for heading in ("Found", "Fine"))
    parts = "".join(
        f'namespace n{number} {{\n#include "{path.name}"\n}}\n'
        for number, path in enumerate(Path().glob("*.cc"))
    )
    cases = "".join(f"case {number}: {{ {line} }} break;\n" for number, line in enumerate(found + fine))
    main = f"int main(int, char** v) {{ try {{ switch (atoi(v[1])) {{ {cases} }} }} catch (...) {{}} }}"
    write({"main.cpp": DECLARATIONS + parts + main})
    toolchain.build(["main.cpp"], "main", ["-w", "-Wno-error", *toolchain.paddle().flags])
    survive = [
        line
        for number, line in enumerate(found + fine)
        if not toolchain.execute("./main", str(number)).returncode
    ]
    garbled = [line for line in found if "[%]" in line or "%1$s" in line]  # These print `[x` and `xs`.
    assert survive == garbled + [line for line in fine if "(text, count)" not in line]


def test_each_mistake_is_one_when_it_runs():
    source = CASES / "lint" / "mistakes.cc"
    write({"declarations.h": DECLARATIONS, "a.cc": source.read_text()})
    assert lint(source.read_text()) == [
        "not-a-bool",
        "sign-mismatch",
        "unsafe-copy",
        "unsafe-copy",
        "cannot-throw",
    ]
    flags = ["-Wno-terminate", "-fsanitize=address", *toolchain.paddle().flags]
    toolchain.build(["a.cc"], "a", flags)
    two, negative, sliced, dangling, destructor = (toolchain.execute("./a", str(k)) for k in range(5))
    assert (two.stdout, negative.stdout, sliced.stdout) == ("threw", "passed", "passed")
    assert "heap-use-after-free" in dangling.stderr
    assert "terminate called" in destructor.stderr


LONG = "A message that is long enough"


@pytest.mark.parametrize(
    "code",
    [
        f'#define FAIL(...) PADDLE_THROW(errors::Fatal("{LONG}: %d %d", __VA_ARGS__))',
        f'#define FAIL(args...) PADDLE_THROW(errors::Fatal("{LONG}: %d %d", args))',
        f'#define FAIL(args...) PADDLE_THROW(errors::Fatal("{LONG}", ##args))',
        f'#define FAIL(format, x) PADDLE_THROW(errors::Fatal("{LONG}: " format, x))',
        "#define FAIL(...) PADDLE_ENFORCE_EQ(__VA_ARGS__)",
        "#define FAIL(a, ...) PADDLE_ENFORCE_EQ(a, __VA_ARGS__)",
        "#define FAIL PADDLE_THROW(",
        "#define ALIAS PADDLE_THROW\n#ifdef PADDLE_THROW\n#undef PADDLE_THROW\n#endif",
        f'#define BOTH a, b\nvoid f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d %d", BOTH)); }}',
        f'template <class... A> void f(A... a) {{ PADDLE_THROW(errors::Fatal("{LONG}: %d %d", a...)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d", Get<int, Pair<A, B>>(x))); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d", Get<int, long> ())); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d %d", a < b, c > d)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d %d", a<b, Get<int>(d))); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %s", Dims{{1, 2}})); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %c %s", \',\', ",)")); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d" /* %d, */ ".", a /*, b */)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %"\n"d, %-08.3lf, %zu, %p", a, b, c, d)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: \\045d", a)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal(R"({LONG}: "%s")", a)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: " SUFFIX, a)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal(a ? "{LONG}: %d" : "%s", b)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d",\n#if A\na\n#else\nb, c\n#endif\n)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal(string::Sprintf("{LONG}: %d%%", a))); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d", a',
        'void f() { auto s = tensorflow::errors::NotFound("no ", name); }',
        'void f() { auto s = errors::NotFound("no ", name); }',
        'void f() { auto s = string::Sprintf("%d"); }',
        "namespace errors = ::common::errors;\nusing phi::errors::NotFound;\nusing namespace phi::errors;",
        '__global__ void f(int n) { PADDLE_ENFORCE(n > 0, "n is %d", n); }',
        'struct A { HOSTDEVICE ~A() { PADDLE_ENFORCE(n > 0, "Too few."); } };',
        "struct A { ~A() { EXPECT_ANY_THROW(PADDLE_THROW(error)); } };",
        "struct A { ~A() { EAGER_TRY PADDLE_THROW(error); EAGER_CATCH } };",
        "struct B { ~B() MAY_THROW {} };\nstruct A : B { ~A() { PADDLE_THROW(error); } };",
        "struct A { ~A() { struct B { void f() { PADDLE_THROW(error); } }; } };",
        "template <int D> struct A { void f(size_t i) { PADDLE_ENFORCE_LT(i, D, error); } };",
        "template <int D> void f(size_t i) { PADDLE_ENFORCE_LT(i, D, error); }",
        "const int kMost = 1 << 20;\nvoid f(size_t i) { PADDLE_ENFORCE_LT(i, kMost, error); }",
        "void f(size_t i) { PADDLE_ENFORCE_LT(i, std::numeric_limits<int>::max(), error); }",
        "struct A { constexpr static int kMost = 9; };\nvoid f(size_t i) { PADDLE_ENFORCE_LT(i, A::kMost, error); }",
        "void f(void (*g)() noexcept) { PADDLE_THROW(error); }",
        '#define PADDLE_THROW(...) Log(__VA_ARGS__)\nvoid f() { PADDLE_THROW("no ", name); }',
        "void f() { PADDLE_ENFORCE_EQ(unknown, true, error); PADDLE_ENFORCE_GE(unknown, 1UL, error); }",
        "void f() { PADDLE_ENFORCE_EQ(, , ); PADDLE_ENFORCE_EQ(); PADDLE_ENFORCE_NOT_NULL(); }",
        f'// {BAD}\nauto s = R"x({BAD})x";',
        f"// Generated by a tool; do not edit.\nvoid f() {{ {BAD} }}",
    ],
)
def test_what_is_not_proven_is_not_reported(code):
    assert lint(code + "\n") == []


@pytest.mark.parametrize(
    "code",
    [
        f'#define FAIL(x) \\\n  PADDLE_THROW(errors::Fatal( \\\n  "{LONG}: " #x " %d"))',
        f'namespace E = phi::errors;\nvoid f() {{ PADDLE_THROW(E::Fatal("{LONG}: %d")); }}',
        f'using namespace phi::errors;\nvoid f() {{ PADDLE_THROW(Fatal("{LONG}: %d")); }}',
        f'#include "paddle/phi/core/enforce.h"\nauto f() {{ return errors::Fatal("{LONG}: %d"); }}',
        f'auto f() {{ return ::paddle::platform::errors::\n  Fatal("{LONG}: %d"); }}',
        f'void f() {{ OTHER(p, platform::errors::Fatal("{LONG}: %d %d", Get<int, long>(p))); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d", a > b, c < d)); }}',
        f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %d", a << 1, p->c >> 1)); }}',
        '__global__ void f(int n) { PADDLE_ENFORCE(n > 0, "n is %d"); }',
        'void f() { IR_THROW("n is %d"); }',
    ],
)
def test_a_format_is_read_wherever_it_stands(code):
    assert lint(code + "\n") == ["format-mismatch"]


def test_a_namesake_in_a_header_is_not_the_target_s():
    write({"mine.h": "#define PADDLE_THROW(...) Log(__VA_ARGS__)\n"})
    assert lint(f'#include "mine.h"\nvoid f() {{ {BAD} }}\n') == []


def test_a_macro_from_a_header_brings_its_check_into_a_destructor():
    write({"outer.h": '#include "inner.h"\n#define CLOSE(f) do { REQUIRE(f); } while (0)\n'})
    write({"inner.h": "#define REQUIRE(f) PADDLE_ENFORCE_EQ(f, 0, error)\n#define NOTE(f) Log(f)\n"})
    text = '#include "outer.h"\nA::~A() { NOTE(1); if (x) { CLOSE(2); } }\nvoid f() { CLOSE(3); }\n'
    assert [(each.macro, each.reason) for each in linted(text).findings] == [("CLOSE", "cannot-throw")]


def test_a_positional_argument_is_named_as_the_cause():
    (finding,) = linted(f'void f() {{ PADDLE_THROW(errors::Fatal("{LONG}: %1$d", n)); }}').findings
    assert finding.detail == "positional arguments are not supported: %1$d"


@pytest.mark.parametrize(
    ("to", "code", "expected"),
    [
        ("tllm", 'TLLM_CHECK_WITH_INFO(n > 0, "%d of %d", n);', ["format-mismatch"]),
        ("tllm", 'TLLM_THROW("no %s", name);', ["format-mismatch"]),
        ("tllm", 'TLLM_THROW("no %s %m %a", name.c_str(), 0.5); TLLM_THROW(name); TLLM_CHECK(n);', []),
        ("tllm", "[]() noexcept { TLLM_CHECK(n); };", ["cannot-throw"]),
        ("torch", 'TORCH_CHECK(n > 0, "5% of ", n); TORCH_CHECK(n);', []),
        ("torch", "struct A { ~A() { TORCH_CHECK_INDEX(n); } };", ["cannot-throw"]),
        ("torch", BAD, []),
        (
            "torch",
            'TORCH_CHECK("not supported: ", n); TORCH_CHECK(n != 1 || n != 2, "no");',
            ["never-fails"] * 2,
        ),
        (
            "torch",
            'TORCH_INTERNAL_ASSERT("no"); TORCH_CHECK(n == n); TORCH_CHECK(true);',
            ["never-fails"] * 2,
        ),
        ("torch", "struct A { ~A() { TORCH_INTERNAL_ASSERT(n); } };", []),
        ("torch", 'c10::Error("no", ""); throw c10::Error("no", "");', ["not-thrown"]),
        (
            "tllm",
            'TLLM_CHECK_WITH_INFO("no", "no"); NEW_TLLM_EXCEPTION("no");',
            ["never-fails", "not-thrown"],
        ),
        ("tllm", 'struct TllmException { TllmException(int); }; TLLM_THROW("%1$d", n);', []),
        ("paddle-phi", BAD, ["format-mismatch"]),
    ],
)
def test_other_targets(to, code, expected):
    assert lint(f"void f(int n, std::string name) {{ {code} }}\n", to=to) == expected


def test_the_command_and_its_formats():
    write({"a.cc": f"void f() {{\n  {BAD}\n  CHECK(x);\n}}\n", "b.py": "assert x\n", "c.cc": "int x;\n"})
    write({"macromigrate.toml": 'from = ["python"]\n'})
    before, done = tree(), run("lint")
    assert (done.returncode, tree(), run("lint", "c.cc").returncode) == (1, before, 0)
    assert done.stdout.startswith("a.cc:2:3: [format-mismatch] PADDLE_THROW: its format")
    assert done.stderr.endswith("Found 1 mistake in 2 files.\n")
    (finding,) = json.loads(run("lint", "--output-format", "json").stdout)["findings"]
    (checked,) = json.loads(run("check", "--output-format", "json").stdout)["findings"]
    assert (finding.keys(), finding["detail"]) == (checked.keys(), "1 in the format, 0 after it")
    assert run("lint", "--output-format", "github").stdout.startswith("::error title=macromigrate (format-")
    sarif = json.loads(run("lint", "--output-format", "sarif").stdout)["runs"][0]
    assert "has a mistake" in sarif["tool"]["driver"]["rules"][0]["shortDescription"]["text"]
    assert run("lint", "--statistics").stdout.split() == ["1", "format-mismatch"]
    assert run("lint", "-", "--stdin-filename", "c.cc", stdin=BAD.encode()).returncode == 1
    assert all(run("explain", name).returncode == 0 for name in LINTS)


def test_many_files_are_linted_in_workers_too():
    write({f"{number}.cc": f"void f() {{ {BAD} }}\n" for number in range(450)})
    assert run("lint", "--statistics").stdout.split() == ["450", "format-mismatch"]


def test_only_changed_lines():
    write({"a.cc": f"void f() {{ {BAD} }}\n"})
    commit_all()
    write({"a.cc": f"void f() {{ {BAD} }}\nvoid g() {{ {BAD} }}\n"})
    assert run("lint", "--staged").returncode == 0
    git("add", "a.cc")
    for flags in (["--staged"], ["--since", "HEAD"]):
        assert re.findall(r"a.cc:(\d)", run("lint", *flags).stdout) == ["2"]


@pytest.mark.parametrize("comment", ["// macromigrate: ignore", "// macromigrate: ignore-file"])
def test_a_comment_that_hides_a_mistake_is_not_unused(comment):
    write({"a.cc": f"void f() {{\n  {comment}\n  {BAD}\n}}\n"})
    assert (run("lint").returncode, run("check", "--strict").returncode) == (0, 0)
    write({"a.cc": f"void f() {{\n  {comment}\n  {BAD.replace('%s', 'x')}\n}}\n"})
    assert run("check", "--strict").returncode == 1


def test_a_conversion_that_is_spelled_out_accepts_the_same_inputs():
    text = """
        #include <glog/logging.h>
        #include <vector>
        void t_two(int k) { CHECK_EQ(k, true); }
        void t_unsigned(int k) { int n = k - 2; CHECK_GE(n, 1U); }
        void t_size(int k) { std::vector<int> v(1); int n = k - 2; CHECK(v.size() <= n); }
        void t_wide(int k) { int64_t n = k - 2; CHECK_GT(n, 0UL); }
        """
    migrated = becomes(text)
    assert lint(migrated) == [] and migrated.count("static_cast") == 3
    assert (
        toolchain.assert_same_behaviour(dedent(text), toolchain.glog().flags, toolchain.paddle(), migrated)
        == 6
    )


def test_no_cast_rests_on_a_width_that_the_compiler_did_not_tell():
    data, root = b"void f() { CHECK_GE(Wide(), Narrow()); }", Path.cwd().as_posix()
    told = Choices({data.index(b"CHECK"): Decision(types={"Wide()": "long", "Narrow()": "unsigned long"})})
    migrated = Migrator(Settings(line_length=1000)).migrate(data, f"{root}/a.cc", root, "a.cc", told).text
    assert "PADDLE_ENFORCE_GE(" in migrated and "static_cast" not in migrated


OPERANDS = st.sampled_from(
    """count -count count&2 0 1UL 0U true sizes.size() bag.count(1) kMost name text shape *pointer Square() Line()
    Line().c_str() Strip(Line()) Sizes().begin() sizes.end() pointer nullptr unknown text+count%2 narrow wide""".split()
)
TEXTS = st.text("%ds *\\n.;'", max_size=5).map(lambda text: json.dumps(text))
MESSAGES = st.lists(TEXTS | OPERANDS.map("({})".format), max_size=3)
CHECKS = st.one_of(
    st.builds("CHECK_{}({}, {})".format, st.sampled_from("EQ NE LT LE GT GE".split()), OPERANDS, OPERANDS),
    st.builds("CHECK(({}) {} ({}))".format, OPERANDS, st.sampled_from("== != < <= > >=".split()), OPERANDS),
    st.builds("CHECK({})".format, OPERANDS),
    st.just("LOG(FATAL)"),
)
STATEMENTS = st.one_of(
    st.builds(lambda check, parts: " << ".join([check, *parts]), CHECKS, MESSAGES),
    st.builds(
        lambda name, condition, parts: f"{name}({', '.join([condition, *parts])})",
        st.sampled_from(["PD_CHECK", "IR_ENFORCE", "TLLM_CHECK_WITH_INFO"]),
        OPERANDS,
        MESSAGES,
    ),
)
PLACES = st.sampled_from(
    [
        "void f() { @; }",
        "struct A { ~A() { @; } };",
        "void f() noexcept { @; }",
        "#define M(name) do { @; } while (0)",
    ]
)


@given(
    st.lists(STATEMENTS, min_size=1, max_size=4),
    PLACES,
    st.sampled_from(["paddle", "paddle", "tllm", "torch"]),
)
def test_nothing_is_found_in_what_apply_writes(statements, place, to):
    text = DECLARATIONS + place.replace("@", "; ".join(statements)) + "\n"
    assume(to != "tllm" or "TLLM" not in text)  # That would be a call of the target's, written by hand.
    dialects = tuple(name for name in ("glog", "paddle-legacy", "tllm") if name != to)
    assert lint(becomes(text, from_=dialects, to=to), to=to) == []
