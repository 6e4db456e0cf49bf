"""Compares every type that the resolver calls known with what g++ says.

    python -m benchmarks.resolver COMPILE_COMMANDS [--from DIALECT]

The database's sources are changed, so configure a copy of the project. Each part of each check's arguments
and message is asked about, in the units that the database compiles.
"""

import argparse
import os
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from macromigrate.config import project
from macromigrate.config.settings import Settings
from macromigrate.cpp.semantic.headers import Headers
from macromigrate.cpp.semantic.index import Project, View
from macromigrate.cpp.semantic.inference import type_of
from macromigrate.cpp.semantic.place import Place
from macromigrate.cpp.semantic.symbols import SymbolTable
from macromigrate.cpp.semantic.types import Type
from macromigrate.cpp.syntax.arguments import argument_text
from macromigrate.cpp.syntax.expressions import parse
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.cpp.syntax.statements import locate, read_statement
from macromigrate.engine import Migrator
from macromigrate.model import Edit, Leave
from macromigrate.text.source import Source, splice
from macromigrate.verify import database

ORACLE = """
#ifdef __cplusplus
namespace oracle {
template <class T> struct Pointer {};
template <class T> struct Array {};
template <class T> struct Plain { using type = T; };
template <class T> struct Plain<const T> : Plain<T> {};
template <class T> struct Plain<volatile T> : Plain<T> {};
template <class T> struct Plain<const volatile T> : Plain<T> {};
template <class T> struct Plain<T&> : Plain<T> {};
template <class T> struct Plain<T&&> : Plain<T> {};
template <class T> struct Plain<T*> { using type = Pointer<typename Plain<T>::type>; };
template <class T, unsigned long N> struct Plain<T[N]> { using type = Array<typename Plain<T>::type>; };
template <class T, unsigned long N> struct Plain<const T[N]> : Plain<T[N]> {};
template <class T> struct Plain<T[]> : Plain<T[1]> {};
template <class T> struct Plain<const T[]> : Plain<T[1]> {};
template <int Id, class T> __attribute__((deprecated)) constexpr bool tell() { return false; }
}
#endif
"""
QUESTION = "::oracle::tell<%d, typename ::oracle::Plain<decltype((%s))>::type>()"
TOLD = re.compile(r"oracle::tell\(\) \[with int Id = (?P<id>\d+); T = (?P<type>.*)\]' is deprecated")
# These patterns match the names that g++ gives to types that we name differently.
SPELLINGS = {
    "std::string": r"std::basic_string<char\b",
    "std::string_view": r"std::basic_string_view<char\b",
    "std::_Iterator": r"[\w:<>, *]*[iI]terator",
    "std::_Random_iterator": r"[\w:<>, *]*[iI]terator",
    "std::_Manipulator": r".",
    "google::protobuf::_Repeated_of": r"google::protobuf::Repeated(?:Ptr)?Field<",
    "thrust::device_vector": r"thrust::.*device_vector<",
    "std::FILE": r"_IO_FILE",
    "absl::string_view": r"std::basic_string_view<char\b",
    "nullptr_t": r"std::nullptr_t",
}


class Claim(NamedTuple):
    """Holds the type that the resolver gives to one expression."""

    where: str
    text: str
    type: Type


def agrees(ours: Type, theirs: str) -> bool:
    """Says whether our type is the one that g++ printed, as far as ours is known."""
    theirs = re.sub(r"__cxx11::|\{anonymous\}::|\blts_\d+::|\b(?:const|volatile) ", "", theirs).strip()
    if not ours.is_known or ours.kind == "constant":
        return True
    if ours.kind in ("pointer", "array"):
        if wrapped := re.fullmatch(rf"(?:oracle::)?{ours.kind.title()}<(.*)>", theirs):
            return agrees(ours.element, wrapped[1])
        return ours.kind == "array" or (theirs.endswith("*") and agrees(ours.element, theirs[:-1]))
    if ours.kind == "function":
        return "(" in theirs
    if ours.is_number or ours.kind == "void":
        return Counter(ours.name.split()) - Counter(["int"]) == Counter(theirs.split()) - Counter(["int"])
    if ours.name in SPELLINGS:
        return bool(re.match(SPELLINGS[ours.name], theirs))
    # A local or unnamed type is compared by its last name alone.
    wanted, bare = ours.name.rpartition(")::")[2], theirs
    while (shorter := re.sub(r"<(?!unnamed)[^<>]*>", "", bare)) != bare:
        bare = shorter
    if "(unnamed" in wanted:
        return True
    if not (bare.replace("std::basic_", "std::") == wanted or ("(" in ours.name and bare.endswith(wanted))):
        return False
    first = re.fullmatch(r"[\w:]+<(?P<first>[\w: *]+)(?:,.*)?>", theirs)
    return not (first and ours.arguments) or agrees(ours.element, first["first"])


