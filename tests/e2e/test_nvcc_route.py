"""Which nvcc is taken or recommended, and what one of another major version than TensorFlow's may do."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import pytest

import support
from marks import needs_nvcc
from rig import write
from support import WITH_NVCC, Opkiln

MANAGED = "__managed__ int n;\n__global__ void k() { n = 1; }\nvoid run() { k<<<1, 1>>>(); }\n"
FAKE_NVCC = """#!/bin/sh
case $1 in
  --version) echo "Cuda compilation tools, release {release}, V{release}.1" ;;
  --list-gpu-code) echo {codes} ;;
esac
"""


def failure(opkiln: Opkiln, *args: object, env: dict[str, Any]) -> dict[str, str]:
    done = opkiln("build", "--json", "--device-compiler", "nvcc", *args, env=env, check=False)
    error: dict[str, str] = json.loads(done.stdout)["error"]
    return error


@pytest.fixture
def bare(opkiln: Opkiln, tmp_path: Path) -> dict[str, Any]:
    """An environment with no nvcc."""
    env = {"CUDA_HOME": tmp_path / "toolkit"}
    if any(Path(opkiln.python).parent.parent.glob("lib/*/site-packages/nvidia/cu13/bin/nvcc")):
        pytest.skip("this Python has PyPI's nvcc")
    return env


@pytest.mark.parametrize(
    ("driver", "gpu", "start", "reason"),
    [
        (13000, 90, "-m pip install 'opkiln[cu12,nvcc]'", ""),
        (12040, 90, "-c conda-forge cuda-nvcc-impl=12", "needs driver 580"),
        (13000, 70, "-c conda-forge cuda-nvcc-impl=12", "cannot compile for sm_70"),
        (11080, 80, "CUDA 11 toolkit", "older than 525"),
    ],
)
def test_the_install_command_suits_the_machine(
    opkiln: Opkiln,
    bare: dict[str, Any],
    tmp_path: Path,
    driver: int,
    gpu: int,
    start: str,
    reason: str,
) -> None:
    env = {**bare, **support.mock_driver(tmp_path / "driver", driver, [gpu])}
    error = failure(opkiln, write(tmp_path / "op.cu", MANAGED), env=env)
    assert error["kind"] == "no-nvcc"
    assert start in error["fix"].splitlines()[0] and reason in error["fix"]


def test_an_nvcc_that_lacks_the_gpu_is_passed_over(
    opkiln: Opkiln, bare: dict[str, Any], tmp_path: Path
) -> None:
    script = FAKE_NVCC.format(release="13.1", codes="sm_75 sm_90")
    write(bare["CUDA_HOME"] / "bin/nvcc", script, 0o755)
    error = failure(opkiln, write(tmp_path / "op.cu", MANAGED), "--arch", "sm_61,sm_90", env=bare)
    assert "CUDA 13.1, which cannot compile for sm_61" in error["message"]
    assert "cuda-nvcc-impl=12" in error["fix"]


@needs_nvcc
def test_asserts_and_the_cub_of_tensorflows_cuda(opkiln: Opkiln, tmp_path: Path) -> None:
    text = """
        __device__ int positive(int n) { assert(n > 0 && "before any include"); return n; }
        #include <cub/iterator/counting_input_iterator.cuh>
        #include <cub/thread/thread_operators.cuh>
        #include <cublas_v2.h>
        template <class T> __global__ void k(T* y) {
          assert(y != nullptr);
          *y = cub::Sum()(cub::CountingInputIterator<T>(3)[1], positive(*y));
        }
        void run(int* y) { k<<<1, 1>>>(y); }"""
    path = write(tmp_path / "op.cu", text)
    [library] = opkiln.build(path, "--device-compiler", "nvcc", "--arch", "sm_90", env=WITH_NVCC)
    image = Path(library["path"]).read_bytes()
    assert b"__assertfail" in image and b"before any include" in image and b"y != nullptr" in image


@needs_nvcc
def test_a_call_that_tensorflows_runtime_lacks_is_refused(opkiln: Opkiln, tmp_path: Path) -> None:
    if not (WITH_NVCC["CUDA_HOME"] / "include/cccl").exists():
        pytest.skip("this nvcc is older than CUDA 13")
    text = MANAGED + "void pool(cudaMemPool_t* p) { cudaMemGetMemPool(p, 0, {}); }\n"
    error = failure(opkiln, write(tmp_path / "op.cu", text), env=WITH_NVCC)
    assert "calls cudaMemGetMemPool, which" in error["message"]
    assert "CUDA 13" in error["message"] and "CUDA 12" in error["message"]
    # Unlike cudaGraph*, these are the same in both.
    text = MANAGED + "void map(cudaGraphicsResource_t* r) { cudaGraphicsMapResources(1, r); }\n"
    [library] = opkiln.build(write(tmp_path / "op.cu", text), "--arch", "sm_80", env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"


@needs_nvcc
def test_thrust_and_cub_as_older_releases_let_them_be_included(opkiln, tmp_path):
    text = """#include <thrust/version.h>
    #include "3rdparty/cub/cub/block/block_reduce.cuh"
    int total(int *x, int n) {
      thrust::sort(thrust::device, x, x + n);
      auto ones = thrust::make_constant_iterator(1);
      return thrust::reduce(thrust::device, ones, ones + n);
    }
    __global__ void k(int *x) { *x = cub::BlockReduce<int, 32>().Sum(*x); }"""
    (tmp_path / "op.cu").write_text(text)
    [library] = opkiln.build(tmp_path / "op.cu", "--arch", "sm_80", env=WITH_NVCC)
    assert library["device_compiler"] == "nvcc"
