"""What <opkiln/cuda_host.h> gives host code, compared with what nvcc gives it."""

import signal
import subprocess
from pathlib import Path

import pytest

from marks import COMPILERS, needs_matching_nvcc
from support import MATCHING_NVCC, PATIENCE, ROOT

LANGUAGE = Path(__file__).parent / "language"

pytestmark = needs_matching_nvcc


def run(*argv, check=True):
    done = subprocess.run(argv, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0 or not check, done.stderr
    return done


def nvcc(*args):
    run(MATCHING_NVCC, "-w", "-ccbin", "g++", "-std=c++17", "-arch=sm_80", *args)


def host_program(compiler, name, folder):
    toolkit = Path(MATCHING_NVCC).resolve().parent.parent
    include = next(toolkit.glob("**/include/cuda_runtime.h")).parent
    flags = "-w -std=c++17 -O2 -ffp-contract=off -include opkiln/cuda_host.h -x c++".split()
    search = ["-isystem", ROOT / "ops/include", "-isystem", include]
    run(compiler, *search, *flags, LANGUAGE / name, "-o", folder / "program")
    return folder / "program"


@pytest.fixture(scope="module")
def maths_by_nvcc(tmp_path_factory):
    program = tmp_path_factory.mktemp("maths") / "program"
    nvcc(LANGUAGE / "host_maths.cu", "-o", program)
    return run(program).stdout.splitlines()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_maths_has_nvccs_values(compiler, maths_by_nvcc, tmp_path):
    assert len(maths_by_nvcc) > 1000
    program = host_program(compiler, "host_maths.cu", tmp_path)
    assert run(program).stdout.splitlines() == maths_by_nvcc


def test_nvcc_gives_the_built_ins_the_expected_types(tmp_path):
    nvcc("-ptx", LANGUAGE / "host_built_ins.cu", "-o", tmp_path / "kernel.ptx")
    assert ".entry _Z9built_ins" in (tmp_path / "kernel.ptx").read_text()


@pytest.mark.parametrize("compiler", COMPILERS)
def test_built_ins_link_and_abort_only_when_called(compiler, tmp_path):
    program = host_program(compiler, "host_built_ins.cu", tmp_path)
    assert run(program).stdout == "1 2 3 2\n"
    called = run(program, "call them", check=False)
    assert called.returncode == -signal.SIGABRT
    assert "host code called __expf, which exists only on the GPU" in called.stderr
