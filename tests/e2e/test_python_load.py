"""opkiln.load and the hooks. TensorFlow is imported once, and each test runs in a fork."""

import json
import subprocess

import pytest

from op_sources import SHIFT_CUDA, SHIFT_HOST, scale, write

SERVER = """
import importlib, json, os, signal, sys, traceback
import tensorflow as tf
import opkiln

def failure(function, *args):
    try:
        function(*args)
    except Exception as error:
        return error
    raise AssertionError("it did not fail")

for line in sys.stdin:
    folder, log, code = json.loads(line)
    if os.fork() == 0:
        signal.alarm(600)
        os.chdir(folder)
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        os.dup2(2, 1)
        try:
            exec(code)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""


@pytest.fixture(scope="module")
def server(opkiln):
    env = opkiln.environ({"CUDA_VISIBLE_DEVICES": "-1", "PYTHONDONTWRITEBYTECODE": "1"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([opkiln.python, "-c", SERVER], env=env, text=True, **pipes) as process:
        yield process


@pytest.fixture
def cell(server, tmp_path, tmp_path_factory):
    """Writes files, runs code beside them, and returns what it wrote to standard error."""

    def run(files, code):
        write(tmp_path, files)
        log = tmp_path_factory.mktemp("log") / "log"
        print(json.dumps([str(tmp_path), str(log), code]), file=server.stdin, flush=True)
        assert server.stdout.readline() == "0\n", log.read_text()
        return log.read_text()

    return run


def test_loading_twice_and_from_threads_gives_one_module(cell):
    code = """
from concurrent.futures import ThreadPoolExecutor
from tensorflow.python.eager import context
modules = list(ThreadPoolExecutor(4).map(opkiln.load, ["scale.cc"] * 4))
assert all(module is opkiln.load("copy/scale.cc") for module in modules)
assert not context._context or context._context._physical_devices is None  # CUDA was not started
assert modules[0].scale(2.0) == 6
"""
    cell({"scale.cc": scale(3), "copy/scale.cc": scale(3)}, code)


def test_a_library_that_tensorflow_loaded_itself_is_no_clash(cell):
    code = 'assert tf.load_op_library(str(opkiln.build("scale.cc"))) is opkiln.load("scale.cc")'
    cell({"scale.cc": scale(3)}, code)


def test_an_edit_asks_for_a_restart(cell):
    code = """
ops = opkiln.load("scale.cc")
os.replace("edited.txt", "scale.cc")
error = failure(opkiln.load, "scale.cc")
assert error.kind == "restart" and "has changed" in error.message and "restart" in error.fix
assert ops.scale(2.0) == 6
"""
    cell({"scale.cc": scale(3), "edited.txt": scale(5)}, code)
    cell({}, 'assert opkiln.load("scale.cc", no_build=True).scale(2.0) == 10')


@pytest.mark.parametrize("first", ["opkiln.load", "tf.load_op_library(str(opkiln.build"])
def test_two_libraries_with_one_op_name(cell, first):
    code = f"""
ops = {first}("a/scale.cc"){")" * first.count("(")}
error = failure(opkiln.load, "b/scale.cc")
assert "op Scale" in error.message and "restart" in error.fix
assert ops.scale(2.0) == 6
"""
    cell({"a/scale.cc": scale(3), "b/scale.cc": scale(5)}, code)


def test_a_refused_registration_fails_each_time(cell):
    code = """
assert "no_such_type" in failure(opkiln.load, "scale.cc").message
assert isinstance(failure(opkiln.load, "scale.cc"), opkiln.BuildError)
"""
    cell({"scale.cc": scale(3).replace("x: float", "x: no_such_type")}, code)


def test_a_folder_of_several_libraries(cell):
    files = {"ops/scale.cc": scale(3), "ops/shift.cc": SHIFT_HOST, "ops/shift.cu": SHIFT_CUDA}
    code = """
ops = opkiln.load("ops")
assert ops.shift(ops.scale(2.0)) == 13 and opkiln.load("ops") is ops
paths = opkiln.build_all("ops")
assert sorted(paths) == ["scale", "shift"] and opkiln.build("ops", only="shift") == paths["shift"]
assert "only=" in failure(opkiln.build, "ops").fix
"""
    assert "GPU kernels only" not in cell(files, code)


def test_a_gpu_only_op_gets_a_note_without_a_gpu(cell):
    said = cell({"scale.cc": scale(3, device="DEVICE_GPU")}, 'opkiln.load("scale.cc")')
    assert "GPU kernels only, and TensorFlow sees no GPU" in said


def test_import_builds_a_file_with_its_partners(cell):
    files = {
        "scale.cc": scale(3),
        "pack/__init__.py": "from . import shift",
        "pack/shift.cc": SHIFT_HOST,
        "pack/shift.cu": SHIFT_CUDA,
    }
    code = """
