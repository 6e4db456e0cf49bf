"""Decides whose macro each name is in one file: `CHECK` may be glog's, Catch2's or the project's own."""

from functools import lru_cache

from macromigrate.config import portable, project
from macromigrate.cpp.semantic.headers import Headers, which_header
from macromigrate.cpp.syntax.catalog import Entry, Use
from macromigrate.cpp.syntax.file import CppFile
from macromigrate.model import Leave
from macromigrate.ruleset.rulebook import Rulebook
from macromigrate.ruleset.tables import Dialect


class Ownership:
    def __init__(
        self,
        file: CppFile,
        path: str,
        headers: Headers,
        trusted: tuple[str, ...],
        rulebook: Rulebook,
    ) -> None:
        self._file = file
        self._path = path
        self._headers = headers
        self._trusted = trusted
        self._rulebook = rulebook
        landmarks = sorted(headers.landmarks(path, [include for _, include in file.includes]))
        self._named = [header for header, macro in landmarks if not macro]
        self._definers = [
            (header, macro) for header, macro in landmarks if macro and not _is_trusted(header, trusted)
        ]
        self._reached_macros = {macro for _, macro in landmarks}
        self._own_name = headers.named(path)
        if self._own_name:
            self._named.append(self._own_name)
        self.functions: set[str] = set()
        self._verdicts: dict[tuple[Entry, str], Entry | Leave] = {}

    def entry_for(self, use: Use) -> Entry:
        """Returns the meaning of a use, or raises Leave if it may have another."""
        key = use.entries[0], use.name
        if key not in self._verdicts:
            self._verdicts[key] = self._judge(use)
        verdict = self._verdicts[key]
        if isinstance(verdict, Leave):
            raise Leave(*verdict.args)
        return verdict

    def _judge(self, use: Use) -> Entry | Leave:
        reached = [
            entry for entry in use.entries if any(name in entry.dialect.headers for name in self._named)
        ]
        # A dialect that throws is the more particular: its header may include the other's.
        entry = max(reached, key=lambda entry: bool(entry.dialect.throws), default=use.entries[0])
        if self._own_name in entry.dialect.headers:
            return Leave("macro-definition")
        definers = [header for header, macro in self._definers if macro == use.name and header != self._path]
        defines_it = use.name in self._file.defines or use.name in self.functions
        if defines_it and not _is_trusted(self._path, self._trusted):
            definers.append(self._path)
        selected = {header for other in use.entries for header in other.dialect.headers}
        for header in self._named:
            if header in entry.dialect.lookalikes and header not in selected:
                owner = self._owner(header)
                if owner is None:
                    return Leave("test-framework", f"it includes {header}")
                if self._has_macro(owner, use.name) and (owner.throws or not reached):
                    flags = [
                        f"--from {owner.name}",
                        *_trust([*definers, *(path for path, _ in self._definers)]),
                    ]
                    return Leave("other-dialect", f"it comes from {header}", " ".join(flags))
        if definers:
            return Leave(
                "project-macro",
                f"it is defined in {portable.relpath(definers[0])}",
                " ".join(_trust(definers)),
            )
        if not (self._named or defines_it or use.name in self._reached_macros):
            return self._by_neighbours(use.name) or entry
        return entry

    def _by_neighbours(self, name: str) -> Leave | None:
        """Judges a file that reaches no definition, perhaps because a generated header is absent."""
        nearby = self._headers.landmarks_near(project.folder_of(self._path))
        definers = sorted(
            header for header, macro in nearby if macro == name and not _is_trusted(header, self._trusted)
        )
        if not definers:
            return None
        detail = f"the files near it take it from {portable.relpath(definers[0])}"
        return Leave("project-macro", detail, " ".join(_trust(definers)))

    def _owner(self, header: str) -> Dialect | None:
        """Returns the known dialect that this header belongs to, if there is one."""
        dialects = (self._rulebook.family(name)[0] for name in self._rulebook.dialect_names())
        owners = (dialect for dialect in dialects if header in dialect.headers)
        return min(owners, key=lambda dialect: dialect.headers.index(header), default=None)

    def _has_macro(self, dialect: Dialect, name: str) -> bool:
        return any(name in macro.name + macro.debug_name for macro in self._rulebook.family(dialect.name)[1])


@lru_cache(maxsize=1024)
def _is_trusted(path: str, trusted: tuple[str, ...]) -> bool:
    return path in trusted or bool(which_header(path, map(portable.normpath, trusted)))


def _trust(headers: list[str]) -> list[str]:
    from shlex import quote

    return [f"--trust {quote(portable.relpath(header))}" for header in dict.fromkeys(headers)]
