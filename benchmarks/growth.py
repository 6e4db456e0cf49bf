"""Measures how CPU time and memory grow with the input, on shapes that invite quadratic work.

    python -m benchmarks.growth [--size N] [WORD ...]

Each shape is migrated at one size and at four times that.
The run fails if either cost grows more than five times.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.meter import Cost, measure, script

Files = Iterator[tuple[str, str]]
Shape = Callable[[int], Files]

GLOG = "#include <glog/logging.h>\n"
LARGEST_GROWTH = 5


def _lines(template: str, count: int) -> str:
    return "".join(template.replace("@", str(number)) + "\n" for number in range(count))


def many_files(size: int) -> Files:
    for number in range(size):
        yield (
            f"{number}.cc",
            f"{GLOG}void F(int n{number}) {{\n" + f"  CHECK_GT(n{number}, 0);\n" * 10 + "}\n",
        )


def one_long_function(size: int) -> Files:
    yield (
        "a.cc",
        f"{GLOG}void F() {{\n" + _lines("  int n@ = g();\n  CHECK_LT(n@, v.size());", 8 * size) + "}\n",
    )


def one_long_python_function(size: int) -> Files:
    yield "a.py", "def f():\n" + _lines("    assert n@ > 0", 8 * size)


def _fan(size: int, unit: str) -> Files:
    yield "all.h", "#pragma once\n" + _lines('#include "h@.h"', size)
    for number in range(size):
        yield f"h{number}.h", f"#pragma once\n{GLOG}inline void H{number}(int n) {{ CHECK_GT(n, 0); }}\n"
        yield f"u{number}.cc", '#include "all.h"\n' + unit.replace("@", str(number))


def every_unit_reaches_every_header(size: int) -> Files:
    return _fan(size, "void U@(int n) { CHECK_GT(n, 0); }\n")


def every_unit_needs_a_repair(size: int) -> Files:
    unit = "namespace game { namespace common { int Lives(); } }\nusing namespace game;\n"
    return _fan(size, unit + "int U@() { return common::Lives(); }\n")


def folders_with_the_same_header_name(size: int) -> Files:
    for number in range(size):
        yield f"d{number}/include/util.h", f"#pragma once\nint Size{number}();\n"
        yield f"d{number}/src/a.cc", f'{GLOG}#include "util.h"\nvoid F() {{ CHECK_GT(Size{number}(), 0); }}\n'


def overloads_of_one_name(size: int) -> Files:
    declarations = _lines("struct S@ {};\nint Size(const S@&);", 2 * size)
    yield "a.cc", GLOG + declarations + _lines("void F@(S@ s) { CHECK_GT(Size(s), 0); }", 2 * size)


def free_comparison_operators(size: int) -> Files:
    declarations = _lines("struct S@ {};\nbool operator==(const S@&, const S@&);", 2 * size)
    yield "a.cc", GLOG + declarations + _lines("void F@(S@ a, S@ b) { CHECK_EQ(a, b); }", 2 * size)


def using_directives(size: int) -> Files:
    declarations = _lines("namespace n@ { int Size@(); }\nusing namespace n@;", 2 * size)
    yield "a.cc", GLOG + declarations + _lines("void F@() { CHECK_GT(Size@(), 0); }", 2 * size)


def namespaces_that_use_each_other(size: int) -> Files:
    """Every namespace has a directive for every other, so the text grows as the square of their number."""
    count = 2 * round(size**0.5)
    text = _lines("namespace n@ { int Size@(); }", count)
    text += _lines("namespace n@ {\n" + _lines("using namespace n@;", count) + "}", count)
    yield "a.cc", GLOG + text + _lines("namespace n@ { void F() { CHECK_GT(Size0(), Absent@()); } }", count)


def a_chain_of_calls_under_a_handler(size: int) -> Files:
    links = "".join(f"void F{n + 1}(int n) {{ CHECK_GT(n, 0); F{n}(n); }}\n" for n in range(2 * size))
    yield "a.cc", f"{GLOG}void F0(int);\n{links}void G() {{ try {{ F{2 * size}(1); }} catch (...) {{}} }}\n"


SHAPES: list[Shape] = [
    many_files,
    one_long_function,
    one_long_python_function,
    every_unit_reaches_every_header,
    every_unit_needs_a_repair,
    folders_with_the_same_header_name,
    overloads_of_one_name,
    free_comparison_operators,
    using_directives,
    namespaces_that_use_each_other,
    a_chain_of_calls_under_a_handler,
]


def write(files: Files, folder: Path) -> None:
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _cost(shape: Shape, size: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        write(shape(size), Path(folder))
        return measure([script("macromigrate"), "apply"], Path(folder))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=400)
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    print("| Shape | CPU | CPU at 4x | Growth | Memory at 4x | Growth |\n" + "| --- " * 6 + "|")
    worst = 0.0
    for shape in SHAPES:
        label = shape.__name__.replace("_", " ")
        if all(word in label for word in arguments.words):
            small, large = _cost(shape, arguments.size), _cost(shape, 4 * arguments.size)
            cpu, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
            worst = max(worst, cpu, memory)
            times = f"{small.cpu:.2f} s | {large.cpu:.2f} s | {cpu:.1f}x"
            print(f"| {label} | {times} | {large.megabytes:.0f} MB | {memory:.1f}x |", flush=True)
    return int(worst > LARGEST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