assert isinstance(failure(__import__, "scale"), ModuleNotFoundError)
opkiln.install()
import pack, scale
assert pack.shift.shift(scale.scale(2.0)) == 13 and pack.shift.__name__ == "pack.shift"
assert sorted(os.listdir("pack")) == ["__init__.py", "shift.cc", "shift.cu"]
open("scale.cc", "w").write(EDITED)
assert "restart" in str(failure(importlib.reload, scale))
"""
    cell(files, code.replace("EDITED", repr(scale(5))))


def test_import_finds_a_library_of_opkiln_ini(cell):
    files = {"opkiln.ini": "[mine]\nsources = src/scale.cc\n", "src/scale.cc": scale(3)}
    cell(files, "opkiln.install(); import mine; assert mine.scale(2.0) == 6")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_import_finds_a_section_however_it_was_saved(opkiln, tmp_path, encoding):
    (tmp_path / "opkiln.ini").write_bytes("[ mine ]  # à moi\r\n# [not]\r\n".encode(encoding))
    code = "import importlib.util as u, opkiln; opkiln.install()\n"
    code += "print([name for name in ('mine', 'not') if u.find_spec(name)])"
    assert opkiln.script(code, cwd=tmp_path).stdout == "['mine']\n"


def test_import_shadows_nothing(cell):
    files = {
        "real.py": "kind = 'python'",
        "real.cc": scale(3),
        "colorsys.cu": SHIFT_CUDA,
        "late.cc": scale(3),
        "elsewhere/late.py": "kind = 'late'",
        "_speedups.cpp": "#include <Python.h>\n",
    }
    code = """
opkiln.install()
class Later:
    def find_spec(name, path, target):
        return importlib.machinery.PathFinder.find_spec(name, ["elsewhere"])
sys.meta_path.append(Later)
import real, colorsys, late
assert (real.kind, late.kind) == ("python", "late") and colorsys.rgb_to_hsv
assert isinstance(failure(__import__, "_speedups"), ModuleNotFoundError)
"""
    assert cell(files, code) == ""


def test_a_swallowed_failure_is_still_shown(cell):
    code = """
opkiln.install()
error = failure(__import__, "broken")
assert isinstance(error, ImportError) and error.kind == "compile"
error = failure(tf.load_op_library, "./broken.so")
assert isinstance(error, tf.errors.NotFoundError) and isinstance(error, opkiln.BuildError)
assert "unknown_name" in str(error)
"""
    said = cell({"broken.cc": 'int f() { return unknown_name; }\nREGISTER_OP("Broken");\n'}, code)
    assert said.count("broken.cc:1") >= 2 and "cannot load ./broken.so" in said


@pytest.mark.parametrize(
    ("library", "source"),
    [("scale.so", "scale.cc"), ("lib/libscale.so", "src/scale.cc"), ("build/scale.so", "scale.cc")],
)
def test_a_missing_library_is_built_from_sources_nearby(cell, tmp_path, library, source):
    (tmp_path / library).parent.mkdir(exist_ok=True)
    code = f"""
opkiln.install()
from tensorflow.python.framework import load_library
path = os.path.abspath({library!r})
ops = tf.load_op_library(path)
assert ops is load_library.load_op_library(path) is tf.compat.v1.load_op_library(path)
assert ops.scale(2.0) == 6 and not os.path.exists(path)
"""
    cell({source: scale(3)}, code)


def test_a_library_that_would_not_load_is_built_from_its_sources(cell, tmp_path):
    code = "opkiln.install(); assert tf.load_op_library('./scale.so').scale(2.0) == 6"
    cell({"scale.cc": scale(3), "scale.so": "not a library"}, code)
    assert (tmp_path / "scale.so").read_text() == "not a library"


def test_a_valid_library_is_loaded_until_it_is_out_of_date(cell):
    code = """
opkiln.build("scale.cc", output="scale.so")
opkiln.install()
assert tf.load_op_library("./scale.so").scale(2.0) == 6
assert os.path.abspath("scale.so") in open("/proc/self/maps").read()
os.utime("scale.so", (1, 1))
"""
    cell({"scale.cc": scale(3)}, code)
    code = "opkiln.install(); assert tf.load_op_library('./scale.so').scale(2.0) == 10"
    cell({"scale.cc": scale(5)}, code)


def test_a_library_without_sources_raises_tensorflows_own_error(cell):
    code = """
opkiln.install()
assert type(failure(tf.load_op_library, "./absent.so")) is tf.errors.NotFoundError
"""
    assert "absent.so" in cell({}, code)
