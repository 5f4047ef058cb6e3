"""The cache folder: its cap, its repair, who may share it, and `opkiln cache`."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from machines import Machine, age, copy_probes, records, write_op
from remotes import wait_until

NO_LOCKS = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>
int flock(int fd, int how) { errno = ENOLCK; return -1; }
int fcntl(int fd, int command, ...) {
  va_list more;
  va_start(more, command);
  if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) return flock(fd, 0);
  return syscall(SYS_fcntl, fd, command, va_arg(more, long));
}
int fcntl64(int fd, int command, ...) __attribute__((alias("fcntl")));
"""


@pytest.fixture
def node(opkiln, tmp_path):
    return Machine(opkiln, tmp_path / "node")


def answer(library):
    return int(re.search(rb"answer=(\d+);", Path(library["path"]).read_bytes())[1])


def isolated(node, set_up, *args, env=(), check=True):
    """Runs opkiln with mounts and a host name of its own, after the shell commands `set_up`."""
    unshare = ["unshare", "--mount", "--uts", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make namespaces")
    env = {**node.env, "OPKILN_DAEMON": "off", **dict(env)}
    script = ["sh", "-ec", f'{set_up}\nexec "$@"', "sh", node.opkiln.exe]
    return node.opkiln.execute(*unshare, *script, *args, env=env, check=check)


def library_of(done):
    return json.loads(done.stdout)["libraries"][0]


def test_ls_stats_and_clear(node, tmp_path):
    first = node.build(write_op(tmp_path, 1, "first"))
    node.build(write_op(tmp_path, 2, "second"))
    assert [entry["name"] for entry in node.json("cache", "ls")["entries"]] == ["second", "first"]
    assert "first" in node("cache", "ls").stdout
    assert "object" in node("cache", "ls", "all").stdout
    stats = node.json("cache", "stats")
    assert (stats["folder"], stats["libraries"]) == (str(node.cache), 2)
    assert stats["max_size"] == 5 << 30
    files = [path for path in node.cache.rglob("*") if path.is_file()]
    assert stats["size"] >= sum(path.stat().st_size for path in files)

    mine = [node.cache / "notes.txt", Path(first["path"]).with_name("mine.so")]
    mine.append(node.cache / "v2" / "records" / "ab" / ("ab" * 32))
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    node("cache", "clear")
    assert {path for path in node.cache.rglob("*") if path.is_file()} == set(mine)


@pytest.mark.parametrize(
    "words", [[], ["tidy"], ["gc", "lots"], ["import"], ["clear", "now"], ["ls", "x"]]
)
def test_wrong_usage(node, words):
    assert node("cache", *words, check=False).returncode == 2


def test_a_wrong_size_is_named(node):
    refused = node("cache", "stats", env={"OPKILN_MAX_SIZE": "big"}, check=False)
    assert refused.returncode == 1 and "OPKILN_MAX_SIZE" in refused.stderr


def test_the_cap_evicts_the_least_recently_used(node, tmp_path):
    def source(name):
        path = tmp_path / f"{name}.cc"
        path.write_text(f"char {name}[4 << 20] = {{1}};\n")
        return path

    used = node.build(source("used"))
    age(node.cache, 1000)
    unused = node.build(source("unused"))
    age(node.cache, 1000)
    cap = node.json("cache", "stats")["size"]
    assert node.build(source("used"))["cache"] == "hit"
    newest = node.build(source("newest"), env={"OPKILN_MAX_SIZE": cap})
    assert node.json("cache", "stats")["size"] <= cap
    assert [os.path.exists(one["path"]) for one in (used, unused, newest)] == [True, False, True]

    assert node.json("cache", "gc", "1K")["spared"] and os.path.exists(newest["path"])
    age(node.cache, 1000)
    node("cache", "gc", "1K")
    assert node.json("cache", "stats")["libraries"] == 0


def test_damage_is_repaired(node, tmp_path):
    source = write_op(tmp_path, 3)
    path = Path(node.build(source)["path"])
    whole = path.read_bytes()
    ((record, _),) = records(node.cache, "library")
    (index,) = node.cache.glob("v1/index-*.sqlite")
    for victim, contents in [(path, whole[:100]), (path, whole[::-1]), (record, b"")]:
        victim.write_bytes(contents)
        library = node.build(source)
        assert library["cache"] == "miss" and Path(library["path"]).read_bytes() == whole
    for damage in (index.unlink, lambda: index.write_bytes(b"junk" * 4096)):
        damage()
        assert node.build(source)["cache"] == "hit"
        assert node.json("cache", "stats")["libraries"] == 1
        assert index.read_bytes().startswith(b"SQLite")

    assert node.json("cache", "verify")["damaged"] == []
    path.write_bytes(whole[:-1])
    found = node("cache", "verify", check=False)
    assert found.returncode == 1 and str(path) in found.stdout
    assert answer(node.build(source)) == 3


def test_a_cache_that_others_can_write_is_refused(node, tmp_path):
    source = write_op(tmp_path, 4)
    node.build(source)
    node.cache.chmod(0o777)
    refused = node("build", source, check=False)
    assert (refused.returncode, refused.stdout) == (1, "") and "chmod" in refused.stderr


def test_a_compiler_is_the_same_from_any_folder_and_beside_any_toolkit(node, tmp_path):
    source = write_op(tmp_path / "three word name", 5)
    for name in ("bin/ptxas", "include/cuda.h", "lib64/empty", "nvvm/libdevice/libdevice.10.bc"):
        (tmp_path / "cuda" / name).parent.mkdir(parents=True)
        (tmp_path / "cuda" / name).touch(0o755)
    toolkit = {"PATH": f"{tmp_path}/cuda/bin:{node.opkiln.env['PATH']}"}
    for options, outcome in [
        ({}, "miss"),
        ({"cwd": source.parent}, "hit"),
        ({"env": toolkit}, "hit"),
    ]:
        for path, _ in records(node.cache, "probe"):
            path.unlink()
        assert node.build(source, **options)["cache"] == outcome


def test_hosts_share_a_folder(node, tmp_path):
    def work(host):
        built = []
        for number in range(3):
            flags = ["build", "--json", tmp_path / str(number) / "op.cc"]
            built.append(library_of(isolated(node, f"hostname {host}", *flags)))
            isolated(node, f"hostname {host}", "cache", "gc", "1K")
        return built

    for number in range(3):
        write_op(tmp_path / str(number), number)
    with ThreadPoolExecutor() as pool:
        for built in pool.map(work, ["alpha", "beta"]):
            assert [answer(library) for library in built] == [0, 1, 2]
    assert {"index-alpha.sqlite", "index-beta.sqlite"} <= set(os.listdir(node.cache / "v1"))
    assert node.json("cache", "verify")["damaged"] == []
    source = write_op(tmp_path / "3", 3)
    isolated(node, "hostname alpha", "build", source)
    assert node.build(source)["cache"] == "hit"


def test_a_file_system_without_locks(node, tmp_path):
    (tmp_path / "no_locks.c").write_text(NO_LOCKS)
    subprocess.run(["cc", "-shared", "-fPIC", "no_locks.c"], cwd=tmp_path, check=True)
    node.env.update(OPKILN_DAEMON="off", LD_PRELOAD=tmp_path / "a.out")
    node.env.update(ASAN_OPTIONS="verify_asan_link_order=0")
    source = write_op(tmp_path, 5)
    assert answer(node.build(source)) == 5
    assert node.build(source)["cache"] == "hit"
    assert node.json("cache", "stats")["libraries"] == 1
    assert not any(path.stat().st_size for path in node.cache.glob("v1/index-*"))
    age(node.cache, 1000)
    assert node.json("cache", "gc", "1K")["size"] == 0


@pytest.mark.parametrize("option", ["ro", "noexec"])
def test_a_home_that_cannot_hold_the_cache(node, tmp_path, option):
    home, spare = tmp_path / "home", tmp_path / "spare"
    home.mkdir()
    spare.mkdir()
    fallback = spare / "opkiln-cache-0"
    copy_probes(node.opkiln, fallback)
    fallback.chmod(0o700)
    env = {"HOME": home, "TMPDIR": spare, "OPKILN_CACHE_DIR": None, "XDG_CACHE_HOME": None}
    mount = f'mount -t tmpfs -o {option} none "$HOME"'
    done = isolated(node, mount, "build", "--json", write_op(tmp_path, 6), env=env)
    assert library_of(done)["path"].startswith(str(fallback)) and answer(library_of(done)) == 6
    assert str(fallback) in done.stderr


def test_a_read_only_cache_serves_hits(node, tmp_path):
    source = write_op(tmp_path, 7)
    path = node.build(source)["path"]
    age(node.cache, 1000)
    mount = 'mount --bind -o ro "$OPKILN_CACHE_DIR" "$OPKILN_CACHE_DIR"'
    env = {"TMPDIR": tmp_path}
    hit = library_of(isolated(node, mount, "build", "--json", source, env=env))
    assert (hit["cache"], hit["path"]) == ("hit", path)
    missed = isolated(node, mount, "build", "--json", write_op(tmp_path, 8), env=env)
    assert answer(library_of(missed)) == 8 and "read-only" in missed.stderr


def test_a_full_disk(node, tmp_path):
    seed = shutil.copytree(node.cache, tmp_path / "seed")
    source = write_op(tmp_path, 9)
    script = f"""
        mount -t tmpfs -o size=16m,mode=755 none "$OPKILN_CACHE_DIR"
        for free in 0 8 24; do
          cp -R '{seed}/.' "$OPKILN_CACHE_DIR"
          cat /dev/zero >"$OPKILN_CACHE_DIR/filler" 2>/dev/null || true
          truncate -s -${{free}}K "$OPKILN_CACHE_DIR/filler"
          "$1" build '{source}' >&2 && exit 1
          rm "$OPKILN_CACHE_DIR/filler"
        done
        "$1" cache verify >&2
        cp "$("$1" build '{source}')" '{tmp_path}/op.so'"""
    done = isolated(node, script, "--version")
    assert done.stderr.count("No space left") >= 3
    assert answer({"path": str(tmp_path / "op.so")}) == 9


def test_the_advice_for_a_full_disk_makes_room(rig):
    """The cache is far below its limit, and every entry was used a moment ago."""
    script = r"""
      mount -t tmpfs -o size=4m,mode=755 none "$OPKILN_CACHE_DIR" || exit
      for number in 1 2 3; do
        echo "char table[40000] = {$number};" >op.cc
        "$0" build op.cc || exit
      done
      cat /dev/zero >"$OPKILN_CACHE_DIR/filler"
      echo "int other;" >op.cc
      "$0" build op.cc 2>said
      "$0" cache gc >gc
      advice=$(sed -n 's/^[^`]*fix[^`]*`opkiln \([^`]*\)`.*/\1/p' said)
      "$0" $advice && "$0" build op.cc
    """
    rig.cache.mkdir()
    done = rig.in_namespace(script, env={"OPKILN_DAEMON": "off"}, check=False)
    said = (rig.project / "said").read_text()
    assert "No space left" in said
    assert done.returncode == 0, said + done.stderr
    assert "opkiln cache clear" in (rig.project / "gc").read_text()


def test_a_tool_that_finds_the_disk_full_gets_the_same_advice(rig):
    said = rig("explain", "-", input="ld: error: No space left on device", check=False).stdout
    assert "`opkiln cache clear`" in said


def test_a_hit_stops_looking_at_headers_and_still_sees_an_edit(fresh, opkiln, tmp_path):
    if subprocess.check_output(["stat", "-fc%T", "/", tmp_path]).split() != [b"ext2/ext3"] * 2:
        pytest.skip("the headers are not on ext4, so they may not be watched")
    copy_probes(opkiln, fresh.cache)
    (tmp_path / "include").mkdir()
    header = tmp_path / "include" / "number.h"
    header.write_text('#define ANSWER "answer=1;"\n')
    source = write_op(tmp_path / "op", 0)
    source.write_text("#include <vector>\n#include <number.h>\nconst char *answer = ANSWER;")

    def build():
        return fresh.build(source, env={"CPATH": header.parent})[0]

    def examined():
        return json.loads(fresh("cache", "stats", "--json").stdout)["inputs_examined"]

    def hits_without_looking():
        before = examined()
        assert build()["cache"] == "hit"
        return examined() == before

    assert answer(build()) == 1
    assert not hits_without_looking()
    wait_until(hits_without_looking)
    header.write_text('#define ANSWER "answer=2;"\n')
    assert answer(build()) == 2
