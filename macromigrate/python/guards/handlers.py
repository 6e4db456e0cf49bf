"""The `try` and `suppress` blocks of a file, for when a rewrite changes the exception's type."""

import builtins
import re
from functools import cached_property
from itertools import chain

from macromigrate.model import Leave, Note
from macromigrate.python.semantic.imports import Imports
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


class Handlers:
    def __init__(self, source: Source, code: str, imports: Imports) -> None:
        self.imports = imports
        self.source = source
        self.code = code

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

    def naming(self, old: str) -> list[Note]:
        """The handlers that name the class `old`."""
        if old not in self.code:
            return []
        found = (at for _, _, handlers in self._blocks for at, names in handlers if old in names)
        return [Note("handler", self.source.line(at), old) for at in sorted(found)]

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
        catchers = "|".join([*self.imports.spellings("suppress"), "raises", r"assertRaises\w*"])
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
