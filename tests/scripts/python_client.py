"""The side of e2e/test_python_client.py that runs in a Python of its own, beside a.cc.

usage: python python_client.py FUNCTION [ARGUMENT]...
"""

import io
import json
import multiprocessing
import os
import pathlib
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import opkiln

started = []  # the commands that the package has started


class Counted(subprocess.Popen):
    def __init__(self, argv, **options):
        started.append(argv)
        super().__init__(argv, **options)


def answer(path):
    return path.read_bytes().partition(b"ans=")[2][0]


def failure(*args, **options):
    try:
        opkiln.build(*args, **options)
    except Exception as error:
        return error
    raise AssertionError("it was built")


def options_mirror_the_flags():
    path = opkiln.build("a.cc")
    assert isinstance(path, pathlib.Path) and path.is_absolute() and answer(path) == 42
    assert answer(opkiln.build([pathlib.Path("a.cc")], defines="N=5")) == 5
    path = opkiln.build("b.cc", defines={"N": 4}, include_dirs=["inc"], output="out.so")
    assert path == pathlib.Path("out.so").absolute() and answer(path) == 12
    assert isinstance(failure("a.cc", define="N"), TypeError)
    assert "--print-commands" in str(failure("a.cc", print_commands=True))
    assert isinstance(failure([]), ValueError)
    assert failure("a.cc", defines="N=6", no_build=True).kind == "not-cached"
    assert "tensorflow" not in sys.modules


def errors_carry_kind_fix_and_log():
    error = failure("bad.cc")
    assert isinstance(error, opkiln.BuildError) and error.kind == "compile"
    assert "bad.cc:2" in str(error) and "unknown_name" in pathlib.Path(error.log).read_text()
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.kind, copy.fix, copy.log, str(copy)) == (
        error.kind,
        error.fix,
        error.log,
        str(error),
    )
    assert "absent.cc" in failure("absent.cc").message
    os.environ["OPKILN_EXECUTABLE"] = "/no/such/opkiln"
    error = failure("a.cc")
    assert "/no/such/opkiln" in error.message and error.fix


def only_the_first_request_starts_a_command():
    path = opkiln.build("a.cc")
    started.clear()
    assert opkiln.build("a.cc") == path and not started
    os.environ["OPKILN_DAEMON"] = "off"
    assert opkiln.build("a.cc") == opkiln.build("a.cc") == path and len(started) == 2


def daemon(verb):
    return json.loads(subprocess.check_output([os.environ["COMMAND"], verb, "--json"]))


def a_stopped_daemon_is_replaced():
    path = opkiln.build("a.cc")
    stopped = daemon("stop")["pid"]
    assert opkiln.build("a.cc") == path
    assert daemon("status")["pid"] != stopped


def names_are_bytes():
    folder = b"caf\xe9 \xc3\xa9 " + "\U0010ffe9".encode()
    os.mkdir(folder)
    os.rename(b"a.cc", folder + b"/a.cc")
    os.environb[b"ODD"] = b"\xff"
    for _ in ("through the command", "through the socket"):
        path = opkiln.build(folder + b"/a.cc", output=folder + b"/a.so")
        assert os.fsencode(path).endswith(folder + b"/a.so") and answer(path) == 42
        assert len(started) == 1


def build(n):
    return answer(opkiln.build("a.cc", defines={"N": n}))


def threads_and_forks():
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(build, [1, 2, 1, 2, 1, 2])) == [1, 2, 1, 2, 1, 2]
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert pool.map(build, [1, 2, 3]) == [1, 2, 3]
    assert build(3) == 3


def a_miss_then_a_hit():
    opkiln.build("a.cc")
    print("--", file=sys.stderr)
    opkiln.build("a.cc")


def progress_is_one_line_in_a_notebook():
    sys.stderr = type("OutStream", (io.StringIO,), {"__module__": "ipykernel.iostream"})()
    opkiln.build("a.cc")
    shown, sys.stderr = sys.stderr.getvalue(), sys.__stderr__
    assert "a.cc" in shown and "\n" not in shown and shown.endswith(" \r"), repr(shown)


def wait_for_ctrl_c(route):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if route == "socket":
        opkiln.build("a.cc")  # only the first request goes through the command
    try:
        opkiln.build("a.cc", cxx="./slow-g++")
    except KeyboardInterrupt:
        print(answer(opkiln.build("a.cc")), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    subprocess.Popen = Counted
    globals()[sys.argv[1]](*sys.argv[2:])
