"""Mirrors the file system, so that trials can be compiled. The user's tree is never touched.

It is a temporary folder that repeats the project's absolute path: `/src/a.h` is `BASE/src/a.h`. Each folder
is a real one and each file a symlink to the original, so that `#include "../x.h"` stays inside.
On Windows a symlink needs a privilege, so there the project is copied, and what lies around it is left out.
"""

import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress

from macromigrate.config import portable, project
from macromigrate.text import reading

_PRECOMPILED = (".gch", ".pch")  # They hold the headers as they were.
_NOT_WORTH_COPYING = (".o", ".obj", ".a", ".lib", ".dll", ".exe", ".pdb", ".ilk")
_QUOTED_INCLUDE = re.compile(rb'#\s*include\s*"(?P<header>[^"\n]*)"')  # #include "/src/a.h"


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
            os.makedirs(self._inside(folder), exist_ok=True)
        for folder in above.difference(outermost):
            with suppress(OSError):  # A folder above the project may not be listable.
                for name in os.listdir(folder):
                    if (path := portable.join(folder, name)) not in above:
                        self._link(path, path)
        for root in outermost:
            for entry in project.walk(root, self._add_folder):
                if not entry.name.endswith(_PRECOMPILED):
                    self._add_file(entry)

    def _inside(self, path: str) -> str:
        return portable.below(self.base, path)

    def original(self, path: str) -> str:
        """Returns the real path for one in the mirror. Any other is returned as it is."""
        outside = path.removeprefix(self.base)
        if sys.platform != "win32" or outside == path:
            return outside
        drive, _, rest = outside[1:].partition("/")
        return f"{drive}:/{rest}" if len(drive) == 1 else f"/{outside}"

    def _link(self, path: str, target: str) -> None:
        if sys.platform != "win32":
            os.symlink(target, self._inside(path))

    def _add_file(self, file: os.DirEntry[str]) -> None:
        if sys.platform != "win32":
            self._link(
                file.path, self._inside(portable.realpath(file.path)) if file.is_symlink() else file.path
            )
        elif not file.name.endswith(_NOT_WORTH_COPYING):
            with suppress(OSError):  # What we cannot read, neither can the compiler.
                shutil.copyfile(file.path, self._inside(file.path))

    def _add_folder(self, folder: os.DirEntry[str]) -> bool:
        """Mirrors a folder, and says whether its contents are to be mirrored one by one."""
        if project.is_virtual_environment(folder.path) or project.is_inside(self.base, folder.path):
            self._link(folder.path, folder.path)
            return False
        os.mkdir(self._inside(folder.path))
        return True

    def put(self, path: str, data: bytes) -> None:
        """Makes `data` the mirror's version of a file."""
        inside = self._inside(path)
        if not project.is_inside(portable.realpath(os.path.dirname(inside)), self.base):
            return  # It is behind a link to the real tree, and so counts as not compiled.
        with suppress(FileNotFoundError):
            os.unlink(inside)
        self._trials.add(path)
        with open(inside, "xb") as file:
            file.write(data)

    def redirect(self, path: str) -> str:
        """Returns the path to give a compiler. CMake's generated files include by absolute path."""
        text = b"" if os.path.isdir(path) or path in self._trials else reading.read_or_nothing(path)
        headers = _QUOTED_INCLUDE.findall(text)
        if not (headers and all(map(os.path.isabs, headers))):
            return self._mirrored(path)
        handle, copy = tempfile.mkstemp(os.path.splitext(path)[1], dir=os.path.dirname(self.base))
        with open(handle, "wb") as file:
            file.write(_QUOTED_INCLUDE.sub(self._redirected_include, text))
        return portable.with_slashes(copy)

    def _redirected_include(self, include: re.Match[bytes]) -> bytes:
        return b'#include "%s"' % os.fsencode(self._mirrored(os.fsdecode(include["header"])))

    def _mirrored(self, path: str) -> str:
        return self._inside(path) if os.path.lexists(self._inside(path)) else path
