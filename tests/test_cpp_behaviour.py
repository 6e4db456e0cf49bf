"""Migrated C++ is built and run, and must pass and fail as the original does."""

import random
import shutil
import subprocess
from pathlib import Path

import pytest
import toolchain
from support import CASES, REPOSITORY, becomes, migrate, run
from toolchain import assert_same_behaviour, glog, paddle

GLOG_CASES = sorted((CASES / "glog").iterdir())
each_glog_case = pytest.mark.parametrize("case", GLOG_CASES, ids=lambda path: path.stem)
DEFINITIONS = f"-I{CASES}/definitions"


def dialect_case(name):
    return (CASES / "dialects" / f"{name}.cc").read_text()


@each_glog_case
def test_glog_into_paddle(case):
    assert assert_same_behaviour(case.read_text(), glog().flags, paddle())


@pytest.mark.parametrize("name", ["messages", "namespaces"])
def test_glog_into_paddle_phi(name):
    assert assert_same_behaviour(
        (CASES / "glog" / f"{name}.cc").read_text(), glog().flags, paddle(), to="paddle-phi"
    )


@pytest.mark.slow
# Paddle 2.6's own macros do not compile beside another namespace called phi.
@pytest.mark.parametrize(
    "case", [case for case in GLOG_CASES if case.stem != "namespaces"], ids=lambda path: path.stem
)
def test_paddle_phi_compiles_against_paddle_2_6(case):
    Path("a.cc").write_text(becomes(case.read_text(), to="paddle-phi"))
    include = toolchain.fetched("paddle-2.6") / "paddle/include"
    built = subprocess.run(
        ["g++", *toolchain.FLAGS, f"-I{include}", "-fsyntax-only", "a.cc"], capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr[:2000]


@pytest.mark.slow
@each_glog_case
@pytest.mark.parametrize("target", ["torch", "tllm"])
def test_glog_into_other_targets(case, target):
    # Only Paddle reserves that name, and quotes the condition.
    text = case.read_text().replace("// left\nvoid t_reserved_name", "void t_reserved_name")
    text = text.replace("// says: k % 2", "// says: a multiple of 2")
    assert assert_same_behaviour(text, glog().flags, getattr(toolchain, target)(), to=target)


@pytest.mark.parametrize(
    ("dialect", "flags"),
    [("tvm", [DEFINITIONS]), ("paddle-legacy", ["-DIR_ENFORCE=PADDLE_ENFORCE"])],
)
def test_other_dialects_into_paddle(dialect, flags):
    text = dialect_case(dialect)
    assert not any(finding.reason for finding in migrate(text, from_=(dialect,)).findings)
    assert assert_same_behaviour(text, flags, paddle(), from_=(dialect,))


@pytest.mark.parametrize(
    ("dialect", "case", "flags", "is_on"),
    [
        ("cassert", "cassert", [], True),
        ("cassert", "cassert", ["-DNDEBUG"], False),
        ("mnn", "mnn", [DEFINITIONS, "-DDEBUG"], True),
        ("mnn", "mnn", [DEFINITIONS], False),
        ("glog", "debug", [], True),
        ("glog", "debug", ["-DNDEBUG"], False),
        ("glog", "debug", ["-DNDEBUG", "-DDCHECK_ALWAYS_ON"], True),
    ],
)
def test_guarded_checks_follow_their_own_switch(dialect, case, flags, is_on):
    flags = flags + (glog().flags if dialect == "glog" else [])
    failures = assert_same_behaviour(
        dialect_case(case), flags, paddle(), from_=(dialect,), debug_checks="guard"
    )
    assert bool(failures) == is_on


@pytest.mark.slow
@pytest.mark.parametrize("debug", [0, 1])
@pytest.mark.parametrize("dialect", ["tllm", "absl", "dmlc"])
def test_fetched_dialects_into_paddle(dialect, debug):
    libraries = {
        "tllm": lambda: [*toolchain.tllm().flags, f"-DDEBUG_CHECKS={debug}", "-Wno-error=format"],
        "absl": lambda: [*toolchain.abseil().flags, "-labsl_die_if_null"],
        "dmlc": lambda: [f"-I{toolchain.fetched('xgboost')}/cpp_src/dmlc-core/include"],
    }
    flags = libraries[dialect]() + ([] if debug else ["-DNDEBUG"])
    assert assert_same_behaviour(
        dialect_case(dialect), flags, paddle(), from_=(dialect,), debug_checks="guard"
    )


@pytest.mark.parametrize("case", ["glog-relatives", "lost"])
def test_glog_s_relatives_and_the_places_that_lose_an_exception(case):
    assert assert_same_behaviour(dialect_case(case), glog().flags, paddle())


@pytest.mark.parametrize(("flags", "failures"), [([], 1), (["-DNDEBUG"], 0)])
def test_tvm_s_handlers_still_catch_and_its_ffi_checks_follow_ndebug(flags, failures):
    settings = {"from_": ("tvm",), "debug_checks": "guard"}
    assert (
        assert_same_behaviour(dialect_case("tvm-left"), [DEFINITIONS, *flags], paddle(), **settings)
        == failures
    )


def test_the_sample_project_builds_and_fails_through_paddle():
    shutil.copytree(REPOSITORY / "samples/cpp", "sample")
    assert run("apply", "sample").returncode == 0
    toolchain.build(["sample/main.cc", "sample/matrix.cc"], "main", glog().flags + paddle().flags)
    assert toolchain.execute("./main", "sum").stdout == "54\n"
    assert "(Fatal) There is no reduction called mean" in toolchain.execute("./main", "mean").stderr


ATOMS = [
    "k",
    "1",
    "2u",
    "0.5",
    "-1",
    "Mark(k)",
    "items.size()",
    "wide",
    "small",
    "rate",
    "live",
    "*cell",
    "row[k % 2]",
]
TRUTHS = [
    "pointer",
    "owner",
    "k & 2",
    "items.empty()",
    "pointer != nullptr",
    "owner == nullptr",
    'name == "a%\\"b"',
]
ITEMS = {
    '"50% "': "50% ",
    "'%'": "%",
    '"a\\\\b \\"q\\""': 'a\\b "q"',
    "wide * 0 + 7": "7",
    'R"(%s)"': "%s",
    '"{}"': "{}",
    "0.25": "0.25",
}
LOCALS = (
    "std::vector<int> items(k); long wide = k - 1; unsigned char small = k + 1; double rate = k ? k / 2.0 : NAN; "
    "std::atomic<int> live(k); int* cell = &k; int row[2] = {k, 1}; int* pointer = k % 2 ? &k : nullptr; "
    'auto owner = k > 1 ? std::make_unique<int>() : nullptr; std::string name = k ? "a%\\"b" : "";'
)


def random_condition(choose, depth=0):
    shape = choose(["compare", "compare", "atom", "truth"] + (["and", "or", "not"] if depth < 2 else []))
    if shape == "compare":
        return f"{choose(ATOMS)} {choose(['==', '!=', '<', '<=', '>', '>='])} {choose(ATOMS)}"
    if shape in ("atom", "truth"):
        return choose(ATOMS if shape == "atom" else TRUTHS)
    if shape == "not":
        return f"!({random_condition(choose, depth + 1)})"
    return f"({random_condition(choose, depth + 1)}) {'&&' if shape == 'and' else '||'} {random_condition(choose, depth + 1)}"


def random_case(number, generator):
    choose = generator.choice
    check = choose(
        [
            f"CHECK({random_condition(choose)})",
            f"LOG_IF(FATAL, {random_condition(choose)})",
            f"CHECK_{choose(['EQ', 'NE', 'LT', 'LE', 'GT', 'GE'])}({choose(ATOMS)}, {choose(ATOMS)})",
        ]
    )
    items = generator.choices(list(ITEMS), k=generator.randrange(6))
    stream = "".join(choose([" << ", "\n    << ", " /* why */ << "]) + item for item in items)
    return f"// says: {''.join(ITEMS[item] for item in items)}\nvoid t_{number}(int k) {{\n  {LOCALS}\n  {check}{stream};\n}}\n"


@pytest.mark.parametrize("seed", [1, 2])
def test_generated_checks_keep_their_verdict_and_text(seed):
    generator = random.Random(seed)
    text = "".join(
        f"#include <{name}>\n" for name in ("glog/logging.h", "atomic", "cmath", "memory", "vector")
    )
    text += 'int Mark(int value) { std::printf("*"); return value; }\n'
    text += "".join(random_case(number, generator) for number in range(80))
    assert assert_same_behaviour(text, ["-w", *glog().flags], paddle())


@pytest.mark.slow
@pytest.mark.parametrize("dialect", ["absl", "glog"])
def test_what_only_abseil_prints(dialect):
    flags = [*toolchain.abseil().flags, "-labsl_status", "-labsl_statusor", "-labsl_time", "-labsl_cord"]
    assert assert_same_behaviour(dialect_case("absl-printing"), flags, paddle(), from_=(dialect,))


@pytest.mark.slow
def test_the_header_of_abseil_s_printer_is_added():
    text = dialect_case("absl-stringify")
    assert assert_same_behaviour(text, toolchain.abseil().flags, paddle(), from_=("absl",))
