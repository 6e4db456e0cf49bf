"""Reads a source file, within the size limit and without waiting on a pipe."""

import errno
import os
import stat

from macromigrate.model import MAX_FILE_BYTES, FileError

TOO_LARGE = f"it is larger than the limit of {MAX_FILE_BYTES >> 20} MiB"
BINARY: int = getattr(os, "O_BINARY", 0)
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | BINARY
_NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)


class IsSymlink(Exception):
    """The path is a symbolic link, and the caller did not ask to follow links."""


def read(path: str, follow_symlink: bool = False) -> bytes:
    if not (follow_symlink or _NO_FOLLOW) and os.path.islink(path):  # Windows lacks O_NOFOLLOW.
        raise IsSymlink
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
    """Returns a file's bytes, or none if it cannot be read. The file's own migration reports the error."""
    try:
        return read(path, follow_symlink)
    except (OSError, FileError, IsSymlink):
        return b""
