"""The places where throwing is not the same as what a check does today."""

import re
from collections.abc import Mapping
from functools import cached_property

from macromigrate.config.settings import Settings
from macromigrate.cpp.guards import openmp
from macromigrate.cpp.guards.deleters import is_deleter
from macromigrate.cpp.guards.flow import Flow
from macromigrate.cpp.guards.lost import Losses
from macromigrate.cpp.guards.surroundings import Surroundings
from macromigrate.cpp.semantic.macros import Macros
from macromigrate.cpp.semantic.project_file import ProjectFile
from macromigrate.cpp.syntax.catalog import Entry
from macromigrate.cpp.syntax.extents import callable_around
from macromigrate.cpp.syntax.lexing import WORD, code_before, without_templates, word_before
from macromigrate.cpp.syntax.scopes import MAY_THROW, Scope, ScopeKind, Scopes
from macromigrate.cpp.syntax.statements import Site
from macromigrate.model import Leave
from macromigrate.ruleset.tables import Target
from macromigrate.text.brackets import opening_parenthesis
from macromigrate.text.search import holds
from macromigrate.text.source import Ranges

# `__device__`, and the macros that stand for it, such as HOSTDEVICE and XGBOOST_DEV_INLINE.
_DEVICE = r"""(?x: __device__ | __global__
    | \b (?: [A-Z\d]+_ )* (?: HOST_? )? (?: DEVICE | DEV(?=_INLINE) )
      (?: _FUNC | _FUNCTION | _INLINE | _FORCEINLINE )? \b )"""
# Each is sought in a scope's outline, where `@` stands for `(...)`: `Pool::~Pool@ noexcept`.
_KEYWORDS = (
    ("in-constexpr", r"(?x) (?<!if[ ]) \b (?: constexpr | consteval ) \b | \b \w* CONSTEXPR \w*+ (?!@)"),
    ("in-destructor", rf"(?x) ~ [ ]? \w+ [ ]? @ (?! .* {MAY_THROW} )"),
    ("in-noexcept", r"(?x) \b (?: noexcept\b | operator[ ]delete\b | throw[ ]?@ | \w*NO(?:EXCEPT|THROW)\b )"),
    ("in-extern-c", r'\bextern ?"_"'),
)
# A piece of each word above. Most outlines have none, and need no closer look.
_ANY_KEYWORD = re.compile(r"~|DEV|__|conste|CONSTE|noexcept|throw|NOEXC|NOTHR|extern|delete")
# `extern "C" {` or `extern "C" int run(`, with the literal masked.
_C_LINKAGE = r"""(?x) extern \s* "_" \s* (?: (?P<brace> \{ ) | [^;{(]* \( )"""
# The `run` of `int* run(`.
_DECLARED_FUNCTION = r"(?x) \w [\s*&]+ (?P<name> \w+ ) \s* \("
_FORWARDING_PREFIXES = ("EXPECT_", "ASSERT_")  # Test frameworks pass their statement on.

_UNSAFE_PLACES = frozenset({"in-destructor", "in-noexcept", "in-extern-c", "in-macro-argument"})
_PLACES_FOR_NO_OTHER_MACRO = ("in-device-code", "in-macro-argument")


def reasons_in_outline(outline: str, kind: ScopeKind) -> list[str]:
    """Why a function's own keywords may forbid a throw."""
    if not _ANY_KEYWORD.search(outline) or outline.endswith(":"):
        return []
    outline = without_templates(re.sub(r"operator ?<+=?|->", " ", outline))
    on_device = re.search(_DEVICE + ("" if kind == "lambda" else "(?! ?@)"), outline)
    reasons = [reason for reason, pattern in _KEYWORDS if re.search(pattern, outline)]
    return ["in-device-code", *reasons] if on_device else reasons


def _declared_with_c_linkage(file: ProjectFile) -> set[str]:
    if not holds(file.text, '"C"'):
        return set()
    code, scopes, names = file.scanned.code, file.scanned.scopes, set[str]()
    for linkage in re.finditer(_C_LINKAGE, code):
        end = scopes.closing.get(linkage.start("brace"), linkage.end())
        declared = re.compile(_DECLARED_FUNCTION).finditer(code, linkage.start(), end)
        names.update(each["name"] for each in declared if scopes.at(each.start()).holds_functions)
    return names


