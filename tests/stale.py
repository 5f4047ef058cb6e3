"""Edits and checks for the tests of cache invalidation, which use rig.py."""

import os

from rig import CXX

SETTLING_SECONDS = 2.1  # the daemon remembers a file's digest only once it is this old


def rewrite_unseen(path, old, new):
    """An edit that keeps the inode, the size and the mtime."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def built_once(rig, value, *args, **options):
    assert rig.result(*args, **options) == (value, "miss")
    assert rig.result(*args, **options) == (value, "hit")


def archive(rig, name, value, thin=False):
    """An archive in the project whose part() returns `value`. Its member is in the folder above."""
    path = rig.project / name
    path.parent.mkdir(exist_ok=True)
    part = rig.write("part.cpp", f"int part() {{ return {value}; }}\n")
    rig.execute(CXX, "-fPIC", "-c", part)
    rig.execute("ar", "rcsDT" if thin else "rcsD", name, "part.o")
    return path
