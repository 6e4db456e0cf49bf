"""Lists the macros of the selected dialects by name, and searches quickly for them."""

from collections.abc import Iterable, Iterator
from os.path import commonprefix

from macromigrate.ruleset.rulebook import Family
from macromigrate.ruleset.tables import Dialect, Macro
from macromigrate.text.search import bytes_hold, find_pattern

# This is the rest of a macro's name. It looks ahead for `(FATAL`, or for `##op(` in a #define.
_NAME_END = r"""(?x: \w*+ (?:
    (?= \s*+ (?P<opening> \( ) \s*+ (?P<first_argument> \w* ) )
    | (?= \s*+ (?P<paste> \#\# ) [\s\w#]{1,200} \( )
)? )"""
_SHORTEST_NEEDLE = 4
PASTE = "##"


class Entry:
    """Holds one meaning of a macro's name."""

    def __init__(self, dialect: Dialect, macro: Macro, debug_only: bool) -> None:
        self.dialect = dialect
        self.macro = macro
        self.debug_only = debug_only
        self.style = macro.message or dialect.message
        self.operand_count = macro.operand_count


class Use:
    """Marks a macro's name in the code. `opening` is its parenthesis, or -1 if it has none.

    A name that ends in `##` is the start of one, which a #define goes on to paste together.
    """

    def __init__(self, name: str, start: int, opening: int, entries: list[Entry]) -> None:
        self.name = name
        self.start = start
        self.opening = opening
        self.entries = entries


def stems(names: Iterable[str]) -> list[str]:
    """Returns a few substrings, one of which is in every name. Each costs one fast pass over a file."""
    kept: list[str] = []
    for name in sorted(set(names), key=lambda name: (len(name), name)):
        if not any(stem in name for stem in kept):
            kept.append(name)
    return kept


def _after_stem(stem: str, names: Iterable[str]) -> str:
    """Returns the pattern of a use from the end of its stem on, which looks back for the name's start."""
    starts = sorted({name[: name.index(stem) + len(stem)] for name in names if stem in name})
    looks_back = "|".join(rf"(?<=\b{start})" for start in starts)
    return f"(?:{looks_back}){_NAME_END}"


class Catalog:
    def __init__(self, families: list[Family]) -> None:
        self.dialects = [dialect for dialect, _ in families]
        self.entries: dict[str, list[Entry]] = {}
        for dialect, macros in families:
            for macro in macros:
                for name in macro.name + macro.debug_name:
                    self.entries.setdefault(name, []).append(Entry(dialect, macro, name in macro.debug_name))
        needles = stems(
            word
            for name, all_ in self.entries.items()
            for entry in all_
            for word in entry.macro.first_argument or (name,)
        )
        self.old_namespaces = {name for dialect in self.dialects for name in dialect.old_namespaces}
        self._namespace_words = {name.rpartition(":")[2] + "::" for name in self.old_namespaces}
        needles += self._namespace_words
        self._needles = [needle.encode() for needle in needles]
        # The longest stem is the likeliest to be a check, and one check settles `occurs_in`.
        self._patterns = [(stem, _after_stem(stem, self.entries)) for stem in reversed(stems(self.entries))]
        self.death_tests = tuple(name for dialect in self.dialects for name in dialect.death_tests)
        throws = [dialect.throws for dialect in self.dialects] + [
            macro.throws for _, all_ in families for macro in all_
        ]
        self.thrown = tuple(name for names in throws for name in names)
        shared_ending = commonprefix([name[::-1] for name in self.death_tests])[::-1].lstrip("_")
        needles = [shared_ending] if len(shared_ending) > _SHORTEST_NEEDLE else stems(self.death_tests)
        # A check that is given an error goes on throwing that.
        if any(entry.style != "error" for entries in self.entries.values() for entry in entries):
            needles += ("catch(", "catch (")
        self._dependant_needles = [needle.encode() for needle in needles]

    def may_have_dependants_in(self, data: bytes) -> bool:
        return any(bytes_hold(data, needle) for needle in self._dependant_needles)

    def may_occur_in(self, data: bytes) -> bool:
        return any(bytes_hold(data, needle) for needle in self._needles)

    def occurs_in(self, text: str) -> bool:
        """Quickly tests unmasked text, in which a comment may stand after the name."""
        return any(self._matches(text, any_argument=True)) or any(
            word in text for word in self._namespace_words
        )

    def uses(self, masked: str) -> list[Use]:
        found = {use.start: use for use in self._matches(masked)}
        return [found[start] for start in sorted(found)]

    def _starting_with(self, prefix: str) -> list[Entry]:
        """Returns what a pasted name such as `CHECK_##op` may be.

        `LOG_##severity` is taken for no check, since `LOG_IF` is one only with a certain argument.
        """
        longer = [entries for name, entries in self.entries.items() if name.startswith(prefix)]
        return longer[0] if longer and not any(entries[0].macro.first_argument for entries in longer) else []

    def _matches(self, code: str, any_argument: bool = False) -> Iterator[Use]:
        for stem, rest in self._patterns:
            for match in find_pattern(code, stem, rest):
                start, end = match.span()
                while start and (code[start - 1].isalnum() or code[start - 1] in "_$"):
                    start -= 1
                entries = self.entries.get(name := code[start:end])
                if match["paste"]:
                    entries, name = self._starting_with(name), name + PASTE
                argument = match["first_argument"]
                if entries and entries[0].macro.first_argument and (argument or not any_argument):
                    entries = [entry for entry in entries if argument in entry.macro.first_argument]
                if entries:
                    yield Use(name, start, match.start("opening"), entries)
