"""The blocks in which an assert is left. Each kind is looked for only if its keyword is in the file."""

import ast
import builtins
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from macromigrate.model import Leave, Note
from macromigrate.python.lex import Span, block_end, indentation, logical_lines
from macromigrate.ruletypes import Dialect
from macromigrate.source import Source

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_DOTTED = r"[^\W\d][\w.]*"


def _within(at: int, edges: list[int]) -> bool:
    return bisect_right(edges, at) % 2 == 1


def _edges(spans: Iterator[Span]) -> list[int]:
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += (start, end)
    return edges


def _caught_by(names: list[str], exception: str) -> bool:
    """Of a class that is not built in, we know only its own name and that it is an Exception."""
    built_in = getattr(builtins, exception, Exception)
    bases = {exception, *(base.__name__ for base in getattr(built_in, "__mro__", ()))}
    return not names or not bases.isdisjoint(name.rpartition(".")[2] for name in names)


class Places:
    def __init__(self, source: Source, code: str, dialect: Dialect) -> None:
        self.source = source
        self.code = code
        self.dialect = dialect
        self._shadows: dict[tuple[str, str], list[int]] = {}

    def _lines_with(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """The matches that begin a line, with its start. An anchored pattern would be far slower."""
        for match in re.finditer(pattern, self.code):
            start = self.code.rfind("\n", 0, match.start()) + 1
            if match.start() - start < 1000 and not self.code[start : match.start()].strip():
                yield start, match

    def require_ordinary(self, at: int) -> None:
        for reason, edges in self._special_blocks:
            if _within(at, edges):
                raise Leave(reason)

    @cached_property
    def _special_blocks(self) -> list[tuple[str, list[int]]]:
        blocks = [("jit-function", _edges(self._jit_functions()))]
        for reason, name in (("type-checking", "TYPE_CHECKING"), ("debug-block", "__debug__")):
            if name in self.code:
                lines = self._lines_with(
                    rf"(?:if|elif)\b[ (]*(?:[^:\n]* and )?(?:\w+\.)?{name}\b(?![^:\n]* or )"
                )
                blocks.append((reason, _edges((start, block_end(self.code, start)) for start, _ in lines)))
        return [(reason, edges) for reason, edges in blocks if edges]

    def _jit_functions(self) -> Iterator[Span]:
        names = self.dialect.jit_decorators
        for start, decorator in self._lines_with(r"@ *([\w.]+)(?:\(\s*([\w.]+))?"):
            # The first argument counts too, for `@partial(jit, ...)`.
            written = f".{decorator[1]}.{decorator[2] if decorator[1].endswith('partial') else ''}."
            if any(f".{name}." in written for name in names) or decorator[1] in self._jit_aliases:
                lines = logical_lines(self.code, start)
                header = next(
                    (at for at, end in lines if not self.code[at:end].lstrip().startswith("@")), start
                )
                yield header, block_end(self.code, header)

    @cached_property
    def _jit_aliases(self) -> set[str]:
        renamed = (
            re.findall(rf"{name} as (\w+)", self.code)
            for name in self.dialect.jit_decorators
            if f"{name} as " in self.code
        )
        return {alias for aliases in renamed for alias in aliases}

    @cached_property
    def is_traced(self) -> bool:
        """Whether the file imports a framework that traces undecorated helpers too."""
        modules = [re.escape(name) for name in self.dialect.tracing_modules if name in self.code]
        starts = (r"import +(?:[\w. ]+, *)*", "from +")
        return any(any(self._lines_with(rf"{start}{module}\b")) for module in modules for start in starts)

    @cached_property
    def may_rebind_type(self) -> bool:
        """`type` is a popular name for a variable, so any use but a call counts."""
        return bool(re.search(r"type\b(?<![\w.]type)(?:(?<=def type)|(?![(\[]))", self.code))

    def require_same_handler(self, at: int, old: str, new: str) -> None:
        if old == new:
            return
        for start, end, handlers in reversed(self._guarded_blocks):
            if start <= at < end:
                for _, names in handlers:
                    if _caught_by(names, old) != _caught_by(names, new):
                        raise Leave("handler-changes", ", ".join(names))
                    if _caught_by(names, old):
                        return

    @cached_property
    def _guarded_blocks(self) -> list[tuple[int, int, list[tuple[int, list[str]]]]]:
        """Each `try` body and `suppress` block, with the offset and types of each of its handlers."""
        code, blocks = self.code, []
        for start, _ in self._lines_with(r"try *:"):
            handlers, end = [], block_end(code, start)
            at, margin = end, indentation(code, start)
            while handler := re.compile(rf"{margin}except\b\*?([^:]*?)(?:\bas \w+ *)?:").match(code, at):
                handlers.append((at, re.findall(_DOTTED, handler[1])))
                at = block_end(code, at)
            blocks.append((start, end, handlers))
        for start, header in self._lines_with(r"with\b[^:]*?\b(?:suppress|raises|assertRaises\w*)\(([^:]*)"):
            blocks.append(
                (start, block_end(code, start), [(start, re.findall(_DOTTED, header[1]) or ["None"])])
            )
        return sorted(blocks)

    def handlers_of(self, old: str) -> list[Note]:
        if old not in self.code:
            return []
        found = (at for _, _, handlers in self._guarded_blocks for at, names in handlers if old in names)
        return [Note("handler", self.source.line(at), old) for at in sorted(found)]

    def is_shadowed(self, at: int, name: str, home: str) -> bool:
        """Whether `name` may mean anything but the class from the module `home`, or the built-in one."""
        if (name, home) not in self._shadows:
            self._shadows[name, home] = _edges(self._shadowing_lines(name, home))
        return bool(self._shadows[name, home]) and _within(self.source.line(at), self._shadows[name, home])

    def _shadowing_lines(self, name: str, home: str) -> Iterator[Span]:
        if not re.search(rf"{name}\b(?<!raise {name})(?<!except {name})(?<![\w.]{name})", self.code):
            return
        whole_file = (0, len(self.code) + 2)
        try:
            with warnings.catch_warnings(action="ignore"):
                pending: list[tuple[ast.AST, Span]] = [(ast.parse(self.source.text), whole_file)]
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            if re.search(rf"\b(?:as|def|class|for|import) +{name}\b|\b{name} *:?=(?!=)", self.code):
                yield whole_file
            return
        while pending:
            node, scope = pending.pop()
            if _binds(node, name, home):
                yield whole_file if isinstance(node, ast.Global) else scope
            inner = (node.lineno, (node.end_lineno or 0) + 1) if isinstance(node, _FUNCTIONS) else scope
            pending += ((child, inner) for child in ast.iter_child_nodes(node))


def _binds(node: ast.AST, name: str, home: str) -> bool:
    match node:
        case ast.Name():
            return node.id == name and not isinstance(node.ctx, ast.Load)
        case ast.arg():
            return node.arg == name
        case ast.Global():
            return name in node.names
        case ast.ImportFrom():
            from_home = node.module == (home or "builtins") or (
                node.level and f".{home}".endswith(f".{node.module}")
            )
            return any(
                (alias.asname or alias.name) == name and not (from_home and alias.name == name)
                for alias in node.names
            )
        case ast.Import():
            return any((alias.asname or alias.name) == name for alias in node.names)
        case ast.alias():
            return False
        case ast.ClassDef() if home == ".":
            return False
    return getattr(node, "name", None) == name