def instrument(paths: list[Path], root: str, dialect: str) -> list[Claim]:
    """Puts a question to the compiler before each check. Returns every expression, known or not."""
    migrator = Migrator(Settings(from_=(dialect,)))
    catalog = migrator.catalog
    named = [name for each in catalog.dialects for name in each.headers + each.lookalikes]
    shared = Project(Headers(root, catalog.entries, named), migrator.rulebook.libraries, catalog.entries)
    claims: list[Claim] = []
    texts = {}
    for path in paths:
        source = Source(path.read_bytes())
        if catalog.occurs_in(source.text):
            view = View(shared, SymbolTable(CppFile(source.text), str(path)))
            texts[path] = source.encode(splice(source.text, list(_questions(source, view, migrator, claims))))
    for path, text in texts.items():
        path.write_bytes(text)
    return claims


def _questions(source: Source, view: View, migrator: Migrator, claims: list[Claim]) -> Iterator[Edit]:
    file = view.table.file
    for use in migrator.catalog.uses(file.masked):
        if (site := locate(file, use)) is None or site.define:
            continue
        try:
            statement = read_statement(file, site, use.entries[0], ())
        except Leave:
            continue
        place, asked = Place(view, view.table.body(site.scopes, site.scope), use.start), []
        spans = statement.arguments[bool(use.entries[0].macro.first_argument) :] + statement.stream
        for part in (each for span in spans for each in parse(argument_text(source, span, ())).walk()):
            if part.kind == "string" or "{" in part.text:
                continue
            type_ = type_of(part, place)
            if type_.is_known and type_.kind != "manipulator":
                asked.append(QUESTION % (len(claims), part.text))
            claims.append(Claim(f"{view.table.path}:{source.line(use.start)}", part.text, type_))
        if asked:
            yield Edit(use.start, use.start, f"if ({' || '.join(asked)}) {{}} else ")


def compiler_output(unit: database.Unit, oracle: Path) -> str:
    flags = [flag for flag, _ in unit.flags]
    command = [unit.compiler, *flags, "-include", str(oracle), "-fsyntax-only", "-fno-diagnostics-show-caret"]
    environment = {**os.environ, "LC_ALL": "C"}
    done = subprocess.run(
        [*command, "-Wdeprecated-declarations", unit.file],
        cwd=unit.directory,
        env=environment,
        capture_output=True,
    )
    return done.stderr.decode(errors="replace")


def disagreements(claims: list[Claim], output: str) -> tuple[int, list[str]]:
    """Returns the number of claims that the compiler answered, and a line for each that it contradicts."""
    told = {(int(each["id"]), each["type"]) for each in TOLD.finditer(output)}
    wrong = [
        f"{claims[id_].where}: {claims[id_].text}: we say {claims[id_].type.spelling}, g++ says {theirs}"
        for id_, theirs in sorted(told)
        if not agrees(claims[id_].type, theirs)
    ]
    return len({id_ for id_, _ in told}), wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("--from", dest="dialect", default="glog")
    arguments = parser.parse_args()
    units = [unit for unit in database.load(str(arguments.database), ()) if unit.is_supported]
    root = project.root_of(os.path.commonpath([unit.file for unit in units]))
    paths = sorted(path for path in Path(root).rglob("*") if path.suffix in project.CPP_SUFFIXES)
    claims = instrument(paths, root, arguments.dialect)
    oracle = arguments.database.resolve().with_name("oracle.h")
    oracle.write_text(ORACLE)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        output = "".join(pool.map(lambda unit: compiler_output(unit, oracle), units))
    answered, wrong = disagreements(claims, output)
    errors = sorted({line for line in output.splitlines() if " error: " in line})
    known = sum(claim.type.is_known for claim in claims)
    print(*wrong, *errors, sep="\n")
    print(
        f"{len(claims)} expressions, {known / len(claims):.1%} known, {answered} compared, {len(wrong)} wrong"
    )


if __name__ == "__main__":
    main()
