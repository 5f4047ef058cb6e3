"""A cache hit loads and runs in the caller's environment, wherever it was built."""

import importlib.util
import json
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

import support
from rig import source, wait_for, write

KERNEL = 'extern "C" __global__ void fill(int *p) { *p = %d; }\n'
CALLS_NPP = 'extern "C" int nppMock(); extern "C" int ask() { return nppMock(); }\n'


def refusal(opkiln, *args, **options):
    done = opkiln("build", "--json", "--no-build", *args, check=False, **options)
    error = json.loads(done.stdout)["error"]
    assert error["kind"] == "not-cached"
    return error["message"]


def run_path(library):
    listing = subprocess.check_output(["readelf", "-d", library], text=True)
    return listing.partition("path: [")[2].partition("]")[0]


def test_no_build_rejects_code_that_the_driver_cannot_load(opkiln, tmp_path):
    """Also where the architecture is named. NVRTC is CUDA 12's, as TensorFlow is."""
    path = write(tmp_path / "op.cu", KERNEL % 1601)
    [built] = opkiln.build(path, "--arch", "sm_80,compute_80")
    for number, (driver, gpu, flags, reason) in enumerate(
        [
            (12000, 86, [], None),
            (12000, 86, ["--arch", "sm_80"], None),
            (11080, 86, [], "the driver runs code up to CUDA 11.8"),
            (12000, 90, ["--arch", "compute_80"], "the driver reads PTX up to CUDA 12.0"),
            (12000, 90, ["--arch", "sm_80"], None),
            (12000, 87, [], "only PTX"),
            (99000, 87, [], None),
        ]
    ):
        env = support.mock_driver(tmp_path / str(number), driver, [gpu])
        if reason:
            assert reason in refusal(opkiln, path, *flags, env=env)
        else:
            assert opkiln.build(path, "--no-build", *flags, env=env)[0]["path"] == built["path"]


def test_no_build_gives_a_desktop_gpu_no_code_of_tegras(opkiln, tmp_path):
    path = write(tmp_path / "op.cu", KERNEL % 1602)
    opkiln.build(path, "--arch", "sm_87")
    assert "sm_89 is wanted" in refusal(opkiln, path, "--arch", "sm_89")


@pytest.mark.parametrize("flags", [[], ["--no-build"]], ids=["with a compiler", "without"])
def test_a_hit_finds_nvidias_library_in_a_moved_environment(opkiln, tmp_path, flags):
    path = write(tmp_path / "op.cu", KERNEL % (1603 + len(flags)) + CALLS_NPP)
    first, moved = tmp_path / "a", tmp_path / "a much longer name"
    (first / "lib").mkdir(parents=True)
    library = ["-shared", "-Wl,-soname,libnppc.so.12", "-o", first / "lib/libnppc.so.12"]
    opkiln.execute("cc", *library, "-xc", "-", input="int nppMock(void) { return 41; }")
    [built] = opkiln.build(path, "--arch", "sm_90", env={"CUDA_PATH": first})
    assert run_path(built["path"]) == str(first / "lib")
    first.rename(moved)
    for _ in range(2):
        [found] = opkiln.build(path, "--arch", "sm_90", *flags, env={"CUDA_PATH": moved})
        assert found["cache"] == "hit"
        assert run_path(found["path"]) == str(moved / "lib")
    code = "import sys, trees; print(trees.call(sys.argv[1], 'ask'))"
    assert opkiln.one_liner(code, found["path"], cwd=Path(__file__).parent).stdout == "41\n"
    assert "libnppc.so.12" in refusal(opkiln, path, "--arch", "sm_90")


