"""What a file's blocks and imports mean for its asserts. Each is looked for only if its keyword is there."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property

from macromigrate.model import Leave
from macromigrate.python.lex import Ranges, Span, block_end, lines_starting, logical_lines
from macromigrate.ruletypes import Dialect

_GUARDS = (("type-checking", "TYPE_CHECKING"), ("debug-block", "__debug__"))
_COMMON_DECORATORS = ("property", "staticmethod", "classmethod")
_PLAIN_VALUE = r"\s*(?:(?:len|int)\(|[-\w.+* ]*\n)"


@cache
def _is_jit(decorator: str, dialect: Dialect) -> bool:
    def named(patterns: tuple[str, ...]) -> bool:
        return any(fnmatchcase(f".{decorator}", f"*.{pattern}") for pattern in patterns)

    return named(dialect.jit_decorators) and not named(dialect.not_jit_decorators)


class Places:
    def __init__(self, code: str, dialect: Dialect) -> None:
        self.code = code
        self.dialect = dialect

    def require_ordinary(self, at: int) -> None:
        for reason, ranges in self._special_blocks:
            if at in ranges:
                raise Leave(reason)

    @cached_property
    def _special_blocks(self) -> list[tuple[str, Ranges]]:
        guarded = [
            (reason, Ranges(self._blocks_under(name))) for reason, name in _GUARDS if name in self.code
        ]
        return [("jit-function", Ranges(self._jit_functions())), *guarded]

    def _blocks_under(self, name: str) -> Iterator[Span]:
        """The blocks that run only when `name` is true."""
        code = self.code
        for mention in re.finditer(rf"{name}\b[^:]{{0,400}}:", code):
            before = code[max(mention.start() - 400, 0) : mention.start()].rpartition(":")[2]
            header = re.search(r"(?m)^[ \t]*(?:el)?if\b([^:]*):", before + mention[0])
            if not header or header.start() > len(before):
                continue
            start = mention.start() - len(before) + header.start()
            terms = [term.strip("() \t\n") for term in re.split(r"\band\b", header[1])]
            end = block_end(code, start)
            if not re.search(r"\bor\b", header[1]) and any(
                re.fullmatch(rf"(?:\w+\.)?{name}", term) for term in terms
            ):
                yield start, end
            is_negated = len(terms) == 1 and re.fullmatch(rf"not (?:\w+\.)?{name}", terms[0])
            if is_negated and code[end : end + 200].lstrip().startswith(("else:", "elif ")):
                yield end, block_end(code, end)

    def _jit_functions(self) -> Iterator[Span]:
        code, header = self.code, 0
        # For `@partial(jit, ...)` the first argument counts.
        for start, decorator in lines_starting(code, r"@ *(?:[\w.]*partial\(\s*)?([\w.]+)"):
            if (
                start >= header
                and decorator[1] not in _COMMON_DECORATORS
                and _is_jit(self._full_name(decorator[1]), self.dialect)
            ):
                lines = logical_lines(code, start)
                header = next((at for at, end in lines if not code[at:end].lstrip().startswith("@")), start)
                yield header, block_end(code, header)

    def _full_name(self, dotted: str) -> str:
        first, dot, rest = dotted.partition(".")
        return self._imported.get(first, first) + dot + rest

    @cached_property
    def _imported(self) -> dict[str, str]:
        """What `from a import b` and `import a as b` call things."""
        code = self.code[: self.code.rfind("import ") + 2000]
        names = {alias: module for module, alias in re.findall(r"import ([\w.]+) as (\w+)", code)}
        for module, listed in re.findall(r"from ([\w.]+) import (\([^()]*|[^\n;]*)", code):
            for name, alias in re.findall(r"(\w+)(?: as (\w+))?", listed):
                names[alias or name] = f"{module}.{name}"
        return names

    @cached_property
    def is_traced(self) -> bool:
        """Whether the file imports a framework that traces undecorated helpers too."""
        modules = [re.escape(name) for name in self.dialect.tracing_modules if name in self.code]
        starts = (r"import +(?:[\w. ]+, *)*", "from +")
        return any(re.search(rf"{start}{module}\b", self.code) for module in modules for start in starts)

    def is_computed(self, name: str, at: int) -> bool:
        """Whether the last value given to a name came from a call or a subscript, and so may be a tensor."""
        assigned = self.code.rfind(f" {name} = ", self.code.rfind("def ", 0, at) + 1, at)
        return assigned >= 0 and not re.compile(_PLAIN_VALUE).match(self.code, assigned + len(name) + 3)

    @cached_property
    def may_rebind_type(self) -> bool:
        """`type` is a popular name for a variable, so any use but a call counts."""
        return bool(re.search(r"type\b(?<![\w.]type)(?:(?<=def type)|(?![(\[]))", self.code))

    @cached_property
    def handles_secrets(self) -> bool:
        """In cryptographic code any number may be a key, whatever it is called."""
        modules = "|".join(map(re.escape, self.dialect.secret_modules))
        return any(
            re.search(rf"{start} (?:{modules})\b", self.code) for start in ("import", "from") if modules
        )
