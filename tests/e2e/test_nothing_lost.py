"""No crash or damage yields a partial library, and the next request repairs it."""

import json
import random
import shutil
import signal
from pathlib import Path

import pytest

from faulting import compile_faults, cut, flip
from rig import CXX, source, write

KILLS = 100
PRIVATE = {"OPKILN_DAEMON": "off"}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    """The environment that gives the daemon a fault; see faults.c."""
    library = compile_faults(tmp_path_factory.mktemp("faults"))
    return lambda kind, **more: {**PRIVATE, "LD_PRELOAD": library, "FAULT": kind, **more}


@pytest.fixture(autouse=True)
def op(rig):
    rig.write("op.cc", source(7))


def built(rig, *args, **options):
    return Path(rig("build", "op.cc", *args, **options).stdout.strip())


def points(rig, faults, count):
    """Yields `count` seeded numbers of calls within a first build, on an empty cache each time."""
    tally = rig.folder / "tally"
    built(rig, "-o", "out.so", env=faults("kill", FAULT_TALLY=tally))
    calls = list(range(1, tally.stat().st_size + 1))
    assert len(calls) > 20
    chosen = random.Random(1).sample(calls, len(calls)) * count
    for point in chosen[:count]:
        shutil.rmtree(rig.cache, ignore_errors=True)
        yield point


def test_kills_at_seeded_points(rig, faults):
    rig.env["CXX"] = CXX
    whole = built(rig, env=PRIVATE).read_bytes()
    assert rig.result(env=PRIVATE) == (7, "hit")
    shutil.rmtree(rig.cache)
    kills, wanted = 0, 10 if rig.sanitized else KILLS
    for point in points(rig, faults, 2 * wanted):
        done = rig(
            "build", "op.cc", "-o", "out.so", env=faults("kill", FAULT_AT=point), check=False
        )
        assert done.returncode in (0, -signal.SIGKILL), (point, done.stderr)
        rig.assert_blobs_are_intact()
        assert (rig.project / "out.so").read_bytes() == whole, point
        assert built(rig).read_bytes() == whole, point
        rig.settle()
        kills += done.returncode != 0
        if kills == wanted:
            break
    assert kills == wanted


def test_a_disk_that_fills_at_seeded_points(rig, faults):
    rig.env["CXX"] = CXX
    whole = built(rig, env=PRIVATE).read_bytes()
    shutil.rmtree(rig.cache)
    refusals = 0
    for point in points(rig, faults, 6 if rig.sanitized else 20):
        done = rig("build", "op.cc", "--json", env=faults("full", FAULT_AT=point), check=False)
        answer = json.loads(done.stdout)
        if done.returncode:
            assert answer["error"]["kind"] == "cache", (point, answer)
            assert "No space left" in answer["error"]["message"] and answer["error"]["fix"]
            refusals += 1
        else:
            assert Path(answer["libraries"][0]["path"]).read_bytes() == whole, point
        rig.assert_blobs_are_intact()
        assert built(rig).read_bytes() == whole, point
        rig.settle()
    assert refusals


def test_a_compilers_disk_error_is_not_blamed_on_the_compiler(rig):
    fails = (
        'case " $* " in *" -c "*) echo "cc1plus: error: a.s: Input/output error" >&2; exit 1; esac'
    )
    cxx = write(rig.folder / "cxx", f'#!/bin/sh\n{fails}\nexec {CXX} "$@"\n', 0o755)
    rig.write("op.cc", source(1))
    error = rig.error("op.cc", "--cxx", cxx)
    assert error["kind"] == "cache" and "check the disk" in error["fix"]


def test_a_disk_that_is_really_full(rig):
    script = """
      mount -t tmpfs -o size=2m,mode=755 none "$OPKILN_CACHE_DIR" || exit
      for room in 0 8 16 24 32 48 64; do
        rm -rf "$OPKILN_CACHE_DIR"/*
        head -c $((2048 - room))k /dev/zero >"$OPKILN_CACHE_DIR/filler"
        "$0" build op.cc --json
        rm "$OPKILN_CACHE_DIR/filler"
        "$0" build op.cc -o "out$room.so" >&2 || exit
      done
    """
    rig.cache.mkdir()
    answers = rig.in_namespace(script, env=PRIVATE).stdout.splitlines()
    errors = [json.loads(answer)["error"] for answer in answers if '"error"' in answer]
    assert errors and all("space" in error["message"] for error in errors), errors
    assert [rig.load(path) for path in rig.project.glob("out*.so")] == [7] * 7


@pytest.mark.parametrize("damage", [cut, flip, Path.unlink])
@pytest.mark.parametrize("pattern", ["blobs/**/*.so", "blobs/**/*", "records/**/*", "**/*"])
def test_damaged_entries_are_rebuilt(rig, pattern, damage):
    built(rig)
    rig.settle()
    files = [path for path in rig.cache.glob(f"v1/{pattern}") if path.is_file()]
    assert files
    for path in files:
        damage(path)
    assert rig.result() == (7, "miss")
    assert rig.result() == (7, "hit")


@pytest.mark.parametrize("damage", [cut, flip, Path.unlink])
def test_a_damaged_index_loses_nothing(rig, damage):
    built(rig)
    listed = rig("cache", "ls").stdout
    (index,) = [path for path in rig.cache.glob("v1/**/*.sqlite*") if path.is_file()]
    damage(index)
    assert rig.result() == (7, "hit")
    assert len(rig("cache", "ls").stdout.splitlines()) == len(listed.splitlines())
    assert json.loads(rig("cache", "stats", "--json").stdout)["libraries"] == 1


@pytest.mark.parametrize("fault", ["host", "locks"])
def test_daemons_share_one_cache_folder(rig, faults, fault):
    """Those with the fault are on another host, or find that the file system has no locks."""
    rig.hold("after-link")
    builds = [(n % 2, [PRIVATE, faults(fault)][n // 2 % 2]) for n in range(6)]
    rig.write("op.cc", source("V"))
    clients = [rig.start(f"-DV={value}", env=env) for value, env in builds]
    rig.held("after-link", len(clients))
    rig("cache", "gc", env=faults(fault))
    rig.release("after-link")
    assert [rig.load(rig.finish(client)) for client in clients] == [value for value, _ in builds]
    rig.assert_blobs_are_intact()
    for value, env in builds[:4]:
        assert rig.result(f"-DV={value}", env=env) == (value, "hit")


def test_another_versions_store_is_left_alone(rig):
    foreign = rig.cache / "v99/blobs/00" / ("0" * 64)
    foreign.parent.mkdir(parents=True)
    foreign.write_text("of a later format")
    assert rig.result() == (7, "miss")
    for verb in ("verify", "gc", "clear"):
        rig("cache", verb, env={"OPKILN_MAX_SIZE": "1M"})
    assert foreign.read_text() == "of a later format"


def test_two_builds_of_opkiln_share_a_socket_and_a_cache(rig):
    """The other build is this one with another identity written into its programs."""
    assert rig.result() == (7, "miss")
    before = rig.status()
    other = rig.copy_programs(lambda code: code.replace(before["build"].encode(), b"0" * 16))
    path = rig.execute(other / "opkiln", "build", "op.cc").stdout.strip()
    assert rig.load(path) == 7 and rig.status()["requests"] == before["requests"]
    assert rig.result() == (7, "hit")
