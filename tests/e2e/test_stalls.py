"""A disk or a resolver that does not answer delays only the request that is waiting for it."""

import json
import os
import signal

import pytest

import remotes
from rig import SANITIZED, lives, source, wait_for, write

# One run is enough, and the sanitizers see what an abandoned transfer still touches.
pytestmark = pytest.mark.parametrize("rig", ["sanitized" if SANITIZED else "plain"], indirect=True)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return remotes.stalls_library(tmp_path_factory.mktemp("stalls"))


@pytest.fixture
def server(rig, library):
    """A remote store that holds op.cc, which the rig's daemon reaches under a name."""
    keys = remotes.key_pair(rig.folder, "lab")
    rig.write("op.cc", source(7))
    rig.write("other.cc", source(8))
    rig.env.update(LD_PRELOAD=library, STALLS=rig.control, OPKILN_REMOTE_TIMEOUT=3000)
    with remotes.mock() as store:
        store.reader = {
            "OPKILN_REMOTE": store.url.replace("127.0.0.1", "store.invalid"),
            "OPKILN_TRUSTED_KEYS": keys.public,
            "OPKILN_CACHE_DIR": rig.folder / "second",
        }
        store.writer = {**store.reader, "OPKILN_SIGNING_KEY": keys.private}
        store.writer["OPKILN_CACHE_DIR"] = rig.cache
        rig.build("op.cc")
        rig("cache", "push", env={**store.writer, "OPKILN_DAEMON": "off"})
        yield store


def stalled(rig, call, subject, *words, env=None):
    """Starts a command, and returns it once the daemon is inside that call."""
    write(rig.control / f"hold-{call}", subject)
    child = rig.spawn(rig.exe, *words, env=env)
    wait_for(lambda: (rig.control / f"held-{call}").exists() or child.poll() is not None)
    assert child.poll() is None, child.stderr.read()
    return child


def assert_others_are_served(rig, waiting, env=None):
    """`status` fails where the loop is stuck, and never turns to a private daemon."""
    before = rig.status()["requests"]
    (library,) = rig.build("other.cc", env=env)
    assert rig.load(library["path"]) == 8
    assert rig.status()["requests"] == before + 1
    assert waiting.poll() is None


@pytest.mark.parametrize(("call", "subject"), [("lookup", "store"), ("write", "memfd:manifest")])
def test_a_download_that_waits(rig, server, call, subject):
    fetch = stalled(rig, call, subject, "build", "op.cc", "--no-build", env=server.reader)
    assert_others_are_served(rig, fetch)
    rig.release(call)
    assert rig.load(rig.finish(fetch)) == 7


def test_an_upload_that_waits_for_its_file(rig, server):
    rig.build("other.cc")
    server.files.clear()
    push = stalled(rig, "read", "memfd:manifest", "cache", "push", "op", env=server.writer)
    rig("cache", "push", "other", env=server.writer)
    assert rig.status()["active"] and push.poll() is None
    rig.release("read")
    assert "1 library" in rig.finish(push)


@pytest.mark.parametrize(("call", "subject"), [("lookup", "store"), ("write", "memfd:manifest")])
def test_a_stalled_transfer_times_out_and_is_cancelled(rig, server, call, subject):
    hurried = {**server.reader, "OPKILN_REMOTE_TIMEOUT": 1}
    build = stalled(rig, call, subject, "build", "op.cc", env=hurried)
    path, said = build.communicate()
    assert rig.load(path.strip()) == 7
    assert {"lookup": "host's name timed out", "write": "stalled on this machine"}[call] in said

    (rig.control / f"held-{call}").unlink()
    patient = {**server.reader, "OPKILN_CACHE_DIR": rig.folder / "third"}
    stalled(rig, call, subject, "build", "op.cc", env=patient).kill()
    wait_for(lambda: not rig.status()["active"])
    daemon = rig.status()["pid"]
    rig("stop")
    wait_for(lambda: not lives(daemon))


def test_a_signal_ends_a_daemon_whose_upload_waits_for_the_resolver(rig, server):
    rig("stop")
    daemon = rig.spawn(rig.daemon)
    wait_for(lambda: rig.status().get("pid") == daemon.pid)
    write(rig.control / "hold-lookup", "store")
    rig.build("other.cc", env={**server.writer, "OPKILN_TRUSTED_KEYS": None})
    wait_for((rig.control / "held-lookup").exists)
    os.kill(daemon.pid, signal.SIGTERM)
    os.kill(daemon.pid, signal.SIGINT)
    wait_for(lambda: daemon.poll() is not None)
    assert daemon.returncode == 0, daemon.stderr.read()


def test_a_record_that_is_being_flushed(rig, server):
    build = stalled(rig, "sync", "/records/", "build", "op.cc", "-DAGAIN")
    assert_others_are_served(rig, build)
    rig.release("sync")
    assert rig.load(rig.finish(build)) == 7


def test_a_sweep_that_waits(rig, server):
    clear = stalled(rig, "unlink", str(rig.cache), "cache", "clear")
    assert_others_are_served(rig, clear)
    elsewhere = {"OPKILN_CACHE_DIR": rig.folder / "second"}
    assert json.loads(rig("cache", "gc", "--json", env=elsewhere).stdout)["removed"] == 0
    rig.release("unlink")
    assert "Freed" in rig.finish(clear)
