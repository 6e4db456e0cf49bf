"""Reads from a file's symbol table where it declares or uses some words, and which namespaces it opens."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Literal, NamedTuple

from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.semantic.symbols import Body, Symbol, SymbolTable
from macromigrate.cpp.syntax.declarations import Declaration, DeclarationKind
from macromigrate.cpp.syntax.lexing import code_before, find_word, word_before
from macromigrate.text.search import as_ascii, find_pattern

# This follows `namespace` in `using namespace game::detail;` and in `namespace g = game;`.
_NAMES_NAMESPACE = r"(?x: \s+ (?P<alias> \w+ \s* = \s* )? (?! (?: :: )? std \b ) (?P<name> [\w:]+ ) \s* ; )"
_WORDS_ONLY = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))
_BEFORE_A_USE = frozenset(
    "return else do case throw new delete sizeof namespace not and or co_return co_yield co_await "
    "const constexpr static extern inline typedef typename public protected private virtual "
    "struct class union enum friend volatile mutable operator goto".split()
)


class DeclaredName(NamedTuple):
    """This is one declaration of a word. `owner` is its namespace, or None in a class or a function."""

    file: ProjectFile
    at: int
    word: str
    owner: str | None
    kind: DeclarationKind | Literal["namespace", "unnamed-namespace-member"]
    declaration: Declaration | None = None
    repeats_system: bool = False  # `extern int optind;` and `using std::abs;` name what the system declares.

    @property
    def has_members(self) -> bool:
        """Says whether it can stand before `::`, as a namespace or a type can."""
        return self.kind not in ("variable", "function", "enumerator", "using")


class UsingDirective(NamedTuple):
    """This is a `using namespace` line. `end` is that of its block, or None if it outlasts its file."""

    file: ProjectFile
    at: int
    end: int | None
    within: str
    nominated: str


class WordUse(NamedTuple):
    """This is a use of a word with no namespace, class or object before it."""

    at: int
    has_members: bool  # It must be a namespace or a type, as in `common::Lives()`.
    is_rooted: bool = False  # It follows a leading `::`.
    is_call: bool = False


def words_in(file: ProjectFile, wanted: frozenset[bytes]) -> list[str]:
    """Returns those of the words that occur in the file. Without a scan at hand, comments count too."""
    text = file.text
    if file.is_scanned:
        text = " ".join([file.scanned.code, *(name for name, _ in file.definitions)])
    found = wanted.intersection(as_ascii(text).encode().translate(_WORDS_ONLY).split())
    return sorted(word.decode() for word in found)


def body_at(table: SymbolTable, at: int) -> Body:
    return table.body(table.file.scopes, table.file.scopes.at(at))


def in_namespaces(
    table: SymbolTable, file: ProjectFile, words: Collection[str], depth: int
) -> list[DeclaredName]:
    """Returns the declarations of the words in the namespaces that are at most `depth` deep."""
    found: list[DeclaredName] = []
    for body in table.namespaces:
        found += _namespaces_opened_by(body, file, words)
        owner = body.qualified_name
        if (owner.count("::") + 1 if owner else 0) <= depth:
            symbols = (symbol for word in words if word in body.candidates for symbol in body.symbols(word))
            found += (_declared(file, symbol, owner) for symbol in symbols if _introduces_name(symbol))
    return found


def in_any_scope(table: SymbolTable, file: ProjectFile, word: str) -> Iterator[DeclaredName]:
    """Yields the declarations of a word in classes, enums and functions too."""
    for body in dict.fromkeys(body_at(table, at) for at in find_word(table.file.code, word)):
        owner = body.qualified_name if body.context == "namespace" else None
        yield from (_declared(file, symbol, owner) for symbol in body.symbols(word))


def _introduces_name(symbol: Symbol) -> bool:
    """Says whether a declaration brings a new name into its namespace.

    `void Pool::Drain() {` and `TEST(Pool, Drains) {` bring no new name into their namespace.
    """
    return not symbol.declaration.qualifier and symbol.declaration.kind != "constructor"


def _declared(file: ProjectFile, symbol: Symbol, owner: str | None) -> DeclaredName:
    declaration = symbol.declaration
    if declaration.kind == "using":
        repeats = declaration.type.path[0].name == "std"
    else:
        head = symbol.home.code[symbol.home.statement_start(symbol.at) : symbol.at]
        is_external = "extern" in head.split() or symbol.home.scope.kind == "linkage"
        is_definition = bool(symbol.braces or declaration.value or "static" in declaration.traits)
        has_c_linkage = '"' in head or symbol.home.scope.kind == "linkage"
        is_linkable = has_c_linkage if declaration.kind == "function" else declaration.kind == "variable"
        repeats = is_external and is_linkable and not is_definition
    at = next(find_word(symbol.home.code, declaration.name, symbol.at), symbol.at)
    return DeclaredName(file, at, declaration.name, owner, declaration.kind, declaration, repeats)


def _namespaces_opened_by(body: Body, file: ProjectFile, words: Collection[str]) -> Iterator[DeclaredName]:
    """Yields those of the words that the head of a namespace declares.

    `namespace game::common {` declares `game` and `common`.
    """
    if body.parent is None:
        return
    owner = body.parent.qualified_name
    for name in filter(None, body.qualified_name[len(owner) :].split("::")):
        if name in words:
            at = body.code.rfind(name, 0, body.scope.opening)
            if not owner and body.parent.scope.kind == "namespace":
                yield DeclaredName(file, at, name, owner, "unnamed-namespace-member")
            else:
                yield DeclaredName(file, at, name, owner, "namespace")
        owner = f"{owner}::{name}" if owner else name


def using_directives(
    file: ProjectFile, table_of: Callable[[ProjectFile], SymbolTable]
) -> list[UsingDirective]:
    """Returns the file's `using namespace` lines, but for those of the standard library."""
    found = []
    for line in find_pattern(file.text, "namespace", _NAMES_NAMESPACE):
        if not line["alias"] and file.scanned.code.startswith("namespace", at := line.start()):
            body = body_at(table_of(file), at)
            end = None if body.context == "namespace" else body.scope.end
            found.append(UsingDirective(file, at, end, body.namespace.qualified_name, line["name"]))
    return found


