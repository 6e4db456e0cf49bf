"""Replaces a file whole or not at all."""

import os
import stat
import sys
from contextlib import suppress
from zlib import crc32

from macromigrate.model import FileError
from macromigrate.text.reading import BINARY, IsSymlink, read

if sys.platform != "win32":
    import fcntl

_CHANGED = "it changed during the run, so it was not overwritten; run again"
_CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY


def replace_file(path: str, old: bytes, new: bytes) -> None:
    """Write `new`, provided that the file still holds `old`."""
    folder, separator, name = path.rpartition(os.sep)
    # Always the same name, so that the next run clears what a killed one left.
    temporary = f"{folder}{separator}.{name[:40]}.{crc32(os.fsencode(name)):x}.macromigrate-tmp"
    with open(path, "rb", buffering=0) as original:
        _lock(original.fileno())
        status = os.fstat(original.fileno())
        if not _still_holds(path, old, new):
            return
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise FileError("it is read-only")
        try:
            _write_like(temporary, new, status)
            if sys.platform == "win32":
                original.close()
            if _stamp(os.stat(path)) != _stamp(status):
                raise FileError(_CHANGED)
            os.replace(temporary, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise


def _lock(descriptor: int) -> None:
    """Wait for any other run that is writing the same file."""
    if sys.platform != "win32":
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _still_holds(path: str, old: bytes, new: bytes) -> bool:
    """True if the file holds `old`, and False if another run has already written `new`. Else an error."""
    try:
        now = read(path)
    except IsSymlink:
        raise FileError(_CHANGED) from None
    if now not in (old, new):
        raise FileError(_CHANGED)
    return now == old


def _write_like(path: str, data: bytes, model: os.stat_result) -> None:
    try:
        descriptor = os.open(path, _CREATE_FLAGS, 0o600)
    except FileExistsError:
        os.unlink(path)
        descriptor = os.open(path, _CREATE_FLAGS, 0o600)
    with open(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        if sys.platform == "win32":
            return
        if (model.st_uid, model.st_gid) != (os.geteuid(), os.getegid()):
            with suppress(PermissionError):
                os.fchown(descriptor, model.st_uid, model.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(model.st_mode))
