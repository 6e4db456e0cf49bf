"""The target's header never breaks a unit that it reaches."""

import json
import os
import pickle
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import system_names
import toolchain
from support import INCLUDE, commit_all, dedent, findings, git, migrate, reasons, require, run, tree, write

from macromigrate import migrate_paths
from macromigrate.config.settings import SettingsFinder
from macromigrate.cpp.include.system_names import SystemNames
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.run.discovery import Selection
from macromigrate.run.jobs import Runner

GLOG = "#include <glog/logging.h>\n"
CHECKED = "inline void f(int n) { CHECK_GT(n, 0); }\n"
GAME = "namespace game { namespace common { inline int Lives() { return 3; } } }\n"
PROJECT = {
    "CMakeLists.txt": "",
    "lib/game.h": f"#pragma once\n{GLOG}{GAME}{CHECKED}",
    "lib/all.h": '#include "game.h"\n',
    "app/main.cc": """
        #include "../lib/all.h"
        #define DISABLE_COPY_AND_ASSIGN(T) T(const T&) = delete
        using namespace game;
        int main() { return common::Lives() - 3; }
    """,
}


def compile_(*units):
    flags = ["-Wall", "-Werror", "-fsyntax-only", toolchain.paddle().flags[0]]
    toolchain.glog()
    toolchain.build(units, os.devnull, flags)


def details():
    listed = json.loads(run("check", "--output-format", "json").stdout)["findings"]
    return [(finding["reason"], finding["detail"]) for finding in listed]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("#define UNLIKELY(x) __builtin_expect(!!(x), 0)", "UNLIKELY"),
        ("#define UNUSED(x) (void)(x)", "UNUSED"),
        ("#define AUTO(v, e) auto v = e", "AUTO"),
        ("#define TINYFORMAT_ERROR(why) throw why", "TINYFORMAT_ERROR"),
        ("enum class Slot { UNUSED };", "UNUSED"),
        ("#define KINDS X(TEST_API)", "TEST_API"),
        ("bool LIKELY(bool);", "LIKELY"),
        ("static bool is_error(long code);", "is_error"),
        ("namespace { bool is_error(int code); }", "is_error"),
        ("namespace a { bool is_error(int); } using a::is_error;", "is_error"),
        ("namespace a { bool is_error(int); } using namespace a; bool b = is_error(1);", "is_error"),
        ("const double pi = 3.14, phi = 1.618;", "phi"),
        ("namespace m { double phi; } using namespace m; double g() { return phi; }", "phi"),
        ("enum Angle { theta, phi };", "phi"),
        ("struct paddle {};", "paddle"),
        ("namespace common = game::shared;", "common"),
        ("namespace { namespace common { int n; } }", "common"),
        ("namespace common { enum ErrorCode { kOk }; }", "ErrorCode"),
        ("using namespace outside; int n = common::Size();", "common"),
        ("static bool pause;", "pause"),
        ('extern "C" void pause(int seconds);', "pause"),
        ("void g(int R_OK);", "R_OK"),
        ("struct Dl_serinfo;", "Dl_serinfo"),
        ("namespace { struct link {}; }", "link"),
        ("namespace sync { int n; }", "sync"),
        ("enum class Access { kNone, R_OK };", "R_OK"),
        ("#define RTLD_NOW 7", "RTLD_NOW"),
        ("void sleep(double seconds);", "sleep"),
        ("void write(int n); auto* writer = &write;", "write"),
        ("namespace m { bool pause; } using namespace m; bool g() { return pause; }", "pause"),
    ],
)
@pytest.mark.parametrize("where", ["own", "header", "includer"])
def test_a_clash_leaves_the_checks_and_names_the_line(line, word, where):
    layouts = {
        "own": {"a.cc": f"{GLOG}{line}\n{CHECKED}"},
        "header": {"a.cc": f"// a\n{line}\n", "b.cc": f'{GLOG}#include "a.cc"\n{CHECKED}'},
        "includer": {"a.cc": f'#include "c.h"\n{line}\n', "c.h": '#include "b.h"', "b.h": GLOG + CHECKED},
    }
    write(layouts[where])
    before = tree()
    assert details() == [("name-clash", f"`{word}` at a.cc:2")]
    run("apply", "--unsafe-fixes")
    assert tree() == before


