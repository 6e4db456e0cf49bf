"""Replaces a file whole or not at all."""

import errno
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
_OTHER_OWNER = "a rewrite by this user would change its owner or group; run it as the file's owner"
# The kernel derives these from a file's contents, so a copy would be wrong.
_SIGNATURES = ("security.ima", "security.evm")
_CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY


def replace_file(path: str, old: bytes, new: bytes) -> None:
    """Writes `new`, provided that the file still holds `old`."""
    folder, separator, name = path.rpartition("/")
    # The name is always the same, so that the next run clears what a killed one left.
    temporary = f"{folder}{separator}.{name[:40]}.{crc32(os.fsencode(name)):x}.macromigrate-tmp"
    with open(path, "rb", buffering=0) as original:
        _lock(original.fileno())
        status = os.fstat(original.fileno())
        if not _still_holds(path, old, new):
            return
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise FileError("it is read-only")
        try:
            _write_like(temporary, new, original.fileno())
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
    """Waits for any other run that is writing the same file."""
    if sys.platform != "win32":
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _still_holds(path: str, old: bytes, new: bytes) -> bool:
    """Returns True if the file holds `old`, and False if it holds `new`. Anything else is an error."""
    try:
        now = read(path)
    except IsSymlink:
        raise FileError(_CHANGED) from None
    if now not in (old, new):
        raise FileError(_CHANGED)
    return now == old


def _write_like(path: str, data: bytes, original: int) -> None:
    """Writes a new file with the owner and the permissions of the open file `original`."""
    try:
        descriptor = os.open(path, _CREATE_FLAGS, 0o600)
    except FileExistsError:
        os.unlink(path)
        descriptor = os.open(path, _CREATE_FLAGS, 0o600)
    with open(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        if sys.platform != "win32":
            wanted, given = os.fstat(original), os.fstat(descriptor)
            if (wanted.st_uid, wanted.st_gid) != (given.st_uid, given.st_gid):
                try:
                    os.fchown(descriptor, wanted.st_uid, wanted.st_gid)
                except PermissionError:
                    raise FileError(_OTHER_OWNER) from None
            if sys.platform == "linux":
                _copy_attributes(original, descriptor)
            os.fchmod(descriptor, stat.S_IMODE(wanted.st_mode))


def _copy_attributes(original: int, copy: int) -> None:
    """Copies the extended attributes, such as an ACL, and removes any that the copy got from its folder."""
    wanted, given = _attributes(original), _attributes(copy)
    try:
        for name in given.keys() - wanted.keys():
            os.removexattr(copy, name)
        for name, value in wanted.items() - given.items():
            os.setxattr(copy, name, value)
    except OSError as error:
        raise FileError(f"its ACL or extended attributes cannot be kept: {error.strerror}") from None


def _attributes(descriptor: int) -> dict[str, bytes]:
    try:
        names = os.listxattr(descriptor)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return {}
    return {name: os.getxattr(descriptor, name) for name in names if name not in _SIGNATURES}
