"""Every folder of tests/cases: built unmodified, loaded, and compared with NumPy."""

import json
from pathlib import Path

import pytest

from marks import needs_nvcc, needs_old
from support import CASE_NAMES, CASES, CASES_FOR_CPU, OLD_PYTHON, RUN_CASE, WITH_NVCC, case_sources

THROUGH_NVRTC = [name for name in CASE_NAMES if name != "library_kernels"]
LOADED = ("right", "wrong", "unchecked")  # see run_case.py


def outcomes(opkiln, libraries, python=None, env=None):
    pairs = [
        word for name, library in libraries.items() for word in (CASES / name, library["path"])
    ]
    done = opkiln.execute(python or opkiln.python, RUN_CASE, *pairs, env=env)
    print(done.stderr)
    return dict(zip(libraries, done.stdout.split())), done.stderr


@pytest.fixture(scope="module")
def built(opkiln):
    return {name: opkiln.build(*case_sources(name))[0] for name in THROUGH_NVRTC}


@pytest.fixture(scope="module")
def results(opkiln, built):
    return outcomes(opkiln, built)[0]


@pytest.mark.parametrize("name", THROUGH_NVRTC)
def test_builds_through_nvrtc_and_then_hits(opkiln, built, name):
    assert built[name]["device_compiler"] == (None if name == "cpu_only" else "nvrtc")
    [again] = opkiln.build(*case_sources(name))
    assert (again["cache"], again["path"]) == ("hit", built[name]["path"])


@pytest.mark.parametrize("name", THROUGH_NVRTC)
def test_loads_with_all_its_ops(results, name):
    assert results[name] in LOADED


@pytest.mark.parametrize("name", CASES_FOR_CPU)
def test_numbers_on_the_cpu(results, name):
    assert results[name] == "right"


@pytest.mark.gpu
@pytest.mark.parametrize("name", THROUGH_NVRTC)
def test_numbers_on_the_detected_gpu(built, results, name):
    assert results[name] == "right"
    assert all(arch.startswith("sm_") for arch in built[name]["archs"])


@pytest.mark.gpu
def test_default_stream_is_wrong_without_fences(opkiln, built):
    only = {"default_stream": built["default_stream"]}
    result, log = outcomes(opkiln, only, env={"OPKILN_FENCES": "off"})
    assert result == {"default_stream": "wrong"}
    assert "wrong numbers in" in log


@pytest.mark.gpu
@pytest.mark.parametrize("archs", ["compute_75", "sm_75,sm_80,compute_80,native"])
def test_ptx_and_several_architectures_run(opkiln, archs):
    [library] = opkiln.build(*case_sources("kernel_forms"), "--arch", archs)
    assert outcomes(opkiln, {"kernel_forms": library})[0] == {"kernel_forms": "right"}


def test_notes_say_where_fences_apply(built):
    assert any("tf_ring_smear_g.cu:10" in note for note in built["default_stream"]["notes"])
    assert not any("fenced" in note for note in built["one_file"]["notes"])


def test_verbose_lists_bridges(opkiln, built):
    listed = opkiln("build", "-v", *case_sources("tf1_api")).stderr
    for bridge in ("Status::OK() at bucket_power_op.cc:", "cuda_kernel_helper.h", "eigen3"):
        assert bridge in listed


def test_libraries_hold_no_path_of_this_machine(opkiln, built):
    for name, library in built.items():
        content = Path(library["path"]).read_bytes()
        for path in (CASES, opkiln.cache, Path(opkiln.python).parent.parent):
            assert bytes(path) not in content, (name, path)


@pytest.fixture(scope="module")
def through_nvcc(opkiln):
    """The case that NVRTC cannot compile: its library and its outcome."""
    [library] = opkiln.build(*case_sources("library_kernels"), env=WITH_NVCC)
    return library, outcomes(opkiln, {"library_kernels": library})[0]["library_kernels"]


@needs_nvcc
def test_nvcc_takes_what_nvrtc_cannot_and_it_loads(through_nvcc):
    library, outcome = through_nvcc
    assert library["device_compiler"] == "nvcc"
    assert any("by nvcc" in note and "thrust" in note for note in library["notes"])
    assert outcome in LOADED


@pytest.mark.gpu
@needs_nvcc
def test_numbers_of_what_nvcc_took(through_nvcc):
    _, outcome = through_nvcc
    assert outcome == "right"


@pytest.mark.gpu
@needs_nvcc
@pytest.mark.parametrize("name", ["default_stream", "stream_mix", "tf1_api"])
def test_nvcc_gets_the_same_bridges_and_fences(opkiln, name):
    [library] = opkiln.build(*case_sources(name), "--device-compiler", "nvcc", env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"
    assert outcomes(opkiln, {name: library})[0] == {name: "right"}


def test_cpu_flag_builds_the_cpu_kernels(opkiln):
    names = ["functor_pair", "default_stream"]
    libraries = {name: opkiln.build("--cpu", *case_sources(name))[0] for name in names}
    assert [library["device_compiler"] for library in libraries.values()] == [None, None]
    result = outcomes(opkiln, libraries, env={"CUDA_VISIBLE_DEVICES": "-1"})[0]
    assert result == {"functor_pair": "right", "default_stream": "unchecked"}


@needs_old
def test_old_abi_tensorflow_with_gcc(opkiln):
    flags = ["--python", OLD_PYTHON, "--cxx", "g++"]
    names = ["api_drift", "functor_pair"]
    libraries = {name: opkiln.build(*flags, *case_sources(name))[0] for name in names}
    result = outcomes(opkiln, libraries, OLD_PYTHON, env={"CUDA_VISIBLE_DEVICES": "-1"})[0]
    assert result == {"api_drift": "right", "functor_pair": "right"}


@needs_old
@needs_nvcc
@pytest.mark.parametrize("header", ["thrust/sort.h", "cub/device/device_scan.cuh"])
def test_thrust_and_cub_build_for_old_tensorflow_with_a_new_nvcc(opkiln, tmp_path, header):
    if not (WITH_NVCC["CUDA_HOME"] / "include/cccl").exists():
        pytest.skip("this nvcc is older than CUDA 13")
    (tmp_path / "op.cu").write_text(f"#include <{header}>\n__global__ void k() {{}}\n")
    flags = ["--json", "--python", OLD_PYTHON, "--device-compiler", "nvcc"]
    done = opkiln("build", *flags, tmp_path / "op.cu", env=WITH_NVCC)
    assert json.loads(done.stdout)["libraries"][0]["device_compiler"] == "nvcc"