HARMLESS = [
    "using namespace outside;\nchar* name = abi::__cxa_demangle(mangled, 0, 0, 0);",
    "#define UNUSED __attribute__((unused))\nUNUSED static int n;",
    "#define LIKELY( condition )  __builtin_expect(static_cast<bool>(condition), \\\n 1) // same",
    "enum class Odds { LIKELY, UNLIKELY, AUTO };",
    '// UNUSED phi\nconst char* text = "UNUSED is_error";',
    "namespace a { inline bool is_error(long) { return true; } double phi; }",
    "struct A { bool is_error(); A(double); double phi; };\nA::A(double phi) : phi(phi) {}\nbool A::is_error() { return phi; }",
    "namespace common { int Size(); }\nint n = common::Size();",
    GAME
    + "namespace game { int n = common::Lives(); }\nusing namespace game;\nint m = game::common::Lives();",
    "namespace a { " + GAME + "using namespace game;\nint n = common::Lives(); }",
    GAME + "void g() { using namespace game; }\nint h(int common) { return common; }",
    "#undef DISABLE_COPY_AND_ASSIGN\n#define DISABLE_COPY_AND_ASSIGN(T)",
    GAME + "namespace b { namespace common { int Lives(); } int g(); }\nusing namespace game;\n"
    "int b::g() { return common::Lives(); }",
    "namespace m { double phi; }\nusing namespace m;\ndouble g(double phi) { return phi; }",
    "namespace m { bool pause; }\nstruct A { bool pause; void link(); };\nvoid A::link() { int sync; }",
    "void write(int n);\nvoid g(bool write) { if (write) ::write(1); }",
    "int before;\n#include <unistd.h>\nvoid sleep(double seconds);",
    "void remove(int n);",
    'extern int optind;\nextern "C" int getpid();',
    "#ifdef _WIN32\n#define F_OK 0\nstatic int access(const char*, int);\n#endif\n"
    "#if !defined(_MSC_VER)\n#else\nenum { STDIN_FILENO };\n#endif\n"
    "#ifndef R_OK\n#define R_OK 4\n#endif",
    "namespace m::sync { int n; }\nusing namespace m;\nint k = sync::n;",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_a_namesake_that_does_no_harm_is_not_touched(text):
    result = migrate(f"{GLOG}{text}\n{CHECKED}")
    assert [finding.reason for finding in result.findings] == [None]
    assert text in result.text


@pytest.mark.parametrize(
    "text",
    [
        "using namespace game;\nint n = @common::Lives();",
        "using namespace game;\nint n = ::@common::Lives();",
        "int g() { using namespace game; return @common::Lives(); }",
        "using namespace game;\nnamespace ui { int n = @common::Lives(); }",
        "namespace ui { using namespace game; }\nnamespace ui::menu { int n = @common::Lives(); }",
        "namespace all { using namespace game; }\nusing namespace all;\nint n = @common::Lives();",
        "using namespace game;\nusing namespace @common;\nnamespace c = @common;",
        "struct A { struct common; };\nint g() { using namespace game; return @common::Lives(); }",
        "using namespace game;\nusing @common::Lives;\nEXPORT @common::Box g(struct @common::Box* box);",
        "namespace g = game;\nusing namespace g;\nint n = @common::Lives();",
    ],
)
def test_an_ambiguous_namespace_is_qualified(text):
    assert text.replace("@", "game::") in migrate(GLOG + GAME + text.replace("@", "") + f"\n{CHECKED}").text


def test_a_name_inside_a_check_is_qualified_and_the_result_compiles():
    text = f"{GLOG}{GAME}using namespace game;\nvoid f() {{\n  CHECK_GT(common::Lives(),\n 0) << common::Lives();\n}}"
    Path("a.cc").write_text(migrate(text).text)
    assert "CHECK" not in Path("a.cc").read_text()
    compile_("a.cc")


@pytest.mark.parametrize(
    "text",
    [
        "#ifdef _WIN32\n#else\nstatic bool pause;\n#endif",
        "#if defined(_WIN32) || defined(__linux__)\nstatic bool pause;\n#endif",
        "#ifndef DISABLE_COPY_AND_ASSIGN\n#define DISABLE_COPY_AND_ASSIGN(T)\n#endif",
        "#define BEGIN namespace game {\nBEGIN namespace common {} }\nusing namespace game;\nint n = common::n;",
        GAME + "#define LIVES common::Lives()\nusing namespace game;\nint n = LIVES;",
        GAME + "struct B { struct common; };\nusing namespace game;\nint Unseen::g() { return common::n; }",
    ],
)
def test_where_no_edit_is_certainly_right_the_checks_are_left(text):
    assert reasons(f"{GLOG}{text}\n{CHECKED}") == ["name-clash"]


def test_a_directive_before_the_header_would_make_the_header_itself_ambiguous():
    write({"open.h": GAME + "using namespace game;\n", "b.h": GLOG + CHECKED})
    write({"a.cc": '#include "b.h"\n#include "open.h"\n'})
    assert details() == [(None, None)]
    write({"a.cc": '#include "open.h"\n#include "b.h"\n'})
    assert details() == [("name-clash", "`using namespace game` at open.h:2")]


@pytest.mark.parametrize(
    "files",
    [
        {"b.h": "#include <paddle/phi/core/enforce.h>\n"},
        {"b.h": "", "paddle/common/enforce.h": ""},
        {"b.h": '#include "paddle/phi/api/all.h"\n', "a.cc": f'#include "b.h"\nUNUSED int n;\n{CHECKED}'},
    ],
)
def test_there_is_no_clash_where_the_header_is_at_home(files):
    write({"a.cc": f'#include "b.h"\n#define UNLIKELY(x) (x)\n{CHECKED}', **files})
    assert findings() == [("a.cc", 3, None)]


@pytest.mark.parametrize(("folder", "reason"), [("paddle/common", None), ("other", "name-clash")])
def test_the_library_s_own_macros_are_no_clash_outside_its_folder(folder, reason):
    write({"libs/paddle/common/enforce.h": "", f"libs/{folder}/macros.h": "#define UNUSED\n"})
    write({"a.cc": f'#include "libs/{folder}/macros.h"\n{CHECKED}'})
    assert findings() == [("a.cc", 2, reason)]


def test_a_clash_in_a_unit_that_the_header_does_not_reach_is_none():
    write({"a.h": GLOG + CHECKED, "a.cc": '#include "a.h"', "b.cc": "#define UNUSED(x)\n"})
    assert findings() == [("a.h", 2, None)]


def migrated_project():
    main = tree()["app/main.cc"].decode()
    return (
        "game::common::Lives()" in main
        and "#undef DISABLE_COPY_AND_ASSIGN\n#define" in main
        and b"PADDLE_ENFORCE" in tree()["lib/game.h"]
    )


def test_a_unit_without_checks_is_repaired_and_still_compiles():
    write(PROJECT)
    assert "clash with the new header's:\n  app/main.cc:2,4\n" in run("apply").stderr
    assert migrated_project()
    compile_("app/main.cc")
    assert run("check").returncode == 0


@pytest.mark.parametrize("way", ["dry-run", "interactive", "verify", "clang-format", "api"])
def test_every_way_of_applying_makes_the_repairs(way):
    write(PROJECT)
    commit_all()
    if way == "dry-run":
        git("apply", stdin=run("apply", "--dry-run").stdout)
    elif way == "api":
        assert [result.path for result in migrate_paths(["."], write=True)] == ["app/main.cc", "lib/game.h"]
    elif way == "verify":
        command = ["g++", "-std=c++17", "-Werror", toolchain.paddle().flags[0], "-c", "app/main.cc"]
        write(
            {"db.json": json.dumps([{"directory": os.getcwd(), "file": "app/main.cc", "arguments": command}])}
        )
        assert "1 verified" in run("apply", "--verify", "db.json").stderr
    else:
        run("apply", f"--{way}", stdin=b"y\n")
    assert migrated_project()


def test_the_repairs_are_the_first_patch():
    write(PROJECT)
    with open("app/main.cc", "a", newline="\r\n") as file:
        file.write("void g() {\n  CHECK(common::Lives());\n  common::Lives();\n}\n")
    commit_all()
    run("apply", "--patches", "../series")
    first, *rest = sorted(Path("../series").iterdir())
    run("apply")
    applied = tree()
    git("checkout", ".")
    git("apply", first)
    assert b"PADDLE" not in first.read_bytes() and b"CHECK(game::common::Lives())" in tree()["app/main.cc"]
    git("apply", *reversed(rest))
    assert tree() == applied


def test_a_declined_check_needs_no_repair():
    write(PROJECT)
    before = tree()
    run("apply", "--interactive", stdin=b"n\n")
    assert tree() == before


@pytest.mark.parametrize("words", [["lib"], ["--stdin-filename", "lib/game.h"]])
def test_a_check_waits_for_a_repair_outside_the_run(words):
    write(PROJECT)
    before = tree()
    done = run("apply", *words, stdin=before["lib/game.h"])
    assert "[needs-repair]" in done.stderr and "`DISABLE_COPY_AND_ASSIGN` at app/main.cc:2" in done.stderr
    assert tree() == before and "PADDLE" not in done.stdout
    assert run("check", *words, stdin=before["lib/game.h"]).returncode == 1


def test_the_advice_for_a_waiting_check_is_the_command_that_ends_the_wait():
    write(PROJECT)
    advice = re.search("Next: macromigrate (.*)", run("check", "--line-length", "90", "lib").stderr)[1]
    assert advice == "init --line-length=90"
    run(*advice.split())
    run("apply", "lib")
    assert migrated_project()


@pytest.mark.parametrize("command", ["apply", "check"])
def test_a_hook_fails_on_a_new_check_that_waits(command):
    write({**PROJECT, "lib/game.h": GLOG + GAME})
    commit_all()
    write(PROJECT)
    git("add", "-A")
    assert run(command, "--staged", "lib/game.h").returncode == 1
    assert run(command, "--since", "HEAD").returncode == 1


def test_repair_outside_edits_other_files_but_rewrites_none_of_their_checks():
    write(
        {**PROJECT, "app/main.cc": dedent(PROJECT["app/main.cc"]) + "void g() { CHECK(common::Lives()); }\n"}
    )
    assert "Rewrote 1 check in 1 file" in run("apply", "--repair-outside", "lib").stderr
    assert migrated_project() and b"CHECK(game::common::Lives())" in tree()["app/main.cc"]


@pytest.mark.parametrize("way", [["--patches", "../series"], ["--interactive"], ["--clang-format"]])
def test_repair_outside_goes_with_the_other_ways_of_applying(way):
    write(PROJECT)
    commit_all()
    run("apply", "--repair-outside", *way, "lib", stdin=b"y\n")
    if "--patches" in way:
        git("apply", *sorted(Path("../series").iterdir()))
    assert migrated_project()


def test_a_spawned_worker_knows_which_files_may_be_repaired():
    write(PROJECT)
    runner = Runner()
    selection = Selection(SettingsFinder({}), runner)
    [job, _] = jobs = sorted(selection.jobs(["lib"]), key=lambda job: "all" in job.shown)
    selection.allow_repairs(jobs, outside=False)
    runner.check(job)
    assert [each.reason for each in pickle.loads(pickle.dumps(runner)).check(job).findings] == [
        "needs-repair"
    ]


def test_an_excluded_unit_is_never_edited():
    write(PROJECT)
    before = tree()
    done = run("apply", "--exclude", "app", "--repair-outside")
    assert "at app/main.cc:2, which this run may not edit" in done.stderr
    assert tree() == before


@pytest.mark.parametrize("comment", ["Generated by a tool. DO NOT EDIT!", "macromigrate: ignore-file"])
def test_a_unit_that_is_off_limits_is_not_edited(comment):
    write(PROJECT)
    Path("app/main.cc").write_text(f"// {comment}\n" + Path("app/main.cc").read_text())
    assert findings() == [("lib/game.h", 4, "name-clash")]


def test_standard_input_gets_its_own_repairs():
    text = f"{GLOG}{GAME}using namespace game;\nint n = common::Lives();\n{CHECKED}"
    assert "n = game::common::Lives()" in run("apply", "--stdin-filename", "a.cc", stdin=text.encode()).stdout


@pytest.mark.parametrize("opening", ["namespace a {", "struct A {", 'extern "C" {'])
@pytest.mark.parametrize("included", ["part.h", "outer.h"])
def test_a_header_that_is_included_between_braces_is_a_fragment(opening, included):
    write({"part.h": CHECKED, "outer.h": '#include "part.h"\n'})
    write({"a.cc": f'{GLOG}{opening}\n#include "{included}"\n}};\n'})
    assert details() == [("fragment", "see a.cc:3")]


@pytest.mark.parametrize("text", ['auto code = R"(\n#include "part.h"\n)";', '/*\n#include "part.h"\n*/'])
def test_an_include_in_a_string_or_a_comment_neither_makes_a_fragment_nor_hides_one(text):
    write({"part.h": CHECKED, "a.cc": f'{GLOG}#include "part.h"\nvoid g() {{ {text} }}\n'})
    assert findings() == [("part.h", 1, None)]
    write({"a.cc": f'{GLOG}struct A {{\n#include "part.h"\n}};\nvoid g() {{ {text} }}\n'})
    assert details() == [("fragment", "see a.cc:3")]


def test_a_header_that_c_compiles_is_left():
    write({"a.h": "#include <assert.h>\nvoid f(int n) { assert(n); }", "a.c": '#include "a.h"'})
    assert findings("--from", "cassert", "--debug-checks", "always") == [("a.h", 2, "no-exceptions")]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("CMakeLists.txt", 'set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -fno-exceptions")'),
        ("src/CMakeLists.txt", "add_compile_options(-Wall -fno-rtti)"),
        ("cmake/modules/Flags.cmake", "target_compile_options(a PRIVATE /GR-)"),
        ("Makefile", "CXXFLAGS += -fno-rtti"),
        (".bazelrc", "build --cxxopt=-fno-exceptions"),
        ("meson.build", "default_options: ['cpp_eh=none']"),
        ("meson.build", "default_options: {'cpp_eh': 'none'}"),
        ("CMakeLists.txt", "add_compile_options(-GR-)"),
        ("CMakeLists.txt", "add_definitions(-D_HAS_EXCEPTIONS=0)"),
        ("app.pro", "CONFIG += exceptions_off"),
        ("premake5.lua", 'exceptionhandling "Off"'),
        ("app.vcxproj", "<RuntimeTypeInfo>false</RuntimeTypeInfo>"),
    ],
)
def test_a_build_without_exceptions_leaves_the_checks(name, line):
    write({"CMakeLists.txt": "", "src/a.cc": GLOG + CHECKED, name: f"# Flags\n{line}\n"})
    assert details() == [("no-exceptions", f"{name}:2 has `{line}`; pass --assume-exceptions")]
    assert findings("--assume-exceptions") == [("src/a.cc", 2, None)]


