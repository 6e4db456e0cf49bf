"""Says which of a project's files an include means, and which of them may include a file."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache

import stringzilla

from macromigrate.config import portable, project
from macromigrate.text import reading

# A project's `util/math.h` is not what `<math.h>` means.
_SYSTEM_HEADERS = frozenset(
    f"<{name}.h>"
    for name in (
        "assert ctype errno fcntl float inttypes io limits locale malloc math memory omp pthread "
        "signal stdarg stddef stdint stdio stdlib string strings time unistd windows"
    ).split()
)
_INCLUDE_FOLDERS = ("", "include/", "src/")
# A folder is likely on the include path if it is at most two deep, or is named like `/a/b/c/include`.
_ON_INCLUDE_PATH = r"(?x) (?: /[^/]* ){0,2} | .* / (?: include | inc | src )"
# This finds the `a/b.h` of `#include "a/b.h"`.
_INCLUDED = rb"""(?x) include [ \t]*+ ["<] (?P<path> [^">\n]*+ )"""
_LONGEST_INCLUDE = 500
_C_SUFFIX = ".c"


def _by_included_name(paths: Iterable[str]) -> dict[bytes, list[str]]:
    """Groups files by the names that they include. Each is searched only up to its last #include."""
    by_include: defaultdict[bytes, list[str]] = defaultdict(list)
    includes_in = re.compile(_INCLUDED).findall
    for path in paths:
        data = reading.read_or_nothing(path, follow_symlink=True)
        for include in includes_in(data, 0, stringzilla.rfind(data, b"include") + _LONGEST_INCLUDE):
            by_include[include].append(path)
    by_name: dict[bytes, list[str]] = {}
    for include, includers in by_include.items():
        by_name.setdefault(include.replace(b"\\", b"/").rpartition(b"/")[2].lower(), []).extend(includers)
    return by_name


def is_c_file(path: str) -> bool:
    """Says whether a file is compiled as C.

    Only `.c` is C. GCC, Clang and CMake compile `.C` as C++.
    """
    return path.endswith(_C_SUFFIX)


def _inside(paths: list[str], folder: str) -> list[str]:
    """Returns those of the sorted paths that lie in the folder or below it."""
    folder = folder.rstrip("/")
    first, last = (bisect_left(paths, folder + edge) for edge in "/0")  # `0` sorts right after `/`.
    return paths[first:last]


class ProjectTree:
    """Lists a project's files when they are first needed, and finds those that an include names."""

    def __init__(self, root: str, include_folders: tuple[str, ...] = ()) -> None:
        self._include_folders = include_folders
        self.root = root
        self._candidates = lru_cache(maxsize=None)(self._with_suffix)
        self._by_ending: dict[tuple[str, int], dict[str, list[str]]] = {}  # A key is a name and a depth.
        self._mentions: dict[str | None, dict[bytes, list[str]]] = {}  # A key is a folder, or None for all.

    @cached_property
    def files(self) -> list[str]:
        entries = project.walk(self.root, lambda entry: not project.is_virtual_environment(entry.path))
        # `is_file()` alone would raise on a loop of symlinks.
        return sorted(
            each.path for each in entries if each.is_file(follow_symlinks=False) or os.path.isfile(each)
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.files:
            by_name.setdefault(path[path.rfind("/") + 1 :].lower(), []).append(path)
        return by_name

    def _with_suffix(self, name: str) -> list[str]:
        """Returns the files whose paths end so, in any letter case, as on the systems that allow that."""
        parts = portable.normpath(name).lstrip("./").lower().split("/")
        key = parts[-1], len(parts)
        if key not in self._by_ending:
            by_ending = self._by_ending[key] = {}
            for path in self._by_name.get(parts[-1], ()):
                by_ending.setdefault("/".join(path.lower().split("/")[-len(parts) :]), []).append(path)
        return self._by_ending[key].get("/".join(parts), [])

    def resolve(self, folder: str, include: str) -> list[str]:
        """Returns the project's files that an include may mean. Without an include path, the nearest win."""
        name = include[1:-1].replace("\\", "/")
        if "." not in name or "\0" in name or include in _SYSTEM_HEADERS:
            return []
        if include[0] == '"' and os.access(beside := f"{folder}/{name}", os.F_OK):
            return [portable.normpath(beside)]
        for listed in self._include_folders:
            if os.path.isfile(path := f"{listed}/{name}"):
                return [portable.normpath(path)]
        candidates = self._candidates(name)
        if len(candidates) > 1:
            for shared in project.ancestors(folder):
                if nearest := _inside(candidates, shared):
                    candidates = nearest
                    break
            if include[0] == "<" and "/" not in name:
                # `<cuda.h>` is not every header of that name, deep inside some other library.
                below = len(shared.rstrip("/"))
                return [
                    path
                    for path in candidates
                    if re.fullmatch(_ON_INCLUDE_PATH, os.path.dirname(path)[below:])
                ]
        return candidates or self._above_root(name)

    def _above_root(self, name: str) -> list[str]:
        """Looks for an included file in the few folders above the project's root.

        Without a repository or a build file, the root that we found may be too low.
        """
        paths = (f"{folder}/{inner}{name}" for folder in self._folders_above for inner in _INCLUDE_FOLDERS)
        return [portable.normpath(path) for path in paths if os.path.isfile(path)][:1]

    @cached_property
    def _folders_above(self) -> list[str]:
        return [] if project.is_marked_root(self.root) else list(project.ancestors(self.root))[1:-1][:3]

    def code_below(self, folder: str) -> list[str]:
        """Returns the C and C++ files in a folder and in those inside it."""
        suffixes = project.CPP_SUFFIXES | {_C_SUFFIX}
        return [path for path in _inside(self.files, folder) if project.suffix_of(path) in suffixes]

    def code_in(self, folder: str) -> list[str]:
        return [path for path in self.code_below(folder) if project.folder_of(path) == folder]

    def may_include(self, path: str) -> list[str]:
        """Returns the files that include something of that name. For a source file, only those beside it."""
        folder = None if path.lower().endswith(project.HEADER_SUFFIXES) else project.folder_of(path)
        if folder not in self._mentions:
            self._mentions[folder] = _by_included_name(
                self.code_in(folder) if folder else self.code_below(self.root)
            )
        return self._mentions[folder].get(os.fsencode(os.path.basename(path)).lower(), [])
