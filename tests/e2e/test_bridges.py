"""Bridges change only what they mean: a project's own names keep their values."""

from pathlib import Path

from marks import needs_nvcc, needs_old
from support import OLD_PYTHON, RUN_CASE, WITH_NVCC

FOLDER = Path(__file__).parent / "own_names"


def test_own_names_and_tensorflows_in_one_file(opkiln):
    [library] = opkiln.build(FOLDER / "own_names.cc", FOLDER / "own_names.cu")
    assert library["device_compiler"] == "nvrtc"
    done = opkiln.execute(opkiln.python, RUN_CASE, FOLDER, library["path"])
    assert done.stdout.split() == ["right"], done.stderr
    [host] = opkiln.build(FOLDER / "own_names.cc")
    assert b"cudaStreamQuery" in Path(host["path"]).read_bytes()


@needs_nvcc
def test_own_names_in_device_code_for_nvcc(opkiln):
    [library] = opkiln.build(FOLDER / "own_names.cu", "--device-compiler", "nvcc", env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"


@needs_old
def test_own_names_with_old_tensorflow_and_gcc(opkiln):
    [library] = opkiln.build(FOLDER / "own_names.cc", "--python", OLD_PYTHON, "--cxx", "g++")
    no_gpu = {"CUDA_VISIBLE_DEVICES": "-1"}
    done = opkiln.execute(OLD_PYTHON, RUN_CASE, FOLDER, library["path"], env=no_gpu)
    assert done.stdout.split() == ["right"], done.stderr