class ThrowGuard:
    def __init__(
        self,
        around: Surroundings,
        target: Target,
        settings: Settings,
        macros: Macros,
        checks: Mapping[str, list[Entry]],
    ) -> None:
        self.around = around
        self.file = around.file
        self.target = target
        self.unsafe = settings.unsafe_fixes
        self.leaves_debug_checks = settings.debug_checks == "leave"
        self.macros = macros
        self.checks = checks
        self._flow = Flow(around.own)
        self._contexts: dict[Scope, tuple[str, ...]] = {}  # Why the checks of each scope are left.
        self._losses: dict[tuple[str, ...], Losses] = {}  # By what the checks throw today.
        self._deleters: dict[Scope, bool] = {}
        self._parentheses: dict[Scope, tuple[int, int]] = {}

    def require_throwable(self, site: Site, entry: Entry) -> None:
        reasons = self._context(site.scopes, site.scope)
        if self._in_parentheses(site):
            reasons = ("in-macro-argument", *reasons)
        throws_already = entry.style == "error"  # And it throws just what its rewrite will.
        for reason in reasons:
            if throws_already and reason not in _PLACES_FOR_NO_OTHER_MACRO:
                continue
            if not (self.unsafe and reason in _UNSAFE_PLACES):
                raise Leave(reason)
        if site.define and entry.dialect.works_on_device and re.search(_DEVICE, self.file.masked):
            raise Leave("in-device-code")
        if self.unsafe or throws_already:
            return
        if site.use.start in self._openmp:
            raise Leave("in-openmp")
        thrown = entry.macro.throws or entry.dialect.throws
        if thrown not in self._losses:
            self._losses[thrown] = Losses(self.around, thrown, self.target.throws)
        if lost := self._losses[thrown].at(site.use.start):
            raise Leave(*lost.args)
        if not thrown and not site.define and self._in_deleter(callable_around(site.scope)):
            raise Leave("in-deleter")

    def _in_deleter(self, function: Scope | None) -> bool:
        while function:
            if function not in self._deleters:
                self._deleters[function] = is_deleter(function, self.around, self._flow)
            if self._deleters[function]:
                return True
            function = callable_around(function.parent)
        return False

    def in_macro_call(self, site: Site) -> bool:
        scope = site.scope
        while scope.parent:
            if any(word.isupper() for word in re.findall(r"(\w+) ?\(", scope.outline)):
                return True
            scope = scope.parent
        return False

    def _context(self, scopes: Scopes, scope: Scope) -> tuple[str, ...]:
        missing = []
        while scope not in self._contexts and scope.parent:
            missing.append(scope)
            scope = scope.parent
        reasons = self._contexts.get(scope, ())
        for scope in reversed(missing):
            # A lambda usually runs where it is written, so it inherits. A local class does not.
            if scope.kind == "class":
                reasons = tuple(reason for reason in reasons if reason == "in-macro-argument")
            elif scope.outline:
                reasons = tuple(dict.fromkeys((*self._own_reasons(scopes, scope), *reasons)))
            self._contexts[scope] = reasons
        return reasons

    def _own_reasons(self, scopes: Scopes, scope: Scope) -> list[str]:
        outline, reasons = scope.outline, []
        if scope.kind in ("linkage", "namespace"):
            return []
        if "(" in outline and self._breaks_enclosing_macro(scope):
            reasons.append("in-macro-argument")
        if defines := self.file.defines:
            # Only a macro that stands for keywords, and not one that holds statements of its own.
            bodies = (defines[word].body for word in WORD.findall(outline) if word in defines)
            outline += "".join(f" {body}" for body in bodies if ";" not in body)
        if outline.startswith("catch") and scope.parent and scope.parent.holds_functions:
            # A function-try-block's handler is still inside the function.
            reasons += self._context(scopes, scopes.at(scope.start - 2)) if scope.start > 1 else ()
        reasons += reasons_in_outline(outline, scope.kind)
        if scope.kind == "function" and self._has_c_linkage(scope):
            reasons.append("in-extern-c")
        return reasons

    def _breaks_enclosing_macro(self, scope: Scope) -> bool:
        """Whether the braces are directly an argument of a macro that may pass them on."""
        name = word_before(before := scope.outline.rpartition("(")[0].rstrip(), len(before))
        if name in self.checks:  # Its rewrite puts the braces in parentheses.
            return self.checks[name][0].debug_only and self.leaves_debug_checks
        if not name.isupper() and name not in self.file.defines:
            return False
        if scope.kind == "argument" or name.startswith(_FORWARDING_PREFIXES):
            return True
        return self.macros.passes_arguments_on(name)

    def _has_c_linkage(self, function: Scope) -> bool:
        if function.parent and function.parent.kind == "linkage":
            return function.parent.outline.endswith('"_"')
        if function.parent and function.parent.kind == "class":
            return False
        return bool(self._c_functions) and "::".join(function.qualified_name) in self._c_functions

    @cached_property
    def _c_functions(self) -> set[str]:
        return set[str]().union(*self.around.ask(_declared_with_c_linkage))

    def _in_parentheses(self, site: Site) -> bool:
        """Whether the statement is inside a macro's parentheses, as in `RUN(a(); CHECK(b);)`.

        The count of parentheses goes on from the scope's previous check, so that a file is read once.
        """
        code, at = site.code, site.use.start
        start, depth = self._parentheses.get(site.scope, (site.scope.opening, 0))
        if at >= start:
            depth += code.count("(", start, at) - code.count(")", start, at)
        else:
            depth -= code.count("(", at, start) - code.count(")", at, start)
        self._parentheses[site.scope] = (site.use.start, depth)
        if depth <= 0 or (opening := opening_parenthesis(code, site.use.start, site.scope.opening)) < 0:
            return False
        # Both branches of an #if may open the same parenthesis.
        name = word_before(code, code_before(code, opening))
        return name.isupper() or not self.file.has_directive(opening, site.use.start)

    @cached_property
    def _openmp(self) -> Ranges:
        return openmp.regions(self.file)
