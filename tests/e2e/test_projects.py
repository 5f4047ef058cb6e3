"""Every folder of tests/projects: built with no flag, loaded, and compared with NumPy."""

import runpy

import pytest

from marks import needs_nvcc, needs_protoc
from support import DATA_HOME, ROOT, RUN_CASE, WITH_NVCC

PROJECTS = ROOT / "tests/projects"
THROUGH_NVCC = ["assert_under_nvcc", "cub_device_wide", "eigen_gpu_expression", "thrust_call"]
OTHERS = sorted(path.name for path in PROJECTS.iterdir() if path.name not in THROUGH_NVCC)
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
        [libraries[name]] = opkiln.build(PROJECTS / name, env={"XDG_DATA_HOME": DATA_HOME})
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
