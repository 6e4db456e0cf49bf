"""`--verify`, with real compilers."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
import toolchain
from support import COMMAND, ONE_CHECK, require, run, tree, write

PADDLE_FLAG = f"--verify-flag=-I{toolchain.paddle_folder()}/include"
HIDDEN_TYPES = """
#pragma once
#include <atomic>
#include <ostream>
#include <vector>
std::atomic<int>& Counter(int k);
struct Node {
  virtual int kind() const { return 0; }
  bool operator==(const Node& other) const { return kind() == other.kind(); }
};
inline std::ostream& operator<<(std::ostream& os, const Node& node) { return os << "kind " << node.kind(); }
struct Leaf : Node { int id; int kind() const override { return id; } };
inline const Node& Find(int k) { static Leaf leaves[4]; leaves[k].id = k; return leaves[k]; }
struct Ticket { int id; bool operator!() const { return id == 0; } };
inline Ticket Take(int k) { return {k}; }
inline std::atomic<int>& Counter(int k) { static std::atomic<int> live; live = k; return live; }
namespace app {
inline std::ostream& operator<<(std::ostream& os, const std::vector<int>& v) { return os << v.size() << " dims"; }
inline std::vector<int> Shape() { return {1, 2}; }
}
"""
# Only a compiler follows an include that a macro computes.
UNSEEN = '#define TYPES "types.h"\n#include TYPES\n'
USES = """#include <glog/logging.h>

#define TYPES "../include/types.h"
#include TYPES

using namespace app;
#define NEED_ONE(k)            \\
  do {                         \\
    CHECK_EQ(Counter(k), 1);   \\
  } while (0)
template <class F> bool Call(F f) { f(); return true; }