def test_a_copied_library_that_calls_cublas_moves_with_its_environment(opkiln, tmp_path):
    first, moved = tmp_path / "first", tmp_path / "moved"
    venv.create(first, symlinks=True)
    site = next(first.glob("lib/python*/site-packages")).relative_to(first)
    real = Path(importlib.util.find_spec("tensorflow").origin).parent
    (first / site / "tensorflow").mkdir()
    for entry in [*real.iterdir(), *real.parent.glob("tensorflow*.dist-info")]:
        (first / site / entry.relative_to(real.parent)).symlink_to(entry)
    cublas = write(first / site / "nvidia/cublas/lib/libcublas.so.12", "")
    mock = "int cublasGetProperty(int which, int *value) { return *value = 43, 0; }"
    opkiln.execute(
        "cc", "-shared", f"-Wl,-soname,{cublas.name}", "-o", cublas, "-xc", "-", input=mock
    )
    text = """extern "C" int cublasGetProperty(int, int *);
        extern "C" int ask() { int value = 0; cublasGetProperty(0, &value); return value; }"""
    op = tmp_path / "op.so"
    opkiln.build(write(tmp_path / "op.cc", text), "--python", first / "bin/python3", "-o", op)
    first.rename(moved)
    framework = moved / site / "tensorflow/libtensorflow_framework.so.2"
    code = "import sys; from ctypes import CDLL; CDLL(sys.argv[1]); print(CDLL(sys.argv[2]).ask())"
    assert opkiln.one_liner(code, framework, op, env={"LD_LIBRARY_PATH": None}).stdout == "43\n"


@pytest.mark.parametrize("client", ["command", "package"])
def test_a_daemon_does_not_lend_its_installations_cuda(rig, client):
    theirs, mine = rig.folder / "theirs", rig.folder / "mine"
    for value, prefix in enumerate([theirs, mine], 1):
        prefix.mkdir()
        rig.copy_programs(name=f"{prefix.name}/bin")
        include = prefix / "lib/python3.11/site-packages/nvidia/cuda_runtime/include"
        write(include / "cuda_runtime_api.h", f"#define CUDART_VERSION 1200{value}\n")
        write(include / "crt/host_config.h", "")
    rig.write("op.cc", source("CUDART_VERSION", "#include <cuda_runtime_api.h>"))
    rig.env["CUDA_HOME"] = rig.folder / "none"
    rig.exe = str(theirs / "bin/opkiln")
    assert rig.result()[0] == 12001
    daemon = rig.status()["pid"]
    rig.exe = str(mine / "bin/opkiln")
    if client == "command":
        assert rig.result()[0] == 12002
    else:
        shutil.copytree(support.ROOT / "client/python/opkiln", rig.project / "opkiln")
        code = "import opkiln; opkiln.build('op.cc'); print(opkiln.build('op.cc'))"
        done = rig.execute(rig.environment.python, "-c", code, env={"OPKILN_EXECUTABLE": rig.exe})
        assert rig.load(done.stdout.strip()) == 12002
    assert rig.status()["pid"] == daemon


def test_ranks_share_one_link(rig):
    rig.write("op.cc", source(5))
    rig.hold("link")
    ranks = [
        {"RANK": i, "SLURM_PROCID": i, "CUDA_VISIBLE_DEVICES": i, "OMPI_MCA_ess_base_vpid": i}
        for i in range(8)
    ]
    clients = [rig.start(env=env) for env in ranks]
    rig.held("link")
    wait_for(lambda: rig.status()["active"] >= len(ranks))
    rig.release("link")
    assert {rig.load(rig.finish(client)) for client in clients} == {5}
    assert rig.calls("link") == 1


def test_ranks_whose_wrapper_reads_the_variable_do_not_share(rig):
    rig.write("op.cc", source("V"))
    wrapper = write(rig.folder / "ranked", f'#!/bin/sh\nexec {rig.cxx} -DV=$RANK "$@"\n', 0o755)
    rig.hold("compile")
    clients = [rig.start(env={"CXX": wrapper, "RANK": rank}) for rank in range(5)]
    rig.held("compile")
    wait_for(lambda: rig.status()["active"] >= len(clients))
    rig.release("compile")
    assert [rig.load(rig.finish(client)) for client in clients] == list(range(5))
