"""opkiln.build and the connection behind it. Nothing here imports TensorFlow."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import PATIENCE, SCRIPTS

ANSWER = "char answer[] = {'a', 'n', 's', '=', %s};\n"
SOURCE = "#ifndef N\n#define N 42\n#endif\n" + ANSWER % "N"


@pytest.fixture
def python(opkiln, tmp_path):
    """Runs a function of scripts/python_client.py, which holds most of the assertions."""
    # Its own text makes each test's first build a miss.
    (tmp_path / "a.cc").write_text(f'{SOURCE}const char *id = "{os.urandom(8).hex()}";\n')
    return lambda name, **options: opkiln.script("python_client.py", name, cwd=tmp_path, **options)


def test_import_and_install_are_light(opkiln):
    opkiln.script("import_is_light.py")


def test_options_mirror_the_flags(python, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "m.h").write_text("#define M 3\n")
    (tmp_path / "b.cc").write_text("#include <m.h>\n" + ANSWER % "M * N")
    python("options_mirror_the_flags")


def test_errors_carry_kind_fix_and_log(python, tmp_path):
    (tmp_path / "bad.cc").write_text("\nint f() { return unknown_name; }\n")
    python("errors_carry_kind_fix_and_log")


def test_only_the_first_request_starts_a_command(python):
    python("only_the_first_request_starts_a_command")


def test_a_stopped_daemon_is_replaced(python, fresh):
    env = {"OPKILN_SOCKET": fresh.env["OPKILN_SOCKET"], "COMMAND": fresh.exe}
    python("a_stopped_daemon_is_replaced", env=env)


def test_names_are_bytes(python):
    python("names_are_bytes")


def test_threads_and_forks(python):
    python("threads_and_forks")


def test_progress_is_plain_lines_in_a_log(python):
    done = python("a_miss_then_a_hit")
    miss, hit = done.stderr.split("--\n")
    assert re.fullmatch(r"opkiln: building a\nopkiln: built a in [\d.]+ s\n", miss)
    assert hit == "" and done.stdout == ""


def test_verbose_shows_the_steps_and_quiet_nothing(python, opkiln, tmp_path):
    def shown(options, **env):
        code = f"import opkiln; opkiln.build('a.cc', {options})"
        return opkiln.one_liner(code, cwd=tmp_path, env=env).stderr

    steps = shown("verbose=True")
    assert "a.cc: host code" in steps and "\r" not in steps
    assert shown("quiet=True, defines='N=1'") == ""
    assert shown("defines='N=2'", OPKILN_QUIET="1") == ""


def test_progress_is_one_line_in_a_notebook(python):
    python("progress_is_one_line_in_a_notebook")


def test_progress_is_one_line_on_a_terminal(python, opkiln, tmp_path):
    ours, theirs = pty.openpty()
    argv = [opkiln.python, "-c", "import opkiln; opkiln.build('a.cc')"]
    subprocess.run(argv, cwd=tmp_path, env=opkiln.environ({"TERM": "xterm"}), stderr=theirs)
    os.set_blocking(ours, False)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"a.cc" in shown and b"\n" not in shown and shown.endswith(b" \r")


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE / 5
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("route", ["command", "socket"])
def test_ctrl_c_cancels_the_build(python, opkiln, tmp_path, route):
    pid = tmp_path / "pid"
    slow = tmp_path / "slow-g++"
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *-MD*) echo $$ >"{pid}"; exec sleep 600;; esac\nexec g++ "$@"\n'
    )
    slow.chmod(0o755)
    argv = [opkiln.python, SCRIPTS / "python_client.py", "wait_for_ctrl_c", route]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=tmp_path, env=opkiln.env, **pipes) as child:
        wait_for(lambda: child.poll() is not None or (pid.exists() and pid.read_text()))
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == b"42\n"
        wait_for(lambda: not is_running(int(pid.read_text())))
