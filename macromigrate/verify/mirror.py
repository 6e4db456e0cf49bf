"""A stand-in for the file system, in which trials are compiled. The user's tree is never touched.

It is a temporary folder that repeats the project's absolute path: `/src/a.h` is `BASE/src/a.h`. Each folder
is a real one and each file a symlink to the original, so that `#include "../x.h"` stays inside.
"""

import os
import re
import tempfile
from contextlib import suppress

from macromigrate.config import project
from macromigrate.text import reading


class Mirror:
    def __init__(self, base: str, roots: set[str]) -> None:
        self.base = base
        self._trials: set[str] = set()
        outermost = [
            root
            for root in roots
            if not any(root != other and project.is_inside(root, other) for other in roots)
        ]
        above = {folder for root in outermost for folder in project.ancestors(root)}
        for folder in above:
            os.makedirs(base + folder, exist_ok=True)
        for folder in above.difference(outermost):
            with suppress(OSError):  # A folder above the project may not be listable.
                for name in os.listdir(folder):
                    if (path := os.path.join(folder, name)) not in above:
                        os.symlink(path, base + path)
        for root in outermost:
            for entry in project.walk(root, self._mirror):
                if not entry.name.endswith((".gch", ".pch")):  # They hold the headers as they were.
                    target = base + os.path.realpath(entry.path) if entry.is_symlink() else entry.path
                    os.symlink(target, base + entry.path)

    def _mirror(self, folder: os.DirEntry[str]) -> bool:
        if project.is_virtual_environment(folder.path) or project.is_inside(self.base, folder.path):
            os.symlink(folder.path, self.base + folder.path)
            return False
        os.mkdir(self.base + folder.path)
        return True

    def put(self, path: str, data: bytes) -> None:
        """Make `data` the mirror's version of a file."""
        if not project.is_inside(os.path.realpath(os.path.dirname(self.base + path)), self.base):
            return  # Behind a link to the real tree. The file then counts as not compiled.
        with suppress(FileNotFoundError):
            os.unlink(self.base + path)
        self._trials.add(self.base + path)
        with open(self.base + path, "xb") as file:
            file.write(data)

    def redirect(self, path: str) -> str:
        """The path to give a compiler. CMake's unity and precompiled headers include by absolute path."""
        text = reading.read_or_nothing(path) if not os.path.isdir(path) else b""
        includes = re.findall(rb'#\s*include\s*"(.)', text)
        if not includes or set(includes) != {b"/"} or self.base + path in self._trials:
            return self.base + path
        handle, copy = tempfile.mkstemp(os.path.splitext(path)[1], dir=os.path.dirname(self.base))
        with open(handle, "wb") as file:
            file.write(re.sub(rb'#\s*include\s*"', lambda start: start[0] + os.fsencode(self.base), text))
        return copy
