"""The command alone: what it sends for a command line, and how it shows what comes back.

A mock daemon listens on the socket.
"""

import json
import os
import pty
import socket
import subprocess
import threading
from pathlib import Path

import pytest

import support

VERBS = "build run nvcc init doctor explain why show warm cache status stop service request"
PROGRESS = {"event": "progress", "file": "op.cu", "step": "host code", "seconds": 0}
STEPS = [{**PROGRESS, "state": "start"}, {"event": "alive"}, {**PROGRESS, "state": "done"}]
FAULT = {"kind": "no-nvrtc", "message": "the cause", "fix": "the fix", "log": "/the/log"}


@pytest.fixture
def mock(fresh):
    """Answers each request with `mock.events`, and keeps the last one as `mock.request`."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(fresh.env["OPKILN_SOCKET"])
    listener.listen()
    fresh.events = [{"event": "result", "text": "", "data": {}}]

    def serve():
        while True:
            try:
                peer, _ = listener.accept()
            except OSError:
                return
            with peer, peer.makefile("rb") as lines:
                fresh.request = json.loads(lines.readline())
                peer.sendall("".join(json.dumps(event) + "\n" for event in fresh.events).encode())

    thread = threading.Thread(target=serve)
    thread.start()
    yield fresh
    listener.shutdown(socket.SHUT_RDWR)
    thread.join()
    listener.close()


def test_help_covers_every_verb(opkiln):
    listed = opkiln("--help").stdout
    for verb in VERBS.split():
        assert f"\n  {verb} " in listed
        shown = opkiln(verb, "--help").stdout
        assert shown.startswith(f"usage: opkiln {verb}") and "examples:" in shown.lower()
    assert opkiln("--version").stdout.startswith("opkiln 0.")


@pytest.mark.parametrize(
    "line, cause",
    [
        ("", "a command is missing"),
        ("bulid", 'no command "bulid"'),
        ("build --fast", "no flag --fast"),
        ("build a.cu -I", "-I needs a value"),
        ("build --arch=,", "--arch needs a value"),
        ("build --cpu=1", "--cpu takes no value"),
        ("build --device-compiler hip", 'not "hip"'),
        ("status now", "no arguments"),
        ("stop --cpu", "no flag --cpu"),
        ("explain", "LIB.so|MODEL|-"),
        ("show", "views|ptx"),
        ("service remove", "only `install`"),
    ],
)
def test_wrong_usage(fresh, line, cause):
    done = fresh(*line.split(), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "--help" in done.stderr
    assert not os.path.exists(fresh.env["OPKILN_SOCKET"])


@pytest.mark.parametrize(
    "flag, advice",
    [
        ("-lineinfo", "Use --lineinfo"),
        ("--generate-line-info", "Use --lineinfo"),
        ("-G", "Use --debug"),
        ("-ggdb3", "Use --debug"),
        ("-Wall", "Use --warnings"),
        ("-gencode=arch=compute_80,code=sm_80", "Use --arch"),
        ("--use_fast_math", "Use --fast-math"),
        ("-only", "Use --only"),
        ("-Wl,-lz", "-l and -L"),
        ("-O3", "Leave it out"),
        ("-link", "Leave it out"),
        ("-fopenmp", "opkiln.ini"),
    ],
)
def test_a_compilers_flag_is_pointed_to_opkilns(fresh, flag, advice):
    done = fresh("build", "a.cu", flag, check=False)
    cause, fix = done.stderr.splitlines()
    assert done.returncode == 2 and cause.endswith(f"no flag {flag}") and advice in fix


def test_wrong_usage_as_json(fresh):
    done = fresh("build", "--fast", "--json", check=False)
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"]["kind"] == "usage"


def test_flags_become_members(mock, tmp_path):
    line = (
        "build a.cc -Ione -I two -DX=1 -D Y -lz -L lib --arch sm_80,sm_90 --arch=sm_120 --cpu -v"
        " --fast-math --cxx=clang++ --device-compiler nvrtc --only op -oout.so --no-build"
        " --print-commands --warnings --lineinfo --debug -q --python /py -- -odd.cu"
    )
    mock(*line.split(), cwd=tmp_path, env={"MARK": "a=b"})
    assert "MARK=a=b" in mock.request.pop("env") and mock.request.pop("scope")
    assert os.path.samefile(mock.request.pop("installation"), Path(support.BIN).parent)
    assert mock.request == {
        **dict.fromkeys(["cpu", "verbose", "fast_math", "no_build", "print_commands"], True),
        **dict.fromkeys(["warnings", "lineinfo", "debug", "quiet"], True),
        "protocol": 1,
        "command": "build",
        "cwd": str(tmp_path),
        "paths": ["a.cc", "-odd.cu"],
        "include_dirs": ["one", "two"],
        "defines": ["X=1", "Y"],
        "libraries": ["z"],
        "library_dirs": ["lib"],
        "arch": ["sm_80", "sm_90", "sm_120"],
        "cxx": "clang++",
        "device_compiler": "nvrtc",
        "only": "op",
        "output": "out.so",
        "python": "/py",
    }


def test_input_and_arguments_are_sent(mock):
    mock("explain", "-", input="undefined symbol\n")
    assert mock.request["input"] == "undefined symbol\n"
    mock("cache", "gc", "--json", "--all")
    assert mock.request["arguments"] == ["gc", "--all"]
    mock("nvcc", "-c", "--json", "a.cu")
    assert mock.request["command"] == "compiler"
    assert mock.request["arguments"] == ["nvcc", "-c", "--json", "a.cu"]


def test_results_and_errors(mock):
    result = {"event": "result", "text": "/a.so\n", "data": {"n": 1}, "status": 1}
    mock.events = [*STEPS, {"event": "note", "text": "a note"}, {"event": "new"}, result]
    done = mock("build", "-v", check=False)
    assert (done.returncode, done.stdout) == (1, "/a.so\n")
    first, second, note = done.stderr.splitlines()
    assert (first, note) == ("opkiln: op.cu: host code", "opkiln: a note")
    assert second.startswith("opkiln: op.cu: host code took ")
    assert json.loads(mock("build", "--json", check=False).stdout) == {"n": 1}
    printed = mock("request", input='{"command": "build"}', check=False).stdout
    assert [json.loads(line) for line in printed.splitlines()] == mock.events

    mock.events = [{"event": "result", "error": FAULT}]
    done = mock("build", check=False)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr == "opkiln: error: the cause\nfix: the fix\nlog: /the/log\n"
    assert json.loads(mock("build", "--json", check=False).stdout) == {"error": FAULT}


def test_a_log_gets_two_lines_for_a_library_and_each_note_once(mock):
    library = {"event": "library", "name": "op"}
    start, note = {**library, "state": "start"}, {"event": "note", "text": "a note"}
    work = [start, *STEPS, note, start, *STEPS, {**library, "state": "done"}, note]
    mock.events = [*work, {"event": "result", "text": "/a.so"}]
    first, noted, last = mock("build").stderr.splitlines()
    assert (first, noted) == ("opkiln: building op", "opkiln: a note")
    assert last.startswith("opkiln: built op in ")
    assert mock("build", "-q").stderr == ""
    assert mock("nvcc", "a.cu", env={"OPKILN_QUIET": "1"}).stderr == ""

    mock.events = [*STEPS, *STEPS, {"event": "result"}]
    assert mock("warm").stderr == "opkiln: op.cu: host code\n"
    mock.events = [*work, {"event": "result", "error": FAULT}]
    failed = mock("build", "-q", check=False).stderr
    assert failed.startswith("opkiln: a note\nopkiln: error: the cause\n")


@pytest.mark.parametrize("no_color", [None, "1"])
def test_progress_is_live_on_a_terminal(mock, no_color):
    mock.events = [*STEPS, {"event": "result", "text": "/a.so"}]
    screen, terminal = pty.openpty()
    env = mock.environ({"TERM": "xterm", "NO_COLOR": no_color})
    out = subprocess.check_output([mock.exe, "build"], stderr=terminal, env=env)
    os.write(terminal, b"$")
    shown = b""
    while not shown.endswith(b"$"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert out == b"/a.so\n"
    assert shown.count(b"\ropkiln: op.cu: host code (") == 2 and b"host code took" in shown
    assert (b"\033[0m" in shown) == (no_color is None)


def test_a_shim_falls_back_to_the_real_compiler(mock, tmp_path):
    shims, real = tmp_path / "shims", tmp_path / "real"
    shims.mkdir()
    real.mkdir()
    for name in ("g++", "nvcc"):
        (shims / name).symlink_to(mock.exe)
    (real / "g++").write_text('#!/bin/sh\necho "$PATH" "$@"\nexit 7\n')
    (real / "g++").chmod(0o755)
    env = {"PATH": f"{shims}:{real}", "OPKILN_STAND_INS": shims}

    assert mock.execute("g++", "op.cc", env=env).stdout == ""
    assert mock.request["arguments"] == ["g++", "op.cc"]
    mock.events = [{"event": "result", "data": {"pass": True}}]
    done = mock.execute("g++", "--help", env=env, check=False)
    assert (done.returncode, done.stdout) == (7, f"{real} --help\n")
    done = mock.execute("nvcc", "main.cu", env={**env, "OPKILN_STAND_INS": None}, check=False)
    assert done.returncode == 127 and "none on PATH" in done.stderr