@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": "# add_compile_options(-fno-exceptions)"},
        {"CMakeLists.txt": 'string(REPLACE "-fno-rtti" "" FLAGS "${FLAGS}")'},
        {"CMakeLists.txt": "add_compile_options(-fno-rtti-data)"},
        {"CMakeLists.txt": "", "libs/eigen/CMakeLists.txt": "add_compile_options(-fno-exceptions)"},
    ],
)
def test_a_flag_that_is_not_passed_to_the_unit_does_not_count(files):
    write({"src/a.cc": GLOG + CHECKED, **files})
    assert findings() == [("src/a.cc", 2, None)]


def test_the_compilation_database_counts_for_each_unit_and_its_headers():
    flags = {"a": "-fno-rtti", "b": "-O2", "c": "-fno-exceptions -fexceptions"}
    database = [{"directory": "..", "file": f"{name}.cc", "command": f"g++ {flags[name]}"} for name in flags]
    write({f"{name}.cc": f'#include "{name}.h"' for name in flags})
    write({f"{name}.h": GLOG + CHECKED for name in flags})
    write({"build/compile_commands.json": json.dumps(database)})
    assert findings() == [("a.h", 2, "no-exceptions"), ("b.h", 2, None), ("c.h", 2, None)]


def test_a_file_that_reaches_no_definition_is_judged_by_its_neighbours():
    checked = "void f(int n) { CHECK(n); }\n"
    write(
        {
            "CMakeLists.txt": "",
            "own/base/check.h": "#define CHECK(c) if (!(c)) Print()\n",
            "own/a.cc": '#include "base/check.h"\n',
            "own/b.cc": f'#include "generated/all.h"\n{checked}',
            "own/deep/bare.h": checked,
            "own/c.cc": GLOG + checked,
            "tool/a.cc": GLOG,
            "tool/b.cc": checked,
        }
    )
    assert [(path, reason) for path, _, reason in findings()] == [
        ("own/b.cc", "project-macro"),
        ("own/c.cc", None),
        ("own/deep/bare.h", "project-macro"),
        ("tool/b.cc", None),
    ]
    assert not any(reason for *_, reason in findings("--trust", "own/base/check.h"))


