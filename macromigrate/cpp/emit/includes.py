"""Adds the includes that the rewritten checks need."""

import re
from collections.abc import Iterable
from itertools import takewhile

from macromigrate.cpp.guards.surroundings import stem_of
from macromigrate.cpp.semantic.headers import which_header
from macromigrate.cpp.syntax.file import CppFile, Directive
from macromigrate.model import Edit
from macromigrate.text.search import holds
from macromigrate.text.source import Source

# These must stay first, whatever their names sort as.
_PRECOMPILED = ("stdafx", "pch", "precompiled", "config")
# `#ifdef __cplusplus` or `#if defined(__cplusplus)`
_IF_CPLUSPLUS = r"(?x) \# \s* (?: ifdef \s+ | if \s+ defined [\s(]+ ) __cplusplus \W*"
# The `//` lines that end a text, after a blank line.
_CLOSING_COMMENTS = r"(?x) (?<= \n\n ) (?: // .* \n )+ \Z"
# `///`, `/**` or `/*!` at the start of a line, and not a rule of slashes or stars.
_DOCUMENTATION = r"(?x) (?<= \n ) (?: /// | /\*[*!] ) (?! [/*] )"


class Includes:
    def __init__(self, source: Source, file: CppFile, path: str, first_use: int, last_use: int) -> None:
        self.source = source
        self.file = file
        self.path = path
        self.uses = range(first_use, last_use + 1)
        module = re.compile(r"module\s*;\s*").match(file.code, file.first_code)
        self.first_code = module.end() if module else file.first_code
        unconditional = self._unconditional(first_use)
        starts = {directive.start for directive in unconditional}
        self.present = [
            (directive, header) for directive, header in file.includes if directive.start in starts
        ]
        self.preamble = [directive for directive in unconditional if directive.start < self.first_code]

    def _unconditional(self, first_use: int) -> list[Directive]:
        """The directives before the first use that are inside the include guard and no other #if."""
        found, depth, base = [], 0, int(self._has_guard())
        for directive in self.file.directives:
            if directive.end > first_use:
                break
            depth += directive.depth_change
            if depth == base and (
                directive.start < self.first_code or self.file.scopes.opening_at(directive.start) < 0
            ):
                found.append(directive)
        return found

    def _has_guard(self) -> bool:
        file = self.file
        directives = [directive for directive in file.directives if directive.keyword != "pragma"]
        if (
            len(directives) < 3
            or not directives[0].keyword.startswith("if")
            or directives[0].start > file.first_code
        ):
            return False
        define = file.define_at(directives[1].start)
        condition = file.masked[directives[0].start : directives[0].end]
        if not define or define.name not in condition or not ("ifndef" in condition or "!" in condition):
            return False
        depth = 0
        for directive in directives:
            depth += directive.depth_change
            if not depth:
                return directive.start >= self.uses.stop
        return False

    def edits(self, wanted: Iterable[tuple[str, tuple[str, ...]]]) -> list[Edit]:
        """`wanted` pairs each include, as it is to be written, with the headers that make it needless."""
        added: dict[int, tuple[str, list[str], str]] = {}
        for include, providers in wanted:
            if not self._provides((include.strip('"<>'), *providers)):
                at, before, after = self._position(include)
                added.setdefault(at, (before, [], after))[1].append(include)
        opening, closing = ("#ifdef __cplusplus\n", "#endif\n") if self._is_shared_with_c() else ("", "")
        edits = []
        for at, (before, names, after) in added.items():
            lines = "".join(f"#include {name}\n" for name in sorted(names, key=_order))
            edits.append(Edit(at, at, before + opening + lines + closing + after))
        return edits

    def _provides(self, names: tuple[str, ...]) -> bool:
        """Whether the file is one of those headers, or includes one for all the rewritten checks."""
        for directive, header in self.file.includes:
            if which_header(header, names) and self._covers_uses(directive):
                return True
        return bool(which_header(self.path, names))

    def _is_shared_with_c(self) -> bool:
        """Whether the checks are hidden from C, which could not compile the target's header."""
        return holds(self.file.masked, "__cplusplus") and any(
            re.fullmatch(_IF_CPLUSPLUS, self.file.masked[each.start : each.end]) and self._covers_uses(each)
            for each in self.file.directives
            if each.depth_change > 0
        )

    def _covers_uses(self, include: Directive) -> bool:
        """Whether every rewritten check is after the include, and within its branch of any #if."""
        depth = 0
        for directive in self.file.directives:
            if include.start < directive.start < self.uses.stop:
                if not depth and directive.keyword.startswith("e") and directive.keyword != "error":
                    return False
                depth += directive.depth_change
        return include.start < self.uses.start

    def _position(self, include: str) -> tuple[int, str, str]:
        """The offset of a line's start, and the blank lines to put before and after."""
        includes = [
            (directive, header) for directive, header in self.present if directive.start < self.first_code
        ]
        leads = bool(includes) and self._must_lead(includes[0][1])
        alike = [(directive, header) for directive, header in includes[leads:] if header[0] == include[0]]
        if alike:
            blocks = self._blocks(alike)
            standard = (
                block
                for block in blocks
                if "/" not in block[0][1] and ("." in block[0][1]) == ("." in include)
            )
            block = blocks[-1] if include[0] == '"' or "/" in include else next(standard, blocks[0])
            # Below the one before it, since a comment above the next belongs to that.
            earlier = [directive for directive, _ in takewhile(lambda found: found[1] < include, block)]
            return (self._below(earlier[-1]) if earlier else self._above(block[0][0])), "", ""
        if includes[leads:] and include[0] == "<":
            return self._above(includes[leads][0]), "", "\n"
        # With no include to go by: below any #if block of them, and below what configures them.
        last = includes[-1][0] if includes else self.preamble[-1] if self.preamble else None
        at = self._below(last) if last else self._after_licence()
        before = "" if at == 0 or self.source.text.endswith("\n\n", 0, at) else "\n"
        return at, before, "" if self.source.text.startswith("\n", at) else "\n"

    def _must_lead(self, header: str) -> bool:
        if header[0] != '"':
            return False
        own = stem_of(self.path).removesuffix("_test").removesuffix("_unittest")
        return stem_of(header) in (own, *_PRECOMPILED)

    def _blocks(self, includes: list[tuple[Directive, str]]) -> list[list[tuple[Directive, str]]]:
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
        """The start of the first line after the comments that open the file, up to a blank line."""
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


def _order(include: str) -> tuple[bool, str]:
    return include[0] == '"', include
