"""Reads a source file, and replaces it whole or not at all."""

import errno
import io
import os
import stat
import sys
import time
from contextlib import suppress
from zlib import crc32

from macromigrate.model import MAX_FILE_BYTES, FileError
from macromigrate.steps import Steps

if sys.platform != "win32":
    import fcntl

_CHANGED = "it changed during the run, so it was not overwritten; run again"
TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
_LOCK_SECONDS = 0.001
_BINARY: int = getattr(os, "O_BINARY", 0)
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | _BINARY  # Never wait on a pipe.
_CREATE_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY
_NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)


class IsSymlink(Exception):
    pass


def read(path: str, follow_symlink: bool = False) -> bytes:
    try:
        descriptor = os.open(path, _READ_FLAGS if follow_symlink else _READ_FLAGS | _NO_FOLLOW)
    except OSError as error:
        raise IsSymlink if error.errno == errno.ELOOP and not follow_symlink else error from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise FileError("it is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise FileError(TOO_LARGE)
        return os.read(descriptor, status.st_size + 1)
    finally:
        os.close(descriptor)


def read_or_nothing(path: str, follow_symlink: bool = False) -> bytes:
    """For a second look at a file. If it cannot be read, its own migration says so."""
    try:
        return read(path, follow_symlink)
    except (OSError, FileError, IsSymlink):
        return b""


def replacement(path: str, old: bytes, new: bytes) -> Steps[None]:
    """Write `new`, provided that the file still holds `old`."""
    folder, separator, name = path.rpartition(os.sep)
    # Always the same name, so that the next run clears what a killed one left.
    temporary = f"{folder}{separator}.{name[:40]}.{crc32(os.fsencode(name)):x}.macromigrate-tmp"
    with open(path, "rb", buffering=0) as original:
        while not _lock(original.fileno()):
            # To wait outright could be for ever, as the rest of the batch holds locks too.
            time.sleep(_LOCK_SECONDS)
            yield None
        status = os.fstat(original.fileno())
        if not _still_holds(path, old, new):
            return
        if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
            raise FileError("it is read-only")
        try:
            _write_like(temporary, new, status)
            yield None
            if sys.platform == "win32":
                original.close()
            if _stamp(os.stat(path)) != _stamp(status):
                raise FileError(_CHANGED)
            os.replace(temporary, path)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise
        yield None  # Closing the old file frees its blocks, which takes as long as the rest.


def _lock(descriptor: int) -> bool:
    """False only while another holds it. Some network file systems have no locks."""
    try:
        if sys.platform != "win32":
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _still_holds(path: str, old: bytes, new: bytes) -> bool:
    """False if another run has already written the same."""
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
    with open(descriptor, "wb", io.DEFAULT_BUFFER_SIZE) as file:
        file.write(data)
        file.flush()
        if sys.platform == "win32":
            return
        if (model.st_uid, model.st_gid) != (os.geteuid(), os.getegid()):
            with suppress(PermissionError):
                os.fchown(descriptor, model.st_uid, model.st_gid)
        os.fchmod(descriptor, stat.S_IMODE(model.st_mode))
