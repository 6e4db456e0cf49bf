"""Finds where a project begins, and what is in it."""

import os
from collections.abc import Callable, Iterator
from functools import cache

from macromigrate.config import portable
from macromigrate.model import UsageError
from macromigrate.text.reading import read_or_nothing

# These are often included in the middle of a file.
FRAGMENT_SUFFIXES = (".inl", ".ipp", ".tpp", ".tcc", ".txx", ".inc")
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", *FRAGMENT_SUFFIXES)
_UNIT_SUFFIXES = ".cc .cpp .cxx .c++ .cppm .ccm .cxxm .ixx .cu .kps .xpu .hip .mm".split()
CPP_SUFFIXES = frozenset((*_UNIT_SUFFIXES, *HEADER_SUFFIXES))
PYTHON_SUFFIXES = (".py", ".pyw")
SUFFIXES = CPP_SUFFIXES.union(PYTHON_SUFFIXES)
_MARKERS = (
    "macromigrate.toml", "pyproject.toml", "setup.py", "CMakeLists.txt", "WORKSPACE", "MODULE.bazel",
    "meson.build", "Makefile", "configure.ac", ".git",
)  # fmt: skip
_NEVER_ENTERED = frozenset({".git", ".hg", ".svn", "__pycache__"})


def suffix_of(path: str) -> str:
    return path[path.rfind(".") :].lower()


def folder_of(path: str) -> str:
    """Returns the folder of a normalized absolute path, at a fraction of the cost of `os.path.dirname`."""
    folder = path.rpartition("/")[0]
    return folder if "/" in folder else f"{folder}/"  # The top folder is `/` or `C:/`.


def is_python(path: str) -> bool:
    return suffix_of(path) in PYTHON_SUFFIXES


def require_source_name(path: str) -> None:
    if suffix_of(path) not in SUFFIXES:
        raise UsageError(f"{path}: the suffix must be one of {' '.join(sorted(SUFFIXES))}")


def ancestors(folder: str) -> Iterator[str]:
    """Yields the folder itself, and then each one above it."""
    while True:
        yield folder
        folder, name = os.path.split(folder)
        if not name:
            return


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(portable.join(folder, ""))


def is_repository(folder: str) -> bool:
    """Says whether the folder is the top of a clone, a worktree or a submodule."""
    marker = f"{folder}/.git"
    if not os.access(marker, os.F_OK):
        return False
    if os.path.isdir(marker):
        return os.path.lexists(f"{marker}/HEAD") or not os.access(marker, os.X_OK)
    # A source archive keeps a submodule's `gitdir: ../.git/modules/lib`, but not what it points to.
    target = os.fsdecode(read_or_nothing(marker, follow_symlink=True)).removeprefix("gitdir:").strip()
    return os.path.isabs(target) or os.path.exists(f"{folder}/{target}")


def repository_of(folder: str) -> str | None:
    return next(filter(is_repository, ancestors(folder)), None)


def path_in_repository(path: str) -> str:
    """Returns the path as a code host knows it. A submodule's file is named from the outer repository."""
    whole = portable.abspath(path)
    top = repository_of(portable.getcwd())
    if not (top and is_inside(whole, top)):
        top = repository_of(folder_of(whole))
    return portable.relpath(whole, top) if top else path


@cache
def _shared_folders() -> set[str]:
    """Returns the folders that hold many projects, and so are the root of none."""
    temporary = (portable.realpath(os.environ[name]) for name in ("TMPDIR", "TEMP") if os.environ.get(name))
    return {*ancestors(portable.normpath(os.path.expanduser("~"))), "/tmp", *temporary}


def is_marked_root(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}/{marker}") for marker in _MARKERS)


def root_of(folder: str) -> str:
    """Returns the repository, or else the outermost folder with a build file, or else the working folder."""
    if repository := repository_of(folder):
        return repository
    above = [candidate for candidate in ancestors(folder) if candidate not in _shared_folders()]
    if marked := next(filter(is_marked_root, reversed(above)), None):
        return marked
    here = portable.getcwd()
    return here if here in above else folder


def walk(
    folder: str,
    enter: Callable[[os.DirEntry[str]], bool],
    on_error: Callable[[str, OSError], None] | None = None,
) -> Iterator[os.DirEntry[str]]:
    """Yields everything but the folders below `folder`. A symlink to a folder is never followed."""
    pending = [folder]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder.rstrip("/") + "/") as listing:  # Else Windows would add a backslash.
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
