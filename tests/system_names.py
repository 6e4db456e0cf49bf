"""Writes rules/system-names/: the global names that each target's header brings from the system's headers.

Run `python tests/fetch.py slow && python tests/system_names.py` on Linux, with clang.
"""

import json
import re
import subprocess
import textwrap
from bisect import bisect_right
from functools import cache

import toolchain
from support import REPOSITORY

from macromigrate.cpp.include.system_names import file_name_for
from macromigrate.ruleset.rulebook import Rulebook

# A unit that includes one of these has some of the names already.
SYSTEM_HEADERS = """
    algorithm array atomic bitset chrono complex condition_variable filesystem fstream functional future iomanip
    ios iostream istream iterator locale map memory mutex ostream random regex set shared_mutex sstream stdexcept
    string system_error thread unordered_map unordered_set valarray vector
    cassert cctype cerrno cfloat cinttypes climits clocale cmath csignal cstdarg cstddef cstdint cstdio cstdlib
    cstring ctime cwchar cwctype assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h math.h signal.h
    stdarg.h stddef.h stdint.h stdio.h stdlib.h string.h strings.h time.h wchar.h wctype.h
    dlfcn.h execinfo.h pthread.h sched.h unistd.h sys/time.h sys/types.h sys/select.h
""".split()
KINDS = {
    "FunctionDecl": "functions",
    "VarDecl": "values",
    "EnumConstantDecl": "values",
    "TypedefDecl": "types",
    "CXXRecordDecl": "types",
    "EnumDecl": "types",
}
HEADING = """\
# The global names that {include} brings from the C library on Linux.
# tests/system_names.py writes this file with the compiler.
#
# A unit has a group's names already if it includes one of the headers in `had-with`.
# `read/3` is a function with three parameters, and `printf/1+` one that takes any number more.
# `FD_SET()` is a macro with parameters.
"""


def clang(text, *flags):
    command = ["clang++", "-std=c++17", "-w", *flags, "-xc++", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True).stdout


def is_of_c_library(path):
    return path.startswith("/usr/") and "/c++/" not in path


def pieces_of(header, *flags):
    """The preprocessed text that comes from the C library, with each piece's file."""
    parts = re.split(r'(?m)^# \d+ "(.*?)".*', clang(f"#include <{header}>", "-E", "-dD", *flags))
    return [
        (path, text) for path, text in zip(parts[1::2], parts[2::2], strict=True) if is_of_c_library(path)
    ]


def declared_in(node):
    for inner in node.get("inner", ()):
        if inner["kind"] in KINDS and inner.get("name") and not inner.get("isImplicit"):
            yield inner
        if inner["kind"] in ("LinkageSpecDecl", "EnumDecl"):
            yield from declared_in(inner)


def spelled(node):
    if node["kind"] != "FunctionDecl":
        return node["name"]
    count = sum(inner["kind"] == "ParmVarDecl" for inner in node.get("inner", ()))
    return f"{node['name']}/{count}{'+' if node.get('variadic') else ''}"


def names_of(header, *flags):
    """Maps each pair of a kind and a name to the files that declare it."""
    code, starts, paths, macros = "", [], [], {}
    for path, text in pieces_of(header, *flags):
        starts.append(len(code))
        paths.append(path)
        code += re.sub(r"(?m)^#.*", "", text)
        for keyword, name, rest in re.findall(r"(?m)^#(define|undef) (\w+)(.*)", text):
            macros.pop(name, None)
            if keyword == "define" and rest.strip() != name:  # `#define stdin stdin` changes nothing.
                macros[name] = (name + "()" * rest.startswith("("), path)
    names = {("macros", name): {path} for name, path in macros.values()}
    for node in declared_in(json.loads(clang(code, "-fsyntax-only", "-Xclang", "-ast-dump=json"))):
        path = paths[bisect_right(starts, node["loc"]["offset"]) - 1]
        names.setdefault((KINDS[node["kind"]], spelled(node)), set()).add(path)
    # A name that starts with an underscore is reserved to the system.
    return {key: files for key, files in names.items() if not key[1].startswith("_")}


@cache
def files_of(header):
    return set(clang(f"#include <{header}>", "-M").split())


def as_toml(target, names):
    groups = {}
    for (kind, name), files in sorted(names.items()):
        had_with = tuple(header for header in SYSTEM_HEADERS if files & files_of(header))
        groups.setdefault(had_with, {"had-with": had_with}).setdefault(kind, []).append(name)
    text = HEADING.format(include=target.include)
    for _, group in sorted(groups.items()):
        text += "\n[[group]]\n"
        for key, words in group.items():
            lines = "\n".join(textwrap.wrap(" ".join(words), 110))
            text += f'{key} = """\n{lines}"""\n' if len(lines) > 90 else f'{key} = "{lines}"\n'
    return text


def main():
    libraries = {
        "paddle": toolchain.paddle().flags,
        "paddle-phi": [f"-I{toolchain.fetched('paddle-2.6')}/paddle/include"],
        "torch": toolchain.torch().flags,
        "tllm": toolchain.tllm().flags,
    }
    for name, flags in libraries.items():
        target = Rulebook().target(name)
        names = names_of(target.headers[0], *(flag for flag in flags if str(flag).startswith("-I")))
        path = REPOSITORY / "rules/system-names" / f"{file_name_for(target)}.toml"
        path.write_text(as_toml(target, names))


if __name__ == "__main__":
    main()
