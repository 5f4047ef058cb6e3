"""Odd machines get their library too."""

import os

import pytest

from rig import lives, source, wait_for


@pytest.fixture(autouse=True)
def op(rig):
    rig.write("op.cc", source(7))


def test_without_a_daemon(rig):
    assert rig.result(env={"OPKILN_DAEMON": "off"}) == (7, "miss")
    assert rig.result(env={"OPKILN_DAEMON": "off"}) == (7, "hit")
    assert rig.status() == {"running": False} and not os.path.exists(rig.socket)


@pytest.mark.parametrize("runtime", [None, "gone", "run"])
def test_the_socket_finds_a_private_folder(rig, runtime):
    (rig.folder / "run").mkdir()
    rig.env.update(OPKILN_SOCKET=None, XDG_RUNTIME_DIR=runtime and rig.folder / runtime)
    assert rig.result() == (7, "miss")
    folder = rig.folder / ("run" if runtime == "run" else "") / f"opkiln-{os.geteuid()}"
    assert os.path.dirname(rig.status()["socket"]) == str(folder)
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_long_socket_path(rig):
    path = rig.folder / ("long" * 30) / "daemon.sock"
    path.parent.mkdir()
    rig.env["OPKILN_SOCKET"] = path
    assert rig.result() == (7, "miss")
    assert rig.status()["socket"] == str(path) and path.is_socket()


@pytest.mark.parametrize("name", ["absent/daemon.sock", "project/op.cc", "n" * 200])
def test_a_socket_that_cannot_be_made(rig, name):
    assert rig.result(env={"OPKILN_SOCKET": rig.folder / name}) == (7, "miss")
    assert (rig.project / "op.cc").read_text() == source(7)


@pytest.mark.parametrize("option", ["ro", "noexec"])
def test_a_home_that_cannot_hold_a_cache(rig, option):
    home = rig.folder / "home"
    home.mkdir()
    script = f'mount -t tmpfs -o {option},mode=755 none "$HOME" && "$0" build op.cc'
    env = {"HOME": home, "OPKILN_CACHE_DIR": None, "OPKILN_DAEMON": "off"}
    done = rig.in_namespace(script, env=env)
    assert rig.load(done.stdout.strip()) == 7
    assert "OPKILN_CACHE_DIR" in done.stderr


def test_a_client_in_another_mount_namespace(rig):
    assert rig.result() == (7, "miss")
    other = rig.write("../other.cc", source(8))
    script = f'mount --bind {other} op.cc && "$0" build op.cc'
    assert rig.load(rig.in_namespace(script).stdout.strip()) == 8
    assert rig.status()["requests"] == 1


def test_a_client_in_a_batch_job(rig):
    assert rig.result() == (7, "miss")
    job = {"SLURM_JOB_ID": "4711"}
    assert rig.result(env=job) == (7, "hit")
    assert rig.status()["requests"] == 1

    job["OPKILN_SOCKET"] = None
    assert rig.result(env=job) == (7, "hit")
    assert not rig.status(env={"OPKILN_SOCKET": None})["running"]
    assert "has stopped" in rig("stop", env=job).stdout


def test_closed_standard_descriptors(rig):
    rig.execute("sh", "-c", '"$0" build op.cc -o out.so <&- >&- 2>&-', rig.exe)
    assert rig.load(rig.project / "out.so") == 7


def test_a_daemon_whose_socket_is_removed_exits(rig):
    rig("cache", "stats")
    pid = rig.status()["pid"]
    os.unlink(rig.socket)
    wait_for(lambda: not lives(pid))


def test_an_installation_without_its_daemon(rig):
    programs = rig.copy_programs()
    (programs / "opkilnd").unlink()
    done = rig.execute(programs / "opkiln", "build", "op.cc", check=False)
    assert done.returncode == 1 and "opkilnd could not start" in done.stderr
    assert rig.result() == (7, "miss")
