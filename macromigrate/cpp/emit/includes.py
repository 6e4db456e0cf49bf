"""Finds the place of each include that the rewritten checks need."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from macromigrate.cpp.emit.style import Style
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.syntax.branches import Branches, IfBranch
from macromigrate.cpp.syntax.file import CppFile, Directive
from macromigrate.cpp.syntax.markers import unformatted
from macromigrate.model import Edit
from macromigrate.ruleset.tables import Target
from macromigrate.text.search import find_pattern
from macromigrate.text.source import Source

# These must stay first, whatever their names sort as.
_PRECOMPILED = ("stdafx", "pch", "precompiled", "config")
# This finds `#ifdef __cplusplus` or `#if defined(__cplusplus)`, without spaces.
_IF_CPLUSPLUS = r"(?x) \# (?: ifdef | ifdefined \(? ) __cplusplus \)?"
# This finds `module;`, which starts the part for includes, or `export module m;`
_MODULE = r"(?x) (?P<fragment> module \s* ; \s* ) | (?: export \s+ )? module \s+ [\w.:]+ \s* ;"
# This finds what is blank once the directives are gone, such as `extern "C" { }`.
_NO_CODE = r'(?x) (?: \s++ | extern \s* "_" \s* \{ \s* \} )*+'
# This finds the `//` lines that end a text, after a blank line.
_CLOSING_COMMENTS = r"(?x) (?<= \n\n ) (?: // .* \n )+ \Z"
# This finds `///`, `/**` or `/*!` at the start of a line, and not a rule of slashes or stars.
_DOCUMENTATION = r"(?x) (?<= \n ) (?: /// | /\*[*!] ) (?! [/*] )"


def as_written(header: str) -> str:
    """Returns a rule file's header as it follows `#include`. It is in quotes unless it is given in `<>`."""
    return header if header.startswith(("<", '"')) else f'"{header}"'


def _uses_of_target(file: CppFile, target: Target) -> Iterator[int]:
    """Yields the offsets at which the file calls the target's macros already."""
    for name in target.macro_names - file.defines.keys():
        yield from (use.start() for use in find_pattern(file.code, name, rf"(?<!\w{name})\w*\s*\("))


class Position(NamedTuple):
    """A position is the offset of a line's start, with what to put before and after the new includes."""

    at: int
    before: str = ""
    after: str = ""