def test_the_summary_says_once_what_the_build_now_needs():
    write({"a.cc": CHECKED, "b.cc": CHECKED})
    assert run("apply", "--dry-run").stderr.count("The build now needs Paddle") == 1
    write({"third_party/paddle/common/enforce.h": ""})
    assert "now needs" not in run("apply", "--dry-run").stderr


def test_the_rule_file_lists_every_macro_of_paddle_s_header():
    command = ["g++", "-std=c++17", "-E", "-dD", toolchain.paddle().flags[0], "-xc++", "-"]
    listing = subprocess.run(
        command, input='#include "paddle/common/enforce.h"', capture_output=True, text=True
    )
    pieces = re.split(r'(?m)^# \d+ "(.*?)".*', listing.stdout)
    own = "".join(text for path, text in zip(pieces[1::2], pieces[2::2], strict=True) if "/paddle/" in path)
    rules = Rulebook().target("paddle").header
    listed = (
        re.split("[ (]", text)[0] for text in rules.macros + rules.default_macros + rules.temporary_macros
    )
    known = re.compile("|".join(name.replace("*", ".*") for name in listed))
    names = set(re.findall(r"(?m)^#define ([A-Z]\w+)", own))
    # These two stand in for the same definitions in <cfloat> and pybind11.
    assert {name for name in names if not known.fullmatch(name)} == {"FLT_MAX", "PYBIND11_HIDDEN"}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"int n = {'1 + ' * 14}common::Lives();", f"int n = {'1 + ' * 13}1 +\n    game::common::Lives();"),
        (
            f"int {'n' * 20} = Add(common::Lives(), common::Lives() + 100);",
            f"int {'n' * 20} =\n    Add(game::common::Lives(), game::common::Lives() + 100);",
        ),
        (
            f'int n =\n    common::Lives() * Add(sizeof("a, b"), {"1" * 9} + {"2" * 9} + {"3" * 9});',
            f'int n =\n    game::common::Lives() *\n        Add(sizeof("a, b"), {"1" * 9} + {"2" * 9} + {"3" * 9});',
        ),
        (
            f'int n =\n    Add(common::Lives(), sizeof("{"a, " * 14}"));',
            f'int n =\n    Add(game::common::Lives(),\n        sizeof("{"a, " * 14}"));',
        ),
        (
            f"int n =\n    {'A' * 55}(common::Lives());",
            f"int n =\n    {'A' * 55}(\n        game::common::Lives());",
        ),
    ],
)
def test_a_line_that_qualified_names_push_past_the_limit_is_broken_once(line, expected):
    result = migrate(f"{GLOG}{GAME}using namespace game;\n{line}\n{CHECKED}")
    assert f"\n{expected}\n" in result.text


