"""A stand-in for the file system, in which trials are compiled. The user's tree is never touched.

Each folder of the project is real in it and each file a symlink, so that `#include "../x.h"` stays inside.
"""

import os
from contextlib import suppress

from macromigrate import project


class Shadow:
    def __init__(self, base: str, roots: set[str]) -> None:
        self.base = base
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
        if not project.is_inside(os.path.realpath(os.path.dirname(self.base + path)), self.base):
            return  # Behind a link to the real tree. The file then counts as not compiled.
        with suppress(FileNotFoundError):
            os.unlink(self.base + path)
        with open(self.base + path, "xb") as file:
            file.write(data)

    def original(self, path: str) -> str:
        """The project's own path for one that a compiler printed."""
        return os.path.realpath(path).removeprefix(self.base)