class Includes:
    """Knows which includes one file has, and where a new one belongs."""

    def __init__(self, source: Source, file: CppFile, path: str, uses: list[int]) -> None:
        """`uses` are the offsets of the rewritten checks, in order."""
        self.source = source
        self.file = file
        self.path = path
        self.uses = uses
        self.branches = Branches(file)
        self.module = re.compile(_MODULE).match(file.code, file.first_code)
        self.first_code = self.module.end() if self.module and self.module["fragment"] else file.first_code

    def has(self, *headers: str) -> bool:
        """Says whether the file is one of those headers, or includes one for all the rewritten checks."""
        names = [header.strip('"<>') for header in headers]
        for directive, header in self.file.includes:
            is_namesake = "/" in header and "." not in header  # <cuda/functional>
            if which_header(header, names) and not is_namesake and self._covers_uses(directive.start):
                return True
        return bool(which_header(self.path, names))

    def missing_header(self, target: Target) -> str:
        """Returns the target's header as it is to be written, if the file needs it."""
        if not target.include or self.has(*target.headers):
            return ""
        if any(map(self._proves_header, _uses_of_target(self.file, target))):
            return ""
        return as_written(target.include)

    def _proves_header(self, use: int) -> bool:
        """Says whether a macro that compiles there must be defined at every rewritten check too."""
        if use < self.uses[0]:
            return self._covers_uses(use)
        is_included_later = any(self.uses[0] < each.start < use for each, _ in self.file.includes)
        return not is_included_later and self.branches.at(use).conditions <= self._conditions

    def edits(self, wanted: Iterable[str], style: Style, placed: Mapping[str, Position] = {}) -> list[Edit]:
        """Returns the edits that add the includes, each where it sorts unless it has been `placed`."""
        added: dict[int, tuple[Position, list[str]]] = {}
        for include in sorted(wanted, key=_order):
            position = placed.get(include) or self.position(include)
            if style.follows_cpplint and self._is_late_for_cpplint(include, position.at):
                include += " " * style.comment_gap + "// NOLINT(build/include_order)"
            names = added.get(position.at, (position, []))[1]
            # Of the includes at one offset, one that has been placed has the comment that goes above them.
            if position.at not in added or include in placed:
                added[position.at] = position, names
            names.append(include)
        edits = []
        for (at, before, after), names in added.values():
            kinds = groupby(names, key=lambda name: name[0])
            lines = "\n".join("".join(f"#include {name}\n" for name in alike) for _, alike in kinds)
            if self._is_shared_with_c(at):
                lines = f"#ifdef __cplusplus\n{lines}#endif\n"
            edits.append(Edit(at, at, before + lines + after))
        return edits

    def _is_late_for_cpplint(self, include: str, at: int) -> bool:
        """Says whether cpplint would object to a standard header such as <sstream> at this offset.

        It objects if another library's header, or one of the project other than the file's own, comes earlier
        in the same branch of an #if.
        """
        if "." in include:
            return False
        conditionals = [each.start for each in self.file.directives if each.is_conditional]
        section = max((start for start in conditionals if start < at), default=-1)
        return any(
            (header[0] == '"' or header.endswith(".hpp>")) and _first_word(header) != _first_word(self.path)
            for directive, header in self.file.includes
            if section < directive.start < at
        )

    @cached_property
    def _conditions(self) -> frozenset[str]:
        """Returns the conditions of the `#if`s that hold all the rewritten checks."""
        return frozenset.intersection(*(self.branches.at(use).conditions for use in self.uses))

    @cached_property
    def _preamble(self) -> list[Directive]:
        """Returns the directives among which the include goes.

        They are those of the innermost #if that covers the checks and has includes of its own, or else those
        that are in no #if but the include guard.
        """
        by_branch: dict[IfBranch, list[Directive]] = {}
        for directive in takewhile(lambda each: each.end <= self.uses[0], self.file.directives):
            # After `export module m;` an include would become part of the module.
            if directive.start < self.first_code or not (
                self.module or self.file.scopes.opening_at(directive.start) >= 0
            ):
                by_branch.setdefault(self.branches.at(directive.start), []).append(directive)
        guard = self._include_guard()
        covering = (each for each, _ in self.file.includes if self._covers_uses(each.start))
        usable = [each for each in covering if each in by_branch.get(self.branches.at(each.start), ())]
        first = max(usable, key=lambda each: len(self.branches.at(each.start).conditions), default=None)
        if first and not guard.conditions <= self.branches.at(first.start).conditions:
            first = None  # It stands above the guard.
        code = re.compile(_NO_CODE).match(self.file.code, first.end if first else self.first_code)
        directives = by_branch.get(self.branches.at(first.start) if first else guard, [])
        return [each for each in directives if not code or each.start < code.end()]

    def _include_guard(self) -> IfBranch:
        """Returns the branch of the include guard, or the whole file if no guard holds all the checks."""
        guard = self.branches.include_guard()
        return guard if guard and self._covers_uses(guard.start) else self.branches.at(-1)

    def _is_shared_with_c(self, at: int) -> bool:
        """Says whether C may compile this offset, and only a later #if hides the checks from it."""
        conditions = self._conditions - self.branches.at(at - 1).conditions
        return any(re.fullmatch(_IF_CPLUSPLUS, condition) for condition in conditions)

    def _covers_uses(self, at: int) -> bool:
        """Says whether every rewritten check comes later, and is compiled only if that place is."""
        return at < self.uses[0] and self.branches.at(at).conditions <= self._conditions

    def position(self, include: str) -> Position:
        """Returns the place where an include belongs."""
        if self.module and not self.module["fragment"]:
            at, before, after = self._set_apart(self._after_licence())
            return Position(at, f"{before}module;\n\n", after)
        position = self._sorted_position(include)
        # The first include may configure the rest, as by defining _GLIBCXX_ASSERTIONS.
        if self.file.includes and position.at <= (first := self.file.includes[0][0]).start:
            position = self._after_first(first) or position
        return self._outside_unformatted(position)

    def position_below(self, directive: Directive, comment: str) -> Position | None:
        """Returns a position below the block of includes that holds the directive, if one is free.

        The comment above it keeps clang-format from sorting it back into that block.
        """
        later = [pair for pair in self.file.includes if pair[0].start >= directive.start]
        at = self._below(self._blocks(later)[0][-1][0])
        if not self._is_free(at) or at in unformatted(self.source.text):
            return None
        _, before, after = self._set_apart(at)
        return Position(at, f"{before}// {comment}\n", after)

    def _after_first(self, first: Directive) -> Position | None:
        """Returns the position after `extern "C" { #include "z.h" }`, if the first include is in one."""
        linkage = self.file.scopes.at(first.start)  # `extern "C" { #include "z.h" }`
        if linkage.kind != "linkage" or not (linkage.parent and linkage.parent.kind == "file"):
            return None
        # Its brace may stand in an `#ifdef __cplusplus`.
        closings = (each.end for each in self.file.directives if each.start > linkage.end)
        for end in (linkage.end, *islice(closings, 1)):
            at = self.source.line_end(end) + 1
            if self._is_free(at):
                return self._set_apart(at)
        return None

    def _is_free(self, at: int) -> bool:
        """Says whether an include can start that line and serve all the checks."""
        masked = self.file.masked
        is_between_declarations = self.file.code[:at].rstrip()[-1:] in ";}" and not self.module
        return (
            masked[at - 1 : at] == "\n"
            and (
                at <= self.first_code or (is_between_declarations and self.file.scopes.opening_at(at - 1) < 0)
            )
            and self._covers_uses(at - 1)
        )

    def _outside_unformatted(self, position: Position) -> Position:
        """Moves a position below a `clang-format off` block, whose order is deliberate, or else above it."""
        if position.at not in unformatted(self.source.text):
            return position
        text = self.source.text
        below = self.source.line_end(text.find("clang-format on", position.at)) + 1
        if below > position.at and below not in unformatted(self.source.text) and self._is_free(below):
            return self._set_apart(below)
        above = self.source.line_start(text.rfind("clang-format off", 0, position.at))
        follows_first = not self.file.includes or self.file.includes[0][0].start < above
        return Position(above) if above and follows_first and self._is_free(above) else position

    def _sorted_position(self, include: str) -> Position:
        """Returns the place among the file's own includes at which this one sorts."""
        preamble = set(self._preamble)
        includes = [(directive, header) for directive, header in self.file.includes if directive in preamble]
        sortable = includes[1:] if includes and self._must_lead(includes[0][1]) else includes
        alike = [(directive, header) for directive, header in sortable if header[0] == include[0]]
        if alike:
            blocks = self._blocks(alike)
            standard = (
                block
                for block in blocks
                if "/" not in block[0][1] and ("." in block[0][1]) == ("." in include)
            )
            block = blocks[-1] if include[0] == '"' or "/" in include else next(standard, None)
            if block is None:  # The standard library's headers follow those of C and of other libraries.
                return self._set_apart(self._below(blocks[-1][-1][0]))
            # It goes below the one before it, since a comment above the next belongs to that.
            earlier = [directive for directive, _ in takewhile(lambda found: found[1] < include, block)]
            # The first include may configure the rest, unless it is the standard library's.
            if earlier or (block[0] == includes[0] and ("." in block[0][1] or "." in include)):
                return Position(self._below(earlier[-1] if earlier else block[0][0]))
            return Position(self._above(block[0][0]))
        if sortable and include[0] == "<" and sortable[0] != includes[0]:
            return Position(self._above(sortable[0][0]), "", "\n")
        # With no include to go by, it goes below any #if block of them, and below what configures them.
        last = includes[-1][0] if includes else self._preamble[-1] if self._preamble else None
        return self._set_apart(self._below(last) if last else self._after_licence())

    def _set_apart(self, at: int) -> Position:
        """Returns the position with a blank line on each side."""
        before = "" if at == 0 or self.source.text.endswith("\n\n", 0, at) else "\n"
        return Position(at, before, "" if self.source.text.startswith(("\n", "#endif", "#el"), at) else "\n")

    def _must_lead(self, header: str) -> bool:
        """Says whether an include must stay first, as the file's own header or a precompiled one must."""
        if header[0] != '"':
            return False
        own = stem_of(self.path).removesuffix("_test").removesuffix("_unittest")
        return stem_of(header) in {own, *_PRECOMPILED}

    def _blocks(self, includes: list[tuple[Directive, str]]) -> list[list[tuple[Directive, str]]]:
        """Splits the includes into blocks, wherever other lines stand between two of them."""
        blocks = [includes[:1]]
        for include in includes[1:]:
            if self.source.text.count("\n", blocks[-1][-1][0].end, include[0].start) > 1:
                blocks.append([])
            blocks[-1].append(include)
        return blocks

    def _above(self, directive: Directive) -> int:
        # In `masked` a comment's line breaks are spaces, so this never lands inside one.
        line_start = self.source.line_start(directive.start)
        if line_start != self.file.masked.rfind("\n", 0, directive.start) + 1:
            return self._below(directive)
        comments = re.search(_CLOSING_COMMENTS, self.source.text[max(line_start - 2000, 0) : line_start])
        is_licence = comments and self.source.text[:line_start].count("#") == comments[0].count("#")
        return line_start - len(comments[0]) if comments and not is_licence else line_start

    def _below(self, directive: Directive) -> int:
        return min(directive.end + 1, len(self.source.text))

    def _after_licence(self) -> int:
        """Returns the start of the first line after the comments that open the file, up to a blank line."""
        masked, at = self.file.masked, 0
        if self.first_code > self.file.first_code:
            return self.source.line_end(self.file.first_code) + 1
        while (end := masked.find("\n", at)) >= 0 and not masked[at:end].strip():
            if not self.source.text[at:end].strip() and self.source.text[:at].strip():
                break
            at = end + 1
        documentation = re.search(_DOCUMENTATION, self.source.text[:at])
        is_own = (
            documentation
            and self.source.text[at : at + 1] != "\n"
            and not self.source.text.startswith(documentation[0])
        )
        return documentation.start() if documentation and is_own else at


def stem_of(path: str) -> str:
    """Returns `pool` for the path `src/Pool.cc`, and for the include `"pool.h"`."""
    return os.path.splitext(os.path.basename(path.strip('"<>')))[0].lower()


def _first_word(path: str) -> str:
    """Returns `pool` for `pool_test.cc`, by which cpplint knows that `pool.h` is the file's own header."""
    return re.split("[-_.]", stem_of(path))[0]


def _order(include: str) -> tuple[bool, str]:
    return include[0] == '"', include