def test_a_name_in_a_check_is_qualified_wherever_it_stands_in_its_line():
    checks = [
        f"void f{index}_{size}(int {'n' * size}) {{\n  {check.replace('@', 'n' * size)}\n}}\n"
        for size in range(36, 58, 3)
        for index, check in enumerate(
            [
                "CHECK_EQ(@, common::Lives());",
                "CHECK(@ > common::Lives());",
                "CHECK(@) << common::Lives();",
                "CHECK_EQ(common::Lives(), @ + 1);",
            ]
        )
    ]
    write({"a.cc": f"{GLOG}{GAME}using namespace game;\n{''.join(checks)}"})
    run("apply")
    assert "CHECK" not in Path("a.cc").read_text()
    compile_("a.cc")


@pytest.mark.parametrize(
    ("style", "first", "is_marked"),
    [
        ("Google", '"other.h"', True),
        ("Google", "<boost/graph.hpp>", True),
        ("Google", '"pool.h"', False),
        ("Google", "<vector>", False),
        ("LLVM", '"other.h"', False),
    ],
)
def test_a_standard_header_that_must_stand_late_is_excused_to_cpplint(style, first, is_marked):
    compared = "template <class A, class B> void f(A a, B b) { CHECK_EQ(a, b); }"
    source = f"#include {first}\n\n{GLOG}{compared}\n"
    write({".clang-format": f"BasedOnStyle: {style}\n", "pool_test.cc": source})
    run("apply")
    mark = "  // NOLINT(build/include_order)" if is_marked else ""
    assert f"#include <functional>{mark}\n" in Path("pool_test.cc").read_text()


