"""The `try` and `suppress` blocks of a file: what they catch, and under which name."""

import builtins
import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

from macromigrate.model import Leave, Note
from macromigrate.python.semantic.scopes import SourceFile
from macromigrate.python.syntax.lexing import block_end, indentation, lines_starting, logical_lines
from macromigrate.text.source import Source

_DOTTED = r"[^\W\d][\w.]*"
_ARGUMENTS = r"(?x: \( (?P<arguments> (?: [^()] | \([^()]*\) )* ) )"  # (A, (B, C)
_EXCEPT = re.compile(
    r"except\b \*? (?P<types>[^:]*?) (?: \bas[ ] (?P<name>\w+) [ ]* )? :  # except (A, B) as error:", re.X
)
_NAMED_TUPLE = r"""(?mx) ^[ \t]* (?P<name>\w+) [ ]=[ ]
    (?P<members> \( [\w.,\s]* \)                # ERRORS = (A, B)
               | [\w., ]* Error\b [\w., ]*      # ERRORS = KeyError, B
    )"""

Handler = tuple[int, list[str]]  # Its offset, and the types that it names.


def _is_caught(exception: str, names: list[str]) -> bool:
    """Whether a handler of `names` catches it. A class that is not built in counts as a plain Exception."""
    built_in = getattr(builtins, exception, None)
    bases = (built_in if isinstance(built_in, type) else Exception).__mro__
    last_parts = (name.rpartition(".")[2] for name in names)
    return not names or any(
        name == exception or getattr(builtins, name, None) in bases for name in last_parts
    )


def catching_names(raised: Sequence[str], old: str) -> list[str]:
    """The names of the classes that catch one of `raised`, and did not catch `old`."""
    bases = (base.__name__ for name in raised for base in getattr(builtins, name, object).__mro__)
    return [name for name in dict.fromkeys([*raised, *bases]) if not _is_caught(old, [name])]


class Handlers:
    def __init__(self, source: Source, file: SourceFile) -> None:
        self.source = source
        self.file = file
        self.code = file.code

    def caught_name(self, at: int) -> str:
        """The `error` of the innermost `except ... as error` around `at`, while it still means that."""
        blocks = self._except_blocks
        if not blocks:
            return ""
        scope = self.file.scope_at(at)
        own = blocks[bisect_left(blocks, (scope.start,)) : bisect_left(blocks, (at,))]
        start, end, name = next((block for block in reversed(own) if at < block[1]), (0, 0, ""))
        if not name:
            return ""
        return "" if any(start < binding.at < end for binding in scope.bindings(name)) else name

    @cached_property
    def _except_blocks(self) -> list[tuple[int, int, str]]:
        code = self.code
        headers = [
            (start, _EXCEPT.match(code, found.start())) for start, found in lines_starting(code, "except")
        ]
        named = [(start, header["name"] or "") for start, header in headers if header]
        if not any(name for _, name in named):
            return []
        return [(start, block_end(code, start), name) for start, name in named]

    def require_same(self, at: int, old: str, new: str) -> None:
        """Leave the assert at `at` if raising `new` for `old` would reach another handler."""
        if old == new:
            return
        enclosing = [handlers for start, end, handlers in self._blocks if start <= at < end]
        for _, names in chain.from_iterable(reversed(enclosing)):
            if _is_caught(old, names) != _is_caught(new, names):
                raise Leave("handler-changes", ", ".join(names))
            if _is_caught(old, names):
                return

    def naming(self, classes: Sequence[str]) -> list[Note]:
        """The handlers that name one of these classes."""
        if not any(name in self.code for name in classes):
            return []
        notes = []
        for at, names in sorted(handler for _, _, handlers in self._blocks for handler in handlers):
            named = {self.file.imports.full_name(name).rpartition(".")[2] for name in names}
            if caught := next((name for name in classes if name in named), None):
                notes.append(Note("handler", self.source.line(at), caught))
        return notes

    @cached_property
    def _blocks(self) -> list[tuple[int, int, list[Handler]]]:
        code, blocks = self.code, []
        for start, _ in lines_starting(code, r"try *:"):
            handlers, end = [], block_end(code, start)
            at, margin = end, indentation(code, start)
            while code.startswith(margin, at) and (handler := _EXCEPT.match(code, at + len(margin))):
                handlers.append((at, self._types(handler["types"])))
                at = block_end(code, at)
            blocks.append((start, end, handlers))
        catchers = "|".join([*self.file.imports.spellings("suppress"), "raises", r"assertRaises\w*"])
        for start, _ in lines_starting(code, r"with\b"):
            calls = re.findall(
                rf"\b(?:{catchers}){_ARGUMENTS}", code[slice(*next(logical_lines(code, start)))]
            )
            if names := self._types(" ".join(calls)):
                blocks.append((start, block_end(code, start), [(start, names)]))
        return sorted(blocks)

    def _types(self, written: str) -> list[str]:
        """The names in a handler, looking through one that this file gives to a tuple."""
        return [member for name in re.findall(_DOTTED, written) for member in self._tuples.get(name, [name])]

    @cached_property
    def _tuples(self) -> dict[str, list[str]]:
        assignments = re.findall(_NAMED_TUPLE, self.code)
        return {name: re.findall(_DOTTED, members) for name, members in assignments}