void t_plain(int k) { CHECK_EQ(k, 1); CHECK_EQ(Counter(k), 1); }
void t_sliced(int k) { CHECK_EQ(Find(k), Find(1)); }
// says: kind 3
void t_sliced_value(int k) { CHECK(k) << Find(3); }
void t_only_not(int k) { CHECK(Take(k)); }
// says: 2 dims
void t_printer(int k) { CHECK(k) << Shape(); }
void t_same_printer(int k) { CHECK(k) << Shape(); }
void t_in_define(int k) { NEED_ONE(k); }
void t_nested(int k) { CHECK(Call([k] { CHECK_EQ(Counter(k), 1); })); }
"""


@pytest.fixture(params=["g++", "clang++"])
def compiler(request):
    require(shutil.which(request.param), request.param)
    return request.param


def database(*files, compiler="g++", flags=()):
    entries = [
        {
            "directory": os.getcwd(),
            "file": file,
            "arguments": [compiler, "-std=c++17", *flags, "-c", file, "-o", f"{file}.o"],
        }
        for file in files
    ]
    Path("compile_commands.json").write_text(json.dumps(entries))


def verify(*words):
    return run("apply", "--verify", "compile_commands.json", PADDLE_FLAG, *words)


def with_glog(text):
    toolchain.glog()
    return "#include <glog/logging.h>\n" + text


def test_types_that_only_the_compiler_sees_get_the_forms_that_are_right_for_them(compiler):
    write({"include/types.h": HIDDEN_TYPES, "src/a.cc": USES})
    database("src/a.cc", compiler=compiler, flags=["-Wall", "-Werror"])
    flags = [*toolchain.glog().flags, "-Isrc"]
    assert "7 verified, 3 fell back to a safer form, 0 left, 0 unverified" in verify().stderr
    migrated = Path("src/a.cc").read_text()
    assert "PADDLE_ENFORCE_EQ(k," in "".join(migrated.split()) and "macromigrate" not in migrated
    assert toolchain.assert_same_behaviour(USES, flags, toolchain.paddle(), migrated)


def test_a_header_is_checked_through_the_units_that_include_it(compiler):
    header = with_glog(UNSEEN + "inline void f() { CHECK(Take(1)); }\n")
    write(
        {
            "lib dir/types.h": HIDDEN_TYPES,
            "lib dir/f.h": header,
            "a.cc": "#include <f.h>\n",
            "b.cc": "int x;\n",
        }
    )
    database("a.cc", "b.cc", compiler=compiler, flags=["-isystem", "/nowhere", "-Ilib dir"])
    before = tree()
    done = verify("--dry-run")
    assert "!!(Take(1))" in done.stdout
    assert "1 fell back to a safer form, 0 left, 0 unverified (1 unit" in done.stderr
    assert tree() == before


def test_a_check_that_no_form_fits_is_left_with_the_compiler_s_message(compiler):
    write({"a.cc": with_glog(ONE_CHECK + "void g(int n) {\n#define __message__ 1\n  CHECK(n);\n}\n")})
    database("a.cc", compiler=compiler)
    error = verify().stderr
    assert "a.cc:7:3: [does-not-compile] CHECK is left: no form of its rewrite compiles (expected" in error
    assert "1 verified, 0 fell back to a safer form, 1 left" in error


def test_what_was_not_compiled_is_never_called_verified():
    write(
        {
            "broken.cc": with_glog(ONE_CHECK + "int x = ;\n"),
            "uncovered.cc": ONE_CHECK,
            "off.cc": with_glog(f"#if 0\n{ONE_CHECK}#endif\n"),
        }
    )
    database("broken.cc", "off.cc")
    error = verify().stderr
    assert "broken.cc:3: unverified: broken.cc did not compile before" in error
    assert "uncovered.cc:2: unverified: no unit" in error
    assert "off.cc:4: unverified: these lines are compiled out" in error
    assert "0 verified" in error


def test_when_the_include_breaks_a_unit_the_files_that_bring_it_are_left(compiler):
    # Only a compiler sees through the pasted name.
    clash = '#include "f.h"\n#define NAME(a, b) a##b\nint NAME(com, mon);\n'
    write({"f.h": with_glog(ONE_CHECK), "clash.cc": clash, "fine.cc": with_glog(ONE_CHECK)})
    database("clash.cc", "fine.cc", compiler=compiler)
    error = verify().stderr
    assert "Including paddle/common/enforce.h breaks clash.cc" in error
    assert ["PADDLE" in Path(name).read_text() for name in ("f.h", "fine.cc")] == [False, True]


def test_a_class_that_only_seems_copyable_is_not_copied(compiler):
    header = """
        #include <memory>
        #include <ostream>
        #include <vector>
        struct Deep { std::vector<std::unique_ptr<int>> items; };
        bool operator==(const Deep&, const Deep&);
        std::ostream& operator<<(std::ostream&, const Deep&);
        Deep& Get();
        """
    write(
        {
            "types.h": header,
            "a.cc": with_glog(UNSEEN + "void g() { CHECK_EQ(Get(), Get()); }\n" + ONE_CHECK),
        }
    )
    database("a.cc", compiler=compiler)
    assert "2 verified, 0 fell back to a safer form, 0 left" in verify().stderr


def test_the_compiler_drops_the_casts_that_it_shows_to_be_needless(compiler):
    header = "#include <cstddef>\nbool Ready(); double* Find(); size_t Count(); unsigned char Byte();\n"
    checks = "CHECK(Ready()); CHECK(Find()); CHECK(Count()); CHECK_EQ(Byte(), 7); CHECK(Count() > 2);"
    generic = "template <class T> void g(T t) { CHECK(t); }\nvoid h() { g(true); }\n"
    write({"types.h": header, "a.cc": with_glog(f"{UNSEEN}void f() {{ {checks} }}\n{generic}")})
    database("a.cc", compiler=compiler, flags=["-Werror"])
    assert "6 verified, 0 fell back" in verify("--line-length", "1000").stderr
    assert re.findall(r"PADDLE_ENFORCE_(.*?), ::common", Path("a.cc").read_text()) == [
        "EQ(Ready(), true",
        "NOT_NULL(Find()",
        "GT(Count(), 0U",
        "EQ(static_cast<int>(Byte()), 7",
        "GT(Count(), 2",
        "EQ(t, true",  # Its unit shows every instantiation.
    ]


def test_a_view_or_a_proxy_that_compares_with_a_number_is_not_copied():
    header = "#include <vector>\nstd::vector<bool>::reference Flag(std::vector<bool> mask);\n"
    write({"types.h": header, "a.cc": with_glog(UNSEEN + "void f() { CHECK_EQ(Flag({true}), 1); }\n")})
    database("a.cc")
    assert "1 verified, 0 fell back" in verify().stderr
    assert "const auto& value" in Path("a.cc").read_text()


def test_the_database_s_include_paths_count():
    template = '#include "flags.h"\ntemplate <class T> void f(T) { CHECK(Ready()); }\n'
    write({"../outside/flags.h": "bool Ready();\n", "a.cc": with_glog(template)})
    database("a.cc", flags=["-I../outside"])
    verify()
    assert "PADDLE_ENFORCE_EQ" in (text := Path("a.cc").read_text()) and "static_cast" not in text


def test_many_failures_in_one_file_cost_few_compiles():
    checks = "".join(f"  CHECK_EQ(Counter({number}), 1) << Shape();\n" for number in range(50))
    write(
        {
            "types.h": HIDDEN_TYPES,
            "a.cc": with_glog(f"{UNSEEN}using namespace app;\nvoid f() {{\n{checks}}}\n"),
        }
    )
    database("a.cc")
    assert "50 fell back to a safer form, 0 left, 0 unverified (1 unit, 3 compilations)" in verify().stderr


def test_a_unity_build_is_followed_through_its_absolute_includes():
    source = with_glog(UNSEEN + "void f() { CHECK(Take(1)); }\n")
    write({"types.h": HIDDEN_TYPES, "a.cc": source, "../build/unity.cxx": f'#include "{os.getcwd()}/a.cc"\n'})
    database("../build/unity.cxx")
    assert "1 fell back to a safer form, 0 left, 0 unverified" in verify().stderr


def test_a_guard_that_leaves_a_variable_unused_is_left_alone():
    write({"a.cc": with_glog("void f(int x, int y) {\n  CHECK_EQ(x, 2);\n  DCHECK_EQ(y, 2);\n}\n")})
    database(
        "a.cc",
        flags=["-DNDEBUG", "-Werror=unused-parameter", "-isystem", f"{toolchain.paddle_folder()}/include"],
    )
    assert "1 verified, 0 fell back to a safer form, 1 left" in verify("--debug-checks", "guard").stderr


def test_a_command_with_a_launcher_runs_without_a_shell_and_overwrites_nothing():
    write(
        {
            "a b.cc": with_glog(ONE_CHECK),
            "build/a.o": "object",
            "build/a.d": "deps",
            "build/flags": "-std=c++17",
        }
    )
    command = (
        f"ccache g++ @flags '-DX=$(touch pwned)' -MD -MF a.d -save-temps -o a.o -c {shlex.quote('../a b.cc')}"
    )
    Path("compile_commands.json").write_text(
        json.dumps([{"directory": "build", "file": "../a b.cc", "command": command}])
    )
    before = tree("build")
    assert "1 verified" in verify().stderr
    assert tree("build") == before


def test_a_killed_run_leaves_no_trace_in_the_tree(tmp_path):
    write({"a.cc": with_glog(ONE_CHECK)})
    database("a.cc")
    before, scratch = tree(), tmp_path / "scratch"
    scratch.mkdir()
    command = [*COMMAND, "apply", "--verify", ".", PADDLE_FLAG]
    process = subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}, start_new_session=True)
    while not list(scratch.glob("*/tmp*")) and process.poll() is None:
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGKILL)
    assert (process.wait(), tree()) == (-signal.SIGKILL, before)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("{", "not a compilation database"),
        ('[{"file": "a.cc"}]', "entry 1: expected"),
        (
            '[{"directory": ".", "file": "a.cc", "command": "no-such-c++ a.cc"}]',
            "'no-such-c++', which builds a.cc, was not found",
        ),
        ('[{"directory": ".", "file": "a.cc", "command": "g++ a.cc"}]', "add its folder with --verify-flag"),
    ],
)
def test_a_bad_setup_is_refused_before_any_change(content, said):
    write(
        {
            "a.cc": "#define CHECK_GT(a, b)\n" + ONE_CHECK,
            "b.py": "assert x\n",
            "compile_commands.json": content,
        }
    )
    before = tree()
    done = run("apply", "--trust", "a.cc", "--verify", "compile_commands.json")
    assert (done.returncode, said in done.stderr, tree()) == (2, True, before), done.stderr


def test_smart_pointers_and_templates_get_the_plain_form_where_it_suits_any_type(compiler):
    write(
        {
            "types.h": "#pragma once\n#include <memory>\nenum Code { kOk, kBad };\nCode Run();\n"
            "struct Blob { int head() const; bool ready() const; };\n"
            "template <class T> using Handle = std::shared_ptr<T>;\n",
            "layer.h": "#pragma once\n#include <glog/logging.h>\n"
            + UNSEEN
            + "template <class T> struct Layer {\n"
            "  Handle<T> data_;\n  void Use() {\n"
            '    CHECK(data_) << "There is no data in this layer";\n'
            '    CHECK_GT(data_->head(), 0) << "The head of the data is at " << data_->head();\n'
            '    CHECK(data_->ready()) << "The data is not ready to be used";\n  }\n};\n',
            "a.cc": '#include "layer.h"\n'
            'template <class T> void Own(T t) { CHECK(t.ready()) << "The blob is not ready to be used"; }\n'
            "void f() { Layer<Blob>().Use(); Own(Blob()); CHECK_EQ(Run(), kOk); }\n",
        }
    )
    database("a.cc", compiler=compiler)
    assert "--verify" in run("apply", "--dry-run", ".").stderr
    run("apply", "--line-length", 300, "--verify", "compile_commands.json", PADDLE_FLAG, ".")
    header, unit = Path("layer.h").read_text(), Path("a.cc").read_text()
    assert "NOT_NULL(data_," in header and "GT(data_->head(), 0," in header and "Sprintf" not in header + unit
    assert "static_cast<bool>(data_->ready())" in header  # Another file's `ready` may give 2.
    assert "EQ(t.ready(), true" in unit and "[&]" not in unit