def test_a_trusted_macro_that_prints_no_operands_needs_no_printers():
    header = """
        #include <cstdlib>
        #define CHECK(c) (c) ? (void)0 : std::abort()
        #define CHECK_EQ(a, b) CHECK((a) == (b))
        #define CHECK_NE(a, b) CHECK((a) != (b))
    """
    source = """
        #include "check.h"
        #include <map>
        #include <memory>
        template <class M> void Need(M& m) { CHECK_NE(m.find(1), m.end()); }
        void f(std::map<int, int>& m, std::unique_ptr<int>& u, int n) {
          CHECK_EQ(u, nullptr);
          CHECK_EQ(n & 1, 0);
          Need(m);
        }
    """
    write({"check.h": header, "a.cc": source})
    run("apply", "--trust", "check.h")
    assert "CHECK" not in Path("a.cc").read_text()
    compile_("a.cc")


@pytest.mark.parametrize("comment", ["macromigrate: ignore", "NOLINTNEXTLINE", "clang-format off"])
def test_a_line_that_a_comment_speaks_of_is_not_broken(comment):
    line = f"  if (common::Lives() > {'1 + ' * 9}k) CHECK(k);"
    source = f"{GLOG}{GAME}using namespace game;\n{CHECKED}void g(int k) {{\n  // {comment}\n{line}\n}}\n"
    assert f"if (game::common::Lives() > {'1 + ' * 9}k)" in migrate(source).text


