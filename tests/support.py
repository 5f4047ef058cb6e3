"""Paths, and a runner for the programs under test."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
PROBES = ROOT / "tests" / "probes"
SCRIPTS = ROOT / "tests" / "scripts"  # programs that the tests run in a Python of their own
OLD_PROGRAMS = ROOT / "tests" / "old_programs"
ORACLES = ROOT / "build" / "oracles"  # see tools/oracles.sh
EXAMPLES = ROOT / "ops" / "examples"
PATIENCE = 600  # seconds before a child counts as hung


BIN = Path(os.environ.get("OPKILN_TEST_BIN") or Path(sys.executable).parent).absolute()
INSTALLED = Path(sys.executable).parent == BIN
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
WITH_NVCC = {"CUDA_HOME": Path(NVCC).resolve().parent.parent} if NVCC else None
MATCHING_NVCC = os.environ.get("OPKILN_TEST_NVCC") or None  # of the same release as NVRTC
OLD_PYTHON = os.environ.get("OPKILN_TEST_OLD_PYTHON")
EARLY_XLA_PYTHON = os.environ.get("OPKILN_TEST_EARLY_XLA_PYTHON")  # see _xla.OLDEST
DATA_HOME = os.environ.get("OPKILN_TEST_DATA_HOME")  # an XDG_DATA_HOME with protoc in it


def path_without_nvcc(scratch):
    """PATH, where each folder that holds nvcc is replaced by one of links to its other programs."""
    folders = []
    for number, folder in enumerate(filter(None, os.environ.get("PATH", "").split(os.pathsep))):
        if os.path.exists(os.path.join(folder, "nvcc")):
            if not shutil.which("sh", path=folder) and not shutil.which("g++", path=folder):
                continue
            links = scratch / f"path{number}"
            links.mkdir()
            for name in set(os.listdir(folder)) - {"nvcc"}:
                (links / name).symlink_to(os.path.join(folder, name))
            folder = str(links)
        folders.append(folder)
    return os.pathsep.join(folders)


def environment(scratch, cache):
    """The tests' environment: none of the user's opkiln settings, and a socket under `scratch`."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("OPKILN_") and name not in ("CUDA_HOME", "CUDA_PATH")
    }
    env.update(
        PATH=path_without_nvcc(scratch),
        OPKILN_CACHE_DIR=str(cache),
        OPKILN_SOCKET=str(scratch / "daemon.sock"),
        TF_CPP_MIN_LOG_LEVEL="2",
        TF_FORCE_GPU_ALLOW_GROWTH="true",  # several test processes share the GPU
    )
    if not INSTALLED:
        env.update(
            OPKILN_PYTHON=sys.executable,
            OPKILN_EXECUTABLE=str(BIN / "opkiln"),
            PYTHONPATH=str(ROOT / "client" / "python"),
        )
    return env


def has_gpu():
    try:
        shown = subprocess.run(["nvidia-smi", "-L"], capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"GPU " in shown and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")


class Opkiln:
    """Runs the command. In `env`, a value overrides the tests' environment and None removes."""

    def __init__(self, env):
        self.exe = str(BIN / "opkiln")
        self.env = env
        self.python = sys.executable
        self.cache = Path(env["OPKILN_CACHE_DIR"])

    def environ(self, env=None):
        merged = {**self.env, **(env or {})}
        return {
            name: os.fsdecode(str(value)) for name, value in merged.items() if value is not None
        }

    def execute(self, *argv, env=None, cwd=None, input=None, check=True):
        """Runs any program in the tests' environment."""
        done = subprocess.run(
            [word if isinstance(word, bytes) else str(word) for word in argv],
            env=self.environ(env),
            cwd=cwd,
            input=input or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=PATIENCE,
        )
        if check and done.returncode != 0:
            raise AssertionError(f"{argv} gave {done.returncode}\n{done.stdout}\n{done.stderr}")
        return done

    def __call__(self, *args, **options):
        return self.execute(self.exe, *args, **options)

    def build(self, *args, **options):
        """The libraries that `opkiln build --json` reports."""
        return json.loads(self("build", "--json", *args, **options).stdout)["libraries"]

    def one_liner(self, code, *args, **options):
        """Runs a line of Python in an interpreter that can import opkiln and TensorFlow."""
        return self.execute(self.python, "-c", code, *args, **options)

    def script(self, name, *args, **options):
        """The same for a file, which is in tests/scripts unless `name` is an absolute path."""
        return self.execute(self.python, SCRIPTS / name, *args, **options)


MOCK_DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
static const int archs[] = {ARCHS 0};
int cuDeviceGetCount(int *count) {
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  *count = visible && (!*visible || *visible == '-') ? 0 : sizeof archs / sizeof *archs - 1;
  return 0;
}
int cuInit(unsigned flags) {
  int count;
  cuDeviceGetCount(&count);
  return count ? 0 : 100; /* CUDA_ERROR_NO_DEVICE */
}
int cuDriverGetVersion(int *version) { return *version = DRIVER, 0; }
int cuDeviceGet(int *device, int number) { return *device = number, 0; }
int cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "Mock GPU %d", device), 0;
}
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 75 ? archs[device] / 10 : attribute == 76 ? archs[device] % 10 : 0;
  return 0;
}
"""


def mock_driver(folder, driver, archs):
    """Builds a libcuda.so.1 of a version such as 12040, with a GPU for each of `archs`, such as 90.

    It answers opkiln's probe and runs nothing. Returns the environment that selects it.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    defines = [f"-DDRIVER={driver}", "-DARCHS=" + "".join(f"{arch}," for arch in archs)]
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", *defines, "-xc", "-"]
    subprocess.run(
        [*command, "-o", f"{folder}/libcuda.so.1"], input=MOCK_DRIVER, text=True, check=True
    )
    return {"LD_LIBRARY_PATH": str(folder), "CUDA_VISIBLE_DEVICES": None}


CASE_NAMES = sorted(check.parent.name for check in CASES.glob("*/check.py"))
CASES_FOR_CPU = ["api_drift", "cpu_only", "functor_pair"]  # those with CPU kernels
RUN_CASE = ROOT / "tests" / "run_case.py"


def case_sources(name):
    return sorted(p for p in (CASES / name).iterdir() if p.suffix in (".cc", ".cpp", ".cu"))


def probes_in(folder):
    """The folder itself if it is a probe, and else the probes in it."""
    found = [*folder.glob("probe.cu")] or folder.glob("*/probe.cu")
    return sorted(source.parent for source in found)
