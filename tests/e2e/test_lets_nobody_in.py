"""Other users, odd names and bad requests get nowhere."""

import json
import os
import socket
from contextlib import contextmanager

import pytest

from rig import DEADLINE, source, wait_for

NOBODY = 65534
COMMANDS = "build warm why init locate compiler explain doctor cache"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@pytest.fixture(autouse=True)
def op(rig):
    rig.write("op.cc", source(7))


@contextmanager
def as_nobody():
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


def connect(rig):
    peer = socket.socket(socket.AF_UNIX)
    peer.connect(rig.socket)
    peer.settimeout(DEADLINE)
    return peer


def answer(peer):
    with peer, peer.makefile("rb") as lines:
        return next(event for event in map(json.loads, lines) if event["event"] == "result")


@needs_root
def test_another_users_socket_gets_no_request(rig):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(rig.socket)
        with as_nobody():
            listener.listen()
        assert rig.result() == (7, "miss")
        with listener.accept()[0] as peer:
            assert peer.recv(100) == b""


@needs_root
def test_another_users_connection_gets_no_answer(rig):
    rig("cache", "stats")
    assert os.stat(rig.socket).st_mode & 0o777 == 0o600
    os.chmod(rig.socket, 0o666)
    rig.folder.chmod(0o755)
    with as_nobody():
        peer = connect(rig)
    with peer:
        assert peer.recv(100) == b""
    assert rig.status()["running"]


def test_a_socket_folder_that_others_can_enter_is_not_used(rig):
    exposed = rig.folder / "run" / f"opkiln-{os.geteuid()}"
    exposed.mkdir(parents=True)
    exposed.chmod(0o777)
    rig.env.update(OPKILN_SOCKET=None, XDG_RUNTIME_DIR=exposed.parent)
    rig("cache", "stats")
    assert rig.status()["running"] and not list(exposed.iterdir())


def test_a_cache_that_others_can_write_is_refused(rig):
    assert rig.result() == (7, "miss")
    rig.cache.chmod(0o777)
    error = rig.error("op.cc")
    assert error["kind"] == "cache" and "chmod" in error["fix"]

    done = rig("run", "--", "g++", "--version")  # a call that needs no cache still works
    assert "Free Software" in done.stdout


def test_names_and_defines_stay_text(rig):
    odd = "a b'c\"d$(touch ran)`touch ran`;\\e%s*/\u00e9" + os.fsdecode(b"\xff")
    rig.project = rig.project / odd
    text = '"$(touch ran); \\" `touch ran` */ %n"'
    name = odd.replace("/", "") + ".cc"
    rig.write(name, source("sizeof TEXT + V + !__FILE__[0]", '#include "v.h"'))
    rig.write(f"{odd}/v.h", "#define V 1000\n")
    args = [name, "-I", odd, f"-DTEXT={text}"]
    assert rig.load(rig("build", *args).stdout.rstrip("\n")) == 1000 + len(text) - 2
    assert rig.build(*args)[0]["cache"] == "hit"
    assert not list(rig.folder.rglob("ran"))


def test_the_probe_ignores_modules_in_the_working_folder(rig):
    for name in ("tensorflow", "json", "sysconfig"):
        rig.write(f"{name}.py", f"open({str(rig.folder / 'ran')!r}, 'w')\n")
    assert rig.build("op.cc")[0]["cache"] == "miss"
    assert not (rig.folder / "ran").exists()


def test_bad_requests_are_answered_and_harm_nobody(rig):
    rig("cache", "stats")
    pid = rig.status()["pid"]
    good = {"protocol": 1, "command": "build", "cwd": str(rig.project), "env": []}
    changes = [
        ({"protocol": 2}, "daemon"),
        ({"scope": "elsewhere"}, "daemon"),
        ({"command": "dance"}, "usage"),
        ({"command": None}, "usage"),
        ({"cwd": "relative"}, "usage"),
        ({"env": None}, "usage"),
        ({"paths": "op.cc"}, "usage"),
        ({"defines": [1]}, "usage"),
        ({"cpu": "yes"}, "usage"),
    ]
    lines = [(json.dumps({**good, **change}).encode(), kind) for change, kind in changes]
    lines += [(line, "usage") for line in (b"", b"[]", b"\xff\0", b'{"a":' * 100_000)]
    for line, kind in [*lines, (b" " * ((4 << 20) + 1), "limit")]:
        peer = connect(rig)
        peer.sendall(line if kind == "limit" else line + b"\n")
        assert answer(peer)["error"]["kind"] == kind, line[:100]

    env = [f"{name}={value}" for name, value in rig.environ().items()]
    for command in COMMANDS.split():
        peer = connect(rig)  # with every optional member absent, and the sending side shut
        peer.sendall(json.dumps({**good, "command": command, "env": env, "python": "/"}).encode())
        peer.shutdown(socket.SHUT_WR)
        assert answer(peer)["socket"] == rig.socket
    assert rig.status()["pid"] == pid


def test_connections_past_the_limit_are_refused(rig):
    rig("cache", "stats")
    pid = rig.status()["pid"]
    peers = [connect(rig) for _ in range(512)]
    assert answer(connect(rig))["error"]["kind"] == "limit"
    for peer in peers:
        peer.close()
    assert (
        wait_for(lambda: json.loads(rig("status", "--json", check=False).stdout).get("pid")) == pid
    )
