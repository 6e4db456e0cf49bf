"""A rewritten file can be read and written by exactly those who could before."""

import multiprocessing
import os
import struct
from concurrent.futures import ProcessPoolExecutor
from tempfile import TemporaryDirectory

import pytest
from support import ONE_CHECK, becomes, require, run, tree, write

from macromigrate import migrate_paths

OWNER, MEMBER, TEAM = 1001, 1002, 2000
ANYONE = 0xFFFFFFFF
# As Linux stores `user::rw- user:1002:rw- group::--- mask::rw- other::---`.
ACL = struct.pack("<I", 2) + b"".join(
    struct.pack("<HHI", *entry)
    for entry in [(1, 6, ANYONE), (2, 6, MEMBER), (4, 0, ANYONE), (16, 6, ANYONE), (32, 0, ANYONE)]
)


def access(name):
    status = os.stat(name)
    attributes = {attribute: os.getxattr(name, attribute) for attribute in os.listxattr(name)}
    return status.st_uid, status.st_gid, status.st_mode, attributes


@pytest.mark.parametrize(
    ("holder", "attribute", "value"),
    [
        ("a.cc", "system.posix_acl_access", ACL),
        ("a.cc", "user.origin", b"reviewed"),
        (".", "system.posix_acl_default", ACL),
    ],
    ids=["acl", "attribute", "folder's acl"],
)
def test_acls_and_extended_attributes_are_neither_lost_nor_gained(holder, attribute, value):
    write({"a.cc": ONE_CHECK})
    os.setxattr(holder, attribute, value)
    before = access("a.cc")
    assert run("apply").returncode == 0
    assert (access("a.cc"), tree()) == (before, {"a.cc": becomes(ONE_CHECK).encode()})


@pytest.fixture
def shared():
    """A file of OWNER's that all of TEAM may write. Others cannot enter pytest's folders, so it is elsewhere."""
    require(os.geteuid() == 0, "root, to act as other users")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        write({"a.cc": ONE_CHECK})
        for name, mode in ((".", 0o775), ("a.cc", 0o664)):
            os.chown(name, OWNER, TEAM)
            os.chmod(name, mode)
        yield access("a.cc")


def migrated_by(user):
    """The error, if any. A child process does it, since a user cannot become root again."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(become_and_migrate, user).result()


def become_and_migrate(user):
    migrate_paths(["a.cc"])  # Loads all that is needed, while this installation can still be read.
    os.setgroups([TEAM])
    os.setgid(user)
    os.setuid(user)
    return migrate_paths(["a.cc"], write=True)[0].error


@pytest.mark.parametrize("user", [0, OWNER], ids=["root", "owner"])
def test_the_owner_and_group_are_kept(shared, user):
    assert migrated_by(user) is None
    assert (access("a.cc"), tree()) == (shared, {"a.cc": becomes(ONE_CHECK).encode()})


def test_a_member_of_the_group_does_not_take_the_file_over(shared):
    assert "would change its owner" in migrated_by(MEMBER)
    assert (access("a.cc"), tree()) == (shared, {"a.cc": ONE_CHECK.encode()})
