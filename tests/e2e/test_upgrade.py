"""A build survives an upgrade: the programs are away for a while, or become another release's."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import support
from rig import lives, process_field, source, wait_for, write

PACKAGE = Path(__file__).resolve().parents[2] / "client/python"
DAEMONS = pytest.mark.parametrize("daemon", [None, "off"])
OTHER_WORKER = "#!/bin/sh\necho 'no such verb' >&2\nexit 2\n"
WAITING = "waiting up to 60 seconds"


@pytest.fixture(autouse=True)
def op(rig, request):
    if rig.sanitized and "hands_over" not in request.node.name:
        pytest.skip("the test in which the daemon hands over runs the same code")
    rig.write("op.cc", source(7))


def remove(folder):
    """As pip does it, which moves the files aside first."""
    shutil.rmtree(folder.rename(folder.with_name("aside")))


def install_next_release(rig):
    """The same programs, with another build ID."""
    rig("cache", "stats", env={"OPKILN_SOCKET": rig.folder / "asked.sock"})
    build = rig.status(env={"OPKILN_SOCKET": rig.folder / "asked.sock"})["build"].encode()
    rig("stop", env={"OPKILN_SOCKET": rig.folder / "asked.sock"})
    made = rig.copy_programs(lambda code: code.replace(build, b"0" * len(build)), "next")
    made.rename(rig.folder / "programs")


def start_held(rig, programs, daemon):
    """A build that has reached its compiler, and that compiler's pid."""
    rig.hold("compile")
    client = rig.spawn(programs / "opkiln", "build", "op.cc", env={"OPKILN_DAEMON": daemon})
    return client, rig.held("compile")


def await_note(client):
    for line in client.stderr:
        if WAITING in line:
            return
    pytest.fail("it ended without waiting")


@DAEMONS
@pytest.mark.parametrize("worker", [None, OTHER_WORKER])
def test_a_build_goes_on_with_its_own_worker(rig, daemon, worker):
    programs = rig.copy_programs()
    client, _ = start_held(rig, programs, daemon)
    remove(programs)
    if worker:
        write(programs / "opkiln-worker", worker, 0o755)
    rig.release("compile")
    assert rig.load(rig.finish(client)) == 7
    assert rig.calls("compile") == 1


def test_the_worker_that_runs_nvrtc_is_the_daemons_own(opkiln, tmp_path):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("opkiln", "opkilnd", "opkiln-worker"):
        shutil.copy(Path(support.BIN) / name, programs)
    # The compiler that the worker starts first puts another in the worker's place.
    other, worker = write(tmp_path / "other", OTHER_WORKER, 0o755), programs / "opkiln-worker"
    swap = f'#!/bin/sh\nmv "{other}" "{worker}" 2>/dev/null\nexec g++ "$@"\n'
    env = {"CXX": write(tmp_path / "cxx", swap, 0o755), "OPKILN_DAEMON": "off"}
    write(tmp_path / "k.cu", f'extern "C" __global__ void k{os.urandom(8).hex()}() {{}}\n')
    command = [programs / "opkiln", "show", "ptx", "k.cu", "--device-compiler", "nvrtc"]
    assert ".entry k" in opkiln.execute(*command, cwd=tmp_path, env=env).stdout
    assert worker.read_text() == OTHER_WORKER


@DAEMONS
def test_a_worker_without_its_libraries_hands_over_to_the_next_release(rig, daemon):
    """A wheel's programs load libraries that pip removes with them."""
    libraries = rig.folder / "libraries"
    libraries.mkdir()
    listing = subprocess.check_output(["ldd", rig.exe], text=True)
    name, path = re.search(r"(libjansson\S+) => (\S+)", listing).groups()
    bundled = name.replace("jansson", "bundled")
    (libraries / bundled).write_bytes(
        Path(path).read_bytes().replace(b"libjansson.", b"libbundled.")
    )
    rig.env["LD_LIBRARY_PATH"] = str(libraries)
    programs = rig.copy_programs(lambda code: code.replace(name.encode(), bundled.encode()))
    client, _ = start_held(rig, programs, daemon)
    remove(programs)
    remove(libraries)
    rig.release("compile")
    await_note(client)
    install_next_release(rig)
    assert rig.load(rig.finish(client)) == 7


def test_a_worker_that_is_overwritten_in_place_is_not_run(rig):
    programs = rig.copy_programs()
    rig.execute(programs / "opkiln", "cache", "stats")
    daemon, worker = rig.status()["pid"], programs / "opkiln-worker"
    worker.write_bytes(worker.read_bytes() + b"the next release")
    assert rig.load(rig.execute(programs / "opkiln", "build", "op.cc").stdout.strip()) == 7
    wait_for(lambda: not lives(daemon))


@DAEMONS
def test_a_client_whose_daemon_dies_waits_for_the_next_release(rig, daemon):
    programs = rig.copy_programs()
    client, compiler = start_held(rig, programs, daemon)
    remove(programs)
    os.kill(int(process_field(process_field(compiler, 1), 1)), signal.SIGKILL)
    await_note(client)
    rig.release("compile")
    install_next_release(rig)
    assert rig.load(rig.finish(client)) == 7


def test_a_shim_waits_and_does_not_give_way_to_the_real_compiler(rig):
    programs = rig.copy_programs()
    rig.write("op.cc", source(7, '#include "tensorflow/core/framework/op.h"'))
    steps = f"g++ -fPIC -c op.cc && rm -r {programs} && g++ -shared op.o -o op.so"
    client = rig.spawn(programs / "opkiln", "run", "--", "sh", "-c", steps)
    await_note(client)
    install_next_release(rig)
    rig.finish(client)
    assert rig.load(rig.project / "op.so") == 7


@pytest.mark.parametrize("when", ["during", "before"])
def test_a_python_program_waits_for_the_command(rig, when):
    """Its first request names the daemon's socket, and its second goes straight there."""
    programs = rig.copy_programs()
    script = (
        "import opkiln, os, sys, time\n"
        "opkiln.build('first.cc')\n"
        "os.mkdir('ready')\n"
        "while not os.path.exists('go'): time.sleep(0.01)\n"
        "print(opkiln.build('op.cc'))"
    )
    rig.write("first.cc", "int first;\n")
    env = {"PYTHONPATH": PACKAGE, "OPKILN_EXECUTABLE": programs / "opkiln"}
    client = rig.spawn(rig.environment.python, "-c", script, env=env)
    wait_for((rig.project / "ready").exists)
    if when == "during":
        rig.hold("compile")
        rig.write("go", "")
        rig.held("compile")
    daemon = rig.status()["pid"]
    remove(programs)
    os.kill(daemon, signal.SIGKILL)
    rig.write("go", "")
    await_note(client)
    if when == "during":
        rig.release("compile")
    install_next_release(rig)
    assert rig.load(rig.finish(client)) == 7