def renames_namespace(file: ProjectFile) -> bool:
    """Says whether the file has a line such as `namespace g = game;`."""
    return any(line["alias"] for line in find_pattern(file.text, "namespace", _NAMES_NAMESPACE))


def namespaces_in_macros(file: ProjectFile) -> list[str]:
    """Returns `game` for `#define BEGIN namespace game {`, which no symbol table sees."""
    return [name for _, text in file.definitions for name in re.findall(r"\bnamespace\s+(\w+)", text)]


def mentions(code: str, word: str) -> Iterator[WordUse]:
    """Yields the uses of a word that an unqualified lookup resolves."""
    for at in find_word(code, word):
        end = code_before(code, at)
        is_rooted = code.endswith("::", 0, end)
        if is_rooted and _ends_in_name(code, end - 2):
            continue  # It is qualified, as in `game::common` or `Box<T>::common`.
        if code.endswith((".", "->"), 0, end):
            continue  # It is a member, as in `angles.phi`.
        following = code[at + len(word) : at + len(word) + 80].lstrip()
        if follows_type(code, at) and not following.startswith("::"):
            continue
        has_members = following.startswith("::") or _names_namespace(code, end - 2 * is_rooted)
        yield WordUse(at, has_members, is_rooted, following.startswith("("))


def follows_type(code: str, at: int) -> bool:
    """Says whether the word at the offset is being declared, as in `double phi`. A macro may be no type."""
    before = word_before(code, code_before(code, at))
    return bool(before) and not before.isupper() and before not in _BEFORE_A_USE


def _ends_in_name(code: str, end: int) -> bool:
    last = code[end - 1 : end]
    return last == ">" or (bool(last.isalnum() or last == "_") and word_before(code, end) != "return")


def _names_namespace(code: str, end: int) -> bool:
    """Says whether the code before the offset is `using namespace` or `namespace g =`."""
    end = code_before(code, end)
    if code.endswith("=", 0, end):
        end = code_before(code, end - 1)
        end = code_before(code, end - len(word_before(code, end)))
    return word_before(code, end) == "namespace"
