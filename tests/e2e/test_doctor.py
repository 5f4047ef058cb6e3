"""`opkiln doctor` shows every part, and really builds and runs an op."""

import json
import os

import pytest

import support

PARTS = {"Python", "TensorFlow", "compiler", "NVRTC", "nvcc", "driver", "GPU", "daemon", "cache"}


def doctor(opkiln, *flags, env=None):
    done = opkiln("doctor", "--json", *flags, env=env, check=False)
    report = json.loads(done.stdout)
    checks = {check["name"]: check for check in report["checks"]}
    assert report["ok"] == (done.returncode == 0)
    assert set(checks) >= PARTS - {"TensorFlow"}
    return done.returncode, checks


def bare_python(opkiln, folder):
    opkiln.execute(opkiln.python, "-m", "venv", "--without-pip", folder)
    return folder / "bin" / "python"


def test_a_working_machine_with_its_gpus_hidden_and_another_python_on_path(opkiln, tmp_path):
    other = bare_python(opkiln, tmp_path / "other")
    env = {"CUDA_VISIBLE_DEVICES": "-1", "PATH": f"{other.parent}{os.pathsep}{opkiln.env['PATH']}"}
    status, checks = doctor(opkiln, "--python", opkiln.python, env=env)
    assert status == 0, checks
    assert set(checks) >= PARTS
    assert "_GLIBCXX_USE_CXX11_ABI=1" in checks["ABI"]["summary"]
    assert checks["build"]["facts"]["device_compiler"] == "nvrtc"
    assert checks["run"]["facts"]["devices"] == ["CPU:0"]
    assert "CUDA_VISIBLE_DEVICES='-1' hides" in checks["GPU use"]["summary"]
    assert (checks["PATH"]["status"], str(other) in checks["PATH"]["summary"]) == ("warning", True)


def test_an_old_driver_and_no_compiler(opkiln, tmp_path):
    env = {**support.mock_driver(tmp_path, 11040, [80, 86]), "CXX": "/no/such/g++"}
    status, checks = doctor(opkiln, env=env)
    assert status == 3
    assert "/no/such/g++" in checks["compiler"]["summary"]
    assert "build" not in checks
    assert checks["GPU"]["summary"] == "Mock GPU 1, sm_86"
    assert "the driver is too old" in checks["GPU use"]["summary"]


def test_without_tensorflow_the_rest_is_still_shown(opkiln, tmp_path):
    python = bare_python(opkiln, tmp_path / "bare")
    status, checks = doctor(opkiln, "--python", python)
    assert status == 3
    assert [name for name, check in checks.items() if check["status"] == "error"] == ["TensorFlow"]
    assert "pip install" in checks["TensorFlow"]["fix"]
    text = opkiln("doctor", "--python", python, check=False).stdout
    assert all(part in text for part in PARTS)


@pytest.mark.gpu
def test_the_op_runs_on_the_gpu(opkiln):
    status, checks = doctor(opkiln)
    assert status == 0, checks
    assert "GPU:0" in checks["run"]["facts"]["devices"]