def test_a_temporary_macro_that_is_undone_at_once_is_no_clash():
    own = "#define AUTO auto\ninline AUTO One() { return 1; }\n#undef AUTO\n"
    assert reasons(own + CHECKED) == ["name-clash"]
    write({"a.cc": GLOG + own + CHECKED})
    run("apply")
    assert "CHECK" not in Path("a.cc").read_text()
    compile_("a.cc")


def test_a_header_with_a_namespace_is_not_the_one_that_a_c_file_includes():
    write({"zlib/a.c": '#include "config.h"\n', "printer/config.h": f"{GLOG}namespace p {{\n{CHECKED}}}\n"})
    assert findings() == [("printer/config.h", 3, None)]


ZOO = {
    "CMakeLists.txt": "",
    "include/zoo/common.h": f"#pragma once\n{GLOG}#define DISABLE_COPY_AND_ASSIGN(T) T(const T&) = delete\n",
    "include/zoo/layer.h": '#ifndef LAYER_H\n#define LAYER_H\n#include "common.h"\n#endif\n',
    "src/solvers/first.cc": f'#include "../../include/zoo/layer.h"\n{CHECKED}',
    "src/solvers/late.cc": f'#include <vector>\n\n#include "zoo/layer.h"\n#include "zoo/layer.h"\n\n{CHECKED}',
}


def test_an_include_below_the_project_s_own_definition_needs_no_repair():
    write(ZOO)
    assert "Rewrote 2 checks" in run("apply", "src/solvers").stderr
    alone = tree()
    assert (
        b'layer.h"\n\n// This must follow the definition of DISABLE_COPY_AND_ASSIGN.\n#include "paddle'
        in alone["src/solvers/late.cc"]
    )
    compile_("-Iinclude", "src/solvers/first.cc", "src/solvers/late.cc")
    write(ZOO)
    run("apply")
    assert tree() == alone


def test_the_include_keeps_its_sorted_place_if_another_file_needs_the_repair_anyway():
    write({**ZOO, "src/a.h": GLOG + CHECKED, "src/a.cc": '#include "a.h"\n#include "zoo/layer.h"\n'})
    run("apply")
    assert b"#undef" in tree()["include/zoo/common.h"] and b"must follow" not in tree()["src/solvers/late.cc"]


@pytest.mark.parametrize(
    "layer",
    ['#ifdef GPU\n#include "common.h"\n#endif\n', '#pragma once\n#include "src/a.h"\n#include "common.h"\n'],
    ids=["conditional", "circular"],
)
def test_a_definition_that_may_not_have_come_yet_needs_its_repair(layer):
    header = f'#pragma once\n#include "zoo/layer.h"\n{CHECKED}'
    unit = '#include "zoo/layer.h"\n#include "a.h"\n#include "zoo/common.h"\n'
    write({**ZOO, "include/zoo/layer.h": layer, "src/a.h": header, "src/a.cc": unit})
    assert findings("src/a.h") == [("src/a.h", 3, "needs-repair")]


