"""What a file's imports call things."""

import re
from functools import cached_property


class Imports:
    def __init__(self, code: str) -> None:
        self.code = code

    @cached_property
    def _full_names(self) -> dict[str, str]:
        code, names = self.code, {}
        for statement in re.finditer(r"import (\([^()]*|[^\n;]*)", code):
            before = code[max(statement.start() - 200, 0) : statement.start()].rsplit(None, 2)[-2:]
            module = f"{before[1]}." if len(before) == 2 and before[0] == "from" else ""
            for name, alias in re.findall(r"([\w.]+)(?: as (\w+))?", statement[1]):
                names[alias or name] = module + name
        return names

    def full_name(self, dotted: str) -> str:
        first, dot, rest = dotted.partition(".")
        return self._full_names.get(first, first) + dot + rest

    def spellings(self, name: str) -> list[str]:
        """A name, and whatever it is imported as."""
        return [name, *re.findall(rf"{name} as (\w+)", self.code)]
