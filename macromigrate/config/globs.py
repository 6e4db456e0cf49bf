"""Matches patterns. One without a slash matches any name, and one with a slash a whole path."""

import fnmatch
import os
import re
from functools import cache

from macromigrate.config import portable


def anchor(pattern: str, folder: str) -> str:
    """Makes a pattern with a slash absolute: `gen/*.cc` in `/src` becomes `/src/gen/*.cc`."""
    pattern = portable.with_slashes(pattern)
    if "/" not in pattern.rstrip("/"):
        return pattern
    pattern = pattern.removeprefix(portable.join(folder, ""))
    escaped = re.sub(r"[*?[]", r"[\g<0>]", folder)
    return portable.normpath(portable.join(escaped, pattern.lstrip("/")))


@cache
def _compiled(patterns: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Returns the expressions that match a file's name, a folder's name, and a whole path."""
    whole = [pattern for pattern in patterns if os.path.isabs(pattern)]
    whole += [pattern.replace("/**/", "/") for pattern in whole]
    names = [pattern for pattern in patterns if not os.path.isabs(pattern)]
    groups = (names, [name.rstrip("/") for name in names], whole + [f"{pattern}/*" for pattern in whole])
    file, folder, path = (re.compile("|".join(map(fnmatch.translate, group)) or "(?!)") for group in groups)
    return file, folder, path


def matches(patterns: tuple[str, ...], path: str, root: str) -> bool:
    """Says whether a path matches any of the patterns.

    A pattern without a slash is tried on the file's name and on the folders below `root`, so that `build`
    does not match all of a project that lies in `/home/build`.
    """
    file, folder, whole = _compiled(patterns)
    *folders, name = path[len(root) :].split("/")
    return bool(file.match(name) or whole.match(path) or any(map(folder.match, filter(None, folders))))