def test_a_unit_that_has_the_header_is_repaired_if_the_header_comes_earlier_now():
    unit = f'#include "a.h"\n#include "zoo/layer.h"\n{INCLUDE}\n'
    write({**ZOO, "src/a.h": GLOG + CHECKED, "src/a.cc": unit})
    assert findings("src/a.h") == [("src/a.h", 2, "needs-repair")]


def test_a_response_file_in_the_database_is_read():
    entries = [{"directory": ".", "file": f"../{name}.cc", "command": f"g++ @{name}.rsp"} for name in "ab"]
    flags = {
        "build/a.rsp": "-O2 @more.rsp",
        "build/more.rsp": "-fno-rtti".encode("utf-16"),
        "build/b.rsp": "@b.rsp",
    }
    write(
        {
            "a.cc": GLOG + CHECKED,
            "b.cc": GLOG + CHECKED,
            "build/compile_commands.json": json.dumps(entries),
            **flags,
        }
    )
    assert findings() == [("a.cc", 2, "no-exceptions"), ("b.cc", 2, None)]


def test_a_broken_database_is_named_and_its_flags_count_everywhere():
    write({"a.cc": GLOG + CHECKED, "compile_commands.json": '[{"command": "g++ -O2"'})
    assert "compile_commands.json is not a valid compilation database (Expecting" in run("check").stderr
    write({"compile_commands.json": '[{"command": "g++ -fno-exceptions"'})
    assert findings() == [("a.cc", 2, "no-exceptions")]


@pytest.mark.parametrize(
    "files",
    [
        {"b.h": "#include <torch/csrc/stable/library.h>\n"},
        {"b.h": "", "setup.py": 'flags = ["-DTORCH_TARGET_VERSION=0x020a000000000000"]'},
    ],
)
def test_torch_s_header_stays_out_of_code_for_its_stable_api(files):
    write({"a.cc": f'#include "b.h"\n{CHECKED}', **files})
    assert findings("--to", "torch") == [("a.cc", 2, "other-api")]
    assert findings() == [("a.cc", 2, None)]


def test_a_file_with_a_capital_c_is_a_unit_of_cpp():
    write({"a.h": f"{GLOG}namespace p {{\n{CHECKED}}}\n", "a.C": '#include "a.h"\n'})
    assert findings() == [("a.h", 3, None)]
    write({"a.C": '#include "a.h"\nint phi;\n'})
    assert findings() == [("a.h", 3, "name-clash")]


def test_a_source_file_s_own_macro_says_nothing_of_its_neighbours():
    write({"CMakeLists.txt": "", "a.cpp": "#define CHECK_GT(a, b) Print()\n" + CHECKED, "b.cpp": CHECKED})
    assert findings() == [("a.cpp", 2, "project-macro"), ("b.cpp", 1, None)]


def test_the_system_names_are_those_that_the_real_header_brings():
    require(shutil.which("clang++"), "clang")
    listed = SystemNames(Rulebook().target("paddle"))
    include = toolchain.paddle().flags[0]
    real = {
        re.split("[/(]", name)[0] for _, name in system_names.names_of("paddle/common/enforce.h", include)
    }
    assert len(real) > 1000 and real - listed.words == set()
    # g++ agrees that each is a macro or a global name, but for those of clang's own <stdarg.h>.
    words = sorted(word for word in listed.words if not word.startswith("va_"))
    probes = "".join(f"#ifndef {word}\nusing ::{word};\n#endif\n" for word in words)
    write({"a.cc": f"{INCLUDE}\nnamespace probe {{\n{probes}}}\n"})
    toolchain.build(["a.cc"], os.devnull, ["-fsyntax-only", include])


def test_the_namesakes_that_are_let_through_compile():
    texts = [text for text in HARMLESS[-9:] if "unistd" not in text]
    write({"a.cc": migrate(GLOG + "\n".join(texts[:2]) + f"\n{CHECKED}").text})
    write({"b.cc": migrate(GLOG + "\n".join(texts[2:]) + f"\n{CHECKED}").text})
    assert all(b"PADDLE_ENFORCE" in text for text in tree().values())
    compile_("-Wno-unused", "-Wno-infinite-recursion", "a.cc", "b.cc")
