"""`opkiln run`: the process, then the ways in which repositories load their ops."""

import glob
import os
import signal
import subprocess
import sys

import pytest

from op_sources import SHIFT_CUDA, SHIFT_HOST, scale, write


@pytest.fixture
def run(opkiln, tmp_path, tmp_path_factory):
    kits = tmp_path_factory.getbasetemp() / "kits"

    def start(*args, env=None, **options):
        env = {"XDG_CACHE_HOME": kits, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})}
        return opkiln("run", *args, env=env, cwd=tmp_path, **options)

    return start


def test_exit_status_signals_and_input_are_the_commands(run):
    assert run("--", "sh", "-c", "exit 37", check=False).returncode == 37
    assert run("sh", "-c", "kill -TERM $$", check=False).returncode == -signal.SIGTERM
    assert run("--", "cat", "--", "-", input="through").stdout == "through"
    assert run("--", "sh", "-c", "echo $PPID").stdout == f"{os.getpid()}\n"


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["--"], 2, "needs a command"),
        (["--fast", "true"], 2, "--fast"),
        (["--", "no-such-program"], 127, "no-such-program"),
    ],
)
def test_bad_usage(run, args, status, words):
    done = run(*args, check=False)
    assert done.returncode == status and words in done.stderr


def test_the_nvcc_shim_is_where_scripts_expect_a_toolkit(run):
    assert run("--", "sh", "-c", "command -v nvcc").stdout.endswith("/cuda/bin/nvcc\n")


def test_the_users_sitecustomize_still_runs(run, opkiln, tmp_path):
    write(tmp_path, {"site/sitecustomize.py": "import os\nmine = True\nos.write(1, b'ran\\n')"})
    code = "import sitecustomize, sys; print(sitecustomize.mine, 'opkiln' in sys.modules)"
    env = {"PYTHONPATH": tmp_path / "site"}
    assert run("--", sys.executable, "-c", code, env=env).stdout == "ran\nTrue True\n"
    nested = run("--", opkiln.exe, "run", "--", sys.executable, "-c", code, env=env)
    assert nested.stdout == "ran\nTrue True\n"

    write(tmp_path, {"site/sitecustomize.py": "import its_own_mistake"})
    assert "its_own_mistake" in run("--", sys.executable, "-c", "", env=env).stderr


def test_a_python_without_opkiln_gets_that_package_alone(run, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    code = """
import importlib.util, opkiln
assert not importlib.util.find_spec("pytest")
try:
    opkiln.build("scale.cc")
except opkiln.BuildError as error:
    print(error.kind)
"""
    write(tmp_path, {"scale.cc": scale(3)})
    done = run("--", "bare/bin/python", "-c", code, env={"PYTHONPATH": None})
    assert (done.stdout, done.stderr) == ("no-tensorflow\n", "")


def test_python_2_is_left_alone(run):
    found = glob.glob("/usr/bin/python2.7") + glob.glob(
        os.path.expanduser("~/.pyenv/versions/2.7*/bin/python")
    )
    if not found:
        pytest.skip("this machine has no Python 2")
    done = run("--", found[0], "-c", "print 'old'")
    assert (done.stdout, done.stderr) == ("old\n", "")


def test_no_build_reaches_python(run, tmp_path):
    write(tmp_path, {"new.cc": f'const char *id = "{os.urandom(8).hex()}";\n'})
    code = "import opkiln; opkiln.build('new.cc')"
    assert "BuildError" in run("--no-build", "--", sys.executable, "-c", code, check=False).stderr
    run("--", sys.executable, "-c", code)
    run("--no-build", "--", sys.executable, "-c", code)


def test_an_unusable_home_falls_back_to_the_temporary_folder(run, tmp_path):
    env = {"XDG_CACHE_HOME": "/dev/null/cache", "TMPDIR": tmp_path}
    assert run("--", "sh", "-c", "command -v nvcc", env=env).stdout.startswith(str(tmp_path))


def files_in(folder):
    return sorted(path for path in folder.rglob("*"))


def test_repositories_that_expect_a_library_at_a_path(run, opkiln, tmp_path):
    write(
        tmp_path,
        {
            # It changes folder, and compiles for itself if the load fails.
            "flow/ops/shift_op.cc": SHIFT_HOST,
            "flow/ops/shift_op.cu.cc": SHIFT_CUDA,
            "flow/src/flow_ops.py": """
import os, tensorflow as tf
back = os.getcwd()
os.chdir(os.path.join(os.path.dirname(__file__), "../ops"))
try:
    ops = tf.load_op_library("./shift_op.so")
except:
    raise SystemExit("it would have compiled")
os.chdir(back)
""",
            # Bazel's layout, and TensorFlow's internal loader.
            "bazel/scale/cc/kernels/scale.cc": scale(3),
            "bazel/scale/python/ops/scale_ops.py": """
from tensorflow.python.framework import load_library
from tensorflow.python.platform import resource_loader
ops = load_library.load_op_library(resource_loader.get_path_to_datafile("_scale_ops.so"))
""",
            # It checks that the file exists, so it is told where the library is.
            "cmake/src/tenfold.cc": scale(10, op="Tenfold"),
            "cmake/python/told_ops.py": """
import os, tensorflow as tf
assert os.path.isfile(os.environ["TOLD_LIB"])
ops = tf.load_op_library(os.environ["TOLD_LIB"])
""",
            "train.py": """
import os, sys
sys.path += map(os.path.abspath, ["flow/src", "bazel/scale/python/ops", "cmake/python"])
import flow_ops, scale_ops, told_ops
print(float(told_ops.ops.tenfold(flow_ops.ops.shift(scale_ops.ops.scale(2.0)))))
""",
        },
    )
    before = files_in(tmp_path)
    env = {"TOLD_LIB": opkiln("build", tmp_path / "cmake").stdout.strip()}
    assert run("--", "sh", "-c", f"'{sys.executable}' train.py", env=env).stdout == "130.0\n"
    assert files_in(tmp_path) == before


PLUGIN_LOADER = """
import hashlib, os, shutil, subprocess, tempfile
import tensorflow as tf

nvcc = "nvcc --disable-warnings --include-path '%s' shift.cu " % tf.sysconfig.get_include()
with tempfile.TemporaryDirectory() as scratch:
    keep = " --keep --keep-dir " + scratch
    subprocess.check_call(nvcc + "--preprocess -o %s/text.cu" % scratch + keep, shell=True)
    name = "./shift_%s.so" % hashlib.md5(open(scratch + "/text.cu", "rb").read()).hexdigest()
    flags = "--compiler-options '-fPIC -D_GLIBCXX_USE_CXX11_ABI=0' --gpu-architecture=sm_75"
    subprocess.check_call(nvcc + flags + " --shared -o %s/made.so" % scratch + keep, shell=True)
    shutil.copyfile(scratch + "/made.so", name)
print(float(tf.load_op_library(name).shift(1.0)))
"""


@pytest.mark.parametrize("age", ["new", "old"])
def test_a_loader_that_calls_nvcc_gets_a_library_for_its_own_python(run, tmp_path, age):
    python = sys.executable if age == "new" else os.environ.get("OPKILN_TEST_OLD_PYTHON")
    if not python:
        pytest.skip("OPKILN_TEST_OLD_PYTHON names no environment with an old TensorFlow")
    write(tmp_path, {"shift.cu": SHIFT_HOST + SHIFT_CUDA, "loader.py": PLUGIN_LOADER})
    assert run("--", python, "loader.py").stdout == "8.0\n"
