"""Every type that the resolver calls known is what g++ says."""

import os
import random
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
import toolchain
from support import CASES, flat, require, run, write

from benchmarks import resolver
from macromigrate import Settings, migrate_paths, migrate_text
from macromigrate.verify.database import Unit

SINK = """
struct Sink { template <class T> Sink& operator<<(const T&) { return *this; } };
Sink& GetSink();
#define CHECK(condition) GetSink()
"""


def compare_with_the_compiler(text, *flags, compiler="g++"):
    """Returns the expressions of `KNOWN << ...` that were not found, and how many g++ confirmed."""
    Path("a.cc").write_text(re.sub(r"\b(KNOWN|ANY) <<", r'CHECK("\1") <<', text))
    Path("oracle.h").write_text(resolver.ORACLE + SINK)
    claims = resolver.instrument([Path("a.cc").resolve()], os.getcwd(), "glog")
    unit = Unit("a.cc", ".", compiler, tuple((flag, False) for flag in ("-std=c++17", *flags)))
    output = resolver.compiler_output(unit, Path("oracle.h").resolve())
    assert not re.findall(".* error: .*", output)
    confirmed, wrong = resolver.disagreements(claims, output)
    assert not wrong, "\n".join(wrong)
    required = {
        item.strip()
        for statement in re.findall(r"KNOWN <<(.*?);", text, re.S)
        for item in statement.split(" << ")
    }
    known = {spelling % claim.text for claim in claims if claim.type.is_known for spelling in ("%s", "(%s)")}
    return sorted(required - known), confirmed


def case(name):
    shutil.copytree(CASES / "resolver", ".", ignore=shutil.ignore_patterns("*.cc"), dirs_exist_ok=True)
    return (CASES / "resolver" / f"{name}.cc").read_text()


@pytest.mark.parametrize(("name", "flags"), [("project", []), ("project", ["-DWIDE"]), ("std", [])])
def test_what_must_be_known_is_known_and_right(name, flags):
    missing, confirmed = compare_with_the_compiler(case(name), *flags)
    assert (missing, confirmed > 100) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["eigen", "opencv", "protobuf", "absl"])
def test_the_other_libraries(name):
    folders = {"eigen": "eigen3", "opencv": "opencv4", "protobuf": "google/protobuf"}
    folder = (
        Path("/usr/include", folders[name]) if name in folders else toolchain.fetched("abseil") / "include"
    )
    require(folder.exists(), "libeigen3-dev, libopencv-core-dev and libprotobuf-dev")
    missing, confirmed = compare_with_the_compiler(
        case(name), *([] if name == "protobuf" else [f"-I{folder}"])
    )
    assert (missing, confirmed > 20) == ([], True)


@pytest.mark.parametrize(
    ("name", "header"),
    [("boost", "boost/optional.hpp"), ("flags", "gflags/gflags.h"), ("gtest", "gtest/gtest.h")],
)
def test_the_libraries_that_the_system_has(name, header):
    require(Path("/usr/include", header).exists(), "libboost-dev, libgflags-dev and libgtest-dev")
    missing, confirmed = compare_with_the_compiler(case(name))
    assert (missing, confirmed > 15) == ([], True)


def test_a_proto_file_declares_what_protoc_generates(tmp_path_factory):
    require(shutil.which("protoc"), "protobuf-compiler and libprotobuf-dev")
    text, built = case("messages"), tmp_path_factory.mktemp("built")
    subprocess.run(["protoc", f"--cpp_out={built}", "net.proto", "shape.proto"], check=True)
    missing, confirmed = compare_with_the_compiler(text, f"-I{built}")
    assert (missing, confirmed > 30) == ([], True)


def test_a_proto_file_with_a_mistake_declares_nothing():
    write({"a.proto": "message A { optional bool ok = 1; ", "b.proto": "message B { optional bool ok = 1; }"})
    text = flat('#include "a.pb.h"\n#include "b.pb.h"\nvoid f(A a, B b) { CHECK(a.ok()); CHECK(b.ok()); }')
    assert "EQ(static_cast<bool>(a.ok()), true" in text and "EQ(b.ok(), true" in text


