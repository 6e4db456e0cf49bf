"""What a file's blocks and imports mean for its asserts. Each is looked for only if its keyword is there."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from macromigrate.model import Leave
from macromigrate.python.semantic.imports import Imports
from macromigrate.python.syntax.lexing import block_end, lines_starting, logical_lines
from macromigrate.ruleset.tables import Dialect
from macromigrate.text.source import Ranges, Span

_GUARDS = (("type-checking", "TYPE_CHECKING"), ("debug-block", "__debug__"))
_COMMON_DECORATORS = ("property", "staticmethod", "classmethod")
_DECORATOR = r"""(?x) @ [ ]*
    (?: [\w.]*partial\( \s* )?      # In `@partial(jit, ...)` the first argument counts.
    (?P<name> [\w.]+ )"""
_IF_HEADER = r"(?mx) ^[ \t]* (?:el)?if\b (?P<condition>[^:]*) :  # elif a and b:"
_TYPE_AS_NAME = r"""(?x) type\b (?<![\w.]type)
    (?: (?<=def[ ]type) | (?![(\[]) )     # `def type(` or `type = 1`, but not `type(x)` or `type[int]`"""
_BINDING = re.compile(
    r"""\s*+ (?: for[ ] (?P<loop_names>[\w, ()]+) [ ]in[ ]                       # for a, b in
               | (?P<names>\(?[\w, ]++\)?) [ ]? (?::[^=]+)? [-+*]?= (?!=)       # a: int =
             ) (?P<value>.*)""",
    re.X,
)
_PLAIN_CALL = r"\b(?:len|int|range)\(.*\)"
_LOOK_BACK = 5000


@cache
def _is_jit(decorator: str, dialect: Dialect) -> bool:
    def named(patterns: tuple[str, ...]) -> bool:
        return any(fnmatchcase(f".{decorator}", f"*.{pattern}") for pattern in patterns)

    return named(dialect.jit_decorators) and not named(dialect.not_jit_decorators)


class Places:
    def __init__(self, code: str, dialect: Dialect, imports: Imports) -> None:
        self.imports = imports
        self.code = code
        self.dialect = dialect

    def require_ordinary(self, at: int) -> None:
        for reason, ranges in self._special_blocks:
            if at in ranges:
                raise Leave(reason)

    @cached_property
    def _special_blocks(self) -> list[tuple[str, Ranges]]:
        guarded = [
            (reason, Ranges(self._blocks_under(spelling)))
            for reason, name in _GUARDS
            if name in self.code
            for spelling in self.imports.spellings(name)
        ]
        return [("jit-function", Ranges(self._jit_functions())), *guarded]

    def _blocks_under(self, name: str) -> Iterator[Span]:
        """The blocks that run only when `name` is true."""
        code = self.code
        for mention in re.finditer(rf"{name}\b(?=(?P<rest>[^:]{{0,400}}:))", code):
            before = code[max(mention.start() - 400, 0) : mention.start()].rpartition(":")[2]
            header = re.search(_IF_HEADER, before + name + mention["rest"])
            if not header or header.start() > len(before):
                continue
            start = mention.start() - len(before) + header.start()
            terms = [term.strip("() \t\n") for term in re.split(r"\band\b", header["condition"])]
            end = block_end(code, start)
            if not re.search(r"\bor\b", header["condition"]) and any(
                re.fullmatch(rf"(?:\w+\.)?{name}", term) for term in terms
            ):
                yield start, end
            is_negated = len(terms) == 1 and re.fullmatch(rf"not (?:\w+\.)?{name}", terms[0])
            if is_negated and code[end : end + 200].lstrip().startswith(("else:", "elif ")):
                yield end, block_end(code, end)

    def _jit_functions(self) -> Iterator[Span]:
        code, header = self.code, 0
        for start, decorator in lines_starting(code, _DECORATOR):
            if (
                start >= header
                and decorator["name"] not in _COMMON_DECORATORS
                and _is_jit(self.imports.full_name(decorator["name"]), self.dialect)
            ):
                lines = logical_lines(code, start)
                header = next((at for at, end in lines if not code[at:end].lstrip().startswith("@")), start)
                yield header, block_end(code, header)

    @cached_property
    def is_traced(self) -> bool:
        """Whether the file imports a framework that traces undecorated helpers too."""
        return any(map(self.imports.has, self.dialect.tracing_modules))

    def is_computed(self, name: str, at: int) -> bool:
        """Whether a name comes from a call or a subscript in this function, and so may be a tensor."""
        floor = max(at - _LOOK_BACK, 0)
        sources = {name}
        for line in reversed(self.code[max(self.code.rfind("def ", floor, at), floor) : at].split("\n")):
            binding = _BINDING.match(line) if any(map(line.__contains__, sources)) else None
            if binding and not sources.isdisjoint(
                re.findall(r"\w+", binding["loop_names"] or binding["names"])
            ):
                value = re.sub(_PLAIN_CALL, "", binding["value"])
                if "(" in value or "[" in value:
                    return True
                sources.update(re.findall(r"[^\W\d]\w*", value))
        return False

    @cached_property
    def may_rebind_type(self) -> bool:
        """`type` is a popular name for a variable, so any use but a call counts."""
        return bool(re.search(_TYPE_AS_NAME, self.code))

    @cached_property
    def handles_secrets(self) -> bool:
        """In cryptographic code any number may be a key, whatever it is called."""
        return any(map(self.imports.has, self.dialect.secret_modules))
