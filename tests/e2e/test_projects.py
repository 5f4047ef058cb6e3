"""Every folder of tests/projects: built with no flag, loaded, and compared with NumPy."""

import json
import runpy

import pytest

from marks import needs_nvcc, needs_protoc
from support import DATA_HOME, ROOT, RUN_CASE, WITH_NVCC

PROJECTS = ROOT / "tests/projects"
THROUGH_NVCC = ["assert_under_nvcc", "cub_device_wide", "eigen_gpu_expression", "thrust_call"]
CASES = sorted(str(path.parent.relative_to(PROJECTS)) for path in PROJECTS.rglob("check.py"))
OTHERS = [name for name in CASES if name not in [*THROUGH_NVCC, "stream_blas"]]
NEEDS_GPU = {name: runpy.run_path(PROJECTS / name / "check.py")["NEEDS_GPU"] for name in OTHERS}


def outcomes(opkiln, libraries):
    pairs = [word for name in libraries for word in (PROJECTS / name, libraries[name]["path"])]
    done = opkiln.execute(opkiln.python, RUN_CASE, *pairs)
    print(done.stderr)
    return dict(zip(libraries, done.stdout.split()))


@pytest.fixture(scope="module")
def built(opkiln):
    libraries = {}
    for name in OTHERS:
        env = {"XDG_DATA_HOME": DATA_HOME}
        found = opkiln.build(PROJECTS / name, env=env)
        if len(found) > 1:
            merged = "+".join(library["name"] for library in found)
            found = opkiln.build(PROJECTS / name, "--only", merged, env=env)
        [libraries[name]] = found
    return libraries


@pytest.fixture(scope="module")
def results(opkiln, built):
    return outcomes(opkiln, built)


@needs_protoc
@pytest.mark.parametrize("name", OTHERS)
def test_builds_without_nvcc_and_loads(built, results, name):
    assert built[name]["device_compiler"] != "nvcc"
    assert results[name] in (("right", "unchecked") if NEEDS_GPU[name] else ("right",))


@pytest.mark.gpu
@needs_protoc
@pytest.mark.parametrize("name", [name for name in OTHERS if NEEDS_GPU[name]])
def test_numbers_on_the_gpu(results, name):
    assert results[name] == "right"


@pytest.mark.gpu
@needs_nvcc
@pytest.mark.parametrize("name", THROUGH_NVCC)
def test_numbers_through_nvcc(opkiln, name):
    [library] = opkiln.build(PROJECTS / name, env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"
    assert outcomes(opkiln, {name: library}) == {name: "right"}


def test_blas_calls_on_a_stream_compile_and_need_only_cublas(opkiln):
    reply = json.loads(opkiln("build", "--json", PROJECTS / "stream_blas", check=False).stdout)
    assert reply.get("libraries") or "pip install nvidia-cublas" in reply["error"]["fix"]


@pytest.mark.gpu
def test_numbers_of_blas_calls_on_a_stream(opkiln):
    [library] = opkiln.build(PROJECTS / "stream_blas")
    assert outcomes(opkiln, {"stream_blas": library}) == {"stream_blas": "right"}
