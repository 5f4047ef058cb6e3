"""opkiln.build and the connection behind it. Nothing here imports TensorFlow."""

import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import PATIENCE

# Counts the commands that the package starts.
PRELUDE = """
import os, pathlib, subprocess, sys
import opkiln

started = []
class Counted(subprocess.Popen):
    def __init__(self, argv, **options):
        started.append(argv)
        super().__init__(argv, **options)
subprocess.Popen = Counted

def answer(path):
    return path.read_bytes().partition(b"ans=")[2][0]

def failure(*args, **options):
    try:
        opkiln.build(*args, **options)
    except Exception as error:
        return error
    raise AssertionError("it was built")
"""
ANSWER = "char answer[] = {'a', 'n', 's', '=', %s};\n"
SOURCE = "#ifndef N\n#define N 42\n#endif\n" + ANSWER % "N"


@pytest.fixture
def python(opkiln, tmp_path):
    # Its own text makes each test's first build a miss.
    (tmp_path / "a.cc").write_text(f'{SOURCE}const char *id = "{os.urandom(8).hex()}";\n')
    return lambda code, **options: opkiln.script(PRELUDE + code, cwd=tmp_path, **options)


def test_import_and_install_are_light(opkiln):
    opkiln.script("""
import sys
before = set(sys.modules)
import opkiln
opkiln.install()
try:
    import no_such_module
except ModuleNotFoundError:
    pass
extra = {name for name in set(sys.modules) - before if not name.startswith(("opkiln", "__"))}
assert not extra, extra
""")


def test_options_mirror_the_flags(python, tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "m.h").write_text("#define M 3\n")
    (tmp_path / "b.cc").write_text("#include <m.h>\n" + ANSWER % "M * N")
    python("""
path = opkiln.build("a.cc")
assert isinstance(path, pathlib.Path) and path.is_absolute() and answer(path) == 42
assert answer(opkiln.build([pathlib.Path("a.cc")], defines="N=5")) == 5
path = opkiln.build("b.cc", defines={"N": 4}, include_dirs=["inc"], output="out.so")
assert path == pathlib.Path("out.so").absolute() and answer(path) == 12
assert isinstance(failure("a.cc", define="N"), TypeError)
assert isinstance(failure([]), ValueError)
assert failure("a.cc", defines="N=6", no_build=True).kind == "not-cached"
assert "tensorflow" not in sys.modules
""")


def test_errors_carry_kind_fix_and_log(python, tmp_path):
    (tmp_path / "bad.cc").write_text("\nint f() { return unknown_name; }\n")
    python("""
import pickle
error = failure("bad.cc")
assert isinstance(error, opkiln.BuildError) and error.kind == "compile"
assert "bad.cc:2" in str(error) and "unknown_name" in open(error.log).read()
copy = pickle.loads(pickle.dumps(error))
assert (copy.kind, copy.fix, copy.log, str(copy)) == (error.kind, error.fix, error.log, str(error))
assert "absent.cc" in failure("absent.cc").message
os.environ["OPKILN_EXECUTABLE"] = "/no/such/opkiln"
error = failure("a.cc")
assert "/no/such/opkiln" in error.message and error.fix
""")


def test_only_the_first_request_starts_a_command(python):
    python("""
path = opkiln.build("a.cc")
started.clear()
assert opkiln.build("a.cc") == path and not started
os.environ["OPKILN_DAEMON"] = "off"
assert opkiln.build("a.cc") == opkiln.build("a.cc") == path and len(started) == 2
""")


def test_a_stopped_daemon_is_replaced(python, fresh):
    env = {"OPKILN_SOCKET": fresh.env["OPKILN_SOCKET"], "STOP": fresh.exe}
    code = """
path = opkiln.build("a.cc")
assert os.system('"$STOP" stop') == 0
assert opkiln.build("a.cc") == path
"""
    python(code, env=env)


def test_names_are_bytes(python):
    python(r"""
folder = b"caf\xe9 \xc3\xa9 " + "\U0010ffe9".encode()
os.mkdir(folder)
os.rename(b"a.cc", folder + b"/a.cc")
os.environb[b"ODD"] = b"\xff"
for _ in ("through the command", "through the socket"):
    path = opkiln.build(folder + b"/a.cc", output=folder + b"/a.so")
    assert os.fsencode(path).endswith(folder + b"/a.so") and answer(path) == 42
""")


def test_threads_and_forks(python):
    python("""
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

def build(n):
    return answer(opkiln.build("a.cc", defines={"N": n}))

with ThreadPoolExecutor(6) as pool:
    assert list(pool.map(build, [1, 2, 1, 2, 1, 2])) == [1, 2, 1, 2, 1, 2]
with multiprocessing.get_context("fork").Pool(3) as pool:
    assert pool.map(build, [1, 2, 3]) == [1, 2, 3]
assert build(3) == 3
""")


def test_progress_is_plain_lines_in_a_log(python):
    done = python('opkiln.build("a.cc"); print("--", file=sys.stderr); opkiln.build("a.cc")')
    miss, hit = done.stderr.split("--\n")
    assert "a.cc" in miss and "\r" not in miss
    assert hit == "" and done.stdout == ""


def test_progress_is_one_line_in_a_notebook(python):
    python(r"""
import io
sys.stderr = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
opkiln.build("a.cc")
shown, sys.stderr = sys.stderr.getvalue(), sys.__stderr__
assert "a.cc" in shown and "\n" not in shown and shown.endswith(" \r"), repr(shown)
""")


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


@pytest.mark.parametrize("first", ["", "opkiln.build('a.cc')"], ids=["command", "socket"])
def test_ctrl_c_cancels_the_build(python, opkiln, tmp_path, first):
    pid = tmp_path / "pid"
    slow = tmp_path / "slow-g++"
    slow.write_text(
        f'#!/bin/sh\ncase "$*" in *-MD*) echo $$ >"{pid}"; exec sleep 600;; esac\nexec g++ "$@"\n'
    )
    slow.chmod(0o755)
    code = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
{first}
try:
    opkiln.build("a.cc", cxx="./slow-g++")
except KeyboardInterrupt:
    print(answer(opkiln.build("a.cc")), flush=True)
    sys.stdin.read()
"""
    argv = [opkiln.python, "-c", PRELUDE + code]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=tmp_path, env=opkiln.env, **pipes) as child:
        wait_for(lambda: child.poll() is not None or (pid.exists() and pid.read_text()))
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == b"42\n"
        wait_for(lambda: not is_running(int(pid.read_text())))
