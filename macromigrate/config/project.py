"""Where a project begins, and what is in it."""

import os
from collections.abc import Callable, Iterator
from functools import cache

from macromigrate.model import UsageError

CPP_SUFFIXES = frozenset((".cc .cpp .cxx .h .hh .hpp .hxx .inl .cu .cuh .kps .xpu .hip .mm").split())
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl")
SUFFIXES = CPP_SUFFIXES | {".py"}
_MARKERS = (
    "macromigrate.toml", "pyproject.toml", "setup.py", "CMakeLists.txt", "WORKSPACE", "MODULE.bazel",
    "meson.build", "Makefile", "configure.ac", ".git",
)  # fmt: skip
_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", "__pycache__"})


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def folder_of(path: str) -> str:
    """For a normalized absolute path, at a fraction of the cost of `os.path.dirname`."""
    return path.rpartition(os.sep)[0] or os.sep


def is_python(path: str) -> bool:
    return path[-3:].lower() == ".py"


def require_source_name(path: str) -> None:
    if suffix_of(path) not in SUFFIXES:
        raise UsageError(f"{path}: the suffix must be one of {' '.join(sorted(SUFFIXES))}")


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, then each one above it."""
    while True:
        yield folder
        folder, name = os.path.split(folder)
        if not name:
            return


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def repository_of(folder: str) -> str | None:
    return next((above for above in ancestors(folder) if os.path.lexists(os.path.join(above, ".git"))), None)


@cache
def _shared_folders() -> set[str]:
    """Folders that hold many projects, and so are the root of none."""
    return {*ancestors(os.path.expanduser("~")), "/tmp", os.environ.get("TMPDIR", "").rstrip("/")}


def is_marked_root(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, marker)) for marker in _MARKERS)


def root_of(folder: str) -> str:
    """The repository, else the outermost folder with a build file, else the working folder if above."""
    if repository := repository_of(folder):
        return repository
    above = [candidate for candidate in ancestors(folder) if candidate not in _shared_folders()]
    if marked := next(filter(is_marked_root, reversed(above)), None):
        return marked
    return os.getcwd() if os.getcwd() in above else folder


def walk(
    folder: str,
    enter: Callable[[os.DirEntry[str]], bool],
    on_error: Callable[[str, OSError], None] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """Everything but folders below `folder`. A symlink to a folder is never followed."""
    pending = [folder]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            if on_error:
                on_error(folder, error)
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif entry.name not in _NEVER_ENTERED and enter(entry):
                pending.append(entry.path)


def is_virtual_environment(folder: str) -> bool:
    return os.access(f"{folder}/pyvenv.cfg", os.F_OK) or os.access(f"{folder}/conda-meta", os.F_OK)