def test_a_proto_file_may_have_comments_anywhere_and_be_of_edition_2024():
    proto = """edition = "2024"; import option "lint.proto"; option go_package = 'http://a/*';
    export message A /* old */ { bool ok = 1 [ /* deprecated = true, */ json_name = "//" ]; // */
    reserved old, older; }"""
    write({"a.proto": proto})
    assert "EQ(a.ok(), true" in flat('#include "a.pb.h"\nvoid f(A a) { CHECK(a.ok()); }')


def test_a_name_from_using_enum_is_known():
    text = "enum class Mode { kFast }; int kFast; struct A { using enum Mode; void f() { KNOWN << kFast; } };"
    text += "void g() { using enum Mode; KNOWN << kFast; } namespace n { using enum Mode; void h() { KNOWN << kFast; } }"
    assert compare_with_the_compiler(text, "-std=c++20") == ([], 3)


@pytest.mark.slow
def test_the_cuda_runtime():
    includes = [f"-I{path}" for path in toolchain.fetched("cuda").glob("nvidia/*/include")]
    missing, confirmed = compare_with_the_compiler(case("cuda"), *includes)
    assert (missing, confirmed > 12) == ([], True)


@pytest.mark.slow
def test_the_windows_api():
    compiler = "x86_64-w64-mingw32-g++"
    require(shutil.which(compiler), "g++-mingw-w64-x86-64")
    missing, confirmed = compare_with_the_compiler(case("windows"), compiler=compiler)
    assert (missing, confirmed > 20) == ([], True)


@pytest.mark.slow
def test_the_java_native_interface():
    header = next(Path("/usr/lib/jvm").glob("*/include/jni.h"), None)
    require(header, "default-jdk-headless")
    missing, confirmed = compare_with_the_compiler(
        case("jni"), f"-I{header.parent}", f"-I{header.parent}/linux"
    )
    assert (missing, confirmed > 20) == ([], True)


NUMBERS = ["bool", "int", "unsigned", "long", "size_t", "double", "char", "uint8_t", "short"]
NAMES = ["a", "b", "c"]


def random_program(generator):
    """The same three names at every level of namespaces, classes, bases and blocks, each with its own type."""
    choose, chance = generator.choice, generator.random

    def some_type():
        inner = choose([*NUMBERS, "T", "T"])
        return (
            choose(["%s", "%s", "%s", "%s*", "std::vector<%s>", "Wrap<%s>", "typename Wrap<%s>::Held"])
            % inner
        )

    def declarations():
        alias = choose(["using T = %s;", "typedef %s T;", "", ""]).replace("%s", choose(NUMBERS))
        return alias + "".join(
            f" {choose(['', 'API '])}{some_type()} {name}{{}};" for name in NAMES if chance() < 0.3
        )

    def block(depth):
        name, check = choose(NAMES), "ANY << a << b << c << T() << sizeof(a) << Get() << &c;"
        shapes = [
            "{ %s }",
            f"for ({choose(NUMBERS)} {name} = 0;;) {{ {{ %s }} }}",
            f"if ({choose(NUMBERS)} {name} = 1) {{}} else {{ {{ %s }} }}",
            f"for (auto {name} : std::vector<{choose(NUMBERS[1:])}>()) if (true) {{ %s }}",
            f"Run([&]({choose(NUMBERS)} {name}) {{ {{ %s }} }});",
            f"{{ auto copy = {name}; {{ auto& {name} = copy; {{ %s }} }} }}",
        ]
        inner = "".join(choose(shapes) % block(depth - 1) for _ in range(2)) if depth else ""
        return f"{declarations()}\n{inner}\n{check}\n"

    text = (
        "#include <cstdint>\n#include <vector>\n#define API [[maybe_unused]]\nusing std::size_t;\n"
        "template <class U> struct Wrap { using Held = U; };\ntemplate <class F> void Run(F) {}\n"
        "using T = float; float a, b, c; float Get();\n"
    )
    for number in range(25):
        getter = choose(["", f"{choose(NUMBERS)} Get() const;"])
        text += (
            f"namespace n{number} {{ {declarations()}\nstruct Base {{ {declarations()} {getter} }};\n"
            f"namespace inner {{ {declarations()}\nstruct Pool : Base {{ {declarations()} void f(long); void g() {{ {block(1)} }} }}; }} }}\n"
            f"void n{number}::inner::Pool::f(long {choose(NAMES)}) {{ {{ {block(2)} }} }}\n"
        )
    return text


