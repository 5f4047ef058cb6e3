"""The daemon as a service: activation, readiness, idle exit, signals and the units."""

import json
import os
import shutil
import signal
import socket
import subprocess

import pytest

from rig import DEADLINE, lives, source, wait_for


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture(autouse=True)
def op(rig):
    rig.write("op.cc", source(7))


def serve(rig, *args, **options):
    daemon = rig.spawn(rig.daemon, *args, **options)
    assert "listens on" in daemon.stderr.readline()
    return daemon


@needs("systemd-socket-activate")
def test_a_build_through_socket_activation(rig):
    rig.env.update(OPKILN_SOCKET=None, XDG_RUNTIME_DIR=rig.folder)
    path = rig.folder / "opkiln.sock"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(rig.folder / "notify"))
        manager.settimeout(DEADLINE)
        passed = [f"--setenv={name}={rig.env[name]}" for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")]
        passed.append(f"--setenv=NOTIFY_SOCKET={rig.folder}/notify")
        daemon = rig.spawn("systemd-socket-activate", "--listen", path, *passed, rig.daemon)
        assert "Listening" in daemon.stderr.readline()
        assert rig.result() == (7, "miss")
        assert manager.recv(100) == b"READY=1"
        state = rig.status()
        assert (state["pid"], state["systemd"], state["requests"]) == (daemon.pid, True, 1)

        job = {"SLURM_JOB_ID": "4711"}  # the service is outside the job, so the job gets its own
        assert rig.result(env=job) == (7, "hit")
        assert json.loads(rig("stop", "--json", env=job).stdout)["pid"] != daemon.pid

        daemon.terminate()
        assert manager.recv(100) == b"STOPPING=1"
    assert daemon.wait(DEADLINE) == 0 and path.is_socket()


def test_idle_exit_waits_for_work(rig):
    rig.hold("compile")
    daemon = serve(rig, "--idle-seconds=2")
    client = rig.start()
    rig.held("compile")
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.wait(3.2)
    rig.release("compile")
    assert rig.load(rig.finish(client)) == 7 and rig.calls("compile") == 1
    assert daemon.wait(DEADLINE) == 0 and not os.path.exists(rig.socket)


@pytest.mark.parametrize("how", ["stop", "signal"])
def test_stopping_lets_a_build_finish(rig, how):
    rig.hold("link")
    daemon = serve(rig)
    client = rig.start()
    rig.held("link")
    if how == "stop":
        assert "will stop when its work is done" in rig("stop").stdout
    else:
        daemon.terminate()
    wait_for(lambda: not os.path.exists(rig.socket))
    rig.release("link")
    assert rig.load(rig.finish(client)) == 7 and rig.calls("link") == 1
    assert daemon.wait(DEADLINE) == 0


def test_a_second_signal_cancels_and_the_client_goes_elsewhere(rig):
    rig.hold("compile")
    daemon = serve(rig)
    client = rig.start()
    compiler = rig.held("compile")
    daemon.terminate()
    daemon.send_signal(signal.SIGINT)
    assert daemon.wait(DEADLINE) == 0 and not lives(compiler)
    rig.release("compile")
    assert rig.load(rig.finish(client)) == 7


def test_a_second_daemon_leaves_the_first_alone(rig):
    first = serve(rig)
    second = rig.execute(rig.daemon, check=False)
    assert second.returncode == 1 and "in use" in second.stderr
    assert rig.status()["pid"] == first.pid


def test_log_lines_suit_the_journal(rig):
    script = 'exec 2>log; JOURNAL_STREAM=$(stat -c %d:%i log) exec "$0"'
    daemon = rig.spawn("sh", "-c", script, rig.daemon)
    wait_for(lambda: rig.status()["running"])
    rig.error("two\nlines.cc")
    rig("stop")
    assert daemon.wait(DEADLINE) == 0
    lines = (rig.project / "log").read_text().splitlines()
    assert [line[:3] for line in lines] == ["<6>", "<5>", "<6>"] and "two lines.cc" in lines[1]


@needs("systemd-analyze")
def test_the_installed_units_are_valid(rig):
    programs = rig.copy_programs(name="my 100% \u00e9nv")
    done = rig.execute(programs / "opkiln", "service", "install")
    units = sorted((rig.folder / ".config/systemd/user").iterdir())
    assert [unit.name for unit in units] == ["opkiln.service", "opkiln.socket"]
    assert "enable --now opkiln.socket" in done.stdout
    command = ["systemd-analyze", "--user", "--man=no", "verify", *units]
    verified = rig.execute(*command, env={"XDG_RUNTIME_DIR": rig.folder})
    assert "opkiln" not in verified.stderr
    (programs / "opkilnd").unlink()
    assert rig.execute(*command, env={"XDG_RUNTIME_DIR": rig.folder}, check=False).returncode
