"""Builds and runs C++ before and after a migration, against real headers.

Every `void t_NAME(int k)` in a case file runs for k = 0..3. After the migration it must pass and fail for
the same k, print the same output, and fail through the target. Comment lines above a case change that:
`// left` (still fails as before), `// either`, and `// says: TEXT` (every failure's message holds TEXT).
"""

import importlib.util
import re
import resource
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support import CACHE, require

from macromigrate import Settings, migrate_text

CASE = re.compile(r"((?:^//.*\n)*)^void t_(\w+)\(int k\)", re.M)
FLAGS = ["-std=c++17", "-fopenmp", "-Werror=return-type", "-Werror=terminate", "-Werror=format"]
DRIVER = """
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <typeinfo>
%s
int main(int, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  try {
%s
  } catch (const std::exception& error) {
    std::fprintf(stderr, "thrown %%s: %%s", typeid(error).name(), error.what());
    return 1;
  }
}
"""


class Library(NamedTuple):
    """`thrown` is part of the name of its exception."""

    flags: list
    thrown: str = ""


def linked(folder, *names):
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", *(f"-l{name}" for name in names)]


def paddle_folder():
    return Path(importlib.util.find_spec("paddle").origin).parent


def paddle():
    return Library(
        [f"-I{paddle_folder()}/include", *linked(paddle_folder() / "libs", "common")], "EnforceNotMet"
    )


@cache
def _has_glog():
    probe = ["g++", "-fsyntax-only", "-xc++", "-include", "glog/logging.h", "/dev/null"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def glog():
    require(_has_glog(), "glog (Debian: libgoogle-glog-dev)")
    return Library(["-lglog"])


def fetched(name):
    require((CACHE / name).exists(), "`python tests/fetch.py slow`")
    return CACHE / name


def torch():
    folder = fetched("torch") / "torch"
    return Library(["-std=c++20", f"-I{folder}/include", *linked(folder / "lib", "c10")], "c10")


def tllm():
    folder = fetched("flashinfer") / "flashinfer/data/csrc/nv_internal"
    includes = [f"-I{path}" for path in (folder / "include", *fetched("cuda").glob("nvidia/*/include"))]
    sources = [folder / "cpp/common" / name for name in ("stringUtils.cpp", "tllmException.cpp")]
    return Library([*includes, *sources], "TllmException")


def abseil():
    folder = fetched("abseil")
    names = [
        path.name[3:-3]
        for path in folder.glob("lib/libabsl_*.so")
        if "log" in path.name or "str" in path.name
    ]
    return Library([f"-I{folder}/include", "-Wl,--allow-shlib-undefined", *linked(folder / "lib", *names)])


def build(sources, program, flags):
    built = subprocess.run(["g++", *FLAGS, *sources, "-o", program, *flags], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr[:3000]


def execute(*command):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)


def observe(text, names, flags, stem):
    declarations = "\n".join(f"void t_{name}(int);" for name in names)
    calls = "\n".join(f'if (!std::strcmp(argv[1], "{name}")) t_{name}(std::atoi(argv[2]));' for name in names)
    Path(f"{stem}.cc").write_text(text + DRIVER % (declarations, calls))
    build([f"{stem}.cc"], stem, flags)
    return {name: [execute(f"./{stem}", name, str(k)) for k in range(4)] for name in names}


def faults(notes, before, after, thrown):
    for k, (old, new) in enumerate(zip(before, after, strict=True)):
        if bool(old.returncode) != bool(new.returncode):
            yield f"k={k}: ended with {new.returncode}, and before with {old.returncode}"
        elif old.stdout != new.stdout:
            yield f"k={k}: printed {new.stdout!r}, and before {old.stdout!r}"
        elif new.returncode:
            through_target = bool(re.search(rf"thrown \S*{thrown}", new.stderr))
            if "// either" not in notes and through_target == ("// left" in notes):
                yield f"k={k}: failed the wrong way: {new.stderr[:200]}"
            for text in re.findall(r"// says: (.*)", notes):
                if text not in new.stderr:
                    yield f"k={k}: the message lacks {text!r}: {new.stderr[:200]}"


def assert_same_behaviour(text, flags, target, migrated=None, **settings):
    """Returns how many of the runs failed, so that a caller can tell that the checks were live."""
    migrated = migrated or migrate_text(text, "case.cc", Settings(**settings)).text
    cases = {name: notes for notes, name in CASE.findall(text)}
    before, after = (
        observe(source, cases, [*flags, *target.flags], stem)
        for source, stem in ((text, "old"), (migrated, "new"))
    )
    wrong = [
        f"{name}: {fault}"
        for name in cases
        for fault in faults(cases[name], before[name], after[name], target.thrown)
    ]
    assert not wrong, "\n".join(wrong)
    return sum(bool(run.returncode) for runs in after.values() for run in runs)