@pytest.mark.parametrize("seed", [1, 2])
def test_random_programs(seed):
    assert compare_with_the_compiler(random_program(random.Random(seed)))[1] > 1500


USE = "void f(T0 value) { CHECK(value); CHECK(value.ready()); }\n"
HARD_HEADERS = {
    "10 MB": "".join(
        f"struct S{n} {{ int a{n}; bool ready() const {{ return a{n} > 0; }} }};\n" for n in range(140_000)
    )
    + "using T0 = S7;",
    "aliases": "using T1000 = bool;\n" + "".join(f"using T{n} = T{n + 1};\n" for n in reversed(range(1000))),
    "bases": "struct T1000 { bool ready(); };\n"
    + "".join(f"struct T{n} : T{n + 1} {{}};\n" for n in reversed(range(1000))),
    "alias cycle": "using T0 = T1; using T1 = T0;",
    "base cycle": "struct T0 : T1 {}; struct T1 : T0 {};",
    "diamonds": "struct T30 {};\n"
    + "".join(f"struct T{n} : T{n + 1}, T{n + 1} {{}};\n" for n in reversed(range(30))),
    "doubling": "using T30 = int;\n"
    + "".join(f"using T{n} = std::pair<T{n + 1}, T{n + 1}>;\n" for n in reversed(range(30))),
    "growing": "template <class T> struct G : G<G<T>>, G<T*> {}; using T0 = G<int>;",
    "mutual directives": "".join(f"namespace n{a} {{}}" for a in range(40))
    + "".join(f"namespace n{a} {{ using namespace n{b}; }}" for a in range(40) for b in range(40))
    + "using namespace n0;",
    "directives": "namespace a { using namespace b; } namespace b { using namespace a; } using namespace a; using a::T0;",
}


@pytest.mark.parametrize("name", HARD_HEADERS)
def test_a_hard_header_gets_an_answer_in_bounded_memory(name):
    write({"hard.h": HARD_HEADERS[name].encode(), "a.cc": '#include "hard.h"\n' + USE})
    done = run(
        "apply",
        "--dry-run",
        "a.cc",
        timeout=300,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
    )
    assert "Would rewrite 2 checks" in done.stderr


def test_a_file_gets_the_same_result_alone_as_through_its_folder():
    write(
        {
            "bool.h": "#define READY 1\nstruct Job { bool done() const; };\nbool Ready();\n",
            "int.h": "#define done() a + b\nstruct Job { int done() const; };\nint Ready();\n",
            **{
                f"{name}.cc": f'#include "{header}"\nvoid f(Job job) {{ CHECK(job.done()); CHECK(Ready()); CHECK(READY); }}\n'
                for name, header in (("a", "int.h"), ("b", "bool.h"), ("c", "none.h"), ("d", "int.h"))
            },
        }
    )
    together = {result.path: result.text for result in migrate_paths(["."], Settings())}
    assert together == {name: migrate_text(Path(name).read_text(), name).text for name in together}
    assert [together[f"{name}.cc"].count("static_cast") for name in "abcd"] == [2, 0, 3, 2]


def test_a_header_may_define_a_macro_with_and_without_parameters():
    header = "#ifdef FAST\n#define LIMIT 8\n#else\n#define LIMIT(n) 8\n#endif\n"
    write({"a.h": header, "a.cc": '#include "a.h"\nvoid f(int n) { CHECK_LT(n, LIMIT); }\n'})
    assert "PADDLE_ENFORCE_LT" in run("apply", "--dry-run", "a.cc").stdout


def test_a_rule_file_adds_a_library():
    library = """
        format = 1
        [library]
        name = "gfx"
        declarations = "namespace gfx { struct Name {}; struct Image { bool empty() const; Name name() const; }; }"
        kinds.value = "gfx::Name"
        """
    write({"gfx.toml": library})
    text = flat(
        "void f(gfx::Image a, gfx::Image b) { CHECK(!a.empty()); CHECK_EQ(a.name(), b.name()); }",
        rules=("gfx.toml",),
    )
    assert "EQ(a.empty(), false" in text and "EQ(a.name(), b.name()" in text
