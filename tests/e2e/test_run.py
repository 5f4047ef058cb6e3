"""`opkiln run`: the process, then the ways in which repositories load their ops."""

import glob
import os
import shutil
import signal
import subprocess
import sys

import pytest

from op_sources import SHIFT_CUDA, SHIFT_HOST, scale, write
from support import SCRIPTS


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
    write(tmp_path, {"site/sitecustomize.py": "mine = True; print('ran', flush=True)"})
    code = "import sitecustomize, sys; print(sitecustomize.mine, 'opkiln' in sys.modules)"
    env = {"PYTHONPATH": tmp_path / "site"}
    assert run("--", sys.executable, "-c", code, env=env).stdout == "ran\nTrue True\n"
    nested = run("--", opkiln.exe, "run", "--", sys.executable, "-c", code, env=env)
    assert nested.stdout == "ran\nTrue True\n"

    write(tmp_path, {"site/sitecustomize.py": "import its_own_mistake"})
    assert "its_own_mistake" in run("--", sys.executable, "-c", "", env=env).stderr


def test_a_python_without_opkiln_gets_that_package_alone(run, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    write(tmp_path, {"scale.cc": scale(3)})
    done = run(
        "--", "bare/bin/python", SCRIPTS / "build_without_tensorflow.py", env={"PYTHONPATH": None}
    )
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
    shutil.copytree(SCRIPTS / "repositories", tmp_path, dirs_exist_ok=True)
    write(
        tmp_path,
        {
            "flow/ops/shift_op.cc": SHIFT_HOST,
            "flow/ops/shift_op.cu.cc": SHIFT_CUDA,
            "bazel/scale/cc/kernels/scale.cc": scale(3),
            "cmake/src/tenfold.cc": scale(10, op="Tenfold"),
        },
    )
    before = files_in(tmp_path)
    env = {"TOLD_LIB": opkiln("build", tmp_path / "cmake").stdout.strip()}
    assert run("--", "sh", "-c", f"'{sys.executable}' train.py", env=env).stdout == "130.0\n"
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("age", ["new", "old"])
def test_a_loader_that_calls_nvcc_gets_a_library_for_its_own_python(run, tmp_path, age):
    python = sys.executable if age == "new" else os.environ.get("OPKILN_TEST_OLD_PYTHON")
    if not python:
        pytest.skip("OPKILN_TEST_OLD_PYTHON names no environment with an old TensorFlow")
    write(tmp_path, {"shift.cu": SHIFT_HOST + SHIFT_CUDA})
    shutil.copy(SCRIPTS / "plugin_loader.py", tmp_path / "loader.py")
    assert run("--", python, "loader.py").stdout == "8.0\n"
